"""Audits of splits with planted faults. Expected counts come from pandas or from the construction."""

import json

import numpy as np
import pandas as pd
import pytest

from testsize import InputError
from testsize.splitting import audit, split


@pytest.fixture
def clean(cohort):
    return cohort.assign(partition=split(cohort, cluster="donor", y="y", rng=0).partition)


def measurements(rows=200):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"a": random.normal(size=rows), "y": random.integers(0, 2, rows)})
    return table.assign(partition=np.where(np.arange(rows) < 0.8 * rows, "train", "test"))


def with_copies(table, count):
    return pd.concat([table, table[:count].assign(partition="test")], ignore_index=True)


def test_a_clean_split_passes_and_is_counted(clean):
    found = audit(clean, partition="partition", cluster="donor", site="hospital", y="y", id="aliquot")
    assert found.ok and not found.warnings
    for name, rows in clean.groupby("partition"):
        part = found.parts[name]
        assert (part.rows, part.clusters, part.events) == (len(rows), rows["donor"].nunique(), rows["y"].sum())
    assert "No leak found" in str(found)


@pytest.mark.parametrize("option", ["cluster", "together"])
def test_a_split_by_row_leaks_donors(cohort, option):
    table = cohort.assign(partition=np.where(np.arange(len(cohort)) % 5, "train", "test"))
    both = table.groupby("donor")["partition"].transform("nunique") > 1
    found = audit(table, **{option: "donor"})
    (leak,) = found.leaks
    assert not found.ok
    assert (leak.kind, leak.count, leak.rows) == ("cluster", table["donor"][both].nunique(), both.sum())
    assert "would go unnoticed" in audit(table).notes[0]


def test_shared_sites_leak_only_when_they_are_to_stay_whole(clean):
    assert audit(clean, site="hospital").ok
    assert not audit(clean, together="hospital").ok


def test_training_and_validation_must_not_share_either_but_excluded_rows_may():
    def ok(second):
        return audit({"donor": list("aab"), "partition": ["train", second, "test"]}, cluster="donor").ok

    assert (ok("validation"), ok("excluded"), ok(" Train")) == (False, True, True)


@pytest.mark.parametrize("count", [1, 30])
def test_duplicated_rows(count):
    (leak,) = audit(with_copies(measurements(), count)).leaks
    assert (leak.kind, leak.count, leak.rows, leak.examples[0]) == ("duplicate", count, 2 * count, "rows 1 and 201")


