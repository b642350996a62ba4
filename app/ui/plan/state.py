"""Everything that a visitor has said about plans, as one value. A change makes a new one."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import testsize as ts
from ui.plan.interview import arguments, interview
from ui.plan.pilot import Pilot
from ui.plan.questions import COSTS, QUESTIONS, SIMULATION, Answer, Answers, Question

PIN_NAMES = "ABCDE"
INNER_LEVELS = ("cluster_size", "clusters_per_site")
MEASURED = ("expected", "cluster_size", "cluster_size_cv", "icc", "site_size_cv", "site_icc")  # by a pilot
OF_ONE_METRIC = ("expected", "expected_b", "margin", "bound", "noninferiority", "sd")


class Asked(NamedTuple):
    """A question that applies, and its answer."""

    section: str
    question: Question
    slot: str  # where its answer is kept
    value: Answer | None


@dataclass(frozen=True)
class Draft:
    """One plan as it was entered, including answers to questions that no longer apply and may again."""

    entered: Mapping[str, Answer | None] = field(default_factory=dict)  # by slot; None is an input that was emptied
    pilot: Pilot | None = None  # None unless the answers ask for one, and it has been measured

    @staticmethod
    def of(answers: Answers) -> "Draft":
        """With these answers, and every other input empty."""
        return Draft().answering({**dict.fromkeys(QUESTIONS), **answers})

    def answering(self, changes: Mapping[str, Answer | None]) -> "Draft":
        """With other answers to some questions. Those that do not apply are passed over."""
        given = {each.slot: each.value for name, each in self._interviewed(changes).items() if name in changes}
        return replace(self, entered={**self.entered, **given})

    def _interviewed(self, changes: Mapping[str, Answer | None]) -> dict[str, Asked]:
        found: dict[str, Asked] = {}

        def ask(section: str, name: str, question: Question) -> Answer | None:
            # A margin for the AUC says nothing of one for the RMSE, and a guess must not overrule a pilot unnoticed.
            metric = found["metric"].value if name in OF_ONE_METRIC and "metric" in found else "any"
            slot = f"{metric}.{found['basis'].value if name in MEASURED else 'any'}.{name}"
            value = changes.get(name, self.entered.get(slot, question.start))
            if question.options and value not in question.options:
                value = question.start
            found[name] = Asked(section, question, slot, value)
            return value

        interview(ask)
        return found

    @cached_property
    def asked(self) -> Mapping[str, Asked]:
        return self._interviewed({})

    @cached_property
    def answers(self) -> Answers:
        return {name: each.value for name, each in self.asked.items() if each.value is not None}

    @property
    def unanswered(self) -> list[str]:
        """The questions that a plan cannot do without, and that were emptied."""
        return [name for name, each in self.asked.items() if each.value is None and not each.question.blank]

    @property
    def piloted(self) -> bool:
        return bool(self.answers["basis"] == "pilot")

    @property
    def complete(self) -> bool:
        return not self.unanswered and (self.pilot is not None or not self.piloted)

    @property
    def unit(self) -> str:
        return str(self.answers.get("unit", "donor"))

    def label(self, name: str) -> str:
        return self.asked[name].question.worded(self.unit).label

    def same_plan(self, other: "Draft") -> bool:
        return (self.answers, self.pilot) == (other.answers, other.pilot)

    @cached_property
    def plan(self) -> ts.Plan:
        """The library's answer to a complete draft. It is worked out once, so pins and Back cost nothing."""
        given, pilot = arguments(self.answers), self.pilot.result if self.pilot and self.piloted else None
        if given.keys() & {"cluster_size", "icc"} or (pilot and pilot.study.clustered):
            given["cluster_noun"] = self.unit
        if pilot and given.keys() & COSTS:  # costs would otherwise turn “the pilot's” sizes into the cheapest
            unpriced = given | dict.fromkeys([*COSTS, "assurance", *SIMULATION])
            given |= inner_sizes(ts.plan(**unpriced, pilot=pilot))
        return ts.plan(**given, pilot=pilot)


@dataclass(frozen=True)
class PlanState:
    draft: Draft = field(default_factory=Draft)
    pins: Mapping[str, Draft] = field(default_factory=dict)  # by their names, in PIN_NAMES

    @property
    def pinned_as(self) -> str | None:
        return next((name for name, pin in self.pins.items() if pin.same_plan(self.draft)), None)


def inner_sizes(plan: ts.Plan) -> dict[str, Any]:
    """Spelled out, since a pilot fills in only those that nothing else could be solving for."""
    return {name: getattr(plan, name) for name in INNER_LEVELS if name != plan.solved_for}
