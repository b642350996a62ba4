"""The cluster bootstrap: units are drawn with replacement, within their strata."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.special import ndtr, ndtri

from testsize.inputs.outcomes import Sample, TimeToEvent
from testsize.intervals.design import Design
from testsize.intervals.summary import Pair, degrees_of_freedom
from testsize.kernels import LANES, draws
from testsize.metrics.statistic import Statistic
from testsize.support.arrays import Floats, Ints
from testsize.support.errors import UndefinedMetricError
from testsize.support.parallel import run_jobs, run_threads, thread_count

POISSON_FROM = 500  # units; from here on, a random total changes a standard error by under 0.1%
COUNTS_A_BLOCK = 2**20  # so that a block of counts stays in cache
THREADS_FROM = 2**22  # rows x resamples, below which starting threads costs more than it saves


def resample(
    statistic: Statistic,
    design: Design,
    samples: Sequence[Sample],
    *,
    n_resamples: int,
    seed: int,
    n_jobs: int | None,
    compiled: bool,
) -> Floats:
    """The statistic in each resample, NaN where it is undefined."""
    order, edges = _canonical_order(design, samples)
    # Kernels read whole multiples of LANES. A user's function is slow, so it gets smaller blocks.
    lanes = LANES * max(1, min(COUNTS_A_BLOCK // (len(order) * LANES), 16)) if compiled else LANES // 4
    block = partial(_block, statistic, order, edges, seed, lanes)
    starts = range(0, n_resamples, lanes)
    if not compiled:
        return np.concatenate(run_jobs(block, starts, n_jobs, "Resampling"))[:n_resamples]
    threads = 1 if max(len(order), len(samples[0]) // 16) * n_resamples < THREADS_FROM else thread_count(n_jobs)
    return np.concatenate(run_threads(block, starts, threads, "Resampling"))[:n_resamples]


def _block(statistic: Statistic, order: Ints, edges: Ints, seed: int, lanes: int, first: int) -> Floats:
    if len(edges) == 2 and len(order) >= POISSON_FROM:
        counts = draws.poisson_counts(seed, first, lanes, order)
    else:
        counts = draws.multinomial_counts(seed, first, lanes, order, edges)
    with np.errstate(divide="ignore", invalid="ignore"):
        return statistic.resampled(counts)


def _canonical_order(design: Design, samples: Sequence[Sample]) -> tuple[Ints, Ints]:
    """Units and their strata's edges, ordered by content so that row order and ids change no draw."""
    units, hashes = design.units, np.zeros(len(samples[0]), dtype=np.uint64)
    first = samples[0]
    timing = (first.history.time, first.history.fate) if isinstance(first, TimeToEvent) else ()
    for column in (first.y, *timing, first.weight, *(sample.pred for sample in samples)):
        if column is not None:
            for values in column.reshape(len(column), -1).T:
                draws.mix_into(hashes, _bits(values))
    if units.codes is not None:
        hashes = draws.sum_by(hashes, units.codes, units.count)
    if design.strata is None:
        return np.argsort(hashes), np.array([0, units.count])
    of_stratum = draws.sum_by(hashes, design.strata, len(design.stratum_sizes))
    order = np.lexsort((hashes, design.strata, of_stratum[design.strata]))
    return order, np.r_[0, np.flatnonzero(np.diff(design.strata[order])) + 1, units.count]


def _bits(values: Floats) -> "np.typing.NDArray[np.uint64]":
    if values.dtype.kind not in "biuf":
        import pandas as pd

        return pd.util.hash_array(values.astype(object))
    return values.astype(np.float32).view(np.uint32).astype(np.uint64)  # too short for rounding error to show


def defined(values: Floats, estimate: float) -> Floats:
    kept: Floats = values[np.isfinite(values)]
    if len(kept) < max(len(values) / 4, 2):
        raise UndefinedMetricError(
            f"it is undefined in {len(values) - len(kept):,} of {len(values):,} resamples. It needs more units.",
            estimate=estimate,
        )
    return kept


def standard_error(values: Floats, statistic: Statistic, design: Design) -> float:
    """Drawing K of K units understates a variance by (K - 1) / K in each stratum, which this undoes."""
    information = statistic.information
    return float(values.std(ddof=1)) * math.sqrt((degrees_of_freedom(information) + 1) / design.df(information))


class Quantiles:
    """Percentile limits, or with a `skew` of the jackknife's deviations, Efron's (1987) BCa limits."""

    def __init__(self, values: Floats, estimate: float, skew: float | None) -> None:
        self.values, self.bias, self.acceleration = values, 0.0, 0.0
        if skew is not None:
            self.bias, self.acceleration = self._z_of(estimate), skew / 6

    def _z_of(self, value: float) -> float:
        tied = np.isclose(self.values, value, rtol=1e-12, atol=0)
        below = np.count_nonzero((self.values < value) & ~tied) + np.count_nonzero(tied) / 2
        return float(ndtri(np.clip(below, 0.5, len(self.values) - 0.5) / len(self.values)))

    def limits(self, tail: float) -> Pair:
        z = self.bias + ndtri([tail, 1 - tail])
        low, high = np.quantile(self.values, ndtr(self.bias + z / np.maximum(1 - self.acceleration * z, 1e-9)))
        return float(low), float(high)

    def p_value(self, null: float, alternative: str) -> float:
        """The smallest level at which the limits leave out `null`, to the resolution of the resamples."""

        def level(count: int) -> float:
            z = float(ndtri(np.clip(count, 0.5, len(self.values) - 0.5) / len(self.values))) - self.bias
            return float(ndtr(z / max(1 + self.acceleration * z, 1e-9) - self.bias))

        greater = level(int(np.count_nonzero(self.values <= null)))
        less = 1 - level(int(np.count_nonzero(self.values < null)))
        return {"greater": greater, "less": less}.get(alternative, min(2 * greater, 2 * less, 1.0))
