"""A visitor's plan: how it is made, said in one sentence, and repeated."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

import testsize as ts
from testsize.display.document import Block, Figure, Notes, Paragraph, Table
from testsize.support.calls import plan_call, plan_command
from testsize.support.wording import counted
from ui import drawing
from ui.plan import links
from ui.plan.inputs import ask_for_plan, offer_presets, open_draft
from ui.plan.interview import arguments
from ui.plan.pilot import Pilot
from ui.plan.questions import Answers
from ui.recipe import Recipe


@dataclass(frozen=True, eq=False)
class Planned:
    plan: ts.Plan
    answers: Answers
    pilot: Pilot | None

    def changed(self, **changes: Any) -> "Planned":
        return replace(self, plan=self.plan.replan(**changes))

    def worded(self, text: str) -> str:
        """With the visitor's own word, such as donor, for a cluster."""
        unit: str = self.answers.get("unit", "cluster")
        text = text.replace("Cluster size ", "Rows per cluster: ")
        return re.sub(
            r"\b([Cc])luster(?=s?\b(?!=))", lambda found: unit.capitalize() if found[1] == "C" else unit, text
        )

    def block(self, block: Block) -> Block:
        """A part of the plan's document, in those words."""
        match block:
            case Paragraph(text):
                return Paragraph(self.worded(text))
            case Notes(items):
                return replace(block, items=[self.worded(item) for item in items])
            case Table(columns, _, caption):
                return replace(block, columns=[self.worded(name) for name in columns], caption=self.worded(caption))
            case Figure(draw, caption):
                return Figure(lambda: self._relabelled(draw()), self.worded(caption))
        return block

    def _relabelled(self, figure: Any) -> Any:
        for part in (figure.layout.xaxis.title, figure.layout.yaxis.title, *figure.layout.annotations):
            part.text = part.text and self.worded(part.text)
        for trace in figure.data:
            trace.hovertemplate = trace.hovertemplate and self.worded(trace.hovertemplate)
        return figure

    @property
    def sentence(self) -> str:
        """The size, the target that sets it, and what is left for training."""
        plan, budget = self.plan, self.plan.budget
        sentences = re.split(r"(?<=\.) (?=[A-Z])", plan.summary)
        if budget and budget.test_share > 1:
            return self.worded(" ".join(sentences[:2]))
        clauses = [sentences[0].removesuffix(".")]
        if plan.saving:
            clauses.append(sentences[-1][0].lower() + sentences[-1][1:-1])
        missed = sum(not target.met for target in plan.targets)
        if missed:
            clauses.append(f"this size misses {missed} of your {counted(len(plan.targets), 'target')}")
        elif len(plan.targets) > 1:
            clauses.append(f"this is the hardest of your {len(plan.targets)} targets")
        if budget and budget.left:
            rows = "" if budget.unit == "rows" else f" ({counted(budget.rows_left, 'row')})"
            left = f"{'' if budget.enough else 'only '}{counted(budget.left, budget.unit[:-1])}{rows}"
            clauses.append(f"it leaves {left} for training")
        elif budget:
            clauses.append(f"with only {counted(budget.available, budget.unit[:-1])} in all, none is left for training")
        return self.worded("; ".join(filter(None, [clauses[0], ", and ".join(clauses[1:])])) + ".")

    def recipe(self, *then: str, **flags: Any) -> Recipe:
        """The lines that make `plan`, and then any more Python."""
        start, table = (self.pilot.recipe, self.pilot.flags) if self.pilot else (Recipe(), {})
        made = plan_call("plan = ts.plan", self.plan.arguments, self.pilot is not None)
        return start + Recipe([made, *then], [plan_command(self.plan.arguments, **table, **flags)])


def plan_page(page: str) -> tuple[Planned, Any]:
    """The presets, the answer, the inputs and an empty column for the rest. With no answer, the page ends here."""
    open_draft()
    presets, banner = st.container(), st.container(key="banner")
    inputs, results = st.container(key=f"{page}-columns").columns([1.1, 2], gap="large")
    with inputs:
        answers, pilot, form = ask_for_plan()
    with presets:
        offer_presets(answers)
    st.session_state["plan.current"] = None
    with banner, drawing.messages(form):
        if isinstance(pilot, str):
            st.info(pilot)
        else:
            planned = drawing.remembered("plan.made", (answers, pilot), lambda: _planned(answers, pilot))
            st.session_state["plan.current"] = planned
            drawing.answer(planned.sentence)
            return planned, results
    return st.stop()


def _planned(answers: Answers, pilot: Pilot | None) -> Planned:
    return Planned(ts.plan(**arguments(answers), pilot=pilot and pilot.result), answers, pilot)


def link_to(answers: Mapping[str, Any]) -> str:
    page = (st.context.url or "").removesuffix("tradeoffs").rstrip("/")
    return f"{page}/?{links.query(answers)}"
