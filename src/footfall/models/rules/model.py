"""The rules model of Pitman and Zanker (2011), answering in any of the orders of Brun and Boyer (2009)."""

from dataclasses import dataclass
from typing import ClassVar

from footfall.data.vocabulary import Vocabulary
from footfall.errors import require_choice, require_share
from footfall.models.cases import Goal
from footfall.models.file import ModelFile
from footfall.models.model import Model
from footfall.models.rules.file import open_rule_store
from footfall.models.rules.learning import RuleDesign, learn_rules
from footfall.models.rules.scoring import RuleScorer
from footfall.models.rules.store import WEIGHTS, RuleStore, Weight
from footfall.models.rules.strategies import POLICIES, STRATEGIES, Policy, Strategy
from footfall.models.training import Training
from footfall.runtime.workers import Workers

PAPER_FACTOR = 1 / 30


@dataclass(kw_only=True, eq=False, repr=False)
class Rules(Model, RuleDesign):
    """Recommends by the rules that the visitor's latest events match. It takes the options of `RuleDesign` too."""

    name: ClassVar[str] = "rules"

    weight: Weight = "confidence"
    policy: Policy = "sum"
    factor: float = PAPER_FACTOR  # scales the rules whose consequent names attributes and no product
    strategy: Strategy = "indexed"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check()
        require_choice("weight", self.weight, WEIGHTS)
        require_choice("policy", self.policy, POLICIES)
        require_choice("strategy", self.strategy, STRATEGIES)
        require_share("factor", self.factor)

    def learn(self, training: Training, workers: Workers) -> RuleScorer:
        cases, vocabulary = training.cases, training.vocabulary
        return self.scorer_of(learn_rules(cases, vocabulary, training.goal, training.min_sessions, self, workers))

    def open_scorer(self, file: ModelFile, vocabulary: Vocabulary, goal: Goal) -> RuleScorer:
        return self.scorer_of(open_rule_store(file, vocabulary, goal))

    def scorer_of(self, store: RuleStore) -> RuleScorer:
        return RuleScorer(store, self.weight, self.factor, self.policy, self.strategy)
