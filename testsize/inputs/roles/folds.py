"""Columns that say which fold's model predicted each row. Unnamed, they are known by their name and labels."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from testsize.inputs.cells import Column, Conventions, is_text
from testsize.inputs.columns import columns_and_levels
from testsize.inputs.groups import Groups
from testsize.inputs.roles.partitions import Partitions, Selection, Use, select_part, spread_rows, use_of
from testsize.inputs.roles.spellings import spaced
from testsize.inputs.roles.texts import MISSING_WORDS, Texts
from testsize.support.arrays import Flags, Ints
from testsize.support.errors import InputError
from testsize.support.messages import Message, Option, joined

_FOLD_WORDS = {"fold", "folds", "kfold", "cv", "cvfold", "foldid", "resample"}
_REPEAT_WORDS = {"repeat", "repeats", "repetition"}
_FILLERS = {"k", "id", "idx", "index", "no", "nr", "num", "number"}
_FILLERS |= {"outer", "test", "val", "validation", "split", "oof"}
_NUMBERED = re.compile(r"(?i)[a-z]*[\W_]?\d+(\.0)?|[a-z]")
_SPELLED_OUT = re.compile(r"(?i)(?:.*[\W_\d])?(?:k|cv)?fold[\W_]?\d+(?:[\W_].*)?")
_REPEAT_IN_LABEL = re.compile(r"(?i)rep(?:eat)?[\W_]?(\d+)")
_UNUSED = (Use.TEST, Use.EXCLUDED)
FIRST_CELLS = 20


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", spaced(name))) - _FILLERS


def _is_named_for_folds(name: str) -> bool:
    return bool(_words(name) & _FOLD_WORDS) and _words(name) <= _FOLD_WORDS | _REPEAT_WORDS


def _is_named_for_repeats(name: str) -> bool:
    return bool(_words(name) & _REPEAT_WORDS) and _words(name) <= {"cv"} | _REPEAT_WORDS


def could_be_folds(sample: Column) -> bool:
    """Whether a column's name, or some of its rows, give reason to look at them all."""
    if _is_named_for_folds(sample.name) or _is_named_for_repeats(sample.name):
        return True
    if sample.is_plain or not is_text(sample.values):
        return False
    return any(_SPELLED_OUT.fullmatch(cell or "") for cell in sample.values[:FIRST_CELLS].cast(pa.string()).to_pylist())


def _labels(column: Column) -> Groups:
    texts = Texts.of(column)
    return texts.without(texts.among(MISSING_WORDS)).groups()


def _holds_folds(column: Column) -> bool:
    """Whether at least two of its labels number folds, and any others are those that `split` writes beside them."""
    labels, named = _labels(column), _is_named_for_folds(column.name)
    own = [label for code in range(len(labels)) if use_of(label := labels.label(code)) is None]
    return len(own) > 1 and all(_SPELLED_OUT.fullmatch(each) or (named and _NUMBERED.fullmatch(each)) for each in own)


def _columns(table: pd.DataFrame, taken: Collection[Any], rows: Ints | None) -> list[Column]:
    """The selected rows of the columns, and levels of the index, that could hold folds or repeats."""

    def may_hold_them(name: Any, kind: str) -> bool:
        return name not in (None, *taken) and (
            kind in "OUST" or bool(_words(str(name)) & (_FOLD_WORDS | _REPEAT_WORDS))
        )

    found, sampled = [], spread_rows(len(table) if rows is None else len(rows))[:FIRST_CELLS]
    for name, cells in columns_and_levels(table, may_hold_them):
        first = cells.iloc[sampled if rows is None else rows[sampled]]
        if len(first) and could_be_folds(Column.of(str(name), first, Conventions())):
            found.append(Column.of(str(name), cells if rows is None else cells.iloc[rows], Conventions()))
    return found


def find_folds(table: pd.DataFrame) -> dict[str, list[str]]:
    """The columns that seem to hold each row's "fold" and "repeat". Without folds, there are neither."""
    columns = _columns(table, (), None)
    folds = [each.name for each in columns if _holds_folds(each)]
    repeats = [each.name for each in columns if _is_named_for_repeats(each.name) and len(_labels(each)) > 1]
    return {role: names for role, names in (("fold", folds), ("repeat", repeats)) if folds and names}


