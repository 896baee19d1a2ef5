"""A busy shop's combined log, simulated quickly and at any size, with as many distinct values as a real one has."""

import io
import sys
from pathlib import Path

import numpy as np
import polars as pl
from xopen import xopen

from benchmarks.logs_inputs import LINES_PER_PART

SHOP_TOML = """\
[[route]]
event = "view"
url = "/product/{item_id}"

[[route]]
event = "category"
url = "/category/{category...}"

[[route]]
event = "cart"
method = "POST"
url = "/cart/add"
"""

PRODUCTS = 50_000
_SECONDS_PER_PART = 6 * 3600
_START = 1_735_689_600
_LINES_PER_STEP = 3  # a page, the product's picture, and a style sheet or a beacon


def write_log(path: Path, parts: range) -> None:
    """Each part is six hours. The path's ending chooses the compression."""
    scratch = path.with_name(f"part-{path.name}")
    with xopen(scratch, "wb", compresslevel=1, threads=0) as file:
        for part in parts:
            random = np.random.default_rng(part)
            lines, text = _lines(_steps(part, random), random), io.BytesIO()
            lines.to_frame().write_csv(text, include_header=False, quote_style="never")
            file.write(text.getbuffer())
    scratch.replace(path)
    path.with_name("shop.toml").write_text(SHOP_TOML)


def _steps(part: int, random: np.random.Generator) -> pl.DataFrame:
    count = LINES_PER_PART // _LINES_PER_STEP + 1
    first = random.random(count) < 0.17
    first[0] = True
    visit = np.cumsum(first) - 1
    visits = visit[-1] + 1
    starts = _START + part * _SECONDS_PER_PART + random.integers(0, _SECONDS_PER_PART - 1800, visits)
    steps = pl.DataFrame(
        {
            "visit": visit,
            "first": first,
            "start": starts[visit],
            "pause": random.integers(3, 60, count),
            "address": random.integers(1, 1 << 16, (visits, 2))[visit],
            "version": (random.random(visits) ** 3 * 3000).astype(int)[visit],
            "bot": (random.random(visits) < 0.08)[visit],
            "product": (random.random(count) ** 3 * PRODUCTS).astype(int),
            "dice": random.random(count),
            "click": random.integers(1 << 60, 1 << 62, count),
        }
    )
    product, dice, version, address = pl.col("product"), pl.col("dice"), pl.col("version"), pl.col("address")
    listing = pl.format("/category/range-{}/shelf-{}", product % 20, product % 500)
    page = pl.when(dice < 0.4).then(listing).otherwise(pl.format("/product/cotton-shirt-{}", product))
    campaign = pl.when(pl.col("first") & (pl.col("click") % 2 == 0)).then(pl.format("?gclid={}", "click"))
    browser = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{}.0.{}.0"
    return steps.with_columns(
        second=pl.col("start") + pl.col("pause").cum_sum().over("visit"),
        client=pl.format("2001:db8:{}::{}", address.arr.get(0) % 10_000, address.arr.get(1) % 10_000),
        agent=pl.when("bot")
        .then(pl.lit("Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"))
        .otherwise(pl.format(browser + " Safari/537.36", 140 - version % 30, version)),
        page=page + campaign.fill_null(""),
    )


def _lines(steps: pl.DataFrame, random: np.random.Generator) -> pl.Series:
    here = "https://shop.example" + pl.col("page")
    last = pl.when(pl.col("dice") > 0.93).then(pl.lit("POST /cart/add"))
    last = last.when(pl.col("dice") < 0.1).then(pl.format("POST /beacon?at={}", "click"))
    requests = (
        ("GET " + pl.col("page"), pl.when("first").then(pl.lit("-")).otherwise(here.shift())),
        (pl.format("GET /media/{}.webp", "product"), here),
        (last.otherwise(pl.lit("GET /static/site.css?v=7")), here),
    )
    hits = pl.concat(steps.select("second", "client", "agent", request=one, referrer=other) for one, other in requests)
    hits = hits.sort("second", maintain_order=True).head(LINES_PER_PART)
    seconds = hits["second"].unique()
    stamps = pl.from_epoch(seconds).dt.strftime("%d/%b/%Y:%H:%M:%S +0000")
    stamp, size = pl.col("second").replace_strict(seconds, stamps), pl.Series(random.integers(300, 90_000, len(hits)))
    line = pl.format(
        '{} - - [{}] "{} HTTP/1.1" 200 {} "{}" "{}"', "client", stamp, "request", size, "referrer", "agent"
    )
    return hits.select(line).to_series()


if __name__ == "__main__":
    write_log(Path(sys.argv[1]), range(int(sys.argv[2]), int(sys.argv[3])))
