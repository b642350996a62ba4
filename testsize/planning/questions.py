"""From a plan's specification to its questions, each with a forecast and a goal."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from testsize.inputs.options import ALTERNATIVES, choice, number
from testsize.inputs.outcomes import Binary
from testsize.inputs.outcomes.operating import OperatingPoint
from testsize.metrics import Metric, metric_named
from testsize.metrics.expected import at_operating_point
from testsize.metrics.expected.assumptions import Basis, basis_of
from testsize.metrics.expected.cohort import Cohort
from testsize.metrics.expected.contribution import Contribution
from testsize.planning.arguments import LEAST_SHARE
from testsize.planning.forecasting import comparisons, follow_up, textbook
from testsize.planning.forecasting.forecast import Forecast
from testsize.planning.goal import Goal
from testsize.planning.layout import Costs, Layout, Sizes
from testsize.planning.simulation.correction import Correction
from testsize.planning.specification import Specification
from testsize.planning.staged import with_looks
from testsize.support.errors import InputError
from testsize.support.messages import Message, Option

if TYPE_CHECKING:
    from testsize.planning.pilot import Pilot
    from testsize.planning.simulation.populations import Population


@dataclass(frozen=True)
class Question:
    name: str
    kind: str  # "estimate", "bound", "superiority" or "noninferiority"
    goal: Goal
    stated: Specification
    basis: Basis
    prevalence: float | None
    pilot: Pilot | None
    cautions: Sequence[str]
    guessed: comparisons.Guess | None  # the link between two models, where it was not given

    @property
    def forecast(self) -> Forecast:
        return self.goal.forecast

    @property
    def confidence_level(self) -> float:
        return self.stated.confidence_level or 0.95

    @property
    def alternative(self) -> str:
        return "two-sided" if self.goal.two_sided else "greater" if self.goal.side > 0 else "less"

    @property
    def options(self) -> Mapping[str, Any]:
        """Those of `interval` that the study will be read with."""
        if self.pilot:
            return self.pilot.options
        point = OperatingPoint.among(vars(self.stated)) if self.forecast.metric.takes_threshold else None
        return {"threshold": self.stated.threshold, "operating_point": point, "bounds": self.forecast.row.range}

    @property
    def followed(self) -> follow_up.Followed | None:
        """None unless the outcome is a time to an event."""
        stated = self.stated
        if self.pilot and (counts := self.pilot.sample.follow_up):
            return follow_up.Followed(counts.censored / len(self.pilot.study), counts.horizon, counts.competing > 0)
        if stated.censoring is None or "censoring" not in self.basis:
            return None
        return follow_up.Followed(stated.censoring, stated.horizon, bool(stated.competing))

    @property
    def threshold(self) -> float | None:
        """None where the study is to choose its own."""
        fixed = self.forecast.metric.takes_threshold and not self.options["operating_point"]
        return self.options["threshold"] if fixed else None

    @property
    def has_target(self) -> bool:
        return self.goal.margin is not None or (self.goal.power is not None and self.goal.null is not None)

    def corrected_as(self, other: Question, layout: Layout) -> Question:
        """For a quick look: with the correction that a like question needs at `layout`, in place of its own."""
        return replace(self, goal=replace(self.goal, correction=other.goal.held_at(layout).correction))


@dataclass(frozen=True)
class PlannedStudy:
    """A solved plan's working parts."""

    questions: Sequence[Question]
    binding: Question
    sizes: Sizes
    layout: Layout
    costs: Costs | None

    def cost_of(self, layout: Layout) -> float | None:
        return self.costs and self.costs.of(layout) * self.binding.forecast.test_sets


