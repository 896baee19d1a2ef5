import pickle
from collections import Counter
from pathlib import Path
from random import Random

import polars as pl
import pytest

import footfall
from footfall import FootfallError
from footfall.demo.shop import simulate_shop

# Most popular first. Visitors who view `whey` go on to `casein` (4 of 7) or `shaker` (3 of 7).
CATALOG = pl.DataFrame(
    [
        ("bar", "Food > Bars", "Acme", 2.0, True, ["bar-small", "bar-big"]),
        ("gel", "Food > Gels", "Acme", 1.0, True, []),
        ("whey", "Food > Powders", "Bolt", 20.0, True, []),
        ("casein", "Food > Powders", "Bolt", 25.0, True, []),
        ("shaker", "Gear", "Acme", 5.0, True, []),
        ("007", "Gear", "Crux", 7.0, True, []),
        ("towel", "Gear", "Crux", 9.0, False, []),
    ],
    ["item_id", "category", "brand", "price", "in_stock", "variant_ids"],
    orient="row",
)
VISITS = [("007", "bar")] * 9 + [("007", "gel")] * 8 + [("007", "whey")] * 7
VISITS += [("whey", "casein")] * 4 + [("whey", "shaker")] * 3


def trained(catalog):
    rows = [(str(session), item) for session, visit in enumerate(VISITS) for item in visit]
    return footfall.train(pl.DataFrame(rows, ["session_id", "item_id"], orient="row"), catalog, model="markov")


@pytest.fixture(scope="module")
def model():
    return trained(CATALOG)


def ids(model, events=(), k=10, **options):
    return " ".join(item.item_id for item in model.recommend(events, k, **options))


@pytest.mark.parametrize(
    ("rules", "after_whey", "by_popularity"),
    [
        ({}, "casein shaker bar gel whey 007", "bar gel whey casein shaker 007"),
        ({"hide": ["casein", "bar-big"]}, "shaker gel whey 007", "gel whey shaker 007"),
        ({"hide": "category:food"}, "shaker 007", "shaker 007"),
        ({"hide": [" BRAND: acme ", "Casein"]}, "whey 007", "whey 007"),
        ({"bury": ["brand:Acme"]}, "casein whey 007 shaker bar gel", "whey casein 007 bar gel shaker"),
        ({"boost": {"shaker": 3}}, "shaker casein bar gel whey 007", "bar shaker gel whey casein 007"),
        ({"boost": {"brand:Acme": 0.1}}, "casein shaker whey 007 bar gel", "whey casein 007 bar gel shaker"),
        ({"pin": ["007", "gel"]}, "007 gel casein shaker bar whey", "007 gel bar whey casein shaker"),
        ({"pin": ["towel", "007"]}, "007 casein shaker bar gel whey", "007 bar gel whey casein shaker"),
        ({"pin": {"bar": 9, "007": 2}}, "casein 007 shaker gel whey bar", "gel 007 whey casein shaker bar"),
        ({"pin": ["bar"], "hide": ["bar"]}, "casein shaker gel whey 007", "gel whey casein shaker 007"),
        ({"cap": {"brand": 1}}, "casein shaker 007", "bar whey 007"),
        ({"cap": {"category": 1}}, "casein shaker bar gel", "bar gel whey shaker"),
        ({"cap": {"category:Food": 2}}, "casein shaker bar 007", "bar gel shaker 007"),
        ({"cap": {"brand:Acme": 2, "brand": 1}}, "casein shaker bar 007", "bar gel whey 007"),
        ({"cap": {"brand": 1}, "pin": ["gel", "bar"]}, "gel bar casein 007", "gel bar whey 007"),
    ],
)
def test_rules_hold_for_scores_for_the_fill_and_at_a_zero_budget(model, rules, after_whey, by_popularity):
    merchandised = model.merchandise(**rules)
    assert ids(merchandised, ["whey"]) == after_whey
    assert ids(merchandised) == ids(merchandised, ["whey"], budget="0ms") == by_popularity
    *_, last = merchandised.improve(["whey"], 10)
    assert " ".join(item.item_id for item in last) == after_whey
    table = merchandised.recommend_batch(pl.DataFrame({"session_id": ["a"], "item_id": ["whey"]}), 10)
    assert " ".join(table["item_id"]) == after_whey
    assert ids(model, ["whey"]) == "casein shaker bar gel whey 007"


def test_a_pin_yields_to_a_request_s_filters_and_says_why_it_is_there(model):
    pinned = model.merchandise(pin={"007": 1, "casein": 5})
    assert ids(pinned, ["whey"], 2) == "007 casein"
    assert ids(pinned, k=2, exclude=["007"]) == ids(pinned, k=2, category="Food") == "bar gel"
    assert ids(pinned, ["cart:007"], 1, exclude_basket=True) == "bar"
    first, second = pinned.recommend(["whey"], 2, explain=True)
    assert first.reasons == ("featured by this shop",)
    assert "featured by this shop" not in second.reasons


