"""Expected values are the tables that the tests wrote, or are worked out beside the input."""

import gzip
import io
import subprocess
import sys
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from testsize import InputError
from testsize.inputs.tables import open_table, read_table

CLEAN = "donor,site,y,p,day\n007,Zürich,yes,0.25,2024-01-31\n7,Zürich,no,0.5,2024-02-01\n8,Lund,yes,0.125,2024-03-02\n"
EXPECTED = {
    "donor": ["007", "7", "8"],
    "site": ["Zürich", "Zürich", "Lund"],
    "y": ["yes", "no", "yes"],
    "p": [0.25, 0.5, 0.125],
    "day": [datetime(2024, 1, 31), datetime(2024, 2, 1), datetime(2024, 3, 2)],
}
NAMES = {"ids": ["donor", "site"], "columns": "y", "numbers": "p", "dates": "day"}
HEADER, *BODY = CLEAN.splitlines()


def read(content, **options):
    return read_table(io.BytesIO(content.encode() if isinstance(content, str) else content), **options).to_dict("list")


def cells(role, *values, **options):
    """One column's values, with None for missing."""
    text = "n\tx\n" + "".join(f"{row}\t{value}\n" for row, value in enumerate(values))
    return [None if pd.isna(value) else value for value in read(text, **{role: "x"}, **options)["x"]]


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def quote(line):
    return ",".join(f'"{cell}"' for cell in line.split(","))


ROWS = [list(EXPECTED), *zip(*EXPECTED.values(), strict=True)]
SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "Windows lines": CLEAN.replace("\n", "\r\n"),
    "old Mac lines": CLEAN.replace("\n", "\r"),
    "title": "Results, final\n\n" + CLEAN,
    "padded title": "Results,,,,\nExported,2024-05-01,,,\n,,,,\n" + CLEAN,
    "separator line": "sep=,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n7", "\n\n,,,,\n7") + ",,,,\n",
    "row of spaces": CLEAN.replace("\n7", "\n  \n7"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "stray spaces": CLEAN.replace(",", " , "),
    "spaces before quotes": "\n".join(map(quote, CLEAN.splitlines())).replace(",", ", "),
    "accents apart": CLEAN.replace("ü", "u\u0308", 1),
    "write.csv": "\n".join(map(quote, ["," + HEADER, *(f"{n},{row}" for n, row in enumerate(BODY, 1))])),
    "write.table": "\n".join(map(quote, [HEADER, *(f"{n},{row}" for n, row in enumerate(BODY, 1))])),
    "Parquet": pd.DataFrame(EXPECTED).to_parquet(),
    "JSON Lines": pd.DataFrame(EXPECTED).to_json(orient="records", lines=True, date_format="iso"),
    "Excel": workbook(notes=[["Read me"]], data=[["Results"], [], *ROWS[:2], [], *ROWS[2:]]),
}


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("only", [False, True])
def test_every_way_of_saving_gives_the_same_table(way, only):
    assert read(SAVED[way], **NAMES, only=only) == EXPECTED


@pytest.mark.parametrize("way", SAVED)
def test_a_first_look_needs_no_names(way):
    table = read(SAVED[way])
    assert list(table) == list(EXPECTED)
    assert [table[name] for name in ("donor", "site", "p")] == [EXPECTED[name] for name in ("donor", "site", "p")]


@pytest.mark.parametrize(
    "text", ['"y","p"\n"1",1,0.5\n"2",0,0.7\n', "y\tp\na\t1\t0.5\nb\t0\t.7", "y,p,,\n1,.5,a,b\n0,.7,a,b"]
)
def test_a_header_with_gaps_is_not_taken_for_a_title(text):
    assert read(text)["p"] == [0.5, 0.7]


def test_paths_and_standard_input(tmp_path, monkeypatch):
    (tmp_path / "wrong ending.txt").write_bytes(SAVED["Parquet"])
    assert read_table(tmp_path / "wrong ending.txt", **NAMES).to_dict("list") == EXPECTED
    pipe = SimpleNamespace(read=io.BytesIO(SAVED["gzip"]).read, seekable=lambda: False)
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=pipe))
    assert read_table("-", **NAMES).to_dict("list") == EXPECTED
    with pytest.raises(InputError, match="no file at"):
        read_table(tmp_path / "absent.csv")


