"""Mean losses, and the other metrics that come from sums of outcomes and predictions."""

import math
from typing import Any

import numpy as np

from testsize.inputs.outcomes import Binary, Categorical, RowScores, Sample
from testsize.metrics.statistic import Combined, Statistic, Tail
from testsize.metrics.totals import Mean, Totals, mean_of
from testsize.metrics.units import Units
from testsize.support.arrays import UNBOUNDED, Floats, dot
from testsize.support.errors import UndefinedMetricError
from testsize.support.messages import Option
from testsize.support.wording import counted

POSITIVE, BELOW_ONE = (0.0, math.inf), (-math.inf, 1.0)


def mean(sample: RowScores, units: Units) -> Statistic:
    if sample.bounds[1] > 1 and math.isfinite(sample.bounds[1]):  # stated bounds outrank scores that look like 0/1
        return Mean(sample, units, sample.y, sample.bounds)
    return mean_of(sample, units, sample.y, sample.bounds)


def brier(sample: Sample, units: Units) -> Statistic:
    return mean_of(sample, units, (sample.y - sample.pred) ** 2, (0.0, 1.0))


def scaled_brier(sample: Binary, units: Units) -> Statistic:
    """One minus the Brier score over that of giving every row the observed risk."""
    if sample.events in (0, len(sample)):
        raise UndefinedMetricError("every row has the same outcome. Use brier.")

    def value(events: Any, non_events: Any, errors: Any) -> Any:
        return 1 - errors / events - errors / non_events

    columns = [units.sums(sample.weighted(each)) for each in (sample.y, ~sample.y, (sample.y - sample.pred) ** 2)]
    return _ScaledBrier(
        columns, value, columns[0] / columns[0].sum() ** 2 + columns[1] / columns[1].sum() ** 2, BELOW_ONE
    )


class _ScaledBrier(Totals):
    tail, least_size = Tail.SKEWED, 4.0

    @property
    def size(self) -> float:
        return float(1 / (1 / self.totals[0] + 1 / self.totals[1]))

    def support(self) -> dict[str, int]:
        events, non_events = (int(np.count_nonzero(column)) for column in self.columns[:2])
        return {"positive rows": events, "negative rows": non_events}


def log_loss(sample: Categorical, units: Units) -> Statistic:
    chance = sample.chance_of_outcome()
    refuse_impossible(len(chance) - int(np.count_nonzero(chance)))
    return Mean(sample, units, -np.log(chance), POSITIVE)


def refuse_impossible(count: int) -> None:
    """Refuse outcomes that were given no chance at all, whose log odds are infinitely wrong."""
    if count:
        raise UndefinedMetricError(
            f"in {counted(count, 'row')} the outcome that happened had a probability of exactly 0. Use unrounded "
            "probabilities, or use ",
            Option("clip", 0.001),
            " to keep them that far from 0 and 1; the result will depend on the clip.",
        )


def mse(sample: Sample, units: Units) -> Statistic:
    return Mean(sample, units, (sample.y - sample.pred) ** 2, POSITIVE)


class Rmse(Combined):
    def __init__(self, sample: Sample, units: Units) -> None:
        super().__init__([mse(sample, units)], lambda value: np.sqrt(np.maximum(value, 0)), POSITIVE)


def mae(sample: Sample, units: Units) -> Statistic:
    return Mean(sample, units, np.abs(sample.y - sample.pred), POSITIVE)


def mean_error(sample: Sample, units: Units) -> Statistic:
    return Mean(sample, units, sample.y - sample.pred, UNBOUNDED)


class _OfMoments(Totals):
    """A function of the total weight, and of the weighted sums of some columns."""

    tail, least_size = Tail.HEAVY, 20.0

    def __init__(
        self, sample: Sample, units: Units, columns: list[Floats], value: Any, limits: tuple[float, float]
    ) -> None:
        mass = units.mass(sample)
        super().__init__([mass, *(units.sums(sample.weighted(column)) for column in columns)], value, mass, limits)


def r2(sample: Sample, units: Units) -> Statistic:
    """1 - SSE / SST, with SST about the mean of the rows in use."""
    y = _centred(sample.y, "outcome")

    def value(mass: Any, total: Any, squares: Any, errors: Any) -> Any:
        return 1 - errors / _spread(mass, total, squares)

    return _OfMoments(sample, units, [y, y * y, (sample.y - sample.pred) ** 2], value, (-math.inf, 1.0))


class Line(_OfMoments):
    """The slope or the intercept of the least-squares line of outcome on prediction."""

    def __init__(self, sample: Sample, units: Units, *, slope: bool) -> None:
        x, y = _centred(sample.pred, "prediction"), sample.y - sample.y.mean()
        x_centre, y_centre = sample.pred.mean(), sample.y.mean()

        def value(mass: Any, x_total: Any, y_total: Any, squares: Any, products: Any) -> Any:
            fitted = (products - x_total * y_total / mass) / _spread(mass, x_total, squares)
            return fitted if slope else y_centre + y_total / mass - fitted * (x_centre + x_total / mass)

        super().__init__(sample, units, [x, y, x * x, x * y], value, UNBOUNDED)
        self._slope, self._x_centre, self.unbiased = slope, x_centre, True

    def model_se(self) -> tuple[float, float] | None:
        """As a linear regression prints it."""
        _, x, y, *_ = self.columns
        if len(x) < 3:
            return None
        residual = y - dot(x, y) / dot(x, x) * x
        leverage = 1 / dot(x, x) if self._slope else 1 / len(x) + self._x_centre**2 / dot(x, x)
        return math.sqrt(dot(residual, residual) / (len(x) - 2) * leverage), len(x) - 2


class ObservedOverExpected(Totals):
    """`outcomes` are the weighted outcomes, where they do not weigh as the predictions do."""

    def __init__(self, sample: Sample, units: Units, outcomes: Floats | None = None) -> None:
        if sample.y.min() < 0 or sample.pred.min() < 0 or not sample.pred.any():
            raise UndefinedMetricError(
                "it needs outcomes and predictions that are never negative, and some prediction above 0. "
                "Use calibration_intercept."
            )
        observed = units.sums(sample.weighted(sample.y) if outcomes is None else outcomes)
        expected = units.sums(sample.weighted(sample.pred))
        binary = isinstance(sample, Binary)
        information = units.sums(sample.weighted(sample.pred * (1 - sample.pred))) if binary else expected
        super().__init__([observed, expected], np.divide, information if information.any() else expected, POSITIVE)
        self.tail = Tail.LIGHT if binary else Tail.HEAVY

    def support(self) -> dict[str, int]:
        return {"positive rows": int(np.count_nonzero(self.columns[0]))}


def _centred(values: Floats, role: str) -> Floats:
    """Centred first, so that sums of squares keep their digits whatever the origin."""
    if values.min() == values.max():
        raise UndefinedMetricError(f"every row has the same {role}. Use mse or mae.")
    centred: Floats = values - values.mean()
    return centred


def _spread(mass: Any, total: Any, squares: Any) -> Any:
    """The sum of squares about the mean, or NaN where nothing but rounding error is left."""
    spread = squares - total * total / mass
    return np.where(spread > 1e-12 * squares, spread, np.nan)