def test_asking_for_a_category_lifts_its_own_cap_alone(model):
    assert ids(model.merchandise(cap={"category": 1}), category="Gear") == "shaker 007"
    assert ids(model.merchandise(cap={"category": 1}), category="Food") == "bar gel whey"
    assert ids(model.merchandise(cap={"category:Food": 1}), category="Food > Powders") == "whey casein"


def test_nothing_left_is_an_empty_list(model):
    assert model.merchandise(hide=["category:Food", "category:Gear"], pin=["bar"]).recommend(["whey"]) == []
    assert model.recommend(category="Garden") == []


def test_a_fresh_feed_says_what_is_for_sale_and_at_what_price(model):
    rows = [
        ("bar-small", 1.5, False),
        ("bar-big", 3.5, True),
        ("gel", 1.0, False),
        ("whey", None, None),
        ("towel", 4.0, True),
        ("new", 8.0, True),
    ]
    feed = pl.DataFrame(rows, ["item_id", "price", "in_stock"], orient="row")
    fresh = model.merchandise(feed=feed, pin=["casein"])
    assert [(item.item_id, item.price) for item in fresh.recommend(["whey"])] == [
        ("bar", 3.5),
        ("whey", 20.0),
        ("towel", 4.0),
    ]
    assert model.recommend(k=1)[0].price == 2.0
    with pytest.raises(FootfallError, match="None of the feed's 1 ids"):
        model.merchandise(feed=feed.tail(1))


def test_rules_add_up_survive_pickling_and_are_never_silently_dropped(model, tmp_path):
    merchandised = model.merchandise(hide=["bar"]).merchandise(feed=CATALOG.head(4)).merchandise(hide=["gel"])
    assert ids(merchandised) == ids(pickle.loads(pickle.dumps(merchandised))) == "whey casein"
    with pytest.raises(FootfallError, match="holds no merchandising"):
        merchandised.save(tmp_path / "shop.model")


def test_a_file_as_people_type_it(model, tmp_path):
    file = tmp_path / "merchandising.toml"
    text = 'version = 1\nHide = "GEL"\npin = ["007"]\n\n[Boost]\n"Category: gear" = 2\n\n[cap]\nBrand = "1"\n'
    file.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert ids(model.merchandise(file), ["whey"]) == "007 shaker casein"


def test_a_name_that_matches_nothing_is_reported_and_the_rest_holds(model, caplog):
    assert ids(model.merchandise(hide=["casien", "bar", "Acme"]), k=1) == "gel"
    assert "'casien' matches nothing in the model and is skipped. Did you mean 'casein'?" in caplog.text
    assert "Did you mean 'brand:Acme'?" in caplog.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('hid = ["bar"]', "no rule 'hid'. Did you mean 'hide'?"),
        ('[boost]\nbar = 2\nhide = ["gel"]', "hide stands under [boost]"),
        ("[boost]\nbar.small = 2", "has a dot. Put it in quotes"),
        ("[boost]\nbar = 0", "use hide or bury"),
        ("[boost]\nbar = nan", "must be a factor"),
        ('boost = ["bar"]', "boost takes names with numbers"),
        ("hide = [1.5]", "hide takes a list of names"),
        ("[pin]\nbar = 0", "The pin of 'bar' must be a whole number from 1"),
        ('pin = ["brand:Acme"]', "one product's id"),
        ("[cap]\nbrnad = 1", "no attribute 'brnad' to cap. Did you mean 'brand'?"),
        ("hide = [bar]", "line 1"),
        ("\n", "is empty"),
        ("\ufeff\r\n", "is empty"),
        ('[boost]\nbar = "1,5"', "must be a factor"),
        ("version = 2", "needs a newer footfall"),
    ],
)
def test_a_bad_file_names_its_fault(model, tmp_path, text, cause):
    (tmp_path / "rules.toml").write_text(text)
    with pytest.raises(FootfallError) as refusal:
        model.merchandise(tmp_path / "rules.toml")
    assert cause in str(refusal.value)


def plain_list(products, scores, rules, k, exclude, category):
    """The documented order, by sorting. `products` are catalogue rows, the most popular first."""

    def names(row):
        path = row["category"][0].split(" > ")
        above = [f"category:{' > '.join(path[: depth + 1])}" for depth in range(len(path))]
        return {row["item_id"], f"brand:{row['brand']}", *above}

    def groups(row):
        own = {"brand": f"brand:{row['brand']}", "category": f"category:{row['category'][0]}"}
        return {own[facet]: limit for facet, limit in rules["cap"].items() if own[facet] != f"category:{category}"}

    shown = [row for row in products if row["in_stock"] and not names(row) & set(rules["hide"])]
    keys = {}
    for place, row in enumerate(shown, 1):
        boost = 1.0
        for name, factor in rules["boost"].items():
            boost *= factor if name in names(row) else 1
        buried = bool(names(row) & set(rules["bury"]))
        keys[row["item_id"]] = (buried, -scores.get(row["item_id"], 0) * boost, place / boost, -boost)
    shown = [row for row in shown if row["item_id"] not in exclude]
    allowed = {row["item_id"]: row for row in shown if category is None or f"category:{category}" in names(row)}

    pins = {}
    for item, position in sorted(rules["pin"].items(), key=lambda pin: pin[1]):
        place = max(position - 1, max(pins.values(), default=-1) + 1)
        if item in allowed and place < k:
            pins[item] = place
    taken, chosen = Counter(group for item in pins for group in groups(allowed[item])), []
    for item in sorted(allowed.keys() - pins.keys(), key=keys.get):
        limits = groups(allowed[item])
        if len(chosen) + len(pins) < k and all(taken[group] < limit for group, limit in limits.items()):
            chosen.append(item)
            taken.update(limits.keys())
    for item, place in pins.items():
        chosen.insert(place, item)
    return chosen


