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
from testsize.support.wording import plural
from ui import drawing
from ui.form import Form
from ui.plan.planned import Planned
from ui.plan.state import inner_sizes
from ui.tradeoffs.common import levels, no_sizes_to_trade, same_target, show_code

INNER_SIZES = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 1000, 2000, 5000, 10_000)


def floor(planned: Planned) -> None:
    plan, (outer, inner) = planned.plan, levels(planned.plan)
    if reason := no_sizes_to_trade(planned):
        st.info(reason)
        return
    form, units = Form(f"plan.floor.{outer}"), plural(plan.nouns.for_kind(outer))
    label, help = f"What if you had only this many {units}?", "Shows whether making each larger can make up for it."
    if (few := form.number(outer, label, help, 4 if plan.sites else 20, step=1, blank="Fill in")) is None:
        return
    with drawing.messages(form):
        plan.curve(outer, [few], approximate=True)  # refuses a number that is too small
        typical = drawing.remembered("plan.typical", planned, planned.without_assurance)
        if (target := same_target(planned)) is not None:
            _verdict(typical, inner_sizes(plan) | {outer: few, inner: None} | target)
        own, each = getattr(plan, outer), getattr(plan, inner)
        counts = sorted({int(few), round((few * own) ** 0.5), own})
        sizes = sorted({each, *(size for size in INNER_SIZES if size >= min(each / 10, 10))})
        caption = f"Each line flattens at a floor that only more {units} can move. The point is your plan."
        drawing.show([Figure(partial(_floors, typical, counts, sizes), caption)])
        show_code(typical, python_call("floors = plan.grid", counts, sizes, approximate=True), "print(floors)")


def _verdict(planned: Planned, changes: dict[str, Any]) -> None:
    try:
        found = planned.changed(**changes)
    except ts.UnreachableError as error:
        st.warning(escaped(str(error)))
    else:
        (st.success if found.tone == "good" else st.warning)(escaped(found.sentence))


def _floors(planned: Planned, counts: list[int], sizes: list[float]) -> Any:
    plan, (outer, inner), quantity = planned.plan, levels(planned.plan), quantity_of(planned.plan)
    table, names = (
        plan.grid(counts, sizes, approximate=True),
        {count: plan.nouns.counted(count, outer) for count in counts},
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
