import json

import polars as pl
import pytest

import footfall
from footfall.logs.drafting import sample
from footfall.logs.drafting.inspection import inspect_logs
from footfall.logs.reading import read_logs
from footfall.logs.shop import PRESETS, read_shop
from tests.logs.servers import combined, log_text, write_log
from tests.logs.shops import START, STYLES, Request, agreement, anonymous, browse, found, merch, simulated, view


def drafted_scores(folder, shopping, style, catalog=None, server="combined"):
    requests, visits = browse(shopping, STYLES[style])
    log = write_log(folder / "access.log", requests, server)
    (folder / "shop.toml").write_text(inspect_logs(log, catalog=catalog).shop.to_toml())
    sessions = read_logs(log, folder / "shop.toml").sessions
    return {event: agreement(sessions, visits, event) for event in ("view", "cart", "category")}


@pytest.mark.parametrize("style", STYLES)
def test_the_draft_recovers_the_events(tmp_path, style):
    scores = drafted_scores(tmp_path, simulated(), style)
    assert min(scores["view"]) >= 0.99
    # In so short a log, some of Magento's numbers are never added on their product's own page.
    assert min(scores["cart"]) >= (0.9 if "magento" in style else 0.99)
    assert scores["category"][0] >= 0.99
    assert scores["category"][1] >= 0.85


@pytest.mark.parametrize("style", ["plain", *PRESETS])
def test_the_draft_recovers_real_visits(tmp_path, public_data, style):
    scores = drafted_scores(tmp_path, merch(public_data, 4000), style)
    assert min(*scores["view"], *scores["cart"], *scores["category"]) >= 0.99


def test_without_referrers_the_previous_page_stands_in(tmp_path):
    assert min(drafted_scores(tmp_path, simulated(), "flat", server="Application Load Balancer")["view"]) >= 0.99


def test_the_catalogue_finds_products_where_nothing_else_does(tmp_path):
    requests, visits = browse(simulated(), STYLES["flat"])
    log = write_log(tmp_path / "access.log", [request for request in requests if "cart" not in request.target])
    assert any("is a guess" in note for note in inspect_logs(log).notes)
    inspection = inspect_logs(log, catalog=simulated().catalog)
    assert "100% of product views name a product of the catalogue." in inspection.notes
    assert agreement(read_logs(log, inspection.shop).sessions, visits, "view") == (1, 1)


@pytest.mark.parametrize("platform", ["woocommerce", "prestashop", "shopware"])
def test_a_preset_works_by_its_name(tmp_path, platform):
    requests, visits = browse(simulated(250), STYLES[platform], noise=0)
    sessions = read_logs(write_log(tmp_path / "access.log", requests), platform).sessions
    assert [agreement(sessions, visits, event) for event in ("view", "cart", "category")] == [(1, 1)] * 3


def test_a_long_log_is_sampled(tmp_path, monkeypatch, small_blocks):
    monkeypatch.setattr(sample, "MOST_REQUESTS", 2000)
    requests, visits = browse(simulated())
    inspection = inspect_logs(log := write_log(tmp_path / "access.log", requests))
    assert inspection.one_visitor_in == 4
    assert inspection.log["lines"] == len(requests)
    assert sum(route.hits for route in inspection.routes) == pytest.approx(sum(map(len, visits)), rel=0.25)
    assert found(read_logs(log, inspection.shop).sessions) == anonymous(visits)


def test_the_shop_is_picked_from_several_sites(tmp_path):
    lines = [f"shop.example:443 {combined(request)}\n" for request in browse(simulated(250))[0]]
    lines += [f"wiki.example:443 {combined(view(n, client=f'192.0.2.{n % 99}'))}\n" for n in range(400)]
    (log := tmp_path / "access.log").write_text("".join(lines))
    assert inspect_logs(log).shop.log.hosts == ("shop.example",)


def test_the_command(cli, tmp_path):
    requests, visits = browse(simulated(250))
    log, draft = write_log(tmp_path / "access.log", requests), tmp_path / "shop.toml"
    outcome = cli("inspect", log, "-o", draft)
    assert outcome.code == 0
    for text in ("(combined), from 2025-03-03", "bots, by their user agent", "GET /product/{name}", "GET /about-us"):
        assert text in outcome.out
    assert found(read_logs(log, draft).sessions) == anonymous(visits)

    draft.write_text(edited := '[[route]]\nevent = "view"\nurl = "/product/{item_id}"\n')
    report = json.loads(cli("inspect", log, "--shop", draft, "--json").out)
    views = sum(event == "view" for visit in visits for _, event, _ in visit)
    assert report["routes"] == [{"route": "view /product/{item_id}", "hits": views}]
    assert "POST /cart/add" in [row["url"] for row in report["unmatched"]]

    assert "--force" in cli("inspect", log, "-o", draft).err
    assert draft.read_text() == edited
    assert cli("inspect", log, "-o", draft, "--force").code == 0
    assert len(read_shop(draft).routes) == 5


@pytest.mark.parametrize(
    ("requests", "message"),
    [([], "empty"), ([view(0, agent="curl/8.5.0")], "bots, by their"), ([Request(START, "/")], "no product pages")],
)
def test_no_draft_is_written_without_products(cli, tmp_path, requests, message):
    (log := tmp_path / "access.log").write_text(log_text(requests))
    outcome = cli("inspect", log, "-o", tmp_path / "shop.toml")
    assert outcome.code == 1
    assert message in outcome.err
    assert list(tmp_path.iterdir()) == [log]


def test_slugs_in_several_languages_give_way_to_the_catalogue_s_number(tmp_path):
    names, numbers = {"en": "tent", "de": "zelt", "fr": "tente"}, range(10400, 10430)
    pages = [
        f"/{language}/p/{name}-{chr(97 + it % 26) * (it % 4 + 1)}-{it}"
        for language, name in names.items()
        for it in numbers
    ]
    requests = [Request(START + n, page, client=f"203.0.113.{n % 199}") for n, page in enumerate(pages * 4)]
    (log := tmp_path / "access.log").write_text(log_text(requests))
    catalog = footfall.read_catalog(pl.DataFrame({"item_id": [f"SKU{it}" for it in numbers], "url": pages[:30]}))
    found = footfall.inspect_logs(log, catalog=catalog)
    assert [route.url for route in found.shop.routes] == ["/p/{name}-{item_id:int}"]
    assert "100% of product views name a product of the catalogue." in found.notes
