"""Each part of `limits`, on summaries stated by hand."""

import math
import operator
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from testsize.intervals.limits import limits, p_value, working_df
from testsize.intervals.summary import Summary, combined, degrees_of_freedom, proportion, satterthwaite

Z = stats.norm.isf(0.025)


def ends(summary, tail=0.025):
    return limits(summary, tail)[:2]


def test_the_defaults_give_students_interval():
    assert ends(Summary(3.0, 0.5, 7)) == pytest.approx(stats.t.interval(0.95, 7, 3.0, 0.5))
    assert limits(Summary(3.0, 0.5, 7), 0.025).steps == {"t"}


@pytest.mark.parametrize(("hits", "trials"), [(0, 1), (1, 2), (0, 20), (1, 20), (14, 17), (20, 20), (500, 1000)])
def test_independent_trials_get_wilsons_interval(hits, trials):
    assert ends(proportion(hits / trials, trials)) == pytest.approx(proportion_confint(hits, trials, method="wilson"))


def test_a_clustered_proportion_gets_wilsons_on_korn_and_graubards_size():
    size = 400 / 3 * (stats.t.isf(0.025, 399) / stats.t.isf(0.025, 9)) ** 2
    assert ends(proportion(0.5, 400, 3, 9)) == pytest.approx(proportion_confint(size / 2, size, method="wilson"))


def test_a_rare_clustered_outcome_moves_only_the_limit_that_faces_a_half():
    size = 2000 / 8 * (stats.t.isf(0.025, 1999) / stats.t.isf(0.025, 9)) ** 2
    wilson, found = proportion_confint(0.03 * size, size, method="wilson"), limits(proportion(0.03, 2000, 8, 9), 0.025)
    assert found.low == pytest.approx(wilson[0])
    variance, distance = 0.03 * 0.97 / size, found.high - 0.03  # the equation of docs/methods.md
    slope = variance / 0.03 + 6 * (1 / size - 1 / 2000) * 0.94**2 * math.sqrt(variance) / 0.03
    assert distance**2 == pytest.approx(Z**2 * (variance + slope * distance) * (1 - distance / 0.97))
    assert found.high > wilson[1]
    assert found.steps == {"wilson", "beta_binomial"}
    assert ends(proportion(0.97, 2000, 8, 9)) == pytest.approx((1 - found.high, 1 - found.low))


def test_one_bound_gives_the_poisson_score_interval():
    count = 9  # the limits of (count - mean)^2 = z^2 mean
    expected = count + Z**2 / 2 + np.array([-1, 1]) * Z * math.sqrt(count + Z**2 / 4)
    assert ends(Summary(count, 3.0, bounds=(0, math.inf))) == pytest.approx(expected)


def test_a_perfect_score_reaches_wilsons_bound_for_no_failures():
    found = limits(Summary(1.0, 0.0, bounds=(0, 1), perfect_trials=(40, math.inf)), 0.025)
    assert found[:2] == pytest.approx(proportion_confint(40, 40, method="wilson"))
    assert "zero_count" in found.steps


def test_slight_skewness_moves_a_limit_twice_as_far_as_johnsons_expansion():
    low, high = ends(Summary(0.0, 1.0, skewness=0.001))
    assert (low, high - Z) == pytest.approx((-Z, 2 * 0.001 * (2 * Z**2 + 1) / 6), rel=0.01)


def test_heavy_tails_cost_degrees_of_freedom_and_lengthen_the_long_side():
    light = Summary(0.0, 1.0, 99, skewness=0.2, units=100)
    heavy = replace(light, kurtosis=41)
    assert (working_df(light), working_df(heavy)) == (99, 5)  # the variance of s^2 is (kurtosis - 1) / n of its square
    assert ends(heavy)[0] == pytest.approx(stats.t.ppf(0.025, 5))
    assert ends(heavy)[1] > 2 * ends(light)[1]
    assert limits(heavy, 0.025).steps == {"t", "skewness", "heavy_tails"}


@pytest.mark.parametrize(("skewness", "kurtosis", "slope"), [(0.1, 3, 0.15), (0.05, 48, 0.6), (0.5, 48, 1)])
def test_the_long_side_follows_the_manuals_equation(skewness, kurtosis, slope):
    """The slope is 1.5 times the skewness times (kurtosis / 3)^0.75, and at most 1."""
    high = ends(Summary(0.0, 1.0, skewness=skewness, kurtosis=kurtosis))[1]
    assert high**2 == pytest.approx(Z**2 * (1 + slope * high))