def test_a_copy_is_found_under_a_new_id_and_a_new_donor():
    table = with_copies(measurements(), 2).assign(row=range(202), donor=np.arange(202) // 2)
    for found in (audit(table.drop(columns="donor")), audit(table, id="row", cluster="donor")):
        assert [(leak.kind, leak.count) for leak in found.leaks] == [("duplicate", 2)]


def test_predictions_for_the_test_rows_do_not_hide_a_copy():
    table = with_copies(measurements(), 1)
    assert not audit(table.assign(p=table["a"].where(table["partition"] == "test") / 9)).ok


def test_many_copies_stand_out_even_in_rounded_data():
    table = measurements().assign(a=lambda rows: rows["a"].round(2), age=np.random.default_rng(1).integers(20, 80, 200))
    assert not audit(with_copies(table, 25)).ok


def test_rows_equal_by_chance_are_a_warning_unless_the_columns_are_named():
    table = measurements().assign(a=lambda rows: rows["a"].round())
    found = audit(table)
    assert found.ok and "can be chance" in found.warnings[0]
    assert not audit(table, duplicates=["a", "y"]).ok
    assert not audit(table.assign(row=range(200))).warnings


def test_a_row_id_on_both_sides():
    table = {"row": [1, 2, 3, 1], "a": [0.1, 0.2, 0.3, 0.4], "partition": ["train"] * 3 + ["test"]}
    assert [leak.kind for leak in audit(table, id="row").leaks] == ["id"]
    assert audit(table).ok


def test_time_order_and_gap():
    def kinds(days, labels=("train", "train", "test", "test"), **options):
        dates = pd.Timestamp("2023-01-01") + pd.to_timedelta(days, "D")
        found = audit({"date": dates, "row": range(4), "partition": labels}, time="date", **options)
        return [(leak.kind, leak.count) for leak in found.leaks] or found.warnings

    assert kinds([0, 1, 5, 6]) == kinds([0, 1, 5, 6], gap=3) == []
    assert kinds([0, 1, 5, 6], gap=4) == [("gap", 1)]
    assert kinds([0, 9, 5, 6]) == [("time", 1)]
    assert kinds([2, 1, 5, 6], ("train", "val", "test", "test")) == [("time", 1)]
    assert kinds([0, 9, 5, 6], ("train", "val", "test", "test")) == [("time", 1)]
    assert "order is unknown" in kinds([0, 5, 5, 6])[0]


def test_missing_classes_and_subgroups_are_information():
    table = {"y": [0, 1, 0, 0], "sex": list("fmff"), "row": range(4), "partition": ["train", "train", "test", "test"]}
    found = audit(table, y="y", by="sex")
    assert found.ok
    assert found.absent == {"y": ["1"], "sex": ["m"]}
    assert "The test set has no rows where 'sex' is 'm'." in found.warnings


def test_differences_from_development_by_hand():
    table = {
        "y": ["no", "no", "no", "yes", "yes", "yes", "no", "yes"],
        "age": [20, 30, 40, 50, 40, 60, 80, None],
        "ward": list("aabbaccc"),
        "partition": ["train"] * 4 + ["test"] * 4,
    }
    found = audit(table, y="y", pos_label="no")
    y, age, ward = found.development
    assert found.ok
    assert (y.level, y.test, y.other, found.parts["test"].events) == ("no", 0.25, 0.75, 1)
    assert (age.test, age.other, age.missing_test, age.missing_other, age.outside_test) == (60, 35, 0.25, 0, 2)
    assert age.difference == pytest.approx(25 / np.sqrt((800 / 3 + 125) / 2))
    assert (ward.level, ward.test, ward.other, ward.outside_test) == ("c", 0.75, 0, 3)
    assert [shift.column for shift in audit(table, covariates="ward").development] == ["ward"]


def test_differences_from_deployment(clean):
    sample = clean[["y", "p", "hospital"]].assign(p=clean["p"] + 0.5, y=clean["y"].astype(float))
    sample.loc[:99, "hospital"] = "Harbour"
    sample.loc[:9, "p"] = np.nan
    found = audit(clean, cluster="donor", y="y", by="hospital", deployment=sample)
    y, hospital, p = found.deployment
    assert found.ok
    assert (y.other, y.outside_other) == (pytest.approx(clean["y"].mean()), 0)
    assert (hospital.outside_other, found.absent) == (100, {"hospital": ["Harbour"]})
    assert p.outside_other == (sample["p"] > clean.query("partition == 'train'")["p"].max()).sum()
    assert p.missing_other == pytest.approx(10 / len(sample))
    assert any("lacks" in note and "'sex'" in note for note in found.notes)
    assert json.loads(found.to_json())["deployment"][2]["column"] == "p"
    assert "against deployment" in str(found)


def test_letter_case_is_no_difference(clean):
    expected = audit(clean, cluster="donor", by="hospital", deployment=clean)
    typed = clean.assign(sex=clean["sex"].astype(str).mask(clean["partition"] == "test", clean["sex"].str.upper()))
    found = audit(
        typed, cluster="donor", by="hospital", deployment=typed.assign(hospital=typed["hospital"].str.lower())
    )
    assert not found.absent
    for one, other in zip(
        found.development + found.deployment, expected.development + expected.deployment, strict=True
    ):
        assert (one.column, one.difference, one.outside_test) == (other.column, other.difference, other.outside_test)


def test_genotypes_and_declared_categories_keep_their_case():
    table = {
        "genotype": ["AA", "AA", "AA", "Aa", "Aa", "aa"],
        "grade": pd.Categorical(["a", "b", "a", "A", "A", "b"]),
        "partition": ["train"] * 3 + ["test"] * 3,
    }
    assert [shift.outside_test for shift in audit(table).development] == [3, 2]


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%Y-%m-%dT%H:%M", "%d/%m/%Y", "%d %b %Y"])
def test_dates_as_text_are_not_levels(clean, spelling):
    few = clean.head(200)
    found = audit(few.assign(date=pd.to_datetime(few["date"]).dt.strftime(spelling)), cluster="donor")
    assert found.development == audit(few, cluster="donor").development
    assert "date" not in [shift.column for shift in found.development]


def test_text_is_compared_alike_in_any_type(clean):
    wards = pd.Series(np.array(["a", "c", "b", None])[np.arange(len(clean)) % 4], dtype=object)
    found = [audit(clean.assign(ward=wards.astype(kind)), covariates="ward") for kind in (object, "string", "category")]
    assert found[0].development == found[1].development == found[2].development
    assert found[0].development[0].missing_test == pytest.approx(wards[clean["partition"] == "test"].isna().mean())


def test_any_labels_will_do(clean):
    expected = audit(clean, cluster="donor", y="y").development
    is_test = clean["partition"] == "test"
    for labels, test in [(is_test, True), (is_test * 2, "2"), (is_test.map({True: "Holdout", False: "fit"}), None)]:
        assert audit(clean.assign(partition=labels), cluster="donor", y="y", test=test).development == expected
    folds = audit(clean, partition=np.arange(len(clean)) % 5, cluster="donor")
    assert not folds.ok and not folds.test and len(folds.parts) == 5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"partition": "part"}, "which the table lacks"),
        ({"partition": "aliquot"}, "the limit is 200"),
        ({"partition": ["train", "test"]}, "2 labels for 1,198 rows"),
        ({"partition": ["train"] * 1198}, "nothing to compare"),
        ({"partition": ["train", None] * 599}, "599 missing values"),
        ({"test": "final"}, "the partitions are 'test' and 'train'"),
        ({"partition": "y", "time": "date"}, "give its label as test"),
        ({"gap": 1}, "gap needs time"),
        ({"deployment": {"other": [1]}}, "none of the columns"),
    ],
)
def test_bad_audits(clean, options, message):
    with pytest.raises(InputError, match=message):
        audit(clean, **options)
