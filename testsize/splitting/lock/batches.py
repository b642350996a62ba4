"""A test set that is labelled in batches: their random order, and which one comes next."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from testsize.inputs.columns import column_of, names_in
from testsize.intervals.sequential import FEWEST_IN_BATCH, batch_ends
from testsize.splitting.columns.keys import id_groups
from testsize.splitting.lock.fingerprint import column_digest, digest
from testsize.support.arrays import Flags, Ints
from testsize.support.errors import InputError
from testsize.support.wording import counted, quoted

if TYPE_CHECKING:
    from testsize.splitting.designs.design import Design
    from testsize.splitting.lock.manifest import Manifest

OF_THE_OUTCOME = ("y", "follow_up", "denominator")  # the keywords whose columns fill up as rows are labelled


@dataclass(frozen=True)
class Batch:
    """One batch of a split's test set."""

    rows: int
    units: int  # the independent ones


def labels_come_later(plan: Mapping[str, Any] | None) -> bool:
    """Whether the plan is to label only some rows, so that the split may know no outcome."""
    return bool(plan and (plan.get("looks") or plan.get("labels")))


def draw_batches(
    plan: Mapping[str, Any] | None, table: pd.DataFrame, design: Design, test: Flags, seed: int
) -> tuple[pd.Series | None, list[Batch]]:
    """Each test row's batch, from 1, if the plan has looks. Whole units are dealt in a random order."""
    if not (looks := len((plan or {}).get("looks") or ())):
        return None, []
    # A unit is known by its first id, or by its cells, so that the order of the table's rows plays no part.
    named, units = names_in(design.rule.id), design.units[test]
    ids = id_groups(table, named, "id").codes[test] if named else units
    unit = np.unique(pd.Series(ids).groupby(units).transform("min").to_numpy(), return_inverse=True)[1]
    if (count := int(unit.max()) + 1) < FEWEST_IN_BATCH * looks:
        raise InputError(
            f"{looks} looks need at least {FEWEST_IN_BATCH * looks} independent units, and this test set has {count}. "
            "Plan with the unit that the split keeps whole, or with fewer looks."
        )
    ends, place = batch_ends(count, looks), np.random.default_rng([seed, looks]).permutation(count)
    own = np.searchsorted(ends, place[unit], side="right") + 1
    batch = pd.Series(pd.NA, index=table.index, dtype="Int64", name="batch")
    batch[test] = own
    return batch, list(map(Batch, np.bincount(own)[1:].tolist(), np.diff(ends, prepend=0).tolist()))


@dataclass(frozen=True)
class Stage:
    """Which look an evaluation is. `batch` holds that of each of the table's rows."""

    number: int
    ends: Sequence[int]  # the independent units at each look
    batch: Ints
    repeated: bool  # whether this look was taken before

    def only_labelled(self, table: pd.DataFrame, keywords: Mapping[str, Any], batch: int) -> pd.DataFrame:
        """The table with the outcomes of one batch alone."""
        found = table.copy(deep=False)
        for name, column in _outcomes(table, keywords).items():
            found[name] = column.astype(object).where(self.batch == batch, None).to_numpy()
        return found

    def digests(self, table: pd.DataFrame, keywords: Mapping[str, Any], keys: Sequence[tuple[str, ...]]) -> list[str]:
        """Of the outcomes in each batch so far."""
        members = [np.flatnonzero(self.batch == number) for number in range(1, self.number + 1)]
        outcomes = _outcomes(table, keywords).values()
        return [
            digest(
                sorted(column_digest([keys[row] for row in rows.tolist()], column.iloc[rows]) for column in outcomes)
            )
            for rows in members
        ]


def _outcomes(table: pd.DataFrame, keywords: Mapping[str, Any]) -> dict[Any, pd.Series]:
    return {name: column_of(table, name, role) for role in OF_THE_OUTCOME for name in names_in(keywords.get(role))}


def next_stage(manifest: Manifest, table: pd.DataFrame, labelled: Flags, needed: Flags, *, omit: bool) -> Stage:
    """The look after the last one in the log; or that one again, once it said stop or while no new label has come."""
    assert manifest.batches is not None
    keys, ends = manifest.checked_keys(table), np.cumsum([each["units"] for each in manifest.batches]).tolist()
    batch = np.array([manifest.batch_of[key] for key in keys])
    stages = [each["stage"] for each in manifest.looks if "stage" in each]
    last = max((each["number"] for each in stages), default=0)
    following = needed & (batch == last + 1)
    waiting = last > 0 and following.any() and not labelled[following].any()
    repeated = bool(waiting or last >= len(ends) or any(each["stop"] for each in stages))
    number = min(max(last + (not repeated), int(batch[needed].min())), len(ends))
    lacking = needed & ~labelled & (batch <= number)
    if lacking.any() and not (omit and labelled[batch == number].any()):
        first = int(batch[lacking].min())
        rows = np.flatnonzero(lacking & (batch == first))
        ids = zip(*(column.iloc[rows] for column in manifest.id_columns(table)), strict=True)
        raise InputError(
            f"Batch {first} of {len(ends)} has {counted(len(rows), 'row')} still to be labelled, with "
            f"{quoted(manifest.id)} {quoted((' / '.join(map(str, each)) for each in ids), most=3)}. "
            "The split's batch column and the manifest list them all. No look was taken."
        )
    return Stage(number, ends, batch, repeated)
