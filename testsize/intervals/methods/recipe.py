"""The default limits for each kind of statistic, from its spread."""

import math
from collections.abc import Sequence

import numpy as np

from testsize.arrays import Floats, blockwise
from testsize.intervals.design import Design, Spread, finite_deviations
from testsize.intervals.methods import hidden_errors
from testsize.intervals.methods.limits import Limits, critical, effective_trials, part_moves, scale_name, smooth, wilson
from testsize.metrics.statistic import Combined, Statistic
from testsize.metrics.totals import Rate


def default_limits(
    statistics: Sequence[Statistic], design: Design, spread: Spread, tail: float, inflation: float = 1.0
) -> Limits:
    """Limits for a metric, built on each of the design's groupings. `inflation` scales the jackknife's errors."""
    first, spread = statistics[0], spread.times(inflation)
    if isinstance(first, Rate):
        return _of_rate([rate for rate in statistics[:2] if isinstance(rate, Rate)], spread, tail)
    if isinstance(first, Combined) and first.by_parts:
        return _from_parts([whole for whole in statistics if isinstance(whole, Combined)], design, tail, inflation)
    low, high = smooth(first.estimate, spread.working_se, spread.df, first.range, tail, spread.skew)
    return _reaching_unseen(statistics[:2], (max(low - spread.bias, first.range[0]), high), tail)


def describe(statistic: Statistic) -> str:
    """How `default_limits` treats this statistic, in words."""
    if isinstance(statistic, Rate):
        return "Wilson on the effective size" + (", with a beta-binomial bound" if statistic.clustered else "")
    if isinstance(statistic, Combined) and statistic.by_parts:
        joined = ", combined across its parts" if len(statistic.parts) > 1 else ", transformed"
        return describe(statistic.parts[0]) + joined
    scale = scale_name(statistic.range)
    return ("t" if scale == "identity" else f"t on the {scale} scale") + (
        ", allowing for skew" if statistic.long_tailed else ""
    )


def is_plain(rate: Statistic) -> bool:
    """Whether this is a share of independent, equally weighted rows."""
    return isinstance(rate, Rate) and not (rate.clustered or rate.weighted)


def _of_rate(rates: Sequence[Rate], spread: Spread, tail: float) -> Limits:
    first = rates[0]
    if all(map(is_plain, rates)):
        return wilson(first.estimate, first.trials, tail)
    limits = wilson(
        first.estimate, effective_trials(first.estimate, spread.working_se, spread.df, first.most_trials(), tail), tail
    )
    if first.weighted:
        limits = _reaching_unseen([first], limits, tail)
    for rate in rates:
        if rate.clustered:
            limits = hidden_errors.floored(limits, rate.estimate, rate.cautious_trials(), tail)
            hits, trials, rows = rate.counts_by_unit()
            limits = hidden_errors.widened(limits, rate.estimate, hits, trials, tail, rows)
    return limits


def _reaching_unseen(statistics: Sequence[Statistic], limits: Limits, tail: float) -> Limits:
    """No limit is nearer than it would be for a perfect score."""
    low, high = limits
    for statistic in statistics:
        below, above = statistic.unseen(critical(tail))
        low, high = min(low, statistic.estimate - below), max(high, statistic.estimate + above)
    return low, high


def _from_parts(wholes: Sequence[Combined], design: Design, tail: float, inflation: float) -> Limits:
    """Move each part to its own limits, and add the effects as correlated errors (Zou and Donner's MOVER)."""
    whole = wholes[0]
    factors, separate = np.zeros((2, len(whole.parts))), [0.0, 0.0]
    for place, slope in enumerate(whole.gradient):
        parts = [each.parts[place] for each in wholes]
        spread = design.spread(parts)
        ends = [whole.value_with(place, limit) for limit in default_limits(parts, design, spread, tail, inflation)]
        if len(whole.parts) == 1:
            return min(ends), max(ends)
        moves = [end - whole.estimate for end in ends if math.isfinite(end)]
        sampled = abs(slope) * critical(tail, spread.df) * spread.se * inflation if spread.se > 1e-14 else 0.0
        for side, move in enumerate(part_moves(moves, sampled, len(whole.parts))):
            # Only what the jackknife saw is known to be correlated; the rest of a move must not cancel.
            seen = min(move, sampled) if sampled > 0 else 0.0
            separate[side] += move**2 - seen**2
            factors[side, place] = math.copysign(seen / spread.se, slope) if seen else 0.0
    below, above = (
        math.sqrt(design.variance([_weighted_sum(each.parts, factors[side]) for each in wholes]) + separate[side])
        for side in range(2)
    )
    return max(whole.estimate - below, whole.range[0]), min(whole.estimate + above, whole.range[1])


def _weighted_sum(parts: Sequence[Statistic], factors: Floats) -> Floats:
    """The deviations of a linear combination of the parts."""
    pulls = [finite_deviations(part) for part in parts]
    return blockwise(lambda *own: sum(factor * pull for factor, pull in zip(factors, own, strict=True)), pulls)
