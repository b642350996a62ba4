"""Folds of the development rows, in the form that scikit-learn's `cv=` takes."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from testsize.arrays import Flags, Ints
from testsize.errors import InputError
from testsize.splitting.columns.order import MOST_COLUMNS, Trace, is_reordered, trace
from testsize.splitting.designs.balance import Cut
from testsize.wording import counted


@dataclass(frozen=True, eq=False, repr=False)
class Folds:
    """A cross-validator for `table[parts.development]`, in the table's order.

    It refuses other rows. Given the whole table, scikit-learn would refit its best model on the test rows too.
    """

    cuts: Sequence[Cut]
    development: Flags
    index: pd.Index
    traces: frozenset[Trace]  # of the development rows' columns

    @classmethod
    def of(cls, cuts: Sequence[Cut], development: Flags, table: pd.DataFrame, named: Collection[str]) -> "Folds":
        columns = (
            column for place, (name, column) in enumerate(table.items()) if place < MOST_COLUMNS or name in named
        )
        return cls(cuts, development, table.index, frozenset(trace(column[development]) for column in columns))

    def __repr__(self) -> str:
        return f"Folds({len(self.cuts)} folds of {counted(self.development.sum(), 'development row')})"

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return len(self.cuts)

    def split(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[tuple[Ints, Ints]]:
        """Each fold's training and validation rows, as positions among the development rows."""
        if X is not None:
            self._check(X, y, groups)
        rows = self.development
        return ((np.flatnonzero(cut.rest[rows]), np.flatnonzero(cut.held[rows])) for cut in self.cuts)

    def _check(self, given: Any, *beside: Any) -> None:
        own = self.index[self.development]
        rows = given.shape[0] if hasattr(given, "shape") else len(given)
        if rows != len(own):
            raise InputError(
                f"These folds are for the {counted(len(own), 'development row')}, but got {rows:,}. "
                "Fit on table[parts.development], which leaves out the test rows."
            )
        indexed = isinstance(given, pd.DataFrame | pd.Series) and not given.index.equals(pd.RangeIndex(rows))
        moved = indexed and not given.index.equals(own) and given.index.isin(self.index).all()
        if moved or is_reordered(self.traces, [given, *beside]):
            raise InputError(
                "These folds are for the development rows in the table's order, but these are other rows or in "
                "another order. Fit on table[parts.development] as it is."
            )

    def columns(self, partition: pd.Series) -> dict[str, pd.Series]:
        """The folds as text to put beside the table. Rows outside development keep their partition's name.

        When every fold trains on all the others, one column holds each row's fold. Otherwise each fold has a column.
        """
        if all(np.array_equal(cut.held | cut.rest, self.development) for cut in self.cuts):
            fold = partition
            for number, cut in enumerate(self.cuts, start=1):
                fold = fold.mask(cut.held, str(number))
            return {"fold": fold}
        unused = partition.mask(self.development, "excluded")
        return {
            f"fold_{number}": unused.mask(cut.rest, "train").mask(cut.held, "validation")
            for number, cut in enumerate(self.cuts, start=1)
        }
