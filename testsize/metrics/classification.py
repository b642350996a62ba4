"""Metrics of predicted classes. Each is a rate, or a function of a few rates."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from testsize.errors import UndefinedMetricError
from testsize.metrics.sample import Sample, Units
from testsize.metrics.statistic import Combined, Statistic
from testsize.metrics.totals import FlaggedRate, Rate

Builder = Callable[[Sample, Units], Statistic]


def accuracy(sample: Sample, units: Units) -> Statistic:
    if sample.prevalence is not None:
        return _at_prevalence(sample, units, lambda tp, fp, fn, tn: tp + tn)
    return Rate(sample, units, sample.called == sample.y)


def sensitivity(sample: Sample, units: Units) -> Statistic:
    return Rate(sample, units, sample.called, sample.y, "positive rows")


def specificity(sample: Sample, units: Units) -> Statistic:
    return Rate(sample, units, ~sample.called, ~sample.y, "negative rows")


def false_alarms(sample: Sample, units: Units) -> Statistic:
    return Rate(sample, units, sample.called, ~sample.y, "negative rows")


def ppv(sample: Sample, units: Units) -> Statistic:
    rate = FlaggedRate(sample, units, sample.y, sample.called, "rows called positive", (sample.y, ~sample.y))
    return rate if sample.prevalence is None else _at_prevalence(sample, units, lambda tp, fp, fn, tn: tp / (tp + fp))


def npv(sample: Sample, units: Units) -> Statistic:
    rate = FlaggedRate(sample, units, ~sample.y, ~sample.called, "rows called negative", (~sample.y, sample.y))
    return rate if sample.prevalence is None else _at_prevalence(sample, units, lambda tp, fp, fn, tn: tn / (tn + fn))


def f1(sample: Sample, units: Units) -> Statistic:
    if sample.prevalence is not None:
        return _at_prevalence(sample, units, lambda tp, fp, fn, tn: f1_of_overlap(tp / (tp + fp + fn)))
    overlap = FlaggedRate(sample, units, sample.called & sample.y, sample.called | sample.y, "positive or flagged rows")
    return Combined([overlap], f1_of_overlap, (0.0, 1.0))


def f1_of_overlap(overlap: Any) -> Any:
    """F1 from the proportion TP / (TP + FP + FN)."""
    return 2 * overlap / (1 + overlap)


def balanced_accuracy(sample: Sample, units: Units) -> Statistic:
    return Combined([sensitivity(sample, units), specificity(sample, units)], _average, (0.0, 1.0))


def mcc(sample: Sample, units: Units) -> Statistic:
    if sample.called.all() or not sample.called.any():
        raise UndefinedMetricError("every row gets the same predicted class. Try another threshold.")
    if sample.prevalence is not None:
        return _at_prevalence(sample, units, mcc_of_cells, (-1.0, 1.0))
    parts = [sensitivity(sample, units), specificity(sample, units), Rate(sample, units, sample.y)]
    return Combined(parts, lambda *rates: mcc_of_cells(*cells(*rates)), (-1.0, 1.0))


def mcc_of_cells(tp: Any, fp: Any, fn: Any, tn: Any) -> Any:
    return (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))


def net_benefit(sample: Sample, units: Units) -> Statistic:
    """True positives a row, less false positives a row weighted by the odds of the threshold."""
    if sample.threshold is None or not 0 < sample.threshold < 1:
        raise UndefinedMetricError("it needs the risk at which you would act. Give a threshold between 0 and 1.")
    odds = sample.threshold / (1 - sample.threshold)
    if sample.prevalence is not None:
        return _at_prevalence(sample, units, lambda tp, fp, fn, tn: tp - odds * fp, (-odds, 1.0))
    parts = [Rate(sample, units, sample.called & rows, could_be=(rows, None)) for rows in (sample.y, ~sample.y)]
    return Combined(parts, lambda tp, fp: tp - odds * fp, (-odds, 1.0))


def cells(sensitivity: Any, specificity: Any, prevalence: Any) -> tuple[Any, Any, Any, Any]:
    """The shares of true positives, false positives, false negatives and true negatives."""
    tp, tn = sensitivity * prevalence, specificity * (1 - prevalence)
    return tp, 1 - prevalence - tn, prevalence - tp, tn


def macro(of_class: Builder) -> Builder:
    """The plain average of a binary metric over the classes, each against the rest."""
    return partial(_over_classes, of_class)


def _over_classes(of_class: Builder, sample: Sample, units: Units) -> Statistic:
    parts = []
    for code, label in enumerate(sample.classes):
        try:
            parts.append(of_class(sample.against_rest(code), units))
        except UndefinedMetricError as error:
            raise UndefinedMetricError(f"for the class {label!r}, {error}") from None
    return Combined(parts, _average, (0.0, 1.0), names=[f"class {label!r}" for label in sample.classes])


def _average(*values: Any) -> Any:
    return sum(values) / len(values)


def _at_prevalence(
    sample: Sample, units: Units, of_cells: Callable[..., Any], limits: tuple[float, float] = (0.0, 1.0)
) -> Statistic:
    prevalence = sample.prevalence
    parts = [sensitivity(sample, units), specificity(sample, units)]
    return Combined(parts, lambda *rates: of_cells(*cells(rates[0], rates[1], prevalence)), limits)
