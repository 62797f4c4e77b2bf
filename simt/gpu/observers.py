"""What a cross-check learns by watching the simulator: why floats could differ, and who wrote a cell."""

from typing import Any, NamedTuple

import numpy as np

from simt.checks.findings import Thread
from simt.ir.instructions import Atomic, Compute, Load
from simt.machine.access import Access
from simt.machine.events import Observer
from simt.machine.geometry import coordinates
from simt.source import Span

FUSED = "the GPU fuses a multiply and an add, rounding once"
LIBRARY = "the GPU has its own math library"
ATOMIC_ORDER = "atomics add floats in any order"
FASTMATH = "fastmath lets the GPU approximate"

_SUMS = {"add", "iadd", "sub", "isub", "subtract", "hadd", "hsub"}
_PRODUCTS = {"mul", "imul", "multiply", "square", "hmul"}
# IEEE 754 leaves these no freedom.
_EXACT = _SUMS | _PRODUCTS
_EXACT |= {"cast", "bitcast", "truediv", "itruediv", "neg", "pos", "abs", "fabs", "min", "max", "fmin", "fmax", "sqrt"}
_EXACT |= {"floor", "ceil", "trunc", "copysign", "fma", "selp", "float", "complex", "real", "imag", "conjugate"}


class RoundingCauses(Observer):
    """The reasons why this kernel's floats may be rounded otherwise on a GPU. With none, they must be identical."""

    def __init__(self, fastmath: bool) -> None:
        self.causes = [FASTMATH] if fastmath else []

    def begin(self, machine: Any) -> None:
        instructions = list(machine.executable.program.instructions())
        operations = [each.operation for each in instructions if isinstance(each, Compute)]
        real, complex_ = ({op.name.split(".")[-1] for op in operations if op.result.kind == kind} for kind in "fc")
        complex_operands = any(param.kind == "c" for op in operations for param in op.params)
        applies = {
            FUSED: (real & _PRODUCTS and real & _SUMS) or complex_ & {*_PRODUCTS, "truediv", "itruediv"},
            LIBRARY: (real | complex_) - _EXACT or (complex_operands and (real | complex_) & {"abs", "sqrt"}),
            ATOMIC_ORDER: any(isinstance(i, Atomic) and i.name in _SUMS and i.dtype.kind == "f" for i in instructions),
        }
        self.causes += [cause for cause, present in applies.items() if present]


class Write(NamedTuple):
    thread: Thread
    span: Span


class LastWriter(Observer):
    """Finds the last store or atomic that touched one element of a device array."""

    def __init__(self, array: Any, index: tuple[int, ...]) -> None:
        self.buffer = array.buffer
        self.start = array.offset + sum(i * stride for i, stride in zip(index, array.strides, strict=True))
        self.stop = self.start + array.dtype.itemsize
        self.write: Write | None = None

    def access(self, access: Access) -> None:
        instruction, lanes = access.instruction, access.lanes
        if access.buffer is not self.buffer or isinstance(instruction, Load):
            return
        starts = lanes.flat(access.position) * instruction.unit
        hits = np.flatnonzero((starts < self.stop) & (starts + instruction.dtype.itemsize > self.start))
        if hits.size:
            row, thread = divmod(int(lanes.ids[hits[-1]]), lanes.width)
            block, geometry = access.wave.first_block + row, access.wave.machine.geometry
            who = Thread(block, thread, coordinates(block, geometry.grid), coordinates(thread, geometry.block))
            self.write = Write(who, instruction.span)
