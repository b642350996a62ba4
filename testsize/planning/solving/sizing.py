"""The least size that meets some goals."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from testsize.planning.forecasting import binomial
from testsize.planning.goal import Goal
from testsize.planning.layout import MOST, Costs, Layout, Sizes
from testsize.planning.solving.search import cheapest, smallest
from testsize.support.errors import InputError
from testsize.support.messages import Option
from testsize.support.wording import counted, listed, percent

OUT_OF_STOCK = 1e100  # above any cost that can be stated
FITTING_ROUNDS = 5


class UnreachableError(InputError):
    """No value of the size that was left open can meet the target. It is an `InputError`.

    Attributes
    ----------
    level, fewest
        What there are too few of, "clusters" or "sites", and the fewest that could meet the target.
    best_margin, best_power
        The best that the given number of them allows.

    Examples
    --------
    >>> import testsize as ts
    >>> try:
    ...     ts.plan("accuracy", expected=0.9, margin=0.03, icc=0.1, clusters=10)
    ... except ts.UnreachableError as error:
    ...     print(error.level, error.fewest > 10)
    clusters True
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


def least(goals: Sequence[Goal], sizes: Sizes, level: str, start: float = 100) -> int | None:
    """The least size at `level` that meets every goal."""
    asked = sizes, level, start
    for goal in goals:
        if asked not in goal.least:  # a plan's table of targets asks again
            goal.least[asked] = _least(goal, *asked)
    found = [goal.least[asked] for goal in goals]
    return None if None in found else max(size for size in found if size)


def _least(goal: Goal, sizes: Sizes, level: str, start: float) -> int | None:
    (low, high), forecast = sizes.span(level), goal.forecast

    def search(gap: Callable[[Layout], float], start: float) -> int | None:
        return smallest(lambda size: gap(sizes.layout(**{level: size})), start, low, high)

    found = search(goal.normal_gap, start)
    layout = sizes.layout(**{level: found or high})
    if goal.simulates(layout):  # each further size costs a simulation, so get near with the first
        found = search(goal.held_at(layout).gap, found or high)
    if not goal.is_normal(layout):
        found = search(goal.gap, found or high)
    exact = level in ("rows", "clusters") and forecast.is_binomial(layout)
    if found and exact and goal.power and goal.null is not None and forecast.row.parts[0].share * forecast.share == 1:
        rate = forecast.row.value
        return binomial.lasting_size(rate, found, goal.null, goal.side, goal.tail, forecast.method, goal.power)
    return found


def solve(goals: Sequence[Goal], sizes: Sizes, costs: Costs | None) -> Layout:
    """The layout that meets the goals. The size that is solved for is the first of those that are free."""
    free = sizes.free()
    if sizes.rows and "cluster_size" in free:
        raise InputError(
            "With ",
            Option("rows"),
            " given, the plan must know how they are grouped. Give ",
            Option("clusters"),
            " or ",
            Option("cluster_size"),
            ".",
        )
    if len(free) > 1:
        if costs is None:
            raise InputError(
                "More than one design would do, since ",
                listed(map(Option, free)),
                " are open. Give all but one of them; or, for the cheapest, give ",
                Option("row_cost"),
                " and ",
                Option("cluster_cost"),
                " (and ",
                Option("site_cost"),
                ").",
            )
        if "cluster_size" in free and not costs.row:
            raise InputError(
                "With rows free of cost, larger clusters are always better. Give ",
                Option("row_cost"),
                " or ",
                Option("cluster_size"),
                ".",
            )
        if not costs.row and not costs.cluster:
            raise InputError(
                "With clusters free of cost, more are always better. Give ",
                Option("cluster_cost"),
                " or ",
                Option("clusters_per_site"),
                ".",
            )
        return _cheapest_available(goals, sizes, costs)
    return _with_first_level(goals, sizes)


def _with_first_level(goals: Sequence[Goal], sizes: Sizes) -> Layout:
    level = sizes.free()[0]
    found = least(goals, sizes, level)
    if found is None:
        raise unreachable(goals, sizes, sizes.free())
    return sizes.layout(**{level: found})


