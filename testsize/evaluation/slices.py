"""One model's findings: overall, and by site, subgroup and class."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from testsize.evaluation.findings import CLASS, SITE, SUBGROUP, Entry, Finding, Influence, Slice
from testsize.inputs.outcomes import Multiclass
from testsize.intervals.estimation import attempt, estimate, estimate_derived
from testsize.intervals.inference import can_refit
from testsize.intervals.limits import critical
from testsize.intervals.result import Interval, Undefined
from testsize.intervals.settings import CLASSICAL_METHODS, Settings
from testsize.intervals.sites.pooling import own_results, predict_new_site
from testsize.intervals.sites.result import NewSite
from testsize.intervals.study import Study
from testsize.metrics import METRICS, Metric
from testsize.metrics.estimands import Gap, statistic_of
from testsize.metrics.units import Subset
from testsize.support.errors import InputError, UndefinedMetricError
from testsize.support.messages import Option
from testsize.support.parallel import run_threads, thread_count
from testsize.support.progress import tracked

MOST_SUBGROUPS = 200
MOST_INFLUENTIAL = 5
ROUGH_DF = 5
SUBGROUP_MARGIN = 0.1  # for a metric without units; for one with units, this many times two row SDs
THREADS_FROM = 200_000  # rows; with fewer, most of a subgroup's time is Python's own
MOST_ROWS_AT_ONCE = 16_000_000  # each thread works on a copy of the rest, at about 100 bytes a row
CLASS_METRICS = [METRICS[name] for name in ("ppv", "sensitivity", "f1", "auc")]


@dataclass(frozen=True)
class ModelOnStudy:
    """One of a study's models, and what to find out about it."""

    name: str
    place: int  # among the study's samples
    study: Study
    metrics: Sequence[Metric]  # the main one first
    settings: Settings
    claim: str  # that results over all the rows support

    def finding(self, part: Slice, metric: Metric, result: Any, **more: Any) -> Finding:
        return Finding(self.name, part, metric.name, more.pop("claim", self.claim), result, **more)


def overall(model: ModelOnStudy) -> Iterator[Finding]:
    whole = Slice.of(model.study)
    for metric in tracked(model.metrics, len(model.metrics), "Metrics"):
        yield model.finding(whole, metric, attempt(estimate, metric, model.study, model.settings, model.place))


def by_sites(model: ModelOnStudy, studies: Mapping[str, Study]) -> Iterator[Finding]:
    """The two claims that follow from the sites' own results, and those results."""
    whole, metrics, settings = Slice.of(model.study), model.metrics, model.settings
    own = [own_results(metric, studies, settings, model.place) for metric in tracked(metrics, len(metrics), "Sites")]
    predicted = [
        attempt(predict_new_site, metric, studies, sites, settings, model=model.place)
        for metric, sites in zip(metrics, own, strict=True)
    ]
    for metric, found in zip(metrics, predicted, strict=True):
        yield model.finding(whole, metric, found.average if isinstance(found, NewSite) else found, claim="average_site")
    for metric, found in zip(metrics, predicted, strict=True):
        yield model.finding(whole, metric, found, claim="new_site")
    for place, (name, study) in enumerate(studies.items()):
        site = Slice.of(study, SITE, name)
        for metric, sites, found in zip(metrics, own, predicted, strict=True):
            left_out = found.sites[place].left_out if isinstance(found, NewSite) else None
            yield model.finding(site, metric, sites[place].result, left_out=left_out)


def check_subgroups(study: Study) -> None:
    for column, groups in study.subgroups.items():
        if not 2 <= len(groups) <= MOST_SUBGROUPS:
            raise InputError(
                Option("by"),
                f" needs 2 to {MOST_SUBGROUPS} groups, but {column!r} has {len(groups):,}. Put a measurement into "
                "bands first, or name another column.",
            )


def subgroup_target(overall: Entry, metric: Metric) -> float | None:
    """The margin above which a subgroup counts as too small."""
    if not isinstance(overall, Interval):
        return None
    unitless = overall.events is not None or overall.denominator is not None or math.isfinite(metric.range[1])
    return SUBGROUP_MARGIN * (1 if unitless else 2 * overall.se_rows * math.sqrt(overall.rows))


