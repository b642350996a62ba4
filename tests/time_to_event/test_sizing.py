"""Plans for a time to an event, and splits that meet them."""

import json
import math

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.integrate import quad

import testsize as ts
from benchmarks.cohorts import Cohort
from testsize.cli import main

STATED = {"c_index": 0.75, "prevalence": 0.25, "censoring": 0.4}


def measured(metric, rows, *models, **options):
    find = ts.compare if len(models) > 1 else ts.interval
    given = {"follow_up": rows["time"], "horizon": 1, "pos_label": 1} | options
    return find(metric, rows["status"], *(rows[name] for name in models or ["p"]), **given)


@pytest.mark.parametrize(
    "metric",
    ["auc", "harrell_c", "uno_c", "brier", "scaled_brier", "oe_ratio", "calibration_slope", "ppv", "net_benefit"],
)
def test_a_plan_from_assumptions_has_the_margin_of_an_independent_simulation(metric):
    """The cohorts in benchmarks/cohorts.py share no code with the planner."""
    cohort, threshold = Cohort(40_000, censored=0.45, risk=0.2), 0.3 if metric in ("ppv", "net_benefit") else None
    rows = cohort.draw(np.random.default_rng(0))
    found, c_index = measured(metric, rows, threshold=threshold), measured("harrell_c", rows)
    stated = {"prevalence": np.mean(rows["uncensored"][0] <= 1), "censoring": found.scored.follow_up.censored / 40_000}
    plan = ts.plan(metric, c_index=c_index.estimate, **stated, threshold=threshold, rows=40_000)
    assert plan.margin == pytest.approx(found.margin, rel=0.04)
    assert plan.expected == pytest.approx(found.estimate, abs=2 * found.margin)
    assert plan.events == pytest.approx(found.events, rel=0.03)


def test_with_no_discrimination_the_oe_ratio_has_greenwoods_variance():
    ending, losing = -math.log(0.7), 0.9
    censoring = losing / (ending + losing) * (1 - math.exp(-ending - losing))
    greenwood = 0.7**2 * quad(lambda time: ending * math.exp((ending + losing) * time), 0, 1)[0]
    plan = ts.plan("oe_ratio", c_index=0.502, prevalence=0.3, censoring=censoring, rows=10_000)
    assert plan.se == pytest.approx(math.sqrt(greenwood / 10_000) / 0.3, rel=0.005)


def test_with_no_censoring_it_is_close_to_the_binary_plan():
    binary = ts.plan("auc", expected=0.75, prevalence=0.3, margin=0.03)
    followed = ts.plan("auc", expected=0.75, prevalence=0.3, censoring=0, margin=0.03)
    assert followed.rows == pytest.approx(binary.rows, rel=0.03) and followed.expected == 0.75


@pytest.mark.parametrize("metric", ["auc", "uno_c", "oe_ratio", "calibration_slope"])
def test_more_censoring_needs_more_rows(metric):
    sizes = [ts.plan(metric, **STATED | {"censoring": share}, margin=0.05).rows for share in (0, 0.2, 0.4, 0.6)]
    assert sizes == sorted(set(sizes))


def test_plans_agree_with_their_simulations(assert_covers):
    designs = [
        ("harrell_c", {"rows": 600}),
        ("uno_c", {"clusters": 40, "cluster_size": 15, "icc": 0.05, "competing": 0.2}),
        ("harrell_c", {"c_index": (0.77, 0.73), "correlation": 0.7, "rows": 800}),
        ("sensitivity", {"threshold": 0.2, "rows": 800}),
        ("calibration_slope", {"rows": 1500, "competing": 0.1}),
    ]
    coverages = []
    for seed, (metric, stated) in enumerate(designs):
        plan = ts.plan(metric, **STATED | stated, n_simulations=200, rng=seed)
        assert plan.assurance.margin_median == pytest.approx(plan.margin, rel=0.06), (metric, stated)
        assert plan.assurance.coverage > 0.9, (metric, stated)
        coverages.append(plan.assurance.coverage)
    assert_covers(np.mean(coverages), 200 * len(designs), most=0.96)


def test_the_power_to_tell_two_models_apart_holds():
    plan = ts.plan("harrell_c", expected=(0.76, 0.73), prevalence=0.3, censoring=0.4, correlation=0.8, power=0.8)
    assert plan.difference == pytest.approx(0.03)
    assert plan.assure(800, rng=0).chance == pytest.approx(0.8, abs=0.04)


@pytest.mark.parametrize(("metric", "models"), [("uno_c", ["p"]), ("brier", ["p"]), ("auc", ["p", "p2"])])
def test_a_pilot_plans_the_margin_of_a_larger_study(metric, models):
    cohort, rng = Cohort(1500, 4, censored=0.5, competing=0.2, frailty=0.6), np.random.default_rng(1)
    pilot, study = (
        measured(metric, rows, *models, cluster=rows["cluster"]) for rows in (cohort.draw(rng), cohort.draw(rng, 6000))
    )
    plan = ts.plan(pilot=pilot, clusters=6000)
    assert plan.margin == pytest.approx(study.margin, rel=0.1)
    assert "follow_up=follow_up, horizon=1, pos_label=1, censored=0" in plan.call
    small = ts.plan(pilot=pilot, clusters=150)
    assert small.assure(100, rng=0).margin_median == pytest.approx(small.margin, rel=0.1)


