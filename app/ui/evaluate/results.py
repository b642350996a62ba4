"""A report's document, dealt out into tabs."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

import testsize as ts
from testsize.display.document import Block, Document, describe
from testsize.display.export import render
from ui import drawing
from ui.evaluate.request import Evaluation
from ui.form import Form
from ui.table_page import show_inputs_named_in

SUMMARY = "Summary"
# By a section's topic. Any other section has a tab of its own, under its heading.
TABS = {"confusion": SUMMARY} | dict.fromkeys(("results", "follow_up", "influence"), "All metrics")
TONES: dict[str, drawing.Tone] = {"shown": "good", "undecided": "caution", "refuted": "bad"}


def show_report(request: Evaluation, form: Form, report: ts.Report) -> None:
    if request.lock and report.look and report.look.number > request.lock.looks:
        st.rerun()  # the inputs were drawn before this look, and count the looks too
    document = describe(report)
    show_inputs_named_in(document, form)
    tabs = _dealt(document)
    drawing.answer(drawing.lead_of(document).text, TONES[report.gate.verdict] if report.gate else "good")
    with st.container(horizontal=True, key="downloads"):
        if request.lock:
            drawing.download("Access log", request.lock.log_name, request.lock.log, type="primary")
        drawing.download_result("Report", "report.html", report, type="primary")
        drawing.download_result("CSV", "report.csv", report)
        drawing.download_result("JSON", "report.json", report)
        if "Curves" in tabs:
            drawing.download("Curves", "curves.csv", lambda: render(report.curves, "csv"))
        if report.stopping and report.stopping.decision != "stop":
            help = "If its labels are in this file. Otherwise upload the file again once they are."
            st.button("Go on to the next batch", help=help, on_click=drawing.forget_result, args=(form,))
    if request.lock:
        st.caption("This look is logged. Keep the access log beside the manifest, and upload both next time.")
    contents: dict[str, Callable[[], None]] = {name: partial(drawing.show, blocks) for name, blocks in tabs.items()}
    contents["Methods and code"] = lambda: drawing.reproduction(report.methods, request.recipe())
    drawing.tabs("evaluate.tab", contents)


def _dealt(document: Document) -> dict[str, list[Block]]:
    (_, opening), *sections = document.sections()
    tabs = {SUMMARY: drawing.body_of(Document("", opening))}
    for heading, blocks in sections:
        assert heading is not None
        if heading.topic in TABS:
            tabs.setdefault(TABS[heading.topic], []).extend([replace(heading, folded=False), *blocks])
        elif heading.topic != "methods":
            tabs[heading.text] = blocks
    return tabs
