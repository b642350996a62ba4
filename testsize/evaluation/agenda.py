"""What a report is to find out, once the data have shown what they can give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from testsize.evaluation import folds, long_tables, remarks, slices
from testsize.evaluation.comparisons import checked_baseline, checked_margins
from testsize.evaluation.gates.requirements import (
    Requirement,
    planned_requirements,
    with_required,
    written_requirements,
)
from testsize.evaluation.leaderboard import with_direction
from testsize.evaluation.report import SITE_CLAIMS
from testsize.evaluation.request import Request
from testsize.evaluation.tails import with_sturdy_lead
from testsize.evaluation.thresholds import checked_risks
from testsize.inputs.columns import names_in
from testsize.inputs.options import choice, number
from testsize.inputs.outcomes import Sample
from testsize.intervals.methods.classical import has_delong
from testsize.intervals.request import MetricLike
from testsize.intervals.settings import BINOMIAL_METHODS, Settings
from testsize.intervals.study import Study
from testsize.metrics import METRICS, Metric, metric_named
from testsize.metrics.custom import custom_metric
from testsize.support.errors import InputError
from testsize.support.messages import Option
from testsize.support.wording import quoted

METHOD_SUITS = {"delong": has_delong} | dict.fromkeys(BINOMIAL_METHODS, lambda metric: metric.proportion)


@dataclass(frozen=True)
class Agenda:
    models: Sequence[str]
    metrics: Sequence[Metric]  # the main one first
    notes: Sequence[str]  # on their order
    statements: Mapping[str, str]  # each claim that the study supports
    claim: str  # the headline's
    baseline: str | None
    margins: Mapping[str, tuple[float, str]]  # of non-inferiority, by metric, each with its good direction
    planned: Sequence[Requirement]  # by a manifest's plan
    written: Sequence[Requirement]
    subgroup_margin: float | None
    decision_thresholds: tuple[float, ...]

    @property
    def requirements(self) -> list[Requirement]:
        return [*self.planned, *self.written]


def agenda_of(request: Request, study: Study) -> Agenda:
    asked, settings = request.keywords, request.settings
    names = _model_names(request, study)
    slices.check_subgroups(study)
    metrics, notes = _ordered_metrics(request, study)
    planned = list(planned_requirements(request.locked.plan if request.locked else None, metrics))
    written = written_requirements(asked["require"], metrics, settings.confidence_level)
    metrics = with_required(metrics, [*planned, *written])
    statements = remarks.statements(study, request.columns)
    claim = _headline(folds.site_claim(asked["claim"], study), statements)
    baseline = checked_baseline(asked["baseline"], names, asked["noninferiority"])
    if asked["model"] and asked["baseline"] is None:
        baseline = long_tables.unnamed_baseline(baseline, [*planned, *written], asked["noninferiority"])
    margins, target = checked_margins(asked["noninferiority"], metrics, settings), asked["subgroup_margin"]
    if (asked["simultaneous"] or target is not None) and not study.subgroups:
        raise InputError(
            Option("simultaneous"),
            " and ",
            Option("subgroup_margin"),
            " are for subgroups. Give ",
            Option("by"),
            ", or leave them out.",
        )
    target = None if target is None else number("subgroup_margin", target, 0)
    risks = checked_risks(asked["decision_thresholds"], study)
    return Agenda(names, metrics, notes, statements, claim, baseline, margins, planned, written, target, risks)


def _model_names(request: Request, study: Study) -> list[str]:
    names = list(request.given.predictions) if request.columns["pred"] is not None else names_in(request.columns["y"])
    if study.long_table is None:
        return names
    long_tables.check_samples(request.table, request.labelling.selection, request.columns, study.long_table)
    return list(study.long_table.models) or names


def _ordered_metrics(request: Request, study: Study) -> tuple[list[Metric], list[str]]:
    """The main metric gives way to a sturdier one unless the user chose it, or stated a margin in its units."""
    asked, notes = request.wanted or (request.locked.metrics if request.locked else []), list[str]()
    if asked:
        metrics = _asked_metrics(asked, type(study.samples[0]), request.own_bounds)
    else:
        metrics = _default_metrics(study.samples[0], request.settings)
        if request.keywords["noninferiority"] is None and request.keywords["subgroup_margin"] is None:
            metrics, notes = with_sturdy_lead(metrics, study, request.settings)
    return with_direction(metrics, request.keywords["better"]), notes


def _asked_metrics(asked: Sequence[MetricLike], outcome: type[Sample], bounds: tuple[float, float]) -> list[Metric]:
    found = [custom_metric(each, bounds, outcome) if callable(each) else metric_named(each) for each in asked]
    if len({metric.name for metric in found}) < len(found):
        raise InputError(
            f"Two metrics share a name: {quoted(metric.name for metric in found)}. Give each once, "
            "and define each of your own with def, under a name of its own."
        )
    return found


def _default_metrics(sample: Sample, settings: Settings) -> list[Metric]:
    """All that suit the data and the method."""
    takes_odds = sample.prediction != "scores" and sample.threshold is not None
    takes_odds &= getattr(sample, "operating_point", None) is None
    suited = [
        metric
        for metric in METRICS.values()
        if type(sample) in metric.build
        and type(sample) in (metric.build if metric.reported is None else metric.reported)
        and sample.reports(metric.needs)
        and (sample.within is None or not metric.of_calibration)  # a cluster is seldom large enough to fit
        and (takes_odds or not metric.acts_on_risk)
    ]
    return list(filter(METHOD_SUITS.get(settings.method, lambda metric: True), suited)) or suited


def _headline(claim: str | None, statements: Mapping[str, str]) -> str:
    if claim in SITE_CLAIMS and claim not in statements:
        raise InputError(
            Option("claim", claim), " is about sites. Give ", Option("site"), ", or leave out ", Option("claim"), "."
        )
    return next(iter(statements)) if claim is None else choice("claim", claim, statements)
