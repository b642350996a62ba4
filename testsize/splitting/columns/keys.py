"""Groups numbered by their ids alone, so that the order of the rows cannot change a split."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from testsize.inputs.columns import column_of, missing_in, spelled_out
from testsize.inputs.groups import Groups, as_groups
from testsize.splitting.columns.reading import in_number_order
from testsize.support.arrays import Flags, Ints
from testsize.support.errors import InputError
from testsize.support.messages import Option
from testsize.support.wording import counted

MISSING = "(missing)"


def ranked(column: pd.Series) -> Groups:
    """A column's values as groups in sorted order. Missing values form a last group."""
    if column.dtype == object:
        column = column.infer_objects()
    if column.dtype == object:
        column = spelled_out(column)  # 7 and "7" are one id, and lists become comparable
    codes, labels = pd.factorize(column)
    if isinstance(labels, pd.CategoricalIndex):
        labels = pd.Index(labels.to_numpy())
    order = _sorting(labels)
    order = order[~missing_in(labels.array)[order]]
    ranks = np.full(len(labels) + 1, len(order))  # the extra entry serves pandas' code for missing, -1
    ranks[order] = np.arange(len(order))
    codes, labels = ranks[codes], labels[order]
    if (codes == len(order)).any():
        labels = labels.astype(object).append(pd.Index([MISSING], dtype=object))
    return Groups(codes, labels)


def _sorting(labels: pd.Index) -> Ints:
    if labels.dtype.kind != "O":
        return np.asarray(labels.argsort())
    text = labels.astype("str")
    order = np.asarray(text.argsort())
    if not text.str.isdigit().all():
        return order
    # Shorter first, so that ids sort alike whether a file's reader took them for numbers or for text.
    return order[np.argsort(text.str.len().to_numpy()[order], kind="stable")]


def complete(table: pd.DataFrame, name: Any, argument: str) -> pd.Series:
    """A column that must have a value in every row."""
    column = column_of(table, name, argument)
    refuse_missing(missing_in(column.array), name, argument)
    return column


def refuse_missing(missing: Flags, name: Any, argument: str) -> None:
    if gaps := int(missing.sum()):
        raise InputError(
            "The ",
            Option(argument),
            f" column {name!r} has {counted(gaps, 'missing value')}. Fill them in, or remove those rows.",
        )


def id_groups(table: pd.DataFrame, names: Sequence[str], argument: str) -> Groups:
    """The groups of an id in sorted order. Several columns make one composite id."""
    parts = [ranked(complete(table, name, argument)) for name in names]
    if len(parts) == 1:
        return parts[0]
    joint = as_groups(parts)
    members = [joint.parent_codes(part) for part in parts]
    order = np.lexsort(members[::-1])
    labels = [part.labels[member[order]] for part, member in zip(parts, members, strict=True)]
    return Groups(np.argsort(order)[joint.codes], pd.MultiIndex.from_arrays(labels))


def content_codes(columns: Iterable[pd.Series], rows: int) -> Ints:
    """A number for each row that sorts rows by their cells. Equal rows share a number."""
    codes = np.zeros(rows, dtype=np.int64)
    twins = np.zeros(rows, dtype=np.int64)  # for each row, one row that has the same number so far
    for column in columns:
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
            values = column.to_numpy()
            if np.array_equal(values, values[twins], equal_nan=True):
                continue  # it tells no rows apart, which is quicker to see than to sort
        part = ranked(column)
        codes = np.unique(codes * len(part) + part.codes, return_inverse=True)[1] if codes.any() else part.codes
        if codes.max() == rows - 1:
            break  # every row is told apart, so a wide table costs no more than a narrow one
        twins = Groups(codes, range(codes.max() + 1)).one_row_each()[codes]
    return codes


def row_ranks(table: pd.DataFrame) -> Ints:
    """A number for each row, from its cells. Among equal rows the index decides, and then the position."""
    codes = content_codes((in_number_order(column) for _, column in table.items()), len(table))
    if codes.max() == len(table) - 1:
        return codes
    return np.argsort(np.lexsort([ranked(pd.Series(table.index.to_flat_index())).codes, codes]))
