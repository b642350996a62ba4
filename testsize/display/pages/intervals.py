"""An interval or a comparison as a sentence fit for a paper."""

from testsize.display.document import Block, Document, Paragraph
from testsize.intervals.result import Comparison, Interval
from testsize.metrics import METRICS
from testsize.results import Result
from testsize.wording import counted, percent, rounded


def title_of(metric: str) -> str:
    return METRICS[metric].title if metric in METRICS else metric


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def limits_text(found: Interval) -> str:
    low, high = (_limit_text(limit, found) for limit in (found.low, found.high))
    return {"greater": f"at least {low}", "less": f"at most {high}"}.get(found.alternative, f"{low} to {high}")


def estimate_text(found: Interval) -> str:
    return _limit_text(found.estimate, found)


def _limit_text(value: float, found: Interval) -> str:
    """To the digits that suit the nearer limit, so that a lopsided interval keeps its short side."""
    sides = [side for side in (found.estimate - found.low, found.high - found.estimate) if side > 0]
    return rounded(value, max(min(found.margin, 3 * min(sides, default=0)), found.margin / 10))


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
        f"in {size_text(found.rows, found.events, found.clusters)}."
    )


def describe(result: Result) -> Document:
    assert isinstance(result, Interval)
    facts = [f"Method: {method_text(result)}."]
    if result.alternative == "two-sided":
        facts.append(f"Margin {rounded(result.margin, result.margin)} (width {rounded(result.width, result.margin)}).")
    if result.clusters < result.rows and result.design_effect and result.effective_size:
        facts.append(f"Design effect {result.design_effect:,.1f}; effective size {result.effective_size:,.0f}.")
    blocks: list[Block] = [Paragraph(sentence(result), lead=True), Paragraph(" ".join(facts))]
    return Document("", [*blocks, *map(Paragraph, result.notes)])
