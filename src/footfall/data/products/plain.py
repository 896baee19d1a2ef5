"""Plain product tables and Google Merchant feeds, which differ only in their headers."""

import re
from dataclasses import replace

import polars as pl

from footfall.data.catalog import CATALOG_SCHEMA
from footfall.data.events import LEVEL_SEPARATOR
from footfall.data.products.variants import Cells, Variants, attribute_name, parent_ids
from footfall.data.table_writing import VALUE_SEPARATOR
from footfall.data.tables.table import Table, header_key, id_headers
from footfall.errors import FootfallError

# For each role, the keys of the usual headers, the likeliest first.
HEADERS = {
    role: tuple(keys.split())
    for role, keys in {
        "id": f"itemid productid id itemsid offerid sku productsku itemsku {id_headers('item product article sku')} "
        "stockcode artikelnummer artikelnr item article handle slug urlkey product productname itemname",
        "group": "itemgroupid parentid parentsku",
        "title": "title name productname producttitle itemname bezeichnung artikelname titel product item article",
        "url": "url link producturl productlink permalink",
        "image": "image imagelink imageurl images imagesrc thumbnail picture photo",
        "category": "category categories categorypath producttype itemcategory productcategory categoryname category1 "
        "kategorie googleproductcategory",
        "brand": "brand itembrand brandname brands manufacturer vendor marke hersteller",
        "price": "price regularprice unitprice retailprice listprice itemprice productprice preis",
        "sale": "saleprice specialprice",
        "sale_dates": "salepriceeffectivedate",
        "in_stock": "instock availability available isinstock stockstatus stock quantity qty inventory stockquantity "
        "stocklevel stockcount inventoryquantity bestand lagerbestand",
        "status": "status active isactive enabled published visible",
        "variant_ids": "variantids",
        "details": "productdetail",
    }.items()
}
DETAIL = "product_detail:"  # starts the header of an attribute that a feed names freely, perhaps "Product ID"
_NAMES = ("product", "productname", "itemname")  # ids only where a table has no other
_LOWER_LEVELS = ("subcategory", *(f"{stem}{level}" for level in range(2, 6) for stem in ("category", "itemcategory")))

# Columns that name, count, date or advertise one product. They say nothing about which products are alike.
_NO_ATTRIBUTE = re.compile(
    r"(^|_)(descriptions?|gtin\d*|ean\d*|upc|isbn|mpn|barcode|images?|links?|urls?|prices?|cost|date|shipping|tax|qty"
    r"|quantity|inventory|stock|availability|currency|seo|html|unnamed|pricing|handling|destination|timestamp)(_|$)"
    r"|^(desc|body|summary|notes?|remarks?|comments?|product_highlight|identifier_exists|promotion_id|ads_redirect|guid|pubdate"
    r"|installment|subscription_cost|(created|updated|modified|published)(_at|_on)?|meta_(title|keywords)|short_title)$"
)
_PRICE_WITH_UNIT = re.compile(
    r"(?i)(?:selling|sales)?[\W_]*price[\W_]*(?:in )?(?:[a-z]{3}|\(.*\)|(?:in|ex)cl?\b.*)?\W*"
)
_LISTS = re.compile("ingredient|allergen|tags|keywords|categories")  # which people type with commas
_SLASHED = ("color", "material")  # Google Merchant writes "red/green"


def read_plain(table: Table) -> Variants:
    # In a catalogue that footfall wrote, a further column is an attribute, even one named `quantity` or `status`.
    is_own = table.headers[: len(CATALOG_SCHEMA)] == CATALOG_SCHEMA.names()
    standard = replace(table, headers=CATALOG_SCHEMA.names()) if is_own else table
    headers = {role: _find(standard, role) for role in HEADERS}
    if headers["id"] is None:
        raise FootfallError(f"{table.name} has no column of product ids. {table.listing()} Head the ids `item_id`.")
    id_keys = set(HEADERS["id"]) - set(_NAMES)
    other_ids = [h for h in standard.headers if header_key(h) in id_keys and h not in headers.values()]
    levels = [header for key in _LOWER_LEVELS if headers["category"] and (header := standard.find(key))]
    others = [header for header in table.headers if header not in (*headers.values(), *other_ids, *levels)]
    attributes = [header for header in others if _may_be_attribute(header, table, is_own)]
    cells = Cells(table, [*headers.values(), *other_ids, *levels, *attributes])
    is_merchant = bool(
        standard.find("imagelink", "itemgroupid") or (standard.find("link") and standard.find("availability"))
    )

    ids = cells.product_ids(headers["id"], headers["title"])
    variants = Variants("Google Merchant feed" if is_merchant else "table", _single_values(cells, headers, ids))
    if header_key(headers["id"]) in _NAMES:
        variants.notes.append(f"The ids are taken from {headers['id']!r}. To take another column, head it `item_id`.")
    if headers["group"]:
        variants.add("variant_ids", ids)
    for header in other_ids:
        variants.add("variant_ids", cells.ids(header))
    if headers["variant_ids"]:
        variants.add("variant_ids", cells.text(headers["variant_ids"]).str.split(VALUE_SEPARATOR))
    if headers["category"]:
        variants.add("category", _categories(cells, headers["category"], levels, is_merchant))
    if headers["details"]:
        _add_details(variants, cells.text(headers["details"]))
    for header in others:
        name = attribute_name(header.removeprefix(DETAIL))
        if header in attributes:
            texts = cells.text(header)
            if is_merchant and name in _SLASHED:
                texts = texts.str.replace_all("/", VALUE_SEPARATOR, literal=True)
            variants.add_attribute(name, _split(texts, name, table.preview[header].dtype), header)
        elif not name.startswith("unnamed"):
            variants.ignored.append(header)
    return variants


