"""A metric within each cluster, and then averaged: Dice a patient, or NDCG a query."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from testsize.inputs.outcomes import RowScores, Sample
from testsize.metrics.catalogue import Metric
from testsize.metrics.classification import Builder
from testsize.metrics.macro import MacroOfCalls
from testsize.metrics.statistic import Combined, Statistic
from testsize.metrics.totals import Mean, Totals
from testsize.metrics.units import Units
from testsize.support.arrays import Floats, Ints
from testsize.support.errors import InputError, UndefinedMetricError
from testsize.support.messages import Message, Option
from testsize.support.progress import tracked
from testsize.support.wording import counted


def mean_over_clusters(metric: Metric, sample: Sample, units: Units) -> Statistic:
    """A cluster in which the metric is undefined keeps its place, with no weight, so that models stay paired."""
    rows, weights, values, limits = sample.keep(_cluster_values, metric.build[type(sample)], metric.declared)
    defined = np.isfinite(values)
    if not defined.any():
        raise UndefinedMetricError(_nowhere(sample))
    scores = RowScores(np.where(defined, values, values[defined].mean()).clip(*limits), bounds=limits)
    found = ClusterMean(scores.reweighted(weights * defined), units.take(rows), scores.y, limits)
    if lacking := len(values) - int(defined.sum()):
        found.notes = (
            f"The {metric.title} is undefined within {lacking:,} of {counted(len(values), sample.within_noun)}, "
            f"so it is averaged over the other {len(values) - lacking:,}.",
        )
    return found


def _nowhere(sample: Sample) -> str:
    return Message(
        f"it has no value within any {sample.within_noun}. To pool their rows, use ", Option("unit", "cluster"), "."
    )


class ClusterMean(Mean):
    def support(self) -> dict[str, int]:
        return {"a value of their own": int(np.count_nonzero(self.information))}


def _cluster_values(sample: Sample, build: Builder, declared: bool) -> tuple[Ints, Floats, Floats, tuple[float, float]]:
    """For each cluster: one of its rows, its mean weight and its value. Last comes the metric's range."""
    assert sample.within is not None
    _, rows, codes = np.unique(sample.within, return_index=True, return_inverse=True)
    clusters, pooled = Units(len(rows), codes), replace(sample, within=None)
    weights = clusters.mass(sample) / clusters.sizes
    if declared:
        whole = build(pooled, clusters)
        if whole.noise is not None:
            raise UndefinedMetricError(
                f"within one {sample.within_noun} it is mostly noise. Pool the rows with ",
                Option("unit", "cluster"),
                ".",
            )
        with np.errstate(divide="ignore", invalid="ignore"):
            if (values := _from_totals(whole)) is not None:
                return rows, weights, np.asarray(values, dtype=float), whole.range
    members = np.split(np.argsort(codes, kind="stable"), clusters.sizes.cumsum().astype(int)[:-1])
    values, limits, failure = np.full(len(rows), math.nan), None, None
    for cluster, own in enumerate(tracked(members, len(members), "Clusters")):
        try:
            found = build(pooled.take(own), Units(len(own)))
            values[cluster], limits = found.estimate, found.range
        except (ValueError, ArithmeticError) as error:  # how metrics say that they are undefined
            if isinstance(error, InputError) and not isinstance(error, UndefinedMetricError):
                raise
            failure = failure or error
    if limits is None:
        raise UndefinedMetricError(_nowhere(sample), " In one of them: ", getattr(failure, "message", str(failure)))
    return rows, weights, values, limits


def _from_totals(statistic: Statistic) -> Any:
    """Every unit's own value at once, if the metric is a function of sums."""
    if isinstance(statistic, Totals):
        return statistic.value(*statistic.columns)
    if not isinstance(statistic, Combined):
        return None
    parts = [_from_totals(part) for part in statistic.parts]
    if any(part is None for part in parts):
        return None
    if isinstance(statistic, MacroOfCalls):
        # Over the classes that have a value there, as few patients have every lesion.
        return statistic.by_unit(map(np.nan_to_num, parts)) / statistic.by_unit(map(np.isfinite, parts))
    return statistic.combine(*parts)
