"""The widget in real Chromium, on pages from another origin than its server's."""

import json
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect
from starlette.applications import Starlette
from starlette.responses import HTMLResponse
from starlette.routing import Route

from tests.serving.conftest import MARKUP

expect.set_options(timeout=30_000)
CARDS = "footfall-recommendations [part=title]"


@pytest.fixture(scope="module")
def site(host):
    """A shop whose pages hold whatever a test puts in them, under a policy that allows no inline style."""

    async def page(request):
        html = f"<!doctype html><html lang=en-GB><body><h1>Shop</h1>{request.query_params.get('body', '')}<p>End</p>"
        return HTMLResponse(html, headers={"content-security-policy": "style-src 'none'"})

    return host(Starlette(routes=[Route("/{path:path}", page)]))


@pytest.fixture(scope="module")
def server(host, new_app, site):
    return host(new_app(origins=[site], budget="60s"))


@pytest.fixture
def visit(page, site, server):
    """Opens a page with the one script tag, and gives the request that the widget sent."""

    def visit(event, before="", **attributes):
        data = " ".join(f'data-{name}="{value}"' for name, value in {"page": event, **attributes}.items())
        body = f'{before}<script async src="{server}/widget.js" {data}></script>'
        return asked(page, lambda: page.goto(f"{site}/?{urlencode({'body': body})}"))

    return visit


def asked(page, action):
    with page.expect_request("**/recommend") as request:
        action()
    return request.value


def events(request):
    return json.loads(request.post_data)["events"]


def tell(page, message):
    return asked(page, lambda: page.evaluate("message => footfall.push(message)", message))


def stored(page):
    return page.evaluate("sessionStorage.length + localStorage.length + document.cookie.length")


def test_one_script_tag_shows_an_accessible_list(page, visit, site, model, items):
    page.context.add_cookies([{"name": "account", "value": "1", "url": site}])
    request = visit(items[0], currency="GBP")
    expected = model.recommend(items[:1], 4)
    links = page.get_by_role("region", name="You may also like").get_by_role("listitem").get_by_role("link")
    expect(links).to_have_text([item.title for item in expected])
    expect(links.first).to_have_attribute("href", site + expected[0].url)
    expect(page.locator("[part=price]").first).to_have_text(f"£{expected[0].price:.2f}")
    assert request.method == "POST"
    assert not any(request.all_headers().get(name) for name in ("cookie", "referer"))
    page.keyboard.press("Tab")
    expect(links.first).to_be_focused()

    page.evaluate("document.body.style.setProperty('--footfall-accent', 'rgb(1, 2, 3)')")
    expect(page.locator("[part=price]").first).to_have_css("color", "rgb(1, 2, 3)")
    page.set_viewport_size({"width": 320, "height": 600})
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_without_consent_nothing_is_stored_and_only_the_page_is_sent(page, visit, items):
    visit(items[0])
    assert events(visit(items[1])) == [items[1]]
    assert events(tell(page, {"event": f"cart:{items[1]}"})) == [items[1]]
    assert stored(page) == 0


def test_with_consent_the_tab_remembers_until_it_is_withdrawn(page, visit, model, items):
    visit("category:Protein", consent="true")
    visit(items[0], f'<button data-footfall="cart:{items[0]}"><b>Add</b></button>', consent="true")
    history = ["category:Protein", items[0], f"cart:{items[0]}"]
    assert events(asked(page, page.get_by_text("Add", exact=True).click)) == history

    assert events(visit(items[5])) == [items[5]]  # this page has not said yet
    assert events(tell(page, {"consent": True})) == [*history, items[5]]
    expect(page.locator(CARDS)).to_have_text([item.title for item in model.recommend([*history, items[5]], 4)])
    assert events(tell(page, {"consent": False})) == [items[5]]
    assert stored(page) == 0


