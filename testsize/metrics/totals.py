"""Metrics that are functions of a few sums over rows."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from testsize.inputs.outcomes import Categorical, Sample
from testsize.metrics.statistic import Combined, Kinds, Statistic, Tail
from testsize.metrics.units import Units
from testsize.support.arrays import UNBOUNDED, Counts, Flags, Floats, blockwise, dot
from testsize.support.caching import cached_property
from testsize.support.errors import UndefinedMetricError

ROUNDING = 1e-12


class Totals(Statistic):
    """`value` of the totals of some columns, which are held as one sum a unit."""

    def __init__(
        self,
        columns: Sequence[Floats],
        value: Callable[..., Any],
        information: Floats,
        limits: tuple[float, float] = UNBOUNDED,
    ) -> None:
        self.columns, self.value, self._information, self.range = columns, value, information, limits
        self.totals = [np.float64(np.count_nonzero(each) if each.dtype == bool else each.sum()) for each in columns]
        self.estimate = float(value(*self.totals))

    @property
    def information(self) -> Floats:
        return np.asarray(self._information, dtype=np.float64)

    def _shifted(self, by: float) -> Floats:
        def value(*own: Floats) -> Any:
            return self.value(*(total + by * part for total, part in zip(self.totals, own, strict=True)))

        return blockwise(value, self.columns)

    def leave_one_out(self) -> Floats:
        return self._shifted(-1.0)

    def influence(self) -> Floats:
        return (self._shifted(1e-4) - self._shifted(-1e-4)) / 2e-4

    @cached_property
    def _table(self) -> Floats:
        return np.array(self.columns, dtype=np.float64)

    def resampled(self, counts: Counts) -> Floats:
        from testsize.kernels.draws import resampled_totals

        return np.asarray(self.value(*resampled_totals(self._table, counts)))


class Rate(Totals):
    """The share of `hits` among some rows, which are called `noun` in messages.

    Where only one class can be a hit, or a miss, `could_be` marks those rows: one more would weigh as they do.
    """

    unbiased, tail = True, Tail.SKEWED

    def __init__(
        self,
        sample: Sample,
        units: Units,
        hits: Flags,
        among: Flags | None = None,
        noun: str = "",
        could_be: tuple[Flags | None, Flags | None] = (None, None),
    ) -> None:
        self._sample, self._units, self._could_be, self._among = sample, units, could_be, among
        hits = hits if among is None else hits & among
        self.successes = int(np.count_nonzero(hits))
        self.trials = len(hits) if among is None else int(np.count_nonzero(among))
        if self.trials == 0:
            raise UndefinedMetricError(f"there are no {noun}. Add such rows, or use another metric.")
        self.values, self.noun, self.effective_rows = hits, noun, sample.effective_rows(among)
        self.unit_trials = units.sizes if among is None else units.sums(among)
        mass = self.unit_trials
        if sample.weight is not None:
            mass = units.sums(sample.weight if among is None else sample.weighted(among))
        super().__init__([units.sums(sample.weighted(hits)), mass], np.divide, mass, (0.0, 1.0))
        self.weighted = self.effective_rows < self.trials * (1 - 1e-9)
        self.clustered = not units.are_rows and bool(self.unit_trials.max() > 1)

    def influence(self) -> Floats:
        return np.asarray((self.columns[0] - self.estimate * self.columns[1]) / self.totals[1])

    def shortcut(self) -> tuple[float, float] | None:
        if self.clustered or self.weighted or self.trials < 2:
            return None
        return self.trials * self.estimate * (1 - self.estimate) / (self.trials - 1) ** 2, self.trials

    @property
    def _is_of_plain_rows(self) -> bool:
        return self._sample.weight is None and self._units.are_rows and not self.estimated_weights

    def row_states(self) -> NDArray[np.uint8] | None:
        """0 for a row that is no trial, 1 for a miss and 2 for a hit; if the rows are the units, and weigh the same."""
        if not self._is_of_plain_rows:
            return None
        return np.add(self.values, True if self._among is None else self._among, dtype=np.uint8)

    def kinds(self) -> Kinds | None:
        if not self._is_of_plain_rows:
            return None
        hits = np.array([0.0, 1.0])
        counts = np.array([self.trials - self.successes, self.successes], dtype=float)
        with np.errstate(divide="ignore", invalid="ignore"):
            return Kinds(self.estimate - (self.successes - hits) / (self.trials - 1), np.ones(2), counts)

    def model_se(self) -> tuple[float, float]:
        return math.sqrt(self.estimate * (1 - self.estimate) / self.trials), math.inf

    def support(self) -> dict[str, int]:
        return {self.noun: int(np.count_nonzero(self.unit_trials))} if self.clustered and self.noun else {}

    def cluster_shape(self) -> tuple[float, float]:
        """The trials in the cluster of a random one of them, and their share of all the rows there."""
        if not self.clustered:
            return 1.0, 1.0
        squares = dot(self.unit_trials, self.unit_trials)
        return squares / self.trials, squares / dot(self.unit_trials, self._units.whole_sizes)

    def trials_weighing_as(self, hit: bool) -> float:
        """The denominator, counted in rows of the typical weight of those that could be a hit, or a miss."""
        rows = self._could_be[not hit]
        if self._sample.weight is None or rows is None or not rows.any():
            return self.effective_rows
        weights = self._sample.weight * rows
        return float(self.totals[1] * weights.sum() / dot(weights, weights))


class OfRates(Combined):
    """A function of a few rates among the same rows, or of what stands for one at a stated prevalence."""

    def _of_left_out(self, *values: Floats) -> Any:
        # Without its one hit or miss a rate is exactly 0 or 1. Rounding must not turn a 0 / 0 of those into a number.
        for rate in values:
            whole = np.rint(rate)
            np.copyto(rate, whole, where=np.abs(rate - whole) < ROUNDING)
        return self.combine(*values)

    def kinds(self) -> Kinds | None:
        rates = [part for part in self.parts if isinstance(part, Rate)]
        if len(rates) < len(self.parts):
            return None
        joint: Any = np.uint8(0)
        for part in rates:
            if (own := part.row_states()) is None:
                return None
            joint = joint * np.uint8(3) + own
        shape = (3,) * len(self.parts)
        counts = np.array([np.count_nonzero(joint == kind) for kind in range(3 ** len(shape))])
        present = np.flatnonzero(counts)
        pairs = list(zip(rates, np.unravel_index(present, shape), strict=True))
        with np.errstate(divide="ignore", invalid="ignore"):
            without = self.combine(*((part.successes - (own == 2)) / (part.trials - (own > 0)) for part, own in pairs))
        information = np.sum([(own > 0) / part.trials**2 for part, own in pairs], axis=0)
        return Kinds(self.estimate - without, information, counts[present] * 1.0)


class Mean(Totals):
    """The mean of one value a row."""

    unbiased = True

    def __init__(self, sample: Sample, units: Units, values: Floats, limits: tuple[float, float]) -> None:
        mass = units.mass(sample)
        super().__init__([units.sums(sample.weighted(values)), mass], np.divide, mass, limits)
        self.estimate = min(max(self.estimate, limits[0]), limits[1])  # rounding error alone can cross a bound
        self.sample, self.units, self.values = sample, units, values
        limited = isinstance(sample, Categorical) or math.isfinite(limits[1] - limits[0])
        self.tail = Tail.SKEWED if limited else Tail.HEAVY


def mean_of(sample: Sample, units: Units, values: Floats, limits: tuple[float, float]) -> Statistic:
    """A mean, which is a proportion when every value is 0 or 1."""
    if limits[0] <= 0 and limits[1] >= 1 and values[0] in (0, 1) and np.array_equal(values, values == 1):
        return Rate(sample, units, values == 1)
    return Mean(sample, units, values, limits)
