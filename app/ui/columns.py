"""Inputs about a table. Each is declared once, so a page can draw it in its place, or when a message asks for it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from ui.fields import fold, page
from ui.form import Form
from ui.source import Source

Input = Callable[[Form, Source, str, Any], Any]  # draws one, given its keyword and the value that it starts on
PARTITION = "Training and test rows", "The column that says which rows built the model and which test it."
ASKED_FOR = "Named in a message"


def column(label: str, help: str, blank: str = "None", numeric: bool = False) -> Input:
    def draw(form: Form, source: Source, keyword: str, start: Any) -> Any:
        names = source.outline.numeric if numeric else source.outline.columns
        return form.one_of(keyword, label, help, names, start or (), blank)

    return draw


def columns(label: str, help: str, blank: str = "None", numeric: bool = False) -> Input:
    def draw(form: Form, source: Source, keyword: str, start: Any) -> Any:
        names = source.outline.numeric if numeric else source.outline.columns
        return form.some_of(keyword, label, help, names, start or (), blank)

    return draw


def label_of(role: str, label: str, help: str, blank: str = "Choose", several: bool = False) -> Input:
    """Among the labels of the column that has this role. Each such column keeps its own choice."""

    def draw(form: Form, source: Source, keyword: str, start: Any) -> Any:
        name = form.given.get(role)
        name = name[0] if isinstance(name, list) else name
        own = form.within(f"of.{name}")
        return (own.some_of if several else own.one_of)(keyword, label, help, source.labels(name), (), blank)

    return draw


def number(label: str, help: str, blank: str = "None", step: float = 0.01) -> Input:
    return lambda form, source, keyword, start: form.number(keyword, label, help, start, step, blank)


def text(label: str, help: str, blank: str = "None") -> Input:
    return lambda form, source, keyword, start: form.text(keyword, label, help, blank)


def flag(label: str, help: str) -> Input:
    return lambda form, source, keyword, start: form.flag(keyword, label, help)


def choice(label: str, help: str, options: Mapping[Any, str]) -> Input:
    return lambda form, source, keyword, start: form.choice(keyword, label, help, options, start)


def _part(form: Form, source: Source, keyword: str, start: Any) -> Any:
    """Among the labels of the partition that was chosen or, failing that, of the one that the library will find."""
    name = form.given.get("partition") or next(iter(source.outline.partitions), None)
    parts = {None: "Choose"} | {label: f"Those marked {label}" for label in source.labels(name)} | {"all": "All rows"}
    start = next((part for part in parts if start and str(part).casefold() == start.casefold()), None)
    help = "Rows that built the model would flatter it."
    return form.within(f"of.{name}").choice(keyword, "Rows to evaluate", help, parts, start)


SHARED = {
    "pos_label": label_of(
        "y", "Positive class", "The outcome that counts as an event. All others then do not.", "None"
    ),
    "follow_up": column("Follow-up time", "From the prediction to the event, or to the last contact.", numeric=True),
    "horizon": number("Horizon", "The time by which events count, in the follow-up's units.", "Such as 1826 days", 1.0),
    "censored": label_of(
        "y",
        "Status for censored",
        "Follow-up ended with no event. Any other status is a competing event.",
        several=True,
    ),
    "threshold": number("Threshold", "Predictions from this value up are called positive.", "0.5"),
}
OF_RESULTS = SHARED | {
    "cluster": columns(
        "Independent unit", "Rows that share it, such as one donor's samples, are not separate evidence.", "Choose"
    ),
    "partition": column(*PARTITION),
    "part": _part,
    "pred_kind": choice(
        "Kind of prediction",
        "Needed only where the data leave it open.",
        {None: "Tell from the data", "probabilities": "Probabilities", "scores": "Raw scores", "labels": "Labels"},
    ),
    "nan_policy": choice(
        "Missing values",
        "What to do with an incomplete row.",
        {None: "Stop and tell me", "omit": "Drop those rows, and count them"},
    ),
}


@dataclass(frozen=True)
class Inputs:
    """Draws a page's inputs by their keywords."""

    form: Form
    source: Source
    known: Mapping[str, Input]

    def ask(self, keyword: str, start: Any = None, within: str = "") -> Any:
        form = self.form.within(within) if within else self.form
        return self.known[keyword](form, self.source, keyword, start)

    def suggest(self, keyword: str) -> Any:
        """As `ask`, starting on the suggested column."""
        return self.ask(keyword, self.source.outline.first(keyword))

    def ask_for_rest(self) -> None:
        """Any that a message has named, and that the page has had no place for. They start empty."""
        if rest := [keyword for keyword in self.known if self.form.asked(keyword) and keyword not in page().fields]:
            with fold(ASKED_FOR):
                for keyword in rest:
                    self.ask(keyword, within="asked")

    def ask_for_positive(self, outcome: str | None) -> None:
        """Asks which label is the event, if they are words; or two numbers, unless the coding says so."""
        labels = self.source.labels(outcome)
        usual = any(set(labels) <= coding for coding in ({"0", "1"}, {"-1", "1"}, {"False", "True"}))
        if not usual and (len(labels) == 2 or outcome not in self.source.outline.numeric):
            self.ask("pos_label")

    def ask_for_follow_up(self) -> bool:
        """Whether a column of times was chosen. The other inputs appear only then."""
        if not self.suggest("follow_up"):
            return False
        self.ask("horizon")
        usual = set(self.source.labels(self.form.given.get("y"))) <= {"0", "1", "False", "True"}
        event = label_of("y", "Status for the event", "What the model predicts.", "1" if usual else "Choose")
        event(self.form.within("status"), self.source, "pos_label", None)
        if not usual:
            self.ask("censored")
        return True

    def ask_for_right_mark(self, scores: list[str]) -> None:
        """Where scores are marks such as C and I, asks which one counts as right."""
        if scores and scores[0] not in self.source.outline.numeric:
            marks = set(self.source.labels(scores[0]))
            if not (marks <= {"False", "True"} or all(mark[-1:].isdigit() for mark in marks)):
                label_of("y", "Right mark", "The mark that scores 1.")(self.form, self.source, "pos_label", None)

    def ask_for_unit(self) -> bool:
        """Whether the visitor has said what is independent. Nothing is assumed for them."""
        place = st.container()
        help = "True only if no two rows share a patient, donor, family, site or passage."
        if Form(f"{self.form.scope}.page").flag("independent", "Every row is independent", help):
            return True
        with place:
            return bool(self.suggest("cluster"))

    def ask_for_rows(self) -> None:
        """Asks which rows to score. A table that marks its test rows starts on those, and must keep a mark."""
        form, outline = self.form, self.source.outline
        if outline.partitions:
            names = {name: name for name in [*outline.partitions, *outline.columns]}
            name = form.within("marked").choice("partition", *PARTITION, names)
        else:
            name = self.ask("partition")
        if name:
            self.ask("part", outline.partitions.get(name))
