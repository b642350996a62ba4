"""A report's section on change over time."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from testsize.display.document import Block, Figure, Heading, Notes, Paragraph, filled_table
from testsize.display.figures.trend import trend
from testsize.display.phrases import cell, count_text, title_of
from testsize.evaluation.report import Report
from testsize.evaluation.trend import Monitoring
from testsize.intervals.result import Interval
from testsize.support.messages import Message, Option
from testsize.support.wording import capitalised, counted, listed, percent

MOST_SERIES = 4  # that get a table and a figure
MOST_PERIOD_ROWS = 40


def _shown(report: Report, found: Monitoring) -> list[tuple[str, str]]:
    """The first model's main metric, then the models and metrics that were flagged most."""
    flagged = [(each.model, each.metric) for each in found.flags]
    first = next(iter(report.models)), report.main_metric
    return list(dict.fromkeys([first, *sorted(flagged, key=lambda pair: -flagged.count(pair))]))[:MOST_SERIES]


def monitoring_summary(report: Report) -> Iterator[Block]:
    if (found := report.monitoring) is None:
        return
    tested = {each.period for each in found.results if isinstance(each.change, Interval)}
    if found.flags:
        text = f"Against the reference, {found.reference}, {_what_changed(found, len(report.models) > 1)}."
        yield Notes([text], warning=True)
    elif tested:
        yield Paragraph(
            f"No change from the reference, {found.reference}, is flagged in {counted(len(tested), found.period)}. "
            "The limits under Monitoring show how large a change could have been missed."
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
    figures = {}
    for place, (model, metric) in enumerate(_shown(report, found)):
        title = capitalised(title_of(metric))
        caption = (
            f"{title} of {model!r} by {found.period}, with {percent(report.confidence_level)} intervals. The band is "
            "the reference's. Flags rest on the adjusted change, not on overlap."
        )
        name = "trend" if place == 0 else f"trend of {metric}" + f" for {model}" * (len(report.models) > 1)
        figures[name] = Figure(partial(trend, found.series(model, metric), title), caption)
    return figures


def monitoring_blocks(report: Report) -> Iterator[Block]:
    if (found := report.monitoring) is None:
        return
    yield Heading("Monitoring")
    for (model, metric), figure in zip(_shown(report, found), trend_figures(report).values(), strict=True):
        series, caption = (
            found.series(model, metric),
            f"{capitalised(title_of(metric))} of {model!r} by {found.period}.",
        )
        if len(series) > MOST_PERIOD_ROWS:
            series = [series[0], *series[1 - MOST_PERIOD_ROWS :]]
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
        columns = [capitalised(found.period), "Rows", "Clusters", capitalised(title_of(metric)), "Change", "Flag"]
        yield figure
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
    if untested := sum(each.flag == "untested" for each in found.results):
        notes.append(
            f"Of the changes, {untested:,} could not be tested, for want of an interval in the period or the reference."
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
