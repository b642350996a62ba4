"""What a guess may know of a column. Its name is cheap to judge, so its values are read only when they matter."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from testsize.inputs.columns import spelled_out
from testsize.inputs.roles.times import holds_dates
from testsize.splitting.columns.names import telling_words
from testsize.support.arrays import Ints
from testsize.support.nouns import words_in

NESTED = 0.98  # of the rows, since real tables have a few slips


@dataclass(frozen=True, eq=False)
class Profile:
    name: Any
    cells: pd.Series

    @cached_property
    def words(self) -> list[str]:
        return words_in(self.name)

    def has(self, words: str) -> bool:
        """Whether its name has any of these words."""
        return not set(words.split()).isdisjoint(self.words)

    def is_only(self, words: str, beside: str = "") -> bool:
        """Whether its name has one of `words`, and no other but those `beside` them and fillers such as "id"."""
        return self.has(words) and set(telling_words(self.name)) <= {*words.split(), *beside.split()}

    @cached_property
    def codes(self) -> Ints:
        """A number for each distinct value, and -1 for a missing one."""
        return pd.factorize(spelled_out(self.cells) if self.cells.dtype == object else self.cells)[0]

    @cached_property
    def distinct(self) -> int:
        return int(self.codes.max(initial=-1)) + 1

    @property
    def is_complete(self) -> bool:
        return bool((self.codes >= 0).all())

    @property
    def repeats(self) -> bool:
        return bool(1 < self.distinct < (self.codes >= 0).sum())

    @property
    def is_numeric(self) -> bool:
        return self.cells.dtype.kind in "iuf"

    @cached_property
    def is_measured(self) -> bool:
        return self.cells.dtype.kind == "f" and bool((self.cells.round() != self.cells)[self.cells.notna()].any())

    @cached_property
    def is_date(self) -> bool:
        return holds_dates(self.cells)

    @property
    def is_discrete(self) -> bool:
        return not (self.is_measured or self.is_date)

    @property
    def is_share(self) -> bool:
        return self.is_measured and bool(self.cells.min() >= 0 and self.cells.max() <= 1)

    def pairs_with(self, other: "Profile") -> Ints:
        """A number for each pair of values, in the rows that have both."""
        known = (self.codes >= 0) & (other.codes >= 0)
        return self.codes[known] * np.int64(other.distinct) + other.codes[known]

    def lies_within(self, outer: "Profile", share: float = NESTED) -> bool:
        """Whether each of its values goes with one value of `outer`, in this share of the rows."""
        pairs, counts = np.unique(self.pairs_with(outer), return_counts=True)
        commonest = pd.Series(counts).groupby(pairs // max(outer.distinct, 1)).max()
        return bool(commonest.sum() >= share * counts.sum() > 0)


def sole(found: list[Profile]) -> list[Profile]:
    """Where several columns fit alike, to pick one would be a toss-up."""
    return found if len(found) == 1 else []
