"""Digests of a column that survive a trip through a CSV file and a change of row order.

A file keeps no types: 7, 7.0 and "007" may each come back as another, and a fraction may lose its last digits.
So every cell is first spelled in one standard way. Manifests on disk depend on that spelling: changing it needs
a new manifest version.
"""

import hashlib
import json
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from testsize.inputs.columns import printed
from testsize.inputs.roles.times import iso_moment

_WHOLE = re.compile(r"[+-]?[0-9]{1,100}")
_FRACTION = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9:.+\-Z]+)?")
_BLANKS = {"", "na", "n/a", "nan", "nat", "none", "null", "<na>", "#n/a"}  # which readers take for missing
_TRUTHS = {"true": "1", "false": "0"}
BITS = 24  # single precision: about 7 digits


def standard(text: str) -> str:
    """One spelling for all the ways in which a value may be written.

    >>> standard("007"), standard("7.0"), standard("True"), standard("0.30000000000000004") == standard("0.3")
    ('7', '7', '1', True)
    """
    text = text.strip()
    if _WHOLE.fullmatch(text):
        return str(int(text))
    if _FRACTION.fullmatch(text) and math.isfinite(value := float(text)):
        if not (value.is_integer() and abs(value) < 2**53):
            mantissa, exponent = math.frexp(value)
            value = round(mantissa * 2**BITS) * 2.0 ** (exponent - BITS)
        return str(int(value)) if value.is_integer() else repr(value)
    if _DATE.fullmatch(text):
        with suppress(ValueError):
            moment = iso_moment(text)
            return (moment.tz_convert("UTC") if moment.tz else moment).isoformat()
    return "" if text.lower() in _BLANKS else _TRUTHS.get(text.lower(), text)


def cell_texts(column: pd.Series) -> list[str]:
    """Each cell as it would be written to a file."""
    return list(printed(column).fillna("").tolist())


def standardised(texts: Sequence[str]) -> list[str]:
    codes, distinct = pd.factorize(np.array(texts, dtype=object))
    return list(np.array([standard(text) for text in distinct], dtype=object)[codes].tolist())


def row_keys(id_columns: Sequence[Sequence[str]]) -> list[tuple[str, ...]]:
    """Each row's id in standard spelling, from the text of its columns."""
    return list(zip(*map(standardised, id_columns), strict=True))


def column_digest(keys: Sequence[tuple[str, ...]], column: pd.Series) -> str:
    """A digest of which row has which value. Letter case is ignored, since the file reader unifies `Yes` and `yes`."""
    values = standardised(cell_texts(column))
    return digest(sorted((*key, value.casefold()) for key, value in zip(keys, values, strict=True)))


def digest(value: Any) -> str:
    """SHA-256 of compact JSON."""
    return hashlib.sha256(json.dumps(value, separators=(",", ":"), sort_keys=True).encode()).hexdigest()
