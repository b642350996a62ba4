"""AUC and average precision over rows sorted by falling score, with the events first among ties.

`event` and `weight` describe each row, `tied` says that it has the next row's score, and `unit` numbers its cluster.
Except in the kernels for resamples, a `weight` of length 1 stands for every row.
Rows edges[b]:edges[b + 1] are a block: they tie, or are non-events with no event between them, which for these
metrics is the same thing.
"""

import numpy as np
from numpy.typing import NDArray

from testsize.kernels import LANES, kernel
from testsize.kernels.draws import GOLDEN
from testsize.kernels.memory import AHEAD, coming, prefetch
from testsize.support.arrays import Counts, Flags, Floats, Ints

SERIES_TERMS, SERIES_RATIO = 6, 16.0  # the series below is then good to 16^-6 at its worst step
SLOT_BITS = 15
STRETCH = 2048  # steps whose series are held at a time, or as many as there are clusters


@kernel
def pack_keys(score_bits: Ints, event: Flags, low_bits: int) -> Ints:
    """Whole numbers that rise as the scores fall: a score's leading bits, 1 for a non-event, and the row's number."""
    keys = np.empty(len(event), dtype=np.int64)
    for row in range(len(event)):
        size = score_bits[row] & 0x7FFFFFFFFFFFFFFF  # a float is a sign and a size
        falling = size if score_bits[row] < 0 else -size
        keys[row] = falling >> low_bits << low_bits | np.int64(not event[row]) << (low_bits - 1) | row
    return keys


@kernel
def unpack_keys(keys: Ints, scores: Floats, low_bits: int, event: Flags, tied: Flags) -> bool:
    """Turn sorted keys into row numbers and fill in `event` and `tied`. False if too many rows were out of place.

    Only neighbours with the same leading bits can tie or be out of order, so only their scores are looked up.
    """
    mask, moves = (1 << (low_bits - 1)) - 1, 0
    for row in range(1, len(keys)):
        place, key = row, keys[row]
        while place and (keys[place - 1] ^ key) >> low_bits == 0:
            above, own = scores[keys[place - 1] & mask], scores[key & mask]
            if above >= own:
                tied[place - 1] = above == own
                break
            keys[place], keys[place - 1], tied[place], tied[place - 1] = keys[place - 1], key, tied[place - 1], False
            place, moves = place - 1, moves + 1
        if moves > 8 * len(keys):
            return False
    for row in range(len(keys)):
        event[row], keys[row] = keys[row] & (mask + 1) == 0, keys[row] & mask
    return True


@kernel
def tally_scores(scores: Floats, events: Flags, line_of: NDArray[np.uint16], distinct: Floats, counts: Ints) -> bool:
    """Put the scores in a hash table of 2^SLOT_BITS slots, unless they would fill over half of it.

    Each slot has two lines of `counts`, for its events and then its non-events.
    """
    filled, bits, taken = 0, distinct.view(np.uint64), np.zeros(len(distinct), dtype=np.bool_)
    for row in range(len(scores)):
        own = np.float64(scores[row] + 0.0).view(np.uint64)  # -0.0 becomes 0.0
        slot = (own ^ own >> np.uint64(32)) * GOLDEN >> np.uint64(64 - SLOT_BITS)
        while bits[slot] != own and taken[slot]:
            slot = (slot + np.uint64(1)) & np.uint64(len(taken) - 1)
        if not taken[slot]:
            bits[slot], taken[slot], filled = own, True, filled + 1
            if 2 * filled > len(taken):
                return False
        line_of[row] = line = slot + slot + np.uint64(not events[row])
        counts[line] += 1
    return True


@kernel
def deal_rows(line_of: NDArray[np.uint16], places: Ints, order: Ints) -> None:
    """Fill in `order`, given the place of each line's first row."""
    for row in range(len(line_of)):
        place = np.uint64(places[line_of[row]])
        prefetch(order, place + AHEAD)
        order[place] = row
        places[line_of[row]] += 1


@kernel
def _ties(tied: Flags, event: Flags, weight: Floats, start: np.uint64) -> tuple[np.uint64, float, float]:
    """Where the rows that tie with row `start` end, and their weight of non-events and of events."""
    end, hits, non_events, events = start, 0, 0.0, 0.0
    while True:
        hits += event[end]
        if len(weight) > 1:  # otherwise whole numbers do, which add several times faster
            non_events, events = non_events + weight[end] * (not event[end]), events + weight[end] * event[end]
        end += np.uint64(1)
        if not tied[end - np.uint64(1)]:
            break
    each = weight[0] * (len(weight) == 1)
    return end, non_events + each * (np.int64(end - start) - hits), events + each * hits


