"""The visitor's table. It is held in their session alone, and never in a cache that visitors share."""

import io
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import streamlit as st

import testsize as ts
from testsize.display.document import Table
from testsize.display.markdown import escaped
from testsize.inputs.tables import find_partitions, paths_in, roles_of
from testsize.support.calls import python_call
from testsize.support.wording import counted
from ui import drawing
from ui.fields import fold
from ui.form import Form, input_key
from ui.recipe import Recipe

EXAMPLE = "testsize_example.csv"
MOST_LABELS, MOST_IDS = 50, 500
PREVIEW_ROWS, PREVIEW_COLUMNS = 5, 30


@dataclass(frozen=True)
class Outline:
    """What the inputs need to know of a table, which is itself read again once its columns have their roles."""

    rows: int
    columns: list[str]
    numeric: list[str]
    dates: list[str]
    unique: list[str]  # the columns that could identify a row
    likely: Mapping[str, list[str]]
    partitions: Mapping[str, str | None]  # each column that marks training and test rows, and its test set's label
    likely_long: tuple[str, ...]  # the model's column and the item's, if each model seems to have its own rows
    preview: Table


@dataclass(frozen=True)
class Source:
    name: str
    content: bytes
    key: str  # tells one upload from the next
    form: Form  # how to read it
    outline: Outline
    others: tuple[tuple[str, bytes, str], ...] = ()  # further models' files: each one's name, content and key

    @property
    def options(self) -> dict[str, Any]:
        return {name: value for name, value in self.form.given.items() if name != "columns"}

    @property
    def path(self) -> str:
        return self.paths[0]

    @property
    def paths(self) -> list[str]:
        """The names as a call must write them, so that none is taken for a flag or a home folder."""
        names = [self.name, *(name for name, _, _ in self.others)]
        return [f"./{name}" if name.startswith(("-", "~")) else name for name in names]

    @property
    def state(self) -> tuple[object, ...]:
        """What a result depends on, beside its own form."""
        return self.form.given, [key for _, _, key in self.others]

    def files(self) -> io.BytesIO | list[io.BytesIO]:
        others = [_named(name, content) for name, content, _ in self.others]
        return [self.file(), *others] if others else self.file()

    def ids(self, columns: list[str]) -> list[str]:
        """The distinct ids in these columns, as a report spells them. Any fault comes up with the result."""

        def read() -> list[str]:
            with suppress(ts.InputError):
                table = ts.read_table(self.files(), ids=columns, only=not self.others, **self.options)
                return [
                    " / ".join(map(str, row)) for row in table[columns].dropna().drop_duplicates().to_numpy()[:MOST_IDS]
                ]
            return []

        return drawing.remembered(f"{self.form.scope}.ids", (columns, self.state), read)

    def file(self) -> io.BytesIO:
        return _named(self.name, self.content)

    def labels(self, column: str | None) -> list[Any]:
        """A column's values as the library will read them, if they are few. Any fault comes up with the result."""

        def read() -> list[Any]:
            with suppress(ts.InputError):
                found = ts.read_table(self.files(), labels=column, only=True, **self.options)[column].dropna().unique()
                return sorted(found.tolist()) if len(found) <= MOST_LABELS else []
            return []

        if column is None or column not in self.outline.columns:
            return []
        return drawing.remembered(f"{self.form.scope}.labels.{column}", self.state, read)

    def reading(self, given: Mapping[str, Any], **more: Any) -> dict[str, Any]:
        """Keywords for `read_table`, for the columns that `given` names."""
        return roles_of(given) | self.options | more

    def recipe(self, start: str, reading: Mapping[str, Any]) -> Recipe:
        """The lines that read the table, after any that make it."""
        read = Recipe([python_call(start, self.paths if self.others else self.path, **reading)])
        if self.key != "example":
            return read
        return Recipe([f'ts.example().to_csv("{EXAMPLE}", index=False)'], [f"testsize example > {EXAMPLE}"]) + read


def ask_for_table(page: str, label: str, help: str) -> Source | None:
    """An upload or the example, or None until there is one that can be read."""
    held, picker = f"{page}.held", input_key(f"{page}.upload")

    def hold() -> None:
        if old := st.session_state.get(held):  # nothing that came from the old file stays behind
            for name in [name for name in st.session_state if str(name).startswith(f"{page}.{old.file_id}.")]:
                del st.session_state[name]
        st.session_state[held] = st.session_state.get(picker)

    showing = st.file_uploader(label, key=picker, on_change=hold, help=help)
    st.caption(
        f"CSV, TSV, Excel, Parquet or JSON Lines, up to {st.get_option('server.maxUploadSize'):,} MB. "
        "It is held in memory for your visit alone."
    )
    # The picker forgets its file when another page is opened, so the session holds on to it.
    upload = st.session_state.get(held)
    if upload is not None and showing is None:
        st.button(escaped(f"Remove {upload.name}"), on_click=hold, icon=":material/close:")
    described = "Simulated predictions of two models for 300 donors from 4 hospitals."
    switch = Form(f"{page}.{upload.file_id if upload else 'none'}")  # a new upload turns it off
    if switch.flag("example", "Use the example table", described):
        name, key = EXAMPLE, "example"
        content = drawing.remembered("example", None, lambda: ts.example().to_csv(index=False).encode())
    elif upload is not None:
        name, key, content = upload.name, upload.file_id, upload.getvalue()
    else:
        return None

    form, notice = Form(f"{page}.{key}.reading"), st.container()
    if key != "example":
        with fold("How to read the file"):
            _reading_inputs(form)
    with notice, drawing.messages(form):
        outline = drawing.remembered(
            f"{page}.{key}.outline", form.given, lambda: _outline(_named(name, content), form.given)
        )
        return Source(name, content, key, form, outline)
    return None


