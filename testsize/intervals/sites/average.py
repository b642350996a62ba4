"""The mean of the sites' own values, with its interval."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from testsize.inputs.outcomes import RowScores
from testsize.intervals import record
from testsize.intervals.dependence import WORST_FACTOR
from testsize.intervals.design import Design
from testsize.intervals.limits import critical, limits
from testsize.intervals.result import Interval
from testsize.intervals.settings import Settings
from testsize.intervals.sites import random_effects
from testsize.intervals.sites.result import Site
from testsize.intervals.sites.scales import from_scale
from testsize.intervals.study import Study
from testsize.intervals.summary import Summary
from testsize.metrics import Metric
from testsize.metrics.totals import Mean
from testsize.metrics.units import Units
from testsize.support.errors import UndefinedMetricError
from testsize.support.messages import Option
from testsize.support.nouns import Nouns

LEAST_SHARE = 0.8  # of the margin that the sites' own intervals imply; sites that agree by chance get no less


def average_site(
    metric: Metric,
    used: Sequence[Site],
    sites: random_effects.SiteValues,
    settings: Settings,
    notes: Sequence[str],
    nouns: Nouns,
    *,
    out_of_fold: bool = False,
) -> Interval:
    """Each site's value is one observation, which carries its own sampling error with it."""
    bounds, count = sites.bounds, len(used)
    scores = RowScores(sites.values, bounds=bounds).reweighted(sites.weights)
    mean = Mean(scores, Units(count), sites.values, bounds)
    spread = Design([Units(count)]).spread([mean])
    if out_of_fold:  # each site trained the others' models
        spread = spread._replace(se=spread.se * math.sqrt(WORST_FACTOR))
    own = [site.result for site in used if isinstance(site.result, Interval)]
    if not own:
        raise UndefinedMetricError(
            f"{metric.name} averages {mean.estimate:.4g} over {nouns.sites}, but none has an interval of its own. "
            f"Give the {nouns.sites} as ",
            Option("cluster"),
            ".",
            estimate=mean.estimate,
        )
    summary = Summary(mean.estimate, spread.se, spread.df, bounds, spread.skewness, spread.kurtosis, spread.units)
    low, high, steps = limits(summary, settings.tail)
    own_sides = np.median([(each.estimate - each.low, each.high - each.estimate) for each in own], axis=0)
    below, above = LEAST_SHARE * own_sides / math.sqrt(count)
    if mean.estimate - below < low or mean.estimate + above > high:
        steps |= {"own_intervals"}
    low, high = max(min(low, mean.estimate - below), bounds[0]), min(max(high, mean.estimate + above), bounds[1])
    if bounds == (0, math.inf) and sites.values.min() > 0:
        # A few sites hide their skewness, so the upper limit is also as far out as Cox's for a lognormal mean.
        variance = np.log(sites.values).var(ddof=1)
        half = critical(settings.tail, count - 1) * math.sqrt(variance / count + variance**2 / (2 * count - 2))
        if (lognormal := from_scale(math.log(mean.estimate) + half, bounds)) > high:
            high, steps = lognormal, steps | {"lognormal"}
    low, high, margin = settings.sided(mean.estimate, (float(low), float(high)), bounds)
    return Interval(
        metric=metric.name,
        estimate=mean.estimate,
        low=low,
        high=high,
        margin=margin,
        se=spread.se,
        confidence_level=settings.confidence_level,
        alternative=settings.alternative,
        method="jackknife",
        description=f"mean of the values at each {nouns.site}, with {nouns.sites} as the units",
        df=spread.df,
        rows=sum(site.rows for site in used),
        events=None if used[0].events is None else sum(site.events or 0 for site in used),
        clusters=count,
        design_effect=None,
        effective_size=None,
        se_rows=math.nan,
        threshold=own[0].threshold,
        notes=tuple(notes),
        steps=record.in_order([*steps, "average_site", *sites.steps, *["dependent_sites"] * out_of_fold]),
        fold_factor=WORST_FACTOR if out_of_fold else None,
        study=Study((scores,), nouns=Nouns(cluster=nouns.site)),
    )
