"""Results by period, each set against a reference period."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from testsize.evaluation.findings import CHANGE, PERIOD, Entry, Finding, Slice
from testsize.evaluation.trend import REFERENCE, Flag, Monitoring, PeriodResult
from testsize.inputs.groups import Groups
from testsize.intervals.estimation import attempt, estimate, estimate_derived
from testsize.intervals.result import Interval, Undefined
from testsize.intervals.settings import CLASSICAL_METHODS, Settings
from testsize.intervals.study import Study
from testsize.metrics import Metric
from testsize.metrics.estimands import Gap
from testsize.metrics.units import Subset
from testsize.support.arrays import Flags, Ints
from testsize.support.errors import InputError
from testsize.support.messages import Option
from testsize.support.progress import tracked
from testsize.support.wording import counted

if TYPE_CHECKING:
    from testsize.evaluation.report import Report

MOST_PERIODS = 400
_LENGTH = r"\d{4}(-\d\d(-\d\d)?|-?Q[1-4])?"


@dataclass(frozen=True)
class _Part:
    """A period or the reference: its rows, and its results for each model and metric."""

    slice: Slice
    rows: Ints
    results: dict[tuple[str, str], Entry]


def with_monitoring(report: Report, metrics: Sequence[Metric], reference: Any) -> Report:
    """The report with each period's results and changes, if its study has periods."""
    study, periods, length = report.study, report.study.period, report.columns.get("period")
    if periods is None or length is None:
        if reference is not None:
            raise InputError(
                Option("reference"),
                " is for monitoring. Give ",
                Option("time"),
                " too, with a length such as ",
                Option("period", "month"),
                ".",
            )
        return report
    if not 2 <= len(periods) <= MOST_PERIODS:
        raise InputError(
            f"Monitoring needs 2 to {MOST_PERIODS} periods, but {report.columns['time']!r} has rows in "
            f"{counted(len(periods), length)}. Choose a {'shorter' if len(periods) < 2 else 'longer'} ",
            Option("period"),
            ".",
        )
    is_reference, name = _reference(periods, reference, length)
    names, settings = list(report.models), replace(report.settings, design_effect=False)
    others = [code for code in np.argsort(periods.labels) if not is_reference[code]]
    # Bonferroni's adjustment holds however the periods share clusters and the metrics share rows.
    tests = len(others) * len(metrics) * len(names)
    method = "auto" if settings.method in CLASSICAL_METHODS else settings.method
    if settings.method not in ("auto", "jackknife", "bootstrap", *CLASSICAL_METHODS):
        method = "bootstrap"  # no affordable number of resamples gives a quantile so far out
    level = 1 - (1 - settings.confidence_level) / tests
    adjusted = replace(settings, confidence_level=level, alternative="two-sided", method=method)

    def part(label: str, rows: Ints) -> _Part:
        own = study.take(rows)
        results = {
            (model, metric.name): attempt(estimate, metric, own, settings, place)
            for place, model in enumerate(names)
            for metric in metrics
        }
        return _Part(Slice.of(own, PERIOD, label), rows, results)

    base, members = part(name, np.flatnonzero(is_reference[periods.codes])), periods.members()
    found = list(_results(base, dict.fromkeys(base.results), metrics))
    for code in tracked(others, len(others), "Periods"):
        own = part(periods.label(code), members[periods.label(code)])
        found += _results(own, _changes(study, own, base, names, metrics, adjusted), metrics)
    flags = tuple(Flag(each.model, each.period, each.metric, each.flag) for each in found if each.is_flagged)
    monitoring = Monitoring(length, name, tests, level, flags, tuple(found))
    claim = report.pooled_claim
    return replace(report, monitoring=monitoring, findings=(*report.findings, *_findings(found, claim)))


