"""Margins, bounds, comparisons and several targets, on independent rows."""

import numpy as np
import pytest
from scipy import integrate, special, stats
from statsmodels.stats.proportion import proportion_confint

import testsize as ts

PPV = {"metric": "ppv", "expected": 0.9, "bound": 0.8, "prevalence": 0.1, "sensitivity": 0.7}


def test_the_size_is_the_least_whose_wilson_interval_is_narrow_enough():
    rows = ts.plan("accuracy", expected=0.9, margin=0.02).rows
    fewer, enough = (np.ptp(proportion_confint(0.9 * n, n, method="wilson")) / 2 for n in (rows - 1, rows))
    assert enough <= 0.02 < fewer


def brute_power(rows, share, rate, bound, method):
    """Over every number of flagged rows and of hits, with statsmodels' limits."""
    power = 0.0
    for flagged in range(1, rows + 1):
        if (chance := stats.binom.pmf(flagged, rows, share)) > 1e-12:
            hits = np.arange(flagged + 1)
            low = proportion_confint(hits, flagged, alpha=0.1, method=method)[0]
            power += chance * stats.binom.pmf(hits, flagged, rate)[low > bound].sum()
    return power


@pytest.mark.parametrize(("method", "theirs"), [("auto", "wilson"), ("exact", "beta"), ("wald", "normal")])
def test_power_against_a_bound_allows_for_the_random_number_of_flagged_rows(method, theirs):
    found = ts.plan(**PPV, power=0.8, method=method)
    assert found.power == pytest.approx(brute_power(found.rows, 0.07 / 0.9, 0.9, 0.8, theirs), abs=1e-5)
    assert brute_power(found.rows - 1, 0.07 / 0.9, 0.9, 0.8, theirs) < 0.8 <= found.power


def test_dividing_by_the_flag_rate_falls_short():
    assert ts.plan(**PPV, power=0.8, method="exact").rows == pytest.approx(1158, abs=3)
    assert ts.plan(**PPV, rows=1055, method="exact").power == pytest.approx(0.76, abs=0.005)


def test_no_larger_size_falls_back_under_the_power():
    stated = {"metric": "accuracy", "expected": 0.9, "bound": 0.8}
    rows = ts.plan(**stated, power=0.8).rows
    powers = [brute_power(n, 1, 0.9, 0.8, "wilson") for n in range(rows - 1, rows + 25)]
    assert powers[0] < 0.8 <= min(powers[1:])


def test_a_bound_is_in_the_metrics_good_direction():
    found = ts.plan("mse", expected=1.0, bound=1.2, power=0.8)
    assert found.alternative == "less" and 'alternative="less"' in found.call
    with pytest.raises(ts.InputError, match="not below bound"):
        ts.plan("mse", expected=1.0, bound=0.8, power=0.8)


@pytest.mark.parametrize(
    "stated", [{"metric": "accuracy", "expected": 0.9}, {"metric": "auc", "auc": 0.8, "prevalence": 0.3}]
)
def test_the_best_bound_has_the_power_asked_for(stated):
    best = ts.plan(**stated, rows=400, power=0.8)
    assert best.solved_for == "bound"
    assert ts.plan(**stated, rows=400, bound=best.bound + 0.003).power < 0.8 < best.power + 1e-4


def test_a_paired_size_is_near_connors_for_mcnemars_test():
    z, z_power = stats.norm.isf([0.025, 0.2])
    connor = (z * 0.1**0.5 + z_power * (0.1 - 0.04**2) ** 0.5) ** 2 / 0.04**2
    found = ts.plan("accuracy", expected=(0.92, 0.88), disagreement=0.1, power=0.8)
    assert found.rows == pytest.approx(connor, rel=0.03)
    correlation = (0.92 * 0.08 + 0.88 * 0.12 - (0.1 - 0.04**2)) / (2 * (0.92 * 0.08 * 0.88 * 0.12) ** 0.5)
    assert ts.plan("accuracy", expected=(0.92, 0.88), correlation=correlation, power=0.8).rows == found.rows


