"""How often some sessions name each product and category. The counts of separate sessions add up."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from footfall.data.sessions import Sessions
from footfall.runtime.arrays import distinct_pairs, owners


def count_names(sessions: Sessions) -> pl.DataFrame:
    """Rows of `is_category`, `name`, `events` and `sessions`, sorted by the first two."""
    names, named = sessions.names(), sessions.name_places()
    counts = {
        "is_category": np.arange(len(names)) >= len(sessions.items),
        "name": names,
        "events": np.bincount(named, minlength=len(names)),
        "sessions": np.bincount(distinct_pairs(owners(sessions.offsets), named)[1], minlength=len(names)),
    }
    return pl.DataFrame(counts).filter(pl.col("events") > 0).sort("is_category", "name")


def add_up(total: pl.DataFrame, others: Iterable[pl.DataFrame]) -> pl.DataFrame:
    for other in others:
        total = pl.concat([total, other]).group_by("is_category", "name").sum()
    return total.sort("is_category", "name")
