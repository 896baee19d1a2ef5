"""From a file or a data frame to tables. A file's first bytes tell its format, whatever its name."""

import glob
import re
from codecs import BOM_UTF8
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from footfall.data.tables.delimited import open_delimited
from footfall.data.tables.nested import flattened
from footfall.data.tables.source import Source
from footfall.data.tables.table import HEADER_SEARCH_ROWS, Table, cell, distinct_headers, known_keys
from footfall.errors import FootfallError

_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*[{\]]|\{\s*")')


def open_file(source: Source, known: Collection[str]) -> list[Table]:
    """One table, or one for each sheet that has the same known headers. `known` holds the keys of expected headers."""
    head = source.head()
    if head.startswith(b"PAR1"):
        try:
            return [Table.of_frame(source.name, flattened(pl.scan_parquet(source.unpacked().content, glob=False)))]
        except pl.exceptions.PolarsError as error:
            raise FootfallError(f"{source.name} is a Parquet file that is cut short or damaged.") from error
    if head.startswith(_WORKBOOK_MARKS):
        return _open_workbook(source, known)
    if b"\0" in head[:4096].partition(b"\n")[0]:
        raise FootfallError(f"{source.name} is UTF-16 or not text at all. Save it as 'CSV UTF-8' or as .xlsx.")
    if _JSON_START.match(head):
        return [_open_json(source.unpacked())]
    return [open_delimited(source, known)]


def open_frame(frame: Any) -> Table:
    if not isinstance(frame, pl.DataFrame | pl.LazyFrame):
        if not (hasattr(frame, "iloc") and hasattr(frame, "columns")):
            raise FootfallError(f"Expected a path, or a pandas or Polars frame, not {type(frame).__name__}.")
        frame = _from_pandas(frame)
    return Table.of_frame("the data frame", flattened(frame.lazy()))


def _from_pandas(frame: Any) -> pl.DataFrame:
    """Column by column, since `pl.from_pandas` needs PyArrow and refuses a column of mixed types."""
    named_index = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(named_index) if named_index else frame
    columns = {}
    for place, header in enumerate(distinct_headers(map(str, frame.columns))):
        column = frame.iloc[:, place]
        if getattr(column.dtype, "tz", None) is not None:
            column = column.dt.tz_convert(None)
        if column.dtype.kind in "iufbM" and not hasattr(column.dtype, "na_value"):
            columns[header] = pl.Series(column.to_numpy("M8[us]" if column.dtype.kind == "M" else None))
        else:
            columns[header] = _from_objects(column.to_numpy(object, na_value=None).tolist())
    return pl.DataFrame(columns)


def _from_objects(values: list[Any]) -> pl.Series:
    several, kinds = (list, tuple, set, np.ndarray), set(map(type, values))
    if any(issubclass(kind, several) for kind in kinds):
        lists = [list(map(_as_text, value if isinstance(value, several) else [value])) for value in values]
        return pl.Series(lists, dtype=pl.List(pl.String))
    return pl.Series(values if kinds <= {str, type(None)} else list(map(_as_text, values)), dtype=pl.String)


def _as_text(value: Any) -> str | None:
    if value is None or type(value) is str:
        return value
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _open_json(source: Source) -> Table:
    first_line = source.head().removeprefix(BOM_UTF8).strip().partition(b"\n")[0].rstrip()
    one_a_line = first_line.startswith(b"{") and first_line.endswith(b"}")
    content = source.content if source.head().startswith(b"{") and one_a_line else source.read().removeprefix(BOM_UTF8)
    try:
        rows = _json_lines(content) if one_a_line else pl.read_json(content, infer_schema_length=None).lazy()
        return Table.of_frame(source.name, flattened(rows))
    except pl.exceptions.PolarsError as error:
        raise FootfallError(f"{source.name}{_json_fault(source.read().removeprefix(BOM_UTF8), one_a_line)}") from error


def _json_lines(content: Path | bytes) -> pl.LazyFrame:
    literal = content if isinstance(content, bytes) else glob.escape(str(content))
    # A field may first appear in the last line, since exporters leave out the empty ones.
    schema = pl.scan_ndjson(literal, infer_schema_length=None).collect_schema()
    if "event_params" not in schema:
        return pl.scan_ndjson(literal, schema=schema)
    # Several times quicker on GA4's lists of records, but it refuses a field that changes its shape, as GA4's never do.
    lines = pl.scan_lines(content, glob=False).filter(pl.col("line").str.contains(r"\S"))
    return lines.select(pl.col("line").str.json_decode(pl.Struct(schema)).struct.unnest())


def _json_fault(content: bytes, one_a_line: bool) -> str:
    import msgspec

    for number, document in enumerate(content.split(b"\n") if one_a_line else [content], 1):
        try:
            msgspec.json.decode(document.strip() or b"{}")
        except (ValueError, RecursionError):
            return (f", line {number}" if one_a_line else "") + ": this is not valid JSON in UTF-8. Is the file cut?"
    return " is not a list of JSON objects of one shape."


def _open_workbook(source: Source, known: Collection[str]) -> list[Table]:
    import fastexcel

    try:
        book = fastexcel.read_excel(source.read())
        sheets = [book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in book.sheet_names]
        filled = {sheet.name: sheet.to_polars() for sheet in sheets if sheet.height and sheet.visible == "visible"}
    except fastexcel.FastExcelError as error:
        raise FootfallError(
            f"{source.name} is a damaged or locked workbook, or a zip archive to unpack first."
        ) from error
    if not filled:
        raise FootfallError(f"{source.name} is empty.")
    tables = [
        _sheet_table(source.name if len(filled) == 1 else f"{source.name}, sheet {name!r}", cells, known)
        for name, cells in filled.items()
    ]
    # The sheets of one export differ at most in columns that are not read.
    keys = [known_keys(table.headers, known) for table in tables]
    others = [name for name, own in zip(filled, keys, strict=True) if own != max(keys, key=len)]
    return [
        replace(table, other_sheets=others) for name, table in zip(filled, tables, strict=True) if name not in others
    ]


def _sheet_table(name: str, cells: pl.DataFrame, known: Collection[str]) -> Table:
    top = cells.head(HEADER_SEARCH_ROWS).rows()
    header = max(range(len(top)), key=lambda row: len(known_keys(top[row], known)) or -top[row].count(None))
    named = (cell(old).alias(new) for old, new in zip(cells.columns, distinct_headers(top[header]), strict=True))
    return Table.of_frame(name, cells.lazy().slice(header + 1).select(named), first_row=header + 2)
