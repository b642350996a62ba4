"""What a result has to say, apart from how it is drawn.

A result is described once, as blocks. The terminal, Markdown, HTML and the app each draw the same blocks.
Every string here is plain text, which may hold users' labels: escaping is the drawer's job.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from plotly.graph_objects import Figure as PlotlyFigure

    from testsize.results import Result


@dataclass(frozen=True)
class Heading:
    text: str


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
    text_columns: int = 1  # this many columns align left, and the rest right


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


def describe(result: Result) -> Document:
    """The document for any result. `testsize.planning`'s come from `display.pages.planning.describe`, and so on."""
    package = type(result).__module__.split(".")[1]
    document: Document = import_module(f"testsize.display.pages.{package}").describe(result)
    return document
