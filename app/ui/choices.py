"""What a visitor has chosen, in one place. Inputs show it and write to it, and the browser tab keeps a copy."""

import json
import secrets
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import streamlit as st

import testsize as ts

SCRIPT = (Path(__file__).parents[1] / "page.js").read_text(encoding="utf-8")


@dataclass
class Choices:
    """Each input's value by its name, whether or not the input is on the page now."""

    values: dict[str, Any] = field(default_factory=dict)
    visit: str = field(default_factory=secrets.token_hex)  # tells the tab that a reload has begun a new session
    opened: set[str] = field(default_factory=set)  # the folds that hold an input that a message has named

    def under(self, prefix: str) -> dict[str, Any]:
        """A copy of the values whose names start so, which `values |= copy` brings back."""
        return {name: value for name, value in self.values.items() if name.startswith(prefix)}


def choices() -> Choices:
    found: Choices = st.session_state.setdefault("choices", Choices())
    return found


def keep_in_tab() -> None:
    """A reload ends the session. The tab's own storage then hands the choices back, so no address holds a column."""

    def restore() -> None:
        choices().values |= json.loads(st.session_state["tab"]["restored"] or "{}")

    copy = {"release": ts.__version__, "visit": choices().visit, "values": json.dumps(choices().values, default=str)}
    st.components.v2.component("page", js=SCRIPT)(key="tab", data=copy, on_restored_change=restore)
