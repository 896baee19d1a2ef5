from itertools import product

import numpy as np
import pytest

import footfall
from footfall import FootfallError, Rules
from footfall.demo.shop import simulate_shop
from footfall.evaluation.splits import split_at_time
from footfall.models.answering import Recommender
from footfall.models.cases import make_cases
from footfall.models.rules import building, learning
from footfall.models.rules.climbing import Rung, Size, climb
from footfall.models.rules.scoring import RuleScorer
from footfall.models.rules.store import ATTRIBUTES, WEIGHTS
from footfall.models.training import Training
from footfall.runtime.workers import Cluster, Threads
from tests.models.rules.oracle import CATALOG, random_training, rules_of, stored
from tests.shops import sessions_of

KINDS = [("frequent", None), ("closed", None), ("closed", 1), ("closed", 3), ("maximal", None)]
DESIGNS = list(product(["basket", "next"], ATTRIBUTES, KINDS))


@pytest.fixture(scope="module")
def shop():
    shop = simulate_shop(visits=1500, seed=1)
    return Training.prepare(shop.sessions, shop.catalog, "next", 3)


@pytest.mark.parametrize("seed", range(len(DESIGNS)))
def test_rules_and_counts_equal_the_oracle(seed):
    goal, attributes, (kind, delta) = DESIGNS[seed]
    training = random_training(seed, goal, min_sessions=1 + seed % (2 if attributes == "none" else 3))
    design = {"attributes": attributes, "kind": kind, "delta": delta, "min_support": 2}
    design |= {"window": 4 if attributes == "none" else 2, "max_gap": [None, 1, None, 2][seed % 4]}
    design |= {"min_confidence": 0.3 * (seed % 7 == 0)}
    expected = rules_of(training, **design)
    assert expected
    assert stored(Rules(**design).learn(training, Threads(2)).rule_store) == expected


def test_one_busy_visit_leaves_no_trace():
    visits = [["a", "b"] * 30, *[["c", "d"]] * 10]
    store = Rules(goal="next").fit(sessions_of(visits), CATALOG).recommender.scorer.rule_store
    assert store.products.tolist() == [3]
    assert store.consequents.members.tolist() == [3]
    assert len(store.trie.keys) == 1 + len(store.antecedent_keys(np.array([0]))[0])


def test_a_shop_too_small_for_any_rule_gets_its_popular_products(tmp_path):
    model = Rules(attributes="both", kind="maximal", strategy="sahcf").fit(sessions_of([["a", "b"]] * 3), CATALOG)
    model.save(tmp_path / "model")
    assert footfall.load(tmp_path / "model").recommend(["a"], k=1)[0].item_id == "b"


def test_exploding_rules_shorten_the_window_and_then_raise_the_support(shop):
    roomy, tight = (Rules(max_rules=limit).learn(shop, Threads()) for limit in (2500, 150))
    assert roomy.rule_store.setting.window < 5 and roomy.rule_store.setting.min_support == 10
    assert tight.rule_store.setting.window == 1 and tight.rule_store.setting.min_support > 10
    assert 0 < len(tight.rule_store) <= 150 < len(roomy.rule_store) <= 2500
    assert f"support {tight.rule_store.setting.min_support}" in tight.describe() and "limit" in tight.describe()


def test_what_the_user_set_never_gives_way(shop):
    assert Rules(window=4, max_rules=500).learn(shop, Threads()).rule_store.setting.window == 4
    setting = Rules(min_support=10, max_rules=2500).learn(shop, Threads()).rule_store.setting
    assert setting.min_support == 10 and setting.window < 5
    for options in ({"max_rules": 100}, {"max_rules": 2500, "window": 5}):
        with pytest.raises(FootfallError, match="Raise --min-support or --max-rules"):
            Rules(min_support=10, **options).learn(shop, Threads())


