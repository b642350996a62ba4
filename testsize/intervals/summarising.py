"""From a statistic on a design to the summary of its sampling distribution."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from testsize.inputs.outcomes import Categorical
from testsize.intervals.bias import NOISE, bias_of
from testsize.intervals.design import Design, Spread
from testsize.intervals.summary import (
    NORMAL_KURTOSIS,
    Pair,
    Summary,
    auc_trials,
    clustered_step,
    combined,
    proportion,
    trials_in_runs,
)
from testsize.metrics.estimands import Paired
from testsize.metrics.ratio import Ratio
from testsize.metrics.statistic import Combined, Statistic
from testsize.metrics.totals import Mean, Rate
from testsize.support.arrays import dot

# The same statistic with rows as the units, and their design. That costs a pass, so it is built on demand.
OnRows = Callable[[], tuple[Statistic, Design]]

FEW_DF = 5  # with more, chance alone does not make clusters agree closely enough for `floored_se` to act


def summary_of(statistics: Sequence[Statistic], design: Design, spread: Spread, on_rows: OnRows | None) -> Summary:
    """`statistics` holds the statistic on each of the design's groupings. `on_rows` is None for independent rows."""
    found = _without_bias(statistics, design, spread, on_rows)
    bias, cause = bias_of(statistics, design)
    if cause == NOISE:  # 0 itself is a likely value, so the variance must not vanish there
        found = Summary(found.estimate, found.se, found.df)
    return replace(found, bias=bias, cause_of_bias=cause) if cause else found


def _without_bias(statistics: Sequence[Statistic], design: Design, spread: Spread, on_rows: OnRows | None) -> Summary:
    first, se = statistics[0], spread.se
    if isinstance(first, Rate):
        return _of_rate([rate for rate in statistics[:2] if isinstance(rate, Rate)], design, spread)
    if on_rows and (spread.df < FEW_DF or se < 1e-9 * max(abs(first.estimate), 1)):
        se = floored_se(se, _se_of(on_rows), design.units.count)
    if isinstance(first, Combined) and first.by_parts:
        parts = _of_parts([whole for whole in statistics if isinstance(whole, Combined)], design, on_rows)
        return Summary(first.estimate, se, spread.df, first.range, parts=parts, combine=first.combine)
    found = Summary(first.estimate, se, spread.df, first.range, spread.skewness, spread.kurtosis, spread.units)
    if not isinstance(first, Paired):
        return replace(found, perfect_trials=_perfect_trials(statistics[:2]))
    step = _step(first)
    if step and on_rows and not _is_ranked(first):
        step = clustered_step(step, se, _se_of(on_rows), max(units.typical_size for units in design.groupings))
    # As far as the models agree, the difference is a count of disagreements, and has no long tail.
    kurtosis = NORMAL_KURTOSIS + (spread.kurtosis - NORMAL_KURTOSIS) * (1 - first.agreeing) ** 2
    return replace(found, step=step, kurtosis=kurtosis)


def floored_se(se: float, se_rows: float, units: int) -> float:
    """Clusters that agree far better than chance allows show no variance, so the rows' own takes over."""
    return max(se, se_rows - units * se) if math.isfinite(se_rows) else se


def _se_of(on_rows: OnRows) -> float:
    statistic, design = on_rows()
    return design.se(statistic)


def _of_rate(rates: Sequence[Rate], design: Design, spread: Spread) -> Summary:
    first, units = rates[0], design.units.count
    found = proportion(first.estimate, first.effective_rows)
    # Units that hold none of the denominator are no part of the jackknife's (G - 1) / G.
    se = spread.se * math.sqrt((1 - 1 / max(min(units, first.trials), 2)) / (1 - 1 / max(units, 2)))
    misses, hits = (
        min(trials_in_runs(rate.trials_weighing_as(hit), *rate.cluster_shape()) for rate in rates)
        for hit in (False, True)
    )
    return replace(found, se=floored_se(se, found.se, units), df=spread.df, perfect_trials=(misses, hits))


