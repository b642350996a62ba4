"""The forecast for a planned study, from what a pilot measured."""

from __future__ import annotations

import math
from dataclasses import replace

from testsize.inputs.options import number
from testsize.metrics import Metric
from testsize.metrics.expected.assumptions import Assumptions
from testsize.metrics.expected.contribution import Contribution, proportion
from testsize.metrics.statistic import Combined
from testsize.metrics.totals import Rate
from testsize.planning.forecasting.forecast import Forecast
from testsize.planning.layout import Sizes
from testsize.planning.pilot import Pilot, measured
from testsize.planning.specification import PerModel, Specification
from testsize.support.errors import InputError
from testsize.support.messages import Message, Option

FEW_SITES = 10


def from_pilot(metric: Metric, stated: Specification, sizes: Sizes, method: str) -> tuple[Pilot, Forecast, list[str]]:
    """With any cautions."""
    pilot, cautions = measured(metric, stated.pilot.study), []
    own, nouns = pilot.forecast, stated.nouns
    if stated.noninferiority and not own.models:
        raise InputError(
            Option("noninferiority"),
            " is for two models, and this pilot has one. Make the pilot of both, or give ",
            Option("bound"),
            ".",
        )
    row, models = _at_expected(pilot, stated.expected)
    if not row.variance:
        raise InputError(
            f"In the pilot, {metric.name} does not vary from row to row, so it says nothing of the variance. "
            "Use a larger pilot, or plan from assumptions."
        )
    if pilot.study.cluster is not None and not pilot.study.clustered:
        cautions.append(f"The pilot has one row for each {nouns.cluster}, so the plan's rows are {nouns.clusters} too.")
    known = pilot.clustering
    if known.icc < 0 and stated.icc is None:
        cautions.append(f"The pilot's ICC is {known.icc:.2g}. Chance can do that, so the plan takes 0.")
    if known.icc > 1 and stated.icc is None:  # the jackknife over clusters sees more than the one over rows
        row = replace(row, variance=row.variance * known.design_effect(pilot.layout) / known.unit_size(pilot.layout))
    known = known._replace(icc=known.icc if math.isnan(known.icc) else min(max(known.icc, 0.0), 1.0))
    if sizes.sited:
        known = pilot.with_sites(known)
        if stated.site_icc is None and 1 < known.strata < FEW_SITES:
            cautions.append(
                Message(
                    Option("site_icc"),
                    f" ({known.site_icc:.2g}) rests on only {known.strata} {nouns.sites}, and is often too low with "
                    "so few. See what a larger one does to the plan.",
                )
            )
    elif known.strata > 1:
        cautions.append(
            Message(
                f"The claim is about the pilot's {known.strata} {nouns.sites}. For new ones, give ",
                Option("sites"),
                ".",
            )
        )
    forecast = replace(own, row=row, models=models, clustering=stated.clustering(sizes, known), method=method)
    if method in ("delong", "obuchowski") and metric.name == "auc":
        forecast = _by_delong(pilot, forecast)
    return pilot, forecast, cautions


def _at_expected(pilot: Pilot, expected: PerModel) -> tuple[Contribution, tuple[Contribution, ...]]:
    """The pilot's variance, carried over to the value that is expected."""
    own, row, metric, statistic = pilot.forecast, pilot.row, pilot.metric, pilot.by_row
    if expected is None:
        return row, own.models
    if isinstance(expected, list) != bool(own.models):
        wanted = "both models' values" if own.models else "one value; to compare two models, make the pilot of both"
        raise InputError("With this pilot, ", Option("expected"), f" must be {wanted}.")
    if isinstance(expected, list):
        values = [number("expected", value, *metric.range) for value in expected]
        models = tuple(replace(model, value=value) for model, value in zip(own.models, values, strict=True))
        return replace(row, value=values[0] - values[1]), models
    value = number("expected", expected, *own.bounds)
    if isinstance(statistic, Rate):
        return proportion(value, pilot.share_of(statistic)), ()
    if not row.variance:
        return row, ()
    # As in the interval, the variance follows the distance to each end of the range; a loss's SD follows its mean.
    low, high = own.bounds
    ratio = math.prod((value - end) / (row.value - end) for end in (low, high) if math.isfinite(end))
    ratio **= 1 if math.isfinite(high - low) else 2
    if metric.name == "auc" and metric.planning and min(value, row.value) >= 0.5 and row.value < 1:
        new, old = (metric.planning(Assumptions("auc", auc, pilot.prevalence)).variance for auc in (value, row.value))
        ratio = new / old
    return replace(row, value=value, variance=row.variance * ratio, parts=(), combine=float), ()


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
        raise InputError(
            Option("method", "obuchowski"),
            " has no variance for this order of the models. Use ",
            Option("method", "delong"),
            ".",
        )
    return replace(forecast, row=row, null_variance=row.variance * (both + first - second) / both)
