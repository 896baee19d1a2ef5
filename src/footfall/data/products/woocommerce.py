"""WooCommerce's product CSV. A product's id is its ID, which cart URLs carry; its SKU and slug are other names."""

import re
from collections.abc import Iterator

import polars as pl

from footfall.data.events import slug
from footfall.data.products.variants import Cells, Variants, parent_ids, plain_titles
from footfall.data.tables.table import Table, header_key
from footfall.errors import FootfallError

HEADERS = (
    *("id", "sku", "parent", "name", "published", "visibilityincatalog", "instock", "images", "categories", "tags"),
    *("brands", "regularprice", "saleprice", "datesalepricestarts", "datesalepriceends"),
)
# WordPress spells out the letters that have no accent to drop. German and Danish sites do so with a few more.
_LETTERS = dict(zip("ßæøœłđðþ", ("ss", "ae", "o", "oe", "l", "d", "d", "th"), strict=True))
_SPELLINGS = (_LETTERS, _LETTERS | {"ä": "ae", "ö": "oe", "ü": "ue"}, _LETTERS | {"ø": "oe", "å": "aa"})
_TYPES = r"^(?:simple|variable|variation|grouped|external)(?:, ?(?:downloadable|virtual))*$"


def is_woocommerce(table: Table) -> bool:
    """WooCommerce translates its headers, but not the product types in its second column."""
    own = ("visibilityincatalog", "isfeatured", "attribute1values", "parent", "published")
    if table.find("id", "sku") and table.find("regularprice", "type") and table.find(*own):
        return bool(table.find("regularprice")) or _holds_types(table, table.find("type"))
    if table.find("id") == table.headers[0] and len(table.headers) > 20 and _holds_types(table, table.headers[1]):
        raise FootfallError(
            f"{table.name} is a WooCommerce export with translated headers. In WordPress, set the language of your "
            "profile to English and export the products again."
        )
    return False


def _holds_types(table: Table, header: str | None) -> bool:
    types = table.preview[header or ""].drop_nulls()
    return types.dtype == pl.String and 2 * types.str.contains(_TYPES).sum() > len(types)


def read_woocommerce(table: Table) -> Variants:
    headers = {key: table.find(key) for key in HEADERS}
    attributes = [
        (header, table.find(f"attribute{match[1]}values"))
        for header in table.headers
        if (match := re.fullmatch(r"attribute(\d+)name", header_key(header)))
    ]
    cells = Cells(table, [*headers.values(), *(header for pair in attributes for header in pair)])
    text = {key: cells.text(header) for key, header in headers.items()}
    numbers, skus, parents = (cells.product_ids(headers[key], headers["name"]) for key in ("id", "sku", "parent"))

    # A variation names its parent by SKU, or as `id:12`.
    ids = numbers.fill_null(skus)
    item_ids = parent_ids(parents, ids, skus).str.strip_prefix("id:").fill_null(ids)
    titles = plain_titles(text["name"])
    published = text["published"].str.contains(r"(?i)^'?(?:1(?:\.0+)?|true|yes)$").fill_null(True)
    hidden = ~published | cells.withdrawn(headers["visibilityincatalog"])
    prices = cells.current_prices(
        headers["regularprice"], headers["saleprice"], text["datesalepricestarts"], text["datesalepriceends"]
    )
    rows = pl.DataFrame(
        {
            "item_id": item_ids,
            "title": titles,
            "url": ("/?post_type=product&p=" + numbers).set(parents.is_not_null(), None),  # redirects to the permalink
            "image": _values(text["images"]).list.first(),
            "brand": _values(text["brands"]).list.first(),
            "price": prices.set(~published & parents.is_not_null(), None),  # a disabled variation is not on offer
            "in_stock": cells.flags(headers["instock"]) & ~hidden,
            "is_parent": parents.is_null(),
        }
    )
    parent_hidden = item_ids.is_in(item_ids.filter(hidden & parents.is_null()).implode())
    variants = Variants("WooCommerce export", rows.with_columns(pl.col("in_stock") & ~parent_hidden))
    for names in (ids, skus, *_wordpress_slugs(titles.set(parents.is_not_null(), None), numbers)):
        variants.add("variant_ids", names)
    variants.add("category", _values(text["categories"].replace("Uncategorized", None)))
    variants.add("tags", _values(text["tags"]))
    for name, values in attributes:
        variants.add_named(cells.text(name), _values(cells.text(values)))
    return variants


def _values(texts: pl.Series) -> pl.Series:
    r"""Commas separate values, and `\,` is a comma within one."""
    values = texts.str.extract_all(r"(?:\\,|[^,])+")
    return values.list.eval(pl.element().str.replace_all(r"\,", ",", literal=True).str.strip_chars())


def _wordpress_slugs(titles: pl.Series, numbers: pl.Series) -> Iterator[pl.Series]:
    """WordPress drops punctuation, so "B&W Tee" becomes "bw-tee", and the second of that name "bw-tee-2"."""
    plain = titles.str.to_lowercase().str.replace_all(r"[^\w\s./–—-]", "")
    for letters in _SPELLINGS if plain.str.contains("[äöüøå]").any() else _SPELLINGS[:1]:
        slugs = pl.Series([text and slug(text) for text in plain.str.replace_many(letters)], dtype=pl.String)
        nth = pl.col("number").cast(pl.Int64, strict=False).rank("ordinal").over("slug")
        numbered = pl.when(nth > 1).then(pl.format("{}-{}", "slug", nth)).otherwise("slug")
        yield pl.DataFrame({"slug": slugs, "number": numbers}).select(numbered).to_series()
