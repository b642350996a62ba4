"""A metric on one sample, ready to be recomputed under other cluster weights."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from testsize.support.arrays import UNBOUNDED, Counts, Floats, Ints, blockwise
from testsize.support.caching import cached_property


class Tail(IntEnum):
    """How far out a statistic's influence values can lie."""

    LIGHT = 0
    SKEWED = 1  # lopsided but limited, as with a classifier's losses
    HEAVY = 2  # a few rows can carry it, as with squared errors


class Noise(NamedTuple):
    """What sampling error alone makes of a distance that is truly 0. Its square is like a scaled chi-square."""

    mean_square: float
    df: float


class Kinds(NamedTuple):
    """Units that a statistic treats alike, with one entry for each kind of them."""

    deviations: Floats
    information: Floats
    counts: Floats


class Statistic(ABC):
    """Building one raises UndefinedMetricError when the metric has no value. Later undefined values are NaN."""

    estimate: float
    range: tuple[float, float] = UNBOUNDED
    notes: tuple[str, ...] = ()
    tail = Tail.LIGHT
    estimated_weights = False  # whether its errors include those of censoring weights
    unbiased = False  # whether it is right on average in a sample of any size
    of_events_alone = False  # whether it is an average over the events, as average precision is
    tie_range: tuple[float, float] | None = None  # at a chosen threshold, how far down and up ties could move it
    least_size = 0.0  # the `size` under which its bias or noise would spoil an average over sites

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

    def shortcut(self) -> tuple[float, float] | None:
        """The sum of squared deviations and the effective number of units, if there is a short cut to them."""
        return None

    def kinds(self) -> Kinds | None:
        """Its deviations and information in brief, if its units are independent rows of only a few kinds."""
        return None

    def model_se(self) -> tuple[float, float] | None:
        """The textbook standard error for independent, unweighted rows, with its degrees of freedom, if it has one."""
        return None

    def support(self) -> dict[str, int]:
        """How many units hold each kind of row that the metric cannot do without."""
        return {}

    @cached_property
    def class_sizes(self) -> tuple[float, float] | None:
        """For a metric of ranks, the effective numbers of non-events and events."""
        return None

    @cached_property
    def noise(self) -> Noise | None:
        """For a distance, which noise can only raise."""
        return None

    @cached_property
    def deviations(self) -> Floats:
        """Each unit's jackknife influence value: the estimate minus the metric without that unit."""
        with np.errstate(divide="ignore", invalid="ignore"):
            values = self.leave_one_out()
        return np.subtract(self.estimate, values, out=values)


class Combined(Statistic):
    """A function of other statistics on the same units.

    With `by_parts`, its interval is built from the parts' own intervals, which keeps what they know about small counts.
    """

    members: Sequence[Ints] = ()  # the units that each part is on, where that is not all of them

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
        self.of_events_alone = not by_parts and parts[0].of_events_alone
        self.tail = max(part.tail for part in parts)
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
        own = [part.information for part in self.parts]
        factors = [1 / each.sum() ** 2 for each in own]
        return blockwise(lambda *blocks: sum(map(np.multiply, blocks, factors)), own)

    @property
    def size(self) -> float:
        return 1 / sum(1 / part.size for part in self.parts)

    def leave_one_out(self) -> Floats:
        def without(*deviations: Floats) -> Any:
            return self._of_left_out(*(part.estimate - own for part, own in zip(self.parts, deviations, strict=True)))

        return blockwise(without, [part.deviations for part in self.parts])

    def _of_left_out(self, *values: Floats) -> Any:
        """The metric from its parts' leave-one-out values."""
        return self.combine(*values)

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
