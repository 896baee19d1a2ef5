"""Reading an event store."""

import zlib
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TypeVar

import polars as pl

from footfall.data.sessions import EVENT_SCHEMA, Sessions
from footfall.errors import FootfallError
from footfall.logs.anonymity import fresh_ids
from footfall.runtime.files import PathLike
from footfall.store.manifest import Manifest, parse_days, read_manifest
from footfall.store.manifest import is_store as is_store

Result = TypeVar("Result")

DAY_SCHEMA = pl.Schema(EVENT_SCHEMA | {"session_id": pl.Int64()})


def read_store(folder: PathLike, window: str | int | None = None) -> Sessions:
    """The sessions of a store, earliest first. A `window` such as "90d" takes its last days only."""
    folder = Path(folder)
    count = None if window is None else parse_days("window", window)
    frames = consistently(folder, lambda manifest: [read_day(folder, manifest, it) for it in manifest.last_days(count)])
    if not frames:
        raise FootfallError(f"The store {folder} holds no sessions.")
    sessions = Sessions.from_frame(pl.concat(frames))
    return replace(sessions, ids=fresh_ids(len(sessions)))


def consistently(folder: Path, read: Callable[[Manifest], Result]) -> Result:
    """Readers take no lock, so an update may remove a file that one has yet to read. It then starts again."""
    manifest = read_manifest(folder)
    while True:
        try:
            return read(manifest)
        except FootfallError:
            earlier, manifest = manifest, read_manifest(folder)
            if manifest.generation == earlier.generation:
                raise


def read_day(folder: Path, manifest: Manifest, day: date) -> pl.DataFrame:
    """The day's events in DAY_SCHEMA, session after session."""
    if day not in manifest.days:
        return DAY_SCHEMA.to_frame()
    path = folder / manifest.file_name(day)
    try:
        contents = path.read_bytes()
    except FileNotFoundError:
        raise FootfallError(f"{path} is missing from its store. Restore it from a backup.") from None
    if zlib.crc32(contents) != manifest.days[day].crc32:
        raise FootfallError(f"{path} is damaged. Restore it from a backup.")
    return pl.read_parquet(contents, columns=DAY_SCHEMA.names()).cast(DAY_SCHEMA)
