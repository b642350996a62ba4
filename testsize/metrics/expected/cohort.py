"""A cohort that is followed to a horizon of 1, and a calibrated model of its risks.

In the cohort as a whole, the event, competing events and censoring each come at a constant rate. The model's linear
predictor is normal, and acts on the event through proportional hazards (Fine and Gray's, if events compete). So two
models can share one cohort's outcomes.
"""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from testsize.inputs.outcomes import TimeToEvent
from testsize.inputs.outcomes.history import CENSORED, COMPETING, EVENT, History
from testsize.support.arrays import Floats
from testsize.support.errors import InputError
from testsize.support.messages import Option

LEAST_AT_RISK = 0.01
NEAR_CERTAIN = 2.7  # log hazards above it are squeezed, so that their risks do not all round to 1
# Multiples of these, less their whole parts, fill a cube far more evenly than random numbers do.
LATTICE = np.array([[(1 + math.sqrt(5)) / 2], [math.sqrt(2)], [math.sqrt(3)]])
PREDICTORS, SCORES = np.linspace(-6, 6, 481), np.linspace(-4.5, 4.5, 37)


class Rates(NamedTuple):
    event: float
    competing: float
    censoring: float

    @classmethod
    def of(cls, risk: float, competing: float, censored: float) -> Rates:
        """From the two risks by the horizon, and the share of rows that are censored before it."""
        from scipy.optimize import brentq

        if risk + competing >= 1:
            raise InputError(
                Option("prevalence"),
                " and ",
                Option("competing"),
                " are both risks by the horizon, so they must add up to under 1.",
            )
        ending = -math.log1p(-risk - competing)
        most = -math.log(LEAST_AT_RISK) - ending

        def excess(rate: float) -> float:
            return -math.expm1(-ending - rate) * rate / (ending + rate) - censored

        if most <= 0 or excess(most) < 0:
            raise InputError(
                "With these risks and ",
                Option("censoring"),
                f", under {LEAST_AT_RISK:.0%} of rows would be left at risk at the horizon. Plan for an earlier "
                "horizon, or for longer follow-up.",
            )
        return cls(ending * risk / (risk + competing), ending * competing / (risk + competing), brentq(excess, 0, most))

    @property
    def at_risk(self) -> float:
        return math.exp(-sum(self))

    def risk_by(self, time: Floats | float) -> Floats:
        ending = self.event + self.competing
        return np.asarray(-np.expm1(-ending * time) * self.event / ending)


class Cohort(NamedTuple):
    rates: Rates
    effect: float  # the SD of the linear predictor
    threshold: float = 0.5

    @property
    def prevalence(self) -> float:
        """The share of rows whose event is seen."""
        return (1 - self.rates.at_risk) * self.rates.event / sum(self.rates)

    def sample(self, z: Floats, anchor: Floats) -> TimeToEvent:
        """Half of the rows have no event, and the rest have one.

        Within each half, `z` and `anchor` hold evenly spaced normal quantiles. `anchor` settles a row's outcome, and
        `z` its prediction given that.
        """
        from scipy.ndimage import map_coordinates

        half = len(z) // 2
        history, quantile = _outcomes(self.rates, half)
        rows = (ndtr(anchor) * half).astype(np.int64) + np.repeat([0, half], half)
        if not np.array_equal(rows, np.arange(len(z))):
            history, quantile = history[rows], quantile[rows]
        # On a grid of log cumulative baseline hazards: the cohort's risk, and the predictors of rows that fail there.
        baseline = np.linspace(-6 * self.effect - 18, 6 * self.effect + 3, 161)
        log_hazard = np.minimum(baseline[:, None] + self.effect * PREDICTORS, 6.0)
        hazard, prior = np.exp(log_hazard), np.exp(-(PREDICTORS**2) / 2)
        risks = ndtri((-np.expm1(-hazard) @ prior / prior.sum()).clip(1e-300, 1 - 1e-12))
        density = prior * np.exp(log_hazard - hazard)
        below = (density.cumsum(axis=1) - density / 2) / density.sum(axis=1, keepdims=True)
        table = np.array([np.interp(ndtr(SCORES), own, PREDICTORS) for own in below])
        places = [np.interp(values, grid, np.arange(len(grid))) for values, grid in ((quantile, risks), (z, SCORES))]
        at_horizon = np.interp(ndtri(self.rates.risk_by(1.0)), risks, baseline)
        own = at_horizon + self.effect * map_coordinates(table, places, order=1)
        pred = -np.expm1(-np.exp(np.minimum(own, NEAR_CERTAIN + (own - NEAR_CERTAIN) / 500)))
        y = history.fate == EVENT
        return TimeToEvent(y, pred, "probabilities", threshold=self.threshold, history=history)


@lru_cache(maxsize=8)
def _outcomes(rates: Rates, half: int) -> tuple[History, Floats]:
    """With the normal quantile at which each row's event, seen or not, stands among the cohort's."""
    when, which, later = ((np.arange(half) + 0.5) * LATTICE) % 1
    total, others, risk = sum(rates), rates.competing + rates.censoring, float(rates.risk_by(1.0))
    event_time = -np.log1p(-when * (1 - rates.at_risk)) / total
    # The share of all rows that leave in another way before this one does, as a share of those that ever would.
    leaving = when * (1 - Cohort(rates, 0).prevalence) * total / (others or 1e-300)
    time = np.minimum(-np.log1p(-np.minimum(leaving, 1 - rates.at_risk / 2)) / total, 1.0)
    status = np.where((time < 1) & (which * others < rates.competing), COMPETING, CENSORED)
    # A censored row could still have its event before the horizon.
    unseen = (status == CENSORED) * (risk - rates.risk_by(time)) * np.exp((rates.event + rates.competing) * time)
    level = np.where(
        later < unseen,
        risk - later / np.maximum(unseen, 1e-300) * (risk - rates.risk_by(time)),
        risk + (1 - risk) * (later - unseen) / (1 - unseen),
    )
    history = History.of(1.0, np.r_[time, event_time], np.r_[status, np.full(half, EVENT)])
    return history, ndtri(np.r_[level, rates.risk_by(event_time)])
