"""What counts for how much: sampling weights, the unit of the estimate, and a stated prevalence."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from testsize.inputs import options
from testsize.inputs.groups import Groups
from testsize.inputs.outcomes import Binary, TimeToEvent
from testsize.intervals.study import Study
from testsize.support.arrays import Floats
from testsize.support.errors import InputError
from testsize.support.messages import Option
from testsize.support.wording import counted, listed

UNITS = ("row", "cluster", "cluster_mean", "per_cluster")
RAREST = 1e-9  # a class that is rarer still is lost to rounding in weighted sums
MEAN_DIGITS = 12  # means that are equal on paper must tie, whatever order their rows were added in


def reweighted(study: Study, weight: Floats | None, unit: str, prevalence: float | None) -> Study:
    if weight is not None:
        weight = weight / weight.max()
    if unit != "row":
        if (cluster := study.cluster) is None:
            raise InputError(
                Option("unit", unit),
                " needs clusters. Give ",
                Option("cluster"),
                ", or leave out ",
                Option("unit"),
                ".",
            )
        sizes = np.bincount(cluster.codes)
        if unit == "cluster":
            weight = (1.0 if weight is None else weight) / sizes[cluster.codes]
        elif unit == "per_cluster":
            study = _scored_within(study, cluster, prevalence)
        else:
            study = _averaged(study, cluster, weight)
            weight = None if weight is None else _means(cluster, None, weight)
    if prevalence is not None:
        prevalence = options.number("prevalence", prevalence, 0, 1)
        options.number("prevalence", prevalence, RAREST, 1 - RAREST, closed=True)
        if isinstance(study.samples[0], TimeToEvent):
            raise InputError(
                Option("prevalence"),
                " has no form for a time to an event. For a case-cohort study, give ",
                Option("sample_weight"),
                ".",
            )
        if not isinstance(study.samples[0], Binary) or study.samples[0].events in (0, len(study)):
            raise InputError(
                Option("prevalence"), " needs a built-in metric and a binary outcome with both classes. Leave it out."
            )
    return replace(study, unit=unit, samples=tuple(sample.reweighted(weight, prevalence) for sample in study.samples))


def _scored_within(study: Study, cluster: Groups, prevalence: float | None) -> Study:
    first = study.samples[0]
    others = {
        ("prevalence",): prevalence,
        ("crossed", "time"): study.crossed,
        ("follow_up",): first.follow_up,
        ("at_sensitivity", "at_specificity"): getattr(first, "operating_point", None),
    }
    for names, given in others.items():
        if given is not None:
            raise InputError(
                Option("unit", "per_cluster"),
                " scores each cluster alone, and ",
                listed(map(Option, names), last="or"),
                " needs the rows of all. Leave that out, or pool the rows with ",
                Option("unit", "cluster"),
                ".",
            )
    noun = study.nouns.cluster
    samples = tuple(replace(sample, within=cluster.codes, within_noun=noun) for sample in study.samples)
    return replace(
        study, samples=samples, notes=(*study.notes, f"Each estimate is the mean of each {noun}'s own value.")
    )


def _means(cluster: Groups, weight: Floats | None, values: Any) -> Floats:
    if values.ndim == 2:
        return np.column_stack([_means(cluster, weight, column) for column in values.T])
    totals = np.bincount(cluster.codes, values if weight is None else values * weight)
    means = totals / np.bincount(cluster.codes, weight)
    scale = 10.0 ** (MEAN_DIGITS - np.ceil(np.log10(np.maximum(abs(means), 1e-290))))
    return np.asarray(np.rint(means * scale) / scale)


def _averaged(study: Study, cluster: Groups, weight: Floats | None) -> Study:
    """One row for each cluster, with its mean prediction."""
    first, rows = study.samples[0], cluster.one_row_each()
    fixed = {f"the subgroup {name!r}": groups.codes for name, groups in study.subgroups.items()}
    if study.crossed is not None:
        fixed["the crossed grouping"] = study.crossed.codes
    if study.period is not None:
        fixed["the period"] = study.period.codes
    if first.has_outcome:
        fixed["the outcome"] = first.outcome_by_row
    for name, values in fixed.items():
        if mixed := len(cluster.mixed(values)):
            raise InputError(
                Option("unit", "cluster_mean"),
                f" needs {name} to belong to the cluster, but it varies within {counted(mixed, 'cluster')}. Use ",
                Option("unit", "cluster"),
                " to weight clusters equally.",
            )
    samples = tuple(sample.averaged(partial(_means, cluster, weight), rows) for sample in study.samples)
    subgroups = {name: groups.take(rows) for name, groups in study.subgroups.items()}
    taken, study = study.take(rows), replace(study, period=study.period and study.period.take(rows))
    return replace(
        study, samples=samples, cluster=taken.cluster, crossed=taken.crossed, site=taken.site, subgroups=subgroups
    )
