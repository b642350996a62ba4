"""Confidence limits from a few summary numbers. `tail` is the chance of a miss on each side."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from scipy.special import expit, ndtri, stdtr, stdtrit

from testsize.arrays import UNBOUNDED

Limits = tuple[float, float]

# The long side of a skewed interval grows by this many margins for each unit of skewness. An Edgeworth expansion
# gives 0.74, but the samples that miss are those that look least skewed. This value reaches 95% for the MSE of t(5)
# errors on 100 rows.
SKEW_STRETCH = 2.2


def critical(tail: float, df: float = math.inf) -> float:
    """The t or normal value that is exceeded with chance `tail`."""
    return -float(ndtri(tail) if math.isinf(df) else stdtrit(df, tail))


def margin_of(estimate: Any, low: Any, high: Any, side: int) -> Any:
    """Half the width; or the distance to the lower limit if `side` is 1, and to the upper if it is -1."""
    return (high - low) / 2 if side == 0 else estimate - low if side > 0 else high - estimate


def scale_name(bounds: Limits) -> str:
    return ("identity", "log", "logit")[math.isfinite(bounds[0]) + math.isfinite(bounds[1])]


def to_scale(value: float, bounds: Limits) -> float:
    """A value inside its range on the whole line: logit between two bounds, log beside one."""
    low, high = bounds
    if scale_name(bounds) == "identity":
        return value
    return (math.log(value - low) if math.isfinite(low) else 0) - (math.log(high - value) if math.isfinite(high) else 0)


def from_scale(value: float, bounds: Limits) -> float:
    low, high = bounds
    if math.isfinite(high - low):
        return low + (high - low) * float(expit(value))
    if math.isfinite(low):
        return low + math.exp(min(value, 300))
    return high - math.exp(min(-value, 300)) if math.isfinite(high) else value


def scale_slope(value: float, bounds: Limits) -> float:
    """The derivative of `to_scale`."""
    return (1 / (value - bounds[0]) + 1 / (bounds[1] - value)) or 1.0


def wilson(rate: float, size: float, tail: float) -> Limits:
    """Wilson's (1927) score interval. `size` need not be whole."""
    pull = critical(tail) ** 2 / size
    centre, half = (rate + pull / 2) / (1 + pull), math.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return (max(centre - half, 0.0) if rate > 0 else 0.0), (min(centre + half, 1.0) if rate < 1 else 1.0)


def effective_trials(rate: float, se: float, df: float, trials: float, tail: float) -> float:
    """The independent trials that would give this precision, fewer for few clusters, and never more than there are."""
    if se <= 0 or not 0 < rate < 1:
        return trials
    return min(trials, rate * (1 - rate) / se**2 * (critical(tail) / critical(tail, df)) ** 2)


def stretches(estimate: float, se: float, df: float, skew: float, bounds: Limits) -> Limits:
    """The extra length below and above, as shares of t x se, for skewness that the scale does not absorb.

    `skew` is that of the estimate: a row's skewness over the root of the number of rows.
    """
    bend = se / (estimate - bounds[0]) - se / (bounds[1] - estimate)
    absorbed = bend if scale_name(bounds) == "logit" else bend / 2
    trust = SKEW_STRETCH * max(0.0, 1 - 3 / (df + 1))  # four clusters say almost nothing about skewness
    return trust * max(-skew - max(-absorbed, 0), 0), trust * max(skew - max(absorbed, 0), 0)


def smooth(estimate: float, se: float, df: float, bounds: Limits, tail: float, skew: float = 0.0) -> Limits:
    """A t interval on the scale that suits the range, longer on the side of a long tail."""
    if se <= 0 or not bounds[0] < estimate < bounds[1]:
        return estimate, estimate
    margin = critical(tail, df) * se
    centre, half = to_scale(estimate, bounds), margin * scale_slope(estimate, bounds)
    below, above = stretches(estimate, se, df, skew, bounds)
    low, high = from_scale(centre - half, bounds) - below * margin, from_scale(centre + half, bounds) + above * margin
    return max(low, bounds[0]), min(high, bounds[1])


@dataclass(frozen=True)
class Difference:
    """A paired difference. Its limits and its p-values come from one statistic, so they always agree.

    For metrics that count rows, `step` is how far one effective row moves the difference. The variance is then taken
    at the value under test, as in a score interval for paired proportions, with half a disagreement added each way.
    """

    estimate: float
    se: float
    df: float
    step: float = 0.0
    skew: float = 0.0
    span: float = 1.0  # the most that one row can differ by
    further: Limits = (0.0, 0.0)  # standard errors from another source, below and above

    def se_at(self, value: float) -> float:
        """The standard error if `value` were the truth."""
        found, variance = self.estimate, self.se**2 + self.step**2
        step = min(self.step, variance / abs(found)) if found else self.step  # larger steps could not vary so little
        # The likeliest Poisson counts of wins and losses that differ by `value` have this variance.
        variance = variance / 2 + math.sqrt(variance**2 / 4 + step**2 * max(value * (value - found), 0))
        # Near the span it is the agreements that are rare, and the variance grows inwards.
        variance += self.step * max((found / self.span) ** 3 * (found - value), 0) if self.step else 0
        below, above = stretches(found, self.se, self.df, self.skew, UNBOUNDED)
        stretch, further = (below, self.further[0]) if value < found else (above, self.further[1])
        return math.hypot(math.sqrt(variance) * (1 + stretch), further)

    def limits(self, tail: float) -> Limits:
        return self._limit(-critical(tail, self.df)), self._limit(critical(tail, self.df))

    def _limit(self, t: float) -> float:
        value = self.estimate + t * math.hypot(self.se, self.step, *self.further)
        for _ in range(500):  # the standard error grows no faster than the root of the distance, so this settles
            value, previous = self.estimate + t * self.se_at(value), value
            if abs(value - previous) <= 1e-13 * abs(value - self.estimate) or abs(value) > 1e100:
                break
        return value

    def p_value(self, null: float, alternative: str) -> float:
        se = self.se_at(null)
        if se == 0:
            return 1.0 if self.estimate == null else p_of(math.copysign(math.inf, self.estimate - null), 1, alternative)
        return p_of((self.estimate - null) / se, self.df, alternative)


def p_of(t: float, df: float, alternative: str) -> float:
    if alternative == "two-sided":
        return 2 * float(stdtr(df, -abs(t)))
    return float(stdtr(df, -t if alternative == "greater" else t))


def part_moves(moves: Sequence[float], sampled: float, parts: int) -> Limits:
    """How far down and up one of several `parts` takes a metric, from the `moves` that its two limits cause.

    Lopsided limits add in full, but as errors they would add in squares, leaving the short side too short. So that
    side goes part of the way to `sampled`, the move at t standard errors.
    """
    down, up = (move + max(sampled - move, 0) * (1 - parts**-0.5) for move in (-min(0.0, *moves), max(0.0, *moves)))
    return down, up


def clustered_step(step: float, design_effect: float, cluster_size: float, disagreements: float) -> float:
    """The step of one effective row. With few disagreements to judge by, they may come a cluster at a time."""
    return step * min(max(design_effect, 1.0) * cluster_size ** (1 / (1 + disagreements)), cluster_size)
