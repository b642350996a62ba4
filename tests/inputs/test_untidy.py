"""Untidy input that once gave a wrong number. Expected values are scikit-learn's, or those of the tidy input."""

import json
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from click.testing import CliRunner
from sklearn import metrics as sk

import testsize as ts
from testsize.cli import main

T = ts.example()
Y, P = T["y"].to_numpy(), T["p"].to_numpy()
NUMBER = pd.factorize(T["donor"])[0]
ODD = np.arange(len(T)) % 2 == 1


def command(file, *words):
    result = CliRunner().invoke(main, ["evaluate", str(Path(__file__).with_name(file)), *words, "--json"])
    return json.loads(result.stdout) if result.exit_code == 0 else result.stderr


def said(result):
    return " ".join(result.notes)


@pytest.mark.parametrize(
    "ids",
    [
        T["donor"].where(ODD, T["donor"] + " "),
        T["donor"].where(ODD, T["donor"] + "\u200b").astype("category"),
        [number if odd else str(number) for number, odd in zip(NUMBER.tolist(), ODD, strict=True)],
        [("a ", donor) if odd else ("a", donor) for donor, odd in zip(T["donor"], ODD, strict=True)],
        T["donor"].to_numpy().astype("S"),
        NUMBER.astype(">i4"),
        NUMBER.astype(">f8"),
        NUMBER.astype(np.uint64) + np.uint64(2**63),
        [[number] for number in NUMBER],
        np.ma.array(NUMBER[:, None]),
        pd.cut(NUMBER, 300),
        np.where(ODD & (NUMBER == 0), -0.0, NUMBER),
        [f"{donor}\udc80" for donor in T["donor"].tolist()],
    ],
)
def test_one_id_is_one_cluster(ids):
    assert ts.interval("auc", Y, P, cluster=ids).clusters == 300


@pytest.mark.parametrize(
    ("ids", "message"),
    [
        (T["donor"].where(ODD, T["donor"].str.lower()), "lookalikes="),
        ([number if odd else f"{number}.0" for number, odd in zip(NUMBER.tolist(), ODD, strict=True)], "lookalikes="),
        (T["donor"].where(ODD, "nan"), "na="),
        ((NUMBER + 10**17).astype(float), "rounded"),
        ((NUMBER + 10**8).astype(np.float32), "rounded"),
    ],
)
def test_doubtful_ids_are_asked_about(ids, message):
    with pytest.raises(ts.InputError, match=message):
        ts.interval("auc", Y, P, cluster=ids)


@pytest.mark.parametrize(
    "hold", [list, pl.Series, pa.array, lambda ids: np.ma.array([id or 0 for id in ids], mask=[not id for id in ids])]
)
def test_long_ids_never_pass_through_floats(hold):
    ids = hold([None, *(NUMBER[1:] + 10**17).tolist()])
    assert ts.interval("auc", Y, P, cluster=ids, nan_policy="omit").clusters == 300


def test_nested_levels_are_not_taken_for_a_composite_id():
    with pytest.raises(ts.InputError, match=r"the outer one is the unit.*cluster=.donor"):
        ts.evaluate(T, y="y", pred="p", cluster=["donor", "aliquot"])
    assert 'cluster="hospital"' in ts.evaluate(T, y="y", pred="p", cluster=["hospital", "donor"]).warnings[0]
    assert not ts.evaluate(T, y="y", pred="p", cluster=["hospital", "donor"], site="hospital").warnings
    restarting = T.assign(donor=T.groupby("hospital")["donor"].rank(method="dense"))
    assert not ts.evaluate(restarting, y="y", pred="p", cluster=["hospital", "donor"]).warnings


def test_rows_are_never_mispaired():
    shuffled = T.sample(frac=1, random_state=0)
    with pytest.raises(ts.InputError, match="different orders"):
        ts.evaluate({"y": shuffled["y"], "p": pd.Series(shuffled["p"].to_numpy())}, y="y", pred="p", cluster=None)
    for p in (shuffled["p"].drop(5), T["p"].drop(5)):
        with pytest.raises(ts.InputError, match="name different rows"):
            ts.interval("auc", T["y"].drop(0), p)
    with pytest.raises(ts.InputError, match="different orders"):
        ts.interval("accuracy", T["y"], {0: 1 - T["p"], 1: shuffled["p"]})
    part = shuffled.head(600)
    fresh, expected = pd.Series(part["p"].to_numpy()), pytest.approx(sk.roc_auc_score(part["y"], part["p"]))
    assert ts.interval("auc", part["y"], fresh).estimate == expected
    assert ts.evaluate({"y": part["y"], "p": fresh}, y="y", pred="p", cluster=None)["auc"].estimate == expected


