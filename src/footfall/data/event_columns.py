"""Which column of an event table holds what, and which event names mean what."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import polars as pl

from footfall.data.events import KINDS
from footfall.data.tables.table import Table, header_key, header_keys, id_headers
from footfall.errors import FootfallError, require_choice

# For each role, the usual headers, the likeliest first.
HEADERS = {
    "session": header_keys(
        f"session_id session ga_session_id user_session sid {id_headers('session visit')} visit id_visit"
    ),
    "visitor": header_keys(
        "user_pseudo_id visitor_id full_visitor_id id_visitor client_id anonymous_id distinct_id cookie_id device_id "
        f"{id_headers('user customer visitor')} visitor user customer uid"
    ),
    "item": header_keys(
        f"item_id product_id sku product_sku item_sku {id_headers('item product article sku')} item product article "
        "stock_code variant_id lineitem_sku artikelnummer artikelnr product_handle handle item_name product_name"
    ),
    "time": header_keys(
        "timestamp event_timestamp event_time date_time event_date_time time ts occurred_at created_at server_time "
        "date_hour_and_minute zeitstempel uhrzeit event_date order_date invoice_date date datum day"
    ),
    "event": header_keys(
        "event event_name event_type event_action behavior_type behavior behaviour action action_type activity "
        "activity_type interaction interaction_type"
    ),
    "category": header_keys(
        "item_list_name category category_path category_name category_code item_category kategorie"
    ),
}
# Orders are the sessions, if nothing else is.
_ORDER_HEADERS = header_keys(id_headers("order transaction invoice basket") + " invoice")
_DATE_HEADERS = header_keys("date event_date datum day")
# GA4 gives the events of one batch the same time, and BigQuery exports its rows in no order.
ORDER_IN_BATCH = header_keys("batch_page_id batch_ordering_id batch_event_index")
PARAMETER_HEADERS = header_keys("event_params.key event_params_key param_key parameter_key param_name")

_EVENT_NAMES = {
    "category": "category view_category category_view category_viewed view_item_list product_list_viewed "
    "collection_viewed view_collection viewed_category category_page",
    "view": "view views viewed view_item item_view view_product product_view product_viewed viewed_product detail "
    "detail_view product_detail product_detail_view detail_page_view view_content product_page pv",
    "cart": "cart carts add_to_cart added_to_cart add_cart cart_add add basket add_to_basket add_to_bag product_added "
    "product_added_to_cart added_to_basket added_to_bag",
    "purchase": "purchase purchases purchased transaction order orders ordered buy bought order_completed "
    "ordered_product checkout_completed ecommerce_purchase purchase_complete order_placed placed_order",
}
_KIND_OF = {key: kind for kind, names in _EVENT_NAMES.items() for key in header_keys(names)}
# Beside proper views these would count each view twice. Without them, they are all that a table has.
_VIEWS_AT_NEED = (
    header_keys("page_view page_viewed"),
    header_keys("click clicks clicked select_item product_click product_clicked"),
)
PRODUCT_LISTS = header_keys("view_item_list product_list_viewed")  # exported as one row for each product in the list

_FEW_NAMES = 12
_CLOCK_ONLY = r"(?i)^\s*(?:1899-12-3[01] )?\d\d?:\d\d(?::[\d.]+)?\s*(?:[ap]m)?\s*$"
_LOOKS_LIKE_TIME = r"^\s*(?:\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4})\D+\d\d?:\d\d"


class EventColumns(NamedTuple):
    """The header for each role, or None where the table has no such column."""

    session: str | None = None
    visitor: str | None = None
    item: str | None = None
    time: str | None = None
    event: str | None = None
    category: str | None = None
    date: str | None = None  # where `time` holds only the time of day

    def known_keys(self) -> set[str]:
        """The keys by which to know the header row, given the headers that the user named."""
        return {header_key(str(header)) for header in self if header}.union(*HEADERS.values(), _ORDER_HEADERS)

    def __str__(self) -> str:
        lines = [f"Columns: {', '.join(f'{role} = {header}' for role, header in self._asdict().items() if header)}."]
        if not self.time:
            lines.append("No column of times was found (--time-column), so the rows are taken to be in time order.")
        if not self.event:
            lines.append("No column of event names was found (--event-column), so each row is a view.")
        return "\n  ".join(lines)


def find_columns(table: Table, named: EventColumns, names: Mapping[str, str]) -> EventColumns:
    found = {
        role: _named_column(table, role, header) for role, header in named._asdict().items() if header not in (None, "")
    }
    for role, keys in HEADERS.items():
        unused = (header for key in keys if (header := table.find(key)) and header not in found.values())
        if role not in found and not (role == "session" and named.visitor) and (header := next(unused, None)):
            found[role] = header
    # In a table of order lines, an order is a session: guests have one too. Shopify heads its orders "Name".
    orders = table.find(*_ORDER_HEADERS) or (table.find("lineitemsku") and table.find("name"))
    if orders and "session" not in found and not named.visitor and not found.keys() >= {"visitor", "event"}:
        found["session"] = orders
        found.pop("visitor", None)

    # A column of events or times under a header of the shop's own would otherwise be ignored without a word.
    for header in table.headers:
        values = table.preview[header].drop_nulls()
        if header in found.values() or values.is_empty():
            continue
        texts = values.cast(pl.String) if isinstance(values.dtype, pl.String | pl.Categorical | pl.Enum) else None
        if isinstance(values.dtype, pl.Datetime) or (
            texts is not None and _mostly(texts.str.contains(_LOOKS_LIKE_TIME))
        ):
            found.setdefault("time", header)
        elif "event" not in found and texts is not None and _holds_events(texts, names):
            found["event"] = header

    times = table.preview[found["time"]] if "time" in found else None
    if times is not None and not times.dtype.is_nested() and _mostly(times.cast(pl.String).str.contains(_CLOCK_ONLY)):
        if (date := found.get("date") or table.find(*_DATE_HEADERS)) is None:
            raise FootfallError(
                f"{table.name} has times of day in {found['time']!r}, but no column named 'date'. Give --date-column."
            )
        found["date"] = date
    elif "date" in found:
        found.setdefault("time", found.pop("date"))
    for role, held in (("item", "product"), ("session", "session")):
        if role not in found and not (role == "session" and "visitor" in found):
            other = ", or a column of visitors with --visitor-column" if role == "session" else ""
            raise FootfallError(
                f"{table.name} has no column of {held} ids, such as {role}_id. {_about(table)} "
                f"Name the column with --{role}-column ({role}_column= of read_sessions in Python){other}."
            )
    if not (named.session or "visitor" in found) and _is_ga4_session(table, found["session"]):
        raise FootfallError(
            f"{table.name} has {found['session']} but no user_pseudo_id. GA4's session id is the second at which a "
            "session began, so visitors share it. Export user_pseudo_id too."
        )
    return EventColumns(**found)


def _is_ga4_session(table: Table, header: str) -> bool:
    ids = table.preview[header]
    return header_key(header) == "gasessionid" and _mostly(ids.cast(pl.String).str.contains(r"^\d{10}(?:\.0)?$"))


def _named_column(table: Table, role: str, header: str) -> str:
    found = header if header in table.headers else table.find(header_key(str(header)))
    if found is None:
        raise FootfallError(f"{table.name} has no column {header!r} (--{role}-column). {_about(table)}")
    return found


def _about(table: Table) -> str:
    if re.search(r"\[\d\d/\w{3}/\d{4}:|^#(?:Fields|Software|Version)", " ".join(table.headers)):
        return "It looks like an access log, which needs --shop shop.toml; `footfall inspect` drafts one."
    return table.listing()


def _mostly(matches: pl.Series) -> bool:
    return bool(2 * matches.sum() > matches.count())


def _holds_events(texts: pl.Series, names: Mapping[str, str]) -> bool:
    """Whether most of its texts are usual event names, or one of a few is a usual name for a product's view."""
    distinct = texts.unique().to_list()
    has_views = len(distinct) <= _FEW_NAMES and any(_KIND_OF.get(header_key(text)) == "view" for text in distinct)
    return has_views or _mostly(texts.is_in(list(kinds_of(distinct, names))))


def parse_event_names(names: Mapping[str, str] | str | None) -> dict[str, str]:
    """From {"seen": "view"} or "seen=view,bagged=cart" to the kind of each name's key."""
    if isinstance(names, str):
        if not all("=" in pair for pair in names.split(",")):
            raise FootfallError(f"--event-names takes pairs such as seen=view,bagged=cart, not {names!r}.")
        names = dict(pair.rsplit("=", 1) for pair in names.split(","))
    kinds = {header_key(str(name)): kind.strip().lower() for name, kind in (names or {}).items()}
    for kind in kinds.values():
        require_choice("The event that a name stands for", kind, KINDS)
    return kinds


def kinds_of(names: list[str], own: Mapping[str, str]) -> dict[str, str]:
    """The kind of each name that has one. `own` comes from `parse_event_names`."""
    keys = {name: header_key(name) for name in names}
    kinds = {name: kind for name, key in keys.items() if (kind := own.get(key) or _KIND_OF.get(key))}
    for stand_ins in _VIEWS_AT_NEED:
        if "view" not in kinds.values():
            kinds = {name: "view" for name, key in keys.items() if key in stand_ins} | kinds
    return kinds
