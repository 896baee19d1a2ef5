"""Finding the requests that add to a cart or confirm a purchase, and the part of them that names the product."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from footfall.logs.drafting import words
from footfall.logs.drafting.shapes import TEXT, grouped, selectors_of
from footfall.logs.drafting.traffic import Url
from footfall.logs.drafting.words import MIN_VISITORS, known_words, may_show
from footfall.logs.routes import Route

ANY_PATH = ("{page...}",)

_FEW_SPELLINGS = 6
_TARGETS = words.CART | {"checkout", "line", "product", "addtocart"}


@dataclass(eq=False)
class Action:
    """Requests of one method and shape."""

    method: str
    parts: tuple[str, ...]
    ending: str
    terms: tuple[str, ...]  # what its query must hold
    urls: list[Url]
    slot: int | str | None = None  # the segment or parameter that names the product

    @cached_property
    def words(self) -> frozenset[str]:
        texts = [*self.parts, *(text for term in self.terms for text in term.split("=", 1))]
        return frozenset().union(*(known_words(text.removesuffix(".js").removesuffix(".json")) for text in texts))

    @cached_property
    def hits(self) -> int:
        return sum(url.hits for url in self.urls)

    @property
    def says_add(self) -> bool:
        return bool(self.words & words.ADD and self.words & _TARGETS and not self.words & words.UNDO)

    def product_of(self, url: Url, slot: int | str | None = None) -> str:
        slot = self.slot if slot is None else slot
        return url.segments[slot] if isinstance(slot, int) else url.parameters.get(slot or "", "")

    def find_slot(self, names: Collection[str], by_name: bool) -> None:
        """Take the slot whose values are most often among the `names`, or else `by_name` one that is called an id."""
        parameters = sorted({name for url in self.urls for name in url.parameters if may_show(name)})
        slots: list[int | str] = [*(place for place, part in enumerate(self.parts) if part == TEXT), *parameters]
        merits = {}
        for slot in slots:
            values = Counter[str]()
            for url in self.urls:
                values[self.product_of(url, slot)] += url.hits
            del values[""]
            called = self.parts[slot - 1] if isinstance(slot, int) else slot
            is_id = bool(words.ID_NAME.fullmatch(called) or (isinstance(slot, int) and known_words(called) & words.ADD))
            share = sum(hits for value, hits in values.items() if value in names) / max(1, values.total())
            # A quantity is also a number that some product has, but it hardly varies.
            varies = len(values) > _FEW_SPELLINGS or not "".join(values).isdecimal()
            if (share >= 0.5 and (is_id or varies)) or (is_id and by_name):
                merits[slot] = (share >= 0.5, is_id, len(values))
        self.slot = max(merits, key=merits.__getitem__, default=None)

    def routes(self, event: str, placeholder: str = "item_id") -> Iterator[Route]:
        method = None if self.method == "GET" else self.method
        if self.slot is not None:
            named = f"{{{placeholder}}}"
            parts = tuple(named if place == self.slot else part for place, part in enumerate(self.parts))
            terms = [term for term in self.terms if term != self.slot]
            terms += [f"{self.slot}={named}"] if isinstance(self.slot, str) else []
            yield Route(event, str(replace(self, parts=parts, terms=tuple(terms))), method)
        if event != "purchase" and not all(map(self.product_of, self.urls)):
            yield Route(event, str(self), method)

    def __str__(self) -> str:
        return "/" + "/".join(self.parts) + self.ending + "?" * bool(self.terms) + "&".join(self.terms)


def is_action(url: Url) -> bool:
    if url.method != "GET" or url.redirects:
        return True
    texts = [*url.segments, *(text for term in _terms(url) for text in term.split("=", 1))]
    found = frozenset().union(*map(known_words, texts))
    return bool((found & words.ADD and found & _TARGETS) or (found & words.BOUGHT and found & words.PRIVATE))


def find_actions(urls: list[Url], names: Collection[str]) -> list[Action]:
    """The commonest first. `names` are what the slots of pages hold, and never part of an action's shape."""
    shaped: list[tuple[tuple[str, tuple[str, ...], str, tuple[str, ...]], Url]] = []
    for (method, skeleton, ending, terms), group in grouped(urls, _skeleton).items():
        spellings = [len({url.segments[place] for url in group}) for place in range(len(skeleton))]
        for url in group:
            parts = tuple(
                segment if spellings[place] <= _FEW_SPELLINGS and _is_common(url, place, names) else part
                for place, (part, segment) in enumerate(zip(skeleton, url.segments, strict=True))
            )
            shaped.append(((method, parts, ending, terms), url))
    actions = [Action(*key, [url for _, url in rows]) for key, rows in grouped(shaped, lambda row: row[0]).items()]

    def shape(action: Action) -> tuple[str, tuple[str, ...], str, tuple[str, ...]]:
        """A query that says all, such as ?add-to-cart=7, may follow any page's path."""
        anywhere = action.parts and Action(action.method, (), "", action.terms, []).says_add
        return (action.method, *((ANY_PATH, "") if anywhere else (action.parts, action.ending)), action.terms)

    merged = [Action(*key, [url for one in same for url in one.urls]) for key, same in grouped(actions, shape).items()]
    return sorted(merged, key=lambda action: -action.hits)


def _skeleton(url: Url) -> tuple[str, tuple[str, ...], str, tuple[str, ...]]:
    parts = tuple(part if known_words(part.removesuffix(".js")) else TEXT for part in url.segments)
    return url.method, parts, url.ending, _terms(url)


def _terms(url: Url) -> tuple[str, ...]:
    selectors = selectors_of(url)
    selecting = {selector.partition("=")[0] for selector in selectors}
    acting = (name for name in url.parameters.keys() - selecting if known_words(name) & (words.ADD | words.UNDO))
    return tuple(sorted([*selectors, *acting]))


def _is_common(url: Url, place: int, names: Collection[str]) -> bool:
    segment = url.segments[place]
    is_name = segment.isdecimal() or (place == len(url.segments) - 1 and segment in names)
    return url.visitors >= MIN_VISITORS and not is_name and may_show(segment)
