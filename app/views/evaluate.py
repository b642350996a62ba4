"""Evaluate: from locked predictions to intervals and a report."""

import streamlit as st

from ui import drawing
from ui.evaluate.inputs import ask_for_evaluation
from ui.evaluate.results import show_report
from ui.examples import TO_EVALUATE
from ui.form import Form
from ui.source import ask_for_table, offer_examples
from ui.table_page import frame, respond

inputs, results = frame()
with inputs:
    drawing.heading("Evaluate", "Put honest intervals on a model's final results.")
    help = "One row for each prediction, with its true outcome."
    source = ask_for_table("evaluate", "Test results", help, TO_EVALUATE)
if source is None:
    with results:
        st.info(
            "Upload a table with one row for each prediction: the true outcome, the model's output and, if rows share "
            "one, the patient or donor."
        )
        offer_examples("evaluate", TO_EVALUATE)
else:
    form = Form(source.scope)
    with inputs:
        request = ask_for_evaluation(form, source)
    action, prompt = "Evaluate", "Check the columns, and above all the independent unit."
    if logged := not isinstance(request, str) and request.lock is not None:
        action = "Evaluate, and log this look"
        prompt = "Check every input first. After this look, other predictions or options make the test set unfair."
    with results:
        respond(form, source, request, show_report, action, prompt, logged)
