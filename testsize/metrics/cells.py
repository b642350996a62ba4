"""Metrics as functions of a confusion table's four cells, for numbers or arrays. Intervals and plans share them."""

from typing import Any

import numpy as np


def shares(sensitivity: Any, specificity: Any, prevalence: Any) -> tuple[Any, Any, Any, Any]:
    """The shares of true positives, false positives, false negatives and true negatives."""
    tp, tn = sensitivity * prevalence, specificity * (1 - prevalence)
    return tp, 1 - prevalence - tn, prevalence - tp, tn


def accuracy(tp: Any, fp: Any, fn: Any, tn: Any) -> Any:
    return tp + tn


def ppv(tp: Any, fp: Any, fn: Any, tn: Any) -> Any:
    return tp / (tp + fp)


def npv(tp: Any, fp: Any, fn: Any, tn: Any) -> Any:
    return tn / (tn + fn)


def f1(tp: Any, fp: Any, fn: Any, tn: Any) -> Any:
    return f1_of_overlap(tp / (tp + fp + fn))


def f1_of_overlap(overlap: Any) -> Any:
    """F1 from the proportion TP / (TP + FP + FN)."""
    return 2 * overlap / (1 + overlap)


def balanced_accuracy(tp: Any, fp: Any, fn: Any, tn: Any) -> Any:
    return average(tp / (tp + fn), tn / (tn + fp))


def average(*rates: Any) -> Any:
    return sum(rates) / len(rates)


def mcc(tp: Any, fp: Any, fn: Any, tn: Any) -> Any:
    return (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))


def mcc_of_rates(sensitivity: Any, specificity: Any, prevalence: Any) -> Any:
    return mcc(*shares(sensitivity, specificity, prevalence))


def net_benefit(threshold: Any, tp: Any, fp: Any, *negatives: Any) -> Any:
    """True positives a row, less false positives a row weighted by the odds of the threshold."""
    return tp - threshold / (1 - threshold) * fp
