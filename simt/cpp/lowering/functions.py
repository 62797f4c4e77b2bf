"""Calls. Each is inlined; one through a pointer first tests which function that is."""

from typing import NamedTuple

from simt import limits
from simt.cpp import intrinsics
from simt.cpp.errors import DeviceTrap
from simt.cpp.llvm import types
from simt.cpp.llvm.syntax import Global, Instruction
from simt.cpp.llvm.types import PointerTo, Type
from simt.cpp.lowering import builtins, copies, recursion
from simt.cpp.lowering.call import Call
from simt.cpp.lowering.frames import Frame
from simt.cpp.lowering.joins import join
from simt.cpp.lowering.memory import Memory
from simt.cpp.lowering.recursion import Routine, assembled, scalars
from simt.cpp.lowering.spans import Spans
from simt.cpp.lowering.values import Pointer, Retry, Site, Value, Variable
from simt.cpp.lowering.walk import Walk
from simt.cpp.symbols import Function, Missing, plain_name
from simt.ir import instructions as ir
from simt.ir.builder import Operand
from simt.ir.opcodes import Op
from simt.source import Span

_DYNAMIC_PARALLELISM = ("cudaLaunchDevice", "cudaGetParameterBuffer")
_WORK_BEFORE_AN_ESTIMATE = 20_000


class Shared(NamedTuple):
    """A struct argument that the callee need not copy."""

    pointer: Pointer


