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
    """Stands in a report where a metric, or only its interval, does not exist."""

    metric: str
    reason: str
    estimate: float | None = None
    low: None = None
    high: None = None


@dataclass(frozen=True, kw_only=True)
class Interval(Result):
    """A metric with its confidence interval. A one-sided interval runs to the end of the metric's range."""

    metric: str
    estimate: float
    low: float
    high: float
    margin: float  # half the width; if one-sided, the distance from the estimate to the limit
    se: float  # on the metric's own scale
    confidence_level: float
    alternative: str
    method: str
    description: str  # the method in words
    df: float | None  # None where the method uses the normal or binomial distribution
    rows: int
    events: int | None  # None unless the outcome is binary
    clusters: int  # the independent units: the rows themselves when no cluster was given
    unit: str = field(default="cluster", metadata=UNLISTED, repr=False)  # what `clusters` counts
    design_effect: float | None  # the variance over that with rows as the unit; None if that is 0
    effective_size: float | None  # the rows that count, over the design effect if that exceeds 1
    se_rows: float  # the standard error with rows as the unit
    rows_as_unit: tuple[float, float] | None = None  # the limits that ignoring the clusters would wrongly give
    numerator: int | None = None  # of a proportion, in rows
    denominator: int | None = None
    threshold: float | None = None
    n_resamples: int | None = None
    seed: int | None = None
    undefined_share: float | None = None  # of the resamples
    dropped: int = 0  # rows with missing values
    notes: tuple[str, ...] = ()
    steps: tuple[str, ...] = ()  # the parts of the default method that acted, as docs/methods.md names them
    heavy_tailed: bool = False  # a few rows carry it, so that the interval may fall short; a note says so
    fold_factor: float | None = None  # by which dependence between folds multiplied the variance
    scored: Scored | None = None  # which rows, outcome and positive class it is of
    study: Study = field(metadata=UNLISTED, repr=False, compare=False)  # so that a plan can resample it as a pilot

    @property
    def width(self) -> float:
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
    """The first model's metric minus the second's, on the same rows."""

    estimates: tuple[float, float]
    p_value: float  # against `null`; under 1 - confidence_level exactly when the interval leaves `null` out
    null: float = 0.0
    noninferiority: float | None = None
    wins: int | None = None  # for a proportion, the rows that only the first model got right
    losses: int | None = None
    p_adjusted: float | None = None  # by Holm's method, when several models are compared with one baseline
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
