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
from testsize.support.messages import Message
from ui import drawing
from ui.plan.likeness import NOTABLE, likenesses
from ui.plan.planned import Planned
from ui.tradeoffs.common import APPROXIMATE, cell, show_code

POINTS = 9


class Tried(NamedTuple):
    """An assumption, its value in the plan, and the values to try."""

    title: str
    own: float
    values: list[Any]


def sensitivity(planned: Planned) -> None:
    assured = planned.plan.assurance is not None
    planned = drawing.remembered("plan.typical", planned, planned.without_assurance)
    plan, ranges = planned.plan, _ranges(planned)
    st.write("Each figure changes one assumption and plans again. Where a line is steep, a wrong guess is costly.")
    if plan.simulated:
        st.caption(APPROXIMATE)
    if assured:
        st.caption("The lines keep your enlarged plan's typical margin, so their assurance is close to its own.")
    with st.container(key="figures"):
        for name, tried in ranges.items():
            table = drawing.remembered(
                f"plan.varied.{name}", planned, partial(plan.vary, name, tried.values, approximate=True)
            )
            with st.container():
                drawing.show([_response(plan, tried, table)])
    calls = (python_call("plan.vary", name, tried.values, approximate=True) for name, tried in ranges.items())
    show_code(planned, *(f"print({call})" for call in calls))


def _response(plan: ts.Plan, tried: Tried, table: pd.DataFrame) -> Block:
    up = quantity_of(plan) if plan.solved_for in ("difference", "bound") else plan.solved_for
    table = table.assign(at=[each[0] if isinstance(each, list) else each for each in tried.values])
    made, failed = table[table["error"].isna()], table["error"].dropna().tolist()
    refused = Message(f" {len(failed)} of {len(table)} values gave no plan: ", failed[0]) if failed else ""
    if made.empty:
        return Paragraph(Message(f"{tried.title}.", refused))
    ends = ", ".join(f"{cell(up, row[up])} at {row['at']:g}" for row in made.iloc[[0, -1]].to_dict("records"))
    point = {"": (tried.own, getattr(plan, up))}
    draw = partial(lines, {"": made}, "at", up, (tried.title, title_in(plan, up)), points=point, height=250)
    return Figure(draw, Message(f"{title_in(plan, up)}: {ends}.", refused))


def _ranges(planned: Planned) -> dict[str, Tried]:
    plan, given, found = planned.plan, planned.plan.arguments, {}

    def around(value: float, low: float, high: float) -> list[float]:
        digits = 3 + (high - low < 0.05 * abs(value))
        rounded = [float(f"{each:.{digits}g}") for each in np.linspace(low, high, POINTS)]
        return sorted({value, *(min(max(each, low), high) for each in rounded)})

    for name, (own, low, high) in likenesses(plan).items():
        found[name] = Tried(planned.draft.label(name), own, around(own, low, min(max(3 * own, NOTABLE[name]), high)))
    if (share := given.get("prevalence")) is not None:
        found["prevalence"] = Tried(
            planned.draft.label("prevalence"), share, around(share, share / 2, min(2 * share, (1 + share) / 2))
        )
    if (share := given.get("censoring")) is not None:
        found["censoring"] = Tried(planned.draft.label("censoring"), share, around(share, 0.0, max(share, 0.7)))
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
