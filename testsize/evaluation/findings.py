"""The one tidy table that a report rests on, and the nested views of it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from testsize.inputs.outcomes.history import FollowUp
from testsize.intervals.result import Interval, Undefined
from testsize.intervals.sites.result import NewSite
from testsize.intervals.study import Study
from testsize.support.messages import joined

Entry = Interval | Undefined
OVERALL, SITE, SUBGROUP, CLASS, THRESHOLD = "overall", "site", "subgroup", "class", "threshold"
PERIOD, CHANGE, REQUIREMENT = "period", "change", "requirement"


@dataclass(frozen=True)
class Slice:
    """The rows that a finding is of: all, a site's or a subgroup's; or all, for one class or threshold."""

    kind: str
    rows: int
    events: int | None
    clusters: int
    name: str = ""
    column: str = ""  # of a subgroup
    follow_up: FollowUp | None = None

    @classmethod
    def of(cls, study: Study, kind: str = OVERALL, name: str = "", column: str = "") -> Slice:
        first = study.samples[0]
        return cls(kind, len(study), first.events, study.design.units.count, name, column, first.follow_up)


@dataclass(frozen=True)
class Finding:
    """One row of the table: a metric of a model, on a slice, for a claim."""

    model: str
    slice: Slice
    metric: str
    claim: str
    result: Any  # an Interval, a Comparison or a NewSite; or Undefined
    minus_model: str | None = None  # set for a difference from another model
    minus_rest: bool = False  # set for a subgroup's gap to all other rows
    left_out: str | None = None  # why a site is not among those averaged
    more_clusters: int = 0  # how many more independent units a subgroup that is too small needs
    remark: str = ""  # a gate's verdict, or a period's flag

    @property
    def table(self) -> str:
        return "difference" if self.minus_model is not None else "gap" if self.minus_rest else self.slice.kind

    @property
    def group(self) -> str:
        if self.minus_model is not None:
            return f"minus {self.minus_model}"
        return f"{self.slice.column}: {self.slice.name}" if self.slice.kind == SUBGROUP else self.slice.name

    @property
    def note(self) -> str:
        said = [self.result.reason] if isinstance(self.result, Undefined) else self.result.notes
        said = [self.remark, *said] if self.remark else said
        return joined(" ", [*said, f"Not averaged: {self.left_out}."] if self.left_out else said)


@dataclass(frozen=True)
class SliceResults:
    """One model's findings on a site or a subgroup, or for one class or threshold.

    Attributes
    ----------
    name, rows, events, clusters, follow_up
        Its label and its counts, as in a `Report`.
    metrics
        An `Interval`, or `Undefined`, by metric.
    gaps
        For a subgroup, its value minus that of all the other rows, by metric.
    more_clusters
        For a subgroup that is too small, about how many more independent units it needs. Otherwise it is 0.
    left_out
        For a site, why it is not among those that are averaged, by metric.
    """

    name: str
    rows: int
    events: int | None
    clusters: int
    metrics: Mapping[str, Entry]
    gaps: Mapping[str, Entry]
    more_clusters: int
    left_out: Mapping[str, str]
    follow_up: FollowUp | None

    @classmethod
    def of(cls, part: Slice, findings: Sequence[Finding]) -> SliceResults:
        return cls(
            part.name,
            part.rows,
            part.events,
            part.clusters,
            by_metric(each for each in findings if not each.minus_rest),
            by_metric(each for each in findings if each.minus_rest),
            max(each.more_clusters for each in findings),
            {each.metric: each.left_out for each in findings if each.left_out},
            part.follow_up,
        )


@dataclass(frozen=True)
class Influence:
    """What the main metric would be without one cluster.

    Attributes
    ----------
    cluster, rows
        The cluster's id, and its number of rows.
    without, change
        The metric without it, and how far that is from the estimate.
    """

    cluster: str
    rows: int
    without: float
    change: float


@dataclass(frozen=True)
class ModelResults:
    """One model's findings, apart from its differences from other models.

    Attributes
    ----------
    metrics, claims, sites, subgroups, classes, thresholds, influential
        As in a `Report`, for this model.
    """

    metrics: Mapping[str, Entry | NewSite]
    claims: Mapping[str, Mapping[str, Entry | NewSite]]
    sites: tuple[SliceResults, ...] = ()
    subgroups: Mapping[str, tuple[SliceResults, ...]] = field(default_factory=dict)
    classes: tuple[SliceResults, ...] = ()
    influential: tuple[Influence, ...] = ()
    thresholds: tuple[SliceResults, ...] = ()

    @classmethod
    def of(cls, findings: Sequence[Finding], headline: str, influential: tuple[Influence, ...]) -> ModelResults:
        slices = grouped(findings, "slice")
        overall = grouped([each for each in findings if each.slice.kind == OVERALL], "claim")
        claims = {claim: by_metric(own) for claim, own in overall.items()}

        def results(kind: str, column: str = "") -> tuple[SliceResults, ...]:
            chosen = [part for part in slices if (part.kind, part.column) == (kind, column)]
            return tuple(SliceResults.of(part, slices[part]) for part in chosen)

        columns = dict.fromkeys(part.column for part in slices if part.kind == SUBGROUP)
        subgroups = {column: results(SUBGROUP, column) for column in columns}
        return cls(claims[headline], claims, results(SITE), subgroups, results(CLASS), influential, results(THRESHOLD))

    @property
    def pooled(self) -> Mapping[str, Any]:
        """The results over all rows: the first claim."""
        return next(iter(self.claims.values()))


def grouped(findings: Iterable[Finding], by: str) -> dict[Any, list[Finding]]:
    """The findings by one of their fields, in order of first appearance."""
    found: dict[Any, list[Finding]] = {}
    for each in findings:
        found.setdefault(getattr(each, by), []).append(each)
    return found


def by_metric(findings: Iterable[Finding]) -> dict[str, Any]:
    return {each.metric: each.result for each in findings}
