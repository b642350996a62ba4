"""Two amounts a row, whose totals are divided."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from testsize.inputs.outcomes.reading import Reading
from testsize.inputs.outcomes.sample import Averager, Sample
from testsize.support.arrays import Floats, Ints
from testsize.support.errors import InputError
from testsize.support.wording import counted

if TYPE_CHECKING:
    from testsize.inputs.values import Values


@dataclass(frozen=True, eq=False)
class Ratios(Sample):
    """Numerators, such as a transcript's errors, as `y`; and denominators, such as its words, as `pred`."""

    kind, options, has_outcome = "ratios", (), False

    @classmethod
    def read(cls, y: Values, predictions: Sequence[Values], reading: Reading) -> list[Self]:
        """The columns are each system's numerators, and then each one's denominators."""
        columns = [_amounts(cls.one_column(column)) for column in (y, *predictions)]
        systems = len(columns) // 2
        return [cls(*pair) for pair in zip(columns[:systems], columns[systems:], strict=True)]

    def averaged(self, mean: Averager, rows: Ints) -> Self:
        return replace(self, y=mean(self.y), pred=mean(self.pred))


def _amounts(column: Values) -> Floats:
    amounts = column.floats()
    if negative := np.count_nonzero(amounts < 0):
        raise InputError(
            f"A ratio is of counts or amounts, but {column.name} has {counted(negative, 'negative value')}. Correct "
            "them, or shift the numerator by a multiple of the denominator."
        )
    return amounts
