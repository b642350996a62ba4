"""The plan's inputs, shared by the Plan and Trade-offs pages. They show the state, and tell it of each change."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from testsize.support.wording import listed
from ui.choices import choices
from ui.fields import fold
from ui.form import Form
from ui.plan.address import keep, state, visit
from ui.plan.interview import metrics_in
from ui.plan.pilot import Pilot, ask_for_pilot
from ui.plan.questions import CRITERIA, Answer
from ui.plan.state import Draft

HEADINGS = {"goal": "The target", "model": "What you expect", "design": "The data"}
FOLDS = {
    "follow_up": "A time to an event",
    "looks": "Stop labelling early",
    "assurance": "Assurance by simulation",
    "costs": "Costs",
    "more": "More options",
}
# The inputs that a library's keyword comes from, where they have other names.
SOURCES = {
    "expected": ("expected", "expected_b"),
    "alternative": ("better",),
    "margin": (*(f"margin_{name}" for name in CRITERIA), "margin_subgroup"),
}
# The choice that brings an input which is not on the page.
REVEALED_BY = {
    "pilot": ("basis", "pilot"),
    "noninferiority": ("aim", "not_worse"),
    "expected": ("auc", ...),  # from which it then follows
    **dict.fromkeys(("rows", "clusters", "sites"), ("solve", "precision")),
}


def ask_for_plan(elsewhere: Mapping[str, Any]) -> tuple[Form, str | None]:
    """The form, and what must be done before there is a plan. `elsewhere` has the sections that a tab shows."""
    draft, form = state().draft, Form(f"plan.{visit().edition}", on_change=_answer)
    pilot_place = _draw_sections(form, draft, elsewhere)
    _name_options(form, draft)
    if not metrics_in(draft.answers):
        return form, "Give a margin for at least one criterion."
    with pilot_place:
        pilot = ask_for_pilot(draft.answers) if draft.piloted else None
    if (measured := pilot if isinstance(pilot, Pilot) else None) != draft.pilot:
        keep(draft=replace(draft, pilot=measured))
    if draft.unanswered:
        return form, f"Fill in {listed(f'“{draft.label(name)}”' for name in draft.unanswered)}."
    return form, pilot if isinstance(pilot, str) else None


def _draw_sections(form: Form, draft: Draft, elsewhere: Mapping[str, Any]) -> Any:
    """Returns the place among them for a pilot's inputs."""
    sections = {each.section for each in draft.asked.values()}
    _section(form, draft, "top")
    for section, heading in HEADINGS.items():
        if section in sections:
            st.subheader(heading, anchor=False)
            _section(form, draft, section)
        if section == "goal":
            pilot_place = st.container()
    for section, title in FOLDS.items():
        if section in sections and section in elsewhere:
            with elsewhere[section]:
                _section(form, draft, section)
        elif section in sections:
            if any(each.section == section and each.value != each.question.start for each in draft.asked.values()):
                choices().opened.add(title)  # nothing that shapes the plan is out of sight
            with fold(title):
                _section(form, draft, section)
    return pilot_place


def _name_options(form: Form, draft: Draft) -> None:
    """Lets a message name an input for each of the library's options that has none of its own name."""
    for option, names in SOURCES.items():
        if filled := [name for name in names if name in draft.answers]:
            form.stand_together_for(filled, option)
    for option, (name, value) in REVEALED_BY.items():
        if option not in form.fields and name in draft.asked:
            form.stands_for(name, option, set_to=value)


def _answer(name: str, value: Answer | None) -> None:
    keep(draft=state().draft.answering({name: value}))


def _section(form: Form, draft: Draft, section: str) -> None:
    with st.container(key=None if section == "top" else f"pairs-{section}"):
        for name, (place, question, slot, value) in draft.asked.items():
            if place != section:
                continue
            own, question = form.within(slot), question.worded(draft.unit)
            if question.options:
                own.choice(name, question.label, question.help, question.options, value, radio=section == "top")
            elif isinstance(value, bool):
                own.flag(name, question.label, question.help, value)
            else:
                assert not isinstance(value, str)
                own.number(name, question.label, question.help, value, question.step, question.blank or "Needed")
