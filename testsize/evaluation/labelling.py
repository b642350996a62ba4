"""Which rows to score when only some need a label: the batches so far, and for the PPV the flagged rows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from testsize.evaluation.columns import prediction_names
from testsize.evaluation.gates.checking import refuse_unanswerable, with_gate
from testsize.evaluation.gates.requirements import Requirement
from testsize.evaluation.gates.result import REFUTED, SHOWN, UNDECIDED, Stopping, verdict_of
from testsize.evaluation.report import Report
from testsize.inputs.cells import Column, ConventionOptions, Conventions
from testsize.inputs.columns import column_of, missing_in, names_in
from testsize.inputs.outcomes import Binary
from testsize.inputs.roles.partitions import Selection
from testsize.inputs.roles.table import OUTCOME, read_columns
from testsize.intervals.preparation.columns import prepare
from testsize.intervals.preparation.given import Columns
from testsize.intervals.sequential import tails_at
from testsize.intervals.settings import QUANTILE_METHODS
from testsize.metrics import Metric, canonical_name
from testsize.support.arrays import Flags
from testsize.support.errors import InputError
from testsize.support.messages import Option
from testsize.support.wording import counted

if TYPE_CHECKING:
    from testsize.splitting import Manifest
    from testsize.splitting.lock.batches import Stage

OF_THE_CALLS = ("threshold", "pos_label", "outcome", "pred_kind", *ConventionOptions.__annotations__)
# With any other keyword, such as prevalence or unit, the rows that are not flagged may count towards the PPV.
BESIDE_FLAGGED = {*OF_THE_CALLS, "table", "y", "pred", "metrics", "cluster", "site", "crossed", "time", "block", "by"}
BESIDE_FLAGGED |= {"sample_weight", "claim", "simultaneous", "subgroup_margin", "require", "period", "reference"}
BESIDE_FLAGGED |= {"partition", "part", "manifest", "confidence_level", "alternative", "method", "n_resamples", "rng"}
BESIDE_FLAGGED |= {"n_jobs", "nan_policy"}


@dataclass(frozen=True)
class Labelling:
    """`flagged` is set if the rows that the model does not flag were left out. It and `stage` are for the test rows."""

    selection: Selection
    stage: Stage | None = None
    flagged: Flags | None = None


def rows_to_score(
    table: pd.DataFrame, selection: Selection, keywords: Mapping[str, Any], locked: Manifest | None
) -> Labelling:
    staged, may_skip = locked is not None and locked.batches is not None, _needs_only_flagged(keywords, locked)
    if not (staged or may_skip):
        return Labelling(selection)
    tested = selection.of(table)
    labelled = _labelled(tested, keywords)
    flagged = _flagged(tested, keywords, labelled) if may_skip and not labelled.all() else None
    everything, stage = np.ones(len(tested), dtype=bool), None
    if locked and staged:
        from testsize.splitting.lock.batches import next_stage

        omit = keywords.get("nan_policy") == "omit"
        _check_staged(tested, keywords, omit)
        stage = next_stage(locked, tested, labelled, everything if flagged is None else flagged, omit=omit)
    scored = everything if stage is None else stage.batch <= stage.number
    if flagged is not None and not labelled[scored & ~flagged].all():
        scored = scored & flagged
    elif stage is None:
        return Labelling(selection)
    else:
        flagged = None
    rows = np.flatnonzero(scored) if selection.rows is None else selection.rows[scored]
    return Labelling(replace(selection, rows=rows), stage, flagged)


def _needs_only_flagged(keywords: Mapping[str, Any], locked: Manifest | None) -> bool:
    asked = names_in(keywords["metrics"]) or (locked.metrics if locked else [])
    given = {name for name, value in keywords.items() if value is not None and value is not False}
    return (
        len(asked) == len(names_in(keywords["y"])) == len(prediction_names(keywords["pred"])) == 1
        and isinstance(asked[0], str)
        and canonical_name(asked[0]) == "ppv"
        and given <= BESIDE_FLAGGED
        and (locked is not None or keywords.get("nan_policy") != "omit")
    )


def _labelled(table: pd.DataFrame, keywords: Mapping[str, Any]) -> Flags:
    found = np.ones(len(table), dtype=bool)
    for name in names_in(keywords["y"]):
        cells = column_of(table, name, "y")
        if cells.isna().all():
            return ~found
        (values,) = read_columns([(Column.of(str(name), cells, Conventions.among(keywords)), OUTCOME)])
        found &= True if values.missing is None else ~values.missing
    return found


def _flagged(table: pd.DataFrame, keywords: Mapping[str, Any], labelled: Flags) -> Flags | None:
    """The model's calls. They do not depend on the outcome, so any label can stand in for those that are lacking."""
    (y,), (pred,) = names_in(keywords["y"]), prediction_names(keywords["pred"])
    outcomes, predictions = column_of(table, y, "y"), column_of(table, pred, "pred")
    if missing_in(predictions.array).any():
        return None
    stand_in = keywords.get("pos_label") if keywords.get("pos_label") is not None else 1
    filled = outcomes.iloc[np.where(labelled, np.arange(len(table)), labelled.argmax())]
    given = Columns((y, filled.array if labelled.any() else [stand_in] * len(table)), {pred: predictions.array})
    options = {name: keywords[name] for name in OF_THE_CALLS if keywords.get(name) is not None}
    (sample,) = prepare(given, [Binary], options).samples
    assert isinstance(sample, Binary)
    return None if sample.lacks("calls") or not sample.called.any() else np.asarray(sample.called)


