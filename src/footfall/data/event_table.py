"""Event tables in, sessions out: CSV, TSV, Parquet, JSON lines, workbooks and data frames."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from footfall.data import session_ids
from footfall.data.event_columns import EventColumns, find_columns, parse_event_names
from footfall.data.event_rows import RowReader
from footfall.data.events import CATEGORY, KINDS, SESSION_GAP_SECONDS, as_texts, split_event
from footfall.data.row_order import has_scrambled_ties, oldest_first
from footfall.data.sessions import Sessions
from footfall.data.table_summary import IN_EARLIER_FILE, TableSummary, tally
from footfall.data.table_writing import write_table
from footfall.data.tables.opening import open_file, open_frame
from footfall.data.tables.source import Source
from footfall.data.tables.table import Table
from footfall.data.tables.times import DATE_ORDERS
from footfall.errors import FootfallError, require_choice
from footfall.runtime.arrays import Array, offsets_of
from footfall.runtime.files import PathLike

EventSource: TypeAlias = PathLike | Sequence[PathLike] | pl.DataFrame | pl.LazyFrame | Sessions | Any  # or pandas


def read_sessions(
    source: EventSource,
    *,
    session_column: str | None = None,
    item_column: str | None = None,
    time_column: str | None = None,
    event_column: str | None = None,
    visitor_column: str | None = None,
    category_column: str | None = None,
    date_column: str | None = None,
    event_names: Mapping[str, str] | str | None = None,
    date_order: str | None = None,
) -> Sessions:
    """Read sessions from a file, a list of files, a pandas or Polars frame, or a list of lists of events.

    Usual headers and event names are recognised. The `*_column` arguments name other headers, and `event_names` maps
    other names to "category", "view", "cart" or "purchase". `date_order` is "dmy" or "mdy", for dates such as
    03/04/2025 that no other row settles. A warning tells of rows that were left out.

        sessions = footfall.read_sessions("events.csv", item_column="Article")
    """
    named = EventColumns(
        session_column, visitor_column, item_column, time_column, event_column, category_column, date_column
    )
    sessions, summary = _read(source, named, event_names, date_order)
    summary.warn()
    return sessions


def read_event_table(
    source: EventSource, *, event_names: Any = None, date_order: str | None = None, **columns: str | None
) -> tuple[Sessions, TableSummary]:
    """`read_sessions`, with a printable account of the rows in place of its warning."""
    named = {name.removesuffix("_column"): header for name, header in columns.items()}
    return _read(source, EventColumns(**named), event_names, date_order)


def _read(
    source: EventSource, named: EventColumns, event_names: Mapping[str, str] | str | None, date_order: str | None
) -> tuple[Sessions, TableSummary]:
    if isinstance(source, Sessions):
        return source, TableSummary(len(source.kinds), len(source))
    if date_order is not None:
        require_choice("--date-order", date_order, DATE_ORDERS)
    reader = RowReader(parse_event_names(event_names), date_order)
    summary = TableSummary()
    names, parts = [], []
    for table in _tables(source, named):
        columns = find_columns(table, named, reader.event_names)
        for note in (str(columns), *table.remarks()):
            summary.note(note, surprising=False)
        names.append(table.name)
        if (rows := reader.read(table, columns)).height:
            parts.append((table.name, oldest_first(rows, summary)))
    summary.left_out = dict(reader.left_out.most_common())
    if not parts:
        raise _no_events(names, summary.left_out)
    sessions = _sessions_of(_grouped(parts, summary, named.visitor is None), summary)
    summary.kept, summary.sessions = len(sessions.kinds), len(sessions)
    return sessions, summary


def write_sessions(sessions: Sessions, path: PathLike) -> None:
    """Write the event table, in the format that the path's ending names."""
    write_table(sessions.to_polars(), path)


def _tables(source: EventSource, named: EventColumns) -> list[Table]:
    tables, seen = [], set()
    if isinstance(source, list | tuple) and source and isinstance(source[0], list | tuple):
        return [open_frame(_frame_of_visits(source))]
    for one in source if isinstance(source, list | tuple) else [source]:
        if isinstance(one, Sessions):
            tables.append(open_frame(one.to_polars()))
        elif isinstance(one, Source):
            tables += open_file(one, named.known_keys())
        elif not isinstance(one, str | os.PathLike):
            tables.append(open_frame(one))
        elif (path := os.path.realpath(one)) not in seen:
            seen.add(path)
            tables += open_file(Source.at(one), named.known_keys())
    return tables


