"""What can be mined at all. Mining all the sessions once settles each level's support and window for every fold."""

from typing import NamedTuple

import numpy as np

from footfall.errors import FootfallError
from footfall.mining.limits import Kind
from footfall.models.cases import Histories
from footfall.models.rules.learning import RuleDesign, TooManyRules, learn_rules
from footfall.models.rules.scoring import RuleScorer
from footfall.models.rules.store import ATTRIBUTES, Attributes, RuleStore, Setting
from footfall.models.scoring import UNLIMITED
from footfall.models.training import Training
from footfall.runtime.workers import Workers
from footfall.studies.grid import Grid, RuleSet

_SAMPLE = 100


class Survey(NamedTuple):
    """Nothing of it but sizes reaches a fold."""

    grid: Grid
    usual: RuleStore  # the rules that `train` would learn by default
    reach: float  # the products that an answer gives a score, under the richest rules


def survey(training: Training, min_support: int | None, max_rules: int, workers: Workers) -> Survey:
    vocabulary = training.vocabulary
    has_attributes = vocabulary.expansion_offsets[vocabulary.n_products] > vocabulary.n_products
    stores: dict[Attributes, RuleStore] = {}
    too_large: set[RuleSet] = set()
    for attributes in ATTRIBUTES if has_attributes else ATTRIBUTES[:1]:
        design = RuleDesign(attributes=attributes, min_support=min_support, max_rules=max_rules)
        try:
            stores[attributes] = _mine(training, design, workers)
            mine_again(training, stores[attributes].setting, "frequent", max_rules, workers)
        except TooManyRules as error:
            if not stores:
                raise FootfallError(
                    f"Even without attributes, a support of {min_support} gives too many rules to study. "
                    "Raise --min-support or --max-rules, or leave --min-support out."
                ) from error
            kinds: tuple[Kind, ...] = ("frequent",) if attributes in stores else ("frequent", "closed", "maximal")
            too_large |= {RuleSet(attributes, kind) for kind in kinds}
    grid = Grid({attributes: store.setting for attributes, store in stores.items()}, frozenset(too_large))
    return Survey(grid, stores[grid.usual], _reach(stores[grid.richest], training.cases.histories))


def _reach(store: RuleStore, histories: Histories) -> float:
    run, sizes = RuleScorer(store, "confidence", 1.0, "sum", "indexed").new_run(), []
    events, starts, ends = histories.take(slice(None, None, histories.size // _SAMPLE + 1))
    for start, end in zip(starts, ends, strict=True):
        run.start(events[start:end], np.zeros(store.vocabulary.n_products, np.int32))
        run.advance(UNLIMITED)
        sizes.append(run.board.size[0])
    return float(np.mean(sizes))


def mine_again(training: Training, setting: Setting, kind: Kind, max_rules: int, workers: Workers) -> RuleStore:
    attributes, window, _, min_support, *_ = setting
    design = RuleDesign(attributes=attributes, kind=kind, min_support=min_support, window=window, max_rules=max_rules)
    return _mine(training, design, workers)


def _mine(training: Training, design: RuleDesign, workers: Workers) -> RuleStore:
    return learn_rules(training.cases, training.vocabulary, training.goal, training.min_sessions, design, workers)
