"""An estimand on a study: what every method starts from, and what it hands back."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from testsize.arrays import Floats
from testsize.errors import UndefinedMetricError
from testsize.intervals.design import FEW_DF, Design, Spread
from testsize.intervals.methods import recipe
from testsize.intervals.methods.heavy_rows import hidden_reach
from testsize.intervals.methods.limits import Limits
from testsize.intervals.settings import Settings
from testsize.intervals.study import Study
from testsize.metrics import Metric
from testsize.metrics.estimands import Estimand, Paired
from testsize.metrics.statistic import Combined, Statistic
from testsize.wording import counted

# A user's own function is called once for each unit left out, up to this many units; beyond, it is only resampled.
MOST_REFITS = 500


def can_refit(metric: Metric, units: int) -> bool:
    return metric.declared or units <= MOST_REFITS


@dataclass
class Solution:
    """What a method found."""

    limits: Limits
    se: float
    df: float
    method: str
    description: str
    p_value: Callable[[float, str], float] | None = None
    undefined_share: float | None = None
    notes: list[str] = field(default_factory=list)


class Problem:
    """`statistics` holds the estimand on each of the design's groupings, and `statistic` the first."""

    def __init__(self, estimand: Estimand, study: Study, settings: Settings) -> None:
        self.estimand, self.metric, self.study, self.settings = estimand, estimand.metric, study, settings
        self.design = study.design
        self.statistics = [estimand.on(units) for units in self.design.groupings]
        self.statistic = self.statistics[0]
        self._check_support()
        if study.clustered and self.metric.declared and self.design.df(self.statistic.information) < FEW_DF:
            self._note_row_variance(self.statistic, self.row_statistic)

    @cached_property
    def row_statistic(self) -> Statistic:
        return self.estimand.on(self.study.row_design.units)

    @cached_property
    def hidden_reach(self) -> Limits:
        return hidden_reach(self.estimand, self.settings.tail)

    def default_limits(
        self, statistics: list[Statistic], design: Design, spread: Spread, inflation: float = 1.0
    ) -> Limits:
        low, high = recipe.default_limits(statistics, design, spread, self.settings.tail, inflation)
        value, (below, above) = self.statistic.estimate, self.hidden_reach
        return value - math.hypot(value - low, below) if below else low, value + math.hypot(
            high - value, above
        ) if above else high

    @cached_property
    def with_rows_as_units(self) -> tuple[float, Limits | None]:
        """The standard error and, for one model, the limits that ignoring the clusters would give."""
        design, statistic = self.study.row_design, self.row_statistic
        if not can_refit(self.metric, len(self.study)):
            n_resamples = min(self.settings.n_resamples, MOST_REFITS // 2)
            return float(self.draws(statistic, design, n_resamples)[0].std(ddof=1)), None
        spread = design.spread([statistic])
        if isinstance(statistic, Paired) or not math.isfinite(spread.se):
            return spread.se, None
        return spread.se, self.default_limits([statistic], design, spread)

    def draws(self, statistic: Statistic, design: Design, n_resamples: int | None = None) -> tuple[Floats, float]:
        """The resamples in which the statistic is defined, and the share in which it is not."""
        from testsize.intervals.methods import bootstrap

        values = bootstrap.resample(
            statistic,
            design,
            self.study.samples,
            n_resamples=n_resamples or self.settings.n_resamples,
            seed=self.settings.seed,
            n_jobs=self.settings.n_jobs,
            compiled=self.metric.declared,
        )
        kept = bootstrap.defined(values, statistic.estimate)
        return kept, 1 - len(kept) / len(values)

    def _note_row_variance(self, statistic: Statistic, on_rows: Statistic) -> None:
        statistic.row_variance = self.study.row_design.spread([on_rows]).se ** 2
        if isinstance(statistic, Combined) and isinstance(on_rows, Combined) and statistic.by_parts:
            for part, part_on_rows in zip(statistic.parts, on_rows.parts, strict=True):
                self._note_row_variance(part, part_on_rows)

    def _check_support(self) -> None:
        for statistic in self.statistics[:2]:
            for kind, count in statistic.support().items():
                if count < 2:
                    where = counted(count, "cluster") if self.study.clustered else f"only {count}"
                    raise UndefinedMetricError(
                        f"an interval needs at least two independent units with {kind}, and there "
                        f"{'is' if count == 1 else 'are'} {where}. Add more of them.",
                        self.statistic.estimate,
                    )
        if self.design.units.count < 2:
            unit = "cluster" if self.study.clustered else "row"
            raise UndefinedMetricError(
                f"an interval needs at least two independent units, and there is one {unit}.", self.statistic.estimate
            )