class Lowering:
    def __init__(self, memory: Memory, spans: Spans) -> None:
        self.memory, self.b, self.spans = memory, memory.b, spans
        self.open_loops = 0
        self._frames: list[Frame] = []
        self._routines: list[Routine] = []
        self._work = 0

    def spend(self, instructions: int) -> None:
        if self._work < _WORK_BEFORE_AN_ESTIMATE <= self._work + instructions:
            # It counts code that constants rule out too, so only a far larger one is proof.
            self._work = max(self._work, _inlined_size(self._frames[0].function, {}) // 20)
        self._work += instructions
        if self._work > limits.MAX_CPP_INSTRUCTIONS:
            self.b.fail(
                f"With its calls inlined, this passes simt's limit of {limits.MAX_CPP_INSTRUCTIONS:,} instructions."
            )

    def depths(self) -> list[Operand]:
        """Of each recursive function that is running, the outermost first."""
        return [frame.routine.depth for frame in self._frames if frame.routine]

    @property
    def is_choosing(self) -> bool:
        """Whether a function that returns a reference or a pointer is running."""
        return any(isinstance(frame.function.signature.result, PointerTo) for frame in self._frames)

    def kernel(self, function: Function, args: list[Value]) -> None:
        """A struct argument may be a list of its leaves, each with its offset."""
        b, span = self.b, self.b.span
        self._inline(function, Site(), args, None)
        if b.current:
            b.close(ir.Exit(span))
        recursion.finish(self.memory, self._routines)

    def call(self, frame: Frame, instruction: Instruction) -> Value:
        args = frame.operands(instruction)
        frame.check_size(instruction.type)
        if instruction.opcode == "asm":
            call = Call(self.memory, "This inline PTX", args, instruction.type, instruction.indices)
            return self._result(call, instruction.type, intrinsics.assembly(call, *instruction.words))
        callee = args.pop(0)
        if isinstance(callee.base, Function) and callee.fixed_offset == 0:
            if not _fits(callee.base, instruction):
                self.b.fail(f"{callee.base.name} is called with other types than it is defined with.")
            return self._call(frame, instruction, callee.base, args)
        if not isinstance(callee.base, Missing):
            return self._call_through(frame, instruction, callee, args)
        name = callee.base.symbol
        if name.startswith(_DYNAMIC_PARALLELISM):
            self.b.fail("simt leaves out dynamic parallelism: a kernel cannot launch another.")
        if not (handler := builtins.find(name)):
            if name.startswith(("llvm.", "__nv_", "__simt_")):
                self.b.fail(f"simt does not have {name}, which this needs.")
            self.b.fail(f"{plain_name(name)} is declared for the device, and none of the program's files defines it.")
        call = Call(self.memory, name, args, instruction.type, instruction.indices)
        return self._result(call, instruction.type, handler(call))

    def _result(self, call: Call, type_: Type, given: Value) -> Value:
        """An intrinsic's result, as the type that the call expects."""
        if not self.b.current or not type_.size:
            return assembled(type_, []) if self.b.current else None
        pointers, leaves = self.memory.pointers, [leaf for _, leaf in types.leaves(type_)]
        values = scalars(tuple(given) if isinstance(given, list) else given)
        if len(values) != len(leaves):
            call.fail(f"{call.name} does not return this type.")
        for place, (leaf, value) in enumerate(zip(leaves, values, strict=True)):
            if isinstance(leaf, PointerTo) and (isinstance(value, Pointer) or value.type.itemsize == leaf.size):
                values[place] = pointers.resolve(value)
            elif (number := pointers.address(value)).type.itemsize != leaf.size:
                values[place] = self.b.convert(number, leaf.dtype)
            elif not (number.type.kind in "iu" and leaf.dtype.kind in "iu"):
                values[place] = self.b.bits_as(number, leaf.dtype)
            if isinstance(leaf, PointerTo) != isinstance(values[place], Pointer):
                call.fail(f"{call.name} does not return this type.")
        return assembled(type_, values)

    def _call(self, frame: Frame, instruction: Instruction, function: Function, args: list[Value]) -> Value:
        args = args[: len(function.signature.parameters)]
        running = next((each for each in self._frames if each.function is function), None)
        if running is None:
            return self._inline(
                function, frame.site.calls.setdefault((instruction, function), Site()), args, self.b.span
            )
        if running is self._frames[0]:
            self.b.fail("simt leaves out dynamic parallelism: a kernel cannot launch another.")
        if running.routine is None:
            running.site.is_recursive = True
            raise Retry(running.site)
        depths = self.depths()
        return running.routine.call_again(args, depths[depths.index(running.routine.depth) :])

    def _call_through(self, frame: Frame, instruction: Instruction, pointer: Pointer, args: list[Value]) -> Value:
        b, m, span, edges = self.b, self.memory, self.b.span, []
        address, result = m.pointers.address(pointer), frame.new_variable(f"call {id(instruction)}", instruction.type)
        for function in frame.function.linker.pointed_to:
            if _fits(function, instruction):
                here, elsewhere = b.fork(b.by(Op.EQUAL, address, function.address))
                b.take_up(here)
                value = self._call(frame, instruction, function, args)
                if b.current:
                    if value is not None:
                        m.store(result, instruction.type, value)
                    edges.append(b.leave())
                b.take_up(elsewhere)
        message = "This call goes through a pointer that leads to no device function of its type."
        b.close(ir.Exit(span, error=(DeviceTrap, (message,))))
        if not edges:
            return None
        join(m, edges)
        value = None if instruction.type == types.VOID else m.load(result, instruction.type)
        if isinstance(result.base, Variable):
            b.cells.pop(result.base, None)
        return value

    def _inline(self, function: Function, site: Site, args: list[Value], call: Span | None) -> Value:
        b, depth, open_loops = self.b, len(self._frames), self.open_loops
        if depth >= limits.MAX_CPP_CALL_DEPTH:
            b.fail(f"Calls are nested {depth} deep here, which is simt's limit.")
        mark = b.mark()
        while True:
            self._frames[depth:] = [frame := Frame(self, function, site, call)]
            try:
                self._pass(frame, args)
                value = Walk(frame).run()
                value = frame.routine.leave(value) if frame.routine else value
                break
            except Retry as retry:
                # A pointer may have outlived the call that it leads into, and then everything starts again.
                if retry.site is not site and depth:
                    raise
                b.roll_back(mark)
                self.open_loops = open_loops
        del self._frames[depth:]
        self._forget(site)
        b.span = mark.edge.span
        return value

    def _pass(self, frame: Frame, args: list[Value]) -> None:
        b, function = self.b, frame.function
        parameters = function.signature.parameters
        if frame.site.is_recursive:
            depth = [b.constant(0), *self.depths()][-1]
            frame.routine = Routine(self.memory, frame.site, function.name, function.signature.result, args, depth)
            self._routines.append(frame.routine)
            leaves = [slot.value for slot in frame.routine.parameters]
            args = [assembled(parameter.type, leaves) for parameter in parameters]
        for (name, _, by_value), value in zip(parameters, args, strict=True):
            if isinstance(value, Shared):
                frame.values[name] = value.pointer
                continue
            frame.values[name] = own = frame.new_variable(name, by_value) if by_value else value
            if isinstance(value, list):
                for offset, leaf in value:
                    self.memory.store_bits(own.plus(offset), leaf, alignment=1)
            elif by_value:
                copies.copy(self.memory, own, value, b.constant(by_value.size), (by_value.alignment,) * 2)

    def _forget(self, site: Site) -> None:
        for variable in site.variables.values():
            self.b.cells.pop(variable, None)


def _inlined_size(function: Function, sizes: dict[Function, int]) -> int:
    if function not in sizes:
        sizes[function] = total = 0
        for instruction in (each for body in function.flow.blocks.values() for each in body):
            name = instruction.operands[0].value if instruction.opcode == "call" else None
            callee = function.linker.find(function.unit, name) if isinstance(name, Global) else None
            total += 1 + (_inlined_size(callee, sizes) if isinstance(callee, Function) else 0)
        sizes[function] = total
    return sizes[function]


def _fits(function: Function, call: Instruction) -> bool:
    signature, given = function.signature, [operand.type for operand in call.operands[1:]]
    count = len(signature.parameters) if signature.is_variadic else None
    return signature.result == call.type and [parameter.type for parameter in signature.parameters] == given[:count]
