"""Tables around a plan: other sizes, and other assumptions."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from testsize.inputs.options import choice, number
from testsize.planning.layout import MOST, Layout
from testsize.planning.questions import PlannedStudy
from testsize.planning.result import PlanRecord
from testsize.support.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

CURVE_POINTS, GRID_POINTS = 40, 14
MOST_POINTS = 10_000
SIZES = ("rows", "events", "clusters", "cluster_size", "sites", "clusters_per_site")


def frame(rows: list[dict[str, Any]], columns: list[str] | None = None) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(rows, columns=columns)


def levels(plan: PlanRecord) -> list[str]:
    """The sizes that can vary, from the top."""
    if plan.sites:
        return ["sites", "clusters_per_site", *["cluster_size"] * bool(plan.clusters)]
    return ["clusters", "cluster_size"] if plan.clusters else ["rows"]


def default_level(plan: PlanRecord) -> str:
    return plan.solved_for if plan.solved_for in levels(plan) else levels(plan)[0]


def curve(
    plan: PlanRecord, study: PlannedStudy, vary: str | None, values: Iterable[float] | None, approximate: bool
) -> pd.DataFrame:
    level = default_level(plan) if vary is None else choice("vary", vary, levels(plan))
    return _table(plan, study, approximate, [{level: size} for size in _values(plan, level, values, CURVE_POINTS)])


def grid(
    plan: PlanRecord,
    study: PlannedStudy,
    outer: Iterable[float] | None,
    inner: Iterable[float] | None,
    approximate: bool,
) -> pd.DataFrame:
    names = levels(plan)[:2]
    if len(names) < 2:
        raise InputError("A grid needs clusters or sites, and this plan has independent rows. Use curve.")
    axes = [_values(plan, name, values, GRID_POINTS) for name, values in zip(names, (outer, inner), strict=True)]
    return _table(
        plan, study, approximate, [dict(zip(names, sizes, strict=True)) for sizes in itertools.product(*axes)]
    )


def _values(plan: PlanRecord, level: str, values: Iterable[float] | None, points: int) -> list[float]:
    least = 2 if level == levels(plan)[0] else 1
    if values is not None:
        return [number(level, value, least, MOST, closed=True) for value in values]
    planned = getattr(plan, level)
    low, high = (max(planned / 3, min(planned, 3)), 3 * planned) if least == 2 else (planned / 8, 8 * planned)
    return sorted({planned, *np.geomspace(max(low, least), high, points).round().tolist()})


def _table(plan: PlanRecord, study: PlannedStudy, approximate: bool, changes: list[dict[str, float]]) -> pd.DataFrame:
    if len(changes) > MOST_POINTS:
        raise InputError(f"That is {len(changes):,} designs, and the limit is {MOST_POINTS:,}. Give fewer values.")
    planned, goal, rows = study.layout, study.binding.goal, []
    goal = goal.held_at(planned) if approximate else goal
    for change in changes:
        sites = change.get("sites", planned.sites)
        clusters = change.get("clusters", change.get("rows", planned.clusters))
        if sites:
            clusters = sites * change.get("clusters_per_site", planned.clusters / planned.units)
        layout = Layout(clusters, change.get("cluster_size", planned.cluster_size), sites)
        whole, power = study.sizes.whole(layout), goal.power_at(layout)
        row = {
            "rows": whole.rows,
            "events": plan.events and round(whole.rows * plan.events / plan.rows),
            "clusters": whole.clusters,
            "cluster_size": whole.clusters and layout.cluster_size,
            "sites": whole.sites,
            "clusters_per_site": sites and clusters / sites,
            "margin": goal.margin_at(layout),
            "power": power,
            "cost": study.cost_of(layout),
        }
        rows.append({name: value for name, value in row.items() if value is not None})
    return frame(rows)


def varied(plan_at: Callable[[Any], PlanRecord], argument: str, values: Iterable[Any]) -> pd.DataFrame:
    rows = []
    for value in values:
        try:
            other = plan_at(value)
        except InputError as error:
            rows.append({argument: value, "error": str(error)})
            continue
        found = {name: getattr(other, name) for name in (*SIZES, "margin", "power", "difference", "cost")}
        rows.append(
            {argument: value} | {name: size for name, size in found.items() if size is not None and name != argument}
        )
    columns = dict.fromkeys([argument, *(name for row in rows for name in row if name != "error"), "error"])
    return frame(rows, list(columns))
