"""Each site's own result, and the prediction for a new site that pools them."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from testsize.inputs.outcomes import Binary
from testsize.intervals.design import finite_deviations
from testsize.intervals.estimation import attempt, estimate
from testsize.intervals.inference import can_refit
from testsize.intervals.limits import critical
from testsize.intervals.result import Interval, Undefined
from testsize.intervals.settings import Settings
from testsize.intervals.sites import random_effects
from testsize.intervals.sites.average import average_site
from testsize.intervals.sites.one_stage import one_step_values
from testsize.intervals.sites.result import NewSite, Site
from testsize.intervals.sites.scales import from_scale, scale_name, scale_slope, to_scale
from testsize.intervals.study import Study
from testsize.intervals.summary import Pair
from testsize.metrics import Metric
from testsize.metrics.estimands import statistic_of
from testsize.support.errors import InputError, UndefinedMetricError
from testsize.support.messages import Option
from testsize.support.nouns import Nouns
from testsize.support.wording import counted, quoted

METHODS = ("auto", "reml", "reml_riley")
MOST_SITES = 5000
ONE_CLASS = "only one class"
REML_EVENTS = 5  # of each class; with fewer, a site's own variance is too rough to weight it by


def by_site(study: Study) -> dict[str, Study]:
    assert study.site is not None
    if len(study.site) > MOST_SITES:
        raise InputError(
            f"There are {len(study.site):,} sites, and the limit is {MOST_SITES:,}. Give them as ",
            Option("cluster"),
            ".",
        )
    return {name: replace(study, site=None).take(rows) for name, rows in study.site.members().items()}


def own_results(metric: Metric, studies: Mapping[str, Study], settings: Settings, model: int = 0) -> list[Site]:
    settings = replace(settings, design_effect=False)
    return [
        Site(
            name,
            len(study),
            study.samples[0].events,
            study.design.units.count,
            attempt(estimate, metric, study, settings, model),
        )
        for name, study in studies.items()
    ]


def predict_new_site(
    metric: Metric,
    studies: Mapping[str, Study],
    sites: Sequence[Site],
    settings: Settings,
    *,
    model: int = 0,
    method: str = "auto",
    min_events: int = 0,
) -> NewSite:
    """Pool the `own_results` of some sites."""
    nouns = next(iter(studies.values())).nouns
    folds = [own for study in studies.values() if (own := study.samples[model].folds)]
    if any(each.folds and each.folds.present > 1 for own in folds for each in own.repeats) or any(
        own.present > 1 for own in folds
    ):
        raise UndefinedMetricError(
            f"{metric.name} has no value for other {nouns.sites}, because the folds did not leave out whole ones."
        )
    checked, values = [], []
    borrowed = _one_stage(metric, sites, studies, model) if method == "auto" else {}
    for site in sites:
        found = _value_of(metric, site, studies[site.name], model, method, borrowed.get(site.name))
        if site.events is not None and min(site.events, site.rows - site.events) < min_events and found != ONE_CLASS:
            found = f"fewer than {min_events} events or non-events"
        if not isinstance(found, str):
            values.append(found)
        checked.append(replace(site, left_out=found if isinstance(found, str) else None))
    used, notes = [site for site in checked if site.left_out is None], _left_out_notes(checked, nouns)
    fewest = 3 if method == "reml_riley" else 2
    if len(used) < fewest:
        raise UndefinedMetricError(
            f"{metric.name} is undefined for new {nouns.sites}: it needs {fewest} that can be averaged, and "
            f"{len(used)} of {len(sites)} can. {' '.join(notes)}".strip()
        )
    # Losses are proportions only if they are 0 or 1 at every site.
    bounds = min(each.bounds[0] for each in values), max(each.bounds[1] for each in values)
    steps = tuple(step for each in values for step in (*each.steps, *["small_sites"] * (each.weight < 1)))
    columns = np.array([each[:5] for each in values]).T
    pooled = random_effects.SiteValues(columns[0], columns[1], columns[2], columns[3], columns[4], bounds, steps)
    average, i_squared = average_site(metric, used, pooled, settings, notes, nouns, out_of_fold=bool(folds)), None
    if method == "auto":
        prior_unit = 1.0
        if scale_name(bounds) == "identity" and not isinstance(studies[used[0].name].samples[model], Binary):
            prior_unit = math.sqrt(np.mean(pooled.variances * pooled.sizes)) or float(pooled.values.std())
        prediction = random_effects.averaged_over_spread(pooled, prior_unit, settings.tail)
        # One site is never known better than the average over sites, whose interval rests on no prior.
        reach = min(prediction.limits[0], average.low), max(prediction.limits[1], average.high)
        prediction = replace(prediction, limits=reach)
    else:
        prediction, average, i_squared = _by_reml(used, bounds, average, len(used) - fewest + 1, settings)
    low, high, margin = settings.sided(prediction.centre, prediction.limits, bounds)
    return NewSite(
        metric=metric.name,
        estimate=prediction.centre,
        low=low,
        high=high,
        margin=margin,
        confidence_level=settings.confidence_level,
        alternative=settings.alternative,
        method="bayes" if method == "auto" else method,
        between_sd=prediction.between_sd,
        scale=scale_name(bounds),
        i_squared=i_squared,
        sites_used=len(used),
        average=average,
        sites=tuple(checked),
        notes=tuple(notes),
    )


class _SiteValue(NamedTuple):
    """One site's entry in `SiteValues`."""

    value: float
    variance: float
    df: float
    size: float
    weight: float
    bounds: Pair
    steps: tuple[str, ...] = ()