def _of_parts(wholes: Sequence[Combined], design: Design, on_rows: OnRows | None) -> tuple[Summary, ...]:
    found = []
    for place in range(len(wholes[0].parts)):
        parts, own = [whole.parts[place] for whole in wholes], _design_of_part(wholes, design, place)
        rows = on_rows and partial(_part_on_rows, on_rows, place)
        if isinstance(part := parts[0], Combined) and part.by_parts and len(part.parts) == 1:  # it needs no pass
            inner = _of_parts([each for each in parts if isinstance(each, Combined)], own, rows)
            found.append(combined(inner, part.combine, part.range))
        else:
            summarise = summary_of if wholes[0].tie_range is None else _without_bias  # the whole's range has the parts'
            found.append(summarise(parts, own, own.spread(parts), rows))
    return tuple(found)


def _design_of_part(wholes: Sequence[Combined], design: Design, place: int) -> Design:
    return design.among([whole.members[place] for whole in wholes]) if wholes[0].members else design


def _part_on_rows(on_rows: OnRows, place: int) -> tuple[Statistic, Design]:
    whole, design = on_rows()
    assert isinstance(whole, Combined)
    return whole.parts[place], _design_of_part([whole], design, place)


def _perfect_trials(statistics: Sequence[Statistic]) -> Pair:
    """For each limit, the fewest independent trials that any grouping allows a perfect score to count as."""
    below, above = zip(*map(_own_perfect_trials, statistics), strict=True)
    return min(below), min(above)


def _own_perfect_trials(statistic: Statistic) -> Pair:
    if isinstance(statistic, Combined):  # held at a stated prevalence
        return _own_perfect_trials(statistic.parts[0])
    if sizes := statistic.class_sizes:
        return (sizes[1], math.inf) if statistic.of_events_alone else (auc_trials(*sizes),) * 2
    if isinstance(statistic, Ratio) and statistic.trials:  # few errors, or none, say as little as in a proportion
        return math.inf, trials_in_runs(*statistic.trials)
    if isinstance(statistic, Mean) and isinstance(statistic.sample, Categorical):  # a confident mistake costs about 1
        return math.inf, statistic.sample.effective_rows()
    if isinstance(statistic, Mean) and math.isfinite(statistic.range[1] - statistic.range[0]):
        # As far as scores pile up at a bound they behave as a proportion does, and could fail by the whole range.
        trials = trials_in_runs(statistic.sample.effective_rows(), statistic.units.typical_size)
        at_low, at_high = (float(np.mean(statistic.values == bound)) for bound in statistic.range)
        return trials / at_high if at_high else math.inf, trials / at_low if at_low else math.inf
    return math.inf, math.inf


def _is_ranked(statistic: Statistic) -> bool:
    return any(map(_is_ranked, statistic.parts)) if isinstance(statistic, Combined) else bool(statistic.class_sizes)


def _step(difference: Paired) -> float:
    """How far one row on which the models disagree moves their difference."""
    if not difference.scores:
        return max(map(row_step, difference.parts))
    # Graded scores on which the models mostly agree move in steps too, and an unseen step could span the range.
    gaps, span = abs(difference.scores[0] - difference.scores[1]), (difference.range[1] - difference.range[0]) / 2
    if not math.isfinite(span):
        span = float(np.ptp([(each.min(), each.max()) for each in difference.scores]))
    return float(difference.agreeing * (dot(gaps, gaps) + span**2) / (gaps.sum() + span) / len(gaps)) if span else 0.0


def row_step(statistic: Statistic) -> float:
    """How far one row moves a statistic that counts rows or pairs; 0 for any other."""
    if isinstance(statistic, Rate):
        return 1 / statistic.effective_rows
    if isinstance(statistic, Ratio) and statistic.trials:
        return 1 / statistic.trials[0]
    if isinstance(statistic, Combined):
        steps = (abs(slope) * row_step(part) for slope, part in zip(statistic.gradient, statistic.parts, strict=True))
        return max(filter(math.isfinite, steps), default=0.0)
    if sizes := statistic.class_sizes:  # one pair; or, until a whole row's worth of pairs is wrong, what is left of it
        return max(1 / (sizes[0] * sizes[1]), 1 / _own_perfect_trials(statistic)[0] - (1 - statistic.estimate))
    return 0.0
