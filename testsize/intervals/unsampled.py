"""Rare outcomes that hide in a thinly sampled stratum, as when only some low-risk rows are verified."""

from dataclasses import replace
from itertools import product

import numpy as np

from testsize.inputs.outcomes import Binary, Sample
from testsize.intervals.summary import Pair
from testsize.metrics.estimands import Estimand
from testsize.metrics.units import rows_as_units
from testsize.support.arrays import dot
from testsize.support.errors import UndefinedMetricError

NUDGE = 1e-3  # of a row, so that its effect is a derivative


def unsampled_shifts(estimand: Estimand) -> Pair:
    """How far down and up one more row would move the estimate, were it as heavy as its class could be."""
    shifts, of_classes = [0.0], estimand.metric.declared and Binary in estimand.metric.build
    for (sign, term), positive in product(estimand.terms() if of_classes else (), (True, False)):
        term = replace(term, samples=[each.keep(_held) or each for each in term.samples])
        if longer := [found for sample in term.samples if (found := sample.keep(_with_unsampled_row, positive))]:
            try:
                shifts.append(sign * (_value(replace(term, samples=longer)) - _value(term)) / NUDGE)
            except UndefinedMetricError:
                continue  # the stratum's prediction is certain, and the metric cannot take it being wrong
    return -min(shifts), max(shifts)


def _held(sample: Sample) -> Sample | None:
    """With its censoring weights and its threshold fixed. A nudge could make that jump, which is no derivative.

    None if it has neither, since a sample that kept itself would be left for the garbage collector to find.
    """
    if not isinstance(sample, Binary):
        return None
    known = sample.at_horizon
    return known.at(known.threshold) if known.operating_point else None if known is sample else known


def _value(estimand: Estimand) -> float:
    return estimand.on(estimand.samples[0].keep(rows_as_units)).estimate


def _with_unsampled_row(sample: Sample, positive: bool) -> Sample | None:
    """The added row could be any of the other class's heavy rows, so its weight is shared among copies of them."""
    if not isinstance(sample, Binary) or sample.weight is None or sample.events in (0, len(sample)):
        return None
    others = np.flatnonzero(sample.y != positive)
    own, other = sample.weight[sample.y == positive], sample.weight[others]
    # As far as even the other class's lightest row is heavier, sampling went by outcome, and this class hides nowhere.
    possible = dot(other, other) / other.sum() * min(own.min() / other.min(), 1.0)
    # The standard error already allows for the weights that were seen, so this fades as they come to be as heavy.
    excess = possible - (dot(own, own) / own.sum()) ** 2 / possible
    if excess < 1e-9 * possible:
        return None
    share = other * (other - other.min())
    longer = replace(
        sample,
        y=np.r_[sample.y, ~sample.y[others]],
        pred=np.r_[sample.pred, sample.pred[others]],
        calls=None if sample.calls is None else np.r_[sample.calls, sample.calls[others]],
        weight=np.r_[sample.weight, share * (NUDGE * excess / share.sum())],
    )
    return longer.take(longer.weights > 0)
