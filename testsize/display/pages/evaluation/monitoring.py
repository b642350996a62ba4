"""A report's section on change over time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from testsize.display.document import Block, Figure, Notes, Paragraph, filled_table
from testsize.display.figures.trend import trend
from testsize.display.pages.evaluation.notes import Shown
from testsize.display.phrases import cell, column_title, count_text, title_of
from testsize.evaluation.report import Report
from testsize.evaluation.trend import REFERENCE, Monitoring, PeriodResult
from testsize.intervals.result import Interval
from testsize.support.messages import Message, Option
from testsize.support.wording import capitalised, counted, listed, percent

MOST_SERIES = 4  # that get a table and a figure
MOST_PERIOD_ROWS, MOST_IN_SUMMARY = 40, 5


def _shown(report: Report, found: Monitoring) -> list[tuple[str, str]]:
    """Two models' main metric, or the first's of more, and then the models and metrics that were flagged most."""
    flagged = Counter((each.model, each.metric) for each in found.flags)
    mains = [(model, report.main_metric) for model in list(report.models)[: 2 if len(report.models) == 2 else 1]]
    return list(dict.fromkeys([*mains, *(pair for pair, _ in flagged.most_common())]))[:MOST_SERIES]


def latest_periods(report: Report, models: Sequence[str]) -> list[list[Shown]]:
    """For the summary, the main metric in the reference and the latest periods: a row of these models'."""
    if (found := report.monitoring) is None:
        return []
    series = [_latest(found.series(model, report.main_metric), MOST_IN_SUMMARY) for model in models]
    return [[Shown(each.result, each.model, _period_title(each)) for each in row] for row in zip(*series, strict=True)]


def _latest(series: Sequence[PeriodResult], most: int) -> list[PeriodResult]:
    return [series[0], *series[1:][1 - most :]]


def _period_title(each: PeriodResult) -> str:
    return each.period + " (reference)" * (each.flag == REFERENCE)


def monitoring_summary(report: Report) -> Iterator[Block]:
    if (found := report.monitoring) is None:
        return
    tested = {each.period for each in found.results if isinstance(each.change, Interval)}
    if found.flags:
        text = f"Against the reference, {found.reference}, {_what_changed(found, len(report.models) > 1)}."
        yield Notes([text], warning=True)
    elif tested:
        watched = f"any of {len(report.metrics)} metrics" if len(report.metrics) > 1 else title_of(report.main_metric)
        yield Paragraph(
            f"No change in {watched} from the reference, {found.reference}, is flagged in "
            f"{counted(len(tested), found.period)}. The limits in the full report show what could have been missed."
        )
    else:
        text = Message(
            f"No {found.period} could be compared with {found.reference}. Choose a longer ",
            Option("period"),
            " or ",
            Option("reference"),
            ".",
        )
        yield Notes([text], warning=True)
    if tested and (untested := sum(each.flag == "untested" for each in found.results)):
        yield Paragraph(
            f"Of the changes, {untested:,} could not be tested, for want of an interval in the period or the reference."
        )


def _what_changed(found: Monitoring, several: bool) -> str:
    """Results that changed alike in the same periods share a clause."""
    periods: dict[tuple[str, str], list[str]] = {}
    for each in found.flags:
        name = title_of(each.metric) + f" of {each.model!r}" * several
        periods.setdefault((name, each.change), []).append(each.period)
    alike: dict[str, list[str]] = {}
    for (name, change), when in periods.items():
        alike.setdefault(f"{change} in {listed(when, most=3)}", []).append(name)
    clauses = [
        f"the {listed(names, most=8)} {'was' if len(names) == 1 else 'were'} {how}"
        for how, names in list(alike.items())[:MOST_SERIES]
    ]
    rest = dict.fromkeys(name for names in list(alike.values())[MOST_SERIES:] for name in names)
    return "; ".join([*clauses, *[f"and the {listed(rest, most=8)} changed too"] * bool(rest)])


def trend_figures(report: Report) -> dict[str, Figure]:
    if (found := report.monitoring) is None:
        return {}
    return {
        f"trend of {metric}" + f" for {model}" * (len(report.models) > 1) if place else "trend": figure
        for place, (model, metric) in enumerate(_shown(report, found))
        for figure in _trend(report, found, model, metric)
    }


def _trend(report: Report, found: Monitoring, model: str, metric: str) -> Iterator[Figure]:
    """Nothing, if no period after the reference has an estimate."""
    title, series = capitalised(title_of(metric)), found.series(model, metric)
    if any(each.result.estimate is not None for each in series[1:]):
        yield Figure(
            partial(trend, series, title),
            f"{title} of {model!r} by {found.period}, with {percent(report.confidence_level)} intervals. The band is "
            "the reference's. Flags rest on the adjusted change, not on overlap.",
        )


def monitoring_blocks(report: Report) -> Iterator[Block]:
    if (found := report.monitoring) is None:
        return
    for model, metric in _shown(report, found):
        series, title = found.series(model, metric), capitalised(title_of(metric))
        caption = f"{title} of {model!r} by {found.period}."
        if len(series) > MOST_PERIOD_ROWS:
            series = _latest(series, MOST_PERIOD_ROWS)
            caption += " These are the reference and the latest; the CSV and JSON forms hold all."
        clustered = any(each.clusters < each.rows for each in series)
        rows = [
            [
                each.period,
                f"{each.rows:,}",
                count_text(each.clusters if clustered else None),
                cell(each.result),
                "" if each.change is None else cell(each.change),
                each.flag,
            ]
            for each in series
        ]
        columns = [capitalised(found.period), "Rows", column_title(report.nouns.cluster), title, "Change", "Flag"]
        yield from _trend(report, found, model, metric)
        yield filled_table(columns, rows, caption)
    notes = [
        f"The limits of all {counted(found.tests, 'change')} hold together at {percent(report.confidence_level)}, so "
        f"if nothing changed, the chance of any flag is at most {percent(1 - report.confidence_level)}."
    ]
    if len(report.metrics) > 1:
        notes.append(
            f"Each of the {len(report.metrics)} metrics is watched, and the CSV and JSON forms hold them all. "
            "Naming fewer in metrics finds smaller changes."
        )
    yield Notes(notes)


def monitoring_methods(report: Report) -> list[str]:
    if (found := report.monitoring) is None:
        return []
    return [
        f"Each {found.period} of {report.columns['time']!r} was compared with the reference period, {found.reference}, "
        f"and flagged if the interval for its change left out zero, with Bonferroni's adjustment for "
        f"{counted(found.tests, 'comparison')}."
    ]
