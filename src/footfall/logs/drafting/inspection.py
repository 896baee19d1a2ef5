"""What `footfall inspect` tells of some logs."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
import numpy as np
import polars as pl

from footfall.data.catalog import Catalog
from footfall.errors import FootfallError
from footfall.logs.drafting import words
from footfall.logs.drafting.draft import Traffic, draft_routes
from footfall.logs.drafting.labels import Names
from footfall.logs.drafting.sample import Sample, read_sample
from footfall.logs.drafting.traffic import Url, as_requests, distinct_urls, find_prefixes
from footfall.logs.requests import Fate
from footfall.logs.routes import NO_ROUTE, match_routes
from footfall.logs.shop import LogSettings, Shop, read_shop
from footfall.logs.sources import Paths
from footfall.logs.summary import describe, dropped_by_reason, headline, reason_rows, require_lines, share_row
from footfall.runtime.files import PathLike

_SHOWN = 12
_NOTABLE_SHARE = 0.05  # a site with less of the shop's traffic than this is not the shop


class Row(NamedTuple):
    text: str
    hits: int


@dataclass(frozen=True, repr=False)
class Inspection:
    """Counts of lines are exact. Hits are estimates where `one_visitor_in` is more than 1."""

    log: dict[str, Any]  # lines, logs, formats, first_hour and last_hour
    requests: int  # by people, for other things than assets
    dropped: dict[str, int]
    one_visitor_in: int
    shop: Shop
    platform: str | None
    shapes: list[Row]
    routes: list[Row]
    unmatched: list[Row]
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        return {
            **self.log,
            "requests": self.requests,
            "dropped": self.dropped,
            "bot_share": self.dropped.get("bot", 0) / self.log["lines"],
            "one_visitor_in": self.one_visitor_in,
            "platform": self.platform,
            "shapes": [{"shape": text, "hits": hits} for text, hits in self.shapes],
            "routes": [{"route": text, "hits": hits} for text, hits in self.routes],
            "unmatched": [{"url": text, "hits": hits} for text, hits in self.unmatched],
            "notes": self.notes,
            "shop_toml": self.shop.to_toml(),
        }

    def __repr__(self) -> str:
        lines = [headline(**self.log), share_row(self.requests, self.log["lines"], "requests by people")]
        lines += reason_rows(self.dropped, self.log["lines"])
        estimated = f" (estimated from one visitor in {self.one_visitor_in})" * (self.one_visitor_in > 1)
        for title, rows in (
            (f"Commonest URL shapes{estimated}", self.shapes),
            (f"Routes, starting from the {self.platform} preset" if self.platform else "Routes", self.routes),
            ("Commonest URLs that no route takes", self.unmatched),
        ):
            lines += ["", title, *(share_row(hits, self.requests, text) for text, hits in rows)] if rows else []
        return "\n".join(lines + [""] * bool(self.notes) + self.notes)


def inspect_logs(
    paths: Paths,
    *,
    catalog: Catalog | None = None,
    shop: Shop | PathLike | None = None,
    log_format: str | None = None,
    threads: int | None = None,
) -> Inspection:
    """Describe access logs and draft their routes, or try those of `shop` on them. Paths are as for `read_logs`."""
    given = None if shop is None else read_shop(shop)
    settings = given.log if given else LogSettings(format=log_format)
    sample = read_sample(paths, settings, log_format, threads)
    tally, names = sample.tally, Names.of(catalog)
    fates = tally.fates.sum(axis=0)
    require_lines(tally.lines)
    if sample.requests.is_empty():
        raise FootfallError(
            "\n".join(["No person asked for a page:", *reason_rows(dropped_by_reason(fates), tally.lines)])
        )
    prefixes = settings.prefixes if given else find_prefixes(sample.requests)
    traffic = Traffic.of(distinct_urls(sample.requests, prefixes), names)
    notes, platform = [], None
    if given is None:
        draft = draft_routes(traffic, sample.platform, names)
        given, platform = (
            Shop(tuple(draft.routes), msgspec.structs.replace(settings, prefixes=prefixes)),
            draft.platform,
        )
        given = _with_hosts(given, sample)
        if not draft.certain and draft.routes:
            notes.append(
                "The view route is a guess: no word, cart request or catalogue shows which pages are products."
            )

        if draft.guessed_cart:
            notes.append(
                "The cart route is a guess: its requests follow product views, but nothing in them says that they add "
                "to a cart. If its hits are more than your shop's additions, remove it."
            )
    matched = match_routes(as_requests(traffic.urls), given.routes)
    numbers, hits = matched["route"].to_numpy(), np.array([url.hits for url in traffic.urls])
    route_hits = np.bincount(numbers + 1, hits, len(given.routes) + 1)[1:].astype(int) * sample.one_in
    events = np.array([*(route.event for route in given.routes), ""])[numbers]
    notes += _route_notes(events, matched["subject"], hits, names) + tally.notes(given.log)
    if (problem := tally.crowding.problem()) and not given.log.shared_addresses:
        notes.append(problem)
    shapes = _shapes_of(traffic)
    loose = [url for url, number in zip(traffic.urls, numbers, strict=True) if number == NO_ROUTE]
    return Inspection(
        describe(tally),
        int(fates[Fate.KEPT]),
        dropped_by_reason(fates),
        sample.one_in,
        given,
        platform,
        _commonest([(shapes[url], url) for url in traffic.urls], sample.one_in),
        [Row(str(route), int(count)) for route, count in zip(given.routes, route_hits, strict=True)],
        _commonest([(_shown(url, shapes[url]), url) for url in loose], sample.one_in),
        notes,
    )


def _with_hosts(shop: Shop, sample: Sample) -> Shop:
    """In a log that several sites share, the shop's are those that take its cart requests, or else its views."""
    sites = sample.requests["site"]
    if sites.drop_nulls().n_unique() < 2:
        return shop
    numbers = match_routes(sample.requests, shop.routes, shop.log.prefixes)["route"]
    for event in ("cart", "view"):
        own = sites.filter(numbers.is_in([n for n, route in enumerate(shop.routes) if route.event == event]))
        counts = dict(own.drop_nulls().value_counts().iter_rows())
        hosts = {site for site, count in counts.items() if count >= _NOTABLE_SHARE * len(own)}
        if hosts:
            elsewhere = (~sites.is_in(hosts)).sum() >= _NOTABLE_SHARE * len(sites)
            return Shop(shop.routes, msgspec.structs.replace(shop.log, hosts=tuple(sorted(hosts)) * elsewhere))
    return shop


