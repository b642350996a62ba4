"""What the tabs share."""

from typing import Any

import streamlit as st

import testsize as ts
from ui import drawing
from ui.plan.planned import Planned

FORMS = {"margin": ".3g", "power": ".1%", "cluster_size": ",.6g", "clusters_per_site": ",.6g"}
NO_GROUPS = "This plan's rows are independent. Choose new donors or sites under “Who is the model for?” to see this."
APPROXIMATE = "This study is small, so only your own plan was simulated. The lines are less exact further from it."
SENSIBLE_POWER = 0.5, 0.9999  # outside which no size is sought for a power


def cell(name: str, value: Any) -> str:
    return "" if value is None else format(value, FORMS.get(name, ",.0f"))


def levels(plan: ts.Plan) -> tuple[str, str]:
    """The independent unit, and the size within it."""
    return ("sites", "clusters_per_site") if plan.sites else ("clusters" if plan.clusters else "rows", "cluster_size")


def no_sizes_to_trade(planned: Planned) -> str | None:
    """Why larger units cannot be weighed against more of them, if they cannot."""
    plan = planned.plan
    if levels(plan)[0] == "rows":
        return NO_GROUPS
    if not (plan.sites or plan.pilot or "icc" in plan.arguments):
        return f"To see what more rows would give, fill in “{planned.draft.label('icc')}”."
    return None


def same_target(planned: Planned) -> dict[str, Any] | None:
    """The changes that make a plan solve for its target. That of a given size is exactly what the size gives."""
    plan = planned.plan
    if planned.draft.answers["solve"] != "precision":
        return {}
    if plan.targets:
        stated = zip(plan.arguments["targets"], plan.targets, strict=True)
        return {"targets": [given | {"margin": target.margin} for given, target in stated]}
    if plan.power is None:
        return {"margin": plan.margin}
    return {"power": plan.power} if SENSIBLE_POWER[0] <= plan.power <= SENSIBLE_POWER[1] else None


def show_code(planned: Planned, *then: str) -> None:
    with st.expander("Methods and code"):
        drawing.reproduction(planned.plan.methods, planned.recipe(*then))
