"""What the formulas miss in a small study, measured by resampling a pilot.

With few or skewed clusters, a study's standard error runs low and moves with its estimate. The pilot's own clusters
show by how much. They are resampled at a fixed ladder of sizes, with fixed seeds, and the correction is interpolated
between the rungs; so a pilot always gives the same plan, and size and margin stay each other's inverse.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from scipy.special import ndtr

from testsize.arrays import Floats
from testsize.planning.forecasting.forecast import Forecast
from testsize.planning.forecasting.layout import Layout
from testsize.planning.pilots.measuring import Pilot
from testsize.planning.simulation.studies import PilotClusters
from testsize.planning.simulation.trials import Trial, margins_of
from testsize.progress import tracked

Kept = TypeVar("Kept")
FIRST_RUNG = 5  # units; each further rung has twice as many
ENOUGH_DF = 150  # of the standard error; beyond it, the formulas need no help
FOR_MARGIN, FOR_POWER, FEWEST = 500, 3000, 100  # studies at a rung
MOST_ROWS = 12_000_000  # over the studies at a rung
QUANTILES = np.linspace(-2.2, 2.2, 12)  # as normal deviates
SMOOTHING = np.linspace(-0.25, 0.25, 5)
WORST = 30.0  # standard errors from the truth, for a study with no interval


@dataclass(frozen=True)
class Resampled:
    pilot: Pilot
    own: Forecast  # the formulas, for a study just like the pilot

    def margin(self, units: float, tail: float, side: int) -> float:
        return math.exp(self._between(units, lambda rung: self._kept(self._margin, rung, tail, side)))

    def reach(self, units: float, tail: float, side: int, z: float) -> float:
        return self._between(
            units, lambda rung: float(np.interp(z, QUANTILES, self._kept(self._reach, rung, tail, side)))
        )

    def _between(self, units: float, at: Callable[[int], float]) -> float:
        place = max(math.log2(units / FIRST_RUNG), 0.0)
        below = math.floor(place)
        rungs = ((FIRST_RUNG << below, 1 - place + below), (FIRST_RUNG << below + 1, place - below))
        return sum(weight * at(rung) for rung, weight in rungs if weight > 1e-9 and self._needed(rung))

    def _layout(self, units: int) -> Layout:
        return Layout(units, self.pilot.cluster_size)

    def _needed(self, units: int) -> bool:
        layout, strata = self._layout(units), self.own.clustering.strata
        exact = self.own.row.parts and layout.rows == layout.units
        df = min(2 * units / max(self.pilot.kurtosis - 1, 1e-9), self.own.scatter(layout).df)
        return not exact and df < ENOUGH_DF and layout.rows * FEWEST <= MOST_ROWS and units >= 2 * strata

    def _kept(self, make: Callable[..., Kept], *arguments: Any) -> Kept:
        key = (make.__name__, *arguments)
        if key not in self.pilot.resampled:
            self.pilot.resampled[key] = make(*arguments)
        found: Kept = self.pilot.resampled[key]
        return found

    def _studies(self, units: int, tail: float, count: int) -> Floats:
        trial = Trial(self.pilot.metric, self._kept(self._source), self._layout(units), tail, seed=units)
        batches = math.ceil(min(count, MOST_ROWS / trial.layout.rows) / trial.batch_size)

        def batch(units: int, tail: float, number: int) -> Floats:
            return trial.batch(number)

        numbers = tracked(range(batches), batches, "Resampling the pilot")
        return np.concatenate([self._kept(batch, units, tail, number) for number in numbers])

    def _source(self) -> PilotClusters:
        return PilotClusters(self.pilot)

    def _margin(self, units: int, tail: float, side: int) -> float:
        margins = margins_of(self._studies(units, tail, FOR_MARGIN), side)
        margins = margins[np.isfinite(margins)]
        if len(margins) < FEWEST / 2:
            return 0.0
        median = float(np.quantile(margins, ndtr(SMOOTHING)).mean())
        return math.log(max(median, 1e-300) / self.own.margin(self._layout(units), tail, side))

    def _reach(self, units: int, tail: float, side: int) -> Floats:
        layout = self._layout(units)
        limits, se = self._studies(units, tail, FOR_POWER)[:, 1 if side > 0 else 2], self.own.scatter(layout).se
        formula = np.array([self.own.reach(layout, tail, side, z) for z in QUANTILES]) / se
        reached = side * (self.own.row.value - limits) / se
        reached = np.where(np.isfinite(reached), reached, max(WORST, formula[-1]))
        return np.asarray(np.quantile(reached, ndtr(QUANTILES[:, None] + SMOOTHING)).mean(axis=1) - formula)
