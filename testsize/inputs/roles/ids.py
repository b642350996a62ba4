"""Ids, which must never be merged or parted by mistake."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from testsize.inputs.cells import Column, is_text
from testsize.inputs.roles.labels import common_spellings, lookalikes_error
from testsize.inputs.roles.spellings import spelling_keys
from testsize.inputs.roles.texts import MISSING_WORDS, Texts
from testsize.inputs.values import Values
from testsize.support.arrays import Flags

_PRINTED_NULLS = ["nan", "NaN", "<NA>", "NaT"]  # what astype(str) leaves of a missing id
_EXACT_BELOW = {16: 2**11, 32: 2**24, 64: 1e15}  # whole numbers in a float of so many bits; spreadsheets keep 15 digits


def read_ids(column: Column) -> Values:
    """Whole numbers stay as they are, and anything else is text. No id passes through a float."""
    if column.is_plain and column.cells.dtype.kind != "f":
        return Values(column.name, column.cells)
    texts = Texts.of(column)
    if not is_text(column.values):
        if pa.types.is_floating(kind := getattr(column.values.type, "value_type", column.values.type)):
            sizes = np.abs(texts.distinct.cast(pa.float64()).to_numpy(zero_copy_only=False))
            _refuse_rounded(texts, sizes >= _EXACT_BELOW[kind.bit_width])
        texts = texts.without(texts.among(["nan"]))
        negative_zero = texts.among(["-0"])
        return Values(
            column.name,
            labels=texts.groups(pc.if_else(negative_zero, "0", texts.distinct) if negative_zero.any() else None),
        )
    if "+" in texts.characters:
        _refuse_rounded(texts, texts.matching(r"\d([.,]\d+)?[Ee]\+\d\d"))
    has_own_null = column.origin.na == "text" and column.conventions.na is None
    texts = texts.without_missing_words(_PRINTED_NULLS if has_own_null else MISSING_WORDS, None)
    if column.conventions.lookalikes == "same":
        return common_spellings([texts])[0]
    if column.conventions.lookalikes is None and _could_look_alike(texts):
        keys = spelling_keys(texts.distinct)
        if not keys.equals(texts.distinct) and len(keys.unique()) < len(texts.distinct.unique()):
            raise lookalikes_error(texts, keys)
    return Values(column.name, labels=texts.groups())


def _could_look_alike(texts: Texts) -> bool:
    used = texts.characters
    return any(each <= " " or each > "~" or each == "." or (each.islower() and each.upper() in used) for each in used)


def _refuse_rounded(texts: Texts, rounded: Flags) -> None:
    if rounded.any():
        raise texts.error(rounded, "a long id that has been rounded as a number. Export the ids again, as text.")
