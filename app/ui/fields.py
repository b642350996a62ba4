"""The inputs now on the page, so that a message from the library can name them as the page does."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from testsize.support.messages import Option
from testsize.support.wording import listed
from ui.choices import choices


@dataclass(frozen=True)
class Field:
    label: str
    fold: str  # the title that it is folded away under, if it is
    options: Mapping[Any, str]  # the page's words for its values, if it has its own
    others: tuple[str, ...] = ()  # the labels of further inputs that give the same option
    implied: Any = ...  # the value to advise, where it stands for an option that only this value brings

    def spelled(self, value: Any) -> str:
        """The input's name, with the value that a message advises if there is one."""
        label = listed((f"“{each}”" for each in (self.label, *self.others)), last="or")
        value = value if self.implied is ... else self.implied
        if value is ...:
            return label
        for option, words in self.options.items():
            if option == value:
                return f"{label} set to “{words}”"
        if isinstance(value, bool):
            return f"{label} {'ticked' if value else 'unticked'}"
        if value is None:
            return f"{label} left empty"
        return f"{label} set to {listed(value) if isinstance(value, list | tuple) else value}"


@dataclass
class Page:
    title: str
    fields: dict[str, Field] = field(default_factory=dict)
    fold: str = ""  # the one that is being filled
    keys: set[str] = field(default_factory=set)  # of the widgets drawn so far


def start_page(title: str) -> None:
    st.session_state["page"] = Page(title)


def finish_page() -> None:
    """The browser now forgets the value of any input that was not drawn."""
    st.session_state["page.showing"] = page().keys


def is_showing(key: str) -> bool:
    return key in st.session_state.get("page.showing", ())


def page() -> Page:
    found: Page = st.session_state["page"]
    return found


@contextmanager
def fold(title: str, expanded: bool = False) -> Iterator[None]:
    """Inputs that most visitors can pass over. It opens when a message names one of them."""
    current = page()
    outer, current.fold = current.fold, title
    try:
        with st.expander(title, expanded or title in choices().opened):
            yield
    finally:
        current.fold = outer


def spelled(option: Option, fields: Mapping[str, Field]) -> str:
    if option.name in fields:
        return fields[option.name].spelled(option.value)
    return f"{option} (in Python)"
