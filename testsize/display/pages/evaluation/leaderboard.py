"""A report on three or more models: one line a model, best first."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from testsize.display.document import Block, Figure, Table, filled_table, remarks
from testsize.display.figures.leaderboard import MOST_SHOWN, ranks
from testsize.display.pages.evaluation.entries import (
    about_metrics,
    at_these_sites,
    by_model,
    claim_title,
    in_rank_order,
    level_of,
    metric_label,
)
from testsize.display.pages.evaluation.notes import Shown, notes_on
from testsize.display.pages.evaluation.thresholds import decision_tables, threshold_tables
from testsize.display.phrases import cell, estimate_text, interval_text, p_text, size_text, telling_margin, title_of
from testsize.evaluation.leaderboard import Leaderboard, Pair, Standing
from testsize.evaluation.projection import POWER
from testsize.evaluation.report import Report
from testsize.intervals.result import Undefined
from testsize.support.wording import capitalised, counted, percent, plural, quoted, rounded

MOST_IN_SUMMARY = 15  # models
MOST_NEIGHBOURS = 20


def shown(report: Report) -> Leaderboard | None:
    """Two models need no leaderboard: their difference says it all."""
    return report.leaderboard if len(report.models) > 2 else None


def compares(report: Report) -> bool:
    """Whether differences from the baseline are shown. On a leaderboard, they are only if the user asked for them."""
    return bool(report.comparisons) and (report.baseline_matters or not shown(report))


def lead(report: Report, board: Leaderboard) -> str:
    first, title = board.ranking[0], title_of(board.metric)
    best = f"the {board.best} {title}" if isinstance(board.best, str) else f"the {title} nearest to {board.best:g}"
    rivals = [pair.minus for pair in board.pairs if pair.model == first.model and not pair.separated]
    verdict = (
        f"Its {title} cannot be told from that of {quoted(rivals, most=3, last='or')}"
        if rivals
        else f"Its {title} is separated from all the others"
    )
    size = size_text(report.rows, report.events, report.clusters, report.nouns) + at_these_sites(report)
    results, tied = report.models[first.model], " (tied)" * (board.ranking[1].rank == 1)
    own = results.pooled[board.metric]
    value = cell(own) if isinstance(own, Undefined) else f"{estimate_text(own)} ({interval_text(own)})"
    if report.claim != report.pooled_claim:
        verdict += f". {claim_title(report, report.claim)}: {title} {cell(results.metrics[board.metric])}"
    return f"Of {len(board.ranking):,} models, {first.model!r} had {best}{tied}, {value}, in {size}. {verdict}."


def standings(report: Report, board: Leaderboard, most: int | None = None) -> Iterator[Block]:
    order = f"{capitalised(board.best)} first" if isinstance(board.best, str) else f"Nearest to {board.best:g} first"
    if board.assumed:
        order += f" (unless you state that {'lower' if board.best == 'highest' else 'higher'} is better)"
    rows = [
        [str(each.rank), each.model, cell(report.models[each.model].pooled[board.metric]), _rank_text(each)]
        for each in board.ranking[:most]
    ]
    level, title = percent(report.confidence_level), title_of(board.metric)
    caption = f"{order}. With {level} confidence, every model's true rank is among its possible ranks."
    caption += f" These are the first {len(rows)} of {len(board.ranking):,}." * (len(rows) < len(board.ranking))
    columns = ["Rank", "Model", f"{metric_label(report, board.metric)} ({level_of(report)})", "Possible ranks"]
    yield Table(columns, rows, caption + about_metrics(report, [board.metric]), text_columns=2)
    unranked = f"Not ranked, since the {title} is undefined: {quoted(board.unranked)}."
    yield from remarks([unranked] * bool(board.unranked), warning=True)


def blocks(report: Report, board: Leaderboard) -> Iterator[Block]:
    """What the summary's standings leave out."""
    if len(board.ranking) > MOST_IN_SUMMARY:
        yield from standings(report, board)
    yield figure(report, board)
    yield _neighbours(report, board)


