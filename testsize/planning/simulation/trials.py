"""Simulated studies put through the code behind `interval` and `compare`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from testsize.intervals.estimation import estimate, estimate_difference
from testsize.intervals.inference import summarise
from testsize.intervals.limits import limits
from testsize.intervals.settings import Settings
from testsize.intervals.study import Study
from testsize.metrics import Metric
from testsize.metrics.estimands import Estimand
from testsize.planning.layout import Clustering, Layout
from testsize.planning.simulation.populations import Population
from testsize.support.arrays import Floats
from testsize.support.errors import UndefinedMetricError

NO_INTERVAL = np.nan, np.nan, np.nan


@dataclass(frozen=True)
class Trial:
    """How to simulate a study. Two models that are not paired each have a population."""

    metric: Metric
    populations: Sequence[Population]
    layout: Layout
    clustering: Clustering
    tail: float
    seed: int
    method: str = "auto"
    labelled: int | None = None  # the units that an early look has, if not all

    @property
    def truth(self) -> float:
        return self.populations[0].truth - sum(other.truth for other in self.populations[1:])

    def limits(self, numbers: range) -> Floats:
        """Each study's estimate and limits, which are NaN where it has no interval."""
        found, *others = (
            np.array([self._limits(study) for study in each.studies(self.layout, self.clustering, self.seed, numbers)])
            for each in self.populations
        )
        for other in others:
            arms = np.hypot(found[:, 1:] - found[:, :1], other[:, :0:-1] - other[:, :1])
            found = found[:, :1] - other[:, :1] + np.hstack([np.zeros_like(arms[:, :1]), arms * [-1, 1]])
        return np.asarray(self.truth + self.populations[0].inflation * (found - self.truth))

    def _limits(self, study: Study) -> tuple[float, float, float]:
        if self.labelled is not None:
            units = np.arange(len(study)) if study.cluster is None else study.cluster.codes
            study = study.take(np.random.default_rng(0).permutation(units.max() + 1)[units] < self.labelled)
        try:
            if self.method == "auto":
                summary = summarise(Estimand(self.metric, study.samples), study)
                found = summary.estimate, *limits(summary, self.tail)[:2]
            else:
                settings = Settings(1 - 2 * self.tail, method=self.method, design_effect=False)
                result = (estimate if len(study.samples) == 1 else estimate_difference)(self.metric, study, settings)
                found = result.estimate, result.low, result.high
        except UndefinedMetricError:
            return NO_INTERVAL
        return found if found[1] < found[2] else NO_INTERVAL

    def covariates(self, count: int) -> tuple[Floats, Floats]:
        """What the first studies' influence values say of them, at a small part of the cost of their intervals.

        First comes each study's total influence, whose mean is known to be 0. Then come its linearised error, standard
        error and skewness, and how much information it holds and how evenly.
        """
        totals, found = [], []
        for each in self.populations:
            (total, squares, cubes), (held, held_squares, _), (rows, _, _) = each.sums(
                self.layout, self.clustering, self.seed, count
            ).transpose(1, 2, 0)
            spread, held = np.sqrt(squares), np.maximum(held, 1e-3 * held.mean())
            totals.append(total)
            found += [total / rows, spread / rows, cubes / np.maximum(squares, 1e-300) / rows]
            found += [total / held, spread / held, np.sqrt(held_squares) / held, np.sqrt(held / rows), rows]
        return np.array(totals).T, np.array(found).T