@pytest.mark.parametrize(
    ("rules", "tried", "chosen"),
    [
        ([1, 2, 3, 4, 5], [1, 5], 5),
        ([10, 40, 90, 160, 250], [1, 2, 3, 5], 5),
        ([10, 80, 270, 640, 1250], [1, 2, 3, 4], 4),  # the last is never started
        ([200, 800, 1800, 3200, 5000], [1, 2], 2),
        ([1, 2, 3, 2000, 3000], [1, 5, 4, 3], 3),  # against all expectation
        ([2000] * 5, [1], None),
    ],
)
def test_only_windows_that_promise_to_fit_are_mined(rules, tried, chosen):
    mined = []

    def mine(window):
        mined.append(window)
        return Rung(window, None, Size(rules[window - 1], 0)) if rules[window - 1] <= 1000 else None

    rung = climb(mine, 5, Size(1000, 1))
    assert (mined, rung and rung.window) == (tried, chosen)


def test_attribute_consequents_that_reach_too_many_products_raise_the_support(monkeypatch):
    monkeypatch.setattr(learning, "DEFAULT_SUPPORT", 1)
    training = random_training(0, "basket", 1)
    free = Rules(attributes="both", window=1).learn(training, Threads()).rule_store
    monkeypatch.setattr(building, "_MAX_MEMBERS", len(free.consequents.members) - 1)
    bound = Rules(attributes="both", window=1).learn(training, Threads()).rule_store
    assert bound.setting.min_support > 1 and len(bound.consequents.members) < len(free.consequents.members)


def test_too_many_cases_are_cut_to_the_latest(monkeypatch):
    monkeypatch.setattr(learning, "_MAX_ITEMS", 40)
    training = Training.prepare(sessions_of([["a", "b"]] * 30 + [["c", "d"]] * 30), None, "next", 3)
    scorer = Rules().learn(training, Threads())
    assert (scorer.rule_store.products.tolist(), scorer.rule_store.supports.tolist()) == ([3], [20])
    assert "latest 20 cases" in scorer.describe()


def test_a_cluster_learns_the_same_rules(dask_client):
    training = random_training(0, "next", 2)
    local, remote = (Rules(min_support=2).learn(training, it).arrays() for it in (Threads(1), Cluster(dask_client)))
    assert all(np.array_equal(local[name], remote[name]) for name in local)


@pytest.mark.parametrize(
    "options",
    [
        {"attributes": "all"},
        {"kind": "maximal", "delta": 2},
        {"min_support": 0},
        {"window": 31},
        {"min_confidence": 40},
        {"factor": float("nan")},
        {"weight": "interest"},
        {"strategy": "SAF "},
    ],
)
def test_bad_options_are_named(options):
    with pytest.raises(FootfallError, match=list(options)[-1]):
        Rules(**options)


def test_the_basket_window_cannot_pass_its_cases():
    with pytest.raises(FootfallError, match="up to 5 pages"):
        Rules(window=6).fit(sessions_of([["a", "cart:b"]] * 3))


@pytest.mark.parametrize(
    ("attributes", "count", "recalls"),
    [("none", 321, [31.1, 31.3, 31.6, 23.0]), ("antecedents", 2953, [35.2, 39.2, 36.7, 36.0])],
)
def test_recall_on_the_merchandise_store(public_data, attributes, count, recalls):
    sessions = footfall.read_sessions(public_data / "merch/events.csv.gz").by_time()
    train, test = (sessions.take(rows) for rows in split_at_time(sessions, "2016-09-17"))
    training = Training.prepare(train, footfall.read_catalog(public_data / "merch/catalog.csv"), "basket", 3)
    cases = make_cases(training.vocabulary.encode_sessions(test), test.offsets, "basket")
    store = Rules(attributes=attributes).learn(training, Threads()).rule_store
    assert len(store) == count
    for weight, recall in zip(WEIGHTS, recalls, strict=True):
        scorer = RuleScorer(store, weight, 1, "sum", "indexed")
        recommender = Recommender(scorer, training.vocabulary, training.popular, "basket")
        lists = recommender.lists(cases.histories, recommender.filters(5)).products
        assert 100 * (lists == cases.targets[:, None]).any(axis=1).mean() == pytest.approx(recall, abs=0.1)
