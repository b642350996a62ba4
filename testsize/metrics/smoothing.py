"""Flexible calibration: a logistic spline on the predicted log odds, and its distance from the diagonal."""

from abc import abstractmethod
from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.special import expit

from testsize.inputs.outcomes import Binary
from testsize.kernels import sums
from testsize.kernels.draws import resampled_totals
from testsize.metrics.statistic import Noise, Statistic
from testsize.metrics.units import Units
from testsize.support.arrays import Counts, Flags, Floats, Ints, blocks, blockwise, dot, log_odds
from testsize.support.caching import cached_property
from testsize.support.errors import UndefinedMetricError
from testsize.support.wording import counted

SMOOTHER = "a logistic restricted cubic spline in the predicted log odds, with 4 knots"
KNOTS = (0.05, 0.35, 0.65, 0.95)  # Harrell's quantiles
BINS = 4096  # of log odds, on which the fit is made; they move it by about 1e-5
STEADYING = 1e-6  # of a row, spread along the diagonal, so that a stretch with no events still has a finite fit
NOTABLE_LEVERAGE = 0.01  # below it, a unit's own information is left out of the step without it
NOISE_DRAWS, NOISE_POINTS = 512, 50


def weighted_quantiles(values: Floats, weights: Floats, levels: Floats | tuple[float, ...] | float) -> Floats:
    """Each value stands at the middle of its weight, so that the quantiles change smoothly with both."""
    order = np.argsort(values, kind="stable")
    middles = (weights[order].cumsum() - weights[order] / 2) / weights.sum()
    return np.asarray(np.interp(levels, middles, values[order]))


def _pseudo_inverse(matrices: Floats) -> Floats:
    """Of symmetric matrices. For such small ones, `np.linalg.pinv` takes three times as long."""
    values, axes = np.linalg.eigh(matrices)
    notable = abs(values) > 1e-13 * values[..., -1:]
    return np.asarray(axes / np.where(notable, values, np.inf)[..., None, :] @ axes.swapaxes(-1, -2))


class SplineFit:
    """The calibration curve of one sample, as `observed` at each bin's `predicted` risk."""

    def __init__(self, sample: Binary) -> None:
        inside = (sample.pred > 0) & (sample.pred < 1)
        if sample.events in (0, len(sample)) or not inside.any():
            lacking = "rows of both classes" if inside.any() else "probabilities between 0 and 1"
            raise UndefinedMetricError(f"a calibration curve needs {lacking}. Add such rows, or use another metric.")
        self.certain = len(sample) - int(np.count_nonzero(inside))
        # Probabilities of exactly 0 and 1 stand halfway between there and the nearest other one.
        self.ends = (0.0, 1.0)
        if self.certain:
            self.ends = sample.pred[inside].min() / 2, min((1 + sample.pred[inside].max()) / 2, 1 - 1e-16)
        x = log_odds(sample.pred.clip(*self.ends) if self.certain else sample.pred)
        start, weights = x.min(), sample.kernel_weights
        scale = (BINS - 1) / (x.max() - start or 1.0)
        self.bin, totals = sums.binned(x, sample.pred, sample.y, weights, start, scale, BINS)
        self.mass, *others = np.ascontiguousarray(totals[totals[:, 0] > 0].T)
        self.x, self.predicted, self.rate = (total / self.mass for total in others)
        self.knots = np.unique(weighted_quantiles(self.x, self.mass, KNOTS))
        self.basis = self.basis_at(self.x)
        self._fit()

    def basis_at(self, x: Floats) -> Floats:
        """A line, and cubics that are straight beyond the outer knots. Few distinct predictions allow fewer."""
        knots = self.knots
        span = (knots[-1] - knots[0]) or 1.0

        def cubic(knot: float) -> Floats:
            past = np.maximum(x - knot, 0)
            return np.asarray(past * past * past)

        last = cubic(knots[-1])
        cubics = [(cubic(knot) - last) / (knots[-1] - knot) for knot in knots[:-1]]
        bends = [(each - cubics[-1]) / span**2 for each in cubics[:-1]]
        return np.column_stack([np.ones(len(x)), (x - knots[0]) / span, *bends][: len(self.x)])

    def _fit(self) -> None:
        """Newton's method from the diagonal, halving any step that lowers the likelihood."""
        share = STEADYING / self.mass.sum()
        target = (self.rate + share * expit(self.x)) / (1 + share)

        def deviance(odds: Floats) -> float:
            return dot(self.mass, np.maximum(odds, 0) + np.log1p(np.exp(-abs(odds))) - target * odds)

        self.coefficients = np.linalg.lstsq(self.basis, self.x.clip(-8, 8), rcond=None)[0]
        before = deviance(odds := self.basis @ self.coefficients)
        for _ in range(100):
            self.observed = expit(odds)
            self.gradient = self.basis * (self.observed * (1 - self.observed))[:, None]
            self.information = (self.gradient.T * self.mass) @ self.basis
            self.inverse = _pseudo_inverse(self.information)
            score = (self.mass * (target - self.observed)) @ self.basis
            step = self.inverse @ score
            if score @ step < 1e-18 * self.mass.sum():
                return
            while (after := deviance(odds := self.basis @ (self.coefficients + step))) > before * (1 + 1e-13):
                step /= 2
            self.coefficients, before = self.coefficients + step, after

    def curve_at(self, risks: Floats) -> tuple[Floats, Floats]:
        """The fitted log odds at some predicted risks, and the basis there."""
        basis = self.basis_at(log_odds(risks.clip(*self.ends)))
        return basis @ self.coefficients, basis


