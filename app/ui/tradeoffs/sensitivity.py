"""The plan if a guess is wrong."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

import testsize as ts
from testsize.display.document import Block, Figure, Paragraph
from testsize.display.figures.lines import lines
from testsize.display.figures.planning import quantity_of, title_in
from testsize.metrics import METRICS
from testsize.support.calls import python_call
from ui import drawing
from ui.plan.planned import Planned
from ui.tradeoffs.common import APPROXIMATE, cell, show_code

POINTS = 9


class Tried(NamedTuple):
    """An assumption, its value in the plan, and the values to try."""

    title: str
    own: float
    values: list[Any]


def sensitivity(planned: Planned) -> None:
    plan, ranges = planned.plan, _ranges(planned)
    st.write("Each figure changes one assumption and plans again. Where a line is steep, a wrong guess is costly.")
    if plan.simulated:
        st.caption(APPROXIMATE)
    with st.container(key="figures"):
        for name, tried in ranges.items():
            table = drawing.remembered(
                f"plan.varied.{name}", planned, partial(plan.vary, name, tried.values, approximate=True)
            )
            with st.container():
                drawing.show([planned.block(_response(plan, tried, table))])
    calls = (python_call("plan.vary", name, tried.values, approximate=True) for name, tried in ranges.items())
    show_code(planned, *(f"print({call})" for call in calls))


def _response(plan: ts.Plan, tried: Tried, table: pd.DataFrame) -> Block:
    up = quantity_of(plan) if plan.solved_for in ("difference", "bound") else plan.solved_for
    table = table.assign(at=[each[0] if isinstance(each, list) else each for each in tried.values])
    made, failed = table[table["error"].isna()], table["error"].dropna().tolist()
    refused = f" {len(failed)} of {len(table)} values gave no plan: {failed[0]}" if failed else ""
    if made.empty:
        return Paragraph(f"{tried.title}.{refused}")
    ends = ", ".join(f"{cell(up, row[up])} at {row['at']:g}" for row in made.iloc[[0, -1]].to_dict("records"))
    point = {"": (tried.own, getattr(plan, up))}
    draw = partial(lines, {"": made}, "at", up, (tried.title, title_in(plan, up)), points=point, height=250)
    return Figure(draw, f"{title_in(plan, up)}: {ends}.{refused}")


def _ranges(planned: Planned) -> dict[str, Tried]:
    plan, given, found = planned.plan, planned.plan.arguments, {}

    def around(value: float, low: float, high: float) -> list[float]:
        digits = 3 + (high - low < 0.05 * abs(value))
        rounded = [float(f"{each:.{digits}g}") for each in np.linspace(low, high, POINTS)]
        return sorted({value, *(min(max(each, low), high) for each in rounded)})

    if plan.icc is not None and plan.cluster_size != 1:
        values = around(plan.icc, plan.site_icc or 0.0, min(max(3 * plan.icc, 0.1), 1.0))
        found["icc"] = Tried("Cluster likeness (ICC)", plan.icc, values)
    if plan.site_icc is not None:
        values = around(plan.site_icc, 0.0, min(max(4 * plan.site_icc, 0.02), plan.icc or 1.0))
        found["site_icc"] = Tried("Site likeness (ICC)", plan.site_icc, values)
    if (share := given.get("prevalence")) is not None:
        found["prevalence"] = Tried("Prevalence", share, around(share, share / 2, min(2 * share, (1 + share) / 2)))
    if (share := given.get("censoring")) is not None:
        found["censoring"] = Tried("Censored before the horizon", share, around(share, 0.0, max(share, 0.7)))
    name = "auc" if "auc" in given else "expected"
    stated = given.get(name, None if plan.difference is not None or plan.targets else plan.expected)
    if stated is not None:
        value, *second = stated if isinstance(stated, list) else [stated]
        low, high = METRICS["auc" if name == "auc" else plan.metric].range
        reach = min(0.1 if high == 1 else abs(value) / 2 or 1.0, 0.8 * (high - value), 0.8 * (value - low))
        if name == "expected" and plan.bound is not None:  # the size has no limit as the value nears what it must beat
            reach = min(reach, 0.5 * abs(plan.expected - plan.bound))
        tried: list[Any] = [[each, *second] if second else each for each in around(value, value - reach, value + reach)]
        title = f"Expected {METRICS['auc' if name == 'auc' else plan.metric].title}{' of A' * bool(second)}"
        found[name] = Tried(title, value, tried)
    return found
