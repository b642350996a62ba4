"""A split or an audit on the page."""

import streamlit as st

import testsize as ts
from testsize.display.document import describe
from testsize.display.markdown import escaped
from testsize.display.pages.splitting import size_in_words
from testsize.support.wording import listed
from ui import drawing
from ui.form import Form
from ui.split.request import MANIFEST, Divided, Division, Inspection
from ui.table_page import show_inputs_named_in


def show_split(request: Division, form: Form, found: Divided) -> None:
    parts, document, audited = found.split, describe(found.split), describe(found.audit)
    show_inputs_named_in(document, form)
    show_inputs_named_in(audited, form)
    drawing.answer(drawing.lead_of(document).text, "caution" if parts.drawbacks or not found.audit.passed else "good")
    _verdict(found.audit)
    with st.container(horizontal=True):
        drawing.download("Table with partitions", request.output_name, found.table, type="primary")
        if parts.manifest:
            drawing.download("Manifest", MANIFEST, parts.manifest.to_json)
    if parts.manifest:
        planned = ", with your plan" if request.planned else ""
        st.caption(f"The manifest locks the test set{planned}. Keep it, and give it to Evaluate with the results.")
    seed = "" if parts.rng is None else f", with seed {parts.rng}"
    methods = f"The data were split with testsize {ts.__version__}{seed}. {parts.statement} {size_in_words(parts)}"
    drawing.tabs(
        "split.tab",
        {
            "Split": lambda: drawing.show(drawing.body_of(document)),
            "Audit": lambda: drawing.show(drawing.body_of(audited)),
            "Methods and code": lambda: drawing.reproduction(
                f"{methods} {_audit_methods(found.audit)}", request.recipe(parts)
            ),
        },
    )


def show_audit(request: Inspection, form: Form, audit: ts.Audit) -> None:
    document = describe(audit)
    show_inputs_named_in(document, form)
    _verdict(audit)
    drawing.download_result("Audit report", "audit.html", audit, type="primary")
    drawing.tabs(
        "audit.tab",
        {
            "Audit": lambda: drawing.show(drawing.body_of(document)),
            "Methods and code": lambda: drawing.reproduction(_audit_methods(audit), request.recipe()),
        },
    )


def _verdict(audit: ts.Audit) -> None:
    text = escaped(f"Audit: {audit.verdict}")
    if not audit.ok:
        st.error(text, icon=":material/error:")
    elif not audit.passed:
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
