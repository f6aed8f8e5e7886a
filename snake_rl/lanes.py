"""What kernels need of the processor, and numba has no words for: prefetching, and lanes.

Lanes are 64 floats as one value, which stays in registers. numba would keep an array's running sum
in memory, at a load and a store for each addition. These are LLVM's portable operations, and like
any kernel they check no bounds.
"""

import math
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model
from numba.np.arrayobj import populate_array

LANES = 64
CACHE_LINE = 64  # bytes

_INDEX = ir.IntType(32)
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_ZEROS = ir.Constant(_VECTOR, None)

# Each is given its arguments' types, and returns its signature and what builds its code.
_operation: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic


class _LanesType(types.Type):
    pass


_LANES = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Of the lanes at a matrix, a row and a column, which are the first three arguments."""
    kind, (matrix, row, column, *_) = signature.args[0], arguments
    assert (kind.ndim, kind.layout) == (2, "C")
    parts = context.make_array(kind)(context, builder, matrix)
    place = builder.add(builder.mul(row, builder.extract_value(parts.shape, 1)), column)
    vector = ir.VectorType(context.get_data_type(kind.dtype), LANES)
    return builder.bitcast(builder.gep(parts.data, [place]), vector.as_pointer())


@_operation
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    def build(context: Any, builder: Any, *call: Any) -> Any:
        return builder.load(_address(context, builder, *call), align=1)

    return _LANES(matrix, types.intp, types.intp), build


@_operation
def store(_: Any, matrix: Any, row: Any, column: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=1)

    return types.void(matrix, types.intp, types.intp, _LANES), build


def _hint(builder: Any, pointer: Any, size: int) -> None:
    first = builder.bitcast(pointer, cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [first.type, _INDEX, _INDEX, _INDEX])
    hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    to_read, second_cache, of_data = map(_INDEX, (0, 2, 1))
    for offset in range(0, size, CACHE_LINE):
        builder.call(hint, [builder.gep(first, [_INDEX(offset)]), to_read, second_cache, of_data])


@_operation
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to bring an item into the cache, by its place in the flat array. A place out of bounds
    does no harm."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        _hint(builder, builder.gep(data, [arguments[1]]), 1)

    return types.void(array, types.intp), build


@_operation
def prefetch_lanes(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    def build(context: Any, builder: Any, *call: Any) -> None:
        _hint(builder, _address(context, builder, *call), LANES * matrix.dtype.bitwidth // 8)

    return types.void(matrix, types.intp, types.intp), build


@_operation
def zeros(_: Any) -> Any:
    return _LANES(), lambda *call: _ZEROS


@_operation
def add_scaled(_: Any, total: Any, factor: Any, lanes: Any) -> Any:
    """`total + factor × lanes`."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_ZEROS, arguments[1], _INDEX(0))
        spread = builder.shuffle_vector(first, first, ir.VectorType(_INDEX, LANES)(None))
        product = builder.fmul(spread, arguments[2], flags=["contract"])
        return builder.fadd(arguments[0], product, flags=["contract"])

    return _LANES(_LANES, types.float32, _LANES), build


@_operation
def gated(_: Any, lanes: Any, gate: Any) -> Any:
    """With zeros where `gate` is 0 or less. A NaN leaves it open, so that the learner sees it."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        shut = builder.fcmp_ordered("<=", arguments[1], _ZEROS)
        return builder.select(shut, _ZEROS, arguments[0])

    return _LANES(_LANES, _LANES), build


@_operation
def dot(_: Any, first: Any, second: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_VECTOR.element, [_VECTOR.element, _VECTOR])
        name = f"llvm.vector.reduce.fadd.v{LANES}f32"
        add_up = cgutils.get_or_insert_function(builder.module, kind, name)
        products = builder.fmul(*arguments, flags=["contract"])
        start = _VECTOR.element(-0.0)
        return builder.call(add_up, [start, products], fastmath=["reassoc", "contract"])

    return types.float32(_LANES, _LANES), build


@_operation
def nonzero(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """A bit for each of 64 floats or bytes, from the lowest."""

    def build(context: Any, builder: Any, *call: Any) -> Any:
        entries = builder.load(_address(context, builder, *call), align=1)
        floats = matrix.dtype == types.float32
        compare = builder.fcmp_unordered if floats else builder.icmp_unsigned
        return builder.bitcast(compare("!=", entries, entries.type(None)), ir.IntType(LANES))

    return types.uint64(matrix, types.intp, types.intp), build


@_operation
def lowest_bit(_: Any, word: Any) -> Any:
    """The place of the lowest bit that is set. There must be one."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return types.uint64(types.uint64), build


def _on_stack(dtype: Any, *shape: int) -> Any:
    kind, size = types.Array(dtype, len(shape), "C"), dtype.bitwidth // 8
    strides = [size * math.prod(shape[axis + 1 :]) for axis in range(len(shape))]

    def build(context: Any, builder: Any, *_: Any) -> Any:
        data = cgutils.alloca_once(builder, context.get_data_type(dtype), math.prod(shape))
        data.align = CACHE_LINE
        array, whole = context.make_array(kind)(context, builder), cgutils.intp_t
        layout = [*map(whole, shape)], [*map(whole, strides)], size
        return populate_array(array, data, *layout, meminfo=None)._getvalue()

    return kind(), build


@_operation
def new_tile(_: Any) -> Any:
    """Floats [64, 64], which last until the kernel returns."""
    return _on_stack(types.float32, LANES, LANES)


@_operation
def new_marks(_: Any) -> Any:
    """A word of 64 bits for each row of a tile."""
    return _on_stack(types.uint64, LANES)
