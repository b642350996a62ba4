"""Which size is unknown, and the least value of it that meets a goal."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from scipy.special import ndtri

from testsize.errors import InputError
from testsize.intervals.methods.limits import critical
from testsize.planning.forecasting import proportions
from testsize.planning.forecasting.forecast import Forecast
from testsize.planning.forecasting.layout import Layout, Whole
from testsize.search import cheapest, smallest
from testsize.wording import counted, listed, percent

MOST = 10**10  # of rows, clusters or sites; and of rows in a cluster, or clusters at a site
MOST_WITHIN = 10**7


class UnreachableError(InputError):
    """No size at the free level meets the goal.

    `fewest` of `level` ("clusters" or "sites") could, and those given allow `best_margin` or `best_power`.
    """

    def __init__(
        self,
        message: str,
        level: str | None = None,
        fewest: int | None = None,
        best_margin: float | None = None,
        best_power: float | None = None,
    ) -> None:
        super().__init__(message)
        self.level, self.fewest, self.best_margin, self.best_power = level, fewest, best_margin, best_power


@dataclass(frozen=True)
class Goal:
    """A margin to reach, or a value to rule out with some power."""

    forecast: Forecast
    tail: float
    side: int  # 1 where the lower limit matters, -1 for the upper, and 0 for both
    two_sided: bool = True
    margin: float | None = None
    null: float | None = None
    power: float | None = None

    @property
    def margin_side(self) -> int:
        return 0 if self.two_sided else self.side

    def margin_at(self, layout: Layout) -> float:
        return self.forecast.margin(layout, self.tail, self.margin_side)

    def power_at(self, layout: Layout) -> float | None:
        return None if self.null is None else self.forecast.power(layout, self.tail, self.side, self.null, self.power)

    def gap(self, layout: Layout) -> float:
        """The log of the precision at hand over that needed, so at most 0 where the goal is met."""
        if self.margin is not None:
            return math.log(max(self.margin_at(layout), 1e-300) / self.margin)
        assert self.null is not None and self.power is not None
        z = float(ndtri(self.power))
        if self.forecast.is_binomial(layout) and not self.forecast.rough:
            reached = ndtri(min(self.power_at(layout) or 0.0, 1 - 1e-15))
            return math.log((critical(self.tail) + z) / max(critical(self.tail) + reached, 1e-3))
        reach = self.forecast.reach(layout, self.tail, self.side, z)
        return math.log(max(reach, 1e-300) / abs(self.forecast.row.value - self.null))

    def rough(self) -> Goal:
        return replace(self, forecast=replace(self.forecast, rough=True, correction=None))


class Sizes(NamedTuple):
    """The sizes that were given."""

    rows: int | None = None
    clusters: int | None = None
    cluster_size: float | None = 1.0
    sites: int | None = None
    clusters_per_site: float | None = None
    clustered: bool = False
    sited: bool = False

    def free(self) -> list[str]:
        """The sizes that are left to choose, from the top."""
        total = self._total() or self.rows
        if not self.sited:
            above = {"clusters" if self.clustered else "rows": total}
        else:
            sites = self.sites or (total and self.clusters_per_site)
            above = {"sites": sites, "clusters_per_site": total or self.clusters_per_site}
        known = above | {"cluster_size": self.cluster_size or (self.rows and self._total())}
        return [level for level, size in known.items() if not size]

    def fixing(self, **chosen: Any) -> Sizes:
        return self._replace(**chosen)

    def _total(self) -> float | None:
        return self.clusters or (self.sites and self.clusters_per_site and self.sites * self.clusters_per_site)

    def layout(self, **chosen: float) -> Layout:
        sizes = self.fixing(**chosen)
        clusters = sizes._total() or (sizes.rows or 0) / (sizes.cluster_size or 1)
        size = sizes.cluster_size or (sizes.rows or 0) / clusters
        sites = (sizes.sites or clusters / (sizes.clusters_per_site or 1)) if sizes.sited else None
        return Layout(clusters, size, sites)

    def whole(self, layout: Layout) -> Whole:
        rows, clusters, sites = (math.ceil(size - 1e-7) for size in (layout.rows, layout.clusters, layout.sites or 0))
        return Whole(rows, clusters if self.clustered else None, sites or None)

    def span(self, level: str) -> tuple[int, int]:
        """The least and the most that a free size can be."""
        total = self._total() or (self.rows and self.rows / (self.cluster_size or 1))
        if level == "sites":
            return 2, int(total or MOST)
        return (1, MOST_WITHIN) if level in ("cluster_size", "clusters_per_site") else (2, MOST)


class Costs(NamedTuple):
    row: float = 0.0
    cluster: float = 0.0
    site: float = 0.0

    def of(self, layout: Layout) -> float:
        return self.row * layout.rows + self.cluster * layout.clusters + self.site * (layout.sites or 0)


def least(goals: Sequence[Goal], sizes: Sizes, level: str, start: float | None = None) -> int | None:
    """The least size at `level` that meets every goal."""
    found = [_least(goal, sizes, level, start) for goal in goals]
    return None if None in found else max(size for size in found if size)


def _least(goal: Goal, sizes: Sizes, level: str, start: float | None) -> int | None:
    low, high = sizes.span(level)

    def gap(of: Goal) -> Callable[[int], float]:
        return lambda size: of.gap(sizes.layout(**{level: size}))

    forecast, binomial = goal.forecast, level == "rows" and goal.null is not None and len(goal.forecast.row.parts) == 1
    if start is None and (forecast.correction or binomial or (level != "rows" and forecast.row.parts)):
        start = smallest(gap(goal.rough()), 100, low, high) or high
    found = smallest(gap(goal), start or 100, low, high)
    if found and binomial and forecast.is_binomial(sizes.layout(rows=found)):
        assert goal.null is not None and goal.power is not None
        part = forecast.row.parts[0]
        if part.share * forecast.share == 1:
            return proportions.lasting_size(part, found, goal.null, goal.side, goal.tail, forecast.method, goal.power)
    return found


def solve(goals: Sequence[Goal], sizes: Sizes, costs: Costs | None) -> tuple[Layout, str]:
    """The layout that meets the goals, and the size that was solved for."""
    free = sizes.free()
    if sizes.rows and "cluster_size" in free:
        raise InputError("With rows given, the plan must know how they are grouped. Give clusters or cluster_size.")
    if len(free) > 1:
        if costs is None:
            raise InputError(
                f"More than one design would do, since {listed(free)} are open. Give all but one of them; or, for "
                "the cheapest, give row_cost and cluster_cost (and site_cost)."
            )
        return _cheapest(goals, sizes, free, costs), free[0]
    found = least(goals, sizes, free[0])
    if found is None:
        raise unreachable(goals, sizes, free)
    return sizes.layout(**{free[0]: found}), free[0]


def _cheapest(goals: Sequence[Goal], sizes: Sizes, free: list[str], costs: Costs) -> Layout:
    if "cluster_size" in free and not costs.row:
        raise InputError("With rows free of cost, larger clusters are always better. Give row_cost or cluster_size.")
    if not costs.row and not costs.cluster:
        raise InputError("With clusters free of cost, more are always better. Give cluster_cost or clusters_per_site.")
    hints: dict[str, float] = {}

    def best(fixed: Sizes, levels: list[str]) -> Sizes | None:
        """The cheapest choice of `levels`. The first is solved for, and the others are searched."""
        level = levels[-1]
        if len(levels) == 1:
            found = least(goals, fixed, level, hints.get(level))
            hints.update({level: found} if found else {})
            return None if found is None else fixed.fixing(**{level: found})
        designs: dict[int, Sizes | None] = {}

        def cost(size: int) -> float:
            design = best(fixed.fixing(**{level: size}), levels[:-1])
            if design and size > 1:  # rounding up the level above may leave room to spare
                design = design.fixing(**{level: least(goals, design.fixing(**{level: None}), level, size) or size})
            designs[size] = design
            return costs.of(design.layout()) if design else math.inf

        hints[level] = cheapest(cost, hints.get(level, 4), *fixed.span(level), window=4 if len(free) == 2 else 2)
        return designs[int(hints[level])]

    design = best(sizes, free)
    if design is None:
        raise unreachable(goals, sizes, free)
    return design.layout()


def unreachable(goals: Sequence[Goal], sizes: Sizes, free: list[str]) -> UnreachableError:
    """What stands in the way, and what would do."""
    widest = sizes.fixing(**{level: sizes.span(level)[1] for level in free})
    layout = widest.layout()
    goal = max(goals, key=lambda goal: goal.gap(layout))
    margin, power = goal.margin_at(layout), goal.power_at(layout)
    aim = f"A margin of {goal.margin:g}" if goal.power is None else f"A power of {percent(goal.power)}"
    aim += f" for {goal.forecast.metric.title}"
    if free[0] in ("rows", "clusters") or (free[0] == "sites" and not (sizes.clusters or sizes.rows)):
        return UnreachableError(f"{aim} would take more than {MOST:,} {free[0]}. Ask for less.")
    level = "sites" if sizes.sited and free[0] != "sites" else "clusters"
    given = layout.units if level == "sites" else layout.clusters
    per_site = layout.clusters / layout.units
    more = Sizes(None, None, layout.cluster_size, None, per_site, sizes.clustered, sizes.sited)
    fewest = least(goals, more, "sites" if sizes.sited else "clusters")
    if level == "sites" and free == ["cluster_size"]:
        lacking = f"{counted(given, 'site')} and {counted(layout.clusters, 'cluster')}, however many rows each has"
    else:
        each = {"sites": "however many sites they come from", "cluster_size": "however many rows each has"}
        within = f"however many {'clusters' if sizes.clustered else 'rows'} each has"
        lacking = f"{counted(given, level[:-1])}, {each.get(free[0], within)}"
    best = f"a margin of {margin:.3g}" if goal.power is None else f"a power of {power:.0%}"
    need = f"It takes at least {fewest:,} {level}" if fewest else "No number of them would do"
    message = f"{aim} cannot be reached with {lacking}. {need}; the best that {given:,.0f} allow is {best}."
    return UnreachableError(message, level, fewest, margin, power)
