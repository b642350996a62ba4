"""The manifest: which rows are the test set, and what was to be measured on them."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from io import BytesIO
from os import PathLike
from typing import Any, BinaryIO

import pandas as pd

from testsize.inputs.cells import Conventions
from testsize.inputs.columns import as_table, column_of, names_in
from testsize.inputs.roles.table import roles_of
from testsize.splitting.columns.reading import read_named
from testsize.splitting.lock.fingerprint import cell_texts, column_digest, digest, row_keys, standard
from testsize.splitting.lock.log import Entry, FileLog, Log, MemoryLog, log_name, log_path, read_looks
from testsize.support.errors import InputError
from testsize.support.files import MANIFEST_FORMAT, Output, user_path, write
from testsize.support.messages import Option
from testsize.support.wording import counted, quoted

VERSION = 1
# What a manifest holds after its format and version, in order.
CONTENTS: dict[str, Any] = {
    "claim": str,
    "statement": str,
    "rule": dict,
    "rng": int | None,
    "parts": dict,
    "plan": dict | None,
    "metrics": list,
    "threshold": int | float | None,
    "id": list,
    "fingerprint": dict,
    "rows": dict,
}
OPTIONAL = ("versions", "batches")


@dataclass(frozen=True)
class Manifest:
    """The lock on a test set. The manual's page on saved formats describes its file, key by key.

    Attributes
    ----------
    claim, statement, rule, rng, parts, plan, metrics, threshold
        As in the `Split` that it locks.
    id, rows
        The columns that identify a row, and the ids of the rows that are not for training, by partition.
    fingerprint
        Digests of the test rows' ids, outcomes and clusters.
    batches
        For a plan with looks, each batch's number of units and its ids.
    versions
        The versions of testsize and its libraries that made the split.
    log
        Where its looks are recorded. It is None until the manifest has been opened.

    Examples
    --------
    >>> import testsize as ts
    >>> manifest = ts.split(ts.example(), cluster="donor", y="y", id="aliquot", manifest=True, rng=0).manifest
    >>> manifest.columns, len(manifest.rows["test"])
    (['aliquot', 'donor', 'y'], 240)
    """

    claim: str
    statement: str
    rule: dict[str, Any]
    rng: int | None
    parts: dict[str, Any]
    plan: dict[str, Any] | None
    metrics: list[str]
    threshold: float | None
    id: list[str]
    fingerprint: dict[str, Any]
    rows: dict[str, list[Any]] = field(repr=False)
    log: Log | None = field(default=None, compare=False)
    batches: list[dict[str, Any]] | None = field(default=None, repr=False)
    versions: dict[str, str] | None = field(default=None, compare=False)

    @property
    def columns(self) -> list[str]:
        """The columns that `check_rows` reads."""
        return [*self.id, *self.fingerprint["columns"]]

    @property
    def looks(self) -> list[Entry]:
        """The log's entries for this test set."""
        return read_looks(self.log, self.fingerprint["rows"]) if self.log else []

    @property
    def _has_added_id(self) -> bool:
        return "id" not in self.rule

    def roles_with(self, keywords: Mapping[str, Any]) -> dict[str, Any]:
        """Keywords for `read_table`: the columns that these keywords of `evaluate` name, and those that are locked."""
        ids, added = ([], self.id) if self._has_added_id else (self.id, [])
        roles = roles_of({**keywords, "id": ids, "covariates": list(self.fingerprint["columns"])})
        return roles | ({"if_present": [*roles.get("if_present", ()), *added]} if added else {})

    def to_dict(self) -> dict[str, Any]:
        names = [*CONTENTS, *(name for name in OPTIONAL if getattr(self, name) is not None)]
        return {"format": MANIFEST_FORMAT, "version": VERSION, **{name: getattr(self, name) for name in names}}

    @property
    def digest(self) -> str:
        """By which the log tells that the manifest has changed. The versions that wrote it are no part of the lock."""
        return digest(replace(self, versions=None).to_dict())

    def to_json(self) -> str:
        """The manifest's file, as text. Each partition's ids share one line, at the end."""
        head = {name: value for name, value in self.to_dict().items() if name not in ("rows", "batches")}
        lines = [f'    "{part}": {json.dumps(ids, ensure_ascii=False)}' for part, ids in self.rows.items()]
        opening = json.dumps(head, indent=2, ensure_ascii=False).removesuffix("\n}")
        if self.batches is not None:
            batches = ",\n".join(f"    {json.dumps(batch, ensure_ascii=False)}" for batch in self.batches)
            opening += f',\n  "batches": [\n{batches}\n  ]'
        return opening + ',\n  "rows": {\n' + ",\n".join(lines) + "\n  }\n}\n"

    def output(self, path: str | PathLike[str]) -> Output:
        """The manifest's file. It replaces nothing but itself, since another lock would be lost."""
        content = self.to_json().encode()
        with suppress(InputError):
            if user_path(path).is_file() and open_manifest(path)._meaning == self._meaning:
                content = user_path(path).read_bytes()  # its log would take any other wording for a change
        refusal = (
            "is not this split's manifest. Replacing it would unlock a test set. Choose another name, or delete the "
            "file if that split was never used."
        )
        return Output(path, content, refusal, lambda file: not file.read_bytes().strip())

    @property
    def _meaning(self) -> dict[str, Any]:
        """What was asked for and drawn, apart from how it was typed and from what other versions may put otherwise.

        The command line gives options as lists and text. A plan counts by its arguments, since its forecasts and
        its prose depend on the versions.
        """
        rule = {
            option: [standard(str(each)) for each in names_in(value)]
            for option, value in self.rule.items()
            if option != "claim"
        }
        plan = self.plan and (self.plan.get("arguments") or self.plan)
        return replace(self, rule=rule, plan=plan, statement="", versions=None).to_dict()

    def save(self, path: str | PathLike[str]) -> None:
        """Write the manifest, unless the path holds a different one."""
        write(self.output(path))

    def check_rows(self, table: Any) -> None:
        """Refuse a table that is not exactly the test rows, in any order, with their outcomes and clusters."""
        self.checked_keys(as_table(table))

    def id_columns(self, table: pd.DataFrame) -> list[pd.Series]:
        if self._lacks_added_id(table):
            return [pd.Series(table.index.to_flat_index(), table.index)]  # from which that column was made
        return [_locked_column(table, name) for name in self.id]

    def _lacks_added_id(self, table: pd.DataFrame) -> bool:
        return self._has_added_id and self.id[0] not in [*table.columns, *table.index.names]

    def checked_keys(self, table: pd.DataFrame) -> list[tuple[str, ...]]:
        """Each row's id in standard spelling, once the rows have passed the check."""
        texts = [cell_texts(column) for column in self.id_columns(table)]
        keys = row_keys(texts)
        if Counter(keys) != Counter(self.test_keys):
            if self._lacks_added_id(table):
                raise InputError(
                    f"The manifest knows the test rows by {self.id[0]!r}, a column that the split added, and this "
                    "table lacks it. Keep that column beside the predictions."
                )
            raise InputError(self._mismatch(keys, texts))
        changed = [
            name
            for name, locked in self.fingerprint["columns"].items()
            if not any(column_digest(keys, column) == locked for column in self._readings(table, name))
        ]
        if changed:
            raise InputError(
                f"These are the locked test rows, but their values of {quoted(changed)} have changed since the split. "
                "Restore them, with their original coding. If they were corrected on purpose, evaluate without the "
                "manifest and report the correction."
            )
        return keys

    def _readings(self, table: pd.DataFrame, name: str) -> Iterator[pd.Series]:
        """A locked column's cells, and then their values as `split` reads them. A manifest may hold either."""
        yield (column := _locked_column(table, name))
        role = next((each for each in ("cluster", "follow_up") if name in map(str, names_in(self.rule.get(each)))), "y")
        with suppress(InputError):
            yield read_named(column.to_frame(name), {role: name}, Conventions.among(self.rule))[name]

    @cached_property
    def test_keys(self) -> list[tuple[str, ...]]:
        return row_keys(self._test_texts)

    @cached_property
    def batch_of(self) -> dict[tuple[str, ...], int]:
        """Each test row's batch, from 1."""
        batches = enumerate(self.batches or (), start=1)
        return {key: number for number, batch in batches for key in row_keys(self._texts(batch["rows"]))}

    @property
    def _test_texts(self) -> Sequence[Sequence[str]]:
        return self._texts(self.rows["test"])

    def _texts(self, ids: list[Any]) -> Sequence[Sequence[str]]:
        return [ids] if len(self.id) == 1 else list(zip(*ids, strict=True))

    def _mismatch(self, keys: list[tuple[str, ...]], texts: Sequence[Sequence[str]]) -> str:
        given, locked = Counter(keys), Counter(self.test_keys)
        written = dict(zip(self.test_keys, zip(*self._test_texts, strict=True), strict=True))
        written |= zip(keys, zip(*texts, strict=True), strict=True)
        faults = {
            "missing": list(locked - given),
            "not in the test set": [key for key in given if key not in locked],
            "repeated": [key for key in given - locked if key in locked],
        }
        found = "; ".join(
            f"{counted(len(ids), 'row')} {fault} ({quoted((' / '.join(written[key]) for key in ids), most=3)})"
            for fault, ids in faults.items()
            if ids
        )
        return (
            f"The manifest locks {counted(len(self.test_keys), 'test row')} by {quoted(self.id)}, and this table is "
            f"not those rows: {found}. Give each row whose partition is 'test' once, and no others."
        )


