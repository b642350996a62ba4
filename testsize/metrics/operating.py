"""Metrics at the threshold that reaches a stated sensitivity or specificity, which the data can only estimate."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.special import stdtrit

from testsize.inputs.outcomes import Binary
from testsize.inputs.outcomes.operating import OperatingPoint
from testsize.metrics import cells, classification
from testsize.metrics.statistic import Combined, Statistic
from testsize.metrics.totals import Rate, Totals
from testsize.metrics.units import Units
from testsize.support.arrays import Counts, Floats, dot, effective_count
from testsize.support.errors import UndefinedMetricError

WINDOW = 0.975  # the curve's slopes are taken as far as this quantile of the threshold's error
OF_CELLS: dict[str, Callable[..., Any]] = {
    each.__name__: each for each in (cells.accuracy, cells.ppv, cells.npv, cells.f1, cells.balanced_accuracy, cells.mcc)
}


def at_operating_point(
    name: str, limits: tuple[float, float], sample: Binary, point: OperatingPoint, units: Units
) -> Statistic | None:
    """The metric with the threshold's uncertainty. None for the stated rate itself, which is that of this threshold."""
    if sample.events in (0, len(sample)):
        raise UndefinedMetricError(f"a threshold for a stated {point.rate} needs rows of both classes.")
    if name == point.rate:
        return None
    if name not in ("sensitivity", "specificity", *OF_CELLS):
        raise UndefinedMetricError(f"it needs a threshold that was set beforehand, not one for a stated {point.rate}.")
    free = FreeRate(sample, point, units)
    if name not in OF_CELLS:
        return free
    of_rates = partial(_of_rates, OF_CELLS[name], point.of_events)
    share = Rate(sample, units, sample.y)
    if sample.prevalence is None:
        found = Combined([free, share], partial(of_rates, free.reached), limits)
    else:
        found = Combined([free], partial(of_rates, free.reached, prevalence=sample.prevalence), limits)
    if not math.isfinite(found.estimate):
        raise UndefinedMetricError("every row gets the same predicted class. Change ", point.option, ".")
    found.tie_range = free.range_from_ties(partial(of_rates, prevalence=share.estimate))
    return found


def _of_rates(of_cells: Callable[..., Any], of_events: bool, stated: Any, free: Any, prevalence: Any) -> Any:
    return of_cells(*cells.shares(*((stated, free) if of_events else (free, stated)), prevalence))


class TradeOff:
    """The ROC curve, as the free rate against the stated one. Across tied scores it is a straight line."""

    def __init__(self, sample: Binary, point: OperatingPoint) -> None:
        self.rows = sample.y == point.of_events
        self.scores = -sample.pred if point.of_events else sample.pred  # so that the stated rate counts the lowest
        self.own, self._own_shares = self._sorted(sample, self.rows)
        self._other, self._other_shares = self._sorted(sample, ~self.rows)
        count = sample.effective_rows(self.rows)
        self._shrink = count / (count + 1)

    def _sorted(self, sample: Binary, rows: Any) -> tuple[Floats, Floats]:
        scores = self.scores[rows]
        order = np.argsort(scores)
        shares = np.r_[0, sample.weights[rows][order].cumsum()]
        return scores[order], shares / shares[-1]

    def at(self, levels: Any) -> tuple[Any, Any, Any, Any]:
        """The last score that each level needs, and the part of its tied rows; and both rates with all of those."""
        edge = self.own[np.searchsorted(self._own_shares[1:-1], np.multiply(levels, 1 - 1e-12))]
        before, reached = (self._own_shares[np.searchsorted(self.own, edge, side)] for side in ("left", "right"))
        return edge, (levels - before) / (reached - before), reached, self._free(edge, "right")

    def _free(self, edge: Any, side: Any) -> Any:
        return 1 - self._other_shares[np.searchsorted(self._other, edge, side)]

    def interpolated(self, levels: Any) -> Any:
        edge, part, _, free = self.at(levels)
        return free + (1 - part) * (self._free(edge, "left") - free)

    def expected(self, levels: Floats) -> Floats:
        """The free rate at true levels. The k-th of n scores is expected at k / (n + 1), and the ends are unknown."""
        inside = self.interpolated(np.clip(levels / self._shrink, 1e-9, 1))
        beyond = np.clip((1 - levels) / (1 - self._shrink), 0, 1)
        return np.asarray(1 - (1 - inside * beyond) * np.clip(levels / (1 - self._shrink), 0, 1))