def question_of(stated: Specification, sizes: Sizes) -> Question:
    metric = metric_named(stated.metric or "")
    method = "auto" if stated.method is None else stated.method
    method = choice("method", method.replace("-", "_") if isinstance(method, str) else method, textbook.METHODS)
    pilot, guessed, prevalence, cautions = None, None, None, list[str]()
    basis = basis_of(*["cluster_label"] * (sizes.clustered and Binary in metric.build))
    followed = follow_up.is_followed_up(metric, stated.assumptions(metric.name))
    if method != "auto" and (followed or (stated.pilot and stated.pilot.study.samples[0].is_censored)):
        raise InputError(Option("method", method), " has no formula for a time to an event. Leave it out.")
    if stated.pilot is None:
        if Binary in metric.build and stated.r2 is None and not followed:
            prevalence, of_prevalence = stated.assumptions(metric.name).known_prevalence()
            basis |= of_prevalence
        forecast, guessed = _from_assumptions(metric, stated, sizes, method)
        basis |= forecast.row.basis
        if isinstance(model := (*forecast.models, forecast.row)[0].model, Cohort):
            prevalence = model.prevalence
    else:
        from testsize.planning.from_pilot import from_pilot

        pilot, forecast, cautions = from_pilot(metric, stated, sizes, method)
        prevalence, basis = pilot.prevalence, basis | basis_of("expected")
    textbook.check_method(method, metric, forecast.row, compared=bool(forecast.models), pilot=pilot is not None)
    forecast = replace(forecast, share=stated.share) if stated.share else forecast
    kind, goal = _goal(stated, forecast)
    if method == "obuchowski" and pilot is None and goal.null is not None and not forecast.models and prevalence:
        goal = replace(goal, forecast=replace(forecast, null_variance=textbook.obuchowski(goal.null, prevalence)))
    if method == "auto":
        goal = replace(goal, correction=_correction(goal, pilot, sizes))
    return Question(metric.title, kind, with_looks(goal, stated), stated, basis, prevalence, pilot, cautions, guessed)


def _correction(goal: Goal, pilot: Pilot | None, sizes: Sizes) -> Correction | None:
    forecast, sides = goal.forecast, (goal.tail, goal.side, goal.margin_side)
    if pilot and pilot.resembles(forecast.row):
        if sizes.sited or sizes.clustered != pilot.study.clustered:
            return None
        own = replace(pilot.forecast, share=forecast.share)
        return Correction(own, lambda: [pilot.population], *sides, pilot.cluster_size, pilot.kurtosis)
    if pilot and not forecast.models:  # rows that bear out the expected value stand in for its own
        metric, prevalence = forecast.metric, pilot.prevalence
        if forecast.row.is_proportion:
            share = forecast.row.parts[0].share
            metric, prevalence = (metric_named("sensitivity"), share) if share < 1 else (metric_named("accuracy"), None)
        with suppress(InputError):
            row = _contribution(metric, Specification(expected=forecast.row.value, prevalence=prevalence), "auto")
            forecast = replace(forecast, metric=metric, row=row)
    return Correction(forecast, partial(populations_of, forecast), *sides)


def populations_of(forecast: Forecast) -> Sequence[Population]:
    """Those of a plan from assumptions. Only a plan that simulates loads numba."""
    from testsize.planning.simulation.pools import assumed_pools

    return assumed_pools(forecast)


def _contribution(metric: Metric, stated: Specification, method: str, model: int = 0) -> Contribution:
    if metric.planning is None and not metric.needs_follow_up:
        raise InputError(
            f"{metric.name} has no formula for assumptions, so it is planned from a pilot. Give ", Option("pilot"), "."
        )
    assumed = stated.assumptions(metric.name, model)
    point = OperatingPoint.among(vars(assumed)) if metric.takes_threshold else None
    if metric.planning is None or follow_up.is_followed_up(metric, assumed):
        if point:
            raise InputError(
                "For a time to an event, ",
                point.option,
                " is planned from a pilot. Give ",
                Option("pilot"),
                ", or ",
                Option("threshold"),
                ".",
            )
        row = follow_up.contribution(metric, assumed)
    else:
        row = at_operating_point.contribution(assumed, point) if point else metric.planning(assumed)
    if not (LEAST_SHARE * row.value) ** 2 < row.variance < math.inf:
        raise InputError(
            f"Under these assumptions, {metric.name} varies too little to measure. Give less extreme ones."
        )
    return row if method == "auto" else textbook.restated(method, metric, row, assumed.known_prevalence()[0])


