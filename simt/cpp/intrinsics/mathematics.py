"""The parts of the math library, and of the bit intrinsics, that simt.ir.library lacks."""

import math
from fractions import Fraction
from functools import partial

import numpy as np

from simt.cpp.intrinsics.table import pure
from simt.ir.arithmetic.dtypes import FLOAT32, FLOAT64, INT32, UINT32
from simt.ir.arithmetic.lanewise import lane_by_lane, select
from simt.ir.library import FUNCTIONS
from simt.ir.opcodes import routine
from simt.ir.values import LaneValues
from simt.limits import WARP_SIZE

_QUOTIENT_BITS = 3


def _bessel(kind: str, order: int, x: float) -> float:
    import mpmath  # It takes longer to import than most kernels take to run.

    if order < 0 or math.isnan(x) or (kind == "y" and x < 0):
        return math.nan
    if math.isinf(x):
        return (x if order else math.inf) if kind == "i" else 0
    return float(getattr(mpmath, f"bessel{kind}")(order, x).real)


def _bessel_of_order(kind: str, order: LaneValues, x: LaneValues) -> LaneValues:
    return lane_by_lane(lambda x, order: _bessel(kind, order, x))(x, order)


@lane_by_lane
def _erfcx(x: float) -> float:
    if x > 26:  # erfc is about to underflow, and a few terms of its expansion are enough.
        return sum(math.prod(-(k + 0.5) / x / x for k in range(n)) for n in range(9)) / x / math.sqrt(math.pi)
    if not math.isfinite(square := x * x):
        return square
    return float(np.exp(square)) * (1 + float(Fraction(x) ** 2 - Fraction(square))) * math.erfc(x)


@lane_by_lane
def _quotient(x: float, y: float) -> float:
    """What remquo stores: the sign and the low bits of the nearest whole quotient."""
    if not (math.isfinite(x) and math.isfinite(y) and y):
        return 0
    nearest = round(Fraction(x) / Fraction(y))
    return abs(nearest) % 2**_QUOTIENT_BITS * (-1 if nearest < 0 else 1)


for _real, _f, _ending in ((FLOAT32, "f", "f32"), (FLOAT64, "", "f64")):
    for _kind, _name in (("j", "j"), ("y", "y"), ("i", "cyl_bessel_i")):
        for _order in (0, 1):
            _function = lane_by_lane(partial(_bessel, _kind, _order))
            pure(f"__nv_{_name}{_order}{_f}", routine(f"{_name}{_order}{_f}", (_real,), _real, _function, exact=False))
    for _kind in "jy":
        _function = partial(_bessel_of_order, _kind)
        pure(f"__nv_{_kind}n{_f}", routine(f"{_kind}n{_f}", (INT32, _real), _real, _function, exact=False))
    pure(f"__nv_erfcx{_f}", routine(f"erfcx{_f}", (_real,), _real, _erfcx, exact=False))
    pure(f"__simt_quotient_{_ending}", routine("remquo", (_real,) * 2, INT32, lambda *xy: _quotient(*xy).astype(INT32)))
    pure(f"__simt_mantissa_{_ending}", FUNCTIONS[f"frexp{_f}"][0])
    pure(f"__simt_exponent_{_ending}", FUNCTIONS[f"frexp{_f}"][1])
    pure(f"__simt_fraction_{_ending}", FUNCTIONS[f"modf{_f}"][0])
pure("__nv_fast_tanhf", FUNCTIONS["tanhf"][0])


def _find_nth_set(mask: LaneValues, base: LaneValues, offset: LaneValues) -> LaneValues:
    """Counts set bits from bit `base`, upwards if `offset` is positive. With 0, only that bit will do."""
    found, seen = ~(mask & base & offset.view(UINT32) & 0), offset & 0
    for step in range(WARP_SIZE):
        place = select(offset < 0, base - step, base + step)
        is_set = mask >> place & 1 == 1
        seen = seen + is_set
        found = select(is_set & ((seen == abs(offset)) | (offset == 0) & (step == 0)), place, found)
    return found


def _gather_bits(bits: LaneValues, mask: LaneValues) -> LaneValues:
    gathered = bits & mask & 0
    for place in range(WARP_SIZE):
        gathered = gathered | ((bits & mask) >> place & 1) << np.bitwise_count(mask & (1 << place) - 1)
    return gathered


pure("__simt_find_nth_set", routine("fns", (UINT32, UINT32, INT32), UINT32, _find_nth_set))
pure("__simt_gather_bits", routine("gather bits", (UINT32, UINT32), UINT32, _gather_bits))