def by_subgroups(
    model: ModelOnStudy, column: str, *, simultaneous: bool, overall: Entry, target: float | None
) -> Iterator[Finding]:
    """Each group's results, and its gaps to the other rows. `overall` and `target` are for the main metric."""
    study, settings, members = model.study, model.settings, model.study.subgroups[column].members()

    def adjusted(count: int) -> Settings:  # Bonferroni's adjustment holds however the groups share clusters
        level = 1 - (1 - settings.confidence_level) / (count if simultaneous else 1)
        return replace(settings, confidence_level=level, design_effect=False)

    own_settings, gap_settings = adjusted(len(members)), adjusted(1 if len(members) == 2 else len(members))
    if settings.method in CLASSICAL_METHODS:
        gap_settings = replace(gap_settings, method="auto")

    def findings_of(name: str) -> list[Finding]:
        rows = members[name]
        group, rest = study.take(rows), np.delete(np.arange(len(study)), rows)
        part, subsets = Slice.of(group, SUBGROUP, name, column), (Subset(rows), Subset(rest))
        sides = group.samples[model.place], study.samples[model.place].take(rest)
        results = [attempt(estimate, metric, group, own_settings, model.place) for metric in model.metrics]
        more, pairs = _more_needed(part, results[0], overall, target), list(zip(model.metrics, results, strict=True))
        found = [model.finding(part, metric, own, more_clusters=more) for metric, own in pairs]
        for metric, own in pairs:
            gap: Entry = Undefined(metric.name, "The group has no interval of its own.")
            if isinstance(own, Interval):
                gap = estimate_derived(Gap(metric, sides, subsets), study, gap_settings)
            found.append(model.finding(part, metric, gap, minus_rest=True))
        return found

    return chain.from_iterable(run_threads(findings_of, list(members), _threads(model), "Subgroups"))


def _threads(model: ModelOnStudy) -> int:
    """A bootstrap has threads of its own, and a user's metric may not bear any."""
    rows, settings = len(model.study), model.settings
    if rows < THREADS_FROM or settings.method != "auto" or not all(metric.declared for metric in model.metrics):
        return 1
    return min(thread_count(settings.n_jobs), max(MOST_ROWS_AT_ONCE // rows, 1))


def _more_needed(part: Slice, own: Entry, overall: Entry, target: float | None) -> int:
    """Project the group's own margin to more units; or the whole study's, where its own is too rough."""
    if target is None or (isinstance(own, Interval) and own.margin <= target):
        return 0
    known = own if isinstance(own, Interval) and (own.df or math.inf) >= ROUGH_DF else overall
    if not isinstance(known, Interval) or known.margin > 1e6 * target:
        return 1
    tail, effective = (1 - known.confidence_level) / 2, (known.df or math.inf) + 1
    growth = (known.margin / target) ** 2
    for _ in range(8):  # more units also bring a smaller t value
        shrunk = critical(tail, max(effective * growth - 1, 1)) / critical(tail, effective - 1)
        growth = math.sqrt(growth * (known.margin * shrunk / target) ** 2)
    return max(math.ceil(known.clusters * growth) - part.clusters, 1)


def by_classes(model: ModelOnStudy) -> Iterator[Finding]:
    """Each class against the rest, if there are several."""
    study, sample = model.study, model.study.samples[model.place]
    if not isinstance(sample, Multiclass):
        return
    settings = replace(model.settings, design_effect=False)
    for code, label in tracked(enumerate(sample.classes), len(sample.classes), "Classes"):
        single = study.with_samples(sample.against_rest(code))
        rows = single.samples[0].y
        part = Slice(CLASS, int(rows.sum()), None, int(np.count_nonzero(study.design.units.sums(rows))), str(label))
        for metric in CLASS_METRICS:
            if sample.lacks(metric.needs) is None:
                yield model.finding(part, metric, attempt(estimate, metric, single, settings))


def influential(metric: Metric, study: Study, model: int) -> tuple[Influence, ...]:
    """The clusters whose removal moves the metric most."""
    units = study.design.units
    folds = study.samples[model].folds
    if not study.clustered or not can_refit(metric, units.count) or (folds and folds.repeats):
        return ()
    try:
        statistic = statistic_of(metric, study.samples[model], units)
    except UndefinedMetricError:
        return ()
    deviations = np.where(np.isfinite(statistic.deviations), statistic.deviations, 0)
    largest = np.argsort(-abs(deviations))[: 4 * MOST_INFLUENTIAL]
    found = [
        Influence(
            study.unit_label(unit), int(units.sizes[unit]), statistic.estimate - deviations[unit], -deviations[unit]
        )
        for unit in largest
        if abs(deviations[unit]) > 1e-13
    ]
    return tuple(sorted(found, key=lambda each: (-round(abs(each.change), 12), each.cluster))[:MOST_INFLUENTIAL])
