"""Cells as a file of each format. A value that a format cannot hold is written as its text, and never rounded."""

from __future__ import annotations

import csv
import datetime
import io
import json
import math
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import pyarrow as pa

from testsize.inputs.cells import as_text
from testsize.inputs.tables.cells import Cells, text_where_needed
from testsize.inputs.tables.formats.header import printed_name
from testsize.support.errors import InputError

_FORMULA = re.compile(r"\s*(=.|[-+@].*[(|])", re.DOTALL)
_NOT_JSON = {"NaN": None, "Infinity": "inf", "-Infinity": "-inf"}
_EXCEL_FORMATS = {  # a datetime is also a date, so it comes first
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def as_delimited(cells: Cells, separator: str, decimal: str | None) -> bytes:
    """Text in the encoding that it came in. Numbers get the `decimal` mark with which the table was read."""
    columns = _values(cells)
    if not cells.separator:
        columns = [[as_text(cell, decimal) for cell in column] for column in columns]
        _refuse_formulas(cells, columns)
    text = io.StringIO()
    # With "\r\n" as the line end, a cell that holds either character is quoted.
    writer = csv.writer(text, delimiter=separator, lineterminator="\r\n")
    writer.writerow(cells.header)
    writer.writerows(zip(*columns, strict=True))
    try:
        return text.getvalue().encode(cells.encoding)
    except UnicodeEncodeError as error:
        lacking = error.object[error.start : error.end]
        raise InputError(
            f"The table's encoding, {cells.encoding}, has no {lacking!r}. Write .xlsx or .parquet."
        ) from None


def _refuse_formulas(cells: Cells, columns: Sequence[Sequence[str | None]]) -> None:
    """Text from a typed file would come alive in a CSV, and escaping it would change the user's value."""
    for title, column in zip(cells.header, columns, strict=True):
        for row, cell in enumerate([title, *column], -1):
            if cell and _FORMULA.match(cell):
                raise InputError(
                    f"Column {title!r} has {cell[:60]!r} {f'on {cells.where(row)}' if row >= 0 else 'as its name'}, "
                    "which a spreadsheet would run as a formula from a CSV file. Write .xlsx, .parquet or .jsonl."
                )


def as_json_lines(cells: Cells) -> bytes:
    titles, encoder = _titles(cells), json.JSONEncoder(ensure_ascii=False, default=str)
    lines = []
    for row in zip(*_values(cells), strict=True):
        line = encoder.encode(dict(zip(titles, row, strict=True)))
        if "NaN" in line or "Infinity" in line:
            line = encoder.encode(json.loads(line, parse_constant=_NOT_JSON.get))
        lines.append(line + "\n")
    return "".join(lines).encode()


def as_parquet(cells: Cells) -> bytes:
    """A Parquet file keeps its schema, from which pandas restores its index and its own types."""
    from pyarrow.parquet import write_table

    table = pa.table(list(cells.columns.values()), names=_titles(cells))
    if cells.schema is not None:
        fields = [*cells.schema, *list(table.schema)[len(cells.schema) :]]
        table = pa.table(table.columns, schema=pa.schema(fields, cells.schema.metadata))
    file = pa.BufferOutputStream()
    write_table(table, file)
    return bytes(file.getvalue())


class _EveryDigit(float):
    """Some floats need 17 digits. XlsxWriter formats them to 16 and has no option for more, so a test guards this."""

    def __format__(self, spec: str) -> str:
        return float.__repr__(self)


def as_workbook(cells: Cells) -> bytes:
    from xlsxwriter import Workbook  # type: ignore[import-untyped]

    if len(cells.lines) >= 2**20 or len(cells.header) > 2**14:
        raise InputError("An Excel sheet holds 1,048,575 rows and 16,384 columns at most. Write .csv or .parquet.")
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as workbook:
        workbook.set_properties({"created": datetime.datetime(1980, 1, 1)})  # so that one table gives one file
        sheet = workbook.add_worksheet()
        formats = {kind: workbook.add_format({"num_format": shown}) for kind, shown in _EXCEL_FORMATS.items()}
        sheet.set_column(0, len(cells.header) - 1, 18)
        for place, (title, column) in enumerate(zip(cells.header, _values(cells), strict=True)):
            for row, cell in enumerate([title, *column]):
                if isinstance(cell, bool):
                    sheet.write_boolean(row, place, cell)
                elif (isinstance(cell, float) and math.isfinite(cell)) or (isinstance(cell, int) and abs(cell) < 1e15):
                    sheet.write_number(row, place, _EveryDigit(cell) if isinstance(cell, float) else cell)
                elif kind := _excel_time(cell):
                    sheet.write_datetime(row, place, cell, formats[kind])
                elif cell not in (None, "") and _write_text(sheet, row, place, as_text(cell) or ""):
                    raise InputError(f"Column {title!r} has text too long for an Excel cell. Write .csv or .parquet.")
    return file.getvalue()


def _excel_time(cell: Any) -> type | None:
    """The kind of a date or time that Excel can hold: after 1900, in whole milliseconds and without a zone."""
    if isinstance(cell, str) or getattr(cell, "tzinfo", None) or getattr(cell, "year", 1901) <= 1900:
        return None
    finer = any(getattr(cell, part, 0) % 1000 for part in ("microsecond", "microseconds", "nanosecond", "nanoseconds"))
    return None if finer else next((kind for kind in _EXCEL_FORMATS if isinstance(cell, kind)), None)


def _write_text(sheet: Any, row: int, place: int, text: str) -> Any:
    if text.startswith("<r>"):  # which XlsxWriter would take for its own markup, unless it comes in pieces
        return sheet.write_rich_string(row, place, text[0], text[1], text[2:])
    return sheet.write_string(row, place, text)


def _titles(cells: Cells) -> list[str]:
    return [title if title.strip() else printed_name(title, place) for place, title in enumerate(cells.header)]


def _values(cells: Cells) -> list[Sequence[Any]]:
    return [
        cells.originals.get(place) or _plain(values, cells.header[place]) for place, values in cells.columns.items()
    ]


def _plain(values: pa.ChunkedArray, title: str) -> list[Any]:
    """A column in Python's types."""
    values = text_where_needed(values)
    kind = values.type
    if pa.types.is_floating(kind):
        numbers = values.to_numpy()
        # A float32 0.7 is written 0.7, not 0.699999988, and NaN is a missing value.
        values = pa.array(numbers if kind == pa.float64() else numbers.astype(str).astype(float), from_pandas=True)
    elif pa.types.is_decimal(kind):
        return [cell if cell is None else _exact_number(cell) for cell in values.to_pylist()]
    elif kind in (pa.binary(), pa.large_binary(), pa.binary_view()) or pa.types.is_fixed_size_binary(kind):
        try:
            values = values.cast(pa.large_string())
        except pa.ArrowInvalid:
            raise InputError(f"Column {title!r} holds bytes that are not text. Write .parquet.") from None
    try:
        return list(values.to_pylist())
    except (OverflowError, ValueError):  # a date or time that Python cannot hold
        return list(values.cast(pa.string()).to_pylist())


def _exact_number(cell: Decimal) -> Any:
    if cell == int(cell):
        return int(cell)
    return float(cell) if Decimal(repr(float(cell))) == cell else cell
