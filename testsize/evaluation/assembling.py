"""A report from a study: each model's findings, what compares them, and the verdict."""

from collections.abc import Sequence

from testsize.evaluation import folds, remarks, slices
from testsize.evaluation.agenda import Agenda
from testsize.evaluation.comparisons import against_baseline
from testsize.evaluation.findings import OVERALL, Finding
from testsize.evaluation.labelling import decided
from testsize.evaluation.leaderboard import leaderboard
from testsize.evaluation.monitoring import with_monitoring
from testsize.evaluation.report import Report
from testsize.evaluation.request import Request
from testsize.evaluation.tails import tail_warnings
from testsize.evaluation.thresholds import by_thresholds
from testsize.inputs.outcomes.operating import OperatingPoint
from testsize.intervals.result import Interval
from testsize.intervals.sites.pooling import by_site
from testsize.intervals.study import Study
from testsize.support.versions import versions_with


def report_on(study: Study, agenda: Agenda, request: Request) -> Report:
    settings, sample, main = request.settings, study.samples[0], agenda.metrics[0]
    pooled_claim = next(iter(agenda.statements))
    models = [
        slices.ModelOnStudy(name, place, study, agenda.metrics, settings, pooled_claim)
        for place, name in enumerate(agenda.models)
    ]
    findings, target = _findings(models, agenda, request)
    mains = {
        each.model: each.result
        for each in findings
        if (each.table, each.claim, each.metric) == (OVERALL, pooled_claim, main.name)
    }
    notes = [*agenda.notes, *remarks.data_notes(study, request.columns, study.unit, bool(request.wanted))]
    if study.site is not None:
        notes += [note for name in agenda.models for note in remarks.site_notes(name, findings, study.nouns)]
    optimism = folds.optimism(main, study, findings)
    report = Report(
        claim=agenda.claim,
        statements=agenda.statements,
        outcome=sample.kind,
        rows=len(study),
        events=sample.events,
        follow_up=sample.follow_up,
        clusters=study.design.units.count,
        dropped=study.dropped,
        scored=study.scored,
        columns={role: name for role, name in request.columns.items() if name},
        confidence_level=settings.confidence_level,
        threshold=sample.threshold if any(metric.takes_threshold for metric in agenda.metrics) else None,
        operating_point=OperatingPoint.among(request.options),
        unit=study.unit,
        prevalence=sample.prevalence,
        simultaneous=request.keywords["simultaneous"],
        subgroup_margin=target,
        baseline=agenda.baseline,
        baseline_matters=request.keywords["baseline"] is not None
        or bool(agenda.baseline and (agenda.margins or agenda.requirements)),
        metrics_chosen=bool(request.wanted or (request.locked and request.locked.metrics)),
        leaderboard=leaderboard(main, mains, study, settings),
        look=None,
        notes=tuple(notes),
        warnings=(*study.warnings, *tail_warnings(findings, main), *([str(optimism)] if optimism else ())),
        optimism=optimism,
        seed=next((seed for each in findings if (seed := getattr(each.result, "seed", None)) is not None), None),
        versions=versions_with("numpy", "scipy", "numba", "pandas"),
        findings=tuple(findings),
        influential={
            each.name: slices.influential(main, study, each.place) if isinstance(mains[each.name], Interval) else ()
            for each in models
        },
        decision_thresholds=agenda.decision_thresholds,
        study=study,
        settings=settings,
    )
    report = with_monitoring(report, agenda.metrics, request.keywords["reference"])
    return decided(report, agenda.metrics, agenda.requirements, request.labelling)


def _findings(
    models: Sequence[slices.ModelOnStudy], agenda: Agenda, request: Request
) -> tuple[list[Finding], float | None]:
    """The report's table, and the margin that its subgroups were held to."""
    study, target = models[0].study, agenda.subgroup_margin
    site_studies = by_site(study) if study.site is not None else {}
    findings: list[Finding] = []
    for model in models:
        overall = list(slices.overall(model))
        findings += overall
        findings += slices.by_sites(model, site_studies) if site_studies else ()
        findings += slices.by_classes(model)
        findings += by_thresholds(model, request.thresholds)
        if study.subgroups and target is None:
            target = slices.subgroup_target(overall[0].result, agenda.metrics[0])
        for column in study.subgroups:
            findings += slices.by_subgroups(
                model, column, simultaneous=request.keywords["simultaneous"], overall=overall[0].result, target=target
            )
    findings += against_baseline(models, agenda.baseline, agenda.margins) if agenda.baseline else ()
    return findings, target
