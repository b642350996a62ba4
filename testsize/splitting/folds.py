"""Folds of the development rows, in the form that scikit-learn's `cv=` takes."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from testsize.splitting.columns.order import MOST_COLUMNS, Trace, is_reordered, trace, traces_in
from testsize.splitting.designs.balance import Cut
from testsize.support.arrays import Flags, Ints
from testsize.support.errors import InputError
from testsize.support.wording import counted


@dataclass(frozen=True, eq=False, repr=False)
class Folds:
    """A cross-validator for `table[parts.development]`, in the table's order.

    It refuses other rows. Given the whole table, scikit-learn would refit its best model on the test rows too.
    """

    cuts: Sequence[Cut]
    development: Flags
    index: pd.Index
    traces: frozenset[Trace]  # of the development rows' columns
    repeats: int = 1  # `cuts` holds one repeat after another

    @classmethod
    def of(
        cls, cuts: Sequence[Cut], development: Flags, table: pd.DataFrame, named: Collection[str], repeats: int = 1
    ) -> "Folds":
        columns = (
            column for place, (name, column) in enumerate(table.items()) if place < MOST_COLUMNS or name in named
        )
        traces = frozenset(trace(column[development]) for column in columns)
        return cls(cuts, development, table.index, traces, repeats)

    def __repr__(self) -> str:
        count = f"{self.repeats} x " * (self.repeats > 1) + str(len(self.cuts) // self.repeats)
        return f"Folds({count} folds of {counted(self.development.sum(), 'development row')})"

    def by_repeat(self) -> list[Sequence[Cut]]:
        count = len(self.cuts) // self.repeats
        return [self.cuts[start : start + count] for start in range(0, len(self.cuts), count)]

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

        When every fold trains on all the others, a column holds each row's fold, for each repeat. Otherwise each fold
        has a column.
        """
        if all(np.array_equal(cut.held | cut.rest, self.development) for cut in self.cuts):
            found = {}
            for repeat, cuts in enumerate(self.by_repeat(), start=1):
                fold = partition
                for number, cut in enumerate(cuts, start=1):
                    fold = fold.mask(cut.held, str(number))
                found["fold" if self.repeats == 1 else f"fold_repeat_{repeat}"] = fold
            return found
        unused = partition.mask(self.development, "excluded")
        return {
            f"fold_{number}": unused.mask(cut.rest, "train").mask(cut.held, "validation")
            for number, cut in enumerate(self.cuts, start=1)
        }


@dataclass(frozen=True, eq=False, repr=False)
class InnerFolds:
    """A cross-validator for a search that runs inside the outer folds, and last on all the development rows.

    It tells which of those sets of rows it was given by their index or their values. `inner_cv[0]` holds the folds of
    the first outer fold's training rows, and `inner_cv[-1]` those of all the development rows.
    """

    each: Sequence[Folds]

    def __repr__(self) -> str:
        return f"InnerFolds({self.get_n_splits()} folds within each of {len(self.each) - 1})"

    def __getitem__(self, outer: int) -> Folds:
        return self.each[outer]

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return len(self.each[0].cuts)

    def split(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[tuple[Ints, Ints]]:
        """Each inner fold's training and validation rows, as positions among the rows given."""
        traces, index = traces_in([X, y, groups]), X.index if isinstance(X, pd.DataFrame | pd.Series) else None
        signs = [len(traces & own.traces) + own.index[own.development].equals(index) for own in self.each]
        likeliest = [own for own, count in zip(self.each, signs, strict=True) if count == max(signs)]
        if not max(signs) or any(not np.array_equal(own.development, likeliest[0].development) for own in likeliest):
            raise InputError(
                "These inner folds cannot tell which rows they were given. Use cv=parts.cv for the outer folds, and "
                "pass the table's own rows or outcome; or take inner_cv[0] for the first outer fold, and so on."
            )
        return likeliest[0].split(X, y, groups)

    def columns(self, partition: pd.Series) -> dict[str, pd.Series]:
        """The columns of each set of inner folds, in which the outer fold's own rows are excluded."""
        everything, numbers = self.each[-1].development, [*range(1, len(self.each)), "all"]
        return {
            f"{name}_inner_{number}": column
            for number, own in zip(numbers, self.each, strict=True)
            for name, column in own.columns(partition.mask(everything & ~own.development, "excluded")).items()
        }
