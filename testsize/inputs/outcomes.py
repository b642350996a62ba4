"""What kind of outcome and prediction a user gave, and which class is positive."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from testsize.arrays import Flags, Floats, Ints
from testsize.errors import InputError
from testsize.inputs.columns import Column, as_numbers, is_numeric
from testsize.wording import counted, quoted

OUTCOMES = ("binary", "multiclass", "continuous")
MOST_CLASSES = 200


def labels_in(column: Column) -> list[Any]:
    """The distinct values, in order. Whole numbers come back as int, however they were stored."""
    labels = map(_plain_label, pd.unique(column).tolist())
    return sorted(labels, key=lambda label: (isinstance(label, str), label if is_number(label) else str(label)))


def _plain_label(label: Any) -> Any:
    return int(label) if isinstance(label, float) and label.is_integer() else label


def is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.number | np.bool_)


def only(column: Column, first: float, second: float) -> bool:
    """Whether a column holds nothing but these two numbers."""
    if not is_numeric(column):
        return False
    values = np.asarray(column)
    return values[0] in (first, second) and bool(((values == first) | (values == second)).all())


def is_whole(column: Column) -> bool:
    return is_numeric(column) and not (np.asarray(column, dtype=float) % 1).any()


def outcome_kind(y: Column, name: str, pred: Column, possible: Collection[str], pos_label: Any) -> str:
    """Which of the `possible` kinds `y` is. Where the data leave that open, the user is asked."""
    if list(possible) == ["continuous"]:
        return "continuous"
    if pos_label is not None:
        return "binary"
    if (pred.ndim == 2 and "multiclass" in possible) or list(possible) == ["multiclass"]:
        return "multiclass"
    if only(y, 0, 1) or only(y, -1, 1):
        return "binary"
    if is_numeric(y) and not is_whole(y) and len(pd.unique(y[:1000])) > 2:
        return "continuous"
    labels = labels_in(y)
    predicts_labels = not is_numeric(pred) or (is_numeric(y) and is_whole(pred))
    if len(labels) <= 2:  # where only classes are in question, it does not matter which is positive
        symmetric = set(possible) == {"binary", "multiclass"} and predicts_labels
        return "multiclass" if symmetric and set(labels_in(pred)) <= set(labels) else "binary"
    if not is_numeric(y) or "continuous" not in possible:
        return "multiclass"
    if is_whole(y) and "multiclass" in possible and predicts_labels:
        raise InputError(
            f"{name} and its predictions are whole numbers ({quoted(labels)}), which could be classes or amounts. "
            'Say which with outcome="multiclass" or outcome="continuous".'
        )
    if is_whole(y) and is_numeric(pred) and 0 <= np.min(pred) <= np.max(pred) <= 1:
        raise InputError(
            f"The predictions look like probabilities, but {name} has {len(labels)} values: {quoted(labels)}. "
            'Recode it, name the positive class with pos_label, or for an amount pass outcome="continuous".'
        )
    return "continuous"


def positives(y: Column, name: str, pos_label: Any) -> tuple[Flags, Any, list[Any]]:
    """Which rows are positive, the positive label, and all the labels."""
    if pos_label is None:
        for negative in (0, -1):
            if only(y, negative, 1):
                return np.asarray(y) == 1, 1, [negative, 1]
    labels = labels_in(y)
    if pos_label is None:
        raise InputError(f"{name} has the labels {quoted(labels)}. Say which is the positive class with pos_label.")
    if len(labels) > MOST_CLASSES:
        raise InputError(f"{name} has {len(labels):,} distinct values, so it is no class label. Leave out pos_label.")
    match = matching(pos_label, labels)
    if match is None and len(labels) > 1:
        raise InputError(f"pos_label is {pos_label!r}, but {name} has the labels {quoted(labels)}. Give one of those.")
    if match is None:
        return np.zeros(len(y), dtype=bool), pos_label, [*labels, pos_label]
    return np.asarray(y == match, dtype=bool), match, labels


def matching(wanted: Any, labels: Sequence[Any]) -> Any:
    """The label that is `wanted`, or that is typed that way, as on the command line."""
    exact = [label for label in labels if label == wanted]
    typed = [label for label in labels if str(_plain_label(label)).casefold() == str(wanted).strip().casefold()]
    return exact[0] if exact else typed[0] if len(typed) == 1 else None


def binary_prediction(
    pred: Column, name: str, positive: Any, labels: list[Any], cut: float | None
) -> tuple[Floats, str]:
    """A prediction as floats, and whether they are "labels" (then 0 or 1), "probabilities" or "scores"."""
    if not is_numeric(pred):
        strays = [label for label in labels_in(pred) if label not in labels]
        if len(strays) > 2 - len(labels) and strays:
            if pd.to_numeric(pd.Series(strays), errors="coerce").notna().any():
                raise InputError(f"{name} holds numbers as text, such as {strays[0]!r}. Convert the column to numbers.")
            raise InputError(
                f"{name} has {counted(len(strays), 'label')} that the outcome lacks: {quoted(strays)}. "
                f"Spell predictions as the outcome's labels: {quoted(labels)}."
            )
        return np.asarray(pred == positive, dtype=float), "labels"
    values = as_numbers(pred, name)
    if cut is None or 0 < cut <= 1:
        if values[0].is_integer() and matching(int(values[0]), labels) is not None and is_whole(values):
            found = {value: matching(value, labels) for value in labels_in(values)[: len(labels) + 1]}
            if None not in found.values():
                return np.isin(values, [value for value in found if found[value] == positive]).astype(float), "labels"
        if only(values, 0, 1):
            return values, "labels"
    return values, "probabilities" if values.min() >= 0 and values.max() <= 1 else "scores"


def class_codes(column: Column, name: str, classes: Sequence[Any]) -> Ints:
    """Each row's place in `classes`."""
    codes, found = pd.factorize(column)
    labels = [_plain_label(label) for label in found.tolist()]
    matches = [matching(label, classes) for label in labels]
    if strays := [label for label, match in zip(labels, matches, strict=True) if match is None]:
        raise InputError(
            f"{name} has {counted(len(strays), 'class', 'classes')} with no column of predictions: {quoted(strays)}. "
            f"The columns are for {quoted(classes)}. Name them by class, or give labels."
        )
    return np.array([classes.index(match) for match in matches], dtype=np.int64).take(codes)
