"""Logistic recalibration, logit P(event) = a + b x, with x standardised and b either fitted or fixed.

Outcomes enter a fit only through two totals, sum(w y) and sum(w y x). The rest is a mass at each x, and those
masses can be moved onto a few Chebyshev nodes without changing any smooth sum over them. A `mass` of length 1 stands
for every row.
"""

import math

import numpy as np

from testsize.kernels import kernel, vector_kernel
from testsize.kernels.memory import coming, prefetch
from testsize.support.arrays import Flags, Floats, Ints

PANEL_NODES = 10
NODE_POSITIONS = np.cos(np.pi * (np.arange(PANEL_NODES) + 0.5) / PANEL_NODES)
# Takes a panel's sums of 1, t, t^2, ... (t from -1 to 1) to the masses on its nodes that have the same sums.
POWERS_TO_MASSES = np.linalg.inv(np.vander(NODE_POSITIONS, increasing=True).T)
BATCH = 256


@vector_kernel
def _expit(log_odds: float) -> float:
    """Good to 2e-15, and constant beyond 40 from 0. A call to `math.exp` would keep a loop out of vector lanes.

    The odds are the 32nd power of the [6/6] Padé approximant to exp(log odds / 32).
    """
    small = min(max(log_odds, -40.0), 40.0) / 32
    square = small * small
    even = 665280 + square * (75600 + square * (840 + square))
    odd = small * (332640 + square * (10080 + square * 42))
    towards, against = even + odd, even - odd
    for _ in range(5):
        towards, against = towards * towards, against * against
    return towards / (towards + against)


@vector_kernel
def _terms(x: float, mass: float, risk: float) -> tuple[float, ...]:
    """A point's expected events (2 terms), information (3) and the information's derivative (4), by powers of x."""
    expected = mass * risk
    variance = expected * (1 - risk)
    bend = variance * (1 - 2 * risk)
    return (
        expected,
        expected * x,
        variance,
        variance * x,
        variance * x * x,
        bend,
        bend * x,
        bend * x * x,
        bend * x * x * x,
    )


@vector_kernel
def total_terms(x: Floats, mass: Floats, a: float, b: float) -> tuple[float, ...]:
    """The sums of `_terms` over all points."""
    s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = s8 = 0.0
    for point in range(len(x)):
        own = _terms(x[point], mass[point] if len(mass) > 1 else mass[0], _expit(a + b * x[point]))
        s0, s1, s2, s3, s4 = s0 + own[0], s1 + own[1], s2 + own[2], s3 + own[3], s4 + own[4]
        s5, s6, s7, s8 = s5 + own[5], s6 + own[6], s7 + own[7], s8 + own[8]
    return s0, s1, s2, s3, s4, s5, s6, s7, s8


@kernel
def fit(x: Floats, mass: Floats, events: float, events_x: float, a: float, b: float, free: bool) -> tuple[float, float]:
    """Newton's method from (a, b), backing off when it overshoots. NaN if no finite fit is found."""
    step_a = step_b = 0.0
    promised = math.inf
    for _ in range(200):
        expected, expected_x, info_aa, info_ab, info_bb = total_terms(x, mass, a, b)[:5]
        score_a, score_b = events - expected, events_x - expected_x
        if score_a * step_a + score_b * step_b < -0.5 * promised:  # well past the top of the likelihood
            step_a, step_b, promised = step_a / 2, step_b / 2, promised / 2
            a, b = a - step_a, b - step_b
            continue
        determinant = info_aa * info_bb - info_ab**2
        if not (info_aa > 1e-9 and (not free or determinant > 1e-9 * info_aa**2)):
            break  # the classes are separated
        step_a = (info_bb * score_a - info_ab * score_b) / determinant if free else score_a / info_aa
        step_b = (info_aa * score_b - info_ab * score_a) / determinant if free else 0.0
        promised = score_a * step_a + score_b * step_b
        size = math.sqrt(abs(promised) / info_aa)  # the typical change in log odds
        if size > 4:
            step_a, step_b, promised = step_a * 4 / size, step_b * 4 / size, promised * 4 / size
        a, b = a + step_a, b + step_b
        if size < 1e-6:
            return a, b
    return math.nan, math.nan


