"""Logistic calibration: the slope, the slope model's intercept, and the intercept with the slope fixed at 1."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from testsize.inputs.outcomes import Binary
from testsize.kernels import logistic
from testsize.kernels.draws import resampled_totals
from testsize.metrics.losses import refuse_impossible
from testsize.metrics.statistic import Statistic
from testsize.metrics.units import Units
from testsize.support.arrays import BLOCK, Counts, Floats, Ints, dot
from testsize.support.errors import UndefinedMetricError
from testsize.support.messages import Option
from testsize.support.wording import counted

PANEL_WIDTH = 2.0  # in fitted log odds; sums over a panel's nodes are then good to about 1e-8
STEEPER = 3.0  # a refit this much steeper than the full fit has outgrown the nodes, and is redone on the rows
SMALL_STEP = 0.02  # in log odds; below it, two terms of a series match a refit to about 1e-5
SATURATED = 10.0  # rows beyond these fitted log odds no longer bend the likelihood


class LogOdds:
    """A sample's standardised log odds. Probabilities of exactly 0 or 1 count as they would in the limit."""

    def __init__(self, sample: Binary) -> None:
        certain = (sample.risk == 0) | (sample.risk == 1)
        self.certain = int(np.count_nonzero(certain))
        self.impossible = 0
        self.is_event, self.is_non_event = sample.y & ~certain, ~(sample.y | certain)
        for rows, kind in ((self.is_event, "positive"), (self.is_non_event, "negative")):
            if not rows.any():
                which = " with a probability between 0 and 1" if self.certain else ""
                raise UndefinedMetricError(f"there are no {kind} rows{which}. Add such rows, or use another metric.")
        risk, self.mass, self.outcome = sample.risk, sample.weights, sample.weighted(sample.y) * 1.0
        if self.certain:
            self.impossible = int(np.count_nonzero(certain & (risk != sample.y)))
            self.mass, self.outcome = self.mass * ~certain, self.outcome - self.mass * certain * risk
            risk = np.where(certain, risk[np.argmin(certain)], risk)
        self.x = np.log(risk / (1 - risk))
        self.constant = risk.min() == risk.max()
        self.centre, self.scale = float(self.x.mean()), 1.0 if self.constant else float(self.x.std())
        self.x -= self.centre
        self.x /= self.scale
        self.start, self.stop = float(self.x.min()), float(self.x.max())

    def separated(self) -> bool:
        events, non_events = self.x[self.is_event], self.x[self.is_non_event]
        return bool(events.min() >= non_events.max() or events.max() <= non_events.min())


