"""The access log: every look at a locked test set, and what it means for the result."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from testsize.errors import InputError
from testsize.files import write_atomic
from testsize.inputs.columns import as_table, column_of, names_in
from testsize.metrics import canonical_name
from testsize.results import plain
from testsize.splitting.lock.fingerprint import column_digest, digest
from testsize.splitting.lock.manifest import Manifest, open_manifest
from testsize.wording import counted, listed, percent, quoted

WAIT_SECONDS = 60
CHANCE_EXCESS = 0.1  # a plan states the median margin, so a little wider is no cause for a warning
Entry = dict[str, Any]
ENTRY_KEYS = {"look", "rows", "manifest", "outcome", "predictions", "threshold"}


@dataclass(frozen=True)
class Look:
    """One evaluation of a locked test set.

    `development_data` is true from the first look with other predictions or another threshold than before.
    `not_prespecified` names the metrics, and any of "threshold", "outcome" and "cluster", that depart from the
    manifest. The margins are those of `planned_metric`, and None without a plan.
    """

    number: int
    development_data: bool
    not_prespecified: tuple[str, ...]
    not_reported: tuple[str, ...]  # prespecified metrics that this look left out
    planned_metric: str | None
    planned_margin: float | None
    reached_margin: float | None
    notes: tuple[str, ...]
    warnings: tuple[str, ...]


def log_path(manifest: str | PathLike[str]) -> Path:
    """The log lies beside the manifest: `split.json` has `split.log.jsonl`."""
    file = Path(manifest).expanduser().resolve()
    return file.with_name(f"{file.name.removesuffix('.json')}.log.jsonl")


def record_look(
    manifest: Manifest | str | PathLike[str],
    table: Any,
    *,
    y: str | None,
    predictions: Sequence[str],
    cluster: Sequence[str],
    metrics: Sequence[str],
    threshold: float | None,
    margins: Mapping[str, float | None],
) -> Look:
    """Check that `table` is the locked test set, add this evaluation to the log, and say how it stands.

    `threshold` is None when no metric used one. `margins` holds the half-width reached for each metric
    and, under a name such as "auc difference", for a comparison of two models.
    """
    if not isinstance(manifest, Manifest):
        manifest = open_manifest(manifest)
    if manifest.path is None:
        raise InputError("The access log is kept beside the manifest's file. Save the manifest, and give its path.")
    table, cluster = as_table(table), names_in(cluster)
    keys = manifest.checked_keys(table)
    metrics = [_known_as(name) for name in names_in(metrics)]
    departures = _departures(manifest, y, cluster, metrics, threshold)
    entry = {
        "rows": manifest.fingerprint["rows"],
        "manifest": digest(manifest.to_dict()),
        "y": y,
        "outcome": None if y is None else column_digest(keys, column_of(table, y, "y")),
        "predictions": {name: column_digest(keys, column_of(table, name, "pred")) for name in names_in(predictions)},
        "cluster": cluster,
        "metrics": metrics,
        "threshold": threshold,
        "not_prespecified": list(departures),
    }
    looks, others = _append(log_path(manifest.path), plain(entry))

    reuse = _reuse(looks)
    notes = [f"These are exactly the {counted(len(keys), 'locked test row')}. This is look {len(looks)}."]
    if len(looks) > 1 and not reuse:
        notes.append("Earlier looks had the same predictions, so the test set is still a fair test.")
    warnings = [*reuse, *_changes(looks, others), *dict.fromkeys(departures.values())]
    if omitted := [name for name in manifest.metrics if name not in metrics]:
        warnings.append(f"Prespecified but not reported here: {listed(omitted, most=30)}.")
    plan = manifest.plan or {}
    # A plan for two models is for their difference, which one model's margin says nothing about.
    measured = plan.get("metric") if plan.get("difference") is None else f"{plan['metric']} difference"
    planned, reached = plan.get("margin"), plain(margins.get(measured or ""))
    if planned:
        verdict, missed = _against_plan(plan, measured, reached)
        (warnings if missed else notes).append(verdict)
    return Look(
        number=len(looks),
        development_data=bool(reuse),
        not_prespecified=tuple(departures),
        not_reported=tuple(omitted),
        planned_metric=measured,
        planned_margin=planned,
        reached_margin=reached,
        notes=tuple(notes),
        warnings=tuple(warnings),
    )


def _against_plan(plan: Mapping[str, Any], measured: str | None, reached: float | None) -> tuple[str, bool]:
    """The sentence that sets the margin reached beside the plan's, and whether it falls clearly short."""
    two_sided = plan.get("alternative", "two-sided") == "two-sided"
    level = f"{percent(plan['confidence_level'])} " if plan.get("confidence_level") else ""
    planned = (
        f"The plan was for a {'' if two_sided else 'one-sided '}{level}margin of {plan['margin']:.3g} in {measured}"
    )
    if reached is None:
        return f"{planned}, which this look does not give.", False
    verdict, excess = f"{planned}, and the margin reached is {reached:.3g}", reached / plan["margin"] - 1
    if not two_sided:
        return f"{verdict}. They compare only if this interval is one-sided too.", False
    return (f"{verdict}: {excess:.0%} wider." if excess >= 0.005 else f"{verdict}."), excess > CHANCE_EXCESS


