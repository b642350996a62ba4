"""The columns that a split adds to a table, and names under which none of the table's own is lost."""

from collections.abc import Collection, Mapping
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from testsize.inputs.tables.formats.header import name_key
from testsize.support.wording import quoted


def row_ids(table: pd.DataFrame) -> pd.Series:
    """The table's index, which rows keep when some are picked; or their places, if it does not tell them apart."""
    index = table.index
    usable = index.nlevels == 1 and index.is_unique and not index.hasnans
    return pd.Series(index if usable else np.arange(len(table)), index, name=_unused("row_id", table.columns))


def notes_on_row_ids(ids: pd.Series | None) -> list[str]:
    if ids is None:
        return []
    return [f"The manifest knows the test rows by the added column {ids.name!r}. Keep it beside the predictions."]


def names_to_keep(own: Collection[Any], added: Collection[str], in_use: Collection[Any]) -> dict[Any, str]:
    """A new name for each column that an added one would replace. One that the split itself uses keeps its name."""
    taken = set(map(name_key, added))
    return {
        name: _unused(f"{name}_previous", own) for name in own if name_key(str(name)) in taken and name not in in_use
    }


def note_on_renaming(renamed: Mapping[Any, str]) -> str:
    return (
        f"The table has its own {quoted(renamed)}, to be kept as {quoted(renamed.values())}. To a model that was "
        "built or chosen with an earlier split, these test rows are not new."
    )


def _unused(name: str, columns: Collection[Any]) -> str:
    taken = {name_key(str(each)) for each in columns}
    names = (name if number == 1 else f"{name}_{number}" for number in count(1))
    return next(each for each in names if name_key(each) not in taken)
