"""What every format's reader is asked for, and what it gives: the user's cells, not yet interpreted."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from testsize.inputs.cells import flags
from testsize.support.arrays import Flags, Ints


@dataclass(frozen=True)
class Request:
    """The arguments of `read_table` that decide how a file is read."""

    names: Sequence[str]
    if_present: Sequence[str]
    only: bool
    sheet: str | None
    header: int | None
    encoding: str | None
    decimal: str | None


@dataclass(frozen=True)
class Cells:
    """A table's rows, without any title or empty rows. Columns are keyed by their place in the header."""

    header: Sequence[str]
    columns: dict[int, pa.ChunkedArray]
    named: dict[str, int]  # where each name that the user gave was found
    lines: Ints | range  # where each row stands in the file
    unit: str = "line"
    na: str | None = None  # what the format itself says that NA means
    separator: str = ""
    encoding: str = "utf_8"
    originals: dict[int, Sequence[Any]] = field(default_factory=dict)  # where cells have types of their own
    schema: pa.Schema | None = None  # Parquet's

    def where(self, row: int) -> str:
        return f"{self.unit} {self.lines[row]}"


def is_blank(values: pa.ChunkedArray) -> Flags:
    if values.type != pa.string():
        return flags(values.is_null())
    return flags(pc.or_kleene(values.is_null(), pc.or_(pc.equal(values, ""), pc.utf8_is_space(values))))


def text_where_needed(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """As text, a column that Python's types would misread or cannot hold. pandas stores the month 2024-01 as 648."""
    if values.type == pa.time64("ns") and pc.any(pc.nanosecond(values).cast(pa.bool_())).as_py():
        return values.cast(pa.string())
    if not getattr(values.type, "extension_name", "").startswith("pandas."):
        return values
    return pa.chunked_array([[None if pd.isna(cell) else str(cell) for cell in values.to_pandas()]], pa.string())
