"""Plan: from the decision to the size of the test set."""

from itertools import takewhile

import streamlit as st

from testsize.display.document import Figure, Heading, Notes, Paragraph, describe
from testsize.display.markdown import escaped
from testsize.support.wording import percent
from ui import drawing
from ui.form import Form
from ui.plan.planned import link_to, plan_page
from ui.tradeoffs import pins

drawing.heading("Plan", "How large a test set do you need?")
planned, results = plan_page("plan")
plan = planned.plan


def details() -> None:
    closing = Heading("Sized for"), Heading("Methods")
    opening = takewhile(lambda block: block not in closing, drawing.body_of(describe(plan)))
    blocks = [block for block in opening if not isinstance(block, Figure)]  # the figure has its own tab
    if plan.design_effect > 1.05:
        worth = (
            f"Because they are alike, the rows that count are worth about {plan.effective_size:,.0f} independent ones."
        )
        blocks.insert(0, Paragraph(worth))
    blocks.sort(key=lambda block: not (isinstance(block, Notes) and block.warning))
    drawing.show(map(planned.block, blocks))


def figure() -> None:
    drawing.show(planned.block(block) for block in describe(plan).blocks if isinstance(block, Figure))


def assurance() -> None:
    form = Form("plan.assurance")
    with st.container(key="pairs-assurance"):
        form.number("n_simulations", "Studies to simulate", "More are steadier and slower.", 1000, step=500)
        form.number("rng", "Seed", "The same seed gives the same studies.", 0, step=1)
        if plan.power is None and planned.answers["solve"] != "precision":
            help = "Finds the size at which this share of studies reach the margin, such as 0.9."
            form.number("assurance", "Enlarge it to this assurance", help, step=0.05, blank="Keep the size")
    prompt = (
        "The plan's margin is the typical one, so about half of studies do worse. Simulate it to see by how much."
        if plan.power is None
        else "Simulate more studies to check the power."
    )
    with drawing.messages(form):
        if found := drawing.on_request(form, planned, "Simulate", prompt, lambda: planned.changed(**form.given)):
            assert found.plan.assurance
            if "assurance" in form.given:
                st.success(escaped(f"With {percent(form.given['assurance'])} assurance: {found.sentence}"))
            drawing.show(map(found.block, describe(found.plan.assurance).blocks))
            with st.expander("Methods and code"):
                drawing.reproduction(found.plan.methods, found.recipe("print(plan)"))


def take_away() -> None:
    st.subheader("Link", anchor=False)
    st.code(link_to(planned.answers), language=None, wrap_lines=True)
    st.caption(
        "The part from the ? on restores every value, in any copy of the app."
        + " The pilot must be uploaded again." * bool(planned.pilot)
    )
    drawing.reproduction(plan.methods, planned.recipe("print(plan)"))
    st.subheader("The analysis that it is sized for", anchor=False)
    st.code(plan.call, language=None, wrap_lines=True)


with results:
    with st.container(horizontal=True):
        pins.offer_pin(planned)
        drawing.download_result("Report", "plan.html", plan)
        drawing.download_result("JSON", "plan.json", plan)
    drawing.tabs(
        "plan.tab", {"Details": details, "Figure": figure, "Assurance": assurance, "Link, methods and code": take_away}
    )
