"""Documents in a terminal, and as plain text.

Every string goes to rich as a `Text`, which it never reads as markup.
"""

from __future__ import annotations

import io
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from testsize.display.alignment import Column, columns_of
from testsize.display.document import (
    Block,
    Code,
    Document,
    Heading,
    Notes,
    Paragraph,
    Table,
    describe,
    respelled,
    visible,
)
from testsize.support.messages import Spelling

if TYPE_CHECKING:
    from testsize.support.results import Result

PROSE_WIDTH = 100
UNLIMITED = 100_000
GAP = 2  # between a table's columns
RULE_UNDER_HEADER = box.Box("    \n    \n -- \n    \n    \n    \n    \n    \n", ascii=True)


def show(result: Result, spell: Spelling = str, *, full: bool = True) -> None:
    """Print a result or its summary: fitted to the window in a terminal, and as plain text in a pipe."""
    document = describe(result) if full else describe(result).summary("add --full, or --save report.html")
    console = Console(force_jupyter=False)
    for line in _lines(respelled(document, spell), console.width if console.is_terminal else UNLIMITED):
        line.plain = line.plain.encode(console.encoding, "backslashreplace").decode(console.encoding)
        console.print(line, soft_wrap=True)


def as_text(document: Document) -> str:
    return "\n".join(line.plain for line in _lines(document, UNLIMITED))


def _lines(document: Document, width: int) -> list[Text]:
    blocks = document.without_figures().blocks
    sentences = [Text(visible(block.text)) for block in blocks if isinstance(block, Paragraph)]
    if not document.title and len(sentences) == len(blocks):
        return sentences if width == UNLIMITED else [line for text in sentences for line in _wrapped(text.plain, width)]
    title = _wrapped(document.title, width, "bold underline") if document.title else []
    return _spaced([title, *(_block(block, width) for block in blocks)])


def _spaced(parts: Sequence[list[Text]]) -> list[Text]:
    return [line for part in parts if part for line in (Text(), *part)][1:]


def _block(block: Block, width: int) -> list[Text]:
    match block:
        case Heading(text):
            lines = _wrapped(text, width, "bold")
            return [*lines, Text("=" * max(line.cell_len for line in lines), "dim")]
        case Paragraph(text, lead):
            return _wrapped(text, width, "bold" if lead else "")
        case Notes(items, warning):
            mark = Text("Warning: ", "bold yellow") if warning else Text("- ")
            return [line for item in items for line in _wrapped(item, width, mark=mark)]
        case Code(text):  # never wrapped, so that it can be copied
            return [Text(line, "cyan") for line in visible(text, keep_lines=True).split("\n")]
        case Table():
            return [*(_wrapped(block.caption, width, "italic") if block.caption else []), *_table(block, width)]
    return []


def _wrapped(text: str, width: int, style: str = "", mark: Text | None = None) -> list[Text]:
    """Lines broken at spaces alone, so that a number stays whole. Those after a `mark` hang."""
    mark = mark or Text()
    first, *rest = textwrap.wrap(
        visible(text).strip(),
        min(width, PROSE_WIDTH),
        initial_indent=mark.plain,
        subsequent_indent="  " * bool(mark),
        break_long_words=False,
        break_on_hyphens=False,
    ) or [""]
    return [Text.assemble(mark, first[len(mark) :], style=style), *(Text(line, style) for line in rest)]


def _table(table: Table, width: int) -> list[Text]:
    """Words wrap to fit. If that is not enough, the table continues below, with its first column repeated."""
    columns = columns_of(table)
    natural = [max(map(cell_len, [column.title, *column.cells])) for column in columns]
    least = [_least_width(column) for column in columns]
    panels = [[0]]
    for place in range(1, len(columns)):
        if len(panels[-1]) > 1 and sum(least[kept] + GAP for kept in panels[-1]) + least[place] > width:
            panels.append([0])
        panels[-1].append(place)

    drawn = []
    for panel in panels:
        grid = RichTable(box=RULE_UNDER_HEADER, show_edge=False, pad_edge=True, padding=(0, 1, 0, 0))
        spare = max(0, width + GAP - sum(least[place] + GAP for place in panel))
        body = []
        for place in panel:
            extra, column = min(spare, natural[place] - least[place]), columns[place]
            spare -= extra
            room, side = least[place] + extra, "right" if column.of_numbers else "left"
            grid.add_column(Text(column.title, justify=side), width=room, overflow="fold")  # type: ignore[arg-type]
            # rich would strip a cell's padding to set it right.
            body.append([Text(cell.rjust(room) if column.of_numbers else cell) for cell in column.cells])
        for row in zip(*body, strict=True):
            grid.add_row(*row)
        drawn.append(_drawn(grid))
    return _spaced(drawn)


def _least_width(column: Column) -> int:
    """The narrowest that a column can be with no word, and no cell of numbers, broken."""
    pieces = column.cells if column.of_numbers else [word for cell in column.cells for word in cell.split()]
    comfortable = min(16, max(map(cell_len, column.cells), default=0))
    return max(1, comfortable, *map(cell_len, [*column.title.split(), *pieces]))


def _drawn(grid: RichTable) -> list[Text]:
    canvas = Console(file=io.StringIO(), width=UNLIMITED, force_jupyter=False, legacy_windows=False)
    lines = [
        Text.assemble(*((piece.text, piece.style or "") for piece in pieces))
        for pieces in canvas.render_lines(grid, pad=False)
    ]
    for line in lines:
        line.right_crop(1)  # the last column's padding, which takes a piece of the rule with it
        line.rstrip()
    return lines
