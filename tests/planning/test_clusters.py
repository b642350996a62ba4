"""Clusters, sites, costs and pilots."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import testsize as ts
from benchmarks.scenarios import Risks

DONORS = {"metric": "accuracy", "expected": 0.9, "margin": 0.03, "icc": 0.1}


def test_an_unreachable_margin_names_the_fewest_clusters_and_the_best_margin():
    with pytest.raises(ts.UnreachableError, match="cannot be reached with 30 clusters") as caught:
        ts.plan(**DONORS, clusters=30)
    fewest, best = caught.value.fewest, caught.value.best_margin
    assert 39 <= fewest <= 46 and f"at least {fewest} clusters" in str(caught.value)
    assert stats.t.isf(0.025, 29) * (0.09 * 0.1 / 30) ** 0.5 < best < 0.04 and f"{best:.3g}" in str(caught.value)
    assert ts.plan(**DONORS, clusters=fewest).solved_for == "cluster_size"
    with pytest.raises(ts.UnreachableError):
        ts.plan(**DONORS, clusters=fewest - 1)


def test_hundreds_of_donors_cannot_make_up_for_four_sites():
    with pytest.raises(ts.UnreachableError, match="with 4 sites") as caught:
        ts.plan(**DONORS, sites=4, site_icc=0.02, cluster_size=3)
    many = ts.plan("accuracy", expected=0.9, icc=0.1, site_icc=0.02, sites=4, clusters=800, cluster_size=3)
    assert caught.value.level == "sites" and 0.03 < caught.value.best_margin < many.margin
    assert many.call == 'ts.interval("accuracy", y, pred, cluster=site)'


def test_the_standard_error_is_that_of_nested_variance_components():
    found = ts.plan("mean", sd=2, sites=8, clusters_per_site=5, cluster_size=3, icc=0.3, site_icc=0.1)
    assert found.se**2 == pytest.approx(4 * (0.1 / 8 + 0.2 / 40 + 0.7 / 120)) and found.df == 7


@pytest.mark.parametrize("level", ["sites", "clusters_per_site", "cluster_size"])
def test_any_level_can_be_solved_for(level):
    stated = {"metric": "mean", "sd": 1, "icc": 0.2, "site_icc": 0.02}
    sizes = {"sites": 12, "clusters_per_site": 9, "cluster_size": 6}
    margin = ts.plan(**stated, **sizes).margin
    found = ts.plan(**stated, **sizes | {level: None}, margin=margin * (1 + 1e-9))
    assert (found.solved_for, getattr(found, level), found.rows) == (level, sizes[level], 12 * 9 * 6)


def test_the_cheapest_design_is_that_of_a_full_search():
    stated = {"metric": "mean", "sd": 1, "margin": 0.15, "icc": 0.2, "row_cost": 1, "cluster_cost": 12}
    assert ts.plan(**stated).cost == min(ts.plan(**stated, cluster_size=size).cost for size in range(1, 40))
    stated |= {"site_icc": 0.02, "site_cost": 300}
    designs = itertools.product(range(1, 15), range(2, 35))
    least = min(ts.plan(**stated, cluster_size=size, clusters_per_site=each).cost for size, each in designs)
    assert least <= ts.plan(**stated).cost <= 1.01 * least


@pytest.mark.parametrize(
    "more",
    [
        {"row_cost": 5, "cluster_cost": 10, "available_clusters": 60},
        {"row_cost": 5, "cluster_cost": 10, "available_clusters": 50},
        {"row_cost": 1, "cluster_cost": 500, "available_rows": 400},
        {"row_cost": 1, "cluster_cost": 500, "available_rows": 400, "available_clusters": 70},
        {"row_cost": 5, "cluster_cost": 10, "available_clusters": 240, "expected": (1, 0), "paired": False},
    ],
)
def test_the_cheapest_design_is_that_of_a_full_search_among_those_that_the_data_allow(more):
    stated = {"metric": "mean", "sd": 1, "margin": 0.15, "icc": 0.2} | more
    designs = [ts.plan(**stated, cluster_size=size) for size in range(1, 60)]
    allowed = min(each.cost for each in designs if each.budget.test_share <= 1)
    assert ts.plan(**stated).cost == allowed > min(each.cost for each in designs)


def test_where_the_data_allow_no_design_the_cheapest_says_so():
    stated = {"metric": "mean", "sd": 1, "margin": 0.15, "icc": 0.2, "row_cost": 5, "cluster_cost": 10}
    found = ts.plan(**stated, available_clusters=30)
    assert found.cost == ts.plan(**stated).cost
    assert found.budget.test_share > 1


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.sampled_from(["accuracy", "sensitivity", "f1", "auc", "brier", "calibration_slope", "oe_ratio"]),
    st.floats(0.01, 0.1),
    st.floats(0, 1),
    st.integers(2, 300),
)
def test_size_and_margin_are_each_others_inverse(metric, margin, icc, size):
    stated = {"metric": metric, "auc": 0.8, "prevalence": 0.3, "icc": icc, "cluster_size": size}
    clusters = ts.plan(**stated, margin=margin).clusters
    assert ts.plan(**stated, clusters=clusters).margin <= margin
    assert clusters == 2 or ts.plan(**stated, clusters=clusters - 1).margin > margin


def drawn(population, copies, seed, metric="auc", **options):
    table = population.draw(np.random.default_rng(seed), copies)
    return ts.interval(metric, table["y"], table["p"], cluster=table["cluster"], **options)


@pytest.mark.parametrize("metric", ["auc", "calibration_slope"])
def test_a_plan_from_a_pilot_delivers_on_new_studies(metric):
    population = Risks(20, 25, cv=0.8)
    pilot = drawn(population, 300, 0, metric)
    margin, tested = (ts.plan(pilot=pilot, clusters=20, power=power) for power in (None, 0.8))
    studies = [drawn(population, 1, seed, metric, confidence_level=0.9) for seed in range(1, 801)]
    assert np.mean([study.low > tested.bound for study in studies]) == pytest.approx(0.8, abs=0.05)
    margins = [drawn(population, 1, seed, metric).margin for seed in range(1, 301)]
    assert np.median(margins) == pytest.approx(margin.margin, rel=0.07)


def test_a_pilot_projects_to_another_cluster_size():
    larger = drawn(Risks(1500, 40), 1, 1)
    projected = ts.plan(pilot=drawn(Risks(6000, 8), 1, 0), clusters=1500, cluster_size=40)
    assert projected.margin == pytest.approx(larger.margin, rel=0.1)


def test_a_pilot_with_sites_gives_each_variance_component():
    random, site, donor = np.random.default_rng(0), np.arange(24_000) // 40, np.arange(24_000) // 4
    score = (
        random.normal(0, 0.1**0.5, 600)[site]
        + random.normal(0, 0.3**0.5, 6000)[donor]
        + random.normal(0, 0.6**0.5, 24_000)
    )
    pilot = ts.interval("mean", score, cluster=donor, site=site)
    found = ts.plan(pilot=pilot, sites=30)
    assert (found.icc, found.site_icc) == pytest.approx((0.4, 0.1), abs=0.02) and found.rows == 1200
    assert "site=site" in ts.plan(pilot=pilot, clusters=6000).call
    assert ts.plan(pilot=pilot, clusters=6000).se == pytest.approx(pilot.se)


def test_a_pilots_fixed_sites_each_take_a_degree_of_freedom():
    donor = np.arange(120) // 5
    pilot = ts.interval("mean", np.random.default_rng(0).normal(size=120), cluster=donor, site=donor // 3)
    assert ts.plan(pilot=pilot, clusters=24).df == pytest.approx(24 - 8)


def test_a_small_pilot_says_how_uncertain_it_is():
    small, large = (ts.plan(pilot=drawn(Risks(count, 10), 1, 0), margin=0.01) for count in (12, 1200))
    for found, least, most in ((small, 2.5, 20), (large, 1, 1.3)):
        low, high = found.pilot.clusters_range
        assert low < found.clusters < high and least < high / low < most
    assert "Warning: The pilot's 12 clusters" in str(small) and "Warning" not in str(large)


def test_a_pilots_row_order_and_ids_change_nothing():
    table = Risks(25, 12, cv=0.5).draw(np.random.default_rng(0))
    order = np.random.default_rng(1).permutation(len(table["y"]))
    pilots = [
        ts.interval("auc", table["y"][rows], table["p"][rows], cluster=sign * table["cluster"][rows])
        for rows, sign in ((slice(None), 1), (order, -7))
    ]
    assert ts.plan(pilot=pilots[0], clusters=20).margin == pytest.approx(ts.plan(pilot=pilots[1], clusters=20).margin)


def test_a_pilot_of_two_models_and_of_several_metrics():
    table = Risks(3000, 3).draw(np.random.default_rng(0))
    pilot = ts.compare("auc", table["y"], table["p"], table["p2"], cluster=table["cluster"])
    textbook = 3000 * (sum(stats.norm.isf([0.025, 0.1])) * pilot.se / 0.008) ** 2
    assert ts.plan(pilot=pilot, expected=(0.758, 0.75), power=0.9).clusters == pytest.approx(textbook, rel=0.05)
    brier = ts.interval("brier", table["y"], table["p"], cluster=table["cluster"])
    both = ts.plan(pilot=brier, targets=[{"metric": "brier", "margin": 0.003}, {"metric": "auc", "margin": 0.005}])
    assert both.targets[1].clusters == ts.plan(pilot=drawn(Risks(3000, 3), 1, 0), margin=0.005).clusters


def test_a_negative_icc_is_taken_as_zero_and_reported():
    scores = np.random.default_rng(0).normal(size=(400, 1)) * [1, -1] + np.random.default_rng(1).normal(size=(400, 2))
    found = ts.plan(pilot=ts.interval("mean", scores.ravel(), cluster=np.arange(800) // 2), clusters=400)
    assert found.icc == 0 and "The pilot's ICC is -0." in found.notes[0]


def test_a_perfect_pilot_needs_an_expected_value_and_an_icc():
    pilot = ts.interval("mean", np.ones(40), cluster=np.arange(40) // 4)
    with pytest.raises(ts.InputError, match="does not vary"):
        ts.plan(pilot=pilot, margin=0.02)
    with pytest.raises(ts.InputError, match="needs icc"):
        ts.plan(pilot=pilot, margin=0.02, expected=0.95)
    wanted = ts.plan("accuracy", expected=0.95, margin=0.02, cluster_size=4, icc=0.3).clusters
    assert ts.plan(pilot=pilot, margin=0.02, expected=0.95, icc=0.3).clusters == wanted


def test_a_pilot_must_suit_the_question():
    pilot = drawn(Risks(200, 3), 1, 0, "accuracy")
    with pytest.raises(ts.InputError, match="this pilot has one"):
        ts.plan(pilot=pilot, noninferiority=0.05, power=0.8)
    with pytest.raises(ts.InputError, match="The pilot is for accuracy, not auc"):
        ts.plan("auc", pilot=pilot, margin=0.05)


def test_a_pilot_whose_clusters_count_equally_plans_by_their_own_spread():
    sizes, rates = np.geomspace(40, 30_000, 12).astype(int), np.tile([0.85, 0.95], 6)
    right = np.concatenate([np.arange(size) < rate * size for size, rate in zip(sizes, rates, strict=True)])
    pilot = ts.interval("mean", 1.0 * right, cluster=np.repeat(np.arange(12), sizes), unit="cluster")
    found = ts.plan(pilot=pilot, margin=0.02, cluster_size=5000)
    of_donors = ts.plan(
        "mean", sd=np.std(rates, ddof=1), margin=0.02, method="wald"
    ).rows  # a t interval on their rates
    assert of_donors - 2 <= found.clusters <= 1.25 * of_donors and 'unit="cluster"' in found.call
    assert "sample_weight" not in found.call and ts.plan(pilot=pilot, clusters=12).se == pytest.approx(
        pilot.se, rel=0.01
    )
    regrouped = ts.plan(pilot=pilot, clusters=40, cluster_size=100)
    assert regrouped.assure(300, rng=0).margin_median == pytest.approx(regrouped.margin, rel=0.1)


def test_the_cheapest_design_is_the_plan_for_its_own_cluster_size():
    table = ts.example()
    pilot = ts.interval("auc", table["y"], table["p"], cluster=table["donor"])
    cheapest = ts.plan(pilot=pilot, margin=0.05, row_cost=5, cluster_cost=200)
    plans = [cheapest.replan(cluster_size=size) for size in range(1, 12)]
    best = min(plans, key=lambda plan: plan.cost)
    assert (cheapest.clusters, cheapest.cluster_size, cheapest.assumptions) == (
        best.clusters,
        best.cluster_size,
        best.assumptions,
    )
    assert plans[0].assumptions["rows per cluster"] == "1" and plans[0].design_effect == 1


def test_a_plan_that_needs_more_sites_than_there_are_says_so_first():
    stated = {"metric": "mean", "sd": 1, "site_icc": 0.01, "clusters_per_site": 200}
    found, four = ts.plan(**stated, margin=0.13, available_sites=4), ts.plan(**stated, sites=4)
    assert found.sites == 7 and found.budget.best_margin == four.margin
    assert found.summary.startswith(
        f"This cannot be done with the 4 sites available: all of them would give a margin of {four.margin:.2g}."
    )
    assert "Test on" not in str(found)


@pytest.mark.parametrize("metric", ["average_precision", "auc"])
@pytest.mark.parametrize("seed", range(3))
def test_a_near_perfect_clustered_pilot_gives_a_plan(metric, seed):
    random = np.random.default_rng(seed)
    y = random.random(120) < 0.3
    score = y + random.random(120)
    score[np.flatnonzero(~y)[0]] = score[y].min() + 1e-3  # one pair is out of order
    found = ts.plan(pilot=ts.interval(metric, y, score, cluster=np.arange(120) // 6), margin=0.05)
    assert found.assure(300, rng=0).margin_median == pytest.approx(found.margin, rel=0.1)


def test_a_near_perfect_pilot_does_not_distort_a_plan_for_a_lower_value():
    random, y = np.random.default_rng(0), np.arange(120) % 3 == 0
    pilot = ts.interval("auc", y, 3.7 * y + random.normal(size=120), cluster=np.arange(120) // 4)
    found = ts.plan(pilot=pilot, expected=0.9, icc=0.1, clusters=15)
    assumed = ts.plan("auc", expected=0.9, prevalence=1 / 3, icc=0.1, clusters=15, cluster_size=4)
    assert pilot.estimate > 0.99 and found.margin / found.se == pytest.approx(assumed.margin / assumed.se, rel=0.1)
