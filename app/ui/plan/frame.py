"""What the Plan and Trade-offs pages share: the examples, the inputs, and the answer with its buttons."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import streamlit as st

from testsize.display.markdown import escaped
from testsize.support.wording import quoted
from ui import drawing
from ui.form import Form
from ui.plan.address import keep, load, state, visit
from ui.plan.inputs import ask_for_plan
from ui.plan.pilot import has_table, use_example
from ui.plan.planned import Planned, shown_plan
from ui.plan.presets import offer_presets
from ui.plan.state import PIN_NAMES, Draft


@contextmanager
def plan_page(page: str, tabs: Sequence[str], sections: Mapping[str, str]) -> Iterator[tuple[Planned | None, str]]:
    """Gives the plan, if there is one, and the name of the open tab, to draw in.

    While a tab in `sections` is open, it holds that section of the inputs. The tabs stay when there is no plan, so a
    value that caused that can be put right.
    """
    if visit().refusal:
        drawing.refusal(visit().refusal)
        st.button("Start a new plan instead", on_click=load, args=(Draft(),))
        yield None, ""
        return
    offer_presets()
    with st.container(key=f"{page}-frame"):
        inputs, results = st.container(key="plan-inputs"), st.container(key="plan-results")
    banner = results.container(key="banner")
    places = results.container(key="plan-tabs").tabs(tabs, key=f"{page}.tab", on_change="rerun")
    name, tab = next((name, place) for name, place in zip(tabs, places, strict=True) if place.open)
    with inputs:
        form, lacking = ask_for_plan({sections[name]: tab} if name in sections else {})
    planned = None
    with banner, drawing.messages(form):
        if lacking:
            _ask_first(lacking)
        else:
            with st.container():  # holds any progress bar, so that what follows keeps its place
                planned = shown_plan()
            _answer(planned)
    with tab, drawing.messages(form):
        yield planned, name
    if visit().ignored:
        st.caption(escaped(f"Ignored in the link, as no part of a plan: {quoted(visit().ignored)}."))


def _ask_first(lacking: str) -> None:
    st.info(escaped(lacking))
    if state().draft.piloted and not has_table():
        st.button("Try the example pilot", on_click=use_example, type="primary", key="example-pilot")


def _answer(planned: Planned) -> None:
    drawing.answer(planned.sentence, planned.tone)
    with st.container(horizontal=True, gap="xsmall", key="plan-actions"):
        if st.button("Split my data", icon=":material/arrow_forward:", disabled=not planned.possible):
            split = Form("split")
            split.set("by_plan", split.get("by_plan", 0) + 1)  # each press starts the tables there on the plan again
            st.switch_page("views/split.py", query_params=visit().shown)
        _offer_pin()
        drawing.download_result("Report", "plan.html", planned.plan)
        drawing.download_result("JSON", "plan.json", planned.plan)


def _offer_pin() -> None:
    name, free = state().pinned_as, [name for name in PIN_NAMES if name not in state().pins]
    pressed = st.button(
        f"Pinned as {name}" if name else "Pin to compare" if free else f"{len(PIN_NAMES)} are pinned",
        disabled=bool(name) or not free,
        icon=":material/keep:",
        key="plan.pin",
    )
    if pressed and free and not name:  # a callback would come before a changed pilot had been measured
        keep(pins={**state().pins, free[0]: state().draft})
        st.toast("Change an input, and compare the plans under “Pinned” on the Trade-offs page.")
        st.rerun()
