"""Dates, in one spelling a column. A spelling counts only if it fits every row and no other does."""

from __future__ import annotations

import re
import warnings
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.tseries.api import guess_datetime_format

from testsize.inputs.cells import Column
from testsize.inputs.groups import Groups
from testsize.inputs.options import choice
from testsize.inputs.roles.numbers import Numerals, plain_numbers
from testsize.inputs.roles.texts import MISSING_WORDS, Texts
from testsize.inputs.values import Values
from testsize.support.arrays import Flags, Ints
from testsize.support.errors import InputError
from testsize.support.messages import Message, Option
from testsize.support.wording import counted, listed

BLOCKS = {"day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}
ISO = "ISO8601"
_ISO = r"(1[6-9]|2[0-2])\d\d(\d{4}|-\d\d?(-\d\d?([T ].*)?)?)?"
_COMPACT = r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])"
_ZONED = r".*\d:\d\d.*(?:Z|UTC|[-+]\d\d(?::?\d\d)?)"
_CLOCK = r" (\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?)$"
_SPELLED = r"\d{4}([-./])\d\d?\1\d\d?(?!\d)|\d\d?([-./ ])(\d\d?|[A-Za-z]{3})\2\d{4}\b"
_FAR_YEAR = r"\b(?:1[0-6]|2[2-9]|[03-9]\d)\d\d\b"
_INSTANT = np.timedelta64(1, "us")


@dataclass(frozen=True)
class Dates:
    """Each row's first and last possible instant, which differ where it gives a month or a year alone."""

    name: str
    first: pd.DatetimeIndex
    last: pd.DatetimeIndex

    def __len__(self) -> int:
        return len(self.first)

    @property
    def missing(self) -> Flags:
        return np.asarray(self.first.isna())

    @property
    def coarse(self) -> Flags:
        return np.asarray(self.last > self.first)

    def take(self, rows: Ints | Flags) -> Dates:
        first = self.first[rows]
        return replace(self, first=first, last=first if self.last is self.first else self.last[rows])

    def blocks(self, block: str) -> Groups:
        """Calendar blocks, in local time. Weeks start on Monday."""
        period = BLOCKS[choice("block", block, BLOCKS)]
        found = self.first.tz_localize(None).to_period(period)
        if self.coarse.any() and (unplaced := found != self.last.tz_localize(None).to_period(period)).any():
            raise InputError(
                f"{self.name} has {counted(unplaced.sum(), 'date')} too coarse to place in a {block}, such as "
                f"{self.take(unplaced).spelled()[0]!r}. Complete them, or choose a longer one."
            )
        return Groups(*pd.factorize(found))

    def spelled(self) -> Any:
        """As ISO text, with a month or a year alone written as that."""
        texts, days = self.first.astype("str"), (self.last - self.first).days
        shortened = np.select([days > 31, days > 0], [texts.str[:4], texts.str[:7]], texts)
        return pd.Index(shortened, dtype="str").where(~self.missing)

    def starts(self) -> Any:
        return self.first.tz_localize(None).to_numpy().astype("datetime64[us]")

    def to_pandas(self) -> Any:
        """Local datetimes; or text, if datetimes would pass a whole year off as its first day."""
        return self.spelled().array if self.coarse.any() else self.starts()


def holds_dates(column: pd.Series) -> bool:
    """A guess, by its type or by how its first value is spelled."""
    if column.dtype.kind in "Mbiuf":
        return bool(column.dtype.kind == "M")
    return any(re.match(_SPELLED, str(first)) for first in column.dropna().head(1))


def read_times(column: Column) -> Values | Dates:
    """Years, visits and the like as numbers, and anything else as dates. 20240131 is a date."""
    if column.conventions.date_format is not None or _typed_dates(column) is not None:
        return read_dates(column)
    if (numbers := plain_numbers(column)) is None:
        numerals = Numerals(Texts.of(column))
        if numerals.words.any():
            return read_dates(column)
        numbers = numerals.numbers()
    # A year or a month alone may stand among them, and as a number it would come before them all.
    days, months, years = ((numbers >= 19 * scale) & (numbers < 21 * scale) for scale in (10**6, 10**4, 10**2))
    if days.any() and (days | months | years | np.isnan(numbers)).all() and Texts.of(column).matching(_COMPACT).any():
        return read_dates(column)
    return Values(column.name, numbers)


