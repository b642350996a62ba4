"""The design that draws whole units at random, with the same share of every stratum."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array, hstack

from testsize.splitting.columns.strata import Stratum
from testsize.splitting.designs.dealing import Dealer
from testsize.splitting.designs.search import Problem, choose, forced
from testsize.splitting.sizes import Census, Size, in_words
from testsize.support.arrays import Flags, Floats, Ints
from testsize.support.errors import InputError
from testsize.support.messages import Message, Option
from testsize.support.wording import counted

FEW_LEVELS = 10
ROWS_WEIGHT = 2.0  # a point of the share of rows matters twice as much as a point of any stratum's share
COUNT_WEIGHT = 100.0  # a stated count of clusters or sites comes before everything else


@dataclass(frozen=True)
class Cut:
    """Rows held out, and rows left to train on. Rows in neither are excluded."""

    held: Flags
    rest: Flags
    stuck: tuple[int, ...] = ()  # a row of each large unit that had no choice of side
    cutoff: str | None = None
    lost: Mapping[str, int] = field(default_factory=dict)  # the excluded rows, by the option that excluded them


@dataclass(frozen=True)
class Balanced:
    units: Ints
    strata: Sequence[Stratum]
    unbalanced: Stratum | None  # one of the strata, whose classes need only be present
    sites: Stratum | None  # given when every site is to be on both sides
    census: Census
    random: np.random.Generator

    def hold_out(self, active: Flags, size: Size, spare: int = 1, *, explain: bool = False) -> Cut:
        """Hold out part of the active rows, and leave at least `spare` units."""
        rows, units, count = self._units_among(active)
        if count <= spare:
            raise InputError(
                f"There {'is' if count == 1 else 'are'} only {counted(count, 'independent unit')} to share among "
                f"{spare + 1} partitions or folds. Ask for fewer, keep a smaller unit whole, or collect more."
            )
        amounts = self._amounts(rows, units, size)
        problem = self._problem(rows, units, amounts, size)
        chosen = choose(problem, self.random)
        stuck = forced(problem, chosen, self.random) if explain else np.array([], dtype=np.int64)
        if size.at_least:
            self._top_up(chosen, amounts, size, spare)
        if (surplus := int(chosen.sum()) + spare - count) > 0:
            inside = np.flatnonzero(chosen)
            chosen[inside[np.argsort(problem.rows[inside], kind="stable")[:surplus]]] = False
        held = np.zeros(len(active), dtype=bool)
        held[rows] = chosen[units]
        return Cut(held, active & ~held, tuple(int(rows[np.argmax(units == unit)]) for unit in stuck))

    def folds(self, active: Flags, count: int, repeats: int = 1, *, beside_test: bool = False) -> list[Cut]:
        """Each unit is held out once in each repeat."""
        rows, units, available = self._units_among(active)
        if available < count:
            raise InputError(
                f"{count} folds need as many independent units, but the rows to divide have {available}. "
                + (
                    f"Ask for at most {available} folds."
                    if available > 1
                    else Message("Leave out ", Option("folds"), ", or hold out less.")
                )
            )
        # A seed must keep giving the folds that it gave beside a test set, unless those are uneven.
        deals = [self._drawn_in_turn(active, count)] if beside_test else []
        size = Size("a fold", {"rows": max(1, round(len(rows) / count))})
        dealer = Dealer(self._problem(rows, units, self._amounts(rows, units, size), size), count, self.random)
        deals = [folds for folds in deals if dealer.is_even(np.bincount(folds[rows]))]
        while len(deals) < repeats:
            deals.append(np.full(len(active), -1))
            deals[-1][rows] = dealer.deal(varied=bool(deals[:-1]))[units]
        return [Cut(held, active & ~held) for folds in deals for held in folds == np.arange(count)[:, None]]

    def _drawn_in_turn(self, active: Flags, count: int) -> Ints:
        """Each row's fold, where each is drawn from what is left as a test set would be."""
        folds, left = np.full(len(active), count - 1), active
        for fold in range(count - 1):
            size = Size("a fold", {"rows": max(1, round(left.sum() / (count - fold)))})
            cut = self.hold_out(left, size, spare=count - fold - 1)
            folds[cut.held], left = fold, cut.rest
        return np.where(active, folds, -1)

    def _units_among(self, active: Flags) -> tuple[Ints, Ints, int]:
        """The active rows, their units numbered from 0, and how many those are."""
        rows = np.flatnonzero(active)
        present = np.bincount(self.units[rows]) > 0
        return rows, (np.cumsum(present) - 1)[self.units[rows]], int(present.sum())

    def _amounts(self, rows: Ints, units: Ints, size: Size) -> dict[str, Floats]:
        """Each unit's rows, and its count of whatever else the size is stated in."""
        amounts = {"rows": np.bincount(units).astype(float)}
        if "events" in size.counts and self.census.events:
            amounts["events"] = np.bincount(units, self.census.events.rows[rows]).astype(float)
        for kind, each in (("clusters", self.census.clusters), ("sites", None if self.sites else self.census.sites)):
            if each and kind in size.counts:
                homes = np.full(len(each.groups), -1)
                np.maximum.at(homes, each.codes[rows], units)
                amounts[kind] = np.bincount(homes[homes >= 0], minlength=len(amounts["rows"])).astype(float)
        return amounts

    def _problem(self, rows: Ints, units: Ints, amounts: dict[str, Floats], size: Size) -> Problem:
        totals = np.array([each.sum() for each in amounts.values()])
        share = max(size.counts.get(kind, 0) / total for kind, total in zip(amounts, totals, strict=True))
        targets = np.clip(np.round(share * totals), 1, totals - 1)
        weights = ROWS_WEIGHT / totals
        if "rows" not in size.counts:
            # A count leaves the rows free, unless a stratum's share has to match theirs.
            weights[0] *= self.sites is not None or any(each is not self.unbalanced for each in self.strata)
            weights[1:] = COUNT_WEIGHT
        blocks = [(csr_array(np.column_stack(list(amounts.values()))), targets, weights)]
        needed, likeness = [0], [amounts["rows"]]
        for each in [*self.strata, *filter(None, [self.sites])]:
            block = csr_array(
                (np.ones(len(rows)), (units, each.levels.codes[rows])), shape=(len(amounts["rows"]), len(each.levels))
            )
            level_totals = block.sum(axis=0)
            level_targets = self._apportion(level_totals, int(targets[0]))
            level_weights = 1 / np.maximum(level_totals, 1)
            if each is self.sites or len(each.levels) > FEW_LEVELS:
                # Weighed as in a chi-square, so that a crowd of small levels cannot outvote the rest.
                level_weights = np.sqrt(level_weights / len(rows))
            room = max(2, min(share, 1 - share) * len(amounts["rows"]))
            if each is not self.sites and not each.banded and len(each.levels) <= room:
                shared = np.flatnonzero(np.bincount(block.indices, minlength=len(each.levels)) > 1)
                level_targets[shared] = np.clip(level_targets[shared], 1, level_totals[shared] - 1)
                needed += list(sum(len(earlier[1]) for earlier in blocks) + shared)
            blocks.append((block, level_targets, level_weights * (each is not self.unbalanced)))
            if each is not self.unbalanced:
                likeness.append(block @ np.arange(len(each.levels)) / amounts["rows"])
        tables, all_targets, all_weights = zip(*blocks, strict=True)
        return Problem(
            amounts=csr_array(hstack(tables, format="csr")),  # SciPy 1.11 stacks arrays into a matrix
            targets=np.concatenate(all_targets),
            weights=np.concatenate(all_weights),
            needed=np.array(needed),
            profile=_profile(likeness),
            measure=0 if "rows" in size.counts else 1,
        )

    def _apportion(self, totals: Floats, wanted: int) -> Floats:
        """Whole numbers in proportion to `totals` that add up to `wanted`, by largest remainder."""
        targets, remainders = np.divmod(totals * wanted, totals.sum())
        order = np.lexsort([self.random.random(len(totals)), -remainders])
        targets[order[: wanted - int(targets.sum())]] += 1
        return targets

    def _top_up(self, chosen: Flags, amounts: dict[str, Floats], size: Size, spare: int) -> None:
        """Add random units until nothing falls short of the plan, preferring those that overshoot little."""
        for kind, each in amounts.items():
            while (short := size.counts[kind] - each[chosen].sum()) > 0:
                useful = np.flatnonzero(~chosen & (each > 0))
                small = amounts["rows"][useful] <= max(short, np.median(amounts["rows"][useful]))
                chosen[self.random.choice(useful[small])] = True
        if np.count_nonzero(~chosen) < spare:
            raise InputError(
                f"The plan needs {in_words(size.counts)}, and whole units that hold so many leave too few to train "
                f"on: there are only {counted(len(chosen), 'unit')}. Collect more data, or plan for a wider margin."
            )


def _profile(likeness: Sequence[Floats]) -> Ints:
    """Numbers that sort units by the last key, then by the one before it, and so on."""
    order = np.lexsort(likeness)
    steps = np.logical_or.reduce([np.diff(key[order], prepend=key[order[0]]) != 0 for key in likeness])
    profile = np.empty(len(order), dtype=np.int64)
    profile[order] = np.cumsum(steps)
    return profile
