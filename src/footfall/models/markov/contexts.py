"""Learning and storing the context tree.

An entry (context, product) is kept if `min_sessions` distinct sessions show it. Those sessions also show the entry
for each shorter context, so no order is ever missing below one that is present. That is why climbing from order 0
ends at the same context as backing off from order k.
"""

import numpy as np

from footfall.data.events import KIND_BITS
from footfall.data.vocabulary import Vocabulary
from footfall.models.cases import Cases, Goal
from footfall.models.file import ModelFile
from footfall.models.markov._contexts import Contexts
from footfall.models.trie import Trie, TrieBuilder
from footfall.runtime.arrays import Array, offsets_of


def learn_contexts(cases: Cases, goal: Goal, order: int, min_sessions: int) -> Contexts:
    builder, levels = TrieBuilder(), []
    events, starts, ends = cases.histories
    rows, nodes = np.arange(cases.size), np.zeros(cases.size, np.int64)
    for depth in range(1, order + 1):
        long_enough = ends[rows] - starts[rows] >= depth
        rows = rows[long_enough]
        nodes = builder.add_level(nodes[long_enough], events[ends[rows] - depth])
        entry_nodes, products, counts = _entries(nodes, cases.targets[rows], cases.sessions[rows], min_sessions)
        levels.append((entry_nodes, products, (counts / np.bincount(nodes)[entry_nodes]).astype(np.float32)))
        has_row = np.isin(nodes, entry_nodes, kind="table")
        rows, nodes = rows[has_row], nodes[has_row]

    entry_nodes, products, probabilities = map(np.concatenate, zip(*levels, strict=True))
    trie, entry_nodes = builder.finish().pruned(entry_nodes)
    row_offsets = offsets_of(np.bincount(entry_nodes, minlength=len(trie.keys)))
    return Contexts(trie, row_offsets, products, probabilities, goal == "basket")


def _entries(nodes: Array, targets: Array, sessions: Array, min_sessions: int) -> tuple[Array, Array, Array]:
    """The pairs of node and target that reach the floor, and their numbers of cases. `sessions` is rising."""
    known = targets >= 0
    pairs = nodes[known] << 32 | targets[known]
    order = np.argsort(pairs, kind="stable")
    pairs, sessions = pairs[order], sessions[known][order]
    opens = np.diff(pairs, prepend=-1) != 0
    entries = np.cumsum(opens) - 1
    kept = np.bincount(entries[opens | (np.diff(sessions, prepend=-1) != 0)]) >= min_sessions
    pairs = pairs[opens][kept]
    return pairs >> 32, pairs.astype(np.int32), np.bincount(entries)[kept]


def context_arrays(contexts: Contexts) -> dict[str, Array]:
    rows = {name: getattr(contexts, name) for name in ("row_offsets", "products", "probabilities")}
    return contexts.trie.arrays("markov.") | {f"markov.{name}": array for name, array in rows.items()}


def open_contexts(file: ModelFile, vocabulary: Vocabulary, goal: Goal) -> Contexts:
    trie = Trie.from_file(file, "markov.", vocabulary.n_subjects << KIND_BITS)
    products = file.array("markov.products", np.int32, below=vocabulary.n_products)
    row_offsets = file.offsets("markov.row_offsets", len(trie.keys), len(products))
    probabilities = file.array("markov.probabilities", np.float32, len(products), below=2)
    return Contexts(trie, row_offsets, products, probabilities, goal == "basket")
