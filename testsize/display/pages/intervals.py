"""An interval or a comparison as a sentence fit for a paper."""

from testsize.display.document import Block, Document, Figure, Notes, Paragraph, Table
from testsize.display.figures.forest import forest
from testsize.intervals.result import Comparison, Interval, Undefined
from testsize.intervals.sites import NewSite
from testsize.metrics import METRICS
from testsize.results import Result
from testsize.wording import counted, percent, rounded


def title_of(metric: str) -> str:
    return METRICS[metric].title if metric in METRICS else metric


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def limits_text(found: Interval | NewSite) -> str:
    low, high = (_limit_text(limit, found) for limit in (found.low, found.high))
    return {"greater": f"at least {low}", "less": f"at most {high}"}.get(found.alternative, f"{low} to {high}")


def estimate_text(found: Interval | NewSite) -> str:
    return _limit_text(found.estimate, found)


def _limit_text(value: float, found: Interval | NewSite) -> str:
    """To the digits that suit the nearer limit, so that a lopsided interval keeps its short side."""
    sides = [side for side in (found.estimate - found.low, found.high - found.estimate) if side > 0]
    margin = max(min(found.margin, 3 * min(sides, default=0)), found.margin / 10)
    if isinstance(found, Comparison):  # a limit must not round onto the null, or it would seem to contradict p
        nearest = min(abs(found.low - found.null), abs(found.high - found.null))
        margin = max(min(margin, 19 * nearest), margin / 100)
    return rounded(value, margin)


def p_text(p_value: float) -> str:
    return "< 0.001" if p_value < 0.001 else f"{p_value:.3f}" if p_value < 0.1 else f"{p_value:.2f}"


def size_text(rows: int, events: int | None, clusters: int, noun: str = "cluster") -> str:
    with_events = "" if events is None else f" ({counted(events, 'event')})"
    if clusters == rows:
        return counted(rows, "independent row") + with_events
    return f"{counted(rows, 'row')}{with_events} from {counted(clusters, noun)}"


def method_text(found: Interval) -> str:
    df = "" if found.df is None else f", {found.df:,.{0 if found.df >= 20 or found.df.is_integer() else 1}f} df"
    draws = "" if found.n_resamples is None else f"; {found.n_resamples:,} resamples, seed {found.seed}"
    return found.description + df + draws


def sentence(found: Interval) -> str:
    name, level = title_of(found.metric), percent(found.confidence_level)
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


def cell(found: Interval | NewSite | Undefined) -> str:
    """An estimate and its limits, for a table."""
    if isinstance(found, Undefined):
        return "undefined" if found.estimate is None else f"{found.estimate:.3g} (no interval)"
    return f"{estimate_text(found)} ({limits_text(found)})"


def count_text(count: int | None) -> str:
    return "" if count is None else f"{count:,}"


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
            table(["Site", "Rows", "Events", f"{capitalised(name)} ({level} CI)", "Not averaged"], rows),
            Notes(found.notes),
            Figure(
                lambda: forest({site.name: site.result for site in found.sites}, summaries, capitalised(name)),
                f"{capitalised(name)} at each site.",
            ),
        ],
    )


def table(columns: list[str], rows: list[list[str]], caption: str = "", text_columns: int = 1) -> Table:
    """A table without the columns that have nothing in them."""
    kept = [place for place in range(len(columns)) if any(row[place] for row in rows)]
    return Table(
        [columns[place] for place in kept], [[row[place] for place in kept] for row in rows], caption, text_columns
    )


def describe(result: Result) -> Document:
    if isinstance(result, NewSite):
        return _new_site(result)
    assert isinstance(result, Interval)
    facts = [f"Method: {method_text(result)}."]
    if result.alternative == "two-sided":
        facts.append(f"Margin {rounded(result.margin, result.margin)} (width {rounded(result.width, result.margin)}).")
    if result.clusters < result.rows and result.design_effect and result.effective_size:
        facts.append(f"Design effect {result.design_effect:,.1f}; effective size {result.effective_size:,.0f}.")
    blocks: list[Block] = [Paragraph(sentence(result), lead=True), Paragraph(" ".join(facts))]
    return Document("", [*blocks, *map(Paragraph, result.notes)])
