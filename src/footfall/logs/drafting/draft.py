"""Drafting a shop's routes: a platform's own where the log shows one, and inferred ones for the rest."""

from collections import Counter
from dataclasses import dataclass, replace

from footfall.logs.drafting import words
from footfall.logs.drafting.actions import Action, find_actions, is_action
from footfall.logs.drafting.labels import Graph, Names
from footfall.logs.drafting.page_routes import ignoring, page_routes
from footfall.logs.drafting.shapes import Page, Shape, find_pages, grouped
from footfall.logs.drafting.traffic import Url, as_requests
from footfall.logs.drafting.words import OTHER, PRODUCT
from footfall.logs.routes import IGNORE, NO_ROUTE, Route, match_routes
from footfall.logs.shop import preset

_FEWEST_CARTS = 0.01  # for each product view, of a request that does not say what it is
_MOST_CARTS = 0.7
# Magento's preset has these for want of better, but the log tells its products from its categories.
_AMBIGUOUS = ("/{item_id}.html", "/{category...}.html")


@dataclass(frozen=True)
class Traffic:
    urls: list[Url]
    shapes: dict[Shape, list[Page]]
    actions: list[Action]
    values: set[str]  # whatever stands in a slot of some page

    @classmethod
    def of(cls, urls: list[Url], names: Names) -> "Traffic":
        sorts = grouped(urls, is_action)
        adding = (url for action in find_actions(sorts.get(True, []), ()) if action.says_add for url in action.urls)
        ids = names.products.union(*([*url.segments, *url.parameters.values()] for url in adding))
        shapes = find_pages(sorts.get(False, []), ids)
        values = {value for group in shapes.values() for page in group for value in page.values}
        return cls(urls, shapes, find_actions(sorts.get(True, []), values), values)


@dataclass(frozen=True)
class Draft:
    routes: list[Route]
    platform: str | None
    certain: bool  # whether more than their number speaks for the product pages
    guessed_cart: bool  # only its timing speaks for the cart request


def draft_routes(traffic: Traffic, platform: str | None, names: Names) -> Draft:
    given = [route for route in preset(platform).routes if route.url not in _AMBIGUOUS] if platform else []
    by_preset = _events(traffic.urls, given)
    carts = [action for action in traffic.actions if action.says_add or by_preset.get(action.urls[0]) == "cart"]
    carts = carts or [action for action in traffic.actions if _posts_to_cart(action)][:1]
    for action in carts:
        action.find_slot(traffic.values | names.products, by_name=True)
    graph = Graph(traffic.shapes, carts, names)
    certain = graph.label()
    ids = names.products | {action.product_of(url) for action in carts for url in action.urls}
    pages = page_routes(traffic.shapes, ids)

    # A shop that changed its platform's URLs keeps only the platform's other routes.
    inferred, own = (_hits(events) for events in (_events(traffic.urls, pages), by_preset))
    if own["view"] and 2 * own["view"] >= inferred["view"]:
        editorial = [page for group in traffic.shapes.values() for page in group if page.shape.suggests == OTHER]
        given = [*ignoring(editorial, given), *given]
        pages = [] if 2 * own["category"] >= inferred["category"] else [r for r in pages if r.event != "view"]
        certain = True
    elif own["cart"]:
        given = [route for route in given if route.event == "cart" or platform == "magento"]
    else:
        given, platform = [], None
    others = [action for action in carts if by_preset.get(action.urls[0]) != "cart" or not given]
    actions = _action_routes(traffic, graph, others, [*given, *pages], names, guess=not carts)
    first = next((place for place, route in enumerate(given) if route.event in ("view", "category")), len(given))
    routes = [*given[:first], *actions, *given[first:], *pages]
    used = set(match_routes(as_requests(traffic.urls), routes)["route"])
    kept = [route for number, route in enumerate(routes) if number in used or route in given]
    guessed_cart = not (carts or platform) and any(route.event == "cart" and not route.captures for route in kept)
    return Draft(list(dict.fromkeys(kept)), platform, certain, guessed_cart)


