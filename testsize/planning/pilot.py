"""What a pilot says of a metric's variance components, and how far it can be trusted."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import chdtri, ndtr, ndtri

from testsize.inputs.outcomes import Sample, Untyped
from testsize.intervals.design import Design, finite_deviations
from testsize.intervals.limits import critical
from testsize.intervals.preparation.suitability import check_suits
from testsize.intervals.result import Comparison, Interval
from testsize.intervals.study import Study
from testsize.intervals.summarising import row_step
from testsize.metrics import METRICS, Metric
from testsize.metrics.estimands import Estimand
from testsize.metrics.expected.at_operating_point import share_near
from testsize.metrics.expected.contribution import Contribution, Proportion, proportion
from testsize.metrics.losses import Rmse
from testsize.metrics.statistic import Combined, Statistic
from testsize.metrics.totals import Rate
from testsize.metrics.units import Units
from testsize.planning.forecasting.forecast import Forecast
from testsize.planning.goal import Goal
from testsize.planning.layout import Clustering, Layout, Whole
from testsize.planning.result import PilotSummary
from testsize.planning.simulation.populations import PilotClusters, Pool
from testsize.support.arrays import Floats, dot, effective_count, standard_moments
from testsize.support.errors import InputError
from testsize.support.messages import Option
from testsize.support.nouns import Nouns
from testsize.support.wording import counted

RANGE_TAIL = 0.1


def pilot_metric(pilot: Any) -> str:
    if not isinstance(pilot, Interval):
        raise InputError(
            Option("pilot"),
            f" must be a result of interval or compare, not a {type(pilot).__name__}. For a table, pass "
            "ts.interval(metric, y, pred, cluster=...).",
        )
    if pilot.metric not in METRICS or isinstance(pilot.study.samples[0], Untyped):
        raise InputError('A plan needs a built-in metric. If yours is a mean of per-row scores, pass those to "mean".')
    if pilot.study.unit == "per_cluster":
        raise InputError(
            'This pilot averages each cluster\'s own value. To plan for that, make the pilot with "mean" on those '
            "values, one row a cluster: the plan's rows are then clusters."
        )
    if pilot.study.samples[0].folds is not None:
        raise InputError(
            "A plan is for one fixed model. Make the pilot from one repeat's predictions, without ", Option("fold"), "."
        )
    if pilot.study.crossed is not None:
        raise InputError("A plan is for nested units, and this pilot has crossed ones. Make it with the coarser alone.")
    if pilot.study.clustered and pilot.study.design.units.count == len(pilot.study):
        raise InputError(
            "A plan allows for drift through the rows that share a block of time, and this pilot has one row in each. "
            "Make it with a longer ",
            Option("block"),
            ".",
        )
    if len(pilot.study.samples) != (2 if isinstance(pilot, Comparison) else 1):
        raise InputError("This result is one of several models' in a report. Make the pilot with interval or compare.")
    return pilot.metric


@dataclass(frozen=True, eq=False)
class Pilot:
    """One metric on a pilot's rows. With two samples, it is their difference."""

    metric: Metric
    study: Study

    def build(self, units: Units) -> Statistic:
        return Estimand(self.metric, self.study.samples).on(units)

    @cached_property
    def by_row(self) -> Statistic:
        return self.build(Units(len(self.study)))

    @cached_property
    def by_unit(self) -> Statistic:
        return self.build(self.study.design.units) if self.study.clustered else self.by_row

    @cached_property
    def variance(self) -> float:
        return self.study.design.variance([finite_deviations(self.by_unit)])

    @cached_property
    def kurtosis(self) -> float:
        return standard_moments(finite_deviations(self.by_unit))[1]

    @property
    def sample(self) -> Sample:
        return self.study.samples[0]

    @property
    def prevalence(self) -> float | None:
        return None if self.sample.events is None else self.sample.events / len(self.sample)

    @cached_property
    def options(self) -> dict[str, Any]:
        """Those of `interval` that the pilot was read with, and so the planned study will be."""
        sample, units = self.sample, self.study.design.units
        weights = sample.weights * (units.sizes[units.of_row] if self.weighting else 1)
        weighted = sample.prevalence is None and weights.max() > weights.min() * (1 + 1e-9)
        kept = {
            name: getattr(sample, name, None)
            for name in ("threshold", "operating_point", "bounds", "clip", "prevalence")
        }
        return kept | {"sample_weight": "weight" if weighted else None, "unit": self.weighting and '"cluster"'}

    @property
    def block(self) -> str | None:
        """The length of its units, if they are blocks of time."""
        cluster = self.study.cluster
        return self.study.nouns.cluster if cluster and cluster.order_in_time() is not None else None

    @property
    def cluster_size(self) -> float:
        return len(self.study) / self.study.design.units.count

    @property
    def layout(self) -> Layout:
        return Layout(self.study.design.units.count, self.cluster_size)

    def description(self, nouns: Nouns) -> str:
        study = self.study
        clusters = f" in {counted(study.design.units.count, nouns.cluster)}" if study.clustered else ""
        sites = f" at {counted(len(study.site), nouns.site)}" if study.site else ""
        return counted(len(study), "row") + clusters + sites

    @cached_property
    def weighting(self) -> float | None:
        """Where clusters count equally: their mean size over their harmonic mean size."""
        sizes = self.study.design.units.sizes
        return self.cluster_size * float(np.mean(1 / sizes)) if self.study.unit == "cluster" else None

    def share_of(self, rate: Rate) -> float:
        """The share of equally weighted rows that count towards a rate."""
        return min(rate.effective_rows * (self.weighting or 1.0) / len(self.study), 1.0)

    @cached_property
    def row(self) -> Contribution:
        statistic = self.by_row
        if isinstance(statistic, Rate) and 0 < statistic.estimate < 1 and not statistic.weighted:
            found = proportion(statistic.estimate, self.share_of(statistic))
            return replace(found, by_class=_by_class(finite_deviations(statistic), self.sample))
        return self._contribution(statistic)

    def _contribution(self, statistic: Statistic) -> Contribution:
        influence, rows, sample = finite_deviations(statistic), len(self.study), self.sample
        weighting, information = self.weighting or 1.0, statistic.information
        variance = (rows - 1) * dot(influence, influence) / weighting
        if self.weighting:  # such weights are the design's, and no part of a row's contribution
            sizes = self.study.design.units.sizes[self.study.design.units.of_row]
            influence, information = influence * sizes, information * sizes
        found = Contribution(
            statistic.estimate,
            variance if variance > 1e-24 * statistic.estimate**2 else 0.0,
            *standard_moments(influence),
            information_cv2=max(rows / effective_count(information) - 1, 0.0),
            by_class=_by_class(influence, sample),
            tail=statistic.tail,
            range=statistic.range,
        )
        if self.metric.takes_threshold and (point := self.options["operating_point"]) and self.prevalence:
            found = replace(found, near_threshold=share_near(point, self.prevalence))
        parts = statistic.parts if isinstance(statistic, Combined) and statistic.by_parts else [statistic]
        rates = [part for part in parts if isinstance(part, Rate) and 0 < part.estimate < 1]
        if len(rates) < len(parts):
            return replace(found, root=isinstance(statistic, Rmse))
        shares = tuple(Proportion(rate.estimate, self.share_of(rate)) for rate in rates)
        return replace(found, parts=shares, combine=getattr(statistic, "combine", float))

    @cached_property
    def clustering(self) -> Clustering:
        """With these same sites, as the pilot's own interval takes them. The ICC is NaN where it cannot be seen."""
        study, layout = self.study, self.layout
        strata = len(study.site) if study.site else 1
        if not study.clustered or not self.row.variance:
            return Clustering(math.nan, strata=strata)
        size_cv = math.sqrt(max(layout.units / effective_count(study.design.units.sizes) - 1, 0))
        one_label = self.sample.events is not None and study.outcome_is_the_clusters
        shape = Clustering(size_cv=size_cv, one_label=one_label, strata=strata, weighting=self.weighting)
        independent, identical = (shape.design_effect(layout, icc) for icc in (0.0, 1.0))

        def icc_of(design_effect: float) -> float:
            return (design_effect - independent) / max(identical - independent, 1e-9)

        within = layout.units / effective_count(self.by_unit.information) / (1 + shape.unit_cv2(layout)) - 1
        information_icc = icc_of(within / max(self.row.information_cv2, 1e-9) * identical)
        return shape._replace(
            icc=icc_of(self.variance * layout.rows / self.row.variance),
            information_icc=1.0 if one_label else min(max(information_icc, 0.0), 1.0),
        )

    def with_sites(self, clustering: Clustering) -> Clustering:
        """`clustering` with the share of the variance that fixed sites had taken out."""
        site = self.study.site
        if site is None or len(site) < 2 or not self.row.variance:
            return clustering
        units = Units(len(site), site.codes)
        across = Design([units]).variance([finite_deviations(self.build(units))])
        count = effective_count(units.mass(self.sample) if self.weighting else units.sizes)
        site_icc = min(max((across - self.variance) * count / self.row.variance, 0.0), 1.0)
        typical = clustering.unit_size(self.layout)
        icc = min(clustering.icc + site_icc * typical / (typical - 1), 1.0) if typical > 1 else math.nan
        site_cv2 = len(site) / count - 1 - clustering.cluster_cv2(self.layout) * len(site) / self.layout.units
        return clustering._replace(icc=icc, site_icc=site_icc, site_cv=math.sqrt(max(site_cv2, 0)))

    @cached_property
    def forecast(self) -> Forecast:
        """For a study just like the pilot."""
        statistic, clustering = self.by_row, self.clustering
        clustering = clustering._replace(icc=0.0) if math.isnan(clustering.icc) else clustering
        if len(self.study.samples) == 1:
            return Forecast(self.metric, self.row, clustering)
        assert isinstance(statistic, Combined)
        step = row_step(statistic) * len(self.study) / (self.weighting or 1) if self.metric.needs == "calls" else 0.0
        return Forecast(
            self.metric, self.row, clustering, models=tuple(map(self._contribution, statistic.parts)), step=step
        )

    def resembles(self, row: Contribution) -> bool:
        """Whether its clusters show how a small study of such rows behaves. Those of a near-perfect one do not."""
        low, high = self.forecast.bounds
        alike = math.isinf(high - low) or 0.5 <= self.row.variance / row.variance <= 2  # a loss only changes scale
        return alike and self.variance * len(self.study) > 0.1 * self.row.variance > 0

    @cached_property
    def population(self) -> PilotClusters:
        return PilotClusters(self.study, self.by_unit, self.variance)

    def regrouped(self) -> Pool:
        """Its rows, to fill clusters of other sizes."""
        rows, samples = np.arange(len(self.study)), self.study.samples
        if self.weighting:  # each row in proportion to its weight
            rows = np.searchsorted(self.sample.weights.cumsum(), (rows + 0.5) * self.sample.weights.mean())
        rows = rows if self.prevalence is None else rows[np.argsort(self.sample.y[rows], kind="stable")]
        samples = tuple(sample.take(rows) for sample in samples)
        prevalence = self.prevalence and float(samples[0].y.mean())
        return Pool(samples, self.row.value, np.zeros((2, len(rows))), prevalence, self.row.by_class)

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


def _by_class(influence: Floats, sample: Sample) -> float:
    if sample.events in (None, 0, len(sample)) or not influence.any():
        return 0.0
    return float(np.corrcoef(influence, sample.y)[0, 1] ** 2)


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
