"""From a kernel and the types of its arguments to a program."""

from collections.abc import Iterator, Sequence

import numpy as np

from simt import limits
from simt.errors import CompileError
from simt.frontend import calls, statements
from simt.frontend.builder import Builder
from simt.frontend.freezing import freeze
from simt.frontend.intrinsics import builtins, memory, methods, threads  # noqa: F401 (they fill the table)
from simt.frontend.joins import coerce, fresh
from simt.frontend.parsing import Definition, span_of
from simt.frontend.scope import NotYetTyped, Scope
from simt.frontend.values import Array, Composite, Type, Value, scalars
from simt.ir.instructions import Exit
from simt.ir.optimise import numbered
from simt.ir.program import Program, Space


def compile_kernel(
    definition: Definition, types: Sequence[Type], declared: Sequence[Type] | None = None, debug: bool = False
) -> Program:
    """If there is a signature, numbers are converted from their own `types` to the `declared` ones."""
    span = span_of(definition.node, definition.source)
    b, name = Builder(span, debug), definition.source.function
    s = Scope(b, definition, definition.node)
    given = [fresh(b, of) for of in types]
    args = [
        value if isinstance(value, Array) else coerce(b, value, of, "An argument")
        for value, of in zip(given, declared or types, strict=True)
    ]
    defaults = [freeze(b, default, "A default argument") for default in definition.function.__defaults__ or ()]
    arguments = calls.bind(s, name, definition.node, defaults, args, {})
    for parameter, value in arguments.items():
        s.bind(parameter, value)
    try:
        statements.run_function(s)
    except NotYetTyped:
        pass  # A call that always raises; nothing after it runs.
    except RecursionError:
        raise CompileError("This is nested too deeply for simt. Split it into steps.", b.span) from None
    for block in b.blocks:
        block.end = block.end or Exit(span)
    arrays = dict(array for parameter, value in arguments.items() for array in _named_arrays(parameter, value))
    wide = any(array.type.dtype in (np.float64, np.complex128) for array in arrays.values())
    return Program(
        name=name,
        span=span,
        blocks=numbered(b.blocks),
        types=b.types,
        constants=b.constants,
        specials=b.specials,
        parameters=[part.register for value in given for part in scalars(value)],
        array_parameters={array.buffer.register: label for label, array in arrays.items()},
        allocations=_checked_allocations(b),
        widenings=[]
        if wide
        else list({(each.source, each.line): each for each in reversed(b.widenings)}.values())[::-1],
    )


def _named_arrays(name: str, value: Value) -> Iterator[tuple[str, Array]]:
    if isinstance(value, Array):
        yield name, value
    elif isinstance(value, Composite):
        for number, item in enumerate(value.items):
            yield from _named_arrays(f"{name}[{number}]", item)


def _checked_allocations(b: Builder) -> list:
    used = {arg for block in b.blocks for instruction in block for arg in instruction.args}
    allocations = [each for each in b.allocations.values() if each.register in used]
    for space, limit in ((Space.SHARED, limits.MAX_STATIC_SHARED_BYTES), (Space.LOCAL, limits.MAX_LOCAL_BYTES)):
        total = 0
        for allocation in allocations:
            allocation.name = allocation.name or f"the {allocation.space} array of line {allocation.span.line}"
            total += (allocation.size or 0) if allocation.space is space else 0
            if total > limit:
                message = f"This brings the kernel's {space} memory to {total:,} bytes; a GPU allows {limit:,}."
                raise CompileError(message, allocation.span)
    return allocations
