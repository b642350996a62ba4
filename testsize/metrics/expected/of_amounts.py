"""Planning variances of the metrics of continuous outcomes, and of mean losses."""

import math
from dataclasses import replace
from typing import Any

from testsize.errors import InputError
from testsize.metrics.expected.assumed import Assumed
from testsize.metrics.expected.contribution import ROUNDING, Contribution, Losses, Regression


def regression(assumed: Assumed, *, scaled: bool = True) -> Regression:
    assumed.stated["errors"] = "normal, with the same variance on every row"
    return Regression(assumed.need("r2", 0, 1), assumed.need("outcome_sd", 0) if scaled else 1.0)


def line(assumed: Assumed, *, free: bool, slope: bool) -> Contribution:
    model = regression(assumed, scaled=not slope)
    noise = (1 - model.r2) / model.r2
    if slope:
        value = assumed.get("expected", 0) or 1.0
        return Contribution(value, value**2 * noise, kurtosis=9.0, long_tailed=True, rows=replace(model, slope=value))
    assumed.check_ideal(0.0)
    mean = assumed.need("outcome_mean") if free else 0.0
    variance = model.sd**2 * (1 - model.r2) + mean**2 * noise
    return Contribution(0.0, variance, long_tailed=True, rows=replace(model, mean=mean))


def r2(assumed: Assumed) -> Contribution:
    if "r2" in assumed:
        assumed.agrees(assumed.need("r2", 0, 1), ["r2"], ROUNDING)
    value = assumed.need("r2" if "r2" in assumed else "expected", 0, 1)
    model = regression(assumed.changed(r2=value), scaled=False)
    growth = 1 / (2 * value) - 2 / (1 - value)  # of the standard error, and as much again as it is a ratio
    return Contribution(value, 4 * value * (1 - value) ** 2, kurtosis=9.0, growth=growth, long_tailed=True, rows=model)


def stated_loss(assumed: Assumed, value: float, power: float | None) -> Contribution:
    """A positive loss with a stated SD."""
    sd, skewness = assumed.need("sd", 0), assumed.get("skewness", -100, 100)
    if skewness is None:
        skewness = 2 * sd / value
        assumed.stated["skewness"] = f"{skewness:.2g}, that of a gamma distribution"
    return _of_losses(Losses(value, sd, skewness, power))


def _of_losses(losses: Losses, **more: Any) -> Contribution:
    kurtosis = 3 + 1.5 * losses.skewness**2
    return Contribution(losses.mean, losses.sd**2, losses.skewness, kurtosis, long_tailed=True, rows=losses, **more)


def error(assumed: Assumed, *, squared: bool, root: bool = False) -> Contribution:
    """MSE, RMSE or MAE. `sd` is that of the squared errors, or of the absolute ones for MAE."""
    if "expected" in assumed:
        value = assumed.need("expected", 0) ** (2 if root else 1)
    elif "r2" in assumed and "outcome_sd" in assumed:
        model = regression(assumed)
        value = model.sd**2 * (1 - model.r2)
        value = value if squared else math.sqrt(2 * value / math.pi)
    else:
        raise assumed.missing("expected", "r2 and outcome_sd")
    if "sd" in assumed:
        found = stated_loss(assumed, value, 2 if squared else 1)
    else:
        assumed.stated["errors"] = "normal; for longer tails give sd, or a pilot"
        cv, skewness = (math.sqrt(2), math.sqrt(8)) if squared else (math.sqrt(math.pi / 2 - 1), 0.995)
        found = _of_losses(Losses(value, cv * value, skewness, 2 if squared else 1, normal_errors=True))
    return replace(found, value=math.sqrt(value), variance=found.variance / (4 * value), root=True) if root else found


def mean(assumed: Assumed) -> Contribution:
    if "sd" not in assumed:
        raise assumed.missing("sd, the SD of one row's score", 'for 0/1 scores, plan for "accuracy"')
    sd, skewness = assumed.need("sd", 0), assumed.get("skewness", -100, 100)
    if "bounds" not in assumed:
        if skewness is None:
            assumed.stated["skewness"] = "0; a skewed score needs more rows"
        return _of_losses(Losses(assumed.get("expected") or 0.0, sd, skewness or 0.0))
    low, high = bounds = assumed.raw("bounds")
    value = assumed.need("expected", low, high)
    if sd**2 >= (value - low) * (high - value):
        raise InputError(f"A score within bounds={bounds} with a mean of {value:g} cannot have an sd of {sd:g}.")
    if skewness is None:  # that of a beta distribution, which is gamma beside one bound
        skewness = 2 * sd * (1 / (value - low) - 1 / (high - value)) / (1 + sd**2 / (value - low) / (high - value))
        assumed.stated["skewness"] = f"{skewness:.2g}, from the bounds"
    return _of_losses(Losses(value, sd, skewness, bounds=(low, high)), range=(low, high))
