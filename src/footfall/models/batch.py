"""Lists for many visitors at once."""

from typing import Any

import numpy as np
import polars as pl

from footfall.data.event_table import read_sessions
from footfall.models.answering import Filters, Lists, Recommender
from footfall.models.budget import Budget
from footfall.models.cases import Histories
from footfall.runtime.progress import progress
from footfall.runtime.workers import Threads

_HISTORIES_PER_TASK = 2048


def lists_for(
    recommender: Recommender, histories: Histories, filters: Filters, budget: Budget, threads: int | None = None
) -> Lists:
    starts = range(0, max(histories.size, 1), _HISTORIES_PER_TASK)
    tasks = (histories.take(slice(start, start + _HISTORIES_PER_TASK)) for start in starts)
    parts = []
    with progress("Recommending", histories.size) as advance:
        for part in Threads(threads).map(recommender.lists, tasks, filters, budget):
            parts.append(part)
            advance(len(part.products))
    return Lists(*map(np.concatenate, zip(*parts, strict=True)))


def recommend_for_sessions(
    recommender: Recommender, source: Any, filters: Filters, budget: Budget, threads: int | None
) -> pl.DataFrame:
    sessions, vocabulary = read_sessions(source), recommender.vocabulary
    histories = Histories.of_known(vocabulary.encode_sessions(sessions), sessions.offsets[:-1], sessions.offsets[1:])
    lists = lists_for(recommender, histories, filters, budget, threads)
    rows, places = np.nonzero(lists.products >= 0)
    return pl.DataFrame(
        {
            "session_id": sessions.ids.gather(rows),
            "rank": places + 1,
            "item_id": pl.Series(vocabulary.item_ids, dtype=pl.String).gather(lists.products[rows, places]),
            "score": lists.scores[rows, places],
        }
    )
