"""How one row's contribution to a metric is distributed: all that a plan needs to know of the metric."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from testsize.inputs.outcomes.operating import OperatingPoint
from testsize.metrics.expected.assumptions import Assumptions, Basis
from testsize.metrics.expected.cohort import Cohort
from testsize.metrics.expected.risks import Risks
from testsize.metrics.statistic import Tail
from testsize.support.arrays import UNBOUNDED, Floats
from testsize.support.errors import InputError


class Proportion(NamedTuple):
    """A rate among a share of the rows."""

    rate: float
    share: float = 1.0


class Calls(NamedTuple):
    sensitivity: float
    specificity: float
    prevalence: float
    threshold: float = 0.5


class Predictions(NamedTuple):
    """A calibrated model, which reports its log odds over `slope`."""

    risks: Risks
    slope: float = 1.0
    point: OperatingPoint | None = None  # for which each study chooses its threshold


class Losses(NamedTuple):
    """A shifted gamma distribution, which is normal without skewness."""

    mean: float
    sd: float
    skewness: float
    power: float | None = None  # the loss is the absolute error to this power; None for a score of its own
    normal_errors: bool = False
    bounds: tuple[float, float] = UNBOUNDED  # between two, the distribution is beta
    over_one: bool = False  # they are the numerators of a ratio, whose denominators are 1


class Regression(NamedTuple):
    """A normal outcome and a calibrated normal prediction, which is then divided by `slope`."""

    r2: float
    sd: float = 1.0
    mean: float = 0.0
    slope: float = 1.0


RowModel = Calls | Predictions | Losses | Regression | Cohort


@dataclass(frozen=True)
class Contribution:
    """On n independent rows, the estimate has mean `value` and variance `variance / n + second_order / n**2`."""

    value: float
    variance: float
    skewness: float = 0.0
    kurtosis: float = 3.0
    second_order: float = 0.0
    growth: float | None = None  # of the log standard error with the estimate, where skewness does not say
    information_cv2: float = 0.0  # the squared coefficient of variation of the information that a row holds
    by_class: float = 0.0  # the share of `variance` that the outcome alone explains
    tail: Tail = Tail.LIGHT  # as its statistic declares
    near_threshold: float = math.inf  # the share of rows that settle the threshold, if the study chooses it
    range: tuple[float, float] | None = None  # where it is not the metric's own
    root: bool = False  # its interval is the root of its square's
    parts: tuple[Proportion, ...] = ()  # for a metric whose interval is built from proportions
    combine: Callable[..., Any] = float
    model: RowModel | None = None  # of the rows, where the assumptions say enough to simulate them
    basis: Basis = field(default_factory=dict)

    @cached_property
    def is_proportion(self) -> bool:
        return len(self.parts) == 1 and self.combine is float

    @cached_property
    def is_binomial(self) -> bool:
        """A proportion of weighted rows is not."""
        return self.is_proportion and math.isclose(self.variance * self.parts[0].share, self.value * (1 - self.value))


Planner = Callable[[Assumptions], Contribution]


def from_influence(
    value: float, influence: Floats, shares: Floats, information: Any = 1.0, **more: Any
) -> Contribution:
    """From each kind of row's influence value and share, with non-events in the first line and events in the second."""
    influence = influence - (influence * shares).sum()
    first = shares * influence
    second = first * influence
    variance, third = float(second.sum()), second * influence
    if not variance > 1e-100:
        raise InputError("Under these assumptions the metric does not vary. Give less extreme values.")
    held = shares * information
    return Contribution(
        value,
        variance,
        float(third.sum()) / variance**1.5,
        float((third * influence).sum()) / variance**2,
        information_cv2=max(float((held * information).sum() / held.sum() ** 2) - 1, 0.0),
        by_class=float((first.sum(axis=1) ** 2 / shares.sum(axis=1)).sum()) / variance,
        **more,
    )


def proportion(rate: float, share: float = 1.0, **more: Any) -> Contribution:
    spread = rate * (1 - rate)
    return Contribution(
        rate,
        spread / share,
        (1 - 2 * rate) / math.sqrt(spread * share),
        (1 / spread - 3) / share,
        information_cv2=1 / share - 1,
        tail=Tail.SKEWED,
        range=(0.0, 1.0),
        parts=(Proportion(rate, share),),
        **more,
    )


def slopes(combine: Callable[..., Any], rates: Sequence[float]) -> list[float]:
    """The gradient of `combine`."""

    def moved(place: int, by: float) -> float:
        return float(combine(*(rate + by * (other == place) for other, rate in enumerate(rates))))

    steps = [1e-5 * min(rate, 1 - rate) for rate in rates]
    return [(moved(place, step) - moved(place, -step)) / (2 * step) for place, step in enumerate(steps)]
