"""The rules themselves: antecedents in a trie, consequents as sets of tokens, and the counts behind every weight."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, get_args

import numpy as np

from footfall.data.events import KIND_BITS
from footfall.data.sequences import SetSequences
from footfall.data.vocabulary import Vocabulary
from footfall.models.cases import Goal
from footfall.models.rules._index import Index
from footfall.models.trie import Trie
from footfall.runtime.arrays import Array, gather, offsets_of, owners, take_rows

Attributes = Literal["none", "antecedents", "both"]
Weight = Literal["support", "confidence", "support-confidence", "lift"]
ATTRIBUTES: tuple[Attributes, ...] = get_args(Attributes)
WEIGHTS: tuple[Weight, ...] = get_args(Weight)

# An item is `token << KIND_BITS | role`. A page's role is VIEW, whether it shows a product or a category.
TARGET = 0


class Setting(NamedTuple):
    """How the rules were mined."""

    attributes: Attributes
    window: int
    max_gap: int  # 0 for no limit
    min_support: int
    n_cases: int
    earlier_cases: int  # left out, because there were too many
    cut_back: bool  # the window or the support gave way to the limit


class Consequents(NamedTuple):
    """The commonest first."""

    tokens: Array  # int32, rising within a consequent, so a product comes first
    token_offsets: Array  # int64
    members: Array  # int32: the products that have all the tokens
    member_offsets: Array  # int64
    supports: Array  # int32


@dataclass(frozen=True, eq=False, repr=False)
class RuleStore:
    vocabulary: Vocabulary
    goal: Goal
    setting: Setting
    trie: Trie
    consequents: Consequents
    antecedent_supports: Array  # int32 for each node; 0 where it has no rule
    # For each rule, by node and then by consequent.
    rule_nodes: Array  # int32
    rule_consequents: Array  # int32
    supports: Array  # int32

    def __len__(self) -> int:
        return len(self.supports)

    @cached_property
    def index(self) -> Index:
        return Index(
            self.trie,
            offsets_of(np.bincount(self.rule_nodes, minlength=len(self.trie.keys))),
            *tokens_of_subjects(self.vocabulary, self.setting.attributes != "none"),
            count_items(self.vocabulary),
            self.setting.window,
            self.setting.max_gap,
            self.goal == "basket",
        )

    @cached_property
    def products(self) -> Array:
        """For each rule, the product that its consequent names, or -1 if it names attributes alone."""
        firsts = self.consequents.tokens[self.consequents.token_offsets[:-1]]
        products: Array = np.where(firsts < self.vocabulary.n_products, firsts, -1)[self.rule_consequents]
        return products

    @cached_property
    def parents(self) -> Array:
        return self.trie.parents()

    def weights(self, weight: Weight) -> Array:
        """A float64 for each rule."""
        relative: Array = self.supports / self.setting.n_cases
        confidence: Array = self.supports / self.antecedent_supports[self.rule_nodes]
        if weight == "lift":
            lift: Array = confidence * self.setting.n_cases / self.consequents.supports[self.rule_consequents]
            return lift
        return {"support": relative, "confidence": confidence, "support-confidence": relative * confidence}[weight]

    def fulfilled_by(self, product: int) -> Array:
        """For each consequent, whether the product is a member."""
        rows = np.searchsorted(
            self.consequents.member_offsets, np.flatnonzero(self.consequents.members == product), "right"
        )
        return np.bincount(rows - 1, minlength=len(self.consequents.supports)) > 0

    def keep(self, kept: Array) -> "RuleStore":
        """The rules that the mask keeps, with no trace of the others."""
        trie, nodes = self.trie.pruned(self.rule_nodes[kept])
        antecedent_supports = np.zeros(len(trie.keys), np.int32)
        antecedent_supports[nodes] = self.antecedent_supports[self.rule_nodes[kept]]
        used, renumbered = np.unique(self.rule_consequents[kept], return_inverse=True)
        return replace(
            self,
            trie=trie,
            consequents=take_consequents(self.consequents, used),
            antecedent_supports=antecedent_supports,
            rule_nodes=nodes.astype(np.int32),
            rule_consequents=renumbered.astype(np.int32),
            supports=self.supports[kept],
        )

    def antecedent_keys(self, rules: Array) -> tuple[Array, Array]:
        """The keys of each rule's antecedent, and their offsets."""
        nodes = self.rule_nodes[rules]
        offsets = offsets_of(self.trie.depths()[nodes])
        keys, places = np.empty(offsets[-1], np.int32), offsets[1:] - 1
        while len(nodes):
            keys[places] = self.trie.keys[nodes]
            nodes = self.parents[nodes]
            nodes, places = nodes[nodes > 0], places[nodes > 0] - 1
        return keys, offsets

    def patterns(self) -> SetSequences:
        """The rules as sequences: the consequent, then the antecedent's events from the latest back."""
        keys, key_offsets = self.antecedent_keys(np.arange(len(self)))
        positions, token_offsets = take_rows(self.consequents.token_offsets, self.rule_consequents)
        offsets = key_offsets + token_offsets
        whole = np.empty(offsets[-1], np.int32)
        splits = offsets[:-1] + np.diff(token_offsets)
        whole[gather(offsets[:-1], splits)[0]] = (self.consequents.tokens[positions] << KIND_BITS | TARGET) << 1
        whole[gather(splits, offsets[1:])[0]] = keys
        whole[offsets[:-1]] |= 1
        opens = whole & 1
        return SetSequences(whole >> 1, np.append(np.flatnonzero(opens), len(whole)), offsets_of(opens)[offsets])

    def describe(self) -> str:
        setting = self.setting
        source = f" from the latest {setting.n_cases:,} cases" if setting.earlier_cases else ""
        why = ", cut back to stay within the limit on rules" if setting.cut_back else ""
        return f"{len(self):,} rules{source} (support {setting.min_support:,}, window {setting.window}{why})"

    def __repr__(self) -> str:
        return f"<RuleStore: {self.describe()}>"


