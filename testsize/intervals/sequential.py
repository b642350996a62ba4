"""Levels for looking at a test several times, so that all the looks together err no more than one would.

Lan and DeMets (1983) spend the error over the looks; their O'Brien-Fleming form keeps nearly all of it for the end.
The chance of first crossing at each look comes from Armitage, McPherson and Rowe's (1969) recursion.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri, roots_legendre

from testsize.support.arrays import Floats

MOST_LOOKS = 10
FEWEST_IN_BATCH = 2  # independent units, on average
FIRST_BATCH = 3  # times the size of the others, since a look at less would hardly ever stop
HELD_BACK = 20.0  # set by simulation: 6% false passes, not 6.7%, for the AUC of 60 unequal donors with one label each
LEAST_TAIL = 1e-12  # a confidence level could not hold a smaller one
REACH, NODES = 8.0, 128  # in standard deviations; and the points that span them


def batch_ends(units: float, looks: int) -> list[int]:
    """How many whole units there are at each look.

    >>> batch_ends(70, 5)
    [30, 40, 50, 60, 70]
    """
    steps = FIRST_BATCH + looks - 1
    return [math.ceil(units * step / steps - 1e-7) for step in range(FIRST_BATCH, steps + 1)]


def shares_of(ends: Sequence[int]) -> tuple[float, ...]:
    return tuple(end / ends[-1] for end in ends)


def tails_at(tail: float, ends: Sequence[int]) -> list[float]:
    """The one-sided level for each look, given the independent units that it has.

    A limit far out in the tail of few units misses more often than it should, since their variance is itself unsure.
    That fades as one over their number, and the looks before the last hold as much back.
    """
    *early, last = spent_tails(tail, shares_of(ends))
    return [*(each / (1 + HELD_BACK / end) for each, end in zip(early, ends, strict=False)), last]


@lru_cache(maxsize=256)
def spent_tails(tail: float, shares: tuple[float, ...]) -> tuple[float, ...]:
    """The levels that are exact for a normal estimate, given the share of the data that each look has.

    >>> [round(each, 4) for each in spent_tails(0.05, (0.5, 1.0))]
    [0.0056, 0.0482]
    """
    spent = np.diff(2 * ndtr(ndtri(tail / 2) / np.sqrt(shares)), prepend=0.0)
    paths, tails = _Paths.at_start(), []
    for share, allowed in zip(shares, spent.tolist(), strict=True):
        z = paths.boundary(share, max(allowed, LEAST_TAIL))
        paths = paths.surviving(share, z)
        tails.append(float(ndtr(-z)))
    return tuple(tails)


def first_crossings(chances: Sequence[float], shares: Sequence[float]) -> list[float]:
    """The chance that each look is the first to pass, from the chance that it would pass on its own."""
    paths, found = _Paths.at_start(), []
    for share, z in zip(shares, np.clip(-ndtri(chances), 0.1 - REACH, REACH).tolist(), strict=True):
        found.append(paths.crossing(share, z))
        paths = paths.surviving(share, z)
    return found


class _Paths(NamedTuple):
    """Where a Brownian motion may be at `share`, if it has crossed no boundary, and with what chance."""

    share: float
    places: Floats
    chances: Floats

    @classmethod
    def at_start(cls) -> "_Paths":
        return cls(0.0, np.zeros(1), np.ones(1))

    def crossing(self, share: float, z: float) -> float:
        return float(self.chances @ ndtr((self.places - z * math.sqrt(share)) / math.sqrt(share - self.share)))

    def boundary(self, share: float, chance: float) -> float:
        from scipy.optimize import brentq  # a report or a split with no looks need not load it

        return float(brentq(lambda z: self.crossing(share, z) - chance, -REACH, REACH, xtol=1e-9))

    def surviving(self, share: float, z: float) -> "_Paths":
        (nodes, weights), half, step = _quadrature(), (z + REACH) * math.sqrt(share) / 2, math.sqrt(share - self.share)
        places = z * math.sqrt(share) - half * (1 + nodes)
        density = np.exp(-(((places[:, None] - self.places) / step) ** 2) / 2) @ self.chances
        return _Paths(share, places, density * weights * half / (step * math.sqrt(2 * math.pi)))


@lru_cache(maxsize=1)
def _quadrature() -> tuple[Floats, Floats]:
    nodes, weights = roots_legendre(NODES)
    return nodes, weights
