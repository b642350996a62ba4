"""Rare outcomes that hide in a thinly sampled stratum, as when only some low-risk rows are verified."""

import math
from dataclasses import replace

import numpy as np

from testsize.arrays import dot
from testsize.errors import UndefinedMetricError
from testsize.intervals.limits import Limits, critical
from testsize.metrics import Metric
from testsize.metrics.derived import statistic_of
from testsize.metrics.sample import Sample, Units

HEAVIER, ENOUGH_SEEN = 3.0, 10


def allowing_for_heavy_rows(limits: Limits, metric: Metric, sample: Sample, estimate: float, tail: float) -> Limits:
    """`limits`, widened by what z^2 more heavy rows of a class that the heavy stratum rarely shows would do."""
    if sample.outcome != "binary" or sample.weight is None or sample.events in (0, len(sample)):
        return limits
    low, high = limits
    for positive in (True, False):
        hidden = sample.keep(_with_hidden_rows, positive, tail)
        try:
            shift = 0.0 if hidden is None else statistic_of(metric, hidden, Units(len(hidden))).estimate - estimate
        except UndefinedMetricError:
            continue  # the stratum's prediction is certain, and the metric cannot take it being wrong
        if shift:
            low = estimate - math.hypot(estimate - low, min(shift, 0))
            high = estimate + math.hypot(high - estimate, max(shift, 0))
    return low, high


def _with_hidden_rows(sample: Sample, positive: bool, tail: float) -> Sample | None:
    weight, rare = sample.weights, sample.y == positive
    usual, others = float(np.median(weight[rare])), weight[~rare]
    typical = dot(others, others) / others.sum()
    heavy = weight >= typical / 2
    # If no row of the other class is as light as this one's, sampling went by outcome, and this class hides nowhere.
    if typical < HEAVIER * usual or others.min() > 1.5 * usual or np.count_nonzero(heavy & rare) >= ENOUGH_SEEN:
        return None
    # Such a row would look more like its own class than most of its stratum does.
    pred = np.quantile(sample.pred[heavy], 0.75 if positive else 0.25, method="nearest")
    calls = None if sample.calls is None else np.append(sample.calls, not positive)
    longer = replace(sample, y=np.append(sample.y, positive), pred=np.append(sample.pred, pred), calls=calls)
    return longer.reweighted(np.append(weight, critical(tail) ** 2 * typical), sample.prevalence)
