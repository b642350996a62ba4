"""The planning variance of a metric of calls, where the threshold will be chosen for a sensitivity or specificity."""

import math

import numpy as np
from scipy.special import logit, ndtr, ndtri

from testsize.inputs.outcomes.operating import OperatingPoint
from testsize.metrics import cells
from testsize.metrics.expected.assumptions import BINORMAL, RATE_SLACK, Assumptions, Basis, basis_of
from testsize.metrics.expected.contribution import Contribution, Predictions, from_influence, slopes
from testsize.metrics.expected.risks import Risks, binormal_risks
from testsize.support.errors import InputError
from testsize.support.messages import Option


def contribution(assumed: Assumptions, point: OperatingPoint) -> Contribution:
    """The other rate is free. It varies as a proportion does, and with the threshold (Linnet 1987)."""
    metric, own = assumed.metric, int(point.of_events)
    if metric in (point.rate, "net_benefit"):
        raise InputError(
            f"{metric} cannot be planned at a stated {point.rate}. Plan another metric, or give ",
            Option("threshold"),
            ".",
        )
    risks, basis = _model(assumed, point)
    # The stated rate counts the events above the threshold, or the non-events below it.
    log_odds = float(np.interp(1 - point.level if own else point.level, risks.below[own], risks.log_odds))
    below = float(np.interp(log_odds, risks.log_odds, risks.below[1 - own]))
    free, prevalence = below if own else 1 - below, risks.prevalence
    if not 1e-9 < free < 1 - 1e-9:
        raise InputError(
            f"At that {point.rate}, the other class is all called alike. Make ", point.option, " less extreme."
        )
    # A calibrated model's likelihood ratio, which is the ROC curve's slope, is its odds over the prevalence's.
    trade_off = math.exp((-1 if own else 1) * (log_odds - logit(prevalence)))

    def value(free: float, prevalence: float) -> float:
        rates = (point.level, free) if own else (free, point.level)
        return float(getattr(cells, metric)(*cells.shares(*rates, prevalence))) if hasattr(cells, metric) else free

    by_free, by_prevalence = slopes(value, [free, prevalence])
    assumed.check_agrees(value(free, prevalence), ["auc", "risks", f"at_{point.rate}"], RATE_SLACK)
    # A line for each class, with its rows that are called wrongly and rightly.
    rates, weights = (
        np.array([[free], [point.level]])[:: 1 if own else -1],
        np.array([[1], [trade_off]])[:: 1 if own else -1],
    )
    classes, right = np.array([[1 - prevalence], [prevalence]]), np.array([0, 1])
    influence = by_free * weights * (right - rates) / classes + by_prevalence * right[:, None]
    shares, basis = classes * np.where(right, rates, 1 - rates), basis | basis_of("expected", f"at_{point.rate}")
    information, model = classes[::-1] / classes, Predictions(risks, point=point)
    return from_influence(
        value(free, prevalence),
        influence,
        shares,
        information,
        model=model,
        basis=basis,
        near_threshold=share_near(point, prevalence),
    )


def share_near(point: OperatingPoint, prevalence: float) -> float:
    """The share of all rows that in effect settle the threshold."""
    return (prevalence if point.of_events else 1 - prevalence) * point.level * (1 - point.level)


def _model(assumed: Assumptions, point: OperatingPoint) -> tuple[Risks, Basis]:
    if assumed.has_risks or assumed.expected is None or hasattr(cells, assumed.metric):
        return assumed.calibrated_model()
    auc = float(ndtr((ndtri(assumed.required("expected", 0, 1)) + ndtri(point.level)) / math.sqrt(2)))
    if not 0.5 < auc < 1:
        raise InputError(
            f"A {assumed.metric} of {assumed.expected:g} at a {point.rate} of {point.level:g} is no better than "
            "chance, or perfect. Correct one of them."
        )
    return binormal_risks(auc, assumed.required_prevalence()), basis_of(risks=f"{BINORMAL} (AUC {auc:.3f})")
