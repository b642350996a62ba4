"""The forecast for a planned study, from what a pilot measured."""

from __future__ import annotations

import math
from dataclasses import replace

from testsize.errors import InputError
from testsize.intervals.methods.limits import scale_slope
from testsize.intervals.result import Interval
from testsize.metrics import Metric
from testsize.metrics.expected.assumed import Assumed
from testsize.metrics.expected.contribution import Contribution, proportion
from testsize.metrics.statistic import Combined
from testsize.metrics.totals import Rate
from testsize.planning.arguments import stated_clustering
from testsize.planning.forecasting.forecast import Forecast
from testsize.planning.pilots.correction import Resampled
from testsize.planning.pilots.measuring import Pilot, contribution_of, measured
from testsize.planning.solving.sizing import Sizes

FEW_SITES = 10


def from_pilot(metric: Metric, result: Interval, assumed: Assumed, sizes: Sizes, method: str) -> tuple[Pilot, Forecast]:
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
    models = tuple(contribution_of(pilot.metric, part, pilot.sample) for part in statistic.parts)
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
    from testsize.intervals.methods.classical import delong_se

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
