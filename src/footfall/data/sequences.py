"""Lists of item sets as flat arrays: what the miner takes in, and what it gives back."""

from typing import NamedTuple

from footfall.runtime.arrays import Array


class SetSequences(NamedTuple):
    """Sequence s holds the sets offsets[s]:offsets[s + 1]; set e holds items[set_offsets[e]:set_offsets[e + 1]]."""

    items: Array  # int32, from 0 up, rising within a set
    set_offsets: Array  # int64
    offsets: Array  # int64

    @property
    def size(self) -> int:
        return len(self.offsets) - 1
