"""The notes of several results, each said once."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from testsize.display.phrases import title_of
from testsize.evaluation.report import Report
from testsize.intervals.result import Undefined
from testsize.support.messages import Message
from testsize.support.wording import capitalised, listed, quoted


class Shown(NamedTuple):
    """A result that a page shows."""

    result: Any
    model: str = ""
    where: str = ""  # its site, subgroup, period or threshold, if it is not of all rows


def notes_on(report: Report, shown: Iterable[Shown], known: Iterable[str] = ()) -> list[str]:
    """Why any are undefined, and then their other notes, but for those that are `known` or are the whole report's."""
    shown, known = list(shown), {*known, *report.notes, *report.warnings, *report.study.notes}
    undefined = [(each.result.reason, each) for each in shown if isinstance(each.result, Undefined)]
    notes = [(note, each) for each in shown for note in getattr(each.result, "notes", ())]
    return said_once(((text, each) for text, each in (*undefined, *notes) if text not in known), shown)


def notes_on_differences(report: Report, shown: Iterable[Shown]) -> list[str]:
    """A difference repeats its models' notes, which are said with the models."""
    pooled = (found for results in report.models.values() for found in results.pooled.values())
    known = (text for found in pooled for text in ([found.reason] if isinstance(found, Undefined) else found.notes))
    return [Message("Differences: ", note) for note in notes_on(report, shown, known)]


def said_once(said: Iterable[tuple[str, Shown]], shown: list[Shown]) -> list[str]:
    """Each distinct text, after the names of those of the `shown` results that it is said of."""
    about: dict[str, list[Shown]] = {}
    for text, each in said:
        about.setdefault(text, []).append(each)
    return [_subject(own, shown) + text for text, own in about.items()]


def _subject(own: list[Shown], shown: list[Shown]) -> str:
    """Words such as "ICI and E90 for 'p' in 'North': ". Whatever would only mean "all of them" is left out."""
    every, alike = _by_metric(shown), dict[str, list[str]]()
    for metric, results in _by_metric(own).items():
        alike.setdefault(_which(results, every[metric]), []).append(title_of(metric))
    # The reason why a result is undefined names its metric.
    named = not isinstance(own[0].result, Undefined) and (len(alike) > 1 or len(*alike.values()) < len(every))
    if not named:
        return "".join(f"{capitalised(which)}: " for which in alike if which)
    return capitalised("; ".join(f"{listed(titles, most=8)} {which}".strip() for which, titles in alike.items())) + ": "


def _by_metric(shown: list[Shown]) -> dict[str, list[Shown]]:
    found: dict[str, list[Shown]] = {}
    for each in shown:
        found.setdefault(each.result.metric, []).append(each)
    return found


def _which(own: list[Shown], every: list[Shown]) -> str:
    """The models and places of some of one metric's results."""
    models, places = dict.fromkeys(each.model for each in own), dict.fromkeys(each.where for each in own)
    whose = f"for {quoted(models, most=3)}" * (len(models) < len({each.model for each in every}))
    some_parts = "" not in places and len(places) < len({each.where for each in every})
    return f"{whose} {f'in {quoted(places, most=3)}' * some_parts}".strip()
