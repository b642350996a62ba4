"""What a pilot says of a metric's variance components, and how far it can be trusted."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import chdtri, ndtr, ndtri

from testsize.arrays import Floats, dot, effective_count
from testsize.errors import InputError
from testsize.intervals.design import Design, finite_deviations
from testsize.intervals.limits import critical, scale_slope
from testsize.intervals.result import Comparison, Interval
from testsize.intervals.samples import check_suits
from testsize.intervals.study import Study
from testsize.metrics import METRICS, Metric
from testsize.metrics.assumed import Assumed
from testsize.metrics.contribution import Contribution, Part, proportion
from testsize.metrics.derived import difference, statistic_of
from testsize.metrics.sample import Sample, Units
from testsize.metrics.statistic import Combined, Statistic
from testsize.metrics.totals import Rate
from testsize.planning.arguments import stated_clustering
from testsize.planning.forecast import Forecast
from testsize.planning.layout import Clustering, Layout, Whole
from testsize.planning.result import PilotSummary
from testsize.planning.sizing import Goal, Sizes
from testsize.wording import counted

RANGE_TAIL = 0.1
FEW_SITES = 10


def pilot_metric(pilot: Any) -> str:
    if not isinstance(pilot, Interval):
        raise InputError(
            f"pilot must be a result of interval or compare, not a {type(pilot).__name__}. "
            "For a table, pass ts.interval(metric, y, pred, cluster=...)."
        )
    if pilot.metric not in METRICS or pilot.study.samples[0].outcome == "custom":
        raise InputError('A plan needs a built-in metric. If yours is a mean of per-row scores, pass those to "mean".')
    if pilot.study.crossed is not None:
        raise InputError("A plan is for nested units, and this pilot has crossed ones. Make it with the coarser alone.")
    if len(pilot.study.samples) != (2 if isinstance(pilot, Comparison) else 1):
        raise InputError("This result is one of several models' in a report. Make the pilot with interval or compare.")
    return pilot.metric


@dataclass(frozen=True, eq=False)
class Pilot:
    """One metric on a pilot's rows. With two samples, it is their difference."""

    metric: Metric
    study: Study
    resampled: dict[Any, Any] = field(default_factory=dict)  # what `correction` has worked out

    def build(self, units: Units) -> Statistic:
        models = [statistic_of(self.metric, sample, units) for sample in self.study.samples]
        return models[0] if len(models) == 1 else difference(*models, by_parts=False)

    @cached_property
    def by_row(self) -> Statistic:
        return self.build(Units(len(self.study)))

    @cached_property
    def by_unit(self) -> Statistic:
        return self.build(self.study.design.units) if self.study.clustered else self.by_row

    @cached_property
    def pulls(self) -> Floats:
        return finite_deviations(self.by_unit)

    @cached_property
    def variance(self) -> float:
        return self.study.design.variance([self.pulls])

    @cached_property
    def kurtosis(self) -> float:
        return _standard_moments(self.pulls)[1]

    @property
    def sample(self) -> Sample:
        return self.study.samples[0]

    @property
    def prevalence(self) -> float | None:
        return None if self.sample.events is None else self.sample.events / len(self.sample)

    @property
    def options(self) -> dict[str, Any]:
        """Those of `interval` that the pilot was read with, and so the planned study will be."""
        sample = self.sample
        weighted = sample.weight is not None and sample.prevalence is None
        kept = {name: getattr(sample, name) for name in ("threshold", "bounds", "clip", "prevalence")}
        return kept | {"sample_weight": "weight" if weighted else None}

    @property
    def cluster_size(self) -> float:
        return len(self.study) / self.study.design.units.count

    @property
    def description(self) -> str:
        study = self.study
        clusters = f" in {counted(study.design.units.count, 'cluster')}" if study.clustered else ""
        return counted(len(study), "row") + clusters + (f" at {counted(len(study.site), 'site')}" if study.site else "")

    @cached_property
    def row(self) -> Contribution:
        statistic, rows = self.by_row, len(self.study)
        if isinstance(statistic, Rate) and 0 < statistic.estimate < 1 and not statistic.weighted:
            found = proportion(statistic.estimate, statistic.trials / rows)
            return replace(found, by_class=_by_class(finite_deviations(statistic), self.sample))
        return _contribution(self.metric, statistic, self.sample)

    @cached_property
    def clustering(self) -> Clustering:
        """With these same sites, as the pilot's own interval takes them. The ICC is NaN where it cannot be seen."""
        study, rows = self.study, len(self.study)
        strata = len(study.site) if study.site else 1
        if not study.clustered or not self.row.variance:
            return Clustering(math.nan, strata=strata)
        sizes = study.design.units.sizes
        typical, size_cv2 = rows / effective_count(sizes), len(sizes) / effective_count(sizes) - 1
        uneven = len(sizes) / effective_count(self.by_unit.information) / (1 + size_cv2) - 1
        alike = (uneven / self.row.unevenness * typical - 1) / (typical - 1) if self.row.unevenness > 1e-9 else 0.0
        icc = (self.variance * rows / self.row.variance - 1) / (typical - 1)
        information_icc = 1.0 if self.cluster_label else min(max(alike, 0), 1)
        return Clustering(icc, math.sqrt(max(size_cv2, 0)), information_icc=information_icc, strata=strata)

    @cached_property
    def cluster_label(self) -> bool:
        if self.sample.events is None or not self.study.clustered:
            return False
        units = self.study.design.units
        events = units.sums(self.sample.y)
        return bool(((events == 0) | (events == units.sizes)).all())

    def with_sites(self, clustering: Clustering) -> Clustering:
        """`clustering` with the share of the variance that fixed sites had taken out."""
        site = self.study.site
        if site is None or len(site) < 2 or not self.row.variance:
            return clustering
        units = Units(len(site), site.codes)
        across = Design([units]).variance([finite_deviations(self.build(units))])
        found = (across - self.variance) * effective_count(units.sizes) / self.row.variance
        site_icc, cv2 = min(max(found, 0.0), 1.0), len(site) / effective_count(units.sizes) - 1
        typical = self.cluster_size * (1 + clustering.size_cv**2)
        icc = min(clustering.icc + site_icc * typical / (typical - 1), 1.0) if typical > 1 else math.nan
        site_cv = math.sqrt(max(cv2 - clustering.size_cv**2 * len(site) / self.study.design.units.count, 0))
        return replace(clustering, icc=icc, site_icc=site_icc, site_cv=site_cv)

    def summary(self, goal: Goal, layout: Layout, whole: Whole, solved_for: str) -> PilotSummary:
        study, count = self.study, self.study.design.units.count
        df = max(min(study.design.df(self.by_unit.information), 2 * count / max(self.kurtosis - 1, 1e-9)), 1.0)
        if whole.sites and study.site:
            df = min(df, max(len(study.site) - 1, 1))
        low, high = (df / float(chdtri(df, tail)) for tail in (RANGE_TAIL, 1 - RANGE_TAIL))
        margin, power = goal.margin_at(layout), goal.power_at(layout)

        def scaled(size: int | None) -> tuple[int, int] | None:
            sized = size is not None and solved_for in ("rows", "clusters", "sites")
            return (max(math.ceil(size * low), 2), math.ceil(size * high)) if size and sized else None

        def power_if(factor: float) -> float:
            needed = critical(goal.tail)
            return float(ndtr((ndtri(min(power or 0.0, 1 - 1e-9)) + needed) / math.sqrt(factor) - needed))

        return PilotSummary(
            rows=len(study),
            clusters=count if study.clustered else None,
            sites=len(study.site) if study.site else None,
            estimate=self.by_row.estimate,
            df=df,
            margin_range=(margin * math.sqrt(low), margin * math.sqrt(high)),
            power_range=None if power is None else (power_if(high), power_if(low)),
            rows_range=scaled(whole.rows),
            clusters_range=scaled(whole.clusters),
        )