def _action_routes(
    traffic: Traffic, graph: Graph, carts: list[Action], pages: list[Route], names: Names, guess: bool
) -> list[Route]:
    matched = match_routes(as_requests(traffic.urls), pages)
    viewed = {
        url: subject
        for url, number, subject in zip(traffic.urls, matched["route"], matched["subject"], strict=True)
        if number != NO_ROUTE and pages[number].event == "view"
    }
    products, views = set(viewed.values()) | names.products, sum(url.hits for url in viewed)
    # The form on a product's page may post to that page.
    posting = [replace(route, event="cart", method="POST") for route in pages if route.event == "view"]
    posted = _events([url for url in traffic.urls if url.method == "POST" and _is_page(url, graph)], posting)
    posting = posting if _hits(posted)["cart"] >= max(1, _FEWEST_CARTS * views) else []
    if guess and not posting:
        shares = {action: _share_after_views(action, viewed, views) for action in traffic.actions}
        carts = [action for action in sorted(shares, key=lambda action: -shares[action])[:1] if shares[action] >= 0.6]
        for action in carts:
            action.find_slot(products, by_name=True)
    routes = [route for action in carts for route in action.routes("cart", _placeholder(action, viewed, products))]
    for action in traffic.actions:
        if action.words & words.BOUGHT and action not in carts:
            action.find_slot(products, by_name=False)
            routes += action.routes("purchase")
    routes = sorted(routes, key=lambda route: not route.captures) + posting
    undoing = [action for action in traffic.actions if action.words & words.UNDO and action.terms]
    taken = _events([action.urls[0] for action in undoing], routes)
    return [*(Route(IGNORE, str(action)) for action in undoing if action.urls[0] in taken), *routes]


def _is_page(url: Url, graph: Graph) -> bool:
    sources = (graph.page_of.get(source) for source in url.sources if source.path == url.path)
    return any(page and page.label == PRODUCT for page in sources)


def _posts_to_cart(action: Action) -> bool:
    """Adding happens on other pages than the cart's own."""
    if action.method == "GET" or not action.words & words.CART or action.words & words.UNDO:
        return False
    from_cart = sum(
        count
        for url in action.urls
        for source, count in url.sources.items()
        if any(words.known_words(segment) & (words.CART | words.PRIVATE) for segment in source.segments)
    )
    return 2 * from_cart < action.hits


def _share_after_views(action: Action, viewed: dict[Url, str], views: int) -> float:
    """Some product views lead to a cart request, and little else does. A tracker follows them all."""
    if action.method == "GET" or action.words & (words.UNDO | words.PRIVATE):
        return 0
    after = sum(count for url in action.urls for source, count in url.sources.items() if source in viewed)
    return after / action.hits if _FEWEST_CARTS * views <= action.hits <= _MOST_CARTS * views else 0


def _placeholder(action: Action, viewed: dict[Url, str], products: set[str]) -> str:
    """Ids that no page uses are internal, if each product's page adds one and the same."""
    if 2 * sum(url.hits for url in action.urls if action.product_of(url) in products) >= action.hits:
        return "item_id"
    pairs = Counter[tuple[str, str]]()
    for url in action.urls:
        for source, count in url.sources.items():
            if source in viewed:
                pairs[viewed[source], action.product_of(url)] += count
    by_page = [[count for _, count in rows] for rows in grouped(pairs.items(), lambda row: row[0][0]).values()]
    return "internal_id" if pairs and sum(map(max, by_page)) >= 0.7 * pairs.total() else "item_id"


def _events(urls: list[Url], routes: list[Route]) -> dict[Url, str]:
    numbers = match_routes(as_requests(urls), routes)["route"]
    return {url: routes[number].event for url, number in zip(urls, numbers, strict=True) if number != NO_ROUTE}


def _hits(events: dict[Url, str]) -> Counter[str]:
    hits = Counter[str]()
    for url, event in events.items():
        hits[event] += url.hits
    return hits
