"""What one page tells: the product that it is about, if any, and its links."""

import re
from contextlib import suppress
from typing import NamedTuple, TypeAlias

import polars as pl
from selectolax.lexbor import LexborHTMLParser

from footfall.crawl.fetching import Reply
from footfall.crawl.schema_org import Thing, is_a, parts, texts, things_on
from footfall.crawl.scope import absolute, page_key
from footfall.crawl.selectors import split_selector
from footfall.data.events import LEVEL_SEPARATOR
from footfall.data.products.plain import listed_values
from footfall.data.products.stock_words import stock_flag
from footfall.data.products.variants import attribute_name
from footfall.data.tables.cells import NOTHING
from footfall.data.tables.prices import read_prices
from footfall.data.tables.table import CellError

Fields: TypeAlias = dict[str, list[str]]  # for each column of the catalogue, its values

SINGLE_VALUED = ("item_id", "title", "url", "image", "brand", "price", "in_stock")
_PROPERTIES = ("color", "size", "material", "pattern")
_ROOT_CRUMBS = {"home", "shop", "store", "products", "all products", "catalog", "catalogue", "start", "startseite"}
_CART_BUTTON = re.compile(r"add[\W_]*to[\W_]*(?:cart|basket|bag)|buy[\W_]*now|in den warenkorb", re.IGNORECASE)


class Page(NamedTuple):
    product: Fields | None
    links: list[str]


def read_page(reply: Reply, selectors: dict[str, str]) -> Page:
    page = LexborHTMLParser(reply.body.decode(reply.charset, "replace") if reply.charset else reply.body, encoding=True)
    base = next(filter(None, (absolute(link, reply.url) for link in _selected(page, "base@href"))), reply.url)
    return Page(_product(page, reply.url, base, selectors), _links(page, base))


def _links(page: LexborHTMLParser, base: str) -> list[str]:
    if page.css_first('meta[name="robots" i][content*="nofollow" i]'):
        return []
    anchors = page.css('a[href]:not([rel~="nofollow"]), link[rel="next"]')
    links = (
        absolute(anchor.attributes.get("href") or "", base)
        for anchor in anchors
        if not _is_cart_button(anchor.text(), anchor.attributes.get("class") or "")
    )
    return list(dict.fromkeys(filter(None, links)))


def _is_cart_button(text: str, classes: str) -> bool:
    """A whole product card may be one link that ends in such words, so the text must be little more than them."""
    return bool(_CART_BUTTON.search(classes) or _CART_BUTTON.match(text.strip()))


def _product(page: LexborHTMLParser, url: str, base: str, selectors: dict[str, str]) -> Fields | None:
    canonical = [absolute(link, base) for link in _selected(page, 'link[rel="canonical"]@href')]
    url = next((link for link in canonical if link and page_key(link)), url)
    things = things_on(page)
    chosen = {name: _selected(page, selector) for name, selector in selectors.items()}
    product = _main_product(things, url)
    if product is None and len(chosen.get("item_id", chosen.get("price", []))) != 1:
        return None

    fields = _described(product) if product else {"title": _selected(page, "h1")}
    fields["category"] = _breadcrumbs(things, url, fields["title"]) or fields.get("category", [])
    fields |= {name: _tidied(name, values, fields["title"]) for name, values in chosen.items() if values}
    prices = [price for text in fields.get("price", []) if (price := _price(text, exact=not chosen.get("price")))]
    flags = {stock_flag(text) for text in fields.get("in_stock", [])} - {None}
    fields["price"] = [str(min(prices))] if prices else []
    fields["in_stock"] = [str(True in flags)] if flags else []
    fields["url"] = [url]
    fields["image"] = [link for text in fields.get("image", []) if (link := absolute(text, base))]
    fields["item_id"] = [text for text in fields.get("item_id", []) if text not in (*NOTHING, "0", "-")]
    return {name: values for name, values in fields.items() if values}


def _main_product(things: list[Thing], url: str) -> Thing | None:
    """The page's own product, as against those that it lists or features."""
    products = [thing for thing in things if is_a(thing, "Product", "ProductGroup", "IndividualProduct")]
    own, unplaced = [], []
    for product in sorted(products, key=lambda thing: not is_a(thing, "ProductGroup")):
        links = [link for thing in (product, *parts(product, "offers")) for link in texts(thing, "url")]
        keys = {page_key(address) for link in links if (address := absolute(link, url))}
        if page_key(url) in keys:
            own.append(product)
        elif not keys:
            unplaced.append(product)
    names = {name for product in unplaced for name in texts(product, "name")[:1]}
    described = own + (unplaced if len(names) <= 1 else [])
    if not described:
        return None
    # A theme and a reviews plug-in may each describe the same product.
    same = [thing for thing in described if texts(thing, "name")[:1] == texts(described[0], "name")[:1]]
    return {name: value for thing in reversed(same) for name, value in thing.items()}