def test_names_come_back_as_given_and_an_exact_one_wins():
    assert read("DONOR ,P Simple,z\n1,2,3", ids="donor", numbers="p_simple", only=True) == {
        "donor": ["1"],
        "p_simple": [2],
    }
    assert read("P,p\n1,2", numbers="p") == {"P": [1], "p": [2]}


def test_a_row_is_not_empty_just_because_the_named_columns_are():
    assert len(read("a,b,c\n1,2,3\n,,3\n,,\n", numbers="b", only=True)["b"]) == 2


def test_a_table_can_be_edited():
    table = read_table(io.BytesIO(SAVED["Parquet"]), numbers="p")
    table.loc[0, "p"] = 1
    assert table["p"].tolist() == [1, 0.5, 0.125]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        ("y,p\n", {}, "no rows"),
        (CLEAN, {"ids": "donr"}, "no column 'donr'.*Did you mean 'donor'"),
        (CLEAN, {"ids": "Lund"}, "no column 'Lund'"),
        ("y,p,p\n1,2,3", {"numbers": "p"}, r"'p' is repeated.*line 1.*columns 2 and 3"),
        ("y,p,p\n1,2,3", {}, "'p' is repeated"),
        ("y,p\n1,0,5\n0,0,7", {"numbers": "p"}, "3 cells on line 2.*decimal comma"),
        ("y,p\n1,0,5\n0,0,7", {}, "3 cells on line 2"),
        ("y,p\n1,0.5\n0", {}, "1 cell on line 3"),
        ('y,note\n1,"a\n0,b\n1,c\n', {}, "quotation mark.*line 2"),
        ('y,note\r1,"a\r0,b\r1,c\r', {}, "quotation mark.*line 2"),
        ('Title\nnote,p\n"a\nb",1\n\nc,high', {"numbers": "p"}, "'p' has 'high' on line 6"),
        ("Title\nnote,p\na,1\n\nc,high", {"numbers": "p"}, "'p' has 'high' on line 5"),
        (workbook(a=[[], ["p"], [1], [], ["#DIV/0!"]]), {"numbers": "p"}, "'#DIV/0!' on row 5"),
        (CLEAN + CLEAN, {"ids": "site", "only": True}, "repeats its header on line 5"),
        (CLEAN + "Total,,,0.875,\n", {"numbers": "p", "only": True}, "line 5.*totals"),
        (CLEAN + "Source: the registry,,,,\n", {"ids": "donor"}, "line 5.*a note"),
        ("y,p\n(0/1),\n" + "1,1\n" * 20, {"columns": "y"}, "line 2.*units"),
        ("p\n" + "".join(f"0.{n}\n" for n in range(20)) + "?", {"columns": "p"}, "'\\?' on line 22"),
        ('{"a": 1}\n{"a": 1, "a": 2}', {}, "line 2: the key 'a' is repeated"),
        ('{"a": 1}\n{"A": 1}', {"numbers": "a"}, "spelled 'A' on line 2"),
        ('[{"a": 1}]', {}, "not JSON Lines on line 1"),
        ('{"a": "\\ud83d"}', {}, "not JSON Lines on line 1"),
        (SAVED["Parquet"][:-20], {}, "cannot be read as Parquet"),
        (SAVED["gzip"][:-20], {}, "cannot be read as gzip"),
        (SAVED["Excel"][:-99], {}, "cannot be read as an Excel workbook"),
        (b"\x89PNG\r\n\x81\x00", {}, "is not text"),
        (CLEAN, {"sheet": "a"}, "has no sheets"),
        (CLEAN, {"only": True}, "none was named"),
        (CLEAN, {"decimal": ";"}, "decimal must be"),
        (CLEAN, {"encoding": "runes"}, 'encoding="runes"'),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_faulty_file_gets_its_cause_and_place(content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)


