"""`split`, `audit` and the lock read a column as the file reader does. Expected splits are those of the clean table."""

import io
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from click.testing import CliRunner

import testsize as ts
from testsize import InputError
from testsize.cli import main
from testsize.splitting import audit, split


def run(*arguments):
    result = CliRunner().invoke(main, [*map(str, arguments), "--json"], catch_exceptions=False)
    return json.loads(result.stdout) if result.stdout else result.stderr


def labels(table, **options):
    return split(table, rng=5, **options).partition.tolist()


def test_a_file_with_semicolons_gives_the_same_split(inputs, tmp_path):
    written = []
    for name in ("individuals.csv", "individuals_semicolon.csv"):
        run("split", inputs / name, "--rng", 5, "-o", tmp_path / name)
        written.append(ts.read_table(tmp_path / name)["partition"].tolist())
    assert written[0] == written[1] == labels(pd.read_csv(inputs / "individuals.csv"))


@pytest.mark.parametrize(
    "spell",
    [
        lambda value: f"{value:.3f}",
        lambda value: f"{value:g}".replace(".", ","),
        lambda value: f"{1000 * value:,.0f}",
        lambda value: f" {value - 20:.3f}%",
    ],
)
def test_numbers_left_as_text_give_the_same_split(inputs, spell):
    table = pd.read_csv(inputs / "individuals.csv")
    table = pd.concat([table, table[:30]], ignore_index=True)  # copies, which must stay together
    assert labels(table.assign(crp=table["crp"].map(spell))) == labels(table)


def some_of(column, change):
    return column.astype(object).mask(column.index % 3 == 1, column.map(change))


def test_ids_and_labels_however_they_were_typed(cohort):
    table = cohort.assign(donor=cohort["donor"].astype(str), sick=cohort["y"].map({0: "no", 1: "yes"}))
    options = {"cluster": "donor", "y": "sick", "pos_label": "yes"}
    expected = labels(table, **options)
    spaced = table.assign(donor=some_of(table["donor"], "{} ".format), sick=some_of(table["sick"], str.title))
    assert labels(spaced, **options) == expected
    assert split(spaced, **options).levels["sick"].keys() == {"no", "yes"}
    assert sum(part.events for part in split(spaced, **options).parts.values()) == cohort["y"].sum()

    cased = table.assign(donor=some_of(table["donor"], str.lower))
    for call in (split, lambda rows, **more: audit(rows, partition=expected, **more)):
        with pytest.raises(InputError, match='lookalikes="same"'):
            call(cased, **options)
        for meaning, count in (("same", 300), ("distinct", cased["donor"].nunique())):
            assert sum(part.clusters for part in call(cased, **options, lookalikes=meaning).parts.values()) == count

    numbers = table["donor"].str[1:].astype(int)
    assert labels(table.assign(donor=some_of(numbers, str)), **options) == expected


def test_long_ids_big_endian_ids_and_an_index(cohort):
    numbers = cohort["donor"].astype(str).str[1:].astype(int).to_numpy()
    expected = labels(cohort, cluster="donor")
    assert labels({"donor": numbers.astype(">i8")}, cluster="donor") == expected
    assert labels(pa.table({"donor": numbers + 10**17}), cluster="donor") == expected
    assert labels(cohort.set_index("donor"), cluster="donor") == expected
    with pytest.raises(InputError, match="1 missing value"):
        split(pa.table({"donor": [None, *(numbers[1:] + 10**17).tolist()]}), cluster="donor")
    with pytest.raises(InputError, match="rounded"):
        split({"donor": numbers + 1e17}, cluster="donor")


def test_na_and_decimal_are_the_users_to_settle():
    table = {"site": ["NA", "UK", "US", "FR"] * 5, "east": [f"{x},000" for x in range(1, 21)], "north": [0] * 20}
    assert sum(part.clusters for part in split(table, cluster="site", test=0.25, na="text").parts.values()) == 4
    with pytest.raises(InputError, match="5 missing values"):
        split(table, cluster="site", na="missing")
    region = {"coordinates": ["east", "north"], "block_size": 2, "buffer": 0}
    with pytest.raises(InputError, match="decimal="):
        split(table, **region)
    assert labels(table, **region, decimal=",") == labels(table | {"east": range(1, 21)}, **region)


@pytest.mark.parametrize(
    ("spell", "options"),
    [
        (lambda dates: dates.strftime("%Y%m%d").astype(int), {"cutoff": 20240701}),
        (lambda dates: dates.strftime("%Y%m%d").astype(float), {"cutoff": 20240701.0}),
        (lambda dates: dates.strftime("%Y%m%d"), {"cutoff": "2024-07-01"}),
        (lambda dates: dates.strftime("%d.%m.%Y"), {"cutoff": "2024-07-01"}),
        (lambda dates: dates.strftime("%d/%m/%Y"), {"cutoff": "01/07/2024", "date_format": "%d/%m/%Y"}),
    ],
)
def test_a_gap_counts_days_however_the_dates_are_written(spell, options):
    dates = pd.date_range("2024-01-01", periods=300)
    expected = np.select([dates >= "2024-07-01", dates >= "2024-06-01"], ["test", "excluded"], "train").tolist()
    assert labels({"day": spell(dates)}, time="day", gap=30, **options) == expected
    assert audit({"day": spell(dates), "partition": expected}, time="day", gap=30).ok
    assert not audit({"day": spell(dates), "partition": expected}, time="day", gap=31).ok


