"""Array types, and the few operations that every layer uses."""

import math
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Counts = NDArray[np.uint8]  # how often each unit (row) is drawn in each resample (column)
UNBOUNDED = (-math.inf, math.inf)
BLOCK = 16384
WORTH_COMPILING = 100_000  # rows, below which one more kernel saves too little to be worth compiling


def dot(first: Floats, second: Floats) -> float:
    """The sum of products. BLAS would make its last digits depend on the number of threads."""
    return float(np.einsum("i,i", first, second))


def kernel_pays(rows: int) -> bool:
    """Whether to use a kernel for what a library can do too. That never saves the half second of starting numba."""
    return rows > WORTH_COMPILING and "testsize.kernels.draws" in sys.modules


def blocks(length: int) -> list[slice]:
    """Stretches of a long column that are short enough for their working arrays to stay in cache."""
    return [slice(start, start + BLOCK) for start in range(0, length, BLOCK)]


def blockwise(function: Callable[..., Any], columns: Sequence[Any]) -> Floats:
    """An elementwise function of long columns, a block at a time."""
    found = np.empty(len(columns[0]))
    for block in blocks(len(found)):
        found[block] = function(*[column[block] for column in columns])
    return found


def log_odds(risks: Floats) -> Floats:
    """SciPy's `logit` takes five times as long."""
    return blockwise(lambda risk: np.log(risk / (1 - risk)), [risks])


def renumbered(codes: Ints, count: int) -> tuple[Ints, Ints]:
    """Which of the numbers below `count` occur, and each code's place among those. It needs no sort, unless few do."""
    if count > 8 * len(codes):
        present, places = np.unique(codes, return_inverse=True)
        return present, places
    used = np.zeros(count, dtype=bool)
    used[codes] = True
    return np.flatnonzero(used), np.ascontiguousarray(codes) if used.all() else (np.cumsum(used) - 1).take(codes)


def run_numbers(starts: Ints, count: int) -> Ints:
    """For each of `count` places, the number of its run. Runs begin at `starts`, the first of which is 0."""
    steps = np.zeros(count, dtype=np.int64)
    steps[starts[1:]] = 1
    return np.cumsum(steps, out=steps)


def effective_count(sizes: Floats) -> float:
    """How many equal sizes would be as spread out as these: (sum w)^2 / sum w^2."""
    squares = dot(sizes, sizes)
    return float(sizes.sum()) ** 2 / squares if squares else 0.0


def power_sums(function: Callable[..., Floats], values: Floats, highest: int) -> list[float]:
    """The sums of the second and higher powers of an elementwise function, also a block at a time."""
    sums = [0.0] * (highest - 1)
    for block in blocks(len(values)):
        power = first = function(values[block])
        for place in range(len(sums)):
            sums[place] += dot(power, first)
            power = power * first if place < len(sums) - 1 else power
    return sums


def standard_moments(values: Floats) -> tuple[float, float]:
    """Skewness and kurtosis."""
    mean = values.sum() / len(values)
    variance, third, fourth = (each / len(values) for each in power_sums(lambda own: own - mean, values, 4))
    return (0.0, 3.0) if variance < 1e-150 else (third / variance**1.5, fourth / variance**2)
