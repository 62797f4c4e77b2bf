"""Why a kernel's floats could differ between the simulator and a GPU."""

from simt.ir.arithmetic.dtypes import FLOAT16, FLOAT32, FLOAT64
from simt.ir.contract import is_contraction
from simt.ir.instructions import Atomic, Compute, Update
from simt.ir.opcodes import Op
from simt.machine.events import Observer, Setup

FUSED = "the GPU fuses a float64 or complex multiply and an add, rounding once"
FUSED_OTHERWISE = "the GPU's compiler now and then fuses other multiplies and adds than simt does"
LIBRARY = "the GPU has its own math library"
ATOMIC_ORDER = "atomics add floats in any order"
FASTMATH = "fastmath lets the GPU approximate"


class RoundingCauses(Observer):
    """The reasons why this kernel's floats may be rounded otherwise on a GPU. With none, they must be identical."""

    def __init__(self, fastmath: bool) -> None:
        self.causes = [FASTMATH] if fastmath else []

    def begin(self, setup: Setup) -> None:
        instructions = list(setup.program.instructions())
        operations = [each.operation for each in instructions if isinstance(each, Compute)]
        half, single, double = (
            {each.op for each in operations if each.result == of} for of in (FLOAT16, FLOAT32, FLOAT64)
        )
        complex_ = {each.op for each in operations if each.result.kind == "c"}
        atomics = {each.update for each in instructions if isinstance(each, Atomic) and each.dtype.kind == "f"}
        applies = {
            FUSED: _could_fuse(double) or complex_ & {Op.MULTIPLY, Op.DIVIDE},
            FUSED_OTHERWISE: _could_fuse(half) or _could_fuse(single) or any(map(is_contraction, operations)),
            LIBRARY: not all(each.exact for each in operations),
            ATOMIC_ORDER: atomics & {Update.ADD, Update.SUB},
        }
        self.causes += [cause for cause, present in applies.items() if present]


def _could_fuse(ops: set[Op]) -> bool:
    return Op.MULTIPLY in ops and not ops.isdisjoint((Op.ADD, Op.SUBTRACT))
