"""Products of small float32 matrices inside kernels.

At these sizes a tile kept in vector registers is well ahead of BLAS, which would also cost every command the import of
SciPy, and whose sums depend on its threads.
"""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic

from footfall.runtime.arrays import Array
from footfall.runtime.jit import inner_kernel
from footfall.runtime.vectors import in_every_lane

TILE_WIDTH = 16
TILE_HEIGHT = 8 if "+avx512f" in get_host_cpu_features() else 4  # as many as the registers hold
_FLOAT = ir.FloatType()
_VECTOR = ir.VectorType(_FLOAT, TILE_WIDTH)


@inner_kernel
def multiply(left: Array, right: Array, out: Array, add: bool) -> None:
    """`out = left @ right`, or `+=`. `right` and `out` are C-contiguous; `out` has multiples of 8 rows, 16 columns."""
    for row in range(0, out.shape[0], TILE_HEIGHT):
        for column in range(0, out.shape[1], TILE_WIDTH):
            _tile(left, right, out, row, column, add)


@intrinsic  # type: ignore[untyped-decorator]
def _tile(_: Any, left: Any, right: Any, out: Any, row: Any, column: Any, add: Any) -> Any:
    return numba.void(left, right, out, numba.intp, numba.intp, numba.boolean), _emit_tile


def _emit_tile(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    kinds, (row, column, add) = signature.args[:3], arguments[3:]
    arrays = [context.make_array(kind)(context, builder, value) for kind, value in zip(kinds, arguments, strict=False)]

    def address(matrix: int, *index: Any, of: Any = _VECTOR) -> Any:
        return builder.bitcast(
            cgutils.get_item_pointer(context, builder, kinds[matrix], arrays[matrix], index), of.as_pointer()
        )

    rows = [builder.add(row, row.type(offset)) for offset in range(TILE_HEIGHT)]
    starts = (builder.select(add, builder.load(address(2, it, column), align=4), _VECTOR(None)) for it in rows)
    sums = [cgutils.alloca_once_value(builder, start) for start in starts]
    with cgutils.for_range(builder, builder.extract_value(arrays[1].shape, 0)) as loop:
        weights = builder.load(address(1, loop.index, column), align=4)
        for each, total in zip(rows, sums, strict=True):
            every = in_every_lane(builder, builder.load(address(0, each, loop.index, of=_FLOAT)), TILE_WIDTH)
            product = builder.fmul(every, weights, flags=["contract"])
            builder.store(builder.fadd(builder.load(total), product, flags=["contract"]), total)
    for each, total in zip(rows, sums, strict=True):
        builder.store(builder.load(total), address(2, each, column), align=4)
