"""The loops that cut a block of log lines into fields, and hash each field.

Every kernel reads whole words and vectors, so `data` has PADDING readable bytes after its last line.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from footfall.runtime.arrays import Array
from footfall.runtime.jit import lean_kernel
from footfall.runtime.vectors import first_array_at, in_every_lane

PADDING = 32
IGNORED = -1

_NEWLINE, _RETURN, _SPACE, _QUOTE, _COMMA, _DASH, _COLON, _BACKSLASH, _OPEN, _CLOSE, _LIST, _END_LIST = (
    b'\n\r ",-:\\{}[]'
)
_ODD = np.uint64(0x9E3779B97F4A7C15)


class Steps(NamedTuple):
    """For a text line, step i is a field and the literal that ends it. For JSON, it is a key and its value."""

    literals: Array  # uint8
    offsets: Array  # step i has literals[offsets[i]:offsets[i + 1]]
    columns: Array  # where the field goes, or IGNORED
    spaces: Array  # how many spaces the field itself holds
    lists: Array  # whether a space after a comma belongs to the field


@intrinsic  # type: ignore[untyped-decorator]
def _word(_: Any, data: Any, at: Any) -> Any:
    """The eight bytes from data[at] on."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(first_array_at(context, builder, signature, arguments, ir.IntType(64)), align=1)

    return types.uint64(data, types.int64), build


@intrinsic  # type: ignore[untyped-decorator]
def _distance(_: Any, data: Any, at: Any, one: Any, other: Any) -> Any:
    """How far from data[at] the first of two bytes lies, or PADDING if it is no nearer."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), PADDING)
        text = builder.load(first_array_at(context, builder, signature, arguments, vector), align=1)
        found = [builder.icmp_unsigned("==", text, in_every_lane(builder, byte, PADDING)) for byte in arguments[2:]]
        mask = builder.bitcast(builder.or_(*found), ir.IntType(PADDING))
        return builder.zext(builder.cttz(mask, ir.IntType(1)(0)), ir.IntType(64))

    return types.int64(data, types.int64, types.uint8, types.uint8), build


@lean_kernel
def _find(data: Array, at: int, end: int, one: np.uint8, other: np.uint8) -> int:
    while at < end:
        distance = _distance(data, at, one, other)
        at += distance
        if distance < PADDING:
            break
    return at if at < end else end


@lean_kernel
def find_lines(data: Array, size: int, starts: Array, ends: Array) -> int:
    """Count the lines, and give the bounds of as many as there is room for."""
    at, count = int(np.int64(0)), 0  # a literal 0 would compile `_find` a second time
    while at < size:
        end = _find(data, at, size, np.uint8(_NEWLINE), np.uint8(_NEWLINE))
        if count < len(starts):
            starts[count] = at
            ends[count] = end - (end > at and data[end - 1] == _RETURN)
        count += 1
        at = end + 1
    return int(count)


@lean_kernel
def _hash(data: Array, at: int, end: int) -> np.uint64:
    """Stores keep checksums made from this hash, so it may never change. An empty text gives 0."""
    state = np.uint64(end - at)
    while at < end:
        word = _word(data, at)
        if end - at < 8:
            word <<= np.uint64(8 * (8 - (end - at)))
        state = (state ^ word) * _ODD
        state ^= state >> np.uint64(32)
        at += 8
    state *= _ODD
    return state ^ (state >> np.uint64(29))


@lean_kernel
def hash_spans(data: Array, starts: Array, ends: Array, hashes: Array) -> None:
    for row in range(len(starts)):
        hashes[row] = _hash(data, starts[row], ends[row])


@lean_kernel
def _literal_at(data: Array, at: int, end: int, steps: Steps, step: int) -> bool:
    first, length = steps.offsets[step], steps.offsets[step + 1] - steps.offsets[step]
    same = 0
    while same < length and at + same < end and data[at + same] == steps.literals[first + same]:
        same += 1
    return bool(same == length)


@lean_kernel
def _field_end(data: Array, at: int, end: int, steps: Steps, step: int) -> int:
    """Where the step's literal next stands, or -1."""
    if steps.offsets[step] == steps.offsets[step + 1]:
        return end
    for _ in range(steps.spaces[step]):
        at = _find(data, at, end, np.uint8(_SPACE), np.uint8(_SPACE)) + 1
    first = steps.literals[steps.offsets[step]]
    escape = np.uint8(_BACKSLASH) if first == _QUOTE else first
    while True:
        at = _find(data, at, end, first, escape)
        if at == end:
            return -1
        if data[at] != first:
            at += 1
        elif _literal_at(data, at, end, steps, step) and not (steps.lists[step] and data[at - 1] == _COMMA):
            return at
        at += 1


