"""Pinned plans, side by side."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

import testsize as ts
from testsize.display.document import Block, Figure, Paragraph, Table
from testsize.display.figures.lines import lines
from testsize.display.figures.planning import quantity_of
from testsize.support.wording import capitalised, plural
from ui import drawing
from ui.plan import links
from ui.plan.address import keep, link_to, load, state
from ui.plan.pilot import put_back
from ui.plan.planned import Planned
from ui.plan.state import Draft, PlanState
from ui.tradeoffs.common import cell

RESULTS = ("sites", "clusters", "rows", "events", "margin", "power", "cost")


def side_by_side(planned: Planned | None) -> None:
    if not state().pins:
        st.info("Pin this plan, change an input, and the two will stand side by side here.")
        return
    pins = dict(sorted(state().pins.items()))
    made = {name: _made(pin) for name, pin in pins.items()}
    plans = {name: each for name, each in made.items() if isinstance(each, Planned)}
    if planned and not state().pinned_as:
        plans["Now"] = planned
    if plans:
        drawing.show([_table(plans)])
    with st.container(horizontal=True, gap="xsmall"):
        for name, pin in pins.items():
            st.button(f"Go back to {name}", on_click=_go_back, args=(pin,))
    drawing.show(_figure(plans))
    for name, each in made.items():
        with st.expander(f"Plan {name}", expanded=name not in plans):
            drawing.show([Paragraph(each.sentence if isinstance(each, Planned) else each)])
            st.button(f"Unpin {name}", on_click=_unpin, args=(name,))
            st.code(link_to(PlanState(pins[name])), language=None, wrap_lines=True)
            if isinstance(each, Planned):
                drawing.reproduction(each.plan.methods, each.recipe("print(plan)"))


def _made(pin: Draft) -> Planned | str:
    """A pin that came in a link may lack its pilot, or have been edited."""
    if pin.unanswered:
        return "Some of its inputs are empty. Go back to it to fill them in."
    if not pin.complete:
        return "It rests on a pilot table, which neither a link nor a reload keeps. Go back to it to upload the table."
    try:
        return Planned.of(pin)
    except ts.InputError as error:
        return error.message


def _go_back(pin: Draft) -> None:
    if pin.piloted and pin.pilot is None:  # another plan's pilot must not stand in for it
        put_back(None)
    load(pin)


def _unpin(name: str) -> None:
    keep(pins={other: pin for other, pin in state().pins.items() if other != name})


def _table(plans: Mapping[str, Planned]) -> Table:
    units = {each.draft.unit for each in plans.values() if "unit" in each.draft.answers}
    unit = units.pop() if len(units) == 1 else "cluster"
    rows = [
        [capitalised(plural(unit) if name == "clusters" else name)]
        + [cell(name, getattr(each.plan, name)) for each in plans.values()]
        for name in RESULTS
    ]
    budgets = [each.plan.budget for each in plans.values()]
    rows.append(["Rows left for training", *(cell("rows", budget and budget.rows_left) for budget in budgets)])
    rows.append(["Needs more than there is", *("" if each.possible else "yes" for each in plans.values())])
    rows.append(["Hardest target", *(each.plan.binding or "" for each in plans.values())])
    stated = [_in_words(each.draft, unit) for each in plans.values()]
    for label in dict.fromkeys(label for words in stated for label in words):
        if len(set(values := [words.get(label, "") for words in stated])) > 1:
            rows.append([label, *values])
    caption = "The answers, and then the inputs that differ"
    return Table(["", *plans], [row for row in rows if any(row[1:])], caption, text_columns=1 + len(plans))


def _in_words(draft: Draft, unit: str) -> dict[str, str]:
    words = {
        question.worded(unit).label: question.options[str(value)] if question.options else links.spelled(value)
        for _, question, _, value in draft.asked.values()
        if value is not None
    }
    return words | (dict(draft.pilot.words) if draft.pilot else {})


def _figure(plans: Mapping[str, Planned]) -> list[Block]:
    """Only for plans whose curves are of one quantity."""
    if len({(quantity_of(each.plan), each.plan.metric) for each in plans.values()}) != 1:
        return []
    quantity = quantity_of(next(iter(plans.values())).plan)
    curves = {name: each.plan.curve(approximate=True) for name, each in plans.items()}
    points = {name: (each.plan.rows, getattr(each.plan, quantity)) for name, each in plans.items()}
    draw = partial(lines, curves, "rows", quantity, ("Rows", quantity.capitalize()), points=points)
    return [Figure(draw, f"{quantity.capitalize()} against rows, with each plan marked.")]
