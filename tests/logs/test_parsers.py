"""The tokenizer against apachelogs, and routes against a plain matcher."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from random import Random
from urllib.parse import quote, unquote

import apachelogs
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from footfall import FootfallError
from footfall.logs.blocks import Block
from footfall.logs.drafting.inspection import inspect_logs
from footfall.logs.fields import Fields, Lines, text_hashes
from footfall.logs.formats import given_format
from footfall.logs.routes import NO_ROUTE, Route, match_routes
from footfall.logs.scanning import Plan, scan
from footfall.logs.shop import Shop, preset, read_shop
from footfall.logs.sources import open_logs
from footfall.logs.times import read_times
from footfall.logs.urls import split_urls
from tests.logs.servers import SERVERS, log_text
from tests.logs.shops import PLAIN_TOML, browse, simulated


def quoted(random):
    """Text as Apache escapes it."""
    pieces = ["a", "Zz", " ", "/", '\\"', "\\\\", "-", ", ", "[", "]", "%20", "|", "\\\\x41", "\\\\\\\\", "200"]
    return "".join(random.choices(pieces, k=random.randrange(12)))


def moment(random):
    zone = timezone(timedelta(minutes=random.choice([0, -420, 330, 345, 780])))
    return datetime.fromtimestamp(random.randrange(10**9, 2 * 10**9), zone).strftime("[%d/%b/%Y:%H:%M:%S %z]")


NEEDED = {
    "%h": lambda random: random.choice(["192.0.2.1", "2001:db8::1", "host.isp.example"]),
    "%t": moment,
    '"%r"': lambda random: f'"GET /{quoted(random).replace(" ", "")} HTTP/1.1"',
    "%>s": lambda random: random.choice(["200", "404", "-"]),
    '"%{Referer}i"': lambda random: f'"{quoted(random)}"',
    '"%{User-Agent}i"': lambda random: f'"{quoted(random)}"',
}
OTHERS = {
    "%b": lambda random: random.choice(["-", "512"]),
    "%D": lambda random: str(random.randrange(10**6)),
    "%p": lambda _: "443",
    "100%%": lambda _: "100%",
    '"%{Cookie}i"': lambda random: f'"{quoted(random)}"',
}


@pytest.mark.parametrize("seed", range(25))
def test_random_formats_agree_with_apachelogs(seed):
    random, writers = Random(seed), NEEDED | OTHERS
    directives = [*NEEDED, *random.sample(list(OTHERS), random.randrange(4))]
    random.shuffle(directives)
    separator = random.choice([" ", "\t", " | "])
    lines = [separator.join(writers[directive](random) for directive in directives) for _ in range(40)]
    log_format = separator.join(directives)
    entries = list(apachelogs.parse_lines(log_format, lines))
    fields = Fields(Lines.of("\n".join(lines).encode()), given_format(log_format))
    assert fields.whole.all()
    assert read_times(fields, None).seconds.tolist() == [e.request_time.astimezone(UTC).timestamp() for e in entries]
    for role, value in {
        "client": lambda entry: entry.remote_host,
        "request": lambda entry: entry.request_line,
        "status": lambda entry: entry.final_status,
        "referrer": lambda entry: entry.headers_in["Referer"],
        "agent": lambda entry: entry.headers_in["User-Agent"],
    }.items():
        codes, texts = fields.column(role)
        assert texts.gather(codes).to_list() == [str(value(entry) or "") for entry in entries]


def damaged(lines, random):
    for line in lines:
        line = bytearray(line)
        for _ in range(random.choice([0, 1, 3])):
            place = random.randrange(len(line) + 1)
            line[place : place + random.choice([0, 1, 9, 999])] = random.choice(
                [
                    b"",
                    b'"',
                    b"\\",
                    b" ",
                    b"\t",
                    b"\xff",
                    b"%",
                    b"%ff%00%0a",
                    b"\\u",
                    b"\\ud800",
                    b"\\n",
                    b"{",
                    b"\0",
                    b"?",
                ]
            )
        yield bytes(line)


@pytest.mark.parametrize("server", SERVERS)
def test_damaged_lines_are_accounted_for(tmp_path, server):

    _, header, log_format = SERVERS[server]
    text = log_text(browse(simulated(250))[0][:800], server).encode()
    (path := tmp_path / "access.log").write_bytes(text)
    lines = list(damaged(text[len(header) :].splitlines(), Random(server)))
    with open_logs(path, log_format) as [log]:
        block = Block(log.layout, Lines.of(b"\n".join(lines) + b"\n").data.base.obj, ((0, 0),))
    nothing = text_hashes(pl.Series(dtype=pl.String))
    [scanned] = scan(block, Plan(Shop(preset("woocommerce").routes), 1, nothing, nothing))
    assert scanned.tally.parts[0].fates.sum() == len(lines)


def test_drafting_survives_damaged_urls(tmp_path):
    requests = browse(simulated(250))[0]
    targets = damaged((request.target.encode() for request in requests), Random(0))
    requests = [r._replace(target=quote(target, safe="/?&=%{}")) for r, target in zip(requests, targets, strict=True)]
    (path := tmp_path / "access.log").write_text(log_text(requests))
    assert "view /product/{item_id}" in [route.text for route in inspect_logs(path).routes]


@settings(max_examples=150)
@given(st.lists(st.sampled_from([*'%${}"\\ t[', "%h", "%t", "%r", "$request", "$msec", "$remote_addr", "%{%Y}t"])))
def test_any_format_string_compiles_or_is_refused(pieces):
    with suppress(FootfallError):
        fields = Fields(Lines.of(b'1.2.3.4 [x] "GET /"\n\n'), given_format("".join(pieces)))
        assert len(read_times(fields, None).seconds) == 2


def plain_match(url, target):
    """The subject, or None."""
    (path, _, query), (wanted, _, named) = target.partition("?"), url.partition("?")
    segments, parts = ([unquote(part) for part in text.split("/") if part] for text in (path, wanted))
    if parts[-1:] == ["{category...}"] and len(segments) >= len(parts):
        segments[len(parts) - 1 :] = [" > ".join(segments[len(parts) - 1 :])]
    if len(segments) != len(parts):
        return None
    pairs = list(zip(parts, segments, strict=True))
    if named:
        name, _, placeholder = named.partition("=")
        values = [unquote(p[len(name) + 1 :].replace("+", " ")) for p in query.split("&") if p.startswith(name + "=")]
        pairs.append((placeholder, next(filter(None, values), "")))
    fits = all(text if "{" in part else part.lower() == text.lower() for part, text in pairs)
    return next(text for part, text in pairs if "{item" in part or "{cat" in part) if fits else None


@pytest.mark.parametrize("seed", range(30))
def test_random_routes_agree_with_a_plain_matcher(seed):
    random = Random(seed)
    words = ["a", "A", "a.b", "aXb", "caf%C3%A9", "c(d", "7"]
    folder = "".join("/" + random.choice([*words, "{any}"]) for _ in range(random.randrange(3)))
    url = folder + random.choice(["/{item_id}", "/{item_id}/a", "/{category...}", "/?id={item_id}"])
    targets = [
        "".join("/" + random.choice([*words, "x%2Fy", "%2541"]) for _ in range(random.randrange(4)))
        + random.choice(["/", "/?id=5", "/?pid=1&id=a+b%26", "/?x=1&id=", "//"])
        for _ in range(600)
    ]
    requests = split_urls(pl.Series(targets)).with_columns(method=pl.lit("GET"))
    matched = match_routes(requests, [Route("category" if "{cat" in url else "view", url)])
    ours = [None if route == NO_ROUTE else subject for _, route, subject in matched.iter_rows()]
    assert ours == [plain_match(url, target) for target in targets]


@pytest.mark.parametrize(
    ("platform", "request_line", "event"),
    [
        ("woocommerce", "GET /de/product/red-cap/?attribute_size=m", "view red-cap"),
        ("woocommerce", "GET /product/red-cap/?add-to-cart=12", "cart 12"),
        ("woocommerce", "POST /product/red-cap/", "cart red-cap"),
        ("woocommerce", "GET /product-category/hats/caps/page/3/", "category hats > caps"),
        ("woocommerce", "POST /wp-json/wc/store/v1/cart/add-item", "cart "),
        ("woocommerce", "POST /?wc-ajax=get_refreshed_fragments", None),
        ("woocommerce", "GET /?product=red-cap", "view red-cap"),
        ("magento", "POST /checkout/cart/add/uenc/aHR0cA%2C%2C/product/12/", "cart 12"),
        ("magento", "GET /index.php/checkout/cart/add/product/12/form_key/Xy12/", "cart 12"),
        ("magento", "GET /catalog/product/view/id/12/s/red-cap/category/3/", "view red-cap"),
        ("magento", "GET /women/tops.html?p=2", "category women > tops"),
        ("prestashop", "GET /en/men/1-7-red-cap-4006381333931.html", "view 1"),
        ("prestashop", "GET /3-clothes?page=2", "category clothes"),
        ("prestashop", "GET /index.php?id_product=5&controller=product", "view 5"),
        ("prestashop", "POST /de/warenkorb", "cart "),
        ("prestashop", "POST /cart?update=1&id_product=1&op=down", "ignore "),
        ("prestashop", "GET /content/4-about-us", None),
        ("shopware", "GET /Red-Cap/SW10007.1", "view SW10007.1"),
        ("shopware", "GET /en/Clothing/Men/", "category Clothing > Men"),
        ("shopware", "GET /account/login", "ignore "),
        ("shopware", "POST /checkout/line-item/add", "cart "),
    ],
)
def test_presets(platform, request_line, event):
    method, target = request_line.split()
    routes = preset(platform).routes
    _, number, subject = match_routes(split_urls(pl.Series([target])).with_columns(method=pl.lit(method)), routes).row(
        0
    )
    assert (None if number == NO_ROUTE else f"{routes[number].event} {subject}") == event


def test_shop_toml_reads_back_as_it_was_written(tmp_path):
    (path := tmp_path / "shop.toml").write_text(f'preset = "Shopware"\n[log]\nprefixes = ["de"]\n{PLAIN_TOML}')
    shop = read_shop(path)
    path.write_text(shop.to_toml())
    assert read_shop(path) == shop
    assert shop.routes[5:] == preset("shopware").routes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no .*route.* and no preset"),
        ("[[route]\n", "line 1"),
        ("version = 2", "has version 2"),
        ('preset = "shopify"', "one of woocommerce"),
        ('[[route]]\nevent = "look"\nurl = "/{item_id}"', "route 1: event must be one of"),
        ('[[route]]\nevent = "view"\npath = "/{item_id}"', "`path` is not one of"),
        ('[[route]]\nevent = "view"\nurl = "/p/{id}"', "must capture {item_id} once"),
        ('[[route]]\nevent = "view"\nurl = "p/{item_id}"', 'must start with "/"'),
        ('[[route]]\nevent = "view"\nregex = "/(?P<item_id>"', "not a valid regular expression"),
        ('[log]\ntimezone = "CEST"\n' + PLAIN_TOML, "Europe/Berlin"),
        ('[log]\nignore = ["office"]\n' + PLAIN_TOML, "entry 1 of ignore"),
    ],
    ids=lambda text: text[:20],
)
def test_mistakes_in_shop_toml(tmp_path, text, message):
    (path := tmp_path / "shop.toml").write_text(text)
    with pytest.raises(FootfallError, match=rf"shop\.toml\b.*{message}"):
        read_shop(path)
