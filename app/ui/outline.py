"""What the inputs need to know of a table, which is itself read again once its columns have their roles."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

import testsize as ts
from testsize.display.document import Table
from testsize.inputs.tables import find_partitions, paths_in
from testsize.support.wording import counted
from ui.uploads import Upload

PREVIEW_ROWS, PREVIEW_COLUMNS = 5, 30


@dataclass(frozen=True)
class Outline:
    key: str  # the same for tables that have the same columns
    columns: list[str]
    numeric: list[str]
    likely: Mapping[str, list[str]]
    partitions: Mapping[str, str | None]  # each column that marks training and test rows, and its test set's label
    preview: Table

    def first(self, role: str) -> list[str]:
        """The suggested column, or none."""
        return self.likely.get(role, [])[:1]


def as_written(cell: Any) -> str:
    """A column of whole numbers is read as fractions if it has gaps."""
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def outline_of(upload: Upload, options: Mapping[str, Any]) -> Outline:
    table = ts.read_table(upload.file(), **options)
    head = table.head(PREVIEW_ROWS)
    kinds = {str(name): dtype.kind for name, dtype in head.dtypes.items()}
    nested = [path for name, kind in kinds.items() if kind == "O" for path in paths_in(head[name], name)]
    cells = head.iloc[:, :PREVIEW_COLUMNS].astype(object)
    cells = cells.where(cells.notna(), "").map(lambda cell: as_written(cell).removesuffix(" 00:00:00")[:40])
    caption = f"The first rows of {upload.name}: {counted(len(table), 'row')}, {counted(table.shape[1], 'column')}."
    return Outline(
        key=sha256(json.dumps(sorted(table.columns)).encode()).hexdigest()[:12],
        columns=list(dict.fromkeys([*table.columns, *nested])),
        numeric=[name for name, kind in kinds.items() if kind in "iuf"],
        likely=ts.suggest_columns(table),
        partitions={each.name: each.test_label for each in find_partitions(table) if each.needs_choice},
        preview=Table(list(cells.columns), cells.to_numpy().tolist(), caption, text_columns=0),
    )
