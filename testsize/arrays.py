"""Array types, and two sums that every layer uses."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Counts = NDArray[np.uint8]  # how often each unit (row) is drawn in each resample (column)


def dot(first: Floats, second: Floats) -> float:
    """The sum of products. BLAS would make its last digits depend on the number of threads."""
    return float(np.einsum("i,i", first, second))


def effective_count(sizes: Floats) -> float:
    """How many equal sizes would be as spread out as these: (sum w)^2 / sum w^2."""
    squares = dot(sizes, sizes)
    return float(sizes.sum()) ** 2 / squares if squares else 0.0
