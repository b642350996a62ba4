"""What `evaluate` checks and locks in a table with a row for each model, item and sample."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from testsize.evaluation.gates.requirements import Requirement
from testsize.inputs.columns import column_of, names_in, spelled_out
from testsize.inputs.roles.partitions import Selection
from testsize.inputs.roles.table import MODEL_FILE, TELLTALES, named_roles
from testsize.intervals.study import LongTable
from testsize.support.errors import InputError
from testsize.support.messages import Message, Option
from testsize.support.wording import quoted


def model_columns(table: pd.DataFrame, model: Any, item: Any) -> list[str]:
    """The columns that name the model. A table that was read from several files has one of its own."""
    named = names_in(model) or [MODEL_FILE] * (MODEL_FILE in table.columns)
    if named and not names_in(item):
        raise InputError(
            "Models are compared on the same items, so name the column of their ids as ",
            Option("item"),
            ". For one column a model, leave out ",
            Option("model"),
            ", and list those columns as ",
            Option("y"),
            " or ",
            Option("pred"),
            ".",
        )
    if twice := set(named) & set(names_in(item)):
        raise InputError(
            f"{quoted(twice)} is named as both ",
            Option("model"),
            " and ",
            Option("item"),
            ". Give each its own column.",
        )
    return named


def unnamed_baseline(last: str | None, requirements: Sequence[Requirement], noninferiority: object) -> str | None:
    """The order of a long table's rows must decide no test, and excuse no model from a gate."""
    if last is not None and (noninferiority is not None or any(each.difference for each in requirements)):
        raise InputError("Name the model that the others are tested against, as in ", Option("baseline", last), ".")
    return None if requirements else last


def check_samples(table: pd.DataFrame, selection: Selection, columns: Mapping[str, Any], long: LongTable) -> None:
    """Refuse repeated rows that are no samples of one item, but other tasks' items or other ways to score it."""
    if long.most_samples == 1:
        return
    table, model, item = selection.of(table), columns["model"], columns["item"]
    keys = [pd.Series(column_of(table, name, "item").array) for name in (*model, *item)]
    for name in (name for name in TELLTALES if name in table.columns and name not in (*model, *item)):
        column = pd.Series(spelled_out(column_of(table, name, "item")).array)
        if (column.groupby(keys, observed=True).nunique() > 1).any():
            first = column.dropna().iloc[0]
            way_out = {
                "model": Message("Use ", Option("model", [*model, name]))
                if model
                else Message("Use ", Option("model", name)),
                "filter": Message("Choose one, as in ", Option("partition", name), " with ", Option("part", first)),
            }.get(name, Message("If the ids restart, use ", Option("item", [name, *item])))
            raise InputError(
                f"Rows with the same {' and '.join(map(repr, (*model, *item)))} differ in {name!r} "
                f"({quoted(column.dropna().unique(), most=3)}), so they are no samples of one item. ",
                way_out,
                ".",
            )


def one_row_an_item(table: pd.DataFrame, keywords: Mapping[str, Any]) -> pd.DataFrame:
    """The table as a manifest knows it. A column that differs by model or sample holds all of an item's values."""
    from testsize.splitting.lock.fingerprint import cell_texts, standardised

    def texts(name: str) -> pd.Series:
        return pd.Series(standardised(cell_texts(column_of(table, name, "An option"))))

    model = names_in(keywords["model"])
    items = pd.MultiIndex.from_arrays([texts(name) for name in names_in(keywords["item"])]).factorize()[0]
    models = sum((texts(name) + "=" for name in model), pd.Series("", range(len(table))))
    once = table[~pd.Series(items).duplicated().to_numpy()].copy()
    for name in named_roles(keywords):
        if (values := texts(name)).groupby(items).nunique().max() > 1 or name in model:
            once[name] = (models + values).groupby(items).agg(lambda own: " ".join(sorted(own))).to_numpy()
    return once
