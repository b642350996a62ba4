"""What every kind of outcome shares."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

import numpy as np

from testsize.inputs.outcomes.folds import OutOfFold
from testsize.inputs.outcomes.reading import Reading
from testsize.support.arrays import Flags, Floats, Ints, effective_count
from testsize.support.caching import cached_property
from testsize.support.errors import InputError
from testsize.support.messages import Message
from testsize.support.wording import counted

if TYPE_CHECKING:
    from testsize.inputs.outcomes.history import FollowUp
    from testsize.inputs.values import Values

Kept = TypeVar("Kept")
Averager = Callable[[Any], Floats]  # from one value a row to each cluster's mean


@dataclass(frozen=True, eq=False)
class Sample(ABC):
    """One model's predictions and their outcomes."""

    kind: ClassVar[str]  # as `outcome=` and reports spell it
    options: ClassVar[tuple[str, ...]]  # the fields of `Reading` that apply to it
    has_outcome: ClassVar[bool] = True  # whether `y` is what happened, and so no property of the model
    by_row: ClassVar[tuple[str, ...]] = ("y", "pred", "weight", "within")  # the fields with one value a row

    y: Any
    pred: Any = None
    prediction: str = "values"  # "probabilities", "scores", "labels" or "values"
    weight: Floats | None = None  # with a mean near 1
    threshold: float | None = None
    prevalence: float | None = None  # to report at, in place of the sample's own
    positive: Any = None  # the label that counts as an event, or as right
    within: Ints | None = field(default=None, kw_only=True)  # clusters, each to get its own value of a metric
    within_noun: str = field(default="cluster", kw_only=True)  # what one of those is called
    folds: OutOfFold | None = field(default=None, kw_only=True)  # if the predictions are out-of-fold
    _kept: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    @abstractmethod
    def read(cls, y: Values, predictions: Sequence[Values], reading: Reading) -> list[Self]:
        """One sample for each prediction, from columns with nothing missing."""

    @classmethod
    def one_column(cls, pred: Values) -> Values:
        if pred.numbers is not None and pred.is_table:
            hint = " From predict_proba, pass the positive class's column." * cls.has_outcome
            raise InputError(f"{pred.name} has {pred.numbers.shape[1]} columns, but must hold one value a row.{hint}")
        return pred

    def __len__(self) -> int:
        return len(self.y)

    def keep(self, make: Callable[..., Kept], *arguments: Any) -> Kept:
        """`make(self, *arguments)`, worked out once for all the metrics that need it."""
        if (make, arguments) not in self._kept:
            self._kept[make, arguments] = make(self, *arguments)
        kept: Kept = self._kept[make, arguments]
        return kept

    def take(self, rows: Ints | Flags) -> Self:
        """Some rows, as a sample in their own right: their weights are scaled anew, to any stated prevalence."""
        columns = {name: getattr(self, name) for name in self.by_row}
        columns = {name: column[rows] for name, column in columns.items() if column is not None}
        taken = replace(self, **columns, folds=self.folds and self.folds.take(rows))
        return taken.reweighted(taken.weight, self.prevalence)

    @property
    def unfolded(self) -> Self:
        """The same predictions, as if they were one model's."""
        return self if self.folds is None else self.keep(_unfolded)

    def reweighted(self, weight: Floats | None, prevalence: float | None = None) -> Self:
        """These rows with relative weights."""
        if weight is None and self.weight is None and prevalence == self.prevalence:
            return self
        even = weight is None or weight.min() == weight.max()
        return replace(self, weight=None if weight is None or even else weight / weight.mean(), prevalence=prevalence)

    def averaged(self, mean: Averager, rows: Ints) -> Self:
        """One row for each cluster, with its mean prediction. `rows` holds a row of each."""
        return replace(self, y=self.y[rows], pred=None if self.pred is None else mean(self.pred))

    def lacks(self, needs: str) -> str | None:
        """Why these predictions cannot give a metric that `needs` "calls", "scores" or "probabilities", if so."""
        return None

    def reports(self, needs: str) -> bool:
        """Whether such a metric belongs in a default report."""
        return self.lacks(needs) is None

    @property
    def curves(self) -> tuple[str, ...]:
        """The curves that a report can draw."""
        return ()

    @property
    def outcome_by_row(self) -> Any:
        """One value a row, which two rows share only if the same is known to have happened to both."""
        return self.y

    def as_given(self) -> list[Any]:
        """The columns that a user's own metric is called with."""
        return [column for column in (self.y, self.pred) if column is not None]

    @cached_property
    def weights(self) -> Floats:
        """`weight`, or ones."""
        return np.ones(len(self)) if self.weight is None else self.weight

    @property
    def kernel_weights(self) -> Floats:
        """`weight`, or a single 1, which kernels take to stand for every row."""
        return np.ones(1) if self.weight is None else self.weight

    @cached_property
    def events(self) -> int | None:
        """None where the outcome has no events."""
        return None

    @cached_property
    def follow_up(self) -> FollowUp | None:
        """None unless the outcome is a time to an event."""
        return None

    @property
    def is_censored(self) -> bool:
        return self.follow_up is not None and self.follow_up.censored > 0

    def weighted(self, values: Any) -> Any:
        return values if self.weight is None else values * self.weight

    def effective_rows(self, among: Flags | None = None) -> float:
        """The number of equally weighted rows that these rows are worth."""
        if self.weight is None:
            return len(self) if among is None else int(np.count_nonzero(among))
        return effective_count(self.weight if among is None else self.weight * among)


@dataclass(frozen=True, eq=False)
class Categorical(Sample):
    """An outcome that is one of some classes."""

    not_probabilities: ClassVar[str]  # why scores that lie from 0 to 1 are none

    clip: float | None = None  # how far from 0 and 1 probabilities are kept before taking logs

    @cached_property
    @abstractmethod
    def called(self) -> Any:
        """The predicted class of each row."""

    @abstractmethod
    def chance_of_outcome(self) -> Floats:
        """The probability that each row gave to what happened."""

    def lacks(self, needs: str) -> str | None:
        if self.prediction != "scores" or needs != "probabilities":
            return None
        outside = np.count_nonzero((self.pred < 0) | (self.pred > 1))
        fault = f"there are {counted(outside, 'prediction')} outside 0 to 1" if outside else self.not_probabilities
        return Message("it needs probabilities, but ", fault, ". Convert them, or use auc.")

    def reports(self, needs: str) -> bool:
        return super().reports(needs) and (needs == "calls" or self.prediction != "labels")

    @cached_property
    def risk(self) -> Floats:
        """The probabilities whose logs are taken."""
        return np.asarray(self.pred if self.clip is None else np.clip(self.pred, self.clip, 1 - self.clip))


def _unfolded(sample: Any) -> Any:
    return replace(sample, folds=None)
