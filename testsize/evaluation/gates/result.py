"""A gate's verdict, and the checks that it rests on."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from testsize.support.results import UNLISTED

SHOWN, REFUTED, UNDECIDED = "shown", "refuted", "undecided"


@dataclass(frozen=True, kw_only=True)
class Check:
    """One requirement, for one model, on all rows or in one group. `low` and `high` are each one-sided."""

    requirement: str
    verdict: str  # "shown", "refuted" or "undecided"
    model: str
    baseline: str | None  # set for a difference
    group: str | None  # None for all rows
    metric: str
    bound: float
    side: int  # 1 where `low` must clear the bound, and -1 for `high`
    estimate: float | None
    low: float | None
    high: float | None
    confidence_level: float  # of the limit that must clear the bound
    claim: str
    planned: bool  # whether the requirement came from a manifest's plan
    clusters: int  # the independent units: rows, if there are no clusters
    more_clusters: int | None  # if undecided, about how many more would settle it, were the estimate the truth
    notes: tuple[str, ...]
    result: Any = field(metadata=UNLISTED, repr=False, compare=False)  # the interval, or Undefined


@dataclass(frozen=True)
class Gate:
    """Passed only if every check is shown."""

    verdict: str
    checks: tuple[Check, ...]


def verdict_of(checks: Iterable[Check]) -> str:
    """One refuted check refutes the whole, and all must be shown to show it."""
    verdicts = {check.verdict for check in checks}
    return next((each for each in (REFUTED, UNDECIDED) if each in verdicts), SHOWN)


@dataclass(frozen=True, kw_only=True)
class Stopping:
    """Where a test set that is labelled in batches stands."""

    decision: str  # "stop" or "go on"
    batch: int  # the last that this look scored
    batches: int
    repeated: bool  # whether this look had been taken before
    labels_used: int
    labels_in_all: int
    labels_next: int  # in the next batch; 0 once it is time to stop
