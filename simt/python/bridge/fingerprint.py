"""A kernel as plain data. It changes with the code, options, device functions and constants, but not with layout."""

import ast
import inspect
from enum import Enum
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from simt.python.bridge.references import closure_values, used_attributes, used_globals
from simt.runtime.digests import array_digest
from simt.runtime.kernel import Kernel

# Parts of the syntax tree that do not change what a kernel computes, or that only some Pythons have.
_IGNORED = {"annotation", "returns", "decorator_list", "type_comment", "type_params", "kind", "ctx"}


def describe(value: Any, user: FunctionType | None = None, inside: tuple[Any, ...] = ()) -> Any:
    """Plain data that stands for a value which `user` reads."""
    if any(value is outer for outer in inside):
        return "again"
    if isinstance(value, Kernel) and hasattr(value, "py_func"):
        kernel: Any = value
        function = kernel.py_func
        names = used_globals(function) | closure_values(function) | {"defaults": function.__defaults__}
        frozen = {name: describe(each, function, (*inside, value)) for name, each in names.items()}
        options = {name: bool(kernel.options.get(name)) for name in ("fastmath", "debug")}
        return syntax(_definition(value)), frozen, options, [str(each) for each in kernel.given_signatures]
    if isinstance(value, ModuleType):
        if user is None or value.__name__.partition(".")[0] in ("numpy", "numba", "math", "cmath", "operator"):
            return value.__name__
        if value.__name__.startswith("simt.cuda"):
            return value.__name__
        return {name: describe(each, user, (*inside, value)) for name, each in used_attributes(user, value).items()}
    if isinstance(value, tuple):
        return [describe(each, user, inside) for each in value]
    if isinstance(value, np.ndarray | np.generic):
        return array_digest(np.asarray(value))
    if isinstance(value, type) and issubclass(value, Enum):
        return {member.name: member.value for member in value}
    return value.__name__ if inspect.isroutine(value) or isinstance(value, type | np.ufunc) else repr(value)


def _definition(kernel: Any) -> ast.AST:
    """As it was written: a recording must outlast changes to simt's own front end."""
    if isinstance(kernel.definition.node, ast.Lambda):  # Its lines may be part of a longer statement.
        return kernel.definition.node
    source = "\n".join(kernel.definition.source.lines)
    # An indented definition parses as the body of an `if`, whatever its strings and comments look like.
    tree = ast.parse(f"if True:\n{source}" if source[0].isspace() else source)
    return next(node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))


def syntax(node: Any) -> Any:
    if isinstance(node, list):
        return [syntax(each) for each in node if not _is_docstring(each)]
    if not isinstance(node, ast.AST):
        return node
    return type(node).__name__, [syntax(value) for name, value in ast.iter_fields(node) if name not in _IGNORED]


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