def test_without_the_disagreement_the_range_is_shown_and_its_harsh_end_taken():
    found = ts.plan("accuracy", expected=(0.92, 0.88), power=0.8)
    sizes = [scenario.rows for scenario in found.scenarios]
    assert sizes == sorted(sizes) and 150 < sizes[0] < 220 and 950 < sizes[-1] == found.rows < 1020
    assert f"{sizes[0]}" in str(found)


def test_an_unpaired_size_is_the_textbook_one():
    textbook = sum(stats.norm.isf([0.025, 0.2])) ** 2 * (0.92 * 0.08 + 0.88 * 0.12) / 0.04**2
    found = ts.plan("accuracy", expected=(0.92, 0.88), paired=False, power=0.8)
    assert found.rows == pytest.approx(textbook, rel=0.02) and "for each model" in found.summary


def test_noninferiority_is_one_sided():
    textbook = sum(stats.norm.isf([0.05, 0.1])) ** 2 * 0.1 / 0.02**2
    found = ts.plan("accuracy", expected=0.9, noninferiority=0.02, disagreement=0.1, power=0.9)
    assert found.rows == pytest.approx(textbook, rel=0.03) and "noninferiority=0.02" in found.call


def test_the_smallest_detectable_difference_needs_the_size_that_was_given():
    found = ts.plan("auc", expected=0.8, prevalence=0.3, correlation=0.7, rows=900, power=0.8)
    again = ts.plan("auc", expected=(0.8 + found.difference, 0.8), prevalence=0.3, correlation=0.7, power=0.8)
    assert found.solved_for == "difference" and again.rows == pytest.approx(900, abs=1)


def test_the_hardest_target_binds():
    targets = [
        {"metric": "auc", "margin": 0.04},
        {"metric": "sensitivity", "expected": 0.8, "margin": 0.1, "share": 0.25, "name": "women"},
        {"metric": "calibration_slope", "bound": 0.8, "power": 0.8},
    ]
    found = ts.plan(targets=targets, auc=0.8, prevalence=0.2)
    assert found.targets[0].rows == ts.plan("auc", auc=0.8, prevalence=0.2, margin=0.04).rows
    assert found.targets[1].rows == pytest.approx(
        4 * ts.plan("sensitivity", expected=0.8, prevalence=0.2, margin=0.1).rows, abs=4
    )
    assert (found.binding, found.rows) == ("women", max(target.rows for target in found.targets))
    assert [target.met for target in found.replan(rows=1100).targets] == [True, False, True]


def test_calibration_variances_match_numerical_integration():
    density = stats.beta(2, 5).pdf
    i0, i1, i2 = (
        integrate.quad(lambda p, k=k: density(p) * p * (1 - p) * special.logit(p) ** k, 0, 1)[0] for k in range(3)
    )
    wanted = {
        "calibration_slope": i0 / (i0 * i2 - i1**2),
        "calibration_intercept": 1 / i0,
        "calibration_intercept_joint": i2 / (i0 * i2 - i1**2),
        "oe_ratio": i0 / (2 / 7) ** 2,
    }
    for metric, variance in wanted.items():
        assert ts.plan(metric, risks="beta(2, 5)", rows=100, method="wald").se == pytest.approx((variance / 100) ** 0.5)


def test_every_form_of_risks_gives_the_same_size():
    sample = stats.beta(2, 5).rvs(200_000, random_state=0)
    forms = ["Beta(2,5)", stats.beta(2, 5), stats.beta(b=5, a=2), stats.beta(2, 5, 0, 0.999999), sample, list(sample)]
    sizes = [ts.plan("calibration_slope", risks=risks, margin=0.1).rows for risks in forms]
    assert sizes == pytest.approx([sizes[0]] * len(forms), rel=0.01)


def test_an_expected_brier_score_finds_the_model_that_has_it():
    known = ts.plan("brier", auc=0.85, prevalence=0.2, margin=0.01)
    assert ts.plan("brier", expected=known.expected, prevalence=0.2, margin=0.01).rows == known.rows


def test_the_budget():
    enough = ts.plan("accuracy", expected=0.9, margin=0.02, available_rows=3000).budget
    assert (round(enough.test_share, 2), enough.rows_left, enough.enough) == (0.29, 2132, True)
    short = ts.plan("accuracy", expected=0.9, margin=0.02, available_rows=600).budget
    assert not short.enough and short.affordable_margin == ts.plan("accuracy", expected=0.9, rows=300).margin
    assert "nested cross-validation" in short.verdict and "external" in short.verdict


