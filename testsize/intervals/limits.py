"""From a summary to confidence limits and p-values. docs/methods.md gives the reasons and the sources.

A value is inside the interval if it lies within t standard errors of the estimate, with the variance taken at that
value, as in Wilson's interval. At a distance d on one side, that variance is

    (se^2 + slope * d) * (1 - d / room)

where `room` is the distance to the end of the range. Each adjustment proposes a slope, and the steepest is used.
`tail` is the chance of a miss on each side.
"""

import math
from typing import Any, NamedTuple

from scipy.special import ndtri, stdtr, stdtrit

from testsize.intervals.summary import NORMAL_KURTOSIS, Pair, Summary

# Twice what an Edgeworth expansion asks for, because the samples that miss are those that look least skewed.
SKEWNESS_FACTOR = 1.5
BETA_BINOMIAL_FACTOR = 6.0  # set by simulation: 95% for 3% errors with an ICC of 0.1 in ten large clusters
HEAVINESS_POWER = 0.75  # set on real costs and wages: less misses their outliers, and more only widens
SIDES = (-1, 1)


class Limits(NamedTuple):
    low: float
    high: float
    steps: frozenset[str]  # the parts of the method that shaped them, as record.py names them


def critical(tail: float, df: float = math.inf) -> float:
    """The t or normal value that is exceeded with chance `tail`."""
    return -float(ndtri(tail) if math.isinf(df) else stdtrit(df, tail))


def margin_of(estimate: Any, low: Any, high: Any, side: int) -> Any:
    """Half the width; or the distance to the lower limit if `side` is 1, and to the upper if it is -1."""
    return (high - low) / 2 if side == 0 else estimate - low if side > 0 else high - estimate


def limits(summary: Summary, tail: float) -> Limits:
    """The confidence limits, with a record of what acted on them."""
    steps: set[str] = set()
    below, above = (_by_mover if summary.parts else _by_inversion)(summary, tail, steps)
    least, most = summary.bounds
    low, high = summary.estimate - below - summary.bias[0], summary.estimate + above + summary.bias[1]
    if summary.cause_of_bias:
        steps.add(summary.cause_of_bias)
    if min(summary.perfect_trials) < math.inf:
        z, span = critical(tail), most - least if math.isfinite(most - least) else 1.0
        fall, rise = (span * z * z / (trials + z * z) for trials in summary.perfect_trials)
        if most - fall < low - 1e-12 or least + rise > high + 1e-12:
            steps.add("zero_count")
        low, high = min(low, most - fall), max(high, least + rise)
    return Limits(max(low, least), min(high, most), frozenset(steps))


def p_value(summary: Summary, null: float, alternative: str) -> float:
    """For a paired difference. It is under a level exactly when the limits at that level leave out `null`."""
    shift, se = null - summary.estimate, math.hypot(summary.se, summary.step)
    shift = math.copysign(max(abs(shift) - summary.bias[shift > 0], 0.0), shift)
    slope, room, _ = _variance_function(summary, se, -1 if shift < 0 else 1)
    variance = (se**2 + slope * abs(shift)) * max(1 - abs(shift) / room, 0.0)
    if summary.step:
        step = _tango_step(summary, se)
        variance = max(variance, se**2 / 2 + math.sqrt(se**4 / 4 + step**2 * max(null * shift, 0.0)))
    if variance == 0 and shift == 0:
        return 1.0
    t, df = -shift / math.sqrt(variance) if variance else -math.copysign(math.inf, shift), working_df(summary)
    if alternative == "two-sided":
        return 2 * float(stdtr(df, -abs(t)))
    return float(stdtr(df, -t if alternative == "greater" else t))


def working_df(summary: Summary) -> float:
    """Where a few units carry the variance, it is that much less sure (Pan and Wall's degrees of freedom)."""
    return min(summary.df, max(2 * summary.units / max(summary.kurtosis - 1, 1e-9), 1.0))


def _by_inversion(summary: Summary, tail: float, steps: set[str]) -> list[float]:
    """The distances to the two limits."""
    df = working_df(summary)
    t, se = critical(tail, df), math.hypot(summary.se, summary.step)
    steps.add("wilson" if summary.trials else "score" if min(map(abs, summary.bounds)) < math.inf else "t")
    if df < summary.df:
        steps.add("heavy_tails")
    if summary.trials:  # Korn and Graubard's effective size, which for independent rows is their number
        rows_df = max(summary.trials - 1, 1.0)
        se, t = se * t / critical(tail, rows_df) * math.sqrt(rows_df / summary.trials), critical(tail)
    distances = []
    for side in SIDES:
        slope, room, acted = _variance_function(summary, se, side)
        distances.append(_distance(se, slope, room, t))
        steps.update(acted)
        if summary.step:
            distances[-1] = max(distances[-1], _tango_distance(summary, se, side, t))
            steps.add("tango")
    return distances


