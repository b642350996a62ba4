"""A user's own metric, given as a function."""

import inspect
import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from testsize.inputs.outcomes import Sample, TimeToEvent, Untyped
from testsize.metrics.catalogue import Metric
from testsize.metrics.statistic import Statistic, Tail
from testsize.metrics.units import Units
from testsize.support.arrays import Counts, Floats, Ints
from testsize.support.errors import InputError, UndefinedMetricError
from testsize.support.messages import Option


def custom_metric(function: Callable[..., Any], bounds: tuple[float, float], outcome: type[Sample] = Untyped) -> Metric:
    """A declaration for `function(y, pred)`, or `function(y)` when there are no predictions."""
    name = getattr(getattr(function, "func", function), "__name__", "metric").replace("<lambda>", "metric")
    return Metric(
        name,
        name,
        dict.fromkeys((outcome, TimeToEvent), partial(Custom, function, bounds)),
        needs="anything",
        range=bounds,
        better=None,
        declared=False,
    )


class Custom(Statistic):
    def __init__(self, function: Callable[..., Any], bounds: tuple[float, float], sample: Sample, units: Units) -> None:
        self.function, self.range, self.sample, self.units = function, bounds, sample, units
        y = sample.y
        flags = y.ndim == 1 and y.dtype.kind in "biuf" and 0 < np.count_nonzero(y == 1) == np.count_nonzero(y) < len(y)
        self._binary, self.tail = flags, Tail.SKEWED if flags or math.isfinite(bounds[1] - bounds[0]) else Tail.HEAVY
        if (sample.weight is not None or sample.is_censored) and not _takes_weights(function):
            raise InputError("The rows are weighted, so the metric must take a sample_weight argument. Add one.")
        value = self._call(np.arange(len(sample)))
        if np.ndim(value) != 0:
            raise InputError(f"The metric must return one number, not {np.size(value)}. Pick or average them.")
        self.estimate = float(value)
        if not math.isfinite(self.estimate):
            raise UndefinedMetricError(f"the function returned {self.estimate} on the whole sample. Check its input.")
        if not bounds[0] <= self.estimate <= bounds[1]:
            raise InputError(
                f"The metric is {self.estimate:g}, which is outside ", Option("bounds", bounds), ". Widen them."
            )

    def _call(self, rows: Ints) -> Any:
        sample = self.sample
        if isinstance(sample, TimeToEvent):  # the censoring weights are fitted anew
            sample = sample.take(rows).at_horizon
            rows = np.arange(len(sample))
        columns = [column[rows] for column in sample.keep(type(sample).as_given)]
        return self.function(*columns, **({} if sample.weight is None else {"sample_weight": sample.weight[rows]}))

    def _value(self, rows: Ints) -> float:
        try:
            return float(self._call(rows))
        except (ValueError, ArithmeticError):  # how metrics say that they are undefined, as when a class is missing
            return math.nan

    @property
    def information(self) -> Floats:
        mass = self.units.mass(self.sample)
        if not self._binary:
            return mass
        # With a binary outcome, the function may rest on the scarcer class, as most such metrics do.
        events = self.units.sums(self.sample.weighted(self.sample.y * 1.0))
        return np.asarray(events / events.sum() ** 2 + (mass - events) / (mass - events).sum() ** 2)

    def leave_one_out(self) -> Floats:
        return np.array([self._value(np.flatnonzero(self.units.of_row != unit)) for unit in range(self.units.count)])

    def resampled(self, counts: Counts) -> Floats:
        rows = np.arange(len(self.sample))
        return np.array([self._value(np.repeat(rows, drawn[self.units.of_row])) for drawn in counts.T])


def _takes_weights(function: Callable[..., Any]) -> bool:
    parameters = inspect.signature(function).parameters.values()
    return any(item.name == "sample_weight" or item.kind is item.VAR_KEYWORD for item in parameters)
