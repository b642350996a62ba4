"""What a result has to say, apart from how it is drawn.

A result is described once, as blocks. The terminal, Markdown, HTML and the app each draw the same blocks.
Every string here is plain text, which may hold users' labels: escaping is the drawer's job.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from testsize.support.messages import Spelling, worded

if TYPE_CHECKING:
    from plotly.graph_objects import Figure as PlotlyFigure

    from testsize.support.results import Result

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True)
class Heading:
    """Starts a section, which runs to the next heading."""

    text: str
    topic: str = ""  # a fixed name for the section, since `text` may hold the user's words
    folded: bool = False  # a detail: left out of the summary, and closed at first on a web page


@dataclass(frozen=True)
class Paragraph:
    text: str
    lead: bool = False  # the answer itself, drawn to stand out


@dataclass(frozen=True)
class Notes:
    items: Sequence[str]
    warning: bool = False


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    text_columns: int = 1  # this many columns hold names, whatever they look like


@dataclass(frozen=True)
class Code:
    text: str
    language: str = "python"


@dataclass(frozen=True)
class Figure:
    """Drawn only where figures can be shown, so text output never pays for it."""

    draw: Callable[[], PlotlyFigure]
    caption: str


Block = Heading | Paragraph | Notes | Table | Code | Figure


@dataclass(frozen=True)
class Document:
    title: str
    blocks: Sequence[Block]

    @property
    def has_folds(self) -> bool:
        return any(isinstance(block, Heading) and block.folded for block in self.blocks)

    def sections(self) -> list[tuple[Heading | None, list[Block]]]:
        """The opening blocks, which have no heading, and then each heading with its own."""
        found: list[tuple[Heading | None, list[Block]]] = [(None, [])]
        for block in self.blocks:
            if isinstance(block, Heading):
                found.append((block, []))
            else:
                found[-1][1].append(block)
        return found

    def without_figures(self) -> Document:
        """For a form that cannot draw them. A heading that had only figures goes too."""
        kept: list[Block] = []
        for heading, blocks in self.sections():
            rest = [block for block in blocks if not isinstance(block, Figure)]
            kept += [heading, *rest] if heading and (rest or not blocks) else rest
        return Document(self.title, kept)

    def summary(self, way_to_rest: str) -> Document:
        """Without the folded sections. If there are any, it ends by saying how to get them."""
        if not self.has_folds:
            return self
        kept: list[Block] = []
        for heading, blocks in self.sections():
            kept += blocks if heading is None else [] if heading.folded else [heading, *blocks]
        return Document(self.title, [*kept, Paragraph(f"This is a summary. For everything, {way_to_rest}.")])


def pages_of(result: Result) -> ModuleType:
    """The module that words a result: `display.pages.planning` for those of `testsize.planning`, and so on."""
    return import_module(f"testsize.display.pages.{type(result).__module__.split('.')[1]}")


def describe(result: Result) -> Document:
    """The document for any result."""
    document: Document = pages_of(result).describe(result)
    return document


def respelled(document: Document, spell: Spelling) -> Document:
    """The document with each option that it names, in a block of any kind, as `spell` writes it."""

    def within(part: Any) -> Any:
        if isinstance(part, str):
            return worded(part, spell)
        if isinstance(part, list | tuple):
            return [within(each) for each in part]
        if is_dataclass(part) and not isinstance(part, type):
            return replace(part, **{field.name: within(getattr(part, field.name)) for field in fields(part)})
        return part

    found: Document = within(document)
    return found


def visible(text: str, *, keep_lines: bool = False) -> str:
    r"""`text` on one line, with characters that would steer a terminal or reorder a page spelled out.

    >>> print(visible("North\x1b[2J\nwing"))
    North\x1b[2J wing
    """
    if keep_lines:
        return "\n".join(visible(line) for line in text.split("\n"))
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], re.sub(r"[\t\r\n]+", " ", text))


def section(text: str, topic: str, blocks: Iterable[Block]) -> list[Block]:
    """A folded section, or nothing if it would be empty."""
    blocks = list(blocks)
    return [Heading(text, topic, folded=True), *blocks] if blocks else []


def remarks(items: Sequence[str], *, warning: bool = False) -> list[Block]:
    """Notes, or nothing if there are none."""
    return [Notes(items, warning)] if items else []


def filled_table(columns: list[str], rows: list[list[str]], caption: str = "", text_columns: int = 1) -> Table:
    """A table without the columns that have nothing in them."""
    kept = [place for place in range(len(columns)) if any(row[place] for row in rows)]
    text_columns = sum(place < text_columns for place in kept)
    return Table(
        [columns[place] for place in kept], [[row[place] for place in kept] for row in rows], caption, text_columns
    )