@kernel
def pair_sums(
    tied: Flags, event: Flags, weight: Floats, unit: Ints, totals: tuple[float, float], auc: float, sums: Floats
) -> float:
    """Add to each cluster's line of `sums`. Return the squared jackknife deviations from `auc` with rows as the units.

    A line holds, for non-events and then events: their weight, their weight of rightly ordered pairs (ties count
    half), and their centred ranks within their own class; and last the cluster's ordered pairs with itself.
    A `unit` of length 1 stands for every row.
    """
    start, non_events_above, events_above, squares = np.uint64(0), 0.0, 0.0, 0.0
    each_weight, each_unit = np.uint64(len(weight) > 1), np.uint64(len(unit) > 1)
    while start < len(event):
        end, non_events, events = _ties(tied, event, weight, start)
        middles = non_events_above + non_events / 2, events_above + events / 2
        # A non-event meets all its cluster's events so far. Then half is taken back for the non-events that tie with an
        # event, which are those up to the end of its ties less those before them.
        half = ((non_events > 0) & (events > 0)) / 2
        for row in range(start, end):
            prefetch(sums, coming(unit, row))
            side, amount, cluster = np.uint64(event[row]), weight[row * each_weight], np.uint64(unit[row * each_unit])
            hit, miss = np.float64(event[row]), np.float64(not event[row])  # a branch on them would often be mistaken
            own, other = hit * totals[1] + miss * totals[0], hit * totals[0] + miss * totals[1]
            placement = hit * (totals[0] - middles[0]) + miss * middles[1]
            sums[cluster, 6] += amount * (miss * sums[cluster, 1] + hit * half * sums[cluster, 0])
            sums[cluster, side] += amount
            sums[cluster, np.uint64(2) + side] += amount * placement
            sums[cluster, np.uint64(4) + side] += amount * (hit * middles[1] + miss * middles[0] - own / 2)
            squares += (amount * (placement - auc * other) / (other * (own - amount))) ** 2
        while half and event[start]:
            cluster = np.uint64(unit[start * each_unit])
            sums[cluster, 6] -= weight[start * each_weight] * half * sums[cluster, 0]
            start += np.uint64(1)
        non_events_above, events_above, start = non_events_above + non_events, events_above + events, end
    return squares


@kernel
def pairs_of_rows(tied: Flags, event: Flags, weight: Floats, unit: Ints, all_non_events: float, found: Floats) -> None:
    """Fill in the weight of each row's rightly ordered pairs, where each row is a unit."""
    start, non_events_below, events_above, each = np.uint64(0), all_non_events, 0.0, np.uint64(len(weight) > 1)
    while start < len(event):
        end, non_events, events = _ties(tied, event, weight, start)
        for row in range(start, end):
            below, above = non_events_below - non_events / 2, events_above + events / 2
            found[unit[row]] = weight[row * each] * (event[row] * below + (not event[row]) * above)
        non_events_below, events_above, start = non_events_below - non_events, events_above + events, end


@kernel
def ordered_pairs(tied: Flags, event: Flags, weight: Floats) -> float:
    """The weight of pairs in which the event scores higher, with ties counting half."""
    start, total, events_above = np.uint64(0), 0.0, 0.0
    while start < len(event):
        start, non_events, events = _ties(tied, event, weight, start)
        total, events_above = total + non_events * (events_above + events / 2), events_above + events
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
def precision_steps(tied: Flags, event: Flags, weight: Floats, steps: Floats, ends: Ints) -> int:
    """Count the steps, each of which runs to the next score that has events, and fill in where their rows end.

    A line of `steps` holds the step's own events, and the hits and flagged rows so far. Both arrays need a spare line.
    """
    count, gain, hits, flagged, is_open = np.uint64(0), 0.0, 0.0, 0.0, False
    for row in range(len(event)):
        amount = weight[row * (len(weight) > 1)]
        gain, hits, flagged = gain * is_open + amount * event[row], hits + amount * event[row], flagged + amount
        steps[count, 0], steps[count, 1], steps[count, 2], ends[count] = gain, hits, flagged, row + 1
        has_events = is_open | (event[row] & (amount > 0))
        count, is_open = count + np.uint64(has_events & (not tied[row])), has_events & tied[row]
    return int(count)


@kernel
def _fill_tails(steps: Floats, tails: Floats) -> None:
    """Sum events x hits / flagged^k and events / flagged^k, for k = 1, 2, ..., from each step to the line after all."""
    for step in range(len(steps) - 1, -1, -1):
        power, share = steps[step, 0], 1 / steps[step, 2]
        for column in range(0, 2 * SERIES_TERMS, 2):
            power *= share
            tails[step, column] = tails[step + 1, column] + power * steps[step, 1]
            tails[step, column + 1] = tails[step + 1, column + 1] + power


