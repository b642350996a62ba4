"""When two texts are one label."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from testsize.inputs.cells import flags

PADDING = " \t\r\n\0\u00a0\u200b\u2009\u202f\u3000\ufeff"
_TRUTHS = {"T": "1", "TRUE": "1", "F": "0", "FALSE": "0"}


def normalized(texts: pa.Array, form: Literal["NFC", "NFKC"]) -> pa.Array:
    if pc.all(pc.string_is_ascii(texts), min_count=0).as_py():
        return texts
    return pa.array([text and unicodedata.normalize(form, text) for text in texts.to_pylist()], pa.string())


def spelling_keys(texts: pa.Array) -> pa.Array:
    """What is left of each text apart from letter case, letter width, runs of spaces, a full stop or a final ".0"."""
    texts = normalized(texts, "NFKC")
    if flags(pc.match_substring_regex(texts, r"\s\s|[\t\r\n]|\.0*$")).any():
        texts = pc.replace_substring_regex(texts, r"\s+", " ")
        texts = pc.replace_substring_regex(texts, r"^(-?\d+)\.0+$|(\pL)\.$", r"\1\2")
    return pc.utf8_upper(texts)


def spaced(name: object) -> str:
    """A name or label in lower case, with a space at each step of its camel case."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).casefold()


def keys_of(labels: Sequence[Any]) -> list[str]:
    """`spelling_keys` for a few labels of any type."""
    texts = pa.array([str(label).strip(PADDING) for label in labels], pa.string())
    return list(spelling_keys(texts).to_pylist())


def plain_label(label: Any) -> Any:
    label = label.item() if isinstance(label, np.number | np.bool_) else label
    return int(label) if isinstance(label, float) and label.is_integer() else label


def places_of(wanted: Sequence[Any], labels: Sequence[Any]) -> list[int | None]:
    """Where each of `wanted` is in `labels`: the equal one, or else the only one that is typed like it.

    >>> places_of(["yes ", 1, "True", "maybe"], ["No", "Yes", "1"])
    [1, 2, 2, None]
    """
    exact = {label: place for place, label in enumerate(labels)}
    found = [exact.get(label) if np.ndim(label) == 0 else None for label in wanted]
    if None not in found:
        return found
    typed: dict[str, int | None] = {}
    for place, key in enumerate(_typed(labels)):
        typed[key] = None if key in typed else place
    return [typed.get(key) if place is None else place for place, key in zip(found, _typed(wanted), strict=True)]


def _typed(labels: Sequence[Any]) -> list[str]:
    """The command line gives every label as text, and a file keeps neither booleans nor leading zeros."""
    return [_TRUTHS.get(key, key.lstrip("0") or "0" if key.isdigit() else key) for key in keys_of(labels)]
