"""All that the blend knows about past visits: counts that pass the privacy floor, and never a session."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from footfall.data.vocabulary import Vocabulary
from footfall.models.blend._counting import N_CHANNELS
from footfall.models.blend.archive import ArchiveCounter
from footfall.models.blend.counters import Counter, Counting
from footfall.models.blend.groups import Groups, count_groups, open_groups
from footfall.models.blend.likeness import Likeness, find_likeness, open_likeness
from footfall.models.blend.pairs import Pairs
from footfall.models.blend.rows import Rows, open_rows, shares_of
from footfall.models.blend.signals import MARKOV_ORDER
from footfall.models.blend.traits import SHARE, TRAITS, find_traits
from footfall.models.blend.visits import page_cases, visits_of
from footfall.models.cases import BASKET_WINDOW, Goal
from footfall.models.file import ModelFile
from footfall.models.markov._contexts import Contexts
from footfall.models.markov.contexts import context_arrays, learn_contexts, open_contexts
from footfall.models.rules._index import Index
from footfall.models.rules.file import open_rule_store, rule_arrays
from footfall.models.rules.learning import RuleDesign, learn_rules
from footfall.models.rules.store import WEIGHTS, RuleStore
from footfall.models.training import Training
from footfall.runtime.arrays import Array
from footfall.runtime.workers import Workers

_SHORTEST_HORIZON = 5_000  # sessions; in a tiny shop, the latest few would be mere noise
_PAIRS_KEPT = 200
_POPULAR_KEPT = 32
_PAGES_READ: dict[Goal, int] = {"basket": BASKET_WINDOW, "next": 50}
_RULES = RuleDesign(min_confidence=0.005, max_rules=200_000)
_CASES_FOR_RULES = 150_000  # the latest
_CASES_FOR_MARKOV = 2_000_000


class Counted(NamedTuple):
    """The blend's own tables."""

    pairs: Pairs  # subject: the products met near it
    groups: Groups
    likeness: Likeness
    popular: Rows  # one row
    traits: Array  # float32 [subject, trait]


class Rules(NamedTuple):
    antecedents: Index
    products: Array  # int32 for each rule
    weights: Array  # float32 [rule, weight]


class Lookup(NamedTuple):
    """The tables as the kernels read them."""

    counted: Counted
    rules: Rules
    contexts: Contexts
    pages_read: int
    skips_page: bool  # the product on the current page is no candidate


@dataclass(frozen=True, eq=False)
class Tables:
    counted: Counted
    rule_store: RuleStore
    contexts: Contexts

    @cached_property
    def lookup(self) -> Lookup:
        store = self.rule_store
        weights = np.stack([store.weights(weight) for weight in WEIGHTS], axis=1).astype(np.float32)
        rules = Rules(store.index, store.products, weights)
        return Lookup(self.counted, rules, self.contexts, _PAGES_READ[store.goal], store.goal == "basket")

    def arrays(self) -> dict[str, Array]:
        return dict(named_arrays("blend", self.counted)) | rule_arrays(self.rule_store) | context_arrays(self.contexts)


def build_tables(training: Training, horizon: int, marks: tuple[Rows, Array], workers: Workers) -> Tables:
    """Time is counted in sessions, so that it needs no timestamps, and half-lives are shares of `horizon` of them."""
    vocabulary, goal, floor = training.vocabulary, training.goal, training.min_sessions
    n_products, n_subjects = vocabulary.n_products, vocabulary.n_subjects
    counter, recent = _counter(training, max(horizon, _SHORTEST_HORIZON), workers), training.recent
    subjects = np.arange(n_subjects, dtype=np.int32)
    pairs = counter.pairs(
        subjects, np.where(subjects < n_products, subjects, -1), (n_subjects, n_products), _PAIRS_KEPT
    )
    traits = find_traits(counter.meetings(subjects, n_subjects), pairs, n_products)
    appeal = traits[:n_products, SHARE]
    popular = shares_of(np.zeros(n_products, np.int32), subjects[:n_products], appeal, 1, _POPULAR_KEPT)
    groups, likeness = count_groups(counter, vocabulary, traits), find_likeness(*marks, vocabulary, appeal)
    return Tables(
        Counted(pairs, groups, likeness, popular, traits),
        learn_rules(recent.cases.take(slice(-_CASES_FOR_RULES, None)), vocabulary, goal, floor, _RULES, workers),
        learn_contexts(page_cases(recent).take(slice(-_CASES_FOR_MARKOV, None)), goal, MARKOV_ORDER, floor),
    )


def _counter(training: Training, horizon: int, workers: Workers) -> Counting:
    if training.archive:
        return ArchiveCounter(training, horizon, workers)
    return Counter(visits_of(training), np.arange(training.n_sessions)[::-1] / horizon, training.min_sessions, workers)


def open_tables(file: ModelFile, vocabulary: Vocabulary, goal: Goal) -> Tables:
    n_products, n_subjects = vocabulary.n_products, vocabulary.n_subjects
    rows = open_rows(file, "blend.pairs.rows", n_subjects, n_products)
    counted = Counted(
        Pairs(rows, file.array("blend.pairs.grades", np.uint8, len(rows.targets), N_CHANNELS)),
        open_groups(file, "blend.groups", vocabulary),
        open_likeness(file, "blend.likeness", vocabulary),
        open_rows(file, "blend.popular", 1, n_products),
        file.array("blend.traits", np.float32, n_subjects, len(TRAITS), below=1 << 31),
    )
    store = open_rule_store(file, vocabulary, goal)
    file.require((store.products >= 0).all(), "its rules")
    return Tables(counted, store, open_contexts(file, vocabulary, goal))


def named_arrays(name: str, bundle: Any) -> Iterator[tuple[str, Array]]:
    """The arrays of nested named tuples, under dotted names."""
    if isinstance(bundle, np.ndarray):
        yield name, bundle
    else:
        for field, part in bundle._asdict().items():
            yield from named_arrays(f"{name}.{field}", part)
