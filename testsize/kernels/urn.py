"""Simulated studies, drawn from a pool of rows by Polya's urn.

Each row's random numbers depend on the seed, the study, its unit and its place there, and on nothing else. Designs
that differ a little therefore get studies that differ a little (common random numbers).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from testsize.kernels import kernel
from testsize.kernels.draws import GOLDEN, scramble, stream_start
from testsize.support.arrays import Floats, Ints

LOW_BITS = np.uint64(2**32 - 1)


class Urn(NamedTuple):
    """A study's shape, and the pool that fills it. The pool's rows are ordered with the non-events first."""

    units: int
    clusters: Floats  # evenly spaced quantiles of the clusters that a unit has
    sizes: Floats  # and of the rows that a cluster has
    cluster_icc: float  # the chance that two of a unit's clusters draw from one urn
    row_icc: float  # the chance that two rows from one urn are copies
    non_events: int
    events: int
    prevalence: float
    one_label: bool  # whether the class is drawn once for each urn


@kernel
def _uniforms(state: np.uint64, place: int) -> tuple[float, float]:
    bits = scramble(state + np.uint64(place) * GOLDEN)
    return np.int64(bits >> np.uint64(32)) / 2.0**32, np.int64(bits & LOW_BITS) / 2.0**32


@kernel
def _count(quantiles: Floats, state: np.uint64, place: int) -> int:
    """Rounded up or down at random, so that the mean holds."""
    level, rounding = _uniforms(state, place)
    return int(quantiles[int(level * len(quantiles))] + rounding)


@kernel
def _is_copy(level: float, earlier: int, icc: float) -> bool:
    """In Polya's urn, any two members are then the same with chance `icc`."""
    return level * (earlier * icc + 1 - icc) < earlier * icc


@kernel
def _pool_row(urn: Urn, level: float) -> int:
    side = int(level < urn.prevalence)  # as a number, since a branch on it would often be mistaken
    density = urn.events / max(urn.prevalence, 1e-300) * side + urn.non_events / (1 - urn.prevalence) * (1 - side)
    return urn.non_events * side + int((level - urn.prevalence * (1 - side)) * density)


@kernel
def _with_room(rows: Ints, needed: int) -> Ints:
    return rows if needed <= len(rows) else np.concatenate((rows, np.empty(needed, dtype=np.int64)))


@kernel
def draw_study(urn: Urn, seed: int, study: int, rows: Ints) -> tuple[Ints, Ints]:
    """The pool's rows that a study holds, unit by unit, and each unit's size. `rows` is working space."""
    start, sizes, done = stream_start(seed, study), np.ones(urn.units, dtype=np.int64), 0
    if urn.clusters[-1] == 1 and urn.sizes[-1] == 1:
        rows = _with_room(rows, urn.units)
        for unit in range(urn.units):
            rows[unit] = _pool_row(urn, _uniforms(start, unit)[0])
        return rows, sizes
    owner = np.empty(int(urn.clusters[-1]) + 1, dtype=np.int64)
    held = np.empty_like(owner)
    for unit in range(urn.units):
        state, before = scramble(start + np.uint64(unit) * GOLDEN), done
        clusters = _count(urn.clusters, state, 0)
        for cluster in range(clusters):
            level, which = _uniforms(state, 2 * cluster + 1)
            owner[cluster] = owner[int(which * cluster)] if _is_copy(level, cluster, urn.cluster_icc) else cluster
            held[cluster] = 0
            held[owner[cluster]] += _count(urn.sizes, state, 2 * cluster + 2)
        for cluster in range(clusters):
            own, low, width = scramble(state + np.uint64(cluster + 1)), 0.0, 1.0
            if urn.one_label:
                event = _uniforms(own, 0)[0] < urn.prevalence
                low, width = (0.0, urn.prevalence) if event else (urn.prevalence, 1 - urn.prevalence)
            rows = _with_room(rows, done + held[cluster])
            for place in range(held[cluster]):
                level, which = _uniforms(own, place + 1)
                rows[np.uint64(done + place)] = _pool_row(urn, low + which * width)
                source = place + _is_copy(level, place, urn.row_icc) * (int(which * place) - place)
                rows[np.uint64(done + place)] = rows[np.uint64(done + source)]
            done += held[cluster]
        sizes[unit] = done - before
    return rows, sizes


@kernel
def study_sums(urn: Urn, seed: int, studies: int, pool: NDArray[np.float32]) -> Floats:
    """For each study, three powers of its units' totals, summed: of the pool's two columns, and of the unit's size."""
    sums, rows = np.zeros((studies, 3, 3)), np.empty(0, dtype=np.int64)
    for study in range(studies):
        rows, sizes = draw_study(urn, seed, study, rows)
        done = 0
        for size in sizes:
            first = second = 0.0
            for place in range(np.uint64(done), np.uint64(done + size)):
                row = np.uint64(rows[place])
                first, second = first + pool[row, 0], second + pool[row, 1]
            done += size
            for column, total in enumerate((first, second, float(size))):
                sums[study, column, 0] += total
                sums[study, column, 1] += total**2
                sums[study, column, 2] += total**3
    return sums
