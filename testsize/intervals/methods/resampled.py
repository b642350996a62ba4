"""The methods that resample: the default one on a bootstrap's standard error, and the percentile and BCa limits."""

import math
from dataclasses import replace

from testsize.intervals.design import Design, Spread, finite_deviations, two_way
from testsize.intervals.inference import Inference, Solution, can_refit
from testsize.intervals.methods import bootstrap, score
from testsize.support.arrays import standard_moments
from testsize.support.wording import percent


def by_standard_error(inference: Inference) -> Solution:
    statistics, whole, metric = inference.statistics, inference.design, inference.metric
    designs = [whole] if len(statistics) == 1 else [Design([units]) for units in whole.groupings]
    groupings = list(zip(statistics, designs, strict=True))
    draws = [inference.draws(*grouping) for grouping in groupings]
    errors = [bootstrap.standard_error(values, *each) for (values, _), each in zip(draws, groupings, strict=True)]
    se = math.sqrt(two_way(*(error**2 for error in errors)))
    if metric.declared and any(order is not None for order in whole.in_time):
        # Resampling blocks breaks their order, so it takes over the jackknife's allowance for drift.
        deviations = [finite_deviations(statistic) for statistic in statistics]
        se *= math.sqrt(whole.variance(deviations) / (Design(whole.groupings).variance(deviations) or 1.0))
    spread = None
    if can_refit(metric, max(units.count for units in whole.groupings)):
        spread = whole.spread(statistics)
        # For a smooth function the two agree, and the jackknife has no random error. For a median it is erratic.
        if inference.settings.method == "auto" and 0.88 * se <= spread.se <= 1.3 * se:
            return score.solve(inference, spread)
    if spread is None or not (metric.declared or spread.se > 0):
        df = min(design.df(statistic.information) for statistic, design in groupings)
        spread = Spread(se, df, standard_moments(draws[0][0])[0])
    return _with_undefined(score.solve(inference, spread, se), draws[0][1])


def by_quantiles(inference: Inference) -> Solution:
    statistic, design, settings = inference.statistic, inference.design, inference.settings
    (values, undefined), skew = inference.draws(statistic, design), None
    if settings.method == "bca":
        refit = can_refit(inference.metric, design.units.count)
        skew = design.moments(finite_deviations(statistic))[0] if refit else standard_moments(values)[0]
    quantiles = bootstrap.Quantiles(values, statistic.estimate, skew)
    name = ("percentile" if skew is None else "BCa") + " cluster" * inference.study.clustered + " bootstrap"
    limits, se = quantiles.limits(settings.tail), float(values.std(ddof=1))
    return _with_undefined(Solution(limits, se, math.inf, settings.method, name, quantiles.p_value), undefined)


def _with_undefined(solution: Solution, undefined: float) -> Solution:
    if undefined:
        share = percent(round(undefined, 3) or undefined)
        solution.notes.append(f"The metric is undefined in {share} of resamples, which are left out.")
    return replace(solution, undefined_share=undefined)
