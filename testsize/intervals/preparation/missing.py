"""Rows that cannot count: those with a missing value, and those with no weight."""

import math
from typing import Any

import numpy as np

from testsize.inputs.outcomes.reading import MOST_CLASSES
from testsize.inputs.values import Values
from testsize.intervals.preparation.given import Read
from testsize.support.arrays import Flags
from testsize.support.errors import InputError
from testsize.support.messages import Message, Option
from testsize.support.wording import counted

# Dropped rows are said to differ from a standardised difference of 0.1 (Austin 2009), if it is 3 SEs from chance.
NOTABLE_DIFFERENCE, BEYOND_CHANCE = 0.1, 3.0


def usable_rows(read: Read, nan_policy: str, notes: list[str], warnings: list[str]) -> tuple[Read, int]:
    """The rows that are complete and have some weight, and how many were incomplete."""
    columns = [each for role in read.values() for each in role]
    gaps = [(each.name, rows) for each in columns if (rows := each.missing) is not None and rows.any()]
    dropped = 0
    if gaps:
        # One column may play two roles, and two may share a name.
        found = "; ".join(dict.fromkeys(f"{name} has {counted(rows.sum(), 'missing value')}" for name, rows in gaps))
        incomplete: Flags = np.logical_or.reduce([rows for _, rows in gaps])
        if incomplete.all():
            raise InputError(f"No row is complete: {found}. Fill them in, or name other columns.")
        if nan_policy == "raise":
            raise InputError(f"{found}. Fill them in, or drop those rows with ", Option("nan_policy", "omit"), ".")
        dropped = int(incomplete.sum())
        notes.append(f"Left out for missing values: {dropped:,} of {counted(len(incomplete), 'row')}.")
        if difference := next(filter(None, (_difference(each, incomplete) for each in read["pred"] + read["y"])), None):
            advice = (
                "Check that the weights allow for that."
                if read["weight"]
                else Message(
                    "The results may then be biased. If rows were kept with known chances, give ",
                    Option("sample_weight"),
                    ": one over each row's chance.",
                )
            )
            warnings.append(Message(f"The dropped rows differ from the rest: {difference}. ", advice))
        read = _taken(read, ~incomplete)
    for values in read["weight"]:
        weights = values.floats()
        if weights.min() < 0 or weights.max() == 0:
            found = counted(np.count_nonzero(weights < 0), "negative value") if weights.min() < 0 else "only zeros"
            raise InputError(
                f"{values.name} has {found}. Sampling weights are positive, such as 1 / chance of selection."
            )
        if weights.min() == 0:
            read = _taken(read, weights > 0)
            notes.append(f"Left out for a weight of 0: {counted(np.count_nonzero(weights == 0), 'row')}.")
    return read, dropped


def _taken(read: Read, rows: Flags) -> Read:
    return {role: [each.take(rows) for each in columns] for role, columns in read.items()}


def _difference(values: Values, dropped: Flags) -> str | None:
    """How the dropped rows differ in a column, by those that have a value in it."""
    known = np.ones(len(values), dtype=bool) if (missing := values.missing) is None else ~missing
    values, dropped = values.take(known), dropped[known]
    if not dropped.any():
        return None
    if values.numbers is not None:
        columns: Any = values.numbers.reshape(len(values), -1).T if values.numbers.dtype.kind in "biuf" else []
        measures = ((f"the mean of {values.name}", column.astype(float)) for column in columns)
    else:
        groups = values.groups
        codes = range(len(groups) if len(groups) <= MOST_CLASSES else 0)
        measures = ((f"the share of {groups.label(code)!r} in {values.name}", groups.codes == code) for code in codes)
    chance = BEYOND_CHANCE * math.sqrt(1 / dropped.sum() + 1 / (~dropped).sum())
    for what, column in measures:
        if np.isfinite(column).all():
            gone, kept = column[dropped].mean(), column[~dropped].mean()
            if abs(gone - kept) > max(NOTABLE_DIFFERENCE, chance) * column.std() > 0:
                return f"{what} is {gone:.2g} in them and {kept:.2g} in those kept"
    return None
