"""JSON Lines, which names its own columns and has its own mark for a missing value."""

from __future__ import annotations

import json
import re
from itertools import chain
from typing import Any

import numpy as np

from testsize.inputs.cells import as_arrow
from testsize.inputs.tables.cells import Cells, Request
from testsize.inputs.tables.formats.header import match_names, name_key
from testsize.support.errors import InputError


def read_json_lines(data: bytes, name: str, request: Request) -> Cells:
    """Arrow's reader would turn ids that look like dates into times, and refuse a column of mixed types."""
    samples = _inspect_samples(data)
    records, lines = (samples, list(range(1, len(samples) + 1))) if samples else _records(data, name)
    header = list(dict.fromkeys(chain.from_iterable(records)))
    named = match_names(header, request, name)
    for title, place in named.items():
        _check_spelled_once(title, header[place], header, records, lines)
    originals: dict[int, Any] = {place: [record.get(key) for record in records] for place, key in enumerate(header)}
    columns = {place: as_arrow(cells, request.decimal) for place, cells in originals.items()}
    return Cells(
        header,
        columns,
        named,
        np.array(lines, dtype=np.int64),
        "sample" if samples else "line",
        na="text",
        originals=originals,
    )


def _inspect_samples(data: bytes) -> list[dict[str, Any]]:
    """The samples of an Inspect log in JSON, each with the log's model and task. Empty for any other file."""
    if not re.match(rb'\s*\{\s*"version"', data):
        return []
    try:
        log = json.loads(data)
        about = {key: log["eval"][key] for key in ("model", "task")}
        return [about | sample for sample in log["samples"]]
    except (ValueError, RecursionError, KeyError, TypeError):
        return []


def _records(data: bytes, name: str) -> tuple[list[dict[str, Any]], list[int]]:
    decoder = json.JSONDecoder(object_pairs_hook=_record)
    records, lines = [], []
    for line, text in enumerate(data.splitlines(), 1):
        if not text.strip():
            continue
        try:
            record = decoder.decode(text.decode())
            if not isinstance(record, dict):
                raise ValueError("it is not an object")
            if b"\\ud" in text.lower():
                json.dumps(record, ensure_ascii=False).encode()  # half of an emoji is valid JSON, but is not text
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{name} is not JSON Lines on line {line}: {getattr(error, 'msg', error)}. "
                'Give each row its own line, as one object such as {"y": 1, "p": 0.8}.'
            ) from None
        records.append(record)
        lines.append(line)
    return records, lines


def _record(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(f"the key {max(keys, key=keys.count)!r} is repeated")
    return record


def _check_spelled_once(title: str, key: str, header: list[str], records: list[Any], lines: list[int]) -> None:
    for other in (other for other in header if other != key and name_key(other) == name_key(title)):
        for line, record in zip(lines, records, strict=True):
            if other in record and key not in record:
                raise InputError(f"The key {key!r} is spelled {other!r} on line {line}. Spell it one way.")
