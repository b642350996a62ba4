"""Metrics of predicted classes. Each is a rate, or a function of a few rates."""

from collections.abc import Callable
from functools import partial
from typing import Any

from testsize.inputs.outcomes import Binary, Categorical
from testsize.metrics import cells
from testsize.metrics.statistic import Statistic
from testsize.metrics.totals import OfRates, Rate
from testsize.metrics.units import Units
from testsize.support.errors import UndefinedMetricError
from testsize.support.messages import Option

Builder = Callable[[Any, Units], Statistic]


def accuracy(sample: Categorical, units: Units) -> Statistic:
    if isinstance(sample, Binary) and sample.prevalence is not None:
        return _at_prevalence(sample, units, cells.accuracy)
    return Rate(sample, units, sample.called == sample.y)


def sensitivity(sample: Binary, units: Units) -> Statistic:
    return Rate(sample, units, sample.called, sample.y, "positive rows")


def specificity(sample: Binary, units: Units) -> Statistic:
    return Rate(sample, units, ~sample.called, ~sample.y, "negative rows")


def false_alarms(sample: Binary, units: Units) -> Statistic:
    return Rate(sample, units, sample.called, ~sample.y, "negative rows")


def ppv(sample: Binary, units: Units) -> Statistic:
    rate = Rate(sample, units, sample.y, sample.called, "rows called positive", (sample.y, ~sample.y))
    return rate if sample.prevalence is None else _at_prevalence(sample, units, cells.ppv)


def npv(sample: Binary, units: Units) -> Statistic:
    rate = Rate(sample, units, ~sample.y, ~sample.called, "rows called negative", (~sample.y, sample.y))
    return rate if sample.prevalence is None else _at_prevalence(sample, units, cells.npv)


def f1(sample: Binary, units: Units) -> Statistic:
    if sample.prevalence is not None:
        return _at_prevalence(sample, units, cells.f1)
    overlap = Rate(sample, units, sample.called & sample.y, sample.called | sample.y, "positive or flagged rows")
    return OfRates([overlap], cells.f1_of_overlap, (0.0, 1.0))


def balanced_accuracy(sample: Binary, units: Units) -> Statistic:
    return OfRates([sensitivity(sample, units), specificity(sample, units)], cells.average, (0.0, 1.0))


def mcc(sample: Binary, units: Units) -> Statistic:
    if sample.called.all() or not sample.called.any():
        raise UndefinedMetricError("every row gets the same predicted class. Try another ", Option("threshold"), ".")
    if sample.prevalence is not None:
        return _at_prevalence(sample, units, cells.mcc, (-1.0, 1.0))
    parts = [sensitivity(sample, units), specificity(sample, units), Rate(sample, units, sample.y)]
    return OfRates(parts, cells.mcc_of_rates, (-1.0, 1.0))


def net_benefit(sample: Binary, units: Units) -> Statistic:
    if sample.threshold is None or not 0 < sample.threshold < 1:
        raise UndefinedMetricError(
            "it needs the risk at which you would act. Give ", Option("threshold"), " a value between 0 and 1."
        )
    benefit = partial(cells.net_benefit, sample.threshold)
    limits = benefit(0, 1), 1.0
    if sample.prevalence is not None:
        return _at_prevalence(sample, units, benefit, limits)
    parts = [Rate(sample, units, sample.called & rows, could_be=(rows, None)) for rows in (sample.y, ~sample.y)]
    return OfRates(parts, benefit, limits)


def _at_prevalence(
    sample: Binary, units: Units, of_cells: Callable[..., Any], limits: tuple[float, float] = (0.0, 1.0)
) -> Statistic:
    prevalence = sample.prevalence
    parts = [sensitivity(sample, units), specificity(sample, units)]
    return OfRates(parts, lambda *rates: of_cells(*cells.shares(rates[0], rates[1], prevalence)), limits)
