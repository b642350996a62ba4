"""The visitor's files. They are held in their session alone, and never in a cache that visitors share."""

import io
from collections.abc import Callable
from dataclasses import dataclass, field

import streamlit as st

from testsize.display.markdown import escaped
from testsize.support.wording import quoted
from ui.form import input_key


@dataclass(frozen=True)
class Upload:
    name: str
    key: str  # tells one upload from the next
    content: bytes = field(compare=False, repr=False)

    @property
    def path(self) -> str:
        """The name as a call must write it, so that it is not taken for a flag or a home folder."""
        return f"./{self.name}" if self.name.startswith(("-", "~")) else self.name

    def file(self) -> io.BytesIO:
        file = io.BytesIO(self.content)
        file.name = self.name
        return file


def replace_files(slot: str, uploads: tuple[Upload, ...]) -> None:
    """A picker cannot be told to show other files, so a new, empty one takes its place."""
    st.session_state[slot] = uploads
    st.session_state[f"{slot}.edition"] = st.session_state.get(f"{slot}.edition", 0) + 1


def ask_for_files(
    slot: str, label: str, help: str, several: bool = False, on_change: Callable[[], None] = lambda: None
) -> tuple[Upload, ...]:
    """The picker forgets its files when another page is opened, so the session holds on to them in `slot`."""
    picker = input_key(f"{slot}.picker.{st.session_state.get(f'{slot}.edition', 0)}")

    def keep() -> None:
        picked = st.session_state.get(picker) or []
        files = picked if isinstance(picked, list) else [picked]
        st.session_state[slot] = tuple(Upload(each.name, each.file_id, each.getvalue()) for each in files)
        on_change()

    showing = st.file_uploader(label, accept_multiple_files=several, key=picker, on_change=keep, help=help)
    uploads: tuple[Upload, ...] = st.session_state.get(slot, ())
    if uploads and not showing:
        names = uploads[0].name if len(uploads) == 1 else quoted((each.name for each in uploads), most=2)
        st.button(escaped(f"Remove {names}"), key=f"{slot}.remove", on_click=keep, icon=":material/close:")
    return uploads
