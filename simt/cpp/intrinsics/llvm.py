"""LLVM's own arithmetic intrinsics, which clang makes of __builtin_ functions."""

from collections.abc import Callable
from typing import Any

import numpy as np

from simt.cpp.intrinsics.table import compute, intrinsic
from simt.cpp.lowering.call import Call
from simt.ir.arithmetic import floats, integers
from simt.ir.arithmetic.dtypes import BOOL, FLOAT32, FLOAT64, INT32
from simt.ir.arithmetic.lanewise import patch, returning, select
from simt.ir.library import FUNCTIONS
from simt.ir.opcodes import Op, operation, routine
from simt.ir.values import LaneFunction, LaneValues


def _type(kind: str, call: Call) -> np.dtype:
    return np.dtype(f"{kind}{call.args[0].type.itemsize}")


@intrinsic("llvm.smin", Op.MINIMUM, "i")
@intrinsic("llvm.umin", Op.MINIMUM, "u")
@intrinsic("llvm.minnum", Op.MINIMUM, "f")
@intrinsic("llvm.minimumnum", Op.MINIMUM, "f")
@intrinsic("llvm.smax", Op.MAXIMUM, "i")
@intrinsic("llvm.umax", Op.MAXIMUM, "u")
@intrinsic("llvm.maxnum", Op.MAXIMUM, "f")
@intrinsic("llvm.maximumnum", Op.MAXIMUM, "f")
@intrinsic("llvm.abs", Op.ABSOLUTE, "i")
@intrinsic("llvm.fabs", Op.ABSOLUTE, "f")
@intrinsic("llvm.fma", Op.FMA, "f")
@intrinsic("llvm.fmuladd", Op.FMA, "f")
def _opcode(op: Op, kind: str, call: Call) -> Any:
    return compute(operation(op, _type(kind, call)), call)


@intrinsic("llvm.roundeven", "rint")
def _library(name: str, call: Call) -> Any:
    suffix = {FLOAT32: "f", FLOAT64: ""}.get(call.args[0].type)
    if suffix is None:
        call.fail(f"A GPU has no {name} for this type.")
    results = tuple(compute(each, call) for each in FUNCTIONS[name + suffix])
    return results if len(results) > 1 else results[0]


for _name in FUNCTIONS:
    if f"{_name}f" in FUNCTIONS and _name not in ("fabs", "fma"):
        intrinsic(f"llvm.{_name}", _name)(_library)


def _keeping_nan(extreme: LaneFunction) -> LaneFunction:
    return lambda a, b: patch(extreme(a, b), np.isnan(a) | np.isnan(b), a + b)


def _funnel_left(high: LaneValues, low: LaneValues, count: LaneValues) -> LaneValues:
    width = 8 * high.itemsize
    return high << count % width | low >> width - count % width


def _funnel_right(high: LaneValues, low: LaneValues, count: LaneValues) -> LaneValues:
    width = 8 * high.itemsize
    return low >> count % width | high << width - count % width


@intrinsic("llvm.minimum", _keeping_nan(floats.fmin), "f", 2)
@intrinsic("llvm.maximum", _keeping_nan(floats.fmax), "f", 2)
@intrinsic("llvm.ctpop", integers.count_ones, "u", 1)
@intrinsic("llvm.ctlz", integers.count_leading_zeros, "u", 1)
@intrinsic("llvm.cttz", lambda x: integers.count_ones(~x & (x - 1)), "u", 1)
@intrinsic("llvm.bitreverse", integers.reverse_bits, "u", 1)
@intrinsic("llvm.bswap", lambda x: x.byteswap(), "u", 1)
@intrinsic("llvm.fshl", _funnel_left, "u", 3)
@intrinsic("llvm.fshr", _funnel_right, "u", 3)
def _routine(function: LaneFunction, kind: str, arity: int, call: Call) -> Any:
    dtype = _type(kind, call)
    return compute(routine(call.name, (dtype,) * arity, dtype, returning(dtype, function)), call)


@intrinsic("llvm.sadd.with.overflow", Op.ADD, "i", lambda a, b: ((a + b) ^ a) & ((a + b) ^ b) < 0)
@intrinsic("llvm.uadd.with.overflow", Op.ADD, "u", lambda a, b: a + b < a)
@intrinsic("llvm.ssub.with.overflow", Op.SUBTRACT, "i", lambda a, b: (a ^ b) & ((a - b) ^ a) < 0)
@intrinsic("llvm.usub.with.overflow", Op.SUBTRACT, "u", lambda a, b: a < b)
@intrinsic("llvm.smul.with.overflow", Op.MULTIPLY, "i", lambda a, b: integers.multiply_high(a, b) + (a * b < 0) != 0)
@intrinsic("llvm.umul.with.overflow", Op.MULTIPLY, "u", lambda a, b: integers.multiply_high(a, b) != 0)
def _with_overflow(op: Op, kind: str, overflows: Callable[..., LaneValues], call: Call) -> Any:
    dtype = _type(kind, call)
    return compute(operation(op, dtype), call), compute(routine(call.name, (dtype, dtype), BOOL, overflows), call)


def _is_in_classes(x: LaneValues, classes: LaneValues) -> LaneValues:
    """Bits 0 and 1 are the NaNs. The rest run from -inf through normal, subnormal and zero to +inf."""
    size = abs(x)
    rank = (size > 0).astype(INT32) + (size >= np.finfo(x.dtype).smallest_normal) + np.isinf(x)
    return classes >> select(np.isnan(x), 1, select(np.signbit(x), 5 - rank, 6 + rank)) & 1 == 1


@intrinsic("llvm.is.fpclass")
def _classify(call: Call) -> Any:
    return compute(routine(call.name, (call.args[0].type, INT32), BOOL, _is_in_classes), call)
