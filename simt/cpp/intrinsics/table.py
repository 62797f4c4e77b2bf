"""The bodiless functions that our headers and clang call, each with what it becomes in the IR."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import numpy as np

from simt.cpp.lowering.call import Call
from simt.ir.arithmetic.dtypes import FLOAT16, FLOATS, INTEGERS
from simt.ir.opcodes import Operation

Intrinsic = Callable[[Call], Any]
F = TypeVar("F", bound=Callable[..., Any])

TABLE: dict[str, Intrinsic] = {}
# The endings by which the headers' names give a type: i32, u64, f16.
TYPES: dict[str, np.dtype] = {f"{each.kind}{8 * each.itemsize}": each for each in (*INTEGERS, FLOAT16, *FLOATS)}


def intrinsic(name: str, *settings: Any) -> Callable[[F], F]:
    """The function is called with the settings, and then the call."""

    def register(function: F) -> F:
        TABLE[name] = partial(function, *settings)
        return function

    return register


def typed(name: str, *settings: Any) -> Callable[[F], F]:
    """The same for a name with each type's ending. The function gets the type after the settings."""

    def register(function: F) -> F:
        for ending, dtype in TYPES.items():
            intrinsic(f"{name}_{ending}", *settings, dtype)(function)
        return function

    return register


def compute(operation: Operation, call: Call) -> Any:
    return call.b.compute(operation, *(call.number(place, dtype) for place, dtype in enumerate(operation.params)))


def pure(name: str, operation: Operation) -> None:
    intrinsic(name, operation)(compute)
