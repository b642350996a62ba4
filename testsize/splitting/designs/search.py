"""A random set of whole units whose totals come close to their targets.

Picking the best of all splits, or one of the good ones uniformly, would hardly ever put a large cluster in the test
set, because few splits can make room for it. So the large units are drawn first, each by its own lot, and the small
ones are then exchanged until the totals are right. A large unit's lot is overruled only when that fails.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from testsize.support.arrays import Flags, Floats, Ints

BATCH = 192  # units weighed against one another at a time
MOST_LARGE = 64
FAILURE = 10.0  # what a missing class or an empty side adds to the miss; no imbalance comes near it


@dataclass(frozen=True)
class Problem:
    """Units to choose among. Column 0 of `amounts` counts their rows, and the others whatever is to be balanced."""

    amounts: Any  # a sparse units x columns table, in CSR form
    targets: Floats
    weights: Floats  # what a miss of one costs in each column
    needed: Ints  # columns that must be above zero on both sides
    profile: Ints  # units with the same number are alike
    measure: int = 0  # the column in which the size was stated

    @cached_property
    def by_column(self) -> Any:
        return self.amounts.T.tocsr()

    @cached_property
    def totals(self) -> Floats:
        return np.asarray(self.amounts.sum(axis=0), dtype=float)

    @cached_property
    def rows(self) -> Floats:
        return self.column(0)

    @cached_property
    def minor_share(self) -> float:
        share = self.targets[0] / self.totals[0]
        return float(min(share, 1 - share))

    @cached_property
    def tolerance(self) -> float:
        """Misses this close count as equally good: half a point of share at 20%."""
        return self.minor_share / 40

    @cached_property
    def large(self) -> Ints:
        """The units that would fill a fiftieth of the smaller side, largest first."""
        found = np.flatnonzero(self.rows > max(self.minor_share * self.totals[0] / 50, self.rows.min()))
        return found[np.argsort(-self.rows[found], kind="stable")][:MOST_LARGE]

    def column(self, column: int) -> Floats:
        amounts = np.zeros(self.amounts.shape[0])
        span = slice(*self.by_column.indptr[column : column + 2])
        amounts[self.by_column.indices[span]] = self.by_column.data[span]
        return amounts

    def holders(self, column: int) -> Ints:
        """The units that have something in a column."""
        return np.asarray(self.by_column.indices[slice(*self.by_column.indptr[column : column + 2])])

    def sums(self, chosen: Flags) -> Floats:
        return np.asarray(self.by_column @ chosen.astype(float))

    def errors(self, chosen: Flags) -> Floats:
        return (self.sums(chosen) - self.targets) * self.weights

    def lacking(self, chosen: Flags) -> list[tuple[int, bool]]:
        """The needed columns that are empty on one side, and whether that is the chosen side."""
        sums = self.sums(chosen)
        return [(column, sums[column] == 0) for column in self.needed if sums[column] in (0, self.totals[column])]

    def as_good_as(self, best: float) -> float:
        """The largest miss to accept, given the smallest that was found."""
        return self.tolerance if best <= self.tolerance else best + self.tolerance

    def miss(self, chosen: Flags) -> float:
        lacking = sum(100 if column == 0 else 1 for column, _ in self.lacking(chosen))
        return round(float(np.linalg.norm(self.errors(chosen))), 10) + FAILURE * lacking


def choose(problem: Problem, random: np.random.Generator) -> Flags:
    """The first of several random attempts that is as good as any."""
    attempts, misses = [], []
    for _ in range(_affordable(problem, 40)):
        attempts.append(_attempt(problem, {}, random))
        misses.append(problem.miss(attempts[-1]))
        if misses[-1] <= problem.tolerance:
            break
    good = problem.as_good_as(min(misses))
    return next(chosen for chosen, miss in zip(attempts, misses, strict=True) if miss <= good)


def forced(problem: Problem, chosen: Flags, random: np.random.Generator) -> Ints:
    """The largest units for which no equally good split was found with them on the other side."""
    good = problem.as_good_as(problem.miss(chosen))
    room = problem.minor_share * problem.totals[0]
    stuck = []
    for place, unit in enumerate(np.argsort(-problem.rows, kind="stable")[:MOST_LARGE]):
        pins = {int(unit): not chosen[unit]}
        side = problem.totals[0] - problem.targets[0] if chosen[unit] else problem.targets[0]
        if (problem.rows[unit] - side) * problem.weights[0] > good:
            stuck.append(unit)
        elif place >= 8 or problem.rows[unit] < room / 4:
            break
        elif all(problem.miss(_attempt(problem, pins, random)) > good for _ in range(_affordable(problem, 12))):
            stuck.append(unit)
    return np.array(stuck, dtype=np.int64)


def _affordable(problem: Problem, most: int) -> int:
    """Fewer attempts on many units or columns, where attempts cost more and differ less."""
    units, columns = problem.amounts.shape
    return max(2, min(most, most * 2000 // units, most * 12 // columns))


def _attempt(problem: Problem, pins: dict[int, bool], random: np.random.Generator) -> Flags:
    """Draw a split, then repair it. `pins` fixes the side of some units."""
    chosen = _repair(problem, _draw(problem, pins, random), pins, random)
    best, pins = chosen, dict(pins)
    while True:
        pinned = len(pins)
        chosen = chosen.copy()
        lacking = problem.lacking(chosen)
        for column, side in lacking:
            free = np.setdiff1d(problem.holders(column), list(pins))
            if len(free):
                unit = int(random.choice(free))
                pins[unit] = chosen[unit] = side
            if 4 * (len(pins) - pinned) >= len(lacking):
                break  # one unit often mends several lacks, so pin a few and look again
        if len(pins) == pinned:
            return best
        chosen = _repair(problem, chosen, pins, random)
        best = min(best, chosen, key=problem.miss)


def _draw(problem: Problem, pins: dict[int, bool], random: np.random.Generator) -> Flags:
    """Each unit gets the same chance: what is still wanted, as a share of what is still to be placed."""
    chosen, placed = np.zeros((2, len(problem.rows)), dtype=bool)
    sizes = problem.column(problem.measure)
    wanted, left = problem.targets[problem.measure], problem.totals[problem.measure]
    large = problem.large[np.lexsort([random.random(len(problem.large)), -problem.rows[problem.large]])]
    for unit in [*pins, *(unit for unit in large if unit not in pins)]:
        chosen[unit] = pins[unit] if unit in pins else random.random() * left < wanted
        placed[unit] = True
        wanted -= sizes[unit] * chosen[unit]
        left -= sizes[unit]
    if left:
        # Taking every so many of the small units, with like beside like, comes close to balance at once.
        small = random.permutation(np.flatnonzero(~placed))
        small = small[np.argsort(problem.profile[small], kind="stable")]
        steps = np.floor(random.random() + np.clip(wanted / left, 0, 1) * np.arange(len(small) + 1))
        chosen[small] = np.diff(steps) > 0
    return np.asarray(chosen)


def _repair(problem: Problem, chosen: Flags, pins: dict[int, bool], random: np.random.Generator) -> Flags:
    """Exchange small units, and release the large ones, smallest first, only while the result is not yet good."""
    chosen, held = chosen.copy(), len(problem.large)
    while True:
        movable = np.ones(len(chosen), dtype=bool)
        movable[problem.large[:held]] = False
        movable[list(pins)] = False
        _descend(problem, chosen, movable, random)
        if held == 0 or np.linalg.norm(problem.errors(chosen)) <= problem.tolerance:
            return chosen
        held //= 2


def _descend(problem: Problem, chosen: Flags, movable: Flags, random: np.random.Generator) -> None:
    """Improve `chosen` in place, a batch of units at a time, until several batches in a row bring nothing."""
    pool, errors, idle = np.flatnonzero(movable), problem.errors(chosen), 0
    while len(pool) and errors.any() and idle < 4:
        if len(pool) <= BATCH:
            _exchange(problem, chosen, pool, errors, random)
            return
        # A rare class or a small site would seldom turn up in a blind sample.
        column = int(random.choice(len(errors), p=errors**2 / (errors @ errors)))
        holders = problem.holders(column)
        aimed = random.choice(holders, min(len(holders), BATCH // 2), replace=False)
        batch = np.union1d(aimed[movable[aimed]], random.choice(pool, BATCH // 2, replace=False))
        idle = 0 if _exchange(problem, chosen, batch, errors, random) else idle + 1


def _exchange(problem: Problem, chosen: Flags, batch: Ints, errors: Floats, random: np.random.Generator) -> bool:
    """Move the one or two units of a batch that cut the squared error most, again and again. Updates in place."""
    batch = random.permutation(batch)
    moves = problem.amounts[batch].toarray() * problem.weights  # what each unit's change of side adds to the errors
    moves[chosen[batch]] *= -1
    overlap = 2 * moves @ moves.T
    own = overlap.diagonal() / 2
    moved = False
    while True:
        alone = own + 2 * moves @ errors
        paired = overlap + alone + alone[:, None]
        np.fill_diagonal(paired, alone)
        best, noise = paired.min(), 1e-9 * (errors @ errors) + 1e-14 * own.max()
        if best >= -2 * noise:
            return moved
        # The first of the moves that tie, so that one machine's rounding cannot pick another than the next one's.
        for place in sorted(set(divmod(int(np.argmax(paired <= best + noise)), len(batch)))):
            errors += moves[place]
            chosen[batch[place]] ^= True
            moves[place] *= -1
            overlap[place] *= -1
            overlap[:, place] *= -1
        errors[np.abs(errors) < 1e-6 * problem.weights] = 0  # amounts are whole numbers, so this is rounding error
        moved = True
