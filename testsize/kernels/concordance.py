"""Sums over pairs of an event and a later row, in n log n.

Rows are in order of time, and neighbours with the same `key` make no pair. `rank` is 0 for the highest score. A pair
weighs the first row's `as_event` times the other's `as_later`, and is concordant if the event has the higher score;
a tie counts half. Both sweeps give each row's concordant weight, and its whole weight.

The rows that have been passed are held by rank in a tree with WIDTH branches a node. A row touches one cell at each
level and an event one node, in loops of a fixed length that need no branching.
"""

import numpy as np

from testsize.kernels import kernel
from testsize.support.arrays import Floats, Ints

BITS = 6
WIDTH = 1 << BITS
# How much an event in one cell of a node outscores each of the others: at the lowest level, and higher up.
OUTSCORES = np.array([np.triu(np.ones((WIDTH, WIDTH)), 1) + tie * np.eye(WIDTH) for tie in (0.5, 0.0)])


@kernel
def _level_starts(rank: Ints) -> Ints:
    """Where each level of the tree starts, and last where the tree ends."""
    starts, highest = [0], rank.max()
    while highest or len(starts) == 1:
        highest >>= BITS
        starts.append(starts[-1] + WIDTH * (highest + 1))
    return np.array(starts)


@kernel
def sums_as_later(rank: Ints, key: Ints, as_event: Floats, as_later: Floats, edges: Ints, by_row: bool) -> Floats:
    """Over pairs with earlier events, by row or by segment. Only rows edges[s]:edges[s + 1] are paired together."""
    starts, sums = _level_starts(rank), np.zeros((2, len(rank) if by_row else len(edges) - 1))
    tree = np.zeros(starts[-1])
    for segment in range(len(edges) - 1):
        total, passed = 0.0, edges[segment]
        for row in range(edges[segment], edges[segment + 1]):
            while key[passed] != key[row]:
                if as_event[passed] > 0:
                    total += as_event[passed]
                    _add_event(tree, starts, rank[passed], as_event[passed], 1.0)
                passed += 1
            higher = 0.0
            for level in range(len(starts) - 1):
                higher += tree[np.uint64(starts[level] + (rank[row] >> BITS * level))]
            sums[0, row if by_row else segment] += as_later[row] * higher
            sums[1, row if by_row else segment] += as_later[row] * total
        if segment + 2 < len(edges):  # clear only what this segment touched
            for row in range(edges[segment], passed):
                if as_event[row] > 0:
                    _add_event(tree, starts, rank[row], 0.0, 0.0)
    return sums


@kernel
def _add_event(tree: Floats, starts: Ints, rank: int, amount: float, kept: float) -> None:
    for level in range(len(starts) - 1):
        cell = np.uint64(starts[level] + (rank >> BITS * level))
        place = cell & np.uint64(WIDTH - 1)
        for other in range(np.uint64(WIDTH)):
            own = cell - place + np.uint64(other)
            tree[own] = kept * tree[own] + amount * OUTSCORES[min(level, 1), place, other]


@kernel
def sums_as_event(rank: Ints, key: Ints, as_event: Floats, as_later: Floats, events: Ints) -> Floats:
    """Over the pairs with later rows, for each of the rows `events`."""
    starts, sums = _level_starts(rank), np.empty((2, len(events)))
    tree, lower, total, passed = np.zeros(starts[-1]), np.zeros(WIDTH), 0.0, len(rank) - 1
    for event in range(len(events) - 1, -1, -1):
        row = events[event]
        while key[passed] != key[row]:
            total += as_later[passed]
            for level in range(len(starts) - 1):
                tree[np.uint64(starts[level] + (rank[passed] >> BITS * level))] += as_later[passed]
            passed -= 1
        for level in range(len(starts) - 1):
            cell = np.uint64(starts[level] + (rank[row] >> BITS * level))
            place, kept = cell & np.uint64(WIDTH - 1), min(level, 1)
            for other in range(np.uint64(WIDTH)):
                lower[other] = (
                    kept * lower[other] + tree[cell - place + np.uint64(other)] * OUTSCORES[kept, place, other]
                )
        outscored = 0.0
        for other in range(0, WIDTH, 4):  # a plain sum would wait for each addition in turn
            outscored += (lower[other] + lower[other + 1]) + (lower[other + 2] + lower[other + 3])
        sums[0, event], sums[1, event] = as_event[row] * outscored, as_event[row] * total
    return sums


@kernel
def add_at(totals: Floats, rows: Ints, sums: Floats, factor: float) -> None:
    """totals[rows] += factor * sums.T"""
    for place, row in enumerate(rows):
        totals[row, 0] += factor * sums[0, place]
        totals[row, 1] += factor * sums[1, place]


@kernel
def grouped_order(unit: Ints, units: int) -> tuple[Ints, Ints]:
    """The stable order that sorts rows by unit, and the edges of each unit's rows in it."""
    edges, order = np.zeros(units + 1, dtype=np.int64), np.empty(len(unit), dtype=np.int64)
    for own in unit:
        edges[own + 1] += 1
    edges = np.cumsum(edges)
    filled = edges[:-1].copy()
    for row, own in enumerate(unit):
        order[filled[own]] = row
        filled[own] += 1
    return order, edges
