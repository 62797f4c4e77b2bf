"""Why a kernel's floats could differ between the simulator and a GPU."""

from simt.ir.instructions import Atomic, Compute, Update
from simt.ir.opcodes import Op
from simt.machine.events import Observer, Setup

FUSED = "the GPU fuses a multiply and an add, rounding once"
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
        real, complex_ = ({each.op for each in operations if each.result.kind == kind} for kind in "fc")
        atomics = {each.update for each in instructions if isinstance(each, Atomic) and each.dtype.kind == "f"}
        applies = {
            FUSED: (Op.MULTIPLY in real and real & {Op.ADD, Op.SUBTRACT}) or complex_ & {Op.MULTIPLY, Op.DIVIDE},
            LIBRARY: not all(each.exact for each in operations),
            ATOMIC_ORDER: atomics & {Update.ADD, Update.SUB},
        }
        self.causes += [cause for cause, present in applies.items() if present]
