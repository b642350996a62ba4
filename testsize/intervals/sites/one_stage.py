"""Logistic calibration over sites that are too small to fit alone, from one model of all the sites' rows."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from testsize.inputs.outcomes import Binary
from testsize.support.arrays import Floats, log_odds


def one_step_values(samples: Sequence[Binary], slope: bool) -> tuple[Floats, Floats]:
    """Each site's value after one scoring step from the common one, and its information, which may be 0.

    The model has a common slope and an intercept for each site; or, for the intercept, a slope of 1. Weighted by their
    information, the values average to its estimate. Unlike a small site's own fit, they are finite and hardly biased.
    """
    count, sizes = len(samples), np.array([len(sample) for sample in samples])
    site = np.repeat(np.arange(count), sizes)
    y, risk, weight = (np.concatenate([getattr(each, name) for each in samples]) for name in ("y", "risk", "weights"))
    certain = (risk == 0) | (risk == 1)
    x, weight = log_odds(np.where(certain, 0.5, risk)), weight * ~certain

    def total(values: Floats) -> Floats:
        return np.add.reduceat(weight * values, sizes.cumsum() - sizes)

    if slope:  # a site with one class says nothing of the slope
        weight = weight * (total(y) * total(~y) > 0)[site]
    common, intercepts = float(slope), np.zeros(count)
    for _ in range(100):
        fitted = expit(intercepts[site] + common * x if slope else common + x)
        variance, residual = fitted * (1 - fitted), y - fitted
        information, score = total(variance), total(residual)
        shifts = np.zeros(count)
        if slope:
            mass = np.maximum(information, 1e-300)
            centres, shifts = total(variance * x) / mass, score / mass
            centred = x - centres[site]
            # The second term is that of the modified profile likelihood, which undoes the bias of fitting intercepts.
            score = total(residual * centred) + total(variance * (1 - 2 * fitted) * centred) / (2 * mass)
            information = total(variance * centred**2)
        information[information < 1e-9] = 0
        if not information.any():
            break
        step = float(np.clip(score.sum() / information.sum(), -1, 1))
        if max(abs(step), abs(shifts).max()) < 1e-8:
            return common + score / np.where(information > 0, information, np.inf), information
        common += step
        if slope:
            intercepts += np.clip(shifts, -1, 1) - step * centres
    return np.zeros(count), np.zeros(count)  # even the common value is infinite
