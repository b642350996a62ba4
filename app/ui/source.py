"""A page's table: an upload or an example, and how to read it."""

import io
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

import testsize as ts
from testsize.display.markdown import escaped
from testsize.inputs.tables import roles_of
from testsize.support.calls import python_call
from ui import drawing
from ui.choices import choices
from ui.examples import PLAIN, Example
from ui.fields import fold
from ui.form import Form
from ui.outline import Outline, as_written, outline_of
from ui.recipe import Recipe
from ui.uploads import Upload, ask_for_files, replace_files

MOST_LABELS, MOST_IDS = 50, 500


@dataclass(frozen=True)
class Source:
    """Two are equal if they are the same files, read in the same way."""

    uploads: tuple[Upload, ...]  # the table, and then any further models' files
    options: Mapping[str, Any]  # for `read_table`
    example: Example | None
    page: str
    form: Form = field(compare=False)  # that holds the options' inputs
    outline: Outline = field(compare=False)

    @property
    def scope(self) -> str:
        """Where the choices about this table are kept, so that a corrected file with the same columns finds them."""
        return f"{self.page}.{self.uploads[0].key if self.example else self.outline.key}"

    @property
    def name(self) -> str:
        return self.uploads[0].name

    @property
    def paths(self) -> list[str]:
        return [each.path for each in self.uploads]

    def file(self) -> io.BytesIO:
        return self.uploads[0].file()

    def files(self) -> io.BytesIO | list[io.BytesIO]:
        return [each.file() for each in self.uploads] if self.uploads[1:] else self.file()

    def ids(self, columns: list[str]) -> list[str]:
        """The distinct ids in these columns, as a report spells them. Any fault comes up with the result."""

        def read() -> list[str]:
            table = ts.read_table(self.files(), ids=columns, only=not self.uploads[1:], **self.options)
            return [
                " / ".join(map(str, row)) for row in table[columns].dropna().drop_duplicates().to_numpy()[:MOST_IDS]
            ]

        with suppress(ts.InputError):
            return drawing.remembered(f"{self.page}.read.ids", (columns, self), read)
        return []

    def labels(self, column: str | None) -> list[str]:
        """A column's values, if they are few. They are text, as on the command line, which any label answers to."""

        def read() -> list[str]:
            found = ts.read_table(self.files(), labels=column, only=True, **self.options)[column].dropna().unique()
            return list(map(as_written, sorted(found.tolist()))) if len(found) <= MOST_LABELS else []

        if column is not None:
            with suppress(ts.InputError):
                return drawing.remembered(f"{self.page}.read.labels.{column}", self, read)
        return []

    def reading(self, given: Mapping[str, Any], **more: Any) -> dict[str, Any]:
        """Keywords for `read_table`, for the columns that `given` names."""
        return {**roles_of(given), **self.options, **more}

    def recipe(self, start: str, reading: Mapping[str, Any]) -> Recipe:
        """The lines that read the table, after any that make it."""
        read = Recipe([python_call(start, self.paths if self.uploads[1:] else self.paths[0], **reading)])
        return self.example.recipe() + read if self.example else read


def held(page: str) -> tuple[Upload, ...]:
    """The page's upload, if it has one. The example, while it is ticked, is shown in its place."""
    found: tuple[Upload, ...] = st.session_state.get(f"{page}.held", ())
    return found


def hold(page: str, uploads: tuple[Upload, ...]) -> None:
    replace_files(f"{page}.held", uploads)


