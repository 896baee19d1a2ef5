"""Sequences with the way back from item numbers to the user's own items."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from footfall.data.sequences import SetSequences
from footfall.data.table_summary import TableSummary
from footfall.errors import FootfallError
from footfall.runtime.arrays import Array

SET_TYPES = (set, frozenset, list)  # anything else, a tuple too, is one item


@dataclass(frozen=True)
class Labelled:
    sequences: SetSequences  # a set's items may come in any order, and more than once
    labels: Sequence[Hashable]  # for each item number
    nested: bool  # whether patterns are shown as sequences of sets, or of plain items
    events: Mapping[str, Array] = field(default_factory=dict)  # the items of each kind of event
    summary: TableSummary | None = None  # what the reader has to say

    def endings(self, ends_with: object) -> Array:
        """The numbers of the items that `ends_with` names: a kind of event, an item, or a set of items."""
        if isinstance(ends_with, str) and ends_with.lower() in self.events:
            return self.events[ends_with.lower()]
        numbers = {str(label): number for number, label in enumerate(self.labels)}
        wanted = [str(label) for label in (ends_with if isinstance(ends_with, SET_TYPES) else [ends_with])]
        if not any(label in numbers for label in wanted):
            known = f"a kind of event ({', '.join(self.events)}) or an item" if self.events else "an item"
            raise FootfallError(f"--ends-with takes {known} that the data holds, and {ends_with!r} is none.")
        return np.array([numbers[label] for label in wanted if label in numbers])
