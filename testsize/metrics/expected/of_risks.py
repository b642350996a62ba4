"""Planning variances of the metrics of scores and risks."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.special import log_expit, ndtri, owens_t

from testsize.arrays import dot
from testsize.errors import InputError
from testsize.metrics.expected.assumed import AUC_SLACK, Assumed
from testsize.metrics.expected.contribution import Contribution, from_pulls
from testsize.metrics.expected.of_amounts import line, regression, stated_loss
from testsize.metrics.expected.risks import Risks, binormal_risks
from testsize.search import crossing

OUTCOME = np.array([[0.0], [1.0]])  # beside `Risks.joint`
# The jackknife variance of a logistic fit exceeds Fisher's by about this much over sum p (1 - p), as simulation shows:
# with the slope fixed, and free.
SMALL_FIT = (0.7, 2.5)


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

    def miss(auc: float) -> float:
        return measure(binormal_risks(auc, prevalence)).value - expected

    ends = miss(low), miss(high)
    if ends[0] * ends[1] > 0:
        reach = " to ".join(f"{expected + end:.3g}" for end in sorted(ends))
        raise InputError(
            f"At a prevalence of {prevalence:g}, a calibrated model's {assumed.metric} runs from {reach}, "
            f"so expected cannot be {expected:g}. Correct it, or plan from a pilot."
        )
    slope = (ends[1] - ends[0]) / (high - low)
    middle = crossing(lambda auc: miss(auc) / slope, low - ends[0] / slope, low, high)
    assumed.stated["risks"] = f"a calibrated model whose log odds are normal in each class (AUC {middle:.3f})"
    return replace(measure(binormal_risks(middle, prevalence)), value=expected)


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
    return replace(stated_loss(assumed, assumed.need("expected", 0, 1 if squared else math.inf), None), rows=None)


def _is_continuous(assumed: Assumed) -> bool:
    if "r2" not in assumed and not assumed.has_risks:
        raise assumed.missing("auc and prevalence", "risks", "r2, for a continuous outcome")
    return "r2" in assumed


def calibration(assumed: Assumed, *, free: bool, slope: bool) -> Contribution:
    """By the Fisher information of the calibration model (Riley et al. 2021)."""
    if _is_continuous(assumed):
        return line(assumed, free=free, slope=slope)
    # A slope other than 1 is a calibrated model's log odds divided by it, which leaves the AUC as it is.
    value = (assumed.get("expected", 0) or 1.0) if slope and "risks" not in assumed else float(slope)
    assumed.check_ideal(value)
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
        mean, model = assumed.need("outcome_mean", 0), regression(assumed)
        return Contribution(value, value**2 * (1 - model.r2) * (model.sd / mean) ** 2)
    if assumed.has_risks:
        risks = assumed.risks
    else:
        risks = binormal_risks(0.5001, assumed.need_prevalence())
        assumed.stated["risks"] = "the same for every row, which needs the most rows; auc or risks would lower the size"
    pulls = value * (OUTCOME - risks.risk) / risks.prevalence
    return from_pulls(value, pulls, risks.joint, risks.risk * (1 - risks.risk), rows=risks if value == 1 else None)
