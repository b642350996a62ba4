"""Documents as Markdown, with pipe tables and without figures."""

import re

from testsize.display.document import Block, Code, Document, Heading, Notes, Paragraph, Table, visible

# Marks that act anywhere in a line, then underscores at a word's edge, then what turns text into a link or an emoji.
_INLINE = re.compile(r"[\\`*\[\]<>&|~$#@{^]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.", re.IGNORECASE)
_LINE_START = re.compile(r"^(\d+(?=[.)](?:\s|$))|(?=[-+=](?![\d.])))")


def escaped(text: str) -> str:
    r"""`text` as Markdown that shows exactly that text.

    >>> print(escaped("p_simple is *not* <b>bold</b>"))
    p_simple is \*not\* \<b\>bold\</b\>
    """
    return _LINE_START.sub(r"\1\\", _INLINE.sub(r"\\\g<0>", visible(text).strip()))


def as_markdown(document: Document) -> str:
    parts = [f"# {escaped(document.title)}" if document.title else "", *map(_block, document.without_figures().blocks)]
    return "\n\n".join(part for part in parts if part) + "\n"


def _block(block: Block) -> str:
    match block:
        case Heading(text):
            return f"## {escaped(text)}"
        case Paragraph(text, lead):
            return f"**{escaped(text)}**" if lead and text.strip() else escaped(text)
        case Notes(items, warning):
            return "\n".join(f"- {'**Warning:** ' if warning else ''}{escaped(item)}" for item in items)
        case Table():
            return _table(block)
        case Code(text, language):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            return f"{fence}{language}\n{visible(text, keep_lines=True)}\n{fence}"
    return ""


def _table(table: Table) -> str:
    columns = []
    for place, cells in enumerate(zip(table.columns, *table.rows, strict=True)):
        header, *body = map(escaped, cells)
        width = max(3, *map(len, [header, *body]))
        left = place < table.text_columns
        rule = "-" * width if left else "-" * (width - 1) + ":"
        columns.append([cell.ljust(width) if left else cell.rjust(width) for cell in (header, rule, *body)])
    lines = "\n".join(f"| {' | '.join(row)} |" for row in zip(*columns, strict=True))
    return f"{escaped(table.caption)}\n\n{lines}" if table.caption else lines
