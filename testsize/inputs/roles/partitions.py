"""Columns that say which rows built a model and which test it. They are known by their labels, whatever their name."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
import pandas as pd

from testsize.inputs.cells import Column, Conventions, is_text
from testsize.inputs.columns import columns_and_levels
from testsize.inputs.groups import Groups
from testsize.inputs.roles.spellings import places_of, spaced, spelling_keys
from testsize.inputs.roles.texts import MISSING_WORDS, Texts
from testsize.support.arrays import Flags, Ints
from testsize.support.errors import InputError
from testsize.support.messages import Message, Option
from testsize.support.wording import counted, quoted


class Use(IntEnum):
    """What a partition's rows are for."""

    TRAIN = 0
    VALIDATION = 1
    TEST = 2
    EXCLUDED = 3


# The first of each pair mean nothing else in a table. The second are also ordinary words.
_WORDS = {
    Use.TRAIN: ("train training trainval derivation", "development develop cv crossvalidation oof fit fitting"),
    Use.TEST: ("test testing holdout heldout", "eval evaluation external"),
    Use.VALIDATION: ("validation validate val", "valid tune tuning calibration calib dev"),
    Use.EXCLUDED: ("", "excluded"),
}
_USE_OF = {word: use for use, groups in _WORDS.items() for words in groups for word in words.split()}
_TELLING = {word for words, _ in _WORDS.values() for word in words.split()}
_NAMES = {"partition", "split", "set", "subset", "fold"}
_FILLERS = {"set", "data", "split", "cohort", "sample", "fold"}
_ARMS = {"control", "placebo", "reference"}  # beside these, "test" is a treatment
MOST_PARTITIONS = 200
SAMPLED_ROWS = 2000


def _words(text: Any) -> list[str]:
    joined = re.sub(r"\b(hold|held|cross)[\W_]*(out|validation)", r"\1\2", spaced(text).replace("_", " "))
    return [word for word in re.findall(r"[^\W\d]+", re.sub(r"(?<=\w)set\b", "", joined)) if word not in _FILLERS]


def use_of(label: str) -> Use | None:
    """By its words, as in "Test set" or "test_ood". A longer phrase is no partition's label."""
    words = _words(label)
    known = [word for word in words if word in _USE_OF]
    if not known or len(words) > 2 or "not" in words or "non" in words:
        return None
    telling = [word for word in known if word in _TELLING]
    return min(_USE_OF[word] for word in telling or known) if telling or known == words else None


def _is_named_for_it(name: str) -> bool:
    return bool(_NAMES.intersection(re.split(r"[^a-z]+", spaced(name))))


def _flag_use(name: str) -> Use | None:
    """What True means in a column such as is_train. One that is called just "test" is a diagnostic test's result."""
    words = _words(name)
    rest = [word for word in words if word not in ("is", "in", "for", "used", "flag")]
    if len(rest) != 1 or rest[0] not in _TELLING or (words == rest and rest[0] in ("test", "testing", "val")):
        return None
    return _USE_OF[rest[0]]


@dataclass(frozen=True)
class Partitions:
    """Each row's partition, with -1 where it has none, and each partition's use, with None where that is unknown."""

    name: str
    groups: Groups
    uses: Sequence[Use | None]

    @property
    def labels(self) -> list[str]:
        return list(self.groups.labels)

    @property
    def has_blanks(self) -> bool:
        return bool(self.groups.codes.min() < 0)

    def place_of(self, label: Any) -> int | None:
        return places_of([label], self.labels)[0]

    def held_out(self) -> list[int]:
        """The test set's partitions. In a two-way split, the validation set is the one held out."""
        wanted = Use.TEST if Use.TEST in self.uses else Use.VALIDATION
        return [place for place, use in enumerate(self.uses) if use == wanted]

    @property
    def test_label(self) -> str | None:
        return self.labels[held[0]] if len(held := self.held_out()) == 1 else None

    @property
    def is_plain(self) -> bool:
        """Whether the labels, or the labels and the name together, show that this is a partition."""
        known = {use for use in self.uses if use not in (None, Use.EXCLUDED)}
        if not known or _is_named_for_it(self.name) or _flag_use(self.name) is not None:
            return bool(known)
        words = {word for label in self.labels for word in _words(label)}
        others = sum(use is None and bool(_words(label)) for label, use in zip(self.labels, self.uses, strict=True))
        if not words & _TELLING:
            return not others and (len(known) > 1 or words == {"development"})
        if Use.TRAIN in known and words & {"train", "training"} and Use.TEST in known:
            return True
        return others <= len(known) and not words & _ARMS

    @property
    def needs_choice(self) -> bool:
        """Whether some of its rows may have built the model."""
        return len(self.uses) + self.has_blanks > 1 or Use.TRAIN in self.uses

    def rows_of(self, part: Any) -> tuple[str, Flags]:
        """The label that `part` stands for, and its rows. "test" stands for the test set under any usual label."""
        place = self.place_of(part)
        meant = self.held_out() if place is None and _words(part) == ["test"] else [] if place is None else [place]
        if len(meant) != 1:
            options = quoted([*sorted(self.labels), "all"], last="or", most=20)
            raise InputError(Option("part"), f" must be {options}, for the column {self.name!r}, not {part!r}.")
        return self.labels[meant[0]], self.groups.codes == meant[0]


