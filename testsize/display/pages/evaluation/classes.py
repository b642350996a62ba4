"""What a report says of each of several classes, and of which are taken for which."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial

from testsize.display.document import Block, Figure, Table, filled_table
from testsize.display.figures.confusion import heat_map
from testsize.display.pages.evaluation.entries import MOST_IN_FULL, by_part, in_rank_order, level_of
from testsize.evaluation.confusion import Confusion
from testsize.evaluation.report import Report

MOST_COLUMNS = 10  # of a matrix that can be read as a table
MOST_MISTAKES = 20


def class_blocks(report: Report) -> Iterator[Block]:
    figures = confusion_figures(report)
    for model, figure in figures.items():
        found, classes = report.confusions[model], report.models[model].classes
        caption = f"The confusion matrix of {model!r}{_how_counted(report, found)}"
        yield _matrix(found, caption) if len(found.labels) <= MOST_COLUMNS else _mistakes(found, caption)
        yield figure
        caption = f"Each class against the rest, for {model!r} ({level_of(report)})."
        yield by_part(report, "Class", classes, list(classes[0].metrics), caption)


def confusion_figures(report: Report) -> dict[str, Figure]:
    """By model. Of many models, only the best few are drawn."""
    models = list(report.confusions) if len(report.models) <= MOST_IN_FULL else in_rank_order(report)[:MOST_IN_FULL]
    return {
        model: Figure(partial(heat_map, found), f"The share of each true class that {model!r} gave each label.")
        for model in models
        if (found := report.confusions.get(model))
    }


def _how_counted(report: Report, found: Confusion) -> str:
    folded = report.scored and report.scored.folded
    repeats = f", over all {folded.repeats:,} repeats" if folded and folded.repeats > 1 else ""
    return f"{repeats}{', weighted as the metrics are' * found.weighted}."


def _matrix(found: Confusion, caption: str) -> Table:
    rows = [
        [name, *(_cell(found, place, column) for column in range(len(found.labels)))]
        for place, name in enumerate(found.classes)
    ]
    cells = "the share of the true class" if found.weighted else "a count, with its share of the true class"
    return Table(["True class", *found.labels], rows, f"{caption} Columns are predictions, and each cell is {cells}.")


def _cell(found: Confusion, row: int, column: int) -> str:
    share = _share_text(found.shares[row][column])
    return share if found.weighted else f"{found.counts[row][column]:,}" + f" ({share})" * bool(share)


def _share_text(share: float) -> str:
    return "" if math.isnan(share) else f"{share:.1%}"


def _mistakes(found: Confusion, caption: str) -> Table:
    wrong = [
        (share, found.counts[row][column], found.classes[row], found.labels[column])
        for row, shares in enumerate(found.shares)
        for column, share in enumerate(shares)
        if row != column and share > 0
    ]
    worst = sorted(wrong, key=lambda each: (-each[0], -each[1]))[:MOST_MISTAKES]
    rows = [
        [actual, predicted, "" if found.weighted else f"{count:,}", _share_text(share)]
        for share, count, actual, predicted in worst
    ]
    columns = ["True class", "Predicted", "Rows", "Share of the true class"]
    if not rows:
        return Table(columns[:2], [], f"{caption} Every row was given its true class.")
    some = f"These are the {len(worst)} largest of its {len(wrong):,}" if len(worst) < len(wrong) else "These are its"
    return filled_table(columns, rows, f"{caption} {some} kinds of mistake; the JSON form holds every cell.", 2)
