"""The access log: one line for each look at a locked test set, in a file or in memory."""

import json
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from io import BytesIO
from os import PathLike
from pathlib import Path
from threading import Lock
from typing import Any

from filelock import FileLock, Timeout

from testsize.support.errors import InputError
from testsize.support.files import WAIT_SECONDS, Output, user_path, write

Entry = dict[str, Any]
ENTRY_KEYS = {"look", "rows", "manifest", "outcome", "predictions", "threshold"}
STAGE = {"number": int, "stop": bool, "batches": list}
MAPPINGS = ("predictions", "analysis", "columns", "own_metrics")


def log_name(manifest: str) -> str:
    """The log lies beside the manifest: `split.json` has `split.log.jsonl`."""
    return f"{manifest.removesuffix('.json')}.log.jsonl"


def log_path(manifest: str | PathLike[str]) -> Path:
    file = user_path(manifest).resolve()
    return file.with_name(log_name(file.name))


@dataclass(frozen=True)
class FileLog:
    path: Path

    @property
    def name(self) -> str:
        return str(self.path)

    def read(self) -> bytes:
        return self.path.read_bytes() if self.path.exists() else b""

    def replace(self, content: bytes) -> None:
        """In one step, since a plain append that is cut short would leave half a line."""
        write(Output(self.path, content, "is not a log.", lambda _: True))  # each of its entries was read, and is kept

    @contextmanager
    def held(self) -> Iterator[None]:
        """The lock orders concurrent runs, and the system frees it when a process dies."""
        try:
            with FileLock(f"{self.path}.lock", timeout=WAIT_SECONDS):
                yield
        except Timeout:
            raise InputError(
                f"Another run has held {self.name!r} for {WAIT_SECONDS} s. Try again when it ends."
            ) from None
        except OSError as error:
            raise InputError(
                f"This look cannot be recorded in {self.name!r}: {error.strerror}. The manifest's folder must be "
                "writable."
            ) from None


@dataclass(frozen=True)
class MemoryLog:
    buffer: BytesIO
    name: str
    _lock: Lock = field(default_factory=Lock)

    def read(self) -> bytes:
        return self.buffer.getvalue()

    def replace(self, content: bytes) -> None:
        self.buffer.seek(0)
        self.buffer.write(content)
        self.buffer.truncate()

    def held(self) -> AbstractContextManager[object]:
        return self._lock


Log = FileLog | MemoryLog


def read_looks(log: Log, rows: str) -> list[Entry]:
    """The looks so far at the test set with this fingerprint. A log is replaced in one step, so this needs no lock."""
    return [entry for _, entry in _entries(log) if entry["rows"] == rows]


def _entries(log: Log) -> list[tuple[bytes, Entry]]:
    lines = [line for line in log.read().splitlines() if line.strip()]
    return [(line, _parsed(line, number, log)) for number, line in enumerate(lines, start=1)]


def append_look(log: Log, entry: Entry) -> tuple[list[Entry], int]:
    """Add an entry. Returns the looks at this test set, its own the last, and the number of looks at others."""
    with log.held():
        entries = _entries(log)
        lines, looks = [line for line, _ in entries], [each for _, each in entries if each["rows"] == entry["rows"]]
        entry = {"look": len(looks) + 1, "time": datetime.now(UTC).isoformat(timespec="seconds"), **entry}
        log.replace(b"\n".join([*lines, json.dumps(entry).encode(), b""]))
    return [*looks, entry], len(entries) - len(looks)


def _has_whole_stage(entry: Entry) -> bool:
    stage = entry.get("stage")
    return "stage" not in entry or (
        isinstance(stage, dict) and all(isinstance(stage.get(key), kind) for key, kind in STAGE.items())
    )


def _parsed(line: bytes, number: int, log: Log) -> Entry:
    try:
        entry = json.loads(line)
    except ValueError:
        entry = None
    whole = isinstance(entry, dict) and entry.keys() >= ENTRY_KEYS
    if whole and all(isinstance(entry.get(key, {}), dict) for key in MAPPINGS) and _has_whole_stage(entry):
        return dict(entry)
    raise InputError(
        f"Entry {number} of the access log {log.name!r} is damaged, so the looks cannot be counted. Restore the log "
        "from a backup or from version control."
    )
