"""A visitor's plan: said in a few words, explored, and repeated."""

from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from typing import Any

import testsize as ts
from testsize.support.calls import plan_call, plan_command
from testsize.support.wording import counted
from ui import drawing
from ui.plan.address import state, visit
from ui.plan.state import Draft
from ui.recipe import Recipe

CLAIMS = {"rows": "new_individuals", "clusters": "new_clusters", "sites": "new_sites"}


@dataclass(frozen=True)
class Planned:
    plan: ts.Plan
    draft: Draft

    @staticmethod
    def of(draft: Draft) -> "Planned":
        with drawing.progress("Simulating studies") if "assurance" in draft.answers else nullcontext():
            return Planned(draft.plan, draft)

    def changed(self, **changes: Any) -> "Planned":
        return replace(self, plan=self.plan.replan(**changes))

    def without_assurance(self) -> "Planned":
        """The same size, aimed at its own typical margin, so that it can be varied without simulating each time."""
        plan = self.plan
        if "assurance" not in plan.arguments:
            return self
        plain: dict[str, Any] = {"assurance": None, "n_simulations": None}
        if not plan.targets:
            return self.changed(**plain, margin=plan.margin)
        stated = list(zip(plan.arguments["targets"], plan.targets, strict=True))
        tighter = next(target.margin / given["margin"] for given, target in stated if target.binds)
        aims = [given | {"margin": max(given["margin"] * tighter, target.margin)} for given, target in stated]
        return self.changed(**plain, targets=aims)

    @property
    def claim(self) -> str:
        return CLAIMS[self.draft.answers["who"]]

    @property
    def possible(self) -> bool:
        """Whether there are as many rows, clusters and sites as it takes."""
        return self.plan.budget is None or self.plan.budget.test_share <= 1

    @property
    def tone(self) -> drawing.Tone:
        if not (self.possible and all(target.met for target in self.plan.targets)):
            return "bad"
        return "caution" if self.plan.budget and not self.plan.budget.enough else "good"

    @property
    def sentence(self) -> str:
        """The library's answer, then the targets that it misses and what it leaves for training."""
        plan, budget, sentences = self.plan, self.plan.budget, [self.plan.summary]
        if missed := sum(not target.met for target in plan.targets):
            sentences.append(f"This size misses {missed} of your {counted(len(plan.targets), 'target')}.")
        if budget and budget.left:
            left = plan.nouns.counted(budget.left, budget.unit)
            rows = "" if budget.unit == "rows" else f" ({counted(budget.rows_left, 'row')})"
            sentences.append(f"It leaves {'' if budget.enough else 'only '}{left}{rows} for training.")
        elif budget and self.possible:
            sentences.append("It leaves nothing for training.")
        return " ".join(sentences)

    def recipe(self, *then: str, **flags: Any) -> Recipe:
        """The lines that make `plan`, and then any more Python."""
        pilot = self.draft.pilot if self.plan.pilot else None
        start, table = (pilot.recipe, pilot.flags) if pilot else (Recipe(), {})
        made = plan_call("plan = ts.plan", self.plan.arguments, pilot is not None)
        return start + Recipe([made, *then], [plan_command(self.plan.arguments, **table, **flags)])


def shown_plan() -> Planned:
    """Of the inputs, once they are complete. A refusal is remembered too, since it may have taken a long simulation."""
    return drawing.remembered("plan.made", state().draft, lambda: Planned.of(state().draft))


def current_plan() -> Planned | None:
    """The plan that the Plan page would show, on any page. None if that page would ask for something first."""
    if state().draft.complete and not visit().refusal:
        with suppress(ts.InputError):
            return shown_plan()
    return None
