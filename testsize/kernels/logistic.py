"""Logistic recalibration, logit P(event) = a + b x, with x standardised and b either fitted or fixed.

Outcomes enter a fit only through two totals, sum(w y) and sum(w y x). The rest is a mass at each x, and those
masses can be moved onto a few Chebyshev nodes without changing any smooth sum over them.
"""

import math

import numpy as np

from testsize.kernels import kernel
from testsize.support.arrays import Floats, Ints

PANEL_NODES = 10
NODE_POSITIONS = np.cos(np.pi * (np.arange(PANEL_NODES) + 0.5) / PANEL_NODES)
# Takes a panel's sums of 1, t, t^2, ... (t from -1 to 1) to the masses on its nodes that have the same sums.
POWERS_TO_MASSES = np.linalg.inv(np.vander(NODE_POSITIONS, increasing=True).T)


@kernel
def fit(x: Floats, mass: Floats, events: float, events_x: float, a: float, b: float, free: bool) -> tuple[float, float]:
    """Newton's method from (a, b), backing off when it overshoots. NaN if no finite fit is found."""
    step_a = step_b = 0.0
    promised = math.inf
    for _ in range(200):
        score_a, score_b, info_aa, info_ab, info_bb = events, events_x, 0.0, 0.0, 0.0
        for point in range(len(x)):
            risk = 1 / (1 + math.exp(-a - b * x[point]))
            expected = mass[point] * risk
            variance = expected * (1 - risk)
            score_a -= expected
            score_b -= expected * x[point]
            info_aa += variance
            info_ab += variance * x[point]
            info_bb += variance * x[point] ** 2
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
def node_masses(panel: Ints, position: Floats, mass: Floats, unit: Ints, units: int, panels: int) -> Floats:
    """Each cluster's mass on each node. A row lies in a panel, at a position from -1 to 1."""
    sums = np.zeros((units, panels * PANEL_NODES))
    for row in range(len(panel)):
        power = mass[row]
        for degree in range(PANEL_NODES):
            sums[unit[row], panel[row] * PANEL_NODES + degree] += power
            power *= position[row]
    masses = np.zeros((panels * PANEL_NODES, units))
    for cluster in range(units):
        for first in range(0, panels * PANEL_NODES, PANEL_NODES):
            if sums[cluster, first] != 0:
                for node in range(PANEL_NODES):
                    for degree in range(PANEL_NODES):
                        masses[first + node, cluster] += POWERS_TO_MASSES[node, degree] * sums[cluster, first + degree]
    return masses


@kernel
def derivative_sums(x: Floats, mass: Floats, outcome: Floats, a: float, b: float, unit: Ints, units: int) -> Floats:
    """For each cluster: the score (2 terms), the information (3) and the information's derivative (4)."""
    sums = np.zeros((9, units))
    for row in range(len(x)):
        risk = 1 / (1 + math.exp(-a - b * x[row]))
        residual = outcome[row] - mass[row] * risk
        variance = mass[row] * risk * (1 - risk)
        bend, power = variance * (1 - 2 * risk), 1.0
        for degree in range(4):
            if degree < 2:
                sums[degree, unit[row]] += residual * power
            if degree < 3:
                sums[2 + degree, unit[row]] += variance * power
            sums[5 + degree, unit[row]] += bend * power
            power *= x[row]
    return sums


@kernel
def steps_without(sums: Floats, total: Floats, free: bool) -> Floats:
    """The change in (a, b) on leaving out each cluster: a Newton step and its second-order correction."""
    steps = np.empty((2, sums.shape[1]))
    for unit in range(sums.shape[1]):
        info_aa, info_ab, info_bb = total[2] - sums[2, unit], total[3] - sums[3, unit], total[4] - sums[4, unit]
        bend_0, bend_1 = total[5] - sums[5, unit], total[6] - sums[6, unit]
        bend_2, bend_3 = total[7] - sums[7, unit], total[8] - sums[8, unit]
        determinant = info_aa * info_bb - info_ab**2
        a = b = 0.0
        for _ in range(2):
            score_a = -sums[0, unit] - (bend_0 * a * a + 2 * bend_1 * a * b + bend_2 * b * b) / 2
            score_b = -sums[1, unit] - (bend_1 * a * a + 2 * bend_2 * a * b + bend_3 * b * b) / 2
            a = (info_bb * score_a - info_ab * score_b) / determinant if free else score_a / info_aa
            b = (info_aa * score_b - info_ab * score_a) / determinant if free else 0.0
        steps[0, unit], steps[1, unit] = a, b
    return steps
