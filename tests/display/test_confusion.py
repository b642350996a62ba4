"""Confusion matrices, against scikit-learn's."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix

import testsize as ts
from testsize.display.document import Table, describe

TABLE = ts.example("classes").assign(w=lambda table: 1.0 + np.arange(len(table)) % 7)
SIZES = TABLE.groupby("patient")["patient"].transform("size")
PROBABILITIES = {name: f"p_{name}" for name in ("basal", "her2", "luminal")}


def report_of(table=TABLE, **options):
    return ts.evaluate(table, **{"y": "subtype", "pred": "predicted", "cluster": "patient", **options})


def matrix_in(report):
    blocks = next(blocks for heading, blocks in describe(report).sections() if heading and heading.topic == "confusion")
    return next(block for block in blocks if isinstance(block, Table))


@pytest.mark.parametrize(
    ("options", "weights"),
    [
        ({}, None),
        ({"sample_weight": "w"}, TABLE["w"]),
        ({"unit": "cluster"}, 1 / SIZES),
        ({"unit": "per_cluster"}, 1 / SIZES),
        ({"unit": "cluster", "sample_weight": "w"}, TABLE["w"] / SIZES),
    ],
)
def test_shares_are_weighted_as_the_metrics_are(options, weights):
    report = report_of(**options)
    found, pair = report.confusion, (TABLE["subtype"], TABLE["predicted"])
    assert np.array(found.shares) == pytest.approx(confusion_matrix(*pair, sample_weight=weights, normalize="true"))
    assert np.array_equal(found.counts, confusion_matrix(*pair))
    assert np.diag(found.shares) == pytest.approx([each.metrics["sensitivity"].estimate for each in report.classes])
    assert found.weighted == (weights is not None)
    shows_counts = any(str(found.counts[0][0]) in cell.split() for cell in matrix_in(report).rows[0])
    assert shows_counts == (weights is None)
    assert np.array_equal(found.to_frame(), found.counts if weights is None else found.shares)


def test_averaged_predictions_count_each_patient_once():
    means = TABLE.groupby(["patient", "subtype"])[list(PROBABILITIES.values())].mean().reset_index()
    called = means[list(PROBABILITIES.values())].idxmax(axis=1).str.removeprefix("p_")
    found = report_of(pred=PROBABILITIES, unit="cluster_mean").confusion
    assert np.array_equal(found.counts, confusion_matrix(means["subtype"], called))


def test_every_repeat_and_every_model_is_counted():
    fold = pd.factorize(TABLE["patient"])[0] % 3
    first = TABLE.assign(fold=fold, repeat=1, other=TABLE["subtype"])
    both = pd.concat([first, first.assign(repeat=2, predicted="basal")], ignore_index=True)
    report = report_of(both, pred=["predicted", "other"], fold="fold", repeat="repeat", metrics="accuracy")
    for model, found in report.confusions.items():
        assert np.array_equal(found.counts, confusion_matrix(both["subtype"], both[model]))
    assert json.loads(report.to_json())["models"]["other"]["confusion"]["shares"] == np.eye(3).tolist()


def test_labels_stay_text_and_a_class_that_is_only_predicted_has_a_column():
    y, p = ["007", "7", "<b>x</b>"] * 10, ["007", "007", "1e3"] * 9 + ["7", "7", "<b>x</b>"]
    report = ts.evaluate({"y": y, "p": p}, y="y", pred="p", cluster=None)
    assert report.confusion.labels == ("007", "7", "<b>x</b>", "1e3")
    assert np.array_equal(report.confusion.counts, confusion_matrix(y, p, labels=report.confusion.labels)[:3])
    assert list(matrix_in(report).columns[1:]) == list(report.confusion.labels)
    assert "<b>x</b>" not in report.to_html()


def test_many_classes_are_shown_by_their_largest_mistakes():
    y = np.arange(2000) % 200
    p = np.where((y == 5) | (np.arange(2000) < 200), (y + 1) % 200, y)
    report = ts.evaluate({"y": y, "p": p}, y="y", pred="p", cluster=None, metrics="accuracy")
    table = matrix_in(report)
    assert list(table.rows[0]) == ["5", "6", "10", "100.0%"]
    assert len(table.rows) <= 20
    assert max(map(len, report.to_text().splitlines())) <= 100
    assert np.array_equal(report.to_dict()["confusion"]["counts"], confusion_matrix(y, p))
    assert np.shape(report.figures()["confusion"].data[0].z) == (200, 200)


def test_other_outcomes_have_none():
    report = ts.evaluate(ts.example(), y="y", pred="p", cluster="donor", metrics="brier")
    assert report.confusion is None
    assert "confusion" not in report.to_dict()