def test_labels_are_spelled_as_in_a_file():
    y = np.where(Y, np.where(ODD, "yes", "Yes"), "no")
    assert ts.interval("auc", y, P, pos_label="yes").estimate == pytest.approx(sk.roc_auc_score(Y, P))
    called = np.where(P >= 0.5, "YES ", "No")
    assert ts.interval("accuracy", y, called).estimate == pytest.approx(np.mean((P >= 0.5) == Y))
    assert ts.interval("auc", np.where(Y, "T", "F"), P, pos_label="T").estimate == pytest.approx(sk.roc_auc_score(Y, P))
    letters = list("aAbBcC" * 5)
    with pytest.raises(ts.InputError, match="lookalikes="):
        ts.interval("accuracy", letters, list("AabBcC" * 5))
    assert ts.interval("accuracy", letters, list("AabBcC" * 5), lookalikes="distinct").estimate == pytest.approx(2 / 3)


@pytest.mark.parametrize("labels", [["01", "02"], ["1.1", "1.10"], ["F", "T"]])
def test_codes_keep_their_spelling_as_subgroups(labels):
    report = ts.evaluate(T.assign(code=np.resize(labels, len(T))), y="y", pred="p", cluster="donor", by="code")
    assert [part.name for part in report.subgroups["code"]] == labels


def test_classes_named_by_digits_keep_scikit_learns_order():
    y = np.resize([str(number) for number in range(12)], 120)
    table = y[:, None] == np.unique(y)
    assert ts.interval("accuracy", y, table * 1.0).estimate == 1
    assert ts.evaluate({"y": y, "p": y}, y="y", pred="p", cluster=None).outcome == "multiclass"


CLASSES = np.resize(["a", "b", "c"], 90)
RISKS = np.random.default_rng(0).dirichlet([1, 1, 1], 90)
BY_CLASS = pd.DataFrame(RISKS, columns=["pa", "pb", "pc"]).assign(y=CLASSES, code=np.resize([1, 2, 3], 90))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pred": {"c": "pc", "a": "pa", "b": "pb"}, "labels": ["a", "b", "c"]}, "labels puts them in the order"),
        ({"pred": {"a": "pa", "b": "pa", "c": "pc"}}, "One column is given for two classes"),
        ({"pred": {"a": "pa"}}, "a column for each class"),
        ({"y": "code", "pred": {0: "pa", 1: "pb", 2: "pc"}}, "no column of predictions: 3"),
    ],
)
def test_class_columns_that_contradict_themselves(options, message):
    with pytest.raises(ts.InputError, match=message):
        ts.evaluate(BY_CLASS, **{"y": "y", "cluster": None} | options)


def test_masked_probabilities_are_missing():
    masked = np.ma.array(RISKS, mask=np.arange(270).reshape(90, 3) == 4)
    with pytest.raises(ts.InputError, match="1 missing value"):
        ts.interval("accuracy", CLASSES, masked)


def test_places_are_not_taken_for_classes():
    code, places = BY_CLASS["code"], RISKS.argmax(axis=1)
    for y, pred in ((code, places), (code - 1, places + 1), (code * 2, places)):
        with pytest.raises(ts.InputError, match="argmax"):
            ts.interval("accuracy", y, pred)
    assert ts.interval("accuracy", code, places, labels=[0, 1, 2, 3]).estimate == pytest.approx(np.mean(code == places))
    with pytest.raises(ts.InputError, match="argmax"):
        ts.interval("f1", Y + 1, (P >= 0.5) * 1, pos_label=1)


@pytest.mark.parametrize("kind", [float, int])
def test_zeros_and_ones_for_the_class_0_could_be_its_probabilities(kind):
    of_class_0, expected = (P < 0.5).astype(kind), pytest.approx(np.mean((P >= 0.5) == Y))
    with pytest.raises(ts.InputError, match="pred_kind="):
        ts.interval("accuracy", Y, of_class_0, pos_label=0)
    assert ts.interval("accuracy", Y, of_class_0, pos_label=0, pred_kind="probabilities").estimate == expected
    assert ts.interval("accuracy", Y, 1 - of_class_0, pos_label=0, pred_kind="labels").estimate == expected


@pytest.mark.parametrize("dtype", ["float32", "Float32", "float32[pyarrow]", "float16", "category"])
@pytest.mark.parametrize("threshold", [0.1, 0.3, 0.7, 0.9, np.float32(0.3)])
def test_ties_at_a_threshold_are_as_in_64_bits(dtype, threshold):
    tenths, cut = (P * 10).round(), round(10 * threshold)
    scores = pd.Series(tenths / 10).astype("float32").astype(dtype)
    found = ts.interval("sensitivity", Y, scores, threshold=threshold)
    assert found.estimate == pytest.approx(np.mean(tenths[Y == 1] >= cut))
    donors = pd.DataFrame({"y": Y, "tenths": tenths}).groupby(NUMBER).mean()
    averaged = {"cluster": NUMBER, "unit": "cluster_mean"}
    for given in (scores, tenths / 10):
        found = ts.interval("sensitivity", Y, given, threshold=threshold, **averaged)
        assert found.estimate == pytest.approx(np.mean(donors.query("y == 1")["tenths"] >= cut))
        assert ts.interval("auc", Y, given, **averaged).estimate == pytest.approx(sk.roc_auc_score(*donors.T.values))


