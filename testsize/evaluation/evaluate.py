"""`evaluate`: from a table of locked predictions to a report."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from os import PathLike
from typing import Any, Unpack

import pandas as pd

from testsize import __version__
from testsize.errors import InputError
from testsize.evaluation import parts, remarks
from testsize.evaluation.report import SITE_CLAIMS, ModelResults, Report
from testsize.evaluation.suggestions import suggest_columns
from testsize.inputs.columns import as_table, column_of, names_in
from testsize.inputs.options import choice, number
from testsize.inputs.outcomes import OUTCOMES
from testsize.intervals.api import MetricLike, Options, settings_from, study_from
from testsize.intervals.engine import Settings
from testsize.intervals.estimation import attempt, estimate_difference, noninferiority_side
from testsize.intervals.prepare import Columns
from testsize.intervals.result import Comparison, Interval, Undefined
from testsize.intervals.sites import NewSite, by_site
from testsize.intervals.study import Study
from testsize.metrics import METRICS, Metric, canonical_name, metric_named
from testsize.metrics.custom import custom_metric
from testsize.metrics.sample import Sample
from testsize.metrics.statistic import UNBOUNDED
from testsize.progress import tracked
from testsize.wording import quoted

Names = str | Sequence[str]
Prediction = str | Mapping[Any, str]
NOT_GIVEN: Any = object()
METHOD_SUITS = {"delong": lambda metric: metric.name == "auc", "wilson": lambda metric: metric.proportion}
METHOD_SUITS["exact"] = METHOD_SUITS["wilson"]


def evaluate(
    table: Any,
    *,
    y: Names,
    pred: Prediction | Sequence[Prediction] | None = None,
    cluster: Names | None = NOT_GIVEN,
    site: str | None = None,
    crossed: Names | None = None,
    time: str | None = None,
    by: Names | None = None,
    sample_weight: str | None = None,
    metrics: MetricLike | Sequence[MetricLike] | None = None,
    claim: str | None = None,
    baseline: str | None = None,
    noninferiority: float | Mapping[str, float] | None = None,
    simultaneous: bool = False,
    subgroup_margin: float | None = None,
    manifest: str | PathLike[str] | None = None,
    **options: Unpack[Options],
) -> Report:
    """Every metric that suits the outcome and prediction, with cluster-aware intervals.

    Parameters
    ----------
    table
        A pandas or polars table, or a dict of columns. The arguments below name its columns.
    y, pred
        The outcome, and one prediction or a list of them. Class probabilities are one dict, `{class: column}`.
        Without `pred`, `y` is a score for each row, or a list of several systems' scores.
    cluster
        The independent unit; a list is one composite id. It is required: pass None if rows are independent.
    site, claim
        With `site` there are three claims: "these_sites", "average_site" and "new_site". `claim` picks the headline.
    by, simultaneous, subgroup_margin
        Columns of subgroups. `simultaneous` makes each column's intervals hold together. A group whose first metric
        has a margin above `subgroup_margin` (0.1, if the metric has no units) is marked as too small.
    metrics
        Names, or your own `function(y, pred)`, which gets a binary outcome as booleans. The first is the main one.
    baseline, noninferiority
        The prediction that the others are compared with, by default the last; and a margin for the main metric, or a
        dict of margins by metric.
    manifest
        A split's manifest. The rows must be its test rows, and the look is logged.

    The other options are those of `interval`.

    Examples
    --------
    >>> import testsize as ts
    >>> report = ts.evaluate(ts.example(), y="y", pred="p", cluster="donor")
    >>> round(report.metrics["auc"].estimate, 3)
    0.8
    """
    table = as_table(table)
    if cluster is NOT_GIVEN and time is None:
        raise InputError(ask_for_unit(table, [*names_in(y), *_prediction_names(pred)], "cluster=None"))
    columns = {
        "y": y,
        "pred": pred,
        "cluster": [] if cluster is NOT_GIVEN else names_in(cluster),
        "site": site,
        "crossed": names_in(crossed),
        "time": time,
        "block": options.get("block"),
        "by": names_in(by),
        "sample_weight": sample_weight,
    }
    given = _given(table, columns)
    names = list(given.predictions) if pred is not None else names_in(y)
    locked, wanted = None, [metrics] if isinstance(metrics, str) or callable(metrics) else list(metrics or ())
    if manifest is not None:
        from testsize.splitting.lock import open_manifest

        locked = open_manifest(manifest)
        locked.check_rows(table)
        if options.get("threshold") is None:
            options["threshold"] = locked.threshold
    settings = settings_from(options)
    study = study_from(given, ["losses"] if pred is None else _possible_outcomes(wanted), options)
    parts.check_subgroups(study)
    chosen = _chosen(wanted, locked.metrics if locked else [], study.samples[0], settings)
    statements = remarks.statements(study, columns)
    claim = _headline(claim, statements)
    baseline, margins = _baseline(baseline, names, noninferiority), _margins(noninferiority, chosen, settings)
    if (simultaneous or subgroup_margin is not None) and not study.subgroups:
        raise InputError("simultaneous and subgroup_margin are for subgroups. Give by, or leave them out.")

    target = None if subgroup_margin is None else number("subgroup_margin", subgroup_margin, 0)
    site_studies = by_site(study) if study.site is not None else {}
    models = {}
    for model, name in enumerate(names):
        steps = tracked(chosen, len(chosen), "Metrics")
        pooled = {
            key: entry for metric in steps for key, entry in parts.entries([metric], study, settings, model).items()
        }
        if study.subgroups and target is None:
            target = parts.subgroup_target(pooled[chosen[0].name], chosen[0])
        claims: dict[str, Any] = {next(iter(statements)): pooled}
        sites, predicted = parts.site_results(chosen, site_studies, settings, model) if site_studies else ((), {})
        if site_studies:
            claims["average_site"] = {
                key: each.average if isinstance(each, NewSite) else each for key, each in predicted.items()
            }
            claims["new_site"] = predicted
        subgroups = {
            column: parts.subgroup_results(
                chosen,
                study,
                groups.members(),
                settings,
                model,
                simultaneous=simultaneous,
                overall=pooled[chosen[0].name],
                target=target,
            )
            for column, groups in study.subgroups.items()
        }
        classes = parts.class_results(study, settings, model) if study.samples[model].outcome == "multiclass" else ()
        movers = parts.influential(chosen[0], study, model) if isinstance(pooled[chosen[0].name], Interval) else ()
        models[name] = ModelResults(claims[claim], claims, sites, subgroups, classes, movers)
    comparisons = _comparisons(chosen, study, settings, names, baseline, margins) if baseline else {}

    first, sample = models[names[0]], study.samples[0]
    threshold = sample.threshold if any(metric.needs == "calls" and metric.declared for metric in chosen) else None
    look = None
    if locked is not None:
        from testsize.splitting.lock import record_look

        look = record_look(
            locked,
            table,
            y=names_in(y)[0] if pred is not None else None,
            predictions=_prediction_names(pred) or names,
            cluster=columns["cluster"],
            metrics=[metric.name for metric in chosen],
            threshold=threshold,
            margins={name: getattr(entry, "margin", None) for name, entry in first.metrics.items()},
        )
    unit = options.get("unit", "row")
    notes = [*remarks.data_notes(study, columns, unit, bool(wanted)), *remarks.site_notes(first)]
    return Report(
        claim=claim,
        statements=statements,
        outcome=sample.outcome,
        rows=len(study),
        events=sample.events,
        clusters=study.design.units.count,
        dropped=study.dropped,
        columns={role: name for role, name in columns.items() if name},
        confidence_level=settings.confidence_level,
        threshold=threshold,
        unit=unit,
        prevalence=sample.prevalence,
        simultaneous=simultaneous,
        subgroup_margin=target,
        models=models,
        baseline=baseline,
        comparisons=comparisons,
        look=look,
        notes=(*(look.notes if look else ()), *notes),
        warnings=look.warnings if look else (),
        seed=next((entry.seed for entry in first.pooled.values() if getattr(entry, "seed", None) is not None), None),
        versions={"testsize": __version__} | {name: version(name) for name in ("numpy", "scipy", "numba", "pandas")},
        study=study,
        settings=settings,
    )


def ask_for_unit(table: pd.DataFrame, taken: Sequence[str], if_independent: str) -> str:
    """The message for a caller who has not said what is independent."""
    likely = [name for name in suggest_columns(table)["cluster"] if name not in taken]
    example = f"cluster={str(likely[0] if likely else 'donor')!r}"
    hint = f" Likely columns: {quoted(likely, most=4)}." if likely else " No column looks like one."
    return (
        f"Name the independent unit, as in {example}, or say that rows are independent with {if_independent}. "
        f"Rows that share a donor, site or passage make intervals too narrow if counted one by one.{hint}"
    )


def _as_list(pred: Prediction | Sequence[Prediction] | None) -> list[Prediction]:
    return [] if pred is None else list(pred) if isinstance(pred, list | tuple) else [pred]  # type: ignore[list-item]


def _prediction_names(pred: Prediction | Sequence[Prediction] | None) -> list[str]:
    return [name for each in _as_list(pred) for name in (each.values() if isinstance(each, Mapping) else [each])]


def _given(table: pd.DataFrame, columns: Mapping[str, Any]) -> Columns:
    def one(role: str) -> tuple[str, Any] | None:
        names = names_in(columns[role])
        found = [column_of(table, name, role) for name in names]
        return (" + ".join(map(str, names)), found if len(found) > 1 else found[0]) if found else None

    outcomes, models = names_in(columns["y"]), _as_list(columns["pred"])
    if len(outcomes) != 1 and (models or not outcomes):
        raise InputError("y names one outcome. Several columns are for systems' scores, which take no pred.")
    if columns["pred"] is not None and not models:
        raise InputError("pred is an empty list. Name a column, or leave it out if y is a score.")
    predictions: dict[str, Any] = {name: column_of(table, name, "y") for name in outcomes[1:]}
    for place, model in enumerate(models, start=1):
        if isinstance(model, Mapping):
            name = "model" if len(models) == 1 else f"model {place}"
            predictions[name] = pd.DataFrame({label: column_of(table, part, "pred") for label, part in model.items()})
        else:
            values = column_of(table, model, "pred")
            predictions[model] = values
    if len(predictions) < len(models) + len(outcomes) - 1 or outcomes[0] in predictions:
        raise InputError("The same column is named twice among y and pred. Name each once.")
    subgroups = [(name, column_of(table, name, "by")) for name in columns["by"]]
    y = outcomes[0], column_of(table, outcomes[0], "y")
    return Columns(
        y, predictions, one("cluster"), one("crossed"), one("site"), one("time"), one("sample_weight"), subgroups
    )


def _possible_outcomes(wanted: Sequence[MetricLike]) -> list[str]:
    declared = [metric_named(metric) for metric in wanted if not callable(metric)]
    if any("losses" in metric.build for metric in declared):
        raise InputError('"mean" takes scores as y, and no pred. For two systems, give y two columns.')
    return [kind for kind in OUTCOMES if any(kind in metric.build for metric in declared)] or list(OUTCOMES)


def _chosen(
    wanted: Sequence[MetricLike], prespecified: Sequence[str], sample: Sample, settings: Settings
) -> list[Metric]:
    """The metrics asked for; or else the prespecified ones; or else all that suit the data and the method."""
    if asked := wanted or prespecified:
        found = [
            custom_metric(each, UNBOUNDED, sample.outcome) if callable(each) else metric_named(each) for each in asked
        ]
        distinct = {metric.name: metric for metric in found}
        if len(distinct) < len(found):
            raise InputError(f"Two metrics share a name: {quoted(metric.name for metric in found)}. Give each once.")
        return found
    has_calls = sample.prediction != "scores" or sample.threshold is not None or sample.outcome == "multiclass"
    able = {
        "calls": has_calls,
        "scores": sample.prediction != "labels",
        "probabilities": sample.prediction in ("probabilities", "values"),
    }
    takes_odds = sample.prediction != "scores" and sample.threshold is not None
    suited = [
        metric
        for metric in METRICS.values()
        if sample.outcome in metric.build
        and sample.outcome in (metric.build if metric.reported is None else metric.reported)
        and able[metric.needs]
        and (metric.name != "net_benefit" or takes_odds)
    ]
    return list(filter(METHOD_SUITS.get(settings.method, lambda metric: True), suited)) or suited


def _headline(claim: str | None, statements: Mapping[str, str]) -> str:
    if claim in SITE_CLAIMS and claim not in statements:
        raise InputError(f'claim="{claim}" is about sites. Give site, or leave out claim.')
    return next(iter(statements)) if claim is None else choice("claim", claim, statements)


def _baseline(baseline: str | None, names: Sequence[str], noninferiority: object) -> str | None:
    if len(names) > 1:
        return names[-1] if baseline is None else choice("baseline", baseline, names)
    if baseline is not None or noninferiority is not None:
        raise InputError("baseline and noninferiority are for comparing models. Give two or more predictions.")
    return None


def _margins(
    noninferiority: float | Mapping[str, float] | None, metrics: Sequence[Metric], settings: Settings
) -> dict[str, tuple[float, str]]:
    """Each metric's non-inferiority margin and good direction."""
    if noninferiority is None:
        return {}
    by_name = {metric.name: metric for metric in metrics}
    given = noninferiority if isinstance(noninferiority, Mapping) else {metrics[0].name: noninferiority}
    margins = {
        choice("noninferiority's metric", name if name in by_name else canonical_name(name), by_name): margin
        for name, margin in given.items()
    }
    return {
        name: (margin, noninferiority_side(by_name[name], margin, settings.alternative))
        for name, margin in margins.items()
    }


