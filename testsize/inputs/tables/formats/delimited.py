"""CSV and its relatives. CleverCSV finds the separator, and Arrow parses the rows."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import mode
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from testsize.inputs.roles.partitions import MOST_PARTITIONS
from testsize.inputs.tables.cells import Cells, Request, is_blank
from testsize.inputs.tables.formats.header import SEARCHED_ROWS, header_place, match_names
from testsize.inputs.tables.unnamed import worth_loading
from testsize.support.arrays import Flags, Ints
from testsize.support.errors import InputError
from testsize.support.wording import counted

SEPARATORS = ["\t", ";", ",", "|"]
_SAMPLE = 4000  # bytes from which the separator is found
_FIRST_BYTES = 1_000_000  # from which the header and the columns to load are found
_BLOCK = 64_000_000  # bytes that are parsed at a time, which no row may exceed
_LINE_END = r"\r\n?|\n"


@dataclass(frozen=True)
class Rows:
    """A file's rows that have `width` cells. Columns are named by their place."""

    width: int
    numbers: Ints  # among all the file's rows, from 0
    table: pa.Table


def read_delimited(data: bytes, encoding: str, name: str, request: Request) -> Cells:
    separator = _separator(data[:_SAMPLE].decode(errors="ignore"))
    if f'{separator} "'.encode() in data[:_FIRST_BYTES]:  # Arrow sees a quotation only at a cell's very start
        data = re.sub(rf'(?<![^{separator}\r\n]) *("[^"]*(?:""[^"]*)*")'.encode(), rb"\1", data)

    first = _first_rows(data, separator)
    top = header_place(first, request, name)
    line = top + sum(len(re.findall(_LINE_END, "\t".join(row))) for row in first[:top])
    quoted = bool(re.match(rf'(?>[^\r\n]*(?:{_LINE_END})){{{line}}}"'.encode(), data))  # as by R, which quotes all text
    header, below = first[top], [row for row in first[top + 1 :] if any(row)]
    width = mode(map(len, below or [header]))
    # R's row names have no cell in the header. Unquoted decimal commas also add a cell, so there R's quoting must show.
    row_names = width == len(header) + 1 and (quoted or separator != ",")
    row_names = row_names and any(row[-1].strip() for row in below if len(row) == width)
    header = [""] * row_names + header
    if len(header) == 1:  # the commas are in the one column's values
        separator, width = "\t", 1
    named = match_names(header, request, f"{name} (line {line + 1})")

    places: Sequence[int] = range(len(header))
    # A few wide rows can rule no column out.
    if request.only and len(data) > _FIRST_BYTES and data.count(b"\n", 0, _FIRST_BYTES) > MOST_PARTITIONS:
        start = _parsed(data[:_FIRST_BYTES], separator, width)[0].table.columns
        others = [place for place, values in enumerate(start[: len(header)]) if worth_loading(header[place], values)]
        places = sorted({0, *named.values(), *others})  # the first shows a row of totals
    try:
        groups = _parsed(data, separator, width, [*places, *range(len(header), width)])
    except pa.ArrowInvalid:
        raise InputError(
            f"{name} has a row of over {_BLOCK / 1e6:g} MB. Close any quotation that is left open."
        ) from None
    lines = np.arange(1, sum(len(rows.numbers) for rows in groups) + 1)
    spanning = b'"' in data and len(lines) != _count_lines(data)
    if len(places) < len(header) and (spanning or not _filled(groups[0].table.columns, len(groups[0].table)).all()):
        groups = _parsed(data, separator, width)  # the other columns hold line breaks too, and show if a row is empty
    if spanning:
        lines = _starting_lines(groups, data, name)
    numbers, table = _body(groups, top, header, places, lines, name)
    if row_names and len(table["0"].unique()) < len(table):
        raise _wrong_width(name, lines[numbers[0]], width, width - 1)
    na = "missing" if quoted and b'"NA"' not in data else None
    columns = dict(zip(places, table.columns, strict=True))
    return Cells(header, columns, named, lines[numbers], "line", na, separator, encoding)


def _separator(sample: str) -> str:
    present = [mark for mark in SEPARATORS if mark in sample]
    if len(present) == 1 and present[0] in sample.splitlines()[0]:
        return present[0]  # there is nothing to choose, and the library takes 0.15 s to import
    from clevercsv import Detector

    dialect = Detector().detect(sample.replace("\0", ""), SEPARATORS)
    return (dialect and dialect.delimiter) or "\t"  # a table of one column has none


