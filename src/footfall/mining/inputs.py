"""Telling apart the things that can be mined. Only event tables and catalogues load Polars."""

import os
from collections.abc import Iterator
from typing import Any

from footfall.data.tables.source import Source
from footfall.errors import FootfallError
from footfall.mining.labelled import Labelled
from footfall.mining.lists import from_lists
from footfall.mining.spmf import is_spmf, read_spmf


def read_input(data: Any, catalog: Any, columns: dict[str, Any]) -> Labelled:
    """`columns` are the keyword arguments of `read_sessions`."""
    if isinstance(data, str) and "\n" in data:
        data = Source("the text", data.encode())
    elif isinstance(data, str | os.PathLike):
        data = Source.at(data)
    elif isinstance(data, Iterator):  # such as an open file
        data = list(data)
    if _are_spmf_lines(data):
        data = Source("the lines", "\n".join(line.rstrip() for line in data).encode())
    if _holds_events(data):
        return _read_events(data, catalog, columns)
    if unusable := [name for name, value in {"catalog": catalog, **columns}.items() if value is not None]:
        raise FootfallError(f"{unusable[0]} applies only to event tables, not to SPMF files or lists.")
    return read_spmf(data) if isinstance(data, Source) else from_lists(data)


def _are_spmf_lines(data: Any) -> bool:
    """Any other text in a list is a sequence of characters."""
    if not isinstance(data, list | tuple) or not all(isinstance(line, str) for line in data):
        return False
    return any(line.rstrip().endswith(" -2") for line in data)


def _holds_events(data: Any) -> bool:
    if isinstance(data, Source):
        return not is_spmf(data)
    if isinstance(data, list | tuple):
        return bool(data) and isinstance(data[0], os.PathLike)
    return any(kind.__name__ in ("DataFrame", "LazyFrame", "Sessions") for kind in type(data).__mro__)


def _read_events(data: Any, catalog: Any, columns: dict[str, Any]) -> Labelled:
    from footfall.data.event_table import read_event_table
    from footfall.data.feeds import read_catalog
    from footfall.mining.events import from_sessions

    sessions, summary = read_event_table(data, **columns)
    return from_sessions(sessions, None if catalog is None else read_catalog(catalog), summary)
