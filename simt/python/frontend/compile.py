"""From a kernel and the types of its arguments to a program."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from simt.errors import CompileError
from simt.ir.program import Program
from simt.limits import MAX_CONSTANT_BYTES
from simt.python.frontend import constant_memory, functions, signatures, statements
from simt.python.frontend.emitter import Emitter
from simt.python.frontend.frozen import Frozen
from simt.python.frontend.intrinsics import everything  # noqa: F401 (it fills the table)
from simt.python.frontend.joins import fresh
from simt.python.frontend.parsing import Definition, room_to_recurse, span_of
from simt.python.frontend.scope import Scope
from simt.python.frontend.values import Array, Composite, Type, Value, scalars


def compile_kernel(
    definition: Definition,
    types: Sequence[Type],
    type_of_argument: Callable[[Any], Type],
    declared: signatures.Declared | None = None,
    debug: bool = False,
    frozen: Frozen | None = None,
) -> tuple[Program, list[Any]]:
    """Returns the program, and the device arrays that it names as globals: a launch passes them after the others.

    If there is a signature, numbers are converted from their own `types` to the `declared` ones.
    """
    new_emitter = partial(
        Emitter, span_of(definition.node, definition.source), debug, type_of_argument, frozen or Frozen()
    )
    program = _lower(b := new_emitter(), definition, types, declared)
    if sum(b.constant_copies.values()) > MAX_CONSTANT_BYTES:
        copying = new_emitter()
        copying.copies_constants = True
        constant_memory.refuse_if_full(_lower(copying, definition, types, declared))
    return program, [each.array for each in b.captured.values()]


def _lower(b: Emitter, definition: Definition, types: Sequence[Type], declared: signatures.Declared | None) -> Program:
    name = definition.source.function
    s = Scope(b, definition, definition.node)
    given = [fresh(b, of) for of in types]
    args = signatures.converted(b, given, declared) if declared else given
    arguments = functions.bind(s, name, definition.node, [], args, {})
    for parameter, value in arguments.items():
        s.bind(parameter, value)
    try:
        with room_to_recurse():
            statements.run_function(s)
    except RecursionError:
        raise CompileError("This is nested too deeply for simt. Split it into steps.", b.span) from None
    captured = list(b.captured.values())
    named = [*arguments.items(), *((each.name, each.parameter) for each in captured)]
    arrays = [array for pair in named for array in _named_arrays(*pair)]
    wide = any(array.type.dtype in (np.float64, np.complex128) for _, array in arrays)
    b.parameters = [
        part.register for value in (*given, *(each.parameter for each in captured)) for part in scalars(value)
    ]
    b.array_parameters = {array.buffer.register: label for label, array in arrays}
    b.widenings = [] if wide else b.widenings
    dense = [array for _, array in arrays if array.type.layout == "C" and array.type.unit == array.type.dtype.itemsize]
    units = frozenset(stride.register for array in dense for stride in array.strides[-1:])
    return replace(b.finish(name), fuses=not b.debug, unit_strides=units, typos=tuple(b.typos.items()))


def _named_arrays(name: str, value: Value) -> Iterator[tuple[str, Array]]:
    if isinstance(value, Array):
        yield name, value
    elif isinstance(value, Composite):
        for number, item in enumerate(value.items):
            yield from _named_arrays(f"{name}[{number}]", item)
