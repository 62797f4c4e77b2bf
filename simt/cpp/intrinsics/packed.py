"""Integer intrinsics that treat a word as four bytes or two half words, and dot products of those."""

import operator
from functools import partial

import numpy as np

from simt.cpp.intrinsics.table import pure
from simt.ir.arithmetic.dtypes import INT32, INT64, UINT32
from simt.ir.opcodes import routine
from simt.ir.values import LaneFunction, LaneValues


def _parts(word: LaneValues, part: np.dtype) -> list[LaneValues]:
    return [(word >> shift).astype(part).astype(INT64) for shift in range(0, 32, 8 * part.itemsize)]


def _part_by_part(function: LaneFunction, part: np.dtype, saturates: bool, *words: LaneValues) -> LaneValues:
    limits, packed = np.iinfo(part), np.int64(0)
    for place, operands in enumerate(zip(*(_parts(word, part) for word in words), strict=True)):
        value = function(*operands)
        value = np.clip(value, limits.min, limits.max) if saturates else value
        packed = packed | (value.astype(INT64) & (1 << limits.bits) - 1) << limits.bits * place
    return packed.astype(UINT32)


def _sum_of_differences(part: np.dtype, a: LaneValues, b: LaneValues) -> LaneValues:
    return np.add.reduce([abs(x - y) for x, y in zip(_parts(a, part), _parts(b, part), strict=True)]).astype(UINT32)


def _define(name: str, function: LaneFunction, kind: str, arity: int = 2, saturates: bool = False) -> None:
    for count in (2, 4):
        packed = partial(_part_by_part, function, np.dtype(f"{kind}{4 // count}"), saturates)
        pure(f"__simt_v{name}{count}", routine(f"v{name}{count}", (UINT32,) * arity, UINT32, packed))


def _all_ones_where(test: LaneFunction) -> LaneFunction:
    return lambda a, b: test(a, b) * -1


def _define_all() -> None:
    for name, unary in (("abs", np.abs), ("neg", np.negative)):
        _define(name, unary, "i", arity=1)
        _define(f"{name}ss", unary, "i", arity=1, saturates=True)
    for name in ("add", "sub"):
        _define(name, getattr(operator, name), "u")
    _define("haddu", lambda a, b: a + b >> 1, "u")
    for sign, kind in (("s", "i"), ("u", "u")):
        _define(f"add{sign}s", operator.add, kind, saturates=True)
        _define(f"sub{sign}s", operator.sub, kind, saturates=True)
        _define(f"absdiff{sign}", lambda a, b: abs(a - b), kind)
        _define(f"avg{sign}", lambda a, b: a + b + (a + b >= 0) >> 1, kind)
        _define(f"max{sign}", np.maximum, kind)
        _define(f"min{sign}", np.minimum, kind)
        for test in ("eq", "ne", "lt", "le", "gt", "ge"):
            name = test if test in ("eq", "ne") else test + sign
            _define(f"set{name}", getattr(operator, test), kind)
            _define(f"cmp{name}", _all_ones_where(getattr(operator, test)), kind)
        for count in (2, 4):
            total = partial(_sum_of_differences, np.dtype(f"{kind}{4 // count}"))
            pure(f"__simt_vsad{sign}{count}", routine(f"vsad{sign}{count}", (UINT32, UINT32), UINT32, total))


def _dot(size: int, skipped: int, a: LaneValues, b: LaneValues, total: LaneValues) -> LaneValues:
    """Parts of `a`, of `size` bytes each, times as many bytes of `b`."""
    kind = total.dtype.kind
    for x, y in zip(_parts(a, np.dtype(f"{kind}{size}")), _parts(b, np.dtype(f"{kind}1"))[skipped:], strict=False):
        total = total + (x * y).astype(total.dtype)
    return total


_define_all()
for _name, _size, _skipped in (("dp4a", 1, 0), ("dp2a_lo", 2, 0), ("dp2a_hi", 2, 2)):
    for _word in (INT32, UINT32):
        pure(f"__simt_{_name}_{_word.kind}32", routine(_name, (_word,) * 3, _word, partial(_dot, _size, _skipped)))