@lean_kernel
def _keep(data: Array, start: int, end: int, spans: Array, column: int, line: int) -> None:
    """Where several fields share a column, the first that says something wins."""
    length = spans[column, 1, line] - spans[column, 0, line]
    if length == 0 or (length == 1 and data[spans[column, 0, line]] == _DASH):
        spans[column, 0, line] = start
        spans[column, 1, line] = end
        spans[column, 2, line] = _hash(data, start, end)  # now, while the line is in the processor's cache


@lean_kernel
def split_text(data: Array, starts: Array, ends: Array, steps: Steps, spans: Array, whole: Array) -> None:
    """Fill spans[column, :, line] with each field's start, end and hash, and `whole` with whether the line fits."""
    for line in range(len(starts)):
        at = starts[line]
        whole[line] = True
        for step in range(len(steps.columns)):
            end = _field_end(data, at, ends[line], steps, step)
            if end < 0:
                whole[line] = False
                break
            if steps.columns[step] != IGNORED:
                _keep(data, at, end, spans, steps.columns[step], line)
            at = end + steps.offsets[step + 1] - steps.offsets[step]


@lean_kernel
def _string_end(data: Array, at: int, end: int) -> int:
    while True:
        at = _find(data, at, end, np.uint8(_QUOTE), np.uint8(_BACKSLASH))
        if at == end or data[at] == _QUOTE:
            return at
        at += 2


@lean_kernel
def _key_column(data: Array, start: int, end: int, steps: Steps) -> int:
    for step in range(len(steps.columns)):
        if steps.offsets[step + 1] - steps.offsets[step] == end - start and _literal_at(data, start, end, steps, step):
            return int(steps.columns[step])
    return IGNORED


@lean_kernel
def split_json(data: Array, starts: Array, ends: Array, steps: Steps, spans: Array, whole: Array) -> None:
    """As `split_text`. A key counts at any depth, and a list stands for its first value."""
    for line in range(len(starts)):
        at, end = starts[line], ends[line]
        depth, column, closed = 0, IGNORED, False
        while at < end and not closed:
            byte = data[at]
            if byte == _QUOTE:
                start, stop = at + 1, _string_end(data, at + 1, end)
                at = stop + 1
                while at < end and data[at] == _SPACE:
                    at += 1
                if at < end and data[at] == _COLON:
                    column = _key_column(data, start, stop, steps)
                    continue
            elif byte in (_SPACE, _COLON, _LIST):
                at += 1
                continue
            elif byte in (_OPEN, _CLOSE, _COMMA, _END_LIST):
                depth += (byte == _OPEN) - (byte == _CLOSE)
                closed, column = byte == _CLOSE and depth == 0, IGNORED
                at += 1
                continue
            else:
                start, stop = at, at + 1
                while stop < end and data[stop] not in (_COMMA, _CLOSE, _END_LIST, _SPACE):
                    stop += 1
                at = stop
            if column != IGNORED:
                _keep(data, start, stop, spans, column, line)
            column = IGNORED
        whole[line] = closed


@lean_kernel
def join_spans(data: Array, starts: Array, ends: Array, text: Array) -> None:
    """Copy the spans into `text`, with a newline after each."""
    filled = np.uint64(0)
    for row in range(len(starts)):
        start, length = np.uint64(starts[row]), np.uint64(ends[row] - starts[row])
        for place in range(length):
            text[filled + place] = data[start + place]
        text[filled + length] = _NEWLINE
        filled += length + np.uint64(1)
