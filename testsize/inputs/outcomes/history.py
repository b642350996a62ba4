"""What had become of each row by the horizon, which all models of one outcome share."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from testsize.inputs.outcomes.censoring import CensoringWeights
from testsize.support.arrays import Flags, Floats, Ints
from testsize.support.caching import cached_property
from testsize.support.errors import UndefinedMetricError
from testsize.support.messages import Option
from testsize.support.wording import counted, listed

EVENT, COMPETING, CENSORED, EVENT_FREE = range(4)  # the order in which they are taken to happen at a tied time


@dataclass(frozen=True)
class FollowUp:
    """How many rows had each fate by the horizon. The four counts add up to all of them.

    Attributes
    ----------
    horizon
        The time by which the fates are counted.
    events, competing
        The rows that had the event by then, and those that had a competing event.
    censored, at_risk
        The rows whose follow-up ended sooner, and those that were still followed with no event.
    """

    horizon: float
    events: int
    competing: int
    censored: int
    at_risk: int

    def __str__(self) -> str:
        counts = [counted(self.events, "event"), *[counted(self.competing, "competing event")] * (self.competing > 0)]
        counts += [f"{self.censored:,} censored", f"{self.at_risk:,} still at risk"]
        return f"By the horizon of {self.horizon:,.10g}: {listed(counts)}."


@dataclass(frozen=True, eq=False)
class History:
    """It is indexed as a column is."""

    horizon: float
    time: Floats  # of follow-up
    fate: Any  # EVENT, COMPETING, CENSORED or EVENT_FREE
    group: Ints | None = None  # censoring may differ between these
    _weighted: list[Any] = field(default_factory=list, init=False, repr=False)

    @classmethod
    def of(cls, horizon: float, time: Floats, status: Any, group: Ints | None = None) -> History:
        """From each row's status at the end of its follow-up. One that is censored at the horizon has reached it."""
        event_free = (time > horizon) | ((time == horizon) & (status == CENSORED))
        return cls(horizon, time, np.maximum(status.astype(np.uint8), event_free * np.uint8(EVENT_FREE)), group)

    def __getitem__(self, rows: Ints | Flags) -> History:
        return History(self.horizon, self.time[rows], self.fate[rows], None if self.group is None else self.group[rows])

    @cached_property
    def counts(self) -> FollowUp:
        return FollowUp(self.horizon, *(int(np.count_nonzero(self.fate == fate)) for fate in range(4)))

    @cached_property
    def by_group(self) -> bool:
        return self.group is not None and bool(self.group.min() < self.group.max())

    @cached_property
    def known(self) -> Ints:
        """The rows whose outcome by the horizon is known."""
        return np.flatnonzero(self.fate != CENSORED)

    @cached_property
    def key(self) -> Any:
        """Rises with time and then with fate. The bits of a positive float rise with it, and the last is not needed."""
        return np.minimum(self.time, self.horizon).view(np.uint64) >> 1 << 2 | self.fate

    @cached_property
    def order(self) -> Ints:
        """The order that sorts `key`."""
        ended = np.flatnonzero(self.fate != EVENT_FREE)
        return np.concatenate([ended.take(np.argsort(self.key.take(ended))), np.flatnonzero(self.fate == EVENT_FREE)])

    def censoring(self, weight: Floats | None) -> CensoringWeights:
        """From these sampling weights. The latest is kept, since every model and threshold asks for the same."""
        for earlier, found in self._weighted:
            if earlier is weight:
                return found  # type: ignore[no-any-return]
        if self.fate[self.order[-1]] == CENSORED:
            raise UndefinedMetricError(
                f"no row here was followed to the horizon, {self.horizon:g}; the longest follow-up is "
                f"{self.time.max():g}. Use an earlier ",
                Option("horizon"),
                ".",
            )
        start = np.ones(len(self.time)) if weight is None else weight
        found = CensoringWeights(self.order, self.fate == CENSORED, start, self.group if self.by_group else None)
        self._weighted[:] = [(weight, found)]
        return found
