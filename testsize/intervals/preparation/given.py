"""The columns that an analysis was given, each read by its role."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from testsize.inputs.cells import Column, Conventions
from testsize.inputs.columns import as_array, as_table, check_aligned, columns_in, missing_in
from testsize.inputs.roles.folds import select_folded
from testsize.inputs.roles.partitions import Selection, read_partitions, select_part
from testsize.inputs.roles.table import DATE, ID, LABEL, NUMBER, OUTCOME, PREDICTION, Role, read_columns
from testsize.inputs.values import Values
from testsize.support.arrays import Ints
from testsize.support.errors import InputError
from testsize.support.messages import Option
from testsize.support.wording import counted

Named = tuple[str, Any]  # a column as it was given, with the name that messages should use
Read = dict[str, list[Any]]  # by role, each column's `Values` or `Dates`


@dataclass(frozen=True)
class Columns:
    """The data as given. The rows to score come from a `partition` column, or were selected beforehand."""

    y: Named
    predictions: Mapping[str, Any]
    cluster: Named | None = None
    crossed: Named | None = None
    site: Named | None = None
    time: Named | None = None
    sample_weight: Named | None = None
    subgroups: Sequence[Named] = ()
    partition: Named | Selection | None = None
    part: Any = None
    period: str | None = None  # the length of the periods that `time` is monitored by
    follow_up: Named | None = None
    censoring_by: Named | None = None
    model: Named | None = None
    item: Named | None = None
    fold: Named | None = None
    repeat: Named | None = None
    refits: Sequence[Sequence[Any]] = ()  # further predictions of every model, which `OutOfFold` describes

    @classmethod
    def of(cls, y: Named, predictions: Mapping[str, Any], *, part: Any = None, **by_role: Any) -> "Columns":
        """From each role's values, or None. Messages call each column by its role."""
        named: dict[str, Any] = {role: (role, values) for role, values in by_role.items() if values is not None}
        return cls(y, predictions, part=part, **named)


def _as_given(column: Column) -> Values:
    cells, missing = np.asarray(column.cells), missing_in(column.cells)
    return Values(column.name, np.where(missing, None, cells) if missing.any() and cells.dtype.kind != "f" else cells)  # type: ignore[call-overload]


RAW = Role("raw", _as_given, ())  # for a user's own metric


def read_given(given: Columns, conventions: Conventions, *, raw: bool) -> tuple[Read, Selection]:
    """The selected rows of every column. Other rows are not read, so they may hold anything."""
    ids = {"cluster": given.cluster, "crossed": given.crossed, "site": given.site, "censoring_by": given.censoring_by}
    ids |= {"model": given.model, "item": given.item}
    ids |= {"fold": given.fold, "repeat": given.repeat}
    refits = enumerate(values for models in given.refits for values in models)
    predictions = {**given.predictions, **{f"refit {place}": values for place, values in refits}}
    groupings = [pair for pair in (*ids.values(), *given.subgroups) if pair]
    partition = None if isinstance(given.partition, Selection) else given.partition
    for name, values in (*groupings, *filter(None, [partition, given.follow_up])):
        if isinstance(values, str):
            what = "time" if name == "follow_up" else "id"
            raise InputError(
                Option(name), f" must hold each row's {what}, not the name {values!r}. Pass table[{values!r}]."
            )
    tables = {name: _class_columns(values, name) for name, values in predictions.items()}
    wanted: list[tuple[str, Role, Named | None]] = [("y", RAW if raw else OUTCOME, given.y)]
    for name, table in tables.items():
        own = [(f"{name} column {label!r}", column) for label, column in table] or [(name, predictions[name])]
        wanted += [(f"pred {name}", NUMBER if table else RAW if raw else PREDICTION, pair) for pair in own]
    wanted += [(key, ID, each) for key, pair in ids.items() if pair for each in id_columns(*pair)]
    wanted += [*(("by", LABEL, pair) for pair in given.subgroups), ("time", DATE, given.time)]
    wanted += [("weight", NUMBER, given.sample_weight), ("follow_up", NUMBER, given.follow_up)]

    check_aligned([*(pair for _, _, pair in wanted if pair), *filter(None, [partition])])
    present = [(key, role, Column.of(*pair, conventions)) for key, role, pair in wanted if pair]
    marks = [Column.of(own_name(*partition), partition[1], conventions)] if partition else []
    total = _common_length([*(column for _, _, column in present), *marks])
    selection = given.partition
    if not isinstance(selection, Selection):
        candidates = [read_partitions(column) for column in marks]
        folds = [column for key, _, column in present if key == "fold"]
        selection = (
            select_folded(folds[0], candidates, given.part) if folds else select_part(candidates, given.part, total)
        )
    found = read_columns((_selected(column, selection.rows), role) for _, role, column in present)

    read: Read = {key: [] for key in ("y", "pred", *ids, "by", "time", "weight")}
    for (key, _, _), values in zip(present, found, strict=True):
        read.setdefault(key, []).append(values)
    for name, table in tables.items():
        columns, headers = read.pop(f"pred {name}"), [label for label, _ in table]
        if table:
            unnamed = headers == list(range(len(table))) and not isinstance(predictions[name], Mapping)
            numbers = np.column_stack([each.numbers for each in columns])
            columns = [Values(name, numbers, classes=None if unnamed else headers)]
        read["pred"] += columns
    return read, selection


def _selected(column: Column, rows: Ints | None) -> Column:
    return column if rows is None else column.take(rows)


def own_name(name: str, values: Any) -> str:
    own = getattr(values, "name", None)
    return own if isinstance(own, str) and own else name


def _common_length(columns: Sequence[Column]) -> int:
    first, *others = columns
    for column in others:
        if len(column) != len(first):
            raise InputError(
                f"{first.name} has {counted(len(first), 'row')} but {column.name} has {len(column):,}. "
                "Give one value a row in each."
            )
    if len(first) == 0:
        raise InputError(f"{first.name} has no rows. Give at least two.")
    return len(first)


def _class_columns(values: Any, name: str) -> list[tuple[Any, Any]]:
    """Each class's column with its name or place, if the prediction has several."""
    if not isinstance(values, Mapping):
        return columns_in(values, name)
    if len(values) < 2:
        raise InputError(
            f"{name} must hold a column for each class. For one class against the rest, give its column as the "
            "prediction, and the class as ",
            Option("pos_label"),
            ".",
        )
    return list(values.items())


def id_columns(name: str, ids: Any) -> list[Named]:
    """One column, or several for a composite id such as `[site, patient]`."""
    if hasattr(ids, "columns"):
        return [(str(part), column) for part, column in as_table(ids).items()]
    if isinstance(ids, list | tuple) and ids and all(map(_is_column, ids)) and max(map(len, ids)) > 1:
        parts = list(ids)
    elif isinstance(ids, np.ndarray) and ids.ndim == 2:
        parts = list(ids.T)
    elif (
        isinstance(ids, list | tuple | pd.Series | pd.Index)
        and len(ids)
        and isinstance(ids.iloc[0] if isinstance(ids, pd.Series) else ids[0], tuple)
    ):
        rows = as_array(ids, name)
        if not all(isinstance(row, tuple) and len(row) == len(rows[0]) for row in rows):
            return [(name, ids)]
        parts = list(map(list, zip(*rows, strict=True)))
    else:
        return [(name, ids)]
    return [(own_name(f"{name}[{place}]", part), part) for place, part in enumerate(parts)]


def _is_column(part: Any) -> bool:
    return isinstance(part, list) or (hasattr(part, "__len__") and not isinstance(part, str | bytes | tuple))
