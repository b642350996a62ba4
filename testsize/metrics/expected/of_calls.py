"""Planning variances of the metrics of predicted classes."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from testsize.errors import InputError
from testsize.metrics import cells
from testsize.metrics.expected.assumed import Assumed
from testsize.metrics.expected.contribution import ROUNDING, Calls, Contribution, Part, from_pulls, proportion, slopes


def _calls(assumed: Assumed, other_way: str = "") -> Calls:
    """From sensitivity and specificity, or from the risks at a threshold."""
    threshold = assumed.get("threshold", 0, 1) or 0.5
    if "sensitivity" in assumed and "specificity" in assumed:
        rates = assumed.need("sensitivity", 0, 1), assumed.need("specificity", 0, 1)
    elif assumed.has_risks:
        rates = assumed.risks.accuracies(threshold)
        assumed.stated["threshold"] = f"{threshold:g} (sensitivity {rates[0]:.3f}, specificity {rates[1]:.3f})"
        if not all(1e-9 < rate < 1 - 1e-9 for rate in rates):
            raise InputError(f"At a threshold of {threshold:g}, every row gets the same call. Give another threshold.")
    else:
        ways = [other_way, "sensitivity, specificity and prevalence", "auc, prevalence and threshold"]
        raise assumed.missing(*filter(None, ways))
    return Calls(*rates, assumed.need_prevalence(), threshold)


def _cells(calls: Calls) -> tuple[float, float, float, float]:
    return cells.shares(calls.sensitivity, calls.specificity, calls.prevalence)


def _stated_alone(assumed: Assumed) -> bool:
    """Whether `expected` stands in for one or both of sensitivity and specificity."""
    return "expected" in assumed and not ("sensitivity" in assumed and "specificity" in assumed)


def _checked(assumed: Assumed, found: Contribution) -> Contribution:
    assumed.agrees(found.value, ["sensitivity", "specificity", "auc", "risks", "prevalence"], ROUNDING)
    return found


def _possible(assumed: Assumed, *rates: float) -> Calls:
    if not all(0 < rate <= 1 + 1e-12 for rate in rates):
        names = [name for name in ("expected", "sensitivity", "specificity", "prevalence") if name in assumed]
        stated = ", ".join(f"{name} {assumed.given[name]:g}" for name in names)
        raise InputError(f"No classifier has all of these at once: {stated}. Correct one of them.")
    return Calls(rates[0], rates[1], rates[2])


def accuracy(assumed: Assumed) -> Contribution:
    if _stated_alone(assumed):
        rate = assumed.need("expected", 0, 1)
        return proportion(rate, rows=Calls(rate, rate, assumed.prevalence or 0.5))
    calls = _calls(assumed, "expected")
    tp, _, _, tn = _cells(calls)
    return _checked(assumed, _of_cells(calls, cells.accuracy, [Part(tp + tn)], float))


def class_rate(assumed: Assumed, *, positive: bool) -> Contribution:
    """Sensitivity or specificity."""
    name = "sensitivity" if positive else "specificity"
    if name in assumed:
        rate = assumed.need(name, 0, 1)
        assumed.agrees(rate, [name], ROUNDING)
    else:
        rate = assumed.need("expected", 0, 1) if "expected" in assumed else getattr(_calls(assumed, "expected"), name)
    prevalence = assumed.need_prevalence()
    return proportion(rate, prevalence if positive else 1 - prevalence, rows=Calls(rate, rate, prevalence))


def predictive_value(assumed: Assumed, *, positive: bool) -> Contribution:
    """PPV or NPV. The share of rows that get the call follows from the rate in either class."""
    names = ("sensitivity", "specificity")[:: 1 if positive else -1]
    if _stated_alone(assumed) and (names[0] in assumed or names[1] in assumed):
        value, prevalence = assumed.need("expected", 0, 1), assumed.need_prevalence()
        odds = value / (1 - value) * ((1 - prevalence) / prevalence) ** (1 if positive else -1)
        own = assumed.get(names[0], 0, 1, closed=True)
        own = (1 - assumed.need(names[1], 0, 1)) * odds if own is None else own
        calls = _possible(assumed, *(own, 1 - own / odds)[:: 1 if positive else -1], prevalence)
    else:
        calls = _calls(assumed, f"expected, {names[0]} and prevalence")
    tp, fp, fn, tn = _cells(calls)
    right, wrong = (tp, fp) if positive else (tn, fn)
    found = proportion(right / (right + wrong), right + wrong, rows=calls)
    by_class = _of_cells(calls, cells.ppv if positive else cells.npv, [], float).by_class
    return _checked(assumed, replace(found, by_class=by_class))


def _of_cells(
    calls: Calls, value: Callable[..., Any], parts: Sequence[Part], combine: Callable[..., Any], **more: Any
) -> Contribution:
    tp, fp, fn, tn = shares = [max(share, 1e-12) for share in _cells(calls)]
    pull = slopes(value, shares)
    found = from_pulls(
        float(value(*shares)),
        np.array([[pull[1], pull[3]], [pull[0], pull[2]]]),
        np.array([[fp, tn], [tp, fn]]),
        parts=tuple(parts),
        combine=combine,
        rows=calls,
        **more,
    )
    return replace(found, unevenness=1 / min((part.share for part in parts), default=1.0) - 1)


def f1(assumed: Assumed) -> Contribution:
    if _stated_alone(assumed):
        value, prevalence = assumed.need("expected", 0, 1), assumed.need_prevalence()
        if "sensitivity" not in assumed:
            assumed.stated["sensitivity"] = "equal to the precision"
        recall = assumed.get("sensitivity", 0, 1) or value
        false_positives = prevalence * (2 * recall / value - 1 - recall)
        calls = _possible(assumed, recall, 1 - false_positives / (1 - prevalence), prevalence)
    else:
        calls = _calls(assumed, "expected and prevalence")
    tp, _, _, tn = _cells(calls)
    overlap = Part(tp / (1 - tn), 1 - tn)
    return _checked(assumed, _of_cells(calls, cells.f1, [overlap], cells.f1_of_overlap))


def _class_parts(calls: Calls) -> list[Part]:
    return [Part(calls.sensitivity, calls.prevalence), Part(calls.specificity, 1 - calls.prevalence)]


def _equal_rates(assumed: Assumed, rate: float) -> Calls:
    assumed.stated["sensitivity"] = f"equal to the specificity, at {rate:.3f}"
    return Calls(rate, rate, assumed.need_prevalence())


def balanced_accuracy(assumed: Assumed) -> Contribution:
    alone = _stated_alone(assumed)
    calls = (
        _equal_rates(assumed, assumed.need("expected", 0, 1)) if alone else _calls(assumed, "expected and prevalence")
    )
    return _checked(assumed, _of_cells(calls, cells.balanced_accuracy, _class_parts(calls), cells.average))


def mcc(assumed: Assumed) -> Contribution:
    if _stated_alone(assumed):
        value, prevalence = assumed.need("expected", -1, 1), assumed.need_prevalence()
        spread = 4 * prevalence * (1 - prevalence)
        calls = _equal_rates(assumed, (1 + value / math.sqrt(spread + value**2 * (1 - spread))) / 2)
    else:
        calls = _calls(assumed, "expected and prevalence")
    parts = [*_class_parts(calls), Part(calls.prevalence)]
    return _checked(assumed, _of_cells(calls, cells.mcc, parts, cells.mcc_of_rates))


def net_benefit(assumed: Assumed) -> Contribution:
    threshold, calls = assumed.need("threshold", 0, 1), _calls(assumed)
    benefit, (tp, fp, _, _) = partial(cells.net_benefit, threshold), _cells(calls)
    found = _of_cells(
        calls,
        benefit,
        [Part(tp), Part(fp)],
        benefit,
        part_correlation=-math.sqrt(tp * fp / ((1 - tp) * (1 - fp))),
        range=(benefit(0, 1), 1.0),
    )
    return _checked(assumed, found)
