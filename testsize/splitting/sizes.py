"""How large a partition should be: a share, a count, or what a plan needs."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from testsize.inputs.options import number, whole_number
from testsize.splitting.columns.strata import Events
from testsize.splitting.columns.units import Grouping
from testsize.splitting.lock.batches import labels_come_later
from testsize.support.arrays import Flags
from testsize.support.errors import InputError
from testsize.support.messages import Message, Option
from testsize.support.nouns import PLAIN, Nouns
from testsize.support.wording import listed, percent, plain_number

KINDS = ("rows", "clusters", "events", "sites")


@dataclass(frozen=True)
class Size:
    """The counts wanted of each kind. A plan's are the least that will do; others are to be met closely."""

    asked: str | Option  # as the user wrote it
    counts: dict[str, int]
    at_least: bool = False
    plan: dict[str, Any] | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Census:
    """Counts any set of rows in each kind that the table has."""

    clusters: Grouping | None
    sites: Grouping | None
    events: Events | None

    @property
    def nouns(self) -> Nouns:
        return Nouns.of(*(each.columns if each else () for each in (self.clusters, self.sites)))

    def __call__(self, rows: Flags) -> dict[str, int]:
        counts = {"rows": int(np.count_nonzero(rows))}
        if self.clusters:
            counts["clusters"] = self.clusters.count(rows)
        if self.events:
            counts["events"] = int(np.count_nonzero(self.events.rows & rows))
        if self.sites:
            counts["sites"] = self.sites.count(rows)
        return counts


def in_words(counts: Mapping[str, int], nouns: Nouns = PLAIN) -> str:
    """
    >>> in_words({"rows": 1200, "sites": 1})
    '1,200 rows and 1 site'
    """
    return listed(nouns.counted(count, kind) for kind, count in counts.items())


def read_size(part: str, share: Any, counts: Mapping[str, Any], totals: Mapping[str, int]) -> Size | None:
    """The size of the partition `part`, from whichever one of its options was given."""
    given = {f"{part}_{kind}": kind for kind, count in counts.items() if count is not None}
    if len(given) + (share is not None) > 1:
        raise InputError("Give only one of ", listed(map(Option, [part] * (share is not None) + list(given))), ".")
    for option, kind in given.items():
        if kind not in totals:
            raise InputError(Option(option), " needs ", Option(kind[:-1]), ", the column that identifies them.")
        count = whole_number(option, counts[kind])
        return Size(Option(option, count), {kind: count})
    if share is None:
        return None
    if part == "test" and isinstance(share, Mapping):
        return _planned(dict(share), totals)
    if isinstance(share, Real) and float(share) >= 1:
        raise InputError(
            Option(part),
            f" is a share of the rows, such as 0.2 for 20%, not {share!r}. For a count, use ",
            Option(f"{part}_rows"),
            " or ",
            Option(f"{part}_clusters"),
            ".",
        )
    share = number(part, share, 0, 1)
    return Size(Option(part, plain_number(share)), {"rows": max(1, math.floor(share * totals["rows"] + 0.5))})


def _planned(plan: dict[str, Any], totals: Mapping[str, int]) -> Size:
    if plan.get("rows") is None or "metric" not in plan:
        raise InputError(Option("test"), " must be a share of the rows or a plan, which has a metric and rows.")
    needs = {
        kind: math.ceil(number(f"The plan's {kind}", plan[kind], 0, closed=True) - 1e-9)
        for kind in KINDS
        if plan.get(kind) is not None
    }
    if labels_come_later(plan) and "events" not in totals:
        needs.pop("events", None)
    ways = {
        "clusters": Message("Name their column with ", Option("cluster"), "."),
        "events": Message(
            "Name the outcome with ", Option("y"), ", and give ", Option("pos_label"), " unless it is coded 0/1."
        ),
        "sites": Message("Name their column with ", Option("site"), "."),
    }
    for kind, count in needs.items():
        if kind not in totals:
            raise InputError(f"The plan needs {in_words({kind: count})}, which cannot be counted yet. ", ways[kind])
    return Size("the plan", needs, at_least=True, plan=plan)


def check_room(size: Size, available: Mapping[str, int], part: str, *, whole_sites: bool) -> None:
    """Refuse a size that leaves nothing to train on."""
    most = {kind: available[kind] - (kind != "sites" or whole_sites) for kind in size.counts}
    if any(count > most[kind] for kind, count in size.counts.items()):
        there = in_words({kind: available[kind] for kind in size.counts})
        way = "Collect more data, or plan for a wider margin." if size.at_least else "Ask for less."
        if min(most.values()) > 0:
            way = f"It can have at most {in_words(most)}. {way}"
        raise InputError(
            f"The {part} set needs {in_words(size.counts)} for ",
            size.asked,
            f", out of {there}, which leaves too little to train on. {way}",
        )


def judge(size: Size, reached: Mapping[str, int], rows: int, part: str, reason: Callable[[], str]) -> str | None:
    """A warning when the size reached is off by over a twentieth, and an error when off by over a factor of 2."""
    if size.at_least:
        if any(reached[kind] < count for kind, count in size.counts.items()):
            found_here = in_words({kind: reached[kind] for kind in size.counts})
            raise InputError(
                f"The plan needs {in_words(size.counts)}, but this {part} set has only {found_here}. "
                "Hold out more, collect more data, or plan for a wider margin."
            )
        return None
    ((kind, wanted),) = size.counts.items()
    found = reached[kind]
    if abs(found - wanted) <= (max(1, wanted / 20) if kind == "rows" else 0):
        return None
    nearest = in_words({kind: found}) + (f" ({percent(round(found / rows, 3))})" if kind == "rows" else "")
    facts = Message(size.asked, f" asks for {in_words(size.counts)}, but the nearest {part} set found has {nearest}")
    if not wanted / 2 <= found <= wanted * 2:
        raise InputError(facts, f": {reason()} To accept the nearest, use ", Option(f"{part}_{kind}", found), ".")
    return Message(facts, f": {reason()}")
