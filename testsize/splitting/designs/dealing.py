"""Whole units dealt into folds at random, with the rows as even as scikit-learn's GroupKFold makes them.

GroupKFold gives each unit, largest first, to the fold with the fewest rows. Its smallest and largest fold bound ours.
Within those bounds, units are exchanged between folds until the strata are balanced too.
"""

import heapq
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from testsize.splitting.designs.search import FAILURE, Problem
from testsize.support.arrays import Floats, Ints

Bounds = tuple[float, float]  # on a fold's rows

SLACK = 0.02  # of an equal share: how far rows may give way to balance a stratum, or to let repeats differ
WELL_BALANCED = 0.05  # of a stratum's equal share
ATTEMPTS, ROUNDS, BATCH = 3, 12, 48
MOST_PARTNERS = 6  # with more folds than this, a round tries only some of the pairs


@dataclass(frozen=True)
class Dealer:
    problem: Problem
    count: int
    random: np.random.Generator

    def deal(self, *, varied: bool = False) -> Ints:
        """Each unit's fold. With `varied`, as for repeats, a random deal is worth some `SLACK` too."""
        deals = []
        for _ in range(ATTEMPTS):
            deals.append(self._improved(self._drawn(), self._bounds))
            if self._is_good(deals[-1], self._bounds):
                return deals[-1]
        if not varied:
            deals.append(self._improved(self._largest_first, self._bounds))
            if self._is_good(deals[-1], self._bounds):
                return deals[-1]
        deals = [self._improved(folds, self._loose_bounds) for folds in deals]
        even = [folds for folds in deals if self.is_even(self._sums(folds)[:, 0])]
        if not even:
            return self._improved(self._largest_first, self._loose_bounds)
        return min(even, key=lambda folds: round(self._cost(self._sums(folds)).sum(), 10))

    def is_even(self, rows: Floats | Ints) -> bool:
        """Whether folds with so many rows are as even as GroupKFold's, or within `SLACK` of equal."""
        return not _beyond(rows, self._loose_bounds).any()

    @cached_property
    def _shares(self) -> Floats:
        return self.problem.totals / self.count

    @cached_property
    def _largest_first(self) -> Ints:
        rows = self.problem.rows
        order = np.lexsort([self.random.random(len(rows)), -rows])
        folds, loads = np.empty(len(rows), dtype=np.int64), [(0.0, fold) for fold in range(self.count)]
        if rows.min() == rows.max():
            folds[order] = np.arange(len(rows)) % self.count
            return folds
        for unit, size in zip(order.tolist(), rows[order].tolist(), strict=True):
            load, folds[unit] = loads[0]
            heapq.heapreplace(loads, (load + size, loads[0][1]))
        return folds

    @cached_property
    def _bounds(self) -> Bounds:
        rows = np.bincount(self._largest_first, self.problem.rows)
        return rows.min(), rows.max()

    @cached_property
    def _loose_bounds(self) -> Bounds:
        equal = self._shares[0]
        return min(self._bounds[0], equal * (1 - SLACK)), max(self._bounds[1], equal * (1 + SLACK))

    def _drawn(self) -> Ints:
        """Units that are alike go to different folds."""
        order = self.random.permutation(len(self.problem.rows))
        order = order[np.argsort(self.problem.profile[order], kind="stable")]
        hands = np.tile(np.arange(self.count), (-(-len(order) // self.count), 1))
        folds = np.empty(len(order), dtype=np.int64)
        folds[order] = self.random.permuted(hands, axis=1).ravel()[: len(order)]
        return folds

    def _sums(self, folds: Ints) -> Floats:
        return np.array([self.problem.sums(folds == fold) for fold in range(self.count)])

    def _cost(self, sums: Floats) -> Floats:
        """The imbalance of folds that hold these sums, which run along the last axis."""
        errors, needed = (sums - self._shares) * self.problem.weights, self.problem.needed
        return np.asarray((errors * errors).sum(axis=-1) + FAILURE * (sums[..., needed] == 0).sum(axis=-1))

    def _is_good(self, folds: Ints, bounds: Bounds) -> bool:
        sums = self._sums(folds)
        misses = (abs(sums - self._shares) >= np.maximum(WELL_BALANCED * self._shares, 1)) & (self.problem.weights > 0)
        return not (misses[:, 1:].any() or _beyond(sums[:, 0], bounds).any())

    def _improved(self, folds: Ints, bounds: Bounds) -> Ints:
        """After rounds of exchanges between pairs of folds, which stop once the deal is good enough to stay random."""
        folds, pairs = folds.copy(), np.array(list(combinations(range(self.count), 2)))
        for _ in range(ROUNDS):
            if self._is_good(folds, bounds):
                break
            sums, tried = self._sums(folds), self.random.permutation(pairs)[: MOST_PARTNERS * self.count // 2]
            if not sum(self._exchange(folds, sums, pair, bounds) for pair in tried):
                break
        return folds

    def _exchange(self, folds: Ints, sums: Floats, pair: Ints, bounds: Bounds) -> bool:
        """Swap two units of a pair of folds, or move one, if that helps. Updates in place."""
        batch = max(4, min(BATCH, 1000 // sums.shape[1]))
        members = [np.flatnonzero(folds == fold) for fold in pair]
        ours, theirs = (self.random.choice(own, min(len(own), batch), replace=False) for own in members)
        amounts = self.problem.amounts[np.r_[ours, theirs]].toarray()
        given, taken = (np.vstack([np.zeros(sums.shape[1]), side]) for side in np.split(amounts, [len(ours)]))
        moved = given[:, None] - taken  # the first of each is no unit at all
        after = sums[pair[0]] - moved, sums[pair[1]] + moved
        beyond = _beyond(after[0][..., 0], bounds) + _beyond(after[1][..., 0], bounds)
        cost = np.where(beyond == beyond.min(), self._cost(after[0]) + self._cost(after[1]), np.inf)
        # The first of those that tie, so that one machine's rounding cannot pick another than the next one's.
        out, back = divmod(int(np.argmax(cost <= cost.min() * (1 + 1e-9))), len(taken))
        folds[ours[out - 1 : out]], folds[theirs[back - 1 : back]] = pair[1], pair[0]
        sums[pair] = after[0][out, back], after[1][out, back]
        return bool(out or back)


def _beyond(rows: Floats | Ints, bounds: Bounds) -> Floats:
    return np.asarray(np.maximum(bounds[0] - rows, 0) + np.maximum(rows - bounds[1], 0))
