"""How the test set differs, column by column, from development or from the deployment population."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from testsize.inputs.cells import Conventions
from testsize.inputs.columns import holds_text, is_numeric, missing_in
from testsize.inputs.groups import Groups
from testsize.inputs.roles.spellings import places_of
from testsize.inputs.roles.times import holds_dates
from testsize.splitting.columns.keys import ranked
from testsize.splitting.columns.reading import read_leniently
from testsize.support.arrays import Flags, Floats, Ints
from testsize.support.errors import InputError

MOST_CATEGORIES = 100


@dataclass(frozen=True)
class Shift:
    """One column in the test set, and in the other rows that it is compared with.

    Attributes
    ----------
    column, level
        The column's name. For labels, the level that is compared: the event, or else the one that differs most.
    test, other
        The two means or, when there is a `level`, the shares of rows at it. Missing and infinite values are left out.
    difference
        `test` minus `other`, divided by the square root of their mean variance.
    missing_test, missing_other
        The shares of missing values.
    outside_test, outside_other
        The number of values beyond the training rows' range, or at levels that training lacks.
    """

    column: str
    level: str | None
    test: float
    other: float
    difference: float
    missing_test: float
    missing_other: float
    outside_test: int
    outside_other: int


def measure_shift(
    own: pd.Series,
    trained: Flags,
    tested: Flags,
    other: pd.Series,
    conventions: Conventions,
    *,
    level: str | None,
    levels: bool,
) -> Shift | None:
    """None for a column of dates, ids or free text, which has no mean and too many levels."""
    name = str(own.name)
    amounts = level is None and not levels and not isinstance(own.dtype, pd.CategoricalDtype)
    if amounts and own.dtype.kind in "biuf" and other.dtype.kind in "biuf":  # most columns of a wide table
        values = _floats(own)
        return _of_amounts(name, values[trained], values[tested], _floats(other))
    parts = [np.flatnonzero(trained), np.flatnonzero(tested), len(own) + np.arange(len(other))]
    if own.dtype == other.dtype and holds_text(own) and holds_text(other):
        codes, texts = pd.concat([own, other], ignore_index=True).factorize(sort=True)
        if len(texts) <= MOST_CATEGORIES and _need_no_reading(tuple(texts.tolist()), conventions.with_remembered(own)):
            return _of_levels(name, Groups(codes, texts.tolist()), parts, level)
    if own.dtype.kind == "m" or holds_dates(own):
        return None
    both = read_together(own, other, conventions)
    known = ~missing_in(both.array)
    if amounts and is_numeric(both.array[known]):
        values = _floats(both.where(known))
        return _of_amounts(name, *(values[rows] for rows in parts))
    groups = ranked(both)
    count = len(groups) - (not known.all())
    if count > MOST_CATEGORIES and is_numeric(own.dropna().array) != is_numeric(other.dropna().array):
        raise InputError(f"{name!r} holds numbers in some rows or tables and text in others. Convert it to numbers.")
    if not 0 < count <= MOST_CATEGORIES:
        return None
    return _of_levels(name, Groups(np.where(known, groups.codes, -1), groups.labels[:count]), parts, level)


@lru_cache
def _need_no_reading(texts: tuple[str, ...], conventions: Conventions) -> bool:
    """Whether these are labels just as they stand. Thousands of columns, such as genotypes, may share them."""
    column = pd.Series(texts, dtype="str")
    read = ranked(read_leniently(column, conventions))
    return bool(texts) and not holds_dates(column) and tuple(read.labels) == texts


def _of_levels(name: str, groups: Groups, parts: Sequence[Ints], level: str | None) -> Shift:
    """`parts` holds the training, test and other rows. A missing value has the code -1."""
    known, count = groups.codes >= 0, len(groups)
    seen, *coded = (groups.codes[rows[known[rows]]] for rows in parts)
    gaps = [float(1 - known[rows].mean()) for rows in parts[1:]]
    shares = [np.bincount(codes, minlength=count) / max(1, len(codes)) for codes in coded]
    # Of two levels that differ equally, the later is the usual one to quote: "yes", "male", 1.
    shown: int | None = count - 1 - int(np.abs(shares[0] - shares[1]).round(12)[::-1].argmax())
    if level is None:
        level = groups.label(shown or 0)
    else:
        shown = places_of([level], list(groups.labels))[0]
    samples = [(codes == shown).astype(float) for codes in coded]
    return _summary(name, level, samples, gaps, [~np.isin(codes, seen) for codes in coded])


def read_together(own: pd.Series, other: pd.Series, conventions: Conventions) -> pd.Series:
    """One column after the other, since two tables may spell one level as 1 and 1.0, or as Male and male."""
    conventions = conventions.with_remembered(own)
    if own.dtype != other.dtype:
        own, other = own.astype(object), other.astype(object)
    return read_leniently(pd.concat([own, other], ignore_index=True), conventions)


def _floats(column: pd.Series) -> Floats:
    return np.asarray(column.to_numpy(dtype=float, na_value=np.nan))


def _of_amounts(name: str, train: Floats, test: Floats, other: Floats) -> Shift | None:
    trained, *samples = (values[~np.isnan(values)] for values in (train, test, other))
    if not any(map(len, (trained, *samples))):
        return None
    low, high = trained.min(initial=math.inf), trained.max(initial=-math.inf)
    gaps = [1 - len(known) / len(values) for known, values in zip(samples, (test, other), strict=True)]
    return _summary(name, None, samples, gaps, [(values < low) | (values > high) for values in samples])


def _summary(name: str, level: str | None, samples: list[Floats], gaps: list[float], outside: list[Flags]) -> Shift:
    finite = [values[np.isfinite(values)] for values in samples]
    test, other = (float(values.mean()) if len(values) else math.nan for values in finite)
    spread = math.sqrt(sum(values.var() for values in finite if len(values)) / 2)
    if math.isnan(test - other):
        difference = math.nan
    elif math.isclose(test, other, rel_tol=1e-12):
        difference = 0.0
    else:
        difference = (test - other) / spread if spread else math.copysign(math.inf, test - other)
    return Shift(str(name), level, test, other, difference, gaps[0], gaps[1], *(int(each.sum()) for each in outside))
