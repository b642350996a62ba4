"""Every argument counts, bad ones are named, and a plan can be saved, replayed and explored."""

import inspect
import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.stats

import testsize as ts

ACCURACY = {"metric": "accuracy", "expected": 0.9, "margin": 0.03}
BOUND = {"metric": "accuracy", "expected": 0.9, "bound": 0.85, "power": 0.8}
TWO = {"metric": "accuracy", "expected": (0.9, 0.85), "power": 0.8}
CALLS = {
    "metric": "net_benefit",
    "sensitivity": 0.8,
    "specificity": 0.7,
    "prevalence": 0.2,
    "threshold": 0.2,
    "margin": 0.02,
}
SLOPE = {"metric": "calibration_slope", "auc": 0.8, "prevalence": 0.2, "margin": 0.1}
MEAN = {"metric": "mean", "expected": 0.9, "sd": 0.2, "rows": 30}
LINE = {"metric": "calibration_intercept_joint", "r2": 0.5, "outcome_sd": 2, "outcome_mean": 3, "margin": 0.2}
DONORS = {"metric": "auc", "expected": 0.8, "prevalence": 0.2, "clusters": 30, "cluster_size": 5, "icc": 0.3}
SITES = {"metric": "mean", "sd": 1, "icc": 0.3, "site_icc": 0.05, "sites": 8, "clusters_per_site": 9, "cluster_size": 3}
COSTS = {
    "metric": "mean",
    "sd": 1,
    "margin": 0.2,
    "icc": 0.3,
    "site_icc": 0.05,
    "row_cost": 1,
    "cluster_cost": 5,
    "site_cost": 90,
}
FOLLOWED = {"metric": "oe_ratio", "c_index": 0.7, "prevalence": 0.3, "censoring": 0.3, "margin": 0.1}
SIMULATED = ACCURACY | {"n_simulations": 100, "rng": 0}
CHANGES = [
    (ACCURACY, {"margin": 0.02, "expected": 0.8, "share": 0.5, "confidence_level": 0.9, "alternative": "greater"}),
    (
        ACCURACY,
        {"method": "exact", "available_rows": 500, "candidates": 5, "targets": [{"share": 0.5}], "metric": "r2"},
    ),
    (BOUND, {"bound": 0.8, "power": 0.9, "looks": 3}),
    (TWO, {"disagreement": 0.1, "correlation": 0.3, "paired": False, "noninferiority": 0.02}),
    (CALLS, {"sensitivity": 0.5, "specificity": 0.9, "prevalence": 0.4, "threshold": 0.4}),
    (SLOPE, {"auc": 0.7}),
    ({"metric": "ppv", "auc": 0.8, "prevalence": 0.2, "rows": 10**6}, {"at_sensitivity": 0.9, "at_specificity": 0.9}),
    (FOLLOWED, {"c_index": 0.8, "censoring": 0.5, "competing": 0.2, "horizon": 60}),
    ({"metric": "brier", "risks": "beta(1, 9)", "rows": 99}, {"risks": "beta(2, 3)"}),
    (MEAN, {"sd": 0.1, "skewness": 3, "bounds": (0, 1), "rows": 60}),
    (LINE, {"r2": 0.7, "outcome_sd": 1, "outcome_mean": 9}),
    (DONORS, {"clusters": 40, "cluster_size": 9, "icc": 0.5, "cluster_size_cv": 1, "cluster_label": True}),
    (SITES, {"sites": 9, "clusters_per_site": 4, "site_icc": 0.1, "site_size_cv": 1}),
    (SITES, {"available_clusters": 100, "available_sites": 20}),
    (COSTS, {"row_cost": 9, "cluster_cost": 50, "site_cost": 900}),
    (SIMULATED, {"assurance": 0.8, "n_simulations": 200, "rng": 1}),
]


@pytest.mark.parametrize(
    ("stated", "name", "value"), [(stated, *each) for stated, changes in CHANGES for each in changes.items()]
)
def test_each_argument_changes_the_plan_and_survives_json(stated, name, value):
    before, after = ts.plan(**stated), ts.plan(**stated | {name: value})
    figures = ("rows", "margin", "budget", "assurance", "notes", "horizon")
    assert [getattr(before, figure) for figure in figures] != [getattr(after, figure) for figure in figures]
    assert ts.plan(**json.loads(after.to_json())["arguments"]) == after == eval(after.python)
    assert ts.load_plan(json.loads(after.to_json())).to_dict() == after.to_dict()


