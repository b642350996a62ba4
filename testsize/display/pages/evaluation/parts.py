"""What a report says of its sites and subgroups."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from testsize.display.document import Block, Notes, Table, filled_table, remarks
from testsize.display.pages.evaluation.entries import (
    COLUMNS,
    MOST_IN_FULL,
    by_model,
    by_part,
    claim_title,
    in_rank_order,
    level_of,
    metric_label,
    subgroup_level,
)
from testsize.display.pages.evaluation.notes import Shown, notes_on
from testsize.display.pages.evaluation.plots import site_figures, subgroup_figures
from testsize.display.phrases import cell, column_title, limits_text, title_of
from testsize.evaluation.findings import SliceResults
from testsize.evaluation.report import Report
from testsize.intervals.sites.result import NewSite
from testsize.support.wording import capitalised, counted

# Tables with a line for each site have room for the main metric and a few more.
BESIDE_MAIN = ("oe_ratio", "brier", "rmse", "calibration_intercept", "accuracy", "macro_f1")
MOST_SITE_ROWS = 30


def site_blocks(report: Report) -> Iterator[Block]:
    if not report.sites:
        return
    yield Notes([f"{claim_title(report, claim)}: {statement}." for claim, statement in report.statements.items()])
    yield from site_figures(report).values()
    if len(report.models) > MOST_IN_FULL:
        main, models = report.main_metric, report.models.items()
        columns = {
            claim_title(report, claim): {model: own.claims[claim][main] for model, own in models}
            for claim in report.statements
        }
        caption = f"The {title_of(main)}. The CSV and JSON forms hold each {report.nouns.site}'s own."
        yield from by_model(in_rank_order(report), columns, caption)
        return
    for model in report.models:
        yield _claims(report, model)
        yield from remarks(_notes_on_claims(report, model))
        yield _each_site(report, model)


def _claims(report: Report, model: str) -> Table:
    results, rows = report.models[model], []
    for name, found in results.claims["new_site"].items():
        new = ["undefined", "", ""]
        if isinstance(found, NewSite):
            used = f"{found.sites_used:,}" if any(site.left_out for site in results.sites) else ""
            new = [limits_text(found), f"{found.between_sd:#.2g}".removesuffix("."), used]
        average = results.claims["average_site"][name]
        rows.append([metric_label(report, name), cell(results.pooled[name]), cell(average), *new])
    claims = [claim_title(report, claim) for claim in report.statements]
    caption = (
        f"Three claims for {model!r}. SD is between {report.nouns.sites}, "
        "on the logit or log scale for bounded metrics."
    )
    return filled_table(["Metric", *claims, "SD", column_title(report.nouns.site)], rows, caption)


def _notes_on_claims(report: Report, model: str) -> list[str]:
    """With many sites, each metric leaves out others, and only the main one's are named."""
    results = report.models[model]
    predicted = results.claims["new_site"]
    if len(results.sites) <= MOST_SITE_ROWS // 2:
        return notes_on(report, map(Shown, predicted.values()))
    if not any(site.left_out for site in results.sites):
        return []
    title = capitalised(title_of(report.main_metric))
    return [
        f"Some {report.nouns.sites} are not averaged, being too small, or having too few classes, for a value of their "
        "own. The JSON and CSV forms name those for every metric, with the reason.",
        *(f"{title}: " + note for note in getattr(predicted[report.main_metric], "notes", ())),
    ]


def _each_site(report: Report, model: str) -> Table:
    results, noun = report.models[model], report.nouns.site
    beside = (name for name in BESIDE_MAIN if name in results.metrics)
    names = list(dict.fromkeys([report.main_metric, *beside, *results.metrics]))
    sites, caption = results.sites, f"Each {noun}'s own results for {model!r} ({level_of(report)})."
    if len(sites) > MOST_SITE_ROWS:
        sites = tuple(sorted(sites, key=lambda site: -site.rows)[: MOST_SITE_ROWS // 2])
        caption += f" These are the {len(sites)} largest of {len(results.sites):,}; the CSV and JSON forms hold all."
    room = COLUMNS - any(site.clusters < site.rows for site in sites)
    return by_part(report, capitalised(noun), sites, names[:room], caption)


def subgroup_blocks(report: Report) -> Iterator[Block]:
    yield from subgroup_figures(report).values()
    main, level = report.main_metric, subgroup_level(report)
    if len(report.models) > MOST_IN_FULL:
        for column, parts in report.subgroups.items():
            columns = {
                f"{part.name} ({counted(part.rows, report.nouns.row)})": {
                    model: own.subgroups[column][place].metrics[main] for model, own in report.models.items()
                }
                for place, part in enumerate(parts)
            }
            caption = f"The {title_of(main)} by {column!r} ({level}). The CSV and JSON forms hold the gaps."
            yield from by_model(in_rank_order(report), columns, caption)
        return
    for model, results in report.models.items():
        for column, parts in results.subgroups.items():
            yield by_part(report, column, parts, [main], f"The {title_of(main)} of {model!r} by {column!r} ({level}).")
            yield from _gaps(report, f"{model!r} where {column!r} is", parts)
            yield from remarks([_more_needed(report, part) for part in parts if part.more_clusters], warning=True)


def _gaps(report: Report, subject: str, parts: Sequence[SliceResults]) -> Iterator[Table]:
    """Every metric in each group, and its gap to the other rows. Two groups share one table."""
    for part, *others in [parts] if len(parts) == 2 else [[part] for part in parts]:
        rows = [
            [metric_label(report, name), *(cell(each.metrics[name]) for each in (part, *others)), cell(part.gaps[name])]
            for name in part.metrics
        ]
        rest = repr(others[0].name) if others else "the rest"
        columns = ["Metric", *(each.name for each in (part, *others)), "Gap"]
        yield Table(columns, rows, f"{subject} {part.name!r}, and its gap to {rest}.")


def _more_needed(report: Report, part: SliceResults) -> str:
    return (
        f"{part.name!r} is too small for a margin of {report.subgroup_margin:.2g} in {title_of(report.main_metric)}: "
        f"it has {counted(part.clusters, report.study.unit_noun)} and needs about {part.more_clusters:,} more."
    )
