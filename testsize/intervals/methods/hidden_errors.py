"""How high a rare rate could be, given that its cases may gather in clusters that were not sampled.

The clusters' rates follow a beta distribution whose mean and ICC are both unknown. The mean has Jeffreys' prior,
and its posterior is averaged over the ICC.
"""

import math

import numpy as np
from scipy.special import betainc, betaln, expit, gammaln

from testsize.arrays import Floats, Ints, effective_count
from testsize.intervals.methods.limits import critical
from testsize.metrics.unseen import unseen_share

ICC_PRIOR = (0.22, 1.0)  # a beta distribution: most weight near 0, but any ICC is possible
ICC_STEP = 0.4  # between nodes, on the logit scale
# The model fades out as cases spread over so many clusters, or become so common, that the jackknife sees enough.
FADING_CLUSTERS, FADING_RATES = (30, 60), (0.15, 0.35)
TELLING_CLUSTERS = 12  # with cases, from which small clusters can be seen to do worse than large ones
PROBES = np.array([[-1.0], [0.25], [1.5]])  # in posterior SDs; they lean to the side of the bound


def floored(limits: tuple[float, float], rate: float, size: float, tail: float) -> tuple[float, float]:
    """Few cases cannot show the ICC, so the limit facing 1/2 is no tighter than for none in a cautious `size`."""
    unseen = unseen_share(size, critical(tail))
    return (limits[0], max(limits[1], unseen)) if rate <= 0.5 else (min(limits[0], 1 - unseen), limits[1])


def widened(
    limits: tuple[float, float], rate: float, hits: Floats, trials: Floats, tail: float, rows: Floats | None = None
) -> tuple[float, float]:
    """`limits`, with the one that faces 1/2 moved out. `hits` and `trials` are counts of rows by cluster.

    Where a case adds a trial of its own, as a false positive does to precision, give all of each cluster's `rows`.
    """
    if rate > 0.5:
        high = widened((1 - limits[1], 1 - limits[0]), 1 - rate, np.maximum(trials - hits, 0), trials, tail, rows)[1]
        return min(limits[0], 1 - high), limits[1]
    start = limits[1]
    strength = _fade(effective_count(hits), *FADING_CLUSTERS) * _fade(rate, *FADING_RATES)
    if strength == 0 or start >= 1:
        return limits
    if rows is None:
        bound = _upper(start, rate, hits, trials, tail)
    else:
        others = float(trials.sum() - hits.sum()) / rows.sum()
        cases = _upper(min(others * start / (1 - start), 0.99), hits.sum() / rows.sum(), hits, rows, tail)
        bound = max(cases / (cases + others), start)
    return limits[0], start + strength * (bound - start)


def _upper(start: float, rate: float, cases: Floats, trials: Floats, tail: float) -> float:
    """The posterior's upper limit, or `start` if that is higher."""
    weights, a, b = _posterior(rate, cases[trials > 0], trials[trials > 0])
    log_norm = betaln(a, b)
    low, high, bound = start, 1.0, start
    for _ in range(60):  # Newton's method on the log of the tail, kept inside a bracket
        beyond = float(weights @ betainc(b, a, 1 - bound))
        if beyond <= tail and bound == start:
            return start
        low, high = (bound, high) if beyond > tail else (low, bound)
        density = float(weights @ np.exp((a - 1) * math.log(bound) + (b - 1) * math.log1p(-bound) - log_norm))
        step = math.log(beyond / tail) * beyond / density if beyond > 0 and density > 0 else math.inf
        if abs(step) < 3e-4 * min(bound, 1 - bound):  # the error after this step is about its square
            return bound + step
        bound = bound + step if low < bound + step < high else (low + high) / 2
    return bound


def _fade(value: float, start: float, end: float) -> float:
    return min(max((end - value) / (end - start), 0.0), 1.0)


def _posterior(rate: float, cases: Floats, trials: Floats) -> tuple[Floats, Floats, Floats]:
    """The posterior of the rate as a mixture of Beta(a, b), one for each ICC: weights, a and b."""
    icc = expit(np.arange(-math.log(trials.max()) - 3.5, 4.5, ICC_STEP))
    prior = icc ** ICC_PRIOR[0] * (1 - icc) ** ICC_PRIOR[1]
    prior[[0, -1]] /= -np.expm1(-ICC_STEP * np.array(ICC_PRIOR))  # the end nodes stand for all that lies beyond
    concentration = 1 / icc - 1
    of_cases, of_others, of_trials = (
        np.unique(counts, return_counts=True) for counts in (cases, trials - cases, trials)
    )
    log_prior = np.log(prior) - _rising(concentration, *of_trials)  # with the part of the likelihood that has no rate

    # At each ICC, match rate^a (1 - rate)^b to the likelihood at three points, then again around the result.
    size = 1 / ((1 - icc) / trials.sum() + icc / effective_count(trials))
    pooled = cases.sum() / trials.sum()
    a, b = size * pooled, size * (1 - pooled)
    for again in (True, False):
        mean = expit(np.log((a + 0.5) / (b + 0.5)) + PROBES * np.sqrt(1 / (a + 0.5) + 1 / (b + 0.5)))
        likelihood = _rising(mean * concentration, *of_cases) + _rising((1 - mean) * concentration, *of_others)
        x, y = np.log(mean), np.log1p(-mean)
        dx, dy, rise = x[1:] - x[0], y[1:] - y[0], likelihood[1:] - likelihood[0]
        determinant = dx[0] * dy[1] - dx[1] * dy[0]
        a = np.maximum((rise[0] * dy[1] - rise[1] * dy[0]) / determinant, 0)
        b = np.maximum((dx[0] * rise[1] - dx[1] * rise[0]) / determinant, 0)
        evidence = likelihood[1] - a * x[1] - b * y[1] + betaln(a + 0.5, b + 0.5) + log_prior
        kept = evidence > evidence.max() - (20 if again else 14)  # most ICCs are soon ruled out
        icc, concentration, log_prior, a, b = icc[kept], concentration[kept], log_prior[kept], a[kept], b[kept]
    weights = np.exp(evidence[kept] - evidence.max())

    # The model counts small clusters nearly as much as large ones, so its rate is scaled to the one asked for: up at
    # once, and down as far as there are clusters enough to tell the difference from chance.
    if cases.any() and (len(of_trials[0]) > 1 or abs(rate - pooled) > 1e-9 * rate):
        sizes = of_trials[0]
        discount, by_size = 1 / (1 + (sizes - 1) * icc[:, None]), np.bincount(np.searchsorted(sizes, trials), cases)
        ratio = rate * (discount * sizes * of_trials[1]).sum(axis=1) / (discount * by_size).sum(axis=1)
        a = a * np.where(ratio > 1, ratio, ratio ** min(effective_count(cases) / TELLING_CLUSTERS, 1))
    return weights / weights.sum(), a + 0.5, b + 0.5


def _rising(base: Floats, lengths: Floats, repeats: Ints) -> Floats:
    """The sum over clusters of the log rising factorial."""
    return np.asarray((gammaln(base[..., None] + lengths) * repeats).sum(axis=-1) - gammaln(base) * repeats.sum())
