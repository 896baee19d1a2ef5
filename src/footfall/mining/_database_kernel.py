"""The loops that rewrite and index the sequences."""

from typing import TypeAlias

from footfall.data.sequences import SetSequences
from footfall.mining._bits import MIX
from footfall.mining._state import Database
from footfall.runtime.arrays import Array
from footfall.runtime.jit import inner_kernel, lean_kernel

Rewritten: TypeAlias = tuple[Array, Array, Array, Array]  # like SetSequences, then the weights


@lean_kernel
def count_supports(source: SetSequences, supports: Array, seen_in: Array) -> None:
    for sequence in range(1, len(source.offsets)):
        start, end = source.offsets[sequence - 1], source.offsets[sequence]
        for token in range(source.set_offsets[start], source.set_offsets[end]):
            item = source.items[token]
            supports[item] += seen_in[item] != sequence
            seen_in[item] = sequence


@lean_kernel
def rewrite(source: SetSequences, ranks: Array, backwards: bool, keep_empty: bool, out: Rewritten, slots: Array) -> int:
    """Write each distinct sequence once, and return their number. `slots` is an empty hash table."""
    items, set_starts, starts, weights = out
    size = 0
    for sequence in range(len(source.offsets) - 1):
        first, last = source.offsets[sequence], source.offsets[sequence + 1] - 1
        sets, digest = starts[size] + 0, 0
        tokens = set_starts[sets] + 0
        for step in range(last + 1 - first):
            chosen = last - step if backwards else first + step
            for token in range(source.set_offsets[chosen], source.set_offsets[chosen + 1]):
                rank = ranks[source.items[token]]
                items[tokens] = rank
                tokens += rank >= 0
            if tokens - set_starts[sets] > 1:
                tokens = sort_distinct(items, set_starts[sets] + 0, tokens)
            set_starts[sets + 1] = tokens
            sets += keep_empty or tokens > set_starts[sets]
        starts[size + 1] = sets
        for token in range(set_starts[starts[size]], tokens):
            digest = (digest + items[token] + 1) * MIX
        for each in range(starts[size], sets):
            digest = (digest + tokens - set_starts[each]) * MIX
        slot = (digest >> 31) & (len(slots) - 1)
        while slots[slot] and not _same(out, slots[slot] - 1, size):
            slot = (slot + 1) & (len(slots) - 1)
        if not slots[slot]:
            size += 1
            slots[slot] = size
        weights[slots[slot] - 1] += 1
    return size


@inner_kernel
def _same(out: Rewritten, one: int, other: int) -> bool:
    items, set_starts, starts, _ = out
    set_shift = starts[other] + 0 - starts[one]
    shift = set_starts[starts[other]] + 0 - set_starts[starts[one]]
    if starts[one + 1] + set_shift != starts[other + 1]:
        return False
    for each in range(starts[one], starts[one + 1]):
        if set_starts[each + 1] + shift != set_starts[each + 1 + set_shift]:
            return False
        for token in range(set_starts[each], set_starts[each + 1]):
            if items[token] != items[token + shift]:
                return False
    return True


@inner_kernel
def sort_distinct(values: Array, start: int, end: int) -> int:
    """Sort a range and drop its repeats. Returns its new end.

    Shell sort is as quick as insertion on a handful of values, and not quadratic on thousands.
    """
    stride = end - start
    while stride > 1:
        stride = stride // 3 if stride > 12 else 1
        for place in range(start + stride, end):
            value = values[place]
            while place - stride >= start and values[place - stride] > value:
                values[place] = values[place - stride]
                place -= stride
            values[place] = value
    kept = start + 1
    for place in range(start + 1, end):
        values[kept] = values[place]
        kept += values[kept] != values[kept - 1]
    return kept


@lean_kernel
def arrange(rewritten: Rewritten, order: Array, database: Database) -> None:
    """Copy the sequences into the database in this order, and index their tokens."""
    items, set_starts, starts, _ = rewritten
    cursors, token, sets = database.occurrence_starts, 0, 0  # shifted by one place, so that they end up as the starts
    for sequence in range(len(order)):
        for each in range(starts[order[sequence]], starts[order[sequence] + 1]):
            for source in range(set_starts[each], set_starts[each + 1]):
                item = database.items[token] = items[source]
                database.set_of[token], database.sequence_of[token] = sets, sequence
                database.occurrences[cursors[item + 1]] = token
                cursors[item + 1] += 1
                token += 1
            sets += 1
            database.set_starts[sets] = token
        database.starts[sequence + 1] = token
