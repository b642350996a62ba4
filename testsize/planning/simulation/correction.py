"""What the formulas miss in a small study, measured by simulating it.

Studies are simulated with fixed seeds, and only at the knots of a fixed lattice of sizes. Their ratio to the formulas
is interpolated in between. So the same question always gets the same answer, and the noise of simulation cannot make a
larger study look worse than a smaller one.
"""

from __future__ import annotations

import bisect
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from testsize.intervals.limits import critical
from testsize.planning.forecasting.forecast import Forecast
from testsize.planning.layout import Clustering, Layout
from testsize.planning.simulation.quantiles import Distribution, distribution, margins_of
from testsize.support.errors import InputError

if TYPE_CHECKING:
    from testsize.planning.simulation.populations import Population

SIZE_KNOTS = sorted({size << doubling for size in (1, 3) for doubling in range(40)})  # 1, 2, 3, 4, 6, 8, 12, ...
CV_KNOTS = (0, 0.7, 1.5, 3, 5)
SEED = 2**61  # far from those that people choose, so that `assure` is an independent check
# The simulation takes over from the formulas between these values of `Sampling.non_normality`.
TAKING_OVER = (0.045, 0.09)
# At one knot: the studies that get an interval and the most rows in them, then those that get covariates alone.
INTERVALS, FEWEST_INTERVALS, INTERVAL_ROWS = 200, 48, 800_000
COVARIATES, COVARIATE_DRAWS = 3000, 6_000_000
PILOT_EFFORT = 2.5  # times as many, since a pilot's plan takes fewer knots
MOST_ROWS = 64_000  # in a study; from half as many, the formulas take over again
CUT_FROM = 8000  # rows, beyond which huge clusters are simulated as smaller ones
SATURATED = 16  # a cluster with this many rows over its ICC says nearly all that a larger one would


class Knot(NamedTuple):
    """Simulated studies of one design. Each part is None where hardly any of them has an interval."""

    margin: Distribution | None
    reach: Distribution | None  # from the true value to the limit