def read_partitions(column: Column) -> Partitions:
    """Labels such as "Train" and "train" are one partition, under the spelling that sorts last."""
    texts = Texts.of(column)
    texts = texts.without(texts.among(MISSING_WORDS))
    if (count := len(texts.distinct.drop_null())) > MOST_PARTITIONS:
        raise InputError(
            "The ",
            Option("partition"),
            f" column {column.name!r} has {count:,} different labels, and the limit is {MOST_PARTITIONS}. Name the "
            "column that says which set each row is in.",
        )
    keyed = texts.groups(spelling_keys(texts.distinct))
    pairs = zip(spelling_keys(texts.distinct).to_pylist(), texts.distinct.to_pylist(), strict=True)
    spelled: dict[str, str] = dict(sorted(pair for pair in pairs if pair[1]))
    labels = [spelled[key] for key in keyed.labels]
    labels = [label.title() if label in ("true", "false") else label for label in labels]
    uses = [use_of(label) for label in labels]
    if (flagged := _flag_use(column.name)) is not None and None not in (truths := places_of(labels, [0, 1])):
        uses = [flagged if true else Use.TEST if flagged == Use.TRAIN else Use.TRAIN for true in truths]
    return Partitions(column.name, Groups(keyed.codes, labels), uses)


def spread_rows(count: int) -> Ints:
    """Rows from all over a table, in steps that no regular layout shares."""
    if count <= SAMPLED_ROWS:
        return np.arange(count)
    return np.sort((np.arange(SAMPLED_ROWS) * 0.6180339887 % 1 * count).astype(np.int64))


def could_be_partition(sample: Column) -> bool:
    """Whether some of a column's rows give reason to look at them all."""
    if _flag_use(sample.name) is not None:
        return True
    if sample.is_plain or not is_text(sample.values):
        return False
    if _is_named_for_it(sample.name):
        return True
    labels = [label for label in sample.values.unique().cast("string").to_pylist() if label not in ("", None, "NA")]
    lettered = [label for label in labels if label[:1].isalpha() or label[-1:].isalpha() or " " in label]
    return not labels or (len(labels) <= MOST_PARTITIONS and any(use_of(label) is not None for label in lettered))


def partitions_in(column: Column) -> Partitions | None:
    """The column's partitions, if it plainly is a partition column."""
    with suppress(InputError):
        if (found := read_partitions(column)).is_plain:
            return found
    return None


def find_partitions(table: pd.DataFrame, taken: Collection[Any] = ()) -> list[Partitions]:
    """A table's partition columns and levels of its index, apart from those `taken` as outcomes and predictions."""

    def may_be_one(name: Any, kind: str) -> bool:
        return name not in taken and len(table) > 0 and (kind in "OUST" or _flag_use(str(name)) is not None)

    found, rows = [], spread_rows(len(table))
    for name, cells in columns_and_levels(table, may_be_one):
        column = Column.of("index" if name is None else str(name), cells, Conventions())
        if could_be_partition(column.take(rows)) and (partitions := partitions_in(column)):
            found.append(partitions)
    # The column that `split` writes outranks its folds, and any older split in the table.
    return [each for each in found if each.name.casefold() == "partition"] or found


@dataclass(frozen=True)
class Selection:
    """Which rows of a table are scored."""

    total: int
    rows: Ints | None = None  # None for all
    partition: str | None = None
    part: str | None = None
    warning: str | None = None

    def of(self, table: pd.DataFrame) -> pd.DataFrame:
        return table if self.rows is None else table.iloc[self.rows]


def select_part(candidates: Sequence[Partitions], part: Any, total: int) -> Selection:
    """The rows that `part` picks. Those that built the model are never scored unasked."""
    if not candidates:
        if part not in (None, "all"):
            raise InputError(
                Option("part"),
                " picks rows by a partition column, and none was found. Name it with ",
                Option("partition"),
                ".",
            )
        return Selection(total)
    first = next((each for each in candidates if each.needs_choice), candidates[0])
    holds = f"The column {first.name!r} holds {quoted(sorted(first.labels))}{', beside empty cells' * first.has_blanks}"
    if part is None and first.needs_choice:
        tested = [first.labels[place] for place in first.held_out()]
        label = "test" if len(tested) == 1 else (tested or first.labels)[-1]
        pick = (
            "Give the test rows instead"
            if first.uses == [Use.TRAIN]
            else Message("Use ", Option("part", label), " for the test rows")
        )
        raise InputError(
            f"{holds}, and rows that built the model would flatter it. ",
            pick,
            ", or ",
            Option("part", "all"),
            " if the model was built on none of these.",
        )
    if part is None or (isinstance(part, str) and part == "all"):
        caution = f"{holds}, and all rows were scored. If any of them built the model, the results flatter it."
        return Selection(total, None, first.name, "all", caution if first.needs_choice else None)
    label, rows = first.rows_of(part)
    for other in candidates:
        if other is not first and other.needs_choice and not _picks(other, part, rows):
            names = quoted(each.name for each in candidates)
            raise InputError(
                f"{names} each mark a test set, and they differ. Name one, as in ", Option("partition", first.name), "."
            )
    caution = f"The {counted(rows.sum(), 'row')} marked {label!r} may have built the model, and would then flatter it."
    trained = first.uses[first.labels.index(label)] == Use.TRAIN
    return Selection(total, np.flatnonzero(rows), first.name, label, caution if trained else None)


def _picks(partitions: Partitions, part: Any, rows: Flags) -> bool:
    with suppress(InputError):
        return np.array_equal(partitions.rows_of(part)[1], rows)
    return False
