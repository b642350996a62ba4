"""From a metric's declaration to the statistic that is estimated: its value, a difference or a gap."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from testsize.inputs.outcomes import Binary, Multiclass, Sample, TimeToEvent
from testsize.inputs.outcomes.operating import OperatingPoint
from testsize.metrics.catalogue import METRICS, Metric
from testsize.metrics.horizon import at_horizon
from testsize.metrics.macro import Macro
from testsize.metrics.per_cluster import mean_over_clusters
from testsize.metrics.statistic import Combined, Kinds, Statistic
from testsize.metrics.totals import Mean, Rate
from testsize.metrics.units import Subset, Units
from testsize.metrics.within_folds import within_folds
from testsize.support.arrays import Floats, dot
from testsize.support.caching import cached_property
from testsize.support.errors import UndefinedMetricError


def statistic_of(metric: Metric, sample: Sample, units: Units) -> Statistic:
    """A metric on a sample, at the sample's stated prevalence if it has one."""
    if sample.within is not None:
        return mean_over_clusters(metric, sample.unfolded, units)
    if sample.folds is not None and (found := _by_fold(metric, sample, units)) is not None:
        return found
    build = metric.build[type(sample)]
    if isinstance(sample, Binary) and sample.operating_point is not None and metric.takes_threshold:
        build = partial(_at_operating_point, metric, sample.operating_point)
        build = at_horizon(build) if isinstance(sample, TimeToEvent) else build
    statistic = build(sample, units)
    if sample.prevalence is None or metric.needs == "calls":
        return statistic
    if sample.events in (0, len(sample)):
        raise UndefinedMetricError("a stated prevalence needs rows of both classes.")
    # The weights hold the prevalence at its stated value, so the part of a cluster's influence that acts through the
    # prevalence is no source of error, and is taken out.
    observed, nudge = Rate(sample, units, sample.y), 1e-4
    nudged = replace(sample, weight=sample.weights * (1 + nudge * sample.y))
    slope = (build(nudged, units).estimate - statistic.estimate) / (
        Rate(nudged, units, sample.y).estimate - observed.estimate
    )
    fixed = Combined(
        [statistic, observed],
        lambda value, share: value - slope * (share - observed.estimate),
        statistic.range,
        by_parts=False,
    )
    fixed.tail = statistic.tail
    return fixed


def _by_fold(metric: Metric, sample: Sample, units: Units) -> Statistic | None:
    """None where the folds' rows are simply pooled. A user's own metric may rank rows, so it is taken to."""
    if sample.folds is None or sample.folds.pooled or (metric.declared and not metric.ranks_rows):
        return None
    if metric.declared and isinstance(sample, Multiclass):
        return Macro(partial(statistic_of, METRICS["auc"]), sample, units)
    if sample.folds.present == 1:
        return None
    return within_folds(partial(statistic_of, metric), sample, units, declared=metric.declared)


def _at_operating_point(metric: Metric, point: OperatingPoint, sample: Binary, units: Units) -> Statistic:
    from testsize.metrics.operating import at_operating_point

    return at_operating_point(metric.name, metric.range, sample, point, units) or metric.build[Binary](sample, units)


class Paired(Combined):
    """One model minus another, on the same rows."""

    def __init__(self, first: Statistic, second: Statistic) -> None:
        super().__init__([first, second], operator.sub, _range_of_difference(first, second), by_parts=False)

    @cached_property
    def information(self) -> Floats:
        return np.asarray(sum(part.information / part.information.sum() for part in self.parts))

    @cached_property
    def scores(self) -> list[Floats]:
        """Both models' scores for each row, if the metric is a mean of them that is more than a proportion."""
        means = any(isinstance(part, Mean) for part in self.parts)
        return [part.values.astype(float) for part in self.parts if means and isinstance(part, Mean | Rate)]

    @cached_property
    def agreeing(self) -> float:
        """The share of rows with equal scores."""
        return float(np.mean(self.scores[0] == self.scores[1])) if self.scores else 0.0


class _Apart(Combined):
    """A subgroup's statistic minus that of the rest, which has none of its rows."""

    def __init__(self, group: Statistic, rest: Statistic, *, by_parts: bool) -> None:
        limits, names = _range_of_difference(group, rest), ("this group", "the rest")
        super().__init__([group, rest], operator.sub, limits, by_parts=by_parts, names=names)

    def kinds(self) -> Kinds | None:
        group, rest = (part.kinds() for part in self.parts)
        if group is None or rest is None:
            return None
        information = [each.information / dot(each.information, each.counts) ** 2 for each in (group, rest)]
        return Kinds(
            np.r_[group.deviations, -rest.deviations], np.concatenate(information), np.r_[group.counts, rest.counts]
        )


def _range_of_difference(first: Statistic, second: Statistic) -> tuple[float, float]:
    return first.range[0] - second.range[1], first.range[1] - second.range[0]


@dataclass(frozen=True, eq=False)
class Estimand:
    """What an interval is for: a metric on one sample or, on two with the same rows, the first minus the second."""

    metric: Metric
    samples: Sequence[Sample]

    def on(self, units: Units) -> Statistic:
        models = [statistic_of(self.metric, sample, units) for sample in self.samples]
        return models[0] if len(models) == 1 else Paired(*models)

    def terms(self) -> list[tuple[int, "Estimand"]]:
        """The estimand as a sum of signed terms that share no rows."""
        return [(1, self)]


@dataclass(frozen=True, eq=False)
class Gap(Estimand):
    """A subgroup's metric minus that of the rest. `rows` says where the two samples' rows are in the study."""

    rows: tuple[Subset, Subset]

    def on(self, units: Units) -> Statistic:
        group, rest = (
            statistic_of(self.metric, sample, rows.of(units))
            for sample, rows in zip(self.samples, self.rows, strict=True)
        )
        return _Apart(group, rest, by_parts=self.metric.declared)

    def terms(self) -> list[tuple[int, Estimand]]:
        return [(sign, Estimand(self.metric, [sample])) for sign, sample in zip((1, -1), self.samples, strict=True)]
