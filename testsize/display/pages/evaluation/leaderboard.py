"""A report on three or more models: one line a model, best first."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import pairwise
from typing import Any

from testsize.display.document import Block, Figure, Heading, Notes, Paragraph, Table, filled_table
from testsize.display.figures.leaderboard import MOST_SHOWN, ranks
from testsize.display.pages.evaluation.entries import CLAIM_TITLES, by_part, metric_label, notes_of
from testsize.display.pages.evaluation.thresholds import threshold_tables
from testsize.display.phrases import cell, p_text, size_text, title_of
from testsize.evaluation.leaderboard import Leaderboard, Pair, Standing
from testsize.evaluation.projection import POWER
from testsize.evaluation.report import Report
from testsize.support.wording import capitalised, counted, listed, percent, quoted, rounded

COLUMNS = 3  # of intervals, that fit in one table
MOST_IN_FULL = 3  # models, for each of which sites and subgroups get tables of their own
MOST_NEIGHBOURS = 20


def shown(report: Report) -> Leaderboard | None:
    """Two models need no leaderboard: their difference says it all."""
    return report.leaderboard if len(report.models) > 2 else None


def lead(report: Report, board: Leaderboard) -> Paragraph:
    first, title = board.ranking[0], title_of(board.metric)
    best = f"the {board.best} {title}" if isinstance(board.best, str) else f"the {title} nearest to {board.best:g}"
    rivals = [pair.minus for pair in board.pairs if pair.model == first.model and not pair.separated]
    verdict = (
        f"It cannot be told from {quoted(rivals, most=3, last='or')}"
        if rivals
        else "It is separated from all the others"
    )
    size = size_text(report.rows, report.events, report.clusters) + " at these sites" * bool(report.sites)
    if (long := report.study.long_table) and long.items == report.rows:
        size = size.replace(" row", " item", 1)
    results, tied = report.models[first.model], " (tied)" * (board.ranking[1].rank == 1)
    own = cell(results.pooled[board.metric])
    if report.claim != next(iter(report.statements)):
        verdict += f". {CLAIM_TITLES[report.claim]}: {cell(results.metrics[board.metric])}"
    return Paragraph(
        f"Of {len(board.ranking):,} models, {first.model!r} had {best}{tied}, {own}, in {size}. {verdict}.", lead=True
    )


def blocks(report: Report, board: Leaderboard) -> Iterator[Block]:
    level, title = percent(report.confidence_level), title_of(board.metric)
    order = f"{capitalised(board.best)} first" if isinstance(board.best, str) else f"Nearest to {board.best:g} first"
    if board.assumed:
        order += f" (unless you state that {'lower' if board.best == 'highest' else 'higher'} is better)"
    rows = [
        [str(each.rank), each.model, cell(report.models[each.model].pooled[board.metric]), _rank_text(each)]
        for each in board.ranking
    ]
    yield Heading("Leaderboard")
    yield Table(
        ["Rank", "Model", f"{metric_label(report, board.metric)} ({level} CI)", "Possible ranks"],
        rows,
        f"{order}. With {level} confidence, every model's true rank is among its possible ranks.",
        text_columns=2,
    )
    yield figure(report, board)
    if board.unranked:
        yield Notes([f"Not ranked, since the {title} is undefined: {quoted(board.unranked)}."], warning=True)
    yield _neighbours(report, board)
    others = [name for name in report.metrics if name != board.metric]
    columns = {
        metric_label(report, name): {model: own.pooled[name] for model, own in report.models.items()} for name in others
    }
    if columns:
        yield Heading("Other metrics")
        called = "" if report.threshold is None else f" Rows are called positive from {report.threshold:g}."
        marked = " * Not prespecified." * any(label.endswith("*") for label in columns)
        yield from _by_model(board, columns, f"Each with its own {level} CI.{called}{marked}")
    for name, own in report.models.items():
        yield from threshold_tables(report, name)
        if own.classes and len(report.models) <= MOST_IN_FULL:
            yield by_part(
                "Class", own.classes, list(own.classes[0].metrics), f"Each class against the rest, for {name!r}."
            )
    if notes := _notes(report):
        yield Notes(notes)


def figure(report: Report, board: Leaderboard) -> Figure:
    some = f"The first {MOST_SHOWN} models" if len(board.ranking) > MOST_SHOWN else "Each model"
    return Figure(
        partial(ranks, board, capitalised(title_of(board.metric))),
        f"{some}, with {percent(report.confidence_level)} intervals. Those for the ranks hold together.",
    )


def parts_in_brief(report: Report, board: Leaderboard) -> Iterator[Block]:
    """Sites and subgroups, by the main metric alone."""
    title, models = title_of(board.metric), report.models.items()
    if report.sites:
        yield Heading("Sites")
        yield Notes([f"{CLAIM_TITLES[claim]}: {statement}." for claim, statement in report.statements.items()])
        columns = {
            heading: {model: own.claims[claim][board.metric] for model, own in models}
            for claim, heading in CLAIM_TITLES.items()
        }
        yield from _by_model(board, columns, f"The {title}. The CSV and JSON forms hold each site's own.")
    if report.subgroups:
        yield Heading("Subgroups")
    level = f"{percent(report.confidence_level)} {'simultaneous ' if report.simultaneous else ''}CI"
    for column, parts in report.subgroups.items():
        columns = {
            f"{part.name} ({counted(part.rows, 'row')})": {
                model: own.subgroups[column][place].metrics[board.metric] for model, own in models
            }
            for place, part in enumerate(parts)
        }
        yield from _by_model(
            board, columns, f"The {title} by {column!r} ({level}). The CSV and JSON forms hold the gaps."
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


def _by_model(board: Leaderboard, columns: Mapping[str, Mapping[str, Any]], caption: str) -> Iterator[Table]:
    models, titles = [*(each.model for each in board.ranking), *board.unranked], list(columns)
    for start in range(0, len(titles), COLUMNS):
        some = titles[start : start + COLUMNS]
        rows = [[model, *(cell(columns[title][model]) for title in some)] for model in models]
        yield Table(["Model", *some], rows, "" if start else caption)


def _rank_text(each: Standing) -> str:
    return str(each.rank_low) if each.rank_low == each.rank_high else f"{each.rank_low} to {each.rank_high}"


def _neighbours(report: Report, board: Leaderboard) -> Table:
    pairs = {(pair.model, pair.minus): pair for pair in board.pairs}
    noun, rows = "clusters" if report.study.clustered else "items" if report.study.long_table else "rows", []
    steps = list(pairwise(board.ranking))[:MOST_NEIGHBOURS]
    neighbours = [pairs[upper.model, lower.model] for upper, lower in steps]
    for (upper, lower), pair in zip(steps, neighbours, strict=True):
        adjusted = "" if math.isnan(pair.p_adjusted) else p_text(pair.p_adjusted)
        more = "separated" if pair.separated else "tied" if upper.rank == lower.rank else _about(upper.more_clusters)
        rows.append([upper.model, lower.model, _difference_text(pair), adjusted, more])
    caption = (
        f"Neighbours, adjusted for all {counted(len(board.pairs), 'pair')}, which the CSV and JSON forms hold. "
        f"That many more {noun} would separate the two with {percent(POWER)} power if the true gap is the one seen, "
        "which it may not be."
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
    margin = (pair.high - pair.low) / 2
    margin = max(min(margin, 19 * min(abs(pair.low), abs(pair.high))), margin / 100)  # a limit must not round onto 0
    return "{} ({} to {})".format(*(rounded(value, margin) for value in (pair.estimate, pair.low, pair.high)))


def _notes(report: Report) -> list[str]:
    """Each distinct note once, with the models that it is about."""
    about: dict[str, list[str]] = {}
    for model, own in report.models.items():
        for note in notes_of(own.pooled, report.study.notes):
            about.setdefault(note, []).append(repr(model))
    return [
        note if len(names) == len(report.models) else f"{note} ({listed(names, most=3)})"
        for note, names in about.items()
    ]
