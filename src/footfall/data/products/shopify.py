"""Shopify's product CSV, under its older and its newer headers. A product's rows share a handle, which is its id."""

import re

import polars as pl

from footfall.data.products.variants import Cells, Variants, attribute_name
from footfall.data.tables.table import Table

HEADERS = {
    "handle": ("handle", "urlhandle"),
    "title": ("title",),
    "brand": ("vendor",),
    "type": ("type",),
    "taxonomy": ("productcategory", "standardizedproducttype"),
    "tags": ("tags",),
    "published": ("published", "publishedononlinestore"),
    "status": ("status",),
    "sku": ("variantsku", "sku"),
    "product_id": ("id",),  # this and the next are added by export apps
    "variant_id": ("variantid",),
    "price": ("variantprice", "price"),
    "tracker": ("variantinventorytracker", "inventorytracker"),
    "quantity": ("variantinventoryqty", "inventoryquantity"),
    "oversell": ("variantinventorypolicy", "continuesellingwhenoutofstock"),
    "image": ("imagesrc", "productimageurl"),
    **{f"option{n}{part}": (f"option{n}{part}",) for n in (1, 2, 3) for part in ("name", "value")},
}
_METAFIELD = re.compile(r"\s*\(product\.metafields\.(?!mm-google|shopify--|reviews\.)[^)]*\)$")


def is_shopify(table: Table) -> bool:
    return bool(
        table.find("urlhandle") or (table.find("handle") and table.find("variantprice", "variantsku", "bodyhtml"))
    )


def read_shopify(table: Table) -> Variants:
    headers = {role: table.find(*keys) for role, keys in HEADERS.items()}
    metafields = [header for header in table.headers if _METAFIELD.search(header)]
    cells = Cells(table, [*headers.values(), *metafields])
    texts = pl.DataFrame({role: cells.text(header) for role, header in headers.items()})
    rows = texts.with_columns(
        handle=cells.product_ids(headers["handle"], headers["title"]),
        price=cells.prices(headers["price"]),
        stocked=cells.flags(headers["quantity"]),
        hidden=cells.withdrawn(headers["status"], headers["published"]),
    ).select(
        "title",
        "image",
        "brand",
        "price",
        item_id="handle",
        url=pl.lit("/products/") + pl.col("handle"),
        in_stock=_can_be_ordered(tracker_known=headers["tracker"] is not None),
    )
    variants = Variants("Shopify export", rows)
    if headers["tracker"] and not headers["quantity"]:
        variants.notes.append("It has no quantities, as with several locations, so sold-out products look in stock.")
    for role in ("sku", "product_id", "variant_id"):
        variants.add("variant_ids", cells.ids(headers[role]))
    variants.add("category", texts["type"])
    variants.add("category", texts["taxonomy"].replace("Uncategorized", None))
    variants.add("tags", texts["tags"].str.split(","))
    for number in (1, 2, 3):
        # Only a product's first row names its options. One without options has the option "Title".
        names = texts.select(pl.col(f"option{number}name").forward_fill().over("handle")).to_series()
        variants.add_named(names.replace("Title", None), texts[f"option{number}value"])
    for header in metafields:
        name = _METAFIELD.sub("", header)
        variants.add_attribute(attribute_name(name), cells.text(header).str.extract_all(r"[^;\n]+"), name)
    return variants


def _can_be_ordered(tracker_known: bool) -> pl.Expr:
    oversells = pl.col("oversell").str.to_lowercase().is_in(["continue", "true"]).fill_null(False)
    endless = oversells | (pl.col("tracker").is_null() & tracker_known)
    is_variant = pl.col("price").is_not_null()  # the other rows add an image
    return pl.when(pl.col("hidden").any().over("handle")).then(False).when(is_variant).then(endless | pl.col("stocked"))
