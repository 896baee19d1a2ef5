"""The loops that find, for each pattern that stays, the patterns that it contains. thinning.py builds their trie."""

from typing import Any, NamedTuple

import numpy as np

from footfall.data.sequences import SetSequences
from footfall.mining._bits import MIX, WINDOW, lowest_bit, matches
from footfall.mining._state import record
from footfall.runtime.arrays import Array
from footfall.runtime.jit import inner_kernel, lean_kernel

# A node has the entries start:end, and the children first:stop, whose items have the signature `items`. No pattern in
# or below it is shorter than `shortest`.
BRANCH = record("items", "depth start end first stop shortest", np.int32)
# A pattern, with signatures of the items, and of the ordered pairs of items, that follow its node's prefix.
ENTRY = record("items pairs support", "pattern length", np.int32)
# The same signatures from one token of a pattern on, and how far back its item last occurred.
SUFFIX = record("items pairs back")


class Trie(NamedTuple):
    branches: Array
    labels: Array  # the item that leads to each branch; siblings are in rising order
    entries: Array
    bands: Array  # for each pattern, the roots that can hold what it removes: first and stop


@inner_kernel
def _signed(item: int, items: Any, pairs: Any) -> tuple[Any, Any]:
    """The signatures of a sequence of items, with one more in front."""
    place = np.uint64(item * MIX >> 40 & 63)
    turn, wide = np.uint64(item * MIX >> 50 & 63), np.uint64(items)
    return items | 1 << np.int64(place), pairs | np.int64(wide << turn | wide >> (-turn & np.uint64(63)))


@lean_kernel
def sift(
    patterns: SetSequences, supports: Array, order: Array, delta: int, trie: Trie, scratch: Any, keep: Array
) -> None:
    """Let each pattern in `order` that is still kept remove the shorter ones that it contains, within Δ."""
    suffixes, last_seen, stack = scratch
    for outer in order:
        if not keep[outer]:
            continue
        low = patterns.set_offsets[patterns.offsets[outer]]
        tokens = patterns.items[low : patterns.set_offsets[patterns.offsets[outer + 1]]]
        length, items, pairs = len(tokens), 0, 0
        suffixes[length].items = suffixes[length].pairs = 0
        for place in range(length):
            suffixes[place].back = low + place - last_seen[tokens[place]]
            last_seen[tokens[place]] = low + place
        for place in range(length - 1, -1, -1):
            items, pairs = _signed(tokens[place] + 0, items, pairs)
            suffixes[place].items, suffixes[place].pairs = items, pairs

        size = 0
        for root in range(trie.bands[2 * outer], trie.bands[2 * outer + 1]):
            stack[size], size = root << 32, size + 1
        while size:
            size -= 1
            branch, start = trie.branches[stack[size] >> 32], stack[size] & 0xFFFFFFFF
            longest = min(length - 1, branch.depth + length - start)
            if branch.shortest > longest:
                continue
            items, pairs = ~suffixes[start].items, ~suffixes[start].pairs
            for index in range(branch.end - 1, branch.start - 1, -1):
                entry = trie.entries[np.uint64(index)]
                if (
                    not (entry.items & items | entry.pairs & pairs | (entry.length > longest))
                    and abs(entry.support - supports[outer]) <= delta
                    and _contains(patterns, outer, entry.pattern + 0)
                ):
                    keep[entry.pattern] = False
                    branch.end -= 1
                    trie.entries[index] = trie.entries[branch.end]
            if branch.items & ~items:
                for place in range(start, min(length, length + 1 + branch.depth - branch.shortest)):
                    bit, _ = _signed(tokens[place] + 0, 0, 0)
                    if branch.items & bit and not 0 < suffixes[place].back <= place - start:
                        child = _child(trie.labels, tokens[place], branch.first + 0, branch.stop + 0)
                        stack[size] = child << 32 | place + 1
                        size += child < branch.stop


@lean_kernel
def sign(items: Array, ends: Array, trie: Trie) -> None:
    """Fill in the signatures. `ends` has the token at which each pattern ends."""
    for index in range(len(trie.branches)):
        branch = trie.branches[index]
        for child in range(branch.first, branch.stop):
            branch.items, _ = _signed(trie.labels[child] + 0, branch.items, 0)
        for place in range(branch.start, branch.end):
            entry, own, pairs = trie.entries[place], 0, 0
            end = ends[entry.pattern]
            for token in range(end - 1, end - entry.length + branch.depth - 1, -1):
                own, pairs = _signed(items[token] + 0, own, pairs)
            entry.items, entry.pairs = own, pairs


@inner_kernel
def _child(labels: Array, item: int, first: int, stop: int) -> Any:
    """The child with this label, or a number from `stop` on."""
    end = stop
    while end - first > WINDOW:
        middle = (first + end) // 2
        first, end = (middle, end) if labels[middle] <= item else (first, middle)
    place = lowest_bit(matches(labels, first, item))
    return first + place if place < WINDOW else stop


@inner_kernel
def _contains(patterns: SetSequences, outer: int, inner: int) -> bool:
    items, set_offsets, offsets = patterns
    wanted, stop = offsets[inner], offsets[inner + 1]
    for each in range(offsets[outer], offsets[outer + 1]):
        token, end = set_offsets[np.uint64(wanted)], set_offsets[np.uint64(wanted + 1)]
        other, other_end = set_offsets[np.uint64(each)], set_offsets[np.uint64(each + 1)]
        while other < other_end and token < end:
            token += items[np.uint64(other)] == items[np.uint64(token)]
            other += 1
        wanted += token == end
        if wanted == stop:
            return True
    return False
