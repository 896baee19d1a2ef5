"""Hashes of whole numbers, and dense codes for hashes."""

import numpy as np

from footfall.runtime.arrays import Array
from footfall.runtime.jit import lean_kernel


def number(hashes: Array) -> tuple[Array, Array]:
    """A code for each hash, counting from 0, and the first row of each code."""
    slots = np.full(2 << len(hashes).bit_length(), -1, np.int32)
    codes, firsts = np.empty((2, len(hashes)), np.int32)
    return codes, firsts[: _number_values(hashes, slots, codes, firsts)]


def mixed(*parts: Array) -> Array:
    """One hash of several whole numbers. Stores keep checksums made by it, so it may never change."""
    state = np.zeros(len(parts[0]), np.uint64)
    for part in parts:
        state ^= part.astype(np.uint64, copy=False)
        state *= np.uint64(0xD6E8FEB86659FD93)
        state ^= state >> np.uint64(32)
    return state


@lean_kernel
def _number_values(hashes: Array, slots: Array, codes: Array, firsts: Array) -> int:
    """Give equal hashes one code, note each code's first row, and count the codes. `slots` starts as -1."""
    mask = np.uint64(len(slots) - 1)
    count = 0
    for row in range(len(hashes)):
        slot = hashes[row] & mask
        while slots[slot] >= 0 and hashes[firsts[slots[slot]]] != hashes[row]:
            slot = (slot + np.uint64(1)) & mask
        if slots[slot] < 0:
            slots[slot] = count
            firsts[count] = row
            count += 1
        codes[row] = slots[slot]
    return count
