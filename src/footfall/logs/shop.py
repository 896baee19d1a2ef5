"""shop.toml: the routes of a shop, and how to read its logs."""

import ipaddress
import json
from pathlib import Path
from typing import Any
from zoneinfo import available_timezones

import msgspec

from footfall.errors import FootfallError
from footfall.logs.routes import Route
from footfall.runtime.files import PathLike
from footfall.runtime.toml import settings_in

VERSION = 1
PRESETS = ("woocommerce", "magento", "prestashop", "shopware")


class LogSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The [log] table."""

    format: str | None = None
    timezone: str | None = None  # of times that name no offset
    hosts: tuple[str, ...] = ()  # the shop's own, in a log that several sites share
    prefixes: tuple[str, ...] = ()  # languages or a folder, taken off each path before routes are tried
    ignore: tuple[str, ...] = ()  # addresses and networks, such as the shop's own office
    shared_addresses: bool = False  # visitors really do come from a few addresses

    def __post_init__(self) -> None:
        if self.timezone is not None and self.timezone not in available_timezones():
            raise FootfallError(f'timezone must be a name such as "Europe/Berlin", not {self.timezone!r}')
        for place, network in enumerate(self.ignore, 1):
            try:
                ipaddress.ip_network(network, strict=False)
            except ValueError:
                raise FootfallError(f"entry {place} of ignore is neither an address nor a network") from None


class Shop(msgspec.Struct, frozen=True):
    routes: tuple[Route, ...] = ()
    log: LogSettings = LogSettings()
    crawl: dict[str, Any] = {}  # the crawler checks this table itself

    def to_toml(self) -> str:
        settings = {key: value for key, value in msgspec.structs.asdict(self.log).items() if value}
        tables = [_table("[log]", settings)] if settings else []
        for route in self.routes:
            keys = ("event", "method", "url", "regex", "only", "skip_lists")
            tables.append(_table("[[route]]", {key: value for key in keys if (value := getattr(route, key))}))
        return "\n".join([f"version = {VERSION}\n", *tables])


class _File(msgspec.Struct, forbid_unknown_fields=True):
    preset: str | None = None
    log: LogSettings = LogSettings()
    route: list[dict[str, Any]] = []
    crawl: dict[str, Any] = {}


def read_shop(shop: Shop | PathLike, *, needs_routes: bool = True) -> Shop:
    """From a shop.toml, or the name of a preset."""
    if isinstance(shop, Shop):
        return shop
    path = Path(shop)
    if str(shop).lower() in PRESETS and not path.is_file():
        if str(shop).lower() == "magento":
            raise FootfallError(
                "Magento spells products and top-level categories alike, so its preset needs to be told which are "
                "which. `footfall inspect LOG -o shop.toml` finds that out and writes the routes."
            )
        return preset(str(shop))
    if not path.exists():
        raise FootfallError(f"{path} does not exist. `footfall inspect LOG -o {path}` drafts it.")
    with settings_in(path, VERSION) as settings:
        try:
            file = msgspec.convert(settings, _File)
        except msgspec.ValidationError as error:
            raise FootfallError(f"{str(error).replace('`$.', '`').rstrip('.')}.") from None
        routes = [_route(place, table) for place, table in enumerate(file.route, 1)]
        routes += preset(file.preset).routes if file.preset else ()
        if needs_routes and not routes:
            raise FootfallError("It has no [[route]] and no preset. `footfall inspect LOG` drafts routes.")
        return Shop(tuple(routes), file.log, file.crawl)


def preset(name: str) -> Shop:
    if name.lower() not in PRESETS:
        raise FootfallError(f"preset must be one of {', '.join(PRESETS)}, not {name!r}.")
    return read_shop(Path(__file__).with_name("presets") / f"{name.lower()}.toml")


def _route(place: int, table: dict[str, Any]) -> Route:
    try:
        if unknown := table.keys() - Route.__dataclass_fields__.keys():
            raise FootfallError(f"`{min(unknown)}` is not one of {', '.join(Route.__dataclass_fields__)}")
        return msgspec.convert(table | {"event": str(table.get("event", "")).strip().lower()}, Route)
    except (FootfallError, msgspec.ValidationError) as error:
        raise FootfallError(f"route {place}: {error}") from None


def _table(header: str, values: dict[str, Any]) -> str:
    # JSON spells strings, booleans and lists as TOML does.
    return "".join([f"{header}\n", *(f"{k} = {json.dumps(v, ensure_ascii=False)}\n" for k, v in values.items())])