class Shifts:
    """How far leaving out each unit moves a fit's coefficients, by one Newton step."""

    def __init__(self, sample: Binary, units: Units) -> None:
        # The sample keeps this, so holding the sample here would leave both for the garbage collector to find.
        self.units, self.y, self.weight = units, sample.y, sample.kernel_weights
        self.fit = fit = sample.keep(SplineFit)
        self.leverage = ((fit.gradient @ fit.inverse) * fit.basis).sum(axis=1)
        # Picked rows take the step of clusters, which needs no table if none of them is notable.
        slight = units.picked_rows and self.leverage.max() * self.weight.max() <= NOTABLE_LEVERAGE
        self.by_cluster = None if units.codes is None or slight else self._by_cluster(units.codes)

    def totals(self, by_bin: Floats) -> Floats:
        """By unit, the weighted total of something that depends on a row's bin alone."""
        units = self.units
        if units.are_rows:
            return np.asarray(units.sums(self._by_row(lambda bins, _, weight: by_bin.take(bins) * weight)))
        return sums.looked_up_totals(by_bin.reshape(-1, 1), self.fit.bin, self.weight, units.of_row, units.count)[:, 0]

    def _by_row(self, of_rows: Callable[..., Floats]) -> Floats:
        """A function of each row's bin, outcome and weight."""
        return blockwise(of_rows, np.broadcast_arrays(self.fit.bin, self.y, self.weight))

    def _residuals(self, bins: Ints, y: Flags, weight: Floats) -> Floats:
        return np.asarray((y - self.fit.observed.take(bins)) * weight)

    @cached_property
    def _row_sizes(self) -> Floats:
        """A row's shift is this, times a vector that depends on its bin alone."""
        if self.units.picked_rows:
            return self._by_row(self._residuals)

        def size(bins: Ints, y: Flags, weight: Floats) -> Floats:
            kept = np.maximum(1 - self.leverage.take(bins) * weight, NOTABLE_LEVERAGE)
            return np.asarray(self._residuals(bins, y, weight) / kept)

        return self._by_row(size)

    def _by_cluster(self, codes: Ints) -> Floats:
        fit, units = self.fit, self.units
        residuals = self._by_row(self._residuals)
        scores = sums.looked_up_totals(fit.basis, fit.bin, residuals, codes, units.count)
        shifts = scores @ fit.inverse
        notable = np.flatnonzero(self.totals(self.leverage) > NOTABLE_LEVERAGE)
        if len(notable):
            place = np.full(units.count, len(notable))
            place[notable] = np.arange(len(notable))
            products = (fit.gradient[:, :, None] * fit.basis[:, None, :]).reshape(len(fit.x), -1)
            mass = np.zeros((len(notable) + 1, len(fit.x)))
            sums.add_by_line(fit.bin, self.weight, codes, place, mass)
            own = (mass[:-1] @ products).reshape(-1, *fit.inverse.shape)
            rest = fit.information - (1 - NOTABLE_LEVERAGE**2) * own
            shifts[notable] = np.einsum("ujk,uk->uj", _pseudo_inverse(rest), scores[notable])
        return np.asarray(shifts)

    def along(self, direction: Floats) -> Floats:
        """By unit, the shift in one combination of the coefficients."""
        if self.by_cluster is not None:
            return self.by_cluster @ direction
        by_bin = self.fit.basis @ self.fit.inverse @ direction
        by_row = blockwise(lambda sizes, bins: sizes * by_bin.take(bins), [self._row_sizes, self.fit.bin])
        return np.asarray(self.units.sums(by_row))

    @cached_property
    def covariance(self) -> Floats:
        """Of the coefficients, by the jackknife."""
        shifts = self.by_cluster
        if shifts is None:
            bins, count = self.fit.bin, len(self.fit.x)
            sizes = np.sqrt(sum(np.bincount(bins[own], self._row_sizes[own] ** 2, count) for own in blocks(len(bins))))
            shifts = self.fit.basis @ self.fit.inverse * sizes[:, None]
        return shifts.T @ shifts * (1 - 1 / self.units.count)


