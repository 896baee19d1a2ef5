"""Bit counts and vector operations for kernels. LLVM maps them to what the processor has, on any processor.

`Lanes` are eight 64-bit words that `&`, `|`, `^`, `+`, `*` and `>>` work on at once. Numba would vectorise plain loops
too, but with a set-up and a remainder that cost more than the short loops of a deep search.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from footfall.runtime.arrays import Array
from footfall.runtime.jit import inner_kernel
from footfall.runtime.vectors import first_array_at, in_every_lane

LANES = 8
MIX = 0x2545F4914F6CDD1D  # multiplying by it spreads a number's bits, for hashing
WINDOW = 64  # the values that `matches` reads, wherever they end: an array needs this many to spare

_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, LANES)


class _Lanes(types.Type):  # type: ignore[misc]
    pass


_LANES = _Lanes("Lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _operator(function: Callable[..., Any], instruction: str) -> None:
    type_callable(function)(lambda _: lambda one, other: _LANES if one == other == _LANES else None)
    lower_builtin(function, _Lanes, _Lanes)(lambda _, builder, __, values: getattr(builder, instruction)(*values))


for _function in (operator.and_, operator.or_, operator.xor, operator.add, operator.mul):
    _operator(_function, _function.__name__)
_operator(operator.rshift, "lshr")


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _load(_: Any, words: Any, start: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(first_array_at(context, builder, signature, values, _VECTOR), typ=_VECTOR, align=8)

    return _LANES(words, types.int64), generate


def _store(_: Any, words: Any, start: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], first_array_at(context, builder, signature, values, _VECTOR), align=8)

    return types.none(words, types.int64, lanes), generate


def _repeated(_: Any, word: Any) -> Any:
    return _LANES(types.int64), lambda _, builder, __, values: in_every_lane(builder, values[0], LANES)


def _total(_: Any, lanes: Any) -> Any:
    name = f"llvm.vector.reduce.add.v{LANES}i64"
    return types.int64(lanes), lambda _, builder, __, values: _call(builder, name, _WORD, *values)


def _count_ones(_: Any, bits: Any) -> Any:
    name = f"llvm.ctpop.v{LANES}i64" if bits == _LANES else "llvm.ctpop.i64"
    result = bits if bits == _LANES else types.int64
    return result(bits), lambda _, builder, __, values: _call(builder, name, values[0].type, *values)


def _lowest_bit(_: Any, word: Any) -> Any:
    return types.int64(word), lambda _, builder, __, values: builder.cttz(values[0], cgutils.false_bit)


def _highest_bit(_: Any, word: Any) -> Any:
    def generate(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return builder.sub(_WORD(63), builder.ctlz(values[0], cgutils.false_bit))

    return types.int64(word), generate


def _matches(_: Any, array: Any, start: Any, wanted: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        spread = in_every_lane(builder, values[2], WINDOW)
        window = builder.load(
            first_array_at(context, builder, signature, values, spread.type), typ=spread.type, align=1
        )
        return builder.bitcast(builder.icmp_unsigned("==", window, spread), _WORD)

    return types.int64(array, types.int64, array.dtype), generate


load = intrinsic(_load)  # (words, start)
store = intrinsic(_store)  # (words, start, lanes)
repeated = intrinsic(_repeated)  # (word): that word in every lane
total = intrinsic(_total)  # (lanes): their sum
count_ones = intrinsic(_count_ones)  # (word or lanes)
lowest_bit = intrinsic(_lowest_bit)  # (word): its place, or 64
highest_bit = intrinsic(_highest_bit)  # (word): its place, or -1
matches = intrinsic(_matches)  # (array, start, wanted): bit i tells whether array[start + i] is the wanted value


@inner_kernel
def find(values: Array, wanted: int, start: int, end: int) -> int:
    """The first place of a value from `start` on. If there is none before `end`, some place from `end` on."""
    while True:
        place = lowest_bit(matches(values, start, wanted))
        start += place
        if place < WINDOW or start >= end:
            return start
