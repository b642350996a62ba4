"""The plain average of a binary metric over the classes, each against the rest."""

from collections.abc import Iterable

import numpy as np

from testsize.inputs.outcomes import Binary, Multiclass
from testsize.metrics import cells
from testsize.metrics.classification import Builder
from testsize.metrics.statistic import Combined
from testsize.metrics.units import Units
from testsize.support.arrays import Counts, Floats, Ints
from testsize.support.caching import cached_property
from testsize.support.errors import UndefinedMetricError


class Macro(Combined):
    """For a metric that reads every row for every class, as the AUC does."""

    def __init__(self, of_class: Builder, sample: Multiclass, units: Units) -> None:
        parts, self._count = [], units.count
        for label, against_rest in zip(sample.classes, self._against_rest(sample, units), strict=True):
            try:
                parts.append(of_class(*against_rest))
            except UndefinedMetricError as error:
                raise UndefinedMetricError(f"for the class {label!r}, ", error.message) from None
        super().__init__(parts, cells.average, (0.0, 1.0), names=[f"class {label!r}" for label in sample.classes])
        self.gradient = [1 / len(parts)] * len(parts)

    def _against_rest(self, sample: Multiclass, units: Units) -> Iterable[tuple[Binary, Units]]:
        return ((sample.against_rest(code), units) for code in range(len(sample.classes)))


class MacroOfCalls(Macro):
    """For a metric that ignores true negatives. A row then counts for two classes at most, however many exist."""

    def _against_rest(self, sample: Multiclass, units: Units) -> Iterable[tuple[Binary, Units]]:
        members = []
        for code, rows in enumerate(sample.keep(_rows_by_class)):
            held, own = units.holding(rows)
            members.append(held)
            weight, calls = None if sample.weight is None else sample.weight[rows], sample.called[rows] == code
            yield Binary(sample.y[rows] == code, calls, "labels", weight, calls=calls), own
        self.members = members

    def by_unit(self, by_part: Iterable[Floats]) -> Floats:
        """The mean over classes of something that is 0 for the units that a class has no rows in."""
        total = np.zeros(self._count)
        for units, values in zip(self.members, by_part, strict=True):
            total[units] += values
        return total / len(self.parts)

    @cached_property
    def information(self) -> Floats:
        return self.by_unit(part.information / part.information.sum() ** 2 for part in self.parts)

    def leave_one_out(self) -> Floats:
        return self.estimate - self.by_unit(part.deviations for part in self.parts)

    def influence(self) -> Floats:
        return self.by_unit(part.influence() for part in self.parts)

    def resampled(self, counts: Counts) -> Floats:
        values = [part.resampled(counts[units]) for part, units in zip(self.parts, self.members, strict=True)]
        return np.asarray(np.mean(values, axis=0))


def _rows_by_class(sample: Multiclass) -> list[Ints]:
    """For each class, in rising order, the rows that have it as their outcome or their prediction."""
    wrong = np.flatnonzero(sample.called != sample.y)
    keys = np.sort(np.r_[sample.y, sample.called[wrong]].astype(np.int64) * len(sample) + np.r_[: len(sample), wrong])
    edges = np.searchsorted(keys, np.arange(1, len(sample.classes) + 1) * len(sample))
    return np.split(keys % len(sample), edges)[:-1]
