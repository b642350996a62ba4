"""What `interval`, `compare`, `new_site` and `evaluate` are asked, checked before any value is read."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from testsize.inputs.cells import ConventionOptions
from testsize.inputs.options import checked_bounds, closest
from testsize.inputs.outcomes import Binary
from testsize.inputs.outcomes.operating import THRESHOLD_OPTIONS
from testsize.intervals.settings import Settings, checked_settings
from testsize.metrics import Metric, metric_named
from testsize.metrics.custom import custom_metric
from testsize.support.errors import InputError
from testsize.support.messages import Option

MetricLike = str | Callable[..., Any]
COLUMN_KEYWORDS = (
    *("cluster", "crossed", "site", "time", "sample_weight", "follow_up", "censoring_by"),
    *("fold", "repeat", "partition", "part"),
)


class Options(ConventionOptions, total=False):
    """The options that `interval`, `compare`, `new_site` and `evaluate` share. `interval` describes them."""

    threshold: Any
    at_sensitivity: float | None
    at_specificity: float | None
    pos_label: Any
    horizon: float | None
    censored: Any
    labels: Sequence[Any] | None
    outcome: str | None
    pred_kind: str | None
    clip: float | None
    bounds: tuple[float, float] | None
    block: str | None
    unit: str
    prevalence: float | None
    nan_policy: str
    confidence_level: float
    alternative: str
    method: str
    n_resamples: int
    rng: Any
    n_jobs: int | None


def metrics_in(metrics: MetricLike | Sequence[MetricLike] | None) -> list[MetricLike]:
    """One metric or several, as a list."""
    return [metrics] if isinstance(metrics, str) or callable(metrics) else list(metrics or ())


def declaration(metric: MetricLike, options: Options) -> Metric:
    if not callable(metric):
        return metric_named(metric)
    refuse_own_threshold(options)
    if options.get("pos_label") is None:
        return custom_metric(metric, checked_bounds(options.get("bounds")))
    return custom_metric(metric, checked_bounds(options.pop("bounds", None)), Binary)


def refuse_own_threshold(options: Options) -> None:
    for name in THRESHOLD_OPTIONS:
        if options.get(name) is not None:
            raise InputError(
                "Your own metric gets the predictions as they are. Leave out ", Option(name), ", and apply it there."
            )


def predictions_for(metric: Metric, predictions: Mapping[str, Any]) -> dict[str, Any]:
    """The predictions that were given, which must be what the metric takes."""
    given = {name: values for name, values in predictions.items() if values is not None}
    if metric.of_scores and given:
        raise InputError('"mean" takes one column: a loss or score for each row. For two systems, use compare.')
    if not given:
        refuse_without_predictions(metric)
    return given


def refuse_without_predictions(metric: Metric) -> None:
    if metric.of_ratios:
        raise InputError(
            "ratio needs a ", Option("denominator"), " for each row, such as its words, beside the numerator."
        )
    if metric.declared and not metric.of_scores:
        raise InputError(
            f"{metric.name} needs predictions: give ",
            Option("y"),
            " and ",
            Option("pred"),
            '. For one score a row, such as right or wrong, the metric is "mean".',
        )


def settings_from(options: Options) -> Settings:
    for name in options:
        if name not in Options.__annotations__:
            known = [*Options.__annotations__, *COLUMN_KEYWORDS]
            raise InputError(f"There is no option {name!r}.{closest(name, known)} See help(testsize.interval).")
    return checked_settings(
        options.get("confidence_level", Settings.confidence_level),
        options.get("alternative", Settings.alternative),
        options.get("method", Settings.method),
        options.get("n_resamples", Settings.n_resamples),
        options.get("rng"),
        options.get("n_jobs"),
    )
