from collections import defaultdict
from random import Random

import pytest

from footfall import FootfallError
from footfall.data.event_table import read_sessions
from footfall.logs import spool
from tests.logs.servers import combined, log_text, write_log
from tests.logs.shops import BOT, BROWSER, PLAIN_TOML, SITE, START, Request, anonymous, found, stories, view


def at(second, target, **others):
    return Request(START + second, target, **others)


def add(second, **others):
    return at(second, "/cart/add", method="POST", **others)


def oracle(requests):
    """Sessions by the plain reading of the rules, for logs without crawlers or redirects."""
    visitors = defaultdict(list)
    for r in sorted(requests, key=lambda request: request.second):
        if r.agent != BOT and r.status < 400 and not r.target.endswith(".css"):
            visits = visitors[r.client, r.agent]
            if not visits or r.second - visits[-1][-1].second > 1800:
                visits.append([])
            visits[-1].append(r)
    for visit in (visit for visits in visitors.values() for visit in visits):
        events, viewed = [], None
        for r in visit:
            folder, _, name = r.target.rpartition("/")
            if folder == "/product":
                events.append((r.second, "view", viewed := name))
            elif folder == "/category":
                events.append((r.second, "category", name))
            elif r.target == "/cart/add" and (product := r.referrer.partition("/product/")[2] or viewed):
                events.append((r.second, "cart", product))
        if events:
            yield events


@pytest.mark.parametrize("seed", range(6))
def test_random_logs_agree_with_the_oracle(read, monkeypatch, small_blocks, seed):
    monkeypatch.setattr(spool, "PARTITION_HITS", 100)
    monkeypatch.setattr(spool, "IN_MEMORY_BYTES", 1000)
    random = Random(seed)
    pages = ["/product/a", "/product/007", "/product/7", "/category/x", "/about", "/site.css", "/cart/add"]
    requests = []
    for _ in range(2500):
        target = random.choice(pages)
        requests.append(
            at(
                random.randrange(60) * random.choice([1800, 1801]),
                target,
                referrer=random.choice(["", SITE + random.choice(pages)]),
                status=random.choice([200, 200, 304, 404, 500]),
                method="POST" if target == "/cart/add" else "GET",
                client=f"192.0.2.{random.randrange(20)}",
                agent=random.choice([BROWSER.format(1), BROWSER.format(2), BOT]),
            )
        )
    assert found(read(requests).sessions) == anonymous(oracle(requests))


def test_the_summary_names_each_reason(read):
    others = [view(1, status=404), view(2, agent=BOT), view(3, agent="-"), at(4, "/a.png"), at(5, "/about")]
    others += [view(6, status=301), view(7, method="HEAD"), add(8, client="192.0.2.2"), view(9, "ann@mail.example")]
    summary = read([view(0), *others, view(9, client="198.51.100.7")], settings='ignore = ["198.51.100.0/24"]').summary
    assert summary.dropped == {
        **{"bot": 2, "no_route": 2, "failed": 1, "asset": 1},
        **{"redirect": 1, "no_product": 1, "personal": 1, "ignored": 1},
    }
    assert "2  18.2%  bots, by their user agent" in str(summary)
    assert "No request matched the route: purchase /checkout/done?item={item_id}" in str(summary)


def test_a_cart_request_takes_the_referring_product_before_the_last_one_viewed(read):
    log = [view(0), view(5, "mug"), add(9, referrer=f"{SITE}/product/cap?ref=1"), add(20)]
    assert stories(read(log)) == ["view:cap view:mug cart:cap cart:mug"]


def test_the_page_after_a_cart_redirect_is_no_view_but_a_reload_is(read):
    page = f"{SITE}/product/cap"
    log = [view(0), add(9, referrer=page, status=302), view(10, referrer=page), view(60, referrer=page, status=304)]
    log += [add(70, referrer=page), view(72, "mug", referrer=page), add(80, status=307), add(81)]
    assert stories(read(log)) == ["view:cap cart:cap view:cap cart:cap view:mug cart:mug"]


def test_prefetches_are_no_views(read):
    log_format = '%h %l %u %t "%r" %>s %b "%{Referer}i" "%{User-Agent}i" "%{Sec-Purpose}i" "%{X-Moz}i"'
    ends = ['"-" "-"', '"prefetch;prerender" "-"', '"-" "prefetch"']
    result = read("".join(f"{combined(view(n))} {end}\n" for n, end in enumerate(ends)), log_format=log_format)
    assert (stories(result), result.summary.dropped) == (["view:cap"], {"prefetch": 2})


