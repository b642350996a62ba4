"""The distribution of a simulated quantity, from few studies with intervals and many with covariates alone.

This is the difference estimator of a distribution function, with the covariates as control variates.
A quantile from 150 intervals is then typically off by one point, in place of three.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, ndtr, ndtri

from testsize.intervals.limits import margin_of
from testsize.support.arrays import Floats

DEVIATES = np.linspace(-2, 2, 21)  # the normal deviates at which quantiles are kept
SMOOTHING = np.linspace(-0.3, 0.3, 7)  # each is a mean over these neighbours, with triangular weights
THRESHOLDS = np.linspace(-3, 3, 31)


class Distribution(NamedTuple):
    quantiles: Floats  # at DEVIATES, among the studies that have an interval
    defined: float  # their share

    @property
    def median(self) -> float:
        return float(self.quantiles[len(DEVIATES) // 2])

    def below(self, value: float) -> float:
        """The chance of an interval with less than this. Beyond the kept quantiles, the tails are normal."""
        low, high = self.quantiles[[0, -1]]
        beyond = (value - min(max(value, low), high)) * np.ptp(DEVIATES) / max(high - low, 1e-300)
        return self.defined * float(ndtr(np.interp(value, self.quantiles, DEVIATES) + beyond))


def distribution(values: Floats, totals: Floats, covariates: Floats) -> Distribution | None:
    """`values` are the first studies', and infinite without an interval. The `totals` have a true mean of 0."""
    count, ordered, defined = len(values), np.sort(values), int(np.isfinite(values).sum())
    if defined < count / 10:
        return None
    # Predict each study's normal score, and so its chance of lying under each threshold.
    scores = ndtri((ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")) / (2 * count))
    varying = covariates[:, covariates.std(axis=0) > 1e-9 * abs(covariates).max(axis=0)]
    design = np.c_[np.ones(len(varying)), ((varying - varying.mean(axis=0)) / varying.std(axis=0)).clip(-4, 4)]
    known = design[:count]
    fitted = design @ np.linalg.solve(known.T @ known + 0.01 * np.eye(known.shape[1]), known.T @ scores)
    chances = expit(1.7 * (THRESHOLDS - fitted[:, None]) / max(float(np.std(scores - fitted[:count])), 0.05))
    # How much too often, or too seldom, the first studies lie under each threshold.
    everywhere = np.linalg.lstsq(np.c_[np.ones(len(totals)), totals / abs(totals).max()], chances, rcond=None)[0][0]
    excess = chances[:count].mean(axis=0) - everywhere
    levels = np.append((np.arange(defined) + 0.5) / count, defined / count)
    levels = np.maximum.accumulate(levels - np.interp(ndtri(levels), THRESHOLDS, excess, 0, 0)).clip(0, 1)
    quantiles = np.interp(levels[-1] * ndtr(DEVIATES[:, None] + SMOOTHING), levels[:-1], ordered[:defined])
    return Distribution(np.average(quantiles, axis=1, weights=SMOOTHING[-1] + 0.1 - abs(SMOOTHING)), float(levels[-1]))


def margins_of(found: Floats, side: int) -> Floats:
    """A study without an interval has an infinite margin."""
    value, low, high = found.T
    margins = margin_of(value, low, high, side)
    return np.where(np.isnan(margins), np.inf, margins)
