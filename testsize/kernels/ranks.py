"""AUC and average precision over rows sorted by falling score.

`event` and `weight` describe each row, `tied` says that it has the next row's score, and `unit` numbers its cluster.
Rows edges[b]:edges[b + 1] are a block: they tie, or are non-events with no event between them, which for these
metrics is the same thing.
"""

import numpy as np

from testsize.arrays import Counts, Flags, Floats, Ints
from testsize.kernels import LANES, kernel

SERIES_TERMS, SERIES_RATIO = 8, 16.0  # the series below is then good to 16^-8


@kernel
def pack_keys(score_bits: Ints, event: Flags, low_bits: int) -> Ints:
    """Whole numbers that rise as the scores fall: a score's leading bits, then its row's number, then its outcome."""
    keys = np.empty(len(event), dtype=np.int64)
    for row in range(len(event)):
        size = score_bits[row] & 0x7FFFFFFFFFFFFFFF  # a float is a sign and a size
        falling = size if score_bits[row] < 0 else -size
        keys[row] = falling >> low_bits << low_bits | row << 1 | event[row]
    return keys


@kernel
def unpack_keys(keys: Ints, scores: Floats, low_bits: int, event: Flags, tied: Flags) -> bool:
    """Turn sorted keys into row numbers and fill in `event` and `tied`. False if too many rows were out of place.

    Only neighbours with the same leading bits can tie or be out of order, so only their scores are looked up.
    """
    mask, moves = (1 << low_bits) - 1, 0
    for row in range(1, len(keys)):
        place, key = row, keys[row]
        while place and (keys[place - 1] ^ key) >> low_bits == 0:
            above, own = scores[(keys[place - 1] & mask) >> 1], scores[(key & mask) >> 1]
            if above >= own:
                tied[place - 1] = above == own
                break
            keys[place], keys[place - 1], tied[place], tied[place - 1] = keys[place - 1], key, tied[place - 1], False
            place, moves = place - 1, moves + 1
        if moves > 8 * len(keys):
            return False
    for row in range(len(keys)):
        event[row], keys[row] = keys[row] & 1, (keys[row] & mask) >> 1
    return True


@kernel
def pair_sums(
    tied: Flags, event: Flags, weight: Floats, unit: Ints, units: int, totals: Floats, auc: float
) -> tuple[Floats, float]:
    """Seven sums for each cluster, and the sum of squared jackknife deviations from `auc` with rows as the units.

    The sums are, for non-events and then events: their weight, their weight of rightly ordered pairs (ties count
    half), and their centred ranks within their own class; and last the cluster's ordered pairs with itself.
    A `weight` or `unit` of length 1 stands for every row.
    """
    sums, above, here = np.zeros((units, 7)), np.zeros(2), np.zeros(2)
    each_weight, each_unit = len(weight) > 1, len(unit) > 1
    start, squares = 0, 0.0
    for end in range(len(event)):
        side, amount, cluster = np.int64(event[end]), weight[end * each_weight], unit[end * each_unit]
        here[side] += amount
        # A non-event meets half of its cluster's events from before its ties, and half of those up to their end.
        sums[cluster, 6] += amount * (1 - side) * sums[cluster, 1] / 2
        if tied[end]:
            continue
        middles = above[0] + here[0] / 2, above[1] + here[1] / 2
        for row in range(start, end + 1):
            side, amount, cluster = np.int64(event[row]), weight[row * each_weight], unit[row * each_unit]
            placement = side * (totals[0] - middles[0]) + (1 - side) * middles[1]
            sums[cluster, side] += amount
            sums[cluster, 2 + side] += amount * placement
            sums[cluster, 4 + side] += amount * (above[side] + (here[side] - totals[side]) / 2)
            squares += (
                amount * (placement - auc * totals[1 - side]) / (totals[1 - side] * (totals[side] - amount))
            ) ** 2
        for row in range(start, end + 1):
            cluster = unit[row * each_unit]
            sums[cluster, 6] += weight[row * each_weight] * (1 - event[row]) * sums[cluster, 1] / 2
        above[0], above[1], here[0], here[1], start = above[0] + here[0], above[1] + here[1], 0.0, 0.0, end + 1
    return sums, squares


@kernel
def ordered_pairs(tied: Flags, event: Flags, weight: Floats) -> float:
    """The weight of pairs in which the event scores higher, with ties counting half."""
    total = events_above = events = non_events = 0.0
    for row in range(len(event)):
        amount = weight[row * (len(weight) > 1)]
        events, non_events = events + amount * event[row], non_events + amount * (1 - event[row])
        if not tied[row]:
            total += non_events * (events_above + events / 2)
            events_above, events, non_events = events_above + events, 0.0, 0.0
    return total


@kernel
def block_edges(tied: Flags, event: Flags) -> Ints:
    edges = np.empty(len(event) + 1, dtype=np.int64)
    blocks, start, any_event, previous_event = 0, 0, False, True
    for row in range(len(event)):
        any_event |= event[row]
        if not tied[row]:
            edges[blocks] = start
            blocks += any_event | previous_event
            start, previous_event, any_event = row + 1, any_event, False
    edges[blocks] = len(event)
    return edges[: blocks + 1]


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
