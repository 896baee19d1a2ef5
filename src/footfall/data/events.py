"""The kinds of event, and how one event is packed into an integer."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from footfall.errors import FootfallError

KINDS = ("category", "view", "cart", "purchase")
CATEGORY, VIEW, CART, PURCHASE = range(len(KINDS))

# A coded event is `subject << KIND_BITS | kind`, where the subject is a token of the vocabulary.
KIND_BITS = 2
KIND_MASK = (1 << KIND_BITS) - 1

LEVEL_SEPARATOR = " > "
SESSION_GAP_SECONDS = 30 * 60
# The keyword arguments of `read_sessions`, for those who would not load Polars to learn them.
_COLUMNS = ("session", "visitor", "item", "time", "event", "category", "date")
TABLE_OPTIONS = (*(f"{role}_column" for role in _COLUMNS), "event_names", "date_order")

_KIND_OF = {name: kind for kind, name in enumerate(KINDS)}
_SILENT = re.compile("['’\u0300-\u036f]")
_BETWEEN_WORDS = re.compile(r"[\W_]+")


def slug(text: str) -> str:
    """Text as shops spell it in a URL: "Men's Café" becomes "mens-cafe"."""
    letters = unicodedata.normalize("NFC", _SILENT.sub("", unicodedata.normalize("NFKD", text.casefold())))
    return _BETWEEN_WORDS.sub("-", letters).strip("-") or text.strip()


def levels(category: str) -> list[str]:
    return [level for part in category.split(">") if (level := part.strip())]


@lru_cache(maxsize=4096)
def category_key(category: str) -> str:
    """What a category is known by, whether a feed spells it out or a URL gives its slugs."""
    return LEVEL_SEPARATOR.join(map(slug, levels(category)))


def as_texts(names: Any) -> list[str]:
    """Events or ids as a caller gives them: one or several, each a text or a whole number."""
    if type(names) not in (list, tuple):
        if hasattr(names, "columns") or isinstance(names, Mapping):
            raise FootfallError("Give one visitor's events as a list. For a table of sessions, use recommend_batch.")
        names = names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    return [name if isinstance(name, str) else _whole_number(name) for name in names]


def _whole_number(name: Any) -> str:
    if not hasattr(name, "__index__"):
        raise FootfallError(f"An event is a text such as 'blue-cap' or 'cart:blue-cap', not {name!r}.")
    return str(name)


def split_event(event: str) -> tuple[int, str]:
    """The kind and the subject of a text such as `blue-cap`, `cart:blue-cap` or `category:Hats`."""
    prefix, colon, rest = event.partition(":")
    kind = _KIND_OF.get(prefix.lower()) if colon else None
    return (VIEW, event) if kind is None else (kind, rest.strip())
