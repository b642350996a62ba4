"""What a study is to achieve, and what a layout gives it: by the formulas, corrected by simulation if it is small."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from scipy.special import ndtri

from testsize.intervals.limits import critical
from testsize.planning.forecasting.forecast import Forecast
from testsize.planning.layout import Layout
from testsize.planning.simulation.correction import Correction


@dataclass(frozen=True)
class Goal:
    """A margin to reach, or a value to rule out with some power."""

    forecast: Forecast
    correction: Correction | None
    tail: float
    side: int  # 1 where the lower limit matters, -1 for the upper, and 0 for both
    two_sided: bool = True
    margin: float | None = None
    null: float | None = None
    power: float | None = None

    @cached_property
    def least(self) -> dict[Any, int | None]:
        """The least sizes that searches have found to meet it."""
        return {}

    @property
    def margin_side(self) -> int:
        return 0 if self.two_sided else self.side

    def by_formula(self) -> Goal:
        return replace(self, correction=None)

    def held_at(self, layout: Layout) -> Goal:
        """For a quick look at other layouts: the formulas, with the correction that this one needs."""
        return replace(self, correction=self.correction and self.correction.held_at(layout))

    def simulates(self, layout: Layout) -> bool:
        return self.correction is not None and self.correction.weight(layout) > 0

    def is_normal(self, layout: Layout) -> bool:
        """Whether the large-sample formulas give the whole answer."""
        return not (self.simulates(layout) or (self.null is not None and self.forecast.is_binomial(layout)))

    def margin_at(self, layout: Layout) -> float:
        if self.correction:
            return self.correction.margin(self.forecast, layout)
        return self.forecast.margin(layout, self.tail, self.margin_side)

    def power_at(self, layout: Layout) -> float | None:
        if self.null is None:
            return None
        if self.correction:
            return self.correction.power(self.forecast, layout, self.null)
        return self.forecast.power(layout, self.tail, self.side, self.null)

    def gap(self, layout: Layout) -> float:
        """The log of the precision at hand over that needed, so at most 0 where the goal is met."""
        if self.is_normal(layout):
            return self.normal_gap(layout)
        if self.margin is not None:
            return math.log(max(self.margin_at(layout), 1e-300) / self.margin)
        needed, reached = (critical(self.tail) + ndtri(power) for power in (self.power, self.power_at(layout)))
        return math.log(needed / min(max(reached, 1e-3), 100))

    def normal_gap(self, layout: Layout) -> float:
        """`gap` by the large-sample formulas alone."""
        if self.margin is not None:
            return math.log(max(self.forecast.margin(layout, self.tail, self.margin_side), 1e-300) / self.margin)
        assert self.null is not None
        reach = self.forecast.reach(layout, self.tail, self.side, float(ndtri(self.power)))
        return math.log(max(reach, 1e-300) / abs(self.forecast.row.value - self.null))
