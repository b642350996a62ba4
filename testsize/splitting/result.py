"""What `split` returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from testsize.inputs.columns import as_table
from testsize.inputs.tables.writing import refuse_overwriting
from testsize.splitting.folds import Folds, InnerFolds
from testsize.splitting.lock.batches import Batch
from testsize.splitting.lock.making import make_manifest
from testsize.splitting.lock.manifest import Manifest
from testsize.splitting.tally import Levels, Tally
from testsize.support.arrays import Flags
from testsize.support.errors import InputError
from testsize.support.nouns import Nouns
from testsize.support.results import UNLISTED, Result


@dataclass(frozen=True, eq=False)
class Split(Result):
    """A table's rows, divided.

    Attributes
    ----------
    partition
        One label for each row, with the table's index: "train", "validation", "test" or "excluded". The excluded rows
        were given up to a gap, a buffer or a cluster that spans a cutoff.
    claim, statement
        The claim that the test set supports, by name and in words.
    rule, rng
        The options and the seed that repeat the split. `rng` is None when nothing was drawn at random.
    parts, folds
        A `Tally` for each partition by name, and one for what each fold of the first repeat holds out.
    event
        What those tallies count as an event, such as "y = 1".
    levels
        The number of rows by balanced column, level and partition.
    cv, inner_cv
        With `folds` and `inner_folds`, cross-validators for scikit-learn. They are for the `development` rows alone.
    plan, metrics, threshold
        The plan as saved, and the analysis that a manifest prespecifies.
    batch, batches
        For a plan with looks: the batch in which to label each test row, and each batch's `rows` and `units`.
    row_id
        For a lock without `id`, the column that it knows the rows by.
    renamed
        The new names of the table's own columns that the added ones would replace, such as an earlier `partition`.
    drawbacks, warnings, notes
        What you should know, as sentences. The drawbacks, such as many excluded rows, lead the printed result.

    Examples
    --------
    >>> import testsize as ts
    >>> table = ts.example()
    >>> parts = ts.split(table, cluster="donor", y="y", test=0.2, rng=0)
    >>> len(table[parts.development]), len(table[parts.test])
    (958, 240)
    """

    claim: str
    statement: str
    rule: dict[str, Any]
    rng: int | None
    parts: dict[str, Tally]
    event: str | None
    levels: Levels
    folds: list[Tally]
    plan: dict[str, Any] | None = field(repr=False)
    metrics: list[str]
    threshold: float | None
    drawbacks: list[str]
    notes: list[str]
    warnings: list[str]
    batches: list[Batch]
    nouns: Nouns = field(metadata=UNLISTED, repr=False)
    batch: pd.Series | None = field(metadata=UNLISTED, repr=False)
    row_id: pd.Series | None = field(metadata=UNLISTED, repr=False)
    renamed: dict[Any, str] = field(metadata=UNLISTED, repr=False)
    partition: pd.Series = field(metadata=UNLISTED, repr=False)
    cv: Folds | None = field(metadata=UNLISTED, repr=False)
    inner_cv: InnerFolds | None = field(metadata=UNLISTED, repr=False)
    _locked: pd.DataFrame | None = field(metadata=UNLISTED, repr=False)

    @property
    def development(self) -> Flags:
        """Which rows may be used to build the model: those for training and validation."""
        return self.partition.isin(["train", "validation"]).to_numpy()

    @property
    def test(self) -> Flags:
        """Which rows are for the test."""
        return self.partition.eq("test").to_numpy()

    @cached_property
    def manifest(self) -> Manifest | None:
        """The lock on the test set, if there is one and `id` or `manifest` was given. It has `to_json` and `save`."""
        return None if self._locked is None else make_manifest(self, self._locked)

    def to_frame(self) -> pd.DataFrame:
        """The columns to put beside the table: the partition, and any row id, batches and folds."""
        beside = {str(each.name): each for each in (self.row_id, self.batch) if each is not None}
        outer, inner = ({} if cv is None else cv.columns(self.partition) for cv in (self.cv, self.inner_cv))
        return pd.DataFrame({"partition": self.partition, **beside, **outer, **inner})

    def add_to(self, table: Any) -> pd.DataFrame:
        """The table that was split, with the columns of `to_frame` added, and with none of its own lost."""
        own, added = as_table(table).rename(columns=self.renamed), self.to_frame()
        if not own.index.equals(added.index):
            raise InputError("These are not the rows that were split. Give that table, in the same order.")
        refuse_overwriting(own.columns, added.columns)
        return own.assign(**{str(name): column.array for name, column in added.items()})
