"""Builds the vocabulary of some sessions and a catalogue: finds each event's product, and each product's tokens."""

from collections import Counter
from collections.abc import Iterator
from urllib.parse import unquote

import numpy as np
import polars as pl

from footfall.data.catalog import Catalog
from footfall.data.events import LEVEL_SEPARATOR, category_key, levels
from footfall.data.names import count_names
from footfall.data.sessions import Sessions
from footfall.data.texts import Texts
from footfall.data.vocabulary import STANDARD_FACETS, Vocabulary
from footfall.runtime.arrays import offsets_of

PRICE_CLASSES = 5
_NUMBER_PLACES = (r"[-_]\pL{0,3}(\d+)$", r"(?:^|/)(\d+)[-_][^/]*$", r"(?:^|/)(\d+)/[^/]*$")  # tent-12, 12-tent, 12/tent
_NEARLY_ALL = 0.9


def build_vocabulary(sessions: Sessions, catalog: Catalog | None = None, min_sessions: int = 1) -> Vocabulary:
    return vocabulary_of(count_names(sessions), catalog, min_sessions)


def vocabulary_of(name_counts: pl.DataFrame, catalog: Catalog | None, min_sessions: int) -> Vocabulary:
    """What the catalogue lacks is kept only if `min_sessions` sessions name it: a rare id can be somebody's own."""
    catalog = catalog or Catalog.from_frame(pl.DataFrame(schema={"item_id": pl.String}))
    common = name_counts.filter(pl.col("sessions") >= min_sessions)
    common_items, common_categories = (common.filter(is_category=it)["name"].to_list() for it in (False, True))

    listed = catalog.frame.sort("item_id")
    aliases = product_aliases(listed)
    unlisted = pl.DataFrame({"item_id": common_items}, {"item_id": pl.String}).filter(
        ~pl.col("item_id").is_in(pl.concat([listed["item_id"], aliases["alias"]]).implode())
    )
    products = pl.concat([listed, unlisted], how="diagonal")

    paths = _values(products["category"])
    tree = _CategoryTree(products.height, paths["value"].unique(maintain_order=True).to_list(), common_categories)
    distinct = paths["value"].unique()
    lineages = pl.Series([tree.lineages[category_key(path)] for path in distinct], dtype=pl.List(pl.Int32))
    placed = paths.join(pl.DataFrame({"value": distinct, "token": lineages}), on="value").drop("value")
    own = pl.int_range(products.height, dtype=pl.Int32, eager=True)
    pairs = [pl.DataFrame({"subject": own, "token": own}), placed.explode("token"), tree.pairs()]
    names = [products["item_id"].to_list(), tree.names]

    for column in [products["brand"], _price_classes(products["price"]), *products.select(catalog.attributes)]:
        held = _values(column).with_columns(key=pl.col("value").str.to_lowercase())
        values = held.unique("key", keep="first").sort("key").with_row_index("token", offset=sum(map(len, names)))
        pairs.append(held.join(values, on="key").select("subject", pl.col("token").cast(pl.Int32)))
        names.append(values["value"].to_list())

    expansion = pl.concat(pairs).drop_nulls().unique().sort("subject", "token")
    n_subjects = products.height + len(tree.names)
    return Vocabulary(
        names=Texts.of(name for facet in names for name in facet),
        facets=np.repeat(np.arange(len(names), dtype=np.int32), [len(facet) for facet in names]),
        facet_names=Texts.of([*STANDARD_FACETS, *catalog.attributes]),
        expansion=expansion["token"].to_numpy(writable=True),
        expansion_offsets=offsets_of(np.bincount(expansion["subject"].to_numpy(), minlength=n_subjects)),
        titles=Texts.of(products["title"]),
        urls=Texts.of(products["url"]),
        images=Texts.of(products["image"]),
        prices=products["price"].to_numpy(writable=True),
        in_stock=products["in_stock"].fill_null(True).to_numpy(writable=True),
        listed=np.arange(products.height) < listed.height,
        aliases=Texts.of([*aliases["alias"], *tree.lineages]),
        alias_subjects=np.array([*aliases["subject"], *(line[-1] for line in tree.lineages.values())], np.int32),
    )


