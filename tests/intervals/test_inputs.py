"""The forms that input takes, every option, and the messages for bad input."""

import json
import math
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import f1_score, roc_auc_score

import testsize as ts

TABLE = ts.example()
Y, P, OTHER, DONOR = (TABLE[name].to_numpy() for name in ("y", "p", "p_simple", "donor"))
NUMBER = pd.factorize(DONOR)[0]


def limits(found):
    return found.estimate, found.low, found.high


EXPECTED = pytest.approx(limits(ts.interval("auc", Y, P, cluster=NUMBER)))


@pytest.mark.parametrize(
    "form",
    [
        np.ndarray.tolist,
        tuple,
        pd.Series,
        pd.array,
        pd.Categorical,
        lambda values: pl.Series(values.tolist()),
        lambda values: values[:, None],
        lambda values: values.astype(object),
        lambda values: np.repeat(values, 2)[::2],
        lambda values: pd.Series(values).convert_dtypes(dtype_backend="pyarrow"),
    ],
)
def test_every_form_of_column_gives_the_same(form):
    assert limits(ts.interval("auc", form(Y), form(P), cluster=form(DONOR))) == EXPECTED


@pytest.mark.parametrize(
    "ids",
    [
        NUMBER + 2**62,
        NUMBER / 7,
        [date.fromordinal(700_000 + number) for number in NUMBER],
        [(number // 10, str(number % 10)) for number in NUMBER],
        [number if row % 2 else str(number) for row, number in enumerate(NUMBER.tolist())],
        [NUMBER // 10, NUMBER % 10],
        np.c_[NUMBER // 10, NUMBER % 10],
        TABLE[["hospital", "donor"]],
    ],
)
def test_ids_of_any_type(ids):
    assert limits(ts.interval("auc", Y, P, cluster=ids)) == EXPECTED


def test_labels_in_any_coding():
    called = P >= 0.5
    expected = pytest.approx(f1_score(Y, called))
    for negative, positive in (("no", "yes"), (2, 1), (1, 2), (1, 0), (-1, 1)):
        y, pred = (np.where(column, positive, negative) for column in (Y, called))
        assert ts.interval("f1", y, pred, pos_label=positive).estimate == expected
        assert ts.interval("f1", y, P, pos_label=positive).estimate == expected
        assert ts.interval("accuracy", y, pred).estimate == pytest.approx(np.mean(called == Y))


def test_a_32_bit_prediction_at_the_threshold_is_positive():
    assert ts.interval("sensitivity", [1, 1, 0], np.float32([0.7, 0.7, 0.1]), threshold=0.7).estimate == 1


@pytest.mark.parametrize(
    ("metric", "before", "after"),
    [
        ("auc", {}, {"cluster": None}),
        ("auc", {"cluster": None}, {"cluster": None, "crossed": None, "time": TABLE["date"], "block": "month"}),
        ("auc", {"time": TABLE["date"], "block": "month"}, {"time": TABLE["date"], "block": "year"}),
        ("auc", {}, {"crossed": np.arange(len(Y)) % 5}),
        ("auc", {}, {"site": TABLE["hospital"]}),
        ("auc", {}, {"sample_weight": 1 + NUMBER % 3}),
        ("auc", {}, {"pos_label": 0}),
        ("auc", {}, {"unit": "cluster"}),
        ("auc", {}, {"unit": "cluster_mean"}),
        ("auc", {}, {"confidence_level": 0.9}),
        ("auc", {}, {"alternative": "greater"}),
        ("auc", {"alternative": "greater"}, {"alternative": "less"}),
        ("ppv", {}, {"threshold": 0.3}),
        ("ppv", {}, {"prevalence": 0.05}),
        ("log_loss", {}, {"clip": 0.05}),
        ("calibration_slope", {}, {"outcome": "continuous"}),
        *(("auc", {}, {"method": method}) for method in ("bootstrap", "percentile", "bca", "wald", "delong")),
        *(("ppv", {}, {"method": method}) for method in ("wilson", "exact")),
        ("auc", {"method": "bootstrap"}, {"method": "bootstrap", "rng": 1}),
        ("auc", {"method": "bootstrap"}, {"method": "bootstrap", "n_resamples": 500}),
    ],
)
def test_each_option_changes_the_result(metric, before, after):
    first, second = (ts.interval(metric, Y, P, **{"cluster": DONOR, "rng": 0, **each}) for each in (before, after))
    assert limits(first) != pytest.approx(limits(second), abs=1e-6)


def test_units_of_the_estimate():
    donors = TABLE.groupby("donor")[["y", "p"]]
    equal = roc_auc_score(Y, P, sample_weight=1 / donors.transform("size"))
    assert ts.interval("auc", Y, P, cluster=DONOR, unit="cluster").estimate == pytest.approx(equal)
    averaged = ts.interval("auc", Y, P, cluster=DONOR, unit="cluster_mean")
    assert limits(averaged) == pytest.approx(limits(ts.interval("auc", donors.mean()["y"], donors.mean()["p"])))


def test_bounds_keep_a_mean_in_range():
    scores = [10.0] * 9 + [4.0]
    assert ts.interval("mean", scores).high > 10 > ts.interval("mean", scores, bounds=(0, 10)).high
    assert ts.interval("mean", [10.0] * 20, bounds=(0, 10)).low == pytest.approx(8.389, abs=1e-3)  # Wilson, 20 of 20


def test_a_one_sided_limit_is_a_two_sided_one_at_twice_the_error():
    one, two = (
        ts.interval("ppv", Y, P, cluster=DONOR, alternative="greater"),
        ts.interval("ppv", Y, P, cluster=DONOR, confidence_level=0.9),
    )
    assert (one.low, one.high) == (pytest.approx(two.low), 1)


def test_non_inferiority_follows_the_good_direction():
    for metric, side in (("auc", "greater"), ("brier", "less")):
        limit = ts.compare(metric, Y, OTHER, P, cluster=DONOR, alternative=side)
        gap = abs(limit.low if side == "greater" else limit.high)
        assert ts.compare(metric, Y, OTHER, P, cluster=DONOR, noninferiority=gap * 1.01).significant
        assert not ts.compare(metric, Y, OTHER, P, cluster=DONOR, noninferiority=gap * 0.99).significant


def test_a_fresh_seed_is_recorded():
    found = ts.interval("auc", Y, P, method="bootstrap")
    assert ts.interval("auc", Y, P, method="bootstrap", rng=found.seed) == found


def test_a_result_converts_and_reads_well():
    found = ts.interval("auc", Y, P, cluster=DONOR)
    assert str(found).startswith(
        "The AUC was 0.800 (95% CI 0.738 to 0.851) in 1,198 rows (346 events) from 300 clusters."
    )
    record = json.loads(found.to_json())
    assert record == found.to_dict()
    assert record["effective_size"] == pytest.approx(1198 / (found.se / ts.interval("auc", Y, P).se) ** 2)
    assert ts.interval("mean", P, alternative="greater").to_dict()["high"] is None


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (("roc", Y, P), {}, "metric must be .*'auc'"),
        (("auc", Y), {}, "needs predictions"),
        (("mean", Y, P), {}, "one column"),
        (("auc", Y, P[1:]), {}, "y has 1,198 rows but pred has 1,197"),
        (("auc", [], []), {}, "no rows"),
        (("mean", [1.5]), {}, "two independent units"),
        (("auc", Y, np.c_[1 - P, P]), {}, "positive class's column"),
        (("auc", Y, np.where(Y, np.inf, P)), {}, "346 infinite values"),
        (("auc", Y, [*P[:-1], "high"]), {}, "'high' on row 1198, which is not a number"),
        (("auc", P, P), {}, "for a binary outcome, but y is continuous"),
        (("auc", Y * 0, P), {}, "no positive rows"),
        (("auc", TABLE["y"], TABLE["p"].sort_values()), {}, "different orders"),
        (("recall", NUMBER % 3, NUMBER % 3), {}, "macro_recall"),
        (("brier", Y, 100 * P), {}, "needs probabilities"),
        (("ppv", Y, 100 * P), {}, "Give threshold"),
        (("ppv", Y, P), {"threshold": 30}, "give 0.3"),
        (("ppv", Y, P), {"threshold": 1}, "no rows called positive"),
        (("ppv", Y, P), {"pos_label": "case"}, "labels 0 and 1"),
        (("f1", np.where(Y, "a", "b"), np.where(Y, "c", "b")), {"pos_label": "a"}, "that the outcome lacks: 'c'"),
        (("mse", Y, P), {"threshold": 0.5}, "threshold is for a binary outcome"),
        (("mean", P), {"bounds": (0, 0.5)}, "258 values outside"),
        (("mean", P), {"bounds": (1, math.nan)}, "low then high"),
        (("auc", Y, P), {"cluster": "donor"}, "not the name"),
        (("auc", Y, P), {"clusters": DONOR}, "Did you mean 'cluster'"),
        (("auc", Y, P), {"crossed": DONOR}, "second grouping"),
        (("auc", Y, P), {"unit": "cluster"}, "needs clusters"),
        (("auc", Y, P), {"unit": "cluster_mean", "cluster": TABLE["hospital"]}, "varies within 4 clusters"),
        (("auc", Y, P), {"time": TABLE["date"]}, "go together"),
        (("auc", Y, P), {"time": ["1/2/2024"] * len(Y), "block": "day"}, "day, month or year is first"),
        (("auc", Y, P), {"sample_weight": P - 0.5}, "940 negative values"),
        (("auc", Y, P), {"confidence_level": 95}, "give 0.95"),
        (("auc", Y, P), {"method": "wilson"}, "one proportion"),
        (("brier", Y, P), {"method": "delong"}, "is for auc"),
        (("auc", Y, P), {"n_resamples": 10**9}, "at most 1,000,000"),
        (("auc", Y, P), {"rng": -1}, "rng must be"),
    ],
)
def test_bad_input_names_the_cause(arguments, options, message):
    with pytest.raises(ts.InputError, match=message):
        ts.interval(*arguments, **options)


def test_unnamed_class_columns_are_never_matched_in_silence():
    grades, table = ["low", "mid", "high"] * 10, np.tile(np.eye(3), (10, 1))
    assert "taken in sorted order" in ts.interval("accuracy", grades, table).notes[0]
    ordered = pd.Categorical(grades, ["low", "mid", "high"])
    with pytest.raises(ts.InputError, match="could follow the categories"):
        ts.interval("accuracy", ordered, table)
    assert ts.interval("accuracy", ordered, table, labels=["low", "mid", "high"]).estimate == 1


def test_times_in_several_zones_are_put_on_one_clock():
    days = np.datetime64("2024-01-01") + NUMBER % 40
    zoned = [f"{day}T{'12:00+02:00' if row % 2 else '05:00-05:00'}" for row, day in enumerate(days)]
    found, expected = (ts.interval("auc", Y, P, time=time, block="day") for time in (zoned, days))
    assert limits(found) == pytest.approx(limits(expected))


def test_a_result_shows_its_sentence_at_the_prompt():
    assert repr(ts.interval("auc", Y, P)).startswith(f"The AUC was {roc_auc_score(Y, P):.3f}")


def test_two_columns_with_one_name_each_have_their_missing_rows_left_out():
    table = ts.example()
    ids = [table[name].mask(table.index == row).rename("id") for row, name in enumerate(["hospital", "donor"])]
    found = ts.interval("auc", table["y"], table["p"], cluster=ids, nan_policy="omit")
    assert (found.dropped, found.rows) == (2, len(table) - 2)