@pytest.mark.parametrize(
    ("role", "values", "expected"),
    [
        ("numbers", ["0,5", "1 234,5", "\u22122", "NA", ""], [0.5, 1234.5, -2, None, None]),
        ("numbers", ["1,234", "1,234.5", "12.5%", "1e-3"], [1234, 1234.5, 0.125, 0.001]),
        ("columns", ["TRUE", "false", "True"], [True, False, True]),
        ("columns", ["T", "F", "NA"], [1, 0, None]),
        ("columns", ["F", "F"], ["F", "F"]),
        ("columns", ["Yes", "yes ", "Yes", "YES.", "no", "NA", "None"], ["Yes"] * 4 + ["no", None, "None"]),
        (
            "ids",
            ["1.1", "1.10", "1e5", "12345678901234567890", ""],
            ["1.1", "1.10", "1e5", "12345678901234567890", None],
        ),
        ("ids", ["NA", "EU"], ["NA", "EU"]),
        ("dates", ["31/01/2024", "1/2/2024 10:30", "NA"], [datetime(2024, 1, 31), datetime(2024, 2, 1, 10, 30), None]),
        ("dates", ["1/31/2024", "1/2/2024"], [datetime(2024, 1, 31), datetime(2024, 1, 2)]),
        ("dates", ["1-Feb-24"], [datetime(2024, 2, 1)]),
        ("dates", ["2023", "20240201"], [datetime(2023, 1, 1), datetime(2024, 2, 1)]),
        ("dates", ["2024-01-01T00:00+01:00"], [datetime(2024, 1, 1)]),
        (
            "dates",
            ["2024-01-01T05:00+01:00", "2024-06-01T05:00+02:00"],
            [datetime(2024, 1, 1, 4), datetime(2024, 6, 1, 3)],
        ),
    ],
)
def test_values(role, values, expected):
    assert cells(role, *values) == expected


@pytest.mark.parametrize(
    ("role", "values", "option", "answers"),
    [
        ("numbers", ["1,234", "5"], "decimal", {",": [1.234, 5], ".": [1234, 5]}),
        ("numbers", ["1.234", "0,5"], "decimal", {",": [1234, 0.5]}),
        (
            "dates",
            ["1/2/2024"],
            "date_format",
            {"%d/%m/%Y": [datetime(2024, 2, 1)], "%m/%d/%Y": [datetime(2024, 1, 2)]},
        ),
        ("dates", ["45322.5"], "date_format", {"excel": [datetime(2024, 1, 31, 12)]}),
        ("ids", ["NA", "North"], "na", {"text": ["NA", "North"], "missing": [None, "North"]}),
        ("columns", ["NA", "ZA"], "na", {"text": ["NA", "ZA"], "missing": [None, "ZA"]}),
        ("ids", ["d1", "D1"], "lookalikes", {"same": ["d1", "d1"], "distinct": ["d1", "D1"]}),
        ("ids", ["7", "7.0"], "lookalikes", {"distinct": ["7", "7.0"]}),
        ("columns", ["AA", "Aa", "aa"], "lookalikes", {"same": ["aa"] * 3, "distinct": ["AA", "Aa", "aa"]}),
    ],
)
def test_what_is_ambiguous_is_asked_and_an_option_answers(role, values, option, answers):
    with pytest.raises(InputError, match=f"Column 'x' has .* on line 2.*{option}="):
        cells(role, *values)
    assert {answer: cells(role, *values, **{option: answer}) for answer in answers} == answers


@pytest.mark.parametrize(
    ("role", "values"),
    [
        ("numbers", ["0.5", "0,5"]),
        ("numbers", ["1", "0x10"]),
        ("dates", ["13/2/2024", "2/14/2024"]),
        ("dates", ["2024-02-28", "2024-02-30"]),
        ("dates", ["2024-02-28", "today"]),
        ("dates", ["2024-02-28T01:00Z", "2024-02-28T01:00"]),
        ("ids", ["A", "1.23457E+15"]),
        ("columns", ["A", "#REF!"]),
    ],
)
def test_a_value_that_does_not_fit_is_named(role, values):
    with pytest.raises(InputError, match=f"Column 'x' has {values[1]!r} on line 3".replace("+", r"\+")):
        cells(role, *values)


def test_a_point_between_semicolons_may_set_off_thousands():
    with pytest.raises(InputError, match="decimal="):
        read("a;p\nx;1.234", numbers="p")
    assert read("a,p\nx,1.234", numbers="p")["p"] == [1.234]