def _from_assumptions(
    metric: Metric, stated: Specification, sizes: Sizes, method: str
) -> tuple[Forecast, comparisons.Guess | None]:
    clustering, first = stated.clustering(sizes), _contribution(metric, stated, method)
    if not stated.compares:
        if clustering.one_label and sizes.cluster_size != 1 and clustering.icc < first.by_class - 1e-9:
            raise InputError(
                "With ",
                Option("cluster_label"),
                f", the shared outcome alone gives {metric.name} an ICC of {first.by_class:.2f}, so ",
                Option("icc"),
                f" cannot be {clustering.icc:g}. Raise it, or plan from a pilot.",
            )
        return Forecast(metric, first, clustering, method), None
    second, paired, guessed = _contribution(metric, stated, method, 1), stated.paired is not False, None
    link = {"disagreement": stated.disagreement, "correlation": stated.correlation}
    if paired and stated.disagreement is None and stated.correlation is None:
        guessed = comparisons.guess(metric, first, second)
        link[guessed.name] = guessed.harshest
    row = comparisons.paired(metric, first, second, **link) if paired else comparisons.unpaired(first, second)
    return Forecast(
        metric, row, clustering, method, (first, second), paired, comparisons.step_of(first, second)
    ), guessed


def _goal(stated: Specification, forecast: Forecast) -> tuple[str, Goal]:
    metric, value = forecast.metric, forecast.row.value
    low, high = forecast.row.range or metric.range
    margin, bound, power = stated.margin, stated.bound, stated.power
    allowed = stated.noninferiority and number("noninferiority", stated.noninferiority, 0, high - low)
    alternative = None if stated.alternative is None else choice("alternative", stated.alternative, ALTERNATIVES)
    if power == 1:
        raise InputError("No study has a power of 1. Give ", Option("power"), " a value such as 0.8 or 0.9.")
    if margin is not None and margin >= (high - low) / (1 if forecast.models else 2):
        hint = f" For {margin:g} points, give {margin / 100:g}." if margin >= 1 else ""
        raise InputError(
            Option("margin"), f" is half the interval's width, so {margin:g} spans all of {metric.name}'s range.{hint}"
        )
    if margin is not None and (power, bound, allowed) != (None, None, None):
        other = "power" if power else "bound" if bound is not None else "noninferiority"
        raise InputError(
            Option("margin"),
            " and ",
            Option(other),
            " ask different questions. Give one, or list both in ",
            Option("targets"),
            ".",
        )
    if bound is not None and forecast.models:
        raise InputError(
            Option("bound"), " is for one model. To compare two, give ", Option("noninferiority"), " or leave it out."
        )

    null: float | None
    good = ALTERNATIVES.get(alternative or "") or metric.good_side
    if allowed is not None:
        if not good or alternative == "two-sided" or good != (metric.good_side or good):
            raise InputError(
                f"Non-inferiority is one-sided, in the good direction for {metric.name}. Use ",
                Option("alternative", "greater"),
                " if higher is better, or ",
                Option("alternative", "less"),
                " if lower is.",
            )
        kind, null, side, two_sided = "noninferiority", -good * allowed, good, False
    elif forecast.models and margin is None and (power or value):
        kind, null, two_sided = "superiority", 0.0, alternative in (None, "two-sided")
        side = (int(math.copysign(1, value)) if value else good or 1) if two_sided else good
    elif bound is not None or power is not None:
        bound = bound if bound is None else number("bound", bound, low, high)
        if metric.of_scores and stated.expected is None and stated.pilot is None:
            raise stated.assumptions(metric.name).missing(Message(Option("expected"), ", to test it against a bound"))
        side = good or (int(math.copysign(1, value - bound)) if bound is not None else 1)
        kind, null, two_sided = "bound", bound, alternative == "two-sided"
    else:
        kind, null, two_sided = "estimate", None, alternative in (None, "two-sided")
        side = 0 if two_sided else good
    if null is not None and side * (value - null) <= 0 and not (kind == "superiority" and value == 0):
        what = f"The expected {'difference in ' if forecast.models else ''}{metric.title} ({value:.4g})"
        limit = {
            "bound": Message(Option("bound")),
            "noninferiority": Message("the limit of ", Option("noninferiority")),
        }.get(kind, "no difference")
        raise InputError(
            f"{what} is not {'above' if side > 0 else 'below'} ",
            limit,
            f" ({null:g}), so no size could show that it is. Check ",
            Option("expected"),
            ", and the direction.",
        )
    tail = (1 - (stated.confidence_level or 0.95)) / (2 if two_sided else 1)
    return kind, Goal(forecast, None, tail, side, two_sided, margin, null, power)