def test_no_argument_is_left_untested():
    changed = {name for _, changes in CHANGES for name in changes}
    elsewhere = {"pilot", "n_jobs", "cluster_noun", "site_noun"}
    assert set(inspect.signature(ts.plan).parameters) - changed == elsewhere


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        ({"margin": 0.1}, "Name the metric"),
        (ACCURACY | {"metric": "acuracy"}, "Did you mean 'accuracy'"),
        (ACCURACY | {"expected": 90}, "For 90%, give 0.9"),
        (ACCURACY | {"margin": 2}, "For 2 points, give 0.02"),
        (ACCURACY | {"margin": float("nan")}, "margin must be a finite number"),
        (ACCURACY | {"margin": 1e-9}, "more than 10,000,000,000 rows"),
        (ACCURACY | {"expected": None}, "give expected"),
        (ACCURACY | {"margin": None}, "Give margin, or rows"),
        (ACCURACY | {"rows": 100}, "nothing is left to solve for"),
        (ACCURACY | {"power": 0.8}, "margin and power ask different questions"),
        (ACCURACY | {"sd": 0.3}, "sd would change nothing"),
        (ACCURACY | {"cluster_size": 5}, "needs icc or a clustered pilot"),
        (ACCURACY | {"icc": 0.1}, "clusters and cluster_size are open"),
        (ACCURACY | {"sites": 5}, "needs site_icc"),
        (ACCURACY | {"method": "newcombe"}, "has no formula"),
        (ACCURACY | {"rng": 0}, "for simulation"),
        (ACCURACY | {"pilot": [0.1, 0.2]}, "result of interval or compare"),
        (ACCURACY | {"sensitivity": 0.5, "specificity": 0.6, "prevalence": 0.5}, "expected is 0.9, but .* 0.55"),
        (ACCURACY | {"targets": [{"rows": 5}]}, "A target cannot set 'rows'"),
        (ACCURACY | {"targets": [{"sd": 5}]}, "sd would change nothing"),
        (ACCURACY | {"metric": "sensitivity"}, "give prevalence"),
        (ACCURACY | {"metric": "macro_f1"}, "planned from a pilot"),
        (ACCURACY | {"metric": "ppv", "expected": 0.3, "sensitivity": 0.9, "prevalence": 0.6}, "No classifier has"),
        (BOUND | {"power": None}, "Give power, or rows"),
        (BOUND | {"bound": 0.95}, "is not above bound"),
        (BOUND | {"assurance": 0.9}, "that chance is power"),
        (TWO | {"disagreement": 0.01}, "disagree on 0.05 to 0.25"),
        (TWO | {"disagreement": 0.1, "correlation": 0.5}, "Give one of them"),
        (TWO | {"expected": (0.9, 0.9)}, "expected to be equal"),
        (TWO | {"expected": (0.9, 0.8, 0.7)}, "one number, or two"),
        (SLOPE | {"risks": "beta(1, 9)"}, "prevalence is 0.2, but from risks it would be 0.1"),
        (SLOPE | {"risks": "beta(1, 4)", "auc": 0.9}, "auc is 0.9, but from risks"),
        (SLOPE | {"risks": scipy.stats.norm(-2, 1)}, "risks must lie between 0 and 1"),
        (SLOPE | {"risks": "beta(1)"}, "risks cannot be read"),
        (MEAN | {"bounds": (0, 1), "sd": 0.4}, "cannot have an SD of 0.4"),
        (DONORS | {"rows": 100}, "are not 100 rows"),
        (DONORS | {"clusters": 1}, "clusters must be at least 2"),
        (DONORS | {"metric": "brier", "expected": 0.1, "icc": 0.01, "cluster_label": True}, "icc cannot be 0.01"),
        (SITES | {"site_icc": 0.5}, "cannot exceed icc"),
    ],
)
def test_bad_arguments_are_named(stated, message):
    with pytest.raises(ts.InputError, match=message):
        ts.plan(**stated)


def test_numpy_values_and_aliases_are_taken():
    found = ts.plan("Recall", expected=np.float64(0.8), prevalence=np.float32(0.25), rows=np.int64(400))
    assert (found.metric, found.events, type(found.arguments["rows"])) == ("sensitivity", 100, int)


