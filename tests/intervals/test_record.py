"""What a result says about itself is true: its method, its notes and the sites that it averages."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import logit
from scipy.stats import binomtest
from sklearn.metrics import average_precision_score, f1_score

import testsize as ts
from benchmarks.scenarios import CellTypes, Readers, Risks
from testsize.intervals.inference import summarise
from testsize.intervals.limits import limits
from testsize.intervals.record import STEPS
from testsize.metrics import METRICS
from testsize.metrics.estimands import Estimand

EXAMPLE = ts.example()


def methods(table, *metrics, **options):
    return ts.evaluate(table, y="y", pred="p", metrics=list(metrics), **{"cluster": None, **options}).methods


def test_f1_on_independent_rows_is_a_transformed_wilson_interval():
    called, y = EXAMPLE["p"] >= 0.5, EXAMPLE["y"] == 1
    overlap = np.array(binomtest(int((called & y).sum()), int((called | y).sum())).proportion_ci(method="wilson"))
    found, text = ts.interval("f1", y, called), methods(EXAMPLE, "f1")
    assert (found.low, found.high) == pytest.approx(2 * overlap / (1 + overlap))
    assert (found.steps, found.df) == (("wilson", "transformed"), None)
    assert "Wilson's (1927)" in text
    assert not any(word in text for word in ("jackknife", "MOVER", "effective"))


def test_a_perfect_auc_names_the_bound_that_it_got():
    table = {"y": [0, 0, 0, 1, 1, 1] * 3, "p": [0.1, 0.2, 0.3, 0.7, 0.8, 0.9] * 3}
    assert "bound for a sample with no errors" in methods(table, "auc")
    assert "no errors" not in methods(EXAMPLE, "auc")


def test_an_allowance_for_unsampled_rows_is_named_where_it_is_made():
    table = {"y": np.arange(580) < 100, "p": 1.0 * (np.arange(580) < 500)}
    assert "Fay and Feuer" in methods(table | {"w": np.where(table["p"], 1, 30)}, "sensitivity", sample_weight="w")
    assert "Fay and Feuer" not in methods(table | {"w": np.where(table["y"], 1, 30)}, "sensitivity", sample_weight="w")


def test_mover_is_named_only_where_it_was_used():
    sentences = methods(EXAMPLE, "auc", "f1", "mcc", cluster="donor").split(". ")
    assert [("AUC" in each) for each in sentences if "MOVER" in each] == [False]
    assert "MOVER" not in methods(EXAMPLE, "auc", "f1", cluster="donor")


def test_the_paragraph_cites_every_step_that_acted_and_no_other():
    report = ts.evaluate(EXAMPLE, y="y", pred=["p", "p_simple"], cluster="donor", site="hospital", by="sex")
    acted = {name for each in report.findings for name in getattr(each.result, "steps", ())}
    words = {"unit": "donor", "units": "donors", "site": "hospital", "sites": "hospitals", "resamples": "2,000"}
    assert {name for name, step in STEPS.items() if step.phrase.format(**words)[1:] in report.methods} == acted
    assert len(report.methods.split()) < 300


def test_the_full_report_gives_each_metric_s_own_method():
    report = ts.evaluate(EXAMPLE, y="y", pred="p", cluster="donor", metrics=["auc", "mcc"])
    assert f"MCC: {report['mcc'].description}" in " ".join(report.to_text().split())


def test_the_design_and_a_named_method_are_recorded():
    table = Readers(30, 6).draw(np.random.default_rng(0))
    assert "Cameron" in methods(table, "auc", cluster="cluster", crossed="crossed")
    assert "200 bootstrap resamples of rows" in methods(EXAMPLE, "auc", method="bootstrap", n_resamples=200, rng=0)
    assert "DeLong" in methods(EXAMPLE, "auc", method="delong")
    assert "jackknife" not in methods(EXAMPLE, "auc", method="delong")


def test_every_step_is_in_the_manual(request):
    manual = (request.config.rootpath / "docs" / "methods.md").read_text(encoding="utf-8")
    assert [step for step in STEPS if f"`{step}`" not in manual] == []


def test_two_similar_clusters_get_true_notes():
    right = np.r_[np.arange(500) < 400, np.arange(500) < 401]
    found, independent = ts.interval("mean", right, cluster=np.arange(1000) // 500), ts.interval("mean", right)
    assert found.effective_size == 1000
    assert found.width > independent.width
    assert "wide" not in str(found)
    assert "more closely than chance allows" in str(found)


def test_a_mean_that_a_few_rows_carry_says_so():
    rng = np.random.default_rng(0)
    pred = rng.normal(size=1000)
    costs, heights = pred + rng.lognormal(0, 1.5, 1000), pred + rng.normal(size=1000)
    found = ts.interval("mse", costs, pred)
    assert found.heavy_tailed
    assert "of 1,000 carry" in str(found)
    assert "heavy_tails" in found.steps
    assert ts.interval("rmse", costs, pred, cluster=np.arange(1000) // 100).heavy_tailed
    assert not ts.interval("mse", heights, pred).heavy_tailed
    assert not ts.interval("mean", np.arange(1000) < 2).heavy_tailed


@pytest.mark.parametrize("metric", ["calibration_slope", "calibration_intercept"])
def test_small_sites_get_the_calibration_of_a_one_stage_model(metric):
    table = Risks(18, 22, 0.3, base=-1.6, signal=0.9).draw(np.random.default_rng(0))
    y, odds, site = table["y"], logit(table["p"]), table["cluster"]
    found = ts.new_site(metric, y, table["p"], site=site)
    if metric == "calibration_slope":  # statsmodels' conditional logistic regression, which needs no intercepts
        mixed = pd.Series(y).groupby(site).transform("nunique").to_numpy() == 2
        expected = sm.ConditionalLogit(y[mixed] * 1, odds[mixed], groups=site[mixed]).fit(disp=0).params[0]
        assert found.sites_used == len(set(site[mixed]))
    else:
        expected = sm.GLM(y * 1, np.ones(len(y)), sm.families.Binomial(), offset=odds).fit().params[0]
        assert found.sites_used == 18
    assert found.average.estimate == pytest.approx(expected, abs=0.03)
    assert found.low <= found.average.low < expected < found.average.high <= found.high
    assert "one_stage" in found.average.steps


def test_sites_that_are_left_out_are_not_said_to_lack_a_value():
    table = Risks(6, 12).draw(np.random.default_rng(0))
    with pytest.raises(ts.UndefinedMetricError, match=r"can be averaged.*too small for an unbiased value"):
        ts.new_site("r2", table["y"] + table["p2"], table["p"], site=table["cluster"])


@pytest.mark.parametrize("cluster", [None, np.arange(50_000) // 5])
def test_a_macro_average_needs_no_memory_for_each_class(cluster):
    rng = np.random.default_rng(0)
    y = rng.integers(200, size=50_000)
    called = np.where(rng.random(len(y)) < 0.8, y, rng.integers(200, size=len(y)))
    ts.interval("macro_f1", y[:5000] % 3, called[:5000] % 3)
    tracemalloc.start()
    found = ts.interval("macro_f1", y, called, cluster=cluster)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.estimate == pytest.approx(f1_score(y, called, average="macro"))
    assert peak < 600 * len(y)  # one column of floats for each class would take 1,600 bytes a row


def test_a_macro_average_within_sites_in_time_and_crossed_has_the_usual_width():
    table = CellTypes(60, 10, skill=1.5).draw(np.random.default_rng(0))
    y, p, cluster = table["y"], table["p"], table["cluster"]
    plain = ts.interval("macro_recall", y, p, cluster=cluster)
    for design in (
        {"cluster": cluster, "site": cluster % 3},
        {"time": np.datetime64("2024-01-01") + cluster, "block": "day"},
        {"cluster": cluster, "crossed": np.arange(600) % 37},
    ):
        found = ts.interval("macro_recall", y, p, **design)
        assert found.width / found.se == pytest.approx(plain.width / plain.se, rel=0.1)


def test_average_precision_allows_for_its_jackknife_bias():
    table = Risks(150, base=-2.5).draw(np.random.default_rng(0))
    y, p = table["y"], table["p"]
    without = [average_precision_score(np.delete(y, row), np.delete(p, row)) for row in range(len(y))]
    found = ts.interval("average_precision", y, p)
    summary = summarise(Estimand(METRICS["average_precision"], found.study.samples), found.study)
    assert summary.bias == pytest.approx((np.sum(np.subtract(without, found.estimate)), 0))
    assert found.low == pytest.approx(limits(replace(summary, bias=(0, 0)), 0.025).low - summary.bias[0])
    assert "jackknife_bias" in found.steps
    assert "jackknife_bias" not in ts.compare("average_precision", y, p, table["p2"]).steps
