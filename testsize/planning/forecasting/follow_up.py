"""A row's contribution to a metric of a time to an event, from the metric's own influence values in an ideal cohort."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtri

from testsize.inputs.outcomes import TimeToEvent
from testsize.metrics import METRICS, Metric
from testsize.metrics.estimands import statistic_of
from testsize.metrics.expected.assumptions import AUC_SLACK, RATE_SLACK, Assumptions, basis_of
from testsize.metrics.expected.cohort import Cohort, Rates
from testsize.metrics.expected.contribution import Contribution, Proportion, from_influence
from testsize.metrics.statistic import Combined, Statistic
from testsize.metrics.totals import Rate
from testsize.metrics.units import Units
from testsize.support.arrays import Floats, dot
from testsize.support.errors import InputError, UndefinedMetricError
from testsize.support.messages import Message, Option

HALF = 8192  # rows with an event, and without
SCORES = np.tile(ndtri((np.arange(HALF) + 0.5) / HALF), 2)
EFFECTS = (1e-3, 20.0)
MODEL = "a calibrated proportional hazards model with a normal linear predictor (SD {:.2f}), and constant rates"


class Followed(NamedTuple):
    censoring: float
    horizon: float | None
    competing: bool

    def in_a_call(self, column: str) -> list[str]:
        horizon = f"horizon={self.horizon:.15g}" if self.horizon else "horizon=horizon"
        return [f"follow_up={column}", horizon, *["pos_label=1, censored=0"] * self.competing]


def is_followed_up(metric: Metric, assumed: Assumptions) -> bool:
    """Whether the plan is for a time to an event."""
    given = assumed.censoring, assumed.competing, assumed.c_index, assumed.horizon
    return metric.needs_follow_up or (TimeToEvent in metric.build and given != (None,) * 4)


def contribution(metric: Metric, assumed: Assumptions) -> Contribution:
    if assumed.prevalence is None:
        raise assumed.missing(Message(Option("prevalence"), ", the risk of the event by the horizon"))
    if assumed.censoring is None:
        raise assumed.missing(
            Message(Option("censoring"), ", the share of rows whose follow-up ends before the horizon with no event")
        )
    rates = Rates.of(assumed.prevalence, assumed.competing or 0.0, assumed.censoring)
    threshold = assumed.required("threshold") if metric.takes_threshold else 0.5
    cohort = Cohort(rates, _effect(metric, assumed, rates), threshold)
    try:
        found = _measured(metric.name, cohort)
    except UndefinedMetricError as error:
        raise InputError(f"Under these assumptions, {metric.name} is undefined: ", error.message) from None
    if metric.ideal is not None:
        assumed.check_ideal(metric.ideal)
    else:
        slack = AUC_SLACK if metric.needs == "scores" else max(RATE_SLACK, 0.05 * abs(found.value) * (not found.parts))
        assumed.check_agrees(found.value, ["c_index", "auc", "prevalence", "threshold"], slack)
    used = ["expected", "prevalence", "censoring", "competing", "c_index", "auc", "horizon"]
    basis = basis_of(*used, *["threshold"] * metric.takes_threshold, cohort=MODEL.format(cohort.effect))
    basis["at_risk"] = f"{rates.at_risk:.0%} of rows"
    value = float(f"{found.value:.5g}") if metric.ideal is None else metric.ideal
    return replace(found, value=found.value if found.parts else value, model=cohort, basis=basis)


def _effect(metric: Metric, assumed: Assumptions, rates: Rates) -> float:
    """From the first figure that measures discrimination. Any others must agree with it."""
    sources = {"c_index": "uno_c" if metric.name == "uno_c" else "harrell_c", "auc": "auc"}
    if metric.needs == "scores":
        sources = {"expected": metric.name} | sources
    elif metric.ideal is None and not metric.takes_threshold:
        sources |= {"expected": metric.name}
    given = [name for name in sources if getattr(assumed, name) is not None]
    if not given:
        raise assumed.missing("expected" if metric.needs == "scores" else "c_index", "auc")
    effect = _solved(sources[given[0]], given[0], getattr(assumed, given[0]), rates)
    for name in set(given[1:]) - {"expected"}:
        assumed.check_agrees(_statistic(sources[name], Cohort(rates, effect)).estimate, given[:1], AUC_SLACK, name)
    return effect


@lru_cache(maxsize=256)
def _solved(metric: str, name: str, value: float, rates: Rates) -> float:
    def excess(log_effect: float) -> float:
        return _statistic(metric, Cohort(rates, float(np.exp(log_effect)))).estimate - value

    ends = np.log(EFFECTS)
    low, high = sorted(excess(end) + value for end in ends)
    if not low <= value <= high:
        raise InputError(
            f"With this risk, a calibrated model's {METRICS[metric].title} runs from {low:.3g} to {high:.3g}, so ",
            Option(name),
            f" cannot be {value:g}. Correct it, or plan from a pilot.",
        )
    return float(np.exp(brentq(excess, *ends, xtol=1e-6)))


@lru_cache(maxsize=8)
def _weights(prevalence: float) -> Floats:
    return np.repeat([2 * (1 - prevalence), 2 * prevalence], HALF)


def _statistic(metric: str, cohort: Cohort) -> Statistic:
    sample = replace(cohort.sample(SCORES, SCORES), weight=_weights(cohort.prevalence))
    return statistic_of(METRICS[metric], sample, Units(2 * HALF))


@lru_cache(maxsize=256)
def _measured(metric: str, cohort: Cohort) -> Contribution:
    statistic, weight = _statistic(metric, cohort), _weights(cohort.prevalence)
    shares = (weight / weight.sum()).reshape(2, HALF)
    influence, information = (each.reshape(2, HALF) / shares for each in (statistic.influence(), statistic.information))
    found = from_influence(
        statistic.estimate, influence, shares, information, tail=statistic.tail, range=statistic.range
    )
    parts = statistic.parts if isinstance(statistic, Combined) else [statistic]
    if not all(isinstance(part, Rate) for part in parts):
        return found
    if not all(0 < part.estimate < 1 for part in parts):
        raise UndefinedMetricError(
            "the threshold calls nearly all the rows of a class alike. Make ", Option("threshold"), " less extreme."
        )
    # A rate is among a share of the rows, which unequal censoring weights make smaller.
    held = [part.information for part in parts]
    kish = [float(own.sum()) ** 2 / dot(own, own / shares.ravel()) for own in held]
    rates = tuple(Proportion(part.estimate, min(share, 1.0)) for part, share in zip(parts, kish, strict=True))
    return replace(found, parts=rates, combine=getattr(statistic, "combine", float))
