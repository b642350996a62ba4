"""What an audit left unchecked, and its verdict in one or two sentences."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from testsize.inputs.columns import missing_in, spelled_out
from testsize.inputs.roles.times import holds_dates
from testsize.splitting.audits.leaks import Leak
from testsize.splitting.audits.roles import Roles
from testsize.splitting.columns.keys import ranked
from testsize.splitting.columns.names import names_id, names_person, names_site, names_source
from testsize.splitting.columns.reading import in_number_order
from testsize.splitting.columns.units import Grouping
from testsize.support.messages import Message, Option
from testsize.support.nouns import Nouns
from testsize.support.wording import counted, listed

FEW_VALUES = 12  # so few are a category, unless the name says that they are people
SERIAL_VALUES = 120  # more whole numbers in a row than any age has
LONG_CODE = 10_000


@dataclass(frozen=True)
class Unchecked:
    """A leak that was not looked for.

    Attributes
    ----------
    kind
        "unit", "id", "duplicate", "site" or "time".
    matters
        False if only a claim about new sites or a future period needs the check.
    what, way_out
        What was not checked, and how to check it, in words.
    column, values, shared
        The column concerned. For an id or a site, how many values it has, and how many are in more than one partition.
    """

    kind: str
    matters: bool
    what: str
    way_out: str
    column: str | None = None
    shared: int | None = None
    values: int | None = None


NO_UNIT = Unchecked(
    "unit",
    True,
    "whether one person or other unit is in two partitions",
    Message(
        "No cluster was named, so donors, families or sites on both sides would go unnoticed. Give their id as ",
        Option("cluster"),
        ", even if each has one row.",
    ),
)


def unchecked_columns(
    content: pd.DataFrame, roles: Roles, whole: Sequence[Grouping], settled: Collection[Any], timed: bool
) -> list[Unchecked]:
    """The ids and sites that are on both sides, and the dates. Columns in `settled` have a role already."""
    found = []
    for name, column in content.items():
        if name in settled:
            continue
        if holds_dates(column):
            way = Message("For a claim about a future period, use ", Option("time", name), ".")
            found += [] if timed else [Unchecked("time", False, f"the order of {name!r}", way, str(name))]
        elif may_be_id(column) and (shared := _shared(column, roles, whole)):
            found.append(shared)
    return sorted(found, key=lambda each: (not each.matters, not names_person(each.column)))


def may_be_id(column: pd.Series) -> bool:
    """By its name; or as text with many values, serial numbers, or long codes of one length."""
    if column.dtype.kind not in "iufOUS":
        return False
    if names_id(column.name) or names_site(column.name):
        return True
    if column.dtype.kind in "OUS":
        if (spelled_out(column) if column.dtype == object else column).nunique() <= FEW_VALUES:
            return False
        if (column := in_number_order(column)).dtype.kind in "OUS":
            return True
    values = column.to_numpy(dtype=float, na_value=np.nan)
    values = values[np.isfinite(values)]
    if not len(values) or (values % 1).any():
        return False
    low, high = values.min(), values.max()
    if low >= LONG_CODE and len(f"{low:.0f}") == len(f"{high:.0f}"):
        return True
    return bool(SERIAL_VALUES < high - low + 1 <= len(values) and len(np.unique(values)) == high - low + 1)


def _shared(column: pd.Series, roles: Roles, whole: Sequence[Grouping]) -> Unchecked | None:
    name, known = column.name, ~missing_in(column.array)
    ids = Grouping([str(name)], ranked(column))
    values, shared = ids.count(known), len(ids.straddlers(np.where(known, roles.sides, -1)))
    if not shared or values < 2:
        return None
    many, kind = values > FEW_VALUES, "site" if names_site(name) else "id"
    coarser = not whole or any(not len(unit.straddlers(np.where(known, ids.codes, -1))) for unit in whole)
    if not (kind == "site" or names_person(name) or names_source(name) or (many and (coarser or names_id(name)))):
        return None
    if kind == "site":
        return _on_both_sides(kind, ids.name, shared, values)
    way_out = Message(
        f"If {name!r} identifies a person or another unit that must stay whole, this split leaks: give it as ",
        Option("together" if whole else "cluster"),
        ". If it may be on both sides, give it as ",
        Option("site"),
        " or in ",
        Option("covariates"),
        ".",
    )
    return _on_both_sides(kind, ids.name, shared, values, way_out)


def shared_groups(kind: str, ids: Grouping, roles: Roles, way_out: str = "") -> list[Unchecked]:
    shared = len(ids.straddlers(roles.sides))
    return [_on_both_sides(kind, ids.name, shared, len(ids.groups), way_out)] if shared else []


def _new_sites(column: str | None) -> str:
    return f"new {Nouns.of(sites=[column]).sites}"


def _on_both_sides(kind: str, name: str, shared: int, values: int, way_out: str = "") -> Unchecked:
    what = f"{name!r}, which has {shared:,} of its {counted(values, 'value')} in two partitions"
    way_out = way_out or Message(f"For a claim about {_new_sites(name)}, give {name!r} in ", Option("together"), ".")
    return Unchecked(kind, kind == "id", what, way_out, name, shared, values)


def verdict_on(leaks: Sequence[Leak], unchecked: Sequence[Unchecked]) -> str:
    """A split is called free of leaks only when all that matters was checked."""
    needed = "; ".join(_cut_short([each.what for each in unchecked if each.matters]))
    if leaks:
        return f"This split leaks, in {counted(len(leaks), 'way')}." + (f" Not checked: {needed}." if needed else "")
    if needed:
        return f"This split may leak. Not checked: {needed}."
    if not unchecked:
        return "No leak found."
    claims = dict.fromkeys(_new_sites(each.column) if each.kind == "site" else "a future period" for each in unchecked)
    columns = listed((repr(each.column) for each in unchecked), most=3)
    return f"No leak found. Not checked: {columns}, which only a claim about {listed(claims, last='or')} would need."


def _cut_short(items: list[str], most: int = 3) -> list[str]:
    return items if len(items) <= most + 1 else [*items[:most], f"and {len(items) - most:,} more"]