def _standard_moments(pulls: Floats) -> tuple[float, float]:
    """Skewness and kurtosis."""
    squares = (centred := pulls - pulls.mean()) ** 2
    variance = float(squares.mean())
    if variance < 1e-150:
        return 0.0, 3.0
    return dot(squares, centred) / len(pulls) / variance**1.5, dot(squares, squares) / len(pulls) / variance**2


def _by_class(pulls: Floats, sample: Sample) -> float:
    if sample.events in (None, 0, len(sample)) or not pulls.any():
        return 0.0
    return float(np.corrcoef(pulls, sample.y)[0, 1] ** 2)


def _contribution(metric: Metric, statistic: Statistic, sample: Sample) -> Contribution:
    pulls, rows = finite_deviations(statistic), len(sample)
    variance = (rows - 1) * dot(pulls, pulls)
    found = Contribution(
        statistic.estimate,
        variance if variance > 1e-24 * statistic.estimate**2 else 0.0,
        *_standard_moments(pulls),
        unevenness=max(rows / effective_count(statistic.information) - 1, 0.0),
        by_class=_by_class(pulls, sample),
        long_tailed=statistic.long_tailed,
        range=statistic.range,
    )
    if isinstance(statistic, Combined) and not statistic.by_parts:
        return found
    if metric.needs == "scores" and sample.events:
        share = sample.events / rows
        fall = found.value - (share if statistic.biased_up else 0.5)
        return replace(found, unseen=(share if statistic.biased_up else min(share, 1 - share), fall))
    if not isinstance(statistic, Combined):
        return found
    rates = [part for part in statistic.parts if isinstance(part, Rate) and 0 < part.estimate < 1]
    if len(rates) < len(statistic.parts):
        return replace(found, root=metric.name == "rmse")
    linked = np.corrcoef(finite_deviations(rates[0]), finite_deviations(rates[1]))[0, 1] if len(rates) > 1 else 0.0
    parts = tuple(Part(rate.estimate, rate.effective_rows / rows) for rate in rates)
    return replace(found, parts=parts, combine=statistic.combine, part_correlation=float(linked))


