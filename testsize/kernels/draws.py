"""Bootstrap draws, and totals under them. A draw depends on the seed and the resample's number alone."""

import math

import numpy as np
from numpy.typing import NDArray

from testsize.kernels import LANES, kernel
from testsize.support.arrays import Counts, Floats, Ints

GOLDEN = np.uint64(0x9E3779B97F4A7C15)
# Poisson(1)'s distribution function at 0 to 9, on 32 bits. One draw in 10^8 would be above 10.
POISSON_STEPS = tuple(np.uint32(2**32 * sum(1 / math.factorial(j) for j in range(k + 1)) / math.e) for k in range(10))


@kernel
def scramble(state: np.uint64) -> np.uint64:
    """SplitMix64's output function."""
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@kernel
def stream_start(seed: int, resample: int) -> np.uint64:
    return scramble(scramble(np.uint64(seed) + GOLDEN) + np.uint64(resample) * GOLDEN)


@kernel
def multinomial_counts(seed: int, first: int, width: int, units: Ints, edges: Ints) -> Counts:
    """Draw each stratum's own number of units with replacement. Stratum s is units[edges[s]:edges[s + 1]]."""
    counts = np.zeros((len(units), width), dtype=np.uint8)
    for lane in range(width):
        state = stream_start(seed, first + lane)
        for stratum in range(len(edges) - 1):
            start, size = np.uint64(edges[stratum]), np.uint64(edges[stratum + 1] - edges[stratum])
            for _ in range(size):
                state += GOLDEN
                counts[units[start + ((scramble(state) >> np.uint64(32)) * size >> np.uint64(32))], lane] += 1
    return counts


@kernel
def poisson_counts(seed: int, first: int, width: int, units: Ints) -> Counts:
    """Draw each unit a Poisson(1) number of times: the multinomial with a random total, and free of branches."""
    counts = np.empty((len(units), width), dtype=np.uint8)
    streams = np.empty(width, dtype=np.uint32)
    for lane in range(width):
        streams[lane] = np.uint32(stream_start(seed, first + lane))
    for place in range(len(units)):
        drawn, offset = counts[units[place]], np.uint32(np.uint64(place) * np.uint64(0x9E3779B9))
        for lane in range(width):
            # MurmurHash3's 32-bit output function. The casts keep the arithmetic in 32-bit lanes.
            bits = np.uint32(streams[lane] + offset)
            bits = np.uint32(np.uint32(bits ^ (bits >> np.uint32(16))) * np.uint32(0x85EBCA6B))
            bits = np.uint32(np.uint32(bits ^ (bits >> np.uint32(13))) * np.uint32(0xC2B2AE35))
            bits = np.uint32(bits ^ (bits >> np.uint32(16)))
            count = np.uint8(0)
            for step in range(10):
                count = np.uint8(count + np.uint8(bits >= POISSON_STEPS[step]))
            drawn[lane] = count
    return counts


@kernel
def mix_into(hashes: NDArray[np.uint64], bits: NDArray[np.uint64]) -> None:
    """Fold one more column into each row's hash."""
    for row in range(len(hashes)):
        hashes[row] = scramble(hashes[row] + GOLDEN + bits[row])


@kernel
def resampled_totals(table: Floats, counts: Counts) -> Floats:
    """table @ counts, summed in a fixed order and skipping zeros."""
    totals = np.zeros((len(table), counts.shape[1]))
    for start in range(0, len(counts), LANES):  # so that the counts stay in cache from one column to the next
        for column in range(len(table)):
            total = totals[column]
            for unit in range(start, min(start + LANES, len(counts))):
                amount, drawn = table[column, unit], counts[unit]
                if amount != 0:
                    for lane in range(len(total)):
                        total[lane] += amount * drawn[lane]
    return totals


@kernel
def sum_by(hashes: NDArray[np.uint64], group: Ints, groups: int) -> NDArray[np.uint64]:
    """A hash for each group that no order of its members changes."""
    sums = np.zeros(groups, dtype=np.uint64)
    for member in range(len(hashes)):
        sums[group[member]] += scramble(hashes[member])
    return sums