def _reference(periods: Groups, reference: Any, length: str) -> tuple[Flags, str]:
    """Which periods make up the reference, and its name."""
    labels = periods.labels
    if reference is None:
        inside = np.asarray(labels == labels.min())
    else:
        start, end = _span(reference)
        inside = np.asarray((labels.start_time >= start) & (labels.end_time <= end))
        if (cut := ~inside & (labels.end_time >= start) & (labels.start_time <= end)).any():
            raise InputError(
                Option("reference"),
                f" holds only a part of the {length} {labels[cut].min()}. Give whole {length}s, as in ",
                Option("reference", str(labels[cut].min())),
                ".",
            )
        if inside.all() or not inside.any():
            raise InputError(
                Option("reference"),
                f" holds {'all' if inside.any() else 'none'} of the rows, which run from {labels.min()} to "
                f"{labels.max()}. Give some of those {length}s, and leave some to compare with them.",
            )
    first, last = (str(each) for each in (labels[inside].min(), labels[inside].max()))
    return inside, first if first == last else f"{first.partition('/')[0]}/{last.rpartition('/')[2]}"


def _span(reference: Any) -> tuple[pd.Timestamp, pd.Timestamp]:
    """The first and last instant. Only ISO spellings are read, since any other could mean two dates."""
    given = reference if isinstance(reference, list | tuple) else [reference]
    ends = pd.Series([end.strip().upper().removesuffix(" 00:00:00") for each in given for end in str(each).split("/")])
    try:
        if 1 <= len(ends) <= 2 and ends.str.fullmatch(_LENGTH).all():
            start, end = pd.Period(ends.iloc[0]).start_time, pd.Period(ends.iloc[-1]).end_time
            if start < end:
                return start, end
    except ValueError:
        pass
    raise InputError(
        Option("reference"),
        ' must be a period such as "2024", "2024Q1", "2024-01" or "2024-01-31", or a first and a last as in '
        f'"2024-01/2024-06", not {reference!r:.60}.',
    )


def _changes(
    study: Study, own: _Part, base: _Part, names: Sequence[str], metrics: Sequence[Metric], settings: Settings
) -> dict[tuple[str, str], Entry | None]:
    """A period minus the reference, as one study, since a cluster may have rows in both."""
    both = study.take(np.concatenate([own.rows, base.rows]))
    rows = np.arange(len(own.rows)), np.arange(len(own.rows), len(both))
    subsets = Subset(rows[0]), Subset(rows[1])
    found: dict[tuple[str, str], Entry | None] = {}
    for model, sample in zip(names, both.samples, strict=True):
        sides = [sample.take(each) for each in rows]
        for metric in metrics:
            lacking = [each for each in (own, base) if not isinstance(each.results[model, metric.name], Interval)]
            found[model, metric.name] = (
                Undefined(metric.name, f"{lacking[0].slice.name} has no interval of its own.")
                if lacking
                else estimate_derived(Gap(metric, sides, subsets), both, settings)
            )
    return found


def _results(
    part: _Part, changes: dict[tuple[str, str], Entry | None], metrics: Sequence[Metric]
) -> Iterator[PeriodResult]:
    better = {metric.name: metric.better for metric in metrics}
    for (model, metric), result in part.results.items():
        change, size = changes[model, metric], part.slice
        flag = REFERENCE if change is None else _flag(change, better[metric])
        yield PeriodResult(model, size.name, metric, size.rows, size.events, size.clusters, result, change, flag)


def _flag(change: Entry, better: str | None) -> str:
    if isinstance(change, Undefined):
        return "untested"
    if change.low <= 0 <= change.high:
        return ""
    moved = "higher" if change.low > 0 else "lower"
    return moved if better is None else "better" if moved == better else "worse"


def _findings(results: Sequence[PeriodResult], claim: str) -> Iterator[Finding]:
    for each in results:
        part = Slice(PERIOD, each.rows, each.events, each.clusters, each.period)
        yield Finding(
            each.model, part, each.metric, claim, each.result, remark="The reference." * (each.change is None)
        )
        if each.change is not None:
            remark = f"Flagged as {each.flag}." * each.is_flagged
            yield Finding(each.model, replace(part, kind=CHANGE), each.metric, claim, each.change, remark=remark)
