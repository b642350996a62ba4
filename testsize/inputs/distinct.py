"""A column as its distinct values and each row's place among them. Long columns of short texts go through a kernel."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from testsize.support.arrays import Ints, kernel_pays

MOST_PADDING = 4  # times their own size that texts may take up, once each is as long as the longest


def dictionary_encoded(values: pa.ChunkedArray) -> pa.DictionaryArray:
    """The distinct values are in order of first appearance. Texts that differ only in final NULs may count as one."""
    if values.type in (pa.string(), pa.large_string()) and kernel_pays(len(values)):
        filled = (values.fill_null("") if values.null_count else values).cast(pa.large_string())
        texts = filled.chunk(0) if filled.num_chunks == 1 else filled.combine_chunks()  # which would copy even one
        _, edges, data = texts.buffers()
        if found := _numbered(data, np.frombuffer(edges, np.int64)[texts.offset :][: len(texts) + 1]):
            return pa.DictionaryArray.from_arrays(found[0], texts.take(found[1]), safe=False)
    return pc.dictionary_encode(values).combine_chunks()


def bytes_in(texts: pa.Array) -> Ints:
    """Every byte that the texts' buffer holds."""
    data, seen = np.frombuffer(texts.buffers()[2] or b"", np.uint8), np.zeros(256, dtype=bool)
    if kernel_pays(len(texts)):
        from testsize.kernels.texts import mark_bytes

        mark_bytes(data, seen)
    else:
        seen[data] = True
    return np.flatnonzero(seen)


def _numbered(data: Any, edges: Ints) -> tuple[NDArray[np.int32], NDArray[np.int32]] | None:
    """Each row's number, and each number's first row. Row r is the bytes data[edges[r]:edges[r + 1]]."""
    rows, size, width = len(edges) - 1, int(edges[-1]), -(-int(np.diff(edges).max()) // 8)
    if size < 8 or width * rows > MOST_PADDING * max((size - edges[0]) // 8, rows):
        return None
    from testsize.kernels.texts import number_texts

    # Memory that no text reaches is never touched, and so costs nothing.
    table, seen = np.zeros(rows + rows // 3, np.int32), np.empty((rows, width), np.uint64)
    codes, first_rows = np.empty(rows, np.int32), np.empty(rows, np.int32)
    count = number_texts(np.ndarray(size - 7, "<u8", data, strides=1), edges, table, seen, codes, first_rows)
    return codes, first_rows[:count]
