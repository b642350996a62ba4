"""The ways in which one partition can know about another."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from testsize.inputs.groups import Groups
from testsize.splitting.audits.roles import TEST, TRAIN, VALIDATION, Roles
from testsize.splitting.columns.times import Timeline
from testsize.splitting.columns.units import Grouping
from testsize.support.arrays import Flags, Ints
from testsize.support.errors import InputError
from testsize.support.nouns import noun_in
from testsize.support.wording import counted, listed, quoted

EXAMPLES = 10


@dataclass(frozen=True)
class Leak:
    """One way in which a split leaks.

    Attributes
    ----------
    kind
        "cluster", "id", "duplicate", "time" or "gap".
    count, rows
        The number of ids or records that leak, and the number of their rows.
    examples, message
        A few of them, and the leak in words.
    """

    kind: str
    count: int
    rows: int
    examples: list[str]
    message: str


def shared_ids(ids: Grouping, roles: Roles, kind: str) -> Leak | None:
    """Clusters, or row ids, that are in more than one partition."""
    shared = ids.straddlers(roles.sides)
    if not len(shared):
        return None
    rows = np.isin(ids.codes, shared) & (roles.sides >= 0)
    found = counted(len(shared), (noun_in(ids.columns) or "cluster") if kind == "cluster" else "row id")
    message = (
        f"{found} ({ids.name!r}), with {counted(rows.sum(), 'row')}, {'is' if len(shared) == 1 else 'are'} in "
        f"{_partitions(roles, rows)}: {ids.named(shared)}."
    )
    return Leak(kind, len(shared), int(rows.sum()), [ids.groups.label(code) for code in shared[:EXAMPLES]], message)


def shared_records(codes: Ints, columns: list[str], roles: Roles) -> Leak | None:
    """Rows with an equal in another partition. Examples are row numbers, counted from 1."""
    shared = Grouping(columns, Groups(codes, pd.RangeIndex(int(codes.max() + 1)))).straddlers(roles.sides)
    if not len(shared):
        return None
    rows = np.isin(codes, shared) & (roles.sides >= 0)
    examples = [
        listed(np.flatnonzero(rows & (codes == code)) + 1, most=4) for code in pd.unique(codes[rows])[:EXAMPLES]
    ]
    message = (
        f"{counted(len(shared), 'record')}, with {counted(rows.sum(), 'row')}, {'is' if len(shared) == 1 else 'are'} "
        f"in {_partitions(roles, rows)}. Counting from 1, rows {examples[0]} are equal in "
        f"{quoted(columns)}."
    )
    return Leak("duplicate", len(shared), int(rows.sum()), [f"rows {each}" for each in examples], message)


def _partitions(roles: Roles, rows: Flags) -> str:
    names = [name for name, members in roles.parts.items() if (members & rows).any()]
    return f"{'both' if len(names) == 2 else 'more than one of'} {quoted(names)}"


def time_order(time: Timeline, gap: float, roles: Roles) -> tuple[list[Leak], list[str]]:
    """Leaks, for rows that come too late for the set they are in, and warnings, for sets that share a moment."""
    leaks, warnings = [], []
    for role, later, earlier in ((TEST, "test", "development"), (VALIDATION, "validation", "training")):
        rows = (roles.of_row >= TRAIN) & (roles.of_row < role)
        if role not in roles.roles or not rows.any():
            continue
        # A leak is certain when it holds for the earliest that a row can be, and the latest that the set can start.
        before, start = time.first[rows], time.last[roles.of_row == role].min()
        ends = f"the first {later} row, at {time.show(start)}. The latest is at {time.show(before.max())}."
        if late := int(np.count_nonzero(before > start)):
            message = f"In {time.name!r}, {counted(late, earlier + ' row')} came after {ends}"
            leaks.append(Leak("time", late, late, [time.show(before.max())], message))
        elif gap and (close := int(np.count_nonzero(before >= start - gap))):
            message = f"{counted(close, earlier + ' row')} came within the gap of {time.show_span(gap)} before {ends}"
            leaks.append(Leak("gap", close, close, [time.show(before.max())], message))
        else:
            _refuse_unplaced(time, gap, rows, roles.of_row == role, f"{earlier} comes before {later}")
            if before.max() == start:
                warnings.append(
                    f"Both {earlier} and {later} rows have {time.name!r} at {time.show(start)}, so their order is "
                    "unknown."
                )
    return leaks, warnings


def _refuse_unplaced(time: Timeline, gap: float, earlier: Flags, later: Flags, order: str) -> None:
    """Refuse dates that give only a month or a year, where the order hangs on the day."""
    end, start = time.last[earlier].max(), time.first[later].min()
    near = (earlier & (time.last >= start - gap)) | (later & (time.first <= end + gap))
    if (unplaced := near & (time.last > time.first)).any():
        row = int(unplaced.argmax())
        raise InputError(
            f"{time.name!r} has {counted(unplaced.sum(), 'date')} too coarse to show that {order}"
            f"{' by the gap' * bool(gap)}: row {row + 1} could be from {time.show(time.first[row])} to "
            f'{time.show(time.last[row])}. Complete those dates, or label their rows "excluded".'
        )
