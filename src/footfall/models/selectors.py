"""Finds the products that merchandising rules name: by id, `category:A > B`, or any other `attribute:value`."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from footfall.data.events import slug
from footfall.data.vocabulary import CATEGORY_FACET, PRODUCT_FACET, Vocabulary
from footfall.errors import FootfallError, did_you_mean
from footfall.runtime.arrays import Array

NO_PRODUCTS = np.empty(0, np.int32)

_NAMES_IN_A_NOTE = 5
_SUGGESTIONS_AMONG = 5000  # comparing spellings takes up to 50 µs a name


def products_with(vocabulary: Vocabulary, token: int) -> Array:
    if token < vocabulary.n_products:
        return np.array([token], np.int32)
    products, offsets = vocabulary.holders
    return products[offsets[token] : offsets[token + 1]]


class Finder:
    """Takes names in any letter case, and remembers those that name nothing."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._facets = {slug(name): facet for facet, name in enumerate(vocabulary.facet_names.to_list())}
        self._values: dict[int, dict[str, int | None]] = {}
        self._unmatched: list[tuple[str, str]] = []

    def facet(self, name: str) -> int:
        if (facet := self._facets.get(slug(name), PRODUCT_FACET)) == PRODUCT_FACET:
            attributes = self.vocabulary.facet_names.to_list(PRODUCT_FACET + 1)
            raise FootfallError(
                f"There is no attribute {name!r} to cap.{did_you_mean(name, attributes)} "
                f"The model has {', '.join(attributes)}."
            )
        return facet

    def token(self, rule: str, selector: str) -> int | None:
        token = self.vocabulary.product(selector)
        prefix, colon, value = selector.partition(":")
        if token is None and colon and (facet := self._facets.get(slug(prefix))) is not None:
            token = self.vocabulary.category(value) if facet == CATEGORY_FACET else self._by_value(facet, value)
        if token is None:
            token = self._by_value(PRODUCT_FACET, selector)
        if token is None:
            self._unmatched.append((rule, selector))
        return token

    def products(self, rule: str, selector: str) -> Array:
        token = self.token(rule, selector)
        return NO_PRODUCTS if token is None else products_with(self.vocabulary, token)

    def mask(self, rule: str, selectors: Iterable[str]) -> Array:
        chosen = np.zeros(self.vocabulary.n_products, np.bool_)
        for selector in selectors:
            chosen[self.products(rule, selector)] = True
        return chosen

    def notes(self) -> list[str]:
        notes = [
            f"In {rule}, {name!r} matches nothing in the model and is skipped.{self._suggestion(name)}"
            for rule, name in self._unmatched[:_NAMES_IN_A_NOTE]
        ]
        more = len(self._unmatched) - len(notes)
        return [*notes, f"Names that also match nothing: {more:,}."] if more else notes

    def _suggestion(self, name: str) -> str:
        bare = (it for it in self._selectors if it.partition(":")[2].casefold() == name.casefold())
        return did_you_mean(next(bare, name), self._selectors)

    def _by_value(self, facet: int, value: str) -> int | None:
        """None also where two names differ in case alone."""
        if facet not in self._values:
            first, end = self.vocabulary.facets.searchsorted([facet, facet + 1]).tolist()
            values = self._values[facet] = {}
            for token, name in enumerate(self.vocabulary.names.to_list(first, end), first):
                key = name.strip().casefold()
                values[key] = None if key in values else token
        return self._values[facet].get(value.strip().casefold())

    @cached_property
    def _selectors(self) -> list[str]:
        """What a misspelt name is compared with. In a large shop, products are left out."""
        vocabulary, prefixes = self.vocabulary, self.vocabulary.facet_names.to_list()
        first = 0 if vocabulary.n_tokens <= _SUGGESTIONS_AMONG else vocabulary.n_products
        end = min(first + _SUGGESTIONS_AMONG, vocabulary.n_tokens)
        named = zip(vocabulary.facets[first:end].tolist(), vocabulary.names.to_list(first, end), strict=True)
        return [name if facet == PRODUCT_FACET else f"{prefixes[facet]}:{name}" for facet, name in named]