def test_a_version_1_plan_opens_and_a_later_one_is_refused(tmp_path):
    saved = ts.load_plan(Path(__file__).with_name("plan_v1.json"))
    assert (saved.format_version, saved.metric, saved.binding, saved.budget.enough) == (1, "sensitivity", "women", True)
    assert "Methods" in str(saved) and saved.replan().rows == pytest.approx(saved.rows, rel=0.1)
    with pytest.raises(ts.InputError, match="later release"):
        ts.load_plan(saved.to_dict() | {"format_version": 2})
    (tmp_path / "other.json").write_text("[1]")
    with pytest.raises(ts.InputError, match="not a saved plan"):
        ts.load_plan(tmp_path / "other.json")


def test_a_plan_keeps_its_pilot_when_pickled_but_not_when_saved():
    table = ts.example()
    found = ts.plan(pilot=ts.interval("f1", table["y"], table["p"]), margin=0.02)
    assert pickle.loads(pickle.dumps(found)).curve().equals(found.curve())
    saved = ts.load_plan(found.to_dict())
    assert str(saved) == str(found) and saved.replan(pilot=found.pilot_result) == found
    with pytest.raises(ts.InputError, match="does not hold its pilot"):
        saved.curve()


def test_the_printed_call_runs():
    table = ts.example()
    columns = {"ts": ts, "y": table["y"], "pred_a": table["p"], "pred_b": table["p_simple"], "cluster": table["donor"]}
    found = eval(ts.plan(**TWO, noninferiority=0.02, confidence_level=0.975, cluster_size=4, icc=0.5).call, columns)
    assert (found.noninferiority, found.confidence_level, found.clusters) == (0.02, 0.975, 300)


def test_curves_grids_and_variations_agree_with_plans():
    found = ts.plan(**DONORS, row_cost=1, cluster_cost=10)
    curve, grid = found.curve(), found.grid([20, 40], [2, 10])
    assert curve["margin"].is_monotonic_decreasing and found.margin in curve["margin"].tolist()
    other = found.replan(clusters=40, cluster_size=2)
    assert grid.iloc[2][["margin", "cost"]].tolist() == [other.margin, 480]
    varied = found.vary("icc", [0.1, 7])
    assert varied["margin"][0] == found.replan(icc=0.1).margin and "icc must be" in varied["error"][1]


def test_figures_mark_the_plan():
    found = ts.plan(**COSTS, n_simulations=50, rng=0)
    assert (ts.plot_plan(found).data[-1].x, ts.plot_plan(found).data[-1].y) == ((found.sites,), (found.margin,))
    floor = ts.plot_plan(found, "clusters_per_site").layout.shapes[0].y0
    assert floor == pytest.approx(found.curve("clusters_per_site", [1e6])["margin"][0], rel=1e-3)
    assert ts.plot_tradeoff(found).data[-1].y == (found.clusters_per_site,)
    assert ts.plot_assurance(found.assurance).data[0].x[0] == found.assurance.margins.min()


def test_a_targets_name_stays_text():
    page = ts.plan(**ACCURACY, targets=[{"name": "<img src=x>"}, {"share": 0.5}]).to_html()
    assert "<img src=x>" not in page and "&lt;img src=x&gt;" in page


def test_a_plan_that_needs_no_simulation_loads_nothing_slow():
    large = DONORS | {"clusters": 400}
    script = f"import sys, testsize as ts; str(ts.plan(**{large})); str(ts.plan(**{BOUND})); print(*sys.modules)"
    loaded = set(
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    )
    assert "testsize.planning" in loaded and not loaded & {"numba", "pandas", "scipy.stats", "plotly"}


def test_a_pilot_fixes_what_the_rows_are_like():
    table = ts.example()
    pilot = ts.interval("auc", table["y"], table["p"], cluster=table["donor"])
    with pytest.raises(ts.InputError, match="so prevalence cannot be set"):
        ts.plan(pilot=pilot, margin=0.05, prevalence=0.1)


def test_a_version_1_plan_keeps_its_stored_size_wherever_it_is_used():
    path = Path(__file__).with_name("plan_v1.json")
    stored = json.loads(path.read_text())
    for size in (stored["clusters"], stored["clusters"] + 7):  # as if this release would choose another
        saved = ts.load_plan(stored | {"clusters": size})
        assert (saved.rows, saved.clusters) == (stored["rows"], size)
        assert saved.curve("cluster_size", [stored["cluster_size"]])["clusters"][0] == size
