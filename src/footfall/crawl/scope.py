"""Which URLs the crawler may ask for: those of the given site that only show something."""

import re
from functools import lru_cache
from urllib.parse import SplitResult, parse_qsl, unquote, urlencode, urljoin, urlsplit

import polars as pl

from footfall.errors import FootfallError
from footfall.logs.routes import NO_ROUTE, match_routes
from footfall.logs.shop import Shop
from footfall.logs.urls import split_urls

_LONGEST_URL = 2000
_URLS_REMEMBERED = 1 << 16
_ACTIONS = (
    "(?:my|shopping)?(?:cart|basket)|bag|checkout|order|buy(?:now)?|add|remove(?:item)?|delete|addto[a-z]+|"
    "(?:cart|basket|wishlist)(?:add|remove|update)|warenkorb|kasse|panier|carrito|carrello|carrinho|koszyk|kosik|"
    "winkelwagen|"
    "wishlist|compare|productcompare|log(?:in|out|off)|sign(?:in|out|up)|(?:my)?account|admin|wpadmin|wplogin"
)
_ACTION = re.compile(rf"(?:{_ACTIONS})(?:\d*|php|aspx?|html?|js|json)")
# /product/basket is a basket for sale
_NAMES_FOLLOW = ("product", "products", "category", "categories", "product-category", "collections", "produkt")
_FILES = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg|ico|css|js|pdf|zip|mp[34]|webm|woff2?|atom|rss|json)$", re.I)
# Parameters that choose a page. All others filter, sort, track or act, and would multiply a menu's links.
_PAGE_PARAMETER = re.compile(
    r"(?:id_?)?(?:products?|item|article|cat|category)(?:_?id|_cat)?|id|[pc]id|c?path|route|controller|sku|"
    r"p|pg|seite|start|offset|page(?:d|_?(?:no|num|number|index))?",
    re.IGNORECASE,
)


class Scope:
    def __init__(self, start: str, shop: Shop = Shop()) -> None:  # noqa: B008
        self.start = absolute(start if "://" in start else f"https://{start}", "") or ""
        if not self.start:
            raise FootfallError("--crawl takes the shop's address without a password, like https://shop.example/.")
        self._site = _site(self.start)
        self._acting = [route for route in shop.routes if route.event in ("cart", "purchase")]
        self._prefixes = shop.log.prefixes
        self._is_routed = lru_cache(_URLS_REMEMBERED)(self._takes_route)  # every page repeats the menu's links

    def is_on_site(self, url: str) -> bool:
        return _site(url) == self._site

    def acts(self, url: str) -> bool:
        """Whether a request could change a cart, a list or a login."""
        parts = urlsplit(url)
        path, query = unquote(parts.path), parse_qsl(parts.query, keep_blank_values=True)
        segments = path.strip("/").split("/")
        words = [word for before, word in zip(["", *segments], segments, strict=False) if before not in _NAMES_FOLLOW]
        words += [word for name, value in query for word in (name, *value.split("/"))]
        return any(_ACTION.fullmatch(re.sub(r"[\W_]", "", word.lower())) for word in words) or self._is_routed(url)

    def _takes_route(self, url: str) -> bool:
        if not self._acting:
            return False
        request = split_urls(pl.Series([url])).with_columns(method=pl.lit("GET"))
        return bool(match_routes(request, self._acting, self._prefixes)["route"].item() != NO_ROUTE)

    def is_page(self, url: str) -> bool:
        return self.is_on_site(url) and not self.acts(url) and not _FILES.search(urlsplit(url).path)


def absolute(link: str, base: str) -> str | None:
    """The link as a web address without its fragment, or None if it is none."""
    try:
        parts = urlsplit(urljoin(base, link.strip()))
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and "@" not in parts.netloc
    except ValueError:
        return None
    if not usable or len(link) > _LONGEST_URL:
        return None
    return SplitResult(parts.scheme, parts.netloc.lower(), parts.path or "/", parts.query, "").geturl()


def without_filters(url: str) -> str:
    parts = urlsplit(url)
    kept = [(name, value) for name, value in parse_qsl(parts.query) if _PAGE_PARAMETER.fullmatch(name)]
    return parts._replace(query=urlencode(kept, safe="/")).geturl()


def page_key(url: str) -> str:
    """The same for a page by http or https, with or without `www.` or a closing slash."""
    parts = urlsplit(without_filters(url))
    return unquote(parts.path.rstrip("/") + (f"?{parts.query}" if parts.query else ""))


def _site(url: str) -> tuple[str, int | None]:
    parts = urlsplit(url)
    usual_port = {"http": 80, "https": 443}[parts.scheme]
    return (parts.hostname or "").removeprefix("www."), None if parts.port == usual_port else parts.port
