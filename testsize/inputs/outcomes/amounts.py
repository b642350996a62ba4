"""Outcomes that are no classes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from testsize.inputs.outcomes.reading import Reading
from testsize.inputs.outcomes.sample import Averager, Sample
from testsize.support.arrays import UNBOUNDED, Ints
from testsize.support.errors import InputError
from testsize.support.messages import Option
from testsize.support.wording import counted, quoted

if TYPE_CHECKING:
    from testsize.inputs.values import Values


@dataclass(frozen=True, eq=False)
class Continuous(Sample):
    """Amounts and their predictions, as floats."""

    kind, options = "continuous", ("outcome",)

    @classmethod
    def read(cls, y: Values, predictions: Sequence[Values], reading: Reading) -> list[Self]:
        amounts = y.floats()
        return [cls(amounts, cls.one_column(pred).floats()) for pred in predictions]

    @property
    def curves(self) -> tuple[str, ...]:
        return ("calibration",)


@dataclass(frozen=True, eq=False)
class RowScores(Sample):
    """One loss or score a row, as `y`, with no prediction."""

    kind, options, has_outcome = "losses", ("bounds", "pos_label"), False

    bounds: tuple[float, float] = UNBOUNDED

    @classmethod
    def read(cls, y: Values, predictions: Sequence[Values], reading: Reading) -> list[Self]:
        """The `predictions` are other systems' scores."""
        return [cls._of(cls.one_column(scores), reading) for scores in (y, *predictions)]

    @classmethod
    def _of(cls, scores: Values, reading: Reading) -> Self:
        if reading.pos_label is not None:
            right, positive, _ = reading.positives(scores)
            return cls(right.astype(float), positive=positive, bounds=reading.bounds)
        if scores.numbers is None:
            raise InputError(
                f"{scores.name} holds {quoted(scores.distinct)}, and not numbers. Name the mark that scores 1 with ",
                Option("pos_label"),
                ", or name the predictions if this is an outcome.",
            )
        values, (low, high) = scores.floats(), reading.bounds
        if outside := np.count_nonzero((values < low) | (values > high)):
            raise InputError(
                f"{scores.name} has {counted(outside, 'value')} outside {low:g} to {high:g}. Correct them or ",
                Option("bounds"),
                ".",
            )
        return cls(values, bounds=reading.bounds)

    def averaged(self, mean: Averager, rows: Ints) -> Self:
        marks = self.bounds == UNBOUNDED and np.isin(self.y, (0, 1)).all()
        return replace(self, y=mean(self.y), bounds=(0.0, 1.0) if marks else self.bounds)


@dataclass(frozen=True, eq=False)
class Untyped(Sample):
    """Columns that only a user's own metric can interpret, as they were given."""

    kind, options = "custom", ("bounds",)

    @classmethod
    def read(cls, y: Values, predictions: Sequence[Values], reading: Reading) -> list[Self]:
        return [cls(y.numbers, pred.numbers) for pred in predictions] or [cls(y.numbers)]