def test_an_asset_is_a_view_only_if_a_route_spells_out_its_ending(read):
    routes = PLAIN_TOML + '[[route]]\nevent = "view"\nurl = "/data/{build}/{item_id}.json"'
    assert stories(read([view(0, "cap.jpg"), at(1, "/data/x7/mug.json")], routes=routes)) == ["view:mug"]


def test_skip_lists_drops_a_guess_that_would_be_wrong(read):
    routes = PLAIN_TOML.replace('url = "/cart/add"', 'url = "/cart/add"\nskip_lists = true')
    log = [view(0), add(2), at(5, "/category/mugs"), add(9, referrer=f"{SITE}/category/mugs"), add(20), view(30, "mug")]
    log += [add(40, referrer=f"{SITE}/shop/"), add(50, referrer=f"{SITE}/product/cap"), at(60, "/shop/"), add(70)]
    assert stories(read(log, routes=routes)) == ["view:cap cart:cap category:mugs view:mug cart:cap"]


def test_a_page_that_was_fetched_ahead_counts_once_the_visitor_goes_on_from_it(read):
    def ahead(second, item_id, page):
        return at(second, f"/product/{item_id}?_rsc=1a2b", referrer=f"{SITE}/{page}")

    log = [at(0, "/category/hats"), *(ahead(1, it, "category/hats") for it in ("cap", "hat", "cap", "fez"))]
    log += [ahead(9, "cap", "product/cap"), ahead(9, "mug", "product/cap"), add(20, referrer=f"{SITE}/product/mug")]
    result = read([*log, view(30, "fez"), add(40, referrer=f"{SITE}/product/fez")])
    assert stories(result) == ["category:hats view:cap view:mug cart:mug view:fez cart:fez"]
    assert result.summary.dropped == {"prefetch": 4}


def test_paging_filters_and_searches_are_no_levels_of_a_category(read):
    tails = ["page/2", "filter/color-red/page/3/", "q/anna-schmidt", "filter", "page/turners"]
    result = read([at(second, f"/category/tea/{tail}") for second, tail in enumerate(tails)])
    assert result.sessions.to_polars()["category"].to_list() == [*["tea"] * 3, "tea > filter", "tea > page > turners"]


def test_an_internal_id_becomes_the_product_on_whose_page_it_is_added(read):
    routes = PLAIN_TOML.replace("add-to-cart={item_id}", "add-to-cart={internal_id}")
    pages = [(1, "product/cap"), (1, "product/cap"), (1, "product/mug"), (2, "product/cap"), (1, "category/x")]
    log = [at(n, f"/?add-to-cart={number}", referrer=f"{SITE}/{page}") for n, (number, page) in enumerate(pages)]
    assert stories(read(log, routes=routes)) == ["cart:cap cart:cap cart:cap cart:2 cart:cap"]


def browser(pages, pause, assets=True, referrers=True, client="203.0.113.1"):
    requests, second = [], 0
    for page in range(pages):
        second += pause(page)
        requests.append(view(second, f"p{page}", client=client, referrer=SITE * referrers))
        requests += [at(second, "/site.css", client=client)] * assets
    return requests


@pytest.mark.parametrize(
    ("visitor", "is_crawler"),
    [
        (browser(30, lambda n: 3 + n % 7 * 5, assets=False, referrers=False), True),
        (browser(12, lambda n: n % 3, assets=False), True),
        (browser(25, lambda _: 10), True),
        (browser(120, lambda n: n % 3), True),
        (browser(600, lambda n: 3 + n % 7), True),
        ([at(0, "/robots.txt", client="203.0.113.1", status=404), *browser(3, lambda n: 9 * n)], True),
        (browser(60, lambda n: 3 + n % 7 * 5, assets=False), False),  # everything is in the browser's cache
        (browser(60, lambda n: 3 + n % 7 * 5, referrers=False), False),
        (browser(15, lambda n: n % 3), False),  # opens tabs
    ],
)
def test_crawlers_that_pose_as_browsers(read, visitor, is_crawler):
    people = [r for n in range(40) for r in browser(6, lambda page: 5 + page**2, client=f"192.0.2.{n}")]
    result = read(people + visitor, settings="shared_addresses = true")
    assert (result.summary.sessions, "crawler" in result.summary.dropped) == (41 - is_crawler, is_crawler)