def _frame_of_visits(visits: Sequence[Any]) -> pl.DataFrame:
    """Each visit is a list of events as `recommend` takes them, and its place is its id."""
    rows = [(place, *split_event(event)) for place, visit in enumerate(visits) for event in as_texts(visit)]
    events = pl.DataFrame(rows, {"session_id": pl.Int64, "kind": pl.UInt8, "item_id": pl.String}, orient="row")
    return events.with_columns(event=pl.lit(pl.Series(KINDS)).gather(pl.col("kind"))).drop("kind")


def _no_events(names: list[str], left_out: Mapping[str, int]) -> FootfallError:
    if not names:
        return FootfallError("Name at least one event table.")
    if not left_out:
        return FootfallError(f"There are no events in {', '.join(names)}: no rows follow the header.")
    return FootfallError(
        f"There are no events in {', '.join(names)}. All rows were left out: {tally(left_out)}. Say what your event "
        "names mean with --event-names seen=view,bagged=cart, or name the columns with --event-column and the like."
    )


def _grouped(parts: list[tuple[str, pl.DataFrame]], summary: TableSummary, guessed_visitors: bool) -> pl.DataFrame:
    """All rows, with a `session` and perhaps a `part` that together tell their sessions apart."""
    first_name, first = parts[0]
    for name, rows in parts:
        for role, held in (("session", "session ids"), ("time", "times")):
            if (role in rows.columns) != (role in first.columns):
                raise FootfallError(f"Only one of {first_name} and {name} has {held}, so they cannot be read together.")
    several, timed = len(parts) > 1, "time" in first.columns
    own_numbers = several and "session" in first.columns
    own_numbers = own_numbers and sum(session_ids.counts_from_one(rows["session"]) for _, rows in parts) > 1
    rows = first
    if several:
        rows = pl.concat((rows.with_columns(file=place) for place, (_, rows) in enumerate(parts)), how="diagonal")
    if several and timed:
        fresh = session_ids.without_overlap(rows)
        repeated = rows.height - fresh.height
        # Files that each count from 1 share a few events by chance. If they share most, one repeats the other.
        own_numbers = own_numbers and 2 * repeated <= min(part.height for _, part in parts)
        if repeated and not own_numbers:
            rows, summary.left_out[IN_EARLIER_FILE] = fresh, repeated

    if "session" not in rows.columns:
        cut = f"cut at pauses of over {SESSION_GAP_SECONDS // 60} minutes" if timed else "one for each visitor"
        whole = " To keep each visitor's events together, name their column as the session column." * timed
        summary.note(f"Sessions are {cut}, and the visitor ids are dropped.{whole}", timed and guessed_visitors)
        return session_ids.cut_at_pauses(rows)
    if "visitor" in rows.columns:
        rows = session_ids.split_by_visitor(rows)
    if several:
        rows = session_ids.split_by_file(rows, may_continue=timed and not own_numbers)
    if "part" in rows.columns and rows["part"].max():
        summary.note("Ids that name several sessions, in other files or of other visitors, end in #2, #3, ...")
    return rows


def _sessions_of(rows: pl.DataFrame, summary: TableSummary) -> Sessions:
    ids, owners = session_ids.numbered(rows)
    rows = rows.select("kind", "subject", *(["time"] if "time" in rows.columns else []), owner=owners)
    step = pl.col("owner").diff()
    backwards = (step < 0) | ((step == 0) & (pl.col("time").diff() < 0)) if "time" in rows.columns else step < 0
    if rows.select(backwards.any()).item():
        rows = rows.sort([name for name in ("owner", "time") if name in rows.columns], maintain_order=True)
        if "time" in rows.columns and has_scrambled_ties(rows):
            summary.note(
                "Most events of a session share a time, and the rows are sorted by something else, so their order is "
                "unsure. Export exact times, or keep the rows as they were written."
            )

    is_category = rows["kind"] == CATEGORY
    codes = rows["subject"].to_physical().to_numpy()
    items, item_places = _sorted_names(rows["subject"].filter(~is_category), codes.max() + 1)
    categories, category_places = _sorted_names(rows["subject"].filter(is_category), codes.max() + 1)
    return Sessions(
        ids.alias("session_id"),
        offsets_of(np.bincount(owners)),
        rows["kind"].to_numpy(writable=True),
        np.where(is_category.to_numpy(), category_places[codes], item_places[codes]),
        rows["time"].to_numpy(writable=True) if "time" in rows.columns else None,
        items,
        categories,
    )


def _sorted_names(subjects: pl.Series, code_count: int) -> tuple[list[str], Array]:
    """The distinct names in order, and the place among them of each categorical code."""
    distinct = subjects.unique()
    distinct = distinct.gather(distinct.cast(pl.String).arg_sort())
    places = np.zeros(code_count, np.int32)
    places[distinct.to_physical().to_numpy()] = np.arange(len(distinct))
    return distinct.to_list(), places
