"""The contract that every model keeps: fit, recommend, recommend for many sessions, save."""

import logging
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from footfall.errors import FootfallError, require_choice, require_whole
from footfall.models.answering import Recommender
from footfall.models.budget import BudgetLike, as_budget
from footfall.models.cases import GOALS, Goal
from footfall.models.file import ModelFile, write_model_file
from footfall.models.merchandising import Merchandising, read_merchandising
from footfall.models.results import Recommendations
from footfall.models.scoring import Scorer
from footfall.models.stock import read_stock
from footfall.models.training import DEFAULT_MIN_SESSIONS, Training
from footfall.models.vocabulary_file import open_vocabulary, vocabulary_parts
from footfall.runtime.files import PathLike
from footfall.runtime.workers import Workers, open_workers

if TYPE_CHECKING:
    import polars as pl

    from footfall.data.vocabulary import Vocabulary
    from footfall.store.manifest import Manifest


@dataclass(kw_only=True, eq=False, repr=False)
class Model(ABC):
    """A subclass's fields are its options. They go into the model file, so they are plain JSON values."""

    name: ClassVar[str]
    latest_events: ClassVar[int | None] = None  # needed in this process, if the others can stay in an archive

    goal: Goal | None = None  # by default `basket` where the data has cart events, else `next`
    min_sessions: int = DEFAULT_MIN_SESSIONS
    facts: dict[str, Any] = field(default_factory=dict, init=False)  # totals about the data that it was fitted on
    _recommender: Recommender | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        if self.goal is not None:
            require_choice("goal", self.goal, GOALS)
        require_whole("min_sessions", self.min_sessions, 1)

    @abstractmethod
    def learn(self, training: Training, workers: Workers) -> Scorer: ...

    def learn_with_trial(self, training: Training, workers: Workers) -> tuple[Scorer, Scorer]:
        """What `learn` gives, and a scorer that has learned from `training.earlier` alone."""
        return self.learn(training, workers), self.learn(training.earlier, workers)

    @abstractmethod
    def open_scorer(self, file: ModelFile, vocabulary: "Vocabulary", goal: Goal) -> Scorer:
        """The scorer whose `arrays()` the file holds, with every index checked."""

    def fit(self, sessions: Any, catalog: Any = None, *, threads: int | None = None, cluster: Any = None) -> Self:
        """Learn from sessions and a catalogue, each given as `read_sessions` and `read_catalog` take or return it.

        `sessions` may also be the folder of an event store.
        """
        with open_workers(threads, cluster) as workers:
            return self.fit_prepared(self.prepare(sessions, catalog, workers), workers)

    def prepare(self, sessions: Any, catalog: Any, workers: Workers, days: str | None = None) -> Training:
        """`days` is the window of a store."""
        from footfall.data.event_table import read_sessions
        from footfall.data.feeds import read_catalog

        catalog = None if catalog is None else read_catalog(catalog)
        if not (isinstance(sessions, str | os.PathLike) and Path(sessions).is_dir()):
            return Training.prepare(read_sessions(sessions), catalog, self.goal, self.min_sessions)

        from footfall.store.parts import split_store
        from footfall.store.reading import consistently

        def from_store(manifest: "Manifest") -> Training:
            earlier, latest = split_store(Path(sessions), manifest, days, self.latest_events)
            return Training.prepare(latest, catalog, self.goal, self.min_sessions, earlier, workers)

        return consistently(Path(sessions), from_store)

    def fit_prepared(self, training: Training, workers: Workers) -> Self:
        return self.adopt(self.learn(training, workers), training)

    def adopt(self, scorer: Scorer, training: Training) -> Self:
        self.facts = {name: getattr(training.totals, name) for name in ("sessions", "events", "cases")}
        self._recommender = Recommender(scorer, training.vocabulary, training.popular, training.goal)
        return self

    @property
    def recommender(self) -> Recommender:
        if self._recommender is None:
            raise FootfallError("This model has not been fitted. Call fit(sessions) first.")
        return self._recommender

    @property
    def options(self) -> dict[str, Any]:
        return {option.name: getattr(self, option.name) for option in fields(self) if option.init}

    def recommend(
        self,
        events: Iterable[str] = (),
        k: int = 5,
        *,
        budget: BudgetLike = None,
        explain: bool = False,
        exclude: Iterable[str] = (),
        category: str | None = None,
        exclude_seen: bool = False,
        exclude_basket: bool | None = None,
    ) -> Recommendations:
        """The k best products after these events, or the best so far when the budget ("2ms", "100steps") ends.

        An event is `ITEM`, `view:ITEM`, `cart:ITEM`, `purchase:ITEM` or `category:A > B`; unknown ones are skipped.
        Under the basket goal, the current page's product is left out, and by default the basket's products too.
        """
        recommender = self.recommender
        filters = recommender.filters(k, exclude, category, exclude_seen, exclude_basket)
        return recommender.answer(events, filters, as_budget(budget), explain)

    def improve(
        self, events: Iterable[str] = (), k: int = 5, *, every: BudgetLike = None, explain: bool = False, **filters: Any
    ) -> Iterator[Recommendations]:
        """Ever better lists, from the popular products to the complete answer. Each resumes where the last stopped.

        `every` is the budget between two lists. The filters are those of `recommend`.
        """
        stretch = None if every is None else as_budget(every)
        return self.recommender.improve(events, self.recommender.filters(k, **filters), stretch, explain)

    def recommend_batch(
        self, sessions: Any, k: int = 5, *, budget: BudgetLike = None, threads: int | None = None, **filters: Any
    ) -> "pl.DataFrame":
        """A list for each session, as rows of `session_id, rank, item_id, score`. The filters are `recommend`'s."""
        from footfall.models.batch import recommend_for_sessions

        recommender = self.recommender
        return recommend_for_sessions(
            recommender, sessions, recommender.filters(k, **filters), as_budget(budget), threads
        )

    def merchandise(self, file: PathLike | None = None, *, feed: Any = None, **rules: Any) -> Self:
        """A copy that follows the shop's rules, and takes stock and prices from a fresh feed. Nothing is retrained.

        The rules come from a TOML file, from `hide`, `pin`, `boost`, `bury` and `cap`, or both, and add to earlier
        ones: `model.merchandise(hide=["category:Gift cards"], boost={"brand:Acme": 1.5}, cap={"brand": 2})`.
        """
        filed = Merchandising() if file is None else read_merchandising(file)
        stock = None if feed is None else read_stock(feed)
        model = copy(self)
        model._recommender = self.recommender.merchandised(filed | Merchandising.of(rules), stock)
        for note in model._recommender.assortment.notes:
            logging.getLogger("footfall").warning(note)
        return model

    def save(self, path: PathLike) -> None:
        recommender = self.recommender
        if recommender.stock is not None or recommender.rules != Merchandising():
            raise FootfallError("A model file holds no merchandising. Save the model that merchandise() was called on.")
        header = {"model": self.name, "options": self.options, "goal": recommender.goal, "facts": self.facts}
        learned = {**recommender.scorer.arrays(), "popular": recommender.popular}
        write_model_file(path, header, {**vocabulary_parts(recommender.vocabulary), **learned})

    @classmethod
    def from_file(cls, file: ModelFile) -> Self:
        goal, options, facts = (file.header.get(name) for name in ("goal", "options", "facts"))
        known = {option.name for option in fields(cls) if option.init}
        file.require(goal in GOALS and isinstance(facts, dict), "its header")
        file.require(isinstance(options, dict) and known.issuperset(options), "its header")
        model = cls(**file.header["options"])
        vocabulary = open_vocabulary(file)
        popular = file.array("popular", np.int32, vocabulary.n_products, below=vocabulary.n_products)
        file.require(np.bincount(popular).max() == 1, "popular")
        model.facts, goal = file.header["facts"], file.header["goal"]
        model._recommender = Recommender(model.open_scorer(file, vocabulary, goal), vocabulary, popular, goal)
        return model

    def __repr__(self) -> str:
        if (fitted := self._recommender) is None:
            return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self.options.items())})"
        sizes = f"{fitted.vocabulary.n_products:,} products, {fitted.scorer.describe()}"
        return f"<{type(self).__name__} for the {fitted.goal} goal: {sizes}, privacy floor {self.min_sessions}>"
