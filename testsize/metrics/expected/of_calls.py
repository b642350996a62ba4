"""Planning variances of the metrics of predicted classes."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from testsize.metrics import cells
from testsize.metrics.expected.assumptions import RATE_SLACK, Assumptions, Basis, Way, basis_of
from testsize.metrics.expected.contribution import Calls, Contribution, Proportion, from_influence, proportion, slopes
from testsize.metrics.statistic import Tail
from testsize.support.errors import InputError
from testsize.support.messages import Option
from testsize.support.wording import listed

RATES = ("sensitivity", "specificity")


def _calls(assumed: Assumptions, other_way: Way = ()) -> tuple[Calls, Basis]:
    """From sensitivity and specificity, or from the risks at a threshold."""
    threshold = assumed.threshold or 0.5
    if assumed.sensitivity and assumed.specificity:
        rates = assumed.required("sensitivity", 0, 1), assumed.required("specificity", 0, 1)
        basis = basis_of(*RATES, "threshold")
    elif assumed.has_risks:
        risks, basis = assumed.calibrated_model()
        rates = risks.accuracies(threshold)
        basis["threshold"] = f"{threshold:g} (sensitivity {rates[0]:.3f}, specificity {rates[1]:.3f})"
        if not all(1e-9 < rate < 1 - 1e-9 for rate in rates):
            raise InputError(
                f"At a threshold of {threshold:g}, every row gets the same call. Change ", Option("threshold"), "."
            )
    else:
        ways = [other_way, (*RATES, "prevalence"), ("auc", "prevalence", "threshold")]
        raise assumed.missing(*filter(None, ways))
    return Calls(*rates, assumed.required_prevalence(), threshold), basis


def _cells(calls: Calls) -> list[float]:
    return [max(share, 1e-20) for share in cells.shares(calls.sensitivity, calls.specificity, calls.prevalence)]


def _stated_alone(assumed: Assumptions) -> bool:
    """Whether `expected` stands in for one or both of sensitivity and specificity."""
    return assumed.expected is not None and not (assumed.sensitivity and assumed.specificity)


def _checked(assumed: Assumptions, found: Contribution, basis: Basis) -> Contribution:
    assumed.check_agrees(found.value, [*RATES, "auc", "risks", "prevalence"], RATE_SLACK)
    return replace(found, basis=basis_of("expected") | basis)


def _possible(assumed: Assumptions, *rates: float) -> Calls:
    if not all(0 < rate <= 1 + 1e-12 for rate in rates):
        values = {name: getattr(assumed, name) for name in ("expected", *RATES, "prevalence")}
        stated = listed(Option(name, value) for name, value in values.items() if value is not None)
        raise InputError("No classifier has all of these at once: ", stated, ". Correct one of them.")
    return Calls(*rates)


def _of_cells(
    calls: Calls, value: Callable[..., Any], parts: Sequence[Proportion], combine: Callable[..., Any], **more: Any
) -> Contribution:
    tp, fp, fn, tn = shares = _cells(calls)
    if not all(0 < rate < 1 for rate in (*shares, *(part.rate for part in parts))):
        raise InputError("Under these assumptions the metric does not vary. Give less extreme values.")
    gradient = slopes(value, shares)
    influence = np.array([[gradient[1], gradient[3]], [gradient[0], gradient[2]]])
    found = from_influence(
        float(value(*shares)), influence, np.array([[fp, tn], [tp, fn]]), model=calls, tail=Tail.SKEWED, **more
    )
    scarcest = min((part.share for part in parts), default=1.0)
    return replace(found, parts=tuple(parts), combine=combine, information_cv2=1 / scarcest - 1)


def accuracy(assumed: Assumptions) -> Contribution:
    if _stated_alone(assumed):
        rate = assumed.required("expected", 0, 1)
        return proportion(rate, model=Calls(rate, rate, assumed.prevalence or 0.5), basis=basis_of("expected"))
    calls, basis = _calls(assumed, "expected")
    tp, _, _, tn = _cells(calls)
    return _checked(assumed, _of_cells(calls, cells.accuracy, [Proportion(tp + tn)], float), basis)


def class_rate(assumed: Assumptions, *, positive: bool) -> Contribution:
    """Sensitivity or specificity. The other may be stated beside it, since the two describe a classifier."""
    name = RATES[not positive]
    if _stated_alone(assumed) or (getattr(assumed, name) and not getattr(assumed, RATES[positive])):
        rate, basis = assumed.required(name if getattr(assumed, name) else "expected", 0, 1), basis_of(*RATES)
    else:
        calls, basis = _calls(assumed, "expected")
        rate = getattr(calls, name)
    prevalence = assumed.required_prevalence()
    found = proportion(rate, prevalence if positive else 1 - prevalence, model=Calls(rate, rate, prevalence))
    return _checked(assumed, found, basis)


def predictive_value(assumed: Assumptions, *, positive: bool) -> Contribution:
    """PPV or NPV. The share of rows that get the call follows from the rate in either class."""
    order = 1 if positive else -1
    name, other = RATES[::order]
    if _stated_alone(assumed) and (assumed.sensitivity or assumed.specificity):
        value, prevalence = assumed.required("expected", 0, 1), assumed.required_prevalence()
        odds = value / (1 - value) * ((1 - prevalence) / prevalence) ** order
        own = getattr(assumed, name) or (1 - assumed.required(other, 0, 1)) * odds
        calls, basis = _possible(assumed, *(own, 1 - own / odds)[::order], prevalence), basis_of(*RATES)
    else:
        calls, basis = _calls(assumed, ("expected", name, "prevalence"))
    right, wrong = _cells(calls)[::order][:2]
    by_class = _of_cells(calls, cells.ppv if positive else cells.npv, [], float).by_class
    return _checked(assumed, proportion(right / (right + wrong), right + wrong, model=calls, by_class=by_class), basis)


def f1(assumed: Assumptions) -> Contribution:
    if _stated_alone(assumed):
        value, prevalence = assumed.required("expected", 0, 1), assumed.required_prevalence()
        recall = assumed.sensitivity or value
        basis = basis_of(sensitivity="" if assumed.sensitivity else "equal to the precision")
        false_positives = prevalence * (2 * recall / value - 1 - recall)
        calls = _possible(assumed, recall, 1 - false_positives / (1 - prevalence), prevalence)
    else:
        calls, basis = _calls(assumed, ("expected", "prevalence"))
    tp, fp, fn, _ = _cells(calls)
    overlap = Proportion(tp / (tp + fp + fn), tp + fp + fn)
    return _checked(assumed, _of_cells(calls, cells.f1, [overlap], cells.f1_of_overlap), basis)


def _class_parts(calls: Calls) -> list[Proportion]:
    return [Proportion(calls.sensitivity, calls.prevalence), Proportion(calls.specificity, 1 - calls.prevalence)]


def _equal_rates(assumed: Assumptions, rate: float) -> tuple[Calls, Basis]:
    return Calls(rate, rate, assumed.required_prevalence()), basis_of(rates=f"equal in both classes, at {rate:.3f}")


def balanced_accuracy(assumed: Assumptions) -> Contribution:
    if _stated_alone(assumed):
        calls, basis = _equal_rates(assumed, assumed.required("expected", 0, 1))
    else:
        calls, basis = _calls(assumed, ("expected", "prevalence"))
    return _checked(assumed, _of_cells(calls, cells.balanced_accuracy, _class_parts(calls), cells.average), basis)


def mcc(assumed: Assumptions) -> Contribution:
    if _stated_alone(assumed):
        value, prevalence = assumed.required("expected", -1, 1), assumed.required_prevalence()
        spread = 4 * prevalence * (1 - prevalence)
        calls, basis = _equal_rates(assumed, (1 + value / math.sqrt(spread + value**2 * (1 - spread))) / 2)
    else:
        calls, basis = _calls(assumed, ("expected", "prevalence"))
    parts = [*_class_parts(calls), Proportion(calls.prevalence)]
    return _checked(assumed, _of_cells(calls, cells.mcc, parts, cells.mcc_of_rates), basis)


def net_benefit(assumed: Assumptions) -> Contribution:
    benefit, (calls, basis) = partial(cells.net_benefit, assumed.required("threshold")), _calls(assumed)
    tp, fp, _, _ = _cells(calls)
    found = _of_cells(calls, benefit, [Proportion(tp), Proportion(fp)], benefit, range=(benefit(0, 1), 1.0))
    return _checked(assumed, found, basis)