def _known_as(metric: str) -> str:
    try:
        return canonical_name(metric)
    except InputError:
        return metric  # the user's own function


def _departures(
    manifest: Manifest, y: str | None, cluster: list[str], metrics: list[str], threshold: float | None
) -> dict[str, str]:
    """What was not prespecified, each with the sentence that says so."""
    extra = [name for name in metrics if name not in manifest.metrics]
    found = dict.fromkeys(extra, f"Not prespecified, so exploratory: {listed(extra, most=30)}.")
    if threshold is not None and threshold != manifest.threshold:
        stated = "none" if manifest.threshold is None else f"{manifest.threshold:g}"
        found["threshold"] = f"The threshold {threshold:g} was not prespecified: the manifest has {stated}."
    if y is not None and str(y) not in manifest.fingerprint["columns"]:
        found["outcome"] = f"The outcome {y!r} was not locked, so changes to it since the split cannot be detected."
    own = names_in(manifest.rule.get("cluster"))
    if own and set(cluster) != set(own):
        used = f"clusters by {quoted(cluster)}" if cluster else "takes rows to be independent"
        found["cluster"] = f"The split was by clusters of {quoted(own)}, but this analysis {used}."
    return found


def _reuse(looks: Sequence[Entry]) -> list[str]:
    """The warning that the test set is spent, if any look so far has tried something that the first did not."""
    first = set(looks[0]["predictions"].values())
    threshold = next((look["threshold"] for look in looks if look["threshold"] is not None), None)
    for number, look in enumerate(looks, start=1):
        new_model = not first.issuperset(look["predictions"].values())
        if new_model or look["threshold"] not in (None, threshold):
            return [
                f"The test set has become development data: look {number} used "
                f"{'different predictions' if new_model else 'a different threshold'} after results had been seen. "
                "Choices made since may fit these rows, so results can be optimistic and intervals may not hold. "
                "Report every look, or confirm the final model on new data."
            ]
    return []


def _changes(looks: Sequence[Entry], others: int) -> list[str]:
    warnings = []
    if looks[-1]["manifest"] != looks[0]["manifest"]:
        warnings.append("The manifest has changed since the first look, so what it now lists was not prespecified.")
    if len({look["outcome"] for look in looks} - {None}) > 1:
        warnings.append("The outcomes have not been the same in every look.")
    if others:
        warnings.append(
            f"The log also holds {counted(others, 'look')} at another test set. If that was a split of the same data, "
            "these rows are no longer untouched."
        )
    return warnings


def _append(log: Path, entry: Entry) -> tuple[list[Entry], int]:
    """Add an entry. Returns the looks at this test set, its own the last, and the number of looks at others.

    The lock orders concurrent runs, and the system frees it when a process dies. The log is replaced in one step,
    since a plain append that is cut short would leave half a line.
    """
    try:
        with FileLock(log.with_name(f"{log.name}.lock"), timeout=WAIT_SECONDS):
            lines = [line for line in log.read_bytes().splitlines() if line.strip()] if log.exists() else []
            entries = [_parsed(line, number, log) for number, line in enumerate(lines, start=1)]
            looks = [each for each in entries if each["rows"] == entry["rows"]]
            entry = {"look": len(looks) + 1, "time": datetime.now(UTC).isoformat(timespec="seconds"), **entry}
            write_atomic(log, b"\n".join([*lines, json.dumps(entry).encode(), b""]))
    except Timeout:
        raise InputError(f"Another run has held {str(log)!r} for {WAIT_SECONDS} s. Try again when it ends.") from None
    except OSError as error:
        raise InputError(
            f"This look cannot be recorded in {str(log)!r}: {error.strerror}. The manifest's folder must be writable."
        ) from None
    return [*looks, entry], len(entries) - len(looks)


def _parsed(line: bytes, number: int, log: Path) -> Entry:
    try:
        entry = json.loads(line)
    except ValueError:
        entry = None
    if isinstance(entry, dict) and entry.keys() >= ENTRY_KEYS and isinstance(entry["predictions"], dict):
        return entry
    raise InputError(
        f"Entry {number} of the access log {str(log)!r} is damaged, so the looks cannot be counted. Restore the log "
        "from a backup or from version control."
    )
