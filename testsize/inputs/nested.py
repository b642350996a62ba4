"""Dotted paths, such as `scores.match.value`, into cells that hold JSON."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from testsize.inputs.options import closest
from testsize.support.errors import InputError
from testsize.support.wording import quoted

SAMPLED_CELLS, MOST_PATHS, DEEPEST = 20, 100, 4
_ABSENT = object()


def root_of(name: Any, is_column: Callable[[str], bool]) -> str | None:
    """The longest start of a dotted name that is a column. Names and keys may have dots of their own."""
    if not isinstance(name, str):
        return None
    starts = (name[:place] for place in range(len(name) - 2, 0, -1) if name[place] == ".")
    return next(filter(is_column, starts), None)


def fields_at(cells: Iterable[Any], name: str, root: str) -> list[Any]:
    """What the rest of `name` reaches in each of the cells of the column `root`; None where it reaches nothing."""
    records = list(map(_parsed, cells))
    found = [_reached(record, name[len(root) + 1 :]) for record in records]
    if all(each is _ABSENT for each in found):
        paths = paths_in(records, root)
        held = f"Its fields are {quoted(paths, most=20)}." if paths else "It holds no nested fields."
        raise InputError(f"There is no column {name!r}, nor such a field within {root!r}.{closest(name, paths)} {held}")
    return [None if each is _ABSENT else each for each in found]


def paths_in(cells: Iterable[Any], root: str) -> list[str]:
    """The paths to single values in a column's first cells."""
    found = (path for cell in islice(cells, SAMPLED_CELLS) for path in _leaves(_parsed(cell), root, DEEPEST))
    return [path for path in dict.fromkeys(found) if path != root][:MOST_PATHS]


def _parsed(cell: Any) -> Any:
    """A flat file holds nested values as their JSON text."""
    if isinstance(cell, str) and cell.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
    return cell


def _reached(value: Any, path: str) -> Any:
    if isinstance(value, list | np.ndarray):
        place = path.partition(".")[0]
        value = {place: value[int(place)]} if place.isdecimal() and int(place) < len(value) else {}
    if not isinstance(value, Mapping):
        return _ABSENT
    if path in value:
        return value[path]
    key = root_of(path, value.__contains__)
    return _ABSENT if key is None else _reached(value[key], path[len(key) + 1 :])


def _leaves(value: Any, path: str, depth: int) -> Iterator[str]:
    if isinstance(value, Mapping):
        for key, inner in value.items() if depth else ():
            yield from _leaves(inner, f"{path}.{key}", depth - 1)
    elif not isinstance(value, list | np.ndarray):
        yield path