@kernel
def fit_each(x: Floats, totals: Floats, a: float, b: float, free: bool) -> Floats:
    """One fit for each row of `totals`: the two outcome totals, then a mass for each x."""
    fits = np.empty((2, len(totals)))
    for line in range(len(totals)):
        fits[0, line], fits[1, line] = fit(x, totals[line, 2:], totals[line, 0], totals[line, 1], a, b, free)
    return fits


@kernel
def used_panels(x: Floats, start: float, width: float, panels: int) -> Flags:
    used = np.zeros(panels, dtype=np.bool_)
    for row in range(len(x)):
        used[np.uint64((x[row] - start) / width)] = True
    return used


@kernel
def power_sums(
    x: Floats, mass: Floats, outcome: Floats, start: float, width: float, columns: Ints, unit: Ints, sums: Floats
) -> None:
    """Add to a cluster's line its two outcome totals and, from each panel's column on, its sums of 1, t, t^2, ..."""
    for row in range(len(x)):
        place, cluster = (x[row] - start) / width, np.uint64(unit[row])
        panel, power = np.int64(place), mass[row] if len(mass) > 1 else mass[0]
        sums[cluster, 0] += outcome[row]
        sums[cluster, 1] += outcome[row] * x[row]
        position, first = 2 * (place - panel) - 1, np.uint64(columns[panel])
        for degree in range(np.uint64(PANEL_NODES)):
            sums[cluster, first + degree] += power
            power *= position


@kernel
def node_masses(sums: Floats) -> Floats:
    """From `power_sums`, a column for each cluster: the two outcome totals, and then its mass on each node."""
    table = np.zeros((sums.shape[1], len(sums)))
    for cluster in range(len(sums)):
        table[0, cluster], table[1, cluster] = sums[cluster, 0], sums[cluster, 1]
        for first in range(2, len(table), PANEL_NODES):
            if sums[cluster, first] != 0:
                for node in range(PANEL_NODES):
                    for degree in range(PANEL_NODES):
                        table[first + node, cluster] += POWERS_TO_MASSES[node, degree] * sums[cluster, first + degree]
    return table


@vector_kernel
def derivative_sums(x: Floats, mass: Floats, outcome: Floats, a: float, b: float, unit: Ints, units: int) -> Floats:
    """A line for each cluster: the score (2 terms), the information (3) and the information's derivative (4)."""
    sums, risks = np.zeros((units, 9)), np.empty(BATCH)
    for first in range(np.uint64(0), np.uint64(len(x)), np.uint64(BATCH)):
        places = min(np.uint64(BATCH), np.uint64(len(x)) - first)
        for place in range(places):
            risks[place] = _expit(a + b * x[first + place])
        for place in range(places):
            row = first + place
            prefetch(sums, coming(unit, row))
            cluster, own = np.uint64(unit[row]), _terms(x[row], mass[row] if len(mass) > 1 else mass[0], risks[place])
            sums[cluster, 0] += outcome[row] - own[0]
            sums[cluster, 1] += outcome[row] * x[row] - own[1]
            for term in range(2, 9):
                sums[cluster, term] += own[term]
    return sums


@kernel
def steps_without(sums: Floats, total: tuple[float, ...], free: bool) -> Floats:
    """The change in (a, b) on leaving out each cluster: a Newton step and its second-order correction."""
    steps = np.empty((2, len(sums)))
    for unit in range(len(sums)):
        info_aa, info_ab, info_bb = total[2] - sums[unit, 2], total[3] - sums[unit, 3], total[4] - sums[unit, 4]
        bend_0, bend_1 = total[5] - sums[unit, 5], total[6] - sums[unit, 6]
        bend_2, bend_3 = total[7] - sums[unit, 7], total[8] - sums[unit, 8]
        determinant = info_aa * info_bb - info_ab**2
        a = b = 0.0
        for _ in range(2):
            score_a = -sums[unit, 0] - (bend_0 * a * a + 2 * bend_1 * a * b + bend_2 * b * b) / 2
            score_b = -sums[unit, 1] - (bend_1 * a * a + 2 * bend_2 * a * b + bend_3 * b * b) / 2
            a = (info_bb * score_a - info_ab * score_b) / determinant if free else score_a / info_aa
            b = (info_aa * score_b - info_ab * score_a) / determinant if free else 0.0
        steps[0, unit], steps[1, unit] = a, b
    return steps
