"""Which figures a report offers, and their captions."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from testsize.display.document import Figure
from testsize.display.figures.forest import forest
from testsize.display.pages.evaluation import leaderboard
from testsize.display.pages.evaluation.entries import CLAIM_TITLES
from testsize.display.pages.evaluation.monitoring import trend_figures
from testsize.display.pages.evaluation.time_to_event import at_horizon
from testsize.display.phrases import title_of
from testsize.evaluation.curves import curve_names
from testsize.evaluation.report import Report
from testsize.support.wording import capitalised, percent

if TYPE_CHECKING:
    from plotly.graph_objects import Figure as PlotlyFigure


def figures(report: Report) -> dict[str, PlotlyFigure]:
    blocks = curve_figures(report) | forest_figures(report) | trend_figures(report)
    if board := leaderboard.shown(report):
        blocks = {"leaderboard": leaderboard.figure(report, board)} | blocks
    return {name: block.draw() for name, block in blocks.items()}


def forest_figures(report: Report) -> dict[str, Figure]:
    main, model = report.main_metric, next(iter(report.models))
    title, found = capitalised(title_of(main)), {}
    if report.sites:
        summaries = {CLAIM_TITLES[claim]: entries[main] for claim, entries in report.claims.items()}
        draw = partial(forest, {site.name: site.metrics[main] for site in report.sites}, summaries, title)
        found["sites"] = Figure(draw, f"{title} of {model!r} at each site that has one, and the three claims.")
    if report.subgroups:
        groups = {
            f"{column}: {part.name}": part.metrics[main] for column, parts in report.subgroups.items() for part in parts
        }
        draw = partial(forest, groups, {"All rows": report.first.pooled[main]}, title)
        found["subgroups"] = Figure(draw, f"{title} of {model!r} in each subgroup.")
    return found


def curve_figures(report: Report) -> dict[str, Figure]:
    if not curve_names(report.study):
        return {}
    from testsize.metrics.smoothing import SMOOTHER  # it loads numba

    band = f"with pointwise {percent(report.confidence_level)} bands" + (
        " that allow for clusters" if report.study.clustered else ""
    )
    smoother = "a running mean" if report.events is None else SMOOTHER
    when = at_horizon(report)
    captions = {
        "roc": f"ROC curve{when}, {band}.",
        "precision_recall": f"Precision against recall, {band}.",
        "calibration": f"Calibration{when} by {smoother}, {band}, above the distribution of predictions.",
        "decision": f"Decision curve{when}, {band}.",
    }
    return {
        name: Figure(partial(_draw, name, report), caption)
        for name, caption in captions.items()
        if name in curve_names(report.study) and not report.flagged_only
    }


def _draw(name: str, report: Report) -> PlotlyFigure:
    from testsize.display.figures import evaluation

    return getattr(evaluation, name)(report)
