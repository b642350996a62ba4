"""Simulated studies put through the code behind `interval` and `compare`."""

from dataclasses import dataclass, replace

import numpy as np

from testsize.arrays import Floats
from testsize.errors import UndefinedMetricError
from testsize.intervals.estimation import estimate, estimate_difference
from testsize.intervals.methods.limits import margin_of
from testsize.intervals.settings import Settings
from testsize.intervals.study import Study
from testsize.metrics import Metric
from testsize.planning.forecasting.layout import Layout
from testsize.planning.simulation.studies import Source

BATCH = 100  # studies in one job, if they are small
BATCH_ROWS = 2_000_000


@dataclass(frozen=True)
class Trial:
    """How to simulate a study. Each batch of studies depends on the seed and its own number alone."""

    metric: Metric
    source: Source
    layout: Layout
    tail: float
    seed: int
    method: str = "auto"
    paired: bool = True

    @property
    def batch_size(self) -> int:
        return max(min(BATCH, int(BATCH_ROWS / self.layout.rows)), 1)

    def batch(self, number: int) -> Floats:
        """Each study's estimate and limits, which are NaN where it has no interval."""
        random, count = np.random.default_rng([self.seed, number]), self.batch_size
        studies = self.source.draw(random, self.layout, count)
        if self.paired:
            found = np.array([self._limits(study) for study in studies])
        else:
            first, second = (
                np.array([self._limits(replace(study, samples=(study.samples[model],))) for study in drawn])
                for model, drawn in enumerate((studies, self.source.draw(random, self.layout, count)))
            )
            value, arms = (
                first[:, :1] - second[:, :1],
                np.hypot(first[:, 1:] - first[:, :1], second[:, :0:-1] - second[:, :1]),
            )
            found = np.hstack([value, value + arms * [-1, 1]])
        return np.asarray(self.source.truth + self.source.inflation * (found - self.source.truth))

    def _limits(self, study: Study) -> tuple[float, float, float]:
        settings = Settings(1 - 2 * self.tail, method=self.method, design_effect=len(study.samples) > 1)
        try:
            found = (estimate if len(study.samples) == 1 else estimate_difference)(self.metric, study, settings)
        except UndefinedMetricError:
            return np.nan, np.nan, np.nan
        return found.estimate, found.low, found.high


def margins_of(found: Floats, side: int) -> Floats:
    """A study without an interval has an infinite margin."""
    value, low, high = found.T
    margins = margin_of(value, low, high, side)
    return np.where(np.isnan(margins), np.inf, margins)
