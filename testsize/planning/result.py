"""What a plan records."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from testsize.support.arrays import Floats
from testsize.support.results import UNLISTED, Result

FORMAT_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class Target:
    """One of several targets: the size that it needs alone, and what the whole plan gives it."""

    name: str
    metric: str
    share: float
    goal: str  # in words
    rows: int | None  # None when the size was given
    clusters: int | None
    sites: int | None
    margin: float
    power: float | None
    met: bool
    binds: bool


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """The answer under one value of an assumption that was not given."""

    assumption: str
    value: float
    rows: int
    clusters: int | None
    margin: float
    power: float | None
    difference: float | None


@dataclass(frozen=True, kw_only=True)
class PilotSummary:
    """The pilot, and where its own sampling error leaves the answer (80% limits)."""

    rows: int
    clusters: int | None
    sites: int | None
    estimate: float
    df: float  # of its variance
    margin_range: tuple[float, float]  # at the planned size
    power_range: tuple[float, float] | None
    rows_range: tuple[int, int] | None  # when the number of independent units was solved for
    clusters_range: tuple[int, int] | None


@dataclass(frozen=True, kw_only=True)
class Budget:
    """The test set beside the data at hand. `unit` is the scarcest of "rows", "clusters" and "sites"."""

    unit: str
    available: int
    test_share: float
    left: int  # of `unit`, for development
    rows_left: int
    enough: bool  # whether the test set takes half of the data at most
    affordable_margin: float | None  # with half of the data
    affordable_power: float | None
    best_margin: float | None = None  # with all of the data, where even they are too few
    best_power: float | None = None
    # With all of the data, where they are not `enough`: for a stable model, and for an unstable one.
    cross_validation_margin: tuple[float, float] | None = None
    verdict: str


@dataclass(frozen=True)
class PlannedLook:
    """One look of a schedule. The sizes are the totals so far."""

    number: int
    rows: int
    clusters: int | None
    sites: int | None
    labels: int | None
    confidence_level: float  # of the one-sided limit that must clear the bound
    chance: float  # that labelling ends here, if the assumptions hold


@dataclass(frozen=True, kw_only=True)
class Saving:
    """The size at which a schedule stops on average, if the assumptions hold."""

    rows: int
    clusters: int | None
    labels: int | None
    single_look_rows: int  # that the same question would take with no schedule
    share: float  # of those that is saved


@dataclass(frozen=True, kw_only=True)
class Assurance(Result):
    """What simulated studies of the planned size gave, through the code behind `interval` and `compare`."""

    chance: float  # of meeting the target: the margin, or a significant result
    chance_se: float
    target: str  # in words
    margin_low: float  # the 10th percentile
    margin_median: float
    margin_high: float  # the 90th
    coverage: float
    undefined_share: float  # studies with no interval; they miss the target
    average_rows: float | None = None  # at which they stopped, if there are looks
    n_simulations: int
    seed: int
    source: str  # in words
    margins: Floats | None = field(default=None, metadata=UNLISTED, repr=False, compare=False)


@dataclass(frozen=True, kw_only=True)
class PlanRecord(Result):
    """The fields of a `Plan`."""

    format_version: int = FORMAT_VERSION
    summary: str  # the answer in one sentence
    solved_for: str  # "rows", "clusters", "cluster_size", "sites", "clusters_per_site", "margin", "power" and so on
    rows: int
    labels: int | None = None  # for the PPV, about how many rows are flagged; no others need a label
    events: int | None  # expected; None where the prevalence is unknown or the outcome is not binary
    clusters: int | None  # None for independent rows
    cluster_size: float | None
    sites: int | None  # None unless the claim is about new sites
    clusters_per_site: float | None
    metric: str
    question: str  # "estimate", "bound", "superiority" or "noninferiority"
    expected: float  # the metric, or the difference between two models
    margin: float  # the median at this size: half the width or, if one-sided, the distance to the limit
    width: float | None
    power: float | None
    bound: float | None  # the value to rule out
    difference: float | None  # for two models: the expected one, or the smallest that can be detected
    confidence_level: float
    alternative: str
    method: str
    simulated: bool = False  # whether the formulas were corrected by simulation, as they are for a small study
    se: float
    df: float | None
    design_effect: float
    effective_size: float
    icc: float | None
    site_icc: float | None
    threshold: float | None = None  # that the study is to use, if its targets name one and only one
    censoring: float | None = None  # the share of rows censored before the horizon; None unless for a time to an event
    horizon: float | None = None
    cost: float | None = None
    binding: str | None = None  # the name of the target that sets the size
    looks: tuple[PlannedLook, ...] = ()  # with these, `rows` is the most, and `power` that of all the looks
    saving: Saving | None = None
    targets: tuple[Target, ...] = ()
    scenarios: tuple[Scenario, ...] = ()  # from kindest to harshest, when two models' agreement was not given
    pilot: PilotSummary | None = None
    budget: Budget | None = None
    assurance: Assurance | None = None
    assumptions: Mapping[str, str]
    notes: tuple[str, ...] = ()
    methods: str  # a paragraph for a protocol
    call: str  # the `interval` or `compare` call that it was sized for
    arguments: Mapping[str, Any]  # as JSON values; with its pilot, if any, they give this plan again
    pilot_result: Any = field(default=None, metadata=UNLISTED, repr=False, compare=False)
    study: Any = field(default=None, metadata=UNLISTED, repr=False, compare=False)  # its working parts
