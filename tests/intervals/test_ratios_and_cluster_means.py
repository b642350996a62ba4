"""Ratios of totals, and metrics averaged over clusters. Expected values are by brute force and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

import testsize as ts
from benchmarks.leaderboard import transcripts
from benchmarks.scenarios import Amounts, CellTypes, Risks
from benchmarks.truths import THRESHOLD, truth


@pytest.fixture(scope="module")
def speech():
    (a, b), words, speaker = transcripts(np.random.default_rng(0), 30, 10, 0.1, 2)
    return pd.DataFrame({"a": a, "b": b, "words": words, "speaker": speaker})


def jackknife(value, table):
    whole = value(table)
    pulls = np.array([value(table[table["speaker"] != each]) - whole for each in table["speaker"].unique()])
    return pytest.approx((whole, np.sqrt((pulls**2).sum() * (1 - 1 / len(pulls)))))


def limits(found):
    return pytest.approx((found.estimate, found.low, found.high))


def test_a_ratio_is_sum_over_sum(speech):
    found = ts.interval("ratio", speech["a"], speech["words"], cluster=speech["speaker"])
    assert (found.estimate, found.se) == jackknife(lambda rows: rows["a"].sum() / rows["words"].sum(), speech)
    weighted = ts.interval("ratio", speech["a"], speech["words"], sample_weight=1 + speech["speaker"])
    assert weighted.estimate == pytest.approx(
        speech["a"] @ (1 + speech["speaker"]) / (speech["words"] @ (1 + speech["speaker"]))
    )


def test_ratios_are_compared_with_one_denominator_or_two(speech):
    options = {"cluster": speech["speaker"]}
    found = ts.compare("ratio", speech["a"], speech["b"], denominator=speech["words"], **options)
    assert (found.estimate, found.se) == jackknife(
        lambda rows: (rows["a"] - rows["b"]).sum() / rows["words"].sum(), speech
    )
    found = ts.compare("ratio", speech["words"], speech["words"], denominator=[speech["a"], speech["b"]], **options)
    assert (found.estimate, found.se) == jackknife(
        lambda rows: rows["words"].sum() * (1 / rows["a"].sum() - 1 / rows["b"].sum()), speech
    )


def test_a_report_of_ratios_is_the_same_from_wide_and_long_tables(speech):
    alone = ts.interval("ratio", speech["a"], speech["words"], cluster=speech["speaker"])
    long = speech.reset_index().melt(["index", "words", "speaker"], ["a", "b"], "system", "errors")
    reports = [
        ts.evaluate(speech, y=["a", "b"], denominator="words", cluster="speaker"),
        ts.evaluate(long, y="errors", denominator="words", model="system", item="index", cluster="speaker"),
        ts.evaluate(speech, y="a", pred="words", metrics="ratio", cluster="speaker"),
    ]
    assert all(limits(report["ratio"]).expected == limits(alone) for report in reports)
    assert reports[0].ranking[0].model == reports[1].ranking[0].model == speech[["a", "b"]].sum().idxmin()


def test_no_errors_leave_an_upper_limit_that_falls_with_the_words():
    few, many = (ts.interval("ratio", [0] * rows, [10] * rows) for rows in (20, 200))
    assert few.low == many.low == 0
    assert few.high > many.high >= 3 / 2000  # the rule of three
    assert ts.compare("ratio", [0] * 20, [0] * 17 + [1] * 3, denominator=[10] * 20).p_value > 0.05


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ts.interval("ratio", [1, 2]), "needs a denominator"),
        (lambda: ts.interval("ratio", [1, 2], [0, 0]), "every denominator is 0"),
        (lambda: ts.interval("ratio", [1, 2], [3, -1]), "1 negative value"),
        (lambda: ts.interval("ratio", [1, 2, 1], [3, 0, 0]), "two independent units with a denominator"),
        (lambda: ts.interval("ratio", [1, 2], [3, 4], threshold=0.5), "would be ignored"),
        (lambda: ts.compare("ratio", [1, 2], [3, 4], [5, 6]), "denominator=words"),
        (lambda: ts.compare("mean", [1, 2], [3, 4], denominator=[5, 6]), "denominator is for"),
        (lambda: ts.evaluate(ts.example(), y="y", pred="p", denominator="p", cluster=None), "takes no pred"),
    ],
)
def test_what_is_no_ratio_is_refused(call, message):
    with pytest.raises(ts.InputError, match=message):
        call()


def test_a_plan_for_a_ratio_delivers_its_margin(speech):
    plan = ts.plan("ratio", expected=0.12, sd=0.15, margin=0.005)
    assert plan.rows == pytest.approx(
        ts.plan("mean", expected=0.12, sd=0.15, skewness=2.5, margin=0.005).rows, rel=0.02
    )
    assert 'ts.interval("ratio", numerators, denominators)' in str(plan)
    small = ts.plan("ratio", expected=0.12, sd=0.15, margin=0.03)
    assert small.assure(300, rng=0).margin_median == pytest.approx(0.03, rel=0.1)
    (errors,), words, speaker = transcripts(rng := np.random.default_rng(1), 400, 10, 0.1)
    plan = ts.plan(pilot=ts.interval("ratio", errors, words, cluster=speaker), margin=0.01)
    studies = (transcripts(rng, plan.clusters, 10, 0.1) for _ in range(60))
    margins = [ts.interval("ratio", errors, words, cluster=speaker).margin for (errors,), words, speaker in studies]
    assert np.median(margins) == pytest.approx(0.01, rel=0.12)
    pilot = ts.compare("ratio", speech["a"], speech["b"], denominator=speech["words"], cluster=speech["speaker"])
    assert "denominator=denominators" in str(ts.plan(pilot=pilot, margin=0.01))


CASES = [
    (Risks(12, 150, 0.2), name) for name in ("auc", "average_precision", "brier", "f1", "mcc", "balanced_accuracy")
]
CASES += [(Amounts(12, 30, 0.3), name) for name in ("rmse", "r2", "calibration_slope")]
CASES += [(CellTypes(8, 400, 0.1), name) for name in ("accuracy", "macro_f1", "macro_auc")]


@pytest.mark.parametrize(("scenario", "metric"), CASES)
def test_a_cluster_mean_is_the_mean_of_the_clusters_own_values(scenario, metric):
    table = scenario.draw(np.random.default_rng(0))
    y, p, cluster = table["y"], table["p"], table["cluster"]
    own = pd.Series([truth(metric, y[cluster == each], p[cluster == each]) for each in np.unique(cluster)])
    found = ts.interval(
        metric, y, p, cluster=cluster, unit="per_cluster", threshold=THRESHOLD if y.dtype == bool else None
    )
    assert (found.estimate, found.se) == pytest.approx((own.mean(), own.sem()), rel=1e-6)
    assert found.df <= len(own) - 1 + 1e-9


def test_mean_dice_is_not_the_pooled_f1():
    """A lesion that fills its scan and is found, a small one that is missed, and a scan with neither."""
    y = np.r_[[1] * 10, [1] + [0] * 9, [0] * 10]
    pred, patient = np.r_[[1] * 10, [0] * 20], np.repeat([1, 2, 3], 10)
    found = ts.interval("f1", y, pred, cluster=patient, unit="per_cluster")
    assert found.estimate == 0.5
    assert "undefined within 1 of 3 clusters" in " ".join(found.notes)
    pooled = ts.interval("f1", y, pred, cluster=patient, unit="cluster")
    assert pooled.estimate == pytest.approx(20 / 21)
    assert 'unit="per_cluster"' in " ".join(pooled.notes)


def test_an_own_metric_is_called_once_a_cluster():
    rng, calls = np.random.default_rng(0), []
    relevance = rng.integers(0, 4, (600, 5))
    scores = [relevance + rng.normal(0, noise, relevance.shape) for noise in (1, 2)]

    def gain(y, pred):
        calls.append(1)
        return (
            y[np.argsort(-pred)]
            @ (1 / np.log2(np.arange(2, 7)))
            / max(np.sort(y)[::-1] @ (1 / np.log2(np.arange(2, 7))), 1e-9)
        )

    options = {"cluster": np.arange(600).repeat(5), "unit": "per_cluster", "bounds": (0, 1)}
    found = ts.compare(gain, relevance.ravel(), *(each.ravel() for each in scores), **options)
    assert found.estimates == pytest.approx([sk.ndcg_score(relevance, each) for each in scores])
    assert len(calls) == 1200


def test_of_the_textbook_methods_wald_suits_a_mean_of_aucs():
    table = ts.example()
    columns, options = (table["y"], table["p"]), {"cluster": table["hospital"], "unit": "per_cluster"}
    assert ts.interval("auc", *columns, method="wald", **options).se == pytest.approx(
        ts.interval("auc", *columns, **options).se, rel=1e-4
    )
    with pytest.raises(ts.InputError, match="pooled rows"):
        ts.interval("auc", *columns, method="delong", **options)


def test_a_report_averages_in_subgroups_and_sites_too():
    table = ts.example()
    report = ts.evaluate(table, y="y", pred="p", cluster="donor", by="sex", site="hospital", unit="per_cluster")
    women = table[table["sex"] == "female"]
    own = [sk.f1_score(rows["y"], rows["p"] >= 0.5, zero_division=np.nan) for _, rows in women.groupby("donor")]
    assert report.subgroups["sex"][0].metrics["f1"].estimate == pytest.approx(np.nanmean(own))
    assert "calibration_slope" not in report.metrics
    assert "computed within each donor" in report.methods
    assert "roc" not in report.figures()


@pytest.mark.parametrize("options", [{"prevalence": 0.1}, {"at_sensitivity": 0.9}, {"crossed": np.arange(1198) % 5}])
def test_options_that_need_all_rows_are_refused(options):
    table = ts.example()
    with pytest.raises(ts.InputError, match="scores each cluster alone"):
        ts.interval("f1", table["y"], table["p"], cluster=table["donor"], unit="per_cluster", **options)
