"""Logistic calibration: the slope, the slope model's intercept, and the intercept with the slope fixed at 1."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from testsize.inputs.outcomes import Binary
from testsize.kernels import logistic
from testsize.kernels.draws import resampled_totals
from testsize.metrics.losses import refuse_impossible
from testsize.metrics.statistic import Statistic
from testsize.metrics.units import Units
from testsize.support.arrays import Counts, Floats, Ints, blocks, blockwise, dot, log_odds
from testsize.support.caching import cached_property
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
        risk, self.mass, self.outcome = sample.risk, sample.kernel_weights, sample.weighted(sample.y)
        if self.certain:
            self.impossible = int(np.count_nonzero(certain & (risk != sample.y)))
            self.mass, self.outcome = self.mass * ~certain, self.outcome - self.mass * certain * risk
            risk = np.where(certain, risk[np.argmin(certain)], risk)
        self.x = log_odds(risk)
        self.constant = risk.min() == risk.max()
        self.centre = float(self.x.mean())
        self.x -= self.centre
        self.scale = 1.0 if self.constant else math.sqrt(dot(self.x, self.x) / len(self.x))
        self.x /= self.scale
        self.start, self.stop = float(self.x.min()), float(self.x.max())
        self.outcome_totals = self.totals_of(self.outcome)

    def totals_of(self, outcome: Floats) -> tuple[float, float]:
        return float(outcome.sum()), dot(outcome, self.x)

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
        self.a, self.b = logistic.fit(
            self.rows.x, self.rows.mass, *self.rows.outcome_totals, self.rows.centre, self.rows.scale, free
        )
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
        self.width = PANEL_WIDTH / self.steepness

    def refits(self, totals: Floats, repeats: Callable[[int], Floats]) -> Floats:
        """(a, b) for each column of `totals`, a sum of columns of `table`. `repeats(column)` weights the rows alike."""
        rows = self.rows
        fits = logistic.fit_each(self.points[0], np.ascontiguousarray(totals.T), self.a, self.b, self.free)
        if self.points[1] is not None:
            for column in np.flatnonzero(~(abs(fits[1]) < STEEPER * self.steepness)):
                by_row = repeats(int(column))
                outcomes = rows.totals_of(rows.outcome * by_row)
                fits[:, column] = logistic.fit(rows.x, rows.mass * by_row, *outcomes, self.a, self.b, self.free)
        return fits

    @cached_property
    def points(self) -> tuple[Floats, Ints | None]:
        """The nodes that stand for the rows, and where each panel starts in `table`; or the rows, if they are fewer."""
        rows = self.rows
        panels = (rows.stop - rows.start) / self.width
        if panels * logistic.PANEL_NODES > len(rows.x):
            return rows.x, None
        used = logistic.used_panels(rows.x, rows.start, self.width, int(panels) + 1)
        nodes = rows.start + self.width * (np.flatnonzero(used)[:, None] + (1 + logistic.NODE_POSITIONS) / 2)
        return nodes.ravel(), 2 + logistic.PANEL_NODES * (np.cumsum(used) - 1)

    def table(self, unit: Ints, count: int) -> Floats:
        """By unit: the two outcome totals, then the mass at each point."""
        (points, places), rows = self.points, self.rows
        if places is not None:
            sums = np.zeros((count, 2 + len(points)))
            logistic.power_sums(rows.x, rows.mass, rows.outcome, rows.start, self.width, places, unit, sums)
            return logistic.node_masses(sums)
        table = np.zeros((2 + len(points), count))
        table[:2] = [np.bincount(unit, values, count) for values in (rows.outcome, rows.outcome * rows.x)]
        table[2 + np.arange(len(points)), unit] = rows.mass
        return table

    @cached_property
    def total(self) -> tuple[float, ...]:
        """Over all rows, the sums that `logistic.total_terms` describes."""
        return logistic.total_terms(self.rows.x, self.rows.mass, self.a, self.b)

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
        for block in blocks(units.count):
            x, mass, outcome = (column[block] if len(column) > 1 else column for column in columns)
            yield logistic.derivative_sums(x, mass, outcome, self.a, self.b, np.arange(len(x)), len(x))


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

    def _variance(self) -> Floats:
        return blockwise(
            lambda mass, risk: mass * risk * (1 - risk), np.broadcast_arrays(self.fit.rows.mass, self.sample.risk)
        )

    @cached_property
    def information(self) -> Floats:
        return np.asarray(self.units.sums(self._variance()))

    @property
    def size(self) -> float:
        """The information that the model's own risks promise, which no outcome can sway."""
        rows = self.fit.rows
        variance = self._variance()
        if not self.fit.free:
            return float(variance.sum())
        return dot(variance, (rows.x - np.average(rows.x, weights=variance)) ** 2) * rows.scale**2

    def support(self) -> dict[str, int]:
        kinds = {"positive rows": self.fit.rows.is_event, "negative rows": self.fit.rows.is_non_event}
        return {kind: int(np.count_nonzero(self.units.sums(rows))) for kind, rows in kinds.items()}

    @cached_property
    def _response(self) -> Floats:
        """How the metric moves with each of the two scores."""
        aa, ab, bb = self.fit.total[2:5]
        inverse = np.array([[bb, -ab], [-ab, aa]]) / (aa * bb - ab * ab) if self.fit.free else np.diag([1 / aa, 0])
        return self._value(inverse)

    def influence(self) -> Floats:
        first, second = self._response
        return np.concatenate(
            [first * sums[:, 0] + second * sums[:, 1] for sums in self.fit.derivative_sums(self.units)]
        )

    def model_se(self) -> tuple[float, float]:
        """As a logistic regression prints it."""
        return math.sqrt(self._value(self._response)), math.inf

    def leave_one_out(self) -> Floats:
        units = Units(len(self.sample)) if self.units.are_rows else self.units  # some may have no row
        changes, done = np.empty(units.count), 0
        for sums in self.fit.derivative_sums(units):
            steps = logistic.steps_without(sums, self.fit.total, self.fit.free)
            changes[done : done + steps.shape[1]] = np.where(self.fit.small(steps), self._value(steps), np.nan)
            done += steps.shape[1]
        far = np.flatnonzero(np.isnan(changes))
        if len(far):  # Only a few units can each move a fit far, so exact refits stay cheap.
            place = np.full(units.count, len(far))
            place[far] = np.arange(len(far))
            table = self.fit.table(place.take(units.of_row), len(far) + 1)
            without = table.sum(axis=1, keepdims=True) - table[:, :-1]
            refits = self.fit.refits(without, lambda column: 1.0 * (units.of_row != far[column]))
            changes[far] = self._value(refits) - self.estimate
        found: Floats = self.units.sums(changes) if self.units.are_rows else changes
        found += self.estimate
        return found

    @cached_property
    def _table(self) -> Floats:
        return self.fit.table(self.units.of_row, self.units.count)

    def resampled(self, counts: Counts) -> Floats:
        totals = resampled_totals(self._table, counts)
        return self._value(self.fit.refits(totals, lambda column: 1.0 * counts[self.units.of_row, column]))
