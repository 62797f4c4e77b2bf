"""`std::max` reads two values and returns a reference to one, which its caller reads again. A GPU reads each once.

So what such a function has read is kept beside the pointer that it chooses, for as long as nothing can have changed it.
The choice then needs no branch, and the second read is not made.
"""

from typing import NamedTuple

from simt.cpp.llvm.types import Type
from simt.cpp.lowering.emitter import Edge, Emitter
from simt.cpp.lowering.values import Cells, Choice, Pointer, Scalar, Variable
from simt.ir.builder import Operand


class Glimpse(NamedTuple):
    """What a pointer led to."""

    value: Operand
    type: Type
    changes: int  # The emitter's count at the time.
    variables: Cells  # Those in registers that it may lead into, as they were.
    is_chosen: bool  # Whether the pointer is one of several. Only then is a read left out.


def note(b: Emitter, pointer: Pointer, value: Operand, type_: Type, is_chosen: bool = False) -> None:
    bases = [option.base for option in pointer.base.options] if isinstance(pointer.base, Choice) else [pointer.base]
    variables = {base: b.cells.get(base, {}) for base in bases if isinstance(base, Variable)}
    b.remember((Glimpse, *pointer[:4]), Glimpse(value, type_, b.changes, variables, is_chosen))


def through(b: Emitter, pointer: Scalar, place: Edge | Emitter) -> Glimpse | None:
    """If it still holds at that place."""
    found = b.recall((Glimpse, *pointer[:4]), place.dominators) if isinstance(pointer, Pointer) else None
    if found is None or found.changes != b.changes:
        return None
    return found if all(place.cells.get(each) is cells for each, cells in found.variables.items()) else None


def on_every_edge(b: Emitter, pointers: list[Scalar], edges: list[Edge]) -> list[Glimpse]:
    """Empty unless each edge has a pointer, and all of them led to the same type."""
    found = [each for pointer, edge in zip(pointers, edges, strict=False) if (each := through(b, pointer, edge))]
    return found if len(found) == len(edges) and all(each.type == found[0].type for each in found) else []
