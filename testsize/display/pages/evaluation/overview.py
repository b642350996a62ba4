"""A report's summary, and then its sections in order."""

from __future__ import annotations

from typing import TYPE_CHECKING

from testsize.display.document import Block, Document, section
from testsize.display.pages.evaluation import leaderboard
from testsize.display.pages.evaluation.classes import class_blocks, confusion_figures
from testsize.display.pages.evaluation.gate import every_check
from testsize.display.pages.evaluation.models import comparison_blocks, influence_blocks, model_blocks
from testsize.display.pages.evaluation.monitoring import monitoring_blocks, trend_figures
from testsize.display.pages.evaluation.paragraph import methods_blocks
from testsize.display.pages.evaluation.parts import site_blocks, subgroup_blocks
from testsize.display.pages.evaluation.plots import curve_figures, site_figures, subgroup_figures
from testsize.display.pages.evaluation.summary import summary
from testsize.display.pages.evaluation.thresholds import curve_tables
from testsize.display.pages.evaluation.time_to_event import follow_up_blocks
from testsize.display.phrases import column_title
from testsize.evaluation.curves import Curves
from testsize.evaluation.report import Report
from testsize.support.results import Result

if TYPE_CHECKING:
    from plotly.graph_objects import Figure as PlotlyFigure


def describe(result: Result) -> Document:
    if isinstance(result, Curves):
        return Document("Curves", list(curve_tables(result)))
    assert isinstance(result, Report)
    title = "Cross-validation" if result.scored and result.scored.folded else "Test-set evaluation"
    return Document(title, [*summary(result), *_details(result)])


def figures(report: Report) -> dict[str, PlotlyFigure]:
    blocks = curve_figures(report) | site_figures(report) | subgroup_figures(report) | trend_figures(report)
    for place, (model, block) in enumerate(confusion_figures(report).items()):
        blocks[f"confusion for {model}" if place else "confusion"] = block
    if board := leaderboard.shown(report):
        blocks = {"leaderboard": leaderboard.figure(report, board)} | blocks
    return {name: block.draw() for name, block in blocks.items()}


def _details(report: Report) -> list[Block]:
    board, nouns = leaderboard.shown(report), report.nouns
    blocks = section("Every check", "gate", every_check(report))
    if board:
        blocks += section("Leaderboard", "leaderboard", leaderboard.blocks(report, board))
        blocks += section("Other metrics", "results", leaderboard.other_metrics(report, board))
    else:
        for model in report.models:
            blocks += section(f"Results for {model!r}", "results", model_blocks(report, model))
    return [
        *blocks,
        *section("Classes and confusion matrix", "confusion", class_blocks(report)),
        *section("Curves", "curves", curve_figures(report).values()),
        *section("Follow-up", "follow_up", follow_up_blocks(report)),
        *section("Comparison", "comparison", comparison_blocks(report) if leaderboard.compares(report) else ()),
        *section(column_title(nouns.site), "sites", site_blocks(report)),
        *section("Subgroups", "subgroups", subgroup_blocks(report)),
        *section("Monitoring", "monitoring", monitoring_blocks(report)),
        *section(f"Influential {nouns.clusters}", "influence", () if board else influence_blocks(report)),
        *section("Methods", "methods", methods_blocks(report)),
    ]
