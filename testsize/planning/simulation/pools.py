"""A large pool of rows that bears out a plan's assumptions."""

import math
from functools import cache, lru_cache

import numpy as np
from scipy.optimize import brentq
from scipy.special import betaincinv, expit, gammaincinv, ndtr, ndtri

from testsize.inputs.outcomes import Binary, Continuous, Ratios, RowScores, Sample
from testsize.intervals.design import finite_deviations
from testsize.metrics import METRICS
from testsize.metrics.estimands import statistic_of
from testsize.metrics.expected.cohort import Cohort
from testsize.metrics.expected.contribution import Calls, Losses, Predictions, Regression, RowModel
from testsize.metrics.expected.risks import Risks
from testsize.metrics.units import Units
from testsize.planning.forecasting.forecast import Forecast
from testsize.planning.simulation.populations import Pool
from testsize.support.arrays import Floats, dot
from testsize.support.errors import InputError
from testsize.support.messages import Option

HALF = 50_000  # rows of each class
LEVELS = (np.arange(HALF) + 0.5) / HALF
CORRELATION_SLACK = 0.02


def assumed_pools(forecast: Forecast) -> tuple[Pool, ...]:
    """One pool; or for two models that are not paired, one each."""
    name, rows = forecast.metric.name, forecast.models or (forecast.row,)
    models = tuple(row.model for row in rows if row.model)
    if len(models) < len(rows):
        raise InputError(
            f"These assumptions give the variance of {name}, but not rows to simulate. Describe a calibrated model "
            "with ",
            Option("auc"),
            " and ",
            Option("prevalence"),
            ", or give ",
            Option("pilot"),
            ".",
        )
    if len(rows) == 1:
        return (_pool(name, models, rows[0].by_class),)
    # Random numbers go to the models by their values, so that the order in which they were named changes nothing.
    order = 1 if (rows[0].value, rows[0].variance) <= (rows[1].value, rows[1].variance) else -1
    if not forecast.paired:
        pools = (_pool(name, (models[::order][at],), rows[::order][at].by_class, stream=at << 62) for at in (0, 1))
        return tuple(pools)[::order]
    first, second = rows[0].variance, rows[1].variance
    correlation = (first + second - forecast.row.variance) / (2 * math.sqrt(first * second))
    return (_pool(name, models[::order], 0.0, round(correlation, 9), order),)


@cache
def _normal_scores() -> Floats:
    """Three independent columns, the same for every seed: the pool is the population."""
    random, scores = np.random.default_rng(0), ndtri(LEVELS)
    return np.array([np.concatenate([random.permutation(scores) for _ in range(2)]) for _ in range(3)])


@lru_cache(maxsize=12)
def _pool(
    metric: str, models: tuple[RowModel, ...], by_class: float, correlation: float = 0, order: int = 1, stream: int = 0
) -> Pool:
    model, (own, other, outcome) = models[0], _normal_scores()
    prevalence = getattr(model.risks if isinstance(model, Predictions) else model, "prevalence", None)
    weight = np.ones(2 * HALF) if prevalence is None else np.repeat([2 * (1 - prevalence), 2 * prevalence], HALF)

    def measure(sample: Sample) -> tuple[float, Floats]:
        """The metric, and each row's influence value and information."""
        statistic = statistic_of(METRICS[metric], sample.reweighted(weight), Units(2 * HALF))
        if not (influence := finite_deviations(statistic)).any():
            raise InputError(f"These rates are too near 0 or 1 to simulate {metric}. Use the formulas.")
        return statistic.estimate, np.array([influence, statistic.information]) / weight

    outcome = own if isinstance(model, Cohort) else outcome
    samples = [_sample(model, own, outcome)]
    truth, columns = measure(samples[0])
    if len(models) > 1:

        @cache
        def linked(latent: float) -> tuple[Sample, float, Floats]:
            mixed = (latent * own + math.sqrt(1 - latent**2) * other).reshape(2, HALF)
            sample = _sample(models[1], ndtri(LEVELS)[mixed.argsort(axis=1).argsort(axis=1)].ravel(), outcome)
            return sample, *measure(sample)

        def excess(latent: float) -> float:
            a, b = columns[0], linked(latent)[2][0]
            return dot(a * weight, b) / math.sqrt(dot(a * weight, a) * dot(b * weight, b)) - correlation

        latent = 1.0 if excess(0.0) < 0 else -1.0  # the shared outcome alone may correlate the models too much
        if excess(0.0) * excess(latent) < 0:
            latent = brentq(excess, 0.0, latent, xtol=1e-3)
        latent = min(latent, 0.0, key=lambda each: abs(excess(each)))
        if abs(miss := excess(latent)) > CORRELATION_SLACK:
            raise InputError(
                f"Two such models cannot be simulated with a correlation of {correlation:.2f}; the nearest is "
                f"{correlation + miss:.2f}. Give that as ",
                Option("correlation"),
                ", or a pilot.",
            )
        sample, value, own_columns = linked(latent)
        samples, truth = [*samples, sample][::order], order * (truth - value)
        columns = columns + own_columns * [[-1], [1]]
    return Pool(samples, truth, columns / abs(columns).max(axis=1, keepdims=True), prevalence, by_class, stream)


