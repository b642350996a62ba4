"""The independent units that a metric is recomputed over."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from testsize.inputs.outcomes import Sample
from testsize.inputs.sums import totals_by
from testsize.support.arrays import BLOCK, Flags, Floats, Ints, dot, renumbered
from testsize.support.caching import cached_property

KEPT_COUNTS = 12  # a report's rates share fewer sets of rows than this


@dataclass(frozen=True, eq=False)
class Units:
    """The independent unit of each row. Some units may have no rows."""

    count: int
    codes: Ints | None = None  # None when each row is its own unit
    of_whole: Floats | None = None  # each unit's rows in the sample from which these were picked, if they were
    picked_rows: bool = False  # whether `codes` only picks some of the rows that are the units
    _counts: dict[bytes, Floats] = field(default_factory=dict, init=False, repr=False)

    @property
    def are_rows(self) -> bool:
        return self.codes is None or self.picked_rows

    @cached_property
    def of_row(self) -> Ints:
        return np.arange(self.count) if self.codes is None else self.codes

    @cached_property
    def sizes(self) -> Floats:
        if self.codes is None:
            return np.broadcast_to(1.0, self.count)
        return np.asarray(self.sums(np.ones(len(self.codes), dtype=bool)), dtype=np.float64)

    @property
    def whole_sizes(self) -> Floats:
        return self.sizes if self.of_whole is None else self.of_whole

    @cached_property
    def typical_size(self) -> float:
        """The size of the unit that a random row is in."""
        return 1.0 if self.codes is None else dot(self.sizes, self.sizes) / len(self.codes)

    def sums(self, values: Any) -> Any:
        """Each unit's total. With rows as units that is `values` itself, so flags stay one byte each."""
        if self.codes is None:
            return values
        if self.picked_rows:
            placed = np.zeros(self.count, dtype=bool if values.dtype == bool else np.float64)
            placed[self.codes] = values
            return placed
        if values.dtype != bool or len(values) <= BLOCK:
            return totals_by(values, self.codes, self.count)
        if (counts := self._counts.get(key := np.packbits(values).tobytes())) is None:
            if len(self._counts) >= KEPT_COUNTS:
                self._counts.clear()
            counts = self._counts[key] = totals_by(values, self.codes, self.count)
        return counts

    def mass(self, sample: Sample) -> Floats:
        """Each unit's total weight."""
        return self.sizes if sample.weight is None else np.asarray(self.sums(sample.weight))

    def take(self, rows: Ints | Flags) -> Units:
        """The same units, with only some of their rows."""
        return Units(self.count, self.of_row[rows], picked_rows=self.are_rows)

    def holding(self, rows: Ints) -> tuple[Ints, Units]:
        """The units that hold any of these rows, which are in rising order; and those units with only these rows."""
        if self.codes is None:
            return rows, Units(len(rows))
        members, codes = renumbered(self.codes[rows], self.count)
        return members, Units(len(members), codes, self.sizes[members])


def rows_as_units(sample: Sample) -> Units:
    """A sample keeps work for each `Units` that it meets, so callers that keep this one can share it."""
    return Units(len(sample))


class Subset:
    """Some of a study's rows. All metrics get the same `Units` for them, and so can share their work."""

    def __init__(self, rows: Ints | Flags) -> None:
        self._rows = rows
        self._taken: dict[Units, Units] = {}

    def of(self, units: Units) -> Units:
        if units not in self._taken:
            self._taken[units] = units.take(self._rows)
        return self._taken[units]
