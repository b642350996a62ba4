"""What a gate requires, as a user writes it or as a plan fixed it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from testsize.inputs.options import ALTERNATIVES, number
from testsize.metrics import Metric, metric_named
from testsize.support.errors import InputError
from testsize.support.messages import Message, Option

MOST_REQUIREMENTS = 100
LONGEST = 500  # characters
_FORM = re.compile(
    r"(?P<before>difference in )?(?P<metric>[^\s<>=]+|<lambda>)(?P<after> difference)? ?(?P<sign>[<>]=?) ?"
    r"(?P<bound>[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)(?P<percent> ?%)?(?: in (?:every|each) (?P<every>.+))?",
    re.IGNORECASE,
)
_TYPOGRAPHY = str.maketrans({"≥": ">=", "≤": "<=", "\N{MINUS SIGN}": "-"})


@dataclass(frozen=True)
class Requirement:
    """A bound on a metric, or on a model's difference from the baseline. `tail` is the chance of a false pass."""

    metric: Metric
    sign: str  # ">=", ">", "<=" or "<"
    bound: float
    tail: float
    difference: bool = False
    every: str | None = None  # "subgroup", "site", "period" or a column of `by`
    planned: bool = False  # whether it came from a manifest's plan

    @property
    def side(self) -> int:
        """1 where the lower limit must clear the bound, and -1 for the upper."""
        return 1 if ">" in self.sign else -1

    @property
    def is_backwards(self) -> bool:
        """Whether a worse model meets it more easily."""
        return self.side * self.metric.good_side < 0

    def holds_for(self, value: float) -> bool:
        return self.side * (value - self.bound) > 0 or ("=" in self.sign and value == self.bound)

    def __str__(self) -> str:
        scope = "" if self.every is None else f" in every {self.every}"
        return f"{self.metric.name}{' difference' * self.difference} {self.sign} {self.bound:.10g}{scope}"


def written_requirements(require: Any, metrics: Sequence[Metric], confidence_level: float) -> list[Requirement]:
    """Those of `require`. A name is looked up among the report's `metrics` first, which hold the user's own."""
    if require is None:
        return []
    texts = list(require) if isinstance(require, list | tuple) else [require]
    if not 1 <= len(texts) <= MOST_REQUIREMENTS:
        raise InputError(
            Option("require"), f" takes 1 to {MOST_REQUIREMENTS} bounds, not {len(texts):,}. For no gate, leave it out."
        )
    if confidence_level <= 0.5:
        raise InputError(
            "A gate is one-sided, so ", Option("confidence_level"), f" must be above 0.5, not {confidence_level:g}."
        )
    known = {metric.name: metric for metric in metrics}
    found = [_parsed(text, known, 1 - confidence_level) for text in texts]
    return list({str(each): each for each in found}.values())


def _parsed(text: Any, known: Mapping[str, Metric], tail: float) -> Requirement:
    fits = isinstance(text, str) and len(text) <= LONGEST
    if not (parts := fits and _FORM.fullmatch(" ".join(text.translate(_TYPOGRAPHY).split()))):
        raise InputError(
            Option("require"),
            f" cannot read {text!r:.80}. Give each bound by itself, as in 'ppv>=0.8', 'auc difference>=-0.02' or "
            "'sensitivity>=0.7 in every subgroup'. In a shell, put it in quotes.",
        )
    metric = known.get(parts["metric"]) or metric_named(
        parts["metric"], Message("The metric in ", Option("require", text))
    )
    difference, (low, high) = bool(parts["before"] or parts["after"]), metric.range
    stated = float(f"{float(parts['bound']) / 100:.15g}" if parts["percent"] else parts["bound"])
    bound = number(
        Message("The bound in ", Option("require", text)),
        stated,
        *((low - high, high - low) if difference else (low, high)),
    )
    return Requirement(metric, parts["sign"], bound, tail, difference, parts["every"])


def planned_requirements(plan: Mapping[str, Any] | None, metrics: Sequence[Metric]) -> Iterator[Requirement]:
    """The tests that a manifest's plan was sized for, as far as one table can answer them."""
    known = {metric.name: metric for metric in metrics}
    for test in filter(_is_carried, _tests_of(plan or {})):
        metric, alternative = known.get(test["metric"]) or metric_named(test["metric"]), test.get("alternative")
        side = ALTERNATIVES.get(alternative or "") or (1 if test["expected"] > test["bound"] else -1)
        tail = (1 - test.get("confidence_level", 0.95)) / (2 if alternative == "two-sided" else 1)
        sign = (">" if side > 0 else "<") + "=" * (test.get("question") != "superiority")
        yield Requirement(metric, sign, test["bound"], tail, test.get("question", "bound") != "bound", planned=True)


def uncarried_warnings(plan: Mapping[str, Any] | None) -> list[str]:
    """A gate that passes must not seem to have checked these."""
    return [
        Message(
            f"The gate does not hold the plan's test of {test.get('name', test['metric'])}. Check it with ",
            Option("require"),
            ".",
        )
        for test in _tests_of(plan or {})
        if not _is_carried(test)
    ]


def _is_carried(test: Mapping[str, Any]) -> bool:
    """A plan names no column for a subgroup, and separate test sets are not in one table."""
    return test.get("bound") is not None and test.get("share", 1) == 1 and test.get("paired") is not False


def _tests_of(plan: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """Each target's test, in the fields of a plan. Only the binding target has them, so the others' are worked out."""
    arguments = plan.get("arguments") or {}
    if not arguments.get("targets"):
        return [] if plan.get("bound") is None else [{**arguments, **plan}]
    found: list[Mapping[str, Any]] = []
    for given, target in zip(arguments["targets"], plan["targets"], strict=True):
        if target["power"] is not None:
            stated = {**arguments, **given}
            own = {name: target[name] for name in ("name", "metric", "share")}
            found.append({**stated, **(plan if target["binds"] else _stated_test(stated, target)), **own})
    return found


def _stated_test(stated: Mapping[str, Any], target: Mapping[str, Any]) -> dict[str, Any]:
    if stated.get("bound") is not None:
        side = 1 if " is above " in target["goal"] else -1
        return {"question": "bound", "expected": side * float("inf")}
    if stated.get("noninferiority") is not None:
        side = ALTERNATIVES.get(stated.get("alternative", "")) or metric_named(target["metric"]).good_side
        return {
            "question": "noninferiority",
            "bound": -side * stated["noninferiority"],
            "expected": side * float("inf"),
        }
    return {}  # the direction of a difference to detect is not on record


def with_required(metrics: Sequence[Metric], requirements: Sequence[Requirement]) -> list[Metric]:
    """The report's metrics, then any others that the gate rests on, so that those are reported and logged too."""
    return list({metric.name: metric for metric in [*metrics, *(each.metric for each in requirements)]}.values())