def _sample(model: RowModel, z: Floats, outcome: Floats) -> Sample:
    """Rows from standard normal values, in which a higher `z` is a better prediction or a higher loss."""
    y, level = np.repeat([False, True], HALF), ndtr(z)
    if isinstance(model, Calls):
        right = level > 1 - np.where(y, model.sensitivity, model.specificity)
        return Binary(y, 1.0 * (right == y), "probabilities", threshold=model.threshold)
    if isinstance(model, Predictions):
        parts = [_quantiles(model.risks, kind, part) for kind, part in enumerate((1 - level[:HALF], level[HALF:]))]
        risk = expit((np.concatenate(parts) / model.slope).clip(-35, 35))
        return Binary(y, risk, "probabilities", threshold=0.5, operating_point=model.point)
    if isinstance(model, Cohort):
        return model.sample(z, outcome)
    if isinstance(model, Regression):
        pred = model.r2 * outcome + math.sqrt(model.r2 * (1 - model.r2)) * z
        return Continuous(model.mean + model.sd * outcome, model.mean + model.sd * pred / model.slope)
    losses = _losses(model, z)
    if model.over_one:
        return Ratios(losses, np.ones(2 * HALF))
    if model.power is None:
        return RowScores(losses, bounds=model.bounds)
    return Continuous(np.zeros(2 * HALF), np.maximum(losses, 0) ** (1 / model.power))


def _quantiles(risks: Risks, kind: int, levels: Floats) -> Floats:
    if risks.step:
        return np.asarray(np.interp(levels, risks.below[kind], risks.log_odds))
    upto = risks.joint[kind].cumsum()
    return np.asarray(risks.log_odds[np.minimum(np.searchsorted(upto, levels * upto[-1]), len(upto) - 1)])


def _losses(model: Losses, z: Floats) -> Floats:
    (low, high), knots = model.bounds, np.linspace(-5, 5, 2001)
    if model.normal_errors:
        values = ndtri((1 + ndtr(knots)) / 2) ** (model.power or 1)
        values *= model.mean / (1 if model.power == 2 else math.sqrt(2 / math.pi))
    elif math.isfinite(high - low):
        size, share = (model.mean - low) * (high - model.mean) / model.sd**2 - 1, (model.mean - low) / (high - low)
        values = low + (high - low) * betaincinv(share * size, (1 - share) * size, ndtr(knots))
    elif abs(model.skewness) < 1e-3:
        values = model.mean + model.sd * knots
    else:
        shape = 4 / model.skewness**2
        gamma = gammaincinv(shape, ndtr(knots * np.sign(model.skewness)))
        values = model.mean + model.sd * model.skewness / 2 * (gamma - shape)
    return np.asarray(np.interp(z, knots, values).clip(low, high))
