"""An outcome that is one of several classes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from testsize.inputs.outcomes.binary import Binary
from testsize.inputs.outcomes.reading import MOST_CLASSES, Reading
from testsize.inputs.outcomes.sample import Averager, Categorical
from testsize.support.arrays import Floats, Ints
from testsize.support.caching import cached_property
from testsize.support.errors import InputError
from testsize.support.messages import Message, Option
from testsize.support.wording import counted, quoted

if TYPE_CHECKING:
    from testsize.inputs.values import Values

ROUNDING_IN_SUMS = 0.02  # class probabilities that were saved with two decimals still count as probabilities


@dataclass(frozen=True, eq=False)
class Multiclass(Categorical):
    """`y` holds each row's place in `classes`, and `pred` the same or one column of scores a class."""

    kind, options = "multiclass", ("outcome", "labels", "clip")
    not_probabilities = "there are rows that do not add up to 1"

    classes: tuple[Any, ...] = ()
    strays: tuple[Any, ...] = ()  # classes that are only predicted, numbered after `classes`

    @classmethod
    def read(cls, y: Values, predictions: Sequence[Values], reading: Reading) -> list[Self]:
        _check_count(len(y.groups), f"{y.name} has")
        return [(cls._of_table if pred.is_table else cls._of_labels)(y, pred, reading) for pred in predictions]

    @classmethod
    def _of_table(cls, y: Values, pred: Values, reading: Reading) -> Self:
        table = pred.floats()
        _check_count(table.shape[1], f"{pred.name} has")
        classes = _classes_of_columns(y, pred, reading)
        if len(classes) != table.shape[1] or len(set(classes)) < len(classes):
            raise InputError(
                f"{pred.name} has {table.shape[1]} columns for {counted(len(set(classes)), 'class', 'classes')} "
                f"({quoted(classes)}). Give each column's class, in order, with ",
                Option("labels"),
                ".",
            )
        places = y.places_in(classes)
        if lacking := [label for label, place in zip(y.distinct, places, strict=True) if place is None]:
            raise InputError(
                f"{y.name} has {counted(len(lacking), 'class', 'classes')} with no column of predictions: "
                f"{quoted(lacking)}. The columns are for {quoted(classes)}. Name them by class, or give ",
                Option("labels"),
                ".",
            )
        slack = max(ROUNDING_IN_SUMS, 0.005 * math.sqrt(table.shape[1]) * 3)
        risks = reading.probabilities(table, pred.name) if abs(np.einsum("rc->r", table) - 1).max() <= slack else None
        table, kind = (table, "scores") if risks is None else (risks, "probabilities")
        return cls(y.recoded(places), table, kind, clip=reading.clip_for(table, kind, pred.name), classes=(*classes,))

    @classmethod
    def _of_labels(cls, y: Values, pred: Values, reading: Reading) -> Self:
        classes, graded = y.distinct, pred.numbers is not None and not pred.is_whole
        if not graded:
            _check_count(len(pred.groups), f"{pred.name} has")
        places = [None] if graded else pred.places_in(classes)
        if set(places) == {None}:
            examples = pred.take(np.arange(min(len(pred), 3))).distinct if graded else pred.distinct
            raise InputError(
                f"{y.name} has {counted(len(classes), 'class', 'classes')} ({quoted(classes)}), but {pred.name} holds "
                f"{quoted(examples, most=3)}. Give predicted classes or a column for each class; or take one class "
                "against the rest with ",
                Option("pos_label"),
                ".",
            )
        strays = [label for label, place in zip(pred.distinct, places, strict=True) if place is None]
        if strays:
            _check_count(len(classes) + len(strays), f"{y.name} and {pred.name} have")
            _check_strays(y, pred, strays, len(set(places)) - 1, reading)
        numbers = iter(range(len(classes), len(classes) + len(strays)))
        codes = pred.recoded([next(numbers) if place is None else place for place in places])
        clip = reading.clip_for(codes, "labels", pred.name)
        return cls(y.recoded(range(len(classes))), codes, "labels", clip=clip, classes=(*classes,), strays=(*strays,))

    def averaged(self, mean: Averager, rows: Ints) -> Self:
        if self.prediction != "labels":
            return super().averaged(mean, rows)
        votes = [mean(self.pred == code) for code in range(len(self.classes) + len(self.strays))]
        return replace(self, y=self.y[rows], pred=np.column_stack(votes), prediction="scores")

    def lacks(self, needs: str) -> str | None:
        if self.prediction == "labels" and needs != "calls":
            return "it needs a column of predictions for each class, not predicted labels."
        return super().lacks(needs)

    def against_rest(self, code: int) -> Binary:
        """One class against all the others."""
        calls = self.called == code
        pred = self.pred[:, code].copy() if self.pred.ndim == 2 else calls
        folds = self.folds and self.folds.alike(lambda other: other.against_rest(code))
        return Binary(
            self.y == code,
            pred,
            self.prediction,
            self.weight,
            clip=self.clip,
            calls=calls,
            within=self.within,
            within_noun=self.within_noun,
            folds=folds,
        )

    @cached_property
    def called(self) -> Any:
        return self.pred.argmax(axis=1) if self.pred.ndim == 2 else self.pred

    def chance_of_outcome(self) -> Floats:
        return np.asarray(self.risk[np.arange(len(self)), self.y])

    def as_given(self) -> list[Any]:
        labels = np.array([*self.classes, *self.strays])
        return [labels[column] if column.ndim == 1 else column for column in (self.y, self.pred)]


