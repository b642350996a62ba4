"""Metrics that rank rows, on out-of-fold predictions. Each fold has its own model, and so its own scale of scores."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from testsize.inputs.outcomes import Binary, Sample
from testsize.metrics.horizon import has_estimated_weights
from testsize.metrics.statistic import Combined, Statistic
from testsize.metrics.units import Units
from testsize.support.arrays import Counts, Floats, Ints
from testsize.support.caching import cached_property
from testsize.support.errors import UndefinedMetricError
from testsize.support.wording import counted

USUAL_FOLDS = 5
FEWEST_ROWS = 20  # in an average fold, for a user's own metric, whose bias in a smaller one is unknown


class Fold(NamedTuple):
    statistic: Statistic
    members: Ints  # its units
    weight: float

    @property
    def shares(self) -> Floats:
        information = self.statistic.information
        return np.asarray(information / information.sum())


def within_folds(
    build: Callable[[Sample, Units], Statistic], sample: Sample, units: Units, *, declared: bool
) -> Statistic | None:
    """The mean of the folds' own values, or None if the folds are too small for it."""
    assert sample.folds is not None
    members, found, used = sample.folds.members, [], np.zeros(len(sample), dtype=bool)
    if not declared and len(sample) < FEWEST_ROWS * len(members):
        return None
    undefined: tuple[type[Exception], ...] = (UndefinedMetricError,) if declared else (ValueError, ArithmeticError)
    for rows, own in zip(members, sample.keep(_each_fold), strict=True):
        held, own_units = units.holding(rows)
        try:
            statistic = build(own, own_units)
        except undefined:
            continue
        mean_weight = 1.0 if sample.weight is None else sample.weight[rows].mean()
        found.append(Fold(statistic, held, (statistic.size if declared else len(rows)) * mean_weight))
        used[rows] = True
    counting = used[sample.y == (2 * sample.events < len(sample))] if isinstance(sample, Binary) else used
    if not found or counting.mean() < 0.5 or (len(found) < len(members) and not declared):
        return None
    # The mean of more folds is surer, so a bias in each must be smaller.
    first = found[0].statistic
    if np.mean([fold.statistic.size for fold in found]) < first.least_size * len(found) / USUAL_FOLDS:
        return None
    return WithinFolds(found, units.count, len(members) - len(found))


def _each_fold(sample: Sample) -> list[Sample]:
    assert sample.folds is not None
    return list(map(sample.unfolded.take, sample.folds.members))


class WithinFolds(Statistic):
    """Folds count by their information, as strata do in van Elteren's (1960) test.

    A unit takes its share of its fold's weight with it, so even a fold's only event can be left out.
    """

    def __init__(self, folds: Sequence[Fold], units: int, lacking: int) -> None:
        self.folds, self._units, first = folds, units, folds[0].statistic
        self._total = sum(fold.weight for fold in folds)
        self.range, self.tail, self.unbiased = first.range, first.tail, first.unbiased
        mean = sum(fold.weight * fold.statistic.estimate for fold in folds) / self._total
        self.estimate = min(max(mean, self.range[0]), self.range[1])  # rounding error alone can cross a bound
        self.estimated_weights = any(has_estimated_weights(fold.statistic) for fold in folds)
        self.of_events_alone = _ranking(first).of_events_alone
        self.notes = tuple(note for note in first.notes if all(note in fold.statistic.notes for fold in folds))
        if lacking:
            self.notes += (
                f"It has no value in {lacking:,} of the {counted(lacking + len(folds), 'fold')}, whose rows it leaves "
                "out. Folds that are balanced on the outcome avoid that.",
            )

    def _by_unit(self, of_fold: Callable[[Fold], Floats]) -> Floats:
        values = np.zeros(self._units)
        for fold in self.folds:
            values[fold.members] = of_fold(fold)
        return values

    @cached_property
    def information(self) -> Floats:
        return self._by_unit(lambda fold: fold.weight * fold.shares)

    def leave_one_out(self) -> Floats:
        def change(fold: Fold) -> Floats:
            lead, left = fold.statistic.estimate - self.estimate, 1 - fold.shares
            without = lead - fold.statistic.deviations
            defined = np.isfinite(without) & (left > 1e-9)
            weight = fold.weight * left * defined
            moved = weight * np.where(defined, without, 0) - fold.weight * lead
            return np.asarray(moved / (self._total - fold.weight + weight))

        return self.estimate + self._by_unit(change)

    def influence(self) -> Floats:
        def slope(fold: Fold) -> Floats:
            lead = fold.statistic.estimate - self.estimate
            return fold.weight / self._total * (fold.statistic.influence() + fold.shares * lead)

        return self._by_unit(slope)

    def resampled(self, counts: Counts) -> Floats:
        values = np.array([fold.statistic.resampled(counts[fold.members]) for fold in self.folds])
        weights = np.array([fold.weight * fold.shares @ counts[fold.members] for fold in self.folds])
        weights[~np.isfinite(values)] = 0
        return np.asarray(np.nansum(values * weights, axis=0) / weights.sum(axis=0))

    def support(self) -> dict[str, int]:
        each = [fold.statistic.support() for fold in self.folds]
        return {kind: sum(own.get(kind, 0) for own in each) for kind in each[0]}

    @cached_property
    def class_sizes(self) -> tuple[float, float] | None:
        sizes = [own for fold in self.folds if (own := _ranking(fold.statistic).class_sizes)]
        return (sum(own[0] for own in sizes), sum(own[1] for own in sizes)) if sizes else None


def _ranking(statistic: Statistic) -> Statistic:
    """The metric itself, where it is held at a stated prevalence."""
    return statistic.parts[0] if isinstance(statistic, Combined) else statistic


def pools_folds(statistic: Statistic) -> bool:
    """Whether any part of a metric of ranks fell back on ranking rows of different folds."""
    if isinstance(statistic, Combined):
        return any(map(pools_folds, statistic.parts))
    return not isinstance(statistic, WithinFolds)
