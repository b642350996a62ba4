"""A test that may stop at any of several looks."""

from __future__ import annotations

import math
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

from scipy.special import ndtr, ndtri

from testsize.intervals.sequential import FEWEST_IN_BATCH, batch_ends, first_crossings, shares_of, tails_at
from testsize.planning.goal import Goal
from testsize.planning.layout import Layout
from testsize.planning.specification import Specification
from testsize.support.errors import InputError
from testsize.support.messages import Option

SUREST = 1e-6  # a power nearer than this to 0 or 1 says nothing more on the normal scale


class Stage(NamedTuple):
    layout: Layout
    tail: float
    chance: float  # that this is the first look to show it


@dataclass(frozen=True)
class StagedGoal(Goal):
    """Its power is that of showing the bound at some look."""

    looks: int = 2

    def single_look(self) -> Goal:
        return Goal(**{each.name: getattr(self, each.name) for each in fields(Goal)})

    def fits(self, layout: Layout) -> bool:
        return layout.units >= FEWEST_IN_BATCH * self.looks

    def stages(self, layout: Layout) -> list[Stage]:
        """Each look's own power comes from the forecast, so it allows for that look's few clusters."""
        ends = batch_ends(layout.units, self.looks)
        shares, single = shares_of(ends), self.single_look()
        tails = tails_at(self.tail, ends)
        layouts = [Layout(layout.clusters * end / ends[-1], layout.cluster_size, layout.sites and end) for end in ends]
        # Where simulation corrects the formulas for one look at everything, each look moves as far.
        corrected, plain = (_probit(goal.power_at(layout)) for goal in (single, single.by_formula()))
        alone = [
            float(ndtr(self._probit_alone(own, tail) + corrected - plain))
            for own, tail in zip(layouts, tails, strict=True)
        ]
        return list(map(Stage, layouts, tails, first_crossings(alone, shares)))

    def _probit_alone(self, layout: Layout, tail: float) -> float:
        """The forecast understates a low power, since it is made for unlucky studies. So that is extrapolated too."""
        assert self.null is not None
        forecast, found = self.forecast, _probit(self.forecast.power(layout, tail, self.side, self.null))
        if found >= 0 or forecast.is_binomial(layout):
            return found
        median, unlucky = (forecast.reach(layout, tail, self.side, z) for z in (0, 1))
        line = (abs(forecast.row.value - self.null) - median) / (unlucky - median) if unlucky > median else found
        return max(found, min(line, 0.0))

    def is_normal(self, layout: Layout) -> bool:
        return False

    def power_at(self, layout: Layout) -> float | None:
        return min(math.fsum(stage.chance for stage in self.stages(layout)), 1.0) if self.fits(layout) else 0.0

    def by_formula(self) -> Goal:
        """Looks add a few percent to any design, so the cheapest shape is found without them."""
        return replace(self.single_look(), correction=None)


def _probit(power: float | None) -> float:
    return float(ndtri(min(max(power or 0.0, SUREST), 1 - SUREST)))


def with_looks(goal: Goal, stated: Specification) -> Goal:
    if stated.looks is None:
        return goal
    if goal.null is None or (stated.compares and stated.noninferiority is None and goal.forecast.row.value == 0):
        raise InputError(
            Option("looks"),
            " is for a test that can be settled early. Give ",
            Option("bound"),
            ", ",
            Option("noninferiority"),
            " or two ",
            Option("expected"),
            " values, with ",
            Option("power"),
            " or a size.",
        )
    conflicts = {
        Option("targets"): stated.targets,
        Option("share"): stated.share,
        Option("paired", False): stated.paired is False,
    }
    for option in (option for option, given in conflicts.items() if given):
        raise InputError(
            Option("looks"), " is for one test on one whole test set, so it cannot go with ", option, ". Leave one out."
        )
    return StagedGoal(**{each.name: getattr(goal, each.name) for each in fields(Goal)}, looks=stated.looks)
