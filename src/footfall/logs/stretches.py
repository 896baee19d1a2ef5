"""Stretches of a log: runs of lines that go forward in time. A file is one, unless several were joined into it.

A stretch is known again by its landmarks, the first and last few lines. A landmark is a line's second and a 16-bit
checksum of its status, size and path. It is made without the address, agent, referrer or query.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from footfall.logs.hashing import mixed
from footfall.runtime.arrays import Array

CHECKSUM_BITS = 16

_LANDMARKS_PER_END = 8
STEP_BACK_SECONDS = 20 * 60  # servers log a slow request late, but not this late
_MOST_PER_BLOCK = 64  # more steps back than this, and the lines are simply in no order


@dataclass(frozen=True)
class Stretch:
    earliest: int
    latest: int
    landmarks: tuple[tuple[int, int], ...]  # each a line's number and its mark, in order

    @property
    def first_line(self) -> int:
        return self.landmarks[0][0]

    @property
    def last_line(self) -> int:
        return self.landmarks[-1][0]

    @property
    def opening(self) -> tuple[tuple[int, int], ...]:
        return self.landmarks[:_LANDMARKS_PER_END]

    def moved(self, lines: int) -> "Stretch":
        return Stretch(self.earliest, self.latest, tuple((line + lines, mark) for line, mark in self.landmarks))

    def continued_by(self, other: "Stretch") -> "Stretch | None":
        step = (other.landmarks[0][1] >> CHECKSUM_BITS) - (self.landmarks[-1][1] >> CHECKSUM_BITS)
        if step < -STEP_BACK_SECONDS:
            return None
        both = self.landmarks + other.landmarks
        ends = both[:_LANDMARKS_PER_END] + both[_LANDMARKS_PER_END:][-_LANDMARKS_PER_END:]
        return Stretch(min(self.earliest, other.earliest), max(self.latest, other.latest), ends)


def line_marks(seconds: Array, status: Array, sizes: Array, paths: Array) -> Array:
    """`sizes` and `paths` are hashes."""
    checksums = mixed(status, sizes, paths) >> np.uint64(64 - CHECKSUM_BITS)
    marks: Array = seconds << CHECKSUM_BITS | checksums.astype(np.int64)
    return marks


def find_stretches(lines: Array, marks: Array) -> list[Stretch]:
    seconds = marks >> CHECKSUM_BITS
    steps = np.flatnonzero(np.diff(seconds) < -STEP_BACK_SECONDS) + 1
    stretches = []
    for start, end in pairwise(
        [0, *(steps if len(steps) <= _MOST_PER_BLOCK else ()), len(lines)] if len(lines) else []
    ):
        rows = range(start, end)
        ends = [*rows[:_LANDMARKS_PER_END], *rows[_LANDMARKS_PER_END:][-_LANDMARKS_PER_END:]]
        landmarks = tuple(zip(lines[ends].tolist(), marks[ends].tolist(), strict=True))
        stretches.append(Stretch(int(seconds[start:end].min()), int(seconds[start:end].max()), landmarks))
    return stretches
