"""From a shop's address to its catalogue: by the sitemap or, where that leads to no product, by the menus."""

import math
from collections import Counter, deque
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from footfall.crawl.fetching import Fetcher, Skipped, Unavailable
from footfall.crawl.journal import Journal
from footfall.crawl.pages import SINGLE_VALUED, Fields, read_page
from footfall.crawl.scope import Scope, page_key, without_filters
from footfall.crawl.selectors import selectors_of
from footfall.crawl.sitemaps import sitemap_pages
from footfall.data.catalog import CATALOG_SCHEMA, VALUES, Catalog
from footfall.data.products.folding import fold
from footfall.data.products.variants import Variants
from footfall.errors import FootfallError, require_whole
from footfall.logs.shop import Shop, read_shop
from footfall.runtime.files import PathLike
from footfall.runtime.progress import progress

_FAILURES_IN_A_ROW = 5
_MOST_URLS = 2_000_000


@dataclass
class CrawlSummary:
    products: int = 0
    pages: int = 0
    resumed: int = 0  # of the pages, those that an earlier run read
    waiting: int = 0  # pages that are known, and were not reached or did not answer
    skipped: Counter[str] = field(default_factory=Counter)  # pages, by reason
    idle_selectors: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        lines = [f"Found {self.products:,} products on {self.pages:,} pages."]
        if self.resumed:
            lines.append(f"An earlier run had read {self.resumed:,} of them.")
        if self.skipped:
            lines.append(f"Skipped: {', '.join(f'{n:,} {reason}' for reason, n in self.skipped.most_common())}.")
        if self.idle_selectors:
            lines.append(f"These selectors under [crawl] matched on no product: {', '.join(self.idle_selectors)}.")
        if self.waiting:
            lines.append(f"Unfinished: {self.waiting:,} pages are still to be read. Run the same command to go on.")
        return "\n  ".join(lines)


def crawl_catalog(
    url: str,
    *,
    shop: PathLike | None = None,
    delay: float = 0.5,
    max_pages: int = 20_000,
    menus: bool = False,
    journal: PathLike | None = None,
) -> tuple[Catalog, CrawlSummary]:
    """Read the products of the site at `url`, with the selectors of the `shop` file.

    A run asks for at most `max_pages` pages, `delay` seconds apart. With `menus` it follows links and ignores the
    sitemap. An unfinished crawl resumes from the `journal` file, which a finished one removes.
    """
    require_whole("--max-pages", max_pages, 1)
    if not 0 <= delay < math.inf:
        raise FootfallError(f"--delay must be 0 seconds or more, not {delay}.")
    settings = Shop() if shop is None else read_shop(shop, needs_routes=False)
    scope, selectors = Scope(url, settings), selectors_of(settings)
    task = {"url": scope.start, "menus": menus, "selectors": selectors, "shop": settings.to_toml()}
    record = Journal(Path(journal) if journal else None, task)
    crawl = _Crawl(scope, selectors, record, delay, max_pages)
    with closing(crawl.fetcher):
        if not menus:
            crawl.visit(sitemap_pages(crawl.fetcher, scope.start, crawl.summary.skipped), following=False)
        if not crawl.summary.waiting and not crawl.listed_products:
            crawl.visit([scope.start], following=True)
    summary = crawl.summary
    if not summary.waiting:
        record.discard()
    if not crawl.products:
        raise FootfallError(
            f"{summary}\nA product's page needs schema.org Product data, or one match of the selector for item_id or "
            "price under [crawl] in the --shop file."
        )
    catalog = _catalog_of(crawl.products)
    summary.products = len(catalog)
    summary.idle_selectors = [name for name in selectors if not any(name in it for it in crawl.products)]
    return catalog, summary


