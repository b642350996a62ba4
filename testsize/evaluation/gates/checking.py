"""Each requirement against its one-sided limit.

A gate needs every check to be shown, so it passes falsely no more often than any one of them, and they need no
adjustment (Berger's intersection-union test). One group is enough to refute "in every", so that side is adjusted.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from testsize.evaluation.findings import REQUIREMENT, Finding, Slice
from testsize.evaluation.gates.requirements import Requirement
from testsize.evaluation.gates.result import REFUTED, SHOWN, UNDECIDED, Check, Gate, verdict_of
from testsize.evaluation.projection import more_units
from testsize.evaluation.report import Report
from testsize.inputs.options import choice
from testsize.intervals.estimation import attempt, estimate, estimate_difference, naming
from testsize.intervals.preparation.suitability import check_suits
from testsize.intervals.result import Interval, Undefined
from testsize.intervals.settings import BINOMIAL_METHODS
from testsize.intervals.sites.pooling import by_site, own_results, predict_new_site
from testsize.intervals.sites.result import NewSite
from testsize.intervals.study import Study
from testsize.support.errors import InputError
from testsize.support.messages import Message, Option
from testsize.support.progress import tracked

ONE_MODEL = "A difference needs two models. Give two or more predictions, of which the last is the baseline."


def with_gate(report: Report, requirements: Sequence[Requirement]) -> Report:
    """The report with its gate. Every model but the baseline must meet every requirement."""
    if not requirements:
        return report
    checks = [check for each in tracked(requirements, len(requirements), "Gate") for check in _checks(report, each)]
    findings = [_finding(check, report) for check in checks]
    return replace(report, gate=Gate(verdict_of(checks), tuple(checks)), findings=(*report.findings, *findings))


def _finding(check: Check, report: Report) -> Finding:
    name = check.requirement + ("" if check.group is None else f" ({check.group})")
    part, remark = Slice(REQUIREMENT, report.rows, report.events, check.clusters, name), f"It is {check.verdict}."
    return Finding(check.model, part, check.metric, check.claim, check.result, remark=remark)


def _checks(report: Report, requirement: Requirement) -> Iterator[Check]:
    if not requirement.planned:  # a plan's stays undecided, since its manifest must still open
        refuse_unanswerable(report, requirement)
    groups = _groups(report.study, requirement)
    for model in report.models:
        if model != report.baseline:
            for group, study in groups.items():
                yield _check(report, requirement, model, group, study, len(groups))


def refuse_unanswerable(report: Report, requirement: Requirement) -> None:
    with naming(requirement.metric):
        for sample in report.study.samples:
            check_suits(requirement.metric, sample)
    if requirement.difference and report.baseline is None:
        raise InputError(f"The gate has {str(requirement)!r}. {ONE_MODEL}")
    if (requirement.difference or requirement.every) and report.claim != report.pooled_claim:
        raise InputError(
            f"{str(requirement)!r} can be checked only at these sites, not for ",
            Option("claim", report.claim),
            ". Use ",
            Option("claim", "these_sites"),
            "; or, for a gate about other sites, give the sites as ",
            Option("cluster"),
            ".",
        )


def _groups(study: Study, requirement: Requirement) -> Mapping[str | None, Study]:
    """The rows that must each meet the requirement."""
    if requirement.every is None:
        return {None: study}
    named = {str(column): groups for column, groups in study.subgroups.items()}
    scopes = {"subgroup": named} if named else {}
    scopes |= {name: {name: groups} for name, groups in (("site", study.site), ("period", study.period)) if groups}
    scopes |= {column: {column: groups} for column, groups in named.items()}
    if not scopes:
        raise InputError(
            f"{str(requirement)!r} needs groups. Name their column with ",
            Option("by"),
            ", or give ",
            Option("site"),
            " or ",
            Option("period"),
            ".",
        )
    scope = scopes[
        choice(Message("In ", Option("require", str(requirement)), ", what follows 'every'"), requirement.every, scopes)
    ]
    return {
        f"{column}: {name}": study.take(rows)
        for column, groups in scope.items()
        for name, rows in groups.members().items()
    }


def _check(report: Report, requirement: Requirement, model: str, group: str | None, study: Study, groups: int) -> Check:
    side, tail = requirement.side, requirement.tail
    claim = report.pooled_claim if requirement.difference else report.claim
    found = _interval(report, requirement, model, study, claim, tail)
    verdict, more, limits = UNDECIDED, None, [found.low, found.high]
    notes = [found.reason] if isinstance(found, Undefined) else [n for n in found.notes if n not in report.study.notes]
    if not isinstance(found, Undefined):
        far = int(side > 0)
        if groups > 1:
            adjusted = _interval(report, requirement, model, study, claim, tail / groups)
            limits[far] = (adjusted.low, adjusted.high)[far]
            found = replace(found, low=limits[0], high=limits[1])
        if requirement.holds_for(limits[1 - far]):
            verdict = SHOWN
        elif not requirement.holds_for(limits[far]):
            verdict = REFUTED
        elif isinstance(found, Interval):
            more = more_units(
                found, requirement.bound, tail if requirement.holds_for(found.estimate) else tail / groups
            )
    if requirement.is_backwards:
        notes.append(f"For {requirement.metric.name}, {requirement.metric.better} is better. Check the sign.")
    return Check(
        requirement=str(requirement),
        verdict=verdict,
        model=model,
        baseline=report.baseline if requirement.difference else None,
        group=group,
        metric=requirement.metric.name,
        bound=requirement.bound,
        side=side,
        estimate=found.estimate,
        low=limits[0],
        high=limits[1],
        confidence_level=1 - tail,
        claim=claim,
        planned=requirement.planned,
        clusters=found.clusters if isinstance(found, Interval) else study.design.units.count,
        more_clusters=more,
        notes=tuple(notes),
        result=found,
    )


def _interval(report: Report, requirement: Requirement, model: str, study: Study, claim: str, tail: float) -> Any:
    """Both one-sided limits, each missing with chance `tail`; or Undefined."""
    metric, names = requirement.metric, list(report.models)
    settings = replace(report.settings, confidence_level=1 - 2 * tail, alternative="two-sided", design_effect=False)
    if requirement.difference:
        if report.baseline is None:
            return Undefined(metric.name, ONE_MODEL)
        settings = replace(settings, method="auto") if settings.method in BINOMIAL_METHODS else settings
        return attempt(estimate_difference, metric, study, settings, (names.index(model), names.index(report.baseline)))
    place = names.index(model)
    if claim == report.pooled_claim:
        return attempt(estimate, metric, study, settings, place)
    sites = by_site(study)
    found = attempt(predict_new_site, metric, sites, own_results(metric, sites, settings, place), settings, model=place)
    return found.average if isinstance(found, NewSite) and claim == "average_site" else found
