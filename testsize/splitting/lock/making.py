"""From a split to its manifest."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from testsize.inputs.columns import names_in
from testsize.splitting.columns.keys import complete
from testsize.splitting.lock.fingerprint import cell_texts, column_digest, digest, row_keys
from testsize.splitting.lock.manifest import Manifest
from testsize.support.errors import InputError
from testsize.support.messages import Option
from testsize.support.results import plain
from testsize.support.versions import versions_with
from testsize.support.wording import counted, quoted

if TYPE_CHECKING:
    from testsize.splitting.result import Split


def check_row_ids(table: pd.DataFrame, names: Sequence[str]) -> None:
    """Refuse an id that does not tell the rows apart."""
    ids = pd.concat([complete(table, name, "id") for name in dict.fromkeys(names)], axis=1)
    if (repeats := ids.duplicated()).any():
        example = " / ".join(map(str, ids[repeats].iloc[0]))
        raise InputError(
            Option("id"),
            f" must identify a row, but {quoted(names)} has {counted(repeats.sum(), 'repeat')}, such as {example!r}. "
            "Remove rows that are copies, or name more columns in ",
            Option("id"),
            ". A column that identifies a donor is ",
            Option("cluster"),
            ".",
        )


def make_manifest(split: Split, locked: pd.DataFrame) -> Manifest:
    """The manifest of a split, given the columns to lock: the id, then the cluster and the outcome."""
    id_names = names_in(split.rule["id"] if split.row_id is None else str(split.row_id.name))

    def ids_of(marks: pd.Series, mark: Any) -> list[Any]:
        members = locked[marks.eq(mark).to_numpy(dtype=bool, na_value=False)]
        ids = sorted(zip(*(cell_texts(members[name]) for name in id_names), strict=True), key=_shorter_first)
        return [each[0] if len(id_names) == 1 else list(each) for each in ids]

    held: list[str] = [part for part in ("test", "validation", "excluded") if part in split.parts]
    rows = {part: ids_of(split.partition, part) for part in held}
    batches = None
    if split.batch is not None:
        numbered = enumerate(split.batches, start=1)
        batches = [{"units": batch.units, "rows": ids_of(split.batch, number)} for number, batch in numbered]
    test = locked[split.test]
    keys = row_keys([cell_texts(test[name]) for name in id_names])
    columns = {str(name): column_digest(keys, test[name]) for name in test.columns if name not in id_names}
    return Manifest(
        claim=split.claim,
        statement=split.statement,
        rule=split.rule,
        rng=split.rng,
        parts={name: {k: v for k, v in plain(part).items() if v is not None} for name, part in split.parts.items()},
        plan=plain(split.plan),
        metrics=split.metrics,
        threshold=split.threshold,
        id=[str(name) for name in id_names],
        fingerprint={"rows": digest(sorted(keys)), "columns": columns},
        rows=rows,
        batches=batches,
        versions=versions_with("numpy", "scipy", "pandas", "pyarrow"),
    )


def _shorter_first(parts: tuple[str, ...]) -> list[tuple[int, str]]:
    return [(len(part), part) for part in parts]
