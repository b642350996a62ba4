"""Split: hold out a test set by the right unit, or audit a split that exists."""

from functools import partial

import streamlit as st

from ui import drawing
from ui.form import Form
from ui.source import ask_for_table, show_preview
from ui.split.inputs import ask_for_audit, ask_for_split
from ui.split.results import show_audit, show_split
from ui.split.work import audited, divided

drawing.heading("Split", "Hold out a test set by the right unit, and check it for leaks.")
inputs, results = st.columns([1, 2.2], gap="large")
with inputs:
    source = ask_for_table("split", "Your data", "All the rows that you have, before any model is built.")
if source is None:
    results.info(
        "Upload a table with one row for each sample. It comes back unchanged, with a column that says train or test. "
        "Or try the example."
    )
    st.stop()

with inputs:
    help, already = "Looks for leaks in a split made anywhere.", "partition" in source.outline.columns
    auditing = Form(f"split.{source.key}.page").flag("audit", "It is already split: only audit it", help, already)
    form = Form(f"split.{source.key}.{'audit' if auditing else 'split'}")
    lacking = ask_for_audit(form, source) if auditing else ask_for_split(form, source)
with results, drawing.messages(form, source.form):
    prompt = lacking or "The columns are suggestions. Check them, and above all the unit to keep whole."
    request = partial(drawing.on_request, form, source.options, ready=not lacking)
    if auditing and (audit := request("Audit", prompt, partial(audited, source, form.given))):
        show_audit(audit, source, form.given)
    elif not auditing and (outcome := request("Split", prompt, partial(divided, source, form.given))):
        show_split(outcome, source, form.given)
    else:
        show_preview(source)
