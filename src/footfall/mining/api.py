"""`footfall.mine`, and the job behind it that the command shares."""

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any

from footfall.data.events import TABLE_OPTIONS
from footfall.errors import FootfallError, require_whole
from footfall.mining.found import Found
from footfall.mining.inputs import read_input
from footfall.mining.limits import MAX_PATTERNS
from footfall.mining.patterns import Patterns
from footfall.mining.search import Query, stream
from footfall.mining.support import count_of, parse_support
from footfall.mining.top import most_frequent, search_top
from footfall.mining.writing import write_patterns
from footfall.runtime.files import PathLike
from footfall.runtime.workers import Workers, open_workers


def mine(
    data: Any,
    min_support: int | float | str | None = None,
    *,
    kind: str = "closed",
    delta: int | None = None,
    ends_with: Any = None,
    max_length: int | None = None,
    max_gap: int | None = None,
    top_k: int | None = None,
    max_patterns: int = MAX_PATTERNS,
    catalog: Any = None,
    threads: int | None = None,
    cluster: Any = None,
    **columns: Any,
) -> Patterns:
    """Find sequential patterns, most frequent first.

        patterns = footfall.mine([["C", "A", "D", "C"], ["D", "B", "A", "D"]], min_support=2)

    Args:
        data: A list of sequences, each a list of hashable items or of sets (or lists) of them. Or the path of an SPMF
            file or an event table, a pandas or Polars frame of events, or `Sessions`. None and NaN are no items.
        min_support: A number of sequences (`10`), or a share of them (`0.005` or `"0.5%"`), which rounds up.
        kind: "frequent", "closed" (no longer pattern has the same support) or "maximal" (none is frequent).
        delta: Leave out closed patterns that a longer one contains with a support within this many sequences.
        ends_with: Only patterns that end in this kind of event ("cart"), this item, or one of a set of items.
        max_length: The most items in a pattern.
        max_gap: The furthest that a pattern's next set may lie from the one before. 1 means contiguous.
        top_k: Only the k most frequent patterns. `min_support` may then be left out.
        max_patterns: Past this many, stop with `TooManyPatterns`.
        catalog: A catalogue or its path, which turns each event into the set of its product's attributes.
        threads: How many to use. The default is one for each core.
        cluster: A Dask client, or its scheduler's address, to use instead of threads.
        columns: For event tables, the keyword arguments of `read_sessions`, such as `session_column`, `item_column`
            and `time_column`. To make one sequence of each customer, name their ids as `session_column`.
    """
    for name in columns:
        if name not in TABLE_OPTIONS:
            raise FootfallError(
                f"mine has no option {name}. It has {', '.join(mine.__kwdefaults__ or ())} and min_support."
            )
    query = Query(1, kind, delta, None, max_length, max_gap, max_patterns)
    with open_workers(threads, cluster) as workers:
        job = Job(data, min_support, query, ends_with, top_k, catalog, columns)
        if job.input.summary:
            job.input.summary.warn()
        return job.collect(workers)


class Job:
    """Checked options and the data that they apply to. `query` lacks what depends on the data: support and endings."""

    def __init__(
        self,
        data: Any,
        min_support: object,
        query: Query,
        ends_with: object,
        top_k: int | None,
        catalog: Any,
        columns: dict[str, Any],
    ) -> None:
        if top_k is not None:
            require_whole("top_k", top_k, 1, query.max_patterns)
        elif min_support is None:
            raise FootfallError("Give --min-support, such as 10 or 0.5%, or ask for the most frequent with --top-k.")
        support = 1 if min_support is None else parse_support(min_support)
        self.input = read_input(data, catalog, columns)
        self.query = replace(
            query,
            min_support=count_of(support, self.input.sequences.size),
            endings=None if ends_with is None else self.input.endings(ends_with),
        )
        self.kind = f"{query.delta}-closed" if query.delta else query.kind
        self._top_k = top_k
        self._chooses_support = min_support is None or not query.depends_on_support

    def collect(self, workers: Workers) -> Patterns:
        found = Found.join(list(self._batches(workers))).by_support()
        source = self.input
        return Patterns(found, source.labels, source.nested, self.kind, self.query.min_support, source.sequences.size)

    def write(self, path: PathLike, workers: Workers) -> int:
        """Write the patterns as they are found, and return their number."""
        sizes = []

        def counted(batches: Iterator[Found]) -> Iterator[Found]:
            for batch in batches:
                sizes.append(batch.size)
                yield from batch.batches()

        with closing(self._batches(workers)) as batches:
            write_patterns(counted(batches), self.input.labels, self.input.nested, path)
        return sum(sizes)

    def _batches(self, workers: Workers) -> Generator[Found]:
        sequences = self.input.sequences
        if self._top_k is None:
            yield from stream(sequences, self.query, workers)
        elif self._chooses_support:
            found, support = search_top(sequences, self.query, self._top_k, workers)
            if found.size and not self.query.depends_on_support:
                support = int(found.supports[-1])
            self.query = replace(self.query, min_support=support)
            yield found
        else:
            yield most_frequent(Found.join(list(stream(sequences, self.query, workers))), self._top_k)
