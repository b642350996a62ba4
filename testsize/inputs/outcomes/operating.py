"""A threshold that is chosen on the data, to reach a stated sensitivity or specificity."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from testsize.inputs.options import number
from testsize.support.arrays import Flags, Floats
from testsize.support.errors import InputError
from testsize.support.messages import Option

THRESHOLD_OPTIONS = ("at_sensitivity", "at_specificity", "threshold")  # each fixes the threshold


@dataclass(frozen=True)
class OperatingPoint:
    rate: str  # "sensitivity" or "specificity"
    level: float

    @classmethod
    def among(cls, options: Mapping[str, Any]) -> OperatingPoint | None:
        given = [name for name in THRESHOLD_OPTIONS if options.get(name) is not None]
        if len(given) > 1:
            raise InputError(Option(given[0]), " and ", Option(given[1]), " each fix the threshold. Give one of them.")
        if given in ([], ["threshold"]):
            return None
        return cls(given[0].removeprefix("at_"), number(given[0], options[given[0]], 0, 1))

    @property
    def option(self) -> Option:
        return Option(f"at_{self.rate}")

    @property
    def of_events(self) -> bool:
        return self.rate == "sensitivity"

    def threshold(self, events: Flags, scores: Floats, weights: Floats) -> float | None:
        """The score that reaches the level at the least cost to the other rate. None without rows of that class."""
        rows = events == self.of_events
        if not rows.any():
            return None
        own = -scores[rows] if self.of_events else scores[rows]
        order = np.argsort(own)
        reached = weights[rows][order].cumsum()
        last = own[order[np.searchsorted(reached, self.level * reached[-1] * (1 - 1e-12))]]
        if self.of_events:
            return float(-last)
        above = scores[scores > last]
        return float(above.min() if len(above) else np.nextafter(last, np.inf))
