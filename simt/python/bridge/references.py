"""What a function takes from outside itself: globals, closure cells, and attributes of modules."""

import dis
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _names(function: FunctionType, *operations: str) -> list[str]:
    return sorted({step.argval for step in _instructions(function.__code__) if step.opname in operations})


def used_globals(function: FunctionType) -> dict[str, Any]:
    """Built-ins are left out."""
    return {
        name: function.__globals__[name] for name in _names(function, "LOAD_GLOBAL") if name in function.__globals__
    }


def closure_values(function: FunctionType) -> dict[str, Any]:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return {name: cell.cell_contents for name, cell in cells}


def used_attributes(function: FunctionType, module: ModuleType) -> dict[str, Any]:
    """Whatever the function could take from the module, judged by the names that follow a dot in it."""
    return {name: vars(module)[name] for name in _names(function, "LOAD_ATTR", "LOAD_METHOD") if name in vars(module)}
