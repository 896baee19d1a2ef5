"""The bundles of arrays that the search's kernels work on.

A token is one item at one place in the database. Indexes are unsigned, which spares each look-up Python's test for a
negative index; `index + 0` makes one signed again, for arithmetic.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from footfall.runtime.arrays import Array

UNLIMITED = 2**31
_MOST_OUTPUT = 1 << 19  # items, from one slice of the search


class Database(NamedTuple):
    items: Array  # for each token; rising within a set
    set_of: Array  # for each token
    sequence_of: Array  # for each token
    set_starts: Array  # the first token of each set
    starts: Array  # the first token of each sequence
    weights: Array  # how many of the caller's sequences each one stands for
    occurrences: Array  # the tokens, grouped by item
    occurrence_starts: Array
    names: Array  # the caller's number for each item
    supports: Array  # for each item
    roots: int  # patterns start with the items below this one
    longest: int  # the most tokens in a sequence
    has_sets: bool  # whether any set holds several items
    backwards: bool  # whether the sequences are reversed


class Goal(NamedTuple):
    min_support: int
    max_length: int
    max_gap: int
    closed: bool  # leave out patterns that are seen not to be closed,
    leaves_up_to: int  # and those up to this support that have a child


def record(wide: str, narrow: str = "", kind: type = np.uint32) -> np.dtype[Any]:
    """With an int64 field for each word of `wide`, and one of `kind` for each of `narrow`."""
    return np.dtype(
        (np.record, [(name, np.int64) for name in wide.split()] + [(name, kind) for name in narrow.split()])
    )


# A node of the search tree: a pattern of `length` items in so many `sets`, `cost` steps from the root.
# - Its frequent extensions are the children first:listed, of which next:stop are still to visit. An item that is
#   `implied` stands beside every ending of the pattern. The `leader` is the child that was last worth a visit.
# - Where it ends is told by the rows start:end or, if it has `words`, by the table of its ancestor of length `owner`.
#   There, `bitmap` is that of its last item. _table.py explains the fields that follow.
# - Rows from `top` on and words from `free` on are its children's to use.
NODE = record(
    "support length sets cost first listed next stop implied leader start end top free "
    "words owner bitmap ends aligned guards tokens items item_count"
)
# An extension by `item`, which `joins` the last set or opens a new one. It has rows start:end, or a bitmap at `start`.
CHILD = record("item joins support start end")
# What a scan knows about one possible extension. All zero between scans.
TALLY = record("", "seen_in support rows cursor")
# An item that might fit into a slot of the pattern.
INSERTION = record("", "slot item")
# Steps of work done, the last stamp used, what the output holds, and whether the workspace proved too small.
METER = record("steps stamp patterns sets items cramped")


class Path(NamedTuple):
    """The way from the root to the current node."""

    nodes: Array
    children: Array
    rows: Array  # tokens at which the nodes' patterns end
    words: Array  # the nodes' bitmaps
    tallies: Array  # a TALLY for each item in a new set, then one for each item that joins the last set
    meter: Array  # one record


class Pattern(NamedTuple):
    """The current node's pattern, and scratch space for finding its backward extensions."""

    items: Array
    bounds: Array  # its set i is items[bounds[i]:bounds[i + 1]]
    earliest: Array  # in one sequence, the first token that set i could take,
    latest: Array  # and the token at which the last set that it could take starts
    stamps: Array  # for each item
    insertions: Array


class Output(NamedTuple):
    items: Array
    set_offsets: Array
    offsets: Array
    supports: Array


Workspace: TypeAlias = tuple[Path, Pattern, Output]


def workspace(database: Database, room: int) -> Workspace:
    """`room` bounds everything whose size only the search can tell. Pages that are never written cost nothing."""
    items, depth = len(database.names), database.longest + 2
    words = np.empty(room + 8, np.uint64)
    words = words[-words.ctypes.data % 64 // 8 :]  # so that no vector straddles two cache lines
    lists = np.empty(room // 4, CHILD), np.empty(2 * room, np.uint32), words
    path = Path(np.zeros(depth, NODE), *lists, np.zeros(2 * items, TALLY), np.zeros(1, METER))
    per_set = (np.zeros(depth, np.uint32) for _ in range(4))
    pattern = Pattern(*per_set, np.zeros(items, np.int64), np.empty(room, INSERTION))  # type: ignore[call-arg]
    batch = _MOST_OUTPUT + depth
    output = Output(np.empty(batch, np.int32), *(np.empty(batch, np.int64) for _ in range(3)))
    return path, pattern, output
