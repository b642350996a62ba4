"""A long table, with a row for each model, item and sample, as one column for each model."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from testsize.inputs.groups import Groups, as_groups, numbered
from testsize.inputs.outcomes import Sample
from testsize.inputs.outcomes.reading import Reading
from testsize.inputs.values import Values
from testsize.intervals.preparation.given import Read
from testsize.intervals.study import LongTable
from testsize.support.arrays import Floats, Ints
from testsize.support.errors import InputError
from testsize.support.messages import Option
from testsize.support.wording import counted, listed, quoted

MOST_MODELS = 500


@dataclass(frozen=True)
class Widened:
    read: Read
    record: LongTable
    dropped: int  # rows of items that some model lacks
    scores: list[Sample]  # each model's, where it has scores and no predictions


@dataclass(frozen=True)
class _Grid:
    """Where each row stands among the models and the items."""

    models: Groups
    items: Groups
    item_name: str

    @classmethod
    def of(cls, read: Read) -> "_Grid":
        items = as_groups([part.groups for part in read["item"]])
        models = Groups(np.zeros(len(items.codes), dtype=np.int64), [""])
        if read["model"]:
            given = as_groups([part.groups for part in read["model"]])
            if len(given) > MOST_MODELS:
                raise InputError(
                    f"{read['model'][0].name} has {len(given):,} distinct values, and the limit is {MOST_MODELS} "
                    "models. Name the column of the models' names as ",
                    Option("model"),
                    ", or keep fewer.",
                )
            models = given.take(np.arange(len(given.codes)))  # in the order in which they first appear
        return cls(models, items, " + ".join(part.name for part in read["item"]))

    @property
    def cells(self) -> Ints:
        return self.models.codes * len(self.items) + self.items.codes

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.models), len(self.items)

    def totals(self, values: Any = None) -> Any:
        return np.bincount(self.cells, values, len(self.models) * len(self.items)).reshape(self.shape)


def widened(
    read: Read, possible: Collection[type[Sample]], reading: Reading, nan_policy: str, warnings: list[str]
) -> Widened:
    """Every column but the scores or predictions belongs to the item, and is kept once."""
    grid, given_rows = _Grid.of(read), len(read["y"][0])
    if (complete := _complete_items(grid, nan_policy, warnings)) is not None:
        read = {role: [each.take(complete) for each in columns] for role, columns in read.items()}
        grid = _Grid.of(read)
    counts, kind, rows = grid.totals(), next(iter(possible)), len(read["y"][0])
    first = grid.items.one_row_each()
    for role, columns in read.items():
        if role not in ("model", "item", "pred") and (role != "y" or kind.has_outcome):
            for column in columns:
                _check_belongs_to_item(column, grid, first)
    names = tuple(map(grid.models.label, range(len(grid.models)))) if read["model"] else ()
    record = LongTable(names, rows, len(grid.items), int(counts.min()), int(counts.max()))
    if record.most_samples > 1:
        reading.notes.append(str(record))

    scores: list[Sample] = []
    if kind.has_outcome:
        wide = _side_by_side(read, grid, counts, names)
    else:

        def means(values: Floats) -> Floats:
            return np.asarray(grid.totals(values) / counts)

        wide = {role: [each.take(first) for each in columns] for role, columns in read.items()}
        for long in kind.read(read["y"][0], read["pred"], reading):
            every = long.averaged(means, first)
            preds = [None] * len(every.y) if every.pred is None else every.pred
            scores += [replace(every, y=y, pred=pred) for y, pred in zip(every.y, preds, strict=True)]
    return Widened(wide, record, given_rows - rows, scores)


def refuse_lost_models(given: Sequence[Values], usable: Sequence[Values]) -> None:
    """Dropping incomplete rows must not take a whole model off the leaderboard."""
    for before, after in zip(given, usable, strict=True):
        if len(after) < len(before) and (lost := sorted(set(before.distinct) - set(after.distinct))):
            raise InputError(f"No row of {quoted(lost)} in {before.name} can be scored. Fill them in, or remove them.")


def _complete_items(grid: _Grid, nan_policy: str, warnings: list[str]) -> Any:
    """Which rows are of items that every model has; or None if all are."""
    (models, items), held = grid.shape, numbered(grid.cells).labels
    if len(held) == models * items:
        return None
    lacking, shared = items - np.bincount(held // items), np.bincount(held % items) == models
    worst = np.argsort(-lacking, kind="stable")[: np.count_nonzero(lacking)]
    found = (
        f"Of the {counted(items, 'item')} in {grid.item_name}, "
        + listed(f"{grid.models.label(model)!r} lacks {lacking[model]:,}" for model in worst)
        + f"; {grid.items.label(int(shared.argmin()))!r} is one"
    )
    if not shared.any():
        raise InputError(
            f"{found}. No item has every model, so check that ", Option("item"), " names the same ids for all of them."
        )
    kept = f"the {counted(shared.sum(), 'item')} that every model has"
    if nan_policy == "raise":
        raise InputError(
            f"{found}. Models are compared on the same items: add those rows, scoring a failed answer as wrong, or "
            f"keep only {kept} with ",
            Option("nan_policy", "omit"),
            ".",
        )
    warnings.append(f"{found}. All results are for {kept}, which flatters a model that left out hard ones.")
    return shared[grid.items.codes]


def _check_belongs_to_item(column: Any, grid: _Grid, first: Ints) -> None:
    if isinstance(column, Values):
        values = np.asarray(column.numbers if column.labels is None else column.labels.codes)
    else:
        values = pd.factorize(column.first)[0]
    differs = (values != values[first][grid.items.codes]).reshape(len(values), -1).any(axis=1)
    if differs.any():
        mixed = np.unique(grid.items.codes[differs])
        raise InputError(
            f"{column.name} must be the same in all of an item's rows, but differs within "
            f"{counted(len(mixed), 'item')}, such as {grid.items.label(mixed[0])!r}. If the ids in {grid.item_name} "
            "restart in each task or group, name both columns as ",
            Option("item"),
            ". Otherwise correct those rows.",
        )


def _side_by_side(read: Read, grid: _Grid, counts: Ints, names: tuple[str, ...]) -> Read:
    """Averaged predictions would be another model's, so each sample keeps a row, and an item's rows are a cluster."""
    slots = counts.max(axis=0)
    if (uneven := (slots % counts).any(axis=0)).any():
        odd = int(uneven.argmax())
        raise InputError(
            f"The models have different numbers of samples for {counted(uneven.sum(), 'item')}: "
            f"{grid.items.label(odd)!r} has {listed(np.unique(counts[:, odd]))}. Give each model the same number, or "
            "score each row and name those scores as ",
            Option("y"),
            ", with no ",
            Option("pred"),
            ".",
        )
    item = np.repeat(np.arange(len(slots)), slots)
    slot = np.arange(len(item)) - (slots.cumsum() - slots)[item]
    starts = counts.cumsum().reshape(grid.shape) - counts
    rows = np.argsort(grid.cells, kind="stable")[starts[:, item] + slot % counts[:, item]]
    wide = {role: [each.take(rows[0]) for each in columns] for role, columns in read.items()}
    if names:
        pred = read["pred"][0]
        wide["pred"] = [
            replace(pred.take(own), name=f"{pred.name} of {name!r}") for name, own in zip(names, rows, strict=True)
        ]
    if slots.max() > 1:
        wide["cluster"] = wide["cluster"] or [Values(grid.item_name, labels=Groups(item, grid.items.labels))]
    if slots.max() > slots.min():
        wide["weight"] = [Values("weight", (wide["weight"][0].floats() if wide["weight"] else 1.0) / slots[item])]
    return wide
