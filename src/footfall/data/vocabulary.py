"""The dense numbers of a shop's products, categories and attributes, and the way back to their names.

Every one is a *token*. Products come first, then categories, then the other attributes. Products and categories are
also *subjects*: what an event can be about. A subject expands into the set of tokens that describe it.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from footfall.data.events import CATEGORY, KIND_BITS, as_texts, category_key, split_event
from footfall.data.texts import Texts
from footfall.runtime.arrays import Array, offsets_of, owners, take_rows

if TYPE_CHECKING:
    from footfall.data.sessions import Sessions

# Every vocabulary starts with these facets; the catalogue's other columns follow.
STANDARD_FACETS = ("product", "category", "brand", "price")
PRODUCT_FACET, CATEGORY_FACET, BRAND_FACET, PRICE_FACET = range(len(STANDARD_FACETS))

MAX_LEVELS = 32  # of a category that an event can name


@dataclass(frozen=True, eq=False, repr=False)
class Vocabulary:
    # For each token.
    names: Texts  # a product's id, a category's path, an attribute's value
    facets: Array  # int32, rising: an index into `facet_names`
    facet_names: Texts
    # For each subject: itself, its categories at every level and its attributes, rising.
    expansion: Array  # int32
    expansion_offsets: Array  # int64
    # For each product.
    titles: Texts
    urls: Texts
    images: Texts
    prices: Array  # float64, NaN if unknown
    in_stock: Array  # bool, true if unknown
    listed: Array  # bool: the catalogue has it
    # Other names of subjects: variant ids and URL slugs of products, and keys of categories.
    aliases: Texts
    alias_subjects: Array  # int32

    @cached_property
    def n_products(self) -> int:
        return len(self.prices)

    @cached_property
    def n_subjects(self) -> int:
        return len(self.expansion_offsets) - 1

    @property
    def n_tokens(self) -> int:
        return len(self.facets)

    @cached_property
    def item_ids(self) -> list[str]:
        return self.names.to_list(0, self.n_products)

    @cached_property
    def _lookups(self) -> tuple[dict[str, int], dict[str, int]]:
        products: dict[str, int] = {}
        categories: dict[str, int] = {}
        for alias, subject in zip(self.aliases.to_list(), self.alias_subjects.tolist(), strict=True):
            (products if subject < self.n_products else categories)[alias] = subject
        products.update(zip(self.item_ids, range(self.n_products), strict=True))
        return products, categories

    def product(self, item_id: str) -> int | None:
        return self._lookups[0].get(item_id)

    def category(self, path: str) -> int | None:
        return self._lookups[1].get(category_key(path)) if path.count(">") < MAX_LEVELS else None

    def encode(self, events: Iterable[str]) -> Array:
        """Coded events from texts such as `blue-cap`, `cart:blue-cap` or `category:Hats`. Unknown ones are skipped."""
        products, coded = self._lookups[0], []
        for kind, name in map(split_event, as_texts(events)):
            subject = self.category(name) if kind == CATEGORY else products.get(name)
            if subject is not None:
                coded.append(subject << KIND_BITS | kind)
        return np.array(coded, np.int32)

    def encode_sessions(self, sessions: "Sessions") -> Array:
        """A coded event for each event. Unknown subjects get negative numbers, each its own."""
        found = [*map(self.product, sessions.items), *map(self.category, sessions.categories)]
        subjects = np.array([-1 - place if it is None else it for place, it in enumerate(found)], np.int32)
        coded: Array = subjects[sessions.name_places()] << KIND_BITS | sessions.kinds
        return coded

    def expand(self, subjects: Array) -> tuple[Array, Array]:
        """The tokens of each subject, and their offsets."""
        positions, offsets = take_rows(self.expansion_offsets, subjects)
        return self.expansion[positions], offsets

    @cached_property
    def holders(self) -> tuple[Array, Array]:
        """For each token, the products that have it, rising; and their offsets."""
        offsets = self.expansion_offsets[: self.n_products + 1]
        tokens = self.expansion[: offsets[-1]]
        products = owners(offsets)[np.argsort(tokens, kind="stable")]
        return products, offsets_of(np.bincount(tokens, minlength=self.n_tokens))

    def label(self, token: int) -> str:
        """A name for machines, unique to the token: `blue-cap`, `category=Hats`, `brand=Acme`."""
        facet = self.facets.item(token)
        return self.names[token] if facet == PRODUCT_FACET else f"{self.facet_names[facet]}={self.names[token]}"

    def title(self, token: int) -> str:
        """A name for people: a product's title, a category's path, an attribute's value."""
        return (self.titles[token] if token < self.n_products else "") or self.names[token]

    def __repr__(self) -> str:
        categories, attributes = self.n_subjects - self.n_products, self.n_tokens - self.n_subjects
        return f"<Vocabulary: {self.n_products:,} products, {categories:,} categories, {attributes:,} attributes>"
