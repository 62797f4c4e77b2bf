"""What `simt.cpp(...)` returns: a file's kernels and device variables, by the names that it gives them."""

import os
import re
import shlex
import warnings
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simt.cpp import nvcc, toolchain
from simt.cpp.arguments import VariableArray
from simt.cpp.kernel import CppKernel
from simt.cpp.llvm.debug import file_of, qualified_name
from simt.cpp.module import Module
from simt.cpp.symbols import DeviceVariable, Function
from simt.errors import ArgumentError, CompileError, SimtError
from simt.ir.program import Space

if TYPE_CHECKING:
    from simt.cpp.card import GpuModule

_WANTED = "__simt_wanted"


class KernelsFile:
    """`file.name` is a kernel or a variable. `file["name<float, 32>"]` also reaches namespaces and templates.

    A string is the text itself unless it is the name of a file. `name` is what reports call such a text.
    `options` are nvcc's.
    """

    def __init__(
        self, text_or_path: str | os.PathLike[str], options: Sequence[str] | str = (), name: str = "kernels.cu"
    ) -> None:
        self._nvcc_options = tuple(shlex.split(options) if isinstance(options, str) else options)
        command = nvcc.parse(self._nvcc_options)
        if command.inputs:
            raise ArgumentError(f"An option starts with -, and {str(command.inputs[0])!r} does not.")
        for warning in command.warnings:
            warnings.warn(warning, stacklevel=3)
        self._approximates = bool(command.warnings)
        self._options = (*command.options, *command.device_options)
        if isinstance(text_or_path, str) and re.search(r"[\n;{]|^\s*$", text_or_path):
            self._name, self._text = name, text_or_path.removeprefix("\ufeff").encode()
            self._folder, ir = Path.cwd(), self._compile("")
        elif isinstance(text_or_path, str | os.PathLike):
            ir, path = toolchain.device_ir(text_or_path, self._options), Path(text_or_path)
            self._name, self._folder = str(path), path.absolute().parent
            self._text = path.read_bytes().removeprefix("\ufeff".encode())
        else:
            raise TypeError(f"simt.cpp takes CUDA C++ text or a file's path, not {type(text_or_path).__name__}.")
        self._module = Module([ir], {self._name: self._text.decode(errors="replace")} if name == self._name else {})
        self._module.file = self
        self._instances: dict[str, CppKernel] = {}
        self._gpu_modules: dict[str, GpuModule] = {}
        self._symbols: dict[str, list[Function | DeviceVariable]] = {}
        linker = self._module.linker
        for symbol in (
            linker.defined(linker.units[0], each) for each in (*linker.units[0].kernels(), *linker.units[0].variables)
        ):
            if isinstance(symbol, Function) or (symbol and _is_the_users(symbol)):
                self._symbols.setdefault(qualified_name(symbol.debug), []).append(symbol)

    def _source(self, ending: str) -> Path:
        name = "".join(f"\\{byte:03o}" for byte in os.fsencode(self._name))
        text = self._text.decode(errors="surrogateescape")
        # In an empty first line's place, it moves no line: clang warns of `if (...);` only then.
        start = f'#line 2 "{name}"' if text.startswith("\n") else f'#line 1 "{name}"\n'
        return toolchain.save_text(f"{start}{text}\n\n{ending}")

    def _compile(self, ending: str) -> str:
        folder = () if not ending else ("-iquote", str(self._folder))
        return toolchain.device_ir(self._source(ending), (*folder, *self._options))

    def __getitem__(self, name: str) -> Any:
        """A variable comes as a device array."""
        found = self._symbols.get(name, [])
        if len(found) == 1 and isinstance(found[0], DeviceVariable):
            return VariableArray(found[0])
        if len(found) == 1:
            return self._module.kernel(found[0].symbol)
        if found:
            raise CompileError(
                f'{name} is overloaded. Choose one by its type, as in module["(void (*)(float *)){name}"].'
            )
        if name not in self._instances:
            self._instances[name] = self._instantiate(name)
        return self._instances[name]

    def _instantiate(self, name: str) -> CppKernel:
        """Compiles the file again, with a line that takes the kernel's address."""
        linker = self._module.linker
        ending = f'#line 1 "module[...]"\nstatic __device__ auto *{_WANTED} __attribute__((used)) = {name};'
        unit = linker.add_twin(self._compile(ending))
        holder = linker.defined(unit, next(each for each in unit.variables if _WANTED in each))
        assert isinstance(holder, DeviceVariable)
        target = holder.initial[1].get(0, (None,))[0]
        if not isinstance(target, Function):
            raise CompileError(f"{name} is no __global__ function.")
        return self._module.kernel(target.symbol, linker.units.index(unit))

    def _kernels(self) -> dict[str, CppKernel]:
        """Those that a plain name chooses."""
        single = {name: found[0] for name, found in self._symbols.items() if len(found) == 1 and name.isidentifier()}
        return {name: self[name] for name, symbol in single.items() if isinstance(symbol, Function)}

    def _on_gpu(self, kernel: CppKernel) -> "GpuModule":
        """The file as nvcc compiles it, with a line that asks for the kernel if it is a template's."""
        from simt.cpp.card import GpuModule

        ending = next((f"auto *{_WANTED} = {name};" for name, each in self._instances.items() if each is kernel), "")
        if ending not in self._gpu_modules:
            self._gpu_modules[ending] = GpuModule(self._source(ending), (f"-I{self._folder}", *self._nvcc_options))
        return self._gpu_modules[ending]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or "_symbols" not in vars(self):
            raise AttributeError(name)
        if name in self._symbols:
            return self[name]
        if re.search(rb"template\b[^;{]*\b%b\s*\(" % re.escape(name.encode()), self._text):
            raise _NoSuchName(f'{name} is a template. Give its arguments, as in module["{name}<float>"].')
        close = get_close_matches(name, self._symbols) or list(self._symbols)
        has = f"It has {', '.join(close)}." if close else "It has none."
        raise _NoSuchName(f"{self._name} has no kernel or device variable {name}. {has}")

    def __setattr__(self, name: str, value: Any) -> None:
        """`file.weights = array` is cudaMemcpyToSymbol."""
        if name.startswith("_") and name not in vars(self).get("_symbols", ()):
            super().__setattr__(name, value)
        elif isinstance(variable := getattr(self, name), VariableArray):
            variable.copy_to_device(value)
        else:
            raise _NoSuchName(f"{name} is a kernel, and only a device variable can be set.")

    def __dir__(self) -> list[str]:
        return [name for name in self._symbols if name.isidentifier()]

    def __repr__(self) -> str:
        return f"<CUDA C++ {self._name}: {', '.join(self._symbols) or 'no kernels but templates'}>"


class _NoSuchName(SimtError, AttributeError):
    pass


def _is_the_users(variable: DeviceVariable) -> bool:
    is_global = variable.debug.link("scope").kind in ("DICompileUnit", "DINamespace")
    is_global &= not toolchain.is_library(file_of(variable.debug).path)
    return is_global and variable.space is not Space.SHARED and variable.definition.address_space != 0
