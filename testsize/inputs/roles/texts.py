"""A column's distinct texts. Working on those, and not on rows, keeps long columns quick."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from testsize.inputs.cells import Column, flags
from testsize.inputs.distinct import bytes_in, dictionary_encoded
from testsize.inputs.groups import Groups
from testsize.inputs.roles.spellings import PADDING, normalized
from testsize.support.arrays import Flags
from testsize.support.errors import InputError
from testsize.support.messages import Option

# "None" is left out: it is often a real answer.
MISSING_WORDS = ["NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "NaT", "."]
_SPREADSHEET_ERRORS = ["#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#SPILL!", "#VALUE!"]
_REGIONS = ["EU", "EMEA", "APAC", "LATAM"]  # beside these, NA is North America


@dataclass(frozen=True)
class Texts:
    column: Column
    distinct: pa.Array  # without stray spaces, so some may repeat; null for an empty cell
    codes: NDArray[np.int32]  # each row's place in `distinct`
    repeats: bool = True  # False where `distinct` is known to hold each text once

    @classmethod
    def of(cls, column: Column) -> Texts:
        values = column.values.cast(pa.string()) if pa.types.is_null(column.values.type) else column.values
        try:
            encoded = dictionary_encoded(values)
            written = encoded.dictionary.cast(pa.string())
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
            raise column.error(0, "but must hold one number or text a row. Name another column.") from None
        if pa.types.is_timestamp(encoded.dictionary.type):
            written = pc.replace_substring_regex(written, r"( 00:00:00)?(\.0+)?$", "")
        distinct = normalized(pc.utf8_trim(written, PADDING), "NFC")  # an accent may follow its letter
        coded = pa.types.is_dictionary(values.type)  # so some of its texts may repeat, or be in no row
        codes, repeats = encoded.indices.cast(pa.int32()), coded or not distinct.equals(written)
        if codes.null_count:
            codes, distinct = codes.fill_null(len(distinct)), pa.concat_arrays([distinct, pa.nulls(1, pa.string())])
        texts = cls(column, distinct, codes.to_numpy(), repeats)
        unused = np.full(len(distinct), coded)
        if coded:
            unused[texts.codes] = False
        return texts.without(unused | flags(pc.equal(distinct, "")))

    @cached_property
    def characters(self) -> frozenset[str]:
        """The bytes in use. One pass over them shows that most checks on tidy ids can find nothing."""
        return frozenset(map(chr, bytes_in(self.distinct)))

    def among(self, words: list[str]) -> Flags:
        return flags(pc.is_in(self.distinct, pa.array(words, pa.string())))

    def matching(self, pattern: str) -> Flags:
        return flags(pc.match_substring_regex(self.distinct, f"^(?:{pattern})$"))

    @property
    def filled(self) -> Flags:
        return flags(self.distinct.is_valid())

    def without(self, missing: Flags) -> Texts:
        if not missing.any():
            return self
        return Texts(self.column, pc.if_else(missing, None, self.distinct), self.codes, self.repeats)

    def first_row(self, chosen: Flags) -> int:
        return int(chosen[self.codes].argmax())

    def error(self, chosen: Flags, *problem: str | Option) -> InputError:
        """An error that names the first row with one of the chosen texts."""
        return self.column.error(self.first_row(chosen), *problem)

    def groups(self, spellings: pa.Array | None = None) -> Groups:
        """The rows, with each distinct text replaced by its spelling, and -1 where it is missing."""
        if spellings is None and not (self.repeats or self.distinct.null_count):
            return Groups(self.codes.astype(np.int64), pd.array(self.distinct, dtype="string[pyarrow]"))
        texts = self.distinct if spellings is None else spellings
        encoded, places = dictionary_encoded(pa.chunked_array([texts.drop_null()])), np.full(len(texts), -1)
        places[flags(texts.is_valid())] = encoded.indices.to_numpy()
        return Groups(places.take(self.codes), pd.array(encoded.dictionary, dtype="string[pyarrow]"))

    @property
    def are_codes(self) -> bool:
        """Whether the column is made of abbreviations in capitals, of which NA could be one."""
        return bool((self.matching("[A-Z]{2,5}") == self.filled).all())

    @property
    def stated_na(self) -> str | None:
        """What NA means, if the user or the other labels say so."""
        return self.column.conventions.na or ("text" if self.among(_REGIONS).any() else None)

    def without_missing_words(self, words: list[str], unless_stated: str | None) -> Texts:
        """NA is R's missing value and also a name. Where nothing shows which, the user must say."""
        if "#" in self.characters and (broken := self.among(_SPREADSHEET_ERRORS)).any():
            raise self.error(broken, "a spreadsheet's error. Correct it, or empty the cell.")
        if not (found := self.among(words)).any():
            return self
        by_format = "missing" if self.column.origin.na == "missing" else None
        meaning = self.column.conventions.na or by_format or self.stated_na or unless_stated
        if meaning is None:
            raise self.error(
                found,
                "which could be a name or a missing value. Say which with ",
                Option("na", "text"),
                " or ",
                Option("na", "missing"),
                ".",
            )
        return self if meaning == "text" else self.without(found)
