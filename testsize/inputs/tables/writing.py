"""The user's own cells, handed back with added columns."""

from __future__ import annotations

import gzip
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from testsize.inputs.tables.cells import Cells
from testsize.inputs.tables.formats.header import name_key
from testsize.inputs.tables.formats.writers import as_delimited, as_json_lines, as_parquet, as_workbook
from testsize.support.errors import InputError
from testsize.support.files import Location, Output, check_not_among, user_path, write
from testsize.support.messages import Message, Option
from testsize.support.wording import listed

Renamed = Mapping[str, str] | None
ENDINGS = (".csv", ".tsv", ".jsonl", ".csv.gz", ".tsv.gz", ".jsonl.gz", ".parquet", ".xlsx")
_TYPED = {".parquet": as_parquet, ".xlsx": as_workbook, ".jsonl": as_json_lines}
# What is left of a number's text without these is its significant digits, and any zeros that pad it.
_NOT_DIGITS = r"^\s*-?0([.,]0*|\s*$)|[.,]0\s*$|e[-+]\d+$|[-.,'\pZ]"


def format_of(path: Location) -> str:
    """The ending that names an output's format."""
    name = user_path(path).name
    for ending in ENDINGS:
        if name.lower().endswith(ending):
            return ending
    raise InputError(
        f"Cannot tell which format {name!r} should have. End its name with {listed(ENDINGS, last='or', most=9)}."
    )


@dataclass(frozen=True)
class TableFile:
    """A table as it is analysed, and as the user wrote it. The two have the same rows.

    Attributes
    ----------
    frame
        The table as `read_table` gives it.
    decimal
        The decimal mark, if one was stated.
    """

    frame: pd.DataFrame
    cells: Cells | None = field(repr=False)
    places: Mapping[str, int] = field(repr=False)
    decimal: str | None
    origin: tuple[int, int] | None = field(repr=False)
    _as_read: pd.DataFrame = field(init=False, repr=False)

    def __post_init__(self) -> None:
        # The user may go on to edit the frame, and a CSV's cells are written back as the numbers read from them.
        object.__setattr__(self, "_as_read", self.frame.copy(deep=bool(self.cells and self.cells.separator)))

    def save(
        self,
        path: Location,
        added: Mapping[str, Any],
        *,
        rows: Any = None,
        renamed: Renamed = None,
        overwrite: bool = False,
    ) -> None:
        """Write `to_bytes` to a file. One that holds something else needs `overwrite`, and is never the one read."""
        write(self.output(path, added, rows=rows, renamed=renamed, overwrite=overwrite))

    def output(
        self,
        path: Location,
        added: Mapping[str, Any],
        *,
        rows: Any = None,
        renamed: Renamed = None,
        overwrite: bool = False,
    ) -> Output:
        """What `save` writes, so that it can be written together with other files."""
        check_not_among(path, [self.origin])
        refusal = Message(
            "may hold a split that is in use. Choose another name, or use ", Option("overwrite", True), "."
        )
        return Output(path, self.to_bytes(path, added, rows=rows, renamed=renamed), refusal, lambda _: overwrite)

    def to_bytes(self, name: Location, added: Mapping[str, Any], *, rows: Any = None, renamed: Renamed = None) -> bytes:
        """The user's cells and the `added` columns, in the format that `name` ends with.

        `rows` picks some rows, and `renamed` gives some of the table's own columns new names.
        """
        ending, cells = format_of(name), self.cells
        if cells is None:
            raise InputError(
                Option("only", True), " left columns unread, so the table cannot be written back. Leave it out."
            )
        kind = ending.removesuffix(".gz")
        if kind in _TYPED and cells.separator:  # judged on all rows, so that the parts of one table agree
            read = {self.places[str(title)]: values for title, values in self._as_read.items() if title in self.places}
            columns = {place: _as_numbers(texts, read.get(place)) for place, texts in cells.columns.items()}
            cells = replace(cells, columns=columns)
        cells = _extended(_renamed(cells, {self.places[old]: new for old, new in (renamed or {}).items()}), added)
        if rows is not None:
            cells = _some_rows(cells, np.arange(len(cells.lines))[np.asarray(rows)])
        # A CSV keeps its semicolons, which its decimal commas need.
        separator = "\t" if kind == ".tsv" else ";" if cells.separator == ";" else ","
        data = _TYPED[kind](cells) if kind in _TYPED else as_delimited(cells, separator, self.decimal)
        return gzip.compress(data, 6, mtime=0) if ending != kind else data


def refuse_overwriting(own: Iterable[Any], added: Iterable[str]) -> None:
    taken = {name_key(str(name)) for name in own}
    for title in added:
        if name_key(title) in taken:
            raise InputError(f"The table already has a column {title!r}. Rename it, so that it is not overwritten.")


def _renamed(cells: Cells, titles: Mapping[int, str]) -> Cells:
    schema = cells.schema
    for place, title in titles.items() if schema is not None else ():
        schema = _with_title(schema, place, title)
    return replace(cells, header=[titles.get(place, title) for place, title in enumerate(cells.header)], schema=schema)


def _with_title(schema: pa.Schema, place: int, title: str) -> pa.Schema:
    """pandas' record of a Parquet file's types and index goes by name, so it must follow."""
    old, record = schema.field(place), schema.pandas_metadata
    schema = schema.set(place, old.with_name(title))
    if not record:
        return schema
    record["index_columns"] = [title if each == old.name else each for each in record["index_columns"]]
    for column in record["columns"]:
        if column["field_name"] == old.name:
            column |= {"name": title, "field_name": title}
    return schema.with_metadata({**schema.metadata, b"pandas": json.dumps(record).encode()})


def _extended(cells: Cells, added: Mapping[str, Any]) -> Cells:
    header, columns = list(cells.header), dict(cells.columns)
    refuse_overwriting(header, added)
    for title, values in added.items():
        if len(values) != len(cells.lines):
            raise InputError(f"{title!r} has {len(values):,} values, but the table has {len(cells.lines):,} rows.")
        columns[len(header)] = pa.table({title: pd.Series(values)})[title]
        header.append(title)
    return replace(cells, header=header, columns=columns)


def _some_rows(cells: Cells, rows: Any) -> Cells:
    return replace(
        cells,
        columns={place: values.take(rows) for place, values in cells.columns.items()},
        originals={place: [values[row] for row in rows] for place, values in cells.originals.items()},
        lines=np.asarray(cells.lines)[rows],
    )


def _as_numbers(texts: pa.ChunkedArray, read: pd.Series | None) -> pa.ChunkedArray:
    """A CSV's column as the numbers that were read from it, unless that would lose a digit, as of 007 or 0.50."""
    numeric = read is not None and read.dtype.kind in "iuf"
    missing = pc.equal(texts, "") if read is None else read.isna().to_numpy()
    written = pc.if_else(missing, None, texts)
    if written.null_count == len(written):
        return texts
    with suppress(pa.ArrowInvalid):  # ids too, and whole numbers that no float holds
        written[:100].cast(pa.int64())  # a failing cast is slow, so fail on a few
        if (whole := written.cast(pa.int64())).cast(pa.string()).equals(written):
            return whole
    if not numeric:
        return texts
    numbers = pa.chunked_array([pa.array(read)])
    spelled = numbers.cast(pa.string())
    differ = pc.and_not(pc.not_equal(written, spelled), pc.match_substring_regex(written, r"\d[eE][-+]\d"))
    before, after = (pc.replace_substring_regex(each.filter(differ), _NOT_DIGITS, "") for each in (written, spelled))
    return numbers if before.equals(after) else texts
