"""A report's sections on sites and subgroups."""

from __future__ import annotations

from collections.abc import Iterator

from testsize.display.document import Block, Notes, filled_table
from testsize.display.pages.evaluation.entries import CLAIM_TITLES, by_part, metric_label, notes_of
from testsize.display.phrases import cell, limits_text, title_of
from testsize.evaluation.report import Report
from testsize.intervals.sites.result import NewSite
from testsize.support.wording import capitalised, counted, percent

# Tables with a line for each site have room for the main metric and a few more.
SITE_COLUMNS, BESIDE_MAIN = 3, ("oe_ratio", "brier", "rmse", "calibration_intercept", "accuracy", "macro_f1")
MOST_SITE_ROWS = 30


def site_blocks(report: Report) -> Iterator[Block]:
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
                    metric_label(report, name),
                    cell(results.pooled[name]),
                    cell(results.claims["average_site"][name]),
                    *new,
                ]
            )
        caption = f"Three claims for {model!r}. SD is between sites, on the logit or log scale for bounded metrics."
        yield filled_table(["Metric", *CLAIM_TITLES.values(), "SD", "Sites"], rows, caption)
        main = report.main_metric
        if len(results.sites) <= MOST_SITE_ROWS // 2:
            if notes := notes_of(results.claims["new_site"]):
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
        yield by_part("Site", sites, names[: SITE_COLUMNS - any(site.clusters < site.rows for site in sites)], caption)


def subgroup_blocks(report: Report) -> Iterator[Block]:
    level = f"{percent(report.confidence_level)} {'simultaneous ' if report.simultaneous else ''}CI"
    noun = "cluster" if report.study.clustered else "row"
    for model, results in report.models.items():
        for column, parts in results.subgroups.items():
            yield by_part(column, parts, [report.main_metric], f"{model!r} by {column!r} ({level}).")
            for part in parts[:1] if len(parts) == 2 else parts:
                other = parts[1] if len(parts) == 2 else None
                rows = [
                    [
                        metric_label(report, name),
                        cell(found),
                        cell(other.metrics[name]) if other else "",
                        cell(part.gaps[name]),
                    ]
                    for name, found in part.metrics.items()
                ]
                rest = repr(other.name) if other else "the rest"
                caption = f"{model!r} where {column!r} is {part.name!r}, and its gap to {rest}."
                yield filled_table(["Metric", part.name, other.name if other else "", "Gap"], rows, caption)
            small = [
                f"{part.name!r} is too small for a margin of {report.subgroup_margin:.2g} in "
                f"{title_of(report.main_metric)}: it has {counted(part.clusters, noun)} "
                f"and needs about {part.more_clusters:,} more."
                for part in parts
                if part.more_clusters
            ]
            if small:
                yield Notes(small, warning=True)
