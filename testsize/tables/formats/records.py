"""Parquet and JSON Lines, which name their own columns and have their own mark for a missing value."""

from __future__ import annotations

import json
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from testsize.errors import InputError
from testsize.tables.cells import Cells, Request, as_arrow
from testsize.tables.formats.header import match_names, name_key, repeated
from testsize.tables.sources import Source


def read_parquet(source: Source, request: Request) -> Cells:
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(source.file)
        header = file.schema_arrow.names
        named = match_names(header, request, source.name)
        places = sorted(set(named.values())) if request.only else range(len(header))
        titles = [header[place] for place in places]
        if len(set(titles)) < len(titles):
            title = max(titles, key=titles.count)
            raise repeated(title, file.schema_arrow.get_all_field_indices(title), source.name)
        source.check_size(_unpacked_size(file.metadata, titles))
        # Text is read as a dictionary, so that ten million ids take four bytes each.
        texts = [title for title in titles if file.schema_arrow.field(title).type in (pa.string(), pa.large_string())]
        file = ParquetFile(source.file, metadata=file.metadata, read_dictionary=texts if request.only else None)
        columns = {place: _parquet_column(file, header[place]) for place in places}
    except (pa.ArrowException, OSError) as error:
        raise source.damaged("Parquet", error) from None
    return Cells(header, columns, named, range(1, file.metadata.num_rows + 1), "row", na="text")


def _parquet_column(file: Any, title: str) -> pa.ChunkedArray:
    """Group by group, since one growing buffer would need twice the memory."""
    groups = [file.read_row_group(group, [title])[title] for group in range(file.num_row_groups)]
    chunks = [chunk for group in groups for chunk in group.chunks]
    return pa.chunked_array(chunks, None if chunks else pa.null())


def _unpacked_size(metadata: Any, titles: Sequence[str]) -> int:
    groups = [metadata.row_group(group) for group in range(metadata.num_row_groups)]
    parts = [group.column(column) for group in groups for column in range(group.num_columns)]
    wanted, nested = set(titles), tuple(f"{title}." for title in titles)
    return sum(
        max(part.total_uncompressed_size, 8 * part.num_values)
        for part in parts
        if part.path_in_schema in wanted or part.path_in_schema.startswith(nested)
    )


def read_json_lines(data: bytes, name: str, request: Request) -> Cells:
    """Arrow's reader would turn ids that look like dates into times, and refuse a column of mixed types."""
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
    header = list(dict.fromkeys(chain.from_iterable(records)))
    named = match_names(header, request, name)
    for title, place in named.items():
        _check_spelled_once(title, header[place], header, records, lines)
    places = sorted(set(named.values())) if request.only else range(len(header))
    originals: dict[int, Any] = {place: [record.get(header[place]) for record in records] for place in places}
    columns = {place: as_arrow(cells, request.decimal) for place, cells in originals.items()}
    return Cells(header, columns, named, np.array(lines, dtype=np.int64), na="text", originals=originals)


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
