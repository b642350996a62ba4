"""Harrell's and Uno's C up to the horizon: how often the row with the earlier event has the higher score.

A row with a competing event never has the event, so it counts as later than all (Wolbers et al. 2014).
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from testsize.inputs.outcomes import TimeToEvent
from testsize.inputs.outcomes.history import COMPETING
from testsize.kernels import concordance, ranks
from testsize.metrics.horizon import allow_for_weights
from testsize.metrics.ranking import Auc, falling_order
from testsize.metrics.statistic import Statistic
from testsize.metrics.units import Units
from testsize.support.arrays import Counts, Floats, Ints, effective_count, run_numbers
from testsize.support.caching import cached_property
from testsize.support.errors import UndefinedMetricError
from testsize.support.messages import Option


class Sweep(NamedTuple):
    """Rows in an order in which each event is paired with the rows after it, unless they share its key."""

    rows: Ints
    rank: Ints  # 0 for the highest score
    key: Ints
    as_event: Floats  # a pair's weight is one row's `as_event` times the other's `as_later`
    as_later: Floats
    powers: tuple[int, int]  # of the censoring weight in each of those two

    def add_sums(self, by_row: Floats, by_power: Floats) -> None:
        """Add each row's weight of concordant pairs and of all pairs; and the same times its powers, if it has any."""
        columns, events = (self.rank, self.key, self.as_event, self.as_later), np.flatnonzero(self.as_event)
        as_later = concordance.sums_as_later(*columns, np.array([0, len(self.rows)]), True)
        as_event = concordance.sums_as_event(*columns, events)
        for rows, sums, power in zip((self.rows[events], self.rows), (as_event, as_later), self.powers, strict=True):
            concordance.add_at(by_row, rows, sums, 1.0)
            if power:
                concordance.add_at(by_power, rows, sums, float(power))

    def total(self, repeats: Counts) -> Floats:
        """Both weights over all pairs, with each row repeated."""
        weights, edges = (self.as_event * repeats, self.as_later * repeats), np.array([0, len(self.rows)])
        return concordance.sums_as_later(self.rank, self.key, *weights, edges, False)[:, 0]

    def sums_within(self, units: Units) -> Floats:
        """Both weights over the pairs that lie inside each unit."""
        order, edges = concordance.grouped_order(units.of_row.take(self.rows), units.count)
        weights = self.as_event.take(order), self.as_later.take(order)
        return concordance.sums_as_later(self.rank.take(order), self.key.take(order), *weights, edges, False)


def _score_ranks(sample: TimeToEvent) -> Any:
    """Non-events with no event between them share a rank, which keeps the tree small."""
    order, event, tied = falling_order(sample.pred, sample.y)
    edges, rank = ranks.block_edges(tied, event), np.empty(len(sample), dtype=np.int32)
    rank[order] = run_numbers(edges[:-1], len(order))
    return rank


def _class_sizes(sample: TimeToEvent, units: Units) -> tuple[float, float]:
    return Auc(sample, units).class_sizes


def _sweeps(sample: TimeToEvent, weighted: bool) -> Iterator[Sweep]:
    history, order, rank, weight = sample.history, sample.history.order, sample.keep(_score_ranks), sample.weights
    key, competing = history.key.take(order).view(np.int64), history.fate.take(order) == COMPETING

    def sweep(places: Ints | slice, as_event: Floats, as_later: Floats, powers: tuple[int, int]) -> Sweep:
        rows = order[places]
        as_event = as_event.take(rows)
        as_event *= sample.y.take(rows)
        return Sweep(rows, rank.take(rows), key[places], as_event, as_later.take(rows), powers)

    if weighted and not history.by_group:
        # Both rows of a pair had to stay uncensored until the event, or the other until its competing event.
        final = sample.censoring.weight
        yield sweep(slice(None), final * final / weight, weight, (2, 0))
        if competing.any():
            backwards = np.flatnonzero(competing | sample.y.take(order))[::-1]
            yield sweep(backwards, final, final * (history.fate == COMPETING), (1, 1))
        return
    # Where censoring differs by group, two rows share no chance of staying, so each takes its own final weight.
    weight = sample.censoring.weight if weighted else weight
    places = np.argsort(competing, kind="stable") if competing.any() else slice(None)
    yield sweep(places, weight, weight, (int(weighted),) * 2)


