import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import testsize as ts
from testsize.cli import main

COLUMNS = {"y": "y", "pred": "p", "cluster": "donor", "metrics": ["auc", "accuracy"]}


@pytest.fixture(scope="module")
def table():
    example = ts.example()
    return example.assign(fold=pd.factorize(example["donor"])[0] % 5)


def test_a_report_is_about_a_procedure(table, tmp_path):
    report = ts.evaluate(table, **COLUMNS, fold="fold", by="sex", require="auc>=0.6")
    own = ts.interval("auc", table["y"], table["p"], cluster=table["donor"], fold=table["fold"])
    assert (report["auc"].low, report["auc"].high) == (own.low, own.high)
    text = " ".join(str(report).split())
    assert text.startswith("Cross-validation") and "not a fixed model" in text and "needs an external test" in text
    assert "by 5-fold cross-validation" in report.methods and "held fixed" not in report.methods
    assert report.passed and report.subgroups["sex"][0].gaps["auc"].fold_factor == 2
    assert json.loads(report.to_json())["scored"]["folded"]["folds"] == 5
    for _ in range(2):  # the second replaces the first
        report.save(tmp_path / "report.md")


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("fold", "{}"),
        ("CV Fold", "{}"),
        ("kfold", "{}"),
        ("outerFoldId", "f{}"),
        ("Resample", "Fold0{}"),
        ("x", "fold_{}"),
    ],
)
@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_a_column_of_folds_must_be_named_or_dismissed(table, tmp_path, name, labels, ending):
    values = table["fold"] if labels == "{}" else table["fold"].map(labels.format)
    own, path = table.drop(columns="fold").assign(**{name: values}), tmp_path / f"results.{ending}"
    with pytest.raises(ts.InputError, match=f'fold="{name}"'):
        ts.evaluate(own, **COLUMNS)
    assert ts.evaluate(own, **COLUMNS, fold=False)["auc"].fold_factor is None
    assert "too narrow" in ts.evaluate(own, **COLUMNS, part="all").warnings[0]
    getattr(own, f"to_{ending}")(path, index=False)
    command = ["evaluate", str(path), "--y", "y", "--pred", "p", "--cluster", "donor", "--metric", "auc", "--json"]
    assert "holds folds" in CliRunner().invoke(main, command).stderr
    for flags, factor in ((["--fold", name], 2), (["--no-fold"], None)):
        assert json.loads(CliRunner().invoke(main, command + flags).stdout)["metrics"]["auc"]["fold_factor"] == factor


def test_folds_are_found_in_the_index_too(table):
    with pytest.raises(ts.InputError, match="holds folds"):
        ts.evaluate(table.set_index("fold"), **COLUMNS)
    assert ts.evaluate(table.set_index("fold"), **COLUMNS, fold="fold")["auc"].fold_factor == 2


def test_other_columns_are_not_taken_for_folds(table):
    others = {"fold_change": table["fold"], "cv": table["p"], "fold": table["hospital"], "kfold": 3}
    assert not ts.evaluate(table.assign(**others), **COLUMNS).warnings


@pytest.mark.parametrize("sizes", [{"test": 0}, {"test": 0.2, "validation": 0.1}])
def test_the_table_that_split_writes_needs_no_more_than_fold(sizes):
    example = ts.example()
    parts = ts.split(example, cluster="donor", y="y", folds=5, rng=0, **sizes)
    own = example.assign(**parts.to_frame())
    report = ts.evaluate(own.assign(p=own["p"].mask(parts.test)), **COLUMNS, fold="fold")
    assert report.rows == parts.development.sum() and not report.warnings
    if parts.test.any():
        assert ts.evaluate(own, **COLUMNS, part="test").rows == parts.test.sum()
        with pytest.raises(ts.InputError, match="leave out fold"):
            ts.evaluate(own, **COLUMNS, part="test", fold="fold")


def test_each_folds_training_rows_are_not_scored(table):
    folds = [table.assign(set=np.where(table["fold"] == k, "validation", "train"), fold=k) for k in range(5)]
    with pytest.raises(ts.InputError, match="part="):
        ts.evaluate(pd.concat(folds), y="y", pred="p", cluster=None, fold="fold")
    assert ts.evaluate(pd.concat(folds), **COLUMNS, fold="fold", part="validation").rows == len(table)


