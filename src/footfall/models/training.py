"""Sessions made ready for any model to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from footfall.data.events import CART, KIND_BITS, KIND_MASK
from footfall.data.vocabulary import Vocabulary
from footfall.errors import FootfallError
from footfall.models.cases import Cases, Goal, make_cases
from footfall.runtime.arrays import Array, distinct_pairs, owners
from footfall.runtime.workers import Threads, Workers

if TYPE_CHECKING:
    import polars as pl

    from footfall.data.catalog import Catalog
    from footfall.data.sessions import Sessions
    from footfall.store.parts import Part

DEFAULT_MIN_SESSIONS = 3
RECENT_EVENTS = 4_000_000
_HELD_OUT_SHARE = 0.1  # of the recent cases
_MOST_HELD_OUT = 10_000


class Totals(NamedTuple):
    """Of some sessions. Those of separate sessions add up."""

    sessions: int
    events: int
    cases: int
    as_target: Array  # for each product, the sessions in which it was a target
    met: Array  # for each subject, the sessions that met it

    def plus(self, other: "Totals") -> "Totals":
        return Totals(*(ours + theirs for ours, theirs in zip(self, other, strict=True)))  # type: ignore[operator]


class Archive(NamedTuple):
    """Sessions that never enter this process."""

    parts: list[Any]  # each a Training that a worker holds, the earliest first
    sizes: list[int]  # their numbers of sessions
    totals: Totals


@dataclass(frozen=True, eq=False)
class Training:
    vocabulary: Vocabulary
    events: Array  # int32 coded events, negative where the subject is unknown; earliest session first
    offsets: Array  # int64
    goal: Goal
    min_sessions: int  # the privacy floor: whatever a model stores rests on this many distinct sessions
    names: "pl.DataFrame"  # see `count_names`
    archive: Archive | None = None  # the sessions before these

    @classmethod
    def prepare(
        cls,
        sessions: "Sessions",
        catalog: "Catalog | None",
        goal: Goal | None,
        min_sessions: int,
        earlier: Sequence["Part"] = (),
        workers: Workers | None = None,
    ) -> "Training":
        """The `earlier` parts are read by the workers, and stay with them."""
        from footfall.data.matching import match_events
        from footfall.data.names import add_up, count_names
        from footfall.data.vocabulary_building import vocabulary_of

        sessions, workers = sessions.by_time(), workers or Threads(1)
        names = add_up(count_names(sessions), workers.map(_names_in, earlier))
        vocabulary = vocabulary_of(names, catalog, min_sessions)
        if not vocabulary.n_products:
            raise FootfallError(
                f"No product appears in {min_sessions} or more of the {len(sessions):,} sessions, the privacy floor. "
                "Bring more sessions or a catalogue, or lower --min-sessions."
            )
        if catalog is not None and (matches := match_events(names, vocabulary, min_sessions)).is_mismatch:
            raise FootfallError(f"The catalogue does not fit the sessions. {matches}")
        events = vocabulary.encode_sessions(sessions)
        training = cls(vocabulary, events, sessions.offsets, goal or "basket", min_sessions, names)
        if goal is None and not training.cases.size:
            training = replace(training, goal="next")
        if not training.cases.size:
            raise FootfallError(f"There is nothing to learn from: {_why_no_cases(training)}")
        if not earlier:
            return training
        parts = workers.hold(_read_part, earlier, training.first(0).detached())
        totals = reduce(Totals.plus, workers.map(attrgetter("totals"), parts))
        return replace(training, archive=Archive(parts, [part.n_sessions for part in earlier], totals))

    @property
    def n_sessions(self) -> int:
        """Those in this process."""
        return len(self.offsets) - 1

    @property
    def n_archived(self) -> int:
        return self.archive.totals.sessions if self.archive else 0

    def first(self, n_sessions: int) -> "Training":
        """The earliest sessions alone, under the same vocabulary and after the same archive."""
        return replace(self, events=self.events[: self.offsets[n_sessions]], offsets=self.offsets[: n_sessions + 1])

    def detached(self) -> "Training":
        """Its own sessions alone, with nothing else that would have to travel with them."""
        return replace(self, names=self.names.clear(), archive=None)

    @cached_property
    def recent(self) -> "Training":
        """The latest sessions alone, as many as RECENT_EVENTS hold. Work on these does not grow with the data."""
        first = min(int(np.searchsorted(self.offsets, len(self.events) - RECENT_EVENTS)), max(self.n_sessions - 1, 0))
        if not first:
            return self
        start = self.offsets[first]
        return replace(self, events=self.events[start:], offsets=self.offsets[first:] - start, archive=None)

    @cached_property
    def earlier(self) -> "Training":
        """All but the latest sessions, which are held out to see how a model does."""
        recent = self.recent
        count = min(int(recent.cases.size * _HELD_OUT_SHARE) + 1, _MOST_HELD_OUT)
        first_held_out = int(recent.cases.sessions[-count]) if recent.cases.size else recent.n_sessions
        return self.first(self.n_sessions - recent.n_sessions + first_held_out)

    @property
    def held_out(self) -> Cases:
        offsets = self.offsets[self.earlier.n_sessions :]
        return make_cases(self.events[offsets[0] :], offsets - offsets[0], self.goal)

    @cached_property
    def cases(self) -> Cases:
        """All the goal's cases, also those whose target is unknown: they count towards an antecedent's support."""
        return make_cases(self.events, self.offsets, self.goal)

    @cached_property
    def totals(self) -> Totals:
        """With the archive's."""
        # Not `self.cases`: a part of an archive would keep them, at several times the size of its events.
        cases, size = make_cases(self.events, self.offsets, self.goal), self.vocabulary.n_subjects

        def sessions_with(sessions: Array, subjects: Array) -> Array:
            return np.bincount(distinct_pairs(sessions[subjects >= 0], subjects[subjects >= 0])[1], minlength=size)

        as_target = sessions_with(cases.sessions, cases.targets)[: self.vocabulary.n_products]
        met = sessions_with(owners(self.offsets), self.events >> KIND_BITS)
        own = Totals(self.n_sessions, len(self.events), cases.size, as_target, met)
        return own.plus(self.archive.totals) if self.archive else own

    @cached_property
    def popular(self) -> Array:
        """Products by the sessions in which they were a target, then by the sessions that met them at all."""
        counts = np.array([self.totals.met[: self.vocabulary.n_products], self.totals.as_target])
        return np.lexsort(-counts * (counts >= self.min_sessions)).astype(np.int32)


def _names_in(part: "Part") -> "pl.DataFrame":
    from footfall.data.names import count_names

    return count_names(part.read())


def _read_part(part: "Part", like: Training) -> Training:
    sessions = part.read().by_time()
    return replace(like, events=like.vocabulary.encode_sessions(sessions), offsets=sessions.offsets)


def _why_no_cases(training: Training) -> str:
    if training.goal == "next":
        return "no session has a product after its first event. Check the session column."
    if (training.events & KIND_MASK == CART).any():
        return "no session has another page before its first cart event. Use --goal next."
    return "the basket goal needs cart events, and the data has none. Use --goal next."
