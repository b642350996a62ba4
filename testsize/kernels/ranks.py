"""AUC and average precision over rows sorted by falling score.

`event` and `weight` describe each row, `tied` says that it has the next row's score, and `unit` numbers its cluster.
Rows edges[b]:edges[b + 1] are a block: they tie, or are non-events with no event between them, which for these
metrics is the same thing.
"""

import numpy as np

from testsize.kernels import LANES, kernel
from testsize.support.arrays import Counts, Flags, Floats, Ints

SERIES_TERMS, SERIES_RATIO = 6, 16.0  # the series below is then good to 16^-6 at its worst step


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
        # One array and unsigned indices, so that the compiler can see that every inner loop is safe to vectorise.
        sums, offset = np.zeros((5, LANES)), np.uint64(first)  # this block's two classes, the earlier ones', the total
        for block in range(len(edges) - 1):
            for row in range(np.uint64(edges[block]), np.uint64(edges[block + 1])):
                side, amount, cluster = np.uint64(event[row]), weight[row], np.uint64(unit[row])
                for lane in range(np.uint64(LANES)):
                    sums[side, lane] += amount * counts[cluster, offset + np.uint64(lane)]
            for lane in range(LANES):
                non_events, events = sums[0, lane], sums[1, lane]
                sums[0, lane] = sums[1, lane] = 0.0
                sums[2, lane] += non_events
                sums[3, lane] += events
                if precision:
                    sums[4, lane] += events * sums[3, lane] / max(sums[2, lane] + sums[3, lane], 1e-300)
                else:
                    sums[4, lane] += non_events * (sums[3, lane] - events / 2)
        for lane in range(LANES):
            found[first + lane] = sums[4, lane] / (sums[3, lane] * (1.0 if precision else sums[2, lane]))
    return found


@kernel
def precision_total(edges: Ints, event: Flags, weight: Floats) -> float:
    """The sum over events of the precision at their block."""
    total = hits = flagged = 0.0
    for block in range(len(edges) - 1):
        gain = 0.0
        for row in range(edges[block], edges[block + 1]):
            gain, flagged = gain + weight[row] * event[row], flagged + weight[row]
        hits += gain
        total += gain * hits / flagged
    return total


@kernel
def precision_steps(edges: Ints, event: Flags, weight: Floats) -> tuple[Ints, Floats]:
    """Each row's step (the next block that holds events), and a line of sums for each step.

    A line holds the step's own events; the hits and flagged rows so far; and, over this and all later steps, the sums
    of events x hits / flagged^k and of events / flagged^k for k = 1, 2, ...
    """
    step_of, lines = np.empty(len(event), dtype=np.int64), np.zeros((event.sum() + 1, 3 + 2 * SERIES_TERMS))
    steps, hits, flagged = 0, 0.0, 0.0
    for block in range(len(edges) - 1):
        gain = 0.0
        for row in range(edges[block], edges[block + 1]):
            gain, flagged, step_of[row] = gain + weight[row] * event[row], flagged + weight[row], steps
        if gain > 0:
            hits += gain
            lines[steps, 0], lines[steps, 1], lines[steps, 2] = gain, hits, flagged
            steps += 1
    for step in range(steps - 1, -1, -1):
        power, share = lines[step, 0], 1 / lines[step, 2]
        for column in range(3, 3 + 2 * SERIES_TERMS, 2):
            power *= share
            lines[step, column] = lines[step + 1, column] + power * lines[step, 1]
            lines[step, column + 1] = lines[step + 1, column + 1] + power
    return step_of, lines[: steps + 1]


@kernel
def precision_between(lines: Floats, step: int, end: int, hits: float, flagged: float, gain: float) -> float:
    """The sum of precisions over some steps, without a cluster's hits and flagged rows, or its `gain` in the first.

    Precision is then (all hits - hits) / (all flagged - flagged), a power series in flagged / all flagged. Steps at
    which that ratio is too large are added one by one.
    """
    total = 0.0
    while step < end and (gain > 0 or lines[step, 2] < SERIES_RATIO * flagged):
        if lines[step, 0] - gain > 1e-12 * lines[step, 0]:
            total += (lines[step, 0] - gain) * (lines[step, 1] - hits) / (lines[step, 2] - flagged)
        step, gain = step + 1, 0.0
    series = 0.0
    for column in range(1 + 2 * SERIES_TERMS, 2, -2):
        series = series * flagged + (lines[step, column] - lines[end, column])
        series -= hits * (lines[step, column + 1] - lines[end, column + 1])
    return total + series


@kernel
def precision_without(
    step_of: Ints, lines: Floats, event: Flags, weight: Floats, unit: Ints, units: int, alone: bool
) -> Floats:
    """Average precision without each cluster in turn, in one pass. `alone` says that each row is its own cluster."""
    steps, total = len(lines) - 1, np.zeros(units)
    all_hits = lines[steps - 1, 1]
    if alone:
        for row in range(len(event)):
            step, hit = step_of[row], weight[row] * event[row]
            kept = lines[0, 3] - lines[step, 3] + precision_between(lines, step, steps, hit, weight[row], hit)
            total[unit[row]] = kept / (all_hits - hit)
        return total
    own = np.zeros((units, 4))  # the step that a cluster has reached; its hits and flagged rows; its hits in that step
    for row in range(len(event) + units):  # each row brings its cluster up to date, and then all are finished
        cluster, end = (unit[row], step_of[row]) if row < len(event) else (row - len(event), steps)
        if own[cluster, 0] < end:
            total[cluster] += precision_between(
                lines, int(own[cluster, 0]), end, own[cluster, 1], own[cluster, 2], own[cluster, 3]
            )
            own[cluster, 0], own[cluster, 3] = end, 0.0
        if row < len(event):
            own[cluster, 1] += weight[row] * event[row]
            own[cluster, 2] += weight[row]
            own[cluster, 3] += weight[row] * event[row]
        else:
            total[cluster] /= all_hits - own[cluster, 1]
    return total
