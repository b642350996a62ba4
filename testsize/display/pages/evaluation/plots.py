"""A report's curves and forest plots, with their captions. A figure that would be empty is left out."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from testsize.display.document import Figure
from testsize.display.figures.forest import Results, forest, with_estimates
from testsize.display.pages.evaluation.entries import at_horizon, claim_title, in_rank_order
from testsize.display.phrases import title_of
from testsize.display.theme import PALETTE
from testsize.evaluation.curves import curve_names
from testsize.evaluation.report import Report
from testsize.support.wording import capitalised, percent, quoted

if TYPE_CHECKING:
    from plotly.graph_objects import Figure as PlotlyFigure


def site_figures(report: Report) -> dict[str, Figure]:
    if not report.sites:
        return {}
    main, results = report.main_metric, [report.models[model] for model in _drawn(report)]
    parts = {site.name: [own.sites[place].metrics[main] for own in results] for place, site in enumerate(report.sites)}
    claims = {claim_title(report, claim): [own.claims[claim][main] for own in results] for claim in report.statements}
    return _forest(report, "sites", parts, claims, f"at each {report.nouns.site} that has one, and the three claims")


def subgroup_figures(report: Report) -> dict[str, Figure]:
    main, results = report.main_metric, [report.models[model] for model in _drawn(report)]
    parts = {
        f"{column}: {part.name}": [own.subgroups[column][place].metrics[main] for own in results]
        for column, own_parts in report.subgroups.items()
        for place, part in enumerate(own_parts)
    }
    return _forest(report, "subgroups", parts, {"All rows": [own.pooled[main] for own in results]}, "in each subgroup")


def _drawn(report: Report) -> list[str]:
    """The models in their order, which gives each the colour of its curves; or the best, if colours run out."""
    return list(report.models) if len(report.models) <= len(PALETTE) else in_rank_order(report)[: len(PALETTE)]


def _forest(report: Report, name: str, parts: Results, summaries: Results, where: str) -> dict[str, Figure]:
    if not with_estimates(parts):
        return {}
    title, models = capitalised(title_of(report.main_metric)), _drawn(report)
    whose = quoted(models) if len(models) <= 2 else "each model"
    if len(models) < len(report.models):
        whose = f"the {len(models)} best models"
    return {name: Figure(partial(forest, parts, summaries, title, models), f"{title} of {whose} {where}.")}


def curve_figures(report: Report) -> dict[str, Figure]:
    if not curve_names(report.study):
        return {}
    from testsize.metrics.smoothing import SMOOTHER  # it loads numba

    band = f"with pointwise {percent(report.confidence_level)} bands" + (
        f" that allow for {report.nouns.clusters}" if report.study.clustered else ""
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
