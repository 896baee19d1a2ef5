"""Pieces of LLVM code that the vector intrinsics share."""

from typing import Any

from llvmlite import ir


def first_array_at(context: Any, builder: Any, signature: Any, arguments: Any, kind: Any) -> Any:
    """A pointer to a `kind` at `array[index]`, for an intrinsic whose arguments start with those two."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), kind.as_pointer())


def in_every_lane(builder: Any, value: Any, lanes: int) -> Any:
    vector, lane = ir.VectorType(value.type, lanes), ir.IntType(32)
    first = builder.insert_element(vector(None), value, lane(0))
    return builder.shuffle_vector(first, first, ir.VectorType(lane, lanes)(None))
