"""Numbers and booleans, however they are written."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from testsize.inputs.cells import Column, flags, is_text
from testsize.inputs.roles.spellings import normalized
from testsize.inputs.roles.texts import MISSING_WORDS, Texts
from testsize.inputs.values import Values
from testsize.support.arrays import Flags
from testsize.support.errors import InputError
from testsize.support.messages import Message, Option

Numbers = NDArray[Any]


def _pattern(decimal: str, thousands: str) -> str:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{thousands} '\x{{2019}}]\d{{3}})+)"
    return rf"[-+]?(({whole}([{decimal}]\d*)?|[{decimal}]\d+)([eE][-+]?\d+| ?%)?|(?i:inf|infinity))"


_STRINGS = pa.string(), pa.large_string()
_GAPS = pa.array(["", *MISSING_WORDS])
_TRIED = 100
_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def plain_numbers(column: Column) -> Numbers | None:
    """The quick way, for a column of numbers already or of nothing but numbers as programs write them."""
    if column.is_plain:
        return np.asarray(column.cells)
    values = column.values
    if not is_text(values):
        return _typed_numbers(values)
    if values.type not in _STRINGS:
        return None
    if (numbers := _parsed(values, column)) is not None:
        return numbers
    gaps = pc.is_in(values, _GAPS)
    return (
        _parsed(pc.if_else(gaps, None, values), column)
        if 0 < flags(gaps).sum() < len(values) - values.null_count
        else None
    )


def _parsed(values: pa.ChunkedArray, column: Column) -> Numbers | None:
    if column.conventions.decimal == "," or column.origin.separator == ";":
        used = [mark for mark in ".," if flags(pc.match_substring(values, mark)).any()]
        if used and used != [column.conventions.decimal or _proven_mark(values, used[0])]:
            return None
        values = pc.replace_substring(values, ",", ".")
    floats = _cast(values, pa.float64())
    if floats is None or not (floats[:_TRIED].round() == floats[:_TRIED]).all():
        return floats
    return floats if (whole := _cast(values, pa.int64())) is None else whole


def _cast(values: pa.ChunkedArray, kind: pa.DataType) -> Numbers | None:
    try:
        if len(values) > _TRIED:
            values[:_TRIED].cast(kind)  # a failing cast is slow, so fail on a few
        return _typed_numbers(values.cast(kind))
    except pa.ArrowInvalid:
        return None


def _proven_mark(values: pa.ChunkedArray, mark: str) -> str | None:
    """The mark, if some number shows that it cannot be setting off thousands."""
    return mark if flags(pc.match_substring_regex(values, r"[.,](\d\d?|\d{4,})$|^-?0[.,]")).any() else None


def _typed_numbers(values: pa.ChunkedArray) -> Numbers | None:
    if pa.types.is_dictionary(values.type):
        values = values.cast(values.type.value_type)
    if pa.types.is_decimal(values.type):
        values = values.cast(pa.string()).cast(pa.float64())  # the nearest float, as from any other format
    if not any(test(values.type) for test in (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean)):
        return None
    if values.null_count and not pa.types.is_floating(values.type):
        values = values.cast(pa.float64(), safe=False)
    chunks = [chunk.to_numpy(zero_copy_only=False) for chunk in values.chunks]
    # NumPy joins them in an array that pandas may write to, which Arrow's own would have to be copied into.
    return np.concatenate(chunks) if len(chunks) > 1 else np.asarray(values.to_numpy())


class Numerals:
    """A column's texts, seen as numbers."""

    def __init__(self, texts: Texts) -> None:
        distinct = pc.replace_substring(normalized(texts.distinct, "NFKC"), "\u2212", "-")
        texts = Texts(texts.column, distinct, texts.codes)
        self.texts = texts = texts.without(texts.among(MISSING_WORDS))
        self.truths = texts.matching("(?i:true)|T")
        falsehoods = texts.matching("(?i:false)|F")
        # A lone F is more likely a sex, and a lone T a cell type.
        lone_letter = texts.among(["T", "F"]).any() and not (self.truths.any() and falsehoods.any())
        self.booleans = (self.truths | falsehoods) & (not lone_letter)
        decimal = texts.column.conventions.decimal
        self.fits = {mark: texts.matching(_PATTERNS[mark]) for mark in ([decimal] if decimal else ".,")}
        self.words: Flags = texts.filled & ~np.logical_or.reduce([self.booleans, *self.fits.values()])

    def numbers(self) -> Numbers:
        """Each row's number, or an error that names the first that has none."""
        texts = self.texts
        if self.words.any():
            units = " If the row holds units, delete it." if texts.first_row(self.words) == 0 else ""
            mark = Message(" with ", Option("decimal", texts.column.conventions.decimal)) if len(self.fits) == 1 else ""
            raise texts.error(self.words, "which is not a number", mark, f". Correct it, or empty the cell.{units}")
        if self.booleans.all():
            return self.truths[texts.codes]
        written = pc.if_else(self.booleans, np.where(self.truths, "1", "0"), texts.distinct)
        decimal = self._decimal_mark()
        written = pc.replace_substring_regex(written, rf"^\+|[ '\x{{2019}}{',' if decimal == '.' else '.'}]", "")
        written = pc.replace_substring(pc.replace_substring(written, ",", "."), "%", "e-2")
        whole = texts.matching(r"[-+]?\d{1,18}").all()
        numbers: Numbers = written.cast(pa.int64() if whole else pa.float64()).to_numpy(zero_copy_only=False)
        return numbers[texts.codes]

    def _decimal_mark(self) -> str:
        if len(self.fits) == 1:
            return next(iter(self.fits))
        texts, point, comma = self.texts, self.fits["."], self.fits[","]
        if (point & ~comma).any() and (comma & ~point).any():
            other = texts.column.at(texts.first_row(point & ~comma))
            raise texts.error(comma & ~point, f"but {other}. Use one decimal mark throughout.")
        decimal, thousands = ",." if (comma & ~point).any() else ".,"
        # Only a number such as 1,234.5 proves that a mark sets off thousands.
        unclear = texts.matching(f".*[{thousands}].*") & (not texts.matching(".*[.,].*[.,].*").any())
        if texts.column.origin.separator == ";" and (point == comma).all():
            unclear = texts.matching(".*[.,].*")  # where semicolons are usual, 1.234 may be over a thousand
        if unclear.any():
            raise texts.error(
                unclear,
                "where the mark could set off decimals or thousands. Say which with ",
                Option("decimal", ","),
                " or ",
                Option("decimal", "."),
                ".",
            )
        return decimal


def read_numbers(column: Column) -> Values:
    if not column.is_plain and pa.types.is_temporal(column.values.type):
        what = "durations" if pa.types.is_duration(column.values.type) else "dates or times"
        raise InputError(f"Column {column.name!r} holds {what}, but must hold numbers. Give a number of days, say.")
    numbers = plain_numbers(column)
    return Values(column.name, Numerals(Texts.of(column)).numbers() if numbers is None else numbers)
