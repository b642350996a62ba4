"""Inputs named after the library's keywords. They set no limits, so a bad value gets the library's own message."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import streamlit as st

from ui.choices import choices
from ui.fields import Field, is_showing, page

Value = TypeVar("Value")


def input_key(name: str) -> str:
    """Streamlit ties an input to one page, so one that is on two pages needs a key on each."""
    return f"{name}.{page().title}"


class Form:
    """Draws inputs, and gathers in `given` those that are filled in.

    An input only shows its value, which lives in `choices()` and changes when the visitor changes it. So hiding an
    input, or one of its options, forgets nothing. With `on_change`, the caller holds the values instead: each input
    shows the value that it is given, and `on_change(keyword, value)` hears of a change before the page is drawn.
    """

    def __init__(self, scope: str, on_change: Callable[[str, Any], None] | None = None) -> None:
        self.scope, self.on_change = scope, on_change
        self.given: dict[str, Any] = {}
        self.fields: dict[str, Field] = {}

    def within(self, name: str) -> "Form":
        """For inputs that have a value of their own for each `name`. What they gather is still this form's."""
        part = Form(f"{self.scope}.{name}", self.on_change)
        part.given, part.fields = self.given, self.fields
        return part

    def get(self, keyword: str, otherwise: Any = None) -> Any:
        """An input's value, whether or not it is on the page."""
        return choices().values.get(f"{self.scope}.{keyword}", otherwise)

    def set(self, keyword: str, value: Any) -> None:
        """Changes an input on the visitor's behalf, as from a button's callback."""
        choices().values[f"{self.scope}.{keyword}"] = value

    def asked(self, keyword: str) -> bool:
        """Whether a message has named this option. An input that is usually left out must then be drawn."""
        return keyword in self.get("asked", ())

    def ask_for(self, options: Iterable[str]) -> bool:
        """Notes those of a message's options that have no input on the page. Returns whether any is new."""
        if new := set(options) - page().fields.keys() - set(self.get("asked", ())):
            self.set("asked", sorted([*self.get("asked", ()), *new]))
        return bool(new)

    def stands_for(self, keyword: str, *options: str, set_to: Any = ...) -> None:
        """Says that the input `keyword`, which has been drawn, is the one meant by messages about these options."""
        for fields in (self.fields, page().fields):
            fields |= dict.fromkeys(options, replace(self.fields[keyword], implied=set_to))

    def stand_together_for(self, keywords: Sequence[str], option: str) -> None:
        """Says that a message about this option may mean any of these inputs, which have been drawn."""
        first, *others = (self.fields[keyword] for keyword in keywords)
        self.fields[option] = page().fields[option] = replace(first, others=tuple(each.label for each in others))

    def number(
        self, keyword: str, label: str, help: str, value: float | None = None, step: float = 0.01, blank: str = ""
    ) -> float | None:
        """A whole number if `step` is an int. `blank` says what it means to leave it empty."""
        kind = int if isinstance(step, int) else float

        def tidy(typed: float | None) -> float | None:  # the step buttons leave crumbs, such as 0.30000000000000004
            return typed if typed is None or kind is int else float(f"{typed:.15g}")

        held = self._held(keyword, value)
        held = None if held is None else kind(held)
        may_be_empty = blank or value is None or self.on_change
        st.number_input(
            value=None if may_be_empty else kind(value or 0),  # Streamlit puts any other default back
            step=step,
            format="%d" if kind is int else "%.15g",
            placeholder=blank,
            **self._showing(keyword, label, help, held, tidy),
        )
        return self._gathered(keyword, held)

    def text(self, keyword: str, label: str, help: str, blank: str = "") -> str | None:
        held: str = self._held(keyword, "")
        st.text_input(placeholder=blank, **self._showing(keyword, label, help, held))
        return self._gathered(keyword, held.strip() or None)

    def flag(self, keyword: str, label: str, help: str, value: bool = False) -> bool:
        held: bool = self._held(keyword, value)
        st.checkbox(**self._showing(keyword, label, help, held))
        return self._gathered(keyword, held)

    def choice(
        self, keyword: str, label: str, help: str, options: Mapping[Value, str], value: Any = None, radio: bool = False
    ) -> Value:
        """One of `options`, which are the app's own words. It starts on `value`, or else on the first."""
        draw: Any = st.radio if radio else st.selectbox
        start = value if value in options else next(iter(options))
        held = self._held(keyword, start)
        shown: Value = held if held in options else start
        names = {option: "default" if option is None else option for option in options}  # to a widget, None is blank
        meant = {name: option for option, name in names.items()}
        showing = self._showing(keyword, label, help, names[shown], meant.get, options)
        draw(options=list(meant), format_func=lambda name: options[meant[name]], **showing)
        return self._gathered(keyword, shown)

    def one_of(
        self, keyword: str, label: str, help: str, names: Sequence[Any], likely: Sequence[Any] = (), blank: str = "None"
    ) -> Any:
        """One of the user's columns or labels, or none. It starts on the first that is `likely`."""
        held = self._held(keyword, next(iter(likely), None))
        shown = next((name for name in names if name == held), None)
        st.selectbox(options=names, index=None, placeholder=blank, **self._showing(keyword, label, help, shown))
        return self._gathered(keyword, shown)

    def some_of(
        self, keyword: str, label: str, help: str, names: Sequence[str], start: Sequence[str] = (), blank: str = "None"
    ) -> list[str]:
        shown = [name for name in self._held(keyword, list(start)) if name in names]
        st.multiselect(options=names, placeholder=blank, **self._showing(keyword, label, help, shown))
        return self._gathered(keyword, shown)

    def _held(self, keyword: str, start: Any) -> Any:
        return start if self.on_change else choices().values.setdefault(f"{self.scope}.{keyword}", start)

    def _showing(
        self,
        keyword: str,
        label: str,
        help: str,
        shown: Any,
        read: Callable[[Any], Any] = lambda typed: typed,
        options: Mapping[Any, str] | None = None,
    ) -> dict[str, Any]:
        """The arguments that make a widget show a value, and hand any change to the store."""
        self.fields[keyword] = page().fields[keyword] = Field(label, page().fold, options or {})
        key = input_key(f"{self.scope}.{keyword}")
        if not is_showing(key) or st.session_state.get(key) != shown:  # setting it always would wipe typing
            st.session_state[key] = shown
        page().keys.add(key)

        def keep() -> None:
            (self.on_change or self.set)(keyword, read(st.session_state[key]))

        return {"label": label, "help": help, "key": key, "on_change": keep, "persist_state": "session"}

    def _gathered(self, keyword: str, value: Value) -> Value:
        if not (value is None or value is False or value == []):
            self.given[keyword] = value
        return value
