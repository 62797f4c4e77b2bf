"""The program's kernels and device variables, by the addresses that its host code has for them."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from simt.cpp.build import Unit
from simt.cpp.host.context import Context
from simt.cpp.host.errors import Code, Refusal
from simt.cpp.host.memory import Memory, Origin
from simt.cpp.kernel import CppKernel
from simt.cpp.module import Module
from simt.machine.memory import Buffer
from simt.runtime.device import DEVICE

_UNIT_NAME_BYTES = 32
_RELOCATED = re.compile(r"__(intern|static)__[0-9a-f]+$")  # What -rdc adds to a static name on the host.


class Symbol(NamedTuple):
    name: str
    unit: int


class Symbols:
    def __init__(self, context: Context, memory: Memory, units: Sequence[Unit]) -> None:
        self._context, self._memory = context, memory
        self._units = [unit for unit in units if unit.ir]
        self._module = Module([unit.ir for unit in self._units])
        self._kernels: dict[int, Symbol] = {}
        self._variables: dict[int, Symbol] = {}
        self._unplaced: list[int] = []

    @cached_property
    def _managed(self) -> set[Symbol]:
        """Our header annotates them, and nothing else."""
        return {
            Symbol(name, number)
            for number, unit in enumerate(self._units)
            for annotations in re.findall(r"\n@llvm\.global\.annotations = .*", unit.ir)
            for name in re.findall(r"addrspace\(1\) @([\w$.]+)", annotations)
        }

    def _symbol(self, unit: int, name: int, length: int) -> Symbol:
        label, text = self._context.process.read(unit, _UNIT_NAME_BYTES), self._context.process.read(name, length)
        number = [each.name for each in self._units].index(label.decode())
        return Symbol(_RELOCATED.sub("", text.decode()), number)

    def register_kernel(self, unit: int, stub: int, name: int, length: int) -> None:
        if stub not in self._kernels:  # Each file registers early, and again when clang meant it to.
            self._kernels[stub] = self._symbol(unit, name, length)

    def register_variable(self, unit: int, shadow: int, name: int, length: int) -> None:
        if shadow not in self._variables:
            self._variables[shadow] = symbol = self._symbol(unit, name, length)
            if symbol in self._managed:
                self._unplaced.append(shadow)

    def registered(self) -> None:
        """The host may read a managed variable before it makes any call."""
        variables = {shadow: self._module.variable(*self._variables[shadow]) for shadow in self._unplaced}
        for shadow, variable in variables.items():
            variable.bind(self._memory.mirror(Origin.MANAGED_VARIABLE, shadow, variable.size))
        for shadow, variable in variables.items():
            self._context.process.write_rows(shadow, 0, variable.buffer.bytes[None])
        self._unplaced = []

    def reset(self) -> None:
        """Every variable starts again from its initialiser."""
        self._module = Module([unit.ir for unit in self._units])
        self._unplaced = [shadow for shadow, symbol in self._variables.items() if symbol in self._managed]
        self.registered()

    def limit_heap(self, size: int) -> None:
        linker = self._module.linker
        if "heap" in vars(linker):
            raise Refusal("the heap's size cannot change once a kernel that calls malloc has been launched")
        linker.heap_bytes = size

    def kernel(self, stub: int) -> CppKernel:
        if stub not in self._kernels:
            code = Code.InvalidResourceHandle if stub else Code.InvalidDeviceFunction
            raise Refusal("the function is not a __global__ one", code)
        return self._module.kernel(*self._kernels[stub])

    def variable(self, shadow: int) -> Buffer:
        if shadow not in self._variables:
            reason = "the symbol must be a __device__ or __constant__ variable itself, not its address or its name"
            raise Refusal(reason, Code.InvalidSymbol)
        return self._module.variable(*self._variables[shadow]).buffer

    def cudaGetSymbolAddress(self, result: int, shadow: int) -> None:
        self._context.put(result, "Q", DEVICE.address_of(self.variable(shadow)))

    def cudaGetSymbolSize(self, result: int, shadow: int) -> None:
        self._context.put(result, "Q", self.variable(shadow).size)
