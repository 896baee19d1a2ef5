"""The k most frequent patterns, for those who cannot guess a support: the search is repeated until one fits."""

from contextlib import closing
from dataclasses import replace
from math import log2

import numpy as np

from footfall.data.sequences import SetSequences
from footfall.mining.found import Found
from footfall.mining.limits import TooManyPatterns
from footfall.mining.search import Query, stream
from footfall.runtime.arrays import Array
from footfall.runtime.workers import Workers

_SPARE_PATTERNS = 20_000  # finishing a search with this many too many is cheaper than starting another
_MOST_DOUBLINGS = 5  # of the number of patterns, from one attempt to the next


def most_frequent(found: Found, k: int) -> Found:
    """Of these patterns with equal support, the shorter ones."""
    return found.take(np.lexsort((found.lengths(), -found.supports))[:k])


def search_top(sequences: SetSequences, query: Query, k: int, workers: Workers) -> tuple[Found, int]:
    """The top k at the query's support or above, and the support at which they were mined.

    Whether a pattern is frequent or closed does not depend on that support. For maximal and Δ-closed patterns it
    does, so they are mined at one that gives k of them where the next higher one does not.
    """
    scarce, plenty = sequences.size + 1, query.min_support - 1  # supports known to give fewer than k, and not to
    few, many = Found.join([]), None
    while scarce - plenty > 1:
        support = (scarce + plenty) // 2
        if not query.depends_on_support and (guess := _guess(few.supports, scarce, k)) > support:
            support = guess
        found, complete = _attempt(sequences, replace(query, min_support=support), 3 * k + _SPARE_PATTERNS, workers)
        if found is not None and found.size < k:
            scarce, few = support, found
        elif found is not None and complete and not query.depends_on_support:
            return most_frequent(found, k), support
        else:
            plenty, many = support, found
    if plenty < query.min_support:
        return most_frequent(few, k), query.min_support
    if many is None:
        raise TooManyPatterns(
            f"A support of {scarce:,} gives only {few.size:,} patterns, and the next lower one passes the limit of "
            f"{query.max_patterns:,}. Lower --top-k, set --max-length, or raise --max-patterns."
        )
    if not query.depends_on_support:  # the search was cut short, amid countless ties
        many = Found.join([few, many.take(np.flatnonzero(many.supports == plenty))])
    return most_frequent(many, k), plenty


def _guess(supports: Array, support: int, k: int) -> int:
    """A lower support, for a few more than k patterns if their number goes on growing as a power of it."""
    if len(supports) < 8:
        return 0
    half = np.partition(supports, len(supports) // 2)[len(supports) // 2] + 1  # the support that gives half as many
    doublings = min(log2(1.2 * k / len(supports)), _MOST_DOUBLINGS)
    return min(int(support * (support / half) ** doublings), support - 1)


def _attempt(sequences: SetSequences, query: Query, enough: int, workers: Workers) -> tuple[Found | None, bool]:
    """The patterns, and whether they are all there are. None if the search passed its limit."""
    batches, count = [], 0
    try:
        with closing(stream(sequences, query, workers)) as found:
            for batch in found:
                batches.append(batch)
                count += batch.size
                if count > enough and not query.needs_filter:
                    return Found.join(batches), False
    except TooManyPatterns:
        return None, False
    return Found.join(batches), True
