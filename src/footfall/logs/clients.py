"""Who sent a request, behind any proxies."""

import ipaddress
from collections.abc import Sequence
from functools import cache

import numpy as np
import polars as pl

from footfall.logs.fields import Column, Fields
from footfall.runtime.arrays import Array

_IPV6 = r"[0-9a-f:]*::[0-9a-f:]*|(?:[0-9a-f]{1,4}:){7}[0-9a-f]{1,4}"
_HOP = rf"^(?:\d{{1,3}}(?:\.\d{{1,3}}){{3}}|{_IPV6}|\[(?:{_IPV6})\])(?::\d+)?$"
PRIVATE = r"^(?:10\.|127\.|192\.168\.|169\.254\.|172\.(?:1[6-9]|2\d|3[01])\.|::1$|f[cd]..:|fe80:|localhost$|unix:|$)"


def read_clients(fields: Fields) -> Column:
    """Each request's address or host name, spelled one way, and taken from behind any proxies."""
    if "client_and_port" in fields:
        codes, texts = fields.column("client_and_port")
        clients = Column(codes, texts.str.replace(r":\d+$", ""))
    else:
        clients = fields.column("client")
    if "forwarded" in fields:
        # Only addresses count in this field: some formats have other things in its usual place.
        codes, texts = fields.column("forwarded")
        hops = texts.str.to_lowercase().str.replace_all("%20|%2c|::ffff:|for=", " ").str.extract_all(r'[^\s,;+"]+')
        clients = Column(codes, hops.list.filter(pl.element().str.contains(_HOP)).list.join(",")).joined(",", clients)
    texts = clients.texts.str.to_lowercase()
    if not texts.str.contains(",", literal=True).any():
        return Column(clients.codes, texts.to_frame().select(_bare(pl.first())).to_series())
    # Proxies append to the list, so the visitor is the first public address on it.
    hops = texts.str.split(",").list.eval(_bare(pl.element())).list.filter(pl.element() != "")
    public = hops.list.filter(~pl.element().str.contains(PRIVATE)).list.first()
    return Column(clients.codes, public.fill_null(hops.list.first()).fill_null(""))


def _bare(address: pl.Expr) -> pl.Expr:
    return address.str.replace_all(r"^\s*\[?(?:::ffff:)?|\].*$|\s+$", "").str.replace(r"^([\d.]+):\d+$", "${1}")


def within(clients: Column, networks: Sequence[str]) -> Array:
    parsed = [ipaddress.ip_network(network, strict=False) for network in networks]

    @cache
    def inside(text: str) -> bool:
        try:
            address = ipaddress.ip_address(text)
        except ValueError:
            return False
        return any(address in network for network in parsed)

    found: Array = np.array([inside(text) for text in clients.texts], np.bool_)[clients.codes]
    return found
