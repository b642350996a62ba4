"""Tables and columns from lists, NumPy, pandas, polars or Arrow, with no value changed and no row mispaired."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from testsize.inputs.nested import fields_at, root_of
from testsize.inputs.options import closest
from testsize.support.arrays import Flags
from testsize.support.errors import InputError
from testsize.support.messages import Option, as_subject
from testsize.support.wording import quoted

# Kept as pandas holds it when that spares a copy, as for text and categories.
Array = Any
EXACT_IN_FLOATS = 2**53


def as_table(table: Any) -> pd.DataFrame:
    """A pandas table from a pandas, polars or Arrow table, or a dict of columns."""
    if isinstance(table, Mapping):
        return _from_columns(table)
    if not isinstance(table, pd.DataFrame) and hasattr(table, "to_pandas"):
        try:
            source, table = table, table.to_pandas()
        except (pa.ArrowException, ValueError) as error:
            raise InputError(f"A column's type has no counterpart in pandas ({error}). Convert it to text.") from None
        if isinstance(table, pd.DataFrame) and table.columns.is_unique:
            for name in table.columns[table.dtypes == np.float64]:
                table[name] = _exact(source[name], table[name]) if _may_be_rounded(table[name]) else table[name]
    if not isinstance(table, pd.DataFrame):
        raise InputError(
            Option("table"),
            f" must be a DataFrame or a dict of columns, not {type(table).__name__}. Open a file with "
            "testsize.read_table.",
        )
    return table


def _from_columns(columns: Mapping[Any, Any]) -> pd.DataFrame:
    check_aligned((repr(name), given) for name, given in columns.items())
    arrays = {name: given if np.isscalar(given) else as_array(given, repr(name)) for name, given in columns.items()}
    try:
        table = pd.DataFrame(arrays, copy=False)
    except ValueError as error:
        raise InputError(Option("table"), f" must hold columns of one length: {error}.") from None
    for given in reversed([given for given in columns.values() if isinstance(given, pd.Series)]):
        table.attrs |= given.attrs
        table.index = table.index if _is_default(given.index) else given.index
    return table


def column_of(table: pd.DataFrame, name: Any, argument: str) -> pd.Series:
    """The one column, level of the index or nested field called `name`, which the caller gave as `argument`."""
    if not isinstance(name, str | int):
        raise InputError(as_subject(argument), f" must be the name of a column, not {type(name).__name__}.")
    if name not in table.columns:
        if name in table.index.names:
            return pd.Series(table.index.get_level_values(table.index.names.index(name)), table.index, name=name)
        if root := root_of(name, table.columns.__contains__):
            return pd.Series(
                as_array(fields_at(column_of(table, root, argument), str(name), root), root), table.index, name=name
            )
        raise InputError(
            as_subject(argument),
            f" names the column {name!r}, which the table lacks.{closest(name, list(table.columns))} Its columns are "
            f"{quoted(table.columns, most=20)}.",
        )
    found = table[name]
    if isinstance(table.columns, pd.MultiIndex):
        raise InputError("The table's columns have several levels of names. Give each column a single name.")
    if found.ndim > 1:
        count = found.shape[-1]
        raise InputError(
            as_subject(argument), f" names {name!r}, but {count} columns have that name. Rename all but one."
        )
    return found


def columns_and_levels(table: pd.DataFrame, wanted: Callable[[Any, str], bool]) -> Iterator[tuple[Any, pd.Series]]:
    """The columns, then the levels of the index, that are `wanted` by their name and NumPy's letter for their type."""
    for place, (name, dtype) in enumerate(table.dtypes.items()):
        if wanted(name, dtype.kind):  # taking each of a wide table's columns would be slow
            yield name, table.iloc[:, place]
    for level in map(table.index.get_level_values, range(table.index.nlevels)):
        if wanted(level.name, level.dtype.kind):
            yield level.name, pd.Series(level)


def names_in(value: Any) -> list[Any]:
    """An option that takes one name or several, as a list."""
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


def as_array(values: Any, name: str) -> Array:
    """One value a row, as a NumPy or pandas array."""
    if isinstance(values, list | tuple | range):
        rows: Any = values
        if len(rows) and isinstance(rows[0], list | np.ndarray) and all(np.size(row) == len(row) == 1 for row in rows):
            rows = [row[0] for row in rows]
        # NumPy would turn ["a", nan] and [1, "1"] into text.
        values = _exact(rows, pd.Series(rows, dtype=object if len(rows) and isinstance(rows[0], str) else None))
    elif not isinstance(values, np.ndarray | pd.Series) and hasattr(values, "to_pandas"):
        found = as_table(values) if hasattr(values, "columns") else values.to_pandas()
        values = _exact(values, found) if isinstance(found, pd.Series) else found
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        values = values.iloc[:, 0]
    if isinstance(values, pd.Series | pd.Index):
        values = values.to_numpy() if isinstance(values.dtype, np.dtype) else values.array
    if isinstance(values, pd.api.extensions.ExtensionArray):
        return values
    array: Any = values if np.ma.isMaskedArray(values) else np.asarray(values)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        shape = f"the shape {array.shape}" if array.ndim else f"a single {type(values).__name__}"
        hint = " For predict_proba's output, pass its second column." if array.shape[1:] == (2,) else ""
        raise InputError(f"{name} must hold one value a row, not {shape}.{hint}")
    if not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder("="))
    if not np.ma.is_masked(array):
        return np.asarray(array)
    return array.filled(np.nan) if array.dtype.kind == "f" else np.where(array.mask, None, array.data)


