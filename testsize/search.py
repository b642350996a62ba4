"""One-dimensional searches that need few evaluations. scipy.optimize takes longer to import than a plan to make."""

import math
from collections.abc import Callable


def smallest(gap: Callable[[int], float], start: float, low: int, high: int) -> int | None:
    """The least whole number from `low` to `high` with `gap` at most 0, if any.

    `gap` falls with size, roughly as -log(size) / 2.
    """
    fails, passes = low - 1, high + 1
    size, before, tries = min(max(math.ceil(start), low), high), None, 0
    while True:
        found, tries = gap(size), tries + 1
        fails, passes = (fails, size) if found <= 0 else (size, passes)
        if passes - fails <= 1:
            return passes if passes <= high else None
        slope = -0.5 if before is None else (found - before[1]) / math.log(size / before[0])
        step = -found / slope if slope < -1e-9 and math.isfinite(found * slope) else math.copysign(3, found or -1)
        guess, before = size * math.exp(max(min(step, 3), -3)), (size, found)
        if (tries > 6 and tries % 2) or not fails <= guess <= passes:
            guess = math.sqrt(max(fails, 1) * passes) if passes <= high else min(max(guess, 2 * size), high)
        size = min(max(math.ceil(guess), fails + 1), passes - 1)


def crossing(rising: Callable[[float], float], start: float, low: float, high: float, step: float = 1e-7) -> float:
    """Where a rising function crosses 0, or the end of the range at which it comes nearest. Its slope is near 1."""
    tolerance, ends, slope = step * (high - low), {low, high}, 1.0
    point, before = min(max(start, low), high), None
    for _ in range(80):
        found = rising(point)
        ends.discard(point)
        low, high = (point, high) if found < 0 else (low, point)
        if before is not None:
            slope = (found - before[1]) / (point - before[0])
        guess = point - found / slope if slope > 0 else math.copysign(math.inf, -found)
        if not low <= guess <= high:
            end = low if guess < low else high
            guess = end if end in ends else (low + high) / 2
        if abs(guess - point) <= tolerance or found == 0:
            return guess if found else point
        point, before = guess, (point, found)
    return point


def cheapest(cost: Callable[[int], float], start: float, low: int, high: int, window: int = 4) -> int:
    """The whole number of least `cost`, which has one broad dip, with teeth from rounding."""
    seen: dict[int, float] = {}

    def best_of(*sizes: float) -> int:
        for size in {min(max(round(size), low), high) for size in sizes} - seen.keys():
            seen[size] = cost(size)
        return min(seen, key=lambda size: (seen[size], size))

    best = best_of(start)
    if math.isinf(seen[best]):
        best = best_of(*(start * 4**power for power in range(1, 12)))
    for ratio in (2.0, 1.3, 1.1, 1.03, 1.01, 1.002):
        while (moved := best_of(best / ratio, best * ratio)) != best:
            best = moved
    for _ in range(20):  # on a long, almost level slope, further steps save next to nothing
        best = best_of(*range(best - window, best + window + 1))
    return best
