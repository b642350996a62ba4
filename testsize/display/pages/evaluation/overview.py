"""A report's sections in order, with the overall results and the comparisons."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from statistics import median
from typing import Any

from testsize.display.document import Block, Document, Heading, Notes, Paragraph, Table, filled_table
from testsize.display.pages.evaluation import leaderboard
from testsize.display.pages.evaluation.entries import by_part, metric_label, notes_of
from testsize.display.pages.evaluation.gate import gate_blocks, verdict_sentence
from testsize.display.pages.evaluation.monitoring import monitoring_blocks, monitoring_summary
from testsize.display.pages.evaluation.paragraph import methods
from testsize.display.pages.evaluation.parts import site_blocks, subgroup_blocks
from testsize.display.pages.evaluation.plots import curve_figures, forest_figures
from testsize.display.pages.evaluation.thresholds import curve_tables, threshold_tables
from testsize.display.pages.evaluation.time_to_event import at_horizon, follow_up_blocks
from testsize.display.phrases import cell, estimate_text, limits_text, p_text, size_text, title_of, verdict_text
from testsize.evaluation.curves import Curves
from testsize.evaluation.findings import ModelResults
from testsize.evaluation.report import Report
from testsize.intervals.result import Comparison, Interval, Undefined
from testsize.intervals.sites.result import NewSite
from testsize.support.results import Result
from testsize.support.wording import capitalised, counted, percent, rounded


def describe(result: Result) -> Document:
    if isinstance(result, Curves):
        return Document("Curves", list(curve_tables(result)))
    assert isinstance(result, Report)
    headline, *rest = _blocks(result)
    assert isinstance(headline, Paragraph)
    title = "Cross-validation" if result.scored and result.scored.folded else "Test-set evaluation"
    headline = replace(headline, text=verdict_sentence(result) + headline.text)
    return Document(title, [headline, *gate_blocks(result), *monitoring_summary(result), *rest])


def _blocks(report: Report) -> Iterator[Block]:
    main, forests = report.main_metric, forest_figures(report)
    found = report.metrics[main]
    kind = "prediction interval" if isinstance(found, NewSite) else "CI"
    size = size_text(report.rows, report.events, report.clusters) + (
        f" at {counted(len(report.sites), 'site')}" if report.sites else ""
    )
    if board := leaderboard.shown(report):
        yield leaderboard.lead(report, board)
    elif isinstance(found, Undefined):
        yield Paragraph(f"{capitalised(size)}.", lead=True)
    else:
        limits = f"{percent(report.confidence_level)} {kind} {limits_text(found)}"
        title = "cross-validated " * bool(report.scored and report.scored.folded) + title_of(main)
        yield Paragraph(
            f"The {title} of {next(iter(report.models))!r}{at_horizon(report)} was {estimate_text(found)} "
            f"({limits}) in {size}.",
            lead=True,
        )
    comparisons = report.comparisons if report.baseline_matters or not board else {}
    for name, differences in () if board else comparisons.items():
        if isinstance(gap := differences[main], Comparison):
            sites = " at these sites" if report.sites else ""
            verdict = verdict_text(gap) and f": {verdict_text(gap)}"
            yield Paragraph(f"The difference{sites}, {name!r} minus {report.baseline!r}, was {cell(gap)}{verdict}.")
    yield Paragraph(str(report.scored))
    statement = next(iter(report.statements.values())) if board else report.statements[report.claim]
    yield Paragraph(f"The intervals are about {statement}. {_cost_of_ignoring(report)}".strip())
    if report.warnings:
        yield Notes(report.warnings, warning=True)
    yield from leaderboard.blocks(report, board) if board else ()
    for name, results in () if board else report.models.items():
        yield Heading(f"Results for {name!r}")
        yield _overall(report, results)
        if notes := notes_of(results.metrics, report.study.notes):
            yield Notes(notes)
        yield from threshold_tables(report, name)
        if results.classes:
            yield by_part("Class", results.classes, list(results.classes[0].metrics), "Each class against the rest.")
    if report.notes:
        yield Notes(report.notes)
    yield from curve_figures(report).values()
    yield from follow_up_blocks(report)
    if comparisons:
        yield Heading("Comparison")
        yield from _comparisons(report)
    if board and len(report.models) > leaderboard.MOST_IN_FULL:
        yield from leaderboard.parts_in_brief(report, board)
        forests = {}
    if "sites" in forests:
        yield Heading("Sites")
        yield from site_blocks(report)
        yield forests.pop("sites")
    if "subgroups" in forests:
        yield Heading("Subgroups")
        yield from subgroup_blocks(report)
        yield from forests.values()
    yield from monitoring_blocks(report)
    if not board and (movers := report.first.influential):
        margin = report.first.pooled[main].margin / 5
        rows = [
            [each.cluster, f"{each.rows:,}", rounded(each.without, margin), _signed(each.change, margin)]
            for each in movers
        ]
        yield Heading("Influential clusters")
        yield Table(
            ["Cluster", "Rows", "Without it", "Change"], rows, f"The clusters that move the {title_of(main)} most."
        )
    yield Heading("Methods")
    yield Paragraph(methods(report))


def _signed(value: float, margin: float) -> str:
    text = rounded(value, margin)
    return text if text.startswith("-") else f"+{text}"


def _narrowing(found: Any) -> float | None:
    """How much narrower the interval would be with rows as the unit."""
    if not isinstance(found, Interval) or found.margin_with_rows is None or not found.margin:
        return None
    return 1 - found.margin_with_rows / found.margin


def _cost_of_ignoring(report: Report) -> str:
    shares = [share for share in map(_narrowing, report.metrics.values()) if share is not None]
    if not shares:
        return ""
    if median(shares) < 0.02:
        return "With rows as the unit they would typically have been no narrower."
    return f"With rows as the unit they would wrongly have been about {median(shares):.0%} narrower."


def _overall(report: Report, results: ModelResults) -> Table:
    rows = []
    for name, found in results.metrics.items():
        share, counts = _narrowing(found), ""
        if isinstance(found, Interval) and found.denominator is not None:
            counts = f"{found.numerator:,} of {found.denominator:,}"
        if isinstance(found, Undefined):
            values = ["undefined" if found.estimate is None else f"{found.estimate:.3g}", "see note"]
        else:
            values = [estimate_text(found), limits_text(found)]
        naive = "" if share is None else f"{abs(share):.0%} {'narrower' if share >= 0 else 'wider'}"
        rows.append([metric_label(report, name), *values, counts, naive])
    caption = [f"Performance{at_horizon(report)} on {size_text(report.rows, report.events, report.clusters)}."]
    cuts = [cut for found in results.pooled.values() if (cut := getattr(found, "threshold", None)) is not None]
    if (threshold := next(iter(cuts), report.threshold)) is not None:
        caption.append(f"Rows are called positive from {threshold:g}.")
    caption += ["The last column is the interval's width if clusters were ignored."] * any(row[-1] for row in rows)
    caption += ["* Not prespecified."] * any(row[0].endswith("*") for row in rows)
    level = f"{percent(report.confidence_level)} {'PI' if report.claim == 'new_site' else 'CI'}"
    return filled_table(["Metric", "Estimate", level, "Count", "Rows as unit"], rows, " ".join(caption))


def _comparisons(report: Report) -> Iterator[Block]:
    for name, differences in report.comparisons.items():
        rows = []
        for metric, found in differences.items():
            rows.append([metric_label(report, metric), cell(found), *_tests(found)])
        columns = ["Metric", f"Difference ({percent(report.confidence_level)} CI)", "p", "Holm's p"]
        columns += ["Non-inferiority p", "Holm's non-inferiority p", "Verdict"]
        sites = ", at these sites" if report.sites else ""
        yield filled_table(columns, rows, f"{name!r} minus {report.baseline!r}, on the same rows{sites}.")
        if reasons := [found.reason for found in differences.values() if isinstance(found, Undefined)]:
            yield Notes(reasons)


def _tests(found: Comparison | Undefined) -> list[str]:
    """The p-values for no difference, those for non-inferiority, and the verdict."""
    if isinstance(found, Undefined):
        return [""] * 5
    p_values = ["" if p_value is None else p_text(p_value) for p_value in (found.p_value, found.p_adjusted)]
    if found.noninferiority is None:
        return [*p_values, "", "", verdict_text(found)]
    return ["", "", *p_values, verdict_text(found)]
