"""Textbook intervals, by name, to reproduce published results."""

import math
from typing import Any

import numpy as np

from testsize.arrays import dot
from testsize.errors import InputError
from testsize.intervals.limits import Limits, critical
from testsize.metrics.sample import Sample, Units
from testsize.metrics.statistic import Combined, Statistic
from testsize.metrics.totals import Rate


def sandwich_se(statistic: Statistic) -> float:
    """The CR1 standard error. For a mean of independent rows it is the t test's."""
    with np.errstate(divide="ignore", invalid="ignore"):
        influence = statistic.influence()
    return math.sqrt(dot(influence, influence) * len(influence) / (len(influence) - 1))


def wald(statistic: Statistic, name: str, sample: Sample, units: Units) -> tuple[float, float]:
    """The standard error and degrees of freedom that R's usual tool for this metric takes."""
    if units.codes is None and sample.weight is None:
        if isinstance(statistic, Rate):
            return math.sqrt(statistic.estimate * (1 - statistic.estimate) / statistic.trials), math.inf
        if hasattr(statistic, "model_se"):
            return statistic.model_se(), math.inf
        if name == "calibration_slope" and not isinstance(statistic, Combined) and len(sample) > 2:
            x, y = sample.pred - sample.pred.mean(), sample.y - sample.y.mean()
            residual = y - statistic.estimate * x
            return math.sqrt(dot(residual, residual) / (len(x) - 2) / dot(x, x)), len(x) - 2
    return sandwich_se(statistic), max(int(np.count_nonzero(statistic.information)) - 1, 1)


def delong_se(statistic: Any) -> float:
    """DeLong's standard error for an AUC or a difference of two, in Obuchowski's (1997) form for clusters."""
    if isinstance(statistic, Combined):
        first, second = statistic.parts
        through = first.class_influence() - second.class_influence()  # type: ignore[attr-defined]
    else:
        through = statistic.class_influence()
    support = statistic.support()
    counts = support["negative rows"], support["positive rows"], through.shape[1]
    terms = dot(through[0], through[0]), dot(through[1], through[1]), 2 * dot(through[0], through[1])
    return math.sqrt(max(sum(term * count / (count - 1) for term, count in zip(terms, counts, strict=True)), 0))


def binomial(statistic: Statistic, method: str, tail: float, clustered: bool) -> tuple[Limits, float, float]:
    """Wilson's or Clopper and Pearson's limits, with the standard error and degrees of freedom behind them.

    With clusters or weights they are on Korn and Graubard's effective size, as in R's survey package.
    """
    from statsmodels.stats.proportion import proportion_confint

    if not isinstance(statistic, Rate):
        raise InputError(
            f'method="{method}" is for one proportion, such as accuracy or a mean of 0/1 scores. Use method="auto".'
        )
    rate, size, df = statistic.estimate, float(statistic.trials), math.inf
    se = math.sqrt(rate * (1 - rate) / size)
    if clustered or statistic.weighted:
        se, df = sandwich_se(statistic), max(int(np.count_nonzero(statistic.unit_trials)) - 1, 1)
        size = rate * (1 - rate) / se**2 if se > 1e-12 else size
        size *= (critical(tail, max(statistic.trials - 1, 1)) / critical(tail, df)) ** 2
    low, high = proportion_confint(rate * size, size, alpha=2 * tail, method="beta" if method == "exact" else method)
    return (float(low) if rate > 0 else 0.0, float(high) if rate < 1 else 1.0), se, df
