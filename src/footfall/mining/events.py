"""Sequences from sessions: one item for each event or, with a catalogue, a set of its attributes."""

import numpy as np

from footfall.data.catalog import Catalog
from footfall.data.events import CART, CATEGORY, KIND_BITS, KINDS, PURCHASE, VIEW
from footfall.data.sequences import SetSequences
from footfall.data.sessions import Sessions
from footfall.data.table_summary import TableSummary
from footfall.data.vocabulary_building import build_vocabulary
from footfall.mining.labelled import Labelled


def from_sessions(sessions: Sessions, catalog: Catalog | None, summary: TableSummary) -> Labelled:
    if catalog is None:
        names = sessions.items + [f"category:{path}" for path in sessions.categories]
        products = len(sessions.items)
        categories = range(products, len(names))
        tokens = sessions.name_places()
        set_offsets = np.arange(len(tokens) + 1)
    else:
        vocabulary = build_vocabulary(sessions, catalog)
        names = [vocabulary.label(token) for token in range(vocabulary.n_tokens)]
        products = vocabulary.n_products
        categories = range(products, vocabulary.n_subjects)
        tokens, set_offsets = vocabulary.expand(vocabulary.encode_sessions(sessions) >> KIND_BITS)

    # Pages share one namespace. Carting or buying a thing is not viewing it, so those have their own.
    spaces = np.repeat(np.maximum(sessions.kinds, VIEW) - VIEW, np.diff(set_offsets)).astype(np.int32)
    present = np.bincount(sessions.kinds, minlength=len(KINDS)) > 0
    labels = list(names)
    events = {CATEGORY: categories, VIEW: range(products)}
    for kind in (CART, PURCHASE):
        if present[kind:].any():
            events[kind] = range(len(labels), len(labels) + len(names))
            labels += [f"{KINDS[kind]}:{name}" for name in names]
    return Labelled(
        SetSequences((tokens + spaces * len(names)).astype(np.int32), set_offsets, sessions.offsets),
        labels,
        nested=catalog is not None,
        events={KINDS[kind]: np.array(items) for kind, items in events.items() if present[kind]},
        summary=summary,
    )
