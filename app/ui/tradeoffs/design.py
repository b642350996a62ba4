"""The cheapest design that meets the plan's target, within what is available."""

from functools import partial
from typing import Any

import streamlit as st

import testsize as ts
from testsize.display import theme
from testsize.display.document import Figure, Table
from testsize.display.figures.planning import quantity_of, title_in
from testsize.display.markdown import escaped
from ui import drawing
from ui.form import Form
from ui.plan.address import amend, load
from ui.plan.planned import Planned
from ui.plan.state import inner_sizes
from ui.tradeoffs.common import cell, levels, no_sizes_to_trade, same_target, show_code

EXAMPLE_COSTS = {"site_cost": 5000.0, "cluster_cost": 200.0, "row_cost": 5.0}


def design(own: Planned) -> None:
    plan, free = own.plan, [*levels(own.plan)]
    if reason := no_sizes_to_trade(own):
        st.info(reason)
        return
    applies = {"site_cost": plan.sites, "cluster_cost": plan.clusters, "row_cost": plan.rows}
    if unknown := {name: cost for name, cost in EXAMPLE_COSTS.items() if applies[name] and name not in plan.arguments}:
        st.info("Fill in these costs, in any currency, to find the cheapest design that meets the same target.")
        st.button("Try example costs", on_click=amend, kwargs=unknown)
        return
    if (target := same_target(own)) is None:
        st.info(f"A power of {plan.power:.1%} is no target to keep. Set “Work out” to “The size I need”, and give one.")
        return
    label, help = f"Let the rows per {own.draft.unit} change too", "Otherwise they stay as in your plan."
    if plan.sites and plan.clusters and Form("plan.design").flag("all_levels", label, help):
        free.append("cluster_size")
    found, cheapest = drawing.remembered("plan.cheapest", (own, free), partial(_cheapest, own, target, free))
    better = cheapest.possible and (not own.possible or (cheapest.plan.cost or 0) < (plan.cost or 0))
    shown = cheapest if better or not own.possible else own
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(escaped(_verdict(own, shown, better)), width="stretch")
        # A callback would load what was cheapest before a cost that has just been typed.
        if better and st.button("Use the cheapest design", type="primary"):
            load(cheapest.draft)
            st.rerun()
    caption = (
        f"Designs on the thick line have the same {quantity_of(plan)}, and those on the dashed line the same cost. "
        "The cheapest is where they touch, unless that takes more than is available."
    )
    drawing.show([Figure(partial(_contour, plan, shown.plan), caption), _designs(plan, shown.plan)])
    show_code(found, "print(plan)", "figure = ts.plot_tradeoff(plan)")


def _cheapest(own: Planned, target: dict[str, Any], free: list[str]) -> tuple[Planned, Planned]:
    """The library's search, and the plan that the page would show with its sizes in the inputs."""
    changes = inner_sizes(own.plan) | dict.fromkeys(free) | target
    if "cluster_size" in free:  # these are hidden while there is one row to a cluster
        revealed = own.draft.answering({"cluster_size": None}).answers
        changes |= {name: revealed.get(name) for name in ("cluster_size_cv", "cluster_label")}
    with drawing.progress("Comparing designs"):
        found = own.changed(**changes)
    return found, Planned.of(own.draft.answering({name: getattr(found.plan, name) for name in free}))


def _verdict(own: Planned, shown: Planned, better: bool) -> str:
    plan, budget, cost = shown.plan, shown.plan.budget, shown.plan.cost or 0
    if not shown.possible:
        assert budget
        stock = plan.nouns.counted(budget.available, budget.unit)
        return f"No design meets this target with the {stock} available."
    if not better:
        return "No design was found that meets this target for less than your plan."
    outer, inner = levels(plan)
    each = plan.nouns.counted(getattr(plan, inner), "clusters" if plan.sites and plan.clusters else "rows")
    sizes = f"{plan.nouns.counted(getattr(plan, outer), outer)} with {each} each"
    if own.possible:
        gain = f"{sizes} meet the same target for {cell('cost', (own.plan.cost or 0) - cost)} less."
    else:
        gain = f"{sizes} meet the target with what is available, for {cell('cost', cost)}."
    if budget and not budget.enough:
        return f"{gain} But it leaves {plan.nouns.counted(budget.left, budget.unit)} for training."
    return gain


def _designs(own: ts.Plan, cheapest: ts.Plan) -> Table:
    rows = [
        [title_in(own, name), *(cell(name, getattr(each, name)) for each in (own, cheapest))]
        for name in ("sites", "clusters_per_site", "clusters", "cluster_size", "rows", quantity_of(own), "cost")
    ]
    return Table(["", "Your plan", "Cheapest"], [row for row in rows if row[1]])


def _contour(own: ts.Plan, cheapest: ts.Plan) -> Any:
    outer, inner = levels(own)
    figure = ts.plot_tradeoff(cheapest).update_traces(name="Cheapest", selector={"name": "Plan"})
    if own.sites and own.cluster_size != cheapest.cluster_size:
        return figure  # the visitor's plan lies on another surface
    return theme.mark(figure, getattr(own, outer), getattr(own, inner), 3, "Your plan", "diamond")
