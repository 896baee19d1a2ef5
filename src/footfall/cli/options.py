"""Options that several commands share."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from footfall.errors import FootfallError

Json = Annotated[bool, Parameter(name="--json", help="Print the result as JSON.")]
Threads = Annotated[int | None, Parameter(help="Threads to use. The default is one for each core.")]
Cluster = Annotated[str | None, Parameter(help="Run on the Dask scheduler at this address.")]
CatalogFile = Annotated[Path | None, Parameter(help="A catalogue or product feed, for attributes and titles.")]
Logs = Annotated[Path, Parameter(help="Access logs or folders of them, plain or compressed; `-` is standard input.")]
LogFormat = Annotated[
    str | None, Parameter(help="An Apache LogFormat or nginx log_format string, if the format is not recognised.")
]
ShopFile = Annotated[Path | None, Parameter(help="The shop.toml whose routes turn access logs into events.")]
MerchandisingFile = Annotated[Path | None, Parameter(help="A TOML file of products to hide, pin, boost, bury or cap.")]
Budget = Annotated[str | None, Parameter(help="How long one list may take: `2ms`, `500us` or `100steps`.")]
ExcludeSeen = Annotated[bool, Parameter(help="Leave out the products that the visitor has already seen.")]
FeedFile = Annotated[Path | None, Parameter(help="A fresh product feed, for stock and prices.")]


@Parameter(name="*", group="Event table")
@dataclass(frozen=True)
class Columns:
    """Keyword arguments of `read_sessions`."""

    session_column: str | None = None
    """The header of the session ids."""
    item_column: str | None = None
    """The header of the product ids."""
    time_column: str | None = None
    """The header of the times."""
    event_column: str | None = None
    """The header of the event names."""
    visitor_column: str | None = None
    """The header of visitor ids, which are cut into sessions and then dropped."""
    category_column: str | None = None
    """The header of the categories that category events name."""
    date_column: str | None = None
    """The header of the dates, where the times are only those of the day."""
    event_names: str | None = None
    """What your own event names mean, as in `seen=view,bagged=cart`."""
    date_order: str | None = None
    """`dmy` or `mdy`, for dates such as 03/04/2025."""


def read_share(name: str, text: str) -> float:
    number = text.replace(",", ".")
    try:
        return float(number[:-1]) / 100 if text.endswith("%") else float(Fraction(number) if "/" in text else number)
    except (ValueError, ZeroDivisionError):
        raise FootfallError(f"Write --{name.replace('_', '-')} as 0.05, 5% or 1/20, not {text!r}.") from None
