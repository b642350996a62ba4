"""A column once its role's rules have been applied."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from testsize.inputs.groups import Groups, numbered
from testsize.inputs.roles.spellings import places_of, plain_label
from testsize.support.arrays import Flags, Floats, Ints
from testsize.support.errors import InputError
from testsize.support.wording import counted


@dataclass(frozen=True)
class Values:
    """Numbers, with NaN for missing, or labels, with the code -1. Digits that were given as text are both."""

    name: str
    numbers: NDArray[Any] | None = None  # one column a class, where a prediction has several
    labels: Groups | None = None
    classes: Sequence[Any] | None = None  # the names of those columns, or the order that a categorical declares

    def __len__(self) -> int:
        return len(self.numbers if self.labels is None else self.labels.codes)  # type: ignore[arg-type]

    @property
    def missing(self) -> Flags | None:
        """None where the type has no way to hold a missing value."""
        if self.labels is not None:
            return self.labels.codes < 0
        if self.numbers is None or self.numbers.dtype.kind in "biu":
            return None
        gaps: Flags = np.asarray(pd.isna(self.numbers))
        return np.logical_or.reduce(list(gaps.T)) if self.is_table else gaps  # `any` is slow along short lines

    def take(self, rows: Ints | Flags) -> Values:
        """Some rows, none of which may be missing."""
        numbers = None if self.numbers is None else self.numbers[rows]
        return replace(self, numbers=numbers, labels=None if self.labels is None else self.labels.take(rows))

    @property
    def is_table(self) -> bool:
        return self.numbers is not None and self.numbers.ndim == 2

    def only(self, first: float, second: float) -> bool:
        """Whether it holds nothing but these two numbers."""
        values = self.numbers
        if values is None or self.is_table or values[0] not in (first, second):
            return False
        if (first, second) == (0, 1) and values.dtype.kind in "biu":  # in one pass, and with no flags
            return bool(0 <= np.bitwise_or.reduce(values) <= 1)
        return bool(((values == first) | (values == second)).all())

    @cached_property
    def is_whole(self) -> bool:
        if self.numbers is None or self.numbers.dtype.kind != "f":
            return self.numbers is not None
        return all((part == part.round()).all() for part in (self.numbers[:10], self.numbers))

    def floats(self) -> Floats:
        """Finite floats, from a column with nothing missing."""
        if self.numbers is None:
            example = next((label for label in self.distinct if not label[:1].isdigit()), self.distinct[0])
            raise InputError(f"{self.name} must hold numbers, but has {example!r}. Correct it, or name another column.")
        numbers = np.require(self.numbers, np.float64, "C")
        if not np.isfinite(numbers).all():
            count = counted(np.count_nonzero(~np.isfinite(numbers)), "infinite value")
            raise InputError(f"{self.name} has {count}. Replace them, or remove those rows.")
        return numbers

    def as_printed(self) -> Values:
        """With narrow floats as the decimals that they print as, so that arithmetic cannot part equal ones."""
        if self.numbers is None or self.numbers.dtype.kind != "f":
            return self
        with np.errstate(over="ignore"):
            narrow = self.numbers.astype(np.float32) if self.numbers.itemsize > 4 else self.numbers
        if not np.array_equal(narrow, self.numbers):
            return self
        distinct, places = np.unique(narrow, return_inverse=True)
        return replace(self, numbers=distinct.astype(str).astype(float)[places].reshape(narrow.shape))

    @cached_property
    def groups(self) -> Groups:
        return numbered(self.numbers) if self.labels is None else self.labels

    @cached_property
    def distinct(self) -> list[Any]:
        """The labels or numbers, in order. Whole numbers come back as int, however they were stored."""
        return sorted(map(plain_label, self.groups.labels.tolist()))

    places_among = staticmethod(places_of)  # for `outcomes/`, which must not import pandas

    def places_of(self, wanted: Sequence[Any]) -> list[int | None]:
        """Where each of `wanted` is in `distinct`, however it was spelled."""
        return places_of(wanted, self.distinct)

    def places_in(self, classes: Sequence[Any]) -> list[int | None]:
        """Where each of `distinct` is in `classes`."""
        return places_of(self.distinct, classes)

    def recoded(self, new: Sequence[Any]) -> NDArray[Any]:
        """The rows, with each of `distinct` replaced by its counterpart in `new`."""
        by_label = dict(zip(self.distinct, new, strict=True))
        return np.array([by_label[label] for label in self.groups.labels.tolist()]).take(self.groups.codes)

    def to_pandas(self) -> Any:
        """Categories are sorted, so that the order of the rows cannot change them."""
        if self.numbers is not None:
            return np.require(self.numbers, requirements="W")
        names, codes = pd.Index(self.groups.labels), self.groups.codes
        order = names.argsort()
        ranks = np.append(np.argsort(order), -1).astype(np.int32)
        return pd.Categorical.from_codes(ranks[codes], names[order].astype("str"), validate=False)
