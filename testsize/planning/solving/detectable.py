"""With size and power both given: the smallest difference that can be detected, or the best bound that can be shown."""

import math
from dataclasses import replace

from scipy.optimize import brentq
from scipy.special import ndtri

from testsize.planning.goal import Goal
from testsize.planning.layout import Layout, Sizes
from testsize.planning.questions import Question, question_of
from testsize.planning.solving.sizing import UnreachableError
from testsize.support.errors import InputError
from testsize.support.wording import percent

FARTHEST = 100  # standard errors


def best_bound(question: Question, layout: Layout) -> Question:
    goal, forecast = question.goal, question.forecast
    assert goal.power is not None
    value, se = forecast.row.value, forecast.sampling(layout).se
    room = abs(value - forecast.bounds[goal.side < 0]) * (1 - 1e-9)

    def at(distance: float) -> Goal:
        return replace(goal, null=value - goal.side * distance)

    if at(0).is_normal(layout):
        distance = forecast.reach(layout, goal.tail, goal.side, float(ndtri(goal.power))) + 2e-7 * se
    elif _spare(at(distance := min(FARTHEST * se, room)), layout) >= 0 > _spare(at(0), layout):
        # A proportion's power moves in steps, so the bound must end on the side that has enough.
        distance = brentq(lambda each: _spare(at(each), layout), 0, distance, xtol=1e-7 * se, maxiter=500) + 2e-7 * se
    else:
        distance = math.inf
    if not 0 < distance < room:
        raise UnreachableError(f"At this size, no bound can be shown with {percent(goal.power)} power. Give more rows.")
    return replace(question, goal=at(distance))


def _spare(goal: Goal, layout: Layout) -> float:
    return (goal.power_at(layout) or 0.0) - (goal.power or 0.0)


def smallest_difference(question: Question, sizes: Sizes, layout: Layout, held: bool = False) -> Question:
    """The second model stays as expected, and the first moves away from it. `held` keeps the question's correction."""
    goal, forecast = question.goal, question.forecast
    base, se = forecast.models[1].value, forecast.sampling(layout).se

    def at(distance: float) -> Question:
        if question.pilot is None and question.stated.expected is not None:
            return question_of(replace(question.stated, expected=[base + goal.side * distance, base]), sizes)
        row = replace(forecast.row, value=goal.side * distance)
        models = replace(forecast.models[0], value=base + row.value), forecast.models[1]
        return replace(question, goal=replace(goal, forecast=replace(forecast, row=row, models=models)))

    def solved(like: Goal) -> Question:
        """With the correction that `like` has."""

        def moved(distance: float) -> Question:
            found = at(distance)
            return replace(found, goal=replace(found.goal, correction=like.correction))

        def gap(distance: float) -> float:
            try:
                return min(moved(distance).goal.gap(layout), 3.0)
            except InputError:  # no pair of models differs so much
                return -3.0

        ends = 1e-3 * se, FARTHEST * se
        distance = brentq(gap, *ends, xtol=1e-8 * se, maxiter=500) + 2e-8 * se if gap(ends[0]) > 0 > gap(ends[1]) else 0
        if not distance or abs(gap(distance)) > 1e-3:
            raise UnreachableError(
                f"At this size, no difference that these assumptions allow is detected with {percent(goal.power or 0)} "
                "power. Give a larger size."
            )
        return moved(distance)

    if held:
        return solved(goal)
    # Each difference has a population of its own, so only the formulas' answer is simulated.
    found = solved(goal.by_formula())
    like = at(abs(found.forecast.row.value)).goal
    return solved(like) if like.simulates(layout) else replace(found, goal=like)
