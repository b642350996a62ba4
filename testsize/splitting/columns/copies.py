"""Rows that repeat one another, and whether chance explains it.

In a table of clinic, sex and outcome, most rows equal some other row and none is a copy. In a table of
measurements, equal rows are copies. The expected number of chance matches tells the two apart.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from testsize.splitting.columns.keys import content_codes, ranked
from testsize.splitting.columns.reading import in_number_order
from testsize.support.arrays import Ints

CHANCE_MATCHES = 0.05  # fewer expected than this, and a match is a copy
FEW_COLUMNS = 30


@dataclass(frozen=True)
class Matches:
    codes: Ints  # equal rows share a number
    columns: list[str]  # what was compared
    copies: bool  # False when chance could explain the matches


def find_matches(table: pd.DataFrame, ids: Collection[str] = (), within: Ints | None = None) -> Matches | None:
    """The rows that are equal, or None if none are.

    A copy may have been given a new id, so `ids` and columns of serial numbers are set aside first.
    `within` gives each row's cluster, whose rows may well be equal without being copies of another cluster's.
    """
    # Most tables are told apart by their first few columns, and the rest need never be read.
    others = (in_number_order(column) for name, column in table.items() if name not in ids)
    telling = (column for column in others if not _is_serial(column))
    if content_codes(telling, len(table)).max() == len(table) - 1:
        return None
    every = [column if name in ids else in_number_order(column) for name, column in table.items()]
    content = [column for column in every if column.name not in ids and not _is_serial(column)]
    loose = _matches(content, within, renamed=True) if len(content) < len(every) else None
    if loose and loose.copies:
        return loose
    return _matches(every, within, renamed=False)


def _is_serial(column: pd.Series) -> bool:
    if column.dtype.kind in "iu":
        return bool(column.is_unique)
    return column.dtype.kind == "O" and all(len(ranked(part)) == len(part) for part in (column.iloc[:1000], column))


def _matches(columns: Sequence[pd.Series], within: Ints | None, *, renamed: bool) -> Matches | None:
    if not columns:
        return None
    rows = len(columns[0])
    codes = content_codes(columns, rows)
    distinct = np.unique(codes, return_index=True)[1]
    if len(distinct) == rows:
        return None
    records = np.arange(rows) if within is None else np.unique(within * rows + codes, return_index=True)[1]
    # Copies make every column look coarser than it is, so where they are a minority the distinct rows are judged.
    judged = distinct if 2 * len(distinct) > len(records) else records
    expected = _chance_matches(columns, judged, len(records), renamed)
    abundant = not renamed and len(records) - len(distinct) >= 5 + 5 * expected
    return Matches(codes, [str(column.name) for column in columns], copies=abundant or expected < CHANCE_MATCHES)


def _chance_matches(columns: Sequence[pd.Series], judged: Ints, rows: int, renamed: bool) -> float:
    """How many pairs of rows would be equal by chance, going by the rows in `judged`."""
    expected, agreements = rows * (rows - 1) / 2, []
    for column in columns:
        agreements.append(_agreement(column.iloc[judged], renamed))
        expected *= agreements[-1]
        if len(columns) > FEW_COLUMNS and expected < CHANCE_MATCHES:
            break  # further columns can only lower it
    # Related columns, such as two models' risks, agree together more often than that. Near matches show by how much.
    for place, agreement in enumerate(agreements if 1 < len(columns) <= FEW_COLUMNS else []):
        others = (column.iloc[judged] for column in [*columns[:place], *columns[place + 1 :]])
        counts = np.bincount(content_codes(others, len(judged)))
        expected = max(expected, agreement * float(counts @ (counts - 1)) / 2)
    return expected


def _agreement(column: pd.Series, renamed: bool) -> float:
    """The chance that two rows agree in this column."""
    counts = np.bincount(ranked(column).codes).astype(float)
    seen = float(counts @ (counts - 1)) / (len(column) * (len(column) - 1)) if len(column) > 1 else 1.0
    # To overrule different ids takes more: a column must be too finely measured for a tie, not merely free of one.
    return max(seen, 1 / _possible_values(column)) if renamed else seen


def _possible_values(column: pd.Series) -> float:
    if column.dtype.kind not in "iuf":
        return len(column)
    values = column.to_numpy(dtype=float, na_value=np.nan)
    values = values[np.isfinite(values)]
    if not len(values):
        return 1
    places = next((places for places in range(12) if np.array_equal(values.round(places), values)), 12)
    return float(1 + 2 * values.std() * 10**places)
