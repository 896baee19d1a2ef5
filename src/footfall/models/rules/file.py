"""The rules' part of a model file."""

import numpy as np

from footfall.data.vocabulary import Vocabulary
from footfall.models.cases import Goal
from footfall.models.file import ModelFile
from footfall.models.rules._index import MAX_WINDOW
from footfall.models.rules.store import ATTRIBUTES, Consequents, RuleStore, Setting, count_items
from footfall.models.trie import Trie
from footfall.runtime.arrays import Array


def rule_arrays(store: RuleStore) -> dict[str, Array]:
    counted = ("antecedent_supports", "rule_nodes", "rule_consequents", "supports")
    return {
        "rules.setting": np.array([ATTRIBUTES.index(store.setting.attributes), *store.setting[1:]], np.int64),
        **store.trie.arrays("rules."),
        **{f"rules.consequents.{name}": array for name, array in store.consequents._asdict().items()},
        **{f"rules.{name}": getattr(store, name) for name in counted},
    }


def open_rule_store(file: ModelFile, vocabulary: Vocabulary, goal: Goal) -> RuleStore:
    numbers = file.array("rules.setting", np.int64, len(Setting._fields)).tolist()
    attributes, window, max_gap, _, n_cases, *_ = numbers
    in_range = 0 <= attributes < len(ATTRIBUTES) and 0 < window <= MAX_WINDOW and 0 <= max_gap <= MAX_WINDOW
    file.require(in_range and n_cases > 0, "rules.setting")

    def counts(name: str, size: int | None, lowest: int) -> Array:
        return file.array(f"rules.{name}", np.int32, size, lowest=lowest, below=n_cases + 1)

    def rows(name: str, size: int, below: int) -> tuple[Array, Array]:
        values = file.array(f"rules.consequents.{name}s", np.int32, below=below)
        offsets = file.offsets(f"rules.consequents.{name}_offsets", size, len(values))
        file.require(np.diff(offsets).all(), f"rules.consequents.{name}_offsets")
        return values, offsets

    trie = Trie.from_file(file, "rules.", count_items(vocabulary) << 1)
    consequent_supports = counts("consequents.supports", None, 1)
    size = len(consequent_supports)
    tokens, members = rows("token", size, vocabulary.n_tokens), rows("member", size, vocabulary.n_products)
    antecedent_supports = counts("antecedent_supports", len(trie.keys), 0)
    nodes = file.array("rules.rule_nodes", np.int32, lowest=1, below=len(trie.keys))
    file.require((np.diff(nodes) >= 0).all() and antecedent_supports[nodes].all(), "rules.rule_nodes")
    return RuleStore(
        vocabulary,
        goal,
        Setting(ATTRIBUTES[attributes], *numbers[1:]),
        trie,
        Consequents(*tokens, *members, consequent_supports),
        antecedent_supports,
        nodes,
        file.array("rules.rule_consequents", np.int32, len(nodes), below=size),
        counts("supports", len(nodes), 1),
    )
