"""One interval from a study, by whichever method was asked for."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from testsize.arrays import Floats
from testsize.errors import InputError, UndefinedMetricError
from testsize.inputs import options
from testsize.intervals import classical, recipe
from testsize.intervals.design import FEW_DF, Design, Spread, finite_deviations, two_way
from testsize.intervals.limits import Difference, Limits, clustered_step
from testsize.intervals.study import Study
from testsize.metrics import Metric
from testsize.metrics.derived import Paired
from testsize.metrics.sample import Units
from testsize.metrics.statistic import Combined, Statistic
from testsize.wording import counted, percent

METHODS = ("auto", "jackknife", "bootstrap", "percentile", "bca", "wald", "delong", "wilson", "exact")
MOST_RESAMPLES = 1_000_000
# A user's own function is called once for each unit left out, up to this many units; beyond, it is only resampled.
MOST_REFITS = 500


@dataclass(frozen=True)
class Settings:
    confidence_level: float = 0.95
    alternative: str = "two-sided"
    method: str = "auto"
    n_resamples: int = 2000
    seed: int = 0
    n_jobs: int | None = None
    design_effect: bool = True  # whether to spend a pass on how things would be with rows as the unit

    @property
    def tail(self) -> float:
        return (1 - self.confidence_level) / (2 if self.alternative == "two-sided" else 1)

    def sided(self, estimate: float, limits: Limits, bounds: Limits) -> tuple[float, float, float]:
        """Low, high and the margin. A one-sided interval runs to the end of the range."""
        low, high = limits
        if self.alternative == "two-sided":
            return low, high, (high - low) / 2
        return (low, bounds[1], estimate - low) if self.alternative == "greater" else (bounds[0], high, high - estimate)


def checked_settings(
    confidence_level: float, alternative: str, method: str, n_resamples: int, rng: Any, n_jobs: int | None
) -> Settings:
    options.choice("method", method, METHODS)
    if n_jobs is not None and options.whole_number("n_jobs", n_jobs, -1024, 1024) == 0:
        raise InputError("n_jobs must not be 0. Give a number of workers, or -1 for every core.")
    random = method in ("bootstrap", "percentile", "bca") or rng is not None
    return Settings(
        options.number("confidence_level", confidence_level, 0 if alternative == "two-sided" else 0.5, 1),
        options.choice("alternative", alternative, options.ALTERNATIVES),
        method,
        options.whole_number("n_resamples", n_resamples, 20, MOST_RESAMPLES),
        options.seed(rng) if random else 0,
        n_jobs,
    )


@dataclass
class Solution:
    """What a method found."""

    limits: Limits
    se: float
    df: float
    method: str
    description: str
    p_value: Callable[[float, str], float] | None = None
    skew: float = 0.0
    undefined_share: float | None = None
    notes: list[str] = field(default_factory=list)


class Problem:
    """A statistic on a study. `build` makes it on any units; `paired` marks a difference between two models."""

    def __init__(
        self,
        metric: Metric,
        build: Callable[[Units], Statistic],
        study: Study,
        settings: Settings,
        paired: bool = False,
    ) -> None:
        self.metric, self.build, self.study, self.settings, self.paired = metric, build, study, settings, paired
        self.design = study.design
        self.statistics = [build(units) for units in self.design.groupings]
        self.statistic = self.statistics[0]
        self._check_support()
        if study.clustered and metric.declared and self.design.df(self.statistic.information) < FEW_DF:
            self._note_row_variance(self.statistic, self.row_statistic)

    @cached_property
    def row_statistic(self) -> Statistic:
        return self.build(self.study.row_design.units)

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

    @cached_property
    def with_rows_as_units(self) -> tuple[float, Limits | None]:
        """The standard error and, for one model, the limits that ignoring the clusters would give."""
        design, statistic = self.study.row_design, self.row_statistic
        if not self.metric.declared and len(self.study) > MOST_REFITS:
            settings = replace(self.settings, n_resamples=min(self.settings.n_resamples, MOST_REFITS // 2))
            return float(self._draws(statistic, design, settings)[0].std(ddof=1)), None
        spread = design.spread([statistic])
        if self.paired or not math.isfinite(spread.se):
            return spread.se, None
        return spread.se, recipe.default_limits([statistic], design, spread, self.settings.tail)

    def _draws(self, statistic: Statistic, design: Design, settings: Settings) -> tuple[Floats, float]:
        """The resamples in which the statistic is defined, and the share in which it is not."""
        from testsize.intervals import bootstrap

        values = bootstrap.resample(
            statistic,
            design,
            self.study.samples,
            n_resamples=settings.n_resamples,
            seed=settings.seed,
            n_jobs=settings.n_jobs,
            compiled=self.metric.declared,
        )
        kept = bootstrap.defined(values, statistic.estimate)
        return kept, 1 - len(kept) / len(values)

    def solve(self) -> Solution:
        method = self.settings.method
        if method not in ("auto", "jackknife", "bootstrap") and len(self.statistics) > 1:
            raise InputError(f'method="{method}" has no form for crossed groupings. Use "auto" or "bootstrap".')
        if method in ("percentile", "bca"):
            return self._by_quantiles()
        if method in ("wald", "delong", "wilson", "exact"):
            return self._classical()
        if method == "bootstrap" or (method == "auto" and not self.metric.declared):
            return self._by_bootstrap()
        return self._by_recipe(self.design.spread(self.statistics))

    def _by_recipe(self, spread: Spread, se: float | None = None) -> Solution:
        """The default limits, on the jackknife's standard error or on `se` in its place."""
        statistic, notes, tail = self.statistic, [], self.settings.tail
        if not math.isfinite(spread.se):
            raise UndefinedMetricError("it has no value without one of the units. It needs more.", statistic.estimate)
        found = spread.se if se is None else se
        inflation = found / spread.se if spread.se > 0 else 1.0
        suspect = self.study.clustered and found < 1e-9 * max(abs(statistic.estimate), 1)
        if suspect and found < 1e-7 * (se_rows := self.with_rows_as_units[0]):
            spread, inflation = replace(spread, se=se_rows, pooled_se=None, skew=0.0), 1.0
            notes.append("The clusters agree exactly, so the interval rests on the variation between rows.")
        if spread.dominant is not None and self.study.clustered:
            share = statistic.information[spread.dominant] / statistic.information.sum()
            notes.append(
                f"Cluster {self.study.unit_label(spread.dominant)!r} holds {share:.0%} of the information, "
                'so the result is mostly its own. unit="cluster" weights clusters equally.'
            )
        source = ("cluster " if self.study.clustered else "") + ("jackknife" if se is None else "bootstrap")
        if len(self.statistics) > 1:
            source = f"two-way {source}"
        if self.paired:
            pivot = self._difference(spread.times(inflation))
            shape = "paired score interval" if pivot.step > pivot.se / 100 else "paired t"
            return Solution(
                pivot.limits(tail),
                found,
                spread.df,
                "jackknife",
                f"{source}, {shape}",
                pivot.p_value,
                spread.skew,
                notes=notes,
            )
        limits = recipe.default_limits(self.statistics, self.design, spread, tail, inflation)
        if all(map(recipe.is_plain, self.statistics)):
            return Solution(limits, found, math.inf, "wilson", "Wilson")
        return Solution(
            limits,
            found,
            spread.df,
            "jackknife",
            f"{source}, {recipe.describe(statistic)}",
            None,
            spread.skew,
            notes=notes,
        )

    def _difference(self, spread: Spread) -> Difference:
        assert isinstance(self.statistic, Paired)
        step = self.statistic.smallest_step()
        if step and self.study.clustered and self.metric.needs != "scores":
            se_rows = self.with_rows_as_units[0]
            sizes = max((units.sizes for units in self.design.groupings), key=lambda sizes: float(sizes @ sizes))
            effect = (spread.se / se_rows) ** 2 if se_rows else 1.0
            step = clustered_step(step, effect, float(sizes @ sizes / sizes.sum()), (se_rows / step) ** 2)
        return Difference(
            self.statistic.estimate,
            spread.working_se,
            spread.df,
            step,
            spread.skew * (1 - self.statistic.agreeing) ** 2,
            self.statistic.span(),
        )

    def _by_bootstrap(self) -> Solution:
        from testsize.intervals import bootstrap

        designs = [self.design] if len(self.statistics) == 1 else [Design([units]) for units in self.design.groupings]
        draws = [
            self._draws(statistic, design, self.settings)
            for statistic, design in zip(self.statistics, designs, strict=True)
        ]
        errors = [
            bootstrap.standard_error(values, statistic, design)
            for (values, _), statistic, design in zip(draws, self.statistics, designs, strict=True)
        ]
        se = errors[0] if len(errors) == 1 else math.sqrt(two_way(*(error**2 for error in errors)))
        spread = None
        if self.metric.declared and any(order is not None for order in self.design.in_time):
            # Resampling blocks breaks their order, so it takes over the jackknife's allowance for drift.
            pulls = [finite_deviations(statistic) for statistic in self.statistics]
            se *= math.sqrt(self.design.variance(pulls) / (Design(self.design.groupings).variance(pulls) or 1.0))
        if self.metric.declared or max(units.count for units in self.design.groupings) <= MOST_REFITS:
            spread = self.design.spread(self.statistics)
            # For a smooth function the two agree, and the jackknife has no random error. For a median it is erratic.
            if self.settings.method == "auto" and 0.88 * se <= spread.se <= 1.3 * se:
                return self._by_recipe(spread)
        if spread is None or not (self.metric.declared or spread.se > 0):
            df = min(
                design.df(statistic.information) for statistic, design in zip(self.statistics, designs, strict=True)
            )
            spread = Spread(se, df, bootstrap.skewness(draws[0][0]))
        return self._resampled(replace(self._by_recipe(spread, se), method="bootstrap"), draws[0][1])

    def _by_quantiles(self) -> Solution:
        from testsize.intervals import bootstrap

        (values, undefined), skew = self._draws(self.statistic, self.design, self.settings), None
        if self.settings.method == "bca":
            refit = self.metric.declared or self.design.units.count <= MOST_REFITS
            skew = self.design.skew(finite_deviations(self.statistic)) if refit else bootstrap.skewness(values)
        quantiles = bootstrap.Quantiles(values, self.statistic.estimate, skew)
        name = ("percentile" if skew is None else "BCa") + (" cluster" if self.study.clustered else "") + " bootstrap"
        limits = quantiles.limits(self.settings.tail)
        found = Solution(limits, float(values.std(ddof=1)), math.inf, self.settings.method, name, quantiles.p_value)
        return self._resampled(found, undefined)

    def _resampled(self, solution: Solution, undefined: float) -> Solution:
        if undefined:
            share = percent(round(undefined, 3) or undefined)
            solution.notes.append(f"The metric is undefined in {share} of resamples, which are left out.")
        return replace(solution, undefined_share=undefined)

    def _classical(self) -> Solution:
        method, statistic, sample, tail = (
            self.settings.method,
            self.statistic,
            self.study.samples[0],
            self.settings.tail,
        )
        if self.design.strata is not None or sample.prevalence is not None:
            raise InputError(f'method="{method}" has no form for fixed sites or a stated prevalence. Use "auto".')
        if method in ("wilson", "exact"):
            limits, se, df = classical.binomial(statistic, method, tail, self.study.clustered)
            name = "Wilson" if method == "wilson" else "Clopper-Pearson"
            return Solution(
                limits, se, df, method, name + ("" if math.isinf(df) else " on Korn and Graubard's effective size")
            )
        if method == "delong" and (self.metric.name != "auc" or not self.metric.declared):
            raise InputError('method="delong" is for auc. Use method="auto" or "wald".')
        if method == "delong" or (self.metric.name == "auc" and self.metric.declared and not self.study.clustered):
            se, df, name = classical.delong_se(statistic), math.inf, "Obuchowski" if self.study.clustered else "DeLong"
        else:
            se, df = classical.wald(statistic, self.metric.name, sample, self.design.units)
            name = "Wald, with a cluster-robust (CR1) standard error" if self.study.clustered else "Wald"
        pivot = Difference(statistic.estimate, se, df)
        found = Solution(pivot.limits(tail), se, df, method, name, pivot.p_value)
        if found.limits[0] < statistic.range[0] or found.limits[1] > statistic.range[1]:
            found.notes.append('The interval was cut at the end of the metric\'s range; method="auto" needs no cut.')
        return found
