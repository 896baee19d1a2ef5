"""The Markov model, in three forms over one context tree. One step tries one order.

- `exact` predicts from exactly the last `order` events, or not at all.
- `backoff`, the all-kth-order model, tries that order and then each lower one, until a context is known.
- `anytime` climbs from order 0, popularity, replacing the scores at each order until a context is missing. It ends
  where `backoff` does, and has an answer all along.
"""

from dataclasses import dataclass
from typing import ClassVar, Literal, get_args

import numpy as np

from footfall.data.vocabulary import Vocabulary
from footfall.errors import require_choice, require_whole
from footfall.models.board import new_board
from footfall.models.cases import Goal
from footfall.models.file import ModelFile
from footfall.models.markov._contexts import Contexts, find_contexts, show_row
from footfall.models.markov.contexts import context_arrays, learn_contexts, open_contexts
from footfall.models.model import Model
from footfall.models.scoring import Run, Scorer
from footfall.models.training import Training
from footfall.models.wording import name_events, reason
from footfall.runtime.arrays import Array
from footfall.runtime.dispatch import specialised
from footfall.runtime.workers import Workers

Form = Literal["anytime", "backoff", "exact"]
FORMS: tuple[Form, ...] = get_args(Form)
MAX_ORDER = 30


@dataclass(kw_only=True, eq=False, repr=False)
class Markov(Model):
    """Recommends what followed the same last events before."""

    name: ClassVar[str] = "markov"

    order: int = 2  # the most events in a context
    form: Form = "anytime"

    def __post_init__(self) -> None:
        super().__post_init__()
        require_whole("order", self.order, 1, MAX_ORDER)
        require_choice("form", self.form, FORMS)

    def learn(self, training: Training, workers: Workers) -> "MarkovScorer":
        contexts = learn_contexts(training.cases, training.goal, self.order, training.min_sessions)
        return MarkovScorer(contexts, training.vocabulary, training.goal, self.order, self.form)

    def open_scorer(self, file: ModelFile, vocabulary: Vocabulary, goal: Goal) -> "MarkovScorer":
        return MarkovScorer(open_contexts(file, vocabulary, goal), vocabulary, goal, self.order, self.form)


@dataclass(eq=False)
class MarkovScorer(Scorer):
    contexts: Contexts
    vocabulary: Vocabulary
    goal: Goal
    order: int
    form: Form

    slice_steps = 1

    def new_run(self) -> Run:
        return _MarkovRun(self)

    def arrays(self) -> dict[str, Array]:
        return context_arrays(self.contexts)

    def describe(self) -> str:
        return f"{len(self.contexts.products):,} transitions from {len(self.contexts.trie.keys) - 1:,} contexts"


class _MarkovRun(Run):
    """Finding all the contexts takes less time than a call, so a step's work is to decide on a row and write it."""

    def __init__(self, scorer: MarkovScorer) -> None:
        self._scorer, self._nodes = scorer, np.empty(scorer.order, np.int32)
        self.board = new_board(scorer.vocabulary.n_products)
        self._find = specialised(find_contexts, scorer.contexts, np.empty(0, np.int32), self._nodes)
        self._show_row = specialised(show_row, scorer.contexts, 0, self.board)

    def start(self, events: Array, ranks: Array) -> None:
        order, form = self._scorer.order, self._scorer.form
        self._known = known = self._find(self._scorer.contexts, events, self._nodes)
        if form == "anytime":
            self._needed = min(known + 1, order)
        else:
            self._needed = 1 if form == "exact" else order + 1 - max(known, 1)
        self._taken, self._shown, self.done = 0, 0, False
        self._show_row(self._scorer.contexts, 0, self.board)

    def advance(self, steps: int) -> int:
        steps = min(steps, self._needed - self._taken)
        self._taken += steps
        self.done = self._taken == self._needed
        if (order := self._order_reached()) != self._shown:
            self._show_row(self._scorer.contexts, self._nodes.item(order - 1), self.board)
            self._shown = order
        return steps

    def _order_reached(self) -> int:
        if self._scorer.form == "anytime":
            return min(self._taken, self._known)
        usable = self._scorer.form == "backoff" or self._known == self._scorer.order
        return self._known if self.done and usable else 0

    def reasons(self, product: int) -> list[str]:
        scorer = self._scorer
        events = scorer.contexts.trie.keys[self._nodes[: self._shown][::-1]].tolist()
        return [reason(name_events(scorer.vocabulary, events), scorer.goal)]