class _Crawl:
    def __init__(self, scope: Scope, selectors: dict[str, str], journal: Journal, delay: float, max_pages: int) -> None:
        self.scope, self.selectors, self.journal, self.allowance = scope, selectors, journal, max_pages
        self.summary = CrawlSummary()
        self.products: list[Fields] = []
        self.listed_products = 0  # those that the sitemap led to
        self.failures = 0
        self.done = {(entry["url"], entry["following"]): entry for entry in journal.entries if "url" in entry}
        self.failed_before = {entry["failed"] for entry in journal.entries if "failed" in entry}
        not_before = max((entry.get("not_before", 0) for entry in journal.entries), default=0)
        self.fetcher = Fetcher(scope, delay, not_before, lambda moment: journal.add(not_before=moment))

    def visit(self, urls: Iterable[str], following: bool) -> None:
        """Breadth first. The pages of an earlier run are replayed from the journal, with the links that they added."""
        seen: set[str] = set()

        def unseen(links: Iterable[str]) -> list[str]:
            new = []
            for link in links:
                if not self.scope.is_page(link):
                    if not following:
                        self.summary.skipped["in the sitemap, but off the site, a file, or like a cart or a login"] += 1
                    continue
                link = without_filters(link) if following else link
                if (key := page_key(link) if following else link) not in seen and len(seen) < _MOST_URLS:
                    seen.add(key)
                    new.append(link)
            return new

        waiting = deque(unseen(urls))
        with progress("Crawling", None if following else len(waiting), unit=" pages") as advance:
            while waiting:
                url = waiting.popleft()
                if entry := self.done.get((url, following)):
                    self.summary.resumed += 1
                    unseen(entry["links"])
                elif not self.allowance:
                    self.summary.waiting += 1
                elif entry := self._read(url):
                    entry["links"] = unseen(entry["links"]) if following else []
                    self.journal.add(url=url, following=following, **entry)
                if entry:
                    self._count(entry, following)
                    waiting += entry["links"]
                advance(1)

    def _read(self, url: str) -> dict[str, Any] | None:
        """A page's journal entry, or None if it should be tried again in the next run."""
        self.allowance -= 1
        try:
            entry = read_page(self.fetcher.get(url), self.selectors)._asdict()
        except Unavailable as reason:
            self.failures += 1
            if self.failures >= _FAILURES_IN_A_ROW and not self._site_answers():
                raise FootfallError(f"The site has stopped answering ({reason}). Run this again later.") from reason
            if url in self.failed_before:  # broken in two runs, and not to hold up the catalogue for ever
                return {"skipped": str(reason), "links": []}
            self.journal.add(failed=url)
            self.summary.waiting += 1
            return None
        except Skipped as reason:
            entry = {"skipped": str(reason), "links": []}
        self.failures = 0
        return entry

    def _site_answers(self) -> bool:
        """Tells a run of broken pages from an outage."""
        try:
            self.fetcher.get(self.scope.start)
        except Skipped as reason:
            return not isinstance(reason, Unavailable)
        self.failures = 0
        return True

    def _count(self, entry: dict[str, Any], following: bool) -> None:
        self.summary.pages += 1
        if "skipped" in entry:
            self.summary.skipped[entry["skipped"]] += 1
        elif entry["product"]:
            self.products.append(entry["product"])
            self.listed_products += not following


def _catalog_of(products: list[Fields]) -> Catalog:
    def column(name: str) -> pl.Series:
        return pl.Series(name, [product.get(name) for product in products], VALUES)

    rows = pl.DataFrame([column(name).list.first() for name in SINGLE_VALUED])
    rows = rows.with_columns(
        pl.col("item_id").fill_null(_ids_from_addresses(rows)),
        pl.col("price").cast(CATALOG_SCHEMA["price"]),
        pl.col("in_stock") == "True",
    )
    variants = Variants("crawl", rows)
    for name in dict.fromkeys(name for product in products for name in product if name not in SINGLE_VALUED):
        variants.add(name, column(name))
    return fold([variants])


def _ids_from_addresses(rows: pl.DataFrame) -> pl.Expr:
    """The last part of each address, or all of it where products of other titles share that part."""
    slug = pl.lit(pl.Series([page_key(url).rpartition("/")[2] for url in rows["url"]]))
    address = pl.col("url").str.replace(r"^\w+://[^/]*", "")
    return pl.when((slug != "") & (pl.col("title").n_unique().over(slug) == 1)).then(slug).otherwise(address)
