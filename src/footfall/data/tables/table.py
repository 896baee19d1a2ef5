"""A table of any origin, below its header."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NoReturn

import polars as pl

from footfall.errors import FootfallError

ROW = "#row"  # the column that numbers the rows, so that a message can point at one
HEADER_SEARCH_ROWS = 100

_NAMESPACE = re.compile(r"^\s*(?:[gc]:|(?:items?|properties|event_params)\.)(?!id$)|^\s*g:")


def header_key(header: str) -> str:
    """What a header is known by: "Item ID", "itemId" and "items.item_id" are all "itemid"."""
    return re.sub(r"[\W_]", "", _NAMESPACE.sub("", unicodedata.normalize("NFKC", header).casefold()))


def header_keys(headers: str) -> tuple[str, ...]:
    """Those of some headers, with spaces between them."""
    return tuple(map(header_key, headers.split()))


def id_headers(stems: str) -> str:
    """From "item", the ways to head its ids: "itemid itemno itemnumber" and so on."""
    return " ".join(stem + end for end in ("id", "no", "nr", "number", "code", "key") for stem in stems.split())


def known_keys(cells: Iterable[str | None], known: Collection[str]) -> set[str]:
    return {key for cell in cells if cell and len(cell) < 200 and (key := header_key(cell)) in known}


def distinct_headers(cells: Iterable[str | None]) -> list[str]:
    """Trimmed, with a name for a blank header and a number for a repeated one."""
    headers: list[str] = []
    for place, cell in enumerate(cells, 1):
        header = (cell or "").strip() or f"Unnamed: {place}"
        headers.append(f"{header} ({place})" if header in headers else header)
    return headers


@dataclass(frozen=True)
class Table:
    name: str
    headers: list[str]
    read: Callable[[Sequence[pl.Expr]], pl.DataFrame]  # ROW and the given expressions over the headers
    preview: pl.DataFrame  # the first rows, which tell each column's type
    place: Callable[[int], str]  # "line 7" for a value of ROW
    from_text: bool = False  # its cells may be guarded against spreadsheets, and its numbers have no type
    other_sheets: Sequence[str] = ()  # those of its workbook that hold something else

    @classmethod
    def of_frame(cls, name: str, rows: pl.LazyFrame, first_row: int = 1) -> "Table":
        def read(columns: Sequence[pl.Expr]) -> pl.DataFrame:
            try:
                return rows.with_row_index(ROW).select(ROW, *columns).collect()
            except pl.exceptions.PolarsError as error:
                raise FootfallError(f"Cannot read {name}: it is damaged, or a column has an unusable type.") from error

        preview = rows.head(HEADER_SEARCH_ROWS).collect()
        return cls(name, preview.columns, read, preview, lambda row: f"row {row + first_row}")

    def find(self, *keys: str) -> str | None:
        """The header that has the first of these keys."""
        headers = {header_key(header): header for header in reversed(self.headers)}
        return next((headers[key] for key in keys if key in headers), None)

    def refuse(self, row: int, problem: str) -> NoReturn:
        raise FootfallError(f"{self.name}, {self.place(row)}: {problem}")

    def remarks(self) -> list[str]:
        """For a summary."""
        sheets = ", ".join(map(repr, self.other_sheets))
        return [f"Sheets not read, since they have other headers: {sheets}."] if sheets else []

    def listing(self) -> str:
        """The headers, for a message. The first row of a table that has none may hold visitors' ids."""
        if any(re.search(r"^[\d.]+$|\d{4}|@|\d[a-z]+\d", header, re.IGNORECASE) for header in self.headers):
            return "Its first row looks like data: the table needs a header row."
        return f"Its headers are {', '.join(repr(header[:40]) for header in self.headers[:30])}."


def cell(header: str) -> pl.Expr:
    """The column with exactly this header, even one that Polars would take for a pattern."""
    return pl.col(f"^{pl.escape_regex(header)}$" if header.startswith("^") or header == "*" else header)


class CellError(Exception):
    """A cell that cannot be read. The reader that knows the table turns it into a message with the line."""

    def __init__(self, index: int, problem: str) -> None:
        self.index, self.problem = index, problem


def refuse_first(wrong: pl.Series, values: pl.Series, problem: str) -> None:
    """Raise for the first value that is wrong, if any is. `{}` in the problem stands for that value."""
    if wrong.any():
        index = wrong.arg_true()[0]
        raise CellError(index, problem.replace("{}", repr(str(values[index])[:60]), 1))
