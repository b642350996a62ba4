"""Ids, which must never be merged by mistake, and labels, which must never be split by a slip of the keyboard."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from testsize.errors import InputError
from testsize.tables.cells import Column, flags, is_text
from testsize.tables.values.numbers import Numbers, Numerals, plain_numbers
from testsize.tables.values.texts import MISSING_WORDS, Texts, normalized

_SPREADSHEET_ERRORS = ["#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#SPILL!", "#VALUE!"]
_REGIONS = ["EU", "EMEA", "APAC", "LATAM"]  # beside these, NA is North America


def read_ids(column: Column) -> pd.Categorical:
    texts = Texts.of(column)
    if not is_text(column.values):
        if pa.types.is_floating(column.values.type):
            _refuse_rounded(texts, np.abs(texts.distinct.cast(pa.float64()).to_numpy(zero_copy_only=False)) >= 1e15)
        texts = texts.without(texts.among(["nan"]))
        return texts.categorical(texts.distinct)
    _refuse_rounded(texts, texts.matching(r"\d([.,]\d+)?[Ee]\+\d\d"))
    texts = _without_missing(texts, _na_meaning(texts))
    if column.request.lookalikes == "same":
        return read_labels({column.name: texts})[column.name]
    if column.request.lookalikes is None:
        keys = _keys(texts.distinct)
        if not keys.equals(texts.distinct) and len(keys.unique()) < len(texts.distinct.unique()):
            raise _lookalikes_error(texts, keys)
    return texts.categorical(texts.distinct)


def _refuse_rounded(texts: Texts, rounded: np.ndarray) -> None:
    if rounded.any():
        raise texts.error(rounded, "a long id that has been rounded as a number. Export the ids again, as text.")


def numbers_or_texts(column: Column) -> Numbers | Texts:
    """Numbers if that is what the column holds, and otherwise its texts, for `read_labels`."""
    numbers = plain_numbers(column)
    if numbers is not None:
        return numbers
    texts = Texts.of(column)
    numerals = Numerals(texts)
    words = numerals.words
    # Measurements with a stray word among them, or under a row of units, are not a set of classes.
    measured = numerals.texts.matching(r"[-+]?\d*[.,]\d.*").sum() >= max(10, 4 * int(words.sum()))
    under_units = len(texts.codes) > 10 and words.sum() == 1 and np.flatnonzero(words[texts.codes]).tolist() == [0]
    if not words.any() or measured or under_units:
        return numerals.numbers()
    # A Parquet file's NA is text, but may have come from a CSV. As an outcome it would be a third class.
    typed = column.cells.na == "text"
    stated = column.request.na or (None if typed and not texts.among(_REGIONS).any() else _na_meaning(texts))
    return _without_missing(texts, stated or (None if typed or _are_codes(texts) else "missing"))


def read_unnamed(column: Column) -> object:
    """A column that the user said nothing about. It might be an id, and nothing in it is worth an error."""
    if not is_text(column.values):
        return column.values.to_pandas(date_as_object=False).array
    padded = flags(pc.match_substring_regex(column.values.cast(pa.string()), r"^\s*(0[\dx]|\d{16,}\s*$)"))
    numbers = None if padded.any() else plain_numbers(column)
    if numbers is not None:
        return numbers
    texts = Texts.of(column)
    if not padded.any():
        try:
            return Numerals(texts).numbers()
        except InputError:
            pass
    if (_na_meaning(texts) or ("text" if _are_codes(texts) else "missing")) == "missing":
        texts = texts.without(texts.among(MISSING_WORDS))
    return pd.array(texts.distinct.take(texts.codes), dtype="str")


def read_labels(columns: Mapping[str, Texts]) -> dict[str, pd.Categorical]:
    """Each label in its commonest spelling. Columns are read together, so that outcomes and predictions agree."""
    keys = {name: _keys(texts.distinct) for name, texts in columns.items()}
    uses: Counter[tuple[str, str]] = Counter()
    for name, texts in columns.items():
        if texts.column.request.lookalikes == "distinct":
            keys[name] = texts.distinct
        elif texts.column.request.lookalikes is None and _count(keys[name]) == 1 < _count(texts.distinct):
            raise _lookalikes_error(texts, keys[name])  # genotypes, such as AA, Aa and aa
        counts = np.bincount(texts.codes, minlength=len(texts.distinct)).tolist()
        for key, text, count in zip(keys[name].to_pylist(), texts.distinct.to_pylist(), counts, strict=True):
            if text is not None:
                uses[key, text] += count
    commonest = {key: text for key, text in sorted(uses, key=lambda pair: (uses[pair], pair))}  # noqa: C416
    return {
        name: texts.categorical(pa.array([commonest.get(key) for key in keys[name].to_pylist()], pa.string()))
        for name, texts in columns.items()
    }


def _count(texts: pa.Array) -> int:
    return int(pc.count_distinct(texts).as_py())


def _keys(texts: pa.Array) -> pa.Array:
    """What is left of each text apart from letter case, letter width, runs of spaces, a full stop or a final ".0"."""
    texts = normalized(texts, "NFKC")
    if flags(pc.match_substring_regex(texts, r"\s\s|[\t\r\n]|\.0*$")).any():
        texts = pc.replace_substring_regex(texts, r"\s+", " ")
        texts = pc.replace_substring_regex(texts, r"^(\d+)\.0+$|(\pL)\.$", r"\1\2")
    return pc.utf8_upper(texts)


def _lookalikes_error(texts: Texts, keys: pa.Array) -> InputError:
    spellings = pd.DataFrame({"key": keys.to_pandas(), "text": texts.distinct.to_pandas()}).dropna().drop_duplicates()
    key = spellings["key"][spellings["key"].duplicated()].iloc[0]
    first, second = spellings["text"][spellings["key"] == key].iloc[:2]
    return texts.error(
        texts.among([first]),
        f"and {texts.column.at(texts.first_row(texts.among([second])))}, which differ only in letter case or in how "
        'they were typed. Correct one, or say which they are with lookalikes="same" or lookalikes="distinct".',
    )


def _are_codes(texts: Texts) -> bool:
    """Whether the column is made of abbreviations in capitals, of which NA could be one."""
    return bool((texts.matching("[A-Z]{2,5}") == texts.filled).all())


def _na_meaning(texts: Texts) -> str | None:
    return texts.column.request.na or texts.column.cells.na or ("text" if texts.among(_REGIONS).any() else None)


def _without_missing(texts: Texts, meaning: str | None) -> Texts:
    """NA is R's missing value and also a name. With no `meaning`, the user must say which."""
    if (broken := texts.among(_SPREADSHEET_ERRORS)).any():
        raise texts.error(broken, "a spreadsheet's error. Correct it, or empty the cell.")
    words = texts.among(MISSING_WORDS)
    if meaning is None and words.any():
        raise texts.error(words, 'which could be a name or a missing value. Say which with na="text" or na="missing".')
    return texts if meaning == "text" else texts.without(words)
