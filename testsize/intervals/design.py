"""How rows depend on each other, and the sampling spread that follows from it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from testsize.intervals.summary import NORMAL_KURTOSIS, degrees_of_freedom, satterthwaite
from testsize.metrics.statistic import Combined, Statistic, Tail
from testsize.metrics.totals import Rate
from testsize.metrics.units import Units
from testsize.support.arrays import Floats, Ints, dot, standard_moments


class Spread(NamedTuple):
    """What the influence values show. The fields are those of `Summary`."""

    se: float
    df: float
    skewness: float = 0.0
    kurtosis: float = NORMAL_KURTOSIS
    units: float = math.inf
    drifts: bool = False  # whether serial correlation enlarged `se`


@dataclass(frozen=True, eq=False)
class Design:
    """One grouping, perhaps within fixed strata; or two crossed groupings and their intersection."""

    groupings: Sequence[Units]
    strata: Ints | None = None  # of the first grouping's units
    in_time: tuple[Ints | None, ...] = (None, None, None)  # for a grouping of time blocks, its units in order

    @property
    def units(self) -> Units:
        return self.groupings[0]

    @cached_property
    def stratum_sizes(self) -> Ints:
        return np.array([self.units.count]) if self.strata is None else np.bincount(self.strata)

    def among(self, members: Sequence[Ints]) -> "Design":
        """The design of only these units of each grouping, which are given in rising order."""
        strata = None if self.strata is None else np.unique(self.strata[members[0]], return_inverse=True)[1]
        in_time = tuple(
            None if order is None else np.argsort(np.argsort(order)[units])
            for order, units in zip(self.in_time, members, strict=False)
        )
        return Design([Units(len(units)) for units in members], strata, in_time)

    def variance(self, deviations: Sequence[Floats]) -> float:
        """The jackknife variance from each grouping's deviations."""
        return two_way(*self._variances(deviations, self._serial_factors(deviations)))

    def _serial_factors(self, deviations: Sequence[Floats]) -> list[float]:
        return [serial_factor(*pair) for pair in zip(deviations, self.in_time, strict=False)]

    def _variances(self, deviations: Sequence[Floats], factors: Sequence[float]) -> list[float]:
        if self.strata is None:
            return [dot(own, own) * (1 - 1 / len(own)) * by for own, by in zip(deviations, factors, strict=True)]
        centred, sizes = self.centred(deviations[0]), self.stratum_sizes
        squares = np.bincount(self.strata, centred * centred).astype(float)
        return [dot(squares, sizes / np.maximum(sizes - 1, 1)) * (1 - 1 / self.units.count) ** 2]

    def centred(self, deviations: Floats) -> Floats:
        """A stratum's only unit stays centred on the overall estimate, which errs on the wide side."""
        if self.strata is None:
            return deviations
        sizes = self.stratum_sizes
        return np.asarray(deviations - (np.bincount(self.strata, deviations) / sizes * (sizes > 1)).take(self.strata))

    def df(self, information: Floats) -> float:
        """Each further stratum takes one unit's share of the degrees of freedom."""
        df, strata = degrees_of_freedom(information), len(self.stratum_sizes)
        return max(df - (strata - 1) * (df + 1) / len(information), 1.0)

    def se(self, statistic: Statistic) -> float:
        """That of `spread` for one grouping, without the work of judging how sure it is."""
        known = self._shortcut(statistic)
        return known.se if known else math.sqrt(self.variance([finite_deviations(statistic)]))

    def _shortcut(self, statistic: Statistic) -> Spread | None:
        """The spread, where it needs no pass over the units."""
        if self.strata is not None or self.in_time[0] is not None:
            return None
        if known := statistic.shortcut():
            squares, df = known[0], known[1] - 1
        elif _has_known_shape(statistic) and (kinds := statistic.kinds()):
            squares, df = dot(kinds.deviations**2, kinds.counts), degrees_of_freedom(kinds.information, kinds.counts)
        else:
            return None
        return Spread(math.sqrt(squares * (1 - 1 / self.units.count)), max(df, 1.0)) if math.isfinite(squares) else None

    def spread(self, statistics: Sequence[Statistic], shape: bool = True) -> Spread:
        """The spread of one metric, built on each grouping. Without `shape`, its tails are not examined."""
        first = statistics[0]
        if len(statistics) == 1 and (known := self._shortcut(first)):
            return known
        deviations = [finite_deviations(statistic) for statistic in statistics]
        factors = self._serial_factors(deviations)
        variances = self._variances(deviations, factors)
        variance, parts = two_way(*variances), [part + 1e-300 for part in variances[:2]]
        dfs = [max(self.df(each.information) / by, 1.0) for each, by in zip(statistics[:2], factors, strict=False)]
        df = max(min(variance / sum(parts), 1) ** 2 * satterthwaite(parts, dfs), min(dfs))
        found = Spread(math.sqrt(variance), df, drifts=max(factors) > 1)
        if not shape or first.tail == Tail.LIGHT or _has_known_shape(first):
            return found
        shapes = np.array([(*self.moments(own), 1 / len(own)) for own in deviations[:2]])
        skewness, kurtosis, inverse_units = (np.dot(parts, shapes) / sum(parts)).tolist()  # by shares of the variance
        if first.tail == Tail.HEAVY:
            return found._replace(skewness=skewness, kurtosis=kurtosis, units=1 / inverse_units)
        return found._replace(skewness=skewness)

    def moments(self, deviations: Floats) -> tuple[float, float]:
        """The skewness of the estimate, and the kurtosis of its influence values."""
        skewness, kurtosis = standard_moments(self.centred(deviations))
        return skewness / math.sqrt(len(deviations)), kurtosis


def _has_known_shape(statistic: Statistic) -> bool:
    """A proportion's follows from its value, and some statistics' from their parts."""
    return isinstance(statistic, Rate) or (isinstance(statistic, Combined) and statistic.by_parts)


def serial_factor(deviations: Floats, order: Ints | None) -> float:
    """How much a drift that outlasts its blocks enlarges a variance."""
    if order is None or len(order) < 5:
        return 1.0
    centred, count = deviations[order] - deviations.mean(), len(order)

    def correlation(lag: int) -> float:
        return dot(centred[lag:], centred[: count - lag]) / (dot(centred, centred) or 1.0)

    # With few blocks, take each to follow the last as an AR(1), whose sample correlation runs low.
    first = max(correlation(1) + (1 + 3 * correlation(1)) / count, 0.0)
    factor = (1 + first) / max(1 - first, 1e-9)
    # With many, their own noise hides a long drift from the first lag. So add lags, four at a time, while they count.
    summed, lags = 1.0, 0
    while lags + 4 <= count // 4 and (more := sum(correlation(lags + step) for step in range(1, 5))) > 0:
        summed, lags = summed + 2 * more, lags + 4
    return min(max(factor, summed / (1 - 2 * lags / count)), count / 2)


def two_way(first: float, second: float = 0.0, both: float = 0.0) -> float:
    """Cameron, Gelbach and Miller's variance, held at least as large as either grouping's own."""
    return max(first + second - both, first, second)


def finite_deviations(statistic: Statistic) -> Floats:
    """A unit without which the metric is undefined counts by its derivative."""
    deviations = statistic.deviations
    if math.isfinite(dot(deviations, deviations)):
        return deviations
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(np.isfinite(deviations), deviations, statistic.influence())