def read_dates(column: Column) -> Dates:
    """One time zone keeps its local time, and several become UTC."""
    if (typed := _typed_dates(column)) is not None:
        return typed
    texts = Texts.of(column)
    texts = texts.without(texts.among(MISSING_WORDS))
    stated = column.conventions.date_format
    readings = {spelling: _parsed(texts, spelling) for spelling in ([stated] if stated else _spellings(texts))}
    misfits = {spelling: texts.filled & dates.isna() for spelling, dates in readings.items()}
    closest = min(misfits, key=lambda spelling: misfits[spelling].sum())
    if misfits[closest].any():
        raise texts.error(
            misfits[closest],
            f"which is not a date in the form {'2024-01-31' if closest == ISO else closest}. Write all its dates one "
            "way, and name an unusual way as in ",
            Option("date_format", "%d/%m/%Y"),
            ".",
        )
    fitting = [spelling for spelling in readings if not misfits[spelling].any()]
    for spelling in fitting:
        if (differ := texts.filled & (readings[spelling] != readings[closest])).any():
            options = listed((Option("date_format", spelling) for spelling in fitting), last="or")
            raise texts.error(differ, "and no row shows whether the day, month or year is first. Use ", options, ".")
    return Dates(column.name, readings[closest], _last_instants(readings[closest], texts, closest)).take(texts.codes)  # type: ignore[arg-type]


def _typed_dates(column: Column) -> Dates | None:
    kind = getattr(column.cells, "dtype", None)
    if isinstance(kind, pd.PeriodDtype):
        periods = pd.PeriodIndex(column.cells)
        first, last = periods.start_time, periods.end_time.floor("us")
        return Dates(column.name, first, last if (last - first).days.max() > 0 else first)
    if column.is_plain:
        return None
    values = column.values
    values = values.cast(values.type.value_type) if pa.types.is_dictionary(values.type) else values
    if not (pa.types.is_timestamp(values.type) or pa.types.is_date(values.type)):
        return None
    dates = pd.DatetimeIndex(values.to_pandas(date_as_object=False))
    return Dates(column.name, dates, dates)


def _last_instants(first: pd.DatetimeIndex, texts: Texts, spelling: str) -> pd.DatetimeIndex:
    if spelling == ISO:
        years, months = texts.matching(r"\d{4}"), texts.matching(r"\d{4}-\d\d?")
    else:
        dayless = spelling != "excel" and not re.search("%[djxcwu]", spelling)
        months = texts.filled & dayless
        years = months & (not re.search("%[mbB]", spelling))
    last = first
    for chosen, length in ((months, pd.DateOffset(months=1)), (years, pd.DateOffset(years=1))):
        if chosen.any():
            last = last.where(~chosen, first + length - _INSTANT)
    return last


def _spellings(texts: Texts) -> list[str]:
    """Those that pandas finds for the first date's day, taken with the day first and with the month first."""
    if not texts.filled.any() or texts.matching(_ISO)[texts.filled.argmax()]:
        return [ISO]
    if (texts.matching(r"[1-6]\d{4}(\.\d+)?") == texts.filled).all():
        advice = Message(
            "which is a number. If it counts days as spreadsheets do, use ", Option("date_format", "excel"), "."
        )
        raise texts.error(texts.filled, advice)
    day = re.sub(_CLOCK, "", texts.distinct[int(texts.filled.argmax())].as_py()).title()
    day = re.sub(_FAR_YEAR, "2000", day)  # for which pandas 2 would find none
    # pandas needs a day and a century, so each trial adds what is lacking, and takes it out of the pattern again.
    if month := re.fullmatch(r"(?:\d\d?|[A-Za-z]+)(\W)\d{4}", day):
        trials = [(f"28{month[1]}{day}", f"%d{month[1]}", "")]
    elif re.search(r"\d{4}", day):
        trials = [(day, "", "")]
    else:
        trials = [(f"{day[:-2]}20{day[-2:]}", "%Y", "%y"), *[(f"20{day}", "%Y", "%y")] * (day == day.upper())]
    with warnings.catch_warnings(action="ignore"):
        guesses = [
            guess.replace(added, real).replace(*name)
            for trial, added, real in trials
            for dayfirst in (True, False)
            if (guess := guess_datetime_format(trial, dayfirst=dayfirst)) and not re.match(r"%Y\W*%d", guess)
            for name in (("%B", "%B"), ("%B", "%b"))  # May could be either
        ]
    return list(dict.fromkeys(guesses)) or [ISO]