def test_a_page_may_speak_before_the_script_loads_and_hold_several_lists(page, visit, items):
    early = "<script>(window.footfall ||= []).push({event: 'category:Protein'}, {consent: true})</script>"
    second = f'<footfall-recommendations page="{items[0]}" k="2" category="Protein"></footfall-recommendations>'
    assert events(visit(items[0], early + second)) == ["category:Protein", items[0]]
    expect(page.locator(CARDS)).to_have_count(6)


def test_a_visit_ends_after_half_an_hour(page, visit, items):
    page.clock.set_fixed_time(1_000_000)
    visit(items[0], consent="true")
    page.clock.set_fixed_time(1_000_000 + 29 * 60)
    assert events(visit(items[1], consent="true")) == items[:2]
    page.clock.set_fixed_time(1_000_000 + 60 * 60)
    assert events(visit(items[2], consent="true")) == [items[2]]


def test_global_privacy_control_overrides_consent(page, visit, items):
    visit(items[0], consent="true")
    assert stored(page) == 1
    page.add_init_script("navigator.globalPrivacyControl = true")
    assert events(visit(items[1], consent="true")) == [items[1]]
    assert stored(page) == 0


def test_a_quick_answer_is_shown_and_then_refined(page, visit, model, items):
    held = []
    page.route(
        "**/recommend", lambda route: route.continue_() if "steps" in route.request.post_data else held.append(route)
    )
    visit(items[9], budget="0steps", refine="60000ms")
    quick, full = ([it.title for it in model.recommend([items[9]], 4, budget=budget)] for budget in ("0steps", None))
    assert quick != full
    expect(page.locator(CARDS)).to_have_text(quick)
    while not held:
        page.wait_for_timeout(50)
    held[0].continue_()
    expect(page.locator(CARDS)).to_have_text(full)


def test_budgets_are_spelled_as_in_the_command(page, visit, items):
    for typed, milliseconds in {"2ms": 2, "500us": 0.5, "1 S": 1000}.items():
        assert json.loads(visit(items[0], budget=typed).post_data)["budget_ms"] == milliseconds
    with page.expect_console_message(lambda message: "such as 2ms" in message.text):
        page.evaluate("document.querySelector('footfall-recommendations').setAttribute('budget', 'fast')")


def test_links_lose_a_feed_s_campaign_tags(page, visit, site, model, items):
    visit(items[0], link="/p?utm_source=feed&id={item_id}&utm_medium=cpc")
    first = model.recommend(items[:1])[0].item_id
    expect(page.locator(CARDS).first).to_have_attribute("href", f"{site}/p?id={first}")


@pytest.mark.parametrize("fault", ["down", "error page", "origin not allowed"])
def test_a_failing_server_leaves_the_page_as_it_was(page, visit, host, new_app, items, fault):
    if fault == "down":
        page.route("**/recommend", lambda route: route.abort())
    elif fault == "error page":
        page.route("**/recommend", lambda route: route.fulfill(status=502, body="<h1>Bad gateway</h1>"))
    elsewhere = {"server": host(new_app())} if fault == "origin not allowed" else {}
    with page.expect_console_message(lambda message: message.text.startswith("footfall:")):
        visit(items[0], **elsewhere)
    assert page.inner_text("body").split() == ["Shop", "End"]
    assert page.evaluate("document.querySelector('footfall-recommendations').offsetHeight") == 0


def test_catalogue_text_and_links_are_inert(page, visit):
    visit("", category="<u>Odd")
    expect(page.locator(CARDS)).to_have_text([MARKUP])
    page.locator(CARDS).click()
    expect(page.locator("a, img, b")).to_have_count(0)
    assert page.evaluate("window.ran") is None


def test_an_unknown_page_or_category_is_named_in_the_console(page, visit, items):
    with page.expect_console_message(lambda message: 'know the page "ITEM_ID"' in message.text):
        visit("ITEM_ID")
    with page.expect_console_message(lambda message: 'category "Tnets"' in message.text):
        page.evaluate("document.querySelector('footfall-recommendations').setAttribute('category', 'Tnets')")
