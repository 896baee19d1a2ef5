import json

import polars as pl
import pytest

from footfall import Blend, Markov, Rules
from footfall.data.catalog import Catalog
from footfall.models.rules.listing import list_rules
from tests.models.rules.oracle import CATALOG
from tests.shops import sessions_of

VISITS = [["a", "cart:c"]] * 40 + [["a", "cart:e"]] * 10 + [["category:Greens > Herbs", "cart:b"]] * 3


@pytest.fixture(scope="module")
def model():
    return Rules(min_support=3).fit(sessions_of(VISITS), CATALOG)


@pytest.fixture
def path(model, tmp_path):
    model.save(tmp_path / "shop.model")
    return tmp_path / "shop.model"


def test_rules_come_in_words_with_their_figures(model):
    assert list_rules(model).rows() == [
        ("viewed Apple", "Carrot", "c", 40, 0.8, pytest.approx(0.8 * 53 / 40)),
        ("opened the category Greens > Herbs", "Banana", "b", 3, 1.0, pytest.approx(53 / 3)),
        ("viewed Apple", "Egg", "e", 10, 0.2, pytest.approx(0.2 * 53 / 10)),
    ]


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"item": "a"}, "ce"),
        ({"item": "e"}, "e"),
        ({"item": "d"}, ""),
        ({"leads_to": "a"}, ""),
        ({"leads_to": "b"}, "b"),
        ({"category": "greens"}, "cb"),
        ({"search": "EGG apple"}, "e"),
        ({"search": "apple", "limit": 1}, "c"),
        ({"search": "(.*"}, ""),
        ({"min_support": 10}, "ce"),
        ({"min_confidence": 0.8}, "cb"),
        ({"min_lift": 2}, "b"),
        ({"sort": "confidence", "limit": 2}, "bc"),
        ({"sort": "support"}, "ceb"),
    ],
)
def test_filters_and_orders(model, filters, expected):
    assert "".join(list_rules(model, **filters)["item_id"]) == expected


def test_an_overview_gives_each_product_a_turn_and_steps_can_be_limited():
    visits = [["a", "cart:c"]] * 40 + [["b", "d", "cart:c"]] * 30 + [["e", "cart:a"]] * 3
    model = Rules(min_support=3).fit(sessions_of(visits), CATALOG)
    by_strength, overview = ("".join(list_rules(model, sort=sort)["item_id"]) for sort in ("strength", "overview"))
    assert (by_strength, overview) == ("ccca", "cacc")
    assert list_rules(model, max_steps=1)["visitors_who"].to_list() == ["browsed Fruit", "viewed Egg", "viewed Apple"]


def test_an_overview_leaves_rules_that_repeat_a_product_to_the_end():
    model = Rules().fit(sessions_of([["a", "a"]] * 40 + [["a", "b"]] * 10))
    assert list_rules(model)["item_id"].to_list() == ["b", "a"]


def test_a_blend_lists_its_rules_too(cli, tmp_path):
    Blend().fit(sessions_of(VISITS), CATALOG).save(tmp_path / "blend.model")
    assert (
        "viewed Apple and soon after began a basket began it with Carrot (40"
        in cli("rules", tmp_path / "blend.model").out
    )


def test_attribute_consequents_lead_to_their_members():
    visits = [["e", "cart:a"]] * 3 + [["e", "cart:c"]] * 3
    model = Rules(attributes="both", min_support=6).fit(sessions_of(visits), CATALOG)
    assert list_rules(model, leads_to="c").rows() == [("viewed Egg", "a product by Acme", None, 6, 1.0, 1.0)]


def test_the_command_prints_sentences(cli, path):
    outcome = cli("rules", path, "--item", "c")
    assert outcome.out == (
        " 80% of visitors who viewed Apple and soon after began a basket began it with Carrot "
        "(40 cases, 1.1 times the usual rate)\n"
    )
    assert "1 of 3 rules" in outcome.err
    assert [row["item_id"] for row in json.loads(cli("rules", path, "--json").out)] == ["c", "b", "e"]


def test_titles_stay_text_in_a_spreadsheet(cli, tmp_path):
    catalog = Catalog(CATALOG.frame.with_columns(title="=1+" + pl.col("item_id")))
    Rules().fit(sessions_of(VISITS), catalog).save(tmp_path / "shop.model")
    for name in ("rules.csv", "rules.xlsx"):
        assert cli("rules", tmp_path / "shop.model", "-o", tmp_path / name).code == 0
    assert pl.read_csv(tmp_path / "rules.csv")["went_on_to"].to_list() == ["'=1+c", "'=1+e"]
    assert pl.read_excel(tmp_path / "rules.xlsx")["went_on_to"].to_list() == ["=1+c", "=1+e"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["--item", "z"], "no product 'z'"), (["--category", "Toys"], "no category"), (["-n", "0"], "limit")],
)
def test_mistakes_are_named(cli, path, arguments, cause):
    outcome = cli("rules", path, *arguments)
    assert (outcome.code, outcome.out) == (1, "") and cause in outcome.err


def test_a_markov_model_has_no_rules(cli, tmp_path):
    Markov().fit(sessions_of(VISITS)).save(tmp_path / "markov.model")
    assert "--model rules" in cli("rules", tmp_path / "markov.model").err
