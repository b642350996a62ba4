"""The visitor's plan state, kept in step with the address on every page. So a reload keeps it, and Back undoes."""

from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import parse_qs, urlencode

import streamlit as st

from testsize import InputError
from ui.choices import choices
from ui.fields import page
from ui.plan import links
from ui.plan.pilot import put_back
from ui.plan.state import Draft, PlanState

# Streamlit empties the address when another page is opened, and writing it from Python would add a step for Back.
# And a click that comes quickly after another still carries the older address, so only the browser can tell Back.
SCRIPT = """export default function ({ data, setStateValue }) {
  if (data.query && !location.search) history.replaceState(history.state, "", `?${data.query}`);
  window.onpopstate = () => setStateValue("went", { query: location.search.slice(1), at: Date.now() });
}"""
MOST_PAST = 20
FIRST = PlanState()


@dataclass
class Visit:
    state: PlanState = FIRST
    edition: int = 0  # rises when the state is replaced, so that inputs which still show the old one cannot write to it
    shown: dict[str, str] | None = None  # the state as the address has it
    past: dict[str, PlanState] = field(default_factory=dict)  # by their links, which hold no pilot or hidden answer
    refusal: str = ""  # why the address cannot be opened
    ignored: list[str] = field(default_factory=list)  # the names in the address that are not ours


def visit() -> Visit:
    found: Visit = st.session_state["plan.visit"]
    return found


def state() -> PlanState:
    return visit().state


def keep(**changes: Any) -> None:
    """Changes parts of the state. The address follows when a redraw starts, so a change of answer needs a callback."""
    here = visit()
    here.state = replace(here.state, **changes)
    choices().values["plan.entered"] = here.state.draft.entered
    here.past.pop(link := links.query(here.state), None)
    here.past = dict([*here.past.items(), (link, here.state)][-MOST_PAST:])


def load(draft: Draft, **changes: Any) -> None:
    """Puts a plan in the inputs, with its pilot if that is another."""
    if draft.pilot and draft.pilot != state().draft.pilot:
        put_back(draft.pilot)
    keep(draft=draft, **changes)
    visit().edition += 1
    visit().refusal = ""


def amend(**changes: Any) -> None:
    """Answers some questions on the visitor's behalf."""
    load(state().draft.answering(changes))


def follow_address() -> dict[str, str]:
    """Reads the address when a visit starts and on Back or Forward, and otherwise writes it. Gives its parameters."""
    if "plan.visit" not in st.session_state:
        st.session_state["plan.visit"] = Visit()
        _open({name: st.query_params.get_all(name) for name in st.query_params})
    _recall_hidden()
    here = visit()
    if not here.refusal and (now := _parameters(here.state)) != here.shown:
        st.query_params.from_dict(now)
        here.shown, here.ignored = now, []
    address = {"page": page().title, "query": urlencode(here.shown or {})}
    st.components.v2.component("history", js=SCRIPT)(key="history", data=address, on_went_change=_went)
    return here.shown or {}


def _went() -> None:
    _open(parse_qs(st.session_state["history"]["went"]["query"], keep_blank_values=True))


def _open(address: links.Parameters) -> None:
    """The address is left as it came, since writing it again would be one more step for Back."""
    try:
        found, visit().ignored = links.opened(address)
    except InputError as error:
        visit().refusal, visit().shown = f"This link cannot be opened. {error}", None
        return
    found = visit().past.get(links.query(found), found)
    load(found.draft, pins=found.pins)
    visit().shown = _parameters(found)


def _parameters(plans: PlanState) -> dict[str, str]:
    """The bare address stands for the first plan, so that Back can leave the app."""
    found = links.parameters(plans)
    return {} if found == links.parameters(FIRST) else found


def _recall_hidden() -> None:
    """After a reload, the tab hands back the answers that no input shows, which a link does not hold."""
    draft = state().draft
    known = draft.entered.keys() | {each.slot for each in draft.asked.values()}
    if hidden := {slot: value for slot, value in choices().values.get("plan.entered", {}).items() if slot not in known}:
        keep(draft=replace(draft, entered={**hidden, **draft.entered}))


def link_to(plans: PlanState) -> str:
    root = (st.context.url or "").removesuffix("tradeoffs").rstrip("/")
    return f"{root}/?{links.query(plans)}"