def _described(product: Thing) -> Fields:
    variants = [product, *parts(product, "hasVariant")]
    offers = [offer for variant in variants for offer in parts(variant, "offers")]
    offers += [part for offer in offers for part in parts(offer, "offers")]
    priced = [part for offer in offers for part in ([offer] if texts(offer, "price") else _specifications(offer))]
    groups = parts(product, "isVariantOf")
    group_ids = [it for thing in (product, *groups) for it in texts(thing, "productGroupID", "inProductGroupWithID")]
    fields = {
        "item_id": [*group_ids, *texts(product, "sku", "productID")],
        "title": [name for thing in (*groups, product) for name in texts(thing, "name")],
        "image": [link for variant in variants for link in texts(variant, "image")],
        "category": texts(product, "category"),
        "brand": texts(product, "brand", "manufacturer"),
        "price": [text for part in priced for text in texts(part, "price", "lowPrice")],
        "in_stock": [text for offer in offers for text in texts(offer, "availability")],
        "variant_ids": [text for thing in variants + offers for text in texts(thing, "sku", "productID")],
    }
    attributes: Fields = {}
    for variant in variants:
        for name in _PROPERTIES:
            attributes.setdefault(name, []).extend(texts(variant, name))
        for extra in parts(variant, "additionalProperty"):
            for name in texts(extra, "name")[:1]:
                attributes.setdefault(attribute_name(name), []).extend(texts(extra, "value"))
    return attributes | fields


def _specifications(offer: Thing) -> list[Thing]:
    """An offer and its prices, but for those of members, and of a unit such as 100 g."""
    prices = parts(offer, "priceSpecification")
    return [offer, *(part for part in prices if not part.keys() & {"referenceQuantity", "validForMemberTier"})]


def _breadcrumbs(things: list[Thing], url: str, titles: list[str]) -> list[str]:
    paths = []
    for trail in (thing for thing in things if is_a(thing, "BreadcrumbList")):
        names = []
        crumbs = parts(trail, "itemListElement")
        for crumb in sorted(crumbs, key=lambda crumb: "".join(texts(crumb, "position")).zfill(9)):
            links = [link for item in parts(crumb, "item") for link in texts(item, "@id", "url")]
            address = absolute(next(iter(links or texts(crumb, "item")), "//"), url) if crumb.get("item") else None
            if address is None or page_key(address) not in ("", page_key(url)):
                names += texts(crumb, "name", "item")[:1]
        paths.append(_category(names, titles))
    return list(filter(None, paths))


def _category(crumbs: list[str], titles: list[str]) -> str:
    """A trail without the shop's front page at its start and the product at its end."""
    while crumbs and crumbs[0].casefold() in _ROOT_CRUMBS:
        crumbs = crumbs[1:]
    return LEVEL_SEPARATOR.join(crumbs[:-1] if crumbs and crumbs[-1] in titles else crumbs)


def _selected(page: LexborHTMLParser, selector: str) -> list[str]:
    css, attribute = split_selector(selector)
    found = ((node.attributes.get(attribute) or "") if attribute else node.text() for node in page.css(css))
    return [text for raw in found if (text := " ".join(raw.split()))]


def _tidied(name: str, values: list[str], titles: list[str]) -> list[str]:
    """Several elements are several values. One is a list in prose, such as "Contains: milk, soy."."""
    if name == "category":
        return [_category(values, titles)]
    if name in ("title", "url", "image") or len(values) > 1:
        return values
    text = re.sub(r"^[^\W\d][\w -]{0,30}: ", "", values[0])
    return [text] if name in SINGLE_VALUED else listed_values(pl.Series([text.removesuffix(".")]))[0].to_list()


def _price(text: str, exact: bool) -> float | None:
    """schema.org asks for a decimal point, which settles 1.299; sites that ignore that get the reading of a table."""
    with suppress(CellError):
        price: float | None = read_prices(pl.Series([text]), typed=exact)[0]
        return price
    return None
