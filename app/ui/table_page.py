"""What Split and Evaluate share: inputs on the left, and on the right the answer to the request that they make."""

from collections.abc import Callable
from typing import Any, Protocol, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from testsize.display.document import Document, respelled
from testsize.support.messages import Option
from ui import drawing
from ui.form import Form
from ui.source import Source

Found = TypeVar("Found")
Found_co = TypeVar("Found_co", covariant=True)


class Request(Protocol[Found_co]):
    def run(self) -> Found_co: ...


def frame() -> tuple[DeltaGenerator, DeltaGenerator]:
    """The inputs scroll by themselves, so the result or its button is in view whichever of them is changed."""
    with st.container(key="table-frame"):
        return st.container(key="table-inputs"), st.container(key="table-results")


def respond(
    form: Form,
    source: Source,
    request: Request[Found] | str,
    show: Callable[[Any, Form, Found], None],
    action: str,
    prompt: str,
    logged: bool = False,
) -> None:
    """The result, once the visitor has asked for it; and until then the table. Text says what the request lacks."""
    with drawing.messages(form, source.form):
        if isinstance(request, str):
            drawing.on_request(form, None, action, request, lambda: None, ready=False)
        elif (found := drawing.on_request(form, request, action, prompt, request.run, logged=logged)) is not None:
            show(request, form, found)
            return
    if source.example:
        st.caption(f"A simulated example. {source.example.about}")
    drawing.show([source.outline.preview])


def show_inputs_named_in(document: Document, form: Form) -> None:
    """A note may advise an option that the page has had no place for."""
    named: list[Option] = []
    respelled(document, lambda option: named.append(option) or "")  # type: ignore[func-returns-value]
    if form.ask_for(option.name for option in named):
        st.rerun()