def _cheapest_available(goals: Sequence[Goal], sizes: Sizes, costs: Costs) -> Layout:
    """The cheapest design that the available data allow or, if they allow none, the cheapest of all."""
    # There are too many designs to simulate, so the formulas choose the inner sizes.
    free = sizes.free()
    design = _cheapest([goal.by_formula() for goal in goals], sizes, free, costs.of)
    if design is None:
        raise unreachable(goals, sizes, free)
    best = _with_first_level(goals, sizes.within(design.layout()))
    allowed = room = 1 / goals[0].forecast.test_sets
    if costs.share_taken(best) <= allowed:
        return best

    def price(layout: Layout) -> float:
        """A design that takes too much is dearer than any other, and the more so the more it takes."""
        return costs.of(layout) if (share := costs.share_taken(layout)) <= room else OUT_OF_STOCK * share

    for _ in range(FITTING_ROUNDS):
        design = _cheapest([goal.held_at(best) for goal in goals], sizes, free, price)
        if design is None or costs.share_taken(design.layout()) > room:
            break
        fitted = _with_first_level(goals, sizes.within(design.layout()))
        if costs.share_taken(fitted) <= allowed:
            return fitted
        room = costs.share_taken(design.layout()) * allowed / costs.share_taken(fitted)  # simulation asked for more
    return best


def _cheapest(goals: Sequence[Goal], sizes: Sizes, levels: list[str], price: Callable[[Layout], float]) -> Sizes | None:
    """The cheapest choice of `levels`. The first is solved for, and the others are searched."""
    level = levels[-1]
    if len(levels) == 1:
        found = least(goals, sizes, level)
        return None if found is None else sizes.fixing(**{level: found})
    designs: dict[int, Sizes | None] = {}

    def cost(size: int) -> float:
        design = _cheapest(goals, sizes.fixing(**{level: size}), levels[:-1], price)
        if design and size > 1:  # rounding up the level above may leave room to spare
            design = design.fixing(**{level: least(goals, design.fixing(**{level: None}), level, size) or size})
        designs[size] = design
        return price(design.layout()) if design else math.inf

    return designs[cheapest(cost, *sizes.span(level))]


def unreachable(goals: Sequence[Goal], sizes: Sizes, free: list[str]) -> UnreachableError:
    """What stands in the way, and what would do."""
    widest = sizes.fixing(**{level: sizes.span(level)[1] for level in free})
    layout = widest.layout()
    goal = max(goals, key=lambda goal: goal.gap(layout))
    margin, power, nouns = goal.margin_at(layout), goal.power_at(layout), sizes.nouns
    aim = f"A margin of {goal.margin:g}" if goal.power is None else f"A power of {percent(goal.power)}"
    aim += f" for {goal.forecast.metric.title}"
    if free[0] in ("rows", "clusters") or (free[0] == "sites" and not (sizes.clusters or sizes.rows)):
        return UnreachableError(f"{aim} would take more than {nouns.counted(MOST, free[0])}. Ask for less.")
    level = "sites" if sizes.sited and free[0] != "sites" else "clusters"
    given = layout.units if level == "sites" else layout.clusters
    per_site = layout.clusters / layout.units
    more = Sizes(None, None, layout.cluster_size, None, per_site, sizes.clustered, sizes.sited)
    fewest = least(goals, more, "sites" if sizes.sited else "clusters")
    if level == "sites" and free == ["cluster_size"]:
        lacking = (
            f"{counted(given, nouns.site)} and {counted(layout.clusters, nouns.cluster)}, however many rows each has"
        )
    else:
        each = {"sites": f"however many {nouns.sites} they come from", "cluster_size": "however many rows each has"}
        within = f"however many {nouns.clusters if sizes.clustered else 'rows'} each has"
        lacking = f"{nouns.counted(given, level)}, {each.get(free[0], within)}"
    best = f"a margin of {margin:.3g}" if goal.power is None else f"a power of {power:.0%}"
    need = f"It takes at least {nouns.counted(fewest, level)}" if fewest else "No number of them would do"
    message = f"{aim} cannot be reached with {lacking}. {need}; the best that {given:,.0f} allow is {best}."
    return UnreachableError(message, level, fewest, margin, power)
