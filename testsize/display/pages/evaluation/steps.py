"""The sentences of a methods paragraph that say how the intervals were made, from the steps that each one records."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from testsize.display.pages.evaluation.entries import in_rank_order
from testsize.display.phrases import title_of
from testsize.evaluation.report import Report
from testsize.intervals.record import STEPS, Part
from testsize.intervals.result import Interval
from testsize.support.wording import capitalised, listed, plural


def how_intervals_were_made(report: Report) -> Iterator[str]:
    """The main interval's own steps, and then those that acted on any other."""
    found = [each.result for each in report.findings if isinstance(each.result, Interval)]
    averages = [each for each in found if "average_site" in each.steps]
    own = [each for each in found if each.steps and "average_site" not in each.steps]
    if named := dict.fromkeys(each.description for each in found if not each.steps):
        yield f"The method of the intervals was {_all(list(named), 'or')}{', wherever it applies' * bool(own)}."
    if sources := _phrases(report, own, Part.ERROR):
        every = all(any(STEPS[name].part is Part.ERROR for name in each.steps) for each in own)
        subject = "Elsewhere, standard errors" if named else "Standard errors"
        yield f"{subject}{'' if every else ', where an interval needs one,'} came from {_all(sources, 'or')}."
    yield from _limits(report, [*own, *averages], only=not named)
    yield from _sentences(report, own, Part.ALSO)
    yield from _sentences(report, averages, Part.SITES)


class _Recipe(NamedTuple):
    used: list[str]
    allowed: list[str]

    @classmethod
    def of(cls, report: Report, *results: Interval) -> _Recipe:
        return cls(_phrases(report, results, Part.LIMITS), _phrases(report, results, Part.ALLOWANCE))

    def __str__(self) -> str:
        clauses = {"used": self.used, "allowed for": self.allowed}
        return ", and ".join(f"{verb} {_all(phrases)}" for verb, phrases in clauses.items() if phrases)


def _limits(report: Report, results: Sequence[Interval], *, only: bool) -> Iterator[str]:
    """`only` says that the report has no intervals but these."""
    # Most results share a few sets of steps, so one of each will do.
    results = list({each.steps: each for each in results}.values())
    recipes, others = [_Recipe.of(report, each) for each in results], "Intervals" if only else "Other intervals"
    if only and recipes and all(each == recipes[0] for each in recipes):
        yield f"Intervals {recipes[0]}."
        return
    mains = {
        model: _Recipe.of(report, found)
        for model in in_rank_order(report)
        if isinstance(found := report.models[model].pooled[report.main_metric], Interval) and found.steps
    }
    if mains:
        model, main = next(iter(mains.items()))
        alike = len(mains) == len(report.models) and all(each == main for each in mains.values())
        yield f"The overall interval for the {title_of(report.main_metric)}{'' if alike else f' of {model!r}'} {main}."
        results, others = [each for each, own in zip(results, recipes, strict=True) if own != main], "Other intervals"
    used, allowed = _Recipe.of(report, *results)
    if used:
        yield f"{others} used {_all(used, 'or')}."
    if allowed:
        yield f"Where it applied, {'they' if used else others.lower()} allowed for {_all(allowed)}."


def _sentences(report: Report, results: Sequence[Interval], part: Part) -> Iterator[str]:
    """A sentence for each step, which says where it acted unless that was everywhere."""
    metrics = {each.metric for each in results}
    for name, step in STEPS.items():
        if step.part is part and (acted := [each for each in results if name in each.steps]):
            titles = list(dict.fromkeys(title_of(each.metric) for each in acted))
            if len(acted) == len(results):
                scope = ""
            elif len(titles) <= 3 and len(titles) < len(metrics):
                scope = f"for the {listed(titles)}, "
            else:
                scope = "where it applied, "
            yield f"{capitalised(scope + _worded(report, step.phrase))}."


def _phrases(report: Report, results: Sequence[Interval], part: Part) -> list[str]:
    acted = {name for each in results for name in each.steps}
    return [_worded(report, step.phrase) for name, step in STEPS.items() if step.part is part and name in acted]


def _worded(report: Report, phrase: str) -> str:
    unit, site = report.study.unit_noun, report.nouns.site
    resamples = f"{report.settings.n_resamples:,}"
    return phrase.format(unit=unit, units=plural(unit), site=site, sites=plural(site), resamples=resamples)


def _all(phrases: Sequence[str], last: str = "and") -> str:
    return listed(phrases, last=last, most=len(phrases))