@dataclass(frozen=True)
class Correction:
    """`forecast` is for the studies that `make` can supply, which for a pilot keep its `cluster_size`."""

    forecast: Forecast
    make: Callable[[], Sequence[Population]]
    tail: float
    side: int
    margin_side: int
    cluster_size: float | None = None
    kurtosis: float = 1.0  # of a pilot's clusters
    held: Layout | None = None
    between_knots: bool = True  # whether the clusters' coefficient of variation may lie between CV_KNOTS

    def held_at(self, layout: Layout) -> Correction:
        return replace(self, held=self.held or layout)

    @cached_property
    def populations(self) -> Sequence[Population]:
        """Empty where the assumptions do not say enough."""
        try:
            return self.make()
        except InputError:
            return ()

    def need(self, layout: Layout) -> float:
        """From 0 where the formulas are enough to 1 where they are not to be trusted."""
        if self._levels:
            return self._levels[-1].need(layout)
        layout, (start, end), forecast = self._like(layout), TAKING_OVER, self.forecast
        if forecast.is_binomial(layout) or layout.subgroup(forecast.share).units < 2 * forecast.clustering.strata:
            return 0.0
        # Real clusters differ in more ways than the formulas know, so a pilot's are used until their variance is sure.
        unsure = 4 * (self.kurtosis - 1) / (layout.units * forecast.share)
        return min(max(forecast.sampling(layout).non_normality - start, unsure - start, 0) / (end - start), 1.0)

    def weight(self, layout: Layout) -> float:
        """The say that simulation has."""
        if not (need := self.need(layout)):
            return 0.0
        affordable = min(max(2 - 2 * math.prod(self._sizes(layout)) / MOST_ROWS, 0.0), 1.0)
        return need * affordable if affordable and self.populations else 0.0

    def margin(self, forecast: Forecast, layout: Layout) -> float:
        sides = self.tail, self.margin_side
        if self._levels and self.weight(layout):
            return math.exp(self._over_levels(forecast, layout, lambda at, its: math.log(at.margin(its, layout))))
        return forecast.margin(layout, *sides) * math.prod(
            (knot.margin.median / self._whole.margin(at, *sides)) ** weight
            for weight, at, knot in self._knots(layout)
            if knot.margin
        )

    def power(self, forecast: Forecast, layout: Layout, null: float) -> float:
        if self._levels and self.weight(layout):

            def deviate(at: Correction, its: Forecast) -> float:
                return -float(ndtri(min(max(at.power(its, layout, null), 1e-9), 1 - 1e-9)))

            return float(ndtr(-self._over_levels(forecast, layout, deviate)))
        knots, sides = self._knots(layout), (self.tail, self.side)
        rest = 1 - sum(weight for weight, _, _ in knots)
        found = rest * forecast.power(layout, *sides, null) if rest > 1e-9 else 0.0
        for weight, at, knot in knots:
            scale = self._whole.reach(at, *sides, 1.0) / forecast.reach(layout, *sides, 1.0)
            found += weight * knot.reach.below(scale * self.side * (forecast.row.value - null)) if knot.reach else 0.0
        return min(found, 1.0)

    def undefined(self, layout: Layout) -> float:
        """The share of studies that have no interval."""
        if self._levels and self.weight(layout):
            return self._over_levels(self.forecast, layout, lambda at, _: at.undefined(layout))
        return sum(weight * (1 - knot.margin.defined if knot.margin else 1) for weight, _, knot in self._knots(layout))

    @cached_property
    def _levels(self) -> list[Correction]:
        """For unequal clusters, the corrections at each of CV_KNOTS up to the first that is as unequal."""
        if not (self.between_knots and (cv := self.forecast.clustering.size_cv)) or self.cluster_size:
            return []
        forecasts = (self.forecast.with_size_cv(knot) for knot in CV_KNOTS[: bisect.bisect_left(CV_KNOTS, cv) + 1])
        return [replace(self, forecast=each, make=lambda: self.populations, between_knots=False) for each in forecasts]

    def _over_levels(self, forecast: Forecast, layout: Layout, harm: Callable[[Correction, Forecast], float]) -> float:
        """Unequal clusters often do less harm than the noise of simulation, so it is held to never fall with them."""
        scale = forecast.clustering.size_cv / self.forecast.clustering.size_cv
        harms = [harm(at, forecast.with_size_cv(scale * at.forecast.clustering.size_cv)) for at in self._levels]
        spreads = (each.forecast.sampling(self._like(layout)) for each in (self, *self._levels[-2:]))
        own, *ends = (math.log(each.se * critical(self.tail, each.df)) for each in spreads)
        return float(np.interp(own, ends, np.maximum.accumulate(harms)[-2:]))

    @cached_property
    def _whole(self) -> Forecast:
        """For a subgroup as a test set of its own."""
        return replace(self.forecast, share=1.0)

    def _like(self, layout: Layout) -> Layout:
        layout = self.held or layout
        return layout if self.cluster_size is None else Layout(layout.units, self.cluster_size)

    def _sizes(self, layout: Layout) -> tuple[float, float, float]:
        """The units, clusters a unit and rows a cluster to simulate. Huge units are cut down to saturated ones."""
        layout, clustering = self._like(layout).subgroup(self.forecast.share), self.forecast.clustering
        units, per_unit, size = layout.units, layout.clusters / layout.units, layout.cluster_size
        if self.cluster_size is None and layout.rows > CUT_FROM:
            size = min(size, max(SATURATED / max(clustering.icc, 1e-9), CUT_FROM / layout.clusters))
            shared = clustering.site_icc / max(clustering.icc, 1 / size)
            per_unit = min(per_unit, max(SATURATED / max(shared, 1e-9), CUT_FROM / (units * size)))
        return units, per_unit, size

    def _knots(self, layout: Layout) -> list[tuple[float, Layout, Knot]]:
        if not (weight := self.weight(layout)):
            return []
        own, known, found = self.forecast.clustering, self.populations[0].simulated, []
        point = *self._sizes(layout), own.site_cv**2
        axes = [SIZE_KNOTS] * 3 + [np.square(CV_KNOTS).tolist()]
        for share, (units, per_unit, size, site_cv2) in _simplex(
            point, [SIZE_KNOTS, *zip(point[1:])] if self.cluster_size else axes
        ):
            at = Layout(units * per_unit, size, units if per_unit > 1 else None)
            clustering = own._replace(site_cv=math.sqrt(site_cv2), size_cv=own.size_cv * (size > 1))
            if (key := (at, clustering, self.tail, self.side, self.margin_side)) not in known:
                known[key] = self._simulate(at, clustering)
            found.append((weight * share, at, known[key]))
        return found

    def _simulate(self, layout: Layout, clustering: Clustering) -> Knot:
        from testsize.planning.simulation.trials import Trial

        # Designs with as many units share their random numbers, so that what sets them apart is not noise.
        trial = Trial(self.forecast.metric, self.populations, layout, clustering, self.tail, SEED + int(layout.units))
        effort = 1 if self.cluster_size is None else PILOT_EFFORT
        intervals = INTERVALS * 2 / max(len(self.forecast.row.parts), 2)  # each part takes time
        count = int(max(effort * min(intervals, INTERVAL_ROWS / layout.rows), FEWEST_INTERVALS))
        many = int(max(effort * min(COVARIATES, COVARIATE_DRAWS / self.populations[0].draws(layout)), count))
        found, covariates = trial.limits(range(count)), trial.covariates(many)
        reach = self.side * (trial.truth - found[:, 1 if self.side > 0 else 2])
        return Knot(
            distribution(margins_of(found, self.margin_side), *covariates),
            distribution(np.where(np.isnan(reach), np.inf, reach), *covariates) if self.side else None,
        )


def _simplex(point: Sequence[float], axes: Sequence[Sequence[float]]) -> Iterator[tuple[float, list[float]]]:
    """The weight and the place of each knot around a point.

    Freudenthal's triangulation takes one more knot for each axis, where a box would take twice as many.
    """
    corner, steps = [], []
    for axis, (value, knots) in enumerate(zip(point, axes, strict=True)):
        place = bisect.bisect(knots, value * (1 + 1e-9)) - 1
        corner.append(low := knots[place])
        if value > low * (1 + 1e-9):
            steps.append(((value - low) / (knots[place + 1] - low), axis, knots[place + 1]))
    left = 1.0
    for fraction, axis, high in sorted(steps, reverse=True):
        if left > fraction:
            yield left - fraction, list(corner)
        corner[axis], left = high, fraction
    yield left, corner
