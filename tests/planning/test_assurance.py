"""Simulated studies, and the formulas beside them."""

import numpy as np
import pytest

import testsize as ts
from testsize.inputs.outcomes import Binary, Multiclass
from testsize.metrics import METRICS
from testsize.metrics.estimands import statistic_of
from testsize.metrics.units import Units
from testsize.planning.questions import populations_of
from testsize.planning.solving.assurance import checked_runs, simulated

RISKS = {"auc": 0.8, "prevalence": 0.25}
LINE = {"r2": 0.5, "outcome_sd": 3}
ASSUMED = [
    *(
        (name, RISKS)
        for name, metric in METRICS.items()
        if Binary in metric.build and metric.planning and name != "net_benefit"
    ),
    ("net_benefit", RISKS | {"threshold": 0.2}),
    ("calibration_slope", RISKS | {"expected": 0.7}),
    *((name, LINE) for name in ("mse", "rmse", "mae", "calibration_intercept")),
    ("calibration_slope", {"r2": 0.5, "expected": 0.8}),
    ("calibration_intercept_joint", LINE | {"outcome_mean": 5}),
    ("r2", {"expected": 0.5}),
    ("mse", {"expected": 1, "sd": 2}),
    ("mean", {"sd": 1, "skewness": -1}),
    ("mean", {"expected": 0.8, "sd": 0.2, "bounds": (0, 1)}),
    ("sensitivity", {"expected": (0.85, 0.8), "prevalence": 0.3, "disagreement": 0.15}),
    ("auc", {"expected": (0.82, 0.8), "prevalence": 0.3, "correlation": 0.8}),
    ("accuracy", {"expected": (0.85, 0.8), "paired": False}),
]


def test_each_planning_variance_is_that_of_the_real_interval(assert_covers):
    coverages = []
    for seed, (metric, stated) in enumerate(ASSUMED):
        found = ts.plan(metric, **stated, rows=1500, n_simulations=200, rng=seed)
        assert found.assurance.margin_median == pytest.approx(found.margin, rel=0.05), (metric, stated)
        assert found.assurance.coverage > 0.88, (metric, stated)  # so few runs show only a wrong true value
        coverages.append(found.assurance.coverage)
    assert_covers(np.mean(coverages), 200 * len(ASSUMED), most=0.96)


def test_every_metric_of_one_outcome_has_a_planning_variance():
    lacking = {name for name, metric in METRICS.items() if metric.planning is None}
    assert lacking == {
        name for name, metric in METRICS.items() if list(metric.build) == [Multiclass] or metric.needs_follow_up
    } | {"ici", "e90"}  # whose value for a calibrated model is 0, the end of their range


@pytest.mark.parametrize(
    "design",
    [
        {"clusters": 60, "cluster_size": 8, "cluster_size_cv": 0.5, "icc": 0.2},
        {"clusters": 80, "cluster_size": 6, "icc": 0.5, "cluster_label": True},
        {"sites": 25, "clusters_per_site": 8, "cluster_size": 3, "icc": 0.3, "site_icc": 0.08},
    ],
)
def test_simulated_studies_have_the_stated_icc_and_power(design):
    found = ts.plan("auc", **RISKS, **design, power=0.8)
    runs = checked_runs(1500, 0, None)
    estimates = simulated(found.study.binding, found.study.layout, runs)[0][:, 0]
    assert np.nanstd(estimates) == pytest.approx(found.se, rel=0.06)
    assert found.assure(1500, rng=0).chance == pytest.approx(0.8, abs=0.05)


def test_the_chance_of_a_margin_is_the_binomial_one():
    from scipy.stats import binom
    from statsmodels.stats.proportion import proportion_confint

    found = ts.plan("accuracy", expected=0.9, margin=0.04, assurance=0.9, n_simulations=2000, rng=0)
    hits = np.arange(found.rows + 1)
    reached = np.ptp(proportion_confint(hits, found.rows, method="wilson"), axis=0) / 2 <= 0.04
    assert binom.pmf(hits, found.rows, 0.9)[reached].sum() == pytest.approx(0.91, abs=0.035)
    assert found.assurance.chance >= 0.9 and found.rows > ts.plan("accuracy", expected=0.9, margin=0.04).rows


def test_the_seed_settles_a_result_and_workers_do_not():
    found = ts.plan("auc", **RISKS, rows=200)
    one, two, other = found.assure(300, rng=1), found.assure(300, rng=1, n_jobs=2), found.assure(300, rng=2)
    assert np.array_equal(one.margins, two.margins) and one.margin_median != other.margin_median
    fresh = found.replan(n_simulations=100)
    assert ts.plan(**fresh.arguments) == fresh


def test_resampling_a_pilot_gives_back_its_margin():
    table = ts.example()
    pilot = ts.interval("auc", table["y"], table["p"], cluster=table["donor"])
    assert ts.plan(pilot=pilot, clusters=300).assure(200, rng=0).margin_median == pytest.approx(pilot.margin, rel=0.03)
    regrouped = ts.plan(pilot=pilot, clusters=300, cluster_size=10)
    assert regrouped.assure(200, rng=0).margin_median == pytest.approx(regrouped.margin, rel=0.1)


def test_studies_without_an_interval_count_as_misses():
    found = ts.plan("auc", expected=0.9, prevalence=0.02, rows=60, bound=0.5).assure(1000, rng=0)
    assert found.undefined_share == pytest.approx(ts.chance_of_few_events(60, 0.02, 2), abs=0.05)
    assert found.chance <= 1 - found.undefined_share


def test_progress_is_reported_and_work_is_limited():
    seen = []
    with ts.watch_progress(lambda task, share: seen.append(share)):
        ts.plan("accuracy", expected=0.9, rows=100).assure(400, rng=0)
    assert seen == [0.25, 0.5, 0.75, 1]
    with pytest.raises(ts.InputError, match="passes the limit"):
        ts.plan("accuracy", expected=0.9, rows=10**7).assure()
    with pytest.raises(ts.InputError, match="at most 100,000"):
        ts.plan("accuracy", expected=0.9, rows=100).assure(10**6)


@pytest.mark.parametrize(("metric", "stated"), ASSUMED)
def test_each_planned_tail_is_that_of_the_real_statistic(metric, stated):
    forecast = ts.plan(metric, **stated, rows=10**6).study.binding.forecast
    sample = populations_of(forecast)[0].samples[0]
    assert forecast.row.tail == statistic_of(forecast.metric, sample, Units(len(sample))).tail
