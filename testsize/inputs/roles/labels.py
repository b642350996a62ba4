"""Outcomes, predictions and labels, which must never be split by a slip of the keyboard."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from testsize.inputs.cells import Column, as_arrow, flags, is_text
from testsize.inputs.roles.numbers import Numerals, plain_numbers
from testsize.inputs.roles.spellings import spelling_keys
from testsize.inputs.roles.texts import MISSING_WORDS, Texts
from testsize.inputs.values import Values
from testsize.support.errors import InputError
from testsize.support.messages import Option

_PADDED = r"\s*(0[\dx].*|\d{16,}\s*)"  # codes, which a number would not spell again


def read_outcome(column: Column) -> Values | Texts:
    """Numbers if that is what the column holds, and otherwise its texts, for `common_spellings`."""
    given_as_text = _is_text_in_python(column)
    if not given_as_text and (numbers := plain_numbers(column)) is not None:
        return Values(column.name, numbers)
    texts = Texts.of(column)
    numerals = Numerals(texts)
    words = numerals.words
    # Measurements with a stray word among them, or under a row of units, are not a set of classes.
    measured = numerals.texts.matching(r"[-+]?\d*[.,]\d.*").sum() >= max(10, 4 * int(words.sum()))
    under_units = len(texts.codes) > 10 and words.sum() == 1 and np.flatnonzero(words[texts.codes]).tolist() == [0]
    if not words.any() or measured or under_units:
        # Classes that are named "0", "1", "10" keep their names, and the order that scikit-learn gives them.
        digits = given_as_text and (numerals.texts.matching(r"\d+") == numerals.texts.filled).all()
        return Values(column.name, numerals.numbers(), numerals.texts.groups() if digits else None)
    return _as_labels(texts)


def _is_text_in_python(column: Column) -> bool:
    return not (column.is_plain or isinstance(column.cells, pa.ChunkedArray)) and is_text(column.values)


def read_label(column: Column) -> Values | Texts:
    """As an outcome, but codes such as 01, or 1.1 beside 1.10, stay text."""
    if column.is_plain or not is_text(column.values):
        return read_outcome(column)
    texts = Texts.of(column)
    if _is_text_in_python(column) or texts.matching(_PADDED).any():
        return _as_labels(texts)
    found = read_outcome(column)
    if isinstance(found, Values) and "." in texts.characters:
        written = texts.without(texts.among(MISSING_WORDS)).distinct
        if pd.Series(found.numbers).nunique() < _count(spelling_keys(written)):
            return _as_labels(texts)
    return found


def _as_labels(texts: Texts) -> Texts:
    # Where there is a null, NA is text, but it may have come from a CSV. As an outcome it would be a third class.
    unclear = texts.column.origin.na == "text" or texts.are_codes
    return texts.without_missing_words(MISSING_WORDS, None if unclear else "missing")


def read_unnamed(column: Column) -> Any:
    """For pandas, a column that the user said nothing about. It might be an id, and nothing in it is worth an error."""
    if not is_text(column.values):
        exact = {column.values.type: pd.ArrowDtype(column.values.type)}.get
        has_gaps = pa.types.is_integer(column.values.type) and column.values.null_count
        long = has_gaps and max(abs(end.as_py() or 0) for end in pc.min_max(column.values).values()) >= 2**53
        try:
            return column.values.to_pandas(date_as_object=False, types_mapper=exact if long else None).array
        except pa.ArrowInvalid:  # pandas has no counterpart, as for a list of times in nanoseconds
            return read_unnamed(replace(column, cells=as_arrow(column.values.to_pylist(), None)))
    padded = flags(pc.match_substring_regex(column.values.cast(pa.string()), f"^{_PADDED}$")).any()
    if not padded and (numbers := plain_numbers(column)) is not None:
        return np.require(numbers, requirements="W")
    texts = Texts.of(column)
    if not padded:
        with suppress(InputError):
            return Numerals(texts).numbers()
    meaning = column.conventions.na or column.origin.na or texts.stated_na
    if meaning == "missing" or not (meaning or texts.are_codes):
        texts = texts.without(texts.among(MISSING_WORDS))
    return pd.Series(texts.distinct, dtype="str").array.take(texts.codes)


def common_spellings(columns: Sequence[Texts]) -> list[Values]:
    """Each label in its commonest spelling. Columns are read together, so that outcomes and predictions agree."""
    keys = [_merging_keys(texts) for texts in columns]
    uses: Counter[tuple[str, str]] = Counter()
    for texts, own in zip(columns, keys, strict=True):
        counts = np.bincount(texts.codes, minlength=len(texts.distinct)).tolist()
        for key, text, count in zip(own, texts.distinct.to_pylist(), counts, strict=True):
            if text is not None:
                uses[key, text] += count
    commonest = {key: text for key, text in sorted(uses, key=lambda pair: (uses[pair], pair))}  # noqa: C416
    return [
        Values(texts.column.name, labels=texts.groups(pa.array([commonest.get(key) for key in own], pa.string())))
        for texts, own in zip(columns, keys, strict=True)
    ]


def _merging_keys(texts: Texts) -> list[str]:
    stated = texts.column.conventions.lookalikes
    keys = texts.distinct if stated == "distinct" else spelling_keys(texts.distinct)
    if stated is None and _count(keys) < _count(texts.distinct):
        # Case can be all that tells labels apart: genotypes such as AA and Aa, or the letters of an alphabet.
        letters = {text for text in texts.distinct.to_pylist() if text and len(text) == 1}
        if _count(keys) == 1 or len(letters) - len({letter.upper() for letter in letters}) > 2:
            raise lookalikes_error(texts, keys)
    return list(keys.to_pylist())


def _count(texts: pa.Array) -> int:
    return int(pc.count_distinct(texts).as_py())


def lookalikes_error(texts: Texts, keys: pa.Array) -> InputError:
    spellings = pd.DataFrame({"key": keys.to_pandas(), "text": texts.distinct.to_pandas()}).dropna().drop_duplicates()
    key = spellings["key"][spellings["key"].duplicated()].iloc[0]
    first, second = spellings["text"][spellings["key"] == key].iloc[:2]
    return texts.error(
        texts.among([first]),
        f"and {texts.column.at(texts.first_row(texts.among([second])))}, which differ only in letter case or in how "
        "they were typed. Correct one, or say which they are with ",
        Option("lookalikes", "same"),
        " or ",
        Option("lookalikes", "distinct"),
        ".",
    )
