"""A kernel's parameters as the machine takes them, and the whole of its lowering."""

from enum import Enum, auto
from math import gcd
from typing import NamedTuple

from simt.cpp.llvm import types
from simt.cpp.llvm.types import Leaf, PointerTo, Type
from simt.cpp.lowering.emitter import Emitter
from simt.cpp.lowering.functions import Lowering, Shared
from simt.cpp.lowering.memory import Memory
from simt.cpp.lowering.spans import Spans
from simt.cpp.lowering.values import WIDEST_ACCESS, Pointer, Scalar, Value
from simt.cpp.symbols import DeviceVariable, Function
from simt.errors import CompileError
from simt.ir.analysis import Analysis
from simt.ir.arithmetic.dtypes import INT64
from simt.ir.instructions import Load
from simt.ir.program import Program
from simt.limits import MAX_PARAMETER_BYTES

_LARGEST_IN_FIELDS = 128


class Offsets(Enum):
    """How far into their allocations a launch's pointers may lead. The less, the less each access has to add."""

    NONE = auto()
    ALIGNED = auto()
    ANY = auto()


class Field(NamedTuple):
    """A number or a pointer in a parameter."""

    name: str
    offset: int
    type: Leaf
    unit: int  # What an aligned pointer's offset is a multiple of.


class Parameter(NamedTuple):
    name: str
    type: Type
    fields: list[Field]

    @property
    def is_table(self) -> bool:
        """A large struct of numbers comes in a buffer, which all threads share unless one may change it."""
        return self.type.size > _LARGEST_IN_FIELDS and not any(isinstance(each.type, PointerTo) for each in self.fields)


def parameters_of(function: Function, spans: Spans) -> list[Parameter]:
    given, debug = function.signature.parameters, function.unit.debug
    written = [debug.type(each) for each in function.debug.link("type").items("types")[1:]]
    laid_out = [each.by_value or each.type for each in given]
    if (size := sum(max(each.size, getattr(each, "count", 0)) for each in laid_out)) > MAX_PARAMETER_BYTES:
        message = f"The parameters of {function.name} take {size:,} bytes; a GPU allows {MAX_PARAMETER_BYTES:,}."
        raise CompileError(message, spans.of_function(function))
    parameters = []
    for place, (parameter, type_) in enumerate(zip(given, laid_out, strict=True)):
        declared = written[place] if len(written) == len(given) else None
        if declared and declared.size == type_.size and (parameter.by_value or _is_like(declared, type_)):
            type_ = declared
        elif not parameter.by_value and not isinstance(type_, types.Number | PointerTo):
            raise CompileError(f"simt cannot pass {parameter.name} to a kernel.", spans.of_function(function))
        name = f"number {place + 1}" if parameter.name.isdigit() else parameter.name
        fields = [_field(name, type_, offset, leaf) for offset, leaf in types.leaves(type_)]
        parameters.append(Parameter(name, type_, fields))
    return parameters


def _field(name: str, whole: Type, offset: int, leaf: Leaf) -> Field:
    steps = "".join(step for step, _, _ in types.inside(whole, offset, leaf.size))
    target = leaf.target() if isinstance(leaf, PointerTo) else None
    return Field(name + steps, offset, leaf, gcd(target.alignment, WIDEST_ACCESS) if target else 1)


def _is_like(declared: Type, type_: Type) -> bool:
    kinds = [
        each.dtype.kind.replace("u", "i") if isinstance(each, types.Number) else type(each)
        for each in (declared, type_)
    ]
    return kinds[0] == kinds[1] and isinstance(type_, types.Number | PointerTo)


def lower(function: Function, spans: Spans, offsets: Offsets) -> tuple[Program, list[DeviceVariable]]:
    """The program takes each field of each parameter, and then the buffers of the variables that it uses."""
    parameters = parameters_of(function, spans)
    program, variables = _lower(function, parameters, spans, offsets, shares_tables=True)
    if tables := {each.name for each in parameters if each.is_table}:
        uses = Analysis(program).uses
        if any(uses[register] - {Load} for register, name in program.array_parameters.items() if name in tables):
            return _lower(function, parameters, spans, offsets, shares_tables=False)
    return program, variables


def _lower(
    function: Function, parameters: list[Parameter], spans: Spans, offsets: Offsets, shares_tables: bool
) -> tuple[Program, list[DeviceVariable]]:
    b = Emitter(spans.of_function(function))
    memory = Memory(b, function.linker)

    def passed(field: Field) -> Scalar:
        if not isinstance(field.type, PointerTo):
            return b.parameter(field.type.dtype)
        buffer, unit = b.parameter(INT64, field.name), field.unit if offsets is Offsets.ALIGNED else 1
        terms = () if offsets is Offsets.NONE else ((b.parameter(INT64), unit),)
        return Pointer(buffer, terms=terms, name=field.name, pointee=field.type.target())

    args: list[Value] = []
    for parameter, given in zip(parameters, function.signature.parameters, strict=True):
        if parameter.is_table:
            table = Pointer(b.parameter(INT64, parameter.name), name=parameter.name, pointee=parameter.type)
            args.append(Shared(table) if shares_tables else table)
            continue
        values = [(field.offset, passed(field)) for field in parameter.fields]
        args.append(values if given.by_value else values[0][1])
    try:
        Lowering(memory, spans).kernel(function, args)
    except RecursionError:
        raise CompileError("Calls or types are nested too deeply here for simt.", b.span) from None
    return b.finish(function.name), list(memory.pointers.variables)
