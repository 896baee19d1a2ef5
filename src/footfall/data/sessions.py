"""Visits as flat arrays, with each text id mapped to an integer once."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from footfall.data.events import CATEGORY, KINDS
from footfall.runtime.arrays import Array, offsets_of, owners, take_rows

EVENT_KIND = pl.Enum(KINDS)
EVENT_SCHEMA = pl.Schema(
    {
        "session_id": pl.String(),
        "timestamp": pl.Datetime("us", "UTC"),
        "event": EVENT_KIND,
        "item_id": pl.String(),
        "category": pl.String(),
    }
)


@dataclass(frozen=True, eq=False, repr=False)
class Sessions:
    """Session s holds the events offsets[s]:offsets[s + 1], in time order."""

    ids: pl.Series  # one for each session
    offsets: Array  # int64
    kinds: Array  # uint8, an index into KINDS
    subjects: Array  # int32, an index into `categories` for a category view, else into `items`
    times: Array | None  # int64 microseconds since 1970; without times, the order of sessions is their order in time
    items: list[str]
    categories: list[str]

    @classmethod
    def from_frame(cls, events: pl.DataFrame) -> "Sessions":
        """From a clean table in EVENT_SCHEMA, where `timestamp` may be absent and `session_id` may be a number.

        Sessions keep the order of their first rows, and events with equal times the order of their rows.
        """
        ids, session = _numbered(events["session_id"], sort=False)
        kinds = events["event"].cast(EVENT_KIND).to_physical().to_numpy().astype(np.uint8)
        is_category = pl.Series(kinds == CATEGORY)
        items, item_codes = _numbered(events["item_id"].filter(~is_category).cast(pl.String), sort=True)
        categories, category_codes = _numbered(events["category"].filter(is_category).cast(pl.String), sort=True)
        subjects = np.empty(len(kinds), np.int32)
        subjects[kinds != CATEGORY], subjects[kinds == CATEGORY] = item_codes, category_codes

        times = events["timestamp"].dt.epoch("us").to_numpy() if "timestamp" in events.columns else None
        order = np.argsort(session, kind="stable") if times is None else np.lexsort((times, session))
        return cls(
            ids.cast(pl.String),
            offsets_of(np.bincount(session, minlength=len(ids))),
            kinds[order],
            subjects[order],
            None if times is None else times[order],
            items.to_list(),
            categories.to_list(),
        )

    def names(self) -> pl.Series:
        """The items, then the categories."""
        return pl.Series(self.items + self.categories, dtype=pl.String)

    def name_places(self, events: slice = slice(None)) -> Array:
        """For each event, where `names` has its subject."""
        places: Array = self.subjects[events] + (self.kinds[events] == CATEGORY) * np.int32(len(self.items))
        return places

    def to_polars(self) -> pl.DataFrame:
        """The event table, in EVENT_SCHEMA."""
        is_category = self.kinds == CATEGORY
        subjects = self.names().gather(self.name_places())
        times = {} if self.times is None else {"timestamp": pl.Series(self.times).cast(EVENT_SCHEMA["timestamp"])}
        return pl.DataFrame(
            {
                "session_id": self.ids.gather(owners(self.offsets)),
                **times,
                "event": pl.Series(KINDS, dtype=EVENT_KIND).gather(self.kinds),
                "item_id": pl.select(pl.when(~pl.Series(is_category)).then(subjects)).to_series(),
                "category": pl.select(pl.when(pl.Series(is_category)).then(subjects)).to_series(),
            }
        )

    def take(self, sessions: Array) -> "Sessions":
        """The given sessions, in the given order."""
        positions, offsets = take_rows(self.offsets, sessions)
        return self._at(positions, offsets, self.ids.gather(sessions))

    def where(self, keep: Array) -> "Sessions":
        """The same sessions with only the events that the mask keeps. Some may be left empty."""
        return self._at(np.flatnonzero(keep), offsets_of(keep)[self.offsets], self.ids)

    def by_time(self) -> "Sessions":
        """The same sessions, earliest first."""
        if self.times is None or not len(self.times):
            return self
        return self.take(np.argsort(self.times.take(self.offsets[:-1], mode="clip"), kind="stable"))

    def _at(self, positions: Array, offsets: Array, ids: pl.Series) -> "Sessions":
        times = None if self.times is None else self.times[positions]
        kinds, subjects = self.kinds[positions], self.subjects[positions]
        return replace(self, ids=ids, offsets=offsets, kinds=kinds, subjects=subjects, times=times)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __repr__(self) -> str:
        counts = np.bincount(self.kinds, minlength=len(KINDS))
        events = ", ".join(f"{count:,} {kind}" for kind, count in zip(KINDS, counts, strict=True) if count)
        return f"<Sessions: {len(self):,} sessions with {events or 'no'} events>"


def _numbered(values: pl.Series, *, sort: bool) -> tuple[pl.Series, Array]:
    """The distinct values, and each value's place among them."""
    distinct = values.unique().sort() if sort else values.unique(maintain_order=True)
    places = pl.int_range(len(distinct), dtype=pl.Int32, eager=True)
    codes = values.replace_strict(distinct, places, return_dtype=pl.Int32) if len(values) else places
    return distinct, codes.to_numpy()
