"""The notes of several results, each said once."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from testsize.display.phrases import title_of
from testsize.evaluation.report import Report
from testsize.intervals.result import Undefined
from testsize.support.wording import capitalised, listed


class Shown(NamedTuple):
    """A result that a page shows."""

    result: Any
    model: str = ""
    where: str = ""  # its site, subgroup, period or threshold, if it is not of all rows


def notes_on(report: Report, shown: Iterable[Shown]) -> list[str]:
    """Why any are undefined, and then their other notes. A note says which results it is about, unless that is all."""
    shown, known = list(shown), {*report.notes, *report.warnings, *report.study.notes}
    undefined = [(each.result.reason, each) for each in shown if isinstance(each.result, Undefined)]
    notes = [(note, each) for each in shown for note in getattr(each.result, "notes", ()) if note not in known]
    return said_once([*undefined, *notes], shown)


def said_once(said: Iterable[tuple[str, Shown]], shown: list[Shown]) -> list[str]:
    """Each distinct text, after the names of those of the `shown` results that it is said of."""
    about: dict[str, list[Shown]] = {}
    for text, each in said:
        about.setdefault(text, []).append(each)
    return [_subject(own, shown) + text for text, own in about.items()]


def _subject(own: list[Shown], shown: list[Shown]) -> str:
    """Words such as "ICI and E90 of 'p' (sex: female): ", or nothing."""
    metrics, models, places = (
        list(some) if len(some) < len(every) else [] for some, every in zip(_facets(own), _facets(shown), strict=True)
    )
    if isinstance(own[0].result, Undefined):  # the reason names its metric
        metrics = []
    subject = " of ".join(filter(None, [capitalised(listed(metrics, most=8)), listed(map(repr, models), most=3)]))
    where = "" if "" in places else listed(places, most=3)
    subject = f"{subject} ({where})" if subject and where else subject or where
    return subject and f"{subject}: "


def _facets(shown: list[Shown]) -> list[dict[str, None]]:
    """Their distinct metrics, models and places."""
    facets = zip(*((title_of(each.result.metric), each.model, each.where) for each in shown), strict=True)
    return [dict.fromkeys(values) for values in facets]
