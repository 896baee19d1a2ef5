"""The usable rows of one event table.

Ids and names are read as categoricals, so that the cleaning costs once for each distinct value and not for each row.
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import polars as pl

from footfall.data.event_columns import ORDER_IN_BATCH, PARAMETER_HEADERS, PRODUCT_LISTS, EventColumns, kinds_of
from footfall.data.events import CATEGORY, KINDS, VIEW
from footfall.data.table_summary import HEADER_AGAIN, SAME_EVENT
from footfall.data.tables.cells import SUM_LABEL, as_text, category_path, clean_ids, clean_texts
from footfall.data.tables.table import ROW, CellError, Table, cell, header_key
from footfall.data.tables.times import read_times
from footfall.errors import FootfallError

INCOMPLETE = {
    "session": "without a session id",
    "visitor": "without a visitor id",
    "time": "without a time",
}
_CODED = ("session", "visitor", "item", "category", "event")
_GUEST = r"(?i)^(?:guest|anon|anonymous|unknown|-1|-)$"
_MOST_EVENT_NAMES = 10_000
_NAMES_SHOWN = 8
_SAFE_TO_SHOW = re.compile(r"[^\W\d]+(?:[ :.-]+[^\W\d]+)*\d?|\d\d?")  # words, where an id would have digits or an @


def _dictionary() -> pl.Categorical:
    return pl.Categorical(pl.Categories.random())


@dataclass
class RowReader:
    """Reads the tables of one call, so that their rows share codes and a tally of what was left out."""

    event_names: Mapping[str, str]
    date_order: str | None
    left_out: Counter[str] = field(default_factory=Counter)
    _owners: pl.Categorical = field(default_factory=_dictionary)
    _subjects: pl.Categorical = field(default_factory=_dictionary)

    def read(self, table: Table, columns: EventColumns) -> pl.DataFrame:
        """`kind` and `subject`, and those of `session`, `visitor` and `time` that the table has."""
        rows = self._read_columns(table, columns)
        coded = [role for role in _CODED if role in rows.columns]
        rows = self._keep(rows, ~rows["item"].is_in([columns.item]).fill_null(False), HEADER_AGAIN)
        if rows.height and rows[coded[0]].tail(1).cast(pl.String).str.contains(SUM_LABEL).any():
            rows = rows.head(-1)
        try:
            for role in coded:
                clean = clean_texts if role == "event" else _clean_category if role == "category" else clean_ids
                rows = rows.with_columns(_recoded(rows[role], clean, table.from_text))
            if "visitor" in coded:
                rows = rows.with_columns(_without_guests(rows["visitor"]))
            rows = rows.filter(pl.any_horizontal(pl.col(coded).is_not_null()))  # empty rows need no account
            rows = self._with_subjects(self._with_kinds(rows, table))
            if "time" in rows.columns:
                rows = rows.with_columns(time=read_times(rows["time"], self.date_order))
        except CellError as error:
            table.refuse(rows[ROW][error.index], error.problem)
        rows = self._one_for_each_event(self._complete(rows, table))
        if "time" in rows.columns and (in_batch := [key for key in ORDER_IN_BATCH if key in rows.columns]):
            rows = rows.sort("time", *in_batch, maintain_order=True)
        return rows.select(role for role in ("session", "visitor", "time", "kind", "subject") if role in rows.columns)

    def _read_columns(self, table: Table, columns: EventColumns) -> pl.DataFrame:
        def text(header: str) -> pl.Expr:
            return as_text(cell(header), table.preview[header].dtype)

        dtypes = dict(zip(_CODED, [self._owners] * 2 + [self._subjects] * 2 + [_dictionary()], strict=True))
        headers = {role: header for role, header in columns._asdict().items() if header}
        if parameter := table.find("userpseudoid") and table.find(*PARAMETER_HEADERS):
            headers["parameter"], dtypes["parameter"] = parameter, _dictionary()
        lists = [
            role for role in ("item", "time", "event") if table.preview.schema.get(headers.get(role, "")) == pl.List
        ]
        wanted = {role: text(headers[role]).cast(dtype) for role, dtype in dtypes.items() if role in headers}
        wanted |= {key: cell(name).cast(pl.Int64, strict=False) for key in ORDER_IN_BATCH if (name := table.find(key))}
        if columns.time and columns.date:  # a spreadsheet gives a date a time, and a time a date
            date = text(columns.date).str.strip_chars().str.replace(r"[ T]00:00:00\S*$", "")
            wanted["time"] = date + " " + text(columns.time).str.strip_chars().str.replace(r"^1899-12-3\d ", "")
        elif columns.time:
            wanted["time"] = cell(columns.time)
        wanted |= {role: cell(headers[role]) for role in lists}
        rows = table.read([expression.alias(role) for role, expression in wanted.items()])
        if not lists:
            return rows
        try:  # a row for each session or order, with a list of its products
            rows = rows.explode(lists, empty_as_null=True)
        except pl.exceptions.ShapeError as error:
            raise FootfallError(f"In {table.name}, a row's lists of {' and '.join(lists)} differ in length.") from error
        coded = [role for role in lists if role in dtypes]
        return rows.with_columns(as_text(pl.col(role), rows[role].dtype).cast(dtypes[role]) for role in coded)

    def _with_kinds(self, rows: pl.DataFrame, table: Table) -> pl.DataFrame:
        if "event" not in rows.columns or not rows["event"].count():
            only_category = pl.col("item").is_null() if "category" in rows.columns else pl.lit(False)
            return rows.with_columns(kind=pl.when(only_category).then(CATEGORY).otherwise(VIEW).cast(pl.UInt8))
        if "" in self.event_names:
            rows = rows.with_columns(pl.col("event").fill_null(""))
        rows = self._keep(rows, rows["event"].is_not_null(), "without an event name")
        counts = rows["event"].value_counts().sort("count", pl.col("event").cast(pl.String), descending=[True, False])
        if counts.height > _MOST_EVENT_NAMES:
            raise FootfallError(f"{table.name} has {counts.height:,} different event names. Check --event-column.")
        kinds = kinds_of(counts["event"].to_list(), self.event_names)
        others = [(name, count) for name, count in counts.rows() if name not in kinds]
        for place, (name, count) in enumerate(others):
            shown = place < _NAMES_SHOWN and len(name) <= 40 and _SAFE_TO_SHOW.fullmatch(name)
            self.left_out[f"named {name!r}" if shown else "with other event names"] += count
        kind = pl.lit(None, pl.UInt8)
        for code, wanted in enumerate(KINDS):
            names = [name for name in kinds if kinds[name] == wanted]
            kind = pl.when(pl.col("event").is_in(names)).then(pl.lit(code, pl.UInt8)).otherwise(kind)
        return rows.with_columns(kind=kind).drop_nulls("kind")

    def _with_subjects(self, rows: pl.DataFrame) -> pl.DataFrame:
        """`item` remains only in the rows of a product list, which name its category and one of its products."""
        names = rows["event"].unique().drop_nulls().to_list() if "event" in rows.columns else []
        lists = [name for name in names if header_key(name) in PRODUCT_LISTS]
        in_list = pl.col("event").is_in(lists) if lists else pl.lit(False)
        category = pl.col("category") if "category" in rows.columns else pl.when(~in_list).then("item")
        subject = pl.when(pl.col("kind") == CATEGORY).then(category).otherwise("item")
        rows = rows.with_columns(subject=subject, item=pl.when(in_list).then("item"))
        missing = "without a product or category"
        if "category" not in rows.columns and (rows["subject"].is_null() & (rows["kind"] == CATEGORY)).any():
            missing += " (no column of categories was found: give --category-column)"
        rows = rows.drop("category", "event", strict=False)
        return self._keep(rows, rows["subject"].is_not_null(), missing)

    def _complete(self, rows: pl.DataFrame, table: Table) -> pl.DataFrame:
        if rows.is_empty():
            return rows
        rows = rows.drop(role for role in INCOMPLETE if role in rows.columns and not rows[role].count())
        owner = "session" if "session" in rows.columns or "visitor" not in rows.columns else "visitor"
        if owner not in rows.columns:
            return self._keep(rows, pl.repeat(False, rows.height, eager=True), INCOMPLETE[owner])
        ids = rows[owner]
        if ids.has_nulls() and ids[0] is not None and ids.drop_nulls().is_unique().all():
            table.refuse(
                rows[ROW][ids.is_null().arg_true()[0]],
                f"the {owner} id is missing, and no id stands in two rows. If the table gives each id only in its "
                "first row, fill the ids down.",
            )
        for role in (owner, "time"):
            if role in rows.columns:
                rows = self._keep(rows, rows[role].is_not_null(), INCOMPLETE[role])
        return rows

    def _one_for_each_event(self, rows: pl.DataFrame) -> pl.DataFrame:
        """A flattened export has a row for each product of a list, and perhaps for each parameter, of one event."""
        pieces = [name for name in ("item", "parameter") if name in rows.columns and rows[name].count()]
        if not pieces:
            return rows
        event = [name for name in rows.columns if name not in (ROW, "item", "parameter")]
        parts = rows.with_row_index("place")
        if "time" not in rows.columns:
            parts, event = parts.with_columns(run=pl.struct(event).rle_id()), ["run"]
        # The same piece once more belongs to another event of the same moment.
        parts = parts.filter(pl.any_horizontal(pl.col(pieces).is_not_null()))
        parts = parts.with_columns(turn=pl.int_range(pl.len()).over(*event, *pieces))
        further = parts.filter(~pl.struct(*event, "turn").is_first_distinct())["place"]
        keep = pl.repeat(True, rows.height, eager=True).scatter(further, False)
        return self._keep(rows, keep, SAME_EVENT)

    def _keep(self, rows: pl.DataFrame, keep: pl.Series, reason: str) -> pl.DataFrame:
        if keep.all():
            return rows
        self.left_out[reason] += rows.height - int(keep.sum())
        return rows.filter(keep)


def _without_guests(visitors: pl.Series) -> pl.Series:
    """Shop databases give all who are not logged in one id. 0 is such an id where it is by far the commonest."""
    counts = visitors.drop_nulls().alias("id").value_counts()
    name, count = pl.col("id").cast(pl.String), pl.col("count")
    guests = counts.filter(name.str.contains(_GUEST) | ((name == "0") & (count > 2 * count.filter(name != "0").max())))
    return visitors.set(visitors.is_in(guests["id"].implode()).fill_null(False), None) if guests.height else visitors


def _clean_category(texts: pl.Series, from_text: bool) -> pl.Series:
    return pl.select(category_path(pl.lit(clean_texts(texts, from_text)))).to_series()


def _recoded(column: pl.Series, clean: Callable[[pl.Series, bool], pl.Series], from_text: bool) -> pl.Series:
    distinct = column.unique(maintain_order=True).drop_nulls()
    texts = distinct.cast(pl.String)
    try:
        cleaned = clean(texts, from_text)
    except CellError as error:
        raise CellError((column.cast(pl.String) == texts[error.index]).arg_true()[0], error.problem) from None
    changed = texts.ne_missing(cleaned)
    if not changed.any():
        return column
    return column.replace(distinct.filter(changed), cleaned.filter(changed).cast(column.dtype))
