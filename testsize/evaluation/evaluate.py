"""`evaluate`: from a table of locked predictions to a report."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, Unpack

from testsize.evaluation.agenda import agenda_of
from testsize.evaluation.assembling import report_on
from testsize.evaluation.columns import Names, Prediction
from testsize.evaluation.locking import logged
from testsize.evaluation.report import Report
from testsize.evaluation.request import NOT_GIVEN, read_request
from testsize.intervals.preparation.columns import prepare
from testsize.intervals.request import MetricLike, Options

if TYPE_CHECKING:
    from testsize.splitting import Manifest


def evaluate(
    table: Any,
    *,
    y: Names,
    pred: Prediction | Sequence[Prediction] | None = None,
    denominator: Names | None = None,
    model: Names | None = None,
    item: Names | None = None,
    better: str | None = None,
    cluster: Names | None = NOT_GIVEN,
    site: str | None = None,
    crossed: Names | None = None,
    time: str | None = None,
    by: Names | None = None,
    sample_weight: str | None = None,
    follow_up: str | None = None,
    censoring_by: Names | None = None,
    metrics: MetricLike | Sequence[MetricLike] | None = None,
    claim: str | None = None,
    baseline: str | None = None,
    noninferiority: float | Mapping[str, float] | None = None,
    simultaneous: bool = False,
    subgroup_margin: float | None = None,
    require: str | Sequence[str] | None = None,
    period: str | None = None,
    reference: Any = None,
    decision_thresholds: Sequence[float] | None = None,
    fold: str | Literal[False] | None = None,
    repeat: str | Literal[False] | None = None,
    partition: str | None = None,
    part: Any = None,
    manifest: "str | PathLike[str] | Manifest | None" = None,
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
    denominator
        What `y` is divided by, for a ratio of two totals such as a word error rate. Give one column for all the
        systems, or one for each.
    model, item
        For a long table, with a row for each model, item and sample. Every model must have every item. An item's
        samples count as one piece of evidence.
    better
        "higher" or "lower", for a mean, a ratio or your own metric. Unless it is given, the highest mean and the lowest
        ratio rank first.
    cluster
        The independent unit; a list is one composite id. It is required: pass None if rows are independent.
    site, claim
        With `site` there are three claims: "these_sites", "average_site" and "new_site". `claim` picks the headline.
    crossed, time, sample_weight
        The columns of a second grouping that crosses `cluster`, of dates, and of sampling weights, as in `interval`.
    follow_up, censoring_by
        For a time to an event, with `horizon`: the column of times, and the groups between which censoring may differ.
    by
        One or more columns of subgroups, each of which gets its own results.
    simultaneous
        Whether the intervals for one column's subgroups are widened so that they all hold at once.
    subgroup_margin
        A subgroup whose main metric has a wider margin than this is marked as too small. The default is 0.1, or a
        fifth of a row's SD for a metric with units.
    metrics
        Names, or your own `function(y, pred)`, which gets a binary outcome as booleans. The first is the main one.
    baseline
        The prediction that the others are compared with, by default the last.
    noninferiority
        Test that each model is not worse than the baseline by this much. Give a margin for the main metric, or a
        dict of margins by metric.
    require
        A gate: bounds such as "ppv>=0.8", "auc difference>=-0.02" or "sensitivity>=0.7 in every subgroup". The
        report's `passed` says whether the one-sided limits show them all.
    period, reference
        With `time`, results by "day", "week", "month", "quarter" or "year", and flags for changes from the reference:
        the first period, or one such as "2024Q1" or "2024-01/2024-06".
    threshold, decision_thresholds
        One threshold or a list, of which the first is the main one; and the risks at which to give the decision curve.
    fold, repeat
        For out-of-fold predictions, the columns of folds and of repeats. A column that plainly is one must be named,
        or dismissed with False.
    partition, part
        The column that marks training and test rows, which is found by its labels unless named; and the rows to score:
        "test", another of its labels, or "all". Where there is such a column, `part` is required.
    manifest
        A split's manifest, by its path or from `open_manifest`. The rows must be its test rows, the look is logged, and
        its plan's bound is required. If the plan has looks, the next batch is scored with those before it, and
        `stopping` says whether to go on.
    **options
        The other options of `interval`, such as `pos_label`, `unit`, `nan_policy` and `confidence_level`.

    Returns
    -------
    Report
        One table of `findings`, with views of it such as `metrics`, `comparisons` and `subgroups`; the `curves`; and a
        `methods` paragraph that cites the source of each method that acted.

    Examples
    --------
    >>> import testsize as ts
    >>> report = ts.evaluate(ts.example(), y="y", pred="p", cluster="donor")
    >>> round(report.metrics["auc"].estimate, 3)
    0.8
    """
    keywords = {name: value for name, value in locals().items() if name != "options"}  # before any other name is bound
    request = read_request({**keywords, **options}, options)
    study = prepare(request.given, request.outcomes, request.options)
    agenda = agenda_of(request, study)
    return logged(report_on(study, agenda, request), agenda, request)
