"""An interval or a comparison as a sentence fit for a paper."""

from testsize.display.document import Block, Document, Figure, Paragraph, filled_table, remarks, section
from testsize.display.figures.forest import Results, forest
from testsize.display.phrases import (
    cell,
    column_title,
    count_text,
    counts_text,
    estimate_text,
    interval_text,
    level_title,
    limits_text,
    p_clause,
    size_text,
    title_of,
)
from testsize.intervals.result import Comparison, Interval
from testsize.intervals.sites.result import NewSite
from testsize.support.results import Result
from testsize.support.wording import capitalised, counted, plural, rounded

MOST_UNFOLDED = 20  # sites, whose table is part of the summary


def method_text(found: Interval) -> str:
    df = "" if found.df is None else f", {found.df:,.{0 if found.df >= 20 or found.df.is_integer() else 1}f} df"
    draws = "" if found.n_resamples is None else f"; {found.n_resamples:,} resamples, seed {found.seed}"
    return found.description + df + draws


def sentence(found: Interval) -> str:
    name = "cross-validated " * (found.fold_factor is not None) + title_of(found.metric)
    details = [counts_text(found), interval_text(found)]
    if isinstance(found, Comparison):
        name = f"difference in {name}"
        first, second = (rounded(value, found.margin) for value in found.estimates)
        details = [f"{first} against {second}", interval_text(found), p_clause(found)]
    at = "" if found.threshold is None else f" at a threshold of {found.threshold:g}"
    return (
        f"The {name}{at} was {estimate_text(found)} ({'; '.join(filter(None, details))}) "
        f"in {size_text(found.rows, found.events, found.clusters, found.study.nouns)}."
    )


def _scored(found: Interval | NewSite) -> list[Block]:
    return [] if found.scored is None else [Paragraph(str(found.scored))]


def _new_site(found: NewSite) -> Document:
    name, noun = title_of(found.metric), found.site_noun
    scale = "" if found.scale == "identity" else f" on the {found.scale} scale"
    method = (
        f"averaged over the SD between {plural(noun)}"
        if found.method == "bayes"
        else "by REML with Hartung and Knapp's adjustment"
    )
    expected = "is expected to be" if found.alternative == "two-sided" else "has the"
    level = level_title(found.confidence_level, found.alternative, "prediction interval")
    sites = _each_site(found)
    return Document(
        "",
        [
            Paragraph(
                f"At a new {noun}, the {name} {expected} {limits_text(found)} ({level} from "
                f"{counted(found.sites_used, noun)}, {method}).",
                lead=True,
            ),
            Paragraph(
                f"The average {name} over {plural(noun)} is {estimate_text(found.average)} "
                f"({interval_text(found.average)}), and its SD between them {found.between_sd:.2g}{scale}."
            ),
            *remarks(found.notes),
            *_scored(found),
            *(sites if len(found.sites) <= MOST_UNFOLDED else section(column_title(noun), "sites", sites)),
        ],
    )


def _each_site(found: NewSite) -> list[Block]:
    title, noun = capitalised(title_of(found.metric)), found.site_noun
    rows = [
        [site.name, count_text(site.rows), count_text(site.events), cell(site.result), site.left_out or ""]
        for site in found.sites
    ]
    level = level_title(found.confidence_level, found.alternative)
    table = filled_table([capitalised(noun), "Rows", "Events", f"{title} ({level})", "Not averaged"], rows)
    parts = {site.name: [site.result] for site in found.sites}
    summaries: Results = {f"Average {noun}": [found.average], f"New {noun}": [found]}
    return [table, Figure(lambda: forest(parts, summaries, title), f"{title} at each {noun}.")]


def describe(result: Result) -> Document:
    if isinstance(result, NewSite):
        return _new_site(result)
    assert isinstance(result, Interval)
    facts = [f"Method: {method_text(result)}."]
    if result.alternative == "two-sided":
        facts.append(f"Margin {rounded(result.margin, result.margin)} (width {rounded(result.width, result.margin)}).")
    if result.clusters < result.rows and result.design_effect and result.effective_size:
        effect = f"{result.design_effect:,.1f}" if result.design_effect >= 1 else "under 1"
        facts.append(f"Design effect {effect}; effective size {result.effective_size:,.0f}.")
    blocks: list[Block] = [Paragraph(sentence(result), lead=True), Paragraph(" ".join(facts))]
    return Document("", [*blocks, *map(Paragraph, result.notes), *_scored(result)])
