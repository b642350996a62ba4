"""What a report says first: its verdict, its main numbers, and all that bears on those."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from testsize.display.document import Block, Paragraph, Table, filled_table, remarks
from testsize.display.pages.evaluation import leaderboard
from testsize.display.pages.evaluation.breakdown import breakdown, breakdown_table, too_small
from testsize.display.pages.evaluation.entries import (
    about_metrics,
    at_horizon,
    at_these_sites,
    by_model,
    headline_level,
    in_rank_order,
    level_of,
    metric_label,
    size_of,
)
from testsize.display.pages.evaluation.gate import gate_summary, verdict_sentence
from testsize.display.pages.evaluation.models import limits_with_rows
from testsize.display.pages.evaluation.monitoring import monitoring_summary
from testsize.display.pages.evaluation.notes import Shown, notes_on, notes_on_differences
from testsize.display.pages.evaluation.thresholds import at_thresholds, decision_tables, thresholds_summary
from testsize.display.phrases import cell, estimate_text, interval_text, p_clause, title_of, verdict_text
from testsize.evaluation.report import Report
from testsize.intervals.result import Comparison, Interval, Undefined

# Unless the user chose the metrics, the summary has the main one and the first few of these that the report has.
PREFERRED = (
    *("auc", "r2", "rmse", "mae", "brier", "calibration_slope", "oe_ratio", "sensitivity", "specificity"),
    *("harrell_c", "ppv", "npv", "accuracy", "macro_f1", "balanced_accuracy", "log_loss", "calibration_intercept"),
)
MOST_METRICS, MOST_SENTENCES = 6, 2
NO_NARROWER = 0.98  # of the right margin


def summary(report: Report) -> Iterator[Block]:
    board = leaderboard.shown(report)
    names = _metrics_shown(report, 1 if board or report.gate else MOST_METRICS)
    models = in_rank_order(report)[: leaderboard.MOST_IN_SUMMARY] if board else list(report.models)
    beside = models[:1] if board else models  # those whose sites, subgroups and thresholds are shown

    yield Paragraph(verdict_sentence(report) + (leaderboard.lead(report, board) if board else _lead(report)), lead=True)
    yield from () if board else _differences(report, models)
    yield from remarks([*report.warnings, *too_small(report, beside)], warning=True)
    yield from gate_summary(report)
    yield from monitoring_summary(report)
    if board:
        yield from leaderboard.standings(report, board, leaderboard.MOST_IN_SUMMARY)
        yield from _differences(report, models)
        columns = {metric_label(report, name): _by_model(report, name) for name in names[1:]}
        yield from by_model(models, columns, f"Other metrics ({headline_level(report)}).{about_metrics(report, names)}")
    elif len(names) > 1 or len(models) > 1 or about_metrics(report, names):
        yield _main_table(report, names)
    parts = breakdown(report, beside)
    yield from breakdown_table(report, parts, beside)
    yield from thresholds_summary(report, beside, names)
    for model in beside:
        yield from decision_tables(report, model)
    statement = next(iter(report.statements.values())) if board else report.statements[report.claim]
    yield Paragraph(f"{report.scored} The intervals are about {statement}.{_cost_of_ignoring(report, models[0])}")
    shown = [Shown(report.models[model].metrics[name], model) for model in models for name in names]
    shown += [Shown(report.models[model].pooled[board.metric], model) for model in models] if board else []
    shown += [each for row in (*parts, *at_thresholds(report, beside, names)) for each in row]
    differences = _compared(report, models, names if report.metrics_chosen else ())
    yield from remarks([*notes_on(report, shown), *notes_on_differences(report, differences), *report.notes])


def _metrics_shown(report: Report, most: int) -> list[str]:
    """Those that the user named, in metrics or a test, are always among them."""
    if report.metrics_chosen:
        return list(report.metrics)
    usable = [name for name in PREFERRED if name in report.metrics and report.first.pooled[name].estimate is not None]
    kept = set(list(dict.fromkeys([report.main_metric, *usable]))[:most])
    kept |= {name for own in report.comparisons.values() for name, found in own.items() if _has_margin(found)}
    kept |= {"ppv", "npv"} if report.prevalence is not None else set()
    return [name for name in report.metrics if name in kept]


def _has_margin(found: Comparison | Undefined) -> bool:
    return isinstance(found, Comparison) and found.noninferiority is not None


def _by_model(report: Report, metric: str) -> dict[str, object]:
    return {model: own.metrics[metric] for model, own in report.models.items()}


def _lead(report: Report) -> str:
    found, folded = report.metrics[report.main_metric], bool(report.scored and report.scored.folded)
    subject = f"The {'cross-validated ' * folded}{title_of(report.main_metric)} of {next(iter(report.models))!r}"
    subject += at_horizon(report)
    if isinstance(found, Undefined):
        value = "is undefined" if found.estimate is None else f"was {found.estimate:.3g}, with no interval,"
        return f"{subject} {value} in {size_of(report)}."
    where = {"average_site": f" at the average {report.nouns.site}", "new_site": f" at a new {report.nouns.site}"}
    verb = "is expected to be" if report.claim == "new_site" else "was"
    return (
        f"{subject}{where.get(report.claim, '')} {verb} {estimate_text(found)} ({interval_text(found)})"
        f"{', judging by' if report.claim in where else ' in'} {size_of(report)}."
    )


def _compared(report: Report, models: Sequence[str], metrics: Sequence[str] = ()) -> list[Shown]:
    """These models' differences in the main metric, in any that has a test of non-inferiority, and in `metrics`."""
    return [
        Shown(found, model)
        for model in (models if leaderboard.compares(report) else ())
        for name, found in report.comparisons.get(model, {}).items()
        if name in (report.main_metric, *metrics) or _has_margin(found)
    ]