def other_metrics(report: Report, board: Leaderboard) -> Iterator[Block]:
    others, models = [name for name in report.metrics if name != board.metric], report.models.items()
    columns = {metric_label(report, name): {model: own.pooled[name] for model, own in models} for name in others}
    caption = f"Each with its own {level_of(report)}.{about_metrics(report, others)}"
    yield from by_model(in_rank_order(report), columns, caption)
    for model in report.models:
        yield from threshold_tables(report, model)
        if model != board.ranking[0].model:  # the summary has that one's
            yield from decision_tables(report, model)
    if others or len(report.models) > MOST_IN_SUMMARY:
        every = (Shown(found, model) for model, own in models for found in own.pooled.values())
        yield from remarks(notes_on(report, every))


def figure(report: Report, board: Leaderboard) -> Figure:
    some = f"The first {MOST_SHOWN} models" if len(board.ranking) > MOST_SHOWN else "Each model"
    return Figure(
        partial(ranks, board, capitalised(title_of(board.metric))),
        f"{some}, with {percent(report.confidence_level)} intervals. Those for the ranks hold together.",
    )


def methods(report: Report) -> list[str]:
    """Sentences for the methods paragraph."""
    if not (board := shown(report)):
        return []
    how = "Bonferroni's method"
    if board.joint:
        how = (
            "stepping down (Romano and Wolf 2005) through their joint distribution, which was simulated from a fixed "
            "seed by rotating the influence values (Langsrud 2005)"
        )
    return [
        f"Models were ranked by {title_of(board.metric)}. All pairwise differences were tested together, by {how}, and "
        "simultaneous intervals for the ranks follow from those tests (Mogstad et al. 2024)."
    ]


def _rank_text(each: Standing) -> str:
    return str(each.rank_low) if each.rank_low == each.rank_high else f"{each.rank_low} to {each.rank_high}"


def _neighbours(report: Report, board: Leaderboard) -> Table:
    pairs = {(pair.model, pair.minus): pair for pair in board.pairs}
    noun, rows = plural(report.study.unit_noun), []
    steps = list(pairwise(board.ranking))[:MOST_NEIGHBOURS]
    neighbours = [pairs[upper.model, lower.model] for upper, lower in steps]
    for (upper, lower), pair in zip(steps, neighbours, strict=True):
        adjusted = "" if math.isnan(pair.p_adjusted) else p_text(pair.p_adjusted)
        more = "separated" if pair.separated else "tied" if upper.rank == lower.rank else _about(upper.more_clusters)
        rows.append([upper.model, lower.model, _difference_text(pair), adjusted, more])
    caption = (
        f"Neighbours' differences in {title_of(board.metric)}, adjusted for all {counted(len(board.pairs), 'pair')}, "
        f"which the CSV and JSON forms hold. That many more {noun} would separate the two with "
        f"{percent(POWER)} power if the true gap is the one seen, which it may not be."
    )
    if any(pair.separated and pair.low < 0 < pair.high for pair in neighbours if board.joint):
        caption += " The tests go step by step, so they can separate two models whose interval just includes 0."
    columns = ["Model", "Minus", f"Difference ({percent(report.confidence_level)} CI)", "Adjusted p", f"More {noun}"]
    return filled_table(columns, rows, caption, text_columns=2)


def _about(count: int | None) -> str:
    return "too many" if count is None else f"{float(f'{count:.2g}'):,.0f}"


def _difference_text(pair: Pair) -> str:
    if math.isnan(pair.low):
        return f"{pair.estimate:.3g} (no interval)"
    margin = telling_margin((pair.high - pair.low) / 2, pair.low, pair.high, 0)
    return "{} ({} to {})".format(*(rounded(value, margin) for value in (pair.estimate, pair.low, pair.high)))
