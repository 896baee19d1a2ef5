"""The one search behind every kind of pattern.

PrefixSpan grows patterns an item at a time, and BIDE's checks leave out those that are not closed. What a single node
cannot decide (Δ, maximal, anything under a gap limit) is left to a filter over the patterns that remain.
"""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass

from footfall.data.sequences import SetSequences
from footfall.errors import FootfallError, require_choice, require_whole
from footfall.mining._state import UNLIMITED, Goal
from footfall.mining.database import prepare
from footfall.mining.found import Found
from footfall.mining.limits import ITEMS_PER_PATTERN, KINDS, MAX_PATTERNS, TooManyPatterns
from footfall.mining.slices import run
from footfall.mining.thinning import thin
from footfall.runtime.arrays import Array
from footfall.runtime.progress import progress
from footfall.runtime.workers import Workers


@dataclass(frozen=True)
class Query:
    """Which patterns to find. `endings` are the items of which a pattern's last set must hold one.

    `max_length` counts items, and a `max_gap` of 1 means contiguous.
    """

    min_support: int
    kind: str = "closed"
    delta: int | None = None
    endings: Array | None = None
    max_length: int | None = None
    max_gap: int | None = None
    max_patterns: int = MAX_PATTERNS

    def __post_init__(self) -> None:
        require_choice("kind", self.kind, KINDS)
        for name, lowest in {"min_support": 1, "delta": 0, "max_length": 1, "max_gap": 1, "max_patterns": 1}.items():
            if getattr(self, name) is not None:
                require_whole(name, getattr(self, name), lowest)
        if self.delta is not None and self.kind != "closed":
            raise FootfallError(f"delta thins closed patterns, so it cannot go with the kind '{self.kind}'.")

    @property
    def depends_on_support(self) -> bool:
        """Whether a lower minimum support can take patterns away as well as add some."""
        return self.kind == "maximal" or bool(self.delta)

    @property
    def needs_filter(self) -> bool:
        return self.depends_on_support or (self.kind == "closed" and self.max_gap is not None)


def stream(sequences: SetSequences, query: Query, workers: Workers) -> Generator[Found]:
    """The patterns in batches: as they are found or, where a filter has to see them all, at the end.

    Their order is the same on any workers.
    """
    batches = _candidates(sequences, query, workers)
    if query.needs_filter:
        yield thin(Found.join(list(batches)), None if query.kind == "maximal" else query.delta or 0)
    else:
        yield from batches


def _candidates(sequences: SetSequences, query: Query, workers: Workers) -> Generator[Found]:
    min_support = int(min(query.min_support, UNLIMITED))
    database = prepare(sequences, min_support, query.endings, keep_empty_sets=query.max_gap is not None)
    limits_length = query.max_length is not None and query.max_length < database.longest
    goal = Goal(
        min_support,
        int(query.max_length or 0) if limits_length else UNLIMITED,
        int(min(query.max_gap or UNLIMITED, UNLIMITED)),
        closed=query.kind != "frequent",
        leaves_up_to=_leaves_up_to(query),
    )
    patterns = items = 0
    most_items = ITEMS_PER_PATTERN * max(query.max_patterns, MAX_PATTERNS)
    with progress("Mining", unit=" patterns") as advance, closing(run(database, goal, workers)) as batches:
        for batch in batches:
            patterns, items = patterns + batch.size, items + len(batch.patterns.items)
            if patterns > query.max_patterns:
                raise _too_many(query, f"{query.max_patterns:,} patterns")
            if items > most_items:
                raise _too_many(query, f"{most_items:,} items in all patterns together")
            advance(batch.size)
            yield batch


def _leaves_up_to(query: Query) -> int:
    """The highest support at which a frequent extension is enough to rule a pattern out.

    That extension lies within a maximal pattern, which always stays, and has at least the minimum support.
    """
    if query.kind == "maximal":
        return UNLIMITED
    return int(min(query.min_support + query.delta, UNLIMITED)) if query.delta and query.max_gap is None else 0


def _too_many(query: Query, limit: str) -> TooManyPatterns:
    stage = ", counted before the last filter" if query.needs_filter else ""
    closed = " ask for closed patterns," if query.kind == "frequent" else ""
    return TooManyPatterns(
        f"A support of {query.min_support:,} gives more than the limit of {limit}{stage}. "
        f"Raise --min-support,{closed} set --max-length or --top-k, or raise --max-patterns."
    )
