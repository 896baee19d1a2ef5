"""What a search gives back."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from footfall.data.sequences import SetSequences
from footfall.mining._found_kernel import copy_sets
from footfall.runtime.arrays import Array, offsets_of

_BATCH = 1 << 16


class Found(NamedTuple):
    patterns: SetSequences
    supports: Array  # int64, one for each pattern

    @property
    def size(self) -> int:
        return len(self.supports)

    @classmethod
    def join(cls, parts: Sequence["Found"]) -> "Found":
        if len(parts) == 1:
            return parts[0]
        patterns = SetSequences(
            np.concatenate([np.empty(0, np.int32), *(part.patterns.items for part in parts)]),
            _chain([part.patterns.set_offsets for part in parts]),
            _chain([part.patterns.offsets for part in parts]),
        )
        return cls(patterns, np.concatenate([np.empty(0, np.int64), *(part.supports for part in parts)]))

    def lengths(self) -> Array:
        """The items in each pattern."""
        return np.diff(self.patterns.set_offsets[self.patterns.offsets])

    def take(self, rows: Array) -> "Found":
        """These patterns, in this order. NumPy's temporary arrays would be several times the result's size."""
        source = plain(self.patterns)
        first, last = source.offsets[:-1][rows], source.offsets[1:][rows]
        offsets = offsets_of(last - first)
        items = (source.set_offsets[last] - source.set_offsets[first]).sum()
        taken = SetSequences(np.empty(items, np.int32), np.empty(offsets[-1] + 1, np.int64), offsets)
        copy_sets(source, first, taken)
        return Found(taken, self.supports[rows])

    def by_support(self) -> "Found":
        """Most frequent first, and otherwise in the same order."""
        return self.take(rising(self.supports.max(initial=0) - self.supports))

    def batches(self) -> Iterator["Found"]:
        items, set_offsets, offsets = self.patterns
        for start in range(0, self.size, _BATCH):
            sets = offsets[start : start + _BATCH + 1]
            tokens = set_offsets[sets[0] : sets[-1] + 1]
            batch = SetSequences(items[tokens[0] : tokens[-1]], tokens - tokens[0], sets - sets[0])
            yield Found(batch, self.supports[start : start + _BATCH])


def plain(sequences: SetSequences) -> SetSequences:
    """The same sequences in the one kind of array for which the kernels are compiled."""
    kinds = (np.int32, np.int64, np.int64)
    return SetSequences(*(np.require(array, kind, ["C", "W"]) for array, kind in zip(sequences, kinds, strict=True)))


def rising(counts: Array) -> Array:
    """A stable order of counts. NumPy sorts 16 bits by radix, which is several times faster."""
    return np.argsort(counts.astype(np.uint16) if counts.max(initial=0) <= 0xFFFF else counts, kind="stable")


def _chain(parts: list[Array]) -> Array:
    """The offsets of several ragged arrays, laid end to end."""
    chained = np.zeros(sum(len(part) - 1 for part in parts) + 1, np.int64)
    at = 0
    for part in parts:
        np.add(part, chained[at], out=chained[at : at + len(part)])
        at += len(part) - 1
    return chained
