"""Columns from lists, NumPy, pandas or polars."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from testsize.arrays import Flags, Floats
from testsize.errors import InputError
from testsize.inputs.options import closest
from testsize.wording import counted, quoted

# Kept as pandas holds it when that spares a copy, as for text and categories.
Column = Any


def as_table(table: Any) -> pd.DataFrame:
    """A pandas table from a pandas, polars or Arrow table, or a dict of columns."""
    if hasattr(table, "to_pandas"):
        table = table.to_pandas()
    elif isinstance(table, Mapping):
        try:
            table = pd.DataFrame(table)
        except ValueError as error:
            raise InputError(f"table must hold columns of one length: {error}.") from None
    if not isinstance(table, pd.DataFrame):
        raise InputError(
            f"table must be a DataFrame or a dict of columns, not {type(table).__name__}. "
            "Open a file with testsize.read_table."
        )
    return table


def column_of(table: pd.DataFrame, name: Any, argument: str) -> pd.Series:
    """The one column called `name`, which the caller gave as `argument`."""
    if not isinstance(name, str | int):
        raise InputError(f"{argument} must be the name of a column, not {type(name).__name__}.")
    found = sum(column == name for column in table.columns)
    if found == 0:
        raise InputError(
            f"{argument} names the column {name!r}, which the table lacks.{closest(name, list(table.columns))} "
            f"Its columns are {quoted(table.columns, most=20)}."
        )
    if found > 1:
        raise InputError(f"{argument} names {name!r}, but {found} columns have that name. Rename all but one.")
    return table[name]


def names_in(value: str | Sequence[str] | None) -> list[str]:
    """An option that takes one column name or several, as a list."""
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]  # type: ignore[list-item]


def as_column(values: Any, name: str) -> Column:
    """One value a row, as a NumPy or pandas array."""
    if np.ma.isMaskedArray(values):
        values = pd.Series(values)
    elif isinstance(values, list | tuple | range):
        values = pd.Series(values)  # NumPy would turn ["a", nan] and [1, "1"] into text
    elif hasattr(values, "to_pandas"):
        values = values.to_pandas()
    if isinstance(values, pd.Series | pd.Index):
        return values.to_numpy() if isinstance(values.dtype, np.dtype) else values.array
    if isinstance(values, pd.api.extensions.ExtensionArray):
        return values
    array = np.asarray(values)
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim != 1:
        found = f"the shape {array.shape}" if array.ndim else f"a single {type(values).__name__}"
        hint = " For predict_proba's output, pass its second column." if array.shape[1:] == (2,) else ""
        raise InputError(f"{name} must hold one value a row, not {found}.{hint}")
    return array


def is_numeric(column: Column) -> bool:
    """Whether every value is a number or a boolean."""
    if column.dtype.kind in "biuf":
        return True
    values = column.categories if isinstance(column, pd.Categorical) else column
    return pd.api.types.infer_dtype(values) in ("floating", "integer", "mixed-integer-float", "boolean", "decimal")


def spelled_out(column: pd.Series) -> pd.Series:
    """Any column as text, with lists and bytes spelled out. Missing values stay missing."""
    return (column.map(str, na_action="ignore") if column.dtype == object else column).astype("str")


def as_numbers(column: Column, name: str) -> Floats:
    """Finite floats, from a column with nothing missing."""
    if not is_numeric(column):
        texts = [value for value in column if not isinstance(value, int | float | np.number)]
        raise InputError(
            f"{name} must hold numbers, but has {counted(len(texts), 'other value')}, such as "
            f"{quoted(texts[:1])}. Convert the column, or name another."
        )
    numbers = np.require(np.asarray(column, dtype=np.float64), requirements="C")
    if not np.isfinite(numbers).all():
        count = np.count_nonzero(~np.isfinite(numbers))
        raise InputError(f"{name} has {counted(count, 'infinite value')}. Replace them, or remove those rows.")
    return numbers


def missing_in(column: Column) -> Flags:
    """Which rows hold None, NaN, NA or empty text."""
    missing: Flags = np.asarray(pd.isna(column))
    if column.dtype.kind in "OUT":
        missing = missing | _blank(column, missing)
    return missing


def _blank(column: Column, missing: Flags) -> Flags:
    if isinstance(column, np.ndarray) and not missing.any():
        return np.asarray(column == "")
    return np.asarray(pd.Series(column, copy=False).eq("").fillna(False), dtype=bool)


def check_aligned(columns: Iterable[tuple[str, Any]]) -> None:
    """Refuse pandas columns that hold the same rows in different orders, which pairing by position would scramble."""
    parts = [
        (name, part) for name, given in columns for part in (given[:9] if isinstance(given, list | tuple) else [given])
    ]
    indexed = [(name, part.index) for name, part in parts if isinstance(part, pd.Series | pd.DataFrame)]
    for name, index in indexed[1:]:
        first_name, first = indexed[0]
        if not index.equals(first) and len(index) == len(first) and index.isin(first).all():
            raise InputError(
                f"{first_name} and {name} have the same index in different orders. Align them with reindex, "
                "or pass .to_numpy() to pair them by position."
            )


def complete_rows(columns: Mapping[str, Column], nan_policy: str) -> Flags | None:
    """The rows with nothing missing, or None when that is all of them."""
    (first_name, first), *others = columns.items()
    for name, column in others:
        if len(column) != len(first):
            raise InputError(
                f"{first_name} has {counted(len(first), 'row')} but {name} has {len(column):,}. "
                "Give one value a row in each."
            )
    if len(first) == 0:
        raise InputError(f"{first_name} has no rows. Give at least two.")
    gaps = {name: missing for name, column in columns.items() if (missing := missing_in(column)).any()}
    if not gaps:
        return None
    found = "; ".join(f"{name} has {counted(missing.sum(), 'missing value')}" for name, missing in gaps.items())
    keep: Flags = ~np.logical_or.reduce(list(gaps.values()))
    if not keep.any():
        raise InputError(f"No row is complete: {found}. Fill them in, or name other columns.")
    if nan_policy == "raise":
        raise InputError(f'{found}. Fill them in, or drop those rows with nan_policy="omit".')
    return keep
