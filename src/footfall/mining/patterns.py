"""The result of `footfall.mine`: a light view over arrays, which makes Python objects only on request."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, repeat
from operator import eq
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np

from footfall.mining.found import Found
from footfall.mining.text import SUPPORT_WIDTH, TABLE, Renderer
from footfall.mining.writing import write_patterns
from footfall.runtime.arrays import Array
from footfall.runtime.files import PathLike

if TYPE_CHECKING:
    import polars as pl

_SHOWN = 10


class Pattern(NamedTuple):
    items: tuple[Any, ...]  # items or, if the input had sets, tuples of items
    support: int


@dataclass(frozen=True, eq=False, repr=False)
class Patterns(Sequence[Pattern]):
    """Patterns, most frequent first. Iterate, index or mask them, or call `to_polars`, `to_pandas` or `save`."""

    found: Found
    labels: Sequence[Hashable]  # the item that each number in `found` stands for
    nested: bool
    kind: str
    min_support: int  # as a count, also where it was given as a share or chosen for `top_k`
    sequences: int  # how many were mined

    @property
    def supports(self) -> Array:
        return self.found.supports

    @property
    def lengths(self) -> Array:
        """The number of items in each pattern: `patterns[patterns.lengths > 2]`."""
        return self.found.lengths()

    def __len__(self) -> int:
        return self.found.size

    @overload
    def __getitem__(self, index: int) -> Pattern: ...
    @overload
    def __getitem__(self, index: slice | Sequence[int] | Array) -> "Patterns": ...
    def __getitem__(self, index: Any) -> "Pattern | Patterns":
        if isinstance(index, slice):
            return replace(self, found=self.found.take(np.arange(*index.indices(len(self)))))
        if isinstance(index, int | np.integer):
            return next(self._objects(self.found.take(np.array([index]))))
        return replace(self, found=self.found.take(np.asarray(index, None if len(index) else int)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Patterns) and len(self) == len(other) and all(map(eq, self, other))

    def __iter__(self) -> Iterator[Pattern]:
        for batch in self.found.batches():
            yield from self._objects(batch)

    def _objects(self, found: Found) -> Iterator[Pattern]:
        return map(tuple.__new__, repeat(Pattern), zip(self._tuples(found), found.supports.tolist(), strict=True))

    def _tuples(self, found: Found) -> Iterator[tuple[Any, ...]]:
        items, set_offsets, offsets = found.patterns
        elements = tuple(map(self.labels.__getitem__, items.tolist()))
        return _cut(tuple(_cut(elements, set_offsets)) if self.nested else elements, offsets)

    def to_polars(self) -> "pl.DataFrame":
        """The columns `pattern`, a list of items or of sets, and `support`."""
        from footfall.mining.frames import label_series, to_frame

        return to_frame(self.found, label_series(self.labels), self.nested)

    def to_pandas(self) -> Any:
        """The columns `pattern`, a tuple of items or of sets, and `support`."""
        import pandas as pd

        tuples = chain.from_iterable(map(self._tuples, self.found.batches()))
        return pd.DataFrame({"pattern": np.fromiter(tuples, object, len(self)), "support": self.supports})

    def save(self, path: PathLike) -> None:
        """Write a `.spmf`, `.csv`, `.xlsx` or `.parquet` file."""
        write_patterns(self.found.batches(), self.labels, self.nested, path)

    def table(self) -> Iterator[str]:
        """A readable table, in pieces of whole lines."""
        yield f"{'support':>{SUPPORT_WIDTH}}  pattern\n"
        renderer = Renderer(self.labels, TABLE)
        for batch in self.found.batches():
            yield str(renderer.lines(batch), "utf-8")

    def __repr__(self) -> str:
        more = f"... and {len(self) - _SHOWN:,} more" if len(self) > _SHOWN else ""
        heading = describe(len(self), self.kind, self.min_support, self.sequences)
        return f"{heading}\n{''.join(self[:_SHOWN].table()) if self else ''}{more}".rstrip()


def _cut(values: tuple[Any, ...], offsets: Array) -> Iterator[tuple[Any, ...]]:
    bounds = offsets.tolist()
    return map(values.__getitem__, map(slice, bounds, bounds[1:]))


def describe(count: int, kind: str, min_support: int, sequences: int) -> str:
    patterns = f"{count:,} {re.sub(r'^[0-9]+', 'Δ', kind)} pattern{'' if count == 1 else 's'}"
    hint = f" (a share is written {min_support}%)" if sequences < min_support <= 100 else ""
    return f"{patterns} in at least {min_support:,} of {sequences:,} sequences{hint}"
