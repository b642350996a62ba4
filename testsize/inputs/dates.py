"""Dates, and calendar blocks of them."""

import re

import pandas as pd

from testsize.errors import InputError
from testsize.inputs.columns import Column, is_numeric
from testsize.inputs.groups import Groups, as_groups
from testsize.inputs.options import choice

BLOCKS = {"day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}
ZONED = r".*\d:\d\d.*(?:Z|UTC|[-+]\d\d(?::?\d\d)?)"
SPELLED = r"\d{4}([-./])\d\d?\1\d\d?(?!\d)|\d\d?([-./ ])(\d\d?|[A-Za-z]{3})\2\d{4}\b"


def holds_dates(column: pd.Series) -> bool:
    """By its type, or by how its first value is spelled."""
    if column.dtype.kind in "Mbiuf":
        return bool(column.dtype.kind == "M")
    return any(re.match(SPELLED, str(first)) for first in column.dropna().head(1))


def parsed_dates(texts: pd.Index, spelling: str) -> pd.DatetimeIndex:
    """NaT where a text does not fit. One time zone keeps its local time, and several become UTC."""
    try:
        return pd.to_datetime(texts, format=spelling, errors="coerce")
    except ValueError:
        return pd.to_datetime(texts, format=spelling, errors="coerce", utc=True)


def as_dates(column: Column, name: str) -> pd.DatetimeIndex:
    """From dates, periods or year-month-day text. Other layouts can be ambiguous, and are the file reader's job."""
    if isinstance(column.dtype, pd.PeriodDtype):
        return pd.PeriodIndex(column).to_timestamp()
    if column.dtype.kind == "M":
        return pd.DatetimeIndex(column)
    codes, distinct = pd.factorize(column)
    texts = pd.Index(distinct).astype("str").str.strip()
    dates = parsed_dates(texts, "ISO8601")
    if (unread := dates.isna() | ~texts.str.match(r"\d{4}") | is_numeric(column)).any():
        raise InputError(
            f"{name} must hold dates, but has {texts[unread][0]!r}. Write dates as 2023-01-31, or convert them with "
            "read_table's dates or with pandas.to_datetime."
        )
    if dates.tz and (bare := ~texts.str.fullmatch(ZONED)).any():
        raise InputError(
            f"{name} has {texts[bare][0]!r} with no time zone, though others have one. Give all or none a zone."
        )
    return dates[codes]


def time_blocks(column: Column, name: str, block: str) -> Groups:
    """Weeks start on Monday."""
    period = BLOCKS[choice("block", block, BLOCKS)]
    return as_groups([as_dates(column, name).tz_localize(None).to_period(period)])
