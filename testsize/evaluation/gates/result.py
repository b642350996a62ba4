"""A gate's verdict, and the checks that it rests on."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from testsize.support.results import UNLISTED

SHOWN, REFUTED, UNDECIDED = "shown", "refuted", "undecided"


@dataclass(frozen=True, kw_only=True)
class Check:
    """One requirement, for one model, on all rows or in one group.

    Attributes
    ----------
    requirement, verdict
        The bound in words; and "shown", "refuted" or "undecided".
    model, baseline
        The model, and for a difference the model that is subtracted.
    metric, claim, group
        What was measured, for which claim, and in which group. `group` is None for all rows.
    bound, side
        The value to clear. `side` is 1 where `low` must clear it, and -1 where `high` must.
    estimate, low, high, confidence_level
        The estimate and its limits, each of them one-sided, and the level of the limit that must clear the bound.
    planned
        Whether the requirement came from a manifest's plan.
    clusters, more_clusters
        The number of independent units. If the check is undecided, about how many more would settle it, were the
        estimate the true value.
    notes
        As in an `Interval`.
    """

    requirement: str
    verdict: str
    model: str
    baseline: str | None
    group: str | None
    metric: str
    bound: float
    side: int
    estimate: float | None
    low: float | None
    high: float | None
    confidence_level: float
    claim: str
    planned: bool
    clusters: int
    more_clusters: int | None
    notes: tuple[str, ...]
    result: Any = field(metadata=UNLISTED, repr=False, compare=False)  # the interval, or Undefined


@dataclass(frozen=True)
class Gate:
    """Whether a model was shown to meet its bounds.

    Attributes
    ----------
    verdict
        "refuted" if any check is, "shown" if all are, and otherwise "undecided".
    checks
        A `Check` for each bound, model and group.
    """

    verdict: str
    checks: tuple[Check, ...]


def verdict_of(checks: Iterable[Check]) -> str:
    """One refuted check refutes the whole, and all must be shown to show it."""
    verdicts = {check.verdict for check in checks}
    return next((each for each in (REFUTED, UNDECIDED) if each in verdicts), SHOWN)


@dataclass(frozen=True, kw_only=True)
class Stopping:
    """Where a test set that is labelled in batches stands.

    Attributes
    ----------
    decision
        "stop" or "go on".
    batch, batches
        The last batch that this look scored, and how many there are.
    repeated
        Whether this look had been taken before.
    labels_used, labels_in_all, labels_next
        The labels so far, in the whole test set, and in the next batch. The last is 0 once it is time to stop.
    """

    decision: str
    batch: int
    batches: int
    repeated: bool
    labels_used: int
    labels_in_all: int
    labels_next: int
