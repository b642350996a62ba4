"""`interval` and `compare`."""

from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from testsize.inputs.columns import columns_in
from testsize.intervals.estimation import estimate, estimate_difference, noninferiority_side
from testsize.intervals.preparation.columns import prepare
from testsize.intervals.preparation.given import Columns, Named
from testsize.intervals.request import MetricLike, Options, declaration, predictions_for, settings_from
from testsize.intervals.result import Comparison, Interval
from testsize.metrics import Metric
from testsize.support.errors import InputError
from testsize.support.messages import Option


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
        A name such as "auc", or your own `function(y, pred)`. "mean" takes each row's loss or score, as `y`.
        "ratio" is the sum of `y` over the sum of `pred`, such as errors over words.
    y, pred
        Outcomes and predictions: lists, NumPy arrays, or pandas or polars columns. For a binary outcome, `pred` holds
        probabilities or scores of the positive class, or predicted labels. For several classes it holds predicted
        labels, or a column for each class.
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
        By default 0.95 and "two-sided". "greater" gives a lower limit alone, and "less" an upper one.
    method
        "auto" (that is, "jackknife"), "bootstrap", or a textbook one: "percentile", "bca", "wald", "delong",
        "wilson" or "exact". With `fold`, "corrected_t" is Nadeau and Bengio's.
    n_resamples, rng, n_jobs
        For a bootstrap: the number of resamples (2,000 by default), a seed or NumPy generator, and the number of
        threads, which changes no result. A large report's subgroups use those threads too.

    Returns
    -------
    Interval
        `estimate`, `low`, `high`, `margin`, `se` and `df`; the design effect; the `steps` that acted; and `notes`.

    References
    ----------
    Wilson (1927), JASA 22, 209-212. Korn and Graubard (1998), Survey Methodology 24, 193-201. Zou and Donner (2008),
    Statistics in Medicine 27, 1693-1702. The manual's page on interval methods gives the rest.

    Examples
    --------
    >>> import testsize as ts
    >>> table = ts.example()
    >>> found = ts.interval("auc", table["y"], table["p"], cluster=table["donor"])
    >>> found.clusters, bool(found.low < found.estimate < found.high)
    (300, True)
    """
    declared = declaration(metric, options)
    given = Columns.of(
        ("y", y),
        predictions_for(declared, {"pred": pred}),
        cluster=cluster,
        crossed=crossed,
        site=site,
        time=time,
        sample_weight=sample_weight,
        fold=fold,
        repeat=repeat,
        partition=partition,
        part=part,
        follow_up=follow_up,
        censoring_by=censoring_by,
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
    given = Columns.of(
        *_two_models(declared, y, pred_a, pred_b, denominator),
        cluster=cluster,
        crossed=crossed,
        site=site,
        time=time,
        sample_weight=sample_weight,
        fold=fold,
        repeat=repeat,
        partition=partition,
        part=part,
        follow_up=follow_up,
        censoring_by=censoring_by,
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
