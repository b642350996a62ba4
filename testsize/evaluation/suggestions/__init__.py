"""Guesses at which column is which. They are only ever offered to the user, who may well accept them unread.

So a role gets no guess where there is doubt.
"""

from typing import Any

from testsize.evaluation.suggestions import design, results
from testsize.evaluation.suggestions.profiles import Profile
from testsize.inputs.columns import as_table
from testsize.inputs.roles.folds import find_folds
from testsize.inputs.roles.partitions import find_partitions

ALWAYS = ("y", "pred", "cluster", "site", "by")
MOST_ROWS = 200_000  # a guess needs no more


def suggest_columns(table: Any) -> dict[str, list[str]]:
    """Likely columns for each role, by their names and by how their values repeat and nest.

    The cluster is a person, a family or a source such as a passage, and never a scan, a visit or a site.

    Parameters
    ----------
    table
        A pandas or polars table, or a dict of columns.

    Returns
    -------
    dict
        For each role, a list of column names, best first. `y`, `pred`, `cluster`, `site` and `by` are always there,
        with an empty list where there is doubt. `id`, `time`, `follow_up`, `model`, `item`, `partition`, `fold` and
        `repeat` are there only if found. So are `scores`, which repeats `y` where each row holds its own score, and
        `class_pred`, which holds each class's column of probabilities, in the sorted order of the outcome's labels.

    Examples
    --------
    >>> import testsize as ts
    >>> {role: names[0] for role, names in ts.suggest_columns(ts.example()).items()}
    {'y': 'y', 'pred': 'p', 'cluster': 'donor', 'site': 'hospital', 'by': 'sex', 'id': 'aliquot', 'time': 'date'}
    """
    table = as_table(table)
    table = table.loc[:, ~table.columns.duplicated()]
    marks = {"partition": [each.name for each in find_partitions(table)], **find_folds(table.head(MOST_ROWS))}
    marked = {name for names in marks.values() for name in names}
    columns = [Profile(name, cells) for name, cells in table.head(MOST_ROWS).items() if name not in marked]

    found = design.long_layout(columns)
    columns = [each for each in columns if each not in found.get("model", ())]
    found |= results.outcome_and_predictions(columns, is_long=bool(found))
    others = [each for each in columns if each not in [*found["y"], *found["pred"][:1]]]
    found |= design.structure(others)
    found["id"] = [each for each in found["id"] if table[each.name].is_unique]  # in the rows left unread too
    names = {role: [each.name for each in profiles] for role, profiles in found.items()} | marks
    return {role: names[role] for role in ALWAYS} | {role: each for role, each in names.items() if each}
