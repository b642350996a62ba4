"""AUC and average precision over rows sorted by falling score.

`event` and `weight` describe each row, and `unit` numbers its cluster. Rows edges[b]:edges[b + 1] are a block: they
tie, or are non-events with no event between them, which for these metrics is the same thing.
"""

import numpy as np

from testsize.arrays import Counts, Flags, Floats, Ints
from testsize.kernels import LANES, kernel

SERIES_TERMS, SERIES_RATIO = 8, 16.0  # the series below is then good to 16^-8


@kernel
def block_edges(score: Floats, event: Flags) -> Ints:
    edges = np.empty(len(score) + 1, dtype=np.int64)
    edges[0], blocks, start, any_event, previous_event = 0, 0, 0, False, True
    for row in range(len(score)):
        any_event |= event[row]
        if row + 1 == len(score) or score[row + 1] != score[row]:
            edges[blocks] = start
            blocks += any_event | previous_event
            start, previous_event, any_event = row + 1, any_event, False
    edges[blocks] = len(score)
    return edges[: blocks + 1]


@kernel
def placements(edges: Ints, event: Flags, weight: Floats, non_events: float) -> Floats:
    """Each row's weight of rightly ordered pairs, ties counting half."""
    pairs = np.empty(len(event))
    events_above, non_events_below = 0.0, non_events
    for block in range(len(edges) - 1):
        tied_events = tied = 0.0
        for row in range(edges[block], edges[block + 1]):
            tied_events += weight[row] * event[row]
            tied += weight[row]
        if_event, if_not = non_events_below - (tied - tied_events) / 2, events_above + tied_events / 2
        for row in range(edges[block], edges[block + 1]):
            pairs[row] = weight[row] * (if_event if event[row] else if_not)
        events_above += tied_events
        non_events_below -= tied - tied_events
    return pairs


@kernel
def cluster_pairs(edges: Ints, event: Flags, weight: Floats, pairs: Floats, unit: Ints, units: int) -> Floats:
    """For each cluster: the weight of its non-events and events, their placements, and its own ordered pairs."""
    sums = np.zeros((units, 5))
    for block in range(len(edges) - 1):
        # A non-event meets half of its cluster's events from before the block, and half of those up to its end.
        for row in range(edges[block], edges[block + 1]):
            sums[unit[row], 4] += weight[row] * (1 - event[row]) * sums[unit[row], 1] / 2
        for row in range(edges[block], edges[block + 1]):
            sums[unit[row], np.int64(event[row])] += weight[row]
            sums[unit[row], 2 + np.int64(event[row])] += pairs[row]
        for row in range(edges[block], edges[block + 1]):
            sums[unit[row], 4] += weight[row] * (1 - event[row]) * sums[unit[row], 1] / 2
    return sums


@kernel
def rank_imbalance(score: Floats, event: Flags, weight: Floats, unit: Ints, units: int, totals: Floats) -> Floats:
    """For each cluster and class, the sum of its rows' centred ranks within that class, as shares of the class."""
    sums, above, tied = np.zeros((units, 2)), np.zeros(2), np.zeros(2)
    start = 0
    for end in range(1, len(score) + 1):
        tied[np.int64(event[end - 1])] += weight[end - 1]
        if end == len(score) or score[end] != score[start]:
            for row in range(start, end):
                side = np.int64(event[row])
                sums[unit[row], side] += weight[row] * (above[side] + (tied[side] - totals[side]) / 2)
            above[0], above[1], tied[0], tied[1], start = above[0] + tied[0], above[1] + tied[1], 0.0, 0.0, end
    return sums


@kernel
def pair_table(edges: Ints, event: Flags, weight: Floats, unit: Ints, units: int) -> Floats:
    """table[a, b] is the weight of rightly ordered pairs of an event from cluster a and a non-event from b."""
    table, below = np.zeros((units, units)), np.zeros(units)
    for block in range(len(edges) - 2, -1, -1):
        for row in range(edges[block], edges[block + 1]):
            below[unit[row]] += weight[row] * (1 - event[row]) / 2
        for row in range(edges[block], edges[block + 1]):
            if event[row]:
                line, amount = table[unit[row]], weight[row]
                for other in range(units):
                    line[other] += amount * below[other]
        for row in range(edges[block], edges[block + 1]):
            below[unit[row]] += weight[row] * (1 - event[row]) / 2
    return table


