"""Textbook intervals, by name, to reproduce published results."""

import math
from functools import partial
from typing import Any

import numpy as np

from testsize.intervals.inference import Inference, Solution
from testsize.intervals.limits import critical, limits, p_value
from testsize.intervals.settings import BINOMIAL_METHODS
from testsize.intervals.summary import Pair, Summary
from testsize.metrics import Metric
from testsize.metrics.statistic import Combined, Statistic
from testsize.metrics.totals import Rate
from testsize.support.arrays import dot
from testsize.support.errors import InputError
from testsize.support.messages import Message, Option


def has_delong(metric: Metric) -> bool:
    return metric.declared and metric.name == "auc"


def solve(inference: Inference) -> Solution:
    method, tail, statistic = inference.settings.method, inference.settings.tail, inference.statistic
    sample, clustered = inference.study.samples[0], inference.study.clustered
    if inference.design.strata is not None or sample.prevalence is not None:
        raise InputError(
            Option("method", method),
            " has no form for fixed sites or a stated prevalence. Use ",
            Option("method", "auto"),
            ".",
        )
    if method in BINOMIAL_METHODS:
        ends, se, df = binomial(statistic, method, tail, clustered)
        name = "Wilson" if method == "wilson" else "Clopper-Pearson"
        return Solution(ends, se, df, method, name + " on Korn and Graubard's effective size" * math.isfinite(df))
    if method == "delong" and not has_delong(inference.metric):
        raise InputError(
            Option("method", "delong"),
            " is for auc. Use ",
            Option("method", "auto"),
            " or ",
            Option("method", "wald"),
            ".",
        )
    censored = sample.is_censored
    if method == "delong" and censored:
        raise InputError(
            Option("method", "delong"),
            " does not allow for censoring. Use ",
            Option("method", "auto"),
            " or ",
            Option("method", "wald"),
            ".",
        )
    if (is_mean := sample.within is not None) and method == "delong":
        raise InputError(
            Option("method", "delong"),
            " is for the AUC of pooled rows. Use ",
            Option("method", "auto"),
            " or ",
            Option("method", "wald"),
            ".",
        )
    if method == "delong" or (has_delong(inference.metric) and not (clustered or censored or is_mean)):
        se, df, name = delong_se(statistic), math.inf, "Obuchowski" if clustered else "DeLong"
    else:
        se, df = wald(statistic, plain=not (clustered or censored) and sample.weight is None)
        name = "Wald, with a cluster-robust (CR1) standard error" if clustered else "Wald"
    plain = Summary(statistic.estimate, se, df)
    found = Solution(limits(plain, tail)[:2], se, df, method, name, partial(p_value, plain))
    if found.limits[0] < statistic.range[0] or found.limits[1] > statistic.range[1]:
        found.notes.append(
            Message(
                "The interval was cut at the end of the metric's range; ", Option("method", "auto"), " needs no cut."
            )
        )
    return found


def sandwich_se(statistic: Statistic) -> float:
    """The CR1 standard error. For a mean of independent rows it is the t test's."""
    with np.errstate(divide="ignore", invalid="ignore"):
        influence = statistic.influence()
    return math.sqrt(dot(influence, influence) * len(influence) / (len(influence) - 1))


def wald(statistic: Statistic, plain: bool) -> tuple[float, float]:
    """The standard error and degrees of freedom that R's usual tool takes, for `plain` rows or for any others."""
    if plain and (textbook := statistic.model_se()):
        return textbook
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


def binomial(statistic: Statistic, method: str, tail: float, clustered: bool) -> tuple[Pair, float, float]:
    """Wilson's or Clopper and Pearson's limits, with the standard error and degrees of freedom behind them.

    With clusters or weights they are on Korn and Graubard's effective size, as in R's survey package.
    """
    from statsmodels.stats.proportion import proportion_confint

    if not isinstance(statistic, Rate):
        raise InputError(
            Option("method", method),
            " is for one proportion, such as accuracy or a mean of 0/1 scores. Use ",
            Option("method", "auto"),
            ".",
        )
    rate, size, (se, df) = statistic.estimate, float(statistic.trials), statistic.model_se()
    if clustered or statistic.weighted:
        se, df = sandwich_se(statistic), max(int(np.count_nonzero(statistic.unit_trials)) - 1, 1)
        size = rate * (1 - rate) / se**2 if se > 1e-12 else size
        size *= (critical(tail, max(statistic.trials - 1, 1)) / critical(tail, df)) ** 2
    low, high = proportion_confint(rate * size, size, alpha=2 * tail, method="beta" if method == "exact" else method)
    return (float(low) if rate > 0 else 0.0, float(high) if rate < 1 else 1.0), se, df