def test_the_command_and_the_function_agree_on_compact_dates(tmp_path):
    table = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=300).strftime("%Y%m%d").astype(int)})
    table.to_csv(tmp_path / "days.csv", index=False)
    found = run("split", tmp_path / "days.csv", "--time", "day", "--cutoff", 20240701, "--gap", 30)
    assert found["parts"] == split(table, time="day", cutoff=20240701, gap=30).to_dict()["parts"]


def test_a_year_alone_is_not_taken_for_its_first_day(inputs, tmp_path):
    columns, output = ["--cluster", "patient", "--time", "date"], tmp_path / "parts.csv"
    found = run("split", inputs / "year_only_dates.csv", *columns, "--cutoff", "2021-08-01", "-o", output)
    table = pd.read_csv(output, dtype=str)
    assert set(table["partition"][table["date"] == "2021"]) == {"excluded"}
    assert any("too coarse" in warning for warning in found["warnings"])
    assert run("audit", output, *columns)["ok"]
    table.assign(partition=table["partition"].mask(table["date"] == "2021", "train")).to_csv(output, index=False)
    assert "too coarse" in run("audit", output, *columns)


@pytest.mark.parametrize("seed", range(12))
def test_no_day_that_a_coarse_date_could_be_makes_a_leak(seed):
    random = np.random.default_rng(seed)
    person = np.repeat(np.arange(200), 2)
    days = pd.Timestamp("2019-01-01") + pd.to_timedelta(7 * person + random.integers(0, 40, 400), "D")
    widths = random.choice([10, 7, 4], 400, p=[0.7, 0.2, 0.1])
    table = pd.DataFrame({"person": person, "true": days})
    table["date"] = [str(day)[:width] for day, width in zip(days, widths, strict=True)]
    gap, spanning = [0, 20][seed % 2], ["train", "test", "exclude"][seed % 3]
    parts = split(table, cluster="person", time="date", gap=gap, spanning=spanning, validation=0.2, folds=2)
    for column in ("true", "date"):
        assert audit(table, partition=parts.partition, cluster="person", time=column, gap=gap).ok
    developed = days[parts.development]
    for trained, held in parts.cv.split():
        assert (developed[held].min() - developed[trained].max()).days > gap


def test_a_year_among_compact_dates_is_no_small_number():
    options = {"time": "day", "cutoff": 20210801}
    assert labels({"day": [20210105, 2021, 2020, 20210901]}, **options) == ["train", "excluded", "train", "test"]
    for partial in (202109, 20210900):
        with pytest.raises(InputError, match="not a date"):
            split({"day": [20210105, partial, 20210901]}, **options)


def test_a_coarse_date_that_is_plainly_late_is_a_leak():
    assert not audit({"date": ["2022", "2021-05-03"], "partition": ["train", "test"]}, time="date").ok
    assert audit({"date": ["2020", "2021-05"], "partition": ["train", "test"]}, time="date").ok
    with pytest.raises(InputError, match="row 2 could be from 2021-05-01 to 2021-05-31"):
        audit({"date": ["2021-05-09", "2021-05"], "partition": ["train", "test"]}, time="date")


def test_cv_and_train_are_both_development(inputs):
    found = run("audit", inputs / "train_cv_test.csv", "--cluster", "subjectId", "--id", "rowId")
    assert (found["ok"], found["complete"], found["test"]) == (True, True, ["Test"])
    assert list(found["parts"]) == ["CV", "Train", "Test"]


@pytest.mark.parametrize(
    ("first", "second", "ok"),
    [("train", "OOF", True), ("Training", "cross-validation", True), ("cv1", "cv2", False), ("train", "dev", False)],
)
def test_which_partitions_may_share_a_donor(first, second, ok):
    assert audit({"donor": list("aab"), "subset": [first, second, "test"]}, cluster="donor").ok == ok
    assert not audit({"donor": list("baa"), "subset": [first, second, "test"]}, cluster="donor").ok


def test_dev_beside_val_is_what_built_the_model():
    assert audit({"x": [1, 2], "partition": ["dev", "val"]}).test == ["val"]


def test_the_outer_of_two_nested_levels_is_the_unit():
    table = pd.DataFrame({"passage": np.arange(240) // 24, "question": np.arange(240) // 2})
    parts = split(table, cluster=["passage", "question"], rng=0)
    assert 'cluster="passage"' in parts.drawbacks[0]
    found = audit(table, partition=parts.partition, cluster=["passage", "question"])
    assert not found.complete and "'passage'" in found.verdict and 'cluster="passage"' in found.warnings[0]
    assert not split(table.assign(question=table["question"] % 12), cluster=["passage", "question"]).drawbacks
    assert not split(table.rename(columns={"passage": "site"}), cluster=["site", "question"]).drawbacks


@pytest.mark.parametrize("coding", [{0: "F", 1: "T"}, {0: "no", 1: "yes"}, {0: "0,0", 1: "1,0"}])
def test_a_lock_holds_from_python_to_a_file_and_back(cohort, tmp_path, coding):
    table = cohort.assign(y=cohort["y"].map(coding), donor=some_of(cohort["donor"].astype(str), "{} ".format))
    parts = split(table, id="aliquot", cluster="donor", y="y", rng=0)
    data = table[parts.test].to_csv(index=False).encode()
    for back in (table[parts.test], ts.read_table(io.BytesIO(data), ids=["aliquot", "donor"], columns="y")):
        parts.manifest.check_rows(back)
        with pytest.raises(InputError, match="'y' have changed"):
            parts.manifest.check_rows(back.assign(y=np.roll(back["y"].to_numpy(), 1)))
