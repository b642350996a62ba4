"""Numbers and lists as they appear in sentences."""

import math
from collections.abc import Iterable
from typing import SupportsFloat

from testsize.support.messages import Message, Option, joined, parts_of

_IRREGULAR = {"child": "children", "person": "people", "woman": "women", "man": "men", "mouse": "mice"}
_IRREGULAR |= {"tooth": "teeth", "foot": "feet", "calf": "calves", "locus": "loci"}
_IRREGULAR |= {same: same for same in ("fish", "sheep", "series", "species")}


def plural(noun: str) -> str:
    """The plural of an English noun, or of the last word of several.

    >>> plural("donor"), plural("family"), plural("biopsy batch"), plural("child")
    ('donors', 'families', 'biopsy batches', 'children')
    """
    before, space, last = noun.rpartition(" ")
    if last in _IRREGULAR:
        return before + space + _IRREGULAR[last]
    if noun.endswith("y") and not noun.endswith(("ay", "ey", "oy", "uy")):
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "x", "z", "ch", "sh")) else "s")


def counted(count: SupportsFloat, noun: str, many: str | None = None) -> str:
    """A count with its noun.

    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{float(count):,.0f} {noun if float(count) == 1 else many or plural(noun)}"


def listed(items: Iterable[object], *, last: str = "and", most: int = 6) -> str:
    """A list in prose, cut short when long.

    >>> listed("abc"), listed(range(9), most=2)
    ('a, b and c', '0, 1 and 7 more')
    """
    words = [item if isinstance(item, Message | Option) else str(item) for item in items]
    if len(words) > most + 1:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return Message(*words) if len(words) < 2 else Message(joined(", ", words[:-1]), f" {last} ", words[-1])


def quoted(items: Iterable[object], *, last: str = "and", most: int = 6) -> str:
    """As `listed`, with quotes around text so that spaces and types show."""
    return listed((repr(str(item)) if isinstance(item, str) else item for item in items), last=last, most=most)


def plain_number(value: float) -> float:
    """A number as one would type it, for an option's value.

    >>> plain_number(100 * 0.07), plain_number(0.1 + 0.2)
    (7, 0.3)
    """
    typed = float(f"{value:g}")
    return int(typed) if typed.is_integer() else typed


def percent(share: float) -> str:
    """A share such as a confidence level, with no needless digits.

    >>> percent(0.95), percent(0.975)
    ('95%', '97.5%')
    """
    return f"{100 * share:.4g}%"


def level_text(level: float) -> str:
    """A confidence level, with the digits to tell it from 100%.

    >>> level_text(0.95), level_text(0.9999883)
    ('95%', '99.9988%')
    """
    return f"{100 * level:.{1 - math.floor(math.log10(100 * (1 - level)))}f}%" if level > 0.999 else percent(level)


def rounded(value: float, margin: float) -> str:
    """`value` to the decimal place that shows two digits of `margin`.

    >>> rounded(0.82353, 0.17), rounded(0.82353, 0.004), rounded(15234.5, 1200)
    ('0.82', '0.8235', '15,234')
    """
    if not math.isfinite(value):
        return "infinity" if value > 0 else "-infinity"
    if not (math.isfinite(margin) and margin > 0):
        return f"{value:.4g}"
    places = max(0, 1 - math.floor(math.log10(margin)))
    if places > 8:
        return f"{value:.{max(2, places + math.floor(math.log10(abs(value) or margin)) + 1)}g}"
    return f"{value:z,.{places}f}"


def capitalised(text: str) -> str:
    """An option keeps its own spelling."""
    first, *rest = parts_of(text) or [""]
    return text if isinstance(first, Option) else Message(first[:1].upper() + first[1:], *rest)
