"""Padding that puts the digits of a table's column under each other, in a font of fixed width."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from testsize.display.document import Table, visible

# A number with its sign or bracket, up to its units digit; and the rest of that word.
_NUMBER = re.compile(r"([(<+-]* ?\d[\d,]*)(.*)")
_WORD = re.compile(r"(?:< )?\S+")


class Column(NamedTuple):
    """A table's column, ready to draw. Numbers are padded so that their digits line up."""

    title: str
    cells: list[str]
    of_numbers: bool


def columns_of(table: Table) -> list[Column]:
    found = []
    for place, column in enumerate(zip(table.columns, *table.rows, strict=True)):
        title, *cells = map(visible, column)
        of_numbers = place >= table.text_columns and any(
            _NUMBER.match(word) for cell in cells for word in _WORD.findall(cell)
        )
        found.append(Column(title, aligned(cells) if of_numbers else cells, of_numbers))
    return found


def aligned(cells: Sequence[str]) -> list[str]:
    """The cells at one width, with their first numbers' decimal points in line, and those of cells that read alike.

    Each number keeps its own digits, since they show how precise it is. Only spaces are added.

    >>> for cell in aligned(["0.800 (0.738 to 0.851)", "-0.06 (-0.39 to 0.27)", "12 (no interval)", "undefined"]):
    ...     print(repr(cell))
    ' 0.800  (0.738 to 0.851)'
    '-0.06  (-0.39  to 0.27) '
    '12     (no interval)    '
    '               undefined'
    """
    words = [_WORD.findall(cell) for cell in cells]
    leads = [place for place, own in enumerate(words) if own and _NUMBER.match(own[0])]
    firsts = dict(zip(leads, _under_each_other([words[place].pop(0) for place in leads]), strict=True))
    alike: dict[tuple[str, ...], list[int]] = {}
    for place, own in enumerate(words):
        alike.setdefault(tuple("" if _NUMBER.match(word) else word for word in own), []).append(place)
    for shape, places in alike.items():
        for slot in range(len(shape)):
            for place, word in zip(places, _under_each_other([words[place][slot] for place in places]), strict=True):
                words[place][slot] = word
    lines = [" ".join([firsts[place], *own] if place in firsts else own) for place, own in enumerate(words)]
    led, width = max((len(lines[place]) for place in leads), default=0), max(map(len, lines), default=0)
    return [(line.ljust(led) if place in firsts else line).rjust(width) for place, line in enumerate(lines)]


def _under_each_other(words: Sequence[str]) -> list[str]:
    halves = [found.groups() if (found := _NUMBER.fullmatch(word)) else (word, "") for word in words]
    before, after = (max((len(half[side]) for half in halves), default=0) for side in (0, 1))
    return [whole.rjust(before) + rest.ljust(after) for whole, rest in halves]
