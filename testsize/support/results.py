"""What every result can do: print, convert and save itself."""

from __future__ import annotations

import dataclasses
import json
import math
from collections.abc import Mapping
from os import PathLike
from typing import Any

import numpy as np

# Field metadata for working data, such as one label a row, that stays out of `to_dict` and JSON.
UNLISTED = {"unlisted": True}


def plain(value: Any) -> Any:
    """`value` in JSON's types. Infinite and missing numbers become None, and other labels their text."""
    if isinstance(value, Result):
        return value.to_dict()
    if dataclasses.is_dataclass(value):
        return _listed_fields(value)
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [plain(item) for item in value]
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, int) else str(value)


def _listed_fields(record: Any) -> dict[str, Any]:
    fields = [field.name for field in dataclasses.fields(record) if not field.metadata.get("unlisted")]
    return {name: plain(getattr(record, name)) for name in fields}


class Result:
    """The base of the frozen dataclasses that public functions return."""

    def __init_subclass__(cls) -> None:
        # At a prompt, the sentence says more than forty fields. A dataclass keeps only a repr that is its own.
        cls.__repr__ = Result.__str__  # type: ignore[method-assign, assignment]

    def to_dict(self) -> dict[str, Any]:
        """The result as plain dicts, lists, text and numbers."""
        return _listed_fields(self)

    def to_json(self) -> str:
        """`to_dict` as one JSON document."""
        return json.dumps(self.to_dict(), indent=2, allow_nan=False)

    def to_text(self) -> str:
        """The whole result as plain text. Printing a long result, such as a report, gives only its summary."""
        return self._rendered("text")

    def to_markdown(self) -> str:
        """The whole result as Markdown."""
        return self._rendered("markdown")

    def to_html(self) -> str:
        """One self-contained page, figures included, that opens offline."""
        return self._rendered("html")

    def save(self, path: str | PathLike[str]) -> None:
        """Write the result in the format that the file's ending names: .html, .md, .json, .csv or .txt.

        An existing file is replaced only if it is an earlier result of this kind.
        """
        from testsize.display.export import output
        from testsize.support.files import write

        write(output(self, path))

    def __str__(self) -> str:
        return self._rendered("summary")

    def _repr_html_(self) -> str:
        return self._rendered("notebook")

    def _rendered(self, form: str) -> str:
        from testsize.display.export import render

        return render(self, form)

    def _displayed(self, what: str) -> Any:
        from testsize.display.document import pages_of

        return getattr(pages_of(self), what)(self)
