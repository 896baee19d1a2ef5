"""The one path from a visitor's events to a list, whatever the model and whoever asks."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import repeat
from time import perf_counter
from typing import NamedTuple

import numpy as np

from footfall.data.events import as_texts
from footfall.data.vocabulary import Vocabulary
from footfall.errors import require_whole
from footfall.models._ranking import SKIP_BASKET, SKIP_PAGE, SKIP_SEEN, Picks, new_picks, pick
from footfall.models.assortment import Assortment
from footfall.models.budget import Budget, spend
from footfall.models.cases import MAX_HISTORY, Goal, Histories
from footfall.models.merchandising import Merchandising
from footfall.models.results import Recommendation, Recommendations
from footfall.models.scoring import UNLIMITED, Run, Scorer
from footfall.models.selectors import NO_PRODUCTS
from footfall.models.shelf import Shelf
from footfall.models.stock import Stock
from footfall.runtime.arrays import Array
from footfall.runtime.dispatch import specialised

MAX_K = 10_000
NOTHING: tuple[str, ...] = ()
POPULAR = "popular in this shop"
PINNED = "featured by this shop"


class Filters(NamedTuple):
    k: int
    shelf: Shelf
    skip: int  # which of the visitor's own products to leave out
    excluded: Array  # int32 products


class Lists(NamedTuple):
    """A row for each history, padded with -1 where fewer than k products qualify."""

    products: Array
    scores: Array


class _Scratch(NamedTuple):
    """The working space of one answer at a time."""

    run: Run
    picks: Picks
    pick: Callable[..., int]


class Recommender:
    """A scorer with all that it takes to answer. Safe to call from many threads."""

    def __init__(
        self,
        scorer: Scorer,
        vocabulary: Vocabulary,
        popular: Array,
        goal: Goal,
        rules: Merchandising = Merchandising(),  # noqa: B008
        stock: Stock | None = None,
    ) -> None:
        self.scorer, self.vocabulary, self.popular, self.goal = scorer, vocabulary, popular, goal
        self.rules, self.stock = rules, stock
        self._idle: list[_Scratch] = []

    def __reduce__(self) -> tuple[type["Recommender"], tuple[object, ...]]:
        return Recommender, (self.scorer, self.vocabulary, self.popular, self.goal, self.rules, self.stock)

    def merchandised(self, rules: Merchandising, stock: Stock | None) -> "Recommender":
        """Another recommender on the same scorer, with these rules added and, if given, this stock."""
        return Recommender(
            self.scorer, self.vocabulary, self.popular, self.goal, self.rules | rules, stock or self.stock
        )

    @cached_property
    def assortment(self) -> Assortment:
        return Assortment(self.vocabulary, self.popular, self.rules, self.stock)

    def filters(
        self,
        k: int,
        exclude: Iterable[str] = NOTHING,
        category: str | None = None,
        exclude_seen: bool = False,
        exclude_basket: bool | None = None,
    ) -> Filters:
        if type(k) is not int or not 0 <= k <= MAX_K:  # the usual k skips the slower, general check
            require_whole("k", k, 0, MAX_K)
        for_basket = self.goal == "basket"
        skip = (SKIP_PAGE if for_basket else 0) | (SKIP_SEEN if exclude_seen else 0)
        skip |= SKIP_BASKET if exclude_basket or (exclude_basket is None and for_basket) else 0
        shelf = self.assortment.shelf_for(category) if category else self.assortment.shelf
        return Filters(int(k), shelf, skip, NO_PRODUCTS if exclude is NOTHING else self._products(exclude))

    def _products(self, item_ids: Iterable[str] | None) -> Array:
        found = map(self.vocabulary.product, () if item_ids is None else as_texts(item_ids))
        return np.array([product for product in found if product is not None], np.int32)

    def answer(
        self,
        events: Iterable[str],
        filters: Filters,
        budget: Budget,
        explain: bool = False,
        since: float | None = None,
    ) -> Recommendations:
        """The budget counts from `since`, a reading of `perf_counter`, or else from now."""
        scratch = self._borrow()
        started = since or perf_counter()
        coded = self.vocabulary.encode(events)[-MAX_HISTORY:]
        scratch.run.start(coded, filters.shelf.ranks)
        steps = spend(scratch.run, budget, self.scorer.slice_steps, started)
        items = self._items(scratch, coded, filters, explain, steps)
        self._idle.append(scratch)
        return items

    def improve(
        self, events: Iterable[str], filters: Filters, every: Budget | None, explain: bool = False
    ) -> Iterator[Recommendations]:
        """Step 0, then the list after each further budget; without one, after twice as many steps each time."""
        scratch = self._borrow()
        run, coded = scratch.run, self.vocabulary.encode(events)[-MAX_HISTORY:]
        run.start(coded, filters.shelf.ranks)
        steps = 0
        yield self._items(scratch, coded, filters, explain, steps)
        while not run.done:
            stretch = every or Budget(steps=max(steps, 1))
            steps += spend(run, stretch, self.scorer.slice_steps, perf_counter()) or run.advance(1)
            yield self._items(scratch, coded, filters, explain, steps)
        self._idle.append(scratch)

    def lists(self, histories: Histories, filters: Filters, budget: Budget = Budget()) -> Lists:  # noqa: B008
        scratch = run, picks, pick_list = self._borrow()
        k, shelf, skip, excluded = filters
        shape = histories.size, min(k, self.vocabulary.n_products)
        lists = Lists(np.full(shape, -1, np.int32), np.zeros(shape))
        coded = np.ascontiguousarray(histories.events, np.int32)
        for row, (start, end) in enumerate(zip(histories.starts.tolist(), histories.ends.tolist(), strict=True)):
            started, events = perf_counter(), coded[start:end]
            run.start(events, shelf.ranks)
            spend(run, budget, self.scorer.slice_steps, started)
            length = pick_list(run.board, shelf, picks, events, skip, excluded, k)
            lists.products[row, :length], lists.scores[row, :length] = picks.products[:length], picks.scores[:length]
        self._idle.append(scratch)
        return lists

    def _borrow(self) -> _Scratch:
        try:
            return self._idle.pop()
        except IndexError:
            pass
        return self._new_scratch()

    def _new_scratch(self) -> _Scratch:
        """It answers once first, so that loading kernels never eats a visitor's budget."""
        k, shelf, skip, excluded = filters = self.filters(1)
        run, picks = self.scorer.new_run(), new_picks(shelf)
        events = self.vocabulary.encode([f"view:{self.vocabulary.item_ids[self.popular[0]]}"])
        scratch = _Scratch(run, picks, specialised(pick, run.board, shelf, picks, events, skip, excluded, k))
        run.start(events, shelf.ranks)
        self._items(scratch, events, filters, False, run.advance(UNLIMITED))
        return scratch

    def _items(self, scratch: _Scratch, events: Array, filters: Filters, explain: bool, steps: int) -> Recommendations:
        (run, picks, pick_list), (k, shelf, skip, excluded) = scratch, filters
        length = pick_list(run.board, shelf, picks, events, skip, excluded, k)
        products, scores = picks.products[:length].tolist(), picks.scores[:length].tolist()
        item_ids = map(self.vocabulary.item_ids.__getitem__, products)
        items = Recommendations(map(Recommendation, item_ids, scores, products, repeat(self.assortment.vocabulary)))
        items.complete, items.steps, items.known_events = run.done, steps, len(events)
        if explain:
            pinned = shelf.pins[picks.pin_places >= 0, 1].tolist()
            for item in items:
                learned = run.reasons(item._product) if item.score else []
                item.reasons = (PINNED, *learned) if item._product in pinned else tuple(learned) or (POPULAR,)
        return items
