"""Routes, which say which requests are events, and matching requests against them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from urllib.parse import quote

import numpy as np
import polars as pl

from footfall.data.events import KINDS, LEVEL_SEPARATOR
from footfall.errors import FootfallError, require_choice
from footfall.logs.rewriting import replace_rare, rewrite
from footfall.logs.urls import ENCODED_SLASH, decode, is_asset
from footfall.runtime.arrays import Array

IGNORE = "ignore"
NO_ROUTE = -1

_PLACEHOLDER = re.compile(r"\{(\w+)(\.\.\.|:int)?\}")
_SUBJECTS = ("item_id", "internal_id", "category")
_GROUP = re.compile(r"\(\?P?<(\w+)>")
# Paging, filters and searches are no levels of a category, and a search is the visitor's own text.
_WITHIN_CATEGORY = r"(?i)/(?:(?:page|seite|pagina)/\d+(?:/.*|$)|(?:filter|sort|q|search|suche)/.+)"
_NO_ROWS, _NO_SUBJECTS = np.empty(0, np.int64), pl.Series(dtype=pl.String)


@dataclass(frozen=True)
class Route:
    """One [[route]] of shop.toml. It has a `url` with placeholders, or a `regex` over the path."""

    event: str
    url: str | None = None
    method: str | None = None
    regex: str | None = None
    only: tuple[str, ...] | None = None  # the captured values that count
    skip_lists: bool = False  # a cart request counts only from a product's page

    def __post_init__(self) -> None:
        require_choice("event", self.event, (*KINDS, IGNORE))
        if (self.url is None) == (self.regex is None):
            raise FootfallError("Give it either a `url` or a `regex`.")
        if self.url is not None and re.search("^(?!/|https?://)|[{}]", _PLACEHOLDER.sub("x", self.url)):
            raise FootfallError('Its url must start with "/", and placeholders look like {item_id} or {category...}.')
        wanted = "category" if self.event == "category" else "item_id"
        fits = self.captures == [wanted] or (self.captures == ["internal_id"] and self.event in ("cart", "purchase"))
        if not fits and (self.captures or self.event not in ("cart", IGNORE) or self.only):
            raise FootfallError(f"A route for {self.event} must capture {{{wanted}}} once, and nothing else.")
        if self.skip_lists and (self.event != "cart" or self.captures):
            raise FootfallError("`skip_lists` is for a cart route that captures no id.")
        try:
            pl.Series([""]).str.contains(self._patterns[0])
        except pl.exceptions.ComputeError:
            raise FootfallError("Its regex is not a valid regular expression.") from None

    def __str__(self) -> str:
        named = f" (only {len(self.only)} listed)" if self.only else ""
        return " ".join(part for part in (self.event, self.method, self.url or self.regex) if part) + named

    @property
    def captures(self) -> list[str]:
        return [name for pattern in self._patterns for name in _GROUP.findall(pattern)]

    @cached_property
    def _patterns(self) -> list[str]:
        """A regular expression for the path, then one for each named query parameter."""
        if self.url is None:
            return [f"^(?:{self.regex})$"]
        path, _, query = re.sub("^https?://[^/?]*", "", self.url).partition("?")
        return [_path_pattern(path), *(_parameter_pattern(parameter) for parameter in query.split("&") if parameter)]

    def match(self, requests: pl.DataFrame) -> tuple[Array, pl.Series]:
        """The `row` and the subject of each request that matches. The subject is empty if the route captures none."""
        shows_page = self.event in ("view", "category")
        methods = [self.method.upper()] if self.method else ["GET"] if shows_page else ["GET", "POST", "PUT"]
        # The named parameters come first, since most requests have no query and fail at once.
        tests = [("query" if place else "path", pattern) for place, pattern in enumerate(self._patterns)][::-1]
        for column, pattern in tests:
            requests = requests.filter(requests[column].str.contains(pattern))
            if requests.is_empty():
                return _NO_ROWS, _NO_SUBJECTS
        # /product/cap.jpg is no view, but a route may ask for /data/{item_id}.json.
        pages_only = shows_page and not re.search(r"\.(?:json|xml|js)\b", self.url or self.regex or "")
        requests = requests.filter(pl.col("method").is_in(methods), ~(pl.col("asset") & pages_only))
        rows = requests["row"].to_numpy()
        if not self.captures:
            return rows, pl.repeat("", len(rows), eager=True)
        column, pattern = next(test for test in tests if _GROUP.search(test[1]))
        subjects = requests[column].str.extract(pattern, _group_number(pattern)).fill_null("")
        if column == "query":
            subjects = rewrite(subjects.str.replace_all("+", " ", literal=True), "%", decode)
        if self.event == "category":
            subjects = replace_rare(subjects, _WITHIN_CATEGORY, "")
            subjects = subjects.str.strip_chars("/").str.replace_all("/", LEVEL_SEPARATOR, literal=True)
        subjects = replace_rare(subjects, ENCODED_SLASH, "/").str.strip_chars()
        if self.only is None and self.event in ("cart", IGNORE):
            return rows, subjects
        counts = subjects != "" if self.only is None else subjects.is_in(self.only)
        return rows[counts.to_numpy()], subjects.filter(counts)


def match_routes(requests: pl.DataFrame, routes: Sequence[Route], prefixes: Sequence[str] = ()) -> pl.DataFrame:
    """For each `method`, `path` and `query`: the first `route` to match, its `subject`, and if it is an `asset`."""
    requests = requests.select("method", "query", path=without_prefix(prefixes), asset=is_asset(pl.col("path")))
    waiting = requests.with_row_index("row")
    numbers = np.full(len(requests), NO_ROUTE, np.int32)
    places, found = np.zeros(len(requests), np.int64), [pl.Series([""])]
    for number, route in enumerate(routes):
        rows, subjects = route.match(waiting)
        if len(rows):
            numbers[rows], places[rows] = number, np.arange(len(rows)) + sum(map(len, found))
            found.append(subjects)
            waiting = waiting.filter(pl.Series(numbers[waiting["row"].to_numpy()] == NO_ROUTE))
    return pl.DataFrame({"asset": requests["asset"], "route": numbers, "subject": pl.concat(found).gather(places)})


@cache
def _group_number(pattern: str) -> int:
    groups = pl.Series([""]).str.extract_groups(pattern).struct.fields
    return next(number for number, name in enumerate(groups, 1) if name in _SUBJECTS)


def without_prefix(prefixes: Sequence[str], column: str = "path") -> pl.Expr:
    if not prefixes:
        return pl.col(column)
    choices = "|".join(_literal(prefix.strip("/")) for prefix in sorted(prefixes, key=len, reverse=True))
    return pl.col(column).str.replace(f"(?i)^/(?:{choices})(?:/|$)", "/")


def _path_pattern(path: str) -> str:
    pattern = ""
    for segment in filter(None, path.split("/")):
        whole = _PLACEHOLDER.fullmatch(segment)
        optional = whole and whole[2] == "..." and whole[1] not in _SUBJECTS
        pattern += "(?:/.*?)?" if optional else "/" + _text_pattern(segment, "[^/]")
    return f"(?i)^{pattern}/?$"


def _parameter_pattern(parameter: str) -> str:
    name, _, value = parameter.partition("=")
    spellings = f"(?:{_literal(name)}|{_literal(quote(decode(name)))})"
    rest = "=" + _text_pattern(value, "[^&]") if value else "(?:=[^&]*)?"
    return f"(?i)(?:^|&){spellings}{rest}(?:&|$)"


def _text_pattern(text: str, character: str) -> str:
    parts = _PLACEHOLDER.split(text)
    pattern = _literal(parts[0])
    for name, sort, literal in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        # A greedy placeholder leaves the last word to the next one: /{name}-{item_id} finds 7 in /red-cap-7.
        body = "[0-9]+" if sort == ":int" else ".+?" if sort and character == "[^/]" else character + "+"
        pattern += (f"(?P<{name}>{body})" if name in _SUBJECTS else body) + _literal(literal)
    return pattern


def _literal(text: str) -> str:
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", decode(text))