@pytest.mark.parametrize(
    ("metric", "changes", "message"),
    [
        ("harrell_c", {"censoring": None}, "give censoring"),
        ("auc", {"censoring": None}, "give censoring"),
        ("uno_c", {"prevalence": None}, "the risk of the event by the horizon"),
        ("brier", {"c_index": None}, "give c_index; or auc"),
        ("auc", {"censoring": 40}, "For 40%, give 0.4"),
        ("auc", {"censoring": 0.95}, "left at risk"),
        ("auc", {"competing": 0.8}, "add up to under 1"),
        ("auc", {"c_index": 0.4}, "c_index cannot be 0.4"),
        ("auc", {"expected": 0.9}, "c_index is 0.75, but from expected"),
        ("ppv", {}, "give threshold"),
        ("ppv", {"threshold": 0.2, "sensitivity": 0.8}, "sensitivity would change nothing"),
        ("ppv", {"at_sensitivity": 0.9}, "at_sensitivity is planned from a pilot"),
        ("oe_ratio", {"method": "riley"}, "no formula for a time to an event"),
        ("rmse", {"expected": 1, "prevalence": None}, "c_index and censoring would change nothing"),
    ],
)
def test_bad_assumptions_are_refused(metric, changes, message):
    with pytest.raises(ts.InputError, match=message):
        ts.plan(metric, **STATED | changes, margin=0.05)


def test_a_plan_is_saved_and_repeated_by_its_command(tmp_path):
    targets = [{"metric": "uno_c", "margin": 0.04}, {"metric": "oe_ratio", "margin": 0.15}]
    plan = ts.plan(targets=targets, **STATED, competing=0.1, horizon=60)
    plan.save(tmp_path / "plan.json")
    assert ts.load_plan(tmp_path / "plan.json").replan().rows == plan.rows
    assert "risk by the horizon: 0.25" in plan.methods and "horizon=60" in plan.call
    flags = "plan uno_c --c-index 0.75 --prevalence 0.25 --censoring 0.4 --competing 0.1 --margin 0.04 --json"
    assert json.loads(CliRunner().invoke(main, flags.split()).stdout)["rows"] == plan.targets[0].rows


def test_the_command_plans_from_a_pilot(cohort, tmp_path):
    table = cohort(600, competing=0.01, clusters=200)
    table.to_csv(tmp_path / "t.csv", index=False)
    given = {"follow_up": table.months, "horizon": 20, "pos_label": 1, "cluster": table.patient}
    expected = ts.plan(pilot=ts.interval("uno_c", table.status, table.p, **given), margin=0.02)
    flags = "--y status --pred p --follow-up months --horizon 20 --pos-label 1 --censored 0 --cluster patient --json"
    ran = CliRunner().invoke(
        main, ["plan", "uno_c", "--margin", "0.02", "--pilot", str(tmp_path / "t.csv"), *flags.split()]
    )
    assert json.loads(ran.stdout)["clusters"] == expected.clusters


COLUMNS = {"y": "status", "follow_up": "months", "pos_label": 1, "cluster": "patient"}


def early_events(rows):
    return int(((rows.status == 1) & (rows.months <= 20)).sum())


@pytest.mark.parametrize("seed", range(3))
def test_a_split_balances_every_fate_by_the_horizon(cohort, seed):
    table = cohort(1200, competing=0.01, clusters=400)
    split = ts.split(table, **COLUMNS, horizon=20, test=0.25, rng=seed)
    test = table[split.test]
    assert split.parts["test"].events == early_events(test) == pytest.approx(early_events(table) / 4, rel=0.05)
    assert (test.months > 20).mean() == pytest.approx((table.months > 20).mean(), abs=0.02)
    assert split.event == "status = 1 by 20" and "still at risk" in str(split)


def test_a_split_meets_a_plan_by_its_horizon_and_locks_it(cohort, tmp_path):
    table = cohort(3000, clusters=1000).assign(id=range(3000))
    plan = ts.plan("uno_c", **STATED | {"prevalence": 0.5}, horizon=20, cluster_size=3, icc=0.1, margin=0.03)
    lock = tmp_path / "lock.json"
    test = table[ts.split(table, **COLUMNS, test=plan, id="id", manifest=lock, rng=0).test]
    assert early_events(test) >= plan.events and len(test) >= plan.rows

    def look(rows, horizon):
        return ts.evaluate(rows, **COLUMNS, pred="p", horizon=horizon, manifest=lock).look

    assert look(test, 20).not_prespecified == ()
    assert look(test, 15).not_prespecified == ("horizon",)
    with pytest.raises(ts.InputError, match="'months' have changed"):
        look(test.assign(months=test.months + 1), 20)
    with pytest.raises(ts.InputError, match="only events by its horizon count"):
        ts.split(table, y="status", cluster="patient", test=plan)
    with pytest.raises(ts.InputError, match="The plan is for a horizon of 20"):
        ts.split(table, **COLUMNS, horizon=30, test=plan)


def test_a_split_keeps_rows_with_no_time_and_refuses_half_a_description(cohort):
    table = cohort(300)
    assert "missing" in str(ts.split(table.assign(months=table.months.mask(table.index < 30)), **COLUMNS, horizon=20))
    for changes, message in [({}, "needs horizon"), ({"follow_up": None, "horizon": 20}, "with follow_up")]:
        with pytest.raises(ts.InputError, match=message):
            ts.split(table, **COLUMNS | changes)


def test_the_split_command_gives_the_same_rows(cohort, tmp_path):
    table = cohort(300, competing=0.01)
    table.to_csv(tmp_path / "t.csv", index=False)
    flags = "--y status --follow-up months --horizon 20 --pos-label 1 --censored 0 --cluster patient --rng 3 -o"
    ran = CliRunner().invoke(main, ["split", str(tmp_path / "t.csv"), *flags.split(), str(tmp_path / "o.csv")])
    assert ran.exit_code == 0, ran.output
    written = ts.read_table(tmp_path / "o.csv", labels="partition")["partition"]
    assert list(written) == list(ts.split(table, **COLUMNS, horizon=20, rng=3).partition)
