"""What a plan records."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from testsize.support.arrays import Floats
from testsize.support.nouns import Nouns
from testsize.support.results import UNLISTED, Result

FORMAT_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class Target:
    """One of several targets: the size that it needs alone, and what the whole plan gives it.

    Attributes
    ----------
    name, metric, goal
        The target's name, its metric, and what it asks for in words.
    share
        The share of the test set that it is about, which is under 1 for a subgroup.
    rows, clusters, sites
        The size that it needs alone, or None if the size was given.
    margin, power
        What it gets at the whole plan's size.
    met, binds
        Whether that is enough, and whether this target sets the size.
    """

    name: str
    metric: str
    share: float
    goal: str
    rows: int | None
    clusters: int | None
    sites: int | None
    margin: float
    power: float | None
    met: bool
    binds: bool


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """The answer under one value of an assumption that was not given.

    Attributes
    ----------
    assumption, value
        The assumption's name, and the value that was tried.
    rows, clusters, margin, power, difference
        As in a `Plan`, under that value.
    """

    assumption: str
    value: float
    rows: int
    clusters: int | None
    margin: float
    power: float | None
    difference: float | None


@dataclass(frozen=True, kw_only=True)
class PilotSummary:
    """The pilot, and where its own sampling error leaves the answer.

    Attributes
    ----------
    rows, clusters, sites, estimate
        The pilot's size, and the metric's value in it.
    df
        The degrees of freedom of its variance.
    margin_range, power_range
        80% limits for the margin and the power at the planned size.
    rows_range, clusters_range
        80% limits for the size, when the number of independent units was solved for.
    """

    rows: int
    clusters: int | None
    sites: int | None
    estimate: float
    df: float
    margin_range: tuple[float, float]
    power_range: tuple[float, float] | None
    rows_range: tuple[int, int] | None
    clusters_range: tuple[int, int] | None


@dataclass(frozen=True, kw_only=True)
class Budget:
    """The test set beside the data at hand.

    Attributes
    ----------
    unit, available
        The scarcest of "rows", "clusters" and "sites", and how many of those you have.
    test_share, enough
        The share of them that the test set takes, and whether that is half at most.
    left, rows_left
        What is left for development, counted in `unit` and in rows.
    affordable_margin, affordable_power
        What a test set of half the data would give.
    best_margin, best_power
        What all of the data would give, where even they are too few.
    cross_validation_margin
        Where the data are not `enough`, the margin of a cross-validation on all of them: for a stable model, and for
        an unstable one.
    verdict
        All this in words.
    """

    unit: str
    available: int
    test_share: float
    left: int
    rows_left: int
    enough: bool
    affordable_margin: float | None
    affordable_power: float | None
    best_margin: float | None = None
    best_power: float | None = None
    # With all of the data, where they are not `enough`: for a stable model, and for an unstable one.
    cross_validation_margin: tuple[float, float] | None = None
    verdict: str


@dataclass(frozen=True)
class PlannedLook:
    """One look of a schedule.

    Attributes
    ----------
    number
        The look's place, from 1.
    rows, clusters, sites, labels
        The totals so far, as in a `Plan`.
    confidence_level
        The level of the one-sided limit that must clear the bound at this look.
    chance
        The chance that labelling ends here, if the assumptions hold.
    """

    number: int
    rows: int
    clusters: int | None
    sites: int | None
    labels: int | None
    confidence_level: float
    chance: float


@dataclass(frozen=True, kw_only=True)
class Saving:
    """The size at which a schedule stops on average, if the assumptions hold.

    Attributes
    ----------
    rows, clusters, labels
        That average size, counted as in a `Plan`.
    single_look_rows, share
        The rows that the same question would take with no schedule, and the share of those that is saved.
    """

    rows: int
    clusters: int | None
    labels: int | None
    single_look_rows: int
    share: float


@dataclass(frozen=True, kw_only=True)
class Assurance(Result):
    """What simulated studies of the planned size gave, through the code behind `interval` and `compare`.

    Attributes
    ----------
    target
        What a study must do, in words: reach the margin, or give a significant result.
    chance, chance_se
        The share of the studies that did so, and its simulation error.
    margin_low, margin_median, margin_high
        The 10th, 50th and 90th percentiles of the studies' margins.
    coverage
        The share of the studies' intervals that held the true value.
    undefined_share
        The share of the studies that had no interval. They miss the target.
    average_rows
        For a plan with looks, the mean number of rows at which the studies stopped.
    n_simulations, seed, source
        The number of studies, their seed, and how they were drawn in words.

    Examples
    --------
    >>> import testsize as ts
    >>> found = ts.plan("accuracy", expected=0.90, margin=0.02).assure(rng=0)
    >>> round(found.margin_median, 3), round(found.chance, 1)
    (0.02, 0.5)
    """

    chance: float
    chance_se: float
    target: str
    margin_low: float
    margin_median: float
    margin_high: float
    coverage: float
    undefined_share: float
    average_rows: float | None = None
    n_simulations: int
    seed: int
    source: str
    margins: Floats | None = field(default=None, metadata=UNLISTED, repr=False, compare=False)


@dataclass(frozen=True, kw_only=True)
class PlanRecord(Result):
    """The fields of a `Plan`, whose docstring explains them."""

    format_version: int = FORMAT_VERSION
    summary: str
    solved_for: str
    rows: int
    labels: int | None = None
    events: int | None
    clusters: int | None
    cluster_size: float | None
    sites: int | None
    clusters_per_site: float | None
    metric: str
    question: str
    expected: float
    margin: float
    width: float | None
    power: float | None
    bound: float | None
    difference: float | None
    confidence_level: float
    alternative: str
    method: str
    simulated: bool = False
    se: float
    df: float | None
    design_effect: float
    effective_size: float
    icc: float | None
    site_icc: float | None
    threshold: float | None = None
    censoring: float | None = None
    horizon: float | None = None
    cost: float | None = None
    binding: str | None = None
    looks: tuple[PlannedLook, ...] = ()
    saving: Saving | None = None
    targets: tuple[Target, ...] = ()
    scenarios: tuple[Scenario, ...] = ()
    pilot: PilotSummary | None = None
    budget: Budget | None = None
    assurance: Assurance | None = None
    assumptions: Mapping[str, str]
    notes: tuple[str, ...] = ()
    methods: str
    call: str
    arguments: Mapping[str, Any]
    cluster_noun: str = "cluster"
    site_noun: str = "site"
    headline: str = field(default="", metadata=UNLISTED, repr=False, compare=False)
    pilot_result: Any = field(default=None, metadata=UNLISTED, repr=False, compare=False)
    study: Any = field(default=None, metadata=UNLISTED, repr=False, compare=False)  # its working parts

    @property
    def nouns(self) -> Nouns:
        """Both of the plan's words, with their plurals."""
        return Nouns(self.cluster_noun, self.site_noun)
