"""What a planner assumes about the rows to come."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from testsize.errors import InputError
from testsize.inputs.options import number
from testsize.metrics.expected.risks import (
    Risks,
    binormal_risks,
    read_risks,
)
from testsize.wording import listed

# Room for figures that were rounded to two digits.
PREVALENCE_SLACK, AUC_SLACK = 0.05, 0.02


class Assumed:
    """A plan's arguments. It records which were read, so that one that would change nothing can be refused."""

    def __init__(self, metric: str, given: Mapping[str, Any], used: set[str] | None = None) -> None:
        self.metric, self.given = metric, given
        self.used = set() if used is None else used
        self.stated: dict[str, str] = {}  # what was taken for granted, in words
        self.cautions: list[str] = []
        self._read: dict[Any, Risks] = {}

    def __contains__(self, name: str) -> bool:
        return self.given.get(name) is not None

    def changed(self, **changes: Any) -> Assumed:
        other = Assumed(self.metric, {**self.given, **changes}, self.used)
        other.stated, other.cautions, other._read = self.stated, self.cautions, self._read
        return other

    def borrow_risks(self, other: Assumed) -> None:
        """A plan's targets work out a distribution once between them."""
        self._read = other._read

    def raw(self, name: str, default: Any = None) -> Any:
        self.used.add(name)
        return self.given[name] if name in self else default

    def get(self, name: str, low: float = -math.inf, high: float = math.inf, *, closed: bool = False) -> float | None:
        value = self.raw(name)
        return None if value is None else number(name, value, low, high, closed=closed)

    def need(self, name: str, low: float = -math.inf, high: float = math.inf) -> float:
        value = self.get(name, low, high)
        if value is None:
            raise self.missing(name)
        return value

    def missing(self, *ways: str) -> InputError:
        return InputError(f"To plan for {self.metric}, give {'; or '.join(ways)}; or a pilot.")

    @property
    def has_risks(self) -> bool:
        return "risks" in self or "auc" in self

    @cached_property
    def risks(self) -> Risks:
        """The stated distribution, or the one that an AUC and a prevalence imply."""
        if "risks" not in self:
            if "auc" not in self or "prevalence" not in self:
                raise self.missing("auc and prevalence", "risks")
            self.stated["risks"] = "a calibrated model whose log odds are normal in each class"
            return binormal_risks(self.need("auc", 0.5, 1), self.need("prevalence", 0, 1))
        stated = self.raw("risks")
        key = stated if isinstance(stated, str) else id(stated)
        risks = self._read[key] = self._read.get(key) or read_risks(stated)
        self.stated["risks"] = f"a calibrated model (prevalence {risks.prevalence:.3g}, AUC {risks.auc:.3f})"
        prevalence, auc = self.get("prevalence", 0, 1), self.get("auc", 0, 1)
        rarer = min(risks.prevalence, 1 - risks.prevalence)
        if prevalence is not None and abs(prevalence - risks.prevalence) > PREVALENCE_SLACK * rarer:
            raise contradiction("prevalence", prevalence, "risks", risks.prevalence)
        if auc is not None and abs(auc - risks.auc) > AUC_SLACK:
            raise contradiction("auc", auc, "risks", risks.auc)
        return risks

    @cached_property
    def prevalence(self) -> float | None:
        implied = self.risks.prevalence if "risks" in self else None
        return self.get("prevalence", 0, 1) or implied

    def need_prevalence(self) -> float:
        if self.prevalence is None:
            raise self.missing("prevalence, the share of rows that are events")
        return self.prevalence

    def check_ideal(self, ideal: float) -> None:
        expected = self.get("expected")
        if expected is not None and expected != ideal:
            raise InputError(
                f"From assumptions, {self.metric} is planned for a calibrated model, where it is {ideal:g} and not "
                f"{expected:g}. Leave out expected, or plan from a pilot."
            )

    def agrees(self, value: float, sources: list[str], slack: float) -> None:
        """Refuse an `expected` that the other assumptions rule out."""
        expected = self.get("expected")
        if expected is not None and abs(expected - value) > slack:
            raise contradiction("expected", expected, listed(name for name in sources if name in self), value)


def contradiction(name: str, stated: float, source: str, implied: float) -> InputError:
    return InputError(
        f"{name} is {stated:g}, but from {source} it would be {implied:.3g}. Correct one, or leave it out."
    )
