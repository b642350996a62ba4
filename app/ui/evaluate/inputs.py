"""The Evaluate page's inputs, in order. What the table does not call for is folded away."""

from dataclasses import replace

import streamlit as st

from testsize.display.markdown import escaped
from ui.columns import Inputs
from ui.evaluate.lock import ask_for_lock
from ui.evaluate.options import OPTIONS, model_names
from ui.evaluate.request import Evaluation
from ui.fields import fold
from ui.form import Form
from ui.source import Source
from ui.uploads import ask_for_files

LAYOUTS = {
    "predictions": "An outcome and predictions",
    "classes": "An outcome and each class's probability",
    "times": "A time to an event and predicted risks",
    "scores": "A score for each row, such as right or wrong",
    "ratios": "Two totals to divide, such as errors by words",
}
OF_SCORES = ("scores", "ratios")  # each system has its own column as y
SHOWN_BY = {"follow_up": "times", "class_pred": "classes", "scores": "scores"}  # a suggested role, and its layout
MANY_MODELS = "Many models, or repeated samples"


def ask_for_evaluation(form: Form, source: Source) -> Evaluation | str:
    """Draws the inputs. Returns what they ask for, or else what must still be chosen."""
    page, outline = Form(f"{form.scope}.page"), source.outline
    main = st.container()  # filled later, since further files add to the labels and models
    with fold(MANY_MODELS, expanded="model" in outline.likely or bool(page.get("several"))):
        inputs, lacks_models = _ask_for_models(Inputs(form, source, OPTIONS), page)
    with main:
        start = next((layout for role, layout in SHOWN_BY.items() if role in outline.likely), "predictions")
        help = "Pick scores for a benchmark's marks or losses."
        layout = page.choice("layout", "The table holds", help, LAYOUTS, start)
        lacks_results, has_unit = _ask_for_results(inputs, layout), inputs.ask_for_unit()
        if inputs.suggest("site"):
            inputs.ask("claim")
        inputs.suggest("by")
        if "fold" in outline.likely and not any(outline.partitions.values()):
            _ask_for_folds(inputs, suggested=True)
        if outline.partitions and not form.given.get("fold"):
            inputs.ask_for_rows()
    lock = ask_for_lock(form, source)
    _ask_for_options(inputs, layout)
    inputs.ask_for_rest()
    if "metrics" in form.fields:
        form.stands_for("metrics", "metric")
    else:
        page.stands_for("layout", "metric")

    if lacking := lacks_results or lacks_models:
        return lacking
    if not has_unit and "block" not in form.given:
        return "Choose the independent unit, or tick “Every row is independent”."
    if page.get("independent") and "cluster" in form.given:
        return "Empty “Independent unit”, or untick “Every row is independent”."
    return lock if isinstance(lock, str) else Evaluation.of(inputs.source, form.given, lock)


def _ask_for_models(inputs: Inputs, page: Form) -> tuple[Inputs, str | None]:
    source = inputs.source
    several = not source.example and page.flag("several", "Each model has its own file", "Then add those files here.")
    if several:
        help = "One file a model, with the same columns. They are joined on the item."
        others = ask_for_files(f"{source.scope}.others", "Other models' files", help, several=True)
        inputs = replace(inputs, source=replace(source, uploads=(*source.uploads, *others)))
    model, item = inputs.suggest("model"), inputs.suggest("item")
    if several and not inputs.source.uploads[1:]:
        return inputs, f"Under “{MANY_MODELS}”, add the other models' files."
    if (several or model) and not item:
        return inputs, f"Under “{MANY_MODELS}”, choose the item that the models are joined on."
    return inputs, None


def _ask_for_results(inputs: Inputs, layout: str) -> str | None:
    """The outcome and the predictions, or the scores. Returns what must still be chosen."""
    form, outline = inputs.form, inputs.source.outline
    if layout == "scores":
        help = "A mark or loss for each row. Pick several to compare systems."
        scores = form.within(layout).some_of("y", "Scores", help, outline.columns, outline.first("scores"), "Choose")
        inputs.ask_for_right_mark(scores)
        return None if scores else "Choose the scores."
    if layout == "ratios":
        help = "Such as each row's errors or cost. Pick several to compare systems."
        both = (
            form.within(layout).some_of("y", "Numerators", help, outline.columns, (), "Choose"),
            inputs.ask("denominator"),
        )
        return None if all(both) else "Choose the numerators and the denominator."
    title = "Status at the end of follow-up" if layout == "times" else "True outcome"
    y = form.one_of("y", title, "What really happened to each row.", outline.columns, outline.first("y"), "Choose")
    if layout == "times":
        inputs.ask_for_follow_up()
    elif layout == "predictions" or len(inputs.source.labels(y)) == 2:
        inputs.ask_for_positive(y)
    if layout == "classes":
        return _ask_for_classes(inputs, y)
    if not (inputs.suggest("pred") and y):
        return "Choose the true outcome and the predictions."
    if layout == "times" and not {"follow_up", "horizon"} <= form.given.keys():
        return "Choose the follow-up time, and give the horizon."
    return None


def _ask_for_classes(inputs: Inputs, y: str | None) -> str | None:
    form, outline, labels = inputs.form, inputs.source.outline, inputs.source.labels(y)
    if not labels:
        return "Choose a true outcome that holds the classes."
    suggested = outline.likely.get("class_pred", []) if [y] == outline.first("y") else []
    starts, own = dict(zip(labels, suggested, strict=False)), Form(f"{form.scope}.classes.{y}")
    for label in labels:
        start, title = [starts[label]] if label in starts else [], f"Probability of {escaped(label)}"
        own.one_of(f"class.{label}", title, "Its column.", outline.numeric, start, "Choose")
    own.stand_together_for([f"class.{label}" for label in labels], "pred")
    form.given["pred"] = [{label: own.given.get(f"class.{label}") for label in labels}]
    return None if len(own.given) == len(labels) else "Choose the column of each class's probability."


def _ask_for_folds(inputs: Inputs, suggested: bool) -> None:
    ask = inputs.suggest if suggested else inputs.ask
    if ask("fold"):
        ask("repeat")


def _ask_for_options(inputs: Inputs, layout: str) -> None:
    form, ask = inputs.form, inputs.ask
    with fold("Metrics and threshold"):
        if layout in OF_SCORES:
            keywords = ["bounds", "better"] if layout == "scores" else ["better"]
        else:
            keywords = ["metrics", "threshold", "further", "at_sensitivity", "at_specificity", "decision_thresholds"]
            keywords += ["pred_kind", "clip"] if layout == "times" else ["prevalence", "outcome", "pred_kind", "clip"]
        for keyword in keywords + ["baseline", "noninferiority"] * (len(model_names(form, inputs.source)) > 1):
            ask(keyword)
    with fold("Pass or fail", expanded=bool(form.get("require"))):
        ask("require")
    with fold("Change over time"):
        if ask("time"):
            if ask("period", "month"):
                ask("reference")
            ask("block")
    with fold("Interval method"):
        ask("confidence_level")
        ask("alternative")
        if "fold" not in form.fields:
            _ask_for_folds(inputs, suggested=False)
        if ask("method") in ("bootstrap", "percentile", "bca"):
            ask("n_resamples")
            ask("rng", 0)
        if "by" in form.given:
            ask("simultaneous")
            ask("subgroup_margin")
    with fold("Missing values and weights"):
        ask("nan_policy")
        if not inputs.source.outline.partitions:
            inputs.ask_for_rows()
        for keyword in ["unit", "sample_weight", *["censoring_by"] * (layout == "times"), "crossed"]:
            ask(keyword)