@kernel
def resampled_ranks(edges: Ints, event: Flags, weight: Floats, unit: Ints, counts: Counts, precision: bool) -> Floats:
    """AUC, or average precision, under each column of counts."""
    found = np.empty(counts.shape[1])
    for first in range(0, len(found), LANES):
        tied = np.zeros((2, LANES))
        tied_non_events, tied_events = tied[0], tied[1]
        non_events, events, total = np.zeros(LANES), np.zeros(LANES), np.zeros(LANES)
        for block in range(len(edges) - 1):
            for row in range(edges[block], edges[block + 1]):
                side, amount, drawn = tied[np.int64(event[row])], weight[row], counts[unit[row], first:]
                for lane in range(LANES):
                    side[lane] += amount * drawn[lane]
            if precision:
                for lane in range(LANES):
                    hits = events[lane] + tied_events[lane]
                    flagged = hits + non_events[lane] + tied_non_events[lane]
                    total[lane] += tied_events[lane] * hits / max(flagged, 1e-300)
            else:
                for lane in range(LANES):
                    total[lane] += tied_non_events[lane] * (events[lane] + tied_events[lane] / 2)
            for lane in range(LANES):
                events[lane] += tied_events[lane]
                non_events[lane] += tied_non_events[lane]
                tied_events[lane] = tied_non_events[lane] = 0.0
        for lane in range(LANES):
            found[first + lane] = total[lane] / (events[lane] * (1.0 if precision else non_events[lane]))
    return found


@kernel
def precision_without(edges: Ints, event: Flags, weight: Floats, unit: Ints, units: int) -> Floats:
    """Average precision without each cluster in turn, and last with all of them, in one pass.

    Without a cluster that has a hits among its b flagged rows, precision at a block is (hits - a) / (flagged - b).
    Between two of the cluster's rows a and b stand still, so the sum over those blocks is a power series in
    b / flagged, whose coefficients are sums over all later blocks. Blocks where b is too large are added directly.
    """
    blocks = len(edges) - 1
    gain, hits, flagged = np.zeros(blocks), np.zeros(blocks), np.zeros(blocks)
    step_of = np.empty(len(event), dtype=np.int64)  # a step is a block that holds events
    steps, all_hits, all_flagged = 0, 0.0, 0.0
    for block in range(blocks):
        for row in range(edges[block], edges[block + 1]):
            gain[steps] += weight[row] * event[row]
            all_flagged += weight[row]
            step_of[row] = steps
        if gain[steps] > 0:
            all_hits += gain[steps]
            hits[steps], flagged[steps] = all_hits, all_flagged
            steps += 1

    later = np.zeros((steps + 1, SERIES_TERMS, 2))
    for step in range(steps - 1, -1, -1):
        power = gain[step]
        for term in range(SERIES_TERMS):
            power /= flagged[step]
            later[step, term, 0] = later[step + 1, term, 0] + power * hits[step]
            later[step, term, 1] = later[step + 1, term, 1] + power

    total, own_hits, own_flagged, own_gain = (
        np.zeros(units + 1),
        np.zeros(units + 1),
        np.zeros(units + 1),
        np.zeros(units + 1),
    )
    reached = np.zeros(units + 1, dtype=np.int64)
    for row in range(len(event) + units + 1):  # each row brings its cluster up to date; then all are finished
        cluster, end = (unit[row], step_of[row]) if row < len(event) else (row - len(event), steps)
        step, a, b = reached[cluster], own_hits[cluster], own_flagged[cluster]
        while step < end and (own_gain[cluster] > 0 or flagged[step] < SERIES_RATIO * b):
            if gain[step] - own_gain[cluster] > 1e-12 * gain[step]:
                total[cluster] += (gain[step] - own_gain[cluster]) * (hits[step] - a) / (flagged[step] - b)
            own_gain[cluster] = 0.0
            step += 1
        if step < end:
            series = 0.0
            for term in range(SERIES_TERMS - 1, -1, -1):
                series = series * b + later[step, term, 0] - later[end, term, 0]
                series -= a * (later[step, term, 1] - later[end, term, 1])
            total[cluster] += series
        reached[cluster] = end
        if row < len(event):
            own_flagged[cluster] += weight[row]
            own_hits[cluster] += weight[row] * event[row]
            own_gain[cluster] += weight[row] * event[row]
    for cluster in range(units + 1):
        total[cluster] /= all_hits - own_hits[cluster]
    return total
