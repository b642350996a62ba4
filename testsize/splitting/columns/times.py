"""A time column, of numbers or dates, with cutoffs and gaps in its terms."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from testsize.inputs.cells import Column, Conventions
from testsize.inputs.columns import column_of
from testsize.inputs.options import number
from testsize.inputs.roles.spellings import plain_label
from testsize.inputs.roles.times import Dates, read_dates, read_times
from testsize.splitting.columns.keys import refuse_missing
from testsize.support.errors import InputError
from testsize.support.messages import Message, Option

MICROSECOND = pd.Timedelta(microseconds=1)


@dataclass(frozen=True)
class Timeline:
    name: str
    first: NDArray[Any]  # the numbers themselves, or dates as whole microseconds
    last: NDArray[Any]  # later than `first` where a row gives only its month or year
    dated: bool
    zone: Any = None
    date_format: str | None = None

    def point(self, value: Any, argument: str) -> float:
        """A moment that the user gave, on the scale of `values`."""
        if not self.dated:
            return number(Message(Option(argument), f", like {self.name!r},"), _as_number(value))
        moment = self._moment(value, argument)
        if moment.tz is None:
            moment = moment.tz_localize(self.zone, ambiguous=True, nonexistent="shift_forward")
        elif self.zone is None:
            raise InputError(Option(argument), f" has a time zone but {self.name!r} has none. Leave the zone out.")
        return int(moment.as_unit("us").asm8.astype(np.int64))

    def _moment(self, value: Any, argument: str) -> pd.Timestamp:
        """From a date that can be read in one way only, or that is written as the column's are."""
        text = str(plain_label(value))
        for spelling in dict.fromkeys([None, self.date_format]):
            with suppress(InputError):
                if not (dates := read_dates(Column.of(argument, [text], Conventions(date_format=spelling)))).missing[0]:
                    return dates.first[0]
        raise InputError(Option(argument), f" must be a date such as '2023-01-31', not {value!r}.")

    def span(self, value: Any) -> float:
        """A gap that the user gave, on the scale of `values`. For dates, a bare number counts days."""
        value = _as_number(0 if value is None else value)
        if not self.dated:
            return number(Message(Option("gap"), f", in the units of {self.name!r},"), value, 0, closed=True)
        if isinstance(value, Real) and not isinstance(value, np.timedelta64):
            return round(number("gap", value, 0, 10**6, closed=True) * 86_400e6)
        # pandas reads "6m" as minutes, where most people mean months.
        if isinstance(value, timedelta | np.timedelta64 | str) and not str(value).lower().endswith("m"):
            length = pd.to_timedelta(str(value), errors="coerce")
            if length >= timedelta(0):
                return int(length // MICROSECOND)
        raise InputError(
            Option("gap"),
            f" must be a number of days, or a length such as '90 days' or '12 hours', not {value!r}. Months and years "
            "vary in length, so give them in days.",
        )

    def show(self, point: float) -> str:
        if not self.dated:
            return f"{point:.15g}"
        text = str(pd.Timestamp(int(point), unit="us", tz=self.zone))
        return text.removesuffix(" 00:00:00").removesuffix(" 23:59:59.999999")

    def show_span(self, span: float) -> str:
        if not self.dated:
            return f"{span:.15g} in {self.name!r}"
        return str(pd.Timedelta(np.timedelta64(int(span), "us"))).removesuffix(" 00:00:00").removeprefix("0 days ")


def _as_number(value: Any) -> Any:
    """Text that spells a number as that number, since the command line gives only text."""
    try:
        return float(value) if isinstance(value, str) else value
    except ValueError:
        return value


def timeline(table: pd.DataFrame, name: str, conventions: Conventions) -> Timeline:
    """The column that `time` names."""
    column = Column.of(str(name), column_of(table, name, "time"), conventions)
    times = read_times(column)
    if times.missing is not None:
        refuse_missing(times.missing, name, "time")
    if not isinstance(times, Dates):
        return Timeline(name, times.floats(), times.floats(), dated=False)
    first, last = (each.to_numpy("datetime64[us]").astype(np.int64) for each in (times.first, times.last))
    return Timeline(name, first, last, dated=True, zone=times.first.tz, date_format=conventions.date_format)
