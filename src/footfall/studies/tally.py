"""How each entrant did on each test case, and the comparisons that follow from it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from footfall.evaluation.metrics import Estimate, mean
from footfall.runtime.arrays import Array
from footfall.runtime.intervals import TWO_SIDED
from footfall.studies.grid import Design, RuleSet
from footfall.studies.trial import Point, Quality

Entrant = Design | str  # a design of rules, or the name of another model


@dataclass(frozen=True)
class Tally:
    sessions: Array  # for each case
    seen: Array  # bool for each case: the target was among the leading events
    hits: dict[Entrant, Array] = field(default_factory=dict)
    curves: dict[Point, Quality] = field(default_factory=dict)
    rule_counts: dict[RuleSet, float] = field(default_factory=dict)

    def __or__(self, other: "Tally") -> "Tally":
        """The entrants of both, on the same cases."""
        entrants = self.hits | other.hits, self.curves | other.curves, self.rule_counts | other.rule_counts
        return Tally(self.sessions, self.seen, *entrants)

    @classmethod
    def joined(cls, folds: Sequence["Tally"]) -> "Tally":
        """The cases of all, for the same entrants. Rule counts are the mean."""
        first = folds[0]
        return cls(
            np.concatenate([fold.sessions for fold in folds]),
            np.concatenate([fold.seen for fold in folds]),
            {entrant: np.concatenate([fold.hits[entrant] for fold in folds]) for entrant in first.hits},
            {
                point: Quality(*map(np.concatenate, zip(*(fold.curves[point] for fold in folds), strict=True)))
                for point in first.curves
            },
            {rules: float(np.mean([fold.rule_counts[rules] for fold in folds])) for rules in first.rule_counts},
        )

    def designs(self, *rule_sets: RuleSet) -> list[Design]:
        """Those of the given rule sets, or else all."""
        return [it for it in self.hits if isinstance(it, Design) and (not rule_sets or it.rules in rule_sets)]

    def contenders(self) -> list[Design]:
        """The designs worth advising. Frequent rules hold no more than closed ones, and soon pass any limit."""
        return [design for design in self.designs() if design.rules.kind != "frequent"]

    def recall(self, entrant: Entrant) -> Estimate:
        return mean(self.hits[entrant], self.sessions)

    def unseen_recall(self, entrant: Entrant) -> float | None:
        unseen = self.hits[entrant][~self.seen]
        return float(unseen.mean()) if len(unseen) else None

    def lead(self, one: Entrant, other: Entrant) -> Estimate:
        """How much more recall the one has. Pairing them case by case gives a far tighter interval than their own."""
        differences = self.hits[one].astype(float) - self.hits[other]
        value = float(differences.mean())
        spread = float(np.square(np.bincount(self.sessions, differences - value)).sum())
        margin = TWO_SIDED * (spread + 1) ** 0.5 / len(differences)  # the 1 keeps a few cases from proving anything
        return Estimate(value, value - margin, value + margin)
