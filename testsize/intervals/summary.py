"""An estimate's sampling distribution, in a few numbers. Data and a plan's assumptions both fill one in."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from testsize.support.arrays import UNBOUNDED, Floats, dot, power_sums

Pair = tuple[float, float]  # for the lower limit, and for the upper

NORMAL_KURTOSIS = 3.0
LONGEST_RUN = 20  # rows of a large cluster that are taken to fail together, when no failure shows how they do


@dataclass(frozen=True, slots=True)
class Summary:
    """All that `limits` reads. With the defaults it gives a plain t interval."""

    estimate: float
    se: float
    df: float = math.inf
    bounds: Pair = UNBOUNDED
    skewness: float = 0.0  # of the estimate: that of the units' influence values, over the root of their number
    kurtosis: float = NORMAL_KURTOSIS  # of the influence values; left at 3 where their tail cannot be heavy
    units: float = math.inf  # how many influence values that kurtosis is of
    trials: float = 0.0  # the rows in a proportion's denominator, by Kish's count if weighted; otherwise 0
    perfect_trials: Pair = (math.inf, math.inf)  # what a perfect score would count as, in independent trials
    step: float = 0.0  # how far one disagreement moves a difference of counts
    unsampled: Pair = (0.0, 0.0)  # how far one row that a thinly sampled stratum could hide would move the estimate
    bias: Pair = (0.0, 0.0)  # how far the estimate may run high, and low, for a reason that `se` cannot show
    cause_of_bias: str = ""  # as record.py names it
    parts: tuple[Summary, ...] = ()  # of which the estimate is the function `combine`
    combine: Callable[..., Any] = float

    def scaled(self, factor: float) -> Summary:
        """With every standard error multiplied by `factor`."""
        return replace(self, se=self.se * factor, parts=tuple(part.scaled(factor) for part in self.parts))

    def value_with(self, place: int, value: float) -> float:
        """The estimate if one part had another value; NaN if it would have none."""
        values = np.array([part.estimate for part in self.parts])
        values[place] = value
        with np.errstate(divide="ignore", invalid="ignore"):
            return float(self.combine(*values))

    def part_errors(self) -> list[float]:
        """The standard error that each part would give the estimate on its own, by the delta method."""
        errors = []
        for place, part in enumerate(self.parts):
            ends = [self.value_with(place, part.estimate + side * 1e-5 * part.se) for side in (-1, 1)]
            error = abs(ends[1] - ends[0]) / 2e-5
            errors.append(error if math.isfinite(error) else 0.0)
        return errors


def proportion(
    rate: float,
    trials: float,
    design_effect: float = 1.0,
    df: float | None = None,
    cluster_size: float = 1.0,
    share: float = 1.0,
) -> Summary:
    """A proportion of `trials` rows. The defaults are for independent rows, which get Wilson's interval.

    `cluster_size` and `share` are those of `trials_in_runs`.
    """
    rows_df, least = max(trials - 1, 1.0), trials_in_runs(trials, cluster_size, share)
    se = math.sqrt(design_effect * rate * (1 - rate) / rows_df)
    return Summary(rate, se, rows_df if df is None else df, (0.0, 1.0), trials=trials, perfect_trials=(least, least))


def combined(parts: Sequence[Summary], combine: Callable[..., Any], bounds: Pair = UNBOUNDED) -> Summary:
    """A function of independent parts, such as an unpaired difference. Replace `se` if they are correlated."""
    whole = Summary(0.0, 0.0, bounds=bounds, parts=tuple(parts), combine=combine)
    variances = [error**2 for error in whole.part_errors()]
    df = satterthwaite(variances, [part.df for part in parts])
    return replace(whole, estimate=whole.value_with(0, parts[0].estimate), se=math.sqrt(sum(variances)), df=df)


def satterthwaite(variances: Sequence[float], dfs: Sequence[float]) -> float:
    """The degrees of freedom of a sum of independent variance estimates."""
    total = sum(variances)
    noise = sum((variance / total) ** 2 / df for variance, df in zip(variances, dfs, strict=True)) if total else 0.0
    return 1 / noise if noise else min(dfs)


def degrees_of_freedom(information: Floats, counts: Floats | None = None) -> float:
    """For units that hold these amounts of information: one less than their number, if the amounts are equal.

    Kish's count less one is too few beside a dominant unit, and Satterthwaite's value for the residuals' sum of squares
    too many. This is their mean. With `counts`, each amount is that of so many units.
    """
    if counts is None:
        total = information.sum()
        second, third = power_sums(lambda own: own / total, information, 3)
    else:
        shares = information / dot(information, counts)
        second, third = dot(shares**2, counts), dot(shares**3, counts)
    if second > 1 - 1e-6:  # one unit holds it all, and what follows would be rounding error
        return 1.0
    return (max(1 / second - 1, 1.0) + (1 - second) ** 2 / (second - 2 * third + second**2)) / 2


def trials_in_runs(rows: float, cluster_size: float, share: float = 1.0) -> float:
    """What `rows` are worth when no failure shows how alike a cluster's rows are.

    A small cluster may be copies of one row, and a large one may fail in a run. `cluster_size` is the number of these
    rows in the cluster of a random one of them, and `share` their share of all the rows there.
    """
    run = max(LONGEST_RUN * share, 1.0)
    return rows * (cluster_size + run - 1) / (cluster_size * run)


def auc_trials(non_events: float, events: float) -> float:
    """What a perfect AUC counts as, by Hanley and McNeil's variance at 1 with the scarcer class as the events."""
    return 2 * non_events * events / (1 + max(non_events, events))


def clustered_step(step: float, se: float, se_rows: float, cluster_size: float) -> float:
    """`Summary.step` in clusters, from one row's. While few disagreements are seen, they may come by the cluster."""
    design_effect = max((se / se_rows) ** 2, 1.0) if se_rows else 1.0
    disagreements = (se_rows / step) ** 2
    return step * min(design_effect * math.pow(cluster_size, 1 / (1 + disagreements)), cluster_size)
