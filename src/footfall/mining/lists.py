"""Sequences from Python lists of hashable items, or of sets of them."""

from collections.abc import Hashable, Iterable, Mapping
from itertools import chain, repeat
from typing import Any

import numpy as np

from footfall.data.sequences import SetSequences
from footfall.errors import FootfallError
from footfall.mining.labelled import SET_TYPES, Labelled
from footfall.runtime.arrays import Array, offsets_of

_EXAMPLE = 'such as [["a", "b"], [{"a", "c"}, "b"]]'


def from_lists(data: Any) -> Labelled:
    if not isinstance(data, Iterable) or isinstance(data, bytes):
        raise FootfallError(f"Mine a file, a data frame or a list of sequences {_EXAMPLE}, not {type(data).__name__}.")
    given = _plain(data.values() if isinstance(data, Mapping) else data)
    sequences = [each if type(each) is list else _sequence(each, place) for place, each in enumerate(given)]
    elements = list(chain.from_iterable(sequences))
    kinds = set(map(type, elements))
    if np.ndarray in kinds:  # as pandas reads nested lists from Parquet
        elements = list(map(_plain, elements))
    nested = any(issubclass(kind, (*SET_TYPES, np.ndarray)) for kind in kinds)
    if nested:
        sets = [element if isinstance(element, SET_TYPES) else (element,) for element in elements]
        elements, set_offsets = list(chain.from_iterable(sets)), _offsets(sets)
    else:
        set_offsets = np.arange(len(elements) + 1)
    labels = _distinct(elements)
    numbers = {label: number for number, label in enumerate(labels)}
    items = np.fromiter(map(numbers.get, elements, repeat(-1)), np.int32, len(elements))
    present = items >= 0
    if not present.all():  # a missing value, such as the padding of a frame's short rows
        items, set_offsets = items[present], offsets_of(present)[set_offsets]
    return Labelled(SetSequences(items, set_offsets, _offsets(sequences)), labels, nested)


def _plain(values: Any) -> Any:
    """Arrays and series give up their own scalar types, which print badly and hash slowly."""
    convert = getattr(values, "to_list", None) or getattr(values, "tolist", None)
    return convert() if convert else values


def _sequence(value: Any, place: int) -> list[Any]:
    if not isinstance(value, Iterable) or isinstance(value, set | frozenset | Mapping):
        raise FootfallError(
            f"Sequence {place} is {type(value).__name__}, which has no order of items. Give sequences {_EXAMPLE}."
        )
    if isinstance(value, bytes) or (isinstance(value, str) and any(map(str.isspace, value))):
        raise FootfallError(
            f"Sequence {place} is a text, whose items could be words or characters. Give text.split() or list(text)."
        )
    return list(_plain(value))


def _offsets(rows: list[Any]) -> Array:
    return offsets_of(np.fromiter(map(len, rows), np.int64, len(rows)))


def _distinct(items: list[Any]) -> list[Hashable]:
    """In an order that does not depend on hashes, which change from run to run."""
    try:
        distinct = [item for item in set(items) if type(item) in (str, int) or not _is_missing(item)]
    except TypeError as error:
        raise FootfallError(f"Items must be hashable ({error}). Give sequences {_EXAMPLE}.") from error
    try:
        return sorted(distinct)
    except TypeError:
        return sorted(distinct, key=repr)


def _is_missing(item: Any) -> bool:
    """None, or what is not equal to itself: NaN, NaT and pandas' NA."""
    return item is None or str(item == item) != "True"