def _locked_column(table: pd.DataFrame, name: str) -> pd.Series:
    # JSON holds every name as text, while a table's may be numbers.
    return column_of(table, next((own for own in table.columns if str(own) == name), name), "The manifest")


def open_manifest(source: str | PathLike[str] | BinaryIO | Manifest, *, log: BytesIO | None = None) -> Manifest:
    """Read a manifest that `split` wrote, to give to `evaluate`.

    Parameters
    ----------
    source
        A path, beside which the access log is kept; or a binary file, such as an upload.
    log
        A buffer that holds the access log so far, and is empty if there has been no look. Looks are then added to it,
        and nothing is written to disk, so it is for you to keep. A `source` that is no path needs it.

    Examples
    --------
    >>> import io
    >>> import testsize as ts
    >>> table, log = ts.example(), io.BytesIO()
    >>> parts = ts.split(table, cluster="donor", y="y", manifest=True, rng=0)
    >>> lock = ts.open_manifest(io.BytesIO(parts.manifest.to_json().encode()), log=log)
    >>> ts.evaluate(table[parts.test], y="y", pred="p", cluster="donor", manifest=lock).look.number
    1
    >>> len(log.getvalue().splitlines())
    1
    """
    if isinstance(source, Manifest) and source.log and log is None:
        return source
    if isinstance(source, str | PathLike):
        name = str(source)
        try:
            text = user_path(source).read_bytes()
        except FileNotFoundError:
            raise InputError(f"There is no manifest at {name!r}. Give the file that the split wrote.") from None
        kept: Log = FileLog(log_path(source)) if log is None else MemoryLog(log, log_name(name))
    elif log is None or not hasattr(source, "read"):
        raise InputError(
            Option("manifest"),
            " must be the path of a file, beside which the access log is kept. Save it first; or read it with "
            "open_manifest, and a log in memory.",
        )
    else:
        name, text = str(getattr(source, "name", "manifest.json")), source.read()
        kept = MemoryLog(log, log_name(name))
    return replace(_parsed(text, repr(name)), log=kept)