def _route_notes(events: Any, subjects: pl.Series, hits: Any, names: Names) -> list[str]:
    notes = []
    if not (views := hits[events == "view"].sum()):
        notes.append("No route finds product views. Add one for the shape that product pages have.")
    elif names.products:
        share = hits[(events == "view") & subjects.is_in(names.products).to_numpy()].sum() / views
        notes.append(f"{share:.0%} of product views name a product of the catalogue.")
    if "cart" not in events:
        notes.append("No route finds cart requests. Without one, models learn what is viewed next.")
    return notes


def _shapes_of(traffic: Traffic) -> dict[Url, str]:
    shapes = {url: f"GET {shape}" for shape, pages in traffic.shapes.items() for page in pages for url in page.urls}
    for action in traffic.actions:
        method = action.method if action.method in ("GET", "POST", "PUT", "HEAD", "PATCH", "DELETE") else "OTHER"
        shapes |= dict.fromkeys(action.urls, f"{method} {action}")
    return shapes


def _shown(url: Url, shape: str) -> str:
    """The URL itself if several visitors asked for it and nothing in it looks private, else its shape."""
    private = any(words.known_words(segment) & words.PRIVATE for segment in url.segments)
    if private or "?" in shape or url.visitors < words.MIN_VISITORS or not all(map(words.may_show, url.segments)):
        return shape
    return f"{shape.partition(' ')[0]} {url.path}"


def _commonest(rows: list[tuple[str, Url]], scale: int) -> list[Row]:
    counts = Counter[str]()
    for text, url in rows:
        counts[text] += url.hits * scale
    return [Row(*row) for row in counts.most_common(_SHOWN)]
