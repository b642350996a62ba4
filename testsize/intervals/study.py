"""Checked predictions with their groupings: what every interval is computed from."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from testsize.inputs.outcomes import Sample
from testsize.inputs.outcomes.history import FollowUp
from testsize.intervals.design import Design
from testsize.metrics.units import Units
from testsize.support.arrays import Flags, Ints
from testsize.support.nouns import PLAIN, Nouns
from testsize.support.results import UNLISTED
from testsize.support.wording import counted

if TYPE_CHECKING:
    from testsize.inputs.groups import Groups


@dataclass(frozen=True)
class Folded:
    """The cross-validation that some predictions are from.

    Attributes
    ----------
    folds, repeats
        The number of folds, and of times that they were drawn.
    refits
        Whether models were also fitted without pairs of folds, to measure the folds' dependence.
    by_site
        Whether each site lies in one fold.
    """

    folds: int
    repeats: int
    refits: bool
    by_site: bool
    nouns: Nouns = field(default=PLAIN, metadata=UNLISTED, repr=False)

    @property
    def design(self) -> str:
        repeats = f", repeated {self.repeats:,} times" * (self.repeats > 1)
        whole = f" that left out whole {self.nouns.sites}" * self.by_site
        return f"{self.folds:,}-fold cross-validation{whole}{repeats}"

    def __str__(self) -> str:
        return (
            f"The predictions are from {self.design}. That measures a procedure trained on this much data, and the "
            "final model still needs an external test."
        )


@dataclass(frozen=True)
class Scored:
    """Which rows a result is of, which outcome, and which class was positive.

    Attributes
    ----------
    rows, of_rows
        The number of rows that were scored, and that were given.
    partition, part
        The column that marks training and test rows, if there is one, and its label for these rows, or "all".
    outcome, positive
        The outcome's name, and its positive class or event.
    follow_up, folded
        A `FollowUp` for a time to an event, and a `Folded` for cross-validation. Otherwise each is None.
    """

    rows: int
    of_rows: int
    partition: str | None
    part: str | None
    outcome: str
    positive: Any
    follow_up: FollowUp | None = None
    folded: Folded | None = None

    def __str__(self) -> str:
        return self._rows_and_outcome() + ("" if self.folded is None else f" {self.folded}")

    def _rows_and_outcome(self) -> str:
        rows = f"{self.rows:,} of the {counted(self.of_rows, 'row')}"
        if self.rows == self.of_rows:
            rows = f"all {counted(self.rows, 'row')}"
        if self.partition is not None:
            rows += (
                f", whatever their {self.partition!r}"
                if self.part == "all"
                else f", whose {self.partition!r} is {self.part!r}"
            )
        if self.follow_up is not None:
            return f"Scored: {rows}. The status is {self.outcome!r}, and the event {self.positive!r}. {self.follow_up}"
        positive = "" if self.positive is None else f", and its positive class {self.positive!r}"
        return f"Scored: {rows}. The outcome is {self.outcome!r}{positive}."


@dataclass(frozen=True)
class LongTable:
    """What a table with a row for each model, item and sample held."""

    models: tuple[str, ...]  # empty unless a column named them
    rows: int
    items: int
    fewest_samples: int  # that a model has for an item
    most_samples: int

    def __str__(self) -> str:
        samples = " to ".join(f"{count:,}" for count in dict.fromkeys((self.fewest_samples, self.most_samples)))
        return (
            f"Each of the {counted(self.items, 'item')} has {samples} samples{' a model' * bool(self.models)}. They "
            "were taken together, so that every item counts once."
        )


@dataclass(frozen=True, eq=False)
class Study:
    samples: tuple[Sample, ...]  # one for each model, on the same rows
    cluster: Groups | None = None  # None when rows are independent
    crossed: Groups | None = None
    site: Groups | None = None  # fixed: clusters vary within them
    subgroups: Mapping[str, Groups] = field(default_factory=dict)
    dropped: int = 0
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()  # those of the notes that put the results in doubt
    unit: str = "row"  # what counts equally: "row", "cluster", "cluster_mean" or "per_cluster"
    scored: Scored | None = None  # None for a part of a study, and for a simulated one
    period: Groups | None = None  # for monitoring; unlike blocks of time, these are not units
    long_table: LongTable | None = None
    nouns: Nouns = PLAIN

    def __len__(self) -> int:
        return len(self.samples[0])

    @cached_property
    def clustered(self) -> bool:
        """Whether rows may depend on each other. Blocks of time do through their neighbours, even with one row each."""
        if self.cluster is None:
            return False
        return self.crossed is not None or len(self.cluster) < len(self) or self.cluster.order_in_time() is not None

    @property
    def unit_noun(self) -> str:
        """What one of `design`'s units is called."""
        return self.nouns.unit(self.clustered)

    @property
    def pools_rows(self) -> bool:
        """Whether clusters' rows are pooled, so that it means something to take the rows as the units."""
        return self.clustered and self.unit != "per_cluster"

    @cached_property
    def design(self) -> Design:
        if self.cluster is None or not self.clustered:
            return self.row_design
        units = Units(len(self.cluster), self.cluster.codes)
        if self.crossed is not None:
            cells, both = np.unique(self.cluster.codes * len(self.crossed) + self.crossed.codes, return_inverse=True)
            groupings = [units, Units(len(self.crossed), self.crossed.codes), Units(len(cells), both)]
            return Design(groupings, None, (self.cluster.order_in_time(), self.crossed.order_in_time(), None))
        strata = None if self.site is None else self.cluster.parent_codes(self.site)
        return Design([units], strata, (self.cluster.order_in_time(),))

    @cached_property
    def row_design(self) -> Design:
        """The design if rows were independent."""
        return Design([Units(len(self))], None if self.site is None or self.clustered else self.site.codes)

    @cached_property
    def outcome_is_the_clusters(self) -> bool:
        """Whether all of a cluster's rows share one outcome, as a donor's cells share its diagnosis."""
        if self.cluster is None or len(self.cluster) == len(self) or not self.samples[0].has_outcome:
            return False
        return not len(self.cluster.mixed(self.samples[0].outcome_by_row))

    def unit_label(self, unit: int) -> str:
        """The id of one of `design`'s units."""
        if self.cluster is None:
            return f"row {unit + 1}"
        return self.cluster.label(unit if self.clustered else self.cluster.codes[unit])

    def with_samples(self, *samples: Sample) -> Study:
        """Other values on the same rows, sharing the work already done on the groupings."""
        other = replace(self, samples=samples)
        other.__dict__.update(design=self.design, row_design=self.row_design)
        return other

    def take(self, rows: Ints | Flags) -> Study:
        """Some rows, as a study of their own."""
        groups = {name: getattr(self, name) for name in ("cluster", "crossed", "site")}
        taken = {name: None if group is None else group.take(rows) for name, group in groups.items()}
        samples = tuple(sample.take(rows) for sample in self.samples)
        return Study(samples, taken["cluster"], taken["crossed"], taken["site"], unit=self.unit, nouns=self.nouns)
