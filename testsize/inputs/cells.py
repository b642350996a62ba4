"""One column's cells, not yet interpreted. Files, tables and arrays all meet here."""

from __future__ import annotations

import datetime
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Protocol, TypedDict

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from testsize.inputs.columns import as_array
from testsize.inputs.options import choice
from testsize.support.arrays import Flags, Ints
from testsize.support.errors import InputError
from testsize.support.messages import Option

CHOICES = {"decimal": (".", ","), "na": ("missing", "text"), "lookalikes": ("same", "distinct")}
_ARROW_KINDS = {bool, int, float, datetime.date, datetime.datetime, datetime.time, datetime.timedelta}
REMEMBERED = "testsize"  # the key in a DataFrame's attrs


class ConventionOptions(TypedDict, total=False):
    """The options of every function that reads columns."""

    decimal: str | None
    date_format: str | None
    na: str | None
    lookalikes: str | None


@dataclass(frozen=True)
class Conventions:
    """The user's answers to what cells alone can leave open."""

    decimal: str | None = None
    date_format: str | None = None
    na: str | None = None
    lookalikes: str | None = None

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if getattr(self, name) is not None:
                choice(name, getattr(self, name), choices)

    @classmethod
    def among(cls, options: Mapping[str, Any]) -> Conventions:
        return cls(**{each.name: options.get(each.name) for each in fields(cls)})

    def remember(self, table: pd.DataFrame) -> pd.DataFrame:
        """Keep with a table the answers that its values would ask for again."""
        if answers := {name: value for name in ("na", "lookalikes") if (value := getattr(self, name))}:
            table.attrs[REMEMBERED] = answers
        return table

    def with_remembered(self, given: Any) -> Conventions:
        answers = given.attrs.get(REMEMBERED) if isinstance(given, pd.Series | pd.DataFrame) else None
        if not answers:
            return self
        return replace(self, na=self.na or answers.get("na"), lookalikes=self.lookalikes or answers.get("lookalikes"))


class Origin(Protocol):
    """What held the cells."""

    @property
    def na(self) -> str | None:
        """What it takes NA to mean: "text" if it has a null of its own, "missing", or None if it cannot say."""

    @property
    def separator(self) -> str:
        """Between a CSV's cells, and otherwise empty."""

    def where(self, row: int) -> str: ...


@dataclass(frozen=True)
class Memory:
    """The origin of cells that were given in Python."""

    rows: Ints | None = None  # where they stood, if only some were kept
    na = "text"
    separator = ""

    def where(self, row: int) -> str:
        return f"row {(row if self.rows is None else self.rows[row]) + 1}"


@dataclass(frozen=True)
class Column:
    """One column, and what is needed to interpret it and to say where it goes wrong."""

    name: str
    cells: Any  # Arrow's from a file, and otherwise a NumPy or pandas array
    conventions: Conventions = Conventions()
    origin: Origin = Memory()

    @classmethod
    def of(cls, name: str, given: Any, conventions: Conventions) -> Column:
        """From a list, or a NumPy, pandas, polars or Arrow column."""
        return cls(name, as_array(given, name), conventions.with_remembered(given))

    def __len__(self) -> int:
        return len(self.cells)

    def take(self, rows: Ints) -> Column:
        return replace(self, cells=self.cells[rows], origin=Memory(rows))

    @property
    def is_plain(self) -> bool:
        """Whether NumPy holds it as numbers, which need no reading."""
        return isinstance(self.cells, np.ndarray) and self.cells.dtype.kind in "biuf"

    @cached_property
    def values(self) -> pa.ChunkedArray:
        found = self.cells if isinstance(self.cells, pa.ChunkedArray) else _in_arrow(self.cells, self.conventions)
        return found if isinstance(found, pa.ChunkedArray) else pa.chunked_array([found])

    def error(self, row: int, *problem: str | Option) -> InputError:
        return InputError(f"Column {self.name!r} has {self.at(row)}, ", *problem)

    def at(self, row: int) -> str:
        text = str(self.values[row].as_py())
        return f"{text if len(text) <= 60 else text[:57] + '...'!r} on {self.origin.where(row)}"


def _in_arrow(cells: Any, conventions: Conventions) -> Any:
    if isinstance(cells, pd.Categorical):
        names = Column.of("", cells.categories, conventions).values.combine_chunks()
        return pa.DictionaryArray.from_arrays(cells.codes, names, mask=cells.codes < 0)
    if (texts := _plain_texts(cells)) is not None:
        return texts
    if not isinstance(cells.dtype, pd.PeriodDtype | pd.IntervalDtype):
        # Arrow would make times of a mix of dates and numbers.
        mixed = cells.dtype == object and pd.api.types.infer_dtype(cells).startswith(("mixed", "period", "interval"))
        with suppress(pa.ArrowException, OverflowError, TypeError, ValueError):
            if not mixed and not isinstance((found := pa.array(cells, from_pandas=True)).type, pa.BaseExtensionType):
                return found.cast(pa.string()) if pa.types.is_binary(found.type) else found
    plain = [cell.item() if isinstance(cell, np.number | np.bool_) else cell for cell in cells]
    return as_arrow(
        [None if gap else cell for cell, gap in zip(plain, pd.isna(cells), strict=True)], conventions.decimal
    )


def _plain_texts(cells: Any) -> pa.Array | None:
    """The quick way for a NumPy column of nothing but text."""
    if not (isinstance(cells, np.ndarray) and len(cells) and isinstance(cells[0], str)):
        return None
    if cells.dtype.kind == "U" and (points := np.ascontiguousarray(cells).view(np.uint32)).max(initial=0) < 128:
        return pa.array(points.astype(np.uint8).view(f"S{cells.itemsize // 4}")).cast(pa.string())
    with suppress(pa.ArrowException, TypeError, ValueError):
        if (found := pa.array(cells, from_pandas=True)).type == pa.string():
            return found
    return None


def as_arrow(cells: Sequence[Any], decimal: str | None) -> pa.ChunkedArray:
    """Cells that each have their own type, as one column: of that type if they agree, and otherwise as text."""
    kinds = {type(cell) for cell in cells} - {type(None)}
    if kinds == {datetime.date, datetime.datetime}:  # a workbook gives midnight as a date
        cells = [datetime.datetime(*cell.timetuple()[:3]) if type(cell) is datetime.date else cell for cell in cells]
        kinds = {datetime.datetime}
    if kinds == {int, float} or (len(kinds) == 1 and kinds <= _ARROW_KINDS):
        with suppress(pa.ArrowInvalid, OverflowError):  # a whole number too long for the column's type
            return pa.chunked_array([pa.array(cells)])
    texts = (as_text(cell, decimal) for cell in cells)
    # A file's name can hold a byte that is no character, and it must not be lost from an id.
    return pa.chunked_array(
        [pa.array([text and text.encode(errors="backslashreplace") for text in texts], pa.string())]
    )


def as_text(cell: Any, decimal: str | None = None) -> str | None:
    if cell is None or isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return repr(cell).replace(".", decimal or ".")
    return json.dumps(cell, ensure_ascii=False, default=str) if isinstance(cell, list | dict) else str(cell)


def is_text(values: pa.ChunkedArray) -> bool:
    kind = values.type.value_type if pa.types.is_dictionary(values.type) else values.type
    return kind in (pa.string(), pa.large_string(), pa.string_view(), pa.null())


def flags(tests: pa.Array | pa.ChunkedArray) -> Flags:
    """Arrow's booleans for NumPy, with unknown as false."""
    return np.asarray(pc.fill_null(tests, False), dtype=bool)
