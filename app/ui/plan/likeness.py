"""What the ICC, which few people know, means for this design."""

from typing import Any, NamedTuple

import streamlit as st

import testsize as ts
from testsize.display.document import Paragraph
from testsize.support.wording import counted, plural
from ui import drawing
from ui.plan.address import amend
from ui.plan.planned import Planned
from ui.plan.state import INNER_LEVELS

NOTABLE = {"icc": 0.1, "site_icc": 0.02}  # a higher value to show, where the plan's own is about 0


class Likeness(NamedTuple):
    """Its value in a plan, and the least and most that the other allows."""

    own: float
    low: float
    high: float


def explain_likeness(planned: Planned) -> None:
    plan = planned.plan
    if not likenesses(plan):
        return
    with st.container(border=True, gap="xsmall"):
        sentences = drawing.remembered("plan.likeness", planned, lambda: _sentences(planned))
        drawing.show([Paragraph(" ".join(sentences))])
        if not plan.pilot:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.button("Measure it from a pilot", on_click=amend, kwargs={"basis": "pilot"}, type="primary")
                st.caption("The likeness is hard to guess. A small table of results shows it.", width="content")


def likenesses(plan: ts.Plan) -> dict[str, Likeness]:
    """Those that bear on the plan."""
    found = {}
    if plan.icc is not None and plan.cluster_size != 1:
        found["icc"] = Likeness(plan.icc, plan.site_icc or 0.0, 1.0)
    if plan.site_icc is not None:
        found["site_icc"] = Likeness(plan.site_icc, 0.0, plan.arguments.get("icc", 1.0))
    return found


def _sentences(planned: Planned) -> list[str]:
    plan, typical = planned.plan, planned.without_assurance().plan
    return [_worth(plan), *(_if_otherwise(typical, name, *each) for name, each in likenesses(plan).items())]


def _worth(plan: ts.Plan) -> str:
    outer = "sites" if plan.sites else "clusters"
    rows = plan.rows / getattr(plan, outer)
    worth = rows / plan.design_effect
    amount = f"about {worth:,.{0 if worth >= 20 else 1}f} independent rows" if worth > 1 else "one row at most"
    cause = "Because they are alike" if plan.sites else f"At a likeness (ICC) of {plan.icc:.2g}"
    return f"{cause}, one {plan.nouns.for_kind(outer)}'s {round(rows, 1):,.10g} rows are worth {amount}."


def _if_otherwise(plan: ts.Plan, name: str, own: float, low: float, high: float) -> str:
    """The answer at half and at twice a likeness."""
    values = [min(max(float(f"{each:.2g}"), low), high) for each in (own / 2, 2 * own or NOTABLE[name])]
    table = plan.vary(name, [value for value in values if value != own], approximate=True)
    subjects = f"the {plan.nouns.for_kind('clusters' if name == 'icc' else 'sites')} likeness (ICC)", "it"
    # Too low a likeness can contradict the other assumptions. Too high a one can put the target out of reach.
    made = table[table["error"].isna() | ((table[name] > own) & (plan.solved_for in INNER_LEVELS))]
    rows = zip(made.to_dict("records"), subjects, strict=False)
    cases = ", and ".join(f"{_outcome(plan, row)} if {subject} were {row[name]:.3g}" for row, subject in rows)
    return cases and f"You would {'get' if plan.solved_for in ('margin', 'power') else 'need'} {cases}."


def _outcome(plan: ts.Plan, row: dict[Any, Any]) -> str:
    if isinstance(row["error"], str):
        return f"more {plural(plan.nouns.for_kind('sites' if plan.sites else 'clusters'))}"
    found = row[plan.solved_for]
    if plan.solved_for in ("margin", "power"):
        return f"a {plan.solved_for} of {found:{'.0%' if plan.solved_for == 'power' else '.2g'}}"
    if plan.solved_for == "cluster_size":
        return f"{counted(round(found), 'row')} per {plan.cluster_noun}"
    if plan.solved_for == "clusters_per_site":
        return f"{plan.nouns.counted(round(found), 'clusters' if plan.clusters else 'rows')} per {plan.site_noun}"
    return plan.nouns.counted(round(found), plan.solved_for)
