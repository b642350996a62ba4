"""From out-of-fold predictions to limits for the model that is fitted to all the rows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean

import numpy as np

from testsize.intervals import record
from testsize.intervals.dependence import Dependence, dependence_of, folds_of, levelled, others
from testsize.intervals.inference import Inference, Solution
from testsize.intervals.limits import limits, p_value
from testsize.intervals.settings import CORRECTED_T, OWN_METHODS, Settings
from testsize.intervals.summary import Pair, Summary
from testsize.metrics.estimands import Gap
from testsize.metrics.statistic import Combined
from testsize.metrics.units import Units
from testsize.metrics.within_folds import pools_folds
from testsize.support.errors import InputError, UndefinedMetricError
from testsize.support.messages import Option

MOST_SCORED_FOLDS = 2000
POOLED = (
    "The folds are too small to rank rows within each, so their scores were pooled. That tends to understate a weak "
    "model, and the interval allows for it. Five or ten folds that are balanced on the outcome avoid it."
)


def check_method(settings: Settings) -> None:
    if settings.method not in (*OWN_METHODS, CORRECTED_T):
        raise InputError(
            Option("method", settings.method),
            " is for one fixed model, and too narrow for out-of-fold predictions. Use ",
            Option("method", "auto"),
            ", ",
            Option("method", "bootstrap"),
            " or ",
            Option("method", CORRECTED_T),
            ".",
        )


def solve(inference: Inference, as_fixed: Callable[[Inference], Solution]) -> Solution:
    """`as_fixed` solves for one fixed model. Each repeat has the same rows, so their limits are averaged."""
    study, settings = inference.study, inference.settings
    if study.samples[0].folds is None:
        raise InputError(
            Option("method", CORRECTED_T),
            " is for cross-validation. Give ",
            Option("fold"),
            ", or use ",
            Option("method", "auto"),
            ".",
        )
    check_method(settings)
    if settings.method == CORRECTED_T and study.unit == "per_cluster":
        raise InputError(
            Option("method", CORRECTED_T),
            " has no form for ",
            Option("unit", "per_cluster"),
            ". Use ",
            Option("method", "auto"),
            ".",
        )
    several = study.samples[0].folds.present > 1  # one fold alone is a fixed model's test set
    if settings.method == CORRECTED_T:
        if several and not isinstance(inference.estimand, Gap):
            return _corrected_t(inference)
        inference = Inference(inference.estimand, study, replace(settings, method="auto"))
    runs = [inference, *(Inference(each, study, inference.settings) for each in others(inference.estimand, "repeats"))]
    fixed = [as_fixed(run) for run in runs]
    dependence = dependence_of(inference) if several else Dependence(1.0, (0.0, 0.0), "")
    ranked = several and inference.metric.ranks_rows and inference.study.unit != "per_cluster"
    pooled = [ranked and pools_folds(run.statistic) for run in runs]
    summaries = []
    for run, own, is_pooled in zip(runs, fixed, pooled, strict=True):
        other = [as_fixed(Inference(levelled(run.estimand), study, run.settings))] if is_pooled else []
        summaries.append([dependence.widened(each.summary) for each in (own, *other) if each.summary])
    own_steps = {dependence.step: several, "pooled_folds": any(pooled), "repeats": len(runs) > 1}
    own_steps["within_folds"] = (
        several and (ranked or not inference.metric.declared) and not pools_folds(inference.statistic)
    )
    steps = record.in_order([*(step for own in fixed for step in own.steps), *filter(own_steps.get, own_steps)])
    statistics = [run.statistic for run in runs]
    parts = [[part.estimate for part in each.parts] for each in statistics if isinstance(each, Combined)]
    return replace(
        fixed[0],
        estimate=fmean(each.estimate for each in statistics),
        estimates=tuple(np.mean(parts, axis=0).tolist()) if fixed[0].p_value else (),
        limits=_mean_limits(summaries, settings.tail),
        se=fmean(own.se for own in fixed) * math.sqrt(dependence.factor),
        fold_factor=dependence.factor,
        p_value=fixed[0].p_value and partial(_p_value, summaries),
        steps=steps,
        description=record.description(steps, study.clustered),
        notes=[*fixed[0].notes, *[POOLED] * any(pooled)],
    )


def _mean_limits(summaries: Sequence[Sequence[Summary]], tail: float) -> Pair:
    """The mean over repeats, of limits that span each one's summaries."""
    found = [[limits(summary, tail) for summary in own] for own in summaries]
    return fmean(min(each.low for each in own) for own in found), fmean(max(each.high for each in own) for own in found)


def _p_value(summaries: Sequence[Sequence[Summary]], null: float, alternative: str) -> float:
    """The level at which a limit reaches `null`."""
    if len(summaries) == len(summaries[0]) == 1:
        return p_value(summaries[0][0], null, alternative)
    above = fmean(own[0].estimate for own in summaries) > null
    inside, outside = math.log(1e-30), math.log(0.5)
    for _ in range(40):
        middle = (inside + outside) / 2
        low, high = _mean_limits(summaries, math.exp(middle))
        inside, outside = (middle, outside) if low <= null <= high else (inside, middle)
    tail = math.exp(outside)
    return (
        min(2 * tail, 1.0) if alternative == "two-sided" else tail if above == (alternative == "greater") else 1 - tail
    )


def _corrected_t(inference: Inference) -> Solution:
    """Nadeau and Bengio's (2003) interval, over all the folds of all the repeats (Bouckaert and Frank 2004)."""
    estimands, values, parts = [inference.estimand, *others(inference.estimand, "repeats")], [], []
    each_folds = [folds_of(estimand.samples[0]) for estimand in estimands]
    if (total := sum(folds.present for folds in each_folds)) > MOST_SCORED_FOLDS:
        raise InputError(
            Option("method", CORRECTED_T),
            f" takes up to {MOST_SCORED_FOLDS:,} folds, not {total:,}. Use ",
            Option("method", "auto"),
            ".",
        )
    for estimand, folds in zip(estimands, each_folds, strict=True):
        whole = [sample.unfolded for sample in estimand.samples]
        for rows in folds.members:
            try:
                own = replace(estimand, samples=[sample.take(rows) for sample in whole]).on(Units(len(rows)))
            except UndefinedMetricError as error:
                raise UndefinedMetricError(
                    "in one of the folds, ", error.message, " ", Option("method", "auto"), " does without it."
                ) from None
            values.append(own.estimate)
            parts.append([part.estimate for part in own.parts] if len(whole) > 1 and isinstance(own, Combined) else [])
    factor = 1 + total / (fmean(folds.count for folds in each_folds) - 1)
    summary = Summary(fmean(values), math.sqrt(factor * np.var(values, ddof=1) / total), total - 1)
    return Solution(
        limits(summary, inference.settings.tail)[:2],
        summary.se,
        summary.df,
        CORRECTED_T,
        "Nadeau and Bengio's corrected t",
        partial(p_value, summary),
        estimate=summary.estimate,
        estimates=tuple(np.mean(parts, axis=0).tolist()),
        fold_factor=factor,
    )
