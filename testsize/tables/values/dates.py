"""Dates, in one spelling a column. A spelling counts only if it fits every row and no other does."""

from __future__ import annotations

from contextlib import suppress
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from testsize.errors import InputError
from testsize.inputs.dates import ZONED, parsed_dates
from testsize.tables.cells import Column
from testsize.tables.values.numbers import Numbers, Numerals
from testsize.tables.values.texts import MISSING_WORDS, Texts
from testsize.wording import listed

_DAYS = [
    *(
        mark.join(order)
        for mark in ("/", "-", ".", " ", ". ")
        for month in ("%m", "%b", "%B")
        for year in ("%Y", "%y")
        for order in (("%d", month, year), (month, "%d", year), (year, month, "%d"))
        if order[:2] not in [("%y", "%b"), ("%y", "%B")]  # nobody writes 24-Jan-31 for 2024
    ),
    *("%b %d, %Y", "%B %d, %Y", "%A, %B %d, %Y", "%d%b%Y", "%b %Y", "%B %Y", "%m/%Y"),
]
_TIMES = ["", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p"]
_ISO = r"(1[6-9]|2[0-2])\d\d(\d{4}|-\d\d?(-\d\d?([T ].*)?)?)?"  # a year alone is its first day
_COMPACT = r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])"


def read_times(column: Column) -> Numbers:
    """Years, visits and the like as numbers, and anything else as dates. 20240131 is a date."""
    if column.request.date_format is None and not pa.types.is_temporal(column.values.type):
        numerals = Numerals(Texts.of(column))
        if not numerals.words.any() and (numerals.texts.matching(_COMPACT) != numerals.texts.filled).any():
            return numerals.numbers()
    return read_dates(column)


def read_dates(column: Column) -> NDArray[np.datetime64]:
    kind = column.values.type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return _local(pd.DatetimeIndex(column.values.to_pandas(date_as_object=False)))
    texts = Texts.of(column)
    texts = texts.without(texts.among(MISSING_WORDS))
    spellings = [column.request.date_format] if column.request.date_format else _spellings(texts)
    readings = {spelling: _parsed(texts, spelling) for spelling in spellings}
    misfits = {spelling: texts.filled & np.isnat(dates) for spelling, dates in readings.items()}
    closest = min(misfits, key=lambda spelling: misfits[spelling].sum())
    if misfits[closest].any():
        raise texts.error(
            misfits[closest],
            f"which is not a date in the form {'2024-01-31' if closest == 'ISO8601' else closest}. Write all its "
            'dates one way, and name an unusual way as in date_format="%d/%m/%Y".',
        )
    fitting = [spelling for spelling in spellings if not misfits[spelling].any()]
    for spelling in fitting:
        if (differ := texts.filled & (readings[spelling] != readings[closest])).any():
            options = listed((f'date_format="{spelling}"' for spelling in fitting), last="or")
            raise texts.error(differ, f"and no row shows whether the day, month or year is first. Give {options}.")
    return readings[closest][texts.codes]


def _spellings(texts: Texts) -> list[str]:
    """Those that fit the first date. Times of day may differ, since programs leave out midnight."""
    if not texts.filled.any():
        return ["ISO8601"]
    first = texts.distinct[int(texts.filled.argmax())].as_py()
    if (texts.matching(r"[1-6]\d{4}(\.\d+)?") == texts.filled).all():
        raise texts.error(
            texts.filled, 'which is a number. If it counts days as spreadsheets do, give date_format="excel".'
        )
    if texts.matching(_ISO)[texts.filled.argmax()]:
        return ["ISO8601"]
    return [day for day in _DAYS if any(_fits(first, day + time) for time in _TIMES)] or ["ISO8601"]


def _fits(text: str, spelling: str) -> bool:
    with suppress(ValueError):
        return bool(datetime.strptime(text, spelling))
    return False


def _parsed(texts: Texts, spelling: str) -> NDArray[np.datetime64]:
    """Each distinct text's date, or NaT."""
    written = pd.Index(texts.distinct.to_pandas())
    written = written.where(~texts.among(["now", "today"]))  # which pandas would take for this moment
    if spelling == "excel":
        days: Any = pd.to_numeric(written, errors="coerce")
        days = days.where((days > 60) & (days < 200_000))
        return _local(pd.DatetimeIndex(pd.to_datetime(days, unit="D", origin="1899-12-30")).round("s"))
    if spelling == "ISO8601":
        written = written.where(texts.matching(_ISO)).str.replace(" UTC", "Z")
        zoned = texts.matching(ZONED)
        if zoned.any() and (bare := texts.filled & ~zoned).any():
            raise texts.error(bare, "with no time zone, though other rows have one. Give all or none a zone.")
    dates = _to_dates(written, spelling)
    for time in (
        _TIMES[1:] if "%" in spelling and not any(part in spelling for part in ("%H", "%I", "%X", "%c")) else []
    ):
        if (left := texts.filled & np.isnat(dates)).any():
            dates[left] = _to_dates(written[left], spelling + time)
    return dates


def _to_dates(written: pd.Index, spelling: str) -> NDArray[np.datetime64]:
    if "%" in spelling or spelling == "ISO8601":  # pandas' "mixed" would guess row by row
        with suppress(ValueError):
            return _local(parsed_dates(written, spelling))
    raise InputError(f'date_format must be "excel" or a pattern such as "%d/%m/%Y", not {spelling!r}.')


def _local(dates: pd.DatetimeIndex) -> NDArray[np.datetime64]:
    return dates.tz_localize(None).to_numpy().astype("datetime64[us]")
