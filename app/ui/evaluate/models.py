"""The inputs for results with a row for each model and item, in one file or in several."""

from dataclasses import replace

import streamlit as st

from testsize.display.markdown import escaped
from testsize.inputs.tables import MODEL_FILE
from testsize.support.wording import quoted
from ui.form import Form, input_key
from ui.source import Source

DIRECTIONS = {None: "A higher score, or a lower ratio", "higher": "Higher", "lower": "Lower"}


def ask_for_models(form: Form, source: Source) -> Source:
    """The source, with any other models' files. The inputs stay folded away unless the table looks long."""
    outline = source.outline
    with st.expander("Many models, or repeated samples", expanded=bool(outline.likely_long)):
        page, help = Form(f"{form.scope}.page"), "Then add those files here."
        if source.key != "example" and page.flag("several", "Each model has its own file", help):
            source = replace(source, others=_other_files(f"{form.scope}.others"))
        model, item = ([name] for name in outline.likely_long) if outline.likely_long else ([], [])
        help = "The column of the models' names, if each has its own rows."
        form.some_of("model", "Model", help, outline.columns, model, "The file's name" if source.others else "None")
        help = "The id of the question or case. A model's repeated samples of one item count once."
        form.some_of("item", "Item", help, outline.columns, item)
    return source


def _other_files(held: str) -> tuple[tuple[str, bytes, str], ...]:
    picker = input_key(held)

    def hold() -> None:
        st.session_state[held] = st.session_state.get(picker) or []

    help = "One file a model, with the same columns. They are joined on the item."
    showing = st.file_uploader("Other models' files", accept_multiple_files=True, key=picker, on_change=hold, help=help)
    uploads = st.session_state.get(held, [])
    if uploads and not showing:  # the picker forgets its files when another page is opened
        st.button(
            escaped(f"Remove {quoted((each.name for each in uploads), most=2)}"), on_click=hold, icon=":material/close:"
        )
    return tuple((each.name, each.getvalue(), each.file_id) for each in uploads)


def model_names(form: Form, source: Source, column_role: str) -> list[str]:
    """The models that the inputs so far describe, as the report will name them."""
    named = form.given.get("model") or [MODEL_FILE] * bool(source.others)
    if not named:
        return list(form.given.get(column_role, ()))
    return source.ids(named)