def _differences(report: Report, models: Sequence[str]) -> Iterator[Block]:
    """A sentence for each or, if they are many, a table."""
    tested = [(model, found) for found, model, _ in _compared(report, models) if isinstance(found, Comparison)]
    where = at_these_sites(report)
    if len(tested) > MOST_SENTENCES:
        rows = [
            [model, metric_label(report, found.metric), cell(found), verdict_text(found)] for model, found in tested
        ]
        caption = f"Each model minus {report.baseline!r}{where} ({level_of(report)})."
        yield filled_table(["Model", "Metric", "Difference", "Verdict"], rows, caption, text_columns=2)
        return
    for model, found in tested:
        yield Paragraph(
            f"The difference in {title_of(found.metric)}{where}, {model!r} minus {report.baseline!r}, was "
            f"{estimate_text(found)} ({interval_text(found)}; {p_clause(found)}): "
            f"{verdict_text(found) or 'no difference is shown'}."
        )


def _main_table(report: Report, names: Sequence[str]) -> Table:
    """A column for each model. Metrics that the user chose get their differences too."""
    differences = next(iter(report.comparisons.values()), {}) if report.metrics_chosen and len(names) > 1 else {}
    rows = [
        [
            metric_label(report, name),
            *(cell(own.metrics[name]) for own in report.models.values()),
            cell(differences[name]) if differences else "",
        ]
        for name in names
    ]
    titles = list(report.models) if len(report.models) > 1 else ["Estimate"]
    caption = f"{'Metrics' if len(names) == len(report.metrics) else 'Main metrics'} ({headline_level(report)})."
    columns = ["Metric", *titles, f"Difference{at_these_sites(report)}"]
    return filled_table(columns, rows, caption + about_metrics(report, names))


def _cost_of_ignoring(report: Report, model: str) -> str:
    """What the main metric's limits would be if rows were taken to be independent, with a space before it."""
    found = report.models[model].metrics[report.main_metric]
    if not isinstance(found, Interval) or found.margin_with_rows is None:
        return ""
    ignoring, title = f" Ignoring the {report.nouns.clusters} would", title_of(report.main_metric)
    if found.margin_with_rows > NO_NARROWER * found.margin:
        return f"{ignoring} not narrow the interval for the {title}."
    of_model = f" of {model!r}" * (len(report.models) > 1)
    return f"{ignoring} give the {title}{of_model} too narrow an interval: {limits_with_rows(found)}."
