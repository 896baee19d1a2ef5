"""The second pass: the hits of some visitors become their sessions."""

from typing import NamedTuple

import numpy as np

from footfall.data.events import CART, PURCHASE, SESSION_GAP_SECONDS, VIEW
from footfall.logs.bots import Conduct, Habits, behaves_as_crawler
from footfall.logs.hashing import mixed, number
from footfall.logs.origins import Origins
from footfall.logs.requests import Fate
from footfall.logs.scanning import (
    AHEAD,
    ASSET,
    INTERNAL_ID,
    NO_REFERRER,
    NO_SUBJECT,
    OTHER_PAGE,
    OTHER_REQUEST,
    REDIRECTS,
    ROBOTS_TXT,
    SIGN_SECONDS,
    SKIP_LISTS,
)
from footfall.runtime.arrays import Array

NO_PAGE = 0

_REDIRECT_SECONDS = 10


class Context(NamedTuple):
    """What only the whole of the first pass can tell."""

    subjects: Array  # sorted hashes
    links: Array  # rows of an internal id, in rising order, and the product that it stands for
    origins: Origins
    habits: Habits


class Partition(NamedTuple):
    lengths: Array  # one for each session
    entries: Array  # for each session, the page from which it came, as in `page_hashes`
    kinds: Array
    subjects: Array  # places in Context.subjects
    seconds: Array
    lines: Array
    fates: Array  # how many hits of each were dropped here


def sessionise(hits: Array, context: Context) -> Partition:
    is_sign = hits["kind"] >= ASSET
    signs, hits = hits[is_sign], hits[~is_sign]
    first_lines, ranks, families = context.origins
    logs = np.searchsorted(first_lines, hits["line"], "right") - 1
    order = np.argsort(hits["second"].astype(np.int64) * len(ranks) + ranks[logs], kind="stable")
    order = order[np.argsort(number(hits["visitor"][order])[0], kind="stable")]
    copies = _copies(hits["text"][order], logs[order], families)
    fates = np.zeros(len(Fate), np.int64)
    fates[Fate.DUPLICATE] = np.count_nonzero(hits["kind"][order[copies]] <= PURCHASE)
    hits = hits.take(order[~copies])

    opens = _changes(hits["visitor"])
    opens[1:] |= np.diff(hits["second"].astype(np.int64)) > SESSION_GAP_SECONDS
    sessions = np.cumsum(opens)
    unseen = _never_shown(hits, sessions)
    fates[Fate.PREFETCH] = np.count_nonzero(unseen)
    # A request that is no page, such as a beacon, may slip in between a cart request and its redirect.
    pages = np.flatnonzero((hits["kind"] != OTHER_REQUEST) & ~unseen)
    hits, sessions = hits.take(pages), sessions[pages]
    subjects = _products(hits, sessions, context.links)

    keep = hits["kind"] <= PURCHASE
    crawling = np.zeros(len(hits), np.bool_)
    crawling[keep] = _crawling(hits[keep], sessions[keep], signs, context.habits)
    for fate, dropped in (
        (Fate.CRAWLER, crawling),
        (Fate.AFTER_CART, _after_cart(hits, sessions, subjects)),
        (Fate.NO_PRODUCT, subjects == NO_SUBJECT),
    ):
        fates[fate] = np.count_nonzero(keep & dropped)
        keep &= ~dropped

    starts = np.flatnonzero(_changes(sessions[keep]))
    # A visit may go on with a request that is no event, or that names no referrer.
    telling = np.flatnonzero((hits["referrer_kind"] != NO_REFERRER) | (hits["kind"] <= VIEW))
    telling = np.append(telling, len(hits) - 1)[np.searchsorted(sessions[telling], sessions[keep][starts])]
    entries = _entries(hits[telling]) * (sessions[telling] == sessions[keep][starts])
    hits = hits[keep]
    return Partition(
        np.diff(starts, append=len(hits)),
        entries,
        hits["kind"].copy(),
        np.searchsorted(context.subjects, subjects[keep]).astype(np.int32),
        hits["second"].copy(),
        hits["line"].copy(),
        fates,
    )


def _changes(values: Array) -> Array:
    changes = np.ones(len(values), np.bool_)
    changes[1:] = values[1:] != values[:-1]
    return changes


def _copies(texts: Array, logs: Array, families: Array) -> Array:
    """A line may rightly repeat within a log. Its nth showing is a copy if an overlapping log had an nth."""
    copies = np.zeros(len(texts), np.bool_)
    if len(set(families.tolist())) < len(families):
        codes = number(mixed(texts, logs))[0]
        order = np.argsort(codes, kind="stable")
        showing = np.empty(len(texts), np.int64)
        showing[order] = np.arange(len(texts)) - np.searchsorted(codes[order], codes[order])
        copies[:] = True
        copies[number(mixed(texts, families[logs], showing))[1]] = False
    return copies