@kernel
def _precision(events: float, hits: float, flagged: float, lost: float) -> float:
    """The sum of precisions over a step's events, less some that are lost."""
    return (events - lost > 1e-12 * events) * (events - lost) * hits / max(flagged, 1e-300)


@kernel
def _series(tails: Floats, step: np.uint64, end: np.uint64, hits: float, flagged: float) -> float:
    """The sum of precisions over steps, less some hits and flagged rows, as a series in flagged / all flagged."""
    total = 0.0
    for term in range(SERIES_TERMS):
        column = np.uint64(2 * (SERIES_TERMS - 1 - term))
        plain = column + np.uint64(1)
        total = total * flagged + (
            (tails[step, column] - tails[end, column]) - hits * (tails[step, plain] - tails[end, plain])
        )
    return total


@kernel
def precision_without_clusters(
    steps: Floats, ends: Ints, event: Flags, weight: Floats, unit: Ints, units: int
) -> Floats:
    """Average precision without each cluster in turn, in one pass. Each row brings its cluster's sum up to date."""
    # A cluster's sum; the step that it has reached in this stretch; its hits and flagged rows; its hits in that step.
    own, length = np.zeros((units, 5)), min(max(STRETCH, units), len(steps))
    tails, row, each = np.empty((length + 1, 2 * SERIES_TERMS)), np.uint64(0), np.uint64(len(weight) > 1)
    for first in range(0, len(steps), length):
        stretch = steps[first : first + length]
        tails[len(stretch)] = 0.0
        _fill_tails(stretch, tails)
        end, finished = np.uint64(0), np.uint64(0)
        while finished < units:
            if end < len(stretch):
                prefetch(own, coming(unit, row + AHEAD))
                prefetch(tails, own[coming(unit, row), 1])
                prefetch(stretch, own[coming(unit, row), 1])
                cluster = np.uint64(unit[row])
            else:  # the stretch has no more rows, and all clusters are brought to its end
                prefetch(tails, own[min(finished + AHEAD, np.uint64(units - 1)), 1])
                cluster, finished = finished, finished + np.uint64(1)
            step, hits, flagged = np.uint64(own[cluster, 1]), own[cluster, 2], own[cluster, 3]
            if step < end:
                total = _precision(
                    stretch[step, 0], stretch[step, 1] - hits, stretch[step, 2] - flagged, own[cluster, 4]
                )
                step += np.uint64(1)
                while step < end and stretch[step, 2] < SERIES_RATIO * flagged:  # the series would converge slowly
                    total += stretch[step, 0] * (stretch[step, 1] - hits) / (stretch[step, 2] - flagged)
                    step += np.uint64(1)
                own[cluster, 0] += total + _series(tails, step, end, hits, flagged)
                own[cluster, 1], own[cluster, 4] = end * (not finished), 0.0
            if not finished:
                amount = weight[row * each]
                own[cluster, 2], own[cluster, 3] = hits + amount * event[row], flagged + amount
                own[cluster, 4] += amount * event[row]
                row += np.uint64(1)
                end += np.uint64(row == np.uint64(ends[np.uint64(first) + end]))
    values = np.empty(units)
    for place in range(units):
        values[place] = own[place, 0] / (steps[-1, 1] - own[place, 2])
    return values


@kernel
def precision_without_rows(
    steps: Floats, ends: Ints, event: Flags, weight: Floats, unit: Ints, whole: float, found: Floats
) -> None:
    """Fill in average precision without each row that it depends on. `whole` is the sum of precisions with all."""
    tails, each = np.zeros((3, 2 * SERIES_TERMS)), len(weight) > 1  # from this step, from the next, and from the end
    for step in range(len(steps) - 1, -1, -1):
        for column in range(2 * SERIES_TERMS):
            tails[1, column] = tails[0, column]
        _fill_tails(steps[step : step + 1], tails)
        for row in range(ends[step - 1] if step else 0, ends[step]):
            amount = weight[row * each]
            hit = amount * event[row]
            total = whole - tails[0, 0] + _precision(steps[step, 0], steps[step, 1] - hit, steps[step, 2] - amount, hit)
            if steps[step, 2] < SERIES_RATIO * amount:
                for later in range(np.uint64(step + 1), np.uint64(len(steps))):
                    total += steps[later, 0] * (steps[later, 1] - hit) / (steps[later, 2] - amount)
            else:
                total += _series(tails, np.uint64(1), np.uint64(2), hit, amount)
            prefetch(found, unit[max(row - int(AHEAD), 0)])
            found[unit[row]] = total / (steps[-1, 1] - hit)