def test_na_follows_the_format_where_that_shows_its_meaning():
    assert pd.isna(read('"donor","y"\n"a",1\nNA,0', ids="donor")["donor"][1])
    typed = pd.DataFrame({"x": ["NA", "B"]}).to_parquet()
    assert read(typed, ids="x") == {"x": ["NA", "B"]}
    with pytest.raises(InputError, match="na="):
        read(typed, columns="x")


def test_outcomes_and_predictions_share_their_spelling_in_any_row_order():
    rows = ["Case,case", "control,CONTROL", "Case,control"]
    for order in (rows, rows[::-1]):
        table = read("\n".join(["y,pred", *order]), columns=["y", "pred"])
        assert set(table["y"]) == set(table["pred"]) == {"Case", "control"}


def test_numeric_ids_are_the_same_text_in_every_format():
    for content in (
        pd.DataFrame({"d": [7.0, 12.0]}).to_parquet(),
        workbook(a=[["d"], [7], ["12"]]),
        '{"d":7}\n{"d":12}',
    ):
        assert read(content, ids="d") == {"d": ["7", "12"]}


def test_a_cell_that_is_a_number_already_ignores_the_decimal_mark():
    assert read(workbook(a=[["p"], [1.234], ["0,5"]]), numbers="p", decimal=",") == {"p": [1.234, 0.5]}


def test_sheets():
    content = workbook(Pilot=[["y", "p"], [1, 0.1]], Final=[["y", "p"], [1, 0.2]])
    assert read(content, sheet="final")["p"] == [0.2]
    for options in ({}, {"numbers": "p"}, {"sheet": "other"}):
        with pytest.raises(InputError, match="'Pilot' (and|or) 'Final'"):  # noqa: RUF043
            read(content, **options)


@pytest.mark.parametrize("label", ["µg ±5 °C", "ÉÀ", "Åse", "€"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_short_labels_do_not_mislead_the_decoder(label, encoding):
    assert read(f"s,p\n{label},1\n".encode(encoding))["s"] == [label]


def test_another_encoding_by_name():
    assert read("s,p\n東京,1\n".encode("shift_jis"), encoding="shift_jis")["s"] == ["東京"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda _: pd.DataFrame({"y": [1] * 50_000}).to_parquet()])
def test_the_limit_is_on_the_unpacked_size(pack):
    content = pack(b"y\n" + b"1\n" * 50_000)
    assert len(read(content)["y"]) == 50_000
    with pytest.raises(InputError, match=r"limit of 0\.05 MB"):
        read(content, max_megabytes=0.05)


def test_a_stray_cell_cannot_fill_the_memory():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["XFD1048576"] = "y", 1
    book.save(file)
    with pytest.raises(InputError, match="reaches to cell XFD1048576"):
        read(file.getvalue())


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=8), st.sampled_from(".,"))
def test_numbers_keep_every_digit(numbers, decimal):
    assert cells("numbers", *(repr(number).replace(".", decimal) for number in numbers), decimal=decimal) == numbers


@settings(derandomize=True, deadline=None, max_examples=400)
@given(
    st.lists(st.sampled_from([*',,;\t\n\n\r" xx1.-%{}\0é', "NA", "2024-01-31", "1/2/24", "e5", "x,y\n"]), max_size=20),
    st.sampled_from([None, "ids", "columns", "numbers", "dates"]),
)
def test_any_text_gives_a_table_or_a_message(pieces, role):
    try:
        table = read("".join(pieces), **({role: "x"} if role else {}))
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert role is None or table["x"]


def test_a_workbook_in_the_old_excel_format():
    assert read_table(Path(__file__).with_name("excel_97.xls"), **NAMES).to_dict("list") == EXPECTED


def test_times_are_dates_where_they_can_be_and_otherwise_numbers():
    assert cells("times", "20240131", "20240201") == [datetime(2024, 1, 31), datetime(2024, 2, 1)]
    assert cells("times", "31.01.2024", "01.02.2024") == [datetime(2024, 1, 31), datetime(2024, 2, 1)]
    assert cells("times", "2023", "2024") == [2023, 2024]


