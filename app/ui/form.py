"""Inputs named after the library's keywords. They set no limits, so a bad value gets the library's own message."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st

Value = TypeVar("Value")
JARGON = ("icc", "sd", "rng", "na", "pred")


def note_page(title: str) -> None:
    """Streamlit ties an input to one page and forgets it on leaving. So each stay on a page gets inputs of its own."""
    last, stay = st.session_state.get("stay", (None, 0))
    st.session_state["stay"] = title, stay + (title != last)


def input_key(name: str) -> str:
    return f"{name}.{st.session_state['stay'][1]}"


class Form:
    """Draws inputs, and gathers in `given` those that are filled in. A `lasting` form remembers their values."""

    def __init__(self, scope: str, lasting: bool = True, fold: str = "") -> None:
        self.scope, self.lasting = scope, lasting
        self.fold = fold  # the title that its inputs are folded away under, if they all are
        self.given: dict[str, Any] = {}
        self.labels: dict[str, str] = {}

    def within(self, name: str) -> "Form":
        """For inputs that start afresh whenever `name` changes. What they gather is still this form's."""
        part = Form(f"{self.scope}.{name}", self.lasting)
        part.given, part.labels = self.given, self.labels
        return part

    def number(
        self, keyword: str, label: str, help: str, value: float | None = None, step: float = 0.01, blank: str = ""
    ) -> float | None:
        """A whole number if `step` is an int. It can be emptied if `blank` says what that means."""
        whole, shared, value = isinstance(step, int), self._shared(keyword, label, help), self._last(keyword, value)
        value = value if whole or value is None else float(value)
        start = _emptiable(shared["key"], value) if blank else value
        found = st.number_input(value=start, step=step, format="%d" if whole else "%.15g", placeholder=blank, **shared)
        if not (whole or found is None or found == value):
            found = float(f"{found:.15g}")  # the step buttons leave crumbs, such as 0.30000000000000004
        return self._kept(keyword, found)

    def text(self, keyword: str, label: str, help: str, blank: str = "") -> str | None:
        shared = self._shared(keyword, label, help)
        return self._kept(
            keyword, st.text_input(value=self._last(keyword, "") or "", placeholder=blank, **shared) or None
        )

    def flag(self, keyword: str, label: str, help: str, value: bool = False) -> bool:
        return self._kept(keyword, st.checkbox(value=self._last(keyword, value), **self._shared(keyword, label, help)))

    def choice(
        self, keyword: str, label: str, help: str, options: Mapping[Value, str], value: Any = None, radio: bool = False
    ) -> Value:
        """One of `options`, which are the app's own words. It starts on `value`, or else on the first."""
        draw: Any = st.radio if radio else st.selectbox
        spelled = {"default" if option is None else option: option for option in options}  # to a widget, None is blank
        value = self._last(keyword, value)
        found = draw(
            options=list(spelled),
            index=list(options).index(value) if value in options else 0,
            format_func=lambda name: options[spelled[name]],
            **self._shared(keyword, label, help),
        )
        return self._kept(keyword, spelled[found])

    def one_of(
        self, keyword: str, label: str, help: str, names: Sequence[str], likely: Sequence[str] = (), blank: str = "None"
    ) -> str | None:
        """One of the user's columns or labels, or none. It starts on the first that is `likely`."""
        shared, value = self._shared(keyword, label, help), self._last(keyword, next(iter(likely), None))
        index = _emptiable(shared["key"], value if value in names else None)
        found: str | None = st.selectbox(options=names, index=index, placeholder=blank, **shared)
        return self._kept(keyword, found)

    def some_of(
        self, keyword: str, label: str, help: str, names: Sequence[str], start: Sequence[str] = (), blank: str = "None"
    ) -> list[str]:
        start = [name for name in self._last(keyword, start) if name in names]
        shared = self._shared(keyword, label, help)
        return self._kept(keyword, st.multiselect(options=names, default=start, placeholder=blank, **shared))

    def glossary(self, message: str) -> str:
        """Which inputs the keywords in a library's message stand for."""

        def named(keyword: str) -> bool:
            no_english = "_" in keyword or keyword in JARGON
            return bool(re.search(rf"\b{keyword}\b" if no_english else rf"\b{keyword}=|^{keyword}\b", message))

        meant = [
            f"{keyword} is “{label}”"
            for keyword, label in self.labels.items()
            if named(keyword) and (self.fold or keyword not in label.lower().split())
        ]
        where = f"Under “{self.fold}”" if self.fold else "On this page"
        return f"{where}, {'; '.join(meant)}." if meant else ""

    def _shared(self, keyword: str, label: str, help: str) -> dict[str, Any]:
        self.labels[keyword] = label
        return {"label": label, "help": help, "key": input_key(f"{self.scope}.{keyword}")}

    def _last(self, keyword: str, otherwise: Any) -> Any:
        return st.session_state.get(f"{self.scope}.{keyword}.last", otherwise)

    def _kept(self, keyword: str, value: Value) -> Value:
        if self.lasting:
            st.session_state[f"{self.scope}.{keyword}.last"] = value
        if not (value is None or value is False or value == []):
            self.given[keyword] = value
        return value


def _emptiable(key: str, start: object) -> Any:
    """Only an input whose default is None can be emptied, so its first value goes in through its state."""
    if start is not None and key not in st.session_state:
        st.session_state[key] = start
    return None
