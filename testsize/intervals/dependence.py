"""What cross-validation adds to the error of a fixed model's estimate. docs/methods.md gives the reasons."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np
from scipy.special import expit, logit

from testsize.inputs.outcomes import Sample
from testsize.inputs.outcomes.folds import OutOfFold
from testsize.intervals.design import finite_deviations
from testsize.intervals.inference import Inference, can_refit
from testsize.intervals.summary import Pair, Summary
from testsize.metrics.estimands import Estimand
from testsize.support.errors import UndefinedMetricError

# A pair of units acts on the estimate twice, as each trains the other's model. The two effects can at most be equal,
# which doubles the variance.
WORST_FACTOR = 2.0
LEARNING = 2.0  # standard errors, over the root of the folds that train a model: one for five folds


@dataclass(frozen=True)
class Dependence:
    factor: float  # on the variance
    learning: Pair  # how far the estimate may lie above and below the final model's value, in standard errors
    step: str  # as record.py names it

    def widened(self, summary: Summary) -> Summary:
        se = math.hypot(summary.se, summary.step)
        above, below = (own + share * se for own, share in zip(summary.bias, self.learning, strict=True))
        return replace(_scaled(summary, self.factor), bias=(above, below))


def _scaled(summary: Summary, factor: float) -> Summary:
    """The added error has no skewness. A proportion's rows are worth less, without being any more clustered."""
    return replace(
        summary,
        se=summary.se * math.sqrt(factor),
        skewness=summary.skewness / factor**1.5,
        trials=summary.trials and max(summary.trials / factor, min(summary.trials, 2.0)),
        parts=tuple(_scaled(part, factor) for part in summary.parts),
    )


def folds_of(sample: Sample) -> OutOfFold:
    assert sample.folds is not None
    return sample.folds


def others(estimand: Estimand, which: str) -> list[Estimand]:
    """The same estimand on each of the "repeats" or "refits"."""
    each: list[Sequence[Sample]] = [getattr(folds_of(sample), which) for sample in estimand.samples]
    return [replace(estimand, samples=samples) for samples in zip(*each, strict=True)]


def dependence_of(inference: Inference) -> Dependence:
    """Measured if there are refits, and otherwise at its worst."""
    count = folds_of(inference.estimand.samples[0]).count
    side = inference.metric.good_side * (len(inference.estimand.samples) == 1)  # a difference has no good side
    if measured := _measured(inference, count, side):
        return measured
    reach = LEARNING / math.sqrt(count - 1)
    return Dependence(WORST_FACTOR, (reach * (side <= 0), reach * (side >= 0)), "worst_dependence")


def _measured(inference: Inference, count: int, side: int) -> Dependence | None:
    """From how each unit's influence, and the estimate, change when the models lose one more fold."""
    units, statistic = inference.design.units, inference.statistic
    if not can_refit(inference.metric, units.count):
        return None
    try:
        refits = [estimand.on(units) for estimand in others(inference.estimand, "refits")]
    except UndefinedMetricError:
        return None
    if not refits:
        return None
    own, lacking = finite_deviations(statistic), np.array([finite_deviations(refit) for refit in refits])
    variance, training = inference.design.variance([own]), count - 1
    # A jackknife over the training folds gives the part of the units' variance that their models put there.
    instability = float(lacking.var(axis=0, ddof=1).sum()) * (training - 1) ** 2 / training
    gain = statistic.estimate - fmean(refit.estimate for refit in refits)
    if not (variance > 0 and math.isfinite(instability + gain)):
        return None
    # Learning slows, so the fold that is still left out would bring at most what the last one did.
    reach = gain / math.sqrt(variance) if gain * side >= 0 else 0.0
    return Dependence(1 + instability / variance, (max(-reach, 0.0), max(reach, 0.0)), "measured_dependence")


def levelled(estimand: Estimand) -> Estimand:
    """The estimand with every fold's scores set to the same prevalence.

    A fold with many events leaves few to train on, so its model scores low, which biases pooled ranks. Whether a model
    follows its training prevalence is unknown, so this bounds the bias and cannot correct it.
    """
    return replace(estimand, samples=[sample.keep(_levelled) for sample in estimand.samples])


def _levelled(sample: Sample) -> Sample:
    folds, scores = folds_of(sample), sample.pred.reshape(len(sample), -1).astype(float)
    classes = [sample.y] if sample.pred.ndim == 1 else [sample.y == code for code in range(scores.shape[1])]
    with np.errstate(divide="ignore", invalid="ignore"):
        for column, events in zip(scores.T, classes, strict=True):
            surplus = np.bincount(folds.codes, events - events.mean()) / (folds.rows - np.bincount(folds.codes))
            lift = (logit(events.mean()) - logit(np.clip(events.mean() - surplus, 1e-9, 1 - 1e-9)))[folds.codes]
            column[:] = expit(logit(column) + lift) if sample.prediction == "probabilities" else column + lift
    return replace(sample, pred=scores.round(10).reshape(sample.pred.shape))  # scores that are equal on paper must tie
