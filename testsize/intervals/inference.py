"""An estimand on a study: what every method starts from, and what it hands back."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from testsize.intervals.design import Design, Spread
from testsize.intervals.limits import limits
from testsize.intervals.settings import Settings
from testsize.intervals.study import Study
from testsize.intervals.summarising import summary_of
from testsize.intervals.summary import Pair, Summary
from testsize.intervals.unsampled import unsampled_shifts
from testsize.metrics import Metric
from testsize.metrics.estimands import Estimand, Paired
from testsize.metrics.statistic import Combined, Statistic
from testsize.metrics.totals import Rate
from testsize.support.arrays import Floats
from testsize.support.caching import cached_property
from testsize.support.errors import UndefinedMetricError
from testsize.support.wording import counted

# A user's own function is called once for each unit left out, up to this many units; beyond, it is only resampled.
MOST_REFITS = 500


def can_refit(metric: Metric, units: int) -> bool:
    return metric.declared or units <= MOST_REFITS


@dataclass
class Solution:
    """What a method found."""

    limits: Pair
    se: float
    df: float
    method: str
    description: str
    p_value: Callable[[float, str], float] | None = None
    undefined_share: float | None = None
    steps: tuple[str, ...] = ()  # as record.py names them
    notes: list[str] = field(default_factory=list)
    summary: Summary | None = None  # of the default method
    # Cross-validation gives its own estimate, each model's in a difference, and its factor on the variance.
    estimate: float | None = None
    estimates: tuple[float, ...] = ()
    fold_factor: float | None = None


def summarise(estimand: Estimand, study: Study) -> Summary:
    """The default method's summary, with none of the work that only a result needs."""
    inference = Inference(estimand, study, Settings(design_effect=False))
    return inference.summary(inference.design.spread(inference.statistics))


class Inference:
    """`statistics` holds the estimand on each of the design's groupings, and `statistic` the first."""

    def __init__(self, estimand: Estimand, study: Study, settings: Settings) -> None:
        self.estimand, self.metric, self.study, self.settings = estimand, estimand.metric, study, settings
        self.design = study.design
        self.statistics = [estimand.on(units) for units in self.design.groupings]
        self.statistic = self.statistics[0]
        self._check_support()

    @cached_property
    def row_statistic(self) -> Statistic:
        return self.estimand.on(self.study.row_design.units)

    @cached_property
    def unsampled(self) -> Pair:
        if self.study.samples[0].weight is None:
            return 0.0, 0.0
        return unsampled_shifts(replace(self.estimand, samples=[each.unfolded for each in self.estimand.samples]))

    @cached_property
    def is_binomial(self) -> bool:
        """Whether the estimand is made of shares of independent, equally weighted rows."""
        return self.design.strata is None and all(map(_is_binomial, self.statistics))

    def summary(self, spread: Spread) -> Summary:
        has_rows = self.study.pools_rows and can_refit(self.metric, len(self.study))
        on_rows = (lambda: (self.row_statistic, self.study.row_design)) if has_rows else None
        found = summary_of(self.statistics, self.design, spread, on_rows)
        return replace(found, unsampled=self.unsampled) if any(self.unsampled) else found

    @cached_property
    def with_rows_as_units(self) -> tuple[float, Pair | None]:
        """The standard error and, for one model, the limits that ignoring the clusters would give."""
        design, statistic = self.study.row_design, self.row_statistic
        if not can_refit(self.metric, len(self.study)):
            n_resamples = min(self.settings.n_resamples, MOST_REFITS // 2)
            return float(self.draws(statistic, design, n_resamples)[0].std(ddof=1)), None
        if isinstance(statistic, Paired):
            return design.se(statistic), None
        spread = design.spread([statistic])
        if not math.isfinite(spread.se):
            return spread.se, None
        summary = replace(summary_of([statistic], design, spread, None), unsampled=self.unsampled)
        low, high, _ = limits(summary, self.settings.tail)
        return spread.se, (max(low, statistic.range[0]), min(high, statistic.range[1]))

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

    def _check_support(self) -> None:
        for statistic in self.statistics[:2]:
            for kind, count in statistic.support().items():
                if count < 2:
                    where = counted(count, self.study.nouns.cluster) if self.study.clustered else f"only {count}"
                    raise UndefinedMetricError(
                        f"an interval needs at least two independent units with {kind}, and there "
                        f"{'is' if count == 1 else 'are'} {where}. Add more of them.",
                        estimate=self.statistic.estimate,
                    )
        if self.design.units.count < 2:
            raise UndefinedMetricError(
                f"an interval needs at least two independent units, and there is one {self.study.unit_noun}.",
                estimate=self.statistic.estimate,
            )


def _is_binomial(statistic: Statistic) -> bool:
    if isinstance(statistic, Combined):
        return statistic.by_parts and all(map(_is_binomial, statistic.parts))
    return isinstance(statistic, Rate) and not (statistic.clustered or statistic.weighted)
