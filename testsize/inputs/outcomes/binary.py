"""An outcome that is an event or not."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from testsize.inputs.options import number
from testsize.inputs.outcomes.operating import OperatingPoint
from testsize.inputs.outcomes.reading import Reading
from testsize.inputs.outcomes.sample import Averager, Categorical
from testsize.support.arrays import Flags, Floats, Ints
from testsize.support.caching import cached_property
from testsize.support.errors import InputError
from testsize.support.messages import Message, Option
from testsize.support.wording import counted, plain_number, quoted

if TYPE_CHECKING:
    from testsize.inputs.values import Values

DEFAULT_THRESHOLD = 0.5


@dataclass(frozen=True, eq=False)
class Binary(Categorical):
    """`y` flags the events, and `pred` is a float that rises with their chance."""

    kind = "binary"
    options: ClassVar[tuple[str, ...]] = ("outcome", "pos_label", "pred_kind", "threshold", "operating_point", "clip")
    not_probabilities = Message(Option("pred_kind"), " says that these are scores")
    by_row = (*Categorical.by_row, "calls")

    calls: Flags | None = None  # which rows are called positive, where no threshold on `pred` decides it
    operating_point: OperatingPoint | None = None  # for which `threshold` is chosen, anew for any other rows or weights
    stored_as: Any = None  # the dtype that the predictions came in, which decides what ties with a threshold

    @classmethod
    def read(cls, y: Values, predictions: Sequence[Values], reading: Reading) -> list[Self]:
        events, positive, labels = reading.positives(y)
        samples = []
        for given in map(cls.one_column, predictions):
            pred, kind = _predicted_labels(given, events, positive, labels, reading), "labels"
            if pred is None:
                pred, kind = _graded(given, reading)
            threshold = DEFAULT_THRESHOLD if kind == "probabilities" else None
            stored = given.numbers.dtype if given.numbers is not None and kind != "labels" else None
            calls = pred > 0 if kind == "labels" and len(labels) > 2 else None
            clip = reading.clip_for(pred, kind, given.name)
            point = reading.operating_point
            if point is not None and kind == "labels":
                raise InputError(f"{given.name} holds predicted labels, so no threshold can be chosen. Give scores.")
            sample = cls(
                events,
                pred,
                kind,
                threshold=threshold,
                positive=positive,
                clip=clip,
                calls=calls,
                stored_as=stored,
                operating_point=point,
            )
            samples.append(sample._at_stated(reading, given.name))
        names = {sample.prediction: given.name for sample, given in zip(samples, predictions, strict=True)}
        if reading.threshold is not None and {"probabilities", "scores"} <= names.keys():
            raise InputError(
                f"One threshold does not suit both scales: {names['probabilities']} holds probabilities, and "
                f"{names['scores']} raw scores. Put them on one scale, or use ",
                Option("pred_kind", "scores"),
                " if they already are.",
            )
        return samples

    def _at_stated(self, reading: Reading, name: str) -> Self:
        if (threshold := reading.threshold) is None:
            return self
        if self.prediction == "labels":
            return self.at(threshold)
        _check_suited(threshold, self.pred, self.prediction, name, reading)
        return replace(self.at(threshold), pred=_with_ties(self.pred, self.stored_as, threshold))

    def read_at(self, threshold: Any, name: str) -> Self:
        """At a further threshold of the user's, on the scale that the first one settled."""
        return self._at_stated(Reading.among({"threshold": threshold, "pred_kind": self.prediction}), name)

    def averaged(self, mean: Averager, rows: Ints) -> Self:
        found = replace(super().averaged(mean, rows), calls=None, stored_as=None)
        if self.prediction != "labels":
            return found
        return replace(found, prediction="scores", threshold=self.threshold or DEFAULT_THRESHOLD)  # a share of votes

    def lacks(self, needs: str) -> str | None:
        if self.prediction == "labels" and self.calls is not None and needs != "calls":
            return Message(
                "the predictions read as several classes, not as scores. If they are ordered grades, give ",
                Option("threshold"),
                ".",
            )
        if self.prediction == "scores" and needs == "calls" and self.threshold is None and self.calls is None:
            return Message("raw scores have no default cut-off. Give ", Option("threshold"), ".")
        return super().lacks(needs)

    @property
    def curves(self) -> tuple[str, ...]:
        if self.prediction == "labels" or self.events in (0, len(self)):
            return ()
        return ("roc", "precision_recall", *(("calibration", "decision") if self.prediction == "probabilities" else ()))

    def reweighted(self, weight: Floats | None, prevalence: float | None = None) -> Self:
        """The two classes are scaled to `prevalence`, if both are present."""
        if prevalence is not None and self.events not in (0, len(self)):
            observed = np.average(self.y, weights=weight)
            by_class = np.where(self.y, prevalence / observed, (1 - prevalence) / (1 - observed))
            weight = by_class if weight is None else by_class * weight
        found, point = super().reweighted(weight, prevalence), self.operating_point
        return found if point is None else replace(found, threshold=point.threshold(self.y, self.pred, found.weights))

    def at(self, threshold: float | None) -> Self:
        """The same rows, called at this threshold."""
        folds = self.folds and self.folds.alike(lambda other: other.at(threshold))
        return replace(self, threshold=threshold, operating_point=None, folds=folds)

    @property
    def at_horizon(self) -> Binary:
        """The rows and weights that metrics read, which differ from these only where some rows are censored."""
        return self

    @cached_property
    def events(self) -> int:
        return int(np.count_nonzero(self.y))

    @cached_property
    def called(self) -> Any:
        if self.calls is not None:
            return self.calls
        return self.pred > 0 if self.prediction == "labels" else self.pred >= self.threshold

    def chance_of_outcome(self) -> Floats:
        return np.asarray(abs(~self.y - self.risk))


