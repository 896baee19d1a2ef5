"""Reading logs for a description: exact counts of all lines, and the page requests of a bounded share of visitors."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from footfall.data.events import SESSION_GAP_SECONDS
from footfall.logs.blocks import Block, Piece, pieces
from footfall.logs.requests import Fate, Requests
from footfall.logs.shop import LogSettings
from footfall.logs.sources import Paths, open_logs
from footfall.logs.tally import BlockTally, Tally, tally_block
from footfall.logs.urls import is_asset, split_urls
from footfall.runtime.progress import progress
from footfall.runtime.workers import Threads

MOST_REQUESTS = 500_000

# Nothing of a visitor leaves memory here, and a fixed key draws the same sample each time.
_KEY = 0
_SIGNS = {
    "woocommerce": r"/plugins/woocommerce|/wp-json/wc/|/product-category/|wc-ajax=",
    "magento": r"/checkout/cart/add/|/customer/section/load|/static/(?:version\d+/)?frontend/|/catalog/product/",
    "prestashop": r"/modules?/ps_|id_product=|/\d+-[a-z]+_default/|/themes/core\.js|^(?:/[^/]+)*/\d+-[^/]+\.html",
    "shopware": r"/checkout/line-item/|/widgets/checkout/|/bundles/storefront/|/checkout/offcanvas",
}


@dataclass
class Sample:
    tally: Tally
    requests: pl.DataFrame  # visitor, site, method, path, query, redirects, from_path, from_query
    one_in: int  # visitors
    platform: str | None


class _Seen(NamedTuple):
    tally: BlockTally
    requests: pl.DataFrame
    signs: list[int]  # for each platform, the requests that tell of it


@dataclass
class _Share:
    """Threads read this while it grows. One that is behind keeps too much, which is dropped later."""

    one_in: int = 1


def read_sample(paths: Paths, settings: LogSettings, log_format: str | None, threads: int | None) -> Sample:
    share, frames, signs = _Share(), list[pl.DataFrame](), np.zeros(len(_SIGNS), np.int64)
    with open_logs(paths, log_format or settings.format) as logs:
        tally = Tally(logs)
        with progress("Reading logs", sum(log.size for log in logs) or None, "B") as advance:
            for blocks in Threads(threads).map(_look, pieces(logs, local=True), settings, share):
                for block in blocks:
                    tally.add(block.tally)
                    signs += block.signs
                    frames.append(_drawn(block.requests, share))
                    while sum(map(len, frames)) > MOST_REQUESTS:
                        share.one_in *= 2
                        frames = [_drawn(frame, share) for frame in frames]
                    advance(block.tally.weight)
    tally.check_readable()
    platform = list(_SIGNS)[signs.argmax()] if signs.any() else None
    return Sample(tally, _with_previous_pages(pl.concat(frames)) if frames else pl.DataFrame(), share.one_in, platform)


def _look(piece: Piece, settings: LogSettings, share: _Share) -> list[_Seen]:
    return [_look_at_block(block, settings, share) for block in piece.blocks()]


def _look_at_block(block: Block, settings: LogSettings, share: _Share) -> _Seen:
    requests = Requests(block, settings, _KEY)
    urls = requests.urls
    answered = np.bincount(requests.url_codes[requests.kept()], minlength=len(urls))
    whole = urls["path"] + "?" + urls["query"]
    signs = [int(answered[whole.str.contains(sign).to_numpy()].sum()) for sign in _SIGNS.values()]
    assets = urls.select(is_asset(pl.col("path")) & pl.col("method").is_in(["GET", "HEAD"])).to_series()
    requests.drop(requests.ahead, Fate.PREFETCH)
    requests.drop(requests.of_url(assets), Fate.ASSET)
    redirects = np.isin(requests.status, (302, 303))
    requests.drop((requests.status >= 300) & (requests.status != 304) & ~redirects, Fate.REDIRECT)
    pages = requests.kept()
    rows = pages[requests.visitors[pages] % np.uint64(share.one_in) == 0]
    codes, referrers = requests.fields.column("referrer", rows)
    origins = split_urls(referrers).select(from_path=pl.when(referrers != "").then("path"), from_query="query")
    frame = pl.DataFrame({"visitor": requests.visitors[rows], "second": requests.times.seconds[rows]})
    frame = frame.with_columns(*urls[requests.url_codes[rows]], *origins[codes])
    frame = frame.with_columns(site=requests.sites(rows), redirects=redirects[rows])
    return _Seen(tally_block(block, requests, pages, requests.marks()), frame, signs)


def _drawn(requests: pl.DataFrame, share: _Share) -> pl.DataFrame:
    # Adding to the texts copies them, so that they do not hold on to the whole block's URLs.
    return requests.filter(pl.col("visitor") % share.one_in == 0).with_columns(pl.col(pl.String) + "")


def _with_previous_pages(requests: pl.DataFrame) -> pl.DataFrame:
    """Where a request names no referrer, the visitor's previous page stands in."""
    same = (pl.col("visitor") == pl.col("visitor").shift()) & (pl.col("second").diff() <= SESSION_GAP_SECONDS)
    is_page = (pl.col("method") == "GET") & ~pl.col("redirects")
    requests = requests.sort("visitor", "second", maintain_order=True)
    requests = requests.with_columns(visit=(~same.fill_null(False)).cum_sum())

    def previous(name: str) -> pl.Expr:
        return pl.when(is_page).then(name).shift().forward_fill()

    stands_in = pl.col("from_path").is_null() & (previous("visit") == pl.col("visit"))
    return requests.with_columns(
        pl.when(stands_in).then(previous(name)).otherwise(f"from_{name}").alias(f"from_{name}")
        for name in ("path", "query")
    ).drop("visit", "second")
