"""What monitoring found."""

from __future__ import annotations

from dataclasses import dataclass

from testsize.evaluation.findings import Entry

REFERENCE = "reference"


@dataclass(frozen=True)
class PeriodResult:
    """One model's metric in one period, and its change from the reference.

    Attributes
    ----------
    model, period, metric, rows, events, clusters
        What was measured, and the period's counts.
    result, change
        The period's `Interval`, and one with adjusted limits for its change. The reference itself has no change.
    flag
        "worse" or "better", or "higher" or "lower" for a metric with no good direction. With no change shown, it is
        "", "untested" or "reference".
    """

    model: str
    period: str
    metric: str
    rows: int
    events: int | None
    clusters: int
    result: Entry
    change: Entry | None
    flag: str

    @property
    def is_flagged(self) -> bool:
        return self.flag in ("worse", "better", "higher", "lower")


@dataclass(frozen=True)
class Flag:
    model: str
    period: str
    metric: str
    change: str


@dataclass(frozen=True)
class Monitoring:
    """Each period's results, and the changes among them that chance does not explain.

    Attributes
    ----------
    period, reference
        The periods' length, and the span that they are compared with.
    tests, confidence_level
        The number of changes that were tested (periods times metrics times models), and each one's level. Their limits
        hold together at the report's level.
    flags
        The `model`, `period`, `metric` and direction of `change` for each one that was flagged.
    results
        A `PeriodResult` for each: the reference first, then in order of time.
    """

    period: str
    reference: str
    tests: int
    confidence_level: float
    flags: tuple[Flag, ...]
    results: tuple[PeriodResult, ...]

    def series(self, model: str, metric: str) -> list[PeriodResult]:
        """The results of one model and metric."""
        return [each for each in self.results if (each.model, each.metric) == (model, metric)]
