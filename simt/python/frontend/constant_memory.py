"""numba puts a new copy of a global array in constant memory each time that the code names it."""

from simt.errors import CompileError
from simt.ir.graph import graph_of
from simt.ir.instructions import Load
from simt.ir.motion import drop_unneeded
from simt.ir.program import Program, Space
from simt.limits import MAX_CONSTANT_BYTES


def refuse_if_full(program: Program) -> None:
    """The program has an allocation for each copy. One that is read only at known places is compiled away."""
    drop_unneeded(graph := graph_of(program))
    loads = [node for node in graph.nodes() if isinstance(node.instruction, Load)]
    read = {
        node.instruction.args[0]
        for node in loads
        if node.instruction and any(arg.constant is None for arg in node.args[1:])
    }
    total, names = 0, []
    for each in program.allocations:
        if each.space is Space.CONSTANT and each.register in read:
            total += each.size or 0
            if total > MAX_CONSTANT_BYTES:
                again = f" Each mention of {each.name} is a copy: keep it in a variable." * (each.name in names)
                raise CompileError(
                    f"This brings the kernel's constant memory to {total:,} bytes; a GPU allows {MAX_CONSTANT_BYTES:,}."
                    f"{again} A large table belongs in a device array.",
                    each.span,
                )
            names.append(each.name)
