"""Learning a rule store within bounds.

Rules can explode: rich attributes, long windows and much data each multiply them. So what a design leaves open gives
way: first the window, and then the support, since that costs rare products every rule. Limits count rules and steps,
never time, so the outcome is the same on any machine.
"""

from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from footfall.data.events import KIND_BITS
from footfall.data.vocabulary import Vocabulary
from footfall.errors import FootfallError, require_choice, require_share, require_whole
from footfall.mining.limits import KINDS, Kind, TooManyPatterns
from footfall.models.cases import BASKET_WINDOW, Cases, Goal
from footfall.models.rules._index import MAX_WINDOW
from footfall.models.rules.store import ATTRIBUTES, TARGET, Attributes, RuleStore, Setting, tokens_of_subjects
from footfall.runtime.workers import Workers

if TYPE_CHECKING:
    from footfall.models.rules.climbing import Rung


DEFAULT_SUPPORT = 10
DEFAULT_WINDOW = BASKET_WINDOW
DEFAULT_MAX_RULES = 1_000_000

_MAX_ITEMS = 40_000_000  # in the cases that are mined; past it, the latest are taken
_RULES_PER_SLICE = 2_000  # a search may take one slice of the miner's, a tenth of a second, for this many rules allowed
_FEWEST_SLICES = 100
_EFFORT_PER_RULE, _EFFORT_PER_CASE = 120, 100  # for each rule allowed and each case: by default, under ten seconds


class TooManyRules(FootfallError):
    """The design gives more rules, or needs more work, than its limit allows."""


@dataclass(kw_only=True, eq=False)
class RuleDesign:
    """Which rules to learn."""

    attributes: Attributes = "antecedents"
    kind: Kind = "closed"
    delta: int | None = None  # thins closed rules to the Δ-closed ones
    min_support: int | None = None  # in cases; by default 10, or as much more as the limit needs
    window: int | None = None  # the latest events that an antecedent draws on; by default 5, or fewer for the limit
    max_gap: int | None = None  # between its events, and to the target; 1 means contiguous
    min_confidence: float = 0.0
    max_rules: int = DEFAULT_MAX_RULES  # counted before Δ, maximality and confidence thin them

    def check(self) -> None:
        require_choice("attributes", self.attributes, ATTRIBUTES)
        require_choice("kind", self.kind, KINDS)
        require_whole("max_rules", self.max_rules, 1)
        bounds = {"delta": (0, None), "min_support": (1, None), "window": (1, MAX_WINDOW), "max_gap": (1, MAX_WINDOW)}
        for name, (lowest, highest) in bounds.items():
            if (value := getattr(self, name)) is not None:
                require_whole(name, value, lowest, highest)
        require_share("min_confidence", self.min_confidence)
        if self.delta is not None and self.kind != "closed":
            raise FootfallError(f"delta thins closed rules, so it cannot go with the kind {self.kind}.")


def learn_rules(
    cases: Cases, vocabulary: Vocabulary, goal: Goal, min_sessions: int, design: RuleDesign, workers: Workers
) -> RuleStore:
    """The design's rules, each resting on `min_sessions` distinct sessions. `setting` says how they were mined."""
    if goal == "basket" and (design.window or 0) > BASKET_WINDOW:
        raise FootfallError(
            f"The basket goal looks at up to {BASKET_WINDOW} pages, so window cannot be {design.window}."
        )
    # Imported here, so that loading a model does not load the miner.
    from footfall.models.rules.building import counted, store_of

    n_given, cases = cases.size, _latest(cases, vocabulary, design)
    first_support, top = max(design.min_support or DEFAULT_SUPPORT, min_sessions), design.window or DEFAULT_WINDOW
    setting = Setting(design.attributes, top, design.max_gap or 0, first_support, max(cases.size, 1), 0, False)
    while True:
        if rung := _widest(cases, vocabulary, design, setting, workers):
            cut_back = (rung.window, setting.min_support) != (top, first_support)
            settled = setting._replace(window=rung.window, earlier_cases=n_given - cases.size, cut_back=cut_back)
            if (store := store_of(rung.found, cases, vocabulary, goal, settled)) is not None:
                break
        if design.min_support is not None:
            raise TooManyRules(
                f"A support of {first_support:,} gives more rules, or takes more work, than a limit of "
                f"{design.max_rules:,} rules allows. Raise --min-support or --max-rules, lower --window, or use "
                "closed rules and fewer --attributes. Left out, --min-support is found by itself."
            )
        setting = setting._replace(min_support=3 * setting.min_support)
    store = counted(store, cases, min_sessions, workers)
    if design.kind == "maximal" or design.delta:
        store = thinned(store, design.delta)
    return store.keep(store.weights("confidence") >= design.min_confidence) if design.min_confidence else store


def thinned(store: RuleStore, delta: int | None) -> RuleStore:
    """The Δ-closed rules among closed ones; with a `delta` of None, the maximal ones."""
    from footfall.mining.found import Found
    from footfall.mining.thinning import survivors

    return store.keep(survivors(Found(store.patterns(), store.supports.astype(np.int64)), delta))


def _latest(cases: Cases, vocabulary: Vocabulary, design: RuleDesign) -> Cases:
    _, token_offsets = tokens_of_subjects(vocabulary, design.attributes != "none")
    events, starts, ends = cases.histories
    items_before = np.cumsum(np.append(0, np.diff(token_offsets)[events >> KIND_BITS]))
    starts = np.maximum(starts, ends - (design.window or DEFAULT_WINDOW))
    items = items_before[ends] - items_before[starts] + 1
    return cases.take(slice(cases.size - np.searchsorted(np.cumsum(items[::-1]), _MAX_ITEMS, "right"), None))


def _widest(
    cases: Cases, vocabulary: Vocabulary, design: RuleDesign, setting: Setting, workers: Workers
) -> "Rung | None":
    """The patterns of the longest window that the design and the limits allow at this support."""
    from footfall.models.rules.climbing import Size, climb

    def mine(window: int) -> "Rung | None":
        return _mine(cases, vocabulary, design, setting._replace(window=window), workers)

    if design.window and design.min_support:
        return mine(design.window)
    effort = _EFFORT_PER_RULE * design.max_rules + _EFFORT_PER_CASE * cases.size
    rung = climb(mine, setting.window, Size(design.max_rules, effort))
    return rung if rung and design.window in (None, rung.window) else None


def _mine(
    cases: Cases, vocabulary: Vocabulary, design: RuleDesign, setting: Setting, workers: Workers
) -> "Rung | None":
    from footfall.mining.found import Found
    from footfall.mining.search import Query, stream
    from footfall.models.rules.building import sequences_of
    from footfall.models.rules.climbing import Rung, Size

    query = Query(
        setting.min_support,
        "frequent" if design.kind == "frequent" else "closed",
        endings=np.arange(vocabulary.n_tokens) << KIND_BITS | TARGET,
        max_gap=design.max_gap,
        max_patterns=design.max_rules,
    )
    sequences = sequences_of(cases, vocabulary, setting)
    batches, most_slices = [], max(design.max_rules // _RULES_PER_SLICE, _FEWEST_SLICES)
    with closing(stream(sequences, query, workers)) as slices:
        try:
            for batch in slices:
                batches.append(batch)
                if len(batches) > most_slices:
                    return None
        except TooManyPatterns:
            return None
    found = Found.join(batches)
    effort = int(found.supports.sum()) * len(sequences.items) / max(sequences.size, 1)
    return Rung(setting.window, found, Size(found.size, effort))
