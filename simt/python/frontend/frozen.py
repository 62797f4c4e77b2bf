"""The globals, closure values and attributes of modules that a kernel has read, as they were then."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np


class Frozen:
    """simt compiles a kernel again for each layout of its arguments, where numba has one signature for them all."""

    def __init__(self) -> None:
        self._values: dict[tuple[object, str], Any] = {}
        self._copies: dict[int, tuple[np.ndarray, np.ndarray]] = {}  # The original is kept so that its id stays taken.

    def value(self, owner: object, name: str, read: Callable[[], Any]) -> Any:
        if not isinstance(owner, FunctionType | ModuleType):
            return read()
        if (owner, name) not in self._values:
            self._values[owner, name] = self._unchanging(read())
        return self._values[owner, name]

    def _unchanging(self, value: Any) -> Any:
        if type(value) is tuple:
            return tuple(map(self._unchanging, value))
        if type(value) is not np.ndarray:
            return value
        if id(value) not in self._copies:
            self._copies[id(value)] = value, value.copy(order="K")
        return self._copies[id(value)][1]

    def take_all(self, function: FunctionType) -> None:
        """Whatever the function names that is defined by now."""
        code, found = function.__code__, {}
        names = set(_names(code))
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):
                found[name] = cell.cell_contents
        for name, value in (
            {name: function.__globals__[name] for name in names & function.__globals__.keys()} | found
        ).items():
            if name != function.__name__:  # It is about to be bound anew.
                self._values[function, name] = self._unchanging(value)
            for key in names & vars(value).keys() if isinstance(value, ModuleType) else ():
                self._values[value, key] = self._unchanging(vars(value)[key])

    def adopt(self, other: "Frozen") -> None:
        self._values = other._values | self._values


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield from _names(each)
