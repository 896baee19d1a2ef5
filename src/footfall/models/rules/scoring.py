"""Scoring with a rule store: a weight, a policy and a strategy. One step examines one rule."""

import math
from functools import partial

import numpy as np

from footfall.models.board import new_board
from footfall.models.rules._firing import DONE, FIRED, PLACES, Stakes, Tally, begin, follow_index, follow_plan
from footfall.models.rules._index import new_walk
from footfall.models.rules.file import rule_arrays
from footfall.models.rules.phrases import rule_reason
from footfall.models.rules.store import RuleStore, Weight
from footfall.models.rules.strategies import Policy, Strategy, plan_of
from footfall.models.scoring import Run, Scorer
from footfall.models.wording import MAX_REASONS
from footfall.runtime.arrays import Array
from footfall.runtime.dispatch import specialised

_WRITES_PER_SLICE, _WRITES_PER_RULE = 10_000, 8  # in units of one score written, about a nanosecond


class RuleScorer(Scorer):
    def __init__(self, store: RuleStore, weight: Weight, factor: float, policy: Policy, strategy: Strategy) -> None:
        self.rule_store, self.index = store, store.index
        weights = _summable(store.weights(weight) * np.where(store.products < 0, factor, 1.0))
        members, member_offsets = store.consequents.members, store.consequents.member_offsets
        self.stakes = Stakes(store.rule_consequents, weights, members, member_offsets, policy == "sum")
        self.plan = None if strategy == "indexed" else plan_of(store, weights, strategy, policy)
        self.slice_steps = _slice_steps(store)

    def new_run(self) -> "RuleRun":
        return RuleRun(self)

    def arrays(self) -> dict[str, Array]:
        return rule_arrays(self.rule_store)

    def describe(self) -> str:
        return self.rule_store.describe()


class RuleRun(Run):
    def __init__(self, scorer: RuleScorer) -> None:
        index, stakes, plan = scorer.index, scorer.stakes, scorer.plan
        store = self._store = scorer.rule_store
        self._weights = stakes.weights
        self.board = new_board(store.vocabulary.n_products)
        self.walk = walk = new_walk(index)
        pending = new_board(len(store.consequents.supports))
        self.tally = tally = Tally(self.board, pending, np.empty(len(store), np.int32), np.zeros(len(PLACES), np.int64))

        self._begin = partial(specialised(begin, index, walk, tally, np.empty(0, np.int32)), index, walk, tally)
        if plan is None:
            self._follow = partial(specialised(follow_index, index, stakes, walk, tally, 1), index, stakes, walk, tally)
        else:
            bound = index, plan, stakes, walk, np.empty_like(plan.rules), tally
            self._follow = partial(specialised(follow_plan, *bound, 1), *bound)

    def start(self, events: Array, ranks: Array) -> None:
        self._begin(events)
        self.done = False

    def advance(self, steps: int) -> int:
        taken: int = self._follow(steps)
        self.done = bool(self.tally.state.item(DONE))
        return taken

    @property
    def fired(self) -> Array:
        """The rules that have matched so far, in the order of their finding."""
        return self.tally.fired[: self.tally.state[FIRED]]

    def reasons(self, product: int) -> list[str]:
        store = self._store
        rules = np.sort(self.fired[store.fulfilled_by(product)[store.rule_consequents[self.fired]]])
        strongest = rules[np.argsort(-self._weights[rules], kind="stable")]
        return [rule_reason(store, rule) for rule in strongest[:MAX_REASONS].tolist()]


def _slice_steps(store: RuleStore) -> int:
    """How many rules fit in a slice if all match. Those that share a consequent write its members once between them."""
    sizes = np.diff(store.consequents.member_offsets)
    missed = 1 - np.bincount(store.rule_consequents, minlength=len(sizes)) / max(len(store), 1)
    steps = _WRITES_PER_SLICE // _WRITES_PER_RULE
    while steps > 1 and steps * _WRITES_PER_RULE + (sizes * (1 - missed**steps)).sum() > _WRITES_PER_SLICE:
        steps = steps * 3 // 4
    return steps


def _summable(weights: Array) -> Array:
    """The weights, rounded up to so few binary digits that no sum of them is rounded.

    Scores then do not depend on the order of adding: every strategy, stopped and resumed anywhere, ends at one list.
    """
    unit = 2.0 ** (math.frexp(weights.sum())[1] - 52)
    rounded: Array = np.ceil(weights / unit) * unit
    return rounded