def test_a_column_may_be_loaded_only_if_present():
    options = {"numbers": "p", "only": True, "if_present": ["SITE", "partition"]}
    assert read(CLEAN, **options) == {"SITE": EXPECTED["site"], "p": EXPECTED["p"]}


@pytest.mark.parametrize("cell", ["x" * 150_000, "a, b\n" * 30_000], ids=["one line", "many lines"])
@pytest.mark.parametrize("row", [0, 300])
def test_a_very_long_quoted_cell_is_read(cell, row):
    text = "note,p\n" + "a,1\n" * row + f'"{cell}",2\n\nb,3\n'
    assert read(text)["note"][row] == cell.strip()
    assert read(text, numbers="p", only=True)["p"] == [1] * row + [2, 3]


def test_rows_of_several_widths_keep_their_order_and_lines():
    text = "n,p,\n1,1,\n2,2\n3,3,,,\n4,4,\n5,{}\n"
    assert read(text.format(5))["n"] == [1, 2, 3, 4, 5]
    with pytest.raises(InputError, match="'high' on line 6"):
        read(text.format("high"), numbers="p")


def test_two_stray_quotation_marks_do_not_swallow_the_rows_between_them():
    with pytest.raises(InputError, match=r"quotation mark.*line 3"):
        read('y,note\n0,a\n1,"b\n0,c\n1,"d"\n', numbers="y", only=True)


def test_a_lone_column_may_hold_decimal_commas():
    assert read("p\n0,5\n0,25\n1\n", numbers="p") == {"p": [0.5, 0.25, 1]}


def saved_as(frame, ending):
    if ending == "xlsx":
        return workbook(a=[list(frame), *frame.itertuples(index=False)])
    if ending == "jsonl":
        return frame.to_json(orient="records", lines=True)
    return frame.to_csv(index=False) if ending == "csv" else frame.to_parquet(row_group_size=25_000)


@pytest.mark.parametrize(
    ("ending", "rows"), [("csv", 60), ("csv", 60_000), ("parquet", 60_000), ("jsonl", 60), ("xlsx", 60)]
)
def test_a_column_that_marks_test_rows_is_loaded_unasked(ending, rows):
    late = np.arange(rows) >= 0.9 * rows
    frame = pd.DataFrame(
        {
            "id": [f"row {row}" for row in range(rows)],
            "p": np.arange(rows) / rows,
            "arm": np.where(late, "test", "control"),
            "sorted": np.where(late, "holdout", "3"),  # its first rows look like numbers
            "sparse": np.where(late, "test", ""),
            "is_train": 1 - late,
            "age": 1 + late,
        }
    )
    assert list(read(saved_as(frame, ending), numbers="p", only=True)) == ["p", "sorted", "sparse", "is_train"]


def test_parquet_columns_of_any_type_can_be_left_unread():
    frame = pd.DataFrame({"p": [1, 2], "tags": [["a"], []], "train": [[1], [2]], "none": None, "set": [{"a": 1}] * 2})
    assert read(frame.to_parquet(), numbers="p", only=True) == {"p": [1, 2]}


@pytest.mark.parametrize("kind", [pa.string_view(), pa.large_string(), pa.dictionary(pa.int8(), pa.string())], ids=str)
def test_a_partition_is_found_in_each_of_arrow_s_kinds_of_text(kind):
    file, parts = io.BytesIO(), ["train", "test"] * 1500
    try:
        pq.write_table(pa.table({"p": range(3000), "s": pa.array(parts, kind)}), file)
    except pa.ArrowNotImplementedError:
        pytest.skip("this PyArrow cannot write such a file")
    assert read(file.getvalue(), numbers="p", only=True)["s"] == parts
    assert read(open_table(file).to_bytes("a.parquet", {}, rows=[1])) == {"p": [1], "s": ["test"]}


def test_parquet_is_read_without_threads_that_could_abort_python_at_exit(tmp_path):
    pl.DataFrame(EXPECTED).write_parquet(tmp_path / "a.parquet")
    script = """if True:
        import io, sys, threading, testsize
        class Watched(io.FileIO):
            def read(self, *size):
                assert threading.current_thread() is threading.main_thread()
                return super().read(*size)
        for only in (True, False):
            testsize.read_table(Watched(sys.argv[1]), numbers="p", only=only)"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "a.parquet"], check=True)
