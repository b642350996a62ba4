"""A table's columns, read by the rules of their roles."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd

from testsize.inputs.cells import Column, Conventions, is_text
from testsize.inputs.columns import column_of
from testsize.inputs.roles.labels import read_label
from testsize.inputs.roles.table import LABEL, TIME, named_roles, read_columns
from testsize.inputs.values import Values
from testsize.support.errors import InputError

SAMPLED_CELLS = 100
_NUMERAL = re.compile(r"\W*\d[\d\WeE]*")  # a quick sign that a column is worth reading


def read_named(table: pd.DataFrame, options: Mapping[str, Any], conventions: Conventions) -> pd.DataFrame:
    """The table, with each column that the options name as its role reads it. `timeline` reads the times."""
    for option, value in options.items():
        for name in named_roles({option: value}):
            column_of(table, name, option)
    roles = {name: role for name, role in named_roles(options).items() if role is not TIME}
    columns = {name: Column.of(str(name), column_of(table, name, "An option"), conventions) for name in roles}
    read = table.copy(deep=False)
    for (name, column), values in zip(
        columns.items(), read_columns(zip(columns.values(), roles.values(), strict=True)), strict=True
    ):
        if not column.is_plain and is_text(column.values):
            read[name] = _as_array(values)
        elif name not in table.columns or table[name].dtype != column.cells.dtype:  # an index, or another byte order
            read[name] = column.cells
    return read


def _as_array(values: Values) -> Any:
    """Digits that were given as text stay labels, as postcodes should."""
    return (values if values.labels is None else replace(values, numbers=None)).to_pandas()


def read_leniently(column: pd.Series, conventions: Conventions) -> pd.Series:
    """A column that is only compared, so nothing in it is worth an error. In doubt, its texts stay as they are."""
    given = Column.of(str(column.name), column, conventions)
    if given.is_plain or not is_text(given.values):
        return column
    stated = given.conventions
    if isinstance(column.dtype, pd.CategoricalDtype):
        stated = replace(stated, lookalikes=stated.lookalikes or "distinct")
    for trial in (stated, replace(stated, na=stated.na or "text", lookalikes=stated.lookalikes or "distinct")):
        with suppress(InputError):
            return pd.Series(_as_array(read_columns([(replace(given, conventions=trial), LABEL)])[0]), name=column.name)
    return column


def in_number_order(column: pd.Series) -> pd.Series:
    """Fractions that were left as text, as numbers in the same order. Any other column is as it was.

    In 8,514 the comma may set off decimals or thousands. If every cell has one, the order is the same either way.
    """
    if column.dtype.kind != "O":
        return column
    cells = [cell for cell in column.iloc[:SAMPLED_CELLS].tolist() if isinstance(cell, str)]
    if any(_NUMERAL.fullmatch(cell) for cell in cells):
        for decimal in (None, "."):
            with suppress(InputError):
                given = Column.of(str(column.name), column.array, Conventions(decimal=decimal))
                found = read_label(replace(given, cells=given.values))  # as from a file, since Python's text stays text
                if isinstance(found, Values) and found.labels is None:
                    return pd.Series(found.numbers, name=column.name)
                break
    return column
