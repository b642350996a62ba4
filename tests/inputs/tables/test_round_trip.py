"""Whatever `split` writes is read back, between every pair of formats. The expected values are those put in."""

import csv
import gzip
import io
import itertools
import json
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner
from openpyxl.utils.escape import unescape

import testsize as ts
from testsize.cli import main
from testsize.inputs.tables.writing import ENDINGS

SOURCES = [".csv", "semicolons.csv", ".tsv", ".jsonl", ".parquet", ".xlsx"]
PIECES = [*",;|\t\"' aé東%\\", "\n", ', "', "  ", "<r>a</r>", "1,5"]
NAMES = {"ids": ["id", "long"], "numbers": ["count", "p"], "dates": "seen"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def split(arguments):
    result = CliRunner().invoke(main, f"split {arguments} --rng 0", catch_exceptions=False)
    assert result.exit_code == 0, result.stderr


def drawn(seed, rows=12):
    rng = np.random.default_rng(seed)

    def with_gaps(values):
        return [None if row and rng.random() < 0.2 else value for row, value in enumerate(values)]

    return {
        "id": [f"{row:03}" for row in range(rows)],
        "long": with_gaps([10**17 + int(each) for each in rng.integers(1000, size=rows)]),
        "count": with_gaps(rng.integers(-5000, 5000, rows).tolist()),
        "p": with_gaps([float(f"{each:.15g}") for each in rng.normal(size=rows) * 10.0 ** rng.integers(-7, 7, rows)]),
        "seen": with_gaps(
            [datetime(2024, 1, 1) + timedelta(hours=6 * int(each)) for each in rng.integers(999, size=rows)]
        ),
        "note": with_gaps(["".join(rng.permutation([*rng.choice(PIECES, 4), "x"])) for _ in range(rows)]),
    }


def save(table, name):
    rows = [list(table), *map(list, zip(*table.values(), strict=True))]
    if name.endswith(".parquet"):
        pq.write_table(pa.table(table), name)
    elif name.endswith(".jsonl"):
        Path(name).write_text(
            "\n".join(json.dumps(dict(zip(table, row, strict=True)), default=str) for row in rows[1:])
        )
    elif name.endswith(".xlsx"):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append([str(cell) if isinstance(cell, int) and cell > 1e15 else cell for cell in row])
        book.save(name)
    else:
        separator = ";" if "semicolons" in name else "\t" if name.endswith(".tsv") else ","
        if separator == ";":
            rows = [[str(cell).replace(".", ",") if isinstance(cell, float) else cell for cell in row] for row in rows]
        with Path(name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter=separator).writerows(rows)


def strict_json(line):
    return json.loads(line, parse_constant=lambda word: pytest.fail(f"{word} is not JSON"))


def loaded(name, separator=","):
    """A file's columns, by other readers than testsize's."""
    data = gzip.decompress(Path(name).read_bytes()) if name.endswith(".gz") else Path(name).read_bytes()
    if ".parquet" in name:
        return pl.read_parquet(data).to_dict(as_series=False)
    if ".jsonl" in name:
        records = [strict_json(line) for line in data.splitlines()]
        return {title: [record[title] for record in records] for title in records[0]}
    if ".xlsx" in name:
        sheet = openpyxl.load_workbook(io.BytesIO(data)).active
        rows = [[unescape(cell) if isinstance(cell, str) else cell for cell in row] for row in sheet.values]
    else:
        rows = csv.reader(io.StringIO(data.decode(), newline=""), delimiter="\t" if ".tsv" in name else separator)
    return {title: [None if cell == "" else cell for cell in cells] for title, *cells in zip(*rows, strict=True)}


@pytest.mark.parametrize(("seed", "pair"), list(enumerate(itertools.product(SOURCES, ENDINGS))), ids=str)
def test_a_split_holds_the_values_that_were_read(seed, pair):
    table, source, output = drawn(seed), f"in{pair[0]}", f"out{pair[1]}"
    save(table, source)
    split(f"{source} --id id -o {output}")

    found = loaded(output, ";" if "semicolons" in source else ",")
    assert set(found.pop("partition")) == {"train", "test"}
    readers = {
        "long": lambda cell: int(str(cell)),
        "count": int,
        "p": lambda cell: float(str(cell).replace(",", ".")),
        "seen": lambda cell: datetime.fromisoformat(str(cell)),
    }
    for title, cells in found.items():
        found[title] = [readers.get(title, str)(cell) if cell not in (None, "") else None for cell in cells]
    assert found == table
    if "sv" not in output:
        assert not any(isinstance(cell, str) for title in ("count", "p") for cell in loaded(output)[title])
    again = ts.read_table(output, **NAMES).drop(columns="partition")
    pd.testing.assert_frame_equal(again, ts.read_table(source, **NAMES), check_exact=True, check_dtype=False)


@pytest.mark.parametrize("ending", ENDINGS)
def test_the_same_split_twice_is_the_same_file(ending):
    save(drawn(0), "in.csv")
    split(f"in.csv -o out{ending}")
    if ending == ".xlsx":  # the one format that would record the time
        assert openpyxl.load_workbook("out.xlsx").properties.created.year == 1980
    split(f"in.csv -o out{ending}")


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(10),
        pd.RangeIndex(101, 111, name="id"),
        pd.RangeIndex(10, name="id"),
        pd.RangeIndex(50, 0, -5),
        pd.RangeIndex(10, name="kind"),
        pd.Index(list("abcdefghij"), name="id"),
        pd.Index(list("abcdefghij")),
        pd.MultiIndex.from_product([["a", "b"], range(5)], names=["site", "id"]),
    ],
    ids=repr,
)
def test_parquet_comes_back_to_pandas_whole(index):
    frame = pd.DataFrame(
        {
            "long": pd.array([10**17 + 1, None] * 5, "Int64"),
            "p": np.full(10, 0.7, "float32"),
            "kind": pd.Categorical(["b", "a"] * 5, ["b", "a", "c"], ordered=True),
            "seen": pd.date_range("2024-01-01", periods=10, tz="Europe/Oslo"),
        },
        index,
    )
    frame.to_parquet("in.parquet")
    split("in.parquet -o out.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet("out.parquet").drop(columns="partition"), frame, check_exact=True)


@pytest.mark.parametrize("ending", [".csv", ".jsonl", ".xlsx", ".parquet"])
def test_an_index_of_consecutive_ids_can_be_named(ending):
    pd.DataFrame({"id": range(101, 111), "p": 0.5}).set_index("id").to_parquet("in.parquet")
    ids = [str(each) for each in range(101, 111)]
    assert ts.read_table("in.parquet", ids="id", only=True).to_dict("list") == {"id": ids}
    split(f"in.parquet --id id --manifest lock.json -o out{ending}")
    assert list(map(str, loaded(f"out{ending}")["id"])) == ids


def test_columns_that_pandas_numbered_can_be_read_again():
    pd.DataFrame(np.eye(10)).to_parquet("in.parquet")
    split("in.parquet -o out.parquet")
    assert list(pd.read_parquet("out.parquet")) == [*map(str, range(10)), "partition"]


@pytest.mark.parametrize("ending", [".parquet", ".jsonl", ".xlsx"])
@pytest.mark.parametrize(
    ("separator", "options", "cells", "expected"),
    [
        (";", {"decimal": ","}, ["1.234", "1.200", "7"], [1234, 1200, 7]),
        (",", {"decimal": ","}, ["1.234", "1.234,5"], [1234, 1234.5]),
        (";", {"decimal": "."}, ["1.234", "0.0"], [1.234, 0]),
        (";", {}, ["1.234", "2.345"], ["1.234", "2.345"]),
        (";", {"decimal": ",", "ids": "x"}, ["1.234", "7"], ["1.234", "7"]),
        (",", {}, ["0.5", "1e-05", "0.0000001", "NA", "-0.25"], [0.5, 1e-5, 1e-7, None, -0.25]),
        (",", {"numbers": "x"}, ["007", "1"], ["007", "1"]),
        (",", {}, ["12%", "5%"], ["12%", "5%"]),
        (",", {"ids": "x", "na": "text"}, ["NA", "7"], ["NA", "7"]),
    ],
)
def test_text_becomes_the_number_that_was_read_or_stays_text(ending, separator, options, cells, expected):
    with Path("in.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([["n", "x"], *enumerate(cells)])
    table = ts.open_table("in.csv", **options)
    table.frame.loc[0, "x"] = table.frame.loc[1, "x"]
    table.frame["x"] = 0
    table.save(f"out{ending}", {})
    assert loaded(f"out{ending}")["x"] == expected


MOMENT = datetime(2024, 1, 31, 9, 30)


@pytest.mark.parametrize(
    ("values", "as_csv", "as_json", "in_excel"),
    [
        (pa.array([0.7], pa.float32()), "0.7", 0.7, 0.7),
        (pa.array(np.array([0.7], "float16")), "0.7", 0.7, 0.7),
        (pa.array([np.nan]), None, None, None),
        (pa.array([-np.inf]), "-inf", "-inf", "-inf"),
        (pa.array([[np.nan, 1.5]]), "[NaN, 1.5]", [None, 1.5], "[NaN, 1.5]"),
        (pa.array(["NaN"]), "NaN", "NaN", "NaN"),
        (pa.array([Decimal("1.50")]), "1.5", 1.5, 1.5),
        (pa.array([Decimal("0.12345678901234567891")]), *["0.12345678901234567891"] * 3),
        (pa.array([b"abc"]), "abc", "abc", "abc"),
        (pa.array([MOMENT], pa.timestamp("ns")), str(MOMENT), str(MOMENT), MOMENT),
        (pa.array([MOMENT.replace(microsecond=7)]), *["2024-01-31 09:30:00.000007"] * 3),
        (pa.array([MOMENT], pa.timestamp("us", "UTC")), *["2024-01-31 09:30:00+00:00"] * 3),
        (pa.array(pd.array(["2024-01"], "period[M]")), *["2024-01"] * 3),
        (pa.array([3_000_000], pa.date32()).cast(pa.timestamp("ms")), *["10183-09-21 00:00:00.000"] * 3),
        (pa.array([date(1899, 1, 1)]), *["1899-01-01"] * 3),
    ],
    ids=lambda value: str(value.type) if isinstance(value, pa.Array) else "",
)
def test_each_type_is_written_as_it_was_read_in_a_valid_file(values, as_csv, as_json, in_excel):
    pq.write_table(pa.table({"n": [1], "x": values}), "in.parquet")
    for name, expected in {"out.csv": as_csv, "out.jsonl": as_json, "out.xlsx": in_excel}.items():
        ts.open_table("in.parquet").save(name, {})
        assert loaded(name)["x"] == [expected]


def test_bytes_that_are_not_text_go_only_to_parquet():
    pq.write_table(pa.table({"image": [b"\xff\xd8"]}), "in.parquet")
    with pytest.raises(ts.InputError, match=r"'image' holds bytes.*\.parquet"):
        ts.open_table("in.parquet").save("out.csv", {})


def test_a_csv_is_written_with_the_decimal_mark_that_its_workbook_was_read_with():
    save({"n": [1, 2], "p": [1.234, "0,5"]}, "in.xlsx")
    ts.open_table("in.xlsx", decimal=",").save("out.csv", {})
    assert ts.read_table("out.csv", numbers="p", decimal=",")["p"].tolist() == [1.234, 0.5]


@pytest.mark.parametrize("ending", [".csv", ".xlsx", ".parquet"])
def test_an_unnamed_column_is_named_as_it_is_printed(ending):
    pd.DataFrame({"p": 0.5, "y": 1}, [f"s{row}" for row in range(10)]).to_csv("in.csv")
    assert list(ts.read_table("in.csv")) == ["column 1", "p", "y"]
    split(f"in.csv --id 'column 1' --manifest lock.json -o out{ending}")
    for name, title in [(f"out{ending}", "column 1"), ("in.csv", "")]:
        assert ts.read_table(name, ids=title, only=True)[title].tolist() == [f"s{row}" for row in range(10)]
