"""A title that is as wide as its table."""

import io

import pandas as pd
import pytest
from click.testing import CliRunner

import testsize as ts
from testsize.cli import main
from testsize.support.messages import Option

TABLE = ts.example().head(40)[["donor", "sex", "y", "p"]]
TITLES = ["Study,exported,by,lab\n", "Results,Results,Results,Results\n", "Trial 7,2024-01-31,v2,final\n\na,b,c,d\n"]


def file(text):
    return io.BytesIO(text.encode())


def advised(source):
    with pytest.raises(ts.InputError) as caught:
        ts.read_table(source)
    return caught.value.options[0]


@pytest.mark.parametrize("title", TITLES)
def test_it_is_asked_about_unless_a_name_or_a_number_shows_the_header(title):
    text, row = title + TABLE.to_csv(index=False), title.count("\n") + 1
    assert advised(file(text)) == Option("header", row)
    for options in ({"header": row}, {"columns": "p"}):
        pd.testing.assert_frame_equal(ts.read_table(file(text), **options), TABLE, check_dtype=False)
    assert f"--header {row}" in CliRunner().invoke(main, "split -", input=text).stderr
    assert CliRunner().invoke(main, f"split - --header {row}", input=text).exit_code == 0


def test_a_workbook_counts_its_rows_as_excel_does():
    book = io.BytesIO()
    rows = pd.DataFrame([["Study", "exported", "by", "lab"], list(TABLE), *TABLE.to_numpy().tolist()])
    rows.to_excel(book, startrow=2, header=False, index=False)
    assert advised(io.BytesIO(book.getvalue())) == Option("header", 4)
    assert list(ts.read_table(io.BytesIO(book.getvalue()), header=4)) == list(TABLE)


def test_a_table_of_labels_alone_is_judged_by_them():
    assert advised(file("Study,final\narm,sex\n" + "a,female\nb,male\n" * 10)) == Option("header", 2)


@pytest.mark.parametrize("first", ["a1,yes,pending", "b,maybe,NA", "b,maybe,<5", "a0,maybe,pending"])
def test_an_odd_first_row_of_data_is_no_header(first):
    text = f"id,label,score\n{first}\n" + "".join(f"a{row},yes,{row}\n" for row in range(2, 30))
    assert list(ts.read_table(file(text))) == ["id", "label", "score"]


@pytest.mark.parametrize("content", [b"y,p\n1,2\n", b'{"y": 1}\n', TABLE.to_parquet()])
def test_a_header_that_is_not_there_is_refused(content):
    with pytest.raises(ts.InputError) as caught:
        ts.read_table(io.BytesIO(content), header=9)
    assert Option("header") in caught.value.options