def _parsed(text: bytes, name: str) -> Manifest:
    try:
        content = json.loads(text)
    except ValueError as error:
        raise InputError(
            f"{name} is not a manifest, or is damaged: {error}. Use the file that the split wrote."
        ) from None
    if not isinstance(content, dict) or content.get("format") != MANIFEST_FORMAT:
        raise InputError(
            f"{name} is not a testsize manifest. Use the file that a split wrote as ", Option("manifest"), "."
        )
    if content.get("version") != VERSION:
        raise InputError(
            f"{name} is a version {content.get('version')} manifest, and this testsize reads version {VERSION}. "
            "Upgrade testsize."
        )
    damaged = [key for key, kind in CONTENTS.items() if key not in content or not isinstance(content[key], kind)]
    if not damaged:
        manifest = Manifest(**{key: content[key] for key in (*CONTENTS, *OPTIONAL) if key in content})
        damaged = _damaged_batches(manifest) if _is_consistent(manifest) else ["rows", "fingerprint"]
        if not damaged:
            return manifest
    raise InputError(f"{name} has been edited or damaged, in {quoted(damaged, last='or')}. Restore the original file.")


def _damaged_batches(manifest: Manifest) -> list[str]:
    """A plan with looks has one batch for each, and together they are the test rows."""
    batches, looks = manifest.batches, (manifest.plan or {}).get("looks")
    if batches is None and not looks:
        return []
    with suppress(KeyError, TypeError, ValueError, AttributeError):
        sized = all(isinstance(each["units"], int) and 0 < each["units"] <= len(each["rows"]) for each in batches or ())
        if sized and len(batches or ()) == len(looks or ()) and manifest.batch_of.keys() == set(manifest.test_keys):
            return []
    return ["batches"]


def _is_consistent(manifest: Manifest) -> bool:
    try:
        listed_rows = digest(sorted(manifest.test_keys))
        return listed_rows == manifest.fingerprint["rows"] and isinstance(manifest.fingerprint["columns"], dict)
    except (KeyError, TypeError, ValueError, AttributeError):
        return False
