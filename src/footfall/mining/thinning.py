"""The filter that leaves Δ-closed or maximal patterns.

The patterns go into a trie, by their items in order and whatever their sets. Longest first, each pattern that is still
there follows every path that its own items spell, and removes what it contains. A branch is split only while it holds
many patterns, and each band of Δ + 1 supports has a root of its own, so a walk meets few that it cannot remove.
"""

import numpy as np

from footfall.mining._bits import WINDOW
from footfall.mining._thinning_kernel import BRANCH, ENTRY, SUFFIX, Trie, sift, sign
from footfall.mining.found import Found, plain, rising
from footfall.runtime.arrays import Array, offsets_of
from footfall.runtime.progress import progress

_MOST_ENTRIES = 32
_PATTERNS_PER_CALL = 4096  # Ctrl-C gets through between calls


def thin(found: Found, delta: int | None) -> Found:
    """The Δ-closed patterns among closed ones, in their order; with a `delta` of None, the maximal ones."""
    return found.take(np.flatnonzero(survivors(found, delta)))


def survivors(found: Found, delta: int | None) -> Array:
    """A mask of the patterns that `thin` keeps.

    A pattern goes if a longer one that stays contains it, and their supports differ by at most Δ.
    """
    keep = np.ones(found.size, bool)
    if not found.size:
        return keep
    patterns, supports = plain(found.patterns), np.require(found.supports, np.int64, ["C", "W"])
    delta = int(supports.max() if delta is None else min(delta, supports.max()))
    bounds = patterns.set_offsets[patterns.offsets]
    lengths = np.diff(bounds)
    trie = _trie(patterns.items, bounds, lengths, supports, delta)
    sign(patterns.items, bounds[1:], trie)

    longest = int(lengths.max())
    last_seen = np.full(patterns.items.max() + 1, -1, np.int64)
    scratch = np.empty(longest + 1, SUFFIX), last_seen, np.empty(len(trie.branches) + 1, np.int64)
    order = rising(longest - lengths)
    with progress("Filtering", found.size) as advance:
        for start in range(0, found.size, _PATTERNS_PER_CALL):
            sift(patterns, supports, order[start : start + _PATTERNS_PER_CALL], delta, trie, scratch, keep)
            advance(_PATTERNS_PER_CALL)
    return keep


def _trie(items: Array, bounds: Array, lengths: Array, supports: Array, delta: int) -> Trie:
    """Built a level at a time. A key is the number of the branch above, then the item."""
    bands = (supports - supports.min()) // (delta + 1)
    roots = offsets_of(np.bincount(bands + 1, minlength=bands.max() + 3) > 0)
    members, keys = np.arange(len(supports)), bands
    levels: list[tuple[Array, ...]] = []
    count = 0
    while len(members):
        order = np.argsort(keys)
        members, keys = members[order], keys[order]
        starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
        sizes, own_lengths, depth = np.diff(np.append(starts, len(keys))), lengths[members], len(levels)
        homes = np.repeat(np.arange(count, count + len(starts)), sizes)
        moves_on = np.repeat(sizes > _MOST_ENTRIES, sizes) & (own_lengths > depth)
        stays = ~moves_on
        shortest = np.minimum.reduceat(own_lengths, starts)
        levels.append((keys[starts], np.full(len(starts), depth), shortest, members[stays], homes[stays]))
        members, count = members[moves_on], count + len(starts)
        keys = homes[moves_on] << 32 | items[bounds[members] + depth]

    keys, depths, shortest, members, homes = map(np.concatenate, zip(*levels, strict=True))
    children = roots[-1] + offsets_of(np.bincount(keys[roots[-1] :] >> 32, minlength=count))
    held = offsets_of(np.bincount(homes, minlength=count))
    branches = np.zeros(count, BRANCH)
    branches["depth"], branches["shortest"], branches["start"], branches["end"] = depths, shortest, held[:-1], held[1:]
    branches["first"], branches["stop"] = children[:-1], children[1:]
    entries = np.empty(len(members), ENTRY)
    entries["pattern"], entries["length"], entries["support"] = members, lengths[members], supports[members]
    labels = np.append(keys, np.zeros(WINDOW, np.int64)).astype(np.int32)
    return Trie(branches, labels, entries, np.column_stack([roots[bands], roots[bands + 3]]).ravel())
