"""Requests, one at a time: within scope and robots.txt at every redirect, at a set pace, and of a limited size."""

import time
from collections.abc import Callable
from email.utils import mktime_tz, parsedate_tz
from typing import NamedTuple
from urllib.parse import urljoin

import httpx
from protego import Protego

from footfall.crawl.scope import Scope, absolute
from footfall.errors import FootfallError

AGENT = "footfall"
PAGE_BYTES = 10 * 2**20
_ATTEMPTS = 4
_MOST_REDIRECTS = 10
_LONGEST_WAIT = 600  # seconds; a site that asks for more ends the run
_SILENCE, _REPLY_SECONDS = 20, 120
_BARRED = (401, 403)
_BUSY = (408, 429, 500, 502, 503, 504)


class Reply(NamedTuple):
    url: str  # after redirects
    body: bytes
    charset: str | None = None  # if the header names one


class Skipped(Exception):
    """A URL that gave no page. Its text says why, in a few words."""


class Unavailable(Skipped):
    """The site could not answer now, but may later."""


class Barred(Unavailable):
    """A firewall that has had enough of the crawl says this of every page. Some hosts say it of a missing file."""


class Fetcher:
    def __init__(self, scope: Scope, delay: float, not_before: float, on_wait: Callable[[float], None]) -> None:
        """`on_wait` hears each time, in seconds since 1970, before which the site wants no request."""
        self._scope, self._delay, self._not_before, self._on_wait = scope, delay, not_before, on_wait
        self._robots: dict[str, Protego] = {}
        self._client = httpx.Client(headers={"User-Agent": f"{AGENT} (catalogue crawler)"}, timeout=_SILENCE)

    def close(self) -> None:
        self._client.close()

    def robots(self, url: str) -> Protego:
        address = urljoin(url, "/robots.txt")
        if address not in self._robots:
            try:
                rules = self.get(address, obeying=False).body.decode("utf-8-sig", "replace")
            except Skipped as reason:
                if isinstance(reason, Unavailable) or not str(reason).startswith("status 4"):
                    raise FootfallError(f"Cannot read {address} ({reason}), so nothing may be crawled.") from reason
                rules = ""  # no robots.txt, no rules
            robots = self._robots[address] = Protego.parse(rules)
            rate = robots.request_rate(AGENT)
            asked = max(robots.crawl_delay(AGENT) or 0, rate.seconds / max(rate.requests, 1) if rate else 0)
            if asked > self._delay:
                self._delay, self._not_before = asked, time.time() + asked
        return self._robots[address]

    def get(self, url: str, most_bytes: int = PAGE_BYTES, *, obeying: bool = True) -> Reply:
        for _ in range(_MOST_REDIRECTS + 1):
            if not self._scope.is_on_site(url):
                raise Skipped("leads to another site")
            if obeying and self._scope.acts(url):
                raise Skipped("leads to a cart or a login")
            if obeying and not self.robots(url).can_fetch(url, AGENT):
                raise Skipped("forbidden by robots.txt")
            response, body = self._insisting(url, most_bytes)
            if response.is_success:
                return Reply(url, body, response.charset_encoding and response.encoding)
            if obeying and response.status_code in _BARRED:
                raise Barred(f"status {response.status_code}")
            if not response.has_redirect_location or not (url := absolute(response.headers["location"], url) or ""):
                raise Skipped(f"status {response.status_code}")
        raise Skipped("redirects without end")

    def _insisting(self, url: str, most_bytes: int) -> tuple[httpx.Response, bytes]:
        for attempt in range(_ATTEMPTS):
            self._wait()
            pause = 2.0**attempt
            try:
                response, body = self._request(url, most_bytes)
            except (httpx.InvalidURL, httpx.DecodingError, UnicodeError) as error:
                raise Skipped("unreadable") from error
            except httpx.TransportError as error:
                reason = f"no answer: {error or 'timed out'}"
            else:
                if response.status_code not in _BUSY:
                    self._not_before = time.time() + self._delay
                    return response, body
                reason = f"status {response.status_code}"
                if (asked := _retry_after(response)) is not None:
                    pause = asked
                    self._on_wait(time.time() + asked)
            self._not_before = time.time() + max(pause, self._delay)
        raise Unavailable(reason)

    def _wait(self) -> None:
        seconds = self._not_before - time.time()
        if seconds > _LONGEST_WAIT:
            raise FootfallError(f"The site asks for a pause of {seconds / 60:,.0f} minutes. Run this again after it.")
        if seconds > 0:
            time.sleep(seconds)

    def _request(self, url: str, most_bytes: int) -> tuple[httpx.Response, bytes]:
        deadline, body = time.monotonic() + _REPLY_SECONDS, bytearray()
        with self._client.stream("GET", url) as response:
            for chunk in response.iter_bytes() if response.is_success else ():
                body += chunk
                if len(body) > most_bytes:
                    self._not_before = time.time() + self._delay
                    raise Skipped(f"larger than {most_bytes >> 20} MiB")
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("too slow")
        return response, bytes(body)


def _retry_after(response: httpx.Response) -> float | None:
    text = response.headers.get("retry-after", "").strip()
    if text.isdecimal():
        return float(text[:9])
    date = parsedate_tz(text)
    return None if date is None else mktime_tz(date) - time.time()
