"""Tables around a plan: other sizes, and other assumptions."""

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from testsize.errors import InputError
from testsize.inputs.options import choice, number
from testsize.planning.forecasting.layout import Layout
from testsize.planning.problem import Problem
from testsize.planning.result import Plan
from testsize.planning.solving.sizing import MOST

CURVE_POINTS, GRID_POINTS = 40, 14
MOST_POINTS = 10_000
SIZES = ("rows", "events", "clusters", "cluster_size", "sites", "clusters_per_site")


def levels(plan: Plan) -> list[str]:
    """The sizes that can vary, from the top."""
    if plan.sites:
        return ["sites", "clusters_per_site", *["cluster_size"] * bool(plan.clusters)]
    return ["clusters", "cluster_size"] if plan.clusters else ["rows"]


def default_level(plan: Plan) -> str:
    return plan.solved_for if plan.solved_for in levels(plan) else levels(plan)[0]


def curve(plan: Plan, problem: Problem, vary: str | None, values: Iterable[float] | None) -> pd.DataFrame:
    level = default_level(plan) if vary is None else choice("vary", vary, levels(plan))
    return _table(plan, problem, [{level: size} for size in _values(plan, level, values, CURVE_POINTS)])


def grid(plan: Plan, problem: Problem, outer: Iterable[float] | None, inner: Iterable[float] | None) -> pd.DataFrame:
    names = levels(plan)[:2]
    if len(names) < 2:
        raise InputError("A grid needs clusters or sites, and this plan has independent rows. Use curve.")
    axes = [_values(plan, name, values, GRID_POINTS) for name, values in zip(names, (outer, inner), strict=True)]
    return _table(plan, problem, [dict(zip(names, sizes, strict=True)) for sizes in itertools.product(*axes)])


def _values(plan: Plan, level: str, values: Iterable[float] | None, points: int) -> list[float]:
    least = 2 if level == levels(plan)[0] else 1
    if values is not None:
        return [number(level, value, least, MOST, closed=True) for value in values]
    planned = getattr(plan, level)
    low, high = (max(planned / 3, min(planned, 3)), 3 * planned) if least == 2 else (planned / 8, 8 * planned)
    return sorted({planned, *np.geomspace(max(low, least), high, points).round().tolist()})


def _table(plan: Plan, problem: Problem, changes: list[dict[str, float]]) -> pd.DataFrame:
    if len(changes) > MOST_POINTS:
        raise InputError(f"That is {len(changes):,} designs, and the limit is {MOST_POINTS:,}. Give fewer values.")
    planned, goal, rows = problem.layout, problem.binding.goal, []
    for change in changes:
        sites = change.get("sites", planned.sites)
        clusters = change.get("clusters", change.get("rows", planned.clusters))
        if sites:
            clusters = sites * change.get("clusters_per_site", planned.clusters / planned.units)
        layout = Layout(clusters, change.get("cluster_size", planned.cluster_size), sites)
        whole, power = problem.sizes.whole(layout), goal.power_at(layout)
        row = {
            "rows": whole.rows,
            "events": plan.events and round(whole.rows * plan.events / plan.rows),
            "clusters": whole.clusters,
            "cluster_size": whole.clusters and layout.cluster_size,
            "sites": whole.sites,
            "clusters_per_site": sites and clusters / sites,
            "margin": goal.margin_at(layout),
            "power": power,
            "cost": problem.cost_of(layout),
        }
        rows.append({name: value for name, value in row.items() if value is not None})
    return pd.DataFrame(rows)


def varied(plan: Plan, argument: str, values: Iterable[Any]) -> pd.DataFrame:
    import inspect

    from testsize.planning import api

    choice("argument", argument, list(inspect.signature(api.plan).parameters))
    rows = []
    for value in values:
        try:
            other = plan.replan(**{argument: value})
        except InputError as error:
            rows.append({argument: value, "error": str(error)})
            continue
        found = {name: getattr(other, name) for name in (*SIZES, "margin", "power", "difference", "cost")}
        rows.append(
            {argument: value} | {name: size for name, size in found.items() if size is not None and name != argument}
        )
    columns = dict.fromkeys([argument, *(name for row in rows for name in row if name != "error"), "error"])
    return pd.DataFrame(rows, columns=list(columns))
