"""The one reader, for Python, the command line and the app."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from testsize.inputs.cells import Column, Conventions, as_arrow, flags
from testsize.inputs.columns import names_in
from testsize.inputs.nested import fields_at, root_of
from testsize.inputs.options import number, whole_number
from testsize.inputs.roles.labels import read_unnamed
from testsize.inputs.roles.table import DATE, ID, LABEL, NUMBER, OUTCOME, TIME, read_columns
from testsize.inputs.tables.cells import Cells, Request, is_blank, text_where_needed
from testsize.inputs.tables.formats.delimited import read_delimited
from testsize.inputs.tables.formats.header import name_key, printed_name, repeated
from testsize.inputs.tables.formats.json_lines import read_json_lines
from testsize.inputs.tables.several import Sources, read_several
from testsize.inputs.tables.sources import MAX_MEGABYTES, InputFile, Source, opened
from testsize.inputs.tables.unnamed import marks_partitions
from testsize.inputs.tables.writing import TableFile
from testsize.support.errors import InputError
from testsize.support.messages import Option

Names = str | Sequence[str | None] | None
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_TOTALS = re.compile(r"\s*((grand |sub)?totals?|sum|mean|average)\s*:?\s*", re.IGNORECASE)


def read_table(
    source: Source | Sources,
    *,
    columns: Names = (),
    labels: Names = (),
    ids: Names = (),
    numbers: Names = (),
    dates: Names = (),
    times: Names = (),
    **options: Any,
) -> pd.DataFrame:
    """Read a CSV, TSV, Parquet, Excel or JSON Lines file, gzipped or not, as people really save it.

    Name the columns that you will use. The names show where the header is, match despite letter case and stray spaces,
    and come back as you spelled them. A dotted name, such as `doc.passage`, reaches into nested JSON.

    Parameters
    ----------
    source
        A path, "-" for standard input, or a binary file. A list of files, one for each model, or a dict of them by
        model, gives one table, with each row's `model_file`.
    ids
        Columns that stay text, so that `007` and `7` are two donors.
    numbers, dates, times
        Columns that must be numbers, that become datetimes, and that may be either.
    columns
        Columns that become numbers or booleans if all their values are, and otherwise labels, with `Yes` and `yes` as
        one.
    labels
        As `columns`, but codes such as `01` stay text.
    only, if_present
        `only=True` loads just the named columns, any in `if_present`, and any that marks training and test rows.
    sheet, encoding
        A workbook's sheet and a text file's encoding, where the file does not show them.
    header
        The number of the row that holds the columns' names, where a title could be taken for it.
    decimal, date_format
        "," or "." as the decimal mark; and a `strptime` pattern for dates, or "excel" for its serial numbers.
    na
        Whether `NA` is "text" or "missing", where it could be either.
    lookalikes
        Whether ids or labels such as `d1` and `D1` are the "same" or "distinct".
    max_megabytes
        The most that the file may hold once unpacked: 1,000 by default.

    Returns
    -------
    pandas.DataFrame
        One row for each row of data, with the named columns converted.

    Raises
    ------
    InputError
        If the file can be read in two ways. The message names the column, the line and the option that settles it.

    Examples
    --------
    >>> from io import BytesIO
    >>> import testsize as ts
    >>> ts.read_table(BytesIO(b"Results;\\nDonor;Risk\\n007;0,25\\n7;0,5\\n"), ids="donor", numbers="risk")
      donor  risk
    0   007  0.25
    1     7  0.50
    """
    options |= {"columns": columns, "labels": labels, "ids": ids, "numbers": numbers, "dates": dates, "times": times}
    if isinstance(source, list | tuple | Mapping):
        return read_several(source, read_table, options)
    return open_table(source, **options).frame  # type: ignore[arg-type]


def open_table(
    source: Source,
    *,
    columns: Names = (),
    labels: Names = (),
    ids: Names = (),
    numbers: Names = (),
    dates: Names = (),
    times: Names = (),
    only: bool = False,
    if_present: str | Sequence[str] = (),
    sheet: str | None = None,
    header: int | None = None,
    decimal: str | None = None,
    date_format: str | None = None,
    na: str | None = None,
    lookalikes: str | None = None,
    encoding: str | None = None,
    max_megabytes: float = MAX_MEGABYTES,
) -> TableFile:
    """Read a table and keep its own cells, so that it can be written back unchanged with added columns.

    Parameters
    ----------
    source
        One file: a path, "-" for standard input, or a binary file.
    columns, labels, ids, numbers, dates, times, only, if_present
        The columns to read and their roles, as in `read_table`.
    sheet, header, decimal, date_format, na, lookalikes, encoding, max_megabytes
        How to read the file, as in `read_table`.

    Returns
    -------
    TableFile
        Its `frame` is what `read_table` gives, and its `save` writes the table back.

    Examples
    --------
    >>> from io import BytesIO
    >>> import testsize as ts
    >>> table = ts.open_table(BytesIO(b"Donor;Risk\\n007;0,25\\n7;0,5\\n"), ids="donor")
    >>> table.to_bytes("parts.csv", {"partition": ["train", "test"]}).decode().split()
    ['Donor;Risk;partition', '007;0,25;train', '7;0,5;test']
    """
    conventions = Conventions(decimal, date_format, na, lookalikes)
    given = [(labels, LABEL), (columns, OUTCOME), (ids, ID), (numbers, NUMBER), (times, TIME), (dates, DATE)]
    roles = {str(name): role for names, role in given for name in names_in(names) if name is not None}
    if only and not roles:
        raise InputError(
            Option("only", True), " loads the named columns, but none was named. Name some, or leave it out."
        )
    sheet, header = None if sheet is None else str(sheet), None if header is None else whole_number("header", header)
    request = Request([*roles], names_in(if_present), only, sheet, header, encoding, decimal)
    with opened(source, number("max_megabytes", max_megabytes, 0)) as file:
        cells = _read_cells(file, request)
    _check_rows(cells, file.name)
    fields = _nested_fields(cells, decimal)
    cells = replace(cells, named={name: place for name, place in cells.named.items() if name not in fields})
    titles = _titles(cells, only, file.name)
    uses = Counter(titles.values())

    def column(name: str) -> Column:
        if name in fields:
            return Column(name, fields[name], conventions, cells)
        found = Column(name, text_where_needed(cells.columns[titles[name]]), conventions, cells)
        if only and uses[titles[name]] == 1:
            del cells.columns[titles[name]]  # so that a long table is never held twice
            pa.default_memory_pool().release_unused()
        return found

    read = dict(zip(roles, read_columns((column(name), role) for name, role in roles.items()), strict=True))
    frame = {}
    for name in (*titles, *fields):
        if name not in roles:
            frame[name] = read_unnamed(column(name))
        else:
            frame[name] = read.pop(name).starts() if roles[name] is DATE else read.pop(name).to_pandas()
    pa.default_memory_pool().release_unused()
    return TableFile(
        conventions.remember(pd.DataFrame(frame, copy=False)), None if only else cells, titles, decimal, file.identity
    )


def _nested_fields(cells: Cells, decimal: str | None) -> dict[str, pa.ChunkedArray]:
    """The named fields that lie within a column. They are no part of the user's cells, and are not written back."""
    fields = {}
    for name, place in cells.named.items():
        keys = {name_key(cells.header[place]), name_key(printed_name(cells.header[place], place))}
        if name_key(name) not in keys and (root := root_of(name, lambda start, keys=keys: name_key(start) in keys)):  # type: ignore[misc]
            nested = cells.originals.get(place) or cells.columns[place].to_pylist()
            fields[name] = as_arrow(fields_at(nested, name, root), decimal)
    return fields


