"""Several models' results as one long table."""

import re
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from testsize.inputs.columns import names_in
from testsize.inputs.roles.table import MODEL_FILE, ROLES
from testsize.inputs.tables.sources import Source
from testsize.support.errors import InputError
from testsize.support.files import identity, user_path

Sources = Sequence[Source] | Mapping[str, Source]
# lm-evaluation-harness writes one such file for each task, in a folder for each model.
_TASK_FILE = re.compile(r"samples_(.+)_\d{4}-\d\d-\d\dT[\d.-]+\.jsonl(\.gz)?")
_ENDING = re.compile(r"(\.(csv|tsv|txt|jsonl?|ndjson|parquet|xlsx?))?(\.gz)?$", re.IGNORECASE)


def read_several(sources: Sources, read: Callable[..., pd.DataFrame], options: Mapping[str, Any]) -> pd.DataFrame:
    """The files' rows, one file after another, with a column for the model and, where files name one, for the task."""
    files = list(sources.values() if isinstance(sources, Mapping) else sources)
    if not files:
        raise InputError("There is no file to read. Give at least one.")
    paths = list(map(_path, files))
    _refuse_repeats(files, paths)
    tasks = [found[1] if (found := _TASK_FILE.fullmatch(path.name)) else None for path in paths]
    added = {MODEL_FILE: list(map(str, sources)) if isinstance(sources, Mapping) else _model_names(paths, tasks)}
    if all(tasks):
        added["task"] = list(map(str, tasks))
    named = {role.name: [name for name in names_in(options.get(role.name)) if name not in added] for role in ROLES}
    tables = [read(file, **{**options, **named}) for file in files]
    for place, (table, path) in enumerate(zip(tables, paths, strict=True)):
        if MODEL_FILE in table.columns:
            raise InputError(
                f"{path.name!r} has a column {MODEL_FILE!r}, which is kept for the files' names. Rename it."
            )
        tables[place] = table.assign(**{name: values[place] for name, values in added.items()})
    stacked = pd.concat(tables, ignore_index=True)
    stacked.attrs = tables[0].attrs
    return stacked


def _path(file: Any) -> Path:
    return user_path(file).absolute() if isinstance(file, str | PathLike) else Path(str(getattr(file, "name", "")))


def _refuse_repeats(files: Sequence[Any], paths: Sequence[Path]) -> None:
    known = [
        identity(path) if isinstance(file, str | PathLike) else id(file)
        for file, path in zip(files, paths, strict=True)
    ]
    for place, (path, each) in enumerate(zip(paths, known, strict=True)):
        if each is not None and each in known[:place]:
            raise InputError(f"The file {path.name!r} is given twice. Give each model's file once.")


def _model_names(paths: Sequence[Path], tasks: Sequence[str | None]) -> list[str]:
    """By the file's name; or by its folder, where that name is the task's or is shared; or by both."""
    stems = [_ENDING.sub("", path.name, count=1) for path in paths]
    folders = [path.parent.name for path in paths]
    both = ["/".join(filter(None, pair)) for pair in zip(folders, stems, strict=True)]
    for names in ([folders] if all(tasks) else []) + [stems, folders, both]:
        if all(names) and len(set(zip(names, tasks, strict=True))) == len(paths):
            return names
    raise InputError(
        "The files' names and folders do not tell the models apart. Rename the files, or in Python give a dict of "
        "them, by model."
    )
