"""PTX's arithmetic on floats, and the comparisons and conversions of all numbers."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from simt.cpp.intrinsics.emitting import packed, unpacked
from simt.cpp.intrinsics.ptx.statements import INTEGER_KINDS, KINDS, Statement, instruction
from simt.cpp.lowering.arithmetic import TESTS, compare_floats
from simt.ir.arithmetic import rounding
from simt.ir.arithmetic.conversions import saturate
from simt.ir.arithmetic.dtypes import BOOL, FLOAT16, FLOAT32, FLOAT64, UINT16, UINT32
from simt.ir.arithmetic.lanewise import patch, select
from simt.ir.arithmetic.rounding import Rounding
from simt.ir.builder import Operand
from simt.ir.library import FUNCTIONS
from simt.ir.opcodes import Op, operation, routine
from simt.ir.values import LaneFunction, LaneValues

_REALS = ("f16", "bf16", "f32", "f64")
_PAIRS = ("f16x2", "bf16x2")
_ROUNDINGS = {"rn": Rounding.NEAREST, "rz": Rounding.TO_ZERO, "rm": Rounding.DOWN, "rp": Rounding.UP}
_ROUNDED = {"add": 2, "sub": 2, "mul": 2, "div": 2, "fma": 3, "rcp": 1, "sqrt": 1}  # With their numbers of operands.
_FUSING = {"add": Op.ADD, "sub": Op.SUBTRACT, "mul": Op.MULTIPLY}
_APPROXIMATE = {"ex2": "exp2", "lg2": "log2", "sin": "sin", "cos": "cos", "tanh": "tanh", "rsqrt": "rsqrt"}
_TF32_HALVES = {"rna": lambda bits: 0x1000, "rn": lambda bits: 0xFFF + (bits >> 13 & 1), "rz": lambda bits: 0}


def _widened(s: Statement, value: Operand, kind: str) -> Operand:
    """As a float or a double, which is exact."""
    if kind == "bf16":
        return s.apply(FLOAT32, rounding.from_bfloat16, value)
    return s.b.convert(value, FLOAT32) if kind == "f16" else value


def _narrow(kind: str, mode: Rounding, x: LaneValues) -> LaneValues:
    if kind == "bf16":
        return rounding.to_bfloat16(x, mode)
    result = rounding.convert(x, KINDS[kind], mode)
    return patch(result, x != x, rounding.HALF_NAN) if kind == "f16" else result


def _flush(x: LaneValues) -> LaneValues:
    return patch(x, abs(x) < np.finfo(x.dtype).smallest_normal, x * 0)


def _to_unit(x: LaneValues) -> LaneValues:
    return select(x > 0, np.minimum(x, 1), 0)


def _rectify(x: LaneValues) -> LaneValues:
    return select(x <= 0, 0, x)


def _finite(highest: float, x: LaneValues) -> LaneValues:
    return x.clip(-highest, highest)


def _limits(s: Statement, kind: str) -> list[LaneFunction]:
    """What its modifiers do to a result."""
    highest = float(rounding.from_bfloat16(np.uint16(0x7F7F))) if kind == "bf16" else 65504  # type: ignore[arg-type]
    limits: dict[str, LaneFunction] = {"sat": _to_unit, "relu": _rectify}
    limits |= {"satfinite": partial(_finite, highest)} if kind in ("f16", "bf16") else {}
    return [limit for word, limit in limits.items() if s.take(word)]


def _limited(s: Statement, value: Operand, kind: str, limits: Sequence[LaneFunction]) -> Operand:
    for limit in limits:
        wide = _widened(s, value, kind)
        value = s.apply(value.type, partial(_narrow, kind, Rounding.NEAREST), s.apply(wide.type, limit, wide))
    return value


@instruction("fma rcp sqrt rsqrt ex2 lg2 sin cos tanh copysign")
def arithmetic(s: Statement) -> None:
    name, whole = {"mad": "fma"}.get(s.words[0], s.words[0]), s.need(*_REALS, *_PAIRS)
    kind, mode = whole.removesuffix("x2"), s.take(*_ROUNDINGS, "approx", "full")
    flushes = [_flush] if s.take("ftz") else []
    limits, keeps_nan = [*flushes, *_limits(s, kind)], name in ("min", "max") and bool(s.take("NaN"))
    operands = s.inputs(*[KINDS[whole]] * _ROUNDED.get(name, 2 if name in ("min", "max", "copysign") else 1))
    results = []
    for parts in zip(*(unpacked(s.call, each, KINDS[kind]) for each in operands), strict=True):
        args = [s.apply(each.type, _flush, each) if flushes and kind != "bf16" else each for each in parts]
        results.append(_limited(s, _compute(s, name, kind, mode, keeps_nan, args), kind, limits))
    s.write(packed(s.call, results) if results[1:] else results[0])


def _compute(s: Statement, name: str, kind: str, mode: str, keeps_nan: bool, args: list[Operand]) -> Operand:
    b, dtype = s.b, KINDS[kind]
    if name in _FUSING and not mode and kind != "bf16":
        return b.binary(_FUSING[name], *args)
    if name in _ROUNDED and kind in ("f16", "bf16"):
        half = operation(_FUSING.get(name, Op.FMA), FLOAT16).function if name in (*_FUSING, "fma") else s.refuse()
        return s.apply(dtype, half if kind == "f16" else partial(rounding.in_bfloat16, name), *args)
    if name in _ROUNDED:
        function = rounding.arithmetic(name, dtype, _ROUNDINGS.get(mode, Rounding.NEAREST))
        return b.compute(routine(s.name, (dtype,) * len(args), dtype, function, exact=mode in _ROUNDINGS), *args)
    args = [_widened(s, each, kind) for each in args]
    library = _APPROXIMATE.get(name) or {"min": "fmin", "max": "fmax", "abs": "fabs", "copysign": "copysign"}.get(name)
    if library:
        function = FUNCTIONS[library + "f" * (kind != "f64")][0].function
        operands = args[::-1] if name == "copysign" else args
        wide = routine(s.name, (args[0].type,) * len(args), args[0].type, function, exact=name not in _APPROXIMATE)
        result = b.compute(wide, *operands)
    else:
        result = b.unary(Op.NEGATE, args[0]) if name == "neg" else s.refuse()
    if keeps_nan:
        result = s.apply(result.type, lambda best, x, y: patch(best, np.isnan(x) | np.isnan(y), np.nan), result, *args)
    return result if kind in ("f32", "f64") else s.apply(dtype, partial(_narrow, kind, Rounding.NEAREST), result)


@instruction("setp")
def _compare(s: Statement) -> None:
    b, kind = s.b, s.need(*INTEGER_KINDS, *_REALS)
    args = [_widened(s, each, kind) for each in s.inputs(KINDS[kind], KINDS[kind])]
    if kind in INTEGER_KINDS:
        unsigned = {"lo": "lt", "ls": "le", "hi": "gt", "hs": "ge"}
        test = s.need(*TESTS, *unsigned)
        holds = b.binary(TESTS[unsigned.get(test, test)], *args)
    else:
        tests = {test: f"o{test}" for test in TESTS} | {f"{test}u": f"u{test}" for test in TESTS}
        tests |= {"num": "ord", "nan": "uno"}
        args = [s.apply(each.type, _flush, each) for each in args] if kind == "f32" and s.take("ftz") else args
        holds = compare_floats(b, tests[s.need(*tests)], *args)
    results = [holds, b.unary(Op.NOT, holds)]
    if logic := s.take("and", "or", "xor"):
        results = [b.binary(Op[logic.upper()], each, s.read(3, BOOL)) for each in results]
    s.write(*results)


def _clamp(target: np.dtype, x: LaneValues) -> LaneValues:
    own, wanted = np.iinfo(x.dtype), np.iinfo(target)
    return x.clip(max(own.min, wanted.min), min(own.max, wanted.max))


def _to_tf32(mode: str, x: LaneValues) -> LaneValues:
    bits = x.view(UINT32)
    special = bits if mode == "rna" else np.uint32(0x7FFFFFFF)
    return patch(bits + _TF32_HALVES[mode](bits), np.isnan(x), special) & 0xFFFFE000


@instruction("cvt")
def _convert(s: Statement) -> None:
    whole, source = s.need(*KINDS), s.need(*INTEGER_KINDS, *_REALS)
    target, flushes = whole.removesuffix("x2"), s.take("ftz")
    values = [_widened(s, each, source) for each in s.inputs(*[KINDS[source]] * (1 + (whole in _PAIRS)))]
    values = [s.apply(FLOAT32, _flush, each) if flushes and source == "f32" else each for each in values]
    if source in _REALS and (to_whole := s.take(*(f"{mode}i" for mode in _ROUNDINGS))):
        values = [s.apply(each.type, rounding.TO_WHOLE[_ROUNDINGS[to_whole[:2]]], each) for each in values]
    if target == "tf32":
        return s.write(s.apply(UINT32, partial(_to_tf32, s.need(*_TF32_HALVES)), *values))
    dtype = KINDS[target]
    if target in INTEGER_KINDS:
        if source in _REALS:
            s.take("sat")
            return s.write(s.apply(dtype, partial(saturate, target=dtype), *values))
        return s.write(
            s.apply(dtype, partial(_clamp, dtype), *values) if s.take("sat") else s.b.convert(values[0], dtype)
        )
    mode = _ROUNDINGS.get(s.take(*_ROUNDINGS), Rounding.NEAREST)
    if dtype == FLOAT64 and values[0].type.itemsize < 8:
        mode = Rounding.NEAREST  # It is exact.
    limits = [_flush] * (target == "f32" and bool(flushes)) + _limits(s, target)
    results = [_limited(s, s.apply(dtype, partial(_narrow, target, mode), each), target, limits) for each in values]
    s.write(packed(s.call, [s.b.bits_as(each, UINT16) for each in results[::-1]]) if results[1:] else results[0])
