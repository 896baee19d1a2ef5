"""A signal's evidence for a product, in words for the visitor and without counts."""

from collections.abc import Callable

import numpy as np

from footfall.data.events import CART, KIND_BITS, KIND_MASK, PURCHASE, VIEW
from footfall.data.vocabulary import STANDARD_FACETS
from footfall.models.answering import POPULAR
from footfall.models.blend._counting import LATER, WANTED
from footfall.models.blend._stages import Scratch
from footfall.models.blend._window import BROAD
from footfall.models.blend.rows import Rows
from footfall.models.blend.signals import SIGNALS
from footfall.models.blend.tables import Tables
from footfall.models.rules.phrases import rule_reason
from footfall.models.wording import MAX_REASONS, name_events, name_tokens, reason
from footfall.runtime.arrays import Array, take_rows

_OF_THIS_PRODUCT = ("history", "pairs", "rules", "markov")  # the others say the same of its neighbours in a list
_OWN_EVENTS = {VIEW: "you viewed it", CART: "you added it to the basket", PURCHASE: "you bought it"}


class Reasons:
    """Reads the scratch space of an answer. A method gives None where it has nothing true to say."""

    def __init__(self, tables: Tables, scratch: Scratch, events: Array) -> None:
        self._tables, self._scratch, self._vocabulary = tables, scratch, tables.rule_store.vocabulary
        size, first = scratch.window.bounds
        self._events, self._subjects = events[first:], scratch.window.subjects[:size].tolist()

    def of(self, product: int, signals: list[str]) -> list[str]:
        """From signals that stand strongest first. Those that are about this very product lead."""
        wordings: dict[str, Callable[[int], str | None]] = {
            "pairs": self._pair,
            "propagation": lambda _: "viewed together with products that go with what you have seen",
            "rules": self._rule,
            "markov": self._context,
            "history": self._history,
            "popularity": lambda _: POPULAR,
            "category": self._category,
            "circle": self._circle,
            "attributes": self._mark,
        }
        texts = {text: signal for signal in signals if (text := wordings[signal](product))}
        return sorted([*texts][:MAX_REASONS], key=lambda text: texts[text] not in _OF_THIS_PRODUCT)

    def _pair(self, product: int) -> str | None:
        pairs = self._tables.counted.pairs
        subject, entry = self._strongest(pairs.rows, product, but=product)
        if subject < 0:
            return None
        title, grades = self._vocabulary.title(subject), pairs.grades[entry]
        viewing = f"{'viewing' if subject < self._vocabulary.n_products else 'browsing'} {title}"
        if self._tables.rule_store.goal == "basket" and grades[WANTED]:
            return f"often added to the basket after {viewing}"
        return f"often viewed after {viewing}" if grades[LATER] else f"often viewed in the same visit as {title}"

    def _rule(self, product: int) -> str:
        store, walk = self._tables.rule_store, self._scratch.walk
        rules = take_rows(store.index.rule_offsets, walk.nodes[: walk.sizes[1]])[0]
        rules = rules[store.products[rules] == product]
        confidences = store.supports[rules] / store.antecedent_supports[store.rule_nodes[rules]]
        return rule_reason(store, rules.item(confidences.argmax()))

    def _context(self, product: int) -> str:
        shortlist = self._scratch.shortlist
        order = np.count_nonzero(shortlist.evidence[shortlist.places[product], SIGNALS["markov"]])
        events = self._tables.contexts.trie.keys[self._scratch.nodes[:order][::-1]].tolist()
        return reason(name_events(self._vocabulary, events), "next")  # it counts views under either goal

    def _history(self, product: int) -> str | None:
        kinds = self._events[self._events >> KIND_BITS == product] & KIND_MASK
        return _OWN_EVENTS[kinds.max()] if len(kinds) else None

    def _category(self, product: int) -> str | None:
        groups, vocabulary = self._tables.counted.groups, self._vocabulary
        if (own := groups.of_subjects.item(product, 0)) < 0:
            return None
        category = vocabulary.title(vocabulary.n_products + own)
        if own in groups.of_subjects[self._subjects, 0]:
            return f"in {category}, where you have been looking"
        subject = self._strongest(groups.from_subjects, own)[0]
        return None if subject < 0 else f"in {category}, often viewed in the same visit as {vocabulary.title(subject)}"

    def _circle(self, product: int) -> str | None:
        groups = self._tables.counted.groups
        circles = groups.of_subjects[:, 1]
        near = groups.from_subjects._replace(offsets=groups.from_subjects.offsets[len(circles) :])
        if (subject := self._strongest(near, circles[product], but=product)[0]) < 0:
            return None
        return f"among the products that visitors look at alongside {self._vocabulary.title(subject)}"

    def _mark(self, product: int) -> str | None:
        """The rarest mark that the product shares with another subject of the window."""
        vocabulary, marks = self._vocabulary, self._tables.counted.likeness.marks
        held = {
            it: marks.targets[marks.offsets[it] : marks.offsets[it + 1]].tolist() for it in (*self._subjects, product)
        }
        own = held.pop(product)
        mark, subject = next(((mark, it) for mark in own for it in held if mark in held[it]), (-1, -1))
        if mark < 0:
            return None
        if subject >= vocabulary.n_products:
            return f"in {vocabulary.title(mark)}, where you have been looking"
        if mark >= vocabulary.n_tokens:
            return f"similar in name to {vocabulary.title(subject)}"
        if (facet := vocabulary.facets.item(mark)) >= len(STANDARD_FACETS):
            return f"shares {vocabulary.title(mark)} ({vocabulary.facet_names[facet]}) with {vocabulary.title(subject)}"
        return f"{name_tokens(vocabulary, [mark])}, like {vocabulary.title(subject)}"

    def _strongest(self, rows: Rows, target: int, but: int = -1) -> tuple[int, int]:
        """The subject of the window whose row gives the target most, and that entry; or -1."""
        best = 0.0, -1, -1
        for subject, weight in zip(self._subjects, self._scratch.window.views[:, BROAD].tolist(), strict=False):
            start, end = rows.offsets[subject : subject + 2].tolist()
            for entry in np.flatnonzero(rows.targets[start:end] == target).tolist() if subject != but else ():
                best = max(best, (weight * rows.weights.item(start + entry), subject, start + entry))
        return best[1:]
