"""Intervals and comparisons on a prepared study. The public functions, reports and simulated plans all come here."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

from testsize.inputs import options
from testsize.inputs.outcomes import RowScores, Sample, Untyped
from testsize.intervals.censoring import censoring_notes
from testsize.intervals.design import finite_deviations
from testsize.intervals.inference import Inference, Solution, can_refit
from testsize.intervals.methods import classical, out_of_fold, score
from testsize.intervals.preparation.suitability import check_suits
from testsize.intervals.result import Comparison, Interval, Undefined
from testsize.intervals.settings import CLASSICAL_METHODS, CORRECTED_T, OWN_METHODS, Settings
from testsize.intervals.study import Study
from testsize.metrics import Metric
from testsize.metrics.estimands import Estimand, Paired, statistic_of
from testsize.metrics.statistic import Combined, Tail
from testsize.metrics.totals import Rate
from testsize.metrics.units import Units
from testsize.support.arrays import standard_moments
from testsize.support.errors import InputError, UndefinedMetricError
from testsize.support.messages import Message, Option
from testsize.support.wording import counted, listed

FEW_CLUSTERS = 3
HEAVY_KURTOSIS = 30  # twice that of squared normal errors; also the count of carrying rows that is enough
Found = TypeVar("Found")


def estimate(metric: Metric, study: Study, settings: Settings, model: int = 0) -> Interval:
    """The interval for one of a study's models."""
    sample = study.samples[model]
    with naming(metric):
        check_suits(metric, sample)
        inference = Inference(Estimand(metric, [sample]), study, settings)
        solution = solve(inference)
        if study.clustered and settings.design_effect and inference.design.units.count <= FEW_CLUSTERS:
            solution.notes.append(_own_values(metric, sample, study))
        return Interval(**_fields(inference, solution, sample))


def solve(inference: Inference) -> Solution:
    if inference.study.samples[0].folds is not None or inference.settings.method == CORRECTED_T:
        return out_of_fold.solve(inference, _solve_as_fixed)
    return _solve_as_fixed(inference)


def _solve_as_fixed(inference: Inference) -> Solution:
    method, is_mean = inference.settings.method, inference.study.unit == "per_cluster"
    if method not in OWN_METHODS and len(inference.statistics) > 1:
        raise InputError(
            Option("method", method),
            " has no form for crossed groupings. Use ",
            Option("method", "auto"),
            " or ",
            Option("method", "bootstrap"),
            ".",
        )
    if method in CLASSICAL_METHODS:
        return classical.solve(inference)
    if method == "jackknife" or (method == "auto" and (inference.metric.declared or is_mean)):
        return score.solve(inference, inference.design.spread(inference.statistics))
    from testsize.intervals.methods import resampled

    return resampled.by_standard_error(inference) if method in OWN_METHODS else resampled.by_quantiles(inference)


def _own_values(metric: Metric, sample: Sample, study: Study) -> str:
    """With so few clusters, their own values say more than the interval can."""
    units, values = study.design.units, []
    for unit in range(units.count):
        own = sample.take(units.of_row == unit)
        try:
            value = f"{statistic_of(metric, own, Units(len(own))).estimate:.3g}"
        except UndefinedMetricError:
            value = "undefined"
        values.append(f"{study.unit_label(unit)!r} {value}")
    clusters = study.nouns.clusters
    return f"Only {units.count} {clusters} show how {clusters} vary. Their own values: {listed(sorted(values))}."


def estimate_derived(estimand: Estimand, study: Study, settings: Settings) -> Interval | Undefined:
    """The interval for something made from a metric, such as the gap between two subgroups."""

    def find(metric: Metric) -> Interval:
        with naming(metric):
            inference = Inference(estimand, study, settings)
            return Interval(**_fields(inference, solve(inference), study.samples[0]))

    return attempt(find, estimand.metric)


