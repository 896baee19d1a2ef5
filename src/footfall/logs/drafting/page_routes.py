"""Routes that turn labelled pages into views and category views, and leave the other pages alone."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from footfall.logs.drafting import words
from footfall.logs.drafting.shapes import NUMBER, SLOT, TEXT, Page, Shape, grouped
from footfall.logs.drafting.traffic import as_requests
from footfall.logs.drafting.words import LIST, MIN_VISITORS, OTHER, PRODUCT, known_words, may_show
from footfall.logs.routes import IGNORE, NO_ROUTE, Route, match_routes

_SIBLINGS = 3  # shapes that differ in one word, before that word is taken for a category's name
_MOST_LANGUAGES = 8
_LEVELS = "{category...}"


def page_routes(shapes: dict[Shape, list[Page]], ids: Collection[str]) -> list[Route]:
    """`ids` are those that carts and the catalogue use, which views should use too."""
    pages = [page for group in shapes.values() for page in group]
    views = _view_routes([page for page in pages if page.label == PRODUCT], ids)
    lists = [page for page in pages if page.label == LIST]
    top_level: set[tuple[str, ...]] = {page.segments for page in lists if len(page.segments) == 1}
    urls = {page: _category_url(page, top_level) for page in lists}
    # A category that looks like a product, or like any page at all, has to be named.
    lookalikes = set(_taken(lists, views)) | {page for page in lists if urls[page] == f"/{_LEVELS}"}
    named = [
        route
        for url, group in grouped((page for page in lists if page in lookalikes), urls.__getitem__).items()
        for route in _only(Route("category", url), group)
    ]
    general = sorted({urls[page] for page in lists if page not in lookalikes}, key=_most_specific_first)
    routes = [*named, *views, *(Route("category", url) for url in general)]
    return [*ignoring([page for page in pages if page.label == OTHER], routes), *routes]


def ignoring(others: list[Page], routes: list[Route]) -> list[Route]:
    """Routes that keep these pages from being taken by the given ones."""
    found: list[Route] = []
    single = []
    for shape, group in grouped(_taken(others, routes), lambda page: page.shape).items():
        if shape.suggests == OTHER and (len(shape.parts) > 1 or shape.key or shape.selectors):
            whole_section = words.suggestion(shape.parts[0]) == OTHER and len(shape.parts) > 1
            found.append(Route(IGNORE, f"/{shape.parts[0]}/{{rest...}}" if whole_section else str(shape)))
        elif shape.key:
            found += _only(Route(IGNORE, shape.capturing(-1, "item_id")), group)
        else:
            single += group
    for ending, group in grouped(single, lambda page: page.urls[0].ending).items():
        found += _only(Route(IGNORE, f"/{{item_id...}}{ending}"), group)
    return list(dict.fromkeys(found))


def _view_routes(products: list[Page], ids: Collection[str]) -> list[Route]:
    shapes = grouped(products, lambda page: page.shape)
    siblings = grouped(shapes, _without_names)

    def widest(shape: Shape) -> Shape:
        alike = siblings[bare := _without_names(shape)]
        covering = (
            other for other in alike if all(a in (b, TEXT) for a, b in zip(other.parts, shape.parts, strict=True))
        )
        return bare if len(alike) >= _SIBLINGS else max(covering, key=lambda other: other.parts.count(TEXT))

    wider = {shape: widest(shape) for shape in shapes}
    merged = grouped(products, lambda page: wider[page.shape])
    urls = {shape.capturing(_naming_slot(group, ids), "item_id") for shape, group in merged.items()}
    return [Route("view", url) for url in sorted(urls, key=_most_specific_first)]


def _without_names(shape: Shape) -> Shape:
    """The shape with a slot for each unknown word before its first slot."""
    first = next((place for place, part in enumerate(shape.parts) if "{" in part), 0)
    return replace(
        shape, parts=(*(part if known_words(part) else TEXT for part in shape.parts[:first]), *shape.parts[first:])
    )


def _naming_slot(pages: list[Page], ids: Collection[str]) -> int:
    """Counted from the end, since that is where merged shapes agree."""
    slots = range(-1, -1 - min(len(page.values) for page in pages), -1)
    values = {slot: {page.values[slot] for page in pages} for slot in slots}
    most = max(map(len, values.values()))

    def merit(slot: int) -> tuple[bool, float, bool]:
        known = sum(page.hits for page in pages if page.values[slot] in ids) / sum(page.hits for page in pages)
        # Each language has its own slug for one number. And a number outlasts a renaming.
        spellings = _MOST_LANGUAGES if known > 0.5 else 2
        return spellings * len(values[slot]) > most, round(known, 1), all(map(str.isdecimal, values[slot]))

    return max(slots, key=merit)


def _category_url(page: Page, top_level: set[tuple[str, ...]]) -> str:
    shape = page.shape
    parts = [TEXT if page.segments[:1] in top_level and not place else part for place, part in enumerate(shape.parts)]
    plain = [place for place, part in enumerate(parts) if part == TEXT]
    if plain and not shape.key and all(NUMBER not in part for part in parts[: plain[-1]]):
        # An unknown word between two levels is a level too.
        return str(replace(shape, parts=(*parts[: plain[0]], _LEVELS, *parts[plain[-1] + 1 :])))
    slots = SLOT.findall(str(shape))
    texts = [slot for slot, form in enumerate(slots) if form == TEXT]
    return shape.capturing(texts[-1] if texts else 0, "category")


def _most_specific_first(url: str) -> tuple[int, int, str]:
    return -url.count("="), -len(SLOT.sub("", url.replace(_LEVELS, ""))), url


def _taken(pages: list[Page], routes: list[Route]) -> list[Page]:
    numbers = match_routes(as_requests([page.urls[0] for page in pages]), routes)["route"]
    return [page for page, n in zip(pages, numbers, strict=True) if n != NO_ROUTE and routes[n].event != IGNORE]


def _only(route: Route, pages: list[Page]) -> Iterator[Route]:
    """The route, limited to those of the pages that may be named."""
    shown = [
        page.urls[0]
        for page in pages
        if all(map(may_show, [*page.segments, *page.values]))
        and (min(page.hits, page.urls[0].visitors) >= MIN_VISITORS or not page.values)
    ]
    if names := set(match_routes(as_requests(shown), [route])["subject"]) - {""}:
        yield replace(route, only=tuple(sorted(names)))
