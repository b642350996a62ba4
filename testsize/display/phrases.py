"""Estimates, limits and counts as they read in a sentence or a table's cell."""

from testsize.intervals.result import Comparison, Interval, Undefined
from testsize.intervals.sites.result import NewSite
from testsize.metrics import METRICS
from testsize.support.wording import counted, rounded


def title_of(metric: str) -> str:
    return METRICS[metric].title if metric in METRICS else metric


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


def verdict_text(found: Comparison) -> str:
    """What a comparison shows of the first model, or nothing."""
    if found.noninferiority is not None:
        shown = f"non-inferiority {'shown' if found.not_worse else 'not shown'} within {found.noninferiority:g}"
        return shown + ", and better" * bool(found.better)
    if found.better:
        return "better"
    return ("worse" if found.good_side else "different") if found.significant else ""


def size_text(rows: int, events: int | None, clusters: int, noun: str = "cluster") -> str:
    with_events = "" if events is None else f" ({counted(events, 'event')})"
    if clusters == rows:
        return counted(rows, "independent row") + with_events
    return f"{counted(rows, 'row')}{with_events} from {counted(clusters, noun)}"


def cell(found: Interval | NewSite | Undefined) -> str:
    """An estimate and its limits, for a table."""
    if isinstance(found, Undefined):
        return "undefined" if found.estimate is None else f"{found.estimate:.3g} (no interval)"
    return f"{estimate_text(found)} ({limits_text(found)})"


def count_text(count: int | None) -> str:
    return "" if count is None else f"{count:,}"