def estimate_difference(
    metric: Metric,
    study: Study,
    settings: Settings,
    models: tuple[int, int] = (0, 1),
    noninferiority: float | None = None,
) -> Comparison:
    """The first model minus the second. With `noninferiority`, `settings.alternative` is the good direction."""
    first, second = (study.samples[model] for model in models)
    with naming(metric):
        for sample in (first, second):
            check_suits(metric, sample)
        inference = Inference(Estimand(metric, [first, second]), study, settings)
        solution = solve(inference)
        identical = np.array_equal(first.y, second.y) and np.array_equal(first.pred, second.pred)
        if identical:
            solution.notes.append("The two models give the same value on every row.")
        fields = _fields(inference, solution, first, may_be_zero=identical)
    assert isinstance(inference.statistic, Combined) and solution.p_value is not None
    a, b = inference.statistic.parts
    null = 0.0 if noninferiority is None else -noninferiority if settings.alternative == "greater" else noninferiority
    if isinstance(a, Rate) and isinstance(b, Rate) and not (metric.among_calls or first.is_censored or first.folds):
        fields["wins"], fields["losses"] = int((a.values & ~b.values).sum()), int((b.values & ~a.values).sum())
    one, other = solution.estimates or (a.estimate, b.estimate)
    p_value = solution.p_value(null, settings.alternative)
    fields["good_side"] = metric.good_side or options.ALTERNATIVES[settings.alternative]
    fields["p_no_difference"] = solution.p_value(0.0, settings.alternative) if null else p_value
    return Comparison(**fields, estimates=(one, other), p_value=p_value, null=null, noninferiority=noninferiority)


def attempt(find: Callable[..., Found], metric: Metric, *arguments: Any, **options: Any) -> Found | Undefined:
    """`find(metric, ...)`, or the reason why there is nothing to find. One undefined metric then stops no other."""
    try:
        return find(metric, *arguments, **options)
    except UndefinedMetricError as error:
        return Undefined(metric.name, error.message, error.estimate)


def noninferiority_side(metric: Metric, margin: float, alternative: str) -> str:
    """The direction in which the first model must be shown not to fall short by `margin`."""
    options.number("noninferiority", margin, 0, metric.range[1] - metric.range[0])
    good = {"higher": "greater", "lower": "less", None: alternative}[metric.better]
    if good == "two-sided":
        raise InputError(
            f"Non-inferiority needs a good direction, and {metric.name} has none of its own. Use ",
            Option("alternative", "greater"),
            " if higher is better, or ",
            Option("alternative", "less"),
            " if lower is.",
        )
    if alternative not in ("two-sided", good):
        raise InputError(
            f"For {metric.name}, {metric.better} is better, so ",
            Option("alternative"),
            f' must be "{good}" or left out.',
        )
    return good


@contextmanager
def naming(metric: Metric) -> Iterator[None]:
    """Turn the reason why a metric is undefined into a sentence that names it."""
    try:
        yield
    except UndefinedMetricError as error:
        fault = "is undefined" if error.estimate is None else f"is {error.estimate:.4g}, but has no interval"
        raise UndefinedMetricError(f"{metric.name} {fault}: ", error.message, estimate=error.estimate) from None


def _carrying_rows(inference: Inference) -> float | None:
    """Kish's count of the rows' squared influence values, if it is so few that unseen rows may matter more."""
    statistic, study = inference.statistic, inference.study
    if statistic.tail < Tail.HEAVY or math.isfinite(statistic.range[1] - statistic.range[0]):
        return None
    if isinstance(statistic, Paired) and statistic.agreeing > 0.5:  # few disagreements are no long tail
        return None
    if not can_refit(inference.metric, len(study)):
        return None
    deviations = finite_deviations(inference.row_statistic if study.pools_rows else statistic)
    rows, kurtosis = len(deviations), standard_moments(deviations)[1]
    return rows / kurtosis if kurtosis > max(HEAVY_KURTOSIS, rows / HEAVY_KURTOSIS) else None


def _on_pooling(study: Study) -> str:
    return Message(
        f"This pools the rows of all {study.nouns.clusters}. For the mean of each {study.nouns.cluster}'s own value, "
        "such as the mean Dice, use ",
        Option("unit", "per_cluster"),
        ".",
    )


