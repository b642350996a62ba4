"""The options that say how to read outcomes and predictions, and what reading them finds to say."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from testsize.inputs.options import checked_bounds, choice, number
from testsize.inputs.outcomes.operating import OperatingPoint
from testsize.support.arrays import UNBOUNDED, Flags, Floats
from testsize.support.errors import InputError
from testsize.support.messages import Message, Option
from testsize.support.wording import counted, quoted

if TYPE_CHECKING:
    from testsize.inputs.groups import Groups
    from testsize.inputs.values import Values

MOST_CLASSES = 200
PRED_KINDS = ("probabilities", "scores", "labels")
ROUNDING = 1e-3  # how far arithmetic may have carried a probability past 0 or 1, as a share of their spread
_PURPOSES = {
    "outcome": "built-in metrics of an outcome and a prediction",
    "labels": "a multiclass outcome",
    "clip": "built-in metrics of predicted probabilities",
    "horizon": Message("a time to an event, which ", Option("follow_up"), " gives"),
    "censored": Message("a time to an event, which ", Option("follow_up"), " gives"),
    "bounds": '"mean" and your own metrics',
} | dict.fromkeys(("pos_label", "pred_kind", "threshold", "operating_point"), "a binary outcome")


def _listed(labels: Any) -> list[Any]:
    if not isinstance(labels, Iterable):
        raise InputError(Option("labels"), f" must list the classes, not be {labels!r}.")
    return list(labels)


@dataclass(frozen=True)
class Reading:
    outcome: str | None = None
    pos_label: Any = None
    labels: Sequence[Any] | None = None
    pred_kind: str | None = None
    threshold: float | None = None
    clip: float | None = None
    bounds: tuple[float, float] = UNBOUNDED
    operating_point: OperatingPoint | None = None
    horizon: float | None = None
    censored: Any = None
    follow_up: Values | None = None
    censoring_by: Groups | None = None
    notes: list[str] = field(default_factory=list, compare=False)
    warnings: list[str] = field(default_factory=list, compare=False)

    @classmethod
    def among(cls, options: Mapping[str, Any]) -> Reading:
        kind, threshold, clip = (options.get(name) for name in ("pred_kind", "threshold", "clip"))
        if isinstance(threshold, np.floating):
            threshold = float(str(threshold))  # 0.3 in 32 bits is just over 0.3, but is meant as it
        return cls(
            options.get("outcome"),
            options.get("pos_label"),
            None if options.get("labels") is None else _listed(options["labels"]),
            None if kind is None else choice("pred_kind", kind, PRED_KINDS),
            None if threshold is None else number("threshold", threshold),
            None if clip is None else number("clip", clip, 1e-15, 0.1, closed=True),
            checked_bounds(options.get("bounds")),
            OperatingPoint.among(options),
            horizon=None if options.get("horizon") is None else number("horizon", options["horizon"], 0),
            censored=censored if np.size(censored := options.get("censored", ())) else None,
        )

    def refuse_all_but(self, used: Collection[str]) -> None:
        """An option that could change nothing is a sign of a misunderstanding."""
        for name, purpose in _PURPOSES.items():
            if name not in used and getattr(self, name) is not getattr(Reading, name):
                option = (
                    self.operating_point.option if self.operating_point and name == "operating_point" else Option(name)
                )
                raise InputError(option, " is for ", purpose, ", and would be ignored here. Leave it out.")

    def positives(self, y: Values) -> tuple[Flags, Any, list[Any]]:
        """Which rows are positive, the positive label, and all the labels."""
        if self.pos_label is None:
            for negative in (0, -1):
                if y.numbers is not None and y.only(negative, 1):
                    return y.numbers == 1, True if y.numbers.dtype == bool else 1, [negative, 1]
            raise InputError(
                f"{y.name} has the labels {quoted(y.distinct)}. Say which is the positive class with ",
                Option("pos_label"),
                ".",
            )
        if (count := len(y.groups)) > MOST_CLASSES:
            raise InputError(
                f"{y.name} has {count:,} distinct values, so it is no class label. Leave out ", Option("pos_label"), "."
            )
        labels, (place,) = y.distinct, y.places_of([self.pos_label])
        if place is None and len(labels) > 1:
            raise InputError(
                Option("pos_label"),
                f" is {self.pos_label!r}, but {y.name} has the labels {quoted(labels)}. Give one of those.",
            )
        if place is None:
            return np.zeros(len(y), dtype=bool), self.pos_label, [*labels, self.pos_label]
        if len(labels) > 2:
            others = quoted(label for label in labels if label != labels[place])
            self.notes.append(f"{labels[place]!r} is the positive class, and {others} count as negative.")
        return y.recoded([label == labels[place] for label in labels]), labels[place], labels

    def probabilities(self, values: Floats, name: str) -> Floats | None:
        """The values, if they lie from 0 to 1 but for rounding."""
        low, high = values.min(), values.max()
        if (excess := max(-low, high - 1)) <= 0:
            return values
        if excess > ROUNDING * min(high - low, 1):
            return None
        outside = counted(np.count_nonzero((values < 0) | (values > 1)), "value")
        self.notes.append(f"{outside} of {name} lay outside 0 to 1 by {excess:.1g} at most, and counted as 0 or 1.")
        return values.clip(0, 1)

    def clip_for(self, pred: Floats, kind: str, name: str) -> float | None:
        """Only the metrics that take logs read the clipped probabilities, so ranks and thresholds are untouched."""
        if self.clip is not None:
            if kind == "scores":
                raise InputError(
                    Option("clip"),
                    f" is for probabilities, but {name} holds raw scores, from {pred.min():g} to {pred.max():g}. "
                    "Convert them, or leave it out.",
                )
            moved = counted(np.count_nonzero((pred < self.clip) | (pred > 1 - self.clip)), "value")
            self.notes.append(f"For log loss and calibration, {moved} of {name} moved to {self.clip:g} from 0 or 1.")
        return self.clip
