"""A column's distinct texts. Working on those, and not on rows, keeps long columns quick."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from testsize.arrays import Flags
from testsize.errors import InputError
from testsize.tables.cells import Column, flags

# "None" is left out: it is often a real answer.
MISSING_WORDS = ["NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "NaT", "."]
_PADDING = " \t\r\n\0\u00a0\u200b\u2009\u202f\u3000\ufeff"


@dataclass(frozen=True)
class Texts:
    column: Column
    distinct: pa.Array  # without stray spaces, so some may repeat; null for an empty cell
    codes: NDArray[np.int32]  # each row's place in `distinct`

    @classmethod
    def of(cls, column: Column) -> Texts:
        values = column.values.cast(pa.string()) if pa.types.is_null(column.values.type) else column.values
        try:
            encoded = pc.dictionary_encode(values).combine_chunks()
            distinct = pc.utf8_trim(encoded.dictionary.cast(pa.string()), _PADDING)
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
            raise column.error(0, "but must hold one number or text a row. Name another column.") from None
        distinct = normalized(distinct, "NFC")  # an accent may be stored with its letter or after it
        codes = encoded.indices.cast(pa.int32())
        if codes.null_count:
            codes, distinct = codes.fill_null(len(distinct)), pa.concat_arrays([distinct, pa.nulls(1, pa.string())])
        texts = cls(column, distinct, codes.to_numpy())
        unused = np.ones(len(distinct), dtype=bool)
        unused[texts.codes] = False
        return texts.without(unused | texts.among([""]))

    def among(self, words: list[str]) -> Flags:
        return flags(pc.is_in(self.distinct, pa.array(words, pa.string())))

    def matching(self, pattern: str) -> Flags:
        return flags(pc.match_substring_regex(self.distinct, f"^(?:{pattern})$"))

    @property
    def filled(self) -> Flags:
        return flags(self.distinct.is_valid())

    def without(self, missing: Flags) -> Texts:
        return Texts(self.column, pc.if_else(missing, None, self.distinct), self.codes) if missing.any() else self

    def first_row(self, chosen: Flags) -> int:
        return int(chosen[self.codes].argmax())

    def error(self, chosen: Flags, problem: str) -> InputError:
        """An error that names the first row with one of the chosen texts."""
        return self.column.error(self.first_row(chosen), problem)

    def categorical(self, spellings: pa.Array) -> pd.Categorical:
        """The rows, with each distinct text replaced by its spelling. Categories are sorted, whatever the row order."""
        categories = spellings.drop_null().unique().sort()
        places = pc.index_in(spellings, categories).fill_null(-1).to_numpy()
        return pd.Categorical.from_codes(
            places[self.codes], pd.Index(pd.array(categories, dtype="str")), validate=False
        )


def normalized(texts: pa.Array, form: str) -> pa.Array:
    if pc.all(pc.string_is_ascii(texts), min_count=0).as_py():
        return texts
    return pa.array(pd.Series(texts, dtype="str").str.normalize(form), pa.string())  # type: ignore[arg-type]
