"""From the names that `evaluate` is given to the columns and rows of its table."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from testsize.evaluation.folds import RefittedFolds
from testsize.inputs.cells import Column, Conventions
from testsize.inputs.columns import column_of, names_in
from testsize.inputs.roles.folds import refuse_unnamed_repeats, select_folded, without_folds
from testsize.inputs.roles.partitions import Selection, find_partitions, read_partitions, select_part
from testsize.intervals.preparation.given import Columns
from testsize.intervals.request import MetricLike
from testsize.metrics import metric_named
from testsize.support.errors import InputError
from testsize.support.messages import Message, Option
from testsize.support.wording import quoted

Names = str | Sequence[str]
Prediction = str | Mapping[Any, str]


class NamedClasses(dict[Any, str]):
    """Each class's column of predictions, from a model that has a name."""

    def __init__(self, name: str, columns: Mapping[Any, str]) -> None:
        super().__init__(columns)
        self.name = name


def ask_for_unit(table: pd.DataFrame, taken: Sequence[str]) -> str:
    """The message for a caller who has not said what is independent."""
    from testsize.evaluation.suggestions import suggest_columns

    likely = [name for name in suggest_columns(table)["cluster"] if name not in taken]
    example = Option("cluster", str(likely[0] if likely else "donor"))
    hint = f" Likely columns: {quoted(likely, most=4)}." if likely else " No column is plainly one."
    return Message(
        "Name the independent unit, as in ",
        example,
        ", or say that rows are independent with ",
        Option("cluster", None),
        f". Rows that share a donor, site or passage make intervals too narrow if counted one by one.{hint}",
    )


def chosen_rows(
    table: pd.DataFrame, partition: str | None, part: Any, taken: Sequence[str], fold: Any = False, repeat: Any = False
) -> Selection:
    """The rows to evaluate, by the partition column that is named or, failing that, by any that the table has."""

    def named(name: Any, role: str) -> Column:
        return Column.of(str(name), column_of(table, name, role), Conventions())

    candidates = (
        find_partitions(table, taken) if partition is None else [read_partitions(named(partition, "partition"))]
    )
    if fold is None or fold is False:
        selection = select_part(candidates, part, len(table))
        return selection if fold is False else without_folds(table, taken, selection, part)
    selection = select_folded(named(fold, "fold"), candidates, part)
    if repeat is None:
        refuse_unnamed_repeats(table, fold, selection.rows)
    return selection


def prediction_names(pred: Prediction | Sequence[Prediction] | None) -> list[str]:
    return [name for each in names_in(pred) for name in (each.values() if isinstance(each, Mapping) else [each])]


def given_columns(table: pd.DataFrame, columns: Mapping[str, Any], selection: Selection) -> Columns:
    def one(role: str) -> tuple[str, Any] | None:
        names = names_in(columns[role])
        found = [column_of(table, name, role) for name in names]
        return (" + ".join(map(str, names)), found if len(found) > 1 else found[0]) if found else None

    outcomes, models = names_in(columns["y"]), names_in(columns["pred"])
    if len(outcomes) != 1 and (models or not outcomes):
        raise InputError(
            Option("y"),
            " names one outcome. Several columns are for systems' scores, which take no ",
            Option("pred"),
            ".",
        )
    if columns["pred"] is not None and not models:
        raise InputError(
            Option("pred"), " is an empty list. Name a column, or leave it out if ", Option("y"), " is a score."
        )
    predictions: dict[str, Any] = {name: column_of(table, name, "y") for name in outcomes[1:]}
    for place, model in enumerate(models, start=1):
        if isinstance(model, Mapping):
            name = model.name if isinstance(model, NamedClasses) else "model" + f" {place}" * (len(models) > 1)
            predictions[name] = {label: column_of(table, part, "pred") for label, part in model.items()}
            if len(set(model.values())) < len(model):
                raise InputError(f"One column is given for two classes, in {dict(model)}. Give each class its own.")
        else:
            predictions[model] = column_of(table, model, "pred")
    if len(predictions) < len(models) + len(outcomes) - 1 or outcomes[0] in predictions:
        raise InputError(
            "The same column is named twice among ", Option("y"), " and ", Option("pred"), ". Name each once."
        )
    if columns["model"] and len(predictions) > bool(models):
        raise InputError(
            "With ",
            Option("model"),
            ", all the models' results are in one column. Name one column as ",
            Option("y"),
            " or as ",
            Option("pred"),
            ".",
        )
    predictions |= _denominators(table, names_in(columns["denominator"]), len(outcomes))
    subgroups = [(name, column_of(table, name, "by")) for name in columns["by"]]
    y = outcomes[0], column_of(table, outcomes[0], "y")
    return Columns(
        y,
        predictions,
        one("cluster"),
        one("crossed"),
        one("site"),
        one("time"),
        one("sample_weight"),
        subgroups,
        selection,
        period=columns["period"],
        follow_up=one("follow_up"),
        censoring_by=one("censoring_by"),
        model=one("model"),
        item=one("item"),
        fold=one("fold"),
        repeat=one("repeat"),
        refits=columns["fold"].refits if isinstance(columns["fold"], RefittedFolds) else (),
    )


def _denominators(table: pd.DataFrame, names: Sequence[str], systems: int) -> dict[str, Any]:
    if len(names) not in (0, 1, systems):
        raise InputError(
            Option("y"),
            f" names {systems:,} columns and ",
            Option("denominator"),
            f" {len(names):,}. Give one, or one for each.",
        )
    shared = [*names] * (systems if len(names) == 1 else 1)
    return {
        f"{name} (the denominator{f' of system {place}' * (systems > 1)})": column_of(table, name, "denominator")
        for place, name in enumerate(shared, start=1)
    }


def ratio_columns(pred: Any, denominator: Names | None, wanted: Sequence[MetricLike]) -> tuple[Any, Names | None]:
    """The predictions and the denominators. As in `interval`, a ratio's one denominator may come as `pred`."""
    ratios = [not callable(each) and metric_named(each).of_ratios for each in wanted]
    if denominator is None and any(ratios) and len(prediction_names(pred)) == 1:
        pred, denominator = None, prediction_names(pred)
    if (denominator is None and any(ratios)) or (denominator is not None and (pred is not None or not all(ratios))):
        raise InputError(
            "For a ratio, name each system's numerators as ",
            Option("y"),
            ", and what they are divided by as ",
            Option("denominator"),
            ". It takes no ",
            Option("pred"),
            ", and no other metric.",
        )
    return pred, denominator