@pytest.mark.parametrize(("wins", "losses"), [(0, 0), (4, 0), (3, 3), (2, 9), (30, 5)])
def test_few_disagreements_get_tangos_score_limits(wins, losses):
    def excess(difference):  # by the likeliest Poisson means with this difference, found by brute force
        def misfit(lost):
            return 2 * lost - (wins + 0.5) * math.log(lost + difference) - (losses + 0.5) * math.log(lost)

        lost = optimize.minimize_scalar(misfit, bounds=(max(-difference, 0), 99), options={"xatol": 1e-9}).x
        return (wins - losses - difference) ** 2 - Z**2 * max(2 * lost + difference, wins + losses + 1)

    expected = [optimize.brentq(excess, wins - losses, wins - losses + side * 40) for side in (-1, 1)]
    assert ends(Summary(wins - losses, math.sqrt(wins + losses), step=1)) == pytest.approx(expected, abs=1e-5)


def test_an_unpaired_difference_is_newcombes():
    found = combined([proportion(0.7, 800), proportion(0.4, 400)], operator.sub, (-1, 1))
    assert found.se == pytest.approx(math.sqrt(0.21 / 799 + 0.24 / 399))
    assert ends(found) == pytest.approx(confint_proportions_2indep(560, 800, 160, 400, method="newcomb"), abs=1e-3)


def test_parts_that_move_together_add_in_full():
    part = Summary(1.0, 0.1)
    assert ends(replace(combined([part, part], operator.add), se=0.2)) == pytest.approx((2 - 0.2 * Z, 2 + 0.2 * Z))


def test_parts_that_move_against_each_other_cancel_only_in_what_was_sampled():
    hidden = Summary(1.0, 0.1, unsampled=(0.0, 0.5))
    whole = replace(combined([hidden, hidden], operator.add), se=0.1)  # a covariance of minus half the variances
    move = ends(hidden)[1] - 1
    assert ends(whole)[1] - 2 == pytest.approx(math.sqrt(2 * move**2 - (0.1 * Z) ** 2))


def test_the_short_side_of_a_sum_is_no_shorter_than_its_own_normal_limit():
    part = proportion(0.05, 40)
    whole = combined([part] * 4, lambda *rates: sum(rates))
    assert 2 * (0.05 - ends(part)[0]) < Z * whole.se == pytest.approx(0.2 - ends(whole)[0])


def test_a_function_of_one_part_transforms_its_limits():
    assert ends(combined([proportion(0.3, 50)], np.sqrt)) == pytest.approx(np.sqrt(ends(proportion(0.3, 50))))


def test_an_unsampled_row_gives_the_poisson_bound_for_none_seen():
    assert ends(Summary(5.0, 0.0, unsampled=(0.0, 0.1))) == pytest.approx((5, 5 + 0.1 * Z**2))


def test_degrees_of_freedom():
    assert [degrees_of_freedom(np.r_[np.ones(count), 0, 0]) for count in (1, 2, 12)] == pytest.approx([1, 1, 11])
    sizes = np.array([9.0, 4, 2, 1, 1])
    shares = sizes / sizes.sum()
    residual = np.diag(shares) - np.outer(shares, shares)  # the covariance of the units' residual totals
    expected = 1 / (shares**2).sum() - 1, np.trace(residual) ** 2 / (residual**2).sum()
    assert degrees_of_freedom(sizes) == pytest.approx(np.mean(expected))
    welch = stats.ttest_ind([1, 2, 4], [1, 5, 9, 20], equal_var=False).df
    assert satterthwaite([np.var([1, 2, 4], ddof=1) / 3, np.var([1, 5, 9, 20], ddof=1) / 4], [2, 3]) == pytest.approx(
        welch
    )


differences = st.builds(
    Summary,
    st.floats(-0.9, 0.9),
    st.floats(1e-4, 0.2),
    st.floats(1, 500),
    st.sampled_from([(-1, 1), (-math.inf, math.inf)]),
    skewness=st.floats(-1, 1),
    kurtosis=st.floats(1, 60),
    units=st.floats(60, 1000),
    step=st.just(0.0) | st.floats(1e-4, 0.1),
    unsampled=st.tuples(st.floats(0, 0.02), st.floats(0, 0.02)),
)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(differences, st.floats(0.001, 0.4))
def test_limits_are_nested_and_agree_with_p_values(summary, tail):
    (low, high), (lower, higher) = ends(summary, tail), ends(summary, tail / 2)
    assert lower <= low < summary.estimate < high <= higher
    for limit, alternative in ((low, "greater"), (high, "less")):
        if limit not in summary.bounds:
            assert p_value(summary, limit, alternative) == pytest.approx(tail, rel=1e-5)
