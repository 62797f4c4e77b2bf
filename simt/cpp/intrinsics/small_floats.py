"""What rounds in half and bfloat16. A bfloat16 is held as its bits."""

from dataclasses import replace
from functools import partial
from itertools import product

from simt.cpp.intrinsics.table import TYPES, pure
from simt.ir.arithmetic import rounding
from simt.ir.arithmetic.dtypes import FLOAT16, UINT16
from simt.ir.arithmetic.lanewise import patch
from simt.ir.arithmetic.rounding import Rounding
from simt.ir.opcodes import BFLOAT16, Op, operation, routine
from simt.ir.values import LaneValues


def _to_half(mode: Rounding, x: LaneValues) -> LaneValues:
    return patch(rounding.convert(x, FLOAT16, mode), x != x, rounding.HALF_NAN)


for _mode, _source in product(Rounding, ("f32", "f64", "i64", "u64")):
    _name, _params = f"__simt_narrow_{_mode}_{_source}", (TYPES[_source],)
    pure(f"{_name}_f16", routine(f"to half {_mode}", _params, FLOAT16, partial(_to_half, _mode)))
    pure(
        f"{_name}_bf16", routine(f"to bfloat16 {_mode}", _params, UINT16, partial(rounding.to_bfloat16, rounding=_mode))
    )

_OPS = {"add": Op.ADD, "sub": Op.SUBTRACT, "mul": Op.MULTIPLY, "div": Op.DIVIDE, "fma": Op.FMA, "neg": Op.NEGATE}
for _name, _op in _OPS.items():
    for _format, _fusable in (("f16", operation(_op, FLOAT16)), ("bf16", BFLOAT16[_op])):
        pure(f"__simt_{_name}_{_format}", _fusable)
        pure(f"__simt_{_name}_rn_{_format}", replace(_fusable, op=Op.ROUTINE, name=f"{_name}_rn"))