def test_random_rules_agree_with_sorting():
    shop, random = simulate_shop(1500), Random(0)
    model = footfall.train(shop.sessions, shop.catalog, model="markov", goal="next", min_sessions=1)
    rows = {row["item_id"]: row for row in shop.catalog.frame.iter_rows(named=True)}
    products = [rows[model.recommender.vocabulary.item_ids[product]] for product in model.recommender.popular]
    items = [row["item_id"] for row in products[:40]]
    categories = sorted({" > ".join(row["category"][0].split(" > ")[:depth]) for row in products for depth in (1, 3)})
    wide = sorted({f"brand:{row['brand']}" for row in products}) + [f"category:{path}" for path in categories]

    def some(choices, most):
        return random.sample(choices, random.randint(0, most))

    for _ in range(300):
        rules = {
            "hide": some(items + wide, 4),
            "bury": some(items + wide, 6),
            "boost": {name: random.choice([0.5, 2, 8]) for name in some(items + wide, 6)},
            "pin": {item: random.randint(1, 8) for item in some(items, 4)},
            "cap": {facet: random.randint(1, 3) for facet in some(["brand", "category"], 2)},
        }
        merchandised = model.merchandise(**rules)
        for _ in range(3):
            events, budget = some(items, 2), random.choice([None, "0steps", "1steps"])
            k, exclude = random.choice([0, 1, 5, 20, 200]), some(items, 5)
            category = random.choice([None, random.choice(categories)])
            scores = {item.item_id: item.score for item in model.recommend(events, 200, budget=budget)}
            found = merchandised.recommend(events, k, budget=budget, exclude=exclude, category=category)
            assert [item.item_id for item in found] == plain_list(products, scores, rules, k, exclude, category)


def test_what_a_catalogue_with_links_lacks_is_off_sale():
    without_casein = CATALOG.filter(pl.col("item_id") != "casein")
    assert ids(trained(without_casein), ["whey"], 2) == "casein shaker"
    with_links = trained(without_casein.with_columns(url="/product/" + pl.col("item_id")))
    assert ids(with_links, ["whey"]) == "shaker bar gel whey 007"
    assert ids(with_links.merchandise(feed=CATALOG), ["whey"], 2) == "casein shaker"


def test_a_feed_that_leaves_little_on_sale_is_reported(model, caplog):
    model.merchandise(feed=CATALOG.head(3))
    assert not caplog.text
    assert ids(model.merchandise(feed=CATALOG.head(2))) == "bar gel"
    assert "only 2 of the model's products in stock, down from 6" in caplog.text


def test_lists_are_plain_values(model):
    first, again = model.recommend(["whey"], 2), pickle.loads(pickle.dumps(model.recommend(["whey"], 2, exclude=None)))
    assert first == again != model.recommend(["whey"], 2, explain=True)
    assert (first[0] != again[0], again.complete) == (False, True)
    assert repr(first) == "[Recommendation('casein', score=0.5714), Recommendation('shaker', score=0.4286)]"


def test_the_manual_s_rules_file_fits_the_simulated_shop(tmp_path, caplog):
    page = (Path(__file__).parents[2] / "docs/merchandising.md").read_text()
    (tmp_path / "rules.toml").write_text(page.partition("```toml")[2].partition("```")[0])
    shop = simulate_shop(300)
    model = footfall.train(shop.sessions, shop.catalog, model="markov").merchandise(tmp_path / "rules.toml")
    assert model.recommend()[1].item_id == "ironbark-oat-bar-almond"
    assert not caplog.text


def test_a_feed_with_nothing_in_stock_is_refused(model):
    with pytest.raises(FootfallError, match="none of the model's products in stock"):
        model.merchandise(feed=CATALOG.with_columns(in_stock=False))


def test_a_number_is_an_id_and_a_table_is_no_visit(model):
    assert model.recommend(7, exclude=7) == model.recommend(["7"], exclude=["7"])
    for mistake in ({"events": CATALOG}, {"exclude": [7.0]}):
        with pytest.raises(FootfallError):
            model.recommend(**mistake)
