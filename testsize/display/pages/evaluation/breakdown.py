"""The summary's table of the main metric by site, subgroup and period."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from testsize.display.document import Table
from testsize.display.pages.evaluation.entries import claim_title, level_of
from testsize.display.pages.evaluation.monitoring import latest_periods
from testsize.display.pages.evaluation.notes import Shown
from testsize.display.phrases import cell, title_of
from testsize.evaluation.findings import ModelResults, SliceResults
from testsize.evaluation.report import Report
from testsize.support.wording import capitalised, counted, listed, plural, quoted

MOST_SITES = 4  # with more, the claims about them speak for them all
MOST_GROUPS = 6  # in all; a column that has more than its share gives only its extremes
Row = list[Shown]  # one result for each model


def breakdown(report: Report, models: Sequence[str]) -> list[Row]:
    results = {model: report.models[model] for model in models}
    if all(own.pooled[report.main_metric].estimate is None for own in results.values()):
        return []
    return [*_sites(report, results), *_subgroups(report, results), *latest_periods(report, models)]


def _sites(report: Report, results: dict[str, ModelResults]) -> Iterator[Row]:
    main = report.main_metric
    for place, site in enumerate(report.sites if len(report.sites) <= MOST_SITES else ()):
        yield [Shown(own.sites[place].metrics[main], model, site.name) for model, own in results.items()]
    for claim in report.statements:
        if claim != report.claim:
            yield [Shown(own.claims[claim][main], model, claim_title(report, claim)) for model, own in results.items()]


def _subgroups(report: Report, results: dict[str, ModelResults]) -> Iterator[Row]:
    main = report.main_metric
    for column in report.subgroups:
        groups = {model: own.subgroups[column] for model, own in results.items()}
        first = next(iter(groups.values()))
        for place in _extremes(first, main, _room(report)):
            small = " (too small)" * any(own[place].more_clusters for own in groups.values())
            where = f"{column}: {first[place].name}{small}"
            yield [Shown(own[place].metrics[main], model, where) for model, own in groups.items()]
        if len(first) == 2 and len(report.subgroups) == 1:
            where = f"{first[0].name} minus {first[1].name}"
            yield [Shown(own[0].gaps[main], model, where) for model, own in groups.items()]


def _room(report: Report) -> int:
    """The most groups of one column."""
    return max(MOST_GROUPS // len(report.subgroups), 2)


def _extremes(groups: Sequence[SliceResults], metric: str, most: int) -> list[int]:
    """The places of all the groups or, if they are too many, of the lowest and the highest."""
    if len(groups) <= most:
        return list(range(len(groups)))
    values = {place: value for place, own in enumerate(groups) if (value := own.metrics[metric].estimate) is not None}
    order = sorted(values, key=values.__getitem__)
    return list(dict.fromkeys([*order[: most // 2], *order[-(most // 2) :]]))


def breakdown_table(report: Report, rows: Sequence[Row], models: Sequence[str]) -> Iterator[Table]:
    if not rows:
        return
    by = [report.nouns.site] * bool(report.sites) + [repr(column) for column in report.subgroups]
    by += [report.monitoring.period] if report.monitoring else []
    level = level_of(report) + ", simultaneous for subgroups" * report.simultaneous
    if report.sites and report.claim != "new_site":
        level += f"; for a new {report.nouns.site}, a prediction interval"
    caption = f"{capitalised(title_of(report.main_metric))} by {listed(by, most=3)} ({level})."
    if cut := [column for column, groups in report.subgroups.items() if len(groups) > _room(report)]:
        caption += f" Of {quoted(cut, most=3)}, only the lowest and the highest are here."
    if report.monitoring:
        caption += f" After the reference come the latest {plural(report.monitoring.period)}."
    cells = [[row[0].where, *(cell(each.result) for each in row)] for row in rows]
    yield Table(["Where", *(models if len(report.models) > 1 else ["Estimate"])], cells, caption)


def too_small(report: Report, models: Sequence[str]) -> list[str]:
    """One warning on the subgroups that are too small for any of these models."""
    small = dict.fromkeys(
        f"{column}: {group.name}"
        for model in models
        for column, groups in report.models[model].subgroups.items()
        for group in groups
        if group.more_clusters
    )
    if not small:
        return []
    return [
        f"{counted(len(small), 'subgroup is', 'subgroups are')} too small for a margin of "
        f"{report.subgroup_margin:.2g} in {title_of(report.main_metric)}: {quoted(small, most=4)}."
    ]
