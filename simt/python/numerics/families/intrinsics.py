"""The pure functions in `cuda` itself: bit counting, `fma`, `cbrt` and `selp`."""

from simt.ir.arithmetic import elementary, integers
from simt.ir.arithmetic.dtypes import BOOL, FLOATS, INTEGERS, UINT32, UINT64
from simt.ir.arithmetic.lanewise import returning, select
from simt.ir.opcodes import Op
from simt.ir.values import LaneFunction
from simt.python.numerics.rules import Rule, Signatures, best_of, exactly, for_each, overload


def _count(function: LaneFunction) -> Rule:
    return best_of({(dtype,): overload((dtype,), dtype, returning(dtype, function)) for dtype in INTEGERS})


_FFS: Signatures = {
    (dtype,): overload((dtype,), UINT32, returning(UINT32, integers.find_first_set)) if dtype.itemsize >= 4 else None
    for dtype in INTEGERS
}
_SELP: Signatures = {
    (BOOL, dtype, dtype): overload((BOOL, dtype, dtype), dtype, select)
    for dtype in INTEGERS + FLOATS
    if dtype.itemsize > 1
}

RULES: dict[str, Rule] = {
    "cuda.popc": _count(integers.count_ones),
    "cuda.clz": _count(integers.count_leading_zeros),
    "cuda.ffs": best_of(_FFS),
    "cuda.brev": best_of(for_each((UINT32, UINT64), 1, integers.reverse_bits)),
    "cuda.fma": best_of(for_each(FLOATS, 3, Op.FMA)),
    "cuda.cbrt": best_of(for_each(FLOATS, 1, elementary.cbrt)),
    "cuda.selp": exactly(_SELP),
}
