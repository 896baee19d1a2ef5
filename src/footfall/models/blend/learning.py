"""Learning a blend.

Evidence is honest only if its tables never saw the session that it is about. So the later sessions are cut into slices,
and each slice gives examples against tables built from the sessions before it. The ranker is fitted on those examples,
and the tables that are kept are built last, from all sessions.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from footfall.models.blend._gradient import Examples
from footfall.models.blend._network import Ranker
from footfall.models.blend.examples import make_examples, new_examples
from footfall.models.blend.fitting import Fitting
from footfall.models.blend.likeness import find_marks
from footfall.models.blend.rows import Rows
from footfall.models.blend.signals import FOR_CART
from footfall.models.blend.tables import Tables, build_tables
from footfall.models.blend.visits import Lessons, lessons_of
from footfall.models.training import Training
from footfall.runtime.arrays import Array
from footfall.runtime.progress import progress
from footfall.runtime.workers import Workers

MOST_LESSONS = 160_000  # the latest; an example takes 8 kB
_SLICE = 0.05  # of the sessions
_EARLIEST_CUT = 0.1  # tables from fewer sessions are too unlike the final ones
_LESSONS_PER_TASK = 2_000
_VALIDATION_SHARE = 0.1
_MOST_VALIDATION = 10_000


class Learned(NamedTuple):
    tables: Tables
    ranker: Ranker


class Practice(NamedTuple):
    examples: Examples
    held_out: int  # the first example from a held-out session
    tables: Tables  # of the last slice, which holds all those sessions


def learn_blend(training: Training, seed: int, workers: Workers) -> tuple[Learned, Learned]:
    """The blend, and one on trial that knows nothing of the held-out sessions."""
    marks = find_marks(training.vocabulary)
    examples, held_out, earlier = practise(training, marks, seed, workers)
    ranker, on_trial = fit_rankers(examples, held_out, seed, workers.size)
    del examples
    whole = build_tables(training, training.n_archived + training.n_sessions, marks, workers)
    return Learned(whole, ranker), Learned(earlier, on_trial)


def practise(training: Training, marks: tuple[Rows, Array], seed: int, workers: Workers) -> Practice:
    recent, horizon = training.recent, training.n_archived + training.n_sessions
    lessons, before = lessons_of(recent), training.n_sessions - recent.n_sessions
    held_out = training.earlier.n_sessions - before
    cuts = _cuts(lessons.cases.sessions, held_out, horizon - recent.n_sessions, horizon)
    lessons = lessons.take(slice(np.searchsorted(lessons.cases.sessions, cuts[0]), None))
    bounds = [*np.searchsorted(lessons.cases.sessions, cuts).tolist(), lessons.cases.size]
    examples = new_examples(lessons.cases.size)
    with progress("Gathering evidence", len(cuts)) as advance:
        for place, cut in enumerate(cuts):
            tables = build_tables(training.first(before + cut), horizon, marks, workers)
            _fill(examples, lessons, range(bounds[place], bounds[place + 1]), tables, seed, workers)
            advance(1)
    return Practice(examples, int(np.searchsorted(lessons.cases.sessions, held_out)), tables)


def _cuts(sessions: Array, held_out: int, older: int, size: int) -> list[int]:
    """The first session of each slice, rising. `sessions` has one for each lesson.

    Sessions are numbered among the recent ones, which follow `older` others in a training of `size`.
    """
    earliest = max(_EARLIEST_CUT * size - older, sessions[-MOST_LESSONS] if len(sessions) > MOST_LESSONS else 0)
    latest = min(max(earliest, (1 - _SLICE) * size - older), held_out)
    count = max(round((latest - earliest) / (_SLICE * size)), 0) + 1
    return sorted({int(cut) for cut in np.linspace(latest, earliest, count)})


def _fill(examples: Examples, lessons: Lessons, rows: range, tables: Tables, seed: int, workers: Workers) -> None:
    parts = [slice(start, min(start + _LESSONS_PER_TASK, rows.stop)) for start in rows[::_LESSONS_PER_TASK]]
    tasks = ((lessons.take(part).compact(), (seed, part.start)) for part in parts)
    for part, made in zip(parts, workers.map(make_examples, tasks, tables.lookup), strict=True):
        examples.evidence[part], examples.stand_ins[part] = made


def fit_rankers(examples: Examples, held_out: int, seed: int, threads: int = 1) -> tuple[Ranker, Ranker]:
    """One from all examples, and one from those before `held_out`."""
    rows = np.flatnonzero(examples.stand_ins[:, 0])
    if not (for_goal := examples.evidence[rows, 0, FOR_CART] > 0).all():
        rows = np.repeat(rows, 1 + for_goal)  # a cart counts as two views
    earlier = rows[rows < held_out]
    n_taught = len(earlier) - min(int(_VALIDATION_SHARE * len(earlier)), _MOST_VALIDATION)
    with ThreadPoolExecutor(1) as helper:
        fitting = Fitting(examples, earlier, seed, helper if threads > 1 else None)
        fitting.tune(earlier[:n_taught], earlier[n_taught:])
        on_trial = fitting.ranker
        fitting.finish(rows)
    return fitting.ranker, on_trial
