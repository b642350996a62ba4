"""The plan's inputs, shared by the Plan and Trade-offs pages, and kept in step with the address bar."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from testsize import InputError
from ui import drawing
from ui.form import Form
from ui.plan import links
from ui.plan.interview import interview
from ui.plan.pilot import Pilot, ask_for_pilot
from ui.plan.presets import PRESETS
from ui.plan.questions import PILOTS, Answers, Question

OF_ONE_METRIC = ("expected", "expected_b", "margin", "bound", "noninferiority", "censoring")
HEADINGS = {"goal": "The target", "model": "What you expect", "design": "The data"}


@dataclass
class Draft:
    """What a visitor has entered, including answers to questions that no longer apply and may again."""

    loading: Answers | None  # a link's or a preset's answers, until the inputs have taken them
    edition: int = 0  # inputs of a new edition start afresh
    values: dict[str, Any] = field(default_factory=dict)


def load(answers: Answers, remembered: dict[str, Any] | None = None) -> None:
    old = st.session_state.get("plan.draft")
    st.session_state["plan.draft"] = Draft(answers, old.edition + 1 if old else 0, remembered or {})


def amend(answers: Answers) -> None:
    """As `load`, for a change to the visitor's own plan, so that what it hides is not forgotten."""
    load(answers, st.session_state["plan.draft"].values)


def load_link(link: str) -> None:
    load(links.from_query(link))


def open_draft() -> None:
    """A new visitor starts from their link or, with none, from the first preset. A bad link ends the page here."""
    if "plan.draft" in st.session_state:
        return
    given = {name: st.query_params.get_all(name) for name in st.query_params if not name.startswith("utm_")}
    first = next(iter(PRESETS.values())).link
    try:
        load(links.restored(given) if given else links.from_query(first))
    except InputError as error:
        drawing.refusal(f"This link cannot be opened. {error}")
        st.button("Start from an example instead", on_click=load_link, args=(first,))
        st.stop()


def offer_presets(answers: Mapping[str, Any]) -> None:
    current = next((preset for preset in PRESETS.values() if links.from_query(preset.link) == answers), None)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="presets"):
        st.caption("Start from:", width="content")
        for name, preset in PRESETS.items():
            looks: Any = "primary" if preset is current else "secondary"
            st.button(
                name, help=preset.story, type=looks, on_click=load_link, args=(preset.link,), key=f"preset.{name}"
            )
    # Always one caption, so that the inputs below stay still when a preset is first changed.
    st.caption(
        f"Example: {current.story} Put in your own figures."
        if current
        else "Your own plan. This page's address is its link."
    )


def ask_for_plan() -> tuple[Answers, Pilot | str | None, Form]:
    """The answers; the pilot, or what keeps it from being used; and the form, which knows the inputs' labels."""
    draft: Draft = st.session_state["plan.draft"]
    form, so_far = Form(f"plan.{draft.edition}"), dict[str, Any]()
    frames = {name: st.container() for name in ("top", "goal", "pilot", "model", "design", "more")}
    places: dict[str, Any] = {"top": frames["top"]}

    def ask(section: str, name: str, question: Question) -> Any:
        if section not in places:
            frame = frames[section].expander("More options") if section == "more" else frames[section]
            if section in HEADINGS:
                frame.subheader(HEADINGS[section], anchor=False)
            places[section] = frame.container(key=f"pairs-{section}")
        # A margin for the AUC says nothing of one for the RMSE, and a guess must not overrule a pilot unnoticed.
        slot = f"{name}.{so_far.get('metric') if name in OF_ONE_METRIC else ''}.{question.blank == PILOTS}"
        value = draft.loading.get(name) if draft.loading else draft.values.get(slot, question.start)
        variant = zlib.crc32(repr((slot, question.blank, question.options)).encode())
        with places[section]:
            found = _input(form.within(str(variant)), name, question.worded(so_far.get("unit", "donor")), value)
        so_far[name] = draft.values[slot] = found
        return found

    answers = interview(ask)
    draft.loading = None
    if answers["who"] != "rows" and answers["basis"] == "stated":
        frames["design"].caption(
            "Likeness is hard to guess. A pilot measures it, and Trade-offs shows how much it matters."
        )
    if st.query_params.to_dict() != (link := links.parameters(answers)):
        st.query_params.from_dict(link)
    with frames["pilot"]:
        return answers, ask_for_pilot(answers) if answers["basis"] == "pilot" else None, form


def _input(form: Form, name: str, question: Question, value: Any) -> Any:
    label, help = question.label, question.help
    if value is None and not question.blank:
        value = question.start
    if question.options:
        return form.choice(name, label, help, question.options, value, radio=name in ("question", "who"))
    if isinstance(question.start, bool):
        return form.flag(name, label, help, value)
    return form.number(name, label, help, value, question.step, question.blank)