def _single_values(cells: Cells, headers: dict[str, str | None], ids: pl.Series) -> pl.DataFrame:
    groups = cells.ids(headers["group"])
    groups = groups.set(groups == "0", None)  # shop databases write 0 for "no parent"
    if header_key(headers["group"] or "") == "parentsku" and (skus := cells.table.find("sku")):
        groups = parent_ids(groups, ids, cells.ids(skus))
    starts, ends = (cells.text(headers["sale_dates"]).str.extract(side) for side in ("^([^/]+)", "/([^/]+)$"))
    return pl.DataFrame(
        {
            "item_id": groups.fill_null(ids),
            "title": cells.text(headers["title"]),
            "url": cells.text(headers["url"]),
            "image": cells.text(headers["image"]).str.replace(r"\s*(?:\||,\s*https?:).*", ""),
            "brand": cells.text(headers["brand"]),
            "price": cells.current_prices(headers["price"], headers["sale"], starts, ends),
            "in_stock": cells.flags(headers["in_stock"]) & ~cells.withdrawn(headers["status"]),
            "is_parent": groups.is_null(),
        }
    )


def _find(table: Table, role: str) -> str | None:
    with_unit = (header for header in table.headers if role == "price" and _PRICE_WITH_UNIT.fullmatch(header))
    return table.find(*HEADERS[role]) or next(with_unit, None)


def _may_be_attribute(header: str, table: Table, is_own: bool) -> bool:
    name, dtype = attribute_name(header), table.preview[header].dtype
    inner = dtype.inner if isinstance(dtype, pl.List) else dtype
    usable = not (inner.is_nested() or inner.is_temporal() or inner in (pl.Binary, pl.Object))
    is_named = (is_own and not name.startswith("unnamed")) or header.startswith(DETAIL)
    return usable and (is_named or not (name in CATALOG_SCHEMA or _NO_ATTRIBUTE.search(name)))


def _split(texts: pl.Series, name: str, dtype: pl.DataType) -> pl.Series:
    if _LISTS.search(name) and dtype != pl.List and not texts.str.contains(VALUE_SEPARATOR, literal=True).any():
        return listed_values(texts)
    return texts.str.split(VALUE_SEPARATOR)


def listed_values(texts: pl.Series) -> pl.Series:
    """Split at commas, but not within brackets or numbers: "cocoa (1,5%), oil (palm, rape)" has two values."""
    return texts.str.extract_all(r"(?:\([^()]*\)|\[[^\[\]]*\]|\d,\d|[^,;\n])+")


def _categories(cells: Cells, header: str, levels: list[str], is_merchant: bool) -> pl.Series:
    paths = cells.text(header)
    if levels:
        parts = [pl.lit(cells.text(level)) for level in (header, *levels)]
        paths = pl.select(pl.concat_str(parts, separator=LEVEL_SEPARATOR, ignore_nulls=True)).to_series()
    if is_merchant and header_key(header) == "producttype":
        # A comma separates paths, unless it is part of a name, as in "Home > Food, Drink".
        several = paths.str.contains(r"^[^,]*>[^,]*(?:,[^,]*>[^,]*)+$")
        paths = paths.str.replace_all(",", VALUE_SEPARATOR, literal=True).zip_with(several, paths)
    return _split(paths, attribute_name(header), cells.table.preview[header].dtype)


def _add_details(variants: Variants, details: pl.Series) -> None:
    """A text feed's product_detail is `section:name:value`, with commas between several."""
    parts = details.str.extract_all(r"[^:,]*:[^:,]+:[^,]+")
    for place in range(parts.list.len().fill_null(0).to_numpy().max(initial=0)):
        detail = parts.list.get(place, null_on_oob=True).str.splitn(":", 3).struct.unnest()
        variants.add_named(detail[:, 1].str.strip_chars(' "'), detail[:, 2].str.strip_chars(' "'))