def _parsed(data: bytes, separator: str, width: int, places: Sequence[int] | None = None) -> list[Rows]:
    """All the rows, those of `width` cells first. Arrow takes one width at a time, and hands back the other rows."""
    others: dict[int, list[Any]] = defaultdict(list)

    def set_aside(row: Any) -> str:
        others[row.actual_columns].append(row)
        return "skip"

    titles = [str(place) for place in range(width)]
    # Arrow gets its own copy. Its reading thread would abort Python if it let go of Python's bytes during the exit.
    copy = pa.BufferOutputStream()
    copy.write(data)
    table = pyarrow.csv.read_csv(
        pa.BufferReader(copy.getvalue()),
        pyarrow.csv.ReadOptions(use_threads=False, block_size=_BLOCK, column_names=titles),  # threads lose row numbers
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=b'"' in data,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(
            check_utf8=False,
            column_types=dict.fromkeys(titles, pa.string()),
            include_columns=[str(place) for place in places or () if place < width],
        ),
    )
    groups = []
    for cells, rows in others.items():
        again = _parsed("\n".join(row.text for row in rows).encode(), separator, cells)[0]
        groups.append(Rows(cells, np.array([row.number - 1 for row in rows]), again.table))
    aside = [number for rows in groups for number in rows.numbers]
    return [Rows(width, np.delete(np.arange(len(table) + len(aside)), aside), table), *groups]


def _first_rows(data: bytes, separator: str) -> list[list[str]]:
    """Enough rows to find the header, and fewer of a very wide table."""
    ends = [found.end() for found in islice(re.finditer(rf"{_LINE_END}|\Z".encode(), data), SEARCHED_ROWS)]
    end = max(end for count, end in enumerate(ends) if end < _FIRST_BYTES or count < 6)
    rows: dict[int, tuple[str, ...]] = {}
    for group in _parsed(data[:end], separator, 1):
        rows |= dict(zip(group.numbers, zip(*group.table.to_pydict().values(), strict=True), strict=True))
    return [list(rows[number]) for number in sorted(rows)]


def _count_lines(data: bytes) -> int:
    returns = data.count(b"\r") - data.count(b"\r\n") if b"\r" in data else 0
    return data.count(b"\n") + returns + (not data.endswith((b"\n", b"\r")))


def _starting_lines(groups: Sequence[Rows], data: bytes, name: str) -> Ints:
    """Each row's first line, where cells hold line breaks. After a stray quotation mark, Arrow puts rows in a cell."""
    heights = np.ones(sum(len(rows.numbers) for rows in groups), dtype=np.int64)
    broken: list[tuple[int, str]] = []
    for rows in groups:
        for column in rows.table.columns:
            breaks = pc.count_substring_regex(column, _LINE_END).to_numpy()
            heights[rows.numbers] += breaks
            broken += zip(rows.numbers[breaks > 0], column.filter(breaks > 0).to_pylist(), strict=True)
    starts, written = np.cumsum(heights) - heights, data.splitlines(keepends=True)
    for row, cell in sorted(broken):
        quotation = '"' + cell.replace('"', '""') + '"'
        if quotation.encode() not in b"".join(written[starts[row] : starts[row] + heights[row]]):
            raise InputError(
                f"{name} has a quotation mark out of place in the row that starts on line {starts[row] + 1}. "
                "Close the quotation, and double any quotation mark inside it."
            )
    return starts + 1


def _body(
    groups: Sequence[Rows], top: int, header: Sequence[str], places: Sequence[int], lines: Ints, name: str
) -> tuple[Ints, pa.Table]:
    """The rows below the header that are not empty. They may lack unnamed cells at the end, or add empty ones."""
    needed = max((place + 1 for place, title in enumerate(header) if title.strip()), default=0)
    numbers, faults = [], []
    tables: list[pa.Table] = []
    for rows in groups:
        kept = (rows.numbers > top) & _filled(rows.table.columns, len(rows.table))
        beyond = [rows.table[str(place)] for place in range(len(header), rows.width)]
        if (wrong := kept & (rows.width < needed or _filled(beyond, len(kept)))).any():
            faults.append((lines[rows.numbers[wrong][0]], rows.width))
        elif kept.any() or not tables:
            table = rows.table.filter(kept)
            absent = pa.repeat("", len(table))
            columns = [table[str(place)] if place < rows.width else absent for place in places]
            tables.append(pa.table(columns, [str(place) for place in places]))
            numbers.append(rows.numbers[kept])
    if faults:
        raise _wrong_width(name, *min(faults), len(header))
    if len(tables) == 1:
        return numbers[0], tables[0]
    together = np.concatenate(numbers)
    return np.sort(together), pa.concat_tables(tables).take(together.argsort())


def _filled(columns: Sequence[pa.ChunkedArray], length: int) -> Flags:
    """Which rows have anything in these columns."""
    filled = np.zeros(length, dtype=bool)
    for column in columns:
        if (filled := filled | ~is_blank(column)).all():
            break
    return filled


def _wrong_width(name: str, line: int, found: int, width: int) -> InputError:
    advice = (
        "Put quotation marks around any value that holds the separator, such as a decimal comma."
        if found > width
        else "Complete the row, or delete it if it is a note. The file may also have been cut short."
    )
    return InputError(f"{name} has {counted(found, 'cell')} on line {line}, but its header has {width:,}. {advice}")
