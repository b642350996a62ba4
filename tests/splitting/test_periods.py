"""Future periods. Expected labels are worked out by hand."""

import datetime

import numpy as np
import pandas as pd
import pytest

from testsize import InputError
from testsize.splitting import audit, split

YEARS = pd.DataFrame({"year": np.repeat(range(2018, 2024), 500)})
VISITS = {"donor": list("aabbccdd"), "year": [2018, 2019, 2019, 2023, 2023, 2024, 2020, 2022]}


@pytest.mark.parametrize("size", [{"cutoff": 2023}, {"test_rows": 500}, {"test": 1 / 6}, {"test": 0.2}])
def test_2023_held_out_gives_2500_and_500(size):
    parts = split(YEARS, time="year", **size)
    assert parts.partition.value_counts().to_dict() == {"train": 2500, "test": 500}
    assert set(YEARS["year"][parts.test]) == {2023}
    assert (parts.claim, parts.rng) == ("future", None)
    assert bool(parts.warnings) == (size == {"test": 0.2})


@pytest.mark.parametrize("size", [{"validation_cutoff": 2021}, {"validation_rows": 500}])
def test_a_gap_comes_before_each_held_out_period(size):
    partition = split(YEARS, time="year", cutoff=2023, gap=1, **size).partition
    labels = partition.groupby(YEARS["year"]).agg(set).tolist()
    assert labels == [{"train"}, {"train"}, {"excluded"}, {"validation"}, {"excluded"}, {"test"}]


@pytest.mark.parametrize(
    ("spanning", "labels", "rule"),
    [
        (None, ["train", "excluded"], "stays in development"),
        ("train", ["train", "excluded"], "stays in development"),
        ("test", ["excluded", "test"], "earlier rows are excluded"),
        ("exclude", ["excluded", "excluded"], "excluded altogether"),
        ("both", ["train", "test"], "on both sides"),
    ],
)
def test_the_rule_for_a_donor_who_spans_the_cutoff(spanning, labels, rule):
    parts = split(VISITS, cluster="donor", time="year", cutoff=2023, spanning=spanning)
    assert parts.partition.tolist() == ["train", "train", *labels, "test", "test", "train", "train"]
    assert rule in parts.statement
    assert audit(VISITS, partition=parts.partition, cluster="donor", time="year").ok == (spanning != "both")


DAYS = pd.Series(pd.date_range("2022-12-22", periods=20))


@pytest.mark.parametrize(
    "dates",
    [
        DAYS,
        DAYS.dt.date,
        DAYS.astype("str"),
        DAYS.astype("category"),
        DAYS.dt.to_period("D"),
        DAYS.dt.tz_localize("Asia/Tokyo"),
        DAYS.astype("datetime64[s]"),
    ],
)
@pytest.mark.parametrize(
    ("cutoff", "gap"), [("2023-01-01", 3), (2023, "3 days"), (datetime.date(2023, 1, 1), datetime.timedelta(hours=72))]
)
def test_dates_in_any_form(dates, cutoff, gap):
    partition = split({"date": dates}, time="date", cutoff=cutoff, gap=gap).partition
    assert partition.tolist() == ["train"] * 7 + ["excluded"] * 3 + ["test"] * 10


def test_a_plan_takes_the_latest_cutoff_that_meets_it(cohort):
    plan = {"metric": "auc", "rows": 100, "clusters": 30, "events": 50}
    test = cohort[split(cohort, cluster="donor", y="y", time="date", test=plan).test]
    assert test["y"].sum() >= 50 > test["y"][test["date"] > test["date"].min()].sum()
    with pytest.raises(InputError, match="this test set has only"):
        split(cohort, cluster="donor", y="y", time="date", test=plan, cutoff="2024-12-01")


def test_a_cutoff_must_leave_every_row_that_a_plan_needs():
    assert split(YEARS, time="year", cutoff=2023, test={"metric": "mean", "rows": 500}).test.sum() == 500
    with pytest.raises(InputError, match="501"):
        split(YEARS, time="year", cutoff=2023, test={"metric": "mean", "rows": 501})


def test_a_count_of_clusters(cohort):
    assert cohort["donor"][split(cohort, cluster="donor", time="date", test_clusters=40).test].nunique() == 40


def test_stratify_is_not_ignored_in_silence(cohort):
    plain, stratified = split(cohort, time="date"), split(cohort, time="date", stratify="y")
    assert np.array_equal(stratified.test, plain.test) and len(stratified.warnings) == len(plain.warnings) + 1
    assert "counted but not balanced" in stratified.warnings[-1]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (YEARS, {"cutoff": 2030}, "no rows to hold out. 'year' runs from 2018 to 2023"),
        (YEARS, {"cutoff": 2019, "gap": 1}, "no rows to train on"),
        (YEARS, {"cutoff": 2023, "test": 0.2}, "Give one of them"),
        (YEARS, {"cutoff": "2023-01-01"}, "like 'year', must be a finite number"),
        (YEARS, {"test": 0.02}, "nearest test set found has 500 rows"),
        (YEARS, {"spanning": "test"}, "needs cluster"),
        ({"year": [1, 2, 1, 2], "donor": list("aabb")}, {"cluster": "donor"}, 'spanning="both"'),
        ({"year": ["01/02/2023", "02/03/2023"]}, {}, "day, month or year is first"),
        ({"year": [1, None, 2]}, {}, "1 missing value"),
        ({"year": DAYS}, {"gap": "6m"}, "give them in days"),
        ({"year": DAYS}, {"gap": "6 months"}, "give them in days"),
        ({"year": DAYS}, {"cutoff": "01/02/2023"}, "a date such as"),
    ],
)
def test_impossible_periods(table, options, message):
    with pytest.raises(InputError, match=message):
        split(table, time="year", **options)
