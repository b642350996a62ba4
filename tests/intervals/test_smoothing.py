"""Flexible calibration. Expected values are statsmodels' logistic fits on Harrell's spline basis."""

import numpy as np
import pytest
from scipy.special import expit, logit

import testsize as ts
from benchmarks.validation import Calibrated, distances

TABLE = Calibrated(40, 60, 0.5, shared=0.2, slope=0.5, shift=0.6).draw(np.random.default_rng(0))
Y, P, CLUSTER = TABLE["y"], TABLE["p2"], TABLE["cluster"]
both = pytest.mark.parametrize("metric", ["ici", "e90"])


@both
def test_estimate_and_standard_error_match_refits(metric):
    found, whole = ts.interval(metric, Y, P, cluster=CLUSTER), distances(Y, P)[metric]
    assert found.estimate == pytest.approx(whole, abs=2e-4)
    without = np.array([distances(Y[unit != CLUSTER], P[unit != CLUSTER])[metric] for unit in range(40)])
    assert found.se == pytest.approx(np.sqrt(((without - whole) ** 2).sum() * 39 / 40), rel=0.1)
    assert "restricted cubic spline" in found.notes[0]


@both
def test_weights_count_as_repeated_rows_do(metric):
    repeats = 1 + CLUSTER % 3
    expected = distances(Y.repeat(repeats), P.repeat(repeats))[metric]
    assert ts.interval(metric, Y, P, sample_weight=repeats).estimate == pytest.approx(expected, abs=5e-4)


@both
def test_a_calibrated_model_is_not_called_miscalibrated(metric, assert_covers):
    rng, scenario = np.random.default_rng(0), Calibrated(100, 5, shared=0.5)
    tables = (scenario.draw(rng) for _ in range(800))
    alarms = sum(ts.interval(metric, each["y"], each["p"], cluster=each["cluster"]).low > 0 for each in tables)
    assert_covers(1 - alarms / 800, 800)
    assert ts.interval(metric, Y, P, cluster=CLUSTER).low > 0.03


@both
def test_a_differences_p_value_agrees_with_its_limits(metric):
    found = ts.compare(metric, Y, P, TABLE["p"], cluster=CLUSTER)
    at_its_level = ts.compare(metric, Y, P, TABLE["p"], cluster=CLUSTER, confidence_level=1 - found.p_value)
    assert at_its_level.low == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("risks", [[0.3], [0.2, 0.6], [0.1, 0.4, 0.8]])
def test_few_distinct_predictions_give_their_own_rates(risks):
    p = np.resize(risks, len(Y))
    expected = np.mean([abs(Y[p == risk].mean() - risk) for risk in p])
    assert ts.interval("ici", Y, p).estimate == pytest.approx(expected, abs=1e-6)


def test_certain_predictions_and_separated_classes_have_a_value():
    found = ts.interval("ici", Y, P.round(1))
    assert "exactly 0 or 1" in found.notes[1]
    assert found.low < distances(Y, P)["ici"] < found.high
    p = np.linspace(0.05, 0.95, 50)
    assert ts.interval("ici", p > 0.5, p).estimate == pytest.approx(np.mean(abs((p > 0.5) - p)), abs=1e-3)


def test_the_curve_spans_the_predictions_and_is_the_one_measured():
    report = ts.evaluate(TABLE, y="y", pred="p2", cluster="cluster", metrics="ici")
    curve = report.curves["calibration"]
    assert (curve.x[0], curve.x[-1]) == (P.min(), P.max())
    observed = expit(np.interp(logit(P), logit(curve.x), logit(curve.y)))
    assert abs(observed - P).mean() == pytest.approx(report["ici"].estimate, abs=1e-3)
    assert "restricted cubic spline" in report.methods


def test_distances_are_not_averaged_over_sites():
    with pytest.raises(ts.UndefinedMetricError, match="not averaged over sites"):
        ts.new_site("ici", Y, P, site=CLUSTER % 4)
