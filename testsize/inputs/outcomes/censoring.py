"""Inverse probability of censoring weights, by Efron's (1967) redistribution to the right, and their influence."""

import numpy as np

from testsize.inputs.sums import totals_by
from testsize.support.arrays import Flags, Floats, Ints, run_numbers

FEWEST_HEIRS = 5  # rows of its own group that must outlast a censored row; with fewer, all groups share its weight


class Redistribution:
    """Each censored row hands its weight to the later rows of its group, in proportion to their own.

    That multiplies a weight by one over the Kaplan-Meier chance of staying uncensored. `order` sorts the rows by group
    and then by time. A censored row with fewer than `fewest` later rows keeps its weight.
    """

    def __init__(self, order: Ints, censored: Flags, weight: Floats, group: Ints | None, fewest: int) -> None:
        # Neighbours of one kind share a factor, so the sums run over runs of them.
        kind = censored.take(order) if group is None else (2 * group + censored).take(order)
        starts = np.flatnonzero(np.r_[True, kind[1:] != kind[:-1]])
        rows = np.diff(starts, append=len(order))
        self._run = np.empty(len(order), dtype=np.int64)
        self._run[order] = run_numbers(starts, len(order))
        of_run = kind[starts] // 2
        self._first, self._last = np.searchsorted(of_run, of_run), np.searchsorted(of_run, of_run, "right") - 1

        self._weight, self._gives = weight, (kind[starts] % 2 == 1) & (self._later(rows * 1.0) >= fewest)
        mass = self._by_run(weight)
        heirs = np.where(self._gives, self._later(mass), np.inf)
        self._growth, self._at_risk = mass / heirs, mass + heirs
        self.weight = weight * (np.exp(self._earlier(np.log1p(self._growth))) * ~self._gives).take(self._run)

    def _by_run(self, values: Floats) -> Floats:
        return totals_by(values, self._run, len(self._first))

    def _earlier(self, values: Floats) -> Floats:
        sums = np.zeros(len(values))
        np.cumsum(values[:-1], out=sums[1:])
        return sums if self._first[-1] == 0 else sums - sums[self._first]

    def _later(self, values: Floats) -> Floats:
        sums = np.zeros(len(values))
        np.cumsum(values[:0:-1], out=sums[-2::-1])
        return sums if self._first[-1] == 0 else sums - sums[self._last]

    def through_factors(self, influence: Floats) -> Floats:
        """Each row's effect through the others' factors, given each row's effect through its final weight."""
        of_heirs = self._later(self._by_run(influence))
        of_heirs /= self._at_risk
        of_heirs -= self._earlier(of_heirs * self._growth)
        found: Floats = of_heirs.take(self._run)
        found *= self._weight
        return found


class CensoringWeights:
    """Weights are handed on within each group, and then what is left of them over all rows."""

    def __init__(self, order: Ints, censored: Flags, weight: Floats, group: Ints | None) -> None:
        self._stages = []
        if group is not None:
            by_group = order[np.argsort(group.take(order).astype(np.min_scalar_type(group.max())), kind="stable")]
            self._stages.append(Redistribution(by_group, censored, weight, group, FEWEST_HEIRS))
            weight = self._stages[0].weight
        self.shared: Flags = censored & (weight > 0)  # the censored rows whose weight went to all groups
        self._stages.append(Redistribution(order, censored, weight, None, 1))
        self.weight = self._stages[-1].weight

    def influence(self, direct: Floats) -> Floats:
        """What each row adds to a statistic's influence value because the weights are estimated.

        `direct` holds the statistic's derivatives with respect to the logs of the final weights.
        """
        added = self._stages[-1].through_factors(direct)
        return added + self._stages[0].through_factors(direct + added) if len(self._stages) > 1 else added
