"""Which columns `only=True` loads unasked: those that mark training and test rows, or folds, so that none is missed."""

import pyarrow as pa
import pyarrow.compute as pc

from testsize.inputs.cells import Column, is_text
from testsize.inputs.roles.folds import could_be_folds
from testsize.inputs.roles.partitions import (
    MOST_PARTITIONS,
    SAMPLED_ROWS,
    could_be_partition,
    partitions_in,
    spread_rows,
)


def worth_loading(title: str, first_rows: pa.ChunkedArray) -> bool:
    """Whether a column's name, type and first rows leave it open. They cannot show more, as rows may be sorted."""
    if could_be_folds(Column(title, first_rows)):
        return True
    if is_text(first_rows):
        return len(first_rows) <= MOST_PARTITIONS or len(first_rows.unique()) <= MOST_PARTITIONS
    return could_be_partition(Column(title, first_rows))


def marks_partitions(title: str, values: pa.ChunkedArray) -> bool:
    if could_be_folds(Column(title, values)):
        return True
    sample = values.take(spread_rows(len(values))) if len(values) > SAMPLED_ROWS else values
    if values.type == pa.string() and pc.ascii_lower(sample).equals(pc.ascii_upper(sample)):
        sample = pa.chunked_array([[pc.max(sample)]])  # without letters, one cell says as much as all
    return could_be_partition(Column(title, sample)) and partitions_in(Column(title, values)) is not None