def _one_stage(
    metric: Metric, sites: Sequence[Site], studies: Mapping[str, Study], model: int
) -> dict[str, _SiteValue]:
    """For logistic calibration, a value for each site that does not need it to have a fit of its own."""
    if not (metric.declared and metric.name in ("calibration_slope", "calibration_intercept")):
        return {}
    known = {}
    for site in sites:
        with suppress(UndefinedMetricError):  # nobody there was followed to the horizon
            if isinstance(sample := studies[site.name].samples[model], Binary):
                known[site.name] = sample.at_horizon
    if not known:
        return {}
    sites, samples = [site for site in sites if site.name in known], list(known.values())
    from testsize.metrics.calibration import Calibration

    slope, found = metric.name == "calibration_slope", {}
    for site, sample, value, size in zip(sites, samples, *one_step_values(samples, slope), strict=True):
        if size > 0 and (not slope or sample.chance_of_outcome().all()):
            weight = min(float(size) / Calibration.least_size, 1.0)
            found[site.name] = _SiteValue(value, 1 / size, site.rows, size, weight, metric.range, ("one_stage",))
    return found


def _value_of(
    metric: Metric, site: Site, study: Study, model: int, method: str, borrowed: _SiteValue | None
) -> _SiteValue | str:
    """What a site adds to the average, or why it adds nothing."""
    own = site.result
    if own.estimate is None:
        return borrowed or (ONE_CLASS if site.events in (0, site.rows) else "no value of its own")
    statistic = statistic_of(metric, study.samples[model], study.design.units)
    if statistic.noise is not None:
        raise UndefinedMetricError(
            f"{metric.name} is not averaged over {study.nouns.sites}, since noise raises the value at each. "
            "Read those, or use the calibration slope and intercept."
        )
    value, size = own.estimate, statistic.size
    steps: tuple[str, ...] = ()
    if method != "auto" and isinstance(own, Undefined):
        return "no variance of its own"
    if method != "auto" and not statistic.range[0] < value < statistic.range[1]:
        return "a value at the end of the range"
    weight = min(size / statistic.least_size, 1.0) if method == "auto" and statistic.least_size else 1.0
    if weight < 1 and not statistic.unbiased:
        return borrowed or "too small for an unbiased value"
    if isinstance(own, Undefined):
        return borrowed or _SiteValue(value, 0.0, 0.0, size, weight, statistic.range)
    # Averaging over sites shrinks their errors but not their small-sample bias, so the jackknife takes that out.
    if not statistic.unbiased and can_refit(metric, site.clusters):
        correction = float(finite_deviations(statistic).sum()) * (1 - 1 / site.clusters)
        if math.isfinite(correction):
            value, steps = value + correction, ("site_bias",)
    return _SiteValue(value, own.se**2, max(own.df or size - 1, 0), size, weight, statistic.range, steps)


def _left_out_notes(sites: Sequence[Site], nouns: Nouns) -> list[str]:
    notes = []
    for reason in dict.fromkeys(site.left_out for site in sites if site.left_out):
        group = [site for site in sites if site.left_out == reason]
        notes.append(
            f"Not averaged ({reason}): {len(group):,} of {counted(len(sites), nouns.site)}, with "
            f"{counted(sum(site.rows for site in group), 'row')}: {quoted(site.name for site in group)}."
        )
    return notes


def _by_reml(
    used: Sequence[Site], bounds: Pair, average: Interval, df: int, settings: Settings
) -> tuple[random_effects.Prediction, Interval, float]:
    results = [site.result for site in used if isinstance(site.result, Interval)]
    values = np.array([to_scale(result.estimate, bounds) for result in results])
    fit = random_effects.reml(
        values, np.array([(result.se * scale_slope(result.estimate, bounds)) ** 2 for result in results])
    )
    centre = from_scale(fit.mean, bounds)

    def limits(se: float, df: int) -> Pair:
        half = critical(settings.tail, df) * se
        return from_scale(fit.mean - half, bounds), from_scale(fit.mean + half, bounds)

    low, high, margin = settings.sided(centre, limits(fit.se, len(used) - 1), bounds)
    se, name = fit.se / scale_slope(centre, bounds), "REML with Hartung and Knapp's interval"
    average = replace(
        average, estimate=centre, low=low, high=high, margin=margin, se=se, method="reml", description=name, steps=()
    )
    between = math.sqrt(fit.between_variance)
    return random_effects.Prediction(centre, limits(math.hypot(between, fit.se), df), between), average, fit.i_squared
