"""Which classes a model takes for which."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from testsize.inputs.outcomes import Multiclass

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Confusion:
    """A confusion matrix, with a row for each true class and a column for each predicted one.

    Attributes
    ----------
    classes, labels
        The rows' and the columns' names, as text. `labels` goes on to any classes that were only predicted.
    counts
        The number of rows in each cell, unweighted. With repeated cross-validation, every repeat's are counted.
    shares
        The share of each true class that was predicted as each label, weighted as the metrics are. It is NaN for a
        class that has no rows.
    weighted
        Whether `shares` differ from what `counts` would give, because of `sample_weight` or `unit`.
    """

    classes: tuple[str, ...]
    labels: tuple[str, ...]
    counts: tuple[tuple[int, ...], ...]
    shares: tuple[tuple[float, ...], ...]
    weighted: bool

    @classmethod
    def of(cls, sample: Multiclass) -> Confusion:
        labels, classes = tuple(map(str, (*sample.classes, *sample.strays))), len(sample.classes)
        counts, totals = np.zeros(classes * len(labels), dtype=np.int64), np.zeros(classes * len(labels))
        weights = sample.weights
        if sample.within is not None:  # each cluster gives one value, however many rows it has
            weights = weights / np.bincount(sample.within)[sample.within]
        for repeat in (sample, *(sample.folds.repeats if sample.folds else ())):
            assert isinstance(repeat, Multiclass)
            cells = repeat.y.astype(np.int64) * len(labels) + repeat.called
            counts += np.bincount(cells, minlength=len(counts))
            totals += np.bincount(cells, weights, minlength=len(totals))
        by_class = totals.reshape(classes, -1)
        with np.errstate(invalid="ignore"):
            shares = by_class / by_class.sum(axis=1, keepdims=True)
        return cls(
            labels[:classes],
            labels,
            tuple(map(tuple, counts.reshape(classes, -1).tolist())),
            tuple(map(tuple, shares.tolist())),
            weighted=bool(np.ptp(weights) > 0),
        )

    def to_frame(self) -> pd.DataFrame:
        """The matrix: `counts` or, if they are weighted, `shares`."""
        import pandas as pd

        rows, columns = pd.Index(self.classes, name="true"), pd.Index(self.labels, name="predicted")
        return pd.DataFrame(list(self.shares if self.weighted else self.counts), index=rows, columns=columns)
