"""One row for each model, item and sample. Expected values come from the same results as a wide table."""

import numpy as np
import pandas as pd
import pytest

import testsize as ts

LONG = {"model": "model", "item": "item"}


@pytest.fixture(scope="module")
def wide():
    table = ts.example().assign(item=lambda rows: [f"q{number}" for number in range(len(rows))])
    return table.assign(
        **{name: ((table[pred] > 0.5) == table["y"]) * 1 for name, pred in (("a", "p"), ("b", "p_simple"))}
    )


def melted(wide, columns=("a", "b")):
    kept = ["item", "donor", "hospital", "sex", "y"]
    return wide.melt(kept, list(columns), "model", "value")


def numbers(report):
    frame = report.to_frame().sort_values(["model", "claim", "table", "group", "metric"])
    return pytest.approx(frame[["estimate", "low", "high"]].to_numpy(float), rel=1e-6, nan_ok=True)


def same(first, second):
    return numbers(first).expected == numbers(second)


def test_scores_in_any_row_order_equal_the_wide_table(wide):
    options = {"cluster": "donor", "site": "hospital", "by": "sex", "baseline": "b"}
    report = ts.evaluate(melted(wide).sample(frac=1, random_state=0), y="value", **LONG, **options)
    assert same(report, ts.evaluate(wide, y=["a", "b"], **options))
    assert (report.rows, report.scored.rows) == (len(wide), 2 * len(wide))


def test_predictions_equal_the_wide_table(wide):
    long = melted(wide, ["p", "p_simple"]).sample(frac=1, random_state=0)
    options = {"y": "y", "cluster": "donor", "baseline": "p"}
    assert same(
        ts.evaluate(long, pred="value", **LONG, **options), ts.evaluate(wide, pred=["p", "p_simple"], **options)
    )


def test_class_probabilities_equal_the_wide_table(wide):
    long = melted(wide, ["p", "p_simple"]).assign(rest=lambda rows: 1 - rows["value"])
    options = {"y": "y", "cluster": "donor", "metrics": "log_loss", "outcome": "multiclass"}
    found = ts.evaluate(long, pred={0: "rest", 1: "value"}, **LONG, **options).models["p_simple"].metrics["log_loss"]
    assert found.se == pytest.approx(ts.interval("log_loss", wide["y"], wide["p_simple"], cluster=wide["donor"]).se)


@pytest.mark.parametrize("cluster", [None, "item", "donor"])
def test_copies_of_a_sample_are_no_new_evidence(wide, cluster):
    once = melted(wide)
    copied = once.loc[once.index.repeat(1 + once.index % 4)]
    reports = [ts.evaluate(table, y="value", cluster=cluster, **LONG) for table in (once, copied)]
    assert same(*reports)
    assert "1 to 4 samples a model" in " ".join(reports[1].notes)


def test_samples_are_averaged_within_an_item(wide):
    long = melted(wide)
    found = ts.evaluate(long.drop(columns="model"), y="value", item="item", cluster=None)["mean"]
    expected = ts.interval("mean", (wide["a"] + wide["b"]) / 2, bounds=(0, 1))
    assert (found.low, found.high, found.clusters) == pytest.approx((expected.low, expected.high, len(wide)))


def test_repeated_predictions_are_one_cluster_and_are_not_averaged(wide):
    sampled = melted(wide, ["p", "p_simple"]).assign(model="sampled")
    long = pd.concat([sampled, melted(wide, ["p"]), sampled[sampled["item"] == "q0"]])
    report = ts.evaluate(long, y="y", pred="value", cluster=None, metrics="brier", **LONG)
    losses = ((wide["y"] - wide["p"]) ** 2 + (wide["y"] - wide["p_simple"]) ** 2) / 2
    assert (report["brier"].estimate, report["brier"].se) == pytest.approx((losses.mean(), losses.sem()))
    assert "each 'item' as one unit" in report.statements[report.claim]
    with pytest.raises(ts.InputError, match="different numbers of samples for 1 item: 'q0' has 3 and 4"):
        ts.evaluate(pd.concat([long, *[melted(wide, ["p"])[:1]] * 2]), y="y", pred="value", cluster=None, **LONG)


