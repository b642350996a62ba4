"""What the sections of a report share."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from testsize.display.document import Table, filled_table
from testsize.display.phrases import cell, column_title, count_text, level_title, size_text, title_of
from testsize.evaluation.findings import SliceResults
from testsize.evaluation.report import Report
from testsize.support.wording import capitalised, counted

COLUMNS = 3  # of intervals, that fit in one table
MOST_IN_FULL = 3  # models, for each of which sites, subgroups and classes get tables of their own


def claim_title(report: Report, claim: str) -> str:
    site, sites = report.nouns.site, report.nouns.sites
    return {"these_sites": f"These {sites}", "average_site": f"Average {site}", "new_site": f"New {site}"}[claim]


def metric_label(report: Report, name: str) -> str:
    return capitalised(title_of(name)) + " *" * _is_exploratory(report, name)


def _is_exploratory(report: Report, name: str) -> bool:
    return report.look is not None and name in report.look.not_prespecified


def about_metrics(report: Report, names: Iterable[str]) -> str:
    """What a table of these metrics must say in its caption, with a space before it."""
    names, cuts = list(names), dict[str, str]()
    for model, results in report.models.items():
        own = [cut for name in names if (cut := getattr(results.pooled[name], "threshold", None)) is not None]
        cuts |= {model: f"{own[0]:g}"} if own else {}
    called = ""
    if len(set(cuts.values())) == 1:
        called = f" Rows are called positive from {next(iter(cuts.values()))}."
    elif cuts:
        called = " Each model has its own threshold."
    return called + " * Not prespecified." * any(_is_exploratory(report, name) for name in names)


def level_of(report: Report, kind: str = "CI") -> str:
    return level_title(report.confidence_level, report.settings.alternative, kind)


def headline_level(report: Report) -> str:
    return level_of(report, "prediction interval" if report.claim == "new_site" else "CI")


def subgroup_level(report: Report) -> str:
    return level_of(report, "simultaneous CI" if report.simultaneous else "CI")


def size_of(report: Report) -> str:
    sites = f" at {counted(len(report.sites), report.nouns.site)}" if report.sites else ""
    return size_text(report.rows, report.events, report.clusters, report.nouns) + sites


def at_these_sites(report: Report) -> str:
    """Words that follow a result of the pooled rows, where there are other claims too."""
    return f" at these {report.nouns.sites}" * bool(report.sites)


def at_horizon(report: Report) -> str:
    """Words that follow a metric or a curve, so that no table or figure leaves the horizon unsaid."""
    return "" if report.follow_up is None else f" at the horizon of {report.follow_up.horizon:,.10g}"


def by_part(report: Report, title: str, parts: Sequence[SliceResults], names: Sequence[str], caption: str) -> Table:
    """A row for each site, subgroup or class, with its size and these metrics."""
    clustered, weighted = any(part.clusters < part.rows for part in parts), report.study.samples[0].weight is not None
    rows = [
        [part.name, f"{part.rows:,}", count_text(None if weighted else part.events)]
        + [count_text(None if weighted else getattr(part.follow_up, count, None)) for count in ("censored", "at_risk")]
        + [count_text(part.clusters if clustered else None)]
        + [cell(part.metrics[name]) for name in names]
        for part in parts
    ]
    sizes = [column_title(report.nouns.row), "Events", "Censored", "At risk", column_title(report.nouns.cluster)]
    return filled_table([title, *sizes, *(capitalised(title_of(name)) for name in names)], rows, caption)


def by_model(models: Sequence[str], columns: Mapping[str, Mapping[str, Any]], caption: str) -> Iterator[Table]:
    """A row for each model, in as many tables as the columns need. Each column holds its results by model."""
    titles = list(columns)
    for start in range(0, len(titles), COLUMNS):
        some = titles[start : start + COLUMNS]
        rows = [[model, *(cell(columns[title][model]) for title in some)] for model in models]
        yield Table(["Model", *some], rows, "" if start else caption)


def in_rank_order(report: Report) -> list[str]:
    """The models, best first, and then any that have no rank."""
    return list(dict.fromkeys([*(each.model for each in report.ranking), *report.models]))
