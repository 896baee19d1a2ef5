"""The designs that a study compares."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from footfall.mining.limits import Kind
from footfall.models.markov.model import Form
from footfall.models.rules.model import PAPER_FACTOR
from footfall.models.rules.store import WEIGHTS, Attributes, Setting, Weight

FACTORS = (1.0, 1 / 3, 1 / 10, PAPER_FACTOR, 1 / 100, 1 / 300, 1 / 1000)
MARKOV_ORDER = 3
MARKOVS: dict[str, tuple[int, Form]] = {
    **{f"Markov model of order {order}": (order, "exact") for order in range(1, MARKOV_ORDER + 1)},
    f"Markov model of all orders up to {MARKOV_ORDER}": (MARKOV_ORDER, "anytime"),
}
BLEND = "blend"
_DELTAS_PER_SUPPORT = (0.1, 0.2, 0.3, 0.5, 1, 2, 5)


class RuleSet(NamedTuple):
    attributes: Attributes
    kind: Kind = "closed"
    delta: int = 0


class Design(NamedTuple):
    rules: RuleSet
    weight: Weight
    factor: float = 1.0


class Grid(NamedTuple):
    settings: Mapping[Attributes, Setting]  # for each level of attributes whose closed rules could be mined
    too_large: frozenset[RuleSet]

    @property
    def richest(self) -> Attributes:
        """The level on which Δ is tried."""
        return list(self.settings)[-1]

    @property
    def usual(self) -> Attributes:
        """The level on which budgets are tried: the one that `train` uses by default, if there is one."""
        return "antecedents" if "antecedents" in self.settings else "none"

    def rule_sets(self, attributes: Attributes) -> list[RuleSet]:
        support = self.settings[attributes].min_support
        deltas = sorted({max(1, round(support * it)) for it in _DELTAS_PER_SUPPORT if attributes == self.richest})
        thinned = [RuleSet(attributes, delta=delta) for delta in deltas]
        sets = [RuleSet(attributes, "frequent"), RuleSet(attributes), *thinned, RuleSet(attributes, "maximal")]
        return [rules for rules in sets if rules not in self.too_large]


def designs_of(rules: RuleSet) -> Iterator[Design]:
    """A factor matters only with attributes in consequents. Closed rules try them all, and the rest the paper's."""
    factors: tuple[float, ...] = (1.0,)
    if rules.attributes == "both":
        factors = FACTORS if rules == RuleSet("both") else (PAPER_FACTOR,) if rules.delta else (1.0, PAPER_FACTOR)
    return (Design(rules, weight, factor) for factor in factors for weight in WEIGHTS)


def factor_name(factor: float) -> str:
    return "1" if factor == 1 else f"1/{round(1 / factor)}"