def _comparisons(
    metrics: Sequence[Metric],
    study: Study,
    settings: Settings,
    names: Sequence[str],
    baseline: str,
    margins: Mapping[str, tuple[float, str]],
) -> dict[str, dict[str, Comparison | Undefined]]:
    """Each other model minus the baseline. Holm's adjustment runs over the models, within each metric."""
    found: dict[str, dict[str, Comparison | Undefined]] = {name: {} for name in names if name != baseline}
    method = "auto" if settings.method in ("wilson", "exact") else settings.method
    for metric in tracked(metrics, len(metrics), "Comparisons"):
        margin, side = margins.get(metric.name, (None, settings.alternative))
        own = replace(settings, method=method, alternative=side, design_effect=False)
        for name, row in found.items():
            models = names.index(name), names.index(baseline)
            row[metric.name] = attempt(estimate_difference, metric, study, own, models, margin)
        tested = {name: each for name, row in found.items() if isinstance(each := row[metric.name], Comparison)}
        if len(tested) > 1:
            from statsmodels.stats.multitest import multipletests

            adjusted = multipletests([each.p_value for each in tested.values()], method="holm")[1]
            for (name, each), p_value in zip(tested.items(), adjusted, strict=True):
                found[name][metric.name] = replace(each, p_adjusted=float(p_value))
    return found
