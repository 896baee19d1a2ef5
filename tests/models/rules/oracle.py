"""Rules and their scores by brute force, straight from the definitions. An item is a pair of role and token."""

from collections import defaultdict
from itertools import combinations, pairwise, product
from typing import NamedTuple

import numpy as np
import polars as pl

from footfall.data.catalog import Catalog
from footfall.data.events import CATEGORY, KIND_BITS, KIND_MASK, VIEW
from footfall.models.training import Training
from tests.mining.oracle import sets_of
from tests.shops import sessions_of

CATALOG = Catalog.from_frame(
    pl.DataFrame(
        {
            "item_id": ["a", "b", "c", "d", "e"],
            "title": ["Apple", "Banana", "Carrot", "Dill", "Egg"],
            "category": [["Fruit"], ["Fruit"], ["Greens"], ["Greens > Herbs"], None],
            "brand": ["Acme", None, "Acme", None, "Farm"],
        }
    )
)


class Rule(NamedTuple):
    antecedent: tuple[frozenset, ...]
    consequent: frozenset

    @property
    def size(self):
        return sum(map(len, self.antecedent))


class Counts(NamedTuple):
    support: int
    antecedent: int
    consequent: int


def random_visit(rng):
    events = ["a", "b", "c", "d", "e", "category:Fruit", "category:Greens > Herbs", "cart:a", "cart:c", "cart:d"]
    return [str(event) for event in rng.choice(events, rng.integers(1, 7))]


def random_training(seed, goal, min_sessions):
    rng = np.random.default_rng(seed)
    visits = [random_visit(rng) for _ in range(45 if goal == "basket" else 14)]
    visits += [["a", "b"] * 4, ["a", f"unlisted-{seed}", "cart:unlisted"]]  # many cases in one session; unknown targets
    return Training.prepare(sessions_of(visits), CATALOG, goal, min_sessions)


def tokens_of(vocabulary, subject, attributes=True):
    return set(vocabulary.expand(np.array([subject]))[0].tolist()) if attributes else {subject}


def window_of(vocabulary, events, goal, attributes, window):
    sets = []
    for event in events.tolist():
        subject, kind = event >> KIND_BITS, event & KIND_MASK
        items = {(max(kind, VIEW), token) for token in tokens_of(vocabulary, subject, attributes != "none")}
        if kind == CATEGORY:
            items = {("page", subject)} | (set() if attributes == "none" else items)
        if kind <= VIEW or goal == "next":
            sets.append(frozenset(items))
    return sets[-window:]


def placings(length, size, max_gap):
    """The ways to choose `size` events of a window, which the target follows."""
    for places in combinations(range(length), size):
        if max_gap is None or all(later - earlier <= max_gap for earlier, later in pairwise([*places, length])):
            yield places


def contains(window, antecedent, max_gap=None):
    ways = placings(len(window), len(antecedent), max_gap)
    return any(all(part <= window[place] for part, place in zip(antecedent, way, strict=True)) for way in ways)


def subsets(items):
    return [frozenset(part) for size in range(1, len(items) + 1) for part in combinations(items, size)]


def rules_of(training, attributes, kind, delta, min_support, window, max_gap, min_confidence=0):
    vocabulary, (histories, targets, sessions) = training.vocabulary, training.cases
    supporters, with_antecedent, with_consequent = defaultdict(list), defaultdict(int), defaultdict(int)
    for start, end, target, session in zip(histories.starts, histories.ends, targets.tolist(), sessions, strict=True):
        sets = window_of(vocabulary, histories.events[start:end], training.goal, attributes, window)
        antecedents = {
            antecedent
            for size in range(1, len(sets) + 1)
            for places in placings(len(sets), size, max_gap)
            for antecedent in product(*(subsets(sets[place]) for place in places))
        }
        consequents = subsets(tokens_of(vocabulary, target, attributes == "both")) if target >= 0 else []
        for consequent in consequents:
            with_consequent[consequent] += 1
        for antecedent in antecedents:
            with_antecedent[antecedent] += 1
            for consequent in consequents:
                supporters[Rule(antecedent, consequent)].append(session)

    supports = {
        rule: len(cases)
        for rule, cases in supporters.items()
        if len(cases) >= min_support and len(set(cases)) >= training.min_sessions
    }
    if kind != "frequent":
        supports = _thinned(_thinned(supports, 0), len(targets) if kind == "maximal" else delta or 0)
    return {
        rule: Counts(support, with_antecedent[rule.antecedent], with_consequent[rule.consequent])
        for rule, support in supports.items()
        if support / with_antecedent[rule.antecedent] >= min_confidence
    }


def _thinned(supports, delta):
    standing = {}
    for rule in sorted(supports, key=lambda rule: (supports[rule], -rule.size - len(rule.consequent))):
        if not any(
            supports[rule] <= support + delta
            and rule.consequent <= other.consequent
            and contains(other.antecedent, rule.antecedent)
            for other, support in standing.items()
        ):
            standing[rule] = supports[rule]
    return standing


def weight_of(counts, weight, n_cases):
    relative, confidence = counts.support / n_cases, counts.support / counts.antecedent
    lift = confidence / (counts.consequent / n_cases)
    return {"support": relative, "confidence": confidence, "support-confidence": relative * confidence, "lift": lift}[
        weight
    ]


def scores_of(rules, vocabulary, window, max_gap, weight, factor, policy, n_cases):
    scores = np.zeros(vocabulary.n_products)
    holdings = [tokens_of(vocabulary, item) for item in range(vocabulary.n_products)]
    for rule, counts in rules.items():
        if contains(window, rule.antecedent, max_gap):
            value = weight_of(counts, weight, n_cases) * (1 if min(rule.consequent) < vocabulary.n_products else factor)
            for item, tokens in enumerate(holdings):
                if rule.consequent <= tokens:
                    scores[item] = scores[item] + value if policy == "sum" else max(scores[item], value)
    return scores


def stored(store):
    """A store's rules in the oracle's terms, in the store's order."""
    vocabulary, patterns, rules = store.vocabulary, store.patterns(), {}

    def item_of(item):
        page = (item >> KIND_BITS) - vocabulary.n_tokens
        return ("page", vocabulary.n_products + page) if page >= 0 else (item & KIND_MASK, item >> KIND_BITS)

    for rule in range(len(store)):
        consequent, *events = sets_of(patterns, rule)
        antecedent = tuple(frozenset(map(item_of, items)) for items in reversed(events))
        rules[Rule(antecedent, frozenset(item >> KIND_BITS for item in consequent))] = Counts(
            store.supports[rule],
            store.antecedent_supports[store.rule_nodes[rule]],
            store.consequents.supports[store.rule_consequents[rule]],
        )
    assert len(rules) == len(store)
    return rules
