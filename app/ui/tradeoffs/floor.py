"""The floor that too few sites or clusters put under the margin."""

from functools import partial
from typing import Any

import streamlit as st

import testsize as ts
from testsize.display.document import Figure
from testsize.display.figures.lines import lines
from testsize.display.figures.planning import quantity_of, title_in
from testsize.display.markdown import escaped
from testsize.support.calls import python_call
from ui import drawing
from ui.form import Form
from ui.plan.planned import Planned
from ui.tradeoffs.common import inner_sizes, levels, no_sizes_to_trade, own_precision, show_code

INNER_SIZES = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 1000, 2000, 5000, 10_000)


def floor(planned: Planned) -> None:
    plan, (outer, inner) = planned.plan, levels(planned.plan)
    if reason := no_sizes_to_trade(planned):
        st.info(reason)
        return
    form, label = Form(f"plan.floor.{outer}"), planned.worded(f"What if you had only this many {outer}?")
    help = "Shows whether making each of them larger can make up for it."
    few = int(form.number(outer, label, help, 4 if plan.sites else 20, step=1) or 0)
    changes = inner_sizes(plan) | {outer: few, inner: None} | own_precision(plan)
    with drawing.messages(form):
        try:
            st.success(escaped(planned.changed(**changes).sentence))
        except ts.UnreachableError as error:
            st.warning(escaped(planned.worded(str(error))))
        units, each = getattr(plan, outer), getattr(plan, inner)
        counts = sorted({few, round((few * units) ** 0.5), units})
        sizes = sorted({each, *(size for size in INNER_SIZES if size >= min(each / 10, 10))})
        caption = f"Each line flattens at a floor that only more {outer} can move. The point is your plan."
        drawing.show([planned.block(Figure(partial(_floors, planned, counts, sizes), caption))])
        show_code(planned, python_call("floors = plan.grid", counts, sizes, approximate=True), "print(floors)")


def _floors(planned: Planned, counts: list[int], sizes: list[float]) -> Any:
    plan, (outer, inner), quantity = planned.plan, levels(planned.plan), quantity_of(planned.plan)
    table, names = (
        plan.grid(counts, sizes, approximate=True),
        {count: planned.worded(f"{count:,} {outer}") for count in counts},
    )
    curves = {name: table[table[outer] == count] for count, name in names.items()}
    own = {names[getattr(plan, outer)]: (getattr(plan, inner), getattr(plan, quantity))}
    titles = title_in(plan, inner), quantity.capitalize()
    figure = lines(curves, inner, quantity, titles, points=own, level=_aimed_at(plan), log=True)
    top = 2.5 * max(table.groupby(outer)["margin"].min().max(), plan.margin)  # the floors, not the steep start
    return figure.update_yaxes(range=[0, min(top, 1.05 * table["margin"].max()) if quantity == "margin" else 1.02])


def _aimed_at(plan: ts.Plan) -> float | None:
    stated = zip(plan.targets, plan.arguments.get("targets", ()), strict=True)
    binding = next((given for target, given in stated if target.binds), plan.arguments)
    found: float | None = binding.get(quantity_of(plan))
    return found
