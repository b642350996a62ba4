"""Small inputs that have broken other tools. The right values are worked by hand, or are those of R or SciPy."""

import tracemalloc
from functools import partial

import numpy as np
import pytest
from scipy.stats import binomtest, t

import testsize as ts
from benchmarks.scenarios import Risks, enriched

SIX = [0, 0, 0, 1, 1, 1]
TEN_Y, TEN_P = [0, 0, 0, 1, 0, 1, 0, 1, 1, 1], [0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95]


def test_a_perfect_score_has_width():
    rows, donors = ts.interval("mean", [1] * 20), ts.interval("mean", [1] * 20, cluster=[0, 1, 2, 3, 4] * 4)
    assert (rows.low, rows.high) == pytest.approx((0.8389, 1), abs=5e-5)
    assert donors.low < rows.low - 0.03
    assert donors.high == 1


@pytest.mark.parametrize("errors", [0, 1, 2, 3])
def test_one_more_error_does_not_raise_the_lower_limit(errors):
    def low(wrong):
        return ts.interval("mean", np.arange(2000) >= wrong, cluster=np.arange(2000) // 200).low

    assert low(errors + 1) <= low(errors)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("metric", ["auc", "average_precision"])
def test_a_perfect_ranking_has_a_lower_limit_that_rises(metric, dtype):
    scores = np.array([0.1, 0.2, 0.3, 0.7, 0.8, 0.9], dtype=dtype)
    found = [ts.interval(metric, SIX * copies, np.tile(scores, copies)) for copies in (1, 4, 40)]
    assert {(each.estimate, each.high) for each in found} == {(1, 1)}
    assert found[0].low < 0.6 < found[1].low < found[2].low < 1


def test_one_positive_unit_is_refused():
    with pytest.raises(ts.UndefinedMetricError, match="two independent units with positive rows"):
        ts.interval("auc", [0, 0, 0, 1], [0.1, 0.6, 0.3, 0.5])
    donor = np.arange(200) // 50
    for metric in ("auc", "sensitivity", "calibration_slope", "oe_ratio"):
        with pytest.raises(ts.UndefinedMetricError, match="two independent units with positive rows"):
            ts.interval(metric, donor == 0, np.random.default_rng(0).random(200), cluster=donor)


@pytest.mark.parametrize("seed", range(4))
def test_ties_count_in_the_variance(seed):
    order = np.random.default_rng(seed).permutation(6)
    found = ts.interval("auc", np.take(SIX, order), np.take([1, 1, 2, 1, 2, 2], order), method="delong")
    assert (found.estimate, found.se) == pytest.approx((2 / 3, 0.2357), abs=5e-5)


def test_the_direction_never_flips():
    found = ts.interval("auc", SIX, [0.9, 0.7, 0.3, 0.6, 0.2, 0.1])
    assert found.estimate == pytest.approx(1 / 9)
    assert "reversed" in str(found)


@pytest.mark.parametrize(
    ("y", "labels"), [(["control", "control", "case", "case"], "'case' and 'control'"), ([1, 1, 2, 2], "1 and 2")]
)
@pytest.mark.parametrize("metric", ["auc", "accuracy", "calibration_slope"])
def test_the_positive_class_is_asked_for(metric, y, labels):
    with pytest.raises(ts.InputError, match=f"{labels}.*pos_label"):
        ts.interval(metric, y, [0.1, 0.6, 0.4, 0.9])


@pytest.mark.parametrize("y", [[0, 0, 1, 1], [-1, -1, 1, 1], [False, False, True, True]])
def test_usual_codings_need_no_pos_label(y):
    assert ts.interval("auc", y, [0.1, 0.6, 0.4, 0.9]).estimate == 0.75


def test_missing_scores_are_an_error_or_a_counted_choice():
    with pytest.raises(ts.InputError, match=r"pred has 2 missing values.*omit"):
        ts.interval("auc", [0, 0, 1, 1], [0.1, 0.2, np.nan, np.nan])
    first, second = [np.nan, *TEN_P[1:]], [*TEN_P[::-1][:-1], None]
    found = ts.compare("auc", TEN_Y, first, second, nan_policy="omit")
    assert (found.rows, found.dropped) == (8, 2)
    assert found.estimate == ts.compare("auc", TEN_Y[1:-1], first[1:-1], second[1:-1]).estimate
    assert "2 of 10 rows" in str(found)


@pytest.mark.parametrize("missing", [np.nan, None, ""])
def test_missing_ids_are_no_cluster(missing):
    with pytest.raises(ts.InputError, match="cluster has 2 missing values"):
        ts.interval("mean", SIX, cluster=["a", "a", "b", "b", missing, missing])


def test_certain_predictions():
    assert ts.interval("calibration_slope", TEN_Y, TEN_P).estimate == pytest.approx(1.470, abs=5e-4)
    assert ts.interval("calibration_slope", [*TEN_Y, 1], [*TEN_P, 1]).estimate == pytest.approx(1.470, abs=5e-4)
    wrong = {"y": [*TEN_Y, 0], "p": [*TEN_P, 1]}
    report = ts.evaluate(wrong, y="y", pred="p", cluster=None)
    undefined = {name: found.reason for name, found in report.metrics.items() if isinstance(found, ts.Undefined)}
    assert set(undefined) == {"calibration_slope", "log_loss"}
    assert all("in 1 row" in reason and "clip=" in reason for reason in undefined.values())
    for clip, slope in ((1e-3, 0.113), (1e-8, -0.055)):
        assert ts.interval("calibration_slope", *wrong.values(), clip=clip).estimate == pytest.approx(slope, abs=5e-4)


def test_the_two_intercepts_have_two_names():
    assert ts.interval("calibration_intercept", TEN_Y, TEN_P).estimate == pytest.approx(-0.675, abs=5e-4)
    assert ts.interval("calibration_intercept_joint", TEN_Y, TEN_P).estimate == pytest.approx(-0.980, abs=5e-4)


def test_a_class_that_vanishes_from_resamples_is_counted():
    donor = np.arange(200) // 10
    y, scores = donor < 2, np.random.default_rng(1).normal(donor < 2)
    found = ts.interval("auc", y, scores, cluster=donor, method="bootstrap", rng=0)
    assert found.undefined_share == pytest.approx(0.9**20, abs=0.02)
    assert "undefined in 1" in str(found)
    assert found.df < 2
    assert found.width > 2 * ts.interval("auc", y, scores, cluster=donor, method="percentile", rng=0).width


def test_memory_is_linear_in_rows():
    rng = np.random.default_rng(0)
    p, donor = rng.random(1_000_000), rng.integers(0, 200, 1_000_000)
    y = rng.random(len(p)) < p
    ts.interval("auc", y[:999], p[:999], cluster=donor[:999] % 9, method="bootstrap")
    tracemalloc.start()
    ts.interval("auc", y, p, cluster=donor, method="bootstrap", n_resamples=2000, rng=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200 * len(p)


def test_copies_of_right_answers_are_little_more_evidence():
    donors, copies = ts.interval("mean", [1] * 20), ts.interval("mean", [1] * 100, cluster=np.arange(100) // 5)
    assert donors.low < copies.low < donors.low + 0.025


def test_rows_are_not_evidence():
    donor = np.arange(200) // 20
    found = ts.interval("mean", donor < 5, cluster=donor)
    assert (found.se, found.se_rows) == pytest.approx((0.1667, 0.0354), abs=5e-5)
    assert found.effective_size == pytest.approx(9, abs=0.1)


def test_one_site_is_refused_and_two_are_wide():
    rng = np.random.default_rng(0)
    site = np.repeat(["A", "B"], 500)
    right = rng.random(1000) < np.where(site == "A", 0.9, 0.8)
    with pytest.raises(ts.InputError, match="single cluster"):
        ts.interval("mean", right[:500], cluster=site[:500])
    found = ts.interval("mean", right, cluster=site)
    assert found.width > 0.5
    for name in "AB":
        assert f"'{name}' {right[site == name].mean():.3g}" in str(found)


def test_precision_is_of_the_positive_class():
    y, flagged = np.arange(200) < 20, (np.arange(200) >= 6) & (np.arange(200) < 23)
    for metric, expected in (("precision", (0.824, 0.590, 0.938)), ("recall", (0.700, 0.481, 0.855))):
        found = ts.interval(metric, y, flagged)
        assert (found.estimate, found.low, found.high) == pytest.approx(expected, abs=5e-4)
    assert "14 of 17" in str(ts.interval("precision", y, flagged))


def test_ids_that_restart_at_each_site_are_asked_about():
    table = {"site": list("AAAABBBB"), "patient": [1, 1, 2, 2] * 2, "score": [3.0, 1, 4, 1, 5, 9, 2, 6]}
    with pytest.raises(ts.InputError, match=r"one person.*cluster=\[.site., .patient.\]"):
        ts.evaluate(table, y="score", cluster="patient", site="site")
    assert ts.evaluate(table, y="score", cluster=["site", "patient"], site="site").clusters == 4


@pytest.mark.parametrize(("wins", "rows"), [(0, 100), (4, 100), (4, 1000), (7, 100), (30, 30)])
def test_few_disagreements_agree_with_the_sign_test(wins, rows):
    found = ts.compare("mean", np.ones(rows), np.arange(rows) >= wins)
    assert found.significant == (wins > 0 and binomtest(wins, wins).pvalue < 0.05)
    assert found.width > 3 / rows


def test_a_dominant_cluster_is_named_and_its_cost_is_bounded(assert_covers):
    rng = np.random.default_rng(0)
    site = np.repeat(["big", *"abcdefghij"], [2000] + [50] * 10)
    studies = [ts.interval("mean", rng.normal(size=2500), cluster=site) for _ in range(800)]
    assert_covers(np.mean([each.low < 0 < each.high for each in studies]), 800, most=0.99)
    width, se = np.median([(each.width, each.se) for each in studies], axis=0)
    assert width < 0.8 * 2 * t.isf(0.025, 1) * se  # Kish's count alone leaves 1 degree of freedom
    assert width < 3 * 2 * t.isf(0.025, 9) / 500**0.5  # a regression check, against the ten small clusters alone
    found = studies[0]
    assert "'big' holds 80%" in str(found)
    assert 'unit="cluster"' in str(found)


def test_clusters_that_agree_exactly_still_give_width():
    found = ts.interval("mean", [1.5, 2.5, 4.0] * 4, cluster=np.arange(12) // 3)
    assert found.width > ts.interval("mean", [1.5, 2.5, 4.0] * 4).width


@pytest.mark.parametrize(
    ("arguments", "options"),
    [(("mean", [2.5] * 9), {}), (("mse", [1.5, 2, 3], [1.5, 2, 3]), {}), (("mean", [1] * 9), {"method": "wald"})],
)
def test_no_variation_is_a_reason_not_a_zero_width(arguments, options):
    with pytest.raises(ts.UndefinedMetricError, match="no variation"):
        ts.interval(*arguments, **options)


@pytest.mark.parametrize("wins", [0, 4, 9])
def test_a_comparison_of_scores_is_free_of_their_scale(wins):
    first, second = np.arange(100) < 90, (np.arange(100) < 90) & (np.arange(100) >= wins)
    plain, scaled = ts.compare("mean", first, second), ts.compare("mean", 100 * first, 100 * second)
    assert (scaled.low / 100, scaled.high / 100) == pytest.approx((plain.low, plain.high), abs=0.006)
    assert scaled.significant == plain.significant


def test_events_may_hide_in_a_thinly_sampled_stratum():
    y, flagged = np.arange(580) < 100, np.arange(580) < 500
    verified = ts.interval("sensitivity", y, flagged, sample_weight=np.where(flagged, 1, 30))
    case_control = ts.interval("sensitivity", y, flagged, sample_weight=np.where(y, 1, 30))
    missed = 2400 * binomtest(0, 80).proportion_ci().high
    assert verified.low == pytest.approx(100 / (100 + missed), abs=0.03)
    assert case_control.low > 0.95


def test_ordered_grades_are_not_cut_to_one_class_for_auc():
    grades = [1, 1, 2, 2, 3, 3], [1, 1, 2, 1, 2, 3]
    with pytest.raises(ts.InputError, match="ordered grades"):
        ts.interval("auc", *grades, pos_label=3)
    assert ts.interval("auc", *grades, pos_label=3, threshold=3).estimate == 15 / 16


@pytest.mark.parametrize("metric", ["calibration_slope", "oe_ratio", "auc", "sensitivity"])
def test_a_difference_under_thin_verification_has_a_p_value_that_matches_its_limits(metric):
    random = np.random.default_rng(0)
    table = Risks(3000, base=-4, signal=1.8, missed=0).draw(random)
    table = enriched(table, table["p"] >= 0.1, random, 0.05)
    compare = partial(ts.compare, metric, table["y"], table["p"], table["p2"], sample_weight=table["weight"])
    found = compare(confidence_level=1 - compare().p_value)
    assert min(abs(found.low), abs(found.high)) < 0.05 * abs(found.estimate)
