"""With size and power both given: the smallest difference that can be detected, or the best bound that can be shown."""

import math
from dataclasses import replace

from scipy.special import ndtri

from testsize.errors import InputError
from testsize.intervals.methods.limits import critical
from testsize.planning.forecasting.layout import Layout
from testsize.planning.problem import Question, question_of
from testsize.planning.solving.sizing import Sizes, UnreachableError
from testsize.search import crossing
from testsize.wording import percent


def best_bound(question: Question, layout: Layout) -> Question:
    goal, forecast = question.goal, question.forecast
    assert goal.power is not None
    value, (low, high) = forecast.row.value, forecast.bounds
    distance = forecast.reach(layout, goal.tail, goal.side, float(ndtri(goal.power)))
    if forecast.is_binomial(layout):  # its power moves in steps, so halve the range down to one
        short, distance = 0.0, (value - low if goal.side > 0 else high - value)
        for _ in range(30):
            middle = (short + distance) / 2
            enough = forecast.power(layout, goal.tail, goal.side, value - goal.side * middle) >= goal.power
            short, distance = (short, middle) if enough else (middle, distance)
    bound = value - goal.side * distance
    if not low < bound < high:
        raise UnreachableError(f"At this size, no bound can be shown with {percent(goal.power)} power. Give more rows.")
    return replace(question, goal=replace(goal, null=bound))


def smallest_difference(question: Question, sizes: Sizes, layout: Layout) -> Question:
    """The second model stays as expected, and the first moves away from it."""
    goal, forecast = question.goal, question.forecast
    assert goal.power is not None
    base, z, se = forecast.models[1].value, float(ndtri(goal.power)), forecast.scatter(layout).se

    def at(distance: float) -> Question:
        if question.pilot is None and "expected" in question.assumed:
            moved = question.assumed.changed(expected=[base + goal.side * distance, base])
            return question_of(moved, sizes, None)
        row = replace(forecast.row, value=goal.side * distance)
        models = replace(forecast.models[0], value=base + row.value), forecast.models[1]
        return replace(question, goal=replace(goal, forecast=replace(forecast, row=row, models=models)))

    def spare(distance: float) -> float:
        try:
            return distance - at(distance).forecast.reach(layout, goal.tail, goal.side, z)
        except InputError:  # no pair of models differs so much
            return distance

    start = (critical(goal.tail) + z) * se
    distance = crossing(spare, start, 1e-3 * start, 30 * start)
    if not math.isclose(spare(distance), 0, abs_tol=1e-3 * start):
        raise UnreachableError(
            f"At this size, no difference that these assumptions allow is detected with {percent(goal.power)} power. "
            "Give a larger size."
        )
    return at(distance)
