"""Which columns `only=True` loads unasked: those that mark training and test rows, or folds, so that none is missed."""

import pyarrow as pa

from testsize.inputs.cells import Column, is_text
from testsize.inputs.distinct import bytes_in
from testsize.inputs.roles.folds import could_be_folds
from testsize.inputs.roles.partitions import (
    MOST_PARTITIONS,
    SAMPLED_ROWS,
    could_be_partition,
    partitions_in,
    spread_rows,
)

_WITHOUT_LETTERS = pa.chunked_array([["0"]])


def worth_loading(title: str, first_rows: pa.ChunkedArray) -> bool:
    """Whether a column's name, type and first rows leave it open. They cannot show more, as rows may be sorted."""
    if could_be_folds(Column(title, first_rows)):
        return True
    if is_text(first_rows):
        return len(first_rows) <= MOST_PARTITIONS or len(first_rows.unique()) <= MOST_PARTITIONS
    return could_be_partition(Column(title, first_rows))


def marks_partitions(title: str, values: pa.ChunkedArray) -> bool:
    sample = values.take(spread_rows(len(values))) if len(values) > SAMPLED_ROWS else values
    first_rows = values
    if values.type == pa.string() and all(bytes_in(chunk).max(initial=0) < ord("A") for chunk in values.chunks):
        first_rows = sample = _WITHOUT_LETTERS  # only its name can then say anything
    if could_be_folds(Column(title, first_rows)):
        return True
    return could_be_partition(Column(title, sample)) and partitions_in(Column(title, values)) is not None