class FreeRate(Combined):
    """Specificity at a stated sensitivity, or the reverse (Linnet 1987).

    It is the rate at the chosen threshold, moved along the ROC curve by the error in the stated rate. The curve's
    slope on each side is its secant over that error's range, as in Woodruff's (1952) interval for a quantile.
    """

    def __init__(self, sample: Binary, point: OperatingPoint, units: Units) -> None:
        builders = classification.sensitivity, classification.specificity
        self._stated, free = (build(sample, units) for build in builders[:: 1 if point.of_events else -1])
        self.reached, self._curve = self._stated.estimate, sample.keep(TradeOff, point)
        error = _error_in_stated_rate(sample, self._curve, point.level, units)
        (misses, mass), count = error.columns, effective_count(error.information)
        df = max(count - 1, 1)
        reach = stdtrit(df, WINDOW) * math.sqrt(dot(misses, misses) * count / df) / mass.sum()
        self._levels = point.level + np.array([0, -reach, reach])
        moves = self._curve.expected(self._levels[1:]) - self._curve.interpolated(point.level)
        gain, loss = (np.maximum(moves * [1, -1], 0) / (reach or math.inf)).tolist()
        self._slope = (gain + loss) / 2
        super().__init__([free, error], partial(_moved, gain, loss), (0.0, 1.0))
        self.tie_range = self.range_from_ties(lambda stated, free: free)
        self.notes = (
            f"The threshold {sample.threshold:g} was chosen on these rows, for a {point.rate} of {point.level:g}. "
            "The interval allows for that choice.",
        )

    def range_from_ties(self, of_rates: Callable[[Any, Any], Any]) -> tuple[float, float]:
        """A threshold must take all of some tied rows, and so leaves the curve by an amount that chance can change."""
        levels, stated = self._levels.clip(1e-9, 1), self._levels[0]
        _, _, reached, free = self._curve.at(levels)
        with np.errstate(divide="ignore", invalid="ignore"):
            on_curve = of_rates(stated, self._curve.interpolated(levels))
            off = of_rates(np.minimum(stated + reached - levels, 1), free) - on_curve
        moves = np.nan_to_num(np.r_[off, 0] - off[0])
        return float(-moves.min()), float(moves.max())

    def support(self) -> dict[str, int]:
        return self._stated.support() | self.parts[0].support()

    def leave_one_out(self) -> Floats:
        free, error = self.parts
        return np.asarray(self.estimate - free.deviations - self._slope * error.deviations)

    def resampled(self, counts: Counts) -> Floats:
        return np.clip(super().resampled(counts), 0, 1)


def _moved(gain: float, loss: float, rate: Any, error: Any) -> Any:
    return rate + np.where(error > 0, gain, loss) * error


def _error_in_stated_rate(sample: Binary, curve: TradeOff, level: float, units: Units) -> Totals:
    """Its estimate is 0, and it varies as a rate at the stated level does."""
    edge, part, _, _ = curve.at(level)
    mass = sample.weights * curve.rows
    # The rows on the threshold count in part, so that the rate is exactly the stated one.
    centred = (curve.scores < edge) + part * (curve.scores == edge) - level
    spread = dot(mass, centred**2) / mass.sum()
    scale = math.sqrt(level * (1 - level) / spread) if spread > 1e-12 else 0.0
    totals = units.sums(mass)
    found = Totals([units.sums(mass * centred * scale), totals], np.divide, totals)
    found.estimate = 0.0
    return found
