"""The access log's file: one line for each look at a locked test set."""

import json
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from testsize.support.errors import InputError
from testsize.support.files import Output, user_path, write

WAIT_SECONDS = 60
Entry = dict[str, Any]
ENTRY_KEYS = {"look", "rows", "manifest", "outcome", "predictions", "threshold"}
STAGE = {"number": int, "stop": bool, "batches": list}
MAPPINGS = ("predictions", "analysis", "columns", "own_metrics")


def log_path(manifest: str | PathLike[str]) -> Path:
    """The log lies beside the manifest: `split.json` has `split.log.jsonl`."""
    file = user_path(manifest).resolve()
    return file.with_name(f"{file.name.removesuffix('.json')}.log.jsonl")


def read_looks(log: Path, rows: str) -> list[Entry]:
    """The looks so far at the test set with this fingerprint. A log is replaced in one step, so this needs no lock."""
    return [entry for _, entry in _entries(log) if entry["rows"] == rows]


def _entries(log: Path) -> list[tuple[bytes, Entry]]:
    lines = [line for line in log.read_bytes().splitlines() if line.strip()] if log.exists() else []
    return [(line, _parsed(line, number, log)) for number, line in enumerate(lines, start=1)]


def append_look(log: Path, entry: Entry) -> tuple[list[Entry], int]:
    """Add an entry. Returns the looks at this test set, its own the last, and the number of looks at others.

    The lock orders concurrent runs, and the system frees it when a process dies. The log is replaced in one step,
    since a plain append that is cut short would leave half a line.
    """
    try:
        with FileLock(log.with_name(f"{log.name}.lock"), timeout=WAIT_SECONDS):
            entries = _entries(log)
            lines, looks = [line for line, _ in entries], [each for _, each in entries if each["rows"] == entry["rows"]]
            entry = {"look": len(looks) + 1, "time": datetime.now(UTC).isoformat(timespec="seconds"), **entry}
            content = b"\n".join([*lines, json.dumps(entry).encode(), b""])
            write(Output(log, content, "is not a log.", lambda _: True))  # each of its entries was read, and is kept
    except Timeout:
        raise InputError(f"Another run has held {str(log)!r} for {WAIT_SECONDS} s. Try again when it ends.") from None
    except OSError as error:
        raise InputError(
            f"This look cannot be recorded in {str(log)!r}: {error.strerror}. The manifest's folder must be writable."
        ) from None
    return [*looks, entry], len(entries) - len(looks)


def _has_whole_stage(entry: Entry) -> bool:
    stage = entry.get("stage")
    return "stage" not in entry or (
        isinstance(stage, dict) and all(isinstance(stage.get(key), kind) for key, kind in STAGE.items())
    )


def _parsed(line: bytes, number: int, log: Path) -> Entry:
    try:
        entry = json.loads(line)
    except ValueError:
        entry = None
    whole = isinstance(entry, dict) and entry.keys() >= ENTRY_KEYS
    if whole and all(isinstance(entry.get(key, {}), dict) for key in MAPPINGS) and _has_whole_stage(entry):
        return dict(entry)
    raise InputError(
        f"Entry {number} of the access log {str(log)!r} is damaged, so the looks cannot be counted. Restore the log "
        "from a backup or from version control."
    )
