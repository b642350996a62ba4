"""Ids of any type as group numbers."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from testsize.support.arrays import Flags, Ints, renumbered
from testsize.support.errors import InputError
from testsize.support.messages import Message, Option
from testsize.support.wording import counted, quoted


@dataclass(frozen=True)
class Groups:
    """Each row's group as a number from 0, and each number's id. Every group has a row."""

    codes: Ints
    labels: Any  # an array or pandas index

    def __len__(self) -> int:
        return len(self.labels)

    def label(self, code: int) -> str:
        """A group's id as text."""
        label = self.labels[code]
        if isinstance(label, float | np.floating):
            return str(label).removesuffix(".0")
        return " / ".join(map(str, label)) if isinstance(label, tuple) else str(label)

    def take(self, rows: Ints | Flags) -> "Groups":
        """The groups of some rows."""
        codes, kept = _factorized(self.codes[rows])
        return Groups(codes, self.labels[kept])

    def members(self) -> dict[str, Ints]:
        """Each group's rows, by its id as text, in natural order (site 2 before site 10)."""
        order = np.argsort(self.codes.astype(np.min_scalar_type(len(self))), kind="stable")
        rows = np.split(order, np.cumsum(np.bincount(self.codes))[:-1])
        found = {self.label(code): rows[code] for code in range(len(self))}
        if len(found) < len(self):
            raise InputError("Two composite ids read alike once their parts are joined by ' / '. Rename one.")
        return {name: found[name] for name in sorted(found, key=_natural)}

    def order_in_time(self) -> Ints | None:
        """The groups from first to last, if they are blocks of time."""
        return np.argsort(self.labels) if type(self.labels).__name__ == "PeriodIndex" else None

    def one_row_each(self) -> Ints:
        """For each group, the number of one of its rows."""
        rows = np.empty(len(self), dtype=np.int64)
        rows[self.codes] = np.arange(len(self.codes))
        return rows

    def mixed(self, values: Any) -> Ints:
        """The groups whose rows hold more than one value."""
        return np.flatnonzero(np.bincount(self.codes, values != values[self.one_row_each()].take(self.codes)))

    def parent_codes(self, parents: "Groups") -> Ints:
        """For each group, the parent of one of its rows."""
        return parents.codes[self.one_row_each()]


def _factorized(values: Any) -> tuple[Ints, Any]:
    import pandas as pd  # which a simulated plan does without

    return pd.factorize(values)


def _natural(text: str) -> list[Any]:
    return [*(int(part) if place % 2 else part for place, part in enumerate(re.split(r"([0-9]+)", text))), -1, text]


def as_groups(parts: Sequence[Groups]) -> Groups:
    """Several ids as one composite id."""
    if len(parts) == 1:
        return parts[0]
    import pandas as pd

    codes = parts[0].codes
    for part in parts[1:]:
        codes, distinct = _factorized(codes * len(part) + part.codes)
    joint = Groups(codes, distinct)
    return Groups(codes, pd.MultiIndex.from_arrays([part.labels[joint.parent_codes(part)] for part in parts]))


def numbered(column: Any) -> Groups:
    """The groups of equal values, in a column with nothing missing."""
    if column.dtype == np.int64 and (highest := int(column.view(np.uint64).max())) <= len(column):  # none is negative
        labels, codes = renumbered(column, highest + 1)  # small whole numbers need no hash table
        return Groups(codes, labels)
    return Groups(*_factorized(column.astype(np.float32) if column.dtype == np.float16 else column))


def outer_level(parts: Mapping[Any, Groups], joint: Groups) -> str | None:
    """What to say of a composite id that one of its columns gives alone, while the others are coarser levels."""
    inner = next((name for name, part in parts.items() if len(part) == len(joint)), None)
    outer = [name for name, part in parts.items() if 1 < len(part) < len(joint)]
    if inner is None or not outer:
        return None
    return Message(
        f"Each {inner!r} has one {outer[0]!r}, so naming both makes {inner!r} the unit. With nested levels the outer "
        f"one is the unit: if rows of one {outer[0]!r} are alike, use ",
        Option("cluster", outer[0]),
        ". Otherwise use ",
        Option("cluster", inner),
        ".",
    )


def check_nested(
    clusters: Groups, sites: Groups, cluster_names: Sequence[str], site_names: Sequence[str], if_one: str
) -> None:
    """Refuse a cluster id that appears at two sites: only the user knows whether it is one unit."""
    strays = clusters.mixed(sites.codes)
    if len(strays):
        places = np.unique(sites.codes[clusters.codes == strays[0]])
        raise InputError(
            f"{counted(len(strays), 'id')} in {quoted(cluster_names)} can be found at more than one "
            f"{quoted(site_names)}: {clusters.label(strays[0])!r} is at "
            f"{quoted(sorted(sites.label(place) for place in places))}. Is that one person or unit? If ids restart "
            "at each site, use ",
            Option("cluster", [*site_names, *cluster_names]),
            ". If it is one, use ",
            if_one,
            ".",
        )
