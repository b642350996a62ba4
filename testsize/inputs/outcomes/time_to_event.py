"""An event that may happen by a horizon, in rows that may be censored or meet a competing event first."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from testsize.inputs.outcomes.binary import Binary
from testsize.inputs.outcomes.censoring import CensoringWeights
from testsize.inputs.outcomes.history import CENSORED, EVENT, FollowUp, History
from testsize.inputs.outcomes.plausibility import check_plausible
from testsize.inputs.outcomes.reading import Reading
from testsize.inputs.outcomes.sample import Averager
from testsize.inputs.outcomes.status import read_history
from testsize.support.arrays import Floats, Ints
from testsize.support.caching import cached_property
from testsize.support.errors import UndefinedMetricError

if TYPE_CHECKING:
    from testsize.inputs.values import Values


@dataclass(frozen=True, eq=False, kw_only=True)
class TimeToEvent(Binary):
    """`y` flags the events that were seen by the horizon, so metrics read `at_horizon`, which allows for the rest."""

    kind, options = "time-to-event", (*Binary.options, "horizon", "censored")
    by_row = (*Binary.by_row, "history")

    history: History

    @classmethod
    def read(cls, y: Values, predictions: Sequence[Values], reading: Reading) -> list[Self]:
        history, positive = read_history(y, reading)
        binaries = Binary.read(type(y)(y.name, history.fate == EVENT), predictions, replace(reading, pos_label=None))
        samples = [cls(**_binary_fields(binary) | {"positive": positive}, history=history) for binary in binaries]
        check_plausible(samples, [each.name for each in predictions], reading)
        return samples

    def reweighted(self, weight: Floats | None, prevalence: float | None = None) -> Self:
        found = super().reweighted(weight, prevalence)
        with suppress(UndefinedMetricError):  # which each metric will report for itself
            return found if self.operating_point is None else replace(found, threshold=found.at_horizon.threshold)
        return found

    def at(self, threshold: float | None) -> Self:
        """A curve asks for dozens of thresholds, which can all share the weighted rows."""
        found = super().at(threshold)
        if "at_horizon" in vars(self):
            vars(found)["at_horizon"] = self.at_horizon.at(threshold)
        return found

    def averaged(self, mean: Averager, rows: Ints) -> Self:
        return replace(super().averaged(mean, rows), history=self.history[rows])

    @property
    def curves(self) -> tuple[str, ...]:
        return tuple(name for name in super().curves if name != "precision_recall")

    @property
    def outcome_by_row(self) -> Any:
        return self.history.key

    @cached_property
    def follow_up(self) -> FollowUp:
        return self.history.counts

    @cached_property
    def censoring(self) -> CensoringWeights:
        return self.history.censoring(self.weight)

    @property
    def risk_by_horizon(self) -> float:
        """One minus the Kaplan-Meier estimate or, with competing events, the Aalen-Johansen estimate."""
        return float(np.average(self.y, weights=self.censoring.weight))

    def by_time(self, time: float) -> tuple[FollowUp, float]:
        """The counts and the risk at some time up to the horizon."""
        earlier = History.of(time, self.history.time, np.minimum(self.history.fate, CENSORED))
        return earlier.counts, float(np.average(earlier.fate == EVENT, weights=self.censoring.weight))

    @cached_property
    def at_horizon(self) -> Binary:
        """The rows whose outcome is known, weighted to stand for all. A competing event makes a non-event."""
        return Binary(**_binary_fields(self.unfolded) | {"weight": self.censoring.weight}).take(self.history.known)


def _binary_fields(sample: Binary) -> dict[str, Any]:
    return {field.name: getattr(sample, field.name) for field in fields(Binary) if field.init}
