"""What must stay whole: clusters, sites, blocks, and the units that they form when linked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from testsize.inputs.columns import names_in
from testsize.inputs.groups import Groups, check_nested, outer_level
from testsize.splitting.columns.keys import id_groups
from testsize.splitting.columns.names import names_site
from testsize.support.arrays import Flags, Ints
from testsize.support.messages import Message, Option
from testsize.support.wording import counted, listed, quoted

Names = str | Sequence[str] | None
Together = str | Sequence[str | Sequence[str]] | None


@dataclass(frozen=True)
class Grouping:
    """The groups of one id, and the columns that it came from."""

    columns: list[str]
    groups: Groups

    @property
    def name(self) -> str:
        return " / ".join(map(str, self.columns))

    @property
    def codes(self) -> Ints:
        return self.groups.codes

    def present(self, rows: Flags) -> Flags:
        """Which groups have one of these rows."""
        found = np.zeros(len(self.groups), dtype=bool)
        found[self.codes[rows]] = True
        return found

    def count(self, rows: Flags) -> int:
        return int(np.count_nonzero(self.present(rows)))

    def named(self, codes: Ints) -> str:
        """Some of the groups, for a sentence."""
        return quoted([self.groups.label(code) for code in codes[:5]] + [""] * (len(codes) - 5), most=4)

    def straddlers(self, sides: Ints) -> Ints:
        """The groups with rows on more than one side. Rows whose side is negative are left out."""
        codes, sides = self.codes[sides >= 0], sides[sides >= 0]
        one_side = np.empty(len(self.groups), dtype=np.int64)
        one_side[codes] = sides
        return np.unique(codes[one_side[codes] != sides])


def grouping(table: pd.DataFrame, names: Names, argument: str) -> Grouping | None:
    """The id that an option names, if it names one."""
    columns = names_in(names)
    return Grouping(columns, id_groups(table, columns, argument)) if columns else None


def groupings(table: pd.DataFrame, together: Together) -> list[Grouping]:
    """The ids in `together`, each of which may be composite."""
    entries: Sequence[Any] = together if isinstance(together, list | tuple) else [together]
    return [found for entry in entries if (found := grouping(table, entry, "together"))]


def outer_levels(table: pd.DataFrame, whole: Sequence[Grouping], site: Names) -> list[tuple[Grouping, str]]:
    """The coarser columns of composite ids that add nothing to them, each with what to say. A site is no such unit."""
    found = []
    kept = [each.columns for each in whole]
    for each in whole:
        if len(each.columns) > 1:
            names = [
                name for name in each.columns if not (name in names_in(site) or names_site(name) or [name] in kept)
            ]
            parts = {name: id_groups(table, [name], "cluster") for name in names}
            if remark := outer_level(parts, each.groups):
                outer = next(name for name, part in parts.items() if 1 < len(part) < len(each.groups))
                found.append((Grouping([outer], parts[outer]), remark))
    return found


def check_one_site_each(clusters: Grouping, sites: Grouping) -> None:
    """Refuse a cluster id seen at two sites, which may be one person or two."""
    way_out = Message(Option("together", clusters.name), " in place of ", Option("cluster"))
    check_nested(clusters.groups, sites.groups, clusters.columns, sites.columns, way_out)


def linked(whole: Sequence[Grouping]) -> Ints:
    """Each row's unit: the smallest set of rows that cuts through no group of any of the ids."""
    first, *others = whole
    if not others:
        return first.codes
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    starts = np.cumsum([len(each.groups) for each in whole])
    tails = np.tile(first.codes, len(others))
    heads = np.concatenate([each.codes + start for each, start in zip(others, starts, strict=False)])
    links = coo_array((np.ones(len(heads), dtype=bool), (tails, heads)), shape=(starts[-1], starts[-1]))
    components = connected_components(links, directed=False)[1][: starts[0]]
    return np.asarray(pd.factorize(components)[0][first.codes], dtype=np.int64)


def describe_links(whole: Sequence[Grouping], units: Ints) -> str:
    """Which links tie the largest unit together, or nothing when it is a single group of one of the ids."""
    rows = units == np.bincount(units).argmax()
    if len(whole) < 2 or min(each.count(rows) for each in whole) < 2:
        return ""
    coarse, *finer = sorted(whole, key=lambda each: each.count(rows))
    examples, total = [], 0
    for fine in finer:
        bridges = fine.straddlers(np.where(rows, coarse.codes, -1))
        total += len(bridges)
        for bridge in bridges[:4]:
            ends = coarse.named(np.unique(coarse.codes[fine.codes == bridge]))
            examples.append(f"{fine.name} {fine.groups.label(bridge)!r} links {coarse.name} {ends}")
    more = f"; and {total - len(examples):,} more" if total > len(examples) else ""
    return (
        f"Keeping {listed(repr(each.name) for each in whole)} whole ties {rows.sum():,} of the "
        f"{counted(len(rows), 'row')} into one unit: {'; '.join(examples)}{more}. Remove the rows that make those "
        "links, or keep fewer ids whole. If ids restart at each site, make the id composite."
    )
