"""The pages that a site's sitemaps list."""

from collections import Counter, deque
from collections.abc import Iterator
from urllib.parse import urljoin

from footfall.crawl.fetching import Barred, Fetcher, Skipped, Unavailable
from footfall.crawl.scope import absolute
from footfall.data.tables.source import Source
from footfall.data.xml_records import local_name, xml_records
from footfall.errors import FootfallError

_SITEMAP_BYTES = 50 * 2**20  # the protocol's own limit
_MOST_SITEMAPS = 1000


def sitemap_pages(fetcher: Fetcher, start: str, skipped: Counter[str]) -> Iterator[str]:
    """From the sitemaps that robots.txt names, else from /sitemap.xml. Those of products come first.

    A sitemap that is named and cannot be read is counted in `skipped`.
    """
    named = [start] if start.endswith((".xml", ".xml.gz")) else list(fetcher.robots(start).sitemaps)
    waiting = deque(filter(None, (absolute(url, start) for url in named or [urljoin(start, "/sitemap.xml")])))
    seen = set(waiting)
    while waiting:
        sitemap = waiting.popleft()
        try:
            entries = _entries(fetcher, sitemap)
        except Skipped as reason:
            entries, is_guess = [], not named and len(seen) == 1
            # Going on would give a catalogue with a silent hole.
            if isinstance(reason, Unavailable) and not (is_guess and isinstance(reason, Barred)):
                raise FootfallError(f"Cannot read {sitemap} ({reason}). Try again later, or give --menus.") from reason
            if not is_guess:
                skipped[f"sitemap ({reason})"] += 1
        for kind, url in entries:
            if kind == "url":
                yield url
            elif url not in seen and len(seen) < _MOST_SITEMAPS:
                seen.add(url)
                (waiting.appendleft if "product" in url else waiting.append)(url)


def _entries(fetcher: Fetcher, sitemap: str) -> list[tuple[str, str]]:
    body = fetcher.get(sitemap, _SITEMAP_BYTES).body
    try:
        with Source(sitemap, body).open() as file:
            unpacked = Source(sitemap, file.read(_SITEMAP_BYTES))
        with unpacked.open() as file:
            records = xml_records(file, sitemap, ("url", "sitemap"))
            links = [(local_name(record.tag), record.findtext("{*}loc")) for record in records]
    except FootfallError as error:  # many shops answer any address with a page
        raise Skipped("not XML") from error
    return [(kind, url) for kind, link in links if link and (url := absolute(link, sitemap))]
