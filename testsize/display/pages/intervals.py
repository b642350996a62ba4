"""An interval or a comparison as a sentence fit for a paper."""

from testsize.display.document import Block, Document, Figure, Notes, Paragraph, filled_table
from testsize.display.figures.forest import forest
from testsize.display.phrases import (
    cell,
    count_text,
    estimate_text,
    limits_text,
    p_text,
    size_text,
    title_of,
)
from testsize.intervals.result import Comparison, Interval
from testsize.intervals.sites.result import NewSite
from testsize.support.results import Result
from testsize.support.wording import capitalised, counted, percent, rounded


def method_text(found: Interval) -> str:
    df = "" if found.df is None else f", {found.df:,.{0 if found.df >= 20 or found.df.is_integer() else 1}f} df"
    draws = "" if found.n_resamples is None else f"; {found.n_resamples:,} resamples, seed {found.seed}"
    return found.description + df + draws


def sentence(found: Interval) -> str:
    name = "cross-validated " * (found.fold_factor is not None) + title_of(found.metric)
    level = percent(found.confidence_level)
    sided = "" if found.alternative == "two-sided" else "one-sided "
    details = [f"{sided}{level} CI {limits_text(found)}"]
    if isinstance(found, Comparison):
        name = f"difference in {name}"
        first, second = (rounded(value, found.margin) for value in found.estimates)
        p_value = p_text(found.p_value)
        test = "" if found.noninferiority is None else f" for non-inferiority within {found.noninferiority:g}"
        details = [f"{first} against {second}", *details, f"p {'' if '<' in p_value else '= '}{p_value}{test}"]
    elif found.denominator is not None and found.study.samples[0].weight is None:
        details.insert(0, f"{found.numerator:,} of {found.denominator:,}")
    at = "" if found.threshold is None else f" at a threshold of {found.threshold:g}"
    return (
        f"The {name}{at} was {estimate_text(found)} ({'; '.join(details)}) "
        f"in {size_text(found.rows, found.events, found.clusters, found.unit)}."
    )


def _scored(found: Interval | NewSite) -> list[Block]:
    return [] if found.scored is None else [Paragraph(str(found.scored))]


def _new_site(found: NewSite) -> Document:
    name, level = title_of(found.metric), percent(found.confidence_level)
    scale = "" if found.scale == "identity" else f" on the {found.scale} scale"
    method = (
        "averaged over the between-site SD"
        if found.method == "bayes"
        else "by REML with Hartung and Knapp's adjustment"
    )
    rows = [
        [site.name, count_text(site.rows), count_text(site.events), cell(site.result), site.left_out or ""]
        for site in found.sites
    ]
    summaries = {"Average site": found.average, "New site": found}
    return Document(
        "",
        [
            Paragraph(
                f"At a new site, the {name} is expected to be {limits_text(found)} ({level} prediction interval from "
                f"{counted(found.sites_used, 'site')}, {method}).",
                lead=True,
            ),
            Paragraph(f"The average over sites is {cell(found.average)}, and their SD {found.between_sd:.2g}{scale}."),
            filled_table(["Site", "Rows", "Events", f"{capitalised(name)} ({level} CI)", "Not averaged"], rows),
            Notes(found.notes),
            *_scored(found),
            Figure(
                lambda: forest({site.name: site.result for site in found.sites}, summaries, capitalised(name)),
                f"{capitalised(name)} at each site.",
            ),
        ],
    )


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
