"""What rounds in half and bfloat16. A bfloat16 is held as its bits."""

from functools import partial
from itertools import product

import numpy as np

from simt.cpp.intrinsics.table import TYPES, pure
from simt.ir.arithmetic import rounding
from simt.ir.arithmetic.dtypes import FLOAT16, UINT16
from simt.ir.arithmetic.lanewise import patch
from simt.ir.arithmetic.rounding import Rounding
from simt.ir.opcodes import Op, operation, routine
from simt.ir.values import LaneValues

_HALF_NAN = np.uint16(rounding.SMALL_NAN).view(FLOAT16)


def _to_half(mode: Rounding, x: LaneValues) -> LaneValues:
    return patch(rounding.convert(x, FLOAT16, mode), x != x, _HALF_NAN)


for _mode, _source in product(Rounding, ("f32", "f64", "i64", "u64")):
    _name, _params = f"__simt_narrow_{_mode}_{_source}", (TYPES[_source],)
    pure(f"{_name}_f16", routine(f"to half {_mode}", _params, FLOAT16, partial(_to_half, _mode)))
    pure(
        f"{_name}_bf16", routine(f"to bfloat16 {_mode}", _params, UINT16, partial(rounding.to_bfloat16, rounding=_mode))
    )

for _name, _op in (("add", Op.ADD), ("sub", Op.SUBTRACT), ("mul", Op.MULTIPLY), ("div", Op.DIVIDE), ("fma", Op.FMA)):
    _half = operation(_op, FLOAT16)
    _brain = routine(f"bfloat16 {_name}", (UINT16,) * len(_half.params), UINT16, partial(rounding.in_bfloat16, _name))
    pure(f"__simt_{_name}_f16", _half)
    pure(f"__simt_{_name}_bf16", _brain)
    # These are never fused.
    pure(f"__simt_{_name}_rn_f16", routine(f"half {_name}", _half.params, FLOAT16, _half.function))
    pure(f"__simt_{_name}_rn_bf16", _brain)

pure("__simt_neg_f16", operation(Op.NEGATE, FLOAT16))
pure("__simt_neg_bf16", routine("bfloat16 neg", (UINT16,), UINT16, lambda bits: bits ^ 0x8000))