def test_lacking_items_are_an_error_with_the_counts(wide):
    long = melted(wide).drop([0, 1, 2, len(wide) + 7])
    with pytest.raises(ts.InputError, match="Of the 1,198 items in item, 'a' lacks 3 and 'b' lacks 1"):
        ts.evaluate(long, y="value", cluster="donor", **LONG)
    report = ts.evaluate(long, y="value", cluster="donor", nan_policy="omit", **LONG)
    assert same(report, ts.evaluate(wide.drop([0, 1, 2, 7]), y=["a", "b"], cluster="donor"))
    assert report.dropped == 4
    assert "the 1,194 items that every model has" in report.warnings[0]


def test_a_missing_score_drops_its_item_for_every_model(wide):
    long = melted(wide).assign(value=lambda rows: rows["value"].mask(rows.index == 5))
    with pytest.raises(ts.InputError, match="1 missing value"):
        ts.evaluate(long, y="value", cluster="donor", **LONG)
    report = ts.evaluate(long, y="value", cluster="donor", nan_policy="omit", **LONG)
    assert same(report, ts.evaluate(wide.drop(5), y=["a", "b"], cluster="donor"))


def test_a_model_with_no_scores_does_not_vanish(wide):
    with pytest.raises(ts.InputError, match="No row of 'b' in model"):
        ts.evaluate(melted(wide.assign(b=np.nan)), y="value", cluster="donor", nan_policy="omit", **LONG)


def test_a_model_that_is_never_right_still_reads_as_marks():
    long = {"model": list("aaabbb"), "item": [1, 2, 3] * 2, "mark": list("CCIINI")}
    report = ts.evaluate(long, y="mark", pos_label="C", cluster=None, **LONG)
    assert [each.estimate for each in report.ranking] == pytest.approx([2 / 3, 0])


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"item": None}, "name the column of their ids as item"),
        ({}, {"item": "model"}, "both model and item"),
        ({}, {"model": "item", "item": "donor"}, "limit is 500 models"),
        ({}, {"y": ["value", "y"]}, "one column"),
        ({}, {"item": "donor", "cluster": "item"}, "same in all of an item's rows"),
        ({}, {"model": None}, "differ in 'model'.*model=.model"),
        ({"item": np.arange(2396)}, {}, "No item has every model"),
        ({"y": np.arange(2396) // 1198}, {"y": "y", "pred": "value"}, "y must be the same.*1,198 items"),
        ({"task": lambda rows: rows["item"]}, {"item": "donor"}, r"item=\[.task., .donor.\]"),
    ],
)
def test_what_cannot_be_joined_is_refused(wide, change, options, message):
    with pytest.raises(ts.InputError, match=message):
        ts.evaluate(melted(wide).assign(**change), **{"y": "value", "cluster": "donor", **LONG, **options})


def test_the_order_of_the_rows_excuses_no_model_from_a_gate(wide):
    long, options = (
        melted(wide.assign(b=wide["sex"] == "none").astype({"b": int})),
        {"y": "value", "cluster": "donor", **LONG},
    )
    assert [ts.evaluate(rows, require="mean>=0.6", **options).passed for rows in (long, long[::-1])] == [False, False]
    assert ts.evaluate(long, require="mean>=0.6", baseline="b", **options).passed
    for test in ({"require": "mean difference>=0"}, {"noninferiority": 0.1, "better": "higher"}):
        with pytest.raises(ts.InputError, match='as in baseline="b"'):
            ts.evaluate(long, **test, **options)


def test_a_locked_test_set_can_be_long(wide, tmp_path):
    split = ts.split(wide, cluster="donor", y="y", id="item", test=0.3, rng=0)
    split.manifest.save(path := tmp_path / "manifest.json")
    long = melted(wide[np.asarray(split.partition) == "test"], ["p", "p_simple"])
    options = {"y": "y", "pred": "value", "cluster": "donor", "metrics": "auc", "baseline": "p", "manifest": path}
    assert ts.evaluate(long, **LONG, **options).look.number == 1
    assert not ts.evaluate(long[::-1], **LONG, **options).look.development_data
    assert ts.evaluate(
        long.assign(value=long["value"].mask(long.index == len(long) - 1, 0.5)), **LONG, **options
    ).look.development_data
    with pytest.raises(ts.InputError, match="test rows"):
        ts.evaluate(long[long["item"] != long["item"][0]], **LONG, **options)
