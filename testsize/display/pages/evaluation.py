"""A report as a document."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from statistics import median
from typing import TYPE_CHECKING, Any

from testsize.display.document import Block, Document, Figure, Heading, Notes, Paragraph, Table
from testsize.display.figures.forest import forest
from testsize.display.pages.evaluation_methods import methods
from testsize.display.pages.intervals import (
    capitalised,
    cell,
    count_text,
    estimate_text,
    limits_text,
    p_text,
    size_text,
    table,
    title_of,
)
from testsize.evaluation.report import ModelResults, Part, Report
from testsize.intervals.result import Comparison, Interval, Undefined
from testsize.intervals.sites import NewSite
from testsize.results import Result
from testsize.wording import counted, listed, percent, rounded

if TYPE_CHECKING:
    from plotly.graph_objects import Figure as PlotlyFigure

__all__ = ["describe", "figures", "methods"]

CLAIM_TITLES = {"these_sites": "These sites", "average_site": "Average site", "new_site": "New site"}
# Tables with a line for each site have room for the main metric and a few more.
SITE_COLUMNS, BESIDE_MAIN = 3, ("oe_ratio", "brier", "rmse", "calibration_intercept", "accuracy", "macro_f1")
MOST_SITE_ROWS = 30


def describe(result: Result) -> Document:
    assert isinstance(result, Report)
    return Document("Test-set evaluation", list(_blocks(result)))


def figures(report: Report) -> dict[str, PlotlyFigure]:
    return {name: block.draw() for name, block in {**_curves(report), **_forests(report)}.items()}


def _blocks(report: Report) -> Iterator[Block]:
    main, forests = _main(report), _forests(report)
    found = report.metrics[main]
    kind = "prediction interval" if isinstance(found, NewSite) else "CI"
    size = size_text(report.rows, report.events, report.clusters) + (
        f" at {counted(len(report.sites), 'site')}" if report.sites else ""
    )
    if isinstance(found, Undefined):
        yield Paragraph(f"{capitalised(size)}.", lead=True)
    else:
        limits = f"{percent(report.confidence_level)} {kind} {limits_text(found)}"
        yield Paragraph(
            f"The {title_of(main)} of {next(iter(report.models))!r} was {estimate_text(found)} ({limits}) in {size}.",
            lead=True,
        )
    yield Paragraph(f"The intervals are about {report.statements[report.claim]}. {_cost_of_ignoring(report)}".strip())
    if report.warnings:
        yield Notes(report.warnings, warning=True)
    for name, results in report.models.items():
        yield Heading(f"Results for {name!r}")
        yield _overall(report, results)
        if notes := _notes_of(results.metrics, report.study.notes):
            yield Notes(notes)
        if results.classes:
            yield _by_part("Class", results.classes, list(results.classes[0].metrics), "Each class against the rest.")
    if report.notes:
        yield Notes(report.notes)
    yield from _curves(report).values()
    if report.comparisons:
        yield Heading("Comparison")
        yield from _comparisons(report)
    if report.sites:
        yield Heading("Sites")
        yield from _sites(report)
        yield forests.pop("sites")
    if report.subgroups:
        yield Heading("Subgroups")
        yield from _subgroups(report)
        yield from forests.values()
    if movers := report.first.influential:
        margin = report.first.pooled[main].margin / 5
        rows = [
            [each.cluster, f"{each.rows:,}", rounded(each.without, margin), _signed(each.change, margin)]
            for each in movers
        ]
        yield Heading("Influential clusters")
        yield Table(
            ["Cluster", "Rows", "Without it", "Change"], rows, f"The clusters that move the {title_of(main)} most."
        )
    yield Heading("Methods")
    yield Paragraph(methods(report))


def _main(report: Report) -> str:
    return next(iter(report.metrics))


def _signed(value: float, margin: float) -> str:
    text = rounded(value, margin)
    return text if text.startswith("-") else f"+{text}"


def _narrowing(found: Any) -> float | None:
    """How much narrower the interval would be with rows as the unit."""
    if not isinstance(found, Interval) or found.rows_as_unit is None:
        return None
    low, high = found.rows_as_unit
    margin = {"greater": found.estimate - low, "less": high - found.estimate}.get(found.alternative, (high - low) / 2)
    return 1 - margin / found.margin if found.margin else None


def _cost_of_ignoring(report: Report) -> str:
    shares = [share for share in map(_narrowing, report.metrics.values()) if share is not None]
    if not shares:
        return ""
    if median(shares) < 0.02:
        return "With rows as the unit they would typically have been no narrower."
    return f"With rows as the unit they would wrongly have been about {median(shares):.0%} narrower."


def _metric_label(report: Report, name: str) -> str:
    exploratory = report.look is not None and name in report.look.not_prespecified
    return capitalised(title_of(name)) + (" *" if exploratory else "")


def _overall(report: Report, results: ModelResults) -> Table:
    rows = []
    for name, found in results.metrics.items():
        share, counts = _narrowing(found), ""
        if isinstance(found, Interval) and found.denominator is not None:
            counts = f"{found.numerator:,} of {found.denominator:,}"
        if isinstance(found, Undefined):
            values = ["undefined" if found.estimate is None else f"{found.estimate:.3g}", "see note"]
        else:
            values = [estimate_text(found), limits_text(found)]
        naive = "" if share is None else f"{abs(share):.0%} {'narrower' if share >= 0 else 'wider'}"
        rows.append([_metric_label(report, name), *values, counts, naive])
    caption = [f"Performance on {size_text(report.rows, report.events, report.clusters)}."]
    if report.threshold is not None:
        caption.append(f"Rows are called positive from {report.threshold:g}.")
    caption += ["The last column is the interval's width if clusters were ignored."] * any(row[-1] for row in rows)
    caption += ["* Not prespecified."] * any(row[0].endswith("*") for row in rows)
    level = f"{percent(report.confidence_level)} {'PI' if report.claim == 'new_site' else 'CI'}"
    return table(["Metric", "Estimate", level, "Count", "Rows as unit"], rows, " ".join(caption))


def _notes_of(entries: Mapping[str, Any], known: Sequence[str] = ()) -> list[str]:
    """Each distinct note once, with the metrics that it is about."""
    about: dict[str, list[str]] = {}
    for name, found in entries.items():
        for note in () if isinstance(found, Undefined) else found.notes:
            about.setdefault(note, []).append(title_of(name))
    notes = [
        note if len(names) == len(entries) else f"{capitalised(listed(names, most=4))}: {note[0].lower()}{note[1:]}"
        for note, names in about.items()
        if note not in known
    ]
    return [*(found.reason for found in entries.values() if isinstance(found, Undefined)), *notes]


def _comparisons(report: Report) -> Iterator[Block]:
    for name, differences in report.comparisons.items():
        rows = []
        for metric, found in differences.items():
            tests = ["", "", ""]
            if isinstance(found, Comparison):
                verdict = (
                    ""
                    if found.noninferiority is None
                    else f"{'shown' if found.significant else 'not shown'} within {found.noninferiority:g}"
                )
                tests = [p_text(found.p_value), "" if found.p_adjusted is None else p_text(found.p_adjusted), verdict]
            rows.append([_metric_label(report, metric), cell(found), *tests])
        columns = ["Metric", f"Difference ({percent(report.confidence_level)} CI)", "p", "Holm's p", "Non-inferiority"]
        sites = ", at these sites" if report.sites else ""
        yield table(columns, rows, f"{name!r} minus {report.baseline!r}, on the same rows{sites}.")
        if reasons := [found.reason for found in differences.values() if isinstance(found, Undefined)]:
            yield Notes(reasons)


def _by_part(noun: str, parts: Sequence[Part], names: Sequence[str], caption: str) -> Table:
    clustered = any(part.clusters < part.rows for part in parts)
    rows = [
        [part.name, f"{part.rows:,}", count_text(part.events), count_text(part.clusters if clustered else None)]
        + [cell(part.metrics[name]) for name in names]
        for part in parts
    ]
    return table([noun, "Rows", "Events", "Clusters", *(capitalised(title_of(name)) for name in names)], rows, caption)


def _sites(report: Report) -> Iterator[Block]:
    yield Notes([f"{CLAIM_TITLES[claim]}: {statement}." for claim, statement in report.statements.items()])
    for model, results in report.models.items():
        rows = []
        for name, found in results.claims["new_site"].items():
            new = ["undefined", "", ""]
            if isinstance(found, NewSite):
                some = f"{found.sites_used:,}" if any(site.left_out for site in results.sites) else ""
                new = [limits_text(found), f"{found.between_sd:.2g}", some]
            rows.append(
                [
                    _metric_label(report, name),
                    cell(results.pooled[name]),
                    cell(results.claims["average_site"][name]),
                    *new,
                ]
            )
        caption = f"Three claims for {model!r}. SD is between sites, on the logit or log scale for bounded metrics."
        yield table(["Metric", *CLAIM_TITLES.values(), "SD", "Sites"], rows, caption)
        main = _main(report)
        if len(results.sites) <= MOST_SITE_ROWS // 2:
            if notes := _notes_of(results.claims["new_site"]):
                yield Notes(notes)
        elif any(site.left_out for site in results.sites):
            first = results.claims["new_site"][main]
            yield Notes(
                [
                    "A site is not averaged where it is too small, or has too few classes, to have a value of its own. "
                    "The JSON and CSV forms name those sites for every metric, with the reason.",
                    *(f"{capitalised(title_of(main))}: {note}" for note in getattr(first, "notes", ())),
                ]
            )
        names = list(
            dict.fromkeys([main, *(name for name in BESIDE_MAIN if name in results.metrics), *results.metrics])
        )
        sites, caption = results.sites, f"Each site's own results for {model!r}."
        if len(sites) > MOST_SITE_ROWS:
            sites = tuple(sorted(sites, key=lambda site: -site.rows)[: MOST_SITE_ROWS // 2])
            caption += (
                f" These are the {len(sites)} largest of {len(results.sites):,}; the CSV and JSON forms hold all."
            )
        yield _by_part("Site", sites, names[: SITE_COLUMNS - any(site.clusters < site.rows for site in sites)], caption)


def _subgroups(report: Report) -> Iterator[Block]:
    level = f"{percent(report.confidence_level)} {'simultaneous ' if report.simultaneous else ''}CI"
    noun = "cluster" if report.study.clustered else "row"
    for model, results in report.models.items():
        for column, parts in results.subgroups.items():
            yield _by_part(column, parts, [_main(report)], f"{model!r} by {column!r} ({level}).")
            for part in parts[:1] if len(parts) == 2 else parts:
                other = parts[1] if len(parts) == 2 else None
                rows = [
                    [
                        _metric_label(report, name),
                        cell(found),
                        cell(other.metrics[name]) if other else "",
                        cell(part.gaps[name]),
                    ]
                    for name, found in part.metrics.items()
                ]
                rest = repr(other.name) if other else "the rest"
                caption = f"{model!r} where {column!r} is {part.name!r}, and its gap to {rest}."
                yield table(["Metric", part.name, other.name if other else "", "Gap"], rows, caption)
            small = [
                f"{part.name!r} is too small for a margin of {report.subgroup_margin:.2g} in "
                f"{title_of(_main(report))}: it has {counted(part.clusters, noun)} "
                f"and needs about {part.more_clusters:,} more."
                for part in parts
                if part.more_clusters
            ]
            if small:
                yield Notes(small, warning=True)


def _forests(report: Report) -> dict[str, Figure]:
    main, model = _main(report), next(iter(report.models))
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


def _curves(report: Report) -> dict[str, Figure]:
    kinds = {sample.prediction for sample in report.study.samples}
    ranked = report.outcome == "binary" and "labels" not in kinds and report.events not in (0, report.rows)
    risks = ranked and kinds == {"probabilities"}
    band = f"with pointwise {percent(report.confidence_level)} bands" + (
        " that allow for clusters" if report.study.clustered else ""
    )
    offered = {
        "roc": (ranked, f"ROC curve, {band}."),
        "precision_recall": (ranked, f"Precision against recall, {band}."),
        "calibration": (
            risks or report.outcome == "continuous",
            f"Calibration, {band}, above the distribution of predictions.",
        ),
        "decision": (risks, f"Decision curve, {band}."),
    }
    return {name: Figure(partial(_draw, name, report), caption) for name, (suits, caption) in offered.items() if suits}


def _draw(name: str, report: Report) -> PlotlyFigure:
    from testsize.display.figures import evaluation

    return getattr(evaluation, name)(report)
