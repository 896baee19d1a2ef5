"""From variants to products: in stock if any variant is, at the lowest price of those, with all attributes and ids."""

import os
import re

import polars as pl

from footfall.data.catalog import CATALOG_SCHEMA, Catalog
from footfall.data.products.variants import Variants, plain_titles
from footfall.errors import FootfallError

_MOST_ATTRIBUTES = 1000
_FIRST_KNOWN = ("title", "url", "image", "brand")
_LISTED = ("category", "variant_ids")
_BEFORE_LAST_PART = re.compile(r"(.+\S)(?: [-–|/] |, | \()")


def fold(parts: list[Variants]) -> Catalog:
    rows = pl.concat([part.rows for part in parts], how="diagonal").drop_nulls("item_id")
    rows = rows.with_columns(plain_titles(rows["title"]))
    values: dict[str, list[pl.DataFrame]] = {}
    for part in parts:
        for name, frames in part.values.items():
            values.setdefault(name, []).extend(frames)
    if len(values) > _MOST_ATTRIBUTES:
        raise FootfallError(f"The catalogue has {len(values):,} attributes. The most that it may have is 1,000.")

    products = rows if rows["item_id"].n_unique() == rows.height else _merged(rows)
    if products.height < rows.height:
        values.setdefault("variant_ids", []).append(_other_pages(rows))
    products = products.drop("is_parent", strict=False).with_columns(_one_spelling(products["brand"]))
    for name, frames in values.items():
        pairs = pl.concat(frames)
        if name == "variant_ids":
            pairs = pairs.filter(~pl.col("value").is_in(products["item_id"].implode()))
            pairs = pairs.unique("value", keep="first", maintain_order=True)
        else:
            pairs = pairs.with_columns(_one_spelling(pairs["value"]))
        if pairs.is_empty():
            continue
        lists = pairs.group_by("item_id").agg(pl.col("value").unique(maintain_order=True))
        column = products.select("item_id").join(lists, on="item_id", how="left", maintain_order="left")["value"]
        if name in CATALOG_SCHEMA and name not in _LISTED:  # such as an option named "Brand"
            column = products[name].fill_null(column.list.first()) if name == "brand" else products[name]
        products = products.with_columns(column.alias(name))
    return Catalog.from_frame(products)


def _one_spelling(labels: pl.Series) -> pl.Series:
    """Labels that differ only in letter case are one label, spelled as most rows spell it."""
    label = pl.col("label")
    counts = labels.alias("label").drop_nulls().value_counts().sort("count", label, descending=True)
    spellings = counts.with_columns(usual=label.first().over(label.str.normalize("NFKC").str.to_lowercase()))
    unusual = spellings.filter(label != pl.col("usual"))
    return labels.replace(unusual["label"], unusual["usual"]) if unusual.height else labels


def _merged(rows: pl.DataFrame) -> pl.DataFrame:
    title, in_stock = pl.col("title"), pl.col("in_stock")
    is_parent = pl.col("is_parent").fill_null(False) if "is_parent" in rows.columns else pl.lit(False)
    products = rows.group_by("item_id", maintain_order=True).agg(
        pl.col(_FIRST_KNOWN).first(ignore_nulls=True),
        pl.when(in_stock.ne_missing(False)).then("price").min().fill_null(pl.col("price").min()),
        in_stock.max(),
        lowest=title.min(),
        highest=title.max(),
    )
    own_titles = rows.filter(is_parent).unique("item_id", keep="first").select("item_id", own="title")
    products = products.join(own_titles, on="item_id", how="left", maintain_order="left")
    differ = (products["own"].is_null() & (products["lowest"] != products["highest"])).arg_true()
    shared = [_shared_title(*titles) for titles in products[differ].select("lowest", "highest").iter_rows()]
    titles = products["own"].scatter(differ, pl.Series(shared, dtype=pl.String)).fill_null(products["title"])
    return products.with_columns(title=titles).drop("lowest", "highest", "own")


def _shared_title(one: str, other: str) -> str | None:
    """From `Tee - Blue` and `Tee - Red`, `Tee`."""
    match = _BEFORE_LAST_PART.match(os.path.commonprefix([one, other]))  # noqa: RUF071
    return match[1] if match else None


def _other_pages(rows: pl.DataFrame) -> pl.DataFrame:
    """Where variants have pages of their own, a log names the product by the slugs of all of them."""
    slugs = pl.col("url").str.extract(r"([^/?#]+)/*(?:[?#].*)?$")
    pairs = rows.select("item_id", value=slugs).drop_nulls().unique(maintain_order=True)
    return pairs.filter(~pl.col("item_id").is_first_distinct())
