"""A store as parts that workers read by themselves, for a store too large to read into one process."""

from pathlib import Path
from typing import NamedTuple

import polars as pl

from footfall.data.sessions import Sessions
from footfall.store.manifest import Manifest, parse_days
from footfall.store.reading import read_day, read_store

EVENTS_PER_PART = 2_000_000


class Part(NamedTuple):
    folder: Path
    manifest: Manifest  # of its own days alone

    @property
    def n_sessions(self) -> int:
        return sum(day.sessions for day in self.manifest.days.values())

    def read(self) -> Sessions:
        return Sessions.from_frame(pl.concat(read_day(self.folder, self.manifest, day) for day in self.manifest.days))


def split_store(
    folder: Path, manifest: Manifest, window: str | None, latest_events: int | None
) -> tuple[list[Part], Sessions]:
    """The window's last days, enough for `latest_events` or else all, and before them the others as unread parts."""
    days, earlier = manifest.days, manifest.last_days(None if window is None else parse_days("window", window))

    def take(events: float) -> Part:
        latest = []
        while earlier and events > 0:
            latest.append(earlier.pop())
            events -= days[latest[-1]].size
        return Part(folder.resolve(), Manifest(days={day: days[day] for day in reversed(latest)}))

    last, parts = take(latest_events or float("inf")), []
    if not earlier:
        return [], read_store(folder, window)
    while earlier:
        parts.append(take(EVENTS_PER_PART))
    return parts[::-1], last.read()
