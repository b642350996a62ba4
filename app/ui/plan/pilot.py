"""A pilot table, which supplies a plan's variance, likeness and cluster sizes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

import testsize as ts
from testsize.display.document import Paragraph, describe
from testsize.metrics import METRICS
from testsize.support.calls import Expression, literal, python_call
from testsize.support.messages import joined
from testsize.support.wording import listed
from ui import drawing
from ui.choices import choices
from ui.columns import OF_RESULTS, Inputs
from ui.form import Form
from ui.plan.interview import metrics_in
from ui.plan.questions import OTHER_RATE, QUESTIONS
from ui.recipe import Recipe
from ui.source import Source, ask_for_table, held, hold
from ui.uploads import Upload

COLUMNS = ("cluster", "site", "partition", "follow_up")
OPTIONS = (
    "pos_label",
    "threshold",
    "at_sensitivity",
    "at_specificity",
    "pred_kind",
    "part",
    "nan_policy",
    "horizon",
    "censored",
)


@dataclass(frozen=True)
class Pilot:
    """Two are the same if they are one table, read in one way."""

    table: tuple[Upload, ...]  # none for the example
    recipe: Recipe  # the Python that makes `pilot`, after any command that makes its file
    result: ts.Interval = field(compare=False)
    flags: Mapping[str, Any] = field(compare=False)  # that name it to `testsize plan`
    chosen: Mapping[str, Any] = field(compare=False)  # the values of its inputs
    words: Mapping[str, str] = field(compare=False)  # those that are filled in, by their labels


def put_back(pilot: Pilot | None) -> None:
    """Shows this pilot's table and choices in the inputs, or no table."""
    if pilot is None or pilot.table:  # the example only covers an upload
        hold("pilot", pilot.table if pilot else ())
    choices().values |= pilot.chosen if pilot else {"pilot.example": False, "pilot.read": None}


def use_example() -> None:
    Form("pilot").set("example", True)


def shows_example() -> bool:
    return bool(Form("pilot").get("example"))


def has_table() -> bool:
    return shows_example() or bool(held("pilot"))


def ask_for_pilot(answers: Mapping[str, Any]) -> Pilot | str:
    """The pilot, or what must be done first."""
    st.subheader("The pilot", anchor=False)
    source = ask_for_table("pilot", "Pilot results", "Outcomes and predictions for rows that did not train the model.")
    if source is None:
        return "Upload the pilot table under “The pilot”, or try the example. A link never carries a table."
    metrics, form = metrics_in(answers), Form(source.scope)
    if lacking := _ask_for_columns(form, source, answers, metrics):
        return lacking
    with drawing.messages(form, source.form):
        inputs = metrics[0], form.given, source
        pilot = drawing.remembered(f"{form.scope}.result", inputs, lambda: _measured(source, metrics[0], form))
        notes = [str(pilot.result.study.scored), *pilot.result.notes]
        found = joined(" ", ["In the pilot:", drawing.lead_of(describe(pilot.result)).text, *notes])
        drawing.show([Paragraph(found)])
        return pilot
    return "The pilot cannot be used yet. The message under its columns says why."


def _ask_for_columns(form: Form, source: Source, answers: Mapping[str, Any], metrics: list[str]) -> str | None:
    columns, likely, models = source.outline.columns, source.outline.likely, 1 + (answers["question"] == "compare")
    role, noun = ("y", "Scores") if METRICS[metrics[0]].of_scores else ("pred", "Predictions")
    if of_ratios := METRICS[metrics[0]].of_ratios:
        role, noun = "y", "Numerators"
    inputs = Inputs(form, source, OF_RESULTS)
    if role == "pred":
        y = form.one_of("y", "True outcome", "What really happened to each row.", columns, likely["y"], "Choose")
        if not inputs.ask_for_follow_up():
            inputs.ask_for_positive(y)
    help = "Model A first, and then model B." if models == 2 else "The model's output for each row."
    chosen = form.within(f"{role}{models}").some_of(role, noun, help, columns, likely[role][:models], "Choose")
    if of_ratios:
        help = "Such as each row's words or solved tasks. Pick one, or one for each model."
        if not 1 <= len(form.some_of("denominator", "Denominator", help, columns, blank="Choose")) <= models:
            return "Choose the pilot's denominator: one column, or one for each model."
    elif role == "y":
        inputs.ask_for_right_mark(chosen)
    has_unit = inputs.ask_for_unit()
    inputs.ask_for_rows()
    if answers["who"] == "sites":
        form.one_of("site", "Site", "Shows how much the sites differ.", columns, likely["site"])
    if any(METRICS[name].takes_threshold for name in metrics):
        inputs.ask("threshold")
    for name in filter(None, map(OTHER_RATE.get, metrics)):
        form.number(name, QUESTIONS[name].label, QUESTIONS[name].help, blank=QUESTIONS[name].blank or "")
    if role == "pred":
        inputs.ask("pred_kind")
    inputs.ask("nan_policy")
    inputs.ask_for_rest()
    if "y" not in form.given or len(chosen) != models:
        marks = " For marks such as right or wrong, pick the metric “Mean score or loss”." * (role == "pred")
        return f"Choose the pilot's columns. “{noun}” takes {'two' if models == 2 else 'one'}.{marks}"
    if not has_unit:
        return "Choose the pilot's independent unit, or tick “Every row is independent”."
    if answers["who"] == "rows" and "cluster" in form.given:
        return "The pilot has several rows for each unit. Under “Who is the model for?”, choose new donors or sites."
    if answers["who"] == "clusters" and "cluster" not in form.given and "icc" not in answers:
        return "A pilot of independent rows cannot show how alike a group's rows are. Choose its unit, or give the ICC."
    return None


def _measured(source: Source, metric: str, form: Form) -> Pilot:
    given = form.given
    reading = source.reading(given, only=True)
    values = [given["y"], *given["pred"]] if "pred" in given else given["y"]
    function = "compare" if len(given.get("pred", values)) == 2 else "interval"
    groups: dict[str, Any] = {name: given[name] for name in COLUMNS if name in given}
    if (below := given.get("denominator")) and function == "interval":
        values = [*values, *below]
    elif below:
        groups["denominator"] = below if len(below) == 2 else below[0]
    options = {name: given[name] for name in OPTIONS if name in given}
    with drawing.progress("Measuring the pilot"):
        table = ts.read_table(source.file(), **reading)
        columns = {name: table[column] for name, column in groups.items()}
        result = getattr(ts, function)(metric, *(table[name] for name in values), **columns, **options)

    def written(column: Any) -> Expression:
        return Expression(f"table[{literal(column)}]")

    named = {name: written(column) for name, column in groups.items()}
    call = python_call(f"pilot = ts.{function}", metric, *map(written, values), **named, **options)
    unit = {} if "cluster" in given else {"independent": True}
    flags = {"pilot": source.paths[0], **given, **source.options, **unit}
    recipe = source.recipe("table = ts.read_table", reading) + Recipe([call])
    words = {"Pilot table": source.name} | {
        f"Pilot: {form.fields[name].label}": listed(value) if isinstance(value, list) else str(value)
        for name, value in given.items()
    }
    return Pilot(() if source.example else source.uploads, recipe, result, flags, choices().under("pilot."), words)