class Pairs:
    """Each row's weight of concordant pairs and of all comparable pairs, in either place."""

    def __init__(self, sample: TimeToEvent, weighted: bool) -> None:
        self.sweeps = list(_sweeps(sample, weighted))
        self.by_row, self.by_power = (np.full((rows, 2), 0.0).T for rows in (len(sample), len(sample) * weighted))
        for sweep in self.sweeps:
            sweep.add_sums(self.by_row.T, self.by_power.T)
        self.concordant, self.comparable = (float(own.sum()) / 2 for own in self.by_row)

    def derivative(self, sums: Floats) -> Floats:
        """How C moves with the log of a factor on some pairs, from their concordant and their whole weight."""
        return np.asarray((sums[0] - self.concordant / self.comparable * sums[1]) / self.comparable)


def _through_weights(sample: TimeToEvent) -> Floats:
    pairs = sample.keep(Pairs, True)
    return sample.censoring.influence(pairs.derivative(pairs.by_power))


class Concordance(Statistic):
    """Over all pairs, within and between clusters. Tied scores count half, and tied event times make no pair."""

    range, unbiased = (0.0, 1.0), True

    def __init__(self, sample: TimeToEvent, units: Units, *, weighted: bool) -> None:
        if not sample.events:
            raise UndefinedMetricError(
                "there are no events by the horizon. Add such rows, or use a later ", Option("horizon"), "."
            )
        self.sample, self.units, self.pairs = sample, units, sample.keep(Pairs, weighted)
        if not self.pairs.comparable:
            raise UndefinedMetricError("no row was followed beyond another's event, so no pair can be compared.")
        self.estimate = min(max(round(self.pairs.concordant / self.pairs.comparable, 14), 0.0), 1.0)
        if self.estimate < 0.5:
            self.notes = ("A C under 0.5 may mean that the score is reversed: higher must mean an earlier event.",)
        if weighted:
            allow_for_weights(self, sample, units, lambda: sample.keep(_through_weights))

    @cached_property
    def _by_unit(self) -> Floats:
        return np.array([self.units.sums(own) for own in self.pairs.by_row])

    @property
    def information(self) -> Floats:
        return np.asarray(self._by_unit[1])

    @property
    def size(self) -> float:
        return float(self.sample.events)

    def influence(self) -> Floats:
        return self.pairs.derivative(self._by_unit)

    def leave_one_out(self) -> Floats:
        lost = self._by_unit
        if self.units.codes is not None:  # a pair inside a unit was counted for both its rows
            lost = lost - sum(sweep.sums_within(self.units) for sweep in self.pairs.sweeps)
        left = self.pairs.comparable - lost[1]
        return np.where(left > 1e-9 * self.pairs.comparable, (self.pairs.concordant - lost[0]) / left, np.nan)

    def resampled(self, counts: Counts) -> Floats:
        totals = np.zeros((2, counts.shape[1]))
        for sweep in self.pairs.sweeps:
            unit = self.units.of_row.take(sweep.rows)
            for column, drawn in enumerate(np.ascontiguousarray(counts.T)):
                totals[:, column] += sweep.total(drawn.take(unit))
        return np.asarray(totals[0] / totals[1])

    def support(self) -> dict[str, int]:
        return {"events": int(np.count_nonzero(self.units.sums(self.sample.y)))}

    @cached_property
    def class_sizes(self) -> tuple[float, float]:
        """As for the AUC, but events are compared with each other too, so non-events are never the scarcer."""
        if self.sample.events == len(self.sample):
            return (effective_count(self.units.mass(self.sample)),) * 2
        non_events, events = self.sample.keep(_class_sizes, self.units)
        return max(non_events, events), events
