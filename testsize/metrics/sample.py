"""Checked rows, as metrics read them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from testsize.arrays import UNBOUNDED, Flags, Floats, Ints, dot, effective_count

Kept = TypeVar("Kept")


@dataclass(frozen=True, eq=False)
class Sample:
    """One model's predictions and their outcomes."""

    y: Any  # flags if binary, class numbers if multiclass, and otherwise floats
    pred: Any  # floats; if multiclass, class numbers or one column of scores a class
    outcome: str  # "binary", "multiclass", "continuous", "losses", or "custom" for a user's own metric
    prediction: str = "values"  # "probabilities", "scores", "labels" or "values"
    weight: Floats | None = None  # with a mean near 1
    threshold: float | None = None
    clip: float | None = None  # how far from 0 and 1 probabilities are kept before taking logs
    bounds: tuple[float, float] = UNBOUNDED  # of losses
    classes: tuple[Any, ...] = ()
    strays: tuple[Any, ...] = ()  # classes that are only predicted, numbered after `classes`
    calls: Flags | None = None  # which rows are called positive, where no threshold on `pred` decides it
    prevalence: float | None = None  # to report at, in place of the sample's own
    _kept: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.y)

    def keep(self, make: Callable[..., Kept], *arguments: Any) -> Kept:
        """`make(self, *arguments)`, worked out once for all the metrics that need it."""
        if (make, arguments) not in self._kept:
            self._kept[make, arguments] = make(self, *arguments)
        kept: Kept = self._kept[make, arguments]
        return kept

    def take(self, rows: Ints | Flags) -> Sample:
        """Some rows, as a sample in their own right: their weights are scaled anew, to any stated prevalence."""
        columns = {name: getattr(self, name) for name in ("y", "pred", "weight", "calls")}
        taken = replace(self, **{name: column[rows] for name, column in columns.items() if column is not None})
        return taken.reweighted(taken.weight, self.prevalence)

    def reweighted(self, weight: Floats | None, prevalence: float | None = None) -> Sample:
        """These rows with relative weights, and with the two classes scaled to `prevalence` if both are present."""
        if prevalence is not None and self.events not in (0, len(self)):
            observed = np.average(self.y, weights=weight)
            by_class = np.where(self.y, prevalence / observed, (1 - prevalence) / (1 - observed))
            weight = by_class if weight is None else by_class * weight
        even = weight is None or weight.min() == weight.max()
        return replace(self, weight=None if weight is None or even else weight / weight.mean(), prevalence=prevalence)

    def against_rest(self, code: int) -> Sample:
        """One class of a multiclass outcome against all the others."""
        pred = self.pred[:, code].copy() if self.pred.ndim == 2 else (self.pred == code).astype(float)
        return replace(self, y=self.y == code, pred=pred, outcome="binary", classes=(), calls=self.called == code)

    @cached_property
    def called(self) -> Any:
        """The predicted class of each row."""
        if self.calls is not None:
            return self.calls
        if self.outcome == "multiclass":
            return self.pred.argmax(axis=1) if self.pred.ndim == 2 else self.pred
        return self.pred > 0 if self.prediction == "labels" else self.pred >= self.threshold

    @cached_property
    def risk(self) -> Floats:
        """The probabilities whose logs are taken."""
        return np.asarray(self.pred if self.clip is None else np.clip(self.pred, self.clip, 1 - self.clip))

    @cached_property
    def weights(self) -> Floats:
        """`weight`, or ones."""
        return np.ones(len(self)) if self.weight is None else self.weight

    @cached_property
    def events(self) -> int | None:
        return int(np.count_nonzero(self.y)) if self.outcome == "binary" else None

    def weighted(self, values: Any) -> Any:
        return values if self.weight is None else values * self.weight

    def effective_rows(self, among: Flags | None = None) -> float:
        """The number of equally weighted rows that these rows are worth."""
        if self.weight is None:
            return len(self) if among is None else int(np.count_nonzero(among))
        return effective_count(self.weight if among is None else self.weight[among])


@dataclass(frozen=True, eq=False)
class Units:
    """The independent unit of each row. Some units may have no rows."""

    count: int
    codes: Ints | None = None  # None when each row is its own unit

    @cached_property
    def of_row(self) -> Ints:
        return np.arange(self.count) if self.codes is None else self.codes

    @cached_property
    def sizes(self) -> Floats:
        if self.codes is None:
            return np.broadcast_to(1.0, self.count)
        return np.bincount(self.codes, minlength=self.count).astype(float)

    @cached_property
    def typical_size(self) -> float:
        """The size of the unit that a random row is in."""
        return 1.0 if self.codes is None else dot(self.sizes, self.sizes) / len(self.codes)

    def sums(self, values: Any) -> Any:
        """Each unit's total. With rows as units that is `values` itself, so flags stay one byte each."""
        if self.codes is None:
            return values
        return np.asarray(np.bincount(self.codes, values, self.count), dtype=np.float64)

    def mass(self, sample: Sample) -> Floats:
        """Each unit's total weight."""
        return self.sizes if sample.weight is None else np.asarray(self.sums(sample.weight))

    def take(self, rows: Ints | Flags) -> Units:
        """The same units, with only some of their rows."""
        return Units(self.count, self.of_row[rows])
