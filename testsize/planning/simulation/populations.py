"""Where simulated studies come from: a pool of rows with a stated ICC, or a pilot's own clusters."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import gammaincinv

from testsize.inputs.groups import Groups
from testsize.inputs.outcomes import Sample
from testsize.intervals.design import finite_deviations
from testsize.intervals.study import Study
from testsize.kernels import urn
from testsize.metrics.statistic import Statistic
from testsize.planning.layout import Clustering, Layout
from testsize.support.arrays import Floats, Ints, dot

SIZE_LEVELS = (np.arange(512) + 0.5) / 512


class Population(ABC):
    """A study depends on the seed and its own number alone."""

    truth: float
    inflation = 1.0  # the factor by which its studies' errors fall short of real ones

    @cached_property
    def simulated(self) -> dict[Any, Any]:
        """What has been worked out from it, for further plans."""
        return {}

    @abstractmethod
    def studies(self, layout: Layout, clustering: Clustering, seed: int, numbers: range) -> Iterator[Study]: ...

    @abstractmethod
    def sums(self, layout: Layout, clustering: Clustering, seed: int, count: int) -> Floats:
        """For the first studies: the sums of the units' influence, information and size, to the powers 1, 2 and 3."""

    @abstractmethod
    def draws(self, layout: Layout) -> float:
        """The work that `sums` does for one study."""


def _groups(sizes: Ints) -> Groups:
    numbers = np.arange(len(sizes))
    return Groups(np.repeat(numbers, sizes), numbers)


@lru_cache(maxsize=64)
def _size_quantiles(mean: float, cv: float) -> Floats:
    """One plus a gamma variable, so that no unit is empty."""
    if cv < 1e-3 or mean <= 1:
        return np.array([float(mean)])
    beyond = gammaincinv(max(((mean - 1) / (mean * cv)) ** 2, 1e-3), SIZE_LEVELS)
    return np.asarray(1 + beyond * (mean - 1) / beyond.mean())


def _cv_with(mean: float, weighting: float) -> float:
    """That of sizes whose mean is `weighting` times their harmonic mean, or as near as can be."""

    def miss(cv: float) -> float:
        return abs(mean * float(np.mean(1 / _size_quantiles(mean, cv))) - weighting)

    return float(minimize_scalar(miss, bounds=(0, 30), method="bounded", options={"xatol": 1e-3}).x)


class Pool(Population):
    """Rows to draw from, with the non-events first. `columns` holds each one's influence value and information."""

    def __init__(
        self,
        samples: Sequence[Sample],
        truth: float,
        columns: Floats,
        prevalence: float | None,
        by_class: float,
        stream: int = 0,  # tells its studies from those of an unpaired model's pool
    ) -> None:
        self.samples, self.truth, self.prevalence, self.by_class = samples, truth, prevalence or 0.0, by_class
        self.columns, self.stream = np.ascontiguousarray(columns.T, dtype=np.float32), stream

    def _urn(self, layout: Layout, clustering: Clustering) -> urn.Urn:
        icc, one_label = clustering.icc, clustering.one_label and self.prevalence > 0
        events = (self.samples[0].events or 0) if self.prevalence else 0
        size, weighting = layout.cluster_size, clustering.weighting
        return urn.Urn(
            units=max(round(layout.units), 2),
            clusters=_size_quantiles(layout.clusters / layout.units, clustering.site_cv),
            sizes=_size_quantiles(size, _cv_with(size, weighting) if weighting else clustering.size_cv),
            cluster_icc=clustering.site_icc / icc if icc else 0.0,
            row_icc=max(icc - self.by_class, 0.0) / max(1 - self.by_class, 1e-9) if one_label else float(icc),
            non_events=len(self.columns) - events,
            events=events,
            prevalence=self.prevalence,
            one_label=one_label,
        )

    def studies(self, layout: Layout, clustering: Clustering, seed: int, numbers: range) -> Iterator[Study]:
        drawn_from, rows = self._urn(layout, clustering), np.empty(0, dtype=np.int64)
        for number in numbers:
            rows, sizes = urn.draw_study(drawn_from, seed ^ self.stream, number, rows)
            samples = tuple(sample.take(rows[: sizes.sum()]) for sample in self.samples)
            if clustering.weighting:
                samples = tuple(each.reweighted(np.repeat(1 / sizes, sizes), each.prevalence) for each in samples)
            yield Study(samples, _groups(sizes) if layout.clustered else None)

    def sums(self, layout: Layout, clustering: Clustering, seed: int, count: int) -> Floats:
        return urn.study_sums(self._urn(layout, clustering), seed ^ self.stream, count, self.columns)

    def draws(self, layout: Layout) -> float:
        return layout.rows + 2 * layout.clusters * layout.clustered


