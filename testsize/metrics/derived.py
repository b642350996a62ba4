"""Statistics made from other statistics."""

from dataclasses import replace

from testsize.metrics.catalogue import Metric
from testsize.metrics.sample import Sample, Units
from testsize.metrics.statistic import Combined, Statistic
from testsize.metrics.totals import Rate


def statistic_of(metric: Metric, sample: Sample, units: Units) -> Statistic:
    """A metric on a sample, at the sample's stated prevalence if it has one."""
    build = metric.build[sample.outcome]
    statistic = build(sample, units)
    if sample.prevalence is None or (metric.needs == "calls" and metric.declared):
        return statistic
    # The weights hold the prevalence at its stated value, so the part of a cluster's pull that acts through the
    # prevalence is no source of error, and is taken out.
    observed, nudge = Rate(sample, units, sample.y), 1e-4
    nudged = replace(sample, weight=sample.weights * (1 + nudge * sample.y))
    slope = (build(nudged, units).estimate - statistic.estimate) / (
        Rate(nudged, units, sample.y).estimate - observed.estimate
    )
    fixed = Combined(
        [statistic, observed],
        lambda value, share: value - slope * (share - observed.estimate),
        statistic.range,
        by_parts=False,
    )
    fixed.biased_up = statistic.biased_up
    return fixed


def difference(first: Statistic, second: Statistic, *, by_parts: bool, names: tuple[str, ...] = ()) -> Combined:
    """The first minus the second, on the same units."""
    limits = first.range[0] - second.range[1], first.range[1] - second.range[0]
    return Combined([first, second], lambda a, b: a - b, limits, by_parts=by_parts, names=names)
