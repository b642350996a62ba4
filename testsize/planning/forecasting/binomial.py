"""The exact power of a test on one proportion of independent rows."""

import math
from functools import lru_cache

import numpy as np
from scipy.special import betainc, gammaln, ndtri

from testsize.intervals.limits import critical
from testsize.support.arrays import Floats

MOST_TERMS = 2000


def exact_power(rate: float, share: float, rows: int, bound: float, side: int, tail: float, method: str) -> float:
    """The chance that the limit clears `bound`, summed over the random number of rows that count."""
    rate, bound = (rate, bound) if side > 0 else (1 - rate, 1 - bound)
    trials, chance = _trials(rows, share)
    return float(chance @ _passing(trials, rate, bound, tail, method))


def lasting_size(rate: float, size: int, bound: float, side: int, tail: float, method: str, power: float) -> int:
    """Power rises in a saw-tooth. This is the size, from `size` on, after which it no longer drops under `power`."""
    rate, bound = (rate, bound) if side > 0 else (1 - rate, 1 - bound)
    while True:
        tooth = 1 / min(bound, 1 - bound)  # the rows that it takes for one more error, or hit, to be allowed
        rows = np.arange(size, size + min(min(size // 2, 20 * math.isqrt(size)) + 30 + 2 * tooth, 50_000), dtype=float)
        short = np.flatnonzero(_passing(rows, rate, bound, tail, method) < power)
        if not len(short):
            return size
        size += int(short[-1]) + 1
        if short[-1] < len(rows) - 2 * tooth - 10:
            return size


@lru_cache(maxsize=8)
def _trials(rows: int, share: float) -> tuple[Floats, Floats]:
    if share == 1:
        return np.array([float(rows)]), np.ones(1)
    mean, sd = rows * share, math.sqrt(rows * share * (1 - share))
    low, high = max(math.floor(mean - 5 * sd - 2), 0), min(math.ceil(mean + 5 * sd + 4), rows)
    trials = np.arange(low, high + 1, 1 + (high - low) // MOST_TERMS, dtype=float)
    mass = trials * math.log(share / (1 - share)) - gammaln(trials + 1) - gammaln(rows - trials + 1)
    chance = np.exp(mass - mass.max())
    return trials, chance / chance.sum()


def _passing(trials: Floats, rate: float, bound: float, tail: float, method: str) -> Floats:
    """For each number of trials, the chance of enough hits."""
    z, spread = critical(tail), np.sqrt(trials * bound * (1 - bound))
    if method == "wald":  # its limit passes the bound where the hits pass Wilson's upper limit around the bound
        needed = np.floor(trials * (trials * bound + z * z / 2 + z * np.hypot(spread, z / 2)) / (trials + z * z)) + 1
    else:
        needed = np.floor(trials * bound + z * spread) + 1
    if method == "exact":
        skewed = trials * bound - ndtri(tail) * spread + (1 - 2 * bound) * (z * z - 1) / 6
        needed = np.maximum(np.floor(skewed) - 1, 1)
        while (short := _at_least(needed, trials, bound) >= tail).any():
            needed += short
    return _at_least(needed, trials, rate)


def _at_least(hits: Floats, trials: Floats, rate: float) -> Floats:
    return np.asarray(betainc(hits, np.maximum(trials - hits + 1, 1), rate) * (hits <= trials))