def _check_staged(table: pd.DataFrame, keywords: Mapping[str, Any], omit: bool) -> None:
    if keywords.get("item") is not None:
        raise InputError("A test set in batches is labelled row by row. Give one row an item, and a column a model.")
    if keywords.get("method") in QUANTILE_METHODS:
        raise InputError(
            "Early looks need limits further out than a bootstrap's quantiles reach. Use ",
            Option("method", "auto"),
            ".",
        )
    for name in () if omit else prediction_names(keywords["pred"]):
        if blank := int(missing_in(column_of(table, name, "pred").array).sum()):
            raise InputError(
                f"{name} has {counted(blank, 'missing value')}. The model is fixed before the first look, so give its "
                "prediction for every test row, and leave only the outcomes empty."
            )


def decided(report: Report, metrics: Sequence[Metric], requirements: Sequence[Requirement], how: Labelling) -> Report:
    """The report with its gate and, for a test set in batches, that look's level and whether to stop."""
    if how.flagged is not None:
        if others := [metric.name for metric in metrics if metric.name != "ppv"]:
            raise InputError(
                f"{others[0]} needs the outcomes of rows that are not flagged. Label them, or leave it out."
            )
        note = (
            f"Only the {counted(report.rows, 'flagged row')} were scored, since no other row counts towards the PPV. "
            "The counts are of those rows."
        )
        report = replace(report, flagged_only=True, notes=(note, *report.notes))
    if (stage := how.stage) is None:
        return with_gate(report, requirements)
    for each in requirements:  # or else a look would be spent on a question that these columns cannot answer
        refuse_unanswerable(report, each)
    last = stage.number == len(stage.ends)
    report = with_gate(
        report, [replace(each, tail=tails_at(each.tail, stage.ends)[stage.number - 1]) for each in requirements]
    )
    assert report.gate is not None
    checks = tuple(replace(check, more_clusters=None) for check in report.gate.checks)
    planned = verdict_of(check for check in checks if check.planned)
    stop = last or planned == REFUTED or (planned == SHOWN and report.gate.verdict != UNDECIDED)
    needed = np.bincount(stage.batch, how.flagged, len(stage.ends) + 2).astype(int)
    stopping = Stopping(
        decision="stop" if stop else "go on",
        batch=stage.number,
        batches=len(stage.ends),
        repeated=stage.repeated,
        labels_used=int(needed[: stage.number + 1].sum()),
        labels_in_all=int(needed.sum()),
        labels_next=0 if stop else int(needed[stage.number + 1]),
    )
    return replace(report, gate=replace(report.gate, checks=checks), stopping=stopping)
