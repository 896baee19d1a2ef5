"""Time and peak memory of reading event tables and of `footfall catalog`, on simulated files of two sizes.

    python -m benchmarks.tables FOLDER [FILE...] [--prepare]

The files, about 5 GB, are written to FOLDER once. `--prepare` stops after that.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from benchmarks.harness import row, succeeding, table

EVENTS, PRODUCTS, SCALES = 2_000_000, 50_000, (1, 10)
EVENT_FILES = {"events.csv": EVENTS, "visitors.csv": EVENTS, "events.parquet": EVENTS, "ga4.jsonl": EVENTS // 10}
PRODUCT_FILES = dict.fromkeys(("catalog.csv", "shopify.csv", "feed.xml"), PRODUCTS)
READ = "import footfall, sys; print(footfall.read_sessions(sys.argv[1]))"


def write_events(folder: Path, scale: int) -> None:
    """Copies of the shop's visits, each with products of its own: by session, and by time with visitor ids."""
    import polars as pl

    from footfall.demo.shop import simulate_shop

    shop = simulate_shop()
    visits, ranges = shop.sessions.to_polars().lazy(), PRODUCTS * scale // len(shop.catalog) + 1
    copies = [
        visits.with_columns(
            pl.col("session_id") + f"-{copy}",
            pl.col("timestamp") + pl.duration(days=30 * copy),
            pl.col("item_id") + "-" + ((pl.col("session_id").cast(int) + copy) % ranges).cast(str),
        )
        for copy in range(50 * scale)
    ]
    events = pl.concat(copies).head(EVENTS * scale)
    events.sink_csv(folder / f"{scale}-events.csv", datetime_format="%Y-%m-%dT%H:%M:%SZ")
    events.sink_parquet(folder / f"{scale}-events.parquet")
    visitors = events.sort("timestamp").with_columns(pl.col("timestamp").dt.epoch("ms"))
    visitors.rename({"session_id": "visitor_id"}).sink_csv(folder / f"{scale}-visitors.csv", quote_style="always")

    start = pl.col("timestamp").dt.epoch("s").min().over("session_id")
    names = {"category": "view_item_list", "view": "view_item", "cart": "add_to_cart"}
    ga4 = events.head(EVENT_FILES["ga4.jsonl"] * scale).select(
        event_timestamp=pl.col("timestamp").dt.epoch("us").cast(str),
        event_name=pl.col("event").cast(str).replace(names),
        event_params=pl.concat_list(pl.struct(key=pl.lit("ga_session_id"), value=pl.struct(int_value=start.cast(str)))),
        user_pseudo_id="session_id",
        batch_event_index=pl.int_range(pl.len()).cast(str),
        items=pl.concat_list(pl.struct(pl.col("item_id").fill_null("first"), item_list_name="category")),
    )
    ga4.collect().sample(fraction=1, shuffle=True, seed=0).write_ndjson(folder / f"{scale}-ga4.jsonl")


def write_products(folder: Path, scale: int) -> None:
    import polars as pl

    from footfall.data.table_writing import write_table
    from footfall.demo.shop import simulate_shop

    shop, number = simulate_shop(visits=1).catalog.frame, pl.int_range(pl.len()).cast(pl.String)
    products = shop.sample(PRODUCTS * scale, with_replacement=True, seed=0).with_columns(
        pl.col("item_id", "title", "url") + "-" + number, description=pl.lit("A fine product. " * 20)
    )
    write_table(products, folder / f"{scale}-catalog.csv")
    category = pl.col("category").list.first()
    shopify = {
        "Handle": "item_id",
        "Title": "title",
        "Body (HTML)": pl.format('<p class="lead">{}</p>\n<p>And more.</p>', "description"),
        "Vendor": "brand",
        "Type": category,
        "Tags": pl.col("ingredients").list.join(", "),
        "Option1 Name": pl.lit("Size"),
        "Option1 Value": pl.lit("1 kg"),
        "Variant SKU": number,
        "Variant Price": "price",
    }
    products.select(**shopify).write_csv(folder / f"{scale}-shopify.csv")
    fields = {
        "id": "item_id",
        "title": "title",
        "description": "description",
        "link": "url",
        "image_link": pl.col("url") + ".jpg",
        "product_type": category,
        "brand": "brand",
        "price": pl.format("{} EUR", "price"),
        "availability": pl.lit("in_stock"),
        "gtin": number,
    }
    item = pl.concat_str(pl.format(f"<g:{name}>{{}}</g:{name}>", value) for name, value in fields.items())
    items = products.select(pl.format("<item>{}</item>\n", item).str.replace_all("&", "&amp;").str.join()).item()
    feed = f'<rss xmlns:g="http://base.google.com/ns/1.0"><channel>{items}</channel></rss>'
    (folder / f"{scale}-feed.xml").write_text(feed)


def main() -> None:
    files = EVENT_FILES | PRODUCT_FILES
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("files", nargs="*", default=list(files), help=f"by default all of: {' '.join(files)}")
    parser.add_argument("--prepare", action="store_true")
    options = parser.parse_args()
    if options.prepare:
        options.folder.mkdir(parents=True, exist_ok=True)
        for scale in SCALES:
            write_events(options.folder, scale)
            write_products(options.folder, scale)
        return
    if not (options.folder / "10-feed.xml").exists():  # in a child, whose memory the timed ones do not inherit
        subprocess.run([sys.executable, "-m", "benchmarks.tables", options.folder, "--prepare"], check=True)
    table("File", "Rows", "Size", "Time, peak memory")
    for name in options.files:
        for scale in SCALES:
            path = options.folder / f"{scale}-{name}"
            command = ["-c", READ, path]
            if name in PRODUCT_FILES:
                command = ["-m", "footfall", "catalog", path, "-o", options.folder / "written.csv"]
            cost = succeeding(sys.executable, *command).cost()
            row(name, f"{files[name] * scale:,}", f"{path.stat().st_size / 1e6:,.0f} MB", cost)


if __name__ == "__main__":
    main()
