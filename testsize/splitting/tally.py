"""What each partition holds, and what the test set lacks. `split` and `audit` both report it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from testsize.splitting.columns.strata import Stratum
from testsize.splitting.columns.times import Timeline
from testsize.splitting.sizes import Census
from testsize.support.arrays import Flags
from testsize.support.wording import quoted

Levels = dict[str, dict[str, dict[str, int]]]  # rows by column, level and partition


@dataclass(frozen=True)
class Tally:
    """The counts of one partition. A count or a time is None when the column that it needs was not named.

    Attributes
    ----------
    rows, share
        The number of rows, and their share of the table.
    clusters, events, sites
        The number of each.
    first, last
        The earliest and the latest time.
    """

    rows: int
    share: float
    clusters: int | None = None
    events: int | None = None
    sites: int | None = None
    first: str | None = None
    last: str | None = None


def tally_parts(parts: Mapping[str, Flags], census: Census, time: Timeline | None) -> dict[str, Tally]:
    found = {}
    for name, rows in parts.items():
        counts = census(rows)
        first, last = (time.show(time.first[rows].min()), time.show(time.last[rows].max())) if time else (None, None)
        found[name] = Tally(share=counts["rows"] / len(rows), first=first, last=last, **counts)
    return found


def tally_levels(parts: Mapping[str, Flags], strata: Sequence[Stratum]) -> Levels:
    found = {}
    for each in strata:
        counts = {name: each.counts(rows) for name, rows in parts.items()}
        found[str(each.name)] = {
            each.levels.label(code): {name: int(counts[name][code]) for name in parts}
            for code in range(len(each.levels))
        }
    return found


def absent_levels(strata: Sequence[Stratum], here: Flags, there: Flags) -> dict[str, list[str]]:
    """For each column, the classes or subgroups that the rows `there` have and the rows `here` lack."""
    found = {}
    for each in strata:
        codes = np.flatnonzero((each.counts(here) == 0) & (each.counts(there) > 0))
        if len(codes):
            found[str(each.name)] = [each.levels.label(int(code)) for code in codes]
    return found


def absence_warnings(absent: Mapping[str, Sequence[str]], part: str) -> list[str]:
    return [
        f"The {part} set has no rows where {name!r} is {quoted(levels, last='or')}." for name, levels in absent.items()
    ]
