"""AUC and average precision. Rows are sorted once, and no cluster needs a pass of its own."""

import numpy as np

from testsize.inputs.outcomes import Sample
from testsize.kernels import ranks
from testsize.kernels.draws import resampled_totals
from testsize.kernels.memory import gather
from testsize.metrics.statistic import Statistic, Tail
from testsize.metrics.units import Units
from testsize.support.arrays import (
    WORTH_COMPILING,
    Counts,
    Flags,
    Floats,
    Ints,
    blocks,
    blockwise,
    dot,
    effective_count,
)
from testsize.support.caching import cached_property
from testsize.support.errors import UndefinedMetricError


class Ranking:
    """A sample's rows by falling score."""

    def __init__(self, sample: Sample) -> None:
        self.order, self.event, self.tied = falling_order(sample.pred, sample.y)
        self.weight = sample.kernel_weights if sample.weight is None else sample.weight.take(self.order)
        self.non_events, self.events = (
            float(np.count_nonzero(rows) if sample.weight is None else sample.weighted(rows).sum())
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
        """By unit, the sums that `ranks.pair_sums` describes."""
        sums, totals = np.zeros((units, 7)), (self.non_events, self.events)
        self._row_squares = ranks.pair_sums(self.tied, self.event, self.weight, unit, totals, self.auc, sums)
        by_kind = np.empty((7, units))  # each is read several times, which is quicker once it lies together
        for block in blocks(units):
            by_kind[:, block] = sums[block].T
        return by_kind

    def row_squares(self) -> float:
        """The AUC's squared deviations with rows as the units, which any pass over the rows finds on its way."""
        if self._row_squares is None:
            self.pair_sums(np.zeros(1, dtype=np.int64), 1)
        return self._row_squares or 0.0

    def precision_steps(self) -> tuple[Floats, Ints]:
        """The steps that `ranks.precision_steps` describes, and where their rows end."""
        most = np.count_nonzero(self.event) + 1
        steps, ends = np.empty((most, 3)), np.empty(most, dtype=np.int64)
        count = ranks.precision_steps(self.tied, self.event, self.weight, steps, ends)
        return steps[:count], ends[:count]


class RankedUnits:
    """The unit of each row of a ranking, and the sums by unit that all its metrics use."""

    def __init__(self, sample: Sample, units: Units) -> None:
        self.ranking, self._count = sample.keep(Ranking), units.count
        self.unit = order = self.ranking.order
        if units.codes is not None:
            self.unit = np.empty_like(order)
            gather(units.codes, order, self.unit)

    @cached_property
    def sums(self) -> Floats:
        return self.ranking.pair_sums(self.unit, self._count)


def _ranked(sample: Sample, units: Units) -> RankedUnits:
    """A sample keeps only the latest, since they are as long as it is."""
    latest = sample.keep(_latest)
    if (found := latest.get(units)) is None:
        latest.clear()
        found = latest[units] = RankedUnits(sample, units)
    return found


def _latest(sample: Sample) -> dict[Units, RankedUnits]:
    return {}


def falling_order(scores: Floats, events: Flags) -> tuple[Ints, Flags, Flags]:
    """The rows by falling score, events first; and in that order, the events and the rows that tie with the next.

    Sorting whole numbers that hold a score's leading bits and its row's number is several times faster than argsort.
    """
    if len(scores) > WORTH_COMPILING and (counted := _order_by_counting(scores, events)):
        return counted
    low_bits = len(scores).bit_length() + 1
    keys = ranks.pack_keys(scores.view(np.int64), events, low_bits)
    event, tied = np.empty_like(events), np.zeros_like(events)
    keys.sort()
    if ranks.unpack_keys(keys, scores, low_bits, event, tied):
        return keys, event, tied
    order = np.lexsort((~events, -scores))  # the scores differ only in their last digits
    return order, events[order], np.r_[np.diff(scores[order]) == 0, False]


def _order_by_counting(scores: Floats, events: Flags) -> tuple[Ints, Flags, Flags] | None:
    """Rounded scores and grades take few values, and so need no sort. None if there are many."""
    slots = 2**ranks.SLOT_BITS
    line_of, distinct, counts = np.empty(len(scores), np.uint16), np.zeros(slots), np.zeros(2 * slots, np.int64)
    if not ranks.tally_scores(scores, events, line_of, distinct, counts):
        return None
    used = np.flatnonzero(counts[::2] + counts[1::2])
    lines: Ints = np.add.outer(2 * used[np.argsort(-distinct[used])], [0, 1]).ravel()
    sizes, order, tied = counts[lines], np.empty(len(scores), np.int64), np.ones_like(events)
    counts[lines] = sizes.cumsum() - sizes
    ranks.deal_rows(line_of, counts, order)
    tied[sizes.cumsum()[1::2] - 1] = False
    return order, np.repeat(lines % 2 == 0, sizes), tied


class _Ranked(Statistic):
    range = (0.0, 1.0)

    def __init__(self, sample: Sample, units: Units) -> None:
        if sample.events in (0, len(sample)):
            kind = "negative" if sample.events else "positive"
            raise UndefinedMetricError(f"there are no {kind} rows. Add such rows, or use another metric.")
        self.sample, self.units, self._ranked = sample, units, _ranked(sample, units)
        self.ranking, self.unit = self._ranked.ranking, self._ranked.unit

    @property
    def sums(self) -> Floats:
        return self._ranked.sums

    @cached_property
    def class_mass(self) -> tuple[Floats, Floats]:
        """By unit: the weight of non-events, and of events."""
        if self.units.are_rows:  # flags, if unweighted
            non_events, events = (self.units.sums(self.sample.weighted(own)) for own in (~self.sample.y, self.sample.y))
            return non_events, events
        return self.sums[0], self.sums[1]

    @cached_property
    def information(self) -> Floats:
        odds = self.ranking.events / self.ranking.non_events
        return blockwise(lambda non_events, events: events / odds + non_events * odds, self.class_mass)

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
        if self.units.are_rows:
            return rows
        totals, sizes = (self.ranking.non_events, self.ranking.events), []
        for most, total, mass, sums in zip(rows, totals, self.class_mass, self.sums[4:6], strict=True):
            fewest, variance = effective_count(mass), dot(sums, sums) / total**4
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

    def _pairs_of_rows(self) -> Floats:
        """With rows as the units, each one's weight of rightly ordered pairs."""
        found, ranking = np.zeros(self.units.count), self.ranking
        ranks.pairs_of_rows(ranking.tied, ranking.event, ranking.weight, self.unit, ranking.non_events, found)
        return found

    def leave_one_out(self) -> Floats:
        ranking = self.ranking

        def without(pairs: Floats, non_events: Floats, events: Floats) -> Floats:
            return (ranking.ordered_pairs - pairs) / ((ranking.non_events - non_events) * (ranking.events - events))

        if self.units.are_rows:
            return blockwise(without, [self._pairs_of_rows(), *self.class_mass])
        return without(self.sums[2] + self.sums[3] - self.sums[6], *self.class_mass)

    def shortcut(self) -> tuple[float, float] | None:
        if self.units.codes is not None:
            return None
        # Each class holds a share of the information that is the other's share of the rows.
        prevalence, (non_events, events) = self.ranking.prevalence, self.class_sizes
        return self.ranking.row_squares(), 1 / (prevalence**2 / non_events + (1 - prevalence) ** 2 / events)

    def class_influence(self) -> Floats:
        """Each unit's influence through its non-events, and through its events."""
        others, mass = np.array([[self.ranking.events], [self.ranking.non_events]]), np.array(self.class_mass)
        pairs = (mass > 0) * self._pairs_of_rows() if self.units.are_rows else self.sums[2:4]
        return np.asarray((pairs - self.estimate * others * mass) / self.ranking.all_pairs)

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
        events, hits, flagged = self._steps[0].T
        self._total = dot(events, hits / flagged)
        self.estimate = min(round(self._total / self.ranking.events, 14), 1.0)

    @cached_property
    def _steps(self) -> tuple[Floats, Ints]:
        return self.ranking.precision_steps()

    def leave_one_out(self) -> Floats:
        rows = *self._steps, self.ranking.event, self.ranking.weight, self.unit
        del self._steps  # they are large, and seldom needed again
        if not self.units.are_rows:
            return ranks.precision_without_clusters(*rows, self.units.count)
        found = np.full(self.units.count, self._total / self.ranking.events)
        ranks.precision_without_rows(*rows, self._total, found)
        return found

    def resampled(self, counts: Counts) -> Floats:
        return ranks.resampled_ranks(*self.ranking.blocks, self.unit, counts, True)
