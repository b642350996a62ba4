"""Plan: from the decision to the size of the test set."""

from itertools import takewhile

import streamlit as st

from testsize.display.document import Figure, Heading, Notes, describe
from ui import drawing
from ui.form import Form
from ui.plan.address import amend, link_to, state
from ui.plan.frame import plan_page
from ui.plan.interview import simulation
from ui.plan.likeness import explain_likeness
from ui.plan.planned import Planned

USUAL_ASSURANCE = 0.9


def details(planned: Planned) -> None:
    explain_likeness(planned)
    body = drawing.body_of(describe(planned.plan))
    opening = takewhile(lambda block: not (isinstance(block, Heading) and block.topic == "call"), body)
    blocks = [block for block in opening if not isinstance(block, Figure)]  # the figures have their own tab
    drawing.show(sorted(blocks, key=lambda block: not (isinstance(block, Notes) and block.warning)))
    if "assurance" in planned.draft.asked and not planned.plan.assurance:
        st.caption("About half of studies of this size get a wider interval. To be surer, see the Assurance tab.")


def figure(planned: Planned) -> None:
    drawing.show(block for block in describe(planned.plan).blocks if isinstance(block, Figure))


def assurance(planned: Planned) -> None:
    plan, draft = planned.plan, planned.draft
    if plan.assurance:
        drawing.show(describe(plan.assurance).blocks)
        st.button("Go back to the typical size", on_click=amend, kwargs={"assurance": None})
        return
    if "assurance" in draft.asked:
        label = f"Enlarge it to {USUAL_ASSURANCE:.0%} assurance"
        st.button(label, on_click=amend, kwargs={"assurance": USUAL_ASSURANCE})
    prompt = (
        "The plan's margin is the typical one, so about half of studies do worse. Simulate it to see by how much."
        if plan.power is None
        else "Simulate more studies to check the power."
    )
    runs = simulation(draft.answers)
    if found := drawing.on_request(Form("plan.check"), planned, "Simulate", prompt, lambda: planned.changed(**runs)):
        assert found.plan.assurance
        drawing.show(describe(found.plan.assurance).blocks)
        with st.expander("Methods and code"):
            drawing.reproduction(found.plan.methods, found.recipe("print(plan)"))


def take_away(planned: Planned) -> None:
    st.subheader("Link", anchor=False)
    st.code(link_to(state()), language=None, wrap_lines=True)
    st.caption(
        "The part from the ? on restores every value and pin, in any copy of the app."
        + " The pilot must be uploaded again." * planned.draft.piloted
    )
    drawing.reproduction(planned.plan.methods, planned.recipe("print(plan)"))
    st.subheader("The analysis that it is sized for", anchor=False)
    st.code(planned.plan.call, language=None, wrap_lines=True)


drawing.heading("Plan", "How large a test set do you need?")
views = {"Details": details, "Figure": figure, "Assurance": assurance, "Link, methods and code": take_away}
with plan_page("plan", list(views), {"Assurance": "assurance"}) as (current, tab):
    if current:
        views[tab](current)