def test_the_small_calculators():
    assert 80 * ts.chance_of_dividing(3, 0.2) == pytest.approx(38.4)
    assert ts.chance_of_few_events(60, 0.02, 3) == pytest.approx(stats.binom.cdf(2, 60, 0.02))
    assert ts.selection_optimism(2, 1.0) == pytest.approx(np.pi**-0.5)  # the mean of the larger of two normal values
    assert ts.selection_optimism(2, 1.0, correlation=0.75) == pytest.approx(np.pi**-0.5 / 2)


def test_the_calculators_appear_where_they_matter():
    rare = str(ts.plan("accuracy", expected=0.9, prevalence=0.02, rows=60))
    assert "of none 30%" in rare.replace("\n ", "").replace("\n", " ")
    assert "by 5 points" in " ".join(ts.plan("sensitivity", expected=0.8, prevalence=0.1, rows=200).notes)
    families = ts.plan("mean", sd=1, clusters=16, cluster_size=3, icc=0.2, available_clusters=80)
    assert "48% of the clusters" in " ".join(families.notes)
    assert ts.plan("accuracy", expected=0.9, prevalence=0.3, margin=0.02).notes == ()


@pytest.mark.parametrize("expected", [0.99, 0.999, 0.9995])
@pytest.mark.parametrize("power", [0.6, 0.7, 0.9])
def test_a_near_perfect_rate_gets_at_least_the_power_asked_for(expected, power):
    found = ts.plan("accuracy", expected=expected, bound=expected - 0.01, power=power)
    assert found.power == pytest.approx(brute_power(found.rows, 1, expected, expected - 0.01, "wilson"))
    assert found.power >= power


def test_unpaired_models_take_two_test_sets_from_the_budget():
    found = ts.plan("accuracy", expected=(0.92, 0.88), paired=False, power=0.8, available_rows=5000)
    assert (found.budget.left, found.budget.rows_left) == (5000 - 2 * found.rows,) * 2
    assert found.budget.affordable_power == found.replan(rows=1250, power=None).power


@pytest.mark.parametrize(("metric", "rate"), [("sensitivity", 0.8), ("specificity", 0.9)])
def test_a_class_rate_may_be_stated_with_the_other(metric, rate):
    alone = ts.plan(metric, expected=rate, prevalence=0.3, rows=133)
    assert ts.plan(metric, sensitivity=0.8, specificity=0.9, prevalence=0.3, rows=133).margin == alone.margin


def test_rileys_method_cites_the_paper_for_its_kind_of_outcome():
    stated = {"metric": "calibration_slope", "margin": 0.1, "method": "riley"}
    continuous, binary = ts.plan(**stated, r2=0.5), ts.plan(**stated, auc=0.8, prevalence=0.2)
    assert "Archer" in continuous.methods and "10.1002/sim.8766" in continuous.methods
    assert continuous.rows == np.ceil((stats.norm.isf(0.025) / 0.1) ** 2 * (1 - 0.5) / 0.5 + 1)  # their formula
    assert "Riley" not in continuous.methods and "Riley" in binary.methods
    # pmvalsampsize's size does not change with the slope, as docs/coming-from.md says; ours goes with its square.
    assert binary.replan(expected=0.8).rows == pytest.approx(0.64 * binary.rows, abs=1)


def test_an_unaffordable_holdout_shows_what_cross_validation_would_give():
    assumed = {"expected": 0.8, "cluster_size": 4, "icc": 0.3}
    budget = ts.plan("accuracy", margin=0.05, available_clusters=100, **assumed).budget
    everything = ts.plan("accuracy", clusters=100, **assumed).margin
    assert budget.cross_validation_margin == pytest.approx((everything, 2**0.5 * everything))
    assert f"by cluster, for a margin of about {everything:.2g} to " in budget.verdict
    assert ts.plan("accuracy", margin=0.05, available_clusters=1000, **assumed).budget.cross_validation_margin is None
