"""Accuracy with 95% confidence intervals. The cases of one session are not independent, so sessions are the units."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from footfall.data.events import KIND_BITS
from footfall.models.cases import Cases
from footfall.runtime.arrays import Array, distinct_pairs, gather, owners
from footfall.runtime.intervals import TWO_SIDED, wilson


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class Outcomes(NamedTuple):
    """How one model did on each case."""

    ranks: Array  # of the target in the list, from 1; 0 for a miss
    seen: Array  # bool: the target was among the leading events
    sessions: Array

    @classmethod
    def of(cls, lists: Array, cases: Cases) -> "Outcomes":
        hits = (lists == cases.targets[:, None]) & (lists >= 0)
        ranks = (hits * np.arange(1, lists.shape[1] + 1, dtype=np.int32)).sum(axis=1)
        return cls(ranks, targets_seen(cases), cases.sessions)

    @classmethod
    def joined(cls, parts: Sequence["Outcomes"]) -> "Outcomes":
        """Folds as one test. Their sessions must have distinct numbers."""
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def where(self, keep: Array) -> "Outcomes":
        return Outcomes(*(column[keep] for column in self))


def targets_seen(cases: Cases) -> Array:
    positions, offsets = gather(cases.histories.starts, cases.histories.ends)
    case = owners(offsets)
    matches = cases.histories.events[positions] >> KIND_BITS == cases.targets[case]
    return np.bincount(case[matches], minlength=cases.size) > 0


def accuracy(outcomes: Outcomes, k: int) -> dict[str, Estimate]:
    """Each case has one target, so precision and F1 are fixed multiples of recall. Empty without cases."""
    if not len(outcomes.ranks):
        return {}
    hits, ranks = outcomes.ranks > 0, np.maximum(outcomes.ranks, 1)
    recall = mean(hits, outcomes.sessions)
    return {
        "recall": recall,
        "precision": Estimate(*(value / k for value in recall)),
        "f1": Estimate(*(value * 2 / (k + 1) for value in recall)),
        "mrr": mean(hits / ranks, outcomes.sessions),
        "ndcg": mean(hits / np.log2(ranks + 1), outcomes.sessions),
    }


def mean(values: Array, sessions: Array) -> Estimate:
    """The mean of values from 0 to 1, in Wilson's interval at the sample size that their spread by session implies."""
    value = float(values.mean())
    residuals = np.bincount(sessions, values - value)[np.bincount(sessions) > 0]
    variance = float(np.square(residuals).sum()) / len(values) ** 2
    size = value * (1 - value) / variance if variance > 1e-18 else len(residuals)
    low, high = wilson(value, size)
    return Estimate(value, max(float(low), 0.0), min(float(high), 1.0))


def coverage(lists: Array, sessions: Array, n_products: int) -> Estimate:
    """The share of products that some list shows, with a jackknife interval: each session left out in turn."""
    rows, places = np.nonzero(lists >= 0)
    sessions_of_pairs, products = distinct_pairs(sessions[rows], lists[rows, places])
    reach = np.bincount(products)
    lost = np.bincount(sessions_of_pairs, reach[products] == 1, sessions.max() + 1)[np.unique(sessions)]
    value = int(np.count_nonzero(reach)) / n_products
    margin = TWO_SIDED * float(lost.var() * len(lost)) ** 0.5 / n_products
    return Estimate(value, max(value - margin, 0.0), min(value + margin, 1.0))
