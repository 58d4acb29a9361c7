"""Vectors of 64 integers for kernels, which LLVM keeps in the processor's SIMD registers.

Numba vectorises a loop over an array, but stores each result to memory and loads it again for the
next token. With these, a sentence's running totals never leave the registers.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.extending import models, overload, register_model

LANES = 64
# Numba's stubs do not know that a kernel calls these without their first argument.
intrinsic: Callable[[Callable[..., Any]], Any] = extending.intrinsic


class _Vector(types.Type):
    def __init__(self, lane: Any) -> None:
        super().__init__(f"Vector({lane})")
        self.lane, self.llvm = lane, ir.VectorType(ir.IntType(lane.bitwidth), LANES)


@register_model(_Vector)
class _Registers(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def _row_of(array: types.Array) -> _Vector:
    if array.layout != "C":
        raise TypeError("vectors are read from contiguous arrays")
    return _Vector(array.dtype)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array, row = signature.args[:2]
    data = context.make_array(array)(context, builder, arguments[0]).data
    rows = builder.bitcast(data, _row_of(array).llvm.as_pointer())
    return builder.gep(rows, [context.cast(builder, arguments[1], row, types.intp)])


@intrinsic
def load(_typing: Any, array: Any, row: Any) -> Any:
    """A row of an array whose last axis has LANES items, counting over all other axes."""

    def generate(context: Any, builder: Any, *call: Any) -> Any:
        return builder.load(_address(context, builder, *call), align=1)

    return _row_of(array)(array, row), generate


@intrinsic
def store(_typing: Any, array: Any, row: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=1)

    return types.none(array, row, _row_of(array)), generate


@intrinsic
def zeros_like(_typing: Any, array: Any) -> Any:
    return _row_of(array)(array), lambda *_: ir.Constant(_row_of(array).llvm, None)


@intrinsic
def widened(_typing: Any, vector: Any) -> Any:
    """From 16 signed bits to 32."""
    wide = _Vector(types.int32)
    return wide(vector), lambda _, builder, __, arguments: builder.sext(arguments[0], wide.llvm)


def _lane_by_lane(instruction: Callable[..., Any]) -> Any:
    @intrinsic
    def operation(_typing: Any, left: Any, right: Any) -> Any:
        return left(left, left), lambda _, builder, __, arguments: instruction(builder, *arguments)

    return operation


def _as_operator(symbol: Callable[..., Any], operation: Any) -> None:
    @overload(symbol)
    def choose(left, right):  # type: ignore[no-untyped-def]  # Numba compares the signatures.
        if isinstance(left, _Vector) and left == right:
            return lambda left, right: operation(left, right)
        return None


maximum = _lane_by_lane(lambda code, a, b: code.select(code.icmp_signed(">", a, b), a, b))
_as_operator(operator.add, _lane_by_lane(ir.IRBuilder.add))
_as_operator(operator.and_, _lane_by_lane(ir.IRBuilder.and_))
_as_operator(operator.or_, _lane_by_lane(ir.IRBuilder.or_))
