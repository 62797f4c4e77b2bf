"""What the reader makes of LLVM's text."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from simt.cpp.llvm.types import VOID, Type


class Local(str):
    """The name of a function's parameter, or of an instruction's result."""


class Global(str):
    """The name of a function or a variable."""


class Typed(NamedTuple):
    """`value` is a Local, a Global, a number, bytes, a tuple of Typed, a constant Instruction, or None for zeros."""

    type: Type
    value: Any


@dataclass(eq=False, slots=True)
class Instruction:
    """A call's first operand is what it calls. A switch has a label for each operand, the default's first."""

    opcode: str
    type: Type = VOID
    operands: list[Typed] = field(default_factory=list)
    result: str = ""
    labels: list[str] = field(default_factory=list)
    words: tuple[str, ...] = ()  # Flags, a predicate, an ordering, or inline assembly and its constraints.
    subject: Type = VOID  # What an alloca holds, or a getelementptr steps over.
    indices: tuple[int, ...] = ()  # Of extractvalue and insertvalue. For a call, the alignment of each argument.
    alignment: int = 1
    location: str = ""  # Its DILocation's number.


class Parameter(NamedTuple):
    name: str
    type: Type
    by_value: Type | None  # The struct, if the pointer stands for a copy of one.


class Signature(NamedTuple):
    name: str
    result: Type
    parameters: list[Parameter]
    is_variadic: bool
    is_kernel: bool
    linkage: str
    attributes: str  # The number of its group.
    debug: str  # That of its DISubprogram.


class Definition(NamedTuple):
    """A variable outside any function. One that is only declared has no `initial` value."""

    name: str
    type: Type
    address_space: int
    linkage: str
    is_fixed: bool  # Nothing may change it, not even the host.
    initial: Typed | None
    alignment: int
    debug: str


Blocks = dict[str, list[Instruction]]
