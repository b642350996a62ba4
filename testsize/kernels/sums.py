"""Totals by group. A `weight` of length 1 stands for every row."""

import numpy as np
from numpy.typing import NDArray

from testsize.kernels import kernel
from testsize.support.arrays import Flags, Floats, Ints


@kernel
def totals_by(values: Floats | Flags, group: Ints, groups: int) -> Floats:
    """As `np.bincount`, which would first check every group's number, and make a float of every flag."""
    totals = np.zeros(groups)
    for row in range(len(values)):
        totals[np.uint64(group[row])] += values[row]
    return totals


@kernel
def looked_up_totals(table: Floats, line: NDArray[np.uint16], weight: Floats, group: Ints, groups: int) -> Floats:
    """For each group, the weighted total of its rows' lines of a table."""
    totals, each = np.zeros((groups, table.shape[1])), len(weight) > 1
    for row in range(len(line)):
        own, amount = np.uint64(group[row]), weight[row * each]
        for column in range(table.shape[1]):
            totals[own, column] += amount * table[line[row], column]
    return totals


@kernel
def add_by_line(line: NDArray[np.uint16], weight: Floats, group: Ints, place: Ints, totals: Floats) -> None:
    """totals[place[group], line] += weight"""
    for row in range(len(line)):
        totals[np.uint64(place[np.uint64(group[row])]), line[row]] += weight[row * (len(weight) > 1)]


@kernel
def binned(
    x: Floats, risk: Floats, event: Flags, weight: Floats, start: float, scale: float, bins: int
) -> tuple[NDArray[np.uint16], Floats]:
    """Each row's place among the bins of x that have any weight; and their totals of 1, x, risk and event."""
    place, totals, each = np.empty(len(x), dtype=np.uint16), np.zeros((bins, 4)), len(weight) > 1
    for row in range(len(x)):
        own, amount = np.uint16((x[row] - start) * scale), weight[row * each]
        place[row] = own
        totals[own, 0] += amount
        totals[own, 1] += amount * x[row]
        totals[own, 2] += amount * risk[row]
        totals[own, 3] += amount * event[row]
    renumbered, used = np.empty(bins, dtype=np.uint16), 0
    for line in range(bins):
        used += totals[line, 0] > 0
        renumbered[line] = max(used - 1, 0)
    for row in range(len(x)):
        place[row] = renumbered[place[row]]
    return place, totals
