"""Any metric of a binary outcome, at the horizon of a time to an event.

The metric is built on the rows whose outcome is known, under their censoring weights. Each of its parts then gains the
influence that a unit has through those weights.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from copy import copy
from functools import cache, partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from testsize.inputs.outcomes import TimeToEvent
from testsize.inputs.outcomes.history import History
from testsize.metrics.classification import Builder
from testsize.metrics.losses import ObservedOverExpected
from testsize.metrics.statistic import Combined, Statistic
from testsize.metrics.units import Subset, Units, rows_as_units
from testsize.support.arrays import Counts, Floats
from testsize.support.caching import cached_property
from testsize.support.errors import UndefinedMetricError
from testsize.support.messages import Option

# The rows whose outcome is known, which are the same for every model and threshold.
_KNOWN: WeakKeyDictionary[History, Subset] = WeakKeyDictionary()


def at_horizon(build: Builder) -> Builder:
    """The builder for a time to an event, from that for a binary outcome."""
    return partial(_at_horizon, build)


def _at_horizon(build: Builder, sample: TimeToEvent, units: Units) -> Statistic:
    binary, known = sample.at_horizon, sample.history.known
    if len(known) == len(sample):
        return build(binary, units)
    try:
        statistic = build(binary, _KNOWN.setdefault(sample.history, Subset(known)).of(units))
    except UndefinedMetricError:
        if binary.events < len(binary):
            raise
        raise UndefinedMetricError(
            "nobody is left at risk at the horizon. Use an earlier ", Option("horizon"), "."
        ) from None
    latest, rows = sample.keep(_latest), binary.keep(rows_as_units)

    def of_rows(place: int) -> Floats:
        if (found := latest.get(build)) is None:
            latest.clear()
            found = latest[build] = [_through_weights(sample, leaf) for leaf in _leaves(build(binary, rows))]
        return found[place]

    for place, leaf in enumerate(_leaves(statistic)):
        allow_for_weights(leaf, sample, units, partial(of_rows, place))
    return statistic


def _latest(sample: TimeToEvent) -> dict[Builder, list[Floats]]:
    """Every grouping of a metric needs the same values by row, which are too large to keep for all metrics."""
    return {}


def _through_weights(sample: TimeToEvent, on_known_rows: Statistic) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        own = on_known_rows.influence()
    direct = np.zeros(len(sample))
    # A row without which the metric has no value may have no influence value either.
    direct[sample.history.known] = own if np.isfinite(own.sum()) else np.where(np.isfinite(own), own, 0.0)
    return sample.censoring.influence(direct)


def oe_ratio(sample: TimeToEvent, units: Units) -> Statistic:
    """The Kaplan-Meier or Aalen-Johansen risk over the mean prediction, which censored rows have too."""
    observed = sample.y * sample.censoring.weight
    statistic = ObservedOverExpected(sample, units, observed)
    expected = statistic.totals[1]
    allow_for_weights(statistic, sample, units, lambda: sample.censoring.influence(observed / expected))
    return statistic


def _leaves(statistic: Statistic) -> Iterator[Statistic]:
    if not isinstance(statistic, Combined):
        yield statistic
        return
    for part in statistic.parts:
        yield from _leaves(part)


def has_estimated_weights(statistic: Statistic) -> bool:
    return any(leaf.estimated_weights for leaf in _leaves(statistic))


def allow_for_weights(statistic: Statistic, sample: TimeToEvent, units: Units, of_rows: Callable[[], Floats]) -> None:
    """`of_rows()` gives each row's influence on the statistic through the censoring weights.

    The statistic stays an instance of its class, so that a rate still gets a rate's interval, and so on.
    """
    if sample.is_censored and not statistic.estimated_weights:
        vars(statistic).update(_fixed=copy(statistic), _censoring=(sample, units, of_rows))
        vars(statistic).pop("deviations", None)
        statistic.__class__ = _with_estimated_weights(type(statistic))


@cache
def _with_estimated_weights(kind: type) -> Any:
    return type(kind.__name__, (_WithEstimatedWeights, kind), {})


class _WithEstimatedWeights(Statistic):
    """Adds the first-order effect of refitting the weights, over the share of the information that is in use."""

    estimated_weights = True
    _fixed: Statistic  # the same, were the weights known
    _censoring: tuple[TimeToEvent, Units, Callable[[], Floats]]

    @cached_property
    def _through_weights(self) -> Floats:
        _, units, of_rows = self._censoring
        return np.asarray(units.sums(of_rows()))

    @cached_property
    def _shares(self) -> Floats:
        information = self.information
        return np.asarray(information / information.sum())

    def leave_one_out(self) -> Floats:
        return self._fixed.leave_one_out() - self._through_weights / (1 - self._shares)

    def resampled(self, counts: Counts) -> Floats:
        from testsize.kernels.draws import resampled_totals

        effect, share = resampled_totals(np.array([self._through_weights, self._shares]), counts)
        return np.asarray(np.clip(self._fixed.resampled(counts) + effect / share, *self.range))

    def influence(self) -> Floats:
        return self._fixed.influence() + self._through_weights

    def shortcut(self) -> None:
        return None

    def support(self) -> dict[str, int]:
        sample, units, _ = self._censoring
        followed = units.sums(sample.history.time >= sample.history.horizon)
        return {"rows still at risk at the horizon": int(np.count_nonzero(followed))} | self._fixed.support()
