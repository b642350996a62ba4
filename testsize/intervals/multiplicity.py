"""The level at which each of many differences must be tested, so that all the conclusions hold together."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from testsize.support.arrays import Floats

DRAWS = 20_000  # from a fixed seed; they set a 5% level to within 0.15 points (one standard error)


def holm(p_values: Floats) -> Floats:
    """Holm's adjusted p-values. statsmodels collects garbage in its version, which takes a tenth of a second."""
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(p_values), 0, -1))
    return np.minimum(adjusted, 1.0)


class Bonferroni:
    """Holds however the tests depend on each other."""

    def __init__(self, tests: int) -> None:
        self.tests = max(tests, 1)

    def level_for(self, alpha: float) -> float:
        """The p-value under which one test rejects, when any may be wrong with chance `alpha`."""
        return alpha / self.tests

    def adjusted(self, p_values: Floats) -> Floats:
        return np.minimum(p_values * self.tests, 1.0)


class LargestDifference(Bonferroni):
    """From the distribution of the largest standardised difference among all pairs, as Tukey's range is for equal ones.

    It is found by turning the models' influence values in random directions (Langsrud 2005), which keeps their
    correlations and, unlike normal draws, allows for each pair's variance being estimated. A difference is then a
    cosine, whose p-value is that of a t test. The models come best first, and the pairs as `combinations` gives them.
    """

    def __init__(self, deviations: Floats) -> None:
        models, units = deviations.shape
        super().__init__(models * (models - 1) // 2)
        self.df = max(units - 2, 1)  # one less than the dimensions that centred values span
        places, self.shifts = _rotated(deviations, self.df + 1)
        apart = np.array([np.linalg.norm(places - place, axis=1) for place in places])
        self.scales = np.divide(1, apart, out=np.zeros_like(apart), where=apart > 1e-4).astype(np.float32)
        self.forwards, self.backwards = np.zeros((2, DRAWS), dtype=np.float32)
        for first in range(models - 1):
            cosines = self.shifts[first] - self.shifts[first + 1 :]
            cosines *= self.scales[first, first + 1 :, None]
            self.forwards = np.maximum(self.forwards, cosines.max(axis=0))
            self.backwards = np.maximum(self.backwards, -cosines.min(axis=0))

    def level_for(self, alpha: float) -> float:
        allowed = math.ceil(alpha * (DRAWS + 1)) - 2  # draws that may be as extreme as a test that rejects
        cosine = float(np.sort(np.maximum(self.forwards, self.backwards))[::-1][allowed]) if allowed >= 0 else 1.0
        simulated = 2 * float(stdtr(self.df, -cosine * math.sqrt(self.df / max(1 - cosine**2, 1e-300))))
        return min(max(simulated, super().level_for(alpha)), alpha)

    def adjusted(self, p_values: Floats) -> Floats:
        """Step down (Romano and Wolf 2005). A lead that is shown leaves the family, and its reverse stays in."""
        known = np.nan_to_num(p_values, nan=1.0)
        order, t = np.argsort(known, kind="stable"), stdtrit(self.df, np.maximum(known, 1e-50) / 2)
        cosines, (firsts, seconds) = (
            (abs(t) / np.hypot(t, math.sqrt(self.df))).tolist(),
            np.triu_indices(len(self.shifts), 1),
        )
        largest, as_extreme = self.backwards.copy(), np.empty(self.tests)
        for pair in order[::-1]:
            own = self.shifts[firsts[pair]] - self.shifts[seconds[pair]]
            own *= self.scales[firsts[pair], seconds[pair]]
            as_extreme[pair] = np.count_nonzero(np.maximum(largest, own, out=largest) >= cosines[pair])
        holm = known[order] * (self.tests - np.arange(self.tests) / 2)
        adjusted = np.empty(self.tests)
        adjusted[order] = np.maximum.accumulate(np.minimum((as_extreme[order] + 1) / (DRAWS + 1), holm))
        return np.maximum(adjusted, p_values)


def _rotated(deviations: Floats, dimensions: int) -> tuple[Floats, NDArray[np.float32]]:
    """The models as points, as far apart as their differences' errors; and where they lie along random directions."""
    centred = deviations - deviations.mean(axis=0)  # what all the models share is no part of any difference
    centred -= centred.mean(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(centred @ centred.T)
    kept = np.flatnonzero(variances >= 1e-12 * variances[-1])[-dimensions:]
    places = axes[:, kept] * np.sqrt(variances[kept] / (variances[-1] or 1.0))
    random = np.random.default_rng(0)
    # Drawn for each model and then projected, so that the signs and order of the axes change nothing.
    normal = axes[:, kept].T @ random.standard_normal((len(axes), DRAWS))
    rest = random.chisquare(dimensions - len(kept), DRAWS) if dimensions > len(kept) else 0.0
    return places, (places @ normal / np.sqrt((normal**2).sum(axis=0) + rest)).astype(np.float32)