class LogisticFit:
    """The fit on all rows, with the slope `free` or fixed at 1, and refits under other weights."""

    def __init__(self, sample: Binary, free: bool) -> None:
        self.free, self.rows = free, sample.keep(LogOdds)
        if free:
            refuse_impossible(self.rows.impossible)
            if self.rows.constant:
                raise UndefinedMetricError("every row has the same prediction. Use calibration_intercept.")
        self.a, self.b = self.rows.centre, self.rows.scale
        self.a, self.b = self.on_rows(1.0)
        if free and not abs(self.b) < SATURATED and self.rows.separated():
            raise UndefinedMetricError(
                "the predictions separate the classes perfectly, so the slope is infinite. It needs more rows."
            )
        if math.isnan(self.a) or (self.rows.certain and self.b <= 0):
            raise UndefinedMetricError(
                "the logistic fit has no finite solution. If some probabilities are exactly 0 or 1, use ",
                Option("clip", 0.001),
                ".",
            )
        self.steepness = max(abs(self.b), 1.0)
        self._total: Floats | None = None

    def on_rows(self, repeats: Floats | float) -> tuple[float, float]:
        x, outcome = self.rows.x, self.rows.outcome * repeats
        return logistic.fit(x, self.rows.mass * repeats, outcome.sum(), dot(outcome, x), self.a, self.b, self.free)

    def refits(self, totals: Floats, repeats: Callable[[int], Floats]) -> Floats:
        """(a, b) for each column of `totals`, a sum of columns of `table`. `repeats(column)` weights the rows alike."""
        fits = logistic.fit_each(self.points[0], np.ascontiguousarray(totals.T), self.a, self.b, self.free)
        if self.points[1] is not None:
            for column in np.flatnonzero(~(abs(fits[1]) < STEEPER * self.steepness)):
                fits[:, column] = self.on_rows(repeats(int(column)))
        return fits

    @cached_property
    def points(self) -> tuple[Floats, tuple[Ints, Floats] | None]:
        """The nodes that stand for the rows, with each row's panel and position; or the rows, if they are fewer."""
        width = PANEL_WIDTH / self.steepness
        place = (self.rows.x - self.rows.start) / width
        if place.max() * logistic.PANEL_NODES > len(place):
            return self.rows.x, None
        panel = place.astype(np.int64)
        used = np.bincount(panel) > 0
        nodes = self.rows.start + width * (np.flatnonzero(used)[:, None] + (1 + logistic.NODE_POSITIONS) / 2)
        return nodes.ravel(), ((np.cumsum(used) - 1).take(panel), 2 * (place - panel) - 1)

    def table(self, unit: Ints, count: int) -> Floats:
        """By unit: the two outcome totals, then the mass at each point."""
        (points, panels), rows = self.points, self.rows
        if panels is None:
            masses = np.zeros((len(points), count))
            masses[np.arange(len(points)), unit] = rows.mass
        else:
            masses = logistic.node_masses(*panels, rows.mass, unit, count, len(points) // logistic.PANEL_NODES)
        return np.vstack(
            [np.bincount(unit, rows.outcome, count), np.bincount(unit, rows.outcome * rows.x, count), masses]
        )

    def small(self, steps: Floats) -> Floats:
        """Which changes in (a, b) move no row's log odds far."""
        ends = np.clip((np.array([-SATURATED, SATURATED]) - self.a) / (self.b or 1e-9), self.rows.start, self.rows.stop)
        return np.asarray(
            (abs(steps[0] + steps[1] * ends[0]) < SMALL_STEP) & (abs(steps[0] + steps[1] * ends[1]) < SMALL_STEP)
        )

    def derivative_sums(self, units: Units) -> Iterator[Floats]:
        """By unit, the sums that `logistic.derivative_sums` describes. Rows as units come a block at a time."""
        columns = self.rows.x, self.rows.mass, self.rows.outcome
        if units.codes is not None:
            yield logistic.derivative_sums(*columns, self.a, self.b, units.codes, units.count)
            return
        for start in range(0, units.count, BLOCK):
            x, mass, outcome = (column[start : start + BLOCK] for column in columns)
            yield logistic.derivative_sums(x, mass, outcome, self.a, self.b, np.arange(len(x)), len(x))

    def with_total(self, units: Units) -> Iterator[tuple[Floats, Floats]]:
        """Each of `derivative_sums`, with the total over all rows."""
        for sums in self.derivative_sums(units):
            if self._total is None:
                whole = sums.shape[1] == units.count
                self._total = np.sum(
                    [each.sum(axis=1) for each in ([sums] if whole else self.derivative_sums(units))], axis=0
                )
            yield sums, self._total


class Calibration(Statistic):
    """The slope or the intercept of a logistic fit of the outcome on the predicted log odds."""

    least_size = 4.0  # a standard error of 0.5

    def __init__(self, sample: Binary, units: Units, *, free: bool, slope: bool) -> None:
        self.sample, self.units, self.fit = sample, units, sample.keep(LogisticFit, free)
        rows = self.fit.rows
        # The fit is on standardised log odds, and this combination of its (a, b) undoes that.
        self.contrast = (0.0, 1 / rows.scale) if slope else (1.0, -rows.centre / rows.scale)
        self.estimate = float(self._value(np.array([self.fit.a, self.fit.b])))
        if rows.certain:
            where = counted(rows.certain, "row")
            self.notes = (f"In {where} the probability is exactly 0 or 1; calibration takes them at their limit.",)

    def _value(self, fits: Floats) -> Floats:
        return np.asarray(self.contrast[0] * fits[0] + self.contrast[1] * fits[1])

    @cached_property
    def information(self) -> Floats:
        return np.asarray(self.units.sums(self.fit.rows.mass * self.sample.risk * (1 - self.sample.risk)))

    @property
    def size(self) -> float:
        """The information that the model's own risks promise, which no outcome can sway."""
        rows = self.fit.rows
        variance = rows.mass * self.sample.risk * (1 - self.sample.risk)
        if not self.fit.free:
            return float(variance.sum())
        return dot(variance, (rows.x - np.average(rows.x, weights=variance)) ** 2) * rows.scale**2

    def support(self) -> dict[str, int]:
        kinds = {"positive rows": self.fit.rows.is_event, "negative rows": self.fit.rows.is_non_event}
        return {kind: int(np.count_nonzero(self.units.sums(rows))) for kind, rows in kinds.items()}

    def _response(self, total: Floats) -> Floats:
        """How the metric moves with each of the two scores."""
        aa, ab, bb = total[2:5]
        inverse = np.array([[bb, -ab], [-ab, aa]]) / (aa * bb - ab * ab) if self.fit.free else np.diag([1 / aa, 0])
        return self._value(inverse)

    def influence(self) -> Floats:
        blocks = self.fit.with_total(self.units)
        return np.concatenate([np.einsum("k,ku", self._response(total), sums[:2]) for sums, total in blocks])

    def model_se(self) -> tuple[float, float]:
        """As a logistic regression prints it."""
        return math.sqrt(self._value(self._response(next(self.fit.with_total(self.units))[1]))), math.inf

    def leave_one_out(self) -> Floats:
        found, done = np.empty(self.units.count), 0
        for sums, total in self.fit.with_total(self.units):
            steps = logistic.steps_without(sums, total, self.fit.free)
            found[done : done + steps.shape[1]] = np.where(
                self.fit.small(steps), self.estimate + self._value(steps), np.nan
            )
            done += steps.shape[1]
        far = np.flatnonzero(np.isnan(found))
        if len(far):  # Only a few units can each move a fit far, so exact refits stay cheap.
            place = np.full(self.units.count, len(far))
            place[far] = np.arange(len(far))
            table = self.fit.table(place.take(self.units.of_row), len(far) + 1)
            without = table.sum(axis=1, keepdims=True) - table[:, :-1]
            found[far] = self._value(self.fit.refits(without, lambda column: 1.0 * (self.units.of_row != far[column])))
        return found

    @cached_property
    def _table(self) -> Floats:
        return self.fit.table(self.units.of_row, self.units.count)

    def resampled(self, counts: Counts) -> Floats:
        totals = resampled_totals(self._table, counts)
        return self._value(self.fit.refits(totals, lambda column: 1.0 * counts[self.units.of_row, column]))
