"""Claims about sites: each site's own value, their average, and one new site's."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from testsize.errors import InputError, UndefinedMetricError
from testsize.intervals import between_sites
from testsize.intervals.engine import Settings
from testsize.intervals.estimation import attempt, estimate
from testsize.intervals.limits import Limits, critical, from_scale, scale_name, scale_slope, to_scale
from testsize.intervals.result import Interval, Undefined
from testsize.intervals.study import Study
from testsize.metrics import METRICS, Metric
from testsize.metrics.derived import statistic_of
from testsize.metrics.sample import Sample
from testsize.results import Result
from testsize.wording import counted, quoted

if TYPE_CHECKING:
    import pandas as pd

METHODS = ("auto", "reml", "reml_riley")
MOST_SITES = 5000
REML_EVENTS = 5  # of each class; with fewer, a site's own variance is too rough to weight it by


@dataclass(frozen=True)
class Site:
    """One site's own result."""

    name: str
    rows: int
    events: int | None
    clusters: int
    result: Interval | Undefined
    left_out: str | None = None  # why it is not among the sites that are averaged


@dataclass(frozen=True, kw_only=True)
class NewSite(Result):
    """Where one further site's own value will lie: a prediction interval, which more sites do not shrink to a point."""

    metric: str
    estimate: float  # the typical site's value
    low: float
    high: float
    margin: float
    confidence_level: float
    alternative: str
    method: str
    between_sd: float  # on `scale`
    scale: str
    i_squared: float | None  # REML's share of the variation that lies between sites
    sites_used: int
    average: Interval  # the mean of the sites' own values
    sites: tuple[Site, ...]
    notes: tuple[str, ...]

    def to_frame(self) -> pd.DataFrame:
        """Each site's own result."""
        import pandas as pd

        rows = [
            {"site": site.name, "rows": site.rows, "events": site.events, "clusters": site.clusters}
            | {name: getattr(site.result, name) for name in ("estimate", "low", "high")}
            | {"left_out": site.left_out}
            for site in self.sites
        ]
        return pd.DataFrame(rows)


def by_site(study: Study) -> dict[str, Study]:
    assert study.site is not None
    if len(study.site) > MOST_SITES:
        raise InputError(f"There are {len(study.site):,} sites, and the limit is {MOST_SITES:,}. Pass them as cluster.")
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
    sizes: list[float] = []
    checked, bounds = [], metric.range
    for site in sites:
        reason = _unusable(site, method, min_events)
        if reason is None:
            study = studies[site.name]
            statistic = statistic_of(metric, study.samples[model], study.design.units)
            if method == "auto" and statistic.size < statistic.least_size:
                reason = "too small for an unbiased value"
            elif method != "auto" and not statistic.range[0] < statistic.estimate < statistic.range[1]:
                reason = "a value at the end of the range"
            else:
                # Losses are proportions only if they are 0 or 1 at every site.
                bounds = (
                    statistic.range
                    if not sizes
                    else (min(bounds[0], statistic.range[0]), max(bounds[1], statistic.range[1]))
                )
                sizes.append(statistic.size)
        checked.append(replace(site, left_out=reason))
    used, notes = [site for site in checked if site.left_out is None], _left_out_notes(checked)
    fewest = 3 if method == "reml_riley" else 2
    if len(used) < fewest:
        raise UndefinedMetricError(
            f"{metric.name} is undefined for new sites: it needs {fewest} sites with a value of their own, and "
            f"{len(used)} of {len(sites)} have one. {' '.join(notes)}".strip()
        )
    average = _average(metric, used, bounds, settings, notes)
    i_squared = None
    if method == "auto":
        prediction = _bayesian(
            used, sizes, bounds, settings.tail, unitless=studies[used[0].name].samples[model].outcome == "binary"
        )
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


def _unusable(site: Site, method: str, min_events: int) -> str | None:
    if site.result.estimate is None:
        return "only one class" if site.events in (0, site.rows) else "no value of its own"
    if site.events is not None and min(site.events, site.rows - site.events) < min_events:
        return f"fewer than {min_events} events or non-events"
    return "no variance of its own" if method != "auto" and isinstance(site.result, Undefined) else None


