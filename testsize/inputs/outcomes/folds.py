"""What a sample of out-of-fold predictions knows of its cross-validation."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from testsize.support.arrays import Flags, Ints
from testsize.support.caching import cached_property

if TYPE_CHECKING:
    from testsize.inputs.outcomes.sample import Sample


@dataclass(frozen=True, eq=False)
class OutOfFold:
    """Each row's fold, and other predictions for the same rows. `count` and `rows` are of the whole study."""

    codes: Ints
    count: int
    rows: int
    pooled: bool = False  # whether the folds are too small a part of the study to have ranks of their own
    repeats: tuple[Sample, ...] = ()  # the other repeats, each with its own folds
    refits: tuple[Sample, ...] = ()  # in each, a row's model also lacks another fold

    @cached_property
    def present(self) -> int:
        """How many folds these rows are from."""
        return int(np.count_nonzero(np.bincount(self.codes)))

    @cached_property
    def members(self) -> list[Ints]:
        """The rows of each fold that is present, in rising order."""
        order = np.argsort(self.codes.astype(np.min_scalar_type(self.count)), kind="stable")
        return [rows for rows in np.split(order, np.bincount(self.codes).cumsum()) if len(rows)]

    def alike(self, change: Callable[[Any], Sample]) -> OutOfFold:
        """With a change that was made to the sample made to the other predictions too."""
        if not (self.repeats or self.refits):
            return self
        return replace(self, repeats=tuple(map(change, self.repeats)), refits=tuple(map(change, self.refits)))

    def take(self, rows: Ints | Flags) -> OutOfFold:
        return replace(self.alike(lambda other: other.take(rows)), codes=self.codes[rows])

    def alone(self) -> OutOfFold:
        """Without the other predictions."""
        return replace(self, repeats=(), refits=())
