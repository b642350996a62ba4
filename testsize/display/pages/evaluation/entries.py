"""What the sections of a report share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from testsize.display.document import Table, filled_table
from testsize.display.phrases import cell, count_text, title_of
from testsize.evaluation.findings import SliceResults
from testsize.evaluation.report import Report
from testsize.intervals.result import Undefined
from testsize.support.wording import capitalised, listed

CLAIM_TITLES = {"these_sites": "These sites", "average_site": "Average site", "new_site": "New site"}


def metric_label(report: Report, name: str) -> str:
    exploratory = report.look is not None and name in report.look.not_prespecified
    return capitalised(title_of(name)) + (" *" if exploratory else "")


def notes_of(entries: Mapping[str, Any], known: Sequence[str] = ()) -> list[str]:
    """Each distinct note once, with the metrics that it is about."""
    about: dict[str, list[str]] = {}
    for name, found in entries.items():
        for note in () if isinstance(found, Undefined) else found.notes:
            about.setdefault(note, []).append(title_of(name))
    notes = [
        note if len(names) == len(entries) else f"{capitalised(listed(names, most=4))}: {note[0].lower()}{note[1:]}"
        for note, names in about.items()
        if note not in known
    ]
    return [*(found.reason for found in entries.values() if isinstance(found, Undefined)), *notes]


def by_part(noun: str, parts: Sequence[SliceResults], names: Sequence[str], caption: str) -> Table:
    clustered = any(part.clusters < part.rows for part in parts)
    rows = [
        [part.name, f"{part.rows:,}", count_text(part.events)]
        + [count_text(getattr(part.follow_up, count, None)) for count in ("censored", "at_risk")]
        + [count_text(part.clusters if clustered else None)]
        + [cell(part.metrics[name]) for name in names]
        for part in parts
    ]
    return filled_table(
        [noun, "Rows", "Events", "Censored", "At risk", "Clusters", *(capitalised(title_of(name)) for name in names)],
        rows,
        caption,
    )
