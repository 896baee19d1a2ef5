"""`footfall catalog`"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from footfall.cli.options import Json
from footfall.cli.output import print_json, refuse_overwriting, say
from footfall.errors import FootfallError, needs_extra

_CRAWLING = Parameter(group="Crawling")


def catalog(
    feed: Annotated[Path | None, Parameter(allow_leading_hyphen=True)] = None,
    /,
    *,
    output: Annotated[Path | None, Parameter(name=["--output", "-o"])] = None,
    json: Json = False,
    crawl: Annotated[str | None, _CRAWLING] = None,
    shop: Annotated[Path | None, _CRAWLING] = None,
    delay: Annotated[float, _CRAWLING] = 0.5,
    max_pages: Annotated[int, _CRAWLING] = 20_000,
    menus: Annotated[bool, _CRAWLING] = False,
) -> None:
    """Read product attributes from a feed or the shop's site.

    Example: `footfall catalog feed.xml -o catalog.csv`

    Or: `footfall catalog --crawl https://shop.example --shop shop.toml -o catalog.csv`

    Parameters
    ----------
    feed
        A Google Merchant feed, a Shopify or WooCommerce export, or any table of products.
    output
        The catalogue to write: .csv, .tsv, .parquet or .xlsx. Without it, CSV goes to standard output.
    crawl
        The address of your shop, or of its sitemap. An unfinished crawl resumes if it has an --output.
    shop
        A shop.toml with CSS selectors in its `[crawl]` table, such as `allergens = ".allergens li"`.
    delay
        Seconds between requests. robots.txt may ask for more.
    max_pages
        The most pages to ask for in one run.
    menus
        Follow the site's links, even if it has a sitemap.
    """
    from footfall.data.feeds import read_feed, write_catalog
    from footfall.data.table_writing import as_inert_text, check_table_path

    if (feed is None) == (crawl is None):
        raise FootfallError("Give either a feed or --crawl URL, as in: footfall catalog feed.xml -o catalog.csv")
    if output is not None:
        check_table_path(output)
        refuse_overwriting(output, feed, shop)
    summary: object
    unfinished = False
    if crawl is None:
        products, summary = read_feed(feed)
    else:
        with needs_extra("crawl"):
            from footfall.crawl.crawler import crawl_catalog
        journal = output and output.with_name(f"{output.name}.crawl")
        products, summary = crawl_catalog(
            crawl, shop=shop, delay=delay, max_pages=max_pages, menus=menus, journal=journal
        )
        unfinished = summary.waiting > 0

    say(summary)
    if output is not None and output.exists() and unfinished:
        say(f"{output} stays as it is until the crawl is finished.")
    elif output is not None:
        write_catalog(products, output)
        say(f"Wrote {output}.")
    if json:
        print_json(vars(summary) | ({} if output else {"items": products.frame.to_dicts()}))
    elif output is None:
        print(as_inert_text(products.frame).write_csv(), end="")