def _check_count(count: int, who_has: str) -> None:
    if count > MOST_CLASSES:
        raise InputError(
            f'{who_has} {count:,} classes, and the limit is {MOST_CLASSES}. For accuracy, pass 0/1 scores to "mean".'
        )


def _classes_of_columns(y: Values, pred: Values, reading: Reading) -> list[Any]:
    """By `labels`, by the columns' names, or in sorted order as scikit-learn's are. No two of these may disagree."""
    if reading.labels is not None:
        named = y.places_among(pred.classes or [], reading.labels)
        if any(place not in (None, own) for own, place in enumerate(named)):
            raise InputError(
                f"The columns of {pred.name} are named {quoted(pred.classes or [])}, but ",
                Option("labels"),
                f" puts them in the order {quoted(reading.labels)}. Leave out ",
                Option("labels"),
                ", or put the columns in its order.",
            )
        return list(reading.labels)
    if pred.classes is not None:
        return list(pred.classes)
    seen = y.distinct
    declared = [seen[place] for place in dict.fromkeys(y.places_of(y.classes or seen)) if place is not None]
    if declared != seen:
        raise InputError(
            f"The columns of {pred.name} have no names, and could follow the categories of {y.name} "
            f"({quoted(declared)}) or sorted order ({quoted(seen)}). Give each column's class, in order, with ",
            Option("labels"),
            ".",
        )
    if y.labels is not None:
        reading.notes.append(
            Message(
                f"The columns of {pred.name} were taken in sorted order, as {quoted(seen)}. For another, give ",
                Option("labels"),
                ".",
            )
        )
    return seen


def _check_strays(y: Values, pred: Values, strays: list[Any], matched: int, reading: Reading) -> None:
    """A class that is only predicted is an error of the model's, unless the predictions number the classes."""
    count = len(y.distinct)
    if reading.labels is not None:
        if None in y.places_among(strays, reading.labels):
            raise InputError(
                f"{pred.name} predicts {quoted(strays)}, which ", Option("labels"), " does not list. Add them to it."
            )
    elif y.numbers is not None and pred.numbers is not None and matched < count:
        predicted = set(np.unique(pred.numbers).tolist())
        if any(predicted <= set(range(start, start + count)) for start in (0, 1)):
            raise InputError(
                f"{y.name} has the classes {quoted(y.distinct)}, but {pred.name} holds {quoted(pred.distinct)}, which "
                "look like the classes' places, as from argmax. Give the classes themselves or, if these are classes, "
                "list them all in ",
                Option("labels"),
                ".",
            )
    reading.notes.append(
        f"{pred.name} predicts {quoted(strays)}, which no row is. Those rows count as errors. Macro averages are over "
        f"the {counted(count, 'class', 'classes')} that occur in {y.name}; scikit-learn's would add the others, as 0."
    )