def _read_cells(source: InputFile, request: Request) -> Cells:
    if source.starts_with(*_WORKBOOK_MARKS):
        from testsize.inputs.tables.formats.workbooks import read_workbook

        return read_workbook(source, request)
    if request.sheet is not None:
        raise InputError(
            f"{source.name} is not an Excel workbook, so it has no sheets. Leave out ", Option("sheet"), "."
        )
    if source.starts_with(b"PAR1\x15", b"PAR1\x00"):
        from testsize.inputs.tables.formats.parquet import read_parquet

        _refuse_header(source, request)
        return read_parquet(source, request)
    data, encoding = source.text(request.encoding)
    if not data or data.isspace():
        raise InputError(f"{source.name} is empty. Save or export it again.")
    if re.search(rb'(?m)\A\s*\[?\s*\{|^\{"', data[:200]):
        _refuse_header(source, request)
        return read_json_lines(data, source.name, request)
    return read_delimited(data, encoding, source.name, request)


def _refuse_header(source: InputFile, request: Request) -> None:
    if request.header is not None:
        raise InputError(
            f"{source.name} keeps its columns' names apart from its rows. Leave out ", Option("header"), "."
        )


def _check_rows(cells: Cells, name: str) -> None:
    """Refuse rows that are not data: a repeated header, as when files are joined, or totals or a note at the foot."""
    if not (len(cells.lines) and cells.header):
        raise InputError(f"{name} has a header but no rows below it. Save or export it again.")
    if cells.na == "text":
        return  # the format has no such rows
    titled = {place: values for place, values in cells.columns.items() if cells.header[place].strip()}
    if len(titled) > 1 and all(values.type == pa.string() for values in titled.values()):
        echoes = np.ones(len(cells.lines), dtype=bool)
        for place, values in titled.items():
            if not (echoes := echoes & flags(pc.equal(values, cells.header[place]))).any():
                break
        else:
            raise InputError(f"{name} repeats its header on {cells.where(int(echoes.argmax()))}. Delete that row.")
    _check_last_row(cells, name)


def _check_last_row(cells: Cells, name: str) -> None:
    filled = [values for values in cells.columns.values() if values[-1].as_py() not in (None, "")]
    last = filled[0][-1].as_py() if filled else None
    if not isinstance(last, str):
        return
    is_note = len(filled) == 1 and len(cells.columns) > 2 and " " in last.strip() and filled[0] is cells.columns[0]
    if (is_note or _TOTALS.fullmatch(last)) and flags(pc.equal(filled[0], last)).sum() == 1:
        raise InputError(
            f"{name} ends with {last[:60]!r} on {cells.where(-1)}, which looks like "
            f"{'a note' if is_note else 'a row of totals'}. Delete that row, or move it up if it is data."
        )


def _titles(cells: Cells, only: bool, name: str) -> dict[str, int]:
    """The columns to return, in the file's order. One without a name is left out if it is empty or counts rows."""
    titles = dict(cells.named)
    for place in sorted(set(cells.columns) - set(cells.named.values())):
        title, values = printed_name(cells.header[place], place), cells.columns[place]
        is_index = place == 0 or bool(cells.header[place].strip())
        if only and not marks_partitions(title, values):
            del cells.columns[place]
            continue
        if title != cells.header[place].strip() and (is_blank(values).all() or (is_index and _counts_rows(values))):
            continue
        if title in titles:
            raise repeated(title, sorted([titles[title], place]), name)
        titles[title] = place
    return dict(sorted(titles.items(), key=lambda pair: pair[1]))


def _counts_rows(values: pa.ChunkedArray) -> bool:
    digits = flags(pc.match_substring_regex(values.cast(pa.string()), r"^(0|[1-9]\d*)$"))
    return bool(digits.all()) and len(values.unique()) == len(values)