def _fields(inference: Inference, solution: Solution, sample: Sample, may_be_zero: bool = False) -> dict[str, Any]:
    statistic, study, settings, metric = inference.statistic, inference.study, inference.settings, inference.metric
    value, (least, most) = statistic.estimate if solution.estimate is None else solution.estimate, statistic.range
    low, high = max(solution.limits[0], least), min(solution.limits[1], most)
    if not (high - low > 1e-12 * abs(value) or may_be_zero):
        advice: str = (
            Message("Use ", Option("method", "auto"), ".")
            if settings.method != "auto"
            else Message("For a score with known limits, give ", Option("bounds"), ".")
        )
        if settings.method == "auto" and not isinstance(sample, RowScores | Untyped):
            advice = "Check that the predictions vary, and are not a copy of the outcome."
        raise UndefinedMetricError(
            "the rows show no variation in it, so its width would be zero. ", advice, estimate=value
        )
    low, high, margin = settings.sided(value, (low, high), statistic.range)
    rows_as_unit: tuple[float, float] | None
    se_rows, rows_as_unit, effect = (math.nan, None, None) if study.clustered else (solution.se, None, 1.0)
    if study.pools_rows and settings.design_effect:
        se_rows, rows_as_unit = inference.with_rows_as_units
        if solution.fold_factor is not None:  # that factor is no effect of the clusters
            se_rows, rows_as_unit = se_rows * math.sqrt(solution.fold_factor), None
        effect = (solution.se / se_rows) ** 2 if se_rows > 1e-14 * abs(value) else None
    rate = statistic if isinstance(statistic, Rate) else None
    counting, carriers = rate.effective_rows if rate else sample.effective_rows(), _carrying_rows(inference)
    rate = rate if rate and (solution.estimate is None or math.isclose(value, rate.estimate)) else None
    notes = [*study.notes, *statistic.notes, *solution.notes]
    if study.unit == "cluster" and not (isinstance(statistic, Paired) or metric.is_row_mean):
        notes.append(_on_pooling(study))
    if study.clustered and settings.design_effect and "censoring" in solution.steps:
        notes += sample.keep(censoring_notes, inference.design.units, study.nouns)
    if carriers is not None:
        instead = "the errors on a log scale" if metric.name == "mae" else "the MAE"
        instead = instead if sample.has_outcome and sample.pred is not None else "a median or a capped score"
        notes.append(
            f"As few as {counted(math.ceil(carriers), 'row')} of {len(study):,} carry the variation in the "
            f"{metric.title}. Rarer, larger ones may be missing from the sample, and then no interval reaches the "
            f"true value. Read it beside {instead}."
        )
    resampled = solution.undefined_share is not None
    return {
        "metric": metric.name,
        "estimate": value,
        "low": low,
        "high": high,
        "margin": margin,
        "se": solution.se,
        "confidence_level": settings.confidence_level,
        "alternative": settings.alternative,
        "method": solution.method,
        "description": solution.description,
        "df": None if math.isinf(solution.df) else float(solution.df),
        "rows": len(study),
        "events": sample.events,
        "clusters": inference.design.units.count,
        "design_effect": effect,
        "effective_size": counting / max(effect, 1.0) if effect is not None else None,
        "se_rows": se_rows,
        "rows_as_unit": rows_as_unit,
        "numerator": rate.successes if rate and not sample.is_censored else None,
        "denominator": rate.trials if rate and not sample.is_censored else None,
        "threshold": sample.threshold if metric.takes_threshold else None,
        "n_resamples": settings.n_resamples if resampled else None,
        "seed": settings.seed if resampled else None,
        "undefined_share": solution.undefined_share,
        "dropped": study.dropped,
        "notes": tuple(notes),
        "fold_factor": solution.fold_factor,
        "steps": solution.steps,
        "heavy_tailed": carriers is not None,
        "scored": study.scored,
        "study": study,
    }
