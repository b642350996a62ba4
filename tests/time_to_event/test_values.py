"""Estimates and standard errors against the loops in benchmarks/censored_truths.py."""

import numpy as np
import pytest
from sklearn.metrics import brier_score_loss

import testsize as ts
from benchmarks.censored_truths import censored_truth, censoring_weights
from benchmarks.truths import THRESHOLD
from testsize.inputs.outcomes import Binary, TimeToEvent
from testsize.metrics import METRICS
from testsize.metrics.estimands import statistic_of
from testsize.metrics.units import Units

HORIZON = 20
AT_HORIZON = [
    *("auc", "average_precision", "brier", "scaled_brier", "log_loss", "oe_ratio", "calibration_slope"),
    *("calibration_intercept", "accuracy", "sensitivity", "specificity", "ppv", "npv", "f1", "mcc", "net_benefit"),
]
ALL = [*AT_HORIZON, "harrell_c", "uno_c"]


def interval(metric, table, pred="p", **options):
    coded = {"pos_label": 1, "censored": 0, "threshold": THRESHOLD, "horizon": HORIZON}
    return ts.interval(metric, table.status, table[pred], follow_up=table.months, **coded | options)


def by_loops(metric, table, weight=None, by_site=False, pred="p"):
    columns = (table[name].to_numpy() for name in ("months", "status", pred))
    weight = None if weight is None else np.asarray(weight, dtype=float)
    return censored_truth(metric, *columns, HORIZON, weight, table.site.to_numpy() if by_site else None)


def refitted_jackknife(value, table):
    without = np.array([value(table[table.patient != each]) for each in table.patient.unique()])
    return np.sqrt(((without - value(table)) ** 2).sum() * (1 - 1 / len(without)))


@pytest.mark.parametrize("metric", ALL)
@pytest.mark.parametrize(("competing", "weighted", "by_site"), [(0, 0, 0), (0.02, 1, 0), (0.005, 1, 1), (0, 0, 1)])
def test_estimates_match_their_definitions(cohort, metric, competing, weighted, by_site):
    table = cohort(competing=competing)
    weight = table.weight if weighted else None
    found = interval(metric, table, sample_weight=weight, site=table.site if by_site else None)
    assert found.estimate == pytest.approx(by_loops(metric, table, weight, by_site), abs=1e-7)


@pytest.mark.parametrize("metric", [name for name in ALL if name != "average_precision"])  # which has only a jackknife
@pytest.mark.parametrize("by_site", [False, True])
def test_influence_values_are_derivatives_with_the_censoring_weights_refitted(cohort, metric, by_site):
    table = cohort(competing=0.005, clusters=6)
    found = interval(metric, table, sample_weight=table.weight, censoring_by=table.site if by_site else None)
    statistic = statistic_of(METRICS[metric], found.study.samples[0], Units(6, table.patient.to_numpy()))
    for unit in (0, 4):
        up, down = (table.weight * (1 + step * (table.patient == unit)) for step in (1e-3, -1e-3))
        slope = (by_loops(metric, table, up, by_site) - by_loops(metric, table, down, by_site)) / 2e-3
        assert statistic.influence()[unit] == pytest.approx(slope, abs=1e-5)


@pytest.mark.parametrize(
    "metric", ["auc", "average_precision", "brier", "scaled_brier", "oe_ratio", "calibration_slope", "ppv", "uno_c"]
)
def test_standard_errors_match_a_jackknife_that_refits_everything(cohort, metric):
    table = cohort(competing=0.01, clusters=30)
    se = refitted_jackknife(lambda rows: by_loops(metric, rows), table)
    assert interval(metric, table, cluster=table.patient).se == pytest.approx(se, rel=0.02)


@pytest.mark.parametrize("clusters", [3, 30, 120])
def test_harrells_jackknife_is_exact(cohort, clusters):
    table = cohort(120, competing=0.01, clusters=clusters)
    se = refitted_jackknife(lambda rows: by_loops("harrell_c", rows, rows.weight), table)
    assert interval("harrell_c", table, cluster=table.patient, sample_weight=table.weight).se == pytest.approx(se)


@pytest.mark.parametrize("metric", ["auc", "brier", "harrell_c", "uno_c"])
def test_differences_match_a_jackknife_that_refits_everything(cohort, metric):
    table = cohort(clusters=30)

    def difference(rows):
        return by_loops(metric, rows) - by_loops(metric, rows, pred="p_simple")

    found = ts.compare(
        metric, table.status, table.p, table.p_simple, follow_up=table.months, horizon=HORIZON, cluster=table.patient
    )
    assert found.estimate == pytest.approx(difference(table))
    assert found.se == pytest.approx(refitted_jackknife(difference, table), rel=0.02)


