"""A metric on one sample, ready to be recomputed under other cluster weights."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from testsize.arrays import UNBOUNDED, Counts, Floats, blockwise


class Statistic(ABC):
    """Building one raises UndefinedMetricError when the metric has no value. Later undefined values are NaN."""

    estimate: float
    range: tuple[float, float] = UNBOUNDED
    notes: tuple[str, ...] = ()
    long_tailed = False  # whether a few rows can carry much of it, as with squared errors
    unbiased = False  # whether it is right on average in a sample of any size
    biased_up = False  # whether it runs high in small samples
    row_variance = 0.0  # with rows as the units; set where a cluster's own noise must be told from the spread
    least_size = 0.0  # the `size` under which its bias would spoil an average over sites

    @property
    @abstractmethod
    def information(self) -> Floats:
        """Each unit's share of what is known about the metric, in any scale."""

    @abstractmethod
    def leave_one_out(self) -> Floats:
        """The metric without each unit in turn, in an array that the caller may overwrite."""

    @abstractmethod
    def resampled(self, counts: Counts) -> Floats:
        """The metric when units are repeated as each column of `counts` says."""

    @property
    def size(self) -> float:
        """A count to which the metric's precision is roughly proportional."""
        return float(self.information.sum())

    def influence(self) -> Floats:
        """The metric's derivative with respect to each unit's weight."""
        return self.deviations

    def summary(self) -> tuple[float, float] | None:
        """The sum of squared deviations and the effective number of units, if there is a short cut to them."""
        return None

    def model_se(self) -> tuple[float, float] | None:
        """The textbook standard error for independent, unweighted rows, with its degrees of freedom, if it has one."""
        return None

    def support(self) -> dict[str, int]:
        """How many units hold each kind of row that the metric cannot do without."""
        return {}

    def unseen(self, z: float) -> tuple[float, float]:
        """How far below and above the estimate the truth could lie through rare rows that the sample missed."""
        return 0.0, 0.0

    def smallest_step(self) -> float:
        """For a metric that moves in jumps, how far one row moves it."""
        return 0.0

    @cached_property
    def deviations(self) -> Floats:
        """How far each unit pulls the estimate: the estimate minus the metric without that unit."""
        with np.errstate(divide="ignore", invalid="ignore"):
            values = self.leave_one_out()
        return np.subtract(self.estimate, values, out=values)


class Combined(Statistic):
    """A function of other statistics on the same units.

    With `by_parts`, its interval is built from the parts' own intervals, which keeps what they know about small counts.
    """

    def __init__(
        self,
        parts: Sequence[Statistic],
        combine: Callable[..., Any],
        limits: tuple[float, float] = UNBOUNDED,
        *,
        by_parts: bool = True,
        names: Sequence[str] = (),
    ) -> None:
        self.parts, self.combine, self.range, self.by_parts, self.names = parts, combine, limits, by_parts, names
        self.estimate = self.value_at([part.estimate for part in parts])
        self.long_tailed = any(part.long_tailed for part in parts)
        self.least_size = max(part.least_size for part in parts)
        self.notes = tuple(dict.fromkeys(note for part in parts for note in part.notes))

    def value_at(self, values: Sequence[float]) -> float:
        with np.errstate(divide="ignore", invalid="ignore"):
            return float(self.combine(*np.array(values)))

    def value_with(self, place: int, value: float) -> float:
        """The metric if one part had another value."""
        return self.value_at([value if other == place else part.estimate for other, part in enumerate(self.parts)])

    @cached_property
    def gradient(self) -> list[float]:
        estimates = [part.estimate for part in self.parts]
        steps = [1e-6 * max(abs(value), 1e-3) for value in estimates]
        return [
            (self.value_with(place, value + step) - self.value_with(place, value - step)) / (2 * step)
            for place, (value, step) in enumerate(zip(estimates, steps, strict=True))
        ]

    @cached_property
    def information(self) -> Floats:
        if not self.by_parts:
            return self.parts[0].information
        # A part with less information has more of the variance, so its units count for more.
        shares: Floats = sum(part.information / part.information.sum() ** 2 for part in self.parts)  # type: ignore[assignment]
        return shares

    @property
    def size(self) -> float:
        return 1 / sum(1 / part.size for part in self.parts)

    def leave_one_out(self) -> Floats:
        def without(*pulls: Floats) -> Any:
            return self.combine(*(part.estimate - pull for part, pull in zip(self.parts, pulls, strict=True)))

        return blockwise(without, [part.deviations for part in self.parts])

    def resampled(self, counts: Counts) -> Floats:
        return np.asarray(self.combine(*(part.resampled(counts) for part in self.parts)))

    def influence(self) -> Floats:
        return np.asarray(sum(slope * part.influence() for slope, part in zip(self.gradient, self.parts, strict=True)))

    def support(self) -> dict[str, int]:
        names = [f" ({name})" for name in self.names] or [""] * len(self.parts)
        return {
            kind + name: count
            for name, part in zip(names, self.parts, strict=True)
            for kind, count in part.support().items()
        }

    def unseen(self, z: float) -> tuple[float, float]:
        return self.parts[0].unseen(z)

    def smallest_step(self) -> float:
        steps = [abs(slope) * part.smallest_step() for slope, part in zip(self.gradient, self.parts, strict=True)]
        return max((step for step in steps if math.isfinite(step)), default=0.0)
