"""Stock and prices from a fresh feed, laid over those that a model was trained with."""

from copy import copy
from typing import Any, NamedTuple

import numpy as np

from footfall.data.vocabulary import Vocabulary
from footfall.errors import FootfallError
from footfall.runtime.arrays import Array


class Stock(NamedTuple):
    """A feed's rows as plain values, so that whoever receives them needs no Polars."""

    item_ids: list[str]  # variants' ids too, each with its product's values
    prices: Array  # float64, NaN if unknown
    available: Array  # float64: 1, 0, or NaN if unknown


def read_stock(feed: Any) -> Stock:
    """From anything that `read_catalog` takes."""
    import polars as pl

    from footfall.data.feeds import read_catalog

    products = read_catalog(feed).frame.select("item_id", "variant_ids", "price", "in_stock")
    variants = products.explode("variant_ids").with_columns(item_id="variant_ids").drop_nulls("item_id")
    rows = pl.concat(part.drop("variant_ids") for part in (products, variants))
    numbers = (rows[name].cast(float).to_numpy() for name in ("price", "in_stock"))
    return Stock(rows["item_id"].to_list(), *numbers)


def for_sale(vocabulary: Vocabulary, stock: Stock | None) -> tuple[Vocabulary, list[str]]:
    """The vocabulary with today's stock and prices, and notes for the shop."""
    if stock is not None:
        return _restocked(vocabulary, stock)
    # A catalogue with links is the shop's own list of its pages. What only the logs know has been taken off sale.
    if len(vocabulary.urls.data):
        return _with(vocabulary, in_stock=vocabulary.in_stock & vocabulary.listed), []
    return vocabulary, []


def _restocked(vocabulary: Vocabulary, stock: Stock) -> tuple[Vocabulary, list[str]]:
    """The feed says what is for sale: a product that it lacks is not. What it leaves empty stays as it was.

    Where several rows are variants of one product, any in stock will do, and the cheapest of those gives the price.
    """
    found = np.array([-1 if it is None else it for it in map(vocabulary.product, stock.item_ids)], np.int32)
    rows = np.flatnonzero(found >= 0)
    if not len(rows):
        raise FootfallError(
            f"None of the feed's {len(stock.item_ids):,} ids is in the model, whose ids look like "
            f"{vocabulary.item_ids[0]!r}. Give the feed of the shop that the model was trained for."
        )
    products = found[rows]
    offered = np.where(np.isnan(stock.available[rows]), vocabulary.in_stock[products], stock.available[rows] > 0)
    if not offered.any():
        raise FootfallError("The feed has none of the model's products in stock, so there would be nothing to show.")
    in_stock, prices = np.zeros(vocabulary.n_products, np.bool_), np.full(vocabulary.n_products, np.nan)
    in_stock[products[offered]] = True
    np.fmin.at(prices, products[offered], stock.prices[rows[offered]])

    fresh = _with(vocabulary, in_stock=in_stock, prices=np.where(np.isnan(prices), vocabulary.prices, prices))
    before, left = (int(it.sum()) for it in (for_sale(vocabulary, None)[0].in_stock, in_stock))
    note = f"The feed has only {left:,} of the model's products in stock, down from {before:,}. No other is shown."
    return fresh, [note] if left < before / 2 else []


def _with(vocabulary: Vocabulary, **arrays: Array) -> Vocabulary:
    changed = copy(vocabulary)  # unlike `replace`, this shares the look-up tables that are built already
    vars(changed).update(arrays)
    return changed