def _predicted_labels(pred: Values, events: Flags, positive: Any, labels: list[Any], reading: Reading) -> Floats | None:
    """1 where the positive class is predicted and 0 elsewhere; or None if the predictions are no labels."""
    stated, cut = reading.pred_kind, reading.threshold
    if pred.numbers is not None and stated != "labels":
        if stated or reading.operating_point or not (cut is None or 0 < cut <= 1) or not pred.is_whole:
            return None
        if pred.only(0, 1) and (positive == 1 and labels[-1] == 1):
            return pred.floats()
    elif stated not in (None, "labels"):
        return None
    places = pred.places_in(labels) if len(pred.groups) <= len(labels) + 1 or pred.numbers is None else [None]
    strays = [label for label, place in zip(pred.distinct, places, strict=False) if place is None]
    if len(strays) > (0 if pred.numbers is not None else max(2 - len(labels), 0)):
        if pred.numbers is None or stated:
            raise InputError(
                f"{pred.name} has {counted(len(strays), 'label')} that the outcome lacks: {quoted(strays)}. "
                f"Spell predictions as the outcome's labels: {quoted(labels)}."
            )
        called = pred.floats() if pred.only(0, 1) else None
    else:
        called = pred.recoded([place is not None and labels[place] == positive for place in places]).astype(float)
    if called is not None and not stated and pred.numbers is not None and pred.only(0, 1):
        _check_not_reversed(pred, called > 0, events, positive, positive == labels[0])
    return called


def _check_not_reversed(pred: Values, called: Flags, events: Flags, positive: Any, sorts_first: bool) -> None:
    """Where the first class is positive, 0 and 1 could name the classes, or give that class's probability."""
    assert pred.numbers is not None
    worse_than_chance = np.mean(called & events) < called.mean() * events.mean()
    if positive == 0 and (worse_than_chance or pred.numbers.dtype.kind == "f"):
        raise InputError(
            f"{pred.name} holds only 0 and 1, and the positive class is {positive!r}. Are those predicted labels, or "
            "probabilities of that class? Say which with ",
            Option("pred_kind", "labels"),
            " or ",
            Option("pred_kind", "probabilities"),
            ".",
        )
    if positive != 0 and sorts_first and worse_than_chance:
        raise InputError(
            f"{pred.name} holds only 0 and 1, and does worse than chance if 1 means {positive!r}. If those number the "
            "classes, as argmax does, give the labels instead. If 1 does mean it, use ",
            Option("pred_kind", "probabilities"),
            ".",
        )


def _graded(pred: Values, reading: Reading) -> tuple[Floats, str]:
    """The predictions as floats, and whether they are "probabilities" or "scores"."""
    values = pred.floats()
    if reading.pred_kind != "scores" and (risks := reading.probabilities(values, pred.name)) is not None:
        return risks, "probabilities"
    if reading.pred_kind == "probabilities":
        raise InputError(
            f"{pred.name} runs from {values.min():g} to {values.max():g}, so it holds no probabilities. Convert it, "
            "dividing by 100 if it is in percent."
        )
    return values, "scores"


def _check_suited(threshold: float, pred: Floats, kind: str, name: str, reading: Reading) -> None:
    """Refuse a threshold that is on another scale than the predictions."""
    if kind == "probabilities":
        number(Message(Option("threshold"), f", for the probabilities in {name},"), threshold, 0, 1, closed=True)
        return
    low, high = pred.min(), pred.max()
    span = f"{name} runs from {low:g} to {high:g}"
    in_percent = reading.pred_kind is None and 0 < threshold < 1 and low >= 0 and high <= 100
    if in_percent and (low >= threshold or (high >= 100 * threshold and np.mean(pred >= threshold) > 0.5)):
        raise InputError(
            f"The threshold {threshold:g} does not suit the scale: {span}, as percentages do. Divide them by 100, or "
            "use ",
            Option("threshold", plain_number(100 * threshold)),
            f". If {threshold:g} is meant, use ",
            Option("pred_kind", "scores"),
            ".",
        )
    if not low < threshold <= high:
        reading.notes.append(f"{span}, so the threshold {threshold:g} calls every row alike. Check its scale.")


def _with_ties(pred: Floats, dtype: Any, threshold: float) -> Floats:
    """0.7 in 32 bits is just under 0.7, but is meant as it, even if it has since been widened to 64."""
    narrow = dtype in (np.float16, np.float32)
    with np.errstate(over="ignore"):
        stored = (dtype.type if narrow else np.float32)(threshold)
    if float(stored) < threshold and (narrow or float(str(stored)) == threshold):
        return np.where(tied, threshold, pred) if (tied := pred == float(stored)).any() else pred
    return pred
