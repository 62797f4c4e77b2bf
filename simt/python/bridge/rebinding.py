"""Turns a simt kernel into a numba.cuda kernel, and back.

The code is never rewritten. The function is copied, and in the copy's globals and closure every name that meant
something of one `cuda` means the same thing of the other.
"""

from copy import copy
from functools import reduce
from operator import is_
from types import CellType, FunctionType, ModuleType
from typing import Any
from weakref import WeakKeyDictionary

from simt.python.bridge.driver import numba_cuda
from simt.python.bridge.references import closure_values, used_attributes, used_globals
from simt.python.frontend.symbols import KERNEL_NAMES, Symbol
from simt.python.frontend.type_names import in_numba
from simt.python.serving.importer import stand_in
from simt.runtime.kernel import Kernel
from simt.runtime.snapshots import tuple_like

simt_cuda = stand_in("numba.cuda")


class Rebinder:
    """Copies a kernel and its device functions. As it stands it makes simt kernels that have not been compiled yet."""

    def __init__(self) -> None:
        self.copies: dict[Any, Any] = {}

    def counterpart(self, value: Any) -> Any:
        """What a part of `cuda` is on the other side. Anything else is returned as it is."""
        return value

    def is_kernel(self, value: Any) -> bool:
        return isinstance(value, Kernel) and hasattr(value, "py_func")

    def jit(self, kernel: Any, function: FunctionType) -> Any:
        twin = _jit_like(simt_cuda, kernel, function, list(kernel.given_signatures))
        twin.definition = copy(kernel.definition)  # It has the text as it was, should the file have been edited.
        twin.definition.function = function
        return twin

    def kernel(self, kernel: Any) -> Any:
        if kernel not in self.copies:
            self.copies[kernel] = kernel  # A function that calls itself is pointed at its twin once that exists.
            function = self.function(kernel.py_func)
            twin = self.copies[kernel] = self.jit(kernel, function)
            function.__globals__.update({name: twin for name, used in used_globals(function).items() if used is kernel})
            for cell in function.__closure__ or ():
                if cell.cell_contents is kernel:
                    cell.cell_contents = twin
        return self.copies[kernel]

    def function(self, function: FunctionType) -> FunctionType:
        names = {name: self.value(value, function) for name, value in used_globals(function).items()}
        cells = tuple(CellType(self.value(value, function)) for value in closure_values(function).values())
        twin = FunctionType(function.__code__, function.__globals__ | names, None, function.__defaults__, cells)
        twin.__qualname__, twin.__kwdefaults__ = function.__qualname__, function.__kwdefaults__
        return twin

    def value(self, value: Any, user: FunctionType, inside: tuple[ModuleType, ...] = ()) -> Any:
        if (counterpart := self.counterpart(value)) is not value:
            return counterpart
        if self.is_kernel(value):
            return self.kernel(value)
        if isinstance(value, tuple):
            items = [self.value(item, user, inside) for item in value]
            return value if all(map(is_, items, value)) else tuple_like(value, items)
        if isinstance(value, ModuleType) and value not in inside:
            return self.module(value, user, (*inside, value))
        return value

    def module(self, module: ModuleType, user: FunctionType, inside: tuple[ModuleType, ...]) -> ModuleType:
        """The module itself, unless the function reaches something through it that has to change."""
        used = used_attributes(user, module)
        rebound = {name: self.value(value, user, inside) for name, value in used.items()}
        if all(rebound[name] is value for name, value in used.items()):
            return module
        twin = ModuleType(module.__name__)
        vars(twin).update(vars(module) | rebound)
        return twin


class ToNumba(Rebinder):
    def __init__(self, cuda: Any) -> None:
        super().__init__()
        self.cuda = cuda

    def counterpart(self, value: Any) -> Any:
        if isinstance(value, Symbol):
            return self.lookup(value.name.split(".")[1:])
        if isinstance(value, ModuleType) and _is_under(value.__name__, "simt.cuda"):
            return self.lookup(value.__name__.split(".")[2:])
        if self.is_kernel(value) and _is_under(value.py_func.__module__, "simt.cuda.random"):
            return self.lookup(["random", value.py_func.__name__])
        return in_numba(value)

    def lookup(self, path: list[str]) -> Any:
        return reduce(getattr, path, self.cuda)

    def jit(self, kernel: Any, function: FunctionType) -> Any:
        listed = [self.value(signature, function) for signature in kernel.given_signatures]
        return _jit_like(self.cuda, kernel, function, listed)


class HostToNumba(ToNumba):
    """Host code, unlike a kernel, may call the plain functions beside it."""

    def value(self, value: Any, user: FunctionType, inside: tuple[ModuleType, ...] = ()) -> Any:
        if isinstance(value, FunctionType) and value.__globals__ is user.__globals__:
            return lambda *args, **keywords: self.function(value)(*args, **keywords)
        return super().value(value, user, inside)


class FromNumba(Rebinder):
    def __init__(self, cuda: Any) -> None:
        super().__init__()
        self.dispatcher_type = cuda.dispatcher.CUDADispatcher
        self.symbols = {id(vars(cuda)[name]): getattr(simt_cuda, name) for name in KERNEL_NAMES if name in vars(cuda)}
        self.symbols[id(cuda)] = simt_cuda
        random, simt_random = cuda.random, simt_cuda.random
        self.symbols[id(random)] = simt_random
        for name in vars(random).keys() & vars(simt_random).keys():
            if name.startswith("xoroshiro128p"):
                self.symbols[id(vars(random)[name])] = vars(simt_random)[name]

    def counterpart(self, value: Any) -> Any:
        return self.symbols.get(id(value), value)

    def is_kernel(self, value: Any) -> bool:
        return isinstance(value, self.dispatcher_type)

    def jit(self, kernel: Any, function: FunctionType) -> Any:
        options = {name: kernel.targetoptions[name] for name in ("device", "debug", "opt", "fastmath")}
        declared = [] if kernel._can_compile else list(kernel.overloads)
        return simt_cuda.jit(declared or None, **options)(function)


def _is_under(name: str | None, package: str) -> bool:
    return f"{name}.".startswith(f"{package}.")


def _jit_like(cuda: Any, kernel: Any, function: FunctionType, signatures: list[Any]) -> Any:
    # numba's cache on disk is keyed by file and line, so it would hand this copy's code to the original.
    options = kernel.options | {"device": kernel.device, "cache": False}
    return cuda.jit(signatures or None, **options)(function)


_bridged: WeakKeyDictionary[Kernel, Any] = WeakKeyDictionary()


def to_numba(kernel: Kernel) -> Any:
    """The numba.cuda kernel with the same Python code. It is made once, so it is compiled once for each signature."""
    if kernel not in _bridged:
        with numba_cuda() as cuda:
            _bridged[kernel] = ToNumba(cuda).kernel(kernel)
    return _bridged[kernel]


def from_numba(dispatcher: Any) -> Kernel:
    """The simt kernel with the same Python code as a numba.cuda kernel."""
    with numba_cuda() as cuda:
        return FromNumba(cuda).kernel(dispatcher)
