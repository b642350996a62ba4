"""An interval, and a paired comparison."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from testsize.inputs.options import ALTERNATIVES
from testsize.intervals.limits import margin_of
from testsize.support.errors import InputError
from testsize.support.results import UNLISTED, Result

if TYPE_CHECKING:
    import pandas as pd

    from testsize.intervals.study import Scored, Study


@dataclass(frozen=True)
class Undefined:
    """Stands in a report where a metric, or only its interval, does not exist.

    Attributes
    ----------
    metric, reason
        The metric's name, and why these rows give it no value or no interval.
    estimate
        The metric's value if only the interval is missing, and otherwise None.
    low, high
        Always None, so that code which reads an `Interval` can read this too.

    Examples
    --------
    >>> import testsize as ts
    >>> table = ts.example()
    >>> report = ts.evaluate(table, y="y", pred="p", cluster="donor", metrics=["auc", "ppv"], threshold=1.0)
    >>> isinstance(report["ppv"], ts.Undefined), report["ppv"].low
    (True, None)
    """

    metric: str
    reason: str
    estimate: float | None = None
    low: None = None
    high: None = None


@dataclass(frozen=True, kw_only=True)
class Interval(Result):
    """A metric with its confidence interval.

    Attributes
    ----------
    metric, estimate
        The metric's name, and its value on these rows.
    low, high
        The confidence limits. A one-sided interval runs to the end of the metric's range, which JSON gives as null if
        it is infinite.
    margin
        Half the width. For a one-sided interval, it is the distance from the estimate to the limit.
    se, df
        The standard error, on the metric's own scale, and its degrees of freedom. `df` is None where the method uses
        the normal or the binomial distribution.
    confidence_level, alternative, threshold
        The options that were used. A threshold that was chosen on the data is given here too.
    method, description, steps
        The method's name; the method in words; and the parts of the default method that acted, by the names that the
        manual's page on interval methods gives them.
    rows, events, dropped
        The rows that were scored, the events among them (None if the outcome has no events), and the rows that were
        left out for missing values. Counts are never weighted.
    clusters
        The number of independent units, which are the rows themselves if no cluster was given.
    numerator, denominator
        The two counts of rows behind a proportion, and None for other metrics.
    se_rows, rows_as_unit
        The standard error and the limits that ignoring the clusters would give.
    design_effect, effective_size
        The variance divided by the variance with rows as the unit; and the rows that count, divided by the design
        effect if that exceeds 1. A report's sites, subgroups and differences leave these empty.
    n_resamples, seed, undefined_share
        For a bootstrap: the number of resamples, their seed, and the share of them in which the metric was undefined.
    heavy_tailed
        Whether a few rows carry an unbounded metric, so that the interval may cover too rarely. A note then says so.
    fold_factor
        For cross-validation, the factor by which the dependence between folds multiplied the variance.
    scored
        A `Scored`, which says which rows, which outcome and which positive class the result is of.
    notes
        Anything else that you should know about this result, as sentences.

    Examples
    --------
    >>> import testsize as ts
    >>> table = ts.example()
    >>> found = ts.interval("auc", table["y"], table["p"], cluster=table["donor"])
    >>> round(found.low, 2), round(found.high, 2), round(found.design_effect, 1)
    (0.74, 0.85, 4.4)
    """

    metric: str
    estimate: float
    low: float
    high: float
    margin: float
    se: float
    confidence_level: float
    alternative: str
    method: str
    description: str
    df: float | None
    rows: int
    events: int | None
    clusters: int
    design_effect: float | None
    effective_size: float | None
    se_rows: float
    rows_as_unit: tuple[float, float] | None = None
    numerator: int | None = None
    denominator: int | None = None
    threshold: float | None = None
    n_resamples: int | None = None
    seed: int | None = None
    undefined_share: float | None = None
    dropped: int = 0
    notes: tuple[str, ...] = ()
    steps: tuple[str, ...] = ()
    heavy_tailed: bool = False
    fold_factor: float | None = None
    scored: Scored | None = None
    study: Study = field(metadata=UNLISTED, repr=False, compare=False)  # so that a plan can resample it as a pilot

    @property
    def width(self) -> float:
        """The distance from `low` to `high`."""
        return self.high - self.low

    @property
    def margin_with_rows(self) -> float | None:
        """The margin of `rows_as_unit`."""
        return self.rows_as_unit and margin_of(self.estimate, *self.rows_as_unit, ALTERNATIVES[self.alternative])

    def to_frame(self) -> pd.DataFrame:
        """The result as one row."""
        import pandas as pd

        row: dict[str, Any] = {key: value for key, value in self.to_dict().items() if not isinstance(value, list)}
        return pd.DataFrame([{**row, "notes": " ".join(self.notes)}])


@dataclass(frozen=True, kw_only=True)
class Comparison(Interval):
    """The first model's metric minus the second's, on the same rows. It also has all that an `Interval` has.

    Attributes
    ----------
    estimates
        The two models' own values.
    null, p_value
        The difference that is tested, which is 0 unless the test is of non-inferiority, and the p-value against it.
        The p-value is under 1 - `confidence_level` exactly when the interval leaves `null` out.
    p_adjusted
        The p-value after Holm's adjustment, when several models are compared with one baseline.
    noninferiority
        The margin by which the first model may be worse, if one was given.
    wins, losses
        For a proportion, the number of rows that only the first model got right, and that only the second did.

    Examples
    --------
    >>> import testsize as ts
    >>> table = ts.example()
    >>> found = ts.compare("brier", table["y"], table["p"], table["p_simple"], cluster=table["donor"])
    >>> found.estimate < 0, found.better
    (True, True)
    """

    estimates: tuple[float, float]
    p_value: float
    null: float = 0.0
    noninferiority: float | None = None
    wins: int | None = None
    losses: int | None = None
    p_adjusted: float | None = None
    good_side: int = field(default=0, metadata=UNLISTED, repr=False)  # 1 if higher is better, -1 if lower; or 0
    p_no_difference: float = field(default=1.0, metadata=UNLISTED, repr=False)  # adjusted if `p_value` is

    @property
    def better(self) -> bool | None:
        """Whether the first model is shown to be better. None if the metric has no good direction."""
        if not self.good_side:
            return None
        return bool(self.good_side * self.estimate > 0 and self.p_no_difference < 1 - self.confidence_level)

    @property
    def not_worse(self) -> bool | None:
        """Whether the first model is shown not to be worse by `noninferiority` or, with no margin, at all."""
        return self.better if self.noninferiority is None else bool(self.significant)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"better": self.better, "not_worse": self.not_worse}

    @property
    def significant(self) -> bool:
        """Whether the test, adjusted if it is one of several, rejects `null`. A worse model can, too."""
        return (self.p_value if self.p_adjusted is None else self.p_adjusted) < 1 - self.confidence_level

    @property
    def mcnemar_p_value(self) -> float:
        """McNemar's exact two-sided p-value, for a proportion on independent rows."""
        from statsmodels.stats.contingency_tables import mcnemar

        if self.wins is None or self.clusters < self.rows or self.study.samples[0].weight is not None:
            raise InputError(
                "McNemar's test is for paired 0/1 results of fixed models on independent, unweighted rows. Use p_value."
            )
        return float(mcnemar([[0, self.wins], [self.losses, 0]], exact=True).pvalue)
