import polars as pl
import pytest

import footfall
from footfall.data.events import CART, CATEGORY, KIND_BITS, KIND_MASK, VIEW
from footfall.data.matching import match_events
from footfall.data.names import count_names
from footfall.data.vocabulary_building import build_vocabulary
from tests.shops import sessions_of

PRODUCTS = pl.DataFrame(
    {
        "item_id": ["007", "7", "mug"],
        "url": ["https://shop.example/p/blue-cap.html", "/p/caf%C3%A9/", "/index.php?id_product=55"],
        "category": ["Apparel > Men's Hats", "Apparel", "Home"],
        "brand": ["Acme", "ACME", None],
        "allergens": ["milk|soy", None, "soy"],
    }
)


def labels(vocabulary, item_id):
    subject = vocabulary.product(item_id)
    tokens = vocabulary.expansion[vocabulary.expansion_offsets[subject] : vocabulary.expansion_offsets[subject + 1]]
    return [vocabulary.label(token) for token in tokens]


@pytest.fixture(scope="module")
def vocabulary():
    visits = [["common", "rare", "rare", "rare"], ["common", "category:Sale"], ["category:Sale", "category:Odd"]]
    return build_vocabulary(sessions_of(visits), footfall.read_catalog(PRODUCTS), min_sessions=2)


def test_a_product_expands_into_every_level_and_value(vocabulary):
    categories = ["category=Apparel", "category=Apparel > Men's Hats"]
    assert labels(vocabulary, "007") == ["007", *categories, "brand=Acme", "allergens=milk", "allergens=soy"]
    assert labels(vocabulary, "7") == ["7", "category=Apparel", "brand=Acme"]


@pytest.mark.parametrize(
    ("event", "name", "kind"),
    [
        ("007", "007", VIEW),
        ("cart:7", "7", CART),
        ("blue-cap", "007", VIEW),
        ("café", "7", VIEW),
        ("Cart:55", "mug", CART),
        ("category:apparel > mens-hats", "Apparel > Men's Hats", CATEGORY),
        ("category:mens-hats", "Apparel > Men's Hats", CATEGORY),
    ],
)
def test_events_find_their_subject(vocabulary, event, name, kind):
    [coded] = vocabulary.encode([event]).tolist()
    assert (vocabulary.names[coded >> KIND_BITS], coded & KIND_MASK) == (name, kind)


def test_names_below_the_floor_are_not_kept(vocabulary):
    assert [len(vocabulary.encode([it])) for it in ("common", "category:Sale", "rare", "category:Odd")] == [1, 1, 0, 0]


@pytest.mark.parametrize("column", ["url", "category", "brand", "price"])
@pytest.mark.parametrize("filled", [0, 1])
def test_a_column_may_be_empty(column, filled):
    values = ["5"] * filled + [None] * (40 - filled)
    products = pl.DataFrame({"item_id": [f"p{number}" for number in range(40)], column: pl.Series(values, dtype=str)})
    assert build_vocabulary(sessions_of([["p1"]]), footfall.read_catalog(products)).n_products == 40


def test_matches_count_events_and_show_only_common_strays(vocabulary):
    sessions = sessions_of([["007", "stray", "secret"], ["blue-cap", "stray", "category:Home"]])
    matches = match_events(count_names(sessions), vocabulary, min_sessions=2)
    assert (matches.events, matches.found, matches.examples) == (5, 2, ["stray"])
    assert str(matches).startswith("40.0% of the 5 product events")


@pytest.mark.parametrize(
    "link", ["/en/p/tent-200-{}", "/{}-tent-200.html", "/product/{}/tent-200", "/tent-p{}.html?a=b"]
)
def test_the_number_in_every_link_names_its_product(link):
    products = pl.DataFrame({"item_id": list("abc"), "url": [link.format(number) for number in (11, 12, 13)]})
    vocabulary = build_vocabulary(sessions_of([["a"]]), footfall.read_catalog(products))
    assert [vocabulary.product(name) for name in ("11", "13", "200")] == [0, 2, None]


def test_a_number_that_only_some_links_have_names_nothing():
    products = pl.DataFrame({"item_id": list("abc"), "url": ["/tent-200", "/cap", "/mug"]})
    assert build_vocabulary(sessions_of([["a"]]), footfall.read_catalog(products)).product("200") is None
