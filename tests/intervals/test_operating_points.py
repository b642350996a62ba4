"""A threshold chosen on the data. Expected values are from scikit-learn's ROC curve, or binormal theory."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.special import ndtr, ndtri
from sklearn.metrics import roc_curve

import testsize as ts
from testsize.cli import main

T = ts.example()
WEIGHT = 1 + np.arange(len(T)) % 3


@pytest.mark.parametrize("decimals", [1, 4])
@pytest.mark.parametrize("weight", [None, WEIGHT])
@pytest.mark.parametrize("level", [0.5, 0.9])
def test_the_threshold_is_the_best_that_reaches_the_level(decimals, weight, level):
    p = T["p"].round(decimals)
    alarms, hits, cuts = roc_curve(T["y"], p, sample_weight=weight, drop_intermediate=False)
    at = np.argmax(hits >= level - 1e-12)
    found = ts.interval("specificity", T["y"], p, sample_weight=weight, at_sensitivity=level)
    assert (found.threshold, found.estimate) == pytest.approx((cuts[at], 1 - alarms[at]))
    at = np.flatnonzero(1 - alarms >= level - 1e-12)[-1]
    found = ts.interval("sensitivity", T["y"], p, sample_weight=weight, at_specificity=level)
    assert (found.threshold, found.estimate) == pytest.approx((cuts[at], hits[at]))


@pytest.mark.parametrize("metric", ["accuracy", "sensitivity", "ppv", "npv", "f1", "balanced_accuracy", "mcc"])
@pytest.mark.parametrize("options", [{}, {"prevalence": 0.05}, {"unit": "cluster_mean"}, {"method": "bootstrap"}])
def test_the_estimate_is_that_of_the_returned_threshold(metric, options):
    chosen = ts.interval(metric, T["y"], T["p"], cluster=T["donor"], at_sensitivity=0.8, **options)
    fixed = ts.interval(metric, T["y"], T["p"], cluster=T["donor"], threshold=chosen.threshold, **options)
    assert chosen.low < chosen.estimate == pytest.approx(fixed.estimate)
    assert chosen.estimate < chosen.high


def test_intervals_cover_where_a_threshold_picked_by_hand_does_not(assert_covers):
    rng, donor, truth = np.random.default_rng(0), np.arange(1200) // 4, ndtr(1.5 - ndtri(0.9))
    misses = np.zeros(3, dtype=int)
    for _ in range(800):
        y = (rng.random(300) < 0.25)[donor]
        first, second = 1.5 * y + 0.8 * rng.normal(size=(2, 300))[:, donor] + 0.6 * rng.normal(size=(2, 1200))
        chosen = ts.interval("specificity", y, first, cluster=donor, at_sensitivity=0.9)
        by_hand = ts.interval("specificity", y, first, cluster=donor, threshold=chosen.threshold)
        tie = ts.compare("specificity", y, first, second, cluster=donor, at_sensitivity=0.9)
        misses += [not each.low <= value <= each.high for each, value in ((chosen, truth), (tie, 0), (by_hand, truth))]
    chosen, tie, by_hand = 1 - misses / 800
    assert_covers(chosen, 800, "one model")
    assert_covers(tie, 800, "a difference")
    assert by_hand < 0.7


def test_too_few_events_to_place_the_threshold_leave_the_lower_limit_near_0():
    y, score = np.arange(210) >= 200, np.arange(210.0)
    found = ts.interval("specificity", y, score, at_sensitivity=0.95)
    assert (found.estimate, found.low < 0.1) == (1, True)


@pytest.mark.parametrize(
    ("metric", "pred", "options", "message"),
    [
        ("ppv", T["p"], {"at_sensitivity": 0.9, "threshold": 0.2}, "each fix the threshold"),
        ("ppv", T["p"], {"at_sensitivity": 0.9, "at_specificity": 0.9}, "each fix the threshold"),
        ("ppv", T["p"], {"at_sensitivity": 90}, "give 0.9"),
        ("ppv", T["p"], {"at_sensitivity": 1}, "below 1"),
        ("ppv", np.where(T["p"] > 0.5, 1, 0), {"at_sensitivity": 0.9, "pred_kind": "labels"}, "Give scores"),
        ("net_benefit", T["p"], {"at_sensitivity": 0.9}, "set beforehand"),
        ("mse", T["p"], {"at_specificity": 0.9}, "at_specificity is for a binary outcome"),
        (np.dot, T["p"], {"at_specificity": 0.9}, "Leave out at_specificity"),
    ],
)
def test_bad_input_names_the_cause(metric, pred, options, message):
    with pytest.raises(ts.InputError, match=message):
        ts.interval(metric, T["y"], pred, **options)


def test_each_model_and_subgroup_of_a_report_has_its_own_threshold():
    report = ts.evaluate(T, y="y", pred=["p", "p_simple"], cluster="donor", by="sex", at_sensitivity=0.9)
    women = T[T["sex"] == "female"]
    for model, results in report.models.items():
        for found, rows in ((results, T), (results.subgroups["sex"][0], women)):
            alone = ts.interval("specificity", rows["y"], rows[model], cluster=rows["donor"], at_sensitivity=0.9)
            own = found.metrics["specificity"]
            assert (own.threshold, own.low, own.high) == pytest.approx((alone.threshold, alone.low, alone.high))
    assert "net_benefit" not in report.metrics
    assert "sensitivity of 0.9" in report.methods
    assert "Linnet" in report.methods


def test_several_thresholds_and_the_curves_through_the_command(tmp_path):
    words = "evaluate --example --threshold 0.2 --threshold 0.4 --decision-thresholds 0.3 --json --curves"
    for _ in range(2):  # the second run replaces the first one's file
        report = json.loads(CliRunner().invoke(main, [*words.split(), str(tmp_path / "c.csv")]).stdout)
    for at in report["thresholds"]:
        alone = ts.interval("ppv", T["y"], T["p"], cluster=T["donor"], threshold=float(at["name"]))
        assert at["metrics"]["ppv"]["estimate"] == pytest.approx(T["y"][T["p"] >= float(at["name"])].mean())
        assert at["metrics"]["ppv"]["low"] == pytest.approx(alone.low)
    assert [at["name"] for at in report["thresholds"]] == ["0.2", "0.4"]
    called = T["p"] >= 0.3
    benefit = (called & T["y"]).mean() - (called & ~T["y"].astype(bool)).mean() * 0.3 / 0.7
    assert report["curves"]["decision"]["y"] == pytest.approx([benefit])
    assert report["curves"]["decision"]["treat_all"] == pytest.approx([T["y"].mean() - (1 - T["y"].mean()) * 0.3 / 0.7])
    for name, points in pd.read_csv(tmp_path / "c.csv").groupby("curve"):
        for column in ("x", "y", "low", "high"):
            in_json = np.array(report["curves"][name][column], dtype=float)
            assert points[column].to_numpy() == pytest.approx(in_json, nan_ok=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threshold": [0.2, 30]}, "give 0.3"),
        ({"threshold": []}, "1 to 200"),
        ({"threshold": [0.2, 0.3], "metrics": "auc"}, "such as sensitivity"),
        ({"decision_thresholds": [0.1, 1]}, "below 1"),
        ({"decision_thresholds": 0.1, "pred_kind": "scores"}, "predicted risks"),
    ],
)
def test_bad_thresholds(options, message):
    with pytest.raises(ts.InputError, match=message):
        ts.evaluate(T, y="y", pred="p", cluster="donor", **options)


def test_the_lock_marks_a_chosen_or_a_further_threshold(tmp_path):
    for number, change in enumerate([{"at_sensitivity": 0.9}, {"threshold": [0.3, 0.5]}]):
        lock = tmp_path / f"{number}.json"
        held = T[ts.split(T, cluster="donor", y="y", id="aliquot", metrics="ppv", threshold=0.3, manifest=lock).test]
        assert not ts.evaluate(held, y="y", pred="p", cluster="donor", manifest=lock).look.development_data
        assert ts.evaluate(held, y="y", pred="p", cluster="donor", manifest=lock, **change).look.development_data
