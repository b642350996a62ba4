"""What `evaluate` is asked, checked as far as it can be before any value is read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from testsize.evaluation import long_tables
from testsize.evaluation.columns import ask_for_unit, chosen_rows, given_columns, prediction_names, ratio_columns
from testsize.evaluation.labelling import Labelling, rows_to_score
from testsize.evaluation.thresholds import listed_thresholds
from testsize.inputs.columns import as_table, names_in
from testsize.inputs.options import checked_bounds
from testsize.inputs.outcomes import OUTCOMES, Ratios, RowScores, Sample, TimeToEvent
from testsize.inputs.outcomes.operating import OperatingPoint
from testsize.inputs.roles.partitions import Selection
from testsize.intervals.preparation.given import Columns
from testsize.intervals.request import (
    MetricLike,
    Options,
    metrics_in,
    refuse_own_threshold,
    refuse_without_predictions,
    settings_from,
)
from testsize.intervals.settings import Settings
from testsize.metrics import metric_named
from testsize.support.errors import InputError
from testsize.support.messages import Option

if TYPE_CHECKING:
    from testsize.splitting import Manifest

NOT_GIVEN: Any = object()
ONE_COLUMN = ("y", "pred", "denominator", "site", "time", "block", "period", "sample_weight", "follow_up")
SEVERAL_COLUMNS = ("model", "item", "cluster", "crossed", "by", "censoring_by")


@dataclass(frozen=True)
class Request:
    table: pd.DataFrame
    keywords: Mapping[str, Any]  # as they were given, which is what a lock records
    columns: Mapping[str, Any]  # which column plays which part
    given: Columns
    options: Options  # those of `interval`, with the main threshold alone
    settings: Settings
    wanted: Sequence[MetricLike]
    own_bounds: tuple[float, float]  # of the user's own metrics
    thresholds: Sequence[Any]
    labelling: Labelling
    locked: "Manifest | None"
    locked_rows: pd.DataFrame  # the table as its manifest knows it

    @property
    def outcomes(self) -> Sequence[type[Sample]]:
        """The kinds of outcome that would suit."""
        if self.columns["pred"] is not None:
            return possible_outcomes(self.wanted)
        return [RowScores if self.columns["denominator"] is None else Ratios]


def read_request(keywords: dict[str, Any], options: Options) -> Request:
    """`keywords` holds every argument of `evaluate`, and `options` those that it shares with `interval`."""
    table, metrics = as_table(keywords["table"]), keywords["metrics"]
    wanted = metrics_in(metrics)
    keywords = keywords | {"model": long_tables.model_columns(table, keywords["model"], keywords["item"]) or None}
    columns = _columns_named(keywords, wanted)
    selection = _selected_rows(table, keywords, columns)
    given = given_columns(table, columns, selection)
    _check_metrics(wanted, columns, options)
    locked, locked_rows = _opened_lock(table, selection, keywords)

    thresholds = listed_thresholds(options.get("threshold"), "threshold")
    keywords["further_thresholds"] = thresholds[1:] or None
    if thresholds:
        options["threshold"] = thresholds[0]
    elif locked and OperatingPoint.among(options) is None:
        options["threshold"] = locked.threshold
    settings, has_own = settings_from(options), columns["pred"] is not None and any(map(callable, wanted))
    own_bounds = checked_bounds(options.pop("bounds", None) if has_own else None)
    labelling = rows_to_score(table, selection, keywords | options, locked)
    given = replace(given, partition=labelling.selection)
    return Request(
        table,
        keywords,
        columns,
        given,
        options,
        settings,
        wanted,
        own_bounds,
        thresholds,
        labelling,
        locked,
        locked_rows,
    )


def _columns_named(keywords: Mapping[str, Any], wanted: Sequence[MetricLike]) -> dict[str, Any]:
    columns = {role: keywords.get(role) for role in ONE_COLUMN}
    columns |= {role: [] if keywords[role] is NOT_GIVEN else names_in(keywords[role]) for role in SEVERAL_COLUMNS}
    columns |= {role: None if keywords[role] is False else keywords[role] for role in ("fold", "repeat")}
    columns["pred"], columns["denominator"] = ratio_columns(columns["pred"], columns["denominator"], wanted)
    return columns


def _selected_rows(table: pd.DataFrame, keywords: Mapping[str, Any], columns: Mapping[str, Any]) -> Selection:
    """The rows to score, once the user has said which those are and what is independent among them."""
    results = [*names_in(columns["y"]), *prediction_names(columns["pred"])]
    selection = chosen_rows(
        table, keywords["partition"], keywords["part"], results, keywords["fold"], keywords["repeat"]
    )
    if keywords["manifest"] is not None and isinstance(keywords["fold"], str):
        raise InputError(
            "A manifest locks a test set, and ", Option("fold"), " is for the development rows. Give one of them."
        )
    time_is_unit = columns["time"] is not None and (columns["period"] is None or columns["block"] is not None)
    if keywords["cluster"] is NOT_GIVEN and not time_is_unit:
        raise InputError(ask_for_unit(table, [*results, *columns["model"]]))
    return selection


def _check_metrics(wanted: Sequence[MetricLike], columns: Mapping[str, Any], options: Options) -> None:
    if wanted and all(map(callable, wanted)):
        refuse_own_threshold(options)
    for each in wanted:
        if columns["pred"] is None and columns["denominator"] is None and not callable(each):
            refuse_without_predictions(metric_named(each))


def _opened_lock(
    table: pd.DataFrame, selection: Selection, keywords: Mapping[str, Any]
) -> "tuple[Manifest | None, pd.DataFrame]":
    if keywords["manifest"] is None:
        return None, table
    from testsize.splitting import open_manifest

    rows = selection.of(table)
    if keywords["item"] is not None:
        rows = long_tables.one_row_an_item(rows, keywords)
    locked = open_manifest(keywords["manifest"])
    locked.check_rows(rows)
    return locked, rows


def possible_outcomes(wanted: Sequence[MetricLike]) -> list[type[Sample]]:
    declared = [metric_named(metric) for metric in wanted if not callable(metric)]
    if any(metric.of_scores for metric in declared):
        raise InputError(
            '"mean" takes scores as ',
            Option("y"),
            ", and no ",
            Option("pred"),
            ". For two systems, give ",
            Option("y"),
            " two columns.",
        )
    kinds: list[type[Sample]] = [*OUTCOMES.values(), TimeToEvent]
    shared = [kind for kind in kinds if all(kind in metric.build for metric in declared)]
    return shared or [kind for kind in kinds if any(kind in metric.build for metric in declared)]