def _left_out_notes(sites: Sequence[Site]) -> list[str]:
    notes = []
    for reason in dict.fromkeys(site.left_out for site in sites if site.left_out):
        group = [site for site in sites if site.left_out == reason]
        notes.append(
            f"Not averaged ({reason}): {len(group):,} of {counted(len(sites), 'site')}, with "
            f"{counted(sum(site.rows for site in group), 'row')}: {quoted(site.name for site in group)}."
        )
    return notes


def _average(
    metric: Metric, used: Sequence[Site], bounds: Limits, settings: Settings, notes: Sequence[str]
) -> Interval:
    """Each site's value is one observation, which carries its own sampling error with it."""
    values = Sample(np.array([site.result.estimate for site in used]), None, "losses", bounds=bounds)
    try:
        found = estimate(METRICS["mean"], Study((values,)), replace(settings, method="auto"))
    except UndefinedMetricError as error:
        raise UndefinedMetricError(
            f"{metric.name} is {values.y[0]:.4g} at every site, which leaves no spread to judge new sites by.",
            error.estimate,
        ) from None
    if bounds == (0, math.inf) and values.y.min() > 0:
        # A few sites hide their skewness, so the upper limit is also as far out as Cox's for a lognormal mean.
        spread, count = np.log(values.y).var(ddof=1), len(used)
        half = critical(settings.tail, count - 1) * math.sqrt(spread / count + spread**2 / (2 * count - 2))
        limits = found.low, max(found.high, from_scale(math.log(found.estimate) + half, bounds))
        low, high, margin = settings.sided(found.estimate, limits, bounds)
        found = replace(found, low=low, high=high, margin=margin)
    return replace(
        found,
        metric=metric.name,
        description=f"mean of the sites' own values; {found.description}",
        rows=sum(site.rows for site in used),
        events=None if used[0].events is None else sum(site.events or 0 for site in used),
        design_effect=None,
        effective_size=None,
        numerator=None,
        denominator=None,
        notes=tuple(notes),
    )


def _bayesian(
    used: Sequence[Site], sizes: Sequence[float], bounds: Limits, tail: float, unitless: bool
) -> between_sites.Prediction:
    results = [site.result for site in used]
    values = np.array([result.estimate for result in results])
    variances = np.array([result.se**2 if isinstance(result, Interval) else 0.0 for result in results])
    # A site with no interval, or with a single row that counts, says nothing of the variance.
    dfs = np.array(
        [
            (result.df or size - 1) if isinstance(result, Interval) else 0.0
            for result, size in zip(results, sizes, strict=True)
        ]
    )
    dfs = np.maximum(dfs, 0)
    prior_unit = 1.0
    if scale_name(bounds) == "identity" and not unitless:
        prior_unit = math.sqrt(np.mean(variances * sizes)) or float(values.std())
    return between_sites.averaged_over_spread(values, variances, dfs, np.array(sizes), bounds, prior_unit, tail)


def _by_reml(
    used: Sequence[Site], bounds: Limits, average: Interval, df: int, settings: Settings
) -> tuple[between_sites.Prediction, Interval, float]:
    results = [site.result for site in used if isinstance(site.result, Interval)]
    values = np.array([to_scale(result.estimate, bounds) for result in results])
    fit = between_sites.reml(
        values, np.array([(result.se * scale_slope(result.estimate, bounds)) ** 2 for result in results])
    )
    centre = from_scale(fit.mean, bounds)

    def limits(se: float, df: int) -> Limits:
        half = critical(settings.tail, df) * se
        return from_scale(fit.mean - half, bounds), from_scale(fit.mean + half, bounds)

    low, high, margin = settings.sided(centre, limits(fit.se, len(used) - 1), bounds)
    se, name = fit.se / scale_slope(centre, bounds), "REML with Hartung and Knapp's interval"
    average = replace(
        average, estimate=centre, low=low, high=high, margin=margin, se=se, method="reml", description=name
    )
    between = math.sqrt(fit.between_variance)
    return between_sites.Prediction(centre, limits(math.hypot(between, fit.se), df), between), average, fit.i_squared
