"""Random-effects models of sites' own values: where the next site's value will lie."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from testsize.intervals.limits import critical
from testsize.intervals.sites.scales import from_scale, scale_name, scale_slope, to_scale
from testsize.intervals.summary import Pair
from testsize.support.arrays import Floats

# The between-site SD has a half-Cauchy prior with this median, on the logit or log scale. A metric on its own scale
# takes the same share of one row's SD, which frees the prior from the metric's units.
PRIOR_SD = 1.1
SD_NODES = np.exp(np.linspace(math.log(1e-3), math.log(300), 120))  # in multiples of that median
POOLED_DF = 50  # a site's own variance counts as much as the pooled one when it has this many degrees of freedom


@dataclass(frozen=True)
class Prediction:
    """`between_sd` is on the scale that the metric's range sets; the rest is on the metric's own."""

    centre: float
    limits: Pair
    between_sd: float


@dataclass(frozen=True)
class SiteValues:
    """What is known of each site."""

    values: Floats
    variances: Floats
    dfs: Floats  # of those variances; 0 where a site has none
    sizes: Floats  # to which precision is roughly proportional
    weights: Floats  # in the average: 1, or less for a site too small to have a steady value
    bounds: Pair
    steps: tuple[str, ...]  # what was done to the values, as record.py names it


def averaged_over_spread(sites: SiteValues, prior_unit: float, tail: float) -> Prediction:
    """The predictive interval, averaged over the posterior of the between-site SD.

    A small site's value may lie on a bound, and its variance moves with its value. So each site enters the scale by a
    tangent at its shrunken value, with a variance that is mostly pooled over sites (penalised quasi-likelihood).
    """
    bounds, scale = sites.bounds, scale_name(sites.bounds)
    start, least, most = _start_and_reach(sites)
    shrunken, sd = np.full(len(sites.values), start), SD_NODES * PRIOR_SD * prior_unit
    for _ in range(1 if scale == "identity" else 12):
        at = np.array([from_scale(value, bounds) for value in shrunken])
        slope = np.array([scale_slope(value, bounds) for value in at])
        working = shrunken + slope * (sites.values - at)
        # Variance goes as p (1 - p) between two bounds, and as the square of the distance from one.
        shape = (slope if scale == "logit" else 1.0) / sites.sizes
        own = sites.variances * slope**2 / shape
        if (sites.dfs * own).any():
            pooled = float(np.average(own, weights=sites.dfs))
        else:  # no site varies within itself, so a binomial variance is all there is to go by
            pooled = bounds[1] - bounds[0] if scale == "logit" else 0.0
        within = shape * (sites.dfs * own + POOLED_DF * pooled) / (sites.dfs + POOLED_DF)
        weights, means, mean_variances = _posterior(working, within, sd, SD_NODES / (1 + SD_NODES**2))
        reliability = (weights[:, None] * sd[:, None] ** 2 / (sd[:, None] ** 2 + within)).sum(axis=0)
        centre = float(weights @ means)
        shrunken = np.clip(shrunken + np.clip(centre + reliability * (working - centre) - shrunken, -1, 1), least, most)
    spreads = np.sqrt(sd**2 + mean_variances)
    low, median, high = (
        from_scale(_quantile(weights, means, spreads, share), bounds) for share in (tail, 0.5, 1 - tail)
    )
    return Prediction(median, (low, high), float(np.interp(0.5, np.cumsum(weights) - weights / 2, sd)))


def _start_and_reach(sites: SiteValues) -> tuple[float, float, float]:
    """The pooled value on the scale, and how far tangents may go: to half a row of all the data from a bound."""
    (low, high), mean = sites.bounds, float(np.average(sites.values, weights=sites.sizes))
    if scale_name(sites.bounds) == "identity":
        return mean, low, high
    unit = high - low if math.isfinite(high - low) else min(abs(mean - low), abs(high - mean)) or 1.0
    room = unit * 0.5 / (sites.sizes.sum() + 1)
    least, most = (to_scale(end, sites.bounds) if math.isfinite(end) else end for end in (low + room, high - room))
    return to_scale(min(max(mean, low + room), high - room), sites.bounds), least, most


def _posterior(values: Floats, within: Floats, sd: Floats, prior: Floats) -> tuple[Floats, Floats, Floats]:
    """For each between-site SD: its posterior weight, and the mean over sites with that mean's variance."""
    restricted, means, mean_variances = _restricted_likelihood(values, within, sd**2)
    weights = prior * np.exp(restricted - restricted.max())
    return weights / weights.sum(), means, mean_variances


def _restricted_likelihood(values: Floats, within: Floats, between: Floats) -> tuple[Floats, Floats, Floats]:
    precision = 1 / (between[:, None] + within)
    total = precision.sum(axis=1)
    means = (precision * values).sum(axis=1) / total
    misfit = (precision * (values - means[:, None]) ** 2).sum(axis=1)
    return (np.log(precision).sum(axis=1) - np.log(total) - misfit) / 2, means, 1 / total


def _quantile(weights: Floats, means: Floats, spreads: Floats, share: float) -> float:
    from scipy.optimize import brentq

    ends, room = means - critical(share) * spreads, spreads.min()
    bracket = ends.min() - room, ends.max() + room
    return float(
        brentq(lambda x: weights @ ndtr((x - means) / spreads) - share, *bracket, xtol=1e-10 * room, maxiter=500)
    )


@dataclass(frozen=True)
class Reml:
    """On the scale of the values that were pooled."""

    mean: float
    se: float  # Hartung and Knapp's, not truncated
    between_variance: float
    i_squared: float


def reml(values: Floats, within: Floats) -> Reml:
    """The usual random-effects meta-analysis, as metafor's rma(method="REML", test="knha") fits it."""
    from scipy.optimize import minimize_scalar

    typical = float(np.median(within))
    grid = np.r_[0, typical * np.geomspace(1e-6, 1e8, 300)]
    best = int(_restricted_likelihood(values, within, grid)[0].argmax())
    between = 0.0
    if best:
        between = minimize_scalar(
            lambda variance: -_restricted_likelihood(values, within, np.array([variance]))[0][0],
            bounds=(grid[best - 1], grid[min(best + 1, len(grid) - 1)]),
            method="bounded",
            options={"xatol": 1e-12 * typical},
        ).x
    precision, fixed = 1 / (between + within), 1 / within
    mean = float(np.average(values, weights=precision))
    se = math.sqrt(np.average((values - mean) ** 2, weights=precision) / (len(values) - 1))
    usual = (len(values) - 1) * fixed.sum() / (fixed.sum() ** 2 - (fixed**2).sum())
    return Reml(mean, se, float(between), float(between / (between + usual)))
