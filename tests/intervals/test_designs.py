"""Degrees of freedom, drift, weights and sites, each against the formula in docs/methods.md, worked by hand."""

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, optimize, signal, stats
from statsmodels.tsa.stattools import acf

import testsize as ts
from testsize.intervals.sites.random_effects import SiteValues, averaged_over_spread


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_each_fixed_site_takes_a_degree_of_freedom(rng):
    """As in a stratified survey: clusters less strata."""
    cluster = np.arange(60) // 5
    assert ts.interval("mean", rng.normal(size=60), cluster=cluster, site=cluster // 3).df == pytest.approx(12 - 4)


def test_a_sites_only_cluster_is_centred_on_the_overall_mean(rng):
    """As with survey's lonely.psu = "adjust". Centred on itself, it would add no variance."""
    values, site = np.r_[rng.normal(size=20), 9], np.r_[np.arange(20) // 10, 2]
    within = sum(10 * values[site == each].var(ddof=1) for each in (0, 1))
    expected = np.sqrt(within + (9 - values.mean()) ** 2) / 21
    assert ts.interval("mean", values, site=site).se == pytest.approx(expected)


def by_day(metric, *columns, **options):
    days = np.datetime64("2024-01-01") + np.arange(len(columns[0]))
    return ts.interval(metric, *columns, time=days, block="day", **options)


def test_a_few_blocks_that_drift_are_taken_as_an_autoregression(rng):
    values = signal.lfilter([1], [1, -0.4], rng.normal(size=15))
    r = acf(values)[1] + (1 + 3 * acf(values)[1]) / 15
    factor, found = (1 + r) / (1 - r), by_day("mean", values)
    assert 1.5 < factor < 7
    assert (found.se, found.df) == pytest.approx((stats.sem(values) * factor**0.5, 14 / factor))


def test_a_slow_drift_under_noise_is_found_in_the_later_lags(rng):
    values = 0.1 * signal.lfilter([1], [1, -0.97], rng.normal(size=400)) + rng.normal(size=400)
    fours = acf(values, nlags=100)[1:].reshape(-1, 4).sum(axis=1)
    counted = fours[: np.argmax(fours <= 0)]
    factor = (1 + 2 * counted.sum()) / (1 - 2 * 4 * len(counted) / 400)
    assert factor > 3
    assert by_day("mean", values).se == pytest.approx(stats.sem(values) * factor**0.5)


def drifting_skill(rng, days=360):
    """One outcome and prediction a day, from a model whose skill comes and goes. It is right Phi(0.5) of the time."""
    skill, y = 0.5 + signal.lfilter([0.6], [1, -0.8], rng.normal(size=days + 40))[40:], rng.random(days) < 0.5
    return y, stats.norm.cdf(np.where(y, skill, -skill))


def test_one_row_a_day_is_covered_under_drift(rng, assert_covers):
    studies = [by_day("sensitivity", *drifting_skill(rng)) for _ in range(800)]
    assert_covers(np.mean([each.low <= stats.norm.cdf(0.5) <= each.high for each in studies]), 800)


@pytest.mark.parametrize("metric", ["auc", "brier", "accuracy", "f1", "mcc"])
@pytest.mark.parametrize("method", ["auto", "bootstrap"])
def test_one_row_a_day_is_not_taken_for_independent_rows(metric, method, rng):
    y, p = drifting_skill(rng)
    found = by_day(metric, y, p, method=method, n_resamples=200, rng=0)
    assert "serial" in found.steps and found.width > 1.4 * ts.interval(metric, y, p).width


@pytest.mark.parametrize("metric", ["auc", "accuracy", "f1"])
def test_a_plan_needs_longer_blocks_to_keep_that_drift(metric, rng):
    y, p = drifting_skill(rng, 2100)
    with pytest.raises(ts.InputError) as refused:
        ts.plan(pilot=by_day(metric, y, p), margin=0.05)
    assert [option.name for option in refused.value.options] == ["block"]
    pilot = ts.interval(metric, y, p, time=np.datetime64("2024-01-01") + np.arange(2100), block="week")
    assert ts.plan(pilot=pilot, clusters=300).margin == pytest.approx(pilot.margin, rel=0.05)


@pytest.mark.parametrize("block", ["day", "week", "month", "quarter", "year"])
def test_a_plan_from_blocks_of_time_gives_the_call_that_allows_for_drift(block, rng):
    y, p = drifting_skill(rng, 6000)
    time = np.datetime64("2024-01-01") + np.arange(6000) // 2
    pilot = ts.interval("accuracy", y, p, time=time, block=block)
    again = eval(ts.plan(pilot=pilot, clusters=50).call, {"ts": ts, "y": y, "pred": p, "time": time})
    assert (again.low, again.high) == (pilot.low, pilot.high)


def test_crossed_groupings_have_satterthwaites_degrees_of_freedom(rng):
    values = 0.5 + rng.normal(0, 0.1, (30, 1)) + rng.normal(0, 0.04, (1, 6)) + rng.normal(0, 0.03, (30, 6))
    cases, readers, cells = (stats.sem(each) ** 2 for each in (values.mean(1), values.mean(0), values.ravel()))
    expected = (cases + readers - cells) ** 2 / (cases**2 / 29 + readers**2 / 5)
    case, reader = (each.ravel() for each in np.indices(values.shape))
    found = ts.interval("mean", values.ravel(), cluster=case, crossed=reader, bounds=(0, 1))  # so no tail is heavy
    assert found.df == pytest.approx(expected)


@pytest.fixture
def weighted(rng):
    cluster = np.repeat(np.arange(12), np.arange(1, 13))
    return pd.DataFrame({"id": cluster, "y": cluster % 2, "p": rng.random(78), "w": rng.uniform(1, 9, 78)})


def test_sampling_weights_still_count_when_clusters_are_weighted_equally(weighted):
    found = ts.interval("mean", weighted["p"], cluster=weighted["id"], sample_weight=weighted["w"], unit="cluster")
    sizes = weighted.groupby("id")["id"].transform("size")
    assert found.estimate == pytest.approx(np.average(weighted["p"], weights=weighted["w"] / sizes))


def test_a_cluster_mean_is_weighted_and_takes_its_rows_mean_weight(weighted):
    sums = weighted.assign(p=weighted["p"] * weighted["w"], rows=1).groupby("id").sum()
    expected = np.average((sums["y"] / sums["rows"] - sums["p"] / sums["w"]) ** 2, weights=sums["w"] / sums["rows"])
    options = {"cluster": weighted["id"], "sample_weight": weighted["w"], "unit": "cluster_mean"}
    assert ts.interval("brier", weighted["y"], weighted["p"], **options).estimate == pytest.approx(expected)


def test_the_average_of_unlike_sites_reaches_coxs_limit_for_a_lognormal_mean(rng):
    site = np.arange(400) // 50
    errors = rng.normal(size=400) * np.geomspace(1, 6, 8)[site]
    own = (errors**2).reshape(8, 50).mean(axis=1)
    variance = np.log(own).var(ddof=1)
    half = stats.t.isf(0.025, 7) * np.sqrt(variance / 8 + variance**2 / (2 * 7))
    found = ts.new_site("mse", errors, np.zeros(400), site=site).average
    assert (found.estimate, found.high) == pytest.approx((own.mean(), own.mean() * np.exp(half)))


def test_a_new_sites_limits_are_those_of_the_posterior_predictive_distribution():
    """For five sites of known and equal variance, by SciPy's quadrature over the half-Cauchy prior."""
    values, within = np.array([0.1, 0.9, -0.6, 1.7, 0.4]), 0.04

    def posterior(sd):
        total = sd**2 + within
        return stats.halfcauchy.pdf(sd, scale=1.1) * np.exp(-5 * values.var() / (2 * total)) / total**2

    def below(limit):
        def chance(sd):
            return stats.norm.cdf(limit, values.mean(), np.sqrt(sd**2 + (sd**2 + within) / 5))

        return integrate.quad(lambda sd: posterior(sd) * chance(sd), 0, 60)[0] / integrate.quad(posterior, 0, 60)[0]

    high = optimize.brentq(lambda limit: below(limit) - 0.975, 1, 9, xtol=1e-5)
    sites = SiteValues(values, np.full(5, within), np.full(5, 99.0), np.ones(5), np.ones(5), (-np.inf, np.inf), ())
    assert averaged_over_spread(sites, 1.0, 0.025).limits == pytest.approx((2 * values.mean() - high, high), abs=1e-3)
