"""`interval`, `compare` and `new_site`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from testsize.inputs.cells import ConventionOptions
from testsize.inputs.columns import columns_in
from testsize.inputs.options import checked_bounds, choice, closest, whole_number
from testsize.inputs.outcomes import Binary
from testsize.intervals.estimation import estimate, estimate_difference, naming, noninferiority_side
from testsize.intervals.methods.classical import has_delong
from testsize.intervals.preparation.columns import prepare
from testsize.intervals.preparation.given import Columns, Named, named
from testsize.intervals.preparation.suitability import check_suits
from testsize.intervals.result import Comparison, Interval
from testsize.intervals.settings import Settings, checked_settings
from testsize.intervals.sites import pooling
from testsize.intervals.sites.result import NewSite
from testsize.metrics import Metric, metric_named
from testsize.metrics.custom import custom_metric
from testsize.support.errors import InputError
from testsize.support.messages import Option

MetricLike = str | Callable[..., Any]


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


def interval(
    metric: MetricLike,
    y: Any,
    pred: Any = None,
    *,
    cluster: Any = None,
    crossed: Any = None,
    site: Any = None,
    time: Any = None,
    sample_weight: Any = None,
    follow_up: Any = None,
    censoring_by: Any = None,
    fold: Any = None,
    repeat: Any = None,
    partition: Any = None,
    part: Any = None,
    **options: Unpack[Options],
) -> Interval:
    """A metric with a confidence interval that allows for clusters.

    Parameters
    ----------
    metric
        A name such as "auc", or your own `function(y, pred)`. "mean" takes one loss or score a row, as `y`.
        "ratio" is the sum of `y` over the sum of `pred`, such as errors over words.
    y, pred
        Outcomes and predictions: lists, NumPy arrays, or pandas or polars columns. For a binary outcome, `pred` holds
        probabilities or scores of the positive class, or predicted labels. For several classes it holds predicted
        labels, or one column a class.
    cluster
        Each row's independent unit, such as its donor. A list of columns is one composite id.
    crossed
        A second grouping that crosses `cluster`, such as the reader.
    site
        Each row's site, for a claim about new clusters at these same sites. For new sites, pass them as `cluster`.
    time, block
        Dates, and "day", "week", "month", "quarter" or "year". The blocks are the clusters, or cross them.
    sample_weight
        Sampling weights. Scaling them changes nothing.
    follow_up, horizon, censored
        For a time to an event: each row's time to its event or last contact, and the time that `pred` is the risk by.
        `y` is then the status. Unless that is 0/1, `pos_label` names the event, `censored` names the label or labels
        for censoring, and any other label is a competing event.
    censoring_by
        Groups between which censoring may differ, such as sites that were given as `cluster`. By default, `site`.
    fold, repeat
        For out-of-fold predictions: each row's fold and, if the rows are there once for each repeat, its repeat.
    partition, part
        Each row's partition, such as "train" or "test", and the one to score: "test", another label, or "all".
    threshold
        A row is called positive when `pred >= threshold`. 0.5 for probabilities; raw scores must state one.
    at_sensitivity, at_specificity
        Choose the threshold on the data, to reach this rate. The interval allows for that, and holds it as `threshold`.
    pos_label
        The positive class. 0/1, -1/1 and booleans need none. With it, your own metric gets `y` as booleans, and
        "mean" scores 1 for that label.
    labels
        The class of each column of `pred`, where the columns are not named by class and not in sorted order.
    outcome
        "binary", "multiclass" or "continuous", where the data leave it open.
    pred_kind
        "probabilities", "scores" or "labels", where the predictions of a binary outcome leave it open.
    decimal, date_format, na, lookalikes
        How text is read, as in `read_table`. Columns follow the same rules here as in a file.
    clip
        Keep probabilities this far from 0 and 1, for log loss and logistic calibration.
    bounds
        `(low, high)` of a bounded score or of your own metric. Either may be infinite.
    unit
        "row" counts rows equally, "cluster" weights clusters equally, and "cluster_mean" averages each cluster's
        predictions first. "per_cluster" works out the metric within each cluster, and averages those values.
    prevalence
        Report the metric at this prevalence, for a test set that was enriched with events.
    nan_policy
        "raise", or "omit" to drop and count incomplete rows.
    confidence_level, alternative
        0.95 and "two-sided". "greater" gives a lower limit alone, and "less" an upper one.
    method
        "auto" (that is, "jackknife"), "bootstrap", or a textbook one: "percentile", "bca", "wald", "delong",
        "wilson" or "exact". With `fold`, "corrected_t" is Nadeau and Bengio's.
    n_resamples, rng, n_jobs
        For the bootstraps: 2000, a seed or NumPy generator, and the number of threads. Threads change no result.

    Returns
    -------
    Interval
        `estimate`, `low`, `high`, `margin`, `se` and `df`; the design effect; the `steps` that acted; and `notes`.

    References
    ----------
    Wilson (1927), JASA 22, 209-212. Korn and Graubard (1998), Survey Methodology 24, 193-201. Zou and Donner (2008),
    Statistics in Medicine 27, 1693-1702. docs/methods.md gives the whole method.

    Examples
    --------
    >>> import testsize as ts
    >>> table = ts.example()
    >>> found = ts.interval("auc", table["y"], table["p"], cluster=table["donor"])
    >>> found.clusters, bool(found.low < found.estimate < found.high)
    (300, True)
    """
    declared = declaration(metric, options)
    given = Columns(
        ("y", y),
        predictions_for(declared, {"pred": pred}),
        named("cluster", cluster),
        named("crossed", crossed),
        named("site", site),
        named("time", time),
        named("sample_weight", sample_weight),
        fold=named("fold", fold),
        repeat=named("repeat", repeat),
        partition=named("partition", partition),
        part=part,
        follow_up=named("follow_up", follow_up),
        censoring_by=named("censoring_by", censoring_by),
    )
    settings = settings_from(options)
    return estimate(declared, prepare(given, list(declared.build), options), settings)


def compare(
    metric: MetricLike,
    y: Any,
    pred_a: Any,
    pred_b: Any = None,
    *,
    denominator: Any = None,
    noninferiority: float | None = None,
    cluster: Any = None,
    crossed: Any = None,
    site: Any = None,
    time: Any = None,
    sample_weight: Any = None,
    follow_up: Any = None,
    censoring_by: Any = None,
    fold: Any = None,
    repeat: Any = None,
    partition: Any = None,
    part: Any = None,
    **options: Unpack[Options],
) -> Comparison:
    """Model a's metric minus model b's on the same rows, with an interval and a p-value that agrees with it.

    For several models against a baseline, with Holm's adjustment, use `evaluate`.

    Parameters
    ----------
    metric, y
        The metric and the outcomes, as in `interval`.
    pred_a, pred_b
        The two models' predictions. "mean" has no outcome, and takes just the two systems' scores:
        `compare("mean", scores_a, scores_b)`.
    denominator
        For "ratio", which takes the two numerators: `compare("ratio", errors_a, errors_b, denominator=words)`. Give a
        pair of columns if each system has its own.
    noninferiority
        Test, one-sided, that a is not worse than b by this much or more.
    cluster, crossed, site, time, sample_weight, follow_up, censoring_by, fold, repeat, partition, part, **options
        As in `interval`.

    Returns
    -------
    Comparison
        An `Interval` for the difference, with both `estimates`, a `p_value`, and whether a is `better` or `not_worse`.

    References
    ----------
    Tango (1998), Statistics in Medicine 17, 891-908. Agresti and Min (2005), Statistics in Medicine 24, 729-740.

    Examples
    --------
    >>> import testsize as ts
    >>> table = ts.example()
    >>> ts.compare("auc", table["y"], table["p"], table["p_simple"], cluster=table["donor"]).significant
    True
    """
    declared = declaration(metric, options)
    given = Columns(
        *_two_models(declared, y, pred_a, pred_b, denominator),
        named("cluster", cluster),
        named("crossed", crossed),
        named("site", site),
        named("time", time),
        named("sample_weight", sample_weight),
        fold=named("fold", fold),
        repeat=named("repeat", repeat),
        partition=named("partition", partition),
        part=part,
        follow_up=named("follow_up", follow_up),
        censoring_by=named("censoring_by", censoring_by),
    )
    settings = settings_from(options)
    if noninferiority is not None:
        settings = replace(settings, alternative=noninferiority_side(declared, noninferiority, settings.alternative))
    study = prepare(given, list(declared.build), options)
    return estimate_difference(declared, study, settings, noninferiority=noninferiority)


def _two_models(metric: Metric, y: Any, pred_a: Any, pred_b: Any, denominator: Any) -> tuple[Named, dict[str, Any]]:
    if metric.of_ratios:
        if pred_b is not None or denominator is None:
            raise InputError('To compare ratios, name what they divide by: compare("ratio", a, b, denominator=words).')
        is_pair = isinstance(denominator, list | tuple) and len(denominator) == 2 and all(map(np.ndim, denominator))
        if not is_pair and len(both := columns_in(denominator, "denominator")) == 2:
            denominator, is_pair = [column for _, column in both], True
        first, second = denominator if is_pair else (denominator, denominator)
        return ("numerator_a", y), {"numerator_b": pred_a, "denominator": first, "denominator_b": second}
    if denominator is not None:
        raise InputError(Option("denominator"), f' is for "ratio", and {metric.name} has none to give. Leave it out.')
    if metric.of_scores == (pred_b is not None):
        wanted = "two columns of scores" if metric.of_scores else "the outcome and two predictions"
        raise InputError(f"To compare by {metric.name}, give {wanted}.")
    if metric.of_scores:
        return ("scores_a", y), {"scores_b": pred_a}
    return ("y", y), {"pred_a": pred_a, "pred_b": pred_b}


def new_site(
    metric: MetricLike,
    y: Any,
    pred: Any = None,
    *,
    site: Any,
    cluster: Any = None,
    sample_weight: Any = None,
    follow_up: Any = None,
    censoring_by: Any = None,
    partition: Any = None,
    part: Any = None,
    min_events: int | None = None,
    **options: Unpack[Options],
) -> NewSite:
    """Where the metric will lie at one further site like these, with each site's own result and their average.

    Parameters
    ----------
    metric, y, pred
        The metric, the outcomes and the predictions, as in `interval`.
    site
        Each row's site.
    cluster
        Each row's independent unit within its site, if that is not the row itself.
    min_events
        A site with fewer events or non-events than this is named and not averaged. By default no site is left out for
        this reason, but REML asks for 5.
    method
        "auto" averages over the unknown between-site SD. For k sites, "reml" is the usual meta-analysis with Hartung
        and Knapp's adjustment and k - 1 degrees of freedom, and "reml_riley" has k - 2. Both cover too rarely with few
        sites.
    sample_weight, follow_up, censoring_by, partition, part, **options
        As in `interval`.

    Returns
    -------
    NewSite
        The prediction interval as `low` and `high`, the `average` site's interval, `between_sd`, and the `sites`.

    References
    ----------
    Higgins, Thompson and Spiegelhalter (2009), JRSS A 172, 137-159. Hartung and Knapp (2001), Statistics in
    Medicine 20, 1771-1782.

    Examples
    --------
    >>> import testsize as ts
    >>> table = ts.example()
    >>> found = ts.new_site("auc", table["y"], table["p"], site=table["hospital"], cluster=table["donor"])
    >>> [site.name for site in found.sites]
    ['East', 'North', 'South', 'West']
    """
    declared, method = declaration(metric, options), choice("method", options.get("method", "auto"), pooling.METHODS)
    if site is None:
        raise InputError("A claim about a new site needs each row's site. Give ", Option("site"), ".")
    given = Columns(
        ("y", y),
        predictions_for(declared, {"pred": pred}),
        cluster=named("cluster", cluster),
        site=("site", site),
        weight=named("sample_weight", sample_weight),
        partition=named("partition", partition),
        part=part,
        follow_up=named("follow_up", follow_up),
        censoring_by=named("censoring_by", censoring_by),
    )
    if min_events is None:
        min_events = 0 if method == "auto" else pooling.REML_EVENTS
    settings = settings_from({**options, "method": "auto"})
    study = prepare(given, list(declared.build), options)
    with naming(declared):
        check_suits(declared, study.samples[0])
    studies = pooling.by_site(study)
    textbook = "delong" if has_delong(declared) and follow_up is None else "wald"
    own = pooling.own_results(declared, studies, settings if method == "auto" else replace(settings, method=textbook))
    found = pooling.predict_new_site(
        declared, studies, own, settings, method=method, min_events=whole_number("min_events", min_events, 0)
    )
    return replace(found, notes=(*study.notes, *found.notes), scored=study.scored)


def declaration(metric: MetricLike, options: Options) -> Metric:
    if not callable(metric):
        return metric_named(metric)
    refuse_own_threshold(options)
    if options.get("pos_label") is None:
        return custom_metric(metric, checked_bounds(options.get("bounds")))
    return custom_metric(metric, checked_bounds(options.pop("bounds", None)), Binary)


def refuse_own_threshold(options: Options) -> None:
    for name in ("threshold", "at_sensitivity", "at_specificity"):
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
            known = [
                *Options.__annotations__,
                "cluster",
                "crossed",
                "site",
                "time",
                "sample_weight",
                "follow_up",
                "censoring_by",
                "partition",
                "part",
            ]
            raise InputError(f"There is no option {name!r}.{closest(name, known)} See help(testsize.interval).")
    return checked_settings(
        options.get("confidence_level", Settings.confidence_level),
        options.get("alternative", Settings.alternative),
        options.get("method", Settings.method),
        options.get("n_resamples", Settings.n_resamples),
        options.get("rng"),
        options.get("n_jobs"),
    )
