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

from testsize.display.document import (
    Block,
    Code,
    Document,
    Figure,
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


def show(result: Result, spell: Spelling = str) -> None:
    """Print a result: fitted to the window in a terminal, and as `str(result)` in a pipe."""
    console = Console(force_jupyter=False)
    for line in _lines(respelled(describe(result), spell), console.width if console.is_terminal else UNLIMITED):
        line.plain = line.plain.encode(console.encoding, "backslashreplace").decode(console.encoding)
        console.print(line, soft_wrap=True)


def as_text(document: Document) -> str:
    return "\n".join(line.plain for line in _lines(document, UNLIMITED))


def _lines(document: Document, width: int) -> list[Text]:
    blocks = [block for block in document.blocks if not isinstance(block, Figure)]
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
    columns = [[visible(cell) for cell in cells] for cells in zip(table.columns, *table.rows, strict=True)]
    natural = [max(map(cell_len, cells)) for cells in columns]
    least = [_least_width(cells, wraps=place < table.text_columns) for place, cells in enumerate(columns)]
    panels = [[0]]
    for place in range(1, len(columns)):
        if len(panels[-1]) > 1 and sum(least[kept] + GAP for kept in panels[-1]) + least[place] > width:
            panels.append([0])
        panels[-1].append(place)

    drawn = []
    for panel in panels:
        grid = RichTable(box=RULE_UNDER_HEADER, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        spare = max(0, width + GAP - sum(least[place] + GAP for place in panel))
        for place in panel:
            extra = min(spare, natural[place] - least[place])
            spare -= extra
            justify = "left" if place < table.text_columns else "right"
            grid.add_column(Text(columns[place][0]), justify=justify, width=least[place] + extra, overflow="fold")  # type: ignore[arg-type]
        for row in range(1, len(table.rows) + 1):
            grid.add_row(*(Text(columns[place][row]) for place in panel))
        drawn.append(_drawn(grid))
    return _spaced(drawn)


def _least_width(cells: Sequence[str], *, wraps: bool) -> int:
    """The narrowest that a column can be with no word, and no cell of numbers, broken."""
    header, *body = cells
    pieces = [word for cell in body for word in cell.split()] if wraps else body
    comfortable = min(16, max(map(cell_len, body), default=0))
    return max(1, comfortable, *map(cell_len, [*header.split(), *pieces]))


def _drawn(grid: RichTable) -> list[Text]:
    canvas = Console(file=io.StringIO(), width=UNLIMITED, force_jupyter=False, legacy_windows=False)
    lines = [
        Text.assemble(*((piece.text, piece.style or "") for piece in pieces))
        for pieces in canvas.render_lines(grid, pad=False)
    ]
    for line in lines:
        line.rstrip()
    return lines
