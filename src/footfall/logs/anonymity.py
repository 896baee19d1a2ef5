"""Taking from sessions what would tie them to a moment in the log."""

from dataclasses import replace

import numpy as np
import polars as pl

from footfall.data.sessions import Sessions
from footfall.logs.fields import text_hashes
from footfall.logs.hashing import mixed
from footfall.runtime.arrays import Array

SECOND = 1_000_000
HOUR = 3600 * SECOND

_EVENTS_AT_ONCE = 1 << 20


def anonymise(sessions: Sessions) -> tuple[Sessions, Array]:
    """Move each session to start on the hour, and number them afresh. Also return which session each one was.

    Within an hour, sessions are ordered by a hash of what they hold, since their true order would tell the time.
    """
    assert sessions.times is not None
    starts = sessions.times[sessions.offsets[:-1]]
    order = np.argsort(content_hashes(sessions))
    order = order[np.argsort(starts[order] // HOUR, kind="stable")]
    ordered = sessions.take(order)
    assert ordered.times is not None
    np.subtract(ordered.times, np.repeat(starts[order] % HOUR, np.diff(ordered.offsets)), out=ordered.times)
    return replace(ordered, ids=fresh_ids(len(order))), order


def content_hashes(sessions: Sessions) -> Array:
    """For each session, a hash of all that anonymising leaves of it. Stores keep sums of these."""
    names = text_hashes(sessions.names())
    hashes = np.empty(len(sessions), np.uint64)
    step = max(1, _EVENTS_AT_ONCE * len(sessions) // max(1, len(sessions.kinds)))
    for first in range(0, len(sessions), step):
        hashes[first : first + step] = _contents(sessions, sessions.offsets[first : first + step + 1], names)
    return hashes


def fresh_ids(count: int) -> pl.Series:
    return pl.int_range(1, count + 1, eager=True).cast(pl.String).rename("session_id")


def _contents(sessions: Sessions, offsets: Array, names: Array) -> Array:
    assert sessions.times is not None
    events = slice(offsets[0], offsets[-1])
    firsts = np.repeat(offsets[:-1], np.diff(offsets))
    kinds, subjects = sessions.kinds[events], names[sessions.name_places(events)]
    places = np.arange(offsets[0], offsets[-1]) - firsts
    hashes = mixed(subjects, kinds, places, sessions.times[events] - sessions.times[firsts] % HOUR)
    return np.add.reduceat(hashes, offsets[:-1] - offsets[0])