def without_folds(table: pd.DataFrame, taken: Collection[Any], selection: Selection, part: Any) -> Selection:
    """The selection, for predictions that are taken to be one fixed model's though the table may have folds."""
    name = next((each.name for each in _columns(table, taken, selection.rows) if _holds_folds(each)), None)
    if name is None:
        return selection
    if part is None or use_of(str(part)) == Use.TEST:
        raise InputError(
            f"The column {name!r} holds folds, and out-of-fold predictions need wider intervals than one fixed "
            "model's. Use ",
            Option("fold", name),
            ", or ",
            Option("fold", False),
            " if one model, built on none of these rows, predicted them all.",
        )
    caution = Message(
        f"The column {name!r} holds folds, but the predictions were taken as one fixed model's. If they are "
        "out-of-fold, the intervals are too narrow: use ",
        Option("fold", name),
        ".",
    )
    return replace(selection, warning=joined(" ", filter(None, [selection.warning, caution])))


def refuse_unnamed_repeats(table: pd.DataFrame, fold: Any, rows: Ints | None) -> None:
    """Rows that are there once for each repeat would count as new evidence."""
    for column in _columns(table, (), rows):
        labels = _labels(column)
        if column.name == str(fold):
            inside = (_REPEAT_IN_LABEL.search(labels.label(code)) for code in range(len(labels)))
            if len({match[1] for match in inside if match}) > 1:
                raise InputError(
                    f"The labels of {column.name!r} number repeats as well as folds, and a repeat is no new evidence. "
                    "Put the repeat in a column of its own, and name it with ",
                    Option("repeat"),
                    ".",
                )
        elif _is_named_for_repeats(column.name) and len(labels) > 1:
            raise InputError(
                f"The column {column.name!r} seems to number repeats of the cross-validation, which are no new "
                "evidence. Use ",
                Option("repeat", column.name),
                ", or ",
                Option("repeat", False),
                " if it means something else.",
            )


def select_folded(fold: Column, candidates: Sequence[Partitions], part: Any) -> Selection:
    """The rows that are in a fold. Beside its folds, `split` writes "test" and "excluded" for the others."""
    inside: Flags = np.ones(len(fold), dtype=bool)
    if not fold.is_plain and is_text(fold.values):
        labels = _labels(fold)
        names = [labels.label(code) for code in range(len(labels))]
        unused = [code for code, name in enumerate(names) if name.isalpha() and use_of(name) in _UNUSED]
        inside = ~np.isin(labels.codes, unused)
    # All development rows train some fold's model, so their label says nothing. Where a table lists each fold's
    # training rows too, the label does, and `part` must pick.
    open_ones = [each for each in candidates if each.name != fold.name and not _marks_development(each, inside)]
    if candidates and not open_ones:
        if part not in (None, "all") and use_of(str(part)) != Use.TRAIN:
            raise InputError(
                Option("fold"),
                " scores all the rows that are in a fold. For ",
                Option("part", part),
                " alone, leave out ",
                Option("fold"),
                ".",
            )
        part = None
    selection = select_part(open_ones, part, len(fold))
    if selection.rows is not None:
        inside &= np.bincount(selection.rows, minlength=len(fold)) > 0
    if not inside.any():
        raise InputError(
            f"None of the rows to score is in a fold of {fold.name!r}. For a test set, leave out ", Option("fold"), "."
        )
    if inside.all() or selection.rows is not None:
        return replace(selection, rows=None if inside.all() else np.flatnonzero(inside))
    return replace(selection, rows=np.flatnonzero(inside), partition=None, part=None)


def _marks_development(partitions: Partitions, rows: Flags) -> bool:
    uses = [partitions.uses[code] for code in np.unique(partitions.groups.codes[rows]) if code >= 0]
    return len(uses) == 1 or (partitions.name == "partition" and set(uses) <= {Use.TRAIN, Use.VALIDATION})
