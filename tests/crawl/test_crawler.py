import json
import time
from email.utils import formatdate

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from footfall.crawl import fetching
from footfall.crawl.crawler import crawl_catalog
from footfall.crawl.fetching import Reply
from footfall.crawl.pages import read_page
from footfall.crawl.scope import Scope
from footfall.data.feeds import read_catalog
from footfall.demo.shop import simulate_shop
from footfall.errors import FootfallError
from tests.crawl.site import Site, script

CATALOG = simulate_shop(visits=1).catalog.frame
FEW = CATALOG.head(4).to_dicts()
SHOP = """[[route]]\nevent = "cart"\nurl = "/take/{item_id}"
[crawl]\ningredients = ".ingredients li"\nallergens = "p.allergens"\n"""


@pytest.fixture
def sites(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    pair = Site(), Site()
    yield pair
    for site in pair:
        site.close()


@pytest.fixture
def site(sites):
    return sites[0]


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The pauses that the crawler asks for, which take no time."""
    asked = []
    monkeypatch.setattr(fetching.time, "sleep", asked.append)
    return asked


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "shop.toml").write_text(SHOP)
    return tmp_path / "shop.toml"


@pytest.mark.parametrize("sitemap", [True, False])
def test_the_simulated_shop_is_recovered(sitemap, site, shop, cli, tmp_path):
    site.stock(CATALOG.to_dicts(), sitemap)
    outcome = cli("catalog", "--crawl", site.url, "--shop", shop, "--delay", 0, "-o", tmp_path / "out.csv", "--json")
    assert json.loads(outcome.out)["products"] == CATALOG.height
    found = read_catalog(tmp_path / "out.csv").frame.with_columns(pl.col("url").str.strip_prefix(site.url))
    assert_frame_equal(found.sort("item_id"), CATALOG.sort("item_id"))
    allowed = ("/robots.txt", "/sitemap.xml", "/maps/", "/product/", "/category/")
    assert [path for path in site.requests if not path.startswith(allowed)] == ["/"]
    assert len(site.requests) == len(set(site.requests))
    assert not (tmp_path / "out.csv.crawl").exists()


def test_redirects_lead_neither_off_the_site_nor_to_forbidden_pages(sites):
    site, other = sites
    site.stock(FEW)
    site.replies["/robots.txt"] += f"Sitemap: {other.url}/sitemap.xml\n"
    for product, target in zip(FEW, [other.url, "/cart/add?id=1", "/private/offers"], strict=False):
        site.replies[product["url"]] = [(302, {"Location": target}, "")]
    catalog, summary = crawl_catalog(site.url)
    assert (len(catalog), summary.pages, other.requests) == (1, 5, [])
    assert summary.skipped["sitemap (leads to another site)"] == summary.skipped["leads to another site"] == 1
    assert not [path for path in site.requests if path.startswith(("/cart", "/private"))]


def test_endless_redirects_and_huge_pages_are_skipped(site):
    site.stock(FEW)
    site.replies[FEW[0]["url"]] = [(302, {"Location": FEW[0]["url"]}, "")]
    site.replies[FEW[1]["url"]] += " " * fetching.PAGE_BYTES
    assert crawl_catalog(site.url)[1].skipped.items() >= {("redirects without end", 1), ("larger than 10 MiB", 1)}


def test_crawl_delay_sets_the_pace(site, pauses):
    site.stock(FEW)
    site.replies["/robots.txt"] += "User-agent: footfall\nCrawl-delay: 30\n"
    crawl_catalog(site.url)
    assert pauses == pytest.approx([30] * (len(site.requests) - 1), abs=5)


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_obeyed(as_date, site, pauses):
    site.stock(FEW)
    header = {"Retry-After": formatdate(time.time() + 100, usegmt=True) if as_date else "100"}
    site.replies[FEW[0]["url"]] = [(429, header, ""), (200, {}, site.replies[FEW[0]["url"]])]
    assert len(crawl_catalog(site.url, delay=0)[0]) == 4
    assert pauses == pytest.approx([100], abs=20)


def test_a_long_retry_after_ends_the_run_and_binds_the_next(site, tmp_path):
    site.stock(FEW)
    site.replies[FEW[1]["url"]] = [(503, {"Retry-After": "7200"}, "")]
    for _ in range(2):
        with pytest.raises(FootfallError, match="pause of 120 minutes"):
            crawl_catalog(site.url, journal=tmp_path / "journal")
    assert (site.requests[-1], site.requests.count("/robots.txt")) == (FEW[1]["url"], 1)


def test_nothing_is_crawled_while_robots_txt_fails(site):
    site.stock(FEW)
    site.replies["/robots.txt"] = [(500, {}, "")]
    with pytest.raises(FootfallError, match=r"robots\.txt \(status 500\)"):
        crawl_catalog(site.url)
    assert set(site.requests) == {"/robots.txt"}


def test_a_site_that_forbids_all_says_so(site):
    site.replies["/robots.txt"] = "User-agent: *\nDisallow: /\n"
    with pytest.raises(FootfallError, match=r"forbidden by robots\.txt"):
        crawl_catalog(site.url)
    assert site.requests == ["/robots.txt"]


@pytest.mark.parametrize("sitemap", [True, False])
def test_a_crawl_resumes_without_reading_a_page_twice(sitemap, site, shop, tmp_path):
    site.stock(CATALOG.head(20).to_dicts(), sitemap)
    options = {"shop": shop, "journal": tmp_path / "journal"}
    assert crawl_catalog(site.url, max_pages=8, **options)[1].waiting > 0
    with options["journal"].open("a") as journal:
        journal.write('\n{"url": "cut sho')
    catalog, summary = crawl_catalog(site.url, **options)
    assert (len(catalog), summary.resumed, summary.waiting) == (20, 8, 0)
    assert sum(path.startswith("/product/") for path in site.requests) == 20


@pytest.mark.parametrize("status", [502, 403])
def test_a_page_limit_or_an_outage_leaves_the_old_catalogue(status, site, cli, tmp_path):
    products = CATALOG.head(9).to_dicts()
    site.stock(products)
    site.replies |= {product["url"]: [(status, {}, "")] for product in products[2:]}
    (output := tmp_path / "catalog.csv").write_text("old")
    assert "Unfinished" in cli("catalog", "--crawl", site.url, "-o", output, "--max-pages", 3).err
    site.replies["/"] = [(502, {}, "")]
    outcome = cli("catalog", "--crawl", site.url, "-o", output)
    assert (outcome.code, output.read_text()) == (1, "old")
    assert "stopped answering" in outcome.err


def test_pages_that_fail_get_a_second_run_before_the_catalogue_goes_without_them(site, cli, tmp_path):
    products = CATALOG.head(9).to_dicts()
    site.stock(products)
    site.replies |= {product["url"]: [(500, {}, "")] for product in products[2:8]}
    site.replies[products[8]["url"]] = [(500, {}, "")] * 4 + [(200, {}, site.replies[products[8]["url"]])]
    (output := tmp_path / "catalog.csv").write_text("old")
    assert "Unfinished: 7 pages" in cli("catalog", "--crawl", site.url, "-o", output).err
    assert output.read_text() == "old"
    assert "6 status 500" in cli("catalog", "--crawl", site.url, "-o", output).err
    assert len(read_catalog(output)) == 3


def test_products_without_an_id_are_told_apart_by_their_addresses(site):
    titles = {"/1/detail": "Cap", "/2/detail": "Mug", "/show?nr=3": "Pen", "/show?nr=4": "Ink"}
    titles |= {"/new/tee": "Tee", "/sale/tee": "Tee"}
    site.replies = {path: script({"@type": "Product", "name": name, "sku": "N/A"}) for path, name in titles.items()}
    site.replies["/sitemap.xml"] = site.sitemap("url", titles)
    assert crawl_catalog(site.url)[0].frame["item_id"].to_list() == [*list(titles)[:4], "tee"]


@pytest.mark.parametrize("route", ['regex = "/take/(?<item_id>[0-9]+)"', 'url = "/{folder...}/take/{item_id:int}"'])
def test_no_kind_of_cart_route_is_followed(route, site, shop):
    site.stock(FEW, sitemap=False)
    shop.write_text(f'[[route]]\nevent = "cart"\n{route}\n[[route]]\nevent = "ignore"\nurl = "/category/{{rest...}}"')
    assert len(crawl_catalog(site.url, shop=shop)[0]) == 4
    assert "/take/7" not in site.requests


def test_a_bad_selector_is_named(shop, site):
    shop.write_text('[crawl]\nallergens = "p..x["')
    with pytest.raises(FootfallError, match="allergens under"):
        crawl_catalog(site.url, shop=shop)


@pytest.mark.parametrize(
    ("path", "is_page"),
    [
        *[(path, True) for path in ("/product/basket", "/golf-cart-cover", "/index.php?id_product=3")],
        *[(path, False) for path in ("/index.php?route=checkout/cart/add", "/p/1?action=add_to_cart", "/Cart.php")],
        *[(path, False) for path in (".other.example/", ":8443/", "/de/warenkorb", "/%63art/add")],
    ],
)
def test_scope(path, is_page):
    assert Scope("shop.example").is_page(f"https://www.shop.example{path}") is is_page


def product_on(page, **selectors):
    return read_page(Reply("https://shop.example/p/tee", page.encode()), selectors).product


def test_a_product_group_is_one_product():
    variants = [
        {"sku": sku, "color": colour, "image": {"url": "/tee.jpg"}, "offers": {"price": price, "availability": stock}}
        for sku, colour, price, stock in [("T1", "Red", "25.00", "SoldOut"), ("T2", "Blue", 19, "InStock")]
    ]
    group = {"@type": "ProductGroup", "productGroupID": "T", "name": "Tee", "hasVariant": variants}
    related = {"@type": "Product", "name": "Cap", "url": "/p/cap"}
    found = product_on('<script type="application/ld+json">{oops</script>' + script([related, group]))
    assert found["variant_ids"] == ["T1", "T2"]
    assert found["color"] == ["Red", "Blue"]
    expected = ["T", "19.0", "True", "https://shop.example/tee.jpg"]
    assert [found[name][0] for name in ("item_id", "price", "in_stock", "image")] == expected


def test_selectors_alone_describe_a_site_without_schema_org():
    page = '<nav><a>Home</a><a>Wear</a><a>Tops</a></nav><h1>Tee</h1><b class=p>Price: 1.299,00 €</b><img src="t.jpg">'
    assert product_on(page, price=".p", category="nav a", image="img@src") == {
        "title": ["Tee"],
        "category": ["Wear > Tops"],
        "price": ["1299.0"],
        "image": ["https://shop.example/p/t.jpg"],
        "url": ["https://shop.example/p/tee"],
    }
    assert product_on(page + "<b class=p>5</b>", price=".p") is None


def test_references_groups_and_members_prices():
    prices = [{"price": 30}, {"price": 20, "validForMemberTier": {"@id": "#gold"}}]
    coat = {"@type": "Product", "name": "Coat S", "sku": "S", "brand": {"@id": "#brand"}, "offers": {"@id": "#offer"}}
    graph = [
        coat | {"isVariantOf": {"@id": "#group"}},
        {"@id": "#brand", "name": "Acme"},
        {"@id": "#group", "name": "Coat", "productGroupID": "44", "hasVariant": {"@id": "#group"}},
        {"@id": "#offer", "availability": "OutOfStock", "priceSpecification": prices},
    ]
    found = product_on(script({"@graph": graph}))
    names = "item_id", "title", "brand", "price", "in_stock"
    assert [found[name][0] for name in names] == ["44", "Coat", "Acme", "30.0", "False"]


def test_the_charset_of_the_header_counts():
    page = "<meta charset=utf-8><h1>Чайник</h1><b>5</b>".encode("cp1251")
    assert read_page(Reply("https://shop.example/p", page, "windows-1251"), {"price": "b"}).product["title"] == [
        "Чайник"
    ]


def test_a_host_that_bars_missing_files_is_crawled_by_its_menus(site, shop):
    site.stock(FEW, sitemap=False)
    site.replies["/sitemap.xml"] = [(403, {}, "")]
    assert len(crawl_catalog(site.url, shop=shop)[0]) == 4
