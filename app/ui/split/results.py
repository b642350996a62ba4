"""A split or an audit on the page."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

import testsize as ts
from testsize.display.document import describe
from testsize.display.markdown import escaped
from testsize.display.pages.splitting import size_in_words
from testsize.support.wording import listed
from ui import drawing
from ui.source import Source
from ui.split.work import (
    Outcome,
    audit_recipe,
    output_name,
    split_recipe,
)


def show_split(outcome: Outcome, source: Source, given: Mapping[str, Any]) -> None:
    parts, document = outcome.split, describe(outcome.split)
    lead = drawing.lead_of(document)
    drawing.answer(lead.text)
    _verdict(outcome.audit)
    with st.container(horizontal=True):
        drawing.download("Table with partitions", output_name(source), outcome.table, type="primary")
        if parts.manifest:
            drawing.download("Manifest", "manifest.json", parts.manifest.to_json)
    if not parts.manifest and parts.test.any():
        st.caption("Choose a row id to get a manifest, which locks the test set.")
    seed = "" if parts.rng is None else f", with seed {parts.rng}"
    methods = f"The data were split with testsize {ts.__version__}{seed}. {parts.statement} {size_in_words(parts)}"
    drawing.tabs(
        "split.tab",
        {
            "Split": lambda: drawing.show(drawing.body_of(document)),
            "Audit": lambda: drawing.show(drawing.body_of(describe(outcome.audit))),
            "Methods and code": lambda: drawing.reproduction(
                f"{methods} {_audit_methods(outcome.audit)}", split_recipe(source, given)
            ),
        },
    )


def show_audit(audit: ts.Audit, source: Source, given: Mapping[str, Any]) -> None:
    _verdict(audit)
    drawing.download_result("Audit", "audit.html", audit, type="primary")
    drawing.tabs(
        "audit.tab",
        {
            "Audit": lambda: drawing.show(drawing.body_of(describe(audit))),
            "Methods and code": lambda: drawing.reproduction(_audit_methods(audit), audit_recipe(source, given)),
        },
    )


def _verdict(audit: ts.Audit) -> None:
    text = escaped(f"Audit: {audit.verdict}")
    if not audit.ok:
        st.error(text, icon=":material/error:")
    elif not audit.complete:
        st.warning(text, icon=":material/warning:")
    elif audit.warnings:
        st.warning(
            f"{text} Read its {'warning' if len(audit.warnings) == 1 else 'warnings'}.", icon=":material/warning:"
        )
    else:
        st.success(text, icon=":material/check_circle:")


def _audit_methods(audit: ts.Audit) -> str:
    found = " ".join([audit.verdict, *(leak.message for leak in audit.leaks)])
    return f"An audit with testsize checked for {listed(audit.checked, most=20)}. {found}"
