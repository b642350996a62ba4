"""A result in each of its written forms."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from testsize.display.document import Document, describe
from testsize.errors import InputError
from testsize.files import check_no_manifest, write_atomic
from testsize.wording import listed, quoted

if TYPE_CHECKING:
    from testsize.results import Result

FORM_BY_ENDING = {".html": "html", ".md": "markdown", ".json": "json", ".csv": "csv", ".txt": "text"}


def render(result: Result, form: str) -> str:
    """The result as "text", "markdown", "html", "notebook", "json" or "csv"."""
    if form == "json":
        return result.to_json()
    if form != "csv":
        return draw(describe(result), form)
    if not hasattr(result, "to_frame"):
        raise InputError(f"This {type(result).__name__} is not a table, so it has no CSV form. Save it as .json.")
    from testsize.display.spreadsheet import as_csv

    return as_csv(result.to_frame())


def draw(document: Document, form: str) -> str:
    """A document as "text", "markdown", "html" or "notebook"."""
    if form == "text":
        from testsize.display.terminal import as_text

        return as_text(document)
    if form == "markdown":
        from testsize.display.markdown import as_markdown

        return as_markdown(document)
    if form in ("html", "notebook"):
        from testsize.display.web import as_fragment, as_page

        return as_page(document) if form == "html" else as_fragment(document)
    raise InputError(f"form must be {quoted([*FORM_BY_ENDING.values(), 'notebook'], last='or')}, not {form!r}.")


def form_of(path: str | PathLike[str]) -> str:
    """The form that a file's ending names."""
    ending = Path(path).suffix.lower()
    if ending not in FORM_BY_ENDING:
        raise InputError(
            f"Cannot tell which format {Path(path).name!r} should have. "
            f"End its name with {listed(FORM_BY_ENDING, last='or')}."
        )
    return FORM_BY_ENDING[ending]


def save(result: Result, path: str | PathLike[str]) -> None:
    """Write the result in the form that the file's ending names."""
    check_no_manifest(path)
    write_atomic(path, render(result, form_of(path)).removesuffix("\n") + "\n")