def measured(metric: Metric, study: Study) -> Pilot:
    """Kept with the pilot's rows, so that further plans from it are quick."""
    pilots = study.samples[0].keep(_pilots)
    if (metric.name, study) not in pilots:
        for sample in study.samples:
            check_suits(metric, sample)
        pilots[metric.name, study] = Pilot(metric, study)
    return pilots[metric.name, study]


class _Measured(dict[tuple[str, Study], Pilot]):
    def __reduce__(self) -> tuple[Any, ...]:
        """Working data stay out of a pickled pilot."""
        return _Measured, ()


def _pilots(sample: Sample) -> _Measured:
    return _Measured()


def from_pilot(metric: Metric, result: Interval, assumed: Assumed, sizes: Sizes, method: str) -> tuple[Pilot, Forecast]:
    from testsize.planning.correction import Resampled

    pilot = measured(metric, result.study)
    own = own_forecast(pilot)
    if "noninferiority" in assumed and not own.models:
        raise InputError("noninferiority is for two models, and this pilot has one. Use compare's result, or bound.")
    row, models = _at_expected(pilot, own, assumed)
    if not row.variance:
        raise InputError(
            f"In the pilot, {metric.name} does not vary from row to row, so it says nothing of the variance. "
            "Use a larger pilot, or plan from assumptions."
        )
    if pilot.study.cluster is not None and not pilot.study.clustered:
        assumed.cautions.append("The pilot has one row for each cluster, so the plan's rows are clusters too.")
    known = pilot.clustering
    if known.icc < 0 and "icc" not in assumed:
        assumed.cautions.append(f"The pilot's ICC is {known.icc:.2g}. Chance can do that, so the plan takes 0.")
    if known.icc > 1 and "icc" not in assumed:  # the jackknife over clusters sees more than the one over rows
        typical = pilot.cluster_size * (1 + known.size_cv**2)
        row = replace(row, variance=row.variance * (1 + (typical - 1) * known.icc) / typical)
    known = replace(known, icc=known.icc if math.isnan(known.icc) else min(max(known.icc, 0.0), 1.0))
    if sizes.sited:
        known = pilot.with_sites(known)
        if "site_icc" not in assumed and 1 < known.strata < FEW_SITES:
            assumed.cautions.append(
                f"site_icc ({known.site_icc:.2g}) rests on only {known.strata} sites, and is often too low with so "
                "few. See what a larger one does to the plan."
            )
    elif known.strata > 1:
        assumed.cautions.append(f"The claim is about the pilot's {known.strata} sites. For new ones, give sites.")
    forecast = replace(own, row=row, models=models, clustering=stated_clustering(assumed, sizes, known), method=method)
    if method in ("delong", "obuchowski") and metric.name == "auc":
        return pilot, _by_delong(pilot, forecast)
    resample = method == "auto" and not sizes.sited and pilot.row.variance and sizes.clustered == pilot.study.clustered
    return pilot, replace(forecast, correction=Resampled(pilot, own) if resample else None)


