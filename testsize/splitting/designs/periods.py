"""The design that holds out a future period."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from testsize.splitting.columns.times import Timeline
from testsize.splitting.designs.balance import Cut
from testsize.splitting.sizes import Census, Size, in_words
from testsize.support.arrays import Flags, Ints
from testsize.support.errors import InputError
from testsize.support.messages import Message, Option

SPANNING = {
    "train": "stays in development, and its rows from the cutoff on are excluded",
    "test": "goes to the later side, and its earlier rows are excluded",
    "exclude": "is excluded altogether",
    "both": "keeps its rows on both sides",
}


@dataclass(frozen=True)
class Periods:
    time: Timeline
    units: Ints | None  # None when no unit has to stay whole
    spanning: str
    gap: float
    census: Census

    def hold_out(self, active: Flags, size: Size, spare: int = 1, *, explain: bool = False) -> Cut:
        """Hold out the latest of the active rows, from whichever cutoff fits the size best."""
        entry = self._entry(active)
        cutoffs = np.unique(entry[active])
        cutoffs = cutoffs[cutoffs - self.gap > self._first_usable(active)]
        if not len(cutoffs):
            raise InputError("No cutoff leaves rows on both sides. ", self._limits(active))
        reached = {kind: self._from_each(cutoffs, kind, entry, active) for kind in size.counts}
        if not size.at_least:
            ((kind, wanted),) = size.counts.items()
            return self.cut_at(active, cutoffs[np.abs(reached[kind] - wanted).argmin()])
        enough = np.logical_and.reduce([reached[kind] >= wanted for kind, wanted in size.counts.items()])
        if not enough.any():
            most = in_words({kind: int(counts[0]) for kind, counts in reached.items()})
            raise InputError(
                f"The plan needs {in_words(size.counts)}, but the earliest cutoff that leaves anything to train on, "
                f"{self.time.show(cutoffs[0])}, gives {most}. Collect more data, or plan for a wider margin."
            )
        return self.cut_at(active, cutoffs[enough][-1])

    def cut_at(self, active: Flags, cutoff: float) -> Cut:
        """Hold out the active rows from `cutoff` on. The gap is taken from the earlier side.

        A row that is dated only by its month or year is excluded unless all of that period is on one side.
        """
        held = active & (self._entry(active) >= cutoff)
        rest = active & (self.time.last < cutoff - self.gap)
        if self.spanning in ("test", "exclude"):
            rest &= self._of_unit(active, np.maximum) < cutoff
        if not (held.any() and rest.any()):
            side = "to train on" if held.any() else "to hold out"
            raise InputError(f"A cutoff at {self.time.show(cutoff)} leaves no rows {side}. ", self._limits(active))
        lost, first, last = active & ~held & ~rest, self.time.first, self.time.last
        in_gap = (first >= cutoff - self.gap) & (last < cutoff)
        unplaced = ~in_gap & (first < cutoff) & (last >= cutoff - self.gap)
        causes = {"gap": in_gap, "time": unplaced, "spanning": ~(in_gap | unplaced)}
        counts = {cause: int(np.count_nonzero(lost & rows)) for cause, rows in causes.items()}
        return Cut(held, rest, cutoff=self.time.show(cutoff), lost=counts)

    def folds(self, active: Flags, count: int, repeats: int = 1, *, beside_test: bool = False) -> list[Cut]:
        """Cut the rows into `count + 1` periods. Each period but the first is predicted from those before it."""
        if repeats > 1:
            raise InputError(
                "Time alone decides these folds, so every repeat would be the same. Leave out ", Option("repeats"), "."
            )
        moments, rows = np.unique(self._entry(active)[active], return_counts=True)
        usable = moments - self.gap > self._first_usable(active)
        moments, before = moments[usable], (np.cumsum(rows) - rows)[usable]
        if len(moments) < count:
            raise InputError(
                Option("folds", count),
                f" needs as many cutoffs in the development rows, which allow {len(moments)}. Ask for fewer folds. ",
                self._limits(active),
            )
        places = [-1]
        for fold in range(1, count + 1):
            nearest = int(np.abs(before - rows.sum() * fold / (count + 1)).argmin())
            places.append(min(max(nearest, places[-1] + 1), len(moments) - 1 - count + fold))
        starts = moments[places[1:]]
        ends = [*starts[1:], np.inf]
        return [self.cut_at(active & (self.time.last < end), start) for start, end in zip(starts, ends, strict=True)]

    def _of_unit(self, active: Flags, extreme: np.ufunc) -> NDArray[Any]:
        """For each row, the first or last time among its unit's active rows."""
        times = self.time.first if extreme is np.minimum else self.time.last
        if self.units is None:
            return times
        found = np.zeros(self.units.max() + 1, dtype=times.dtype)
        found[self.units[active]] = times[active]
        extreme.at(found, self.units[active], times[active])
        return found[self.units]

    def _entry(self, active: Flags) -> NDArray[Any]:
        """For each row, the latest cutoff at which it is held out."""
        return self._of_unit(active, np.minimum) if self.spanning in ("train", "exclude") else self.time.first

    def _first_usable(self, active: Flags) -> float:
        """Cutoffs, less the gap, must be after this time to leave something to train on."""
        times = self.time.last
        if self.spanning in ("test", "exclude"):
            times = np.maximum(times, self._of_unit(active, np.maximum) - self.gap)
        return float(times[active].min())

    def _from_each(self, cutoffs: NDArray[Any], kind: str, entry: NDArray[Any], active: Flags) -> Ints:
        """How many rows, events, clusters or sites each cutoff would hold out."""
        if kind == "events" and self.census.events:
            active = active & self.census.events.rows
        entries = entry[active]
        if each := {"clusters": self.census.clusters, "sites": self.census.sites}.get(kind):
            latest = np.full(len(each.groups), entries.min())
            np.maximum.at(latest, each.codes[active], entries)
            entries = latest[each.present(active)]
        return len(entries) - np.searchsorted(np.sort(entries), cutoffs)

    def _limits(self, active: Flags) -> str:
        time, show = self.time, self.time.show
        text = f"{time.name!r} runs from {show(time.first[active].min())} to {show(time.last[active].max())}"
        if self.gap:
            text += f", and the gap takes {self.time.show_span(self.gap)}"
        if self.units is None or self.spanning == "both":
            return f"{text}."
        return Message(
            f"{text}. The last cluster begins at {show(self._of_unit(active, np.minimum)[active].max())} and the first "
            f"ends at {show(self._of_unit(active, np.maximum)[active].min())}. If the model will be used on clusters "
            "it has already seen, use ",
            Option("spanning", "both"),
            ".",
        )
