"""Planning variances of the metrics of continuous outcomes, and of mean losses."""

import math
from dataclasses import replace
from typing import Any

from testsize.metrics.expected.assumptions import RATE_SLACK, Assumptions, Basis, basis_of
from testsize.metrics.expected.contribution import Contribution, Losses, Regression
from testsize.metrics.statistic import Tail
from testsize.support.errors import InputError
from testsize.support.messages import Message, Option

NORMAL_ERRORS = basis_of("expected", "r2", errors="normal, with the same variance on every row")


def line(assumed: Assumptions, *, free: bool, slope: bool) -> Contribution:
    """The slope or the intercept of the least-squares line (Archer et al. 2021)."""
    r2 = assumed.required("r2")
    noise = (1 - r2) / r2
    if slope:
        value = 1.0 if assumed.expected is None else assumed.required("expected", 0)
        model = Regression(r2, slope=value)
        return Contribution(value, value**2 * noise, kurtosis=9.0, tail=Tail.HEAVY, model=model, basis=NORMAL_ERRORS)
    assumed.check_ideal(0.0)
    model = Regression(r2, assumed.required("outcome_sd"), assumed.required("outcome_mean") if free else 0.0)
    basis = NORMAL_ERRORS | basis_of("outcome_sd", *["outcome_mean"] * free)
    return Contribution(0.0, model.sd**2 * (1 - r2) + model.mean**2 * noise, tail=Tail.HEAVY, model=model, basis=basis)


def r2(assumed: Assumptions) -> Contribution:
    value = assumed.r2 or assumed.required("expected", 0, 1)
    assumed.check_agrees(value, ["r2"], RATE_SLACK)
    growth = 1 / (2 * value) - 2 / (1 - value)  # of the standard error, and as much again as it is a ratio
    found = Contribution(value, 4 * value * (1 - value) ** 2, kurtosis=9.0, growth=growth, tail=Tail.HEAVY)
    return replace(found, model=Regression(value), basis=NORMAL_ERRORS)


def stated_loss(assumed: Assumptions, value: float, power: float | None, basis: Basis) -> Contribution:
    """A positive loss with a stated SD."""
    sd, skewness, basis = assumed.required("sd"), assumed.skewness, basis | basis_of("sd", "skewness")
    if skewness is None:
        skewness = 2 * sd / value
        basis["skewness"] = f"{skewness:.2g}, that of a gamma distribution"
    return _of_losses(Losses(value, sd, skewness, power), basis)


def _of_losses(losses: Losses, basis: Basis, **more: Any) -> Contribution:
    tail = Tail.SKEWED if math.isfinite(losses.bounds[1] - losses.bounds[0]) else Tail.HEAVY
    shape = losses.skewness, 3 + 1.5 * losses.skewness**2
    return Contribution(losses.mean, losses.sd**2, *shape, tail=tail, model=losses, basis=basis, **more)


def error(assumed: Assumptions, *, squared: bool, root: bool = False) -> Contribution:
    """MSE, RMSE or MAE. `sd` is that of the squared errors, or of the absolute ones for MAE."""
    if assumed.expected is not None:
        value, basis = assumed.required("expected", 0) ** (2 if root else 1), basis_of("expected")
    elif assumed.r2 and assumed.outcome_sd:
        value, basis = assumed.outcome_sd**2 * (1 - assumed.r2), NORMAL_ERRORS | basis_of("outcome_sd")
        value = value if squared else math.sqrt(2 * value / math.pi)
    else:
        raise assumed.missing("expected", ("r2", "outcome_sd"))
    if assumed.sd:
        found = stated_loss(assumed, value, 2 if squared else 1, basis)
    else:
        cv, skewness = (math.sqrt(2), math.sqrt(8)) if squared else (math.sqrt(math.pi / 2 - 1), 0.995)
        losses = Losses(value, cv * value, skewness, 2 if squared else 1, normal_errors=True)
        found = _of_losses(
            losses, basis | {"errors": Message("normal; for longer tails give ", Option("sd"), ", or a pilot")}
        )
    return replace(found, value=math.sqrt(value), variance=found.variance / (4 * value), root=True) if root else found


def ratio(assumed: Assumptions) -> Contribution:
    """As the mean of the rows' own ratios, which it is if their denominators are equal."""
    if assumed.sd is None:
        raise assumed.missing(Message(Option("expected"), " and ", Option("sd"), ", the SD of one row's own ratio"))
    found = stated_loss(assumed, assumed.required("expected", 0), None, basis_of("expected"))
    assert isinstance(found.model, Losses)
    basis = found.basis | {"denominators": "equal; where they vary, use a pilot"}
    return replace(found, model=found.model._replace(bounds=(0.0, math.inf), over_one=True), basis=basis)


def mean(assumed: Assumptions) -> Contribution:
    sd, skewness, basis = assumed.sd, assumed.skewness, basis_of("expected", "sd", "skewness", "bounds")
    if sd is None:
        raise assumed.missing(
            Message(Option("sd"), ", the SD of one row's score"), 'for 0/1 scores, plan for "accuracy"'
        )
    if assumed.bounds is None:
        basis["skewness"] = "0; a skewed score needs more rows" if skewness is None else ""
        return _of_losses(Losses(assumed.expected or 0.0, sd, skewness or 0.0), basis)
    low, high = bounds = assumed.bounds
    value = assumed.required("expected", low, high)
    if sd**2 >= (value - low) * (high - value):
        raise InputError(
            "A score within ",
            Option("bounds", bounds),
            f" with a mean of {value:g} cannot have an SD of {sd:g}. Correct ",
            Option("sd"),
            ".",
        )
    if skewness is None:  # that of a beta distribution, which is gamma beside one bound
        skewness = 2 * sd * (1 / (value - low) - 1 / (high - value)) / (1 + sd**2 / (value - low) / (high - value))
        basis["skewness"] = f"{skewness:.2g}, from the bounds"
    return _of_losses(Losses(value, sd, skewness, bounds=bounds), basis, range=bounds)
