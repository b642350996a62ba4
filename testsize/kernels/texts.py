"""Telling long columns of short texts apart."""

import numpy as np
from numpy.typing import NDArray

from testsize.kernels import kernel
from testsize.kernels.draws import GOLDEN
from testsize.kernels.memory import prefetch
from testsize.support.arrays import Flags, Ints

Words = NDArray[np.uint64]
Codes = NDArray[np.int32]
EIGHT, HALF, BATCH = np.uint64(8), np.uint64(32), 256


@kernel
def _word(words: Words, start: np.uint64, end: np.uint64) -> np.uint64:
    """Up to eight bytes from `start`, without any from `end` on."""
    if start >= end:
        return np.uint64(0)
    inside = min(start, np.uint64(len(words) - 1))
    return np.uint64(words[inside] >> EIGHT * (start - inside) << EIGHT * (EIGHT - min(end - start, EIGHT)))


@kernel
def number_texts(words: Words, edges: Ints, table: Codes, seen: Words, codes: Codes, first_rows: Codes) -> int:
    """Number the texts in order of first appearance, fill in `codes` and `first_rows`, and count the distinct texts.

    Row r is bytes edges[r]:edges[r + 1], and words[b] holds the eight from byte b on. `table` is an empty hash table
    with more slots than there are rows. `seen` has a line for each row, wide enough for any text.
    """
    keys, slots = np.empty((BATCH, seen.shape[1]), dtype=np.uint64), np.empty(BATCH, dtype=np.uint64)
    width, size, count = np.uint64(seen.shape[1]), np.uint64(len(table)), 0
    for first in range(0, len(codes), BATCH):
        rows = min(BATCH, len(codes) - first)
        for row in range(rows):
            start, end = np.uint64(edges[first + row]), np.uint64(edges[first + row + 1])
            state = end - start
            for place in range(width):
                keys[row, place] = _word(words, start + EIGHT * place, end)
                state = (state ^ keys[row, place]) * GOLDEN
                state ^= state >> HALF
            slots[row] = (state * GOLDEN >> HALF) * size >> HALF
            prefetch(table, slots[row])
        for row in range(rows):
            prefetch(seen, max(table[slots[row]] - 1, 0))
        for row in range(rows):
            slot = slots[row]
            while table[slot]:
                differences = np.uint64(0)
                for place in range(width):
                    differences |= seen[np.uint64(table[slot] - 1), place] ^ keys[row, place]
                if not differences:
                    break
                slot = (slot if slot else size) - np.uint64(1)
            else:
                for place in range(width):
                    seen[count, place] = keys[row, place]
                first_rows[count], table[slot], count = first + row, count + 1, count + 1
            codes[first + row] = table[slot] - 1
    return count


@kernel
def mark_bytes(data: NDArray[np.uint8], seen: Flags) -> None:
    for byte in data:
        seen[byte] = True