class _OfSpline(Statistic):
    """A function of the fit, taken as linear in each unit's weight."""

    def __init__(self, sample: Binary, units: Units) -> None:
        self.sample, self.units, self.shifts = sample, units, sample.keep(Shifts, units)
        self.fit = self.shifts.fit

    @cached_property
    def information(self) -> Floats:
        return self.shifts.totals(self.fit.observed * (1 - self.fit.observed) + 1e-12)

    def support(self) -> dict[str, int]:
        kinds = {"positive rows": self.sample.y, "negative rows": ~self.sample.y}
        return {kind: int(np.count_nonzero(self.units.sums(rows))) for kind, rows in kinds.items()}

    def resampled(self, counts: Counts) -> Floats:
        return np.asarray(self.estimate - self.deviations.sum() + resampled_totals(self.deviations[None], counts)[0])


class FittedLogOdds(_OfSpline):
    """The height of the calibration curve at one predicted risk."""

    def __init__(self, sample: Binary, units: Units, *, risk: float) -> None:
        super().__init__(sample, units)
        height, self._basis = self.fit.curve_at(np.array([risk]))
        self.estimate = float(height[0])

    def leave_one_out(self) -> Floats:
        return self.estimate - self.shifts.along(self._basis[0])


class _Distance(_OfSpline):
    """A summary over the rows of the distance between the curve and the diagonal."""

    range = (0.0, 1.0)

    def __init__(self, sample: Binary, units: Units) -> None:
        super().__init__(sample, units)
        self.signed = self.fit.observed - self.fit.predicted
        self.distance, self.share = abs(self.signed), self.fit.mass / self.fit.mass.sum()
        self.notes = (f"The calibration curve is {SMOOTHER}.",)
        if self.fit.certain:
            where = counted(self.fit.certain, "row")
            self.notes += (f"In {where} the probability is exactly 0 or 1; they stand at the ends of the curve.",)

    @abstractmethod
    def _derivatives(self) -> tuple[Floats, Floats]:
        """By bin, how the summary moves with the distance there, and with a larger share of the rows."""

    @abstractmethod
    def _of_draws(self, distances: Floats) -> Floats:
        """The summary of each row of distances, at points that each stand for as many rows."""

    def leave_one_out(self) -> Floats:
        by_distance, by_share = self._derivatives()
        found = self.shifts.along((by_distance * np.sign(self.signed)) @ self.fit.gradient)  # through the curve
        found += self.shifts.totals(by_share / self.fit.mass.sum())  # and through the rows
        return np.subtract(self.estimate, found, out=found)

    @cached_property
    def noise(self) -> Noise:
        """What the summary would be if the curve left the diagonal by its sampling error alone."""
        points = np.searchsorted(self.share.cumsum(), (np.arange(NOISE_POINTS) + 0.5) / NOISE_POINTS)
        spreads, axes = np.linalg.eigh(self.shifts.covariance)
        root = axes * np.sqrt(np.maximum(spreads, 0)) @ axes.T
        squares = self._of_draws(abs(_normal_draws(len(root)) @ root @ self.fit.gradient[points].T)) ** 2
        return Noise(float(squares.mean()), float(2 * squares.mean() ** 2 / (squares.var() or 1.0)))


@cache
def _normal_draws(dimensions: int) -> Floats:
    """A fixed sample, made to have exactly the identity as its second moments."""
    draws = np.random.RandomState(0).standard_normal((NOISE_DRAWS, dimensions))
    return np.asarray(draws @ np.linalg.inv(np.linalg.cholesky(draws.T @ draws / NOISE_DRAWS)).T)


class Ici(_Distance):
    """The integrated calibration index (Austin and Steyerberg 2019): the mean distance."""

    def __init__(self, sample: Binary, units: Units) -> None:
        super().__init__(sample, units)
        self.estimate = dot(self.share, self.distance)

    def _derivatives(self) -> tuple[Floats, Floats]:
        return self.share, self.distance - self.estimate

    def _of_draws(self, distances: Floats) -> Floats:
        return np.asarray(distances.mean(axis=1))


class E90(_Distance):
    """The distance that nine rows in ten are within."""

    level, window = 0.9, 0.05

    def __init__(self, sample: Binary, units: Units) -> None:
        super().__init__(sample, units)
        levels = self.level - self.window, self.level, self.level + self.window
        self._below, self.estimate, self._above = weighted_quantiles(self.distance, self.share, levels).tolist()

    def _derivatives(self) -> tuple[Floats, Floats]:
        """A quantile's, averaged over the rows that rank near it."""
        order = np.argsort(self.distance)
        near = np.empty(len(order))
        near[order] = np.diff(
            np.r_[0, self.share[order].cumsum()].clip(self.level - self.window, self.level + self.window)
        )
        capped = self.distance.clip(self._below, self._above)
        return near / near.sum(), (capped - dot(self.share, capped)) / (2 * self.window)

    def _of_draws(self, distances: Floats) -> Floats:
        below, share = divmod(self.level * (NOISE_POINTS - 1), 1)
        ordered = np.sort(distances)  # `np.quantile` takes several times as long
        return np.asarray((1 - share) * ordered[:, int(below)] + share * ordered[:, int(below) + 1])
