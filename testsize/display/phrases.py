"""Estimates, limits and counts as they read in a sentence or a table's cell."""

from testsize.intervals.result import Comparison, Interval, Undefined
from testsize.intervals.sites.result import NewSite
from testsize.metrics import METRICS
from testsize.support.nouns import Nouns
from testsize.support.wording import capitalised, counted, percent, plural, rounded


def title_of(metric: str) -> str:
    return METRICS[metric].title if metric in METRICS else metric


def limits_text(found: Interval | NewSite) -> str:
    """Both limits, or a one-sided interval's one limit with its name."""
    low, high = (_limit_text(limit, found) for limit in (found.low, found.high))
    return {"greater": f"lower limit {low}", "less": f"upper limit {high}"}.get(found.alternative, f"{low} to {high}")


def interval_text(found: Interval | NewSite) -> str:
    """The limits with their level, for a sentence: "95% CI 0.74 to 0.85" or "one-sided 95% lower limit 0.75"."""
    level, predicts = percent(found.confidence_level), isinstance(found, NewSite)
    if found.alternative == "two-sided":
        return f"{level} {'prediction interval' if predicts else 'CI'} {limits_text(found)}"
    return f"one-sided {level} {'prediction ' * predicts}{limits_text(found)}"


def level_title(level: float, alternative: str = "two-sided", kind: str = "CI") -> str:
    """What a table's limits are, for its caption or a column's title."""
    return f"{percent(level)} {kind}" if alternative == "two-sided" else f"one-sided {percent(level)} {kind}"


def estimate_text(found: Interval | NewSite) -> str:
    return _limit_text(found.estimate, found)


def _limit_text(value: float, found: Interval | NewSite) -> str:
    """To the digits that suit the nearer limit, so that a lopsided interval keeps its short side."""
    sides = [side for side in (found.estimate - found.low, found.high - found.estimate) if side > 0]
    margin = max(min(found.margin, 3 * min(sides, default=0)), found.margin / 10)
    if isinstance(found, Comparison):
        margin = telling_margin(margin, found.low, found.high, found.null)
    return rounded(value, margin)


def telling_margin(margin: float, low: float, high: float, value: float, most: int = 100) -> float:
    """A margin to round by, at which neither limit rounds onto `value` and so seems to contradict a verdict.

    It is at most `most` times finer than `margin`.
    """
    return max(min(margin, 19 * min(abs(low - value), abs(high - value))), margin / most)


def p_text(p_value: float) -> str:
    return "< 0.001" if p_value < 0.001 else f"{p_value:.3f}" if p_value < 0.1 else f"{p_value:.2f}"


def p_clause(found: Comparison) -> str:
    """The p-value in a sentence. It is Holm's if the comparison is one of several."""
    p_value = p_text(found.p_value if found.p_adjusted is None else found.p_adjusted)
    name = "p" if found.p_adjusted in (None, found.p_value) else "Holm's p"
    test = "" if found.noninferiority is None else f" for non-inferiority within {found.noninferiority:g}"
    return f"{name} {'' if '<' in p_value else '= '}{p_value}{test}"


def counts_text(found: Interval | NewSite | Undefined) -> str:
    """A proportion's counts. A weighted one has none, since they would not give it."""
    if not isinstance(found, Interval) or found.denominator is None or found.study.samples[0].weight is not None:
        return ""
    return f"{found.numerator:,} of {found.denominator:,}"


def verdict_text(found: Comparison) -> str:
    """What a comparison shows of the first model, or nothing."""
    if found.noninferiority is not None:
        shown = f"non-inferiority {'shown' if found.not_worse else 'not shown'} within {found.noninferiority:g}"
        return shown + ", and better" * bool(found.better)
    if found.better:
        return "better"
    return ("worse" if found.good_side else "different") if found.significant else ""


def size_text(rows: int, events: int | None, clusters: int, nouns: Nouns) -> str:
    """
    >>> size_text(1198, 346, 300, Nouns("donor")), size_text(300, None, 300, Nouns("donor"))
    ('1,198 rows (346 events) from 300 donors', '300 donors')
    """
    with_events = "" if events is None else f" ({counted(events, 'event')})"
    if clusters < rows:
        return f"{counted(rows, nouns.row)}{with_events} from {counted(clusters, nouns.cluster)}"
    unit = nouns.unit(clustered=False)
    return counted(rows, f"independent {unit}" if unit == nouns.row else unit) + with_events


def cell(found: Interval | NewSite | Undefined) -> str:
    """An estimate and its limits, for a table."""
    if isinstance(found, Undefined):
        return "undefined" if found.estimate is None else f"{found.estimate:.3g} (no interval)"
    return f"{estimate_text(found)} ({limits_text(found)})"


def count_text(count: int | None) -> str:
    return "" if count is None else f"{count:,}"


def column_title(noun: str) -> str:
    """Over a column that counts them: "Donors"."""
    return capitalised(plural(noun))