def own_forecast(pilot: Pilot) -> Forecast:
    """For a study just like the pilot."""
    statistic, clustering = pilot.by_row, pilot.clustering
    clustering = replace(clustering, icc=0.0) if math.isnan(clustering.icc) else clustering
    if len(pilot.study.samples) == 1:
        return Forecast(pilot.metric, pilot.row, clustering)
    assert isinstance(statistic, Combined)
    models = tuple(_contribution(pilot.metric, part, pilot.sample) for part in statistic.parts)
    step = statistic.smallest_step() * len(pilot.study) if pilot.metric.needs == "calls" else 0.0
    return Forecast(pilot.metric, pilot.row, clustering, models=models, step=step)


def _at_expected(pilot: Pilot, own: Forecast, assumed: Assumed) -> tuple[Contribution, tuple[Contribution, ...]]:
    """The pilot's variance, carried over to the value that is expected."""
    row, metric, statistic = own.row, pilot.metric, pilot.by_row
    if "expected" not in assumed:
        return row, own.models
    pair = assumed.raw("expected")
    if isinstance(pair, list) != bool(own.models):
        wanted = "both models' values" if own.models else "one value; to compare two models, use a pilot from compare"
        raise InputError(f"With this pilot, expected must be {wanted}.")
    if own.models:
        values = [assumed.changed(expected=value).need("expected", *metric.range) for value in pair]
        models = tuple(replace(model, value=value) for model, value in zip(own.models, values, strict=True))
        return replace(row, value=values[0] - values[1]), models
    value = assumed.need("expected", *own.bounds)
    if isinstance(statistic, Rate):
        return proportion(value, statistic.effective_rows / len(pilot.study)), ()
    if not row.variance:
        return row, ()
    ratio = (scale_slope(row.value, own.bounds) / scale_slope(value, own.bounds)) ** 2
    if math.isfinite(own.bounds[1] - own.bounds[0]):
        ratio = math.sqrt(ratio)  # as for a proportion
    if metric.name == "auc" and metric.planning and min(value, row.value) >= 0.5:
        new, old = (
            metric.planning(Assumed("auc", {"expected": auc, "prevalence": pilot.prevalence})).variance
            for auc in (value, row.value)
        )
        ratio = new / old
    unseen = row.unseen and (row.unseen[0], row.unseen[1] + value - row.value)
    return replace(row, value=value, variance=row.variance * ratio, parts=(), combine=float, unseen=unseen), ()


def _by_delong(pilot: Pilot, forecast: Forecast) -> Forecast:
    from testsize.intervals.classical import delong_se

    statistic = pilot.by_unit
    scale = delong_se(statistic) ** 2 / pilot.variance
    row = replace(forecast.row, variance=forecast.row.variance * scale)
    if forecast.method == "delong" or not isinstance(statistic, Combined):
        return replace(forecast, row=row)
    # Under the null hypothesis, Obuchowski and McClish give both curves the first one's variance.
    first, second, both = (delong_se(part) ** 2 for part in (*statistic.parts, statistic))
    if both + first - second <= 0:
        raise InputError('method="obuchowski" has no variance for this order of the models. Use "delong".')
    return replace(forecast, row=row, null_variance=row.variance * (both + first - second) / both)