def show_preview(source: Source) -> None:
    drawing.show([source.outline.preview])


def ask_for_positive(form: Form, source: Source, outcome: str | None) -> None:
    """Asks which label is the event, unless the coding says so."""
    labels = source.labels(outcome)
    if len(labels) == 2 and set(labels) not in ({0, 1}, {-1, 1}):
        help = "The outcome that counts as an event."
        form.within(str(outcome)).one_of("pos_label", "Positive class", help, labels, blank="Choose")


def ask_for_rows(form: Form, source: Source) -> None:
    """Asks which rows to score. A table that marks its test rows starts on those."""
    found = source.outline.partitions
    help = "The column that says which rows built the model and which test it."
    name = form.one_of("partition", "Training and test rows", help, source.outline.columns, list(found))
    if name := name or next(iter(found), None):
        form.given["partition"] = name
        parts = {None: "Choose"} | {str(label): f"Those marked {label}" for label in source.labels(name)}
        start = next((part for part in parts if str(part).casefold() == str(found.get(name)).casefold()), None)
        help = "Rows that built the model would flatter it."
        form.within(name).choice("part", "Rows to evaluate", help, parts | {"all": "All rows"}, start)


def ask_for_kind(form: Form) -> None:
    kinds = {None: "Tell from the data", "probabilities": "Probabilities", "scores": "Raw scores", "labels": "Labels"}
    form.choice("pred_kind", "Kind of prediction", "Needed only where the data leave it open.", kinds)


def _named(name: str, content: bytes) -> io.BytesIO:
    file = io.BytesIO(content)
    file.name = name
    return file


def _reading_inputs(form: Form) -> None:
    ask = {None: "Ask if unclear"}
    form.text("sheet", "Excel sheet", "The sheet's name, if the workbook has several.")
    form.text("columns", "Name of any column", "Shows where the header is, when titles stand above it.")
    form.choice("decimal", "Decimal mark", "Settles how 1,234 is read.", ask | {".": "Point: 0.5", ",": "Comma: 0,5"})
    form.text("date_format", "How dates are written", "Such as %d/%m/%Y, or excel for day numbers.", "%d/%m/%Y")
    meanings = {"missing": "A missing value", "text": "A label, such as North America"}
    form.choice("na", "What NA means", "Applies to ids and labels.", ask | meanings)
    meanings = {"same": "The same id", "distinct": "Different ids"}
    form.choice("lookalikes", "What a1 and A1 are", "For ids that differ only in case or spaces.", ask | meanings)
    form.text("encoding", "Text encoding", "Only for text that is not UTF-8, UTF-16 or Windows-1252.", "shift_jis")


def _nested(table: Any) -> list[str]:
    """The paths into columns that hold JSON."""
    holders = table.select_dtypes(["str", "object"]).head(PREVIEW_ROWS)
    return [path for name, cells in holders.items() for path in paths_in(cells, name) if path not in table.columns]


def _outline(file: io.BytesIO, options: Mapping[str, Any]) -> Outline:
    table = ts.read_table(file, **options)
    head = (
        table.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS]
        .astype(object)
        .fillna("")
        .map(lambda cell: str(cell).removesuffix(" 00:00:00")[:40])
    )
    caption = f"The first rows of {file.name}: {counted(len(table), 'row')}, {counted(table.shape[1], 'column')}."
    return Outline(
        rows=len(table),
        columns=[*table.columns, *_nested(table)],
        numeric=list(table.select_dtypes("number").columns),
        dates=[
            name for name in table.columns if table[name].dtype.kind == "M" or re.search("date|time|year", name.lower())
        ],
        unique=[name for name in table.select_dtypes(["str", "integer"]).columns[:3] if table[name].is_unique],
        likely=(likely := ts.suggest_columns(table)),
        partitions={each.name: each.test_label for each in find_partitions(table) if each.needs_choice},
        likely_long=(*likely.get("model", ()), *likely.get("item", ())),
        preview=Table(list(head.columns), head.to_numpy().tolist(), caption, text_columns=0),
    )
