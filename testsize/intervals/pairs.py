"""Every difference between several models, with limits and p-values that hold together.

Each difference is the one that `compare` gives. Only its level is set here, from how the differences vary together.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from testsize.intervals.design import Design, finite_deviations
from testsize.intervals.estimation import solve
from testsize.intervals.inference import Inference, Solution, can_refit
from testsize.intervals.multiplicity import Bonferroni, LargestDifference
from testsize.intervals.settings import CORRECTED_T, OWN_METHODS, Settings
from testsize.intervals.study import Study
from testsize.metrics import Metric
from testsize.metrics.estimands import Estimand, Paired, statistic_of
from testsize.metrics.statistic import Combined, Statistic
from testsize.metrics.units import Units
from testsize.support.arrays import Counts, Floats
from testsize.support.errors import UndefinedMetricError
from testsize.support.progress import tracked


class Difference(NamedTuple):
    """One model minus another. Where it has no interval, all but the estimate are NaN."""

    first: int
    second: int
    estimate: float
    low: float
    high: float
    se: float
    df: float
    p_value: float
    p_adjusted: float


class AllPairs(NamedTuple):
    differences: list[Difference]
    tail: float  # the chance of a miss on each side of one difference
    joint: bool  # False where Bonferroni's bound stood in for the joint distribution


def all_pairs(metric: Metric, study: Study, settings: Settings, models: Sequence[int]) -> AllPairs:
    """Each of `models` minus each later one. Where a metric has an ideal, tests are of the distance from it."""
    shared, pairs = _Models(metric, _remembering(study)), list(combinations(models, 2))
    adjustment: Bonferroni = Bonferroni(len(pairs))
    units = max(each.count for each in study.design.groupings[:2])
    if joint := len(pairs) > 1 and metric.ideal is None and (can_refit(metric, units) or study.unit == "per_cluster"):
        adjustment = LargestDifference(shared.deviations(models))
    level = 1 - adjustment.level_for(1 - settings.confidence_level)
    method = settings.method if settings.method in (*OWN_METHODS, CORRECTED_T) else "auto"
    own = replace(settings, confidence_level=level, alternative="two-sided", method=method, design_effect=False)
    found = [shared.compared(pair, own) for pair in tracked(pairs, len(pairs), "Pairs of models")]
    adjusted = adjustment.adjusted(np.array([each.p_value for each in found])).tolist()
    return AllPairs([each._replace(p_adjusted=p) for each, p in zip(found, adjusted, strict=True)], own.tail, joint)


class _Models:
    """Each model's statistic, built once for all of its pairs."""

    def __init__(self, metric: Metric, study: Study) -> None:
        self.metric, self.study = metric, study
        self._built: dict[tuple[int, Units], Statistic] = {}
        self._information: dict[Units, list[Floats]] = {}
        self.information_of: dict[Statistic, Floats] = {}  # one array for all the models that hold the same

    def statistic(self, model: int, units: Units) -> Statistic:
        if (model, units) not in self._built:
            found = self._built[model, units] = statistic_of(self.metric, self.study.samples[model], units)
            own = found.information
            first = self._information.setdefault(units, [own])[0]
            self.information_of[found] = first if np.array_equal(first, own) else own
            if not self.metric.declared:
                vars(found)["resampled"] = _once_for_each(found.resampled)
        return self._built[model, units]

    def deviations(self, models: Sequence[int]) -> Floats:
        """A line of influence values for each model."""
        design = self.study.design
        return np.array(
            [
                np.concatenate(
                    [design.centred(finite_deviations(self.statistic(model, units))) for units in design.groupings[:2]]
                )
                for model in models
            ]
        )

    def compared(self, pair: tuple[int, int], settings: Settings) -> Difference:
        first, second = (self.statistic(model, self.study.design.units) for model in pair)
        estimate = first.estimate - second.estimate
        try:
            found = self._solved(pair, settings, None)
            p_value = _p_value(found)
            if self.metric.ideal is not None:  # two models are as near to it if they agree, or mirror each other
                p_value = max(p_value, _p_value(self._solved(pair, settings, self.metric.ideal)))
        except UndefinedMetricError:
            return Difference(*pair, estimate, *[math.nan] * 6)
        estimate = estimate if found.estimate is None else found.estimate
        if found.limits[0] == found.limits[1] and estimate:  # a gap with no variation at all has no interval
            return Difference(*pair, estimate, *[math.nan] * 6)
        return Difference(*pair, estimate, *found.limits, found.se, found.df, p_value, p_value)

    def _solved(self, pair: tuple[int, int], settings: Settings, mirror: float | None) -> Solution:
        estimand = _Pair(self.metric, [self.study.samples[model] for model in pair], self, pair, mirror)
        return solve(Inference(estimand, self.study, settings))


def _p_value(found: Solution) -> float:
    assert found.p_value is not None
    return found.p_value(0.0, "two-sided")


@dataclass(frozen=True, eq=False)
class _Pair(Estimand):
    models: _Models
    pair: tuple[int, int]
    mirror: float | None  # a value in which the second model is reflected

    def terms(self) -> list[tuple[int, Estimand]]:
        return [(1, Estimand(self.metric, self.samples))]

    def on(self, units: Units) -> Statistic:
        first, second = (  # cross-validation also asks about other predictions of the same models
            self.models.statistic(model, units)
            if sample is self.models.study.samples[model]
            else statistic_of(self.metric, sample, units)
            for model, sample in zip(self.pair, self.samples, strict=True)
        )
        if (mirror := self.mirror) is not None:
            low, high = (2 * mirror - end for end in second.range[::-1])
            found = Paired(first, Combined([second], lambda value: 2 * mirror - value, (low, high), by_parts=False))
            found.scores = []  # no row has the same score in both
            return found
        found, information = Paired(first, second), self.models.information_of
        found.gradient = [1.0, -1.0]  # this and what follows are known, and would take longer than the rest to find
        if first in information and information[first] is information[second]:
            found.information = information[first]
        if can_refit(self.metric, units.count):
            with np.errstate(invalid="ignore"):
                found.deviations = first.deviations - second.deviations
        return found


def _once_for_each(resampled: Callable[[Counts], Floats]) -> Callable[[Counts], Floats]:
    """Every pair draws the same resamples, so a user's function is called for each model, and not for each pair."""
    known: dict[int, Floats] = {}

    def remembered(counts: Counts) -> Floats:
        if (key := hash(counts.tobytes())) not in known:
            known[key] = resampled(counts)
        return known[key]

    return remembered


@dataclass(frozen=True, eq=False)
class _Remembering(Design):
    """Works out the degrees of freedom once for as long as it is asked about the same information."""

    last: list[Any] = field(default_factory=lambda: [None, 0.0])

    def df(self, information: Floats) -> float:
        if information is not self.last[0]:
            self.last[:] = information, super().df(information)
        return float(self.last[1])


def _remembering(study: Study) -> Study:
    copy = study.with_samples(*study.samples)
    for name in ("design", "row_design"):
        if type(design := getattr(study, name)) is Design:
            vars(copy)[name] = _Remembering(design.groupings, design.strata, design.in_time)
    return copy