def ask_for_table(page: str, label: str, help: str, examples: Mapping[str, Example] = PLAIN) -> Source | None:
    """An upload or an example, or None until there is one that can be read."""
    form, limit = Form(page), st.get_option("server.maxUploadSize")
    uploads = ask_for_files(f"{page}.held", label, help, on_change=partial(_changed, page))
    if not (uploads or form.get("example")):
        kinds = f"CSV, TSV, Excel, Parquet or JSON Lines, up to {limit:,} MB."
        st.caption(f"{kinds} It is held in memory for your visit alone.")
    example = None
    if form.flag("example", "Use the example table", "The examples are simulated. No real person is in them."):
        titles = {name: each.title for name, each in examples.items()}
        name = form.choice("which", "Example", "Each is ready to run.", titles) if len(titles) > 1 else "cohort"
        example, uploads = examples[name], (examples[name].upload(f"example.{name}"),)
        for keyword, start in example.starts.items():
            choices().values.setdefault(f"{page}.{uploads[0].key}.{keyword}", start)
    elif not uploads:
        if form.get("read"):
            st.warning(escaped(f"A reload drops the file, but your choices are kept. Upload {form.get('file')} again."))
        return None

    reading, notice = Form(f"{page}.{'example.' * bool(example)}reading"), st.container()
    if not example and form.get("read") != uploads[0].key:
        _carry_options(form, reading, uploads[0])
    with fold("How to read the file", expanded=bool(_options_in(reading))):
        _ask_how_to_read(reading)
    with notice, drawing.messages(reading):
        outline = _outline(page, uploads[0], reading.given)
        if not example:
            form.set("columns", outline.key)
        return Source(uploads, dict(reading.given), example, page, reading, outline)
    return None


def offer_examples(page: str, examples: Mapping[str, Example]) -> None:
    def use(name: str) -> None:
        Form(page).set("example", True)
        Form(page).set("which", name)

    st.caption("Or try an example:")
    with st.container(horizontal=True, key="examples"):
        for name, each in examples.items():
            st.button(each.title, help=each.about, on_click=use, args=(name,))


def _changed(page: str) -> None:
    """Nothing that came from the old file stays behind, and a new one takes the example's place."""
    for slot in map(str, list(st.session_state)):
        if slot.startswith(f"{page}.read.") or (slot.startswith(f"{page}.") and slot.endswith(".result")):
            del st.session_state[slot]
    if held(page):
        Form(page).set("example", False)
    else:
        Form(page).set("read", None)


def _outline(page: str, upload: Upload, options: Mapping[str, Any]) -> Outline:
    return drawing.remembered(f"{page}.read.outline", (upload, dict(options)), lambda: outline_of(upload, options))


def _options_in(reading: Form) -> dict[str, Any]:
    kept = choices().under(f"{reading.scope}.")
    options = {name.rpartition(".")[2]: value for name, value in kept.items() if value not in (None, "")}
    return {name: value for name, value in options.items() if name != "asked"}


def _carry_options(form: Form, reading: Form, upload: Upload) -> None:
    """A corrected file is read as the last one was. In another table, a decimal comma could change every number."""
    corrected = form.get("file") == upload.name
    if (options := _options_in(reading)) and form.get("columns"):
        with suppress(ts.InputError):
            corrected = _outline(form.scope, upload, options).key == form.get("columns")
    if not corrected:
        form.set("columns", None)
        for name in choices().under(f"{reading.scope}."):
            del choices().values[name]
    form.set("file", upload.name)
    form.set("read", upload.key)


def _ask_how_to_read(form: Form) -> None:
    ask = {None: "Ask if unclear"}
    form.text("sheet", "Excel sheet", "The sheet's name, if the workbook has several.")
    form.number("header", "Header row", "The row that holds the columns' names, from 1.", step=1, blank="Find it")
    form.choice("decimal", "Decimal mark", "Settles how 1,234 is read.", ask | {".": "Point: 0.5", ",": "Comma: 0,5"})
    help = "Such as %d/%m/%Y, or excel for day numbers."
    form.text("date_format", "How dates are written", help, "Ask if unclear")
    meanings = {"missing": "A missing value", "text": "A label, such as North America"}
    form.choice("na", "What NA means", "Applies to ids and labels.", ask | meanings)
    meanings = {"same": "The same id", "distinct": "Different ids"}
    form.choice("lookalikes", "What a1 and A1 are", "For ids that differ only in case or spaces.", ask | meanings)
    help = "Such as shift_jis. Only for text that is not UTF-8, UTF-16 or Windows-1252."
    form.text("encoding", "Text encoding", help, "Find it")
    if form.asked("max_megabytes"):
        form.number("max_megabytes", "Most MB once unpacked", "The table must fit in memory.", step=1000, blank="1,000")
