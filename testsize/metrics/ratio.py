"""One total over another, such as a word error rate or the cost of a solved task."""

import math

import numpy as np

from testsize.inputs.outcomes import Ratios
from testsize.metrics.statistic import Tail
from testsize.metrics.totals import Totals
from testsize.metrics.units import Units
from testsize.support.arrays import dot
from testsize.support.caching import cached_property
from testsize.support.errors import UndefinedMetricError
from testsize.support.messages import Option


class Ratio(Totals):
    tail = Tail.HEAVY

    def __init__(self, sample: Ratios, units: Units) -> None:
        if not sample.pred.any():
            raise UndefinedMetricError(
                "every denominator is 0. Check which column is given as ", Option("denominator"), "."
            )
        below = units.sums(sample.weighted(sample.pred))
        super().__init__([units.sums(sample.weighted(sample.y)), below], np.divide, below, (0.0, math.inf))
        self.sample, self.units = sample, units

    def support(self) -> dict[str, int]:
        return {"a denominator above 0": int(np.count_nonzero(self.columns[1]))}

    @cached_property
    def trials(self) -> tuple[float, float] | None:
        """Where whole numbers count events among trials: the trials, and those in the unit of a random one."""
        sample = self.sample
        if self.estimate > 1 or not all(np.array_equal(each, each.round()) for each in (sample.y, sample.pred)):
            return None
        own = self.units.sums(sample.pred)
        return self.totals[1] ** 2 / dot(sample.weights**2, sample.pred), dot(own, own) / own.sum()
