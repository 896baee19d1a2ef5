"""The schema.org things on a page, from JSON-LD and microdata alike, as plain dictionaries."""

import html
import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypeAlias

from selectolax.lexbor import LexborHTMLParser, LexborNode

Thing: TypeAlias = dict[str, Any]

_WRAPPERS = ("@graph", "mainEntity", "breadcrumb")  # but not lists of related products
_DEEPEST = 6


def things_on(page: LexborHTMLParser) -> list[Thing]:
    found: list[Any] = []
    nodes: dict[str, list[Thing]] = {}

    def note(thing: Thing) -> Thing:
        if isinstance(name := thing.get("@id"), str):
            nodes.setdefault(name, []).append(thing)
        return thing

    for script in page.css('script[type*="ld+json"]'):
        with suppress(ValueError, RecursionError):  # one broken block should not cost the others
            found.append(json.loads(script.text(), strict=False, object_hook=note))
    for alike in nodes.values():  # a bare {"@id": ...} stands for the thing of that name
        fullest = max(alike, key=len)
        for reference in (thing for thing in alike if len(thing) == 1):
            reference.update(fullest)
    found += [_microdata(node) for node in page.css("[itemscope]:not([itemprop])")]
    return list(_unwrapped(found))


def is_a(thing: Thing, *types: str) -> bool:
    return any(name.rpartition("/")[2].removeprefix("schema:") in types for name in texts(thing, "@type"))


def parts(thing: Thing, *names: str) -> list[Thing]:
    return [value for name in names for value in _listed(thing.get(name)) if isinstance(value, dict)]


def texts(thing: Thing, *names: str) -> list[str]:
    """The values of these properties. Of a value that is itself a thing, such as a Brand, its name or address."""
    found = []
    for value in (value for name in names for value in _listed(thing.get(name))):
        if isinstance(value, dict):
            labels = (label for key in ("url", "contentUrl", "name", "@id") for label in _listed(value.get(key)))
            named = None if "image" in names else next(iter(_listed(value.get("name"))), None)
            value = named or next(labels, None)
        if isinstance(value, str | int | float) and (text := " ".join(_unescaped(str(value)).split())):
            found.append(text)
    return found


def _unescaped(text: str) -> str:
    """Shops escape their JSON-LD as if it were HTML. The `&copy=1` of a URL is no entity."""
    return html.unescape(text) if ";" in text else text


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _unwrapped(value: Any, depth: int = 0) -> Iterator[Thing]:
    for thing in _listed(value) if depth < _DEEPEST else ():
        if isinstance(thing, dict):
            yield thing
            thing = parts(thing, *_WRAPPERS)
        if isinstance(thing, list):
            yield from _unwrapped(thing, depth + 1)


def _microdata(scope: LexborNode, depth: int = 0) -> Thing:
    thing: Thing = {"@type": (scope.attributes.get("itemtype") or "").split()}
    waiting = list(scope.iter())[::-1]
    while waiting:
        node = waiting.pop()
        attributes = node.attributes if node.is_element_node else {}
        for name in (attributes.get("itemprop") or "").split():
            if "itemscope" in attributes:
                value: Any = _microdata(node, depth + 1) if depth < _DEEPEST else None
            else:
                link = attributes.get("href") if name not in ("name", "brand", "category") else None
                value = attributes.get("content") or attributes.get("src") or link or node.text()
            thing.setdefault(name, []).append(value)
        if "itemscope" not in attributes:
            waiting += list(node.iter())[::-1]
    return thing