def _may_be_rounded(column: pd.Series) -> bool:
    return column.dtype == np.float64 and bool((abs(column.to_numpy()) >= EXACT_IN_FLOATS).any())


def _exact(source: Any, column: pd.Series) -> Any:
    """pandas makes floats of whole numbers that have a gap among them, which rounds long ids."""
    if not _may_be_rounded(column):
        return column
    cells = source.to_pylist() if isinstance(source, pa.Array | pa.ChunkedArray) else list(source)
    return np.array(cells, dtype=object)


def columns_in(given: Any, name: str) -> list[tuple[Any, Any]]:
    """The columns of a table or matrix, each with its name or place. Empty if it has fewer than two."""
    if isinstance(given, list | tuple) and given and np.ndim(given[0]) == 1 and len(given[0]) > 1:
        if len({np.shape(row) for row in given}) > 1:
            raise InputError(f"The rows of {name} differ in length. Give each row the same number of values.")
        return list(enumerate(map(list, zip(*given, strict=True))))
    shape: Any = getattr(given, "shape", ())
    if len(shape) != 2 or shape[1] < 2:
        return []
    if hasattr(given, "columns"):
        return list(as_table(given).items())
    return list(enumerate((given if np.ma.isMaskedArray(given) else np.asarray(given)).T))


def is_numeric(column: Array) -> bool:
    """Whether every value is a number or a boolean."""
    if column.dtype.kind in "biuf":
        return True
    values = column.categories if isinstance(column, pd.Categorical) else column
    return pd.api.types.infer_dtype(values) in ("floating", "integer", "mixed-integer-float", "boolean", "decimal")


def holds_text(column: pd.Series) -> bool:
    """Whether every value is text, in whichever type pandas keeps it."""
    return pd.api.types.infer_dtype(column) == "string"


def spelled_out(column: pd.Series) -> pd.Series:
    """Any column as text, with lists and bytes spelled out. Missing values stay missing."""
    return printed(column.map(str, na_action="ignore") if column.dtype == object else column)


def printed(column: pd.Series) -> pd.Series:
    """As pandas 3 turns a column into text.

    pandas 2 alone would write "nan" in a gap, round long whole numbers beside one, and write the year 0001 as 1.
    """
    gaps = column.isna().to_numpy()
    texts = (column.astype(object) if column.dtype.kind in "iu" and gaps.any() else column).astype("str")
    if column.dtype.kind == "M":
        texts = ("000" + texts).str.replace(r"^0*(\d{4,}-)", r"\1", regex=True)
    if gaps.any():
        texts[gaps] = None
    return texts


def missing_in(column: Array) -> Flags:
    """Which rows hold None, NaN, NA or empty text."""
    missing: Flags = np.asarray(pd.isna(column))
    if column.dtype.kind in "OUT":
        missing = missing | _blank(column, missing)
    return missing


def _blank(column: Array, missing: Flags) -> Flags:
    if isinstance(column, np.ndarray) and not missing.any():
        return np.asarray(column == "")
    return np.asarray(pd.Series(column, copy=False).eq("").fillna(False), dtype=bool)


def check_aligned(columns: Iterable[tuple[str, Any]]) -> None:
    """Refuse pandas columns whose indexes show that pairing them by position would mix up rows."""
    parts = [
        (name, part) for name, given in columns for part in (given[:9] if isinstance(given, list | tuple) else [given])
    ]
    indexed = [(name, part.index) for name, part in parts if isinstance(part, pd.Series | pd.DataFrame)]
    indexed.sort(key=lambda pair: _is_default(pair[1]))
    for name, index in indexed[1:]:
        first_name, first = indexed[0]
        if len(index) != len(first) or index.equals(first):
            continue
        # A fresh index of 0, 1, 2 says nothing of the rows, unless the other is the same numbers shuffled.
        shared = first.to_flat_index().isin(index.to_flat_index())
        if shared.all() if _is_default(index) else shared.any():
            fault = "the same index in different orders" if shared.all() else "indexes that name different rows"
            raise InputError(
                f"{first_name} and {name} have {fault}. Align them with reindex, or pass .to_numpy() to pair them by "
                "position."
            )


def _is_default(index: pd.Index) -> bool:
    return index.equals(pd.RangeIndex(len(index)))