def test_a_threshold_must_suit_the_scale():
    with pytest.raises(ts.InputError, match=r"does not suit the scale.*threshold=30"):
        ts.interval("specificity", Y, 100 * P, threshold=0.3)
    logits = np.log(P / (1 - P))
    with pytest.raises(ts.InputError, match="does not suit both scales"):
        ts.compare("sensitivity", Y, P, logits, threshold=0.3)
    assert "calls every row alike" in said(ts.interval("specificity", Y, logits, threshold=30))
    grades = (P * 10).round()
    assert ts.interval("recall", Y, grades, threshold=0.5).estimate == pytest.approx(np.mean(grades[Y == 1] > 0))
    assert ts.interval("recall", Y, 100 * P, threshold=0.3, pred_kind="scores").estimate == 1


def test_rounding_past_1_leaves_probabilities_what_they_are():
    words = "probability_above_one.csv", "--y", "label", "--pred", "prob", "--independent"
    table = pd.read_csv(Path(__file__).with_name(words[0]))
    for report in (command(*words), command(*words, "--clip", "0.001")):
        expected = sk.brier_score_loss(table["label"], table["prob"].clip(0, 1))
        assert report["metrics"]["brier"]["estimate"] == pytest.approx(expected)
        assert "4 values of prob lay outside 0 to 1" in " ".join(report["notes"])
    assert ts.interval("auc", Y, (P - 0.5) / 1e5).estimate == pytest.approx(sk.roc_auc_score(Y, P))


def test_marks_are_scores_once_the_right_one_is_named():
    words = "letter_scores.csv", "--y", "score_match", "--cluster", "id"
    assert "--pos-label" in command(*words)
    table = pd.read_csv(Path(__file__).with_name(words[0]))
    by_item = table["score_match"].eq("C").groupby(table["id"]).mean()
    found = command(*words, "--pos-label", "C")["metrics"]["mean"]
    assert found["estimate"] == pytest.approx(by_item.mean())
    assert found["se"] == pytest.approx(by_item.sem())


def test_dropped_rows_that_differ_are_pointed_out():
    chance = np.random.default_rng(0).random(len(T))
    for kept, differ in ((chance < P, True), (chance < 0.5, False)):
        report = ts.evaluate(T.assign(y=T["y"].where(kept)), y="y", pred="p", cluster="donor", nan_policy="omit")
        assert ("sample_weight" in " ".join(report.warnings)) == differ


def test_a_macro_average_says_which_classes_it_is_over():
    pred = np.where(np.arange(90) % 4, CLASSES, "unsure")
    found = ts.interval("macro_f1", CLASSES, pred)
    assert found.estimate == pytest.approx(sk.f1_score(CLASSES, pred, labels=["a", "b", "c"], average="macro"))
    assert "over the 3 classes that occur" in said(found)


def test_too_many_classes_are_refused_before_any_is_matched():
    with pytest.raises(ts.InputError, match="limit is 200"):
        ts.interval("accuracy", np.arange(80_000), np.random.default_rng(0).random(80_000))


def test_a_date_too_coarse_for_its_block_is_refused():
    dates = T["date"].astype(str).where(ODD, T["date"].dt.year.astype(str))
    with pytest.raises(ts.InputError, match="too coarse to place in a month"):
        ts.interval("auc", Y, P, time=dates, block="month")
    assert ts.interval("auc", Y, P, time=dates, block="year").clusters == 3
    compact = T["date"].dt.strftime("%Y%m%d").astype(int)
    assert ts.interval("auc", Y, P, time=compact, block="month").clusters == T["date"].dt.to_period("M").nunique()


@pytest.mark.parametrize(
    "layout",
    ["%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y %H:%M", "%d-%b-%y", "%d%b%Y", "%A, %B %d, %Y", "%Y/%m/%d %I:%M %p", "%d %b %Y"],
)
@pytest.mark.parametrize("case", [str, str.upper])
def test_dates_in_any_usual_layout(layout, case, tmp_path):
    dates = pd.Series(pd.to_datetime(["2024-05-02", "1999-01-31", "1970-12-25"]))
    pd.DataFrame({"n": 1, "day": dates.dt.strftime(layout).map(case)}).to_csv(tmp_path / "t.csv", index=False)
    assert ts.read_table(tmp_path / "t.csv", dates="day")["day"].tolist() == dates.tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prevalence": 1e-300}, "prevalence must be"),
        ({"time": T["date"].astype(str), "block": "day", "date_format": "%Y%Y"}, "date_format"),
        ({"cluster": [[1, 2], [3]]}, "rows"),
    ],
)
def test_odd_options_get_a_message(options, message):
    with pytest.raises(ts.InputError, match=message):
        ts.interval("ppv", Y, P, **options)


def test_columns_of_one_row_lists():
    found = ts.interval("auc", Y[:, None].tolist(), P[:, None].tolist())
    assert found.estimate == pytest.approx(sk.roc_auc_score(Y, P))


def test_a_back_end_that_cannot_stream_results():
    options = {"cluster": T["hospital"], "method": "bootstrap", "n_resamples": 40, "rng": 0}
    with joblib.parallel_config("multiprocessing", n_jobs=2):
        found = ts.interval(sk.mean_absolute_error, Y, P, **options)
    assert found == ts.interval(sk.mean_absolute_error, Y, P, **options)
