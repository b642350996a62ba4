"""CSV and its relatives.

Arrow reads a file that has one whole row on every line. Any other goes to the csv module, which counts lines
and notices a quote that is never closed, where Arrow would swallow the rows after it.
"""

from __future__ import annotations

import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from testsize.arrays import Ints
from testsize.errors import InputError
from testsize.tables.cells import Cells, Request, is_blank
from testsize.tables.formats.header import SEARCHED_ROWS, find_header, match_names
from testsize.wording import counted

SEPARATORS = "\t;,|"
Body = tuple[dict[int, pa.ChunkedArray], Ints | range]


@dataclass(frozen=True)
class Layout:
    separator: str
    header: list[str]
    line: int  # the header's last
    quoted: bool  # R's write.csv quotes all text, names included
    row_names: bool = False  # R's write.table gives them no cell in the header


def read_delimited(data: bytes, encoding: str, name: str, request: Request) -> Cells:
    head = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
    first_lines = list(islice(_bounded(head), SEARCHED_ROWS))
    if "\0" in first_lines[0]:
        raise InputError(f'{name} is not a table of text. If it is UTF-16 text, give encoding="utf-16-le".')
    layout = max((_layout(first_lines, mark, request.names) for mark in SEPARATORS), key=lambda pair: pair[0])[1]
    named = match_names(layout.header, request, f"{name} (line {layout.line})")
    start = len("".join(first_lines[: layout.line]).encode())
    everything = range(len(layout.header))
    places = sorted({0, *named.values()}) if request.only else everything  # the first shows a row of totals

    spaced_quotes = any(f'{layout.separator} "' in line for line in first_lines)
    body = None if spaced_quotes else _regular_body(data, start, layout, places)
    columns, lines = body or _irregular_body(data[start:], layout, name, spaced_quotes)
    if layout.row_names and len(columns[0].unique()) < len(lines):
        raise _wrong_width(name, layout.line + 1, len(everything), len(everything) - 1)
    bare_na = layout.quoted and b'"NA"' not in data
    return Cells(
        layout.header, columns, named, lines, "line", "missing" if bare_na else None, layout.separator, encoding
    )


def _bounded(lines: Iterator[str]) -> Iterator[str]:
    """Enough of a very wide table to find its header."""
    size = 0
    for count, line in enumerate(lines):
        if size > 1e6 and count > 5:
            return
        size += len(line)
        yield line


def _layout(lines: Sequence[str], separator: str, names: Sequence[str]) -> tuple[tuple[int, ...], Layout]:
    """How well a separator explains the first lines, and the layout that it gives."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        ends, rows = zip(*((reader.line_num, row) for row in reader), strict=True)
    except csv.Error:  # an overlong cell: this is not the separator, or the body's reader will name the line
        return _layout([line[:10_000].replace('"', "") for line in lines], separator, names)
    place, found = find_header(rows, names)
    header, below = rows[place], [row for row in rows[place + 1 :] if any(row)]
    quoted = lines[ends[place] - 1].startswith('"')
    # Unquoted decimal commas also add a cell to each row, so with commas only R's own quoting counts.
    row_names = (quoted or separator != ",") and {len(row) for row in below} == {len(header) + 1}
    row_names = row_names and any(row[-1].strip() for row in below)
    width, agreeing = Counter(map(len, filter(any, rows))).most_common(1)[0] if any(map(any, rows)) else (0, 0)
    layout = Layout(separator, [""] * row_names + header, ends[place], quoted, row_names)
    return (found, agreeing if width > 1 and len(header) > 1 else 0, len(header)), layout


def _regular_body(data: bytes, start: int, layout: Layout, places: Sequence[int]) -> Body | None:
    titles = [str(place) for place in range(len(layout.header))]
    kept = [titles[place] for place in places]
    quotes = data.find(b'"', start) >= 0
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(data)[start:]),
            pyarrow.csv.ReadOptions(column_names=titles),
            pyarrow.csv.ParseOptions(delimiter=layout.separator, ignore_empty_lines=False, newlines_in_values=quotes),
            pyarrow.csv.ConvertOptions(
                check_utf8=False, column_types=dict.fromkeys(kept, pa.string()), include_columns=kept
            ),
        )
    except pa.ArrowInvalid:
        return None
    if quotes and len(table) != _count_lines(data, start):
        return None
    lines = range(layout.line + 1, layout.line + 1 + len(table))
    empty = np.ones(len(table), dtype=bool)
    for column in table.columns:
        empty &= is_blank(column)
        if not empty.any():
            return dict(zip(places, table.columns, strict=True)), lines
    if len(kept) < len(titles):  # the other columns tell an empty row from one with missing values
        return _regular_body(data, start, layout, range(len(titles)))
    return dict(enumerate(table.filter(~empty).columns)), np.flatnonzero(~empty) + lines.start


def _count_lines(data: bytes, start: int) -> int:
    ends = data.count(b"\n", start) + data.count(b"\r", start) - data.count(b"\r\n", start)
    return ends + (not data.endswith((b"\n", b"\r")))


def _irregular_body(data: bytes, layout: Layout, name: str, spaced_quotes: bool) -> Body:
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
    reader = csv.reader(text, delimiter=layout.separator, skipinitialspace=spaced_quotes, strict=True)
    width = len(layout.header)
    needed = max((place + 1 for place, title in enumerate(layout.header) if title.strip()), default=0)
    cells: list[str] = []
    lines, line = [], layout.line + 1
    try:
        for row in reader:
            if "".join(row).strip():
                if len(row) != width:
                    if len(row) < needed or "".join(row[width:]).strip():
                        raise _wrong_width(name, line, len(row), width)
                    row = (row + [""] * width)[:width]
                cells += row
                lines.append(line)
            line = layout.line + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name} has a quotation mark out of place in the row that starts on line {line} ({error}). "
            "Close the quotation, and double any quotation mark inside it."
        ) from None
    columns = {place: pa.chunked_array([cells[place::width]], pa.string()) for place in range(width)}
    return columns, np.array(lines, dtype=np.int64)


def _wrong_width(name: str, line: int, found: int, width: int) -> InputError:
    advice = (
        "Put quotation marks around any value that holds the separator, such as a decimal comma."
        if found > width
        else "Complete the row, or delete it if it is a note. The file may also have been cut short."
    )
    return InputError(f"{name} has {counted(found, 'cell')} on line {line}, but its header has {width:,}. {advice}")
