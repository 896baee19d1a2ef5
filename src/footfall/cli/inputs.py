"""Reading the DATA and catalogue of a command, with an account of them on standard error."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from footfall.cli.options import Columns
from footfall.cli.output import say
from footfall.errors import FootfallError

if TYPE_CHECKING:
    from footfall.data.catalog import Catalog
    from footfall.data.sessions import Sessions
    from footfall.runtime.workers import Workers

Data = Annotated[Path, Parameter(help="Event tables, an event store, or access logs with `--shop`.")]
Window = Annotated[
    str | None,
    Parameter(
        help="With a unit, such as `90d`: the last days of a store. Without: the latest events that a rule uses."
    ),
]


def is_store(data: Sequence[Path]) -> bool:
    from footfall.store import reading

    stores = [path for path in data if path.is_dir() and reading.is_store(path)]
    if stores and len(data) > 1:
        raise FootfallError("A store is read alone. Add the other logs to it with `footfall sessions`.")
    return bool(stores)


def split_window(window: str | None, data: Sequence[Path], models: Sequence[str]) -> tuple[str | None, dict[str, int]]:
    """The days of a store, or the option of the rules model."""
    if not window or not window.isdecimal():
        return window, {}
    if is_store(data) and "rules" not in models:
        raise FootfallError(f"Write the last days of a store with their unit: --window {window}d.")
    return None, {"window": int(window)}


def read_data(
    data: Sequence[Path],
    columns: Columns | None = None,
    shop: Path | None = None,
    days: str | None = None,
    workers: "Workers | None" = None,
) -> "Sessions":
    if not data:
        raise FootfallError("Name the data: event tables, a store, or access logs with --shop.")
    if is_store(data):
        from footfall.store.reading import read_store

        sessions = read_store(data[0], days)
        say(f"Read {len(sessions.kinds):,} events in {len(sessions):,} sessions from the store.")
        return sessions
    if days is not None:
        raise FootfallError(f"--window {days} takes the last days of an event store, and {data[0]} is not one.")
    if shop is not None:
        from footfall.logs.reading import read_logs

        result = read_logs(data, shop, cluster=workers)
        say(result.summary)
        return result.sessions
    from footfall.models.file import is_model_file

    if model := next(filter(is_model_file, data), None):
        raise FootfallError(f"{model} is a model. Name the events, such as those that it was trained on.")
    if folder := next((path for path in data if path.is_dir()), None):
        raise FootfallError(f"{folder} is a folder, and no event store. Name the tables in it, or for logs add --shop.")

    from footfall.data.event_table import read_event_table

    sessions, summary = read_event_table(list(data), **asdict(columns or Columns()))
    say(summary)
    return sessions


def read_products(path: Path | None) -> "Catalog | None":
    if path is None:
        return None
    from footfall.data.feeds import read_feed

    catalog, summary = read_feed(path)
    say(summary)
    return catalog
