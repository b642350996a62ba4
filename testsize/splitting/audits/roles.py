"""A partition column, however it was labelled, read as training, validation and test."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from testsize.inputs.cells import Column, Conventions
from testsize.inputs.columns import check_aligned, column_of
from testsize.inputs.groups import Groups
from testsize.inputs.roles.partitions import Partitions, Use, find_partitions, read_partitions
from testsize.splitting.columns.keys import refuse_missing
from testsize.support.arrays import Flags, Ints
from testsize.support.errors import InputError
from testsize.support.messages import Option
from testsize.support.wording import counted, quoted

TRAIN, VALIDATION, TEST, EXCLUDED = Use


@dataclass(frozen=True)
class Roles:
    """Each row's partition, and each partition's role. A label that is not recognised counts as training."""

    partitions: Groups
    roles: Ints
    side_of: Ints  # partitions with one number may share rows, and -1 is for the excluded

    @cached_property
    def of_row(self) -> Ints:
        return self.roles[self.partitions.codes]

    @cached_property
    def sides(self) -> Ints:
        return self.side_of[self.partitions.codes]

    @property
    def parts(self) -> dict[str, Flags]:
        return {self.partitions.label(code): self.partitions.codes == code for code in self._order}

    def labels(self, role: int) -> list[str]:
        return [self.partitions.label(code) for code in self._order if self.roles[code] == role]

    @property
    def _order(self) -> list[int]:
        def place(code: int) -> tuple[int, int, str]:
            label = self.partitions.label(code)
            return self.roles[code], len(label) * label.isdigit(), label

        return sorted(range(len(self.roles)), key=place)


def partition_column(table: pd.DataFrame) -> Any:
    """The name of the one column whose labels show that it is the partition."""
    if "partition" in table.columns:
        return "partition"
    found = [each.name for each in find_partitions(table)]
    if len(found) != 1:
        there = f"{quoted(found)} each look like it" if found else "no column looks like it"
        raise InputError("Name the column that says which set each row is in with ", Option("partition"), f": {there}.")
    return next(name for name in table.columns if str(name) == found[0])


def read_roles(table: pd.DataFrame, partition: Any, test: Any) -> Roles:
    """`partition` is a column's name or one label a row, and `test` the test set's label if it is unusual."""
    found = _partitions(table, partition)
    roles = np.array([TRAIN if use is None else use for use in found.uses])
    if TRAIN not in roles:  # "dev" is a validation set only beside a training set
        roles[[label.casefold().startswith("dev") for label in found.labels]] = TRAIN
    if test is not None:
        if (place := found.place_of(test)) is None:
            raise InputError(
                Option("test"),
                f" is {test!r}, but the partitions are {quoted(sorted(found.labels))}. Give one of those.",
            )
        roles[roles == TEST] = VALIDATION
        roles[place] = TEST
    elif TEST not in roles:
        roles[roles == VALIDATION] = TEST  # in a two-way split, the validation set is the one held out
    sides = np.where(roles == EXCLUDED, -1, np.arange(len(roles)))
    # "Train" and "CV" are the same rows, predicted in two ways. Numbered folds must still be kept apart.
    numbered = np.array([any(map(str.isdigit, label)) for label in found.labels])
    developed = (roles == TRAIN) & np.array([use == TRAIN for use in found.uses]) & ~numbered
    sides[developed] = developed.argmax()
    if len(set(sides) - {-1}) < 2 or not np.any(roles < TEST):
        raise InputError(
            "The ",
            Option("partition"),
            f" column {found.name!r} holds only {quoted(sorted(found.labels))}, so there is nothing to compare. Give "
            "the table with both its training and its test rows.",
        )
    return Roles(found.groups, roles, sides)


def _partitions(table: pd.DataFrame, partition: Any) -> Partitions:
    if isinstance(partition, str | int):
        column = Column.of(str(partition), column_of(table, partition, "partition"), Conventions())
    else:
        check_aligned([("table", table), ("partition", partition)])
        column = Column.of("partition", partition, Conventions())
    if len(column) != len(table) or not len(table):
        raise InputError(Option("partition"), f" has {counted(len(column), 'label')} for {counted(len(table), 'row')}.")
    found = read_partitions(column)
    refuse_missing(found.groups.codes < 0, found.name, "partition")
    return found
