"""AUC and average precision. Rows are sorted once, and no cluster needs a pass of its own."""

from functools import cached_property

import numpy as np

from testsize.inputs.outcomes import Sample
from testsize.kernels import ranks
from testsize.kernels.draws import resampled_totals
from testsize.metrics.statistic import Statistic, Tail
from testsize.metrics.units import Units
from testsize.support.arrays import Counts, Flags, Floats, Ints, dot, effective_count
from testsize.support.errors import UndefinedMetricError

ONE_FOR_ALL = np.ones(1), np.zeros(1, dtype=np.int64)  # a weight and a unit that every row shares


class Ranking:
    """A sample's rows by falling score."""

    def __init__(self, sample: Sample) -> None:
        self.order, self.event, self.tied = falling_order(sample.pred, sample.y)
        self.weight = ONE_FOR_ALL[0] if sample.weight is None else sample.weight.take(self.order)
        self.non_events, self.events = (
            float(np.count_nonzero(rows) if sample.weight is None else sample.weight[rows].sum())
            for rows in (~sample.y, sample.y)
        )
        self.all_pairs, self.prevalence = self.events * self.non_events, self.events / (self.events + self.non_events)
        self.ordered_pairs = ranks.ordered_pairs(self.tied, self.event, self.weight)
        self.auc = min(max(round(self.ordered_pairs / self.all_pairs, 14), 0.0), 1.0)
        self._row_squares: float | None = None

    @cached_property
    def blocks(self) -> tuple[Ints, Flags, Floats]:
        weight = self.weight if len(self.weight) > 1 else np.ones(len(self.event))
        return ranks.block_edges(self.tied, self.event), self.event, weight

    def pair_sums(self, unit: Ints, units: int) -> Floats:
        totals = np.array([self.non_events, self.events])
        sums, self._row_squares = ranks.pair_sums(self.tied, self.event, self.weight, unit, units, totals, self.auc)
        return sums.T

    def row_squares(self) -> float:
        """The AUC's squared deviations with rows as the units, which any pass over the rows finds on its way."""
        if self._row_squares is None:
            self.pair_sums(ONE_FOR_ALL[1], 1)
        return self._row_squares or 0.0


def falling_order(scores: Floats, events: Flags) -> tuple[Ints, Flags, Flags]:
    """The order that sorts scores downwards; and in that order, the events and the rows that tie with the next.

    Sorting whole numbers that hold a score's leading bits and its row's number is several times faster than argsort.
    """
    low_bits = len(scores).bit_length() + 1
    keys = ranks.pack_keys(scores.view(np.int64), events, low_bits)
    event, tied = np.empty_like(events), np.zeros_like(events)
    keys.sort()
    if ranks.unpack_keys(keys, scores, low_bits, event, tied):
        return keys, event, tied
    order = np.argsort(-scores)  # the scores differ only in their last digits
    return order, events[order], np.r_[np.diff(scores[order]) == 0, False]


