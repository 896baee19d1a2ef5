"""The first pass: each block of lines becomes hits, compact records of the requests that may matter to a session."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from footfall.data.events import CART, KINDS, PURCHASE, VIEW
from footfall.errors import FootfallError
from footfall.logs.blocks import Block, Piece
from footfall.logs.hashing import mixed, number
from footfall.logs.requests import Fate, Requests
from footfall.logs.routes import IGNORE, match_routes
from footfall.logs.shop import Shop
from footfall.logs.tally import BlockTally, tally_block
from footfall.logs.urls import looks_personal, split_urls
from footfall.runtime.arrays import Array, offsets_of

# Kinds of hit beside the events. Pages without a route keep a session open, and the last two tell of crawlers.
OTHER_PAGE, OTHER_REQUEST, ASSET, ROBOTS_TXT, NO_REFERRER = range(len(KINDS), len(KINDS) + 5)

HIT = np.dtype(
    [
        ("visitor", np.uint64),  # a hash under the run's key
        ("text", np.uint64),  # the same of the whole line
        ("subject", np.uint64),  # a hash of the product or category, or NO_SUBJECT
        ("referrer", np.uint64),  # the subject of the referring page
        ("line", np.int64),
        ("second", np.uint32),
        ("kind", np.uint8),
        ("referrer_kind", np.uint8),
        ("flags", np.uint8),
        ("repeated_minutes", np.uint8),  # see Times.repeated
    ]
)
REDIRECTS, INTERNAL_ID, SKIP_LISTS, AHEAD = 1, 2, 4, 8  # the flags
NO_SUBJECT = 0
BUCKETS = 256
SIGN_SECONDS = 1800  # one asset hit stands for all that a visitor loads in this time


class Plan(NamedTuple):
    shop: Shop
    key: int  # random, and thrown away after the run
    openings: Array  # sorted hashes of each log's first lines
    landmarks: Array  # sorted marks of the stretches that a store has taken in
    polars: str = pl.__version__  # its hashes differ between versions


@dataclass
class Scanned:
    tally: BlockTally
    hits: Array  # by bucket of visitors, then in the log's order
    offsets: Array  # of the buckets
    names: pl.Series  # of the subjects
    route_hits: Array
    referred: int  # events with a referrer
    links: Array  # for each request with an internal id that came from a product page: that id and the product
    openings: list[tuple[int, int]]  # those of the plan that stand in this block, each with its line
    landmarks: list[tuple[int, int]]  # the same


def scan(piece: Piece, plan: Plan) -> list[Scanned]:
    if plan.polars != pl.__version__:
        raise FootfallError(f"A worker has Polars {pl.__version__}. Install {plan.polars} there too.")
    return [_scan_block(block, plan) for block in piece.blocks()]


def subject_hashes(names: pl.Series) -> Array:
    hashes: Array = names.hash().to_numpy() * (names != "").to_numpy()
    return hashes


def _scan_block(block: Block, plan: Plan) -> Scanned:
    requests = Requests(block, plan.shop.log, plan.key)
    urls, referrers, referrer_codes = _route_block(requests, plan.shop)
    kinds = requests.of_url(urls["kind"])
    signs = np.flatnonzero((kinds >= ASSET) & np.isin(requests.fates, (Fate.KEPT, Fate.FAILED)))
    requests.drop(requests.ahead & (kinds > VIEW), Fate.PREFETCH)
    requests.drop(kinds >= ASSET, Fate.ASSET)
    # A shop answers a cart request with 302 or 303. After any other redirect, the browser sends the request again.
    acts = np.isin(kinds, (CART, PURCHASE)) & np.isin(requests.status, (302, 303))
    requests.drop((requests.status >= 300) & (requests.status != 304) & ~acts, Fate.REDIRECT)
    requests.drop(requests.of_url(urls["personal"]), Fate.PERSONAL)
    pages = requests.kept()
    requests.drop(kinds > PURCHASE, Fate.NO_ROUTE)
    events = requests.kept()

    seconds = requests.times.seconds
    signs = signs[number(mixed(requests.visitors[signs], seconds[signs] // SIGN_SECONDS, kinds[signs]))[1]]
    rows = np.concatenate([pages, signs])
    buckets = (requests.visitors[rows] % BUCKETS).astype(np.uint8)
    rows = rows[np.argsort(buckets, kind="stable")]
    texts, hits = requests.fields.line_hashes(), np.zeros(len(rows), HIT)
    hits["visitor"], hits["line"], hits["second"] = requests.visitors[rows], rows, seconds[rows]
    hits["text"] = mixed(texts[rows], hits["visitor"])
    hits["kind"], hits["subject"] = kinds[rows], subject_hashes(urls["subject"])[requests.url_codes[rows]]
    hits["repeated_minutes"] = requests.times.repeated[rows] // 60
    hits["referrer_kind"] = referrers["kind"].to_numpy()[referrer_codes[rows]]
    hits["referrer"] = subject_hashes(referrers["subject"])[referrer_codes[rows]]
    routes = requests.of_url(urls["route"])
    hits["flags"] = _flags(plan.shop, routes[rows]) | acts[rows] * REDIRECTS | requests.ahead[rows] * AHEAD

    # A cart request may take its product from the referring page.
    named = urls["subject"].gather(np.unique(requests.url_codes[events]))
    referred = referrers["subject"].gather(np.unique(referrer_codes[events[kinds[events] >= CART]]))
    linked = hits[(hits["flags"] & INTERNAL_ID > 0) & (hits["referrer_kind"] == VIEW)]
    opening = _among(texts, plan.openings)
    marks = requests.marks()
    known = _among(marks, plan.landmarks)
    return Scanned(
        tally_block(block, requests, pages, marks),
        hits,
        offsets_of(np.bincount(buckets, minlength=BUCKETS)),
        # Adding to the texts copies them, so that they do not hold on to the whole block's URLs.
        pl.concat([named, referred]).unique() + "",
        np.bincount(routes[events], minlength=len(plan.shop.routes)),
        int(np.count_nonzero((hits["referrer_kind"] != NO_REFERRER) & (hits["kind"] <= PURCHASE))),
        np.column_stack([linked["subject"], linked["referrer"]]),
        list(zip(opening.tolist(), texts[opening].tolist(), strict=True)),
        list(zip(requests.readable[known].tolist(), marks[known].tolist(), strict=True)),
    )


def _route_block(requests: Requests, shop: Shop) -> tuple[pl.DataFrame, pl.DataFrame, Array]:
    """The block's URLs and referrers, routed, and each line's place among the referrers.

    Most referrers are also requested in the block, so both are routed together, and each page only once.
    """
    rows = requests.kept()
    codes, texts = requests.fields.column("referrer", rows)
    both = pl.concat([requests.urls, split_urls(texts).with_columns(method=pl.lit("GET"))])
    places, firsts = number(both.hash_rows().to_numpy())
    routed = _routed(both[firsts], shop)
    referrer_codes = np.zeros(len(requests.fates), np.int32)
    referrer_codes[rows] = codes + 1
    referrers = routed[places[len(requests.urls) :]].select(
        kind=pl.when(texts == "").then(NO_REFERRER).when("personal").then(OTHER_PAGE).otherwise("kind").cast(pl.UInt8),
        subject=pl.when((texts == "") | pl.col("personal")).then(pl.lit("")).otherwise("subject"),
    )
    nowhere = pl.DataFrame({"kind": [NO_REFERRER], "subject": [""]}, referrers.schema)
    return routed[places[: len(requests.urls)]], pl.concat([nowhere, referrers]), referrer_codes


def _flags(shop: Shop, routes: Array) -> Array:
    # The last entries serve NO_ROUTE.
    internal = np.array([*(route.captures == ["internal_id"] for route in shop.routes), False])
    skipping = np.array([*(route.skip_lists for route in shop.routes), False])
    flags: Array = internal[routes] * INTERNAL_ID | skipping[routes] * SKIP_LISTS
    return flags


def _routed(urls: pl.DataFrame, shop: Shop) -> pl.DataFrame:
    """Each URL's `route`, `subject` and `kind` of hit, and whether the subject looks `personal`."""
    routed = match_routes(urls, shop.routes, shop.log.prefixes)
    # The last entry serves NO_ROUTE.
    events = [OTHER_PAGE if route.event == IGNORE else KINDS.index(route.event) for route in shop.routes]
    kinds = np.array([*events, OTHER_PAGE], np.uint8)[routed["route"].to_numpy()]
    other = kinds == OTHER_PAGE
    kinds[other & (urls["method"] != "GET").to_numpy()] = OTHER_REQUEST
    kinds[other & routed["asset"].to_numpy()] = ASSET
    kinds[(urls["path"] == "/robots.txt").to_numpy()] = ROBOTS_TXT
    return routed.with_columns(kind=kinds, personal=looks_personal(pl.col("subject")))


def _among(values: Array, known: Array) -> Array:
    """The places of the values that the sorted array holds."""
    if not len(known):
        return np.empty(0, np.int64)
    return np.flatnonzero(known.take(np.searchsorted(known, values), mode="clip") == values)
