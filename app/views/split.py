"""Split: hold out a test set by the right unit, or audit a split that exists."""

from collections.abc import Callable

import streamlit as st

from ui import drawing
from ui.examples import TO_SPLIT
from ui.form import Form
from ui.source import ask_for_table, offer_examples
from ui.split.auditing import ask_for_audit
from ui.split.inputs import ask_for_split, follow_plan
from ui.split.results import show_audit, show_split
from ui.table_page import frame, respond

inputs, results = frame()
with inputs:
    drawing.heading("Split", "Hold out a test set by the right unit, and check it for leaks.")
    source = ask_for_table("split", "Your data", "All the rows that you have, before any model is built.", TO_SPLIT)
follow_plan(source)
if source is None:
    with results:
        planned = " The test set will be as large as your plan needs." if Form("split").get("by_plan") else ""
        st.info(
            "Upload a table with one row for each sample. It comes back unchanged, with a column that says train or "
            f"test.{planned}"
        )
        offer_examples("split", TO_SPLIT)
else:
    with inputs:
        help = "Looks for leaks. Untick it to split anew, and keep the old column too."
        already = "partition" in [*source.outline.columns, *source.outline.likely]
        auditing = Form(f"{source.scope}.page").flag("audit", "It is already split: only audit it", help, already)
        form = Form(f"{source.scope}.audit" if auditing else source.scope)
        request = ask_for_audit(form, source) if auditing else ask_for_split(form, source)
    with results:
        prompt = f"Check the {'columns' if auditing else 'size and the columns'}, and above all the unit to keep whole."
        show: Callable[..., None] = show_audit if auditing else show_split
        respond(form, source, request, show, "Audit" if auditing else "Split", prompt)
