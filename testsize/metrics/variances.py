"""Each metric's planning variance: how one row's contribution to it is distributed, under stated assumptions."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import log_expit, ndtri, owens_t

from testsize.arrays import Floats, dot
from testsize.errors import InputError
from testsize.metrics.assumed import AUC_SLACK, Assumed, Risks, binormal_risks
from testsize.metrics.classification import cells, f1_of_overlap, mcc_of_cells
from testsize.metrics.statistic import UNBOUNDED

OUTCOME = np.array([[0.0], [1.0]])  # beside `Risks.joint`
# The jackknife variance of a logistic fit exceeds Fisher's by about this much over sum p (1 - p), as simulation shows:
# with the slope fixed, and free.
SMALL_FIT = (0.7, 2.5)
ROUNDING = 0.01  # between a stated rate and the one that other assumptions imply


@dataclass(frozen=True)
class Part:
    """A proportion among a share of the rows."""

    rate: float
    share: float = 1.0


@dataclass(frozen=True)
class Contribution:
    """On n independent rows, the estimate has mean `value` and variance `variance / n + second_order / n**2`."""

    value: float
    variance: float
    skewness: float = 0.0
    kurtosis: float = 3.0
    second_order: float = 0.0
    growth: float | None = None  # of the log standard error with the estimate, where skewness does not say
    unevenness: float = 0.0  # the squared coefficient of variation of the information that a row holds
    by_class: float = 0.0  # the share of `variance` that the outcome alone explains
    long_tailed: bool = False
    range: tuple[float, float] | None = None  # where it is not the metric's own
    root: bool = False  # its interval is the root of its square's
    unseen: tuple[float, float] | None = None  # the share of rows in the scarcer class, and how far one could fall
    parts: tuple[Part, ...] = ()  # for a metric whose interval is built from proportions
    combine: Callable[..., Any] = float
    part_correlation: float = 0.0  # between the first two parts
    rows: Any = None  # the model to simulate: Risks, Calls, Losses or Regression


@dataclass(frozen=True)
class Calls:
    sensitivity: float
    specificity: float
    prevalence: float
    threshold: float = 0.5


@dataclass(frozen=True)
class Losses:
    """A shifted gamma distribution, which is normal without skewness."""

    mean: float
    sd: float
    skewness: float
    power: float | None = None  # the loss is the absolute error to this power; None for a score of its own
    normal_errors: bool = False
    bounds: tuple[float, float] = UNBOUNDED  # between two, the distribution is beta


@dataclass(frozen=True)
class Regression:
    """A normal outcome and a calibrated normal prediction, which is then divided by `slope`."""

    r2: float
    sd: float = 1.0
    mean: float = 0.0
    slope: float = 1.0


Planner = Callable[[Assumed], Contribution]


def _moments(value: float, pulls: Floats, shares: Floats, information: Any = 1.0, **more: Any) -> Contribution:
    """From the pull and the share of each kind of row, with non-events in the first line and events in the second."""
    pulls = pulls - (pulls * shares).sum()
    first = shares * pulls
    second = first * pulls
    variance, third = float(second.sum()), second * pulls
    if not variance > 0:
        raise InputError("Under these assumptions the metric does not vary. Give less extreme values.")
    held = shares * information
    return Contribution(
        value,
        variance,
        float(third.sum()) / variance**1.5,
        float((third * pulls).sum()) / variance**2,
        unevenness=max(float((held * information).sum() / held.sum() ** 2) - 1, 0.0),
        by_class=float((first.sum(axis=1) ** 2 / shares.sum(axis=1)).sum()) / variance,
        **more,
    )


# Proportions, and the metrics made of them


def proportion(rate: float, share: float = 1.0, **more: Any) -> Contribution:
    spread = rate * (1 - rate)
    return Contribution(
        rate,
        spread / share,
        (1 - 2 * rate) / math.sqrt(spread * share),
        (1 / spread - 3) / share,
        unevenness=1 / share - 1,
        range=(0.0, 1.0),
        parts=(Part(rate, share),),
        **more,
    )


def slopes(combine: Callable[..., Any], rates: Sequence[float]) -> list[float]:
    """The gradient of `combine`."""

    def moved(place: int, by: float) -> float:
        return float(combine(*(rate + by * (other == place) for other, rate in enumerate(rates))))

    steps = [1e-5 * min(rate, 1 - rate) for rate in rates]
    return [(moved(place, step) - moved(place, -step)) / (2 * step) for place, step in enumerate(steps)]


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
    return cells(calls.sensitivity, calls.specificity, calls.prevalence)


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
    return _checked(assumed, _of_cells(calls, lambda tp, fp, fn, tn: tp + tn, [Part(tp + tn)], float))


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
    return _checked(assumed, replace(found, by_class=_by_class(calls, positive)))


def _by_class(calls: Calls, positive: bool) -> float:
    def value(tp: float, fp: float, fn: float, tn: float) -> float:
        return tp / (tp + fp) if positive else tn / (tn + fn)

    return _of_cells(calls, value, [], float).by_class


def _of_cells(
    calls: Calls, value: Callable[..., Any], parts: Sequence[Part], combine: Callable[..., Any], **more: Any
) -> Contribution:
    tp, fp, fn, tn = shares = [max(share, 1e-12) for share in _cells(calls)]
    pull = slopes(value, shares)
    found = _moments(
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
    return _checked(
        assumed, _of_cells(calls, lambda tp, fp, fn, tn: 2 * tp / (2 * tp + fp + fn), [overlap], f1_of_overlap)
    )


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

    def value(tp: float, fp: float, fn: float, tn: float) -> float:
        return (tp / (tp + fn) + tn / (tn + fp)) / 2

    return _checked(assumed, _of_cells(calls, value, _class_parts(calls), lambda a, b: (a + b) / 2))


def mcc(assumed: Assumed) -> Contribution:
    if _stated_alone(assumed):
        value, prevalence = assumed.need("expected", -1, 1), assumed.need_prevalence()
        spread = 4 * prevalence * (1 - prevalence)
        calls = _equal_rates(assumed, (1 + value / math.sqrt(spread + value**2 * (1 - spread))) / 2)
    else:
        calls = _calls(assumed, "expected and prevalence")
    parts = [*_class_parts(calls), Part(calls.prevalence)]
    return _checked(assumed, _of_cells(calls, mcc_of_cells, parts, lambda *rates: mcc_of_cells(*cells(*rates))))


def net_benefit(assumed: Assumed) -> Contribution:
    threshold, calls = assumed.need("threshold", 0, 1), _calls(assumed)
    odds, (tp, fp, _, _) = threshold / (1 - threshold), _cells(calls)
    found = _of_cells(
        calls,
        lambda tp, fp, fn, tn: tp - odds * fp,
        [Part(tp), Part(fp)],
        lambda tp, fp: tp - odds * fp,
        part_correlation=-math.sqrt(tp * fp / ((1 - tp) * (1 - fp))),
        range=(-odds, 1.0),
    )
    return _checked(assumed, found)


# Ranking and calibration


def auc(assumed: Assumed) -> Contribution:
    value = assumed.get("expected", 0.5, 1, closed=True) or assumed.get("auc", 0.5, 1, closed=True)
    if "auc" in assumed:
        assumed.agrees(assumed.need("auc"), ["auc"], AUC_SLACK)
    if value == 1:
        raise InputError("An AUC of exactly 1 has no variance to plan with. Give the lowest that you think likely.")
    if "risks" in assumed:
        risks = assumed.risks
        assumed.agrees(risks.auc, ["risks"], AUC_SLACK)
    elif value is None:
        raise assumed.missing("expected and prevalence", "risks")
    else:
        assumed.stated["risks"] = "scores that are normal in each class, with equal variances"
        risks = binormal_risks(max(value, 0.5001), assumed.need_prevalence())
    value, share = value or risks.auc, risks.prevalence
    placements = np.array([1 - risks.below[1], risks.below[0]])
    sizes = np.array([[1 - share], [share]])
    found = _moments(value, (placements - risks.auc) / sizes, risks.joint, sizes[::-1] / sizes, rows=risks)
    pairs = share * (1 - share)
    if "risks" not in assumed:
        placement = value * (1 - value) - 2 * float(owens_t(ndtri(value), 3**-0.5))
        found = replace(found, variance=placement / pairs)
    second_order = max(value * (1 - value) / pairs - 2 * found.variance, 0.0)
    return replace(found, second_order=second_order, unseen=(min(share, 1 - share), value - 0.5))


def _of_risks(assumed: Assumed, measure: Callable[[Risks], Contribution]) -> Contribution:
    """A metric of the risks, which may be those of the binormal model that has the expected value."""
    if assumed.has_risks or "expected" not in assumed:
        found = measure(assumed.risks)
        assumed.agrees(found.value, ["auc", "risks", "prevalence"], 0.05 * found.value)
        return found
    expected, prevalence = assumed.need("expected", 0), assumed.need_prevalence()
    low, high = 0.501, 0.9999
    ends = [measure(binormal_risks(end, prevalence)).value - expected for end in (low, high)]
    if ends[0] * ends[1] > 0:
        reach = " to ".join(f"{expected + end:.3g}" for end in sorted(ends))
        raise InputError(
            f"At a prevalence of {prevalence:g}, a calibrated model's {assumed.metric} runs from {reach}, "
            f"so expected cannot be {expected:g}. Correct it, or plan from a pilot."
        )
    for _ in range(50):  # false position, in its Illinois form
        middle = (low * ends[1] - high * ends[0]) / (ends[1] - ends[0])
        found = measure(binormal_risks(middle, prevalence))
        if abs(miss := found.value - expected) < 1e-6 * expected:
            break
        low, ends[0] = (high, ends[1]) if miss * ends[1] < 0 else (low, ends[0] / 2)
        high, ends[1] = middle, miss
    assumed.stated["risks"] = f"a calibrated model whose log odds are normal in each class (AUC {middle:.3f})"
    return replace(found, value=expected)


def average_precision(assumed: Assumed) -> Contribution:
    def measure(risks: Risks) -> Contribution:
        share, events = risks.prevalence, risks.joint[1]
        flagged = np.maximum(risks.weight[::-1].cumsum()[::-1] - risks.weight / 2, 1e-300)
        precision = (events[::-1].cumsum()[::-1] - events / 2) / flagged
        value = dot(events, precision) / share
        # A row joins the flagged rows of every event that scores below it.
        gain, loss = (steps.cumsum() - steps / 2 for steps in (events / flagged, events / flagged * precision))
        pulls = (OUTCOME * (precision - value + gain) - loss) / share
        sizes = np.array([[1 - share], [share]])
        return _moments(
            value, pulls, risks.joint, sizes[::-1] / sizes, long_tailed=True, unseen=(share, value - share), rows=risks
        )

    return _of_risks(assumed, measure)


def risk_loss(assumed: Assumed, *, squared: bool) -> Contribution:
    """The Brier score or the log loss."""

    def measure(risks: Risks) -> Contribution:
        losses = (OUTCOME - risks.risk) ** 2 if squared else -log_expit((2 * OUTCOME - 1) * risks.log_odds)
        return _moments(float((losses * risks.joint).sum()), losses, risks.joint, long_tailed=True, rows=risks)

    if "sd" not in assumed:
        return _of_risks(assumed, measure)
    return replace(_loss(assumed, assumed.need("expected", 0, 1 if squared else math.inf), None), rows=None)


def _ideal(assumed: Assumed, ideal: float) -> None:
    expected = assumed.get("expected")
    if expected is not None and expected != ideal:
        raise InputError(
            f"From assumptions, {assumed.metric} is planned for a calibrated model, where it is {ideal:g} and not "
            f"{expected:g}. Leave out expected, or plan from a pilot."
        )


def _is_continuous(assumed: Assumed) -> bool:
    if "r2" not in assumed and not assumed.has_risks:
        raise assumed.missing("auc and prevalence", "risks", "r2, for a continuous outcome")
    return "r2" in assumed


def calibration(assumed: Assumed, *, free: bool, slope: bool) -> Contribution:
    """By the Fisher information of the calibration model (Riley et al. 2021)."""
    if _is_continuous(assumed):
        return _line(assumed, free=free, slope=slope)
    # A slope other than 1 is a calibrated model's log odds divided by it, which leaves the AUC as it is.
    value = (assumed.get("expected", 0) or 1.0) if slope and "risks" not in assumed else float(slope)
    _ideal(assumed, value)
    risks = assumed.risks
    information = risks.risk * (1 - risks.risk)
    total = dot(risks.weight, information)
    centre = dot(risks.weight * information, risks.log_odds) / total
    centred = risks.log_odds - centre
    spread = dot(risks.weight * information, centred**2)
    if free and spread < 1e-12:
        raise InputError("Every row in risks has the same risk, so there is no slope. Give risks that vary.")
    lever = centred / spread if slope else 1 / total - (centre * centred / spread if free else 0)
    scale = value or 1.0
    found = _moments(value, (OUTCOME - risks.risk) * lever * scale, risks.joint, information)
    bend = dot(risks.weight * information * (2 * risks.risk - 1), lever**3 + np.zeros_like(centred))
    return replace(
        found,
        second_order=SMALL_FIT[free] * found.variance / total,
        growth=bend * scale**3 / (2 * found.variance**2),
        rows=risks if scale == 1 else replace(risks, slope=scale),
    )


def oe_ratio(assumed: Assumed) -> Contribution:
    value = assumed.get("expected", 0) or 1.0
    if "r2" in assumed:
        mean, model = assumed.need("outcome_mean", 0), _regression(assumed)
        return Contribution(value, value**2 * (1 - model.r2) * (model.sd / mean) ** 2)
    if assumed.has_risks:
        risks = assumed.risks
    else:
        risks = binormal_risks(0.5001, assumed.need_prevalence())
        assumed.stated["risks"] = "the same for every row, which needs the most rows; auc or risks would lower the size"
    pulls = value * (OUTCOME - risks.risk) / risks.prevalence
    return _moments(value, pulls, risks.joint, risks.risk * (1 - risks.risk), rows=risks if value == 1 else None)


# Continuous outcomes and mean losses


def _regression(assumed: Assumed, *, scaled: bool = True) -> Regression:
    assumed.stated["errors"] = "normal, with the same variance on every row"
    return Regression(assumed.need("r2", 0, 1), assumed.need("outcome_sd", 0) if scaled else 1.0)


def _line(assumed: Assumed, *, free: bool, slope: bool) -> Contribution:
    model = _regression(assumed, scaled=not slope)
    noise = (1 - model.r2) / model.r2
    if slope:
        value = assumed.get("expected", 0) or 1.0
        return Contribution(value, value**2 * noise, kurtosis=9.0, rows=replace(model, slope=value))
    _ideal(assumed, 0.0)
    mean = assumed.need("outcome_mean") if free else 0.0
    variance = model.sd**2 * (1 - model.r2) + mean**2 * noise
    return Contribution(0.0, variance, long_tailed=not free, rows=replace(model, mean=mean))


def r2(assumed: Assumed) -> Contribution:
    if "r2" in assumed:
        assumed.agrees(assumed.need("r2", 0, 1), ["r2"], ROUNDING)
    value = assumed.need("r2" if "r2" in assumed else "expected", 0, 1)
    model = _regression(assumed.changed(r2=value), scaled=False)
    growth = 1 / (2 * value) - 2 / (1 - value)  # of the standard error, and as much again as it is a ratio
    return Contribution(value, 4 * value * (1 - value) ** 2, kurtosis=9.0, growth=growth, long_tailed=True, rows=model)


def _loss(assumed: Assumed, value: float, power: float | None) -> Contribution:
    """A positive loss with a stated SD."""
    sd, skewness = assumed.need("sd", 0), assumed.get("skewness", -100, 100)
    if skewness is None:
        skewness = 2 * sd / value
        assumed.stated["skewness"] = f"{skewness:.2g}, that of a gamma distribution"
    return _of_losses(Losses(value, sd, skewness, power))


def _of_losses(losses: Losses, **more: Any) -> Contribution:
    kurtosis = 3 + 1.5 * losses.skewness**2
    return Contribution(losses.mean, losses.sd**2, losses.skewness, kurtosis, long_tailed=True, rows=losses, **more)


def error(assumed: Assumed, *, squared: bool, root: bool = False) -> Contribution:
    """MSE, RMSE or MAE. `sd` is that of the squared errors, or of the absolute ones for MAE."""
    if "expected" in assumed:
        value = assumed.need("expected", 0) ** (2 if root else 1)
    elif "r2" in assumed and "outcome_sd" in assumed:
        model = _regression(assumed)
        value = model.sd**2 * (1 - model.r2)
        value = value if squared else math.sqrt(2 * value / math.pi)
    else:
        raise assumed.missing("expected", "r2 and outcome_sd")
    if "sd" in assumed:
        found = _loss(assumed, value, 2 if squared else 1)
    else:
        assumed.stated["errors"] = "normal; for longer tails give sd, or a pilot"
        cv, skewness = (math.sqrt(2), math.sqrt(8)) if squared else (math.sqrt(math.pi / 2 - 1), 0.995)
        found = _of_losses(Losses(value, cv * value, skewness, 2 if squared else 1, normal_errors=True))
    return replace(found, value=math.sqrt(value), variance=found.variance / (4 * value), root=True) if root else found


def mean(assumed: Assumed) -> Contribution:
    if "sd" not in assumed:
        raise assumed.missing("sd, the SD of one row's score", 'for 0/1 scores, plan for "accuracy"')
    sd, skewness = assumed.need("sd", 0), assumed.get("skewness", -100, 100)
    if "bounds" not in assumed:
        if skewness is None:
            assumed.stated["skewness"] = "0; a skewed score needs more rows"
        return _of_losses(Losses(assumed.get("expected") or 0.0, sd, skewness or 0.0))
    low, high = bounds = assumed.raw("bounds")
    value = assumed.need("expected", low, high)
    if sd**2 >= (value - low) * (high - value):
        raise InputError(f"A score within bounds={bounds} with a mean of {value:g} cannot have an sd of {sd:g}.")
    if skewness is None:  # that of a beta distribution, which is gamma beside one bound
        skewness = 2 * sd * (1 / (value - low) - 1 / (high - value)) / (1 + sd**2 / (value - low) / (high - value))
        assumed.stated["skewness"] = f"{skewness:.2g}, from the bounds"
    return _of_losses(Losses(value, sd, skewness, bounds=(low, high)), range=(low, high))
