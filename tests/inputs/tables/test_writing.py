"""What is written is read back with other libraries: csv, json, openpyxl and pandas."""

import csv
import gzip
import io
import json
from datetime import datetime

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow.parquet import read_table, write_table

from testsize import InputError
from testsize.inputs.tables import open_table

MESSY = "Title;;;\nDonor ;y;p;note\n007;Yes;0,50;NA\n;;;\n7;yes ;0,1;Zürich\n8;no;1e-3;=1+1\n".encode("cp1252")
PARTS = {"partition": ["train", "test", "train"]}
WRITTEN = [
    ["Donor ", "y", "p", "note", "partition"],
    ["007", "Yes", "0,50", "NA", "train"],
    ["7", "yes ", "0,1", "Zürich", "test"],
    ["8", "no", "1e-3", "=1+1", "train"],
]


def opened(content=MESSY, **options):
    return open_table(io.BytesIO(content), **options)


def rows_of(name, data, encoding="cp1252"):
    if name.endswith(".gz"):
        return rows_of(name[:-3], gzip.decompress(data))
    if name.endswith(".xlsx"):
        sheet = openpyxl.load_workbook(io.BytesIO(data)).active
        assert all(cell.data_type != "f" for row in sheet for cell in row)
        return [list(row) for row in sheet.values]
    if name.endswith(".jsonl"):
        records = [json.loads(line) for line in data.splitlines()]
    elif name.endswith(".parquet"):
        records = pd.read_parquet(io.BytesIO(data)).to_dict("records")
    else:
        return list(
            csv.reader(io.StringIO(data.decode(encoding), newline=""), delimiter=";" if "csv" in name else "\t")
        )
    return [list(records[0]), *(list(record.values()) for record in records)]


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.csv.gz", "a.jsonl", "a.parquet", "a.xlsx"])
def test_cells_come_back_unchanged(name):
    table = opened(ids="donor", columns="y", numbers="p")
    assert rows_of(name, table.to_bytes(name, PARTS)) == WRITTEN
    assert rows_of(name, table.to_bytes(name, PARTS, rows=[False, True, False])) == [WRITTEN[0], WRITTEN[2]]


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet", "a.xlsx"])
def test_numbers_stay_numbers_with_every_digit(name):
    data = opened(b"n,p,code\n1,0.30000000000000004,1.1\n2,1.0,1.10\n").to_bytes(name, {})
    assert rows_of(name, data)[1:] == [[1, 0.1 + 0.2, "1.1"], [2, 1.0, "1.10"]]


def test_a_workbook_keeps_each_cell_s_type():
    rows = [["id", "day", "ok"], ["007", datetime(2024, 1, 31), True], [7, datetime(2024, 2, 1, 9, 30), None]]
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    assert rows_of("a.xlsx", opened(file.getvalue()).to_bytes("a.xlsx", {})) == rows


def test_parquet_keeps_its_types_and_json_its_nesting():
    frame = pd.DataFrame({"id": pd.array([1, None], "Int16"), "p": pd.array([0.1, 0.2], "float32"), "s": ["a", "b"]})
    back = pd.read_parquet(
        io.BytesIO(opened(frame.to_parquet(), ids="s").to_bytes("a.parquet", {})), dtype_backend="pyarrow"
    )
    pd.testing.assert_frame_equal(back.astype(frame.dtypes), frame)
    assert str(back["id"].dtype) == "int16[pyarrow]"
    line = b'{"id": "2024-01-01", "tags": [1, {"a": null}], "n": 12345678901234567890}\n'
    assert opened(line).to_bytes("a.jsonl", {}) == line


def test_text_does_not_become_a_formula_on_its_way_to_csv():
    with pytest.raises(InputError, match=r"'=1\+1' on line 2.*formula"):
        opened(b'{"a": "-ve"}\n{"a": "=1+1"}').to_bytes("a.csv", {})


def test_nothing_of_the_user_s_is_overwritten(tmp_path):
    source = tmp_path / "in.csv"
    source.write_bytes(MESSY)
    (tmp_path / "link.csv").symlink_to(source)
    table = open_table(source, ids="donor")
    for path, added, message in [
        ("link.csv", PARTS, "is already an input"),
        ("out.csv", {"NOTE": [1, 2, 3]}, "already has a column"),
        ("out.csv", {"fold": [1]}, "has 3 rows"),
        ("out.doc", PARTS, "Cannot tell which format"),
    ]:
        with pytest.raises(InputError, match=message):
            table.save(tmp_path / path, added)
    assert source.read_bytes() == MESSY
    table.save(tmp_path / "out.csv", PARTS)
    assert rows_of("out.csv", (tmp_path / "out.csv").read_bytes()) == WRITTEN


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.text(',;"\t\r\n =0aé', max_size=6), min_size=1, max_size=5))
def test_any_text_survives(notes):
    rows = [["id", "note"], *([f"d{row}", note] for row, note in enumerate(notes))]
    text = io.StringIO()
    csv.writer(text, delimiter=";").writerows(rows)
    assert rows_of("a.csv", opened(text.getvalue().encode(), ids="id").to_bytes("a.csv", {}), "utf-8") == rows


def test_text_that_the_files_encoding_lacks_is_refused():
    with pytest.raises(InputError, match="has no 'Ł'"):
        opened().to_bytes("out.csv", {"city": ["Łban", "Lund", "Lund"]})


def test_an_existing_file_is_replaced_only_on_request(tmp_path):
    path = tmp_path / "other.csv"
    path.write_text("donor\nD1\n")
    with pytest.raises(InputError, match=r"already exists.*overwrite=True"):
        opened().save(path, PARTS)
    opened().save(path, PARTS, overwrite=True)
    assert rows_of("other.csv", path.read_bytes()) == WRITTEN
    with path.open("rb") as file, pytest.raises(InputError, match="is already an input"):
        open_table(file).save(path, {}, overwrite=True)


def test_times_of_day_in_nanoseconds_are_read_unnamed_and_written_with_every_digit():
    clock, file = pa.time64("ns"), io.BytesIO()
    table = pa.table({"at": pa.array([1, None, 10**9], clock), "laps": pa.array([[1], [], None], pa.list_(clock))})
    write_table(table, file)
    opened = open_table(file)
    assert opened.frame["at"].isna().tolist() == [False, True, False]
    assert opened.to_bytes("out.csv", {}).splitlines()[1].startswith(b"00:00:00.000000001,")
    assert read_table(io.BytesIO(opened.to_bytes("out.parquet", {})))["at"].equals(table["at"])
