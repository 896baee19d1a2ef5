"""How well the ids in some events fit a catalogue."""

from typing import NamedTuple

import numpy as np
import polars as pl

from footfall.data.vocabulary import Vocabulary

_EXAMPLES = 5
_BY_CHANCE = 0.02


class Matches(NamedTuple):
    events: int  # that name a product
    found: int | None  # of those, in the catalogue; None without one
    examples: list[str]  # the commonest ids that were not found
    listed: list[str]  # some of the catalogue's ids, to compare them with
    strange_categories: list[str]  # the commonest, if most category views name none of the catalogue's

    @property
    def share(self) -> float | None:
        return None if self.found is None else self.found / max(self.events, 1)

    @property
    def is_mismatch(self) -> bool:
        """Whether the two name products differently. A few numbers may agree by chance."""
        return self.found is not None and self.found < _BY_CHANCE * self.events

    def __str__(self) -> str:
        if self.found is None:
            return (
                "There is no catalogue, so products are known by their ids alone. --catalog adds titles and attributes."
            )
        percent = 1000 * self.found // max(self.events, 1) / 10  # rounded down, so that 100% means all
        text = f"{percent}% of the {self.events:,} product events found their product in the catalogue."
        if self.examples:
            text += f"\n  Not found: {', '.join(map(repr, self.examples))}."
        if 2 * self.found < self.events:
            text += f"\n  The catalogue's ids look like {', '.join(map(repr, self.listed))}. Do both use the same kind?"
        if self.strange_categories:
            text += (
                f"\n  Most category views name none of the catalogue's categories, but the likes of "
                f"{', '.join(map(repr, self.strange_categories))}. Ask with those names."
            )
        return text


def match_events(name_counts: pl.DataFrame, vocabulary: Vocabulary, min_sessions: int) -> Matches:
    """From the table of `count_names`. An example is an id that `min_sessions` sessions name."""
    items = name_counts.filter(is_category=False)
    events = int(items["events"].sum())
    if not vocabulary.listed.any():
        return Matches(events, None, [], [], [])
    products = map(vocabulary.product, items["name"])
    lost = items.filter(pl.Series([it is None or not vocabulary.listed.item(it) for it in products], dtype=pl.Boolean))
    examples = _commonest(lost, min_sessions)
    strange = _commonest(_strange_categories(name_counts.filter(is_category=True), vocabulary), min_sessions)
    return Matches(events, events - int(lost["events"].sum()), examples, vocabulary.item_ids[:3], strange)


def _strange_categories(views: pl.DataFrame, vocabulary: Vocabulary) -> pl.DataFrame:
    if views.is_empty():  # spares the sort behind `holders`
        return views
    is_held = np.diff(vocabulary.holders[1]) > 0
    tokens = map(vocabulary.category, views["name"])
    strange = views.filter(pl.Series([it is None or not is_held[it] for it in tokens], dtype=pl.Boolean))
    has_categories = is_held[vocabulary.n_products : vocabulary.n_subjects].any()
    return strange if has_categories and 2 * strange["events"].sum() > views["events"].sum() else strange.clear()


def _commonest(names: pl.DataFrame, min_sessions: int) -> list[str]:
    common = names.filter(pl.col("sessions") >= min_sessions).sort("sessions", descending=True, maintain_order=True)
    return common["name"][:_EXAMPLES].to_list()
