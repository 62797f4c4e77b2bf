"""An H100 SXM at its boost clock, and which of its units an operation needs."""

import re
from functools import cache

from simt.ir.opcodes import BFLOAT16, Op, Operation
from simt.limits import MULTIPROCESSORS

HERTZ = 1_980_000_000
MEMORY_BYTES_A_SECOND = 2 * 2_619_000_000 * 5120 // 8  # Two transfers a clock, over a bus of 5,120 bits.
L2_BYTES = 50 * 2**20
L2_BYTES_A_CLOCK = 128  # Each way, for one multiprocessor: the width of its L1. One block was measured to read 106.

SPECIAL = "special function"
# What one multiprocessor can do in a clock. A multiply-add is two operations.
OPERATIONS_A_CLOCK = {
    "float16": 512,  # bfloat16 too, in pairs.
    "float32": 256,
    "float64": 128,
    SPECIAL: 16,
    "tensor int8": 8192,
    "tensor float16": 4096,
    "tensor tf32": 2048,
    "tensor float64": 256,
}
TENSOR_UNITS = {"f16": "tensor float16", "bf16": "tensor float16", "tf32": "tensor tf32", "f64": "tensor float64"}
TENSOR_UNITS |= dict.fromkeys(("s8", "u8"), "tensor int8")

_OPERATIONS = {Op.ADD: 1, Op.SUBTRACT: 1, Op.MULTIPLY: 1, Op.DIVIDE: 1, Op.FMA: 2}
_SPELLED = {"add": Op.ADD, "sub": Op.SUBTRACT, "mul": Op.MULTIPLY, "div": Op.DIVIDE, "fma": Op.FMA}
_ROUNDED = re.compile(r"[fd]?(add|sub|mul|div|fma)f?(?:_r[nzdu]|\..*)?")
# The float32 functions that always go through the special-function unit, by the instruction that they need there.
_SPECIAL_FUNCTIONS = {
    **dict.fromkeys(("sqrtf", "rsqrtf", "math.sqrt"), "root"),
    **dict.fromkeys(("fast_logf", "fast_log2f", "fast_log10f"), "logarithm"),
    **{name: name for name in ("expf", "exp2f", "math.exp", "fast_expf", "fast_exp10f", "fast_sinf", "fast_cosf")},
}


def peak(unit: str, multiprocessors: int = MULTIPROCESSORS) -> int:
    """Operations a second."""
    return OPERATIONS_A_CLOCK[unit] * HERTZ * multiprocessors


@cache
def role(operation: Operation) -> Op:
    """The opcode that a function such as `fmaf` stands for."""
    spelled = _ROUNDED.fullmatch(operation.name.removeprefix("bfloat16 "))
    return _SPELLED[spelled[1]] if spelled else operation.op


@cache
def arithmetic(operation: Operation) -> tuple[str, int] | None:
    """The unit and the number of operations. A function counts as one, though most take many."""
    result, op = operation.result, role(operation)
    if operation in BFLOAT16.values():
        return ("float16", _OPERATIONS[op]) if op in _OPERATIONS else None
    is_function = not operation.exact or operation.name in ("sqrt", "sqrtf", "math.sqrt")
    if result.kind not in "fc" or not (op in _OPERATIONS or is_function):
        return None
    parts = 2 if result.kind == "c" else 1
    return f"float{8 * result.itemsize // parts}", parts * _OPERATIONS.get(op, 1)


@cache
def special_function(operation: Operation) -> str | None:
    """What it asks of the special-function unit, for its last operand."""
    if operation.result.name != "float32":
        return None
    return "reciprocal" if operation.op is Op.DIVIDE else _SPECIAL_FUNCTIONS.get(operation.name)
