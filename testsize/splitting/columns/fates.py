"""A time to an event, as what had become of each row by the horizon."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from testsize.inputs.cells import Column, Conventions
from testsize.inputs.columns import column_of, names_in
from testsize.inputs.groups import Groups
from testsize.inputs.outcomes.history import EVENT
from testsize.inputs.outcomes.reading import Reading
from testsize.inputs.outcomes.status import read_history
from testsize.inputs.roles.table import NUMBER, OUTCOME, read_columns
from testsize.splitting.columns.keys import MISSING
from testsize.splitting.columns.strata import Events, Stratum
from testsize.support.errors import InputError
from testsize.support.messages import Option

FATES = ("event", "competing event", "censored", "still at risk", MISSING)  # in the order of their codes


def horizon_for_plan(plan: Any, options: Mapping[str, Any]) -> Any:
    """A plan for a time to an event counts the events by its horizon, and not those that came later."""
    horizon = options["horizon"]
    if options["follow_up"] is None and (
        strays := [name for name in ("horizon", "censored") if names_in(options[name])]
    ):
        raise InputError(
            Option(strays[0]), " is for a time to an event. Name the column of times with ", Option("follow_up"), "."
        )
    if not isinstance(plan, Mapping) or plan.get("censoring") is None:
        return horizon
    if options["follow_up"] is None and not (plan.get("looks") and options["y"] is None):
        raise InputError(
            "The plan is for a time to an event, so only events by its horizon count. Name the status with ",
            Option("y"),
            " and the times with ",
            Option("follow_up"),
            ".",
        )
    if None not in (horizon, plan.get("horizon")) and horizon != plan["horizon"]:
        raise InputError(
            f"The plan is for a horizon of {plan['horizon']:,.10g}. Give that as ",
            Option("horizon"),
            ", or plan again.",
        )
    return plan.get("horizon") if horizon is None and options["follow_up"] is not None else horizon


def fates(table: pd.DataFrame, options: Mapping[str, Any], conventions: Conventions) -> tuple[Stratum, Events]:
    """Rows that lack a status or a time are a level of their own."""
    if options["y"] is None:
        raise InputError(Option("follow_up"), " needs the status at its end. Name that column with ", Option("y"), ".")
    status, time = read_columns(
        (Column.of(str(options[name]), column_of(table, options[name], name), conventions), role)
        for name, role in (("y", OUTCOME), ("follow_up", NUMBER))
    )
    known = np.ones(len(table), dtype=bool)
    for column in (status, time):
        known &= True if column.missing is None else ~column.missing
    if not known.any():
        raise InputError(f"No row has both {status.name} and {time.name}. Fill them in, or name other columns.")
    history, event = read_history(status.take(known), replace(Reading.among(options), follow_up=time.take(known)))
    fate = np.full(len(table), FATES.index(MISSING))
    fate[known] = history.fate
    present, codes = np.unique(fate, return_inverse=True)
    levels = Groups(codes, pd.Index([FATES[code] for code in present]))
    return Stratum(options["y"], levels), Events(fate == EVENT, options["y"], f"{event} by {history.horizon:,.10g}")
