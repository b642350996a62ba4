"""Parquet, with the index that pandas may have stored in it."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow.parquet import ParquetFile

from testsize.inputs.roles.partitions import SAMPLED_ROWS
from testsize.inputs.tables.cells import Cells, Request
from testsize.inputs.tables.formats.header import match_names, repeated
from testsize.inputs.tables.sources import InputFile
from testsize.inputs.tables.unnamed import marks_partitions, worth_loading

Index = dict[str, tuple[int, int, int]]  # the start, stop and step of an index that is not stored row by row
_CELLS_AT_A_TIME = 5_000_000  # of columns that are loaded only to be looked at


def read_parquet(source: InputFile, request: Request) -> Cells:
    pa.array(pd.PeriodIndex([], freq="D"))  # pandas teaches Arrow its own types only once one is used
    try:
        file = ParquetFile(source.file)
        rows = file.metadata.num_rows
        schema, index = _with_index(file.schema_arrow, rows)
        header = schema.names
        named = match_names(header, request, source.name)
        titles = [header[place] for place in set(named.values())] if request.only else header
        uses = Counter(header)
        if twice := [title for title in titles if uses[title] > 1]:
            raise repeated(twice[0], schema.get_all_field_indices(twice[0]), source.name)
        stored = _Stored(source, file, schema, index, as_dictionaries=request.only)
        found = stored.columns(titles)
        if request.only and rows:
            found |= stored.partitions([title for title in header if title not in found and uses[title] == 1])
    except (pa.ArrowException, OSError) as error:
        raise source.damaged("Parquet", error) from None
    columns = {place: found[title] for place, title in enumerate(header) if title in found}
    return Cells(header, columns, named, range(1, rows + 1), "row", na="text", schema=schema)


class _Stored:
    """A file's columns. Arrow's own threads are kept away from it, since one that outlives Python aborts it."""

    def __init__(self, source: InputFile, file: Any, schema: pa.Schema, index: Index, as_dictionaries: bool) -> None:
        self.source, self.schema, self.index, self.rows = source, schema, index, file.metadata.num_rows
        # As a dictionary, ten million ids take four bytes each.
        texts = [each.name for each in schema if as_dictionaries and each.type in (pa.string(), pa.large_string())]
        self.file = ParquetFile(source.file, metadata=file.metadata, read_dictionary=texts, pre_buffer=False)
        self.sizes = Counter(dict.fromkeys(index, 8 * self.rows))
        for group in map(file.metadata.row_group, range(file.num_row_groups)):
            for part in map(group.column, range(group.num_columns)):
                for title in accumulate(part.path_in_schema.split("."), "{}.{}".format):  # and any column that it is in
                    self.sizes[title] += max(part.total_uncompressed_size, 8 * part.num_values)

    def columns(self, titles: Sequence[str]) -> dict[str, pa.ChunkedArray]:
        self.source.check_size(sum(self.sizes[title] for title in titles))
        written = [title for title in titles if title not in self.index]
        # Group by group, since one growing buffer would need twice the memory.
        groups = [self.file.read_row_group(n, written, use_threads=False) for n in range(self.file.num_row_groups)]
        table = pa.concat_tables(groups or [self.schema.empty_table()])
        found = {title: pa.chunked_array([np.arange(*self.index[title])]) for title in titles if title in self.index}
        for title in written:  # Arrow can do little with a view
            found[title] = (
                table[title].cast(pa.large_string()) if table[title].type == pa.string_view() else table[title]
            )
        return found

    def partitions(self, titles: Sequence[str]) -> dict[str, pa.ChunkedArray]:
        """Those of the columns that mark training and test rows."""
        kinds = {title: self.schema.field(title).type for title in titles if title not in self.index}
        titles = [title for title, kind in kinds.items() if worth_loading(title, pa.chunked_array([], kind))]
        first = next(self.file.iter_batches(SAMPLED_ROWS, columns=titles, use_threads=False)) if titles else {}
        titles = [title for title in titles if worth_loading(title, pa.chunked_array([first[title]]))]
        step = max(1, _CELLS_AT_A_TIME // self.rows)
        batches = (self.columns(titles[start : start + step]) for start in range(0, len(titles), step))
        return {
            title: values for batch in batches for title, values in batch.items() if marks_partitions(title, values)
        }


def _with_index(schema: pa.Schema, rows: int) -> tuple[pa.Schema, Index]:
    """pandas stores an index of evenly spaced ids as a start, a stop and a step. It becomes a column like any other.

    What other programs noted is kept for writing the table back, but for notes that would hide an added column.
    """
    notes = {key: note for key, note in (schema.metadata or {}).items() if not key.startswith(b"org.apache.spark")}
    index = {}
    with suppress(KeyError, TypeError, ValueError):  # pandas did not write this file
        pandas = json.loads(notes.pop(b"pandas"))
        levels = [level for level in pandas["index_columns"] if isinstance(level, str)]
        for level in (level for level in pandas["index_columns"] if isinstance(level, dict)):
            name, steps = level["name"], (level["start"], level["stop"], level["step"])
            if len(range(*steps)) == rows and (name is not None or range(*steps) != range(rows)):
                title = "__index_level_0__" if name is None or str(name) in schema.names else str(name)
                index[title], schema = steps, schema.append(pa.field(title, pa.int64()))
                levels.append(title)
                kinds = {"pandas_type": "int64", "numpy_type": "int64", "metadata": None}
                pandas["columns"].append({"name": name, "field_name": title, **kinds})
        # With column_indexes, pandas would try to read an added column's name as a number if the others were.
        notes[b"pandas"] = json.dumps(pandas | {"index_columns": levels, "column_indexes": []})
    return schema.with_metadata(notes), index
