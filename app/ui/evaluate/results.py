"""A report's document, dealt out into tabs."""

from dataclasses import replace
from functools import partial

import streamlit as st

import testsize as ts
from testsize.display.document import Block, Document, Figure, describe
from testsize.display.export import render
from ui import drawing
from ui.recipe import Recipe

# The tab for each topic of a report's sections. Any other goes under Results.
TABS = {
    "confusion": "Classes",
    "comparison": "Comparison",
    "sites": "Sites",
    "subgroups": "Subgroups",
    "monitoring": "Monitoring",
    "curves": "Figures",
}


def show_report(report: ts.Report, recipe: Recipe) -> None:
    document = describe(report)
    drawing.answer(drawing.lead_of(document).text)
    with st.container(horizontal=True):
        drawing.download_result("Report", "report.html", report, type="primary")
        drawing.download_result("CSV", "report.csv", report)
        drawing.download_result("JSON", "report.json", report)
        if any(isinstance(block, Figure) for block in _sections(document)["Figures"]):
            drawing.download("Curves", "curves.csv", lambda: render(report.curves, "csv"))
    sections = _sections(document)
    contents = {name: partial(drawing.show, blocks) for name, blocks in sections.items() if blocks}
    drawing.tabs("evaluate.tab", {**contents, "Methods and code": lambda: drawing.reproduction(report.methods, recipe)})


def _sections(document: Document) -> dict[str, list[Block]]:
    sections: dict[str, list[Block]] = {name: [] for name in ("Results", *TABS.values())}
    for heading, blocks in document.sections():
        if heading is None:
            sections["Results"] += drawing.body_of(Document("", blocks))
        elif heading.topic in TABS:
            sections[TABS[heading.topic]] += blocks
        elif heading.topic != "methods":
            sections["Results"] += [replace(heading, folded=False), *blocks]
    return sections