class PilotClusters(Population):
    """A pilot's clusters, drawn with replacement, and within their sites if it has any."""

    def __init__(self, study: Study, statistic: Statistic, variance: float) -> None:
        self.study, self.truth, design = study, statistic.estimate, study.design
        units, deviations = design.units, finite_deviations(statistic)
        sites = np.zeros(units.count, dtype=np.int64) if design.strata is None else design.strata
        # In an order that neither the rows', nor the ids', nor that of two models can change.
        signed = deviations * math.copysign(1 / max(abs(deviations).max(), 1e-300), self.truth)
        order = np.lexsort((units.sizes, signed.round(9), sites))
        sizes = units.sizes.astype(np.int64)
        self.sites, self.sizes, self.starts = sites[order], sizes[order], (sizes.cumsum() - sizes)[order]
        self.rows = np.argsort(units.of_row, kind="stable")

        with np.errstate(divide="ignore", invalid="ignore"):
            influence = np.nan_to_num(statistic.influence())
        influence = influence - (np.bincount(sites, influence) / design.stratum_sizes)[sites]
        self.columns = np.array([influence, statistic.information, sizes])[:, order]
        # Resamples vary as the pilot's clusters do about their own mean, which is less than new clusters would.
        plain, least = dot(influence, influence), units.count / max(units.count - len(design.stratum_sizes), 1)
        self.inflation = math.sqrt(max(variance / plain if plain > 0 else least, least))

    def _chosen(self, layout: Layout, seed: int, numbers: range) -> Ints:
        units = max(round(layout.units), 2)
        site = self.sites[((np.arange(units) + 0.5) * len(self.sites) / units).astype(np.int64)]
        levels = np.random.Generator(np.random.PCG64(seed).advance(numbers.start * units)).random((len(numbers), units))
        return np.asarray(np.searchsorted(self.sites, site) + (levels * np.bincount(self.sites)[site]).astype(np.int64))

    def studies(self, layout: Layout, clustering: Clustering, seed: int, numbers: range) -> Iterator[Study]:
        all_chosen = self._chosen(layout, seed, numbers)
        sites, site = np.unique(self.sites[all_chosen[0]], return_inverse=True)
        for chosen in all_chosen:
            size = self.sizes[chosen]
            taken = self.rows[np.repeat(self.starts[chosen] - size.cumsum() + size, size) + np.arange(size.sum())]
            fixed = Groups(np.repeat(site, size), sites) if 1 < len(sites) < len(site) else None
            samples = tuple(sample.take(taken) for sample in self.study.samples)
            yield Study(samples, _groups(size) if self.study.clustered else None, None, fixed)

    def sums(self, layout: Layout, clustering: Clustering, seed: int, count: int) -> Floats:
        chosen = self._chosen(layout, seed, range(count))
        powers = [
            [held.sum(axis=1), np.einsum("su,su->s", held, held), np.einsum("su,su->s", held * held, held)]
            for held in (column.take(chosen) for column in self.columns)
        ]
        return np.array(powers).transpose(2, 0, 1)

    def draws(self, layout: Layout) -> float:
        return 5 * layout.units