def count_items(vocabulary: Vocabulary) -> int:
    return (vocabulary.n_tokens + vocabulary.n_subjects - vocabulary.n_products) << KIND_BITS


def tokens_of_subjects(vocabulary: Vocabulary, attributes: bool) -> tuple[Array, Array]:
    """The tokens that each product or category counts as, and their offsets.

    Opening a category is not the same as viewing a product in it. So just as a product is a token beside its
    attributes, each category's page is one too, numbered on from the vocabulary's last.
    """
    n_products, n_subjects = vocabulary.n_products, vocabulary.n_subjects
    pages = vocabulary.n_tokens + np.arange(n_subjects - n_products, dtype=np.int32)
    if not attributes:
        return np.append(np.arange(n_products, dtype=np.int32), pages), np.arange(n_subjects + 1)
    offsets = vocabulary.expansion_offsets
    pages_before = np.maximum(np.arange(n_subjects + 1) - n_products, 0)
    return np.insert(vocabulary.expansion, offsets[n_products + 1 :], pages), offsets + pages_before


def take_consequents(consequents: Consequents, rows: Array) -> Consequents:
    tokens, token_offsets = take_rows(consequents.token_offsets, rows)
    members, member_offsets = take_rows(consequents.member_offsets, rows)
    return Consequents(
        consequents.tokens[tokens],
        token_offsets,
        consequents.members[members],
        member_offsets,
        consequents.supports[rows],
    )


def fulfilled_by_products(consequents: Consequents, n_products: int) -> tuple[Array, Array]:
    """For each product, the consequents that it is a member of; and their offsets."""
    fulfils = owners(consequents.member_offsets)[np.argsort(consequents.members, kind="stable")]
    return fulfils, offsets_of(np.bincount(consequents.members, minlength=n_products))