def _parsed(texts: Texts, spelling: str) -> pd.DatetimeIndex:
    """Each distinct text's date, or NaT."""
    written = pd.Index(texts.distinct.to_pandas(), dtype="str")
    written = written.where(~texts.among(["now", "today"]))  # which pandas would take for this moment
    if spelling == "excel":
        days: Any = pd.to_numeric(written, errors="coerce")
        days = days.where((days > 60) & (days < 200_000))
        return pd.DatetimeIndex(np.datetime64("1899-12-30", "us") + np.round(days.to_numpy() * 86_400).astype("m8[s]"))
    if spelling == ISO:
        zoned = texts.matching(_ZONED)
        if zoned.any() and (bare := texts.filled & ~zoned).any():
            raise texts.error(bare, "with no time zone, though other rows have one. Give all or none a zone.")
        return _to_dates(written.where(texts.matching(_ISO)).str.replace(" UTC", "Z"), ISO)
    if re.search("%[HIXc]", spelling) or not texts.matching(f".*{_CLOCK}").any():
        return _to_dates(written, spelling)
    # Times of day are read apart, since programs leave out midnight.
    clocks = written.str.extract(_CLOCK, expand=False).fillna("0:00")
    since_midnight = pd.to_datetime("1970-01-01 " + clocks, format="mixed", errors="coerce") - pd.Timestamp("1970")
    dates = _to_dates(written.str.replace(_CLOCK, "", regex=True), spelling)
    return pd.DatetimeIndex(dates + since_midnight.as_unit("us"))


def _to_dates(written: pd.Index, spelling: str) -> pd.DatetimeIndex:
    if spelling == ISO or "%" in str(spelling):  # pandas' "mixed" would guess row by row
        for utc in (False, True):
            # Given several zones, pandas 3 raises, and pandas 2 warns and returns objects.
            with suppress(ValueError, re.error), warnings.catch_warnings(action="ignore", category=FutureWarning):
                dates = pd.to_datetime(written, format=spelling, errors="coerce", utc=utc)
                if isinstance(dates, pd.DatetimeIndex):
                    return _with_far_years(dates.as_unit("us"), written, spelling)
    raise InputError(Option("date_format"), f' must be "excel" or a pattern such as "%d/%m/%Y", not {spelling!r}.')


def _with_far_years(dates: pd.DatetimeIndex, written: pd.Index, spelling: str) -> pd.DatetimeIndex:
    """pandas 2 reads a column in nanoseconds, which reach only from 1677 to 2262. Other years are read one by one."""
    unread, found = np.flatnonzero(dates.isna()), pd.array(dates, copy=True)
    for place in unread[written[unread].str.contains(_FAR_YEAR, na=False)]:
        with suppress(ValueError, TypeError):  # no date, or one in another zone than the rest
            text = written[place]
            found[place] = iso_moment(text) if spelling == ISO else datetime.strptime(text, spelling)
    return pd.DatetimeIndex(found)


def iso_moment(text: str) -> pd.Timestamp:
    """One ISO 8601 date of any year. Timestamp alone would take other forms too, so that is judged in a leap year."""
    if pd.isna(pd.to_datetime(f"2000{text[4:]}", format=ISO, errors="coerce")):
        raise ValueError(text)
    return pd.Timestamp(text)