def test_repeats_must_be_named_and_reach_every_slice(table):
    long = pd.concat([table.assign(repeat=1), table.assign(repeat=2, p=table["p_simple"])])
    with pytest.raises(ts.InputError, match='repeat="repeat"'):
        ts.evaluate(long, y="y", pred="p", cluster=None, fold="fold")
    options = {"fold": "fold", "by": "sex", "site": "hospital", "threshold": [0.5, 0.3]}
    whole = ts.evaluate(long, **COLUMNS, **options, repeat="repeat").to_frame()
    own = [ts.evaluate(rows, **COLUMNS, **options).to_frame() for _, rows in long.groupby("repeat")]
    assert whole["estimate"].astype(float).tolist() == pytest.approx(
        (sum(each["estimate"].astype(float) for each in own) / 2).tolist(), nan_ok=True
    )


def test_only_folds_that_leave_out_sites_say_anything_of_other_sites(table):
    report = ts.evaluate(table, **COLUMNS, site="hospital", fold="hospital")
    fixed = ts.evaluate(table, **COLUMNS, site="hospital", fold=False, claim="average_site")
    assert report.claim == "average_site" and report["auc"].se == pytest.approx(2**0.5 * fixed["auc"].se)
    assert [site.metrics["auc"].low for site in report.sites] == [site.metrics["auc"].low for site in fixed.sites]
    assert report.claims["new_site"]["auc"].low < report["auc"].low
    within = ts.evaluate(table, **COLUMNS, site="hospital", fold="fold")
    assert within.claim == "these_sites" and "did not leave out" in within.claims["new_site"]["auc"].reason
    with pytest.raises(ts.InputError, match="leave out whole sites"):
        ts.evaluate(table, **COLUMNS, site="hospital", fold="fold", claim="new_site")


def test_the_best_of_several_is_flagged_with_its_optimism():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.random((2000, 10)), columns=list("abcdefghij")).assign(y=rng.random(2000) < 0.5)
    report = ts.evaluate(
        table.assign(fold=table.index % 5), y="y", pred=list("abcdefghij"), cluster=None, fold="fold", metrics="auc"
    )
    best = max(report.models, key=lambda name: report.models[name].metrics["auc"].estimate)
    assert report.optimism.model == best and f"{best!r} has the best AUC" in report.warnings[0]
    # The largest of ten independent normal errors averages 1.539 (David and Nagaraja 2003).
    assert report.optimism.if_equal == pytest.approx(1.539 * report["auc"].se, rel=0.03)
    assert 0 < report.optimism.amount < report.optimism.if_equal


def test_no_curve_ranks_folds_that_have_different_scales(table):
    assert "roc" in ts.evaluate(table, **COLUMNS, fold="fold").curves.curves["p"]
    moved = table.assign(p=(table["p"] + table["fold"]) / 5)
    assert list(ts.evaluate(moved, **COLUMNS, fold="fold").curves.curves["p"]) == ["calibration", "decision"]


def test_a_lock_and_monitoring_are_for_fixed_models(table):
    with pytest.raises(ts.InputError, match="locks a test set"):
        ts.evaluate(table, **COLUMNS, fold="fold", manifest="split.json")
    with pytest.raises(ts.InputError, match="one fixed model over time"):
        ts.evaluate(table, **COLUMNS, fold="fold", time="date", period="year")


def test_a_ranking_follows_every_repeat(table):
    long = pd.concat([table.assign(repeat=1), table.assign(repeat=2, p=table["p_simple"] ** 2)])
    report = ts.evaluate(long, **COLUMNS | {"pred": ["p", "p_simple"]}, fold="fold", repeat="repeat")
    (pair,), own = report.leaderboard.pairs, report.comparisons["p"]["auc"]
    assert (pair.estimate, pair.low, pair.p_value) == pytest.approx((own.estimate, own.low, own.p_value), rel=1e-4)


def test_long_tables_and_means_over_clusters_take_folds(table):
    long = table.melt(["aliquot", "donor", "y", "fold"], ["p", "p_simple"], "model", "risk")
    shared = {"y": "y", "cluster": "donor", "fold": "fold", "metrics": "brier", "unit": "per_cluster"}
    own = ts.evaluate(long, pred="risk", model="model", item="aliquot", **shared)["brier"]
    means = ((table["y"] - table["p"]) ** 2).groupby(table["donor"]).mean()
    assert (own.estimate, own.se) == pytest.approx((means.mean(), 2**0.5 * means.sem()))
