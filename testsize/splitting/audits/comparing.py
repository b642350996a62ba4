"""The test set beside other rows: those for development, or a sample of those that the model is to serve."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from testsize.inputs.cells import Conventions
from testsize.inputs.columns import column_of, missing_in
from testsize.splitting.audits.roles import TEST, TRAIN, Roles
from testsize.splitting.audits.shifts import Shift, measure_shift, read_together
from testsize.splitting.columns.keys import ranked
from testsize.splitting.columns.strata import Events, Stratum
from testsize.support.errors import InputError
from testsize.support.messages import Option
from testsize.support.wording import listed


@dataclass(frozen=True)
class Comparer:
    """Compares the columns in `names`. Those in `categories` are levels even if they are numbers."""

    table: pd.DataFrame
    roles: Roles
    names: list[str]
    outcome: Stratum | None
    events: Events | None
    categories: list[str]
    conventions: Conventions

    def against(self, other: pd.DataFrame) -> tuple[list[Shift], list[str]]:
        """A shift for each column that `other` has, and the names of those that cannot be compared."""
        lowest = TRAIN if TRAIN in self.roles.roles else TRAIN + 1
        train, test = self.roles.of_row == lowest, self.roles.of_row == TEST
        found = {}
        for name in self.names:
            column = column_of(self.table, name, "covariates")
            if name in other.columns:
                is_outcome = self.outcome is not None and name == self.outcome.name
                found[name] = measure_shift(
                    column,
                    train,
                    test,
                    column_of(other, name, "deployment"),
                    self.conventions,
                    level=self.events.level if self.events and is_outcome else None,
                    levels=name in self.categories,
                )
        return [shift for shift in found.values() if shift], [name for name, shift in found.items() if not shift]


def against_deployment(
    comparer: Comparer, sample: pd.DataFrame, strata: Sequence[Stratum], absent: dict[str, list[str]]
) -> tuple[list[Shift], list[str]]:
    """The shifts, and the columns that the sample lacks. Adds its untested subgroups to `absent`."""
    shifts = comparer.against(sample)[0] if len(sample) else []
    if not shifts:
        raise InputError(
            Option("deployment"),
            f" has no rows, or none of the columns to compare: {listed(map(repr, comparer.names))}. Give its columns "
            "the same names as the table's.",
        )
    for each in strata:
        if each.name in sample.columns and not each.banded:
            own = comparer.table[each.name]
            both = read_together(own, sample[each.name], comparer.conventions)
            levels = ranked(both)
            served = levels.codes[len(own) :][~missing_in(both.array)[len(own) :]]
            if new := [levels.label(code) for code in np.setdiff1d(served, levels.codes[: len(own)])]:
                absent.setdefault(str(each.name), []).extend(new)
    return shifts, [name for name in comparer.names if name not in sample.columns]