def _variance_function(summary: Summary, se: float, side: int) -> tuple[float, float, tuple[str, ...]]:
    """The slope and the room on one side, and the adjustments that set that slope."""
    low, high = summary.bounds
    room, behind = (high - summary.estimate, summary.estimate - low)[::side]
    room, behind = max(room + summary.step, 1e-300), behind + summary.step
    acted: tuple[str, ...] = ()
    # The variance vanishes at both ends of the range, as a binomial's does.
    slope = se**2 / behind if behind > 0 else 0.0
    if summary.trials and 0 < behind < room and (clustering := _beta_binomial_slope(summary, se)) > 1e-9 * slope:
        slope, acted = slope + clustering, ("beta_binomial",)
    if (skewed := side * se * _working_skewness(summary)) > slope + 1e-9 * se:
        slope, acted = skewed, ("skewness", "heavy_tails")[: 1 + (summary.kurtosis > NORMAL_KURTOSIS)]
    if summary.unsampled[side > 0] > slope:
        slope, acted = summary.unsampled[side > 0], ("unsampled",)
    return slope, room, acted


def _working_skewness(summary: Summary) -> float:
    """The heavier a tail, the more a sample understates it. No skewness exceeds 1, which is that of a single unit."""
    heaviness = math.pow(max(summary.kurtosis / NORMAL_KURTOSIS, 1.0), HEAVINESS_POWER)
    return min(max(SKEWNESS_FACTOR * heaviness * summary.skewness, -1.0), 1.0)


def _beta_binomial_slope(summary: Summary, se: float) -> float:
    """Clusters' own rates of a rare outcome are skewed, and the less sure the rate, the more that counts."""
    rate = summary.estimate
    between = se**2 / (rate * (1 - rate)) - 1 / summary.trials
    return BETA_BINOMIAL_FACTOR * between * (1 - 2 * rate) ** 2 * min(se / min(rate, 1 - rate), 1.0)


def _distance(se: float, slope: float, room: float, t: float) -> float:
    """The positive root of d^2 = t^2 (se^2 + slope d) (1 - d / room)."""
    if room < 1e-150:
        return 0.0
    square, linear = 1 + t * t * slope / room, t * t * (slope - se * se / room)
    root = math.hypot(linear, 2 * t * se * math.sqrt(square))
    return (linear + root) / (2 * square) if linear >= 0 else 2 * (t * se) ** 2 / (root - linear)


def _tango_step(summary: Summary, se: float) -> float:
    """Larger steps could not add up to the estimate and vary so little."""
    return min(summary.step, se**2 / abs(summary.estimate)) if summary.estimate else summary.step


def _tango_distance(summary: Summary, se: float, side: int, t: float) -> float:
    """With the variance of the likeliest Poisson counts of wins and losses that differ by the limit: a cubic's root."""
    step, lead = _tango_step(summary, se) * t / se, side * summary.estimate / (t * se)  # in margins of t x se
    if lead <= -1:  # the limit lies between the estimate and 0
        return t * se
    radius = math.sqrt((1 + step**2) / 3)
    cosine = step**2 * lead / (2 * radius**3)
    angle = math.cosh(math.acosh(cosine) / 3) if cosine > 1 else math.cos(math.acos(max(cosine, -1.0)) / 3)
    return t * se * 2 * radius * angle


def _by_mover(summary: Summary, tail: float, steps: set[str]) -> list[float]:
    """Move each part to its own limits, and add the effects as errors (Zou and Donner's MOVER)."""
    count, z, squares = len(summary.parts), critical(tail), [0.0, 0.0]
    errors = summary.part_errors() if count > 1 else [0.0]
    independent = sum(error**2 for error in errors)
    covariance = summary.se**2 / independent - 1 if independent else 0.0  # as a share of the parts' variances
    steps.add("mover" if count > 1 else "transformed")
    for place, (part, error) in enumerate(zip(summary.parts, errors, strict=True)):
        own = limits(part, tail)
        steps.update(own.steps)
        moves = [move for end in own[:2] if math.isfinite(move := summary.value_with(place, end) - summary.estimate)]
        for side, move in enumerate(_each_way(moves)):
            # Only what was sampled is known to be correlated; the rest of a move must not cancel.
            squares[side] += move**2 + covariance * min(move, critical(tail, part.df) * error) ** 2
    distances = []
    for side, square in zip(SIDES, squares, strict=True):
        # A part's limits are lopsided for its own skewness, of which a sum keeps less. So the whole has a say too.
        slope, room, acted = _variance_function(summary, summary.se, side)
        whole = _distance(summary.se, slope, room, z) if count > 1 or acted else 0.0
        distances.append(max(math.sqrt(square), whole))
        steps.update(acted if whole**2 > square else ())
    return distances


def _each_way(moves: list[float]) -> Pair:
    return -min([0.0, *moves]), max([0.0, *moves])