@pytest.mark.parametrize(
    "ending",
    [
        "Mobile/15E148 [FBAN/FBIOS;FBAV/442.0.0.32.113;FBDV/iPhone14,5;FBLC/en_US]",
        "Mobile/15E148 Instagram 309.1.0.41.113 (iPhone13,2; iOS 17_1; en_US)",
        "GSA/293.0.586189917 Mobile/15E148 Safari/604.1",
        "Version/17.1 Mobile/15E148 DuckDuckGo/7 Safari/605.1.15",
        "SamsungBrowser/23.0 Chrome/115.0.0.0 Mobile Safari/537.36",
        "Chrome/118.0.0.0 YaBrowser/23.11.0.0 Safari/537.36",
        "(Linux; Android 10; CUBOT X30) Chrome/119.0.0.0 Mobile Safari/537.36",
    ],
)
def test_browsers_inside_apps_are_people(read, ending):
    assert read([view(0, agent=f"Mozilla/5.0 AppleWebKit/605.1.15 (KHTML, like Gecko) {ending}")]).summary.kept == 1


@pytest.mark.parametrize(
    ("client", "cause"),
    [(lambda n: f"10.0.0.{n % 2}", "2 addresses"), (lambda n: f"162.158.{n % 200}.7", "Cloudflare's addresses")],
)
def test_a_log_that_shows_only_proxies_is_refused(read, client, cause):
    log = [view(n * 9, client=client(n), agent=BROWSER.format(n % 41)) for n in range(200)]
    with pytest.raises(FootfallError, match=f"100% of page requests come from {cause}.*X-Forwarded-For"):
        read(log)
    assert read(log, settings="shared_addresses = true").summary.kept == 200


def test_hosts_choose_the_shop_among_several_sites(read):
    log = f"www.shop.example:443 {combined(view(0))}\nother.example:443 {combined(view(1, 'mug'))}\n"
    assert "Several sites are read as one: other.example, shop.example" in str(read(log).summary)
    assert stories(read(log, settings='hosts = ["Shop.example"]')) == ["view:cap"]


def test_the_order_of_sessions_does_not_tell_their_time(read):
    logs = [
        [view(s, f"p{n}", client=f"192.0.2.{n}") for n, s in enumerate(order)] for order in (range(9), range(9, 0, -1))
    ]
    assert read(logs[0]).sessions.to_polars().equals(read(logs[1]).sessions.to_polars())


@pytest.mark.parametrize("name", ["events.csv", "events.csv.gz", "events.parquet"])
def test_the_command_writes_an_event_table(cli, shop, tmp_path, name):
    log = write_log(tmp_path / "access.log", [view(0, "007"), at(5, "/category/a/b"), view(9, "=1+1")])
    outcome = cli("sessions", log, "--shop", shop, "-o", tmp_path / name)
    assert (outcome.code, outcome.out) == (0, "")
    assert "3 100.0%  kept as events" in outcome.err
    events = ((START, "view", "007"), (START + 5, "category", "a > b"), (START + 9, "view", "=1+1"))
    assert found(read_sessions(tmp_path / name)) == {events: 1}


def test_the_command_writes_nothing_when_it_fails(cli, shop, tmp_path):
    (log := tmp_path / "access.csv").write_text(log_text([at(0, "/about")]))
    for arguments, message in (
        ([log, "-o", tmp_path / "out.csv"], "No route matches"),
        ([log, "-o", tmp_path / "store"], "No route matches"),
        ([tmp_path / "gone.log", "-o", tmp_path / "out.csv"], "gone.log does not exist"),
        ([log, "-o", log], "is one of the"),
        ([log, "-o", tmp_path / "out.txt"], "Cannot tell the format"),
        ([log, "-o", tmp_path / "out.csv", "--keep", "9d"], "--keep applies to a store"),
        (["-o", tmp_path / "out.csv"], "Name at least one log"),
    ):
        outcome = cli("sessions", *arguments, "--shop", shop)
        assert outcome.code == 1
        assert message in outcome.err
        assert sorted(tmp_path.iterdir()) == [log, shop]
