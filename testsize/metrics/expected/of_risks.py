"""Planning variances of the metrics of scores and risks."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.special import log_expit, ndtri, owens_t

from testsize.metrics.expected.assumptions import AUC_SLACK, BINORMAL, Assumptions, basis_of
from testsize.metrics.expected.contribution import Contribution, Predictions, from_influence
from testsize.metrics.expected.of_amounts import NORMAL_ERRORS, line, stated_loss
from testsize.metrics.expected.risks import Risks, binormal_risks
from testsize.metrics.statistic import Tail
from testsize.support.arrays import dot
from testsize.support.errors import InputError
from testsize.support.messages import Message, Option

OUTCOME = np.array([[0.0], [1.0]])  # beside `Risks.joint`
# The jackknife variance of a logistic fit exceeds Fisher's by about this much over sum p (1 - p), as simulation shows:
# with the slope fixed, and free.
SMALL_FIT = (0.7, 2.5)


def auc(assumed: Assumptions) -> Contribution:
    value = assumed.auc if assumed.expected is None else assumed.expected
    if value == 1:
        raise InputError("An AUC of exactly 1 has no variance to plan with. Give the lowest that you think likely.")
    if value not in (None, 0.5):
        assumed.required("auc" if assumed.expected is None else "expected", 0.5, 1)
    if assumed.auc:
        assumed.check_agrees(assumed.auc, ["auc"], AUC_SLACK)
    if assumed.risks is not None:
        risks, basis = assumed.calibrated_model()
        assumed.check_agrees(risks.auc, ["risks"], AUC_SLACK)
    elif value is None:
        raise assumed.missing(("expected", "prevalence"), "risks")
    else:
        risks = binormal_risks(max(value, 0.5001), assumed.required_prevalence())
        basis = basis_of("auc", risks="scores that are normal in each class, with equal variances")
    value, share = value or risks.auc, risks.prevalence
    placements, sizes = np.array([1 - risks.below[1], risks.below[0]]), np.array([[1 - share], [share]])
    found = from_influence(value, (placements - risks.auc) / sizes, risks.joint, sizes[::-1] / sizes)
    pairs, variance = share * (1 - share), found.variance
    if assumed.risks is None:
        variance = max(value * (1 - value) - 2 * float(owens_t(ndtri(value), 3**-0.5)), 1e-20) / pairs
    return replace(
        found,
        variance=variance,
        second_order=max(value * (1 - value) / pairs - 2 * variance, 0.0),
        model=Predictions(risks),
        basis=basis_of("expected") | basis,
    )


def _of_risks(assumed: Assumptions, measure: Callable[[Risks], Contribution]) -> Contribution:
    """A metric of the risks, which may be those of the binormal model that has the expected value."""
    if assumed.has_risks or assumed.expected is None:
        risks, basis = assumed.calibrated_model()
        found = measure(risks)
        assumed.check_agrees(found.value, ["auc", "risks", "prevalence"], 0.05 * found.value)
        return replace(found, model=Predictions(risks), basis=basis_of("expected") | basis)
    from scipy.optimize import brentq

    expected, prevalence, aucs = assumed.required("expected", 0), assumed.required_prevalence(), (0.501, 0.9999)

    def value_at(auc: float) -> float:
        return measure(binormal_risks(auc, prevalence)).value

    low, high = sorted(map(value_at, aucs))
    if not low <= expected <= high:
        raise InputError(
            f"At a prevalence of {prevalence:g}, a calibrated model's {assumed.metric} runs from {low:.3g} to "
            f"{high:.3g}, so ",
            Option("expected"),
            f" cannot be {expected:g}. Correct it, or plan from a pilot.",
        )
    auc = brentq(lambda auc: value_at(auc) - expected, *aucs, xtol=1e-8)
    risks, basis = binormal_risks(auc, prevalence), basis_of("expected", risks=f"{BINORMAL} (AUC {auc:.3f})")
    return replace(measure(risks), value=expected, model=Predictions(risks), basis=basis)


def average_precision(assumed: Assumptions) -> Contribution:
    def measure(risks: Risks) -> Contribution:
        share, events = risks.prevalence, risks.joint[1]
        flagged = np.maximum(risks.weight[::-1].cumsum()[::-1] - risks.weight / 2, 1e-300)
        precision = (events[::-1].cumsum()[::-1] - events / 2) / flagged
        value = dot(events, precision) / share
        # A row joins the flagged rows of every event that scores below it.
        gain, loss = (steps.cumsum() - steps / 2 for steps in (events / flagged, events / flagged * precision))
        influence, sizes = (OUTCOME * (precision - value + gain) - loss) / share, np.array([[1 - share], [share]])
        return from_influence(value, influence, risks.joint, sizes[::-1] / sizes, tail=Tail.HEAVY)

    return _of_risks(assumed, measure)


def risk_loss(assumed: Assumptions, *, squared: bool) -> Contribution:
    """The Brier score or the log loss."""

    def measure(risks: Risks) -> Contribution:
        losses = (OUTCOME - risks.risk) ** 2 if squared else -log_expit((2 * OUTCOME - 1) * risks.log_odds)
        return from_influence(float((losses * risks.joint).sum()), losses, risks.joint, tail=Tail.SKEWED)

    if assumed.sd is None:
        return _of_risks(assumed, measure)
    value = assumed.required("expected", 0, 1 if squared else math.inf)
    return replace(stated_loss(assumed, value, None, basis_of("expected")), model=None, tail=Tail.SKEWED)


def scaled_brier(assumed: Assumptions) -> Contribution:
    def measure(risks: Risks) -> Contribution:
        losses, unaided = (OUTCOME - risks.risk) ** 2, (OUTCOME - risks.prevalence) ** 2
        spread, sizes = risks.prevalence * (1 - risks.prevalence), risks.joint.sum(axis=1, keepdims=True)
        ratio = float((losses * risks.joint).sum()) / spread
        influence = (ratio * unaided - losses) / spread
        return from_influence(1 - ratio, influence, risks.joint, sizes[::-1] / sizes, tail=Tail.SKEWED)

    return _of_risks(assumed, measure)


def calibration(assumed: Assumptions, *, free: bool, slope: bool) -> Contribution:
    """By the Fisher information of the calibration model (Riley et al. 2021)."""
    if assumed.r2:
        return line(assumed, free=free, slope=slope)
    if not assumed.has_risks:
        raise assumed.missing(("auc", "prevalence"), "risks", Message(Option("r2"), ", for a continuous outcome"))
    # A slope other than 1 is a calibrated model's log odds divided by it, which leaves the AUC as it is.
    scaled = slope and assumed.risks is None and assumed.expected is not None
    value = assumed.required("expected", 0) if scaled else float(slope)
    assumed.check_ideal(value)
    risks, basis = assumed.calibrated_model()
    information = risks.risk * (1 - risks.risk)
    total = dot(risks.weight, information)
    centre = dot(risks.weight * information, risks.log_odds) / total
    centred = risks.log_odds - centre
    spread = dot(risks.weight * information, centred**2)
    if free and spread < 1e-12 * total:
        raise InputError(
            "Every row has the same risk, so there is no slope. Give ",
            Option("risks"),
            " that vary, or a higher ",
            Option("auc"),
            ".",
        )
    lever = centred / spread if slope else 1 / total - (centre * centred / spread if free else 0)
    scale = value or 1.0
    found = from_influence(value, (OUTCOME - risks.risk) * lever * scale, risks.joint, information)
    bend = dot(risks.weight * information * (2 * risks.risk - 1), lever * lever * lever + np.zeros_like(centred))
    return replace(
        found,
        second_order=SMALL_FIT[free] * found.variance / total,
        growth=bend * scale**3 / (2 * found.variance**2),
        model=Predictions(risks, scale),
        basis=basis_of("expected") | basis,
    )


def oe_ratio(assumed: Assumptions) -> Contribution:
    value = 1.0 if assumed.expected is None else assumed.required("expected", 0)
    if assumed.r2:
        cv = assumed.required("outcome_sd") / assumed.required("outcome_mean", 0)
        basis = NORMAL_ERRORS | basis_of("outcome_sd", "outcome_mean")
        return Contribution(value, (value * cv) ** 2 * (1 - assumed.r2), tail=Tail.HEAVY, basis=basis)
    if assumed.has_risks:
        risks, basis = assumed.calibrated_model()
    else:
        risks = binormal_risks(0.5001, assumed.required_prevalence())
        basis = basis_of(
            risks=Message(
                "the same for every row, which needs the most rows; ",
                Option("auc"),
                " or ",
                Option("risks"),
                " would lower the size",
            )
        )
    influence, model = value * (OUTCOME - risks.risk) / risks.prevalence, Predictions(risks) if value == 1 else None
    information = risks.risk * (1 - risks.risk)
    return from_influence(value, influence, risks.joint, information, model=model, basis=basis_of("expected") | basis)