def product_aliases(products: pl.DataFrame) -> pl.DataFrame:
    """The other names (`alias`) by which events find a row (`subject`): variant ids first, then parts of its URL.

    A name that several products share names none of them.
    """
    address = pl.col("url").str.replace(r"^\w+://[^/]*", "").str.replace("#.*", "")
    path = address.str.replace(r"\?.*", "").str.strip_chars("/")
    page = path.str.extract("([^/]+)$")
    bare = [part.str.replace(r"\.(html?|php|aspx?)$", "") for part in (page, path)]
    parameters = address.str.extract_all("=[^&]+").list.eval(pl.element().str.slice(1))
    parts = products.select(page=page, path=path, bare_page=bare[0], bare_path=bare[1], parameters=parameters)
    from_urls = pl.concat([*map(_values, parts), *_numbers_in(parts["bare_path"])])
    escaped = from_urls.filter(pl.col("value").str.contains("%", literal=True))
    decoded = escaped.with_columns(value=pl.Series([unquote(value) for value in escaped["value"]], dtype=pl.String))
    sources = [_values(products["variant_ids"]), pl.concat([from_urls, decoded])]
    return (
        pl.concat([source.unique().filter(pl.col("value").is_unique()) for source in sources])
        .filter(pl.col("value").is_first_distinct(), ~pl.col("value").is_in(products["item_id"].implode()))
        .rename({"value": "alias"})
        .sort("alias")
    )


def _numbers_in(paths: pl.Series) -> Iterator[pl.DataFrame]:
    """Where nearly every link has a number of its own in the same place, that is the id by which the site knows it."""
    for place in _NUMBER_PLACES:
        numbers = paths.str.extract(place)
        if numbers.drop_nulls().n_unique() >= _NEARLY_ALL * max(paths.count(), 2):
            yield _values(numbers)


class _CategoryTree:
    """Numbers every level of every category. `lineages` maps a key to the tokens from its root down to itself."""

    def __init__(self, first_token: int, listed: list[str], viewed: list[str]) -> None:
        self.first_token = first_token
        self.names: list[str] = []
        self.lineages: dict[str, list[int]] = {}
        for path in listed:
            self._add(path)
        # Many sites put only the last levels of a category in its URL.
        endings = [(ending, line) for key, line in self.lineages.items() for ending in _endings(key)]
        uses = Counter(ending for ending, _ in endings)
        self.lineages = {ending: line for ending, line in endings if uses[ending] == 1} | self.lineages
        for path in viewed:
            if category_key(path) not in self.lineages:
                self._add(path)

    def _add(self, path: str) -> None:
        parts, lineage = levels(path), list[int]()
        for depth in range(1, len(parts) + 1):
            name = LEVEL_SEPARATOR.join(parts[:depth])
            if (key := category_key(name)) not in self.lineages:
                self.lineages[key] = [*lineage, self.first_token + len(self.names)]
                self.names.append(name)
            lineage = self.lineages[key]

    def pairs(self) -> pl.DataFrame:
        rows = [(line[-1], token) for line in self.lineages.values() for token in line]
        return pl.DataFrame(rows, {"subject": pl.Int32, "token": pl.Int32}, orient="row")


def _endings(key: str) -> Iterator[str]:
    parts = levels(key)
    return (LEVEL_SEPARATOR.join(parts[depth:]) for depth in range(1, len(parts)))


def _values(column: pl.Series) -> pl.DataFrame:
    """A row (`subject`, `value`) for each value of each product."""
    rows = pl.DataFrame({"subject": pl.int_range(len(column), dtype=pl.Int32, eager=True), "value": column})
    if column.dtype == pl.List:
        rows = rows.explode("value")
    return rows.filter(pl.col("value").cast(pl.String).str.strip_chars(" >") != "").cast({"value": pl.String})


def _price_classes(prices: pl.Series) -> pl.Series:
    known = prices.drop_nulls().drop_nans().to_numpy()
    if not len(known):
        return pl.Series([None] * len(prices), dtype=pl.String)
    bounds = np.quantile(known, np.arange(1, PRICE_CLASSES) / PRICE_CLASSES)
    classes = np.searchsorted(bounds, known)
    spans = {place: known[classes == place] for place in np.unique(classes).tolist()}
    names = {
        place: " to ".join(dict.fromkeys(f"{it:.2f}" for it in (span.min(), span.max())))
        for place, span in spans.items()
    }
    places = pl.Series(np.searchsorted(bounds, prices.to_numpy())).set(prices.fill_nan(None).is_null(), -1)
    return places.replace_strict(names, default=None, return_dtype=pl.String)