class _Ranked(Statistic):
    range = (0.0, 1.0)

    def __init__(self, sample: Sample, units: Units) -> None:
        if sample.events in (0, len(sample)):
            kind = "negative" if sample.events else "positive"
            raise UndefinedMetricError(f"there are no {kind} rows. Add such rows, or use another metric.")
        self.sample, self.units, self.ranking = sample, units, sample.keep(Ranking)
        self.unit = self.ranking.order if units.codes is None else units.codes.take(self.ranking.order)

    @cached_property
    def sums(self) -> Floats:
        """By unit, the sums that `ranks.pair_sums` describes."""
        return self.ranking.pair_sums(self.unit, self.units.count)

    @property
    def class_mass(self) -> tuple[Floats, Floats]:
        """By unit: the weight of non-events, and of events."""
        if self.units.codes is None:  # flags, if unweighted
            return self.sample.weighted(~self.sample.y), self.sample.weighted(self.sample.y)
        return self.sums[0], self.sums[1]

    @cached_property
    def information(self) -> Floats:
        non_events, events = self.class_mass
        odds = self.ranking.events / self.ranking.non_events
        return np.asarray(events / odds + non_events * odds)

    @property
    def size(self) -> float:
        return 1 / (1 / self.ranking.events + 1 / self.ranking.non_events)

    def support(self) -> dict[str, int]:
        non_events, events = self.class_mass
        return {"positive rows": int(np.count_nonzero(events)), "negative rows": int(np.count_nonzero(non_events))}

    @cached_property
    def class_sizes(self) -> tuple[float, float]:
        """The effective numbers of non-events and events, judged by how alike a cluster's scores are in each class."""
        rows = self.sample.effective_rows(~self.sample.y), self.sample.effective_rows(self.sample.y)
        if self.units.codes is None:
            return rows
        totals = np.array([[self.ranking.non_events], [self.ranking.events]])
        sizes = []
        for most, mass, sums in zip(rows, self.class_mass, self.sums[4:6] / totals**2, strict=True):
            fewest, variance = effective_count(mass), dot(sums, sums)
            # A uniform rank has variance 1/12. With no variation to judge by, each cluster counts once.
            size = (1 - 1 / fewest) / (12 * variance) if variance > 1e-20 else fewest
            sizes.append(min(max(size, fewest), most))
        return sizes[0], sizes[1]


class Auc(_Ranked):
    """The Mann-Whitney AUC over all pairs, within and between clusters. A tie counts half."""

    unbiased = True

    def __init__(self, sample: Sample, units: Units) -> None:
        super().__init__(sample, units)
        self.estimate = self.ranking.auc
        if self.estimate < 0.5:
            self.notes = ("An AUC under 0.5 may mean that the score is reversed: higher must mean the positive class.",)

    def leave_one_out(self) -> Floats:
        ranking, sums = self.ranking, self.sums
        kept = ranking.ordered_pairs - (sums[2] + sums[3] - sums[6])
        return np.asarray(kept / ((ranking.non_events - sums[0]) * (ranking.events - sums[1])))

    def shortcut(self) -> tuple[float, float] | None:
        if self.units.codes is not None:
            return None
        # Each class holds a share of the information that is the other's share of the rows.
        prevalence, (non_events, events) = self.ranking.prevalence, self.class_sizes
        return self.ranking.row_squares(), 1 / (prevalence**2 / non_events + (1 - prevalence) ** 2 / events)

    def class_influence(self) -> Floats:
        """Each unit's influence through its non-events, and through its events."""
        others = np.array([[self.ranking.events], [self.ranking.non_events]])
        return np.asarray((self.sums[2:4] - self.estimate * others * self.sums[:2]) / self.ranking.all_pairs)

    def influence(self) -> Floats:
        return np.asarray(self.class_influence().sum(axis=0))

    @cached_property
    def _pair_table(self) -> Floats:
        table = ranks.pair_table(*self.ranking.blocks, self.unit, self.units.count)
        return np.vstack([self.sums[:2], table])

    def resampled(self, counts: Counts) -> Floats:
        if self.units.count**2 > 2 * len(self.unit):
            return ranks.resampled_ranks(*self.ranking.blocks, self.unit, counts, False)
        totals = resampled_totals(self._pair_table, counts)
        return np.asarray((totals[2:] * counts).sum(axis=0) / (totals[0] * totals[1]))


class AveragePrecision(_Ranked):
    """Precision averaged over the events, with no interpolation, as scikit-learn defines it."""

    tail, of_events_alone, least_size = Tail.HEAVY, True, 5.0

    def __init__(self, sample: Sample, units: Units) -> None:
        super().__init__(sample, units)
        self.estimate = min(round(ranks.precision_total(*self.ranking.blocks) / self.ranking.events, 14), 1.0)

    def leave_one_out(self) -> Floats:
        steps, alone = ranks.precision_steps(*self.ranking.blocks), self.units.codes is None
        return ranks.precision_without(*steps, *self.ranking.blocks[1:], self.unit, self.units.count, alone)

    def resampled(self, counts: Counts) -> Floats:
        return ranks.resampled_ranks(*self.ranking.blocks, self.unit, counts, True)