def _never_shown(hits: Array, sessions: Array) -> Array:
    """The pages that were fetched ahead and not opened.

    A click on one that was fetched ahead sends no request. It shows only as the referrer of a later one.
    """
    unseen: Array = (hits["flags"] & AHEAD > 0) & (hits["kind"] <= VIEW)
    if not unseen.any():
        return unseen
    pages, referrers = (
        mixed(sessions, hits["kind"], hits["subject"]),
        mixed(sessions, hits["referrer_kind"], hits["referrer"]),
    )
    codes = number(np.concatenate([pages, referrers]))[0].astype(np.int64).reshape(2, -1)
    fetches, mentions = codes << 32 | np.arange(len(hits))
    fetches = np.sort(fetches[~unseen | (pages != referrers)])  # a page may fetch its own link ahead
    latest = np.append(-1, fetches)[np.searchsorted(fetches, mentions)]
    unseen[latest[latest >> 32 == mentions >> 32] & 0xFFFFFFFF] = False
    return unseen


def _products(hits: Array, sessions: Array, links: Array) -> Array:
    """Each hit's subject. A cart request without one takes the referring product, else the last one viewed."""
    viewed = np.maximum.accumulate(np.where(hits["kind"] == VIEW, np.arange(len(hits)), 0))
    in_session = (sessions[viewed] == sessions) & (hits["kind"][viewed] == VIEW)
    guess = np.where(hits["referrer_kind"] == VIEW, hits["referrer"], hits["subject"][viewed] * in_session)
    idless = (hits["kind"] == CART) & (hits["subject"] == NO_SUBJECT)
    if (choosy := hits["flags"] & SKIP_LISTS > 0).any():
        is_page = (hits["kind"] <= VIEW) | (hits["kind"] == OTHER_PAGE)
        still_there = np.maximum.accumulate(np.where(is_page, np.arange(len(hits)), 0)) == viewed
        idless &= ~choosy | (hits["referrer_kind"] == VIEW) | ((hits["referrer_kind"] == NO_REFERRER) & still_there)
    subjects = np.where(idless, guess, hits["subject"])
    if len(links):
        internal = np.flatnonzero(hits["flags"] & INTERNAL_ID)
        ids, products = links.take(np.searchsorted(links[:, 0], subjects[internal]), axis=0, mode="clip").T
        subjects[internal] = np.where(ids == subjects[internal], products, subjects[internal])
    return subjects


def _after_cart(hits: Array, sessions: Array, subjects: Array) -> Array:
    """The pages to which a cart request redirected. Browsers follow at once, and keep the referrer."""
    cart, page = hits[:-1], hits[1:]
    after = np.zeros(len(hits), np.bool_)
    after[1:] = (
        (cart["kind"] == CART)
        & (cart["flags"] & REDIRECTS > 0)
        & (page["kind"] <= VIEW)
        & (sessions[1:] == sessions[:-1])
        & (page["second"] - cart["second"] <= _REDIRECT_SECONDS)
        & (
            (page["referrer"] == cart["referrer"])
            | (subjects[1:] == subjects[:-1])
            | (subjects[1:] == cart["referrer"])
        )
    )
    return after


def _crawling(events: Array, sessions: Array, signs: Array, habits: Habits) -> Array:
    opens = _changes(sessions)
    starts = np.flatnonzero(opens)
    lengths = np.diff(starts, append=len(events))
    seconds = events["second"].astype(np.int64)
    gaps = np.diff(seconds, prepend=0)
    moments = mixed(events["visitor"], seconds // SIGN_SECONDS)

    def ever(happened: Array) -> Array:
        return np.logical_or.reduceat(happened, starts)

    def showed(kind: int) -> Array:
        chosen = signs[signs["kind"] == kind]
        codes = number(np.concatenate([mixed(chosen["visitor"], chosen["second"] // SIGN_SECONDS), moments]))[0]
        return ever(codes[len(chosen) :] <= codes[: len(chosen)].max(initial=-1))

    longest = np.maximum.reduceat(np.where(opens, 0, gaps), starts)
    conduct = Conduct(
        events=lengths,
        pages=np.add.reduceat(events["kind"] <= VIEW, starts, dtype=np.int64),
        duration=seconds[starts + lengths - 1] - seconds[starts],
        gap_spread=longest - np.minimum.reduceat(np.where(opens, np.repeat(longest, lengths), gaps), starts),
        loaded_assets=showed(ASSET),
        sent_referrers=ever(events["referrer_kind"] != NO_REFERRER),
        read_robots_txt=showed(ROBOTS_TXT),
        purchased=ever(events["kind"] == PURCHASE),
    )
    return np.repeat(behaves_as_crawler(conduct, habits), lengths)


def _entries(firsts: Array) -> Array:
    return page_hashes(firsts["referrer_kind"], firsts["referrer"]) * (firsts["referrer_kind"] <= VIEW)


def page_hashes(kinds: Array, subjects: Array) -> Array:
    return mixed(kinds, subjects)