@pytest.mark.parametrize("metric", ["auc", "oe_ratio", "npv", "mcc", "calibration_intercept", "harrell_c", "uno_c"])
def test_the_bootstrap_agrees_with_the_jackknife(cohort, metric):
    table = cohort(600, competing=0.01, clusters=150)
    jackknife = interval(metric, table, cluster=table.patient)
    for method in ("bootstrap", "percentile", "bca", "wald"):
        found = interval(metric, table, cluster=table.patient, method=method, n_resamples=1000, rng=1)
        assert found.se == pytest.approx(jackknife.se, rel=0.08)


def test_treating_the_weights_as_known_would_give_another_error(cohort):
    table = cohort(2000, clusters=2000)
    final = censoring_weights(table.months.to_numpy(), table.status.to_numpy(), np.ones(2000), HORIZON)
    event = (table.status == 1) & (table.months <= HORIZON)
    found, fixed = interval("auc", table), ts.interval("auc", event, table.p, sample_weight=final)
    assert found.estimate == pytest.approx(fixed.estimate)
    assert "censoring" in found.steps and "censoring" not in interval("harrell_c", table).steps
    assert (
        interval("ppv", table).se
        < 0.98 * ts.interval("ppv", event, table.p, threshold=THRESHOLD, sample_weight=final).se
    )


@pytest.mark.parametrize("metric", AT_HORIZON)
def test_with_nobody_censored_early_it_is_the_binary_metric(cohort, metric):
    table = cohort().query("status == 1 or months >= @HORIZON")
    event = (table.status == 1) & (table.months <= HORIZON)
    table = table.assign(months=table.months.clip(upper=HORIZON), status=event * 1)  # follow-up ends at the horizon
    found = interval(metric, table, cluster=table.patient)
    binary = ts.interval(metric, event, table.p, threshold=THRESHOLD, cluster=table.patient)
    assert (found.estimate, found.low, found.high) == pytest.approx((binary.estimate, binary.low, binary.high))


def test_every_binary_metric_is_given_at_a_horizon():
    assert all(TimeToEvent in metric.build for metric in METRICS.values() if Binary in metric.build)


@pytest.mark.parametrize("metric", ["auc", "brier", "harrell_c", "uno_c"])
def test_row_order_time_units_and_weight_scale_change_nothing(cohort, metric):
    table = cohort(competing=0.01)
    other = table.sample(frac=1, random_state=1).assign(months=lambda rows: rows.months * 30.4375)
    first = interval(metric, table, cluster=table.patient, site=table.site, sample_weight=table.weight)
    second = interval(
        metric, other, cluster=other.patient, site=other.site, sample_weight=other.weight / 7, horizon=HORIZON * 30.4375
    )
    assert (second.estimate, second.low, second.high) == pytest.approx((first.estimate, first.low, first.high))


def test_a_site_with_short_follow_up_borrows_from_the_others(cohort):
    """Its last rows hand their weight to all that are still followed, so no weight is lost."""
    table = cohort(600)
    short = (table.site == "East") & (table.months > 10)
    table = table.assign(months=table.months.mask(short, 10), status=table.status.mask(short, 0))
    found = interval("oe_ratio", table, site=table.site)
    assert found.study.samples[0].censoring.weight.sum() == pytest.approx(600)
    assert any("'East'" in note for note in found.notes)
    statistic = statistic_of(METRICS["oe_ratio"], found.study.samples[0], Units(600))
    for row in (np.flatnonzero(short)[0], *range(6)):
        nudged = interval("oe_ratio", table, site=table.site, sample_weight=1 + 1e-5 * (np.arange(600) == row))
        assert (nudged.estimate - found.estimate) / 1e-5 == pytest.approx(statistic.influence()[row], abs=1e-6)


@pytest.mark.parametrize(("heirs", "risk"), [(5, 7 / 17), (4, 4 / 16 * (1 + 2 / 14))])
def test_a_group_keeps_its_censored_weight_only_with_five_rows_to_take_it(heirs, risk):
    """Two rows of one group are censored early and the rest have events. The other group's ten have none."""
    months, status = [1, 1] + [5] * heirs + [30] * 10, [0, 0] + [1] * heirs + [0] * 10
    group = np.arange(len(months)) < heirs + 2
    options = {"follow_up": months, "horizon": HORIZON, "censoring_by": group}
    assert ts.interval("oe_ratio", status, np.full(len(months), 0.5), **options).estimate == pytest.approx(risk / 0.5)


def test_your_own_metric_gets_the_censoring_weights(cohort):
    table = cohort(competing=0.01, clusters=30)
    own = interval(brier_score_loss, table, cluster=table.patient, threshold=None, n_resamples=200, rng=0)
    assert own.estimate == pytest.approx(by_loops("brier", table))
    assert own.se == pytest.approx(refitted_jackknife(lambda rows: by_loops("brier", rows), table))
    with pytest.raises(ts.InputError, match="sample_weight argument"):
        interval(lambda y, p: np.mean(y == (p > 0.5)), table, threshold=None)
