"""Outcomes and covariates as levels that can be counted and balanced."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from testsize.inputs.columns import column_of
from testsize.inputs.groups import Groups
from testsize.inputs.roles.spellings import places_of
from testsize.splitting.columns.keys import MISSING, ranked
from testsize.support.arrays import Flags, Ints
from testsize.support.errors import InputError
from testsize.support.messages import Option
from testsize.support.wording import counted, quoted

MOST_CLASSES = 20  # numbers or dates with more distinct values than this are a measurement
MOST_LEVELS = 1000
BANDS = 5


@dataclass(frozen=True)
class Stratum:
    """One column's levels. A measurement is cut into bands with equal numbers of rows."""

    name: str
    levels: Groups
    banded: bool = False

    def counts(self, rows: Flags) -> Ints:
        return np.bincount(self.levels.codes[rows], minlength=len(self.levels))


@dataclass(frozen=True)
class Events:
    rows: Flags
    column: str
    level: str

    @property
    def definition(self) -> str:
        return f"{self.column} = {self.level}"


def stratum(table: pd.DataFrame, name: str, argument: str) -> Stratum:
    """The levels of a column. Missing values are a level of their own."""
    column = column_of(table, name, argument)
    levels = ranked(column)
    if len(levels) > MOST_CLASSES and (column.dtype.kind in "iufMm" or _holds_numbers(column)):
        return Stratum(name, _bands(levels), banded=True)
    if len(levels) > MOST_LEVELS:
        raise InputError(
            "The ",
            Option(argument),
            f" column {name!r} has {counted(len(levels), 'different value')}, and the limit is {MOST_LEVELS:,}. Merge "
            "rare values or, if they are numbers or dates, convert the column from text.",
        )
    return Stratum(name, levels)


def _holds_numbers(column: pd.Series) -> bool:
    return column.dtype == object and column.infer_objects().dtype.kind in "iuf"


def _bands(values: Groups) -> Groups:
    known = len(values) - (values.label(-1) == MISSING)
    counts = np.bincount(values.codes)[:known]
    middles = (np.cumsum(counts) - counts / 2) / counts.sum()
    _, firsts, band = np.unique((middles * BANDS).astype(int), return_index=True, return_inverse=True)
    ends = zip(values.labels[firsts], values.labels[np.append(firsts[1:], known) - 1], strict=True)
    labels = [_short(low) if low == high else f"{_short(low)} to {_short(high)}" for low, high in ends]
    labels += [MISSING] * (len(values) - known)
    return Groups(np.append(band, len(firsts))[values.codes], pd.Index(labels))


def _short(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value).removesuffix(" 00:00:00")


def find_events(outcome: Stratum | None, strata: Sequence[Stratum], pos_label: Any) -> Events | None:
    """The events of the outcome. When none is named, the one stratum that can have events stands in for it."""
    candidates = [outcome] if outcome else strata
    found = [(each, code) for each in candidates if (code := _event_level(each, pos_label)) is not None]
    if len(found) == 1:
        each, code = found[0]
        return Events(each.levels.codes == code, each.name, each.levels.label(code))
    if pos_label is None:
        return None
    if len(candidates) != 1:
        raise InputError(Option("pos_label"), " needs the outcome's column. Name it with ", Option("y"), ".")
    only = candidates[0]
    raise InputError(
        Option("pos_label"),
        f" is {pos_label!r}, but {only.name!r} holds {quoted(only.levels.labels)}. Give one of those.",
    )


def _event_level(candidate: Stratum, pos_label: Any) -> int | None:
    labels = list(candidate.levels.labels)
    if pos_label is None:
        known = [label for label in labels if label != MISSING]
        if len(known) > 2 or all(None in places_of(known, coding) for coding in ([0, 1], [-1, 1])):
            return None
        pos_label = 1
    return places_of([pos_label], labels)[0]
