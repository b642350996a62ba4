"""Every metric of each model, and the differences between models."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from testsize.display.document import Block, Table, filled_table, remarks
from testsize.display.pages.evaluation.entries import (
    about_metrics,
    at_horizon,
    at_these_sites,
    headline_level,
    level_of,
    metric_label,
    size_of,
)
from testsize.display.pages.evaluation.notes import Shown, notes_on, notes_on_differences
from testsize.display.pages.evaluation.thresholds import threshold_tables
from testsize.display.phrases import cell, counts_text, estimate_text, limits_text, p_text, title_of, verdict_text
from testsize.evaluation.report import Report
from testsize.intervals.result import Comparison, Interval, Undefined
from testsize.support.wording import capitalised, rounded


def model_blocks(report: Report, model: str) -> Iterator[Block]:
    metrics, rows = report.models[model].metrics, []
    for name, found in metrics.items():
        if isinstance(found, Undefined):
            values = ["undefined" if found.estimate is None else f"{found.estimate:.3g}", "see note"]
        else:
            values = [estimate_text(found), limits_text(found)]
        rows.append([metric_label(report, name), *values, counts_text(found), limits_with_rows(found)])
    ignoring = f"Ignoring {report.nouns.clusters}"
    caption = f"Performance{at_horizon(report)} on {size_of(report)}.{about_metrics(report, metrics)}"
    caption += " The last column takes rows to be independent. Do not report it." * any(row[-1] for row in rows)
    yield filled_table(["Metric", "Estimate", capitalised(headline_level(report)), "Count", ignoring], rows, caption)
    yield from remarks(notes_on(report, map(Shown, metrics.values())))
    yield from threshold_tables(report, model)


def limits_with_rows(found: Any) -> str:
    """The limits that taking rows to be independent would give, to the digits of the right ones; or nothing."""
    if not isinstance(found, Interval) or found.rows_as_unit is None:
        return ""
    return limits_text(replace(found, low=found.rows_as_unit[0], high=found.rows_as_unit[1]))


def comparison_blocks(report: Report) -> Iterator[Block]:
    columns = ["Metric", f"Difference ({level_of(report)})", "p", "Holm's p"]
    columns += ["Non-inferiority p", "Holm's non-inferiority p", "Verdict"]
    for model, differences in report.comparisons.items():
        rows = [[metric_label(report, name), cell(found), *_tests(found)] for name, found in differences.items()]
        caption = f"{model!r} minus {report.baseline!r}, on the same rows{at_these_sites(report)}."
        yield filled_table(columns, rows, caption)
        yield from remarks(notes_on_differences(report, map(Shown, differences.values())))


def _tests(found: Comparison | Undefined) -> list[str]:
    """The p-values for no difference, those for non-inferiority, and the verdict."""
    if isinstance(found, Undefined):
        return [""] * 5
    p_values = ["" if p_value is None else p_text(p_value) for p_value in (found.p_value, found.p_adjusted)]
    if found.noninferiority is None:
        return [*p_values, "", "", verdict_text(found)]
    return ["", "", *p_values, verdict_text(found)]


def influence_blocks(report: Report) -> Iterator[Block]:
    title, nouns = title_of(report.main_metric), report.nouns
    for model, results in report.models.items():
        if results.influential:
            margin = results.pooled[report.main_metric].margin / 5
            rows = [
                [each.cluster, f"{each.rows:,}", rounded(each.without, margin), _signed(each.change, margin)]
                for each in results.influential
            ]
            columns = [capitalised(nouns.cluster), "Rows", f"{capitalised(title)} if left out", "Change"]
            yield Table(columns, rows, f"The {nouns.clusters} that move the {title} of {model!r} most.")


def _signed(value: float, margin: float) -> str:
    text = rounded(value, margin)
    return text if text.startswith("-") else f"+{text}"
