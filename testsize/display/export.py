"""A result in each of its written forms."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from testsize.display.document import Document, describe
from testsize.display.earlier import KINDS, Kind, header, is_earlier
from testsize.support.errors import InputError
from testsize.support.files import Location, Output, user_path
from testsize.support.wording import listed, quoted

if TYPE_CHECKING:
    from testsize.support.results import Result

FORM_BY_ENDING = {".html": "html", ".md": "markdown", ".json": "json", ".csv": "csv", ".txt": "text"}


def render(result: Result, form: str) -> str:
    """The result as "summary", "text", "markdown", "html", "notebook", "json" or "csv"."""
    if form == "json":
        return result.to_json()
    if form == "summary":
        return draw(describe(result).summary("print its to_text(), or save it"), "text")
    if form != "csv":
        return draw(describe(result), form)
    if not hasattr(result, "to_frame"):
        raise _not_a_table(type(result).__name__)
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


def form_of(path: Location) -> str:
    """The form that a file's ending names."""
    file = user_path(path)
    if file.suffix.lower() not in FORM_BY_ENDING:
        raise InputError(
            f"Cannot tell which format {file.name!r} should have. "
            f"End its name with {listed(FORM_BY_ENDING, last='or')}."
        )
    return FORM_BY_ENDING[file.suffix.lower()]


def output(result: Result, path: Location) -> Output:
    """The result as a file, in the form that the file's ending names."""
    content = render(result, form_of(path)).removesuffix("\n") + "\n"
    name = next((each.__name__ for each in type(result).__mro__ if each.__name__ in KINDS), "")
    return _output(KINDS.get(name), path, content)


def check_destination(class_name: str, path: Location) -> None:
    """Refuse now what `output` would refuse later, once a result of this class has been worked out."""
    kind = KINDS.get(class_name)
    if kind and not kind.columns and form_of(path) == "csv":
        raise _not_a_table(class_name)
    _output(kind, path, "").check()


def _output(kind: Kind | None, path: Location, content: str) -> Output:
    form = form_of(path)

    def replaces(file: Path) -> bool:
        # A split's table starts with the user's own index, so its header is not known beforehand.
        same_columns = form == "csv" and header(file) == content.partition("\n")[0] != ""
        return same_columns or (kind is not None and is_earlier(kind, form, file))

    refusal = f"is not an earlier {kind.noun if kind else 'result'}, so it is kept. Choose another name, or delete it."
    return Output(path, content.encode(), refusal, replaces)


def _not_a_table(class_name: str) -> InputError:
    return InputError(f"This {class_name} is not a table, so it has no CSV form. Save it as .json.")
