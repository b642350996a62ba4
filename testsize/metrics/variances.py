"""Planning variances of the metrics of scores, risks and amounts."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import log_expit, ndtri, owens_t

from testsize.arrays import dot
from testsize.errors import InputError
from testsize.metrics.assumed import AUC_SLACK, Assumed, Risks, binormal_risks
from testsize.metrics.contribution import (
    ROUNDING,
    Contribution,
    Losses,
    Regression,
    from_pulls,
)

OUTCOME = np.array([[0.0], [1.0]])  # beside `Risks.joint`
# The jackknife variance of a logistic fit exceeds Fisher's by about this much over sum p (1 - p), as simulation shows:
# with the slope fixed, and free.
SMALL_FIT = (0.7, 2.5)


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
    found = from_pulls(value, (placements - risks.auc) / sizes, risks.joint, sizes[::-1] / sizes, rows=risks)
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
        return from_pulls(
            value, pulls, risks.joint, sizes[::-1] / sizes, long_tailed=True, unseen=(share, value - share), rows=risks
        )

    return _of_risks(assumed, measure)


def risk_loss(assumed: Assumed, *, squared: bool) -> Contribution:
    """The Brier score or the log loss."""

    def measure(risks: Risks) -> Contribution:
        losses = (OUTCOME - risks.risk) ** 2 if squared else -log_expit((2 * OUTCOME - 1) * risks.log_odds)
        return from_pulls(float((losses * risks.joint).sum()), losses, risks.joint, long_tailed=True, rows=risks)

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
    found = from_pulls(value, (OUTCOME - risks.risk) * lever * scale, risks.joint, information)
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
    return from_pulls(value, pulls, risks.joint, risks.risk * (1 - risks.risk), rows=risks if value == 1 else None)


# Continuous outcomes and mean losses


def _regression(assumed: Assumed, *, scaled: bool = True) -> Regression:
    assumed.stated["errors"] = "normal, with the same variance on every row"
    return Regression(assumed.need("r2", 0, 1), assumed.need("outcome_sd", 0) if scaled else 1.0)


def _line(assumed: Assumed, *, free: bool, slope: bool) -> Contribution:
    model = _regression(assumed, scaled=not slope)
    noise = (1 - model.r2) / model.r2
    if slope:
        value = assumed.get("expected", 0) or 1.0
        return Contribution(value, value**2 * noise, kurtosis=9.0, long_tailed=True, rows=replace(model, slope=value))
    _ideal(assumed, 0.0)
    mean = assumed.need("outcome_mean") if free else 0.0
    variance = model.sd**2 * (1 - model.r2) + mean**2 * noise
    return Contribution(0.0, variance, long_tailed=True, rows=replace(model, mean=mean))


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
