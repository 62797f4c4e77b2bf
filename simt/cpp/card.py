"""Compiles CUDA C++ with nvcc, and launches its kernels on a real GPU.

It works in the CUDA context that is current, which is the one that the arguments were allocated in.
"""

import ctypes
import io
import re
import shutil
import subprocess
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from simt.cpp import cache
from simt.cpp.arguments import field_values
from simt.cpp.llvm import types
from simt.cpp.lowering.kernels import Parameter
from simt.errors import ArgumentError, GpuError, NoGpuError
from simt.ir.geometry import Geometry

if TYPE_CHECKING:
    from simt.cpp.kernel import CppKernel

_PRIVATE_NAMESPACE = re.compile(r"\d+(?=_INTERNAL_|_GLOBAL__N_)")


def run_nvcc(source: Path, options: Sequence[str], architecture: str, output: Path) -> None:
    nvcc = shutil.which("nvcc")
    if nvcc is None:
        raise NoGpuError(
            "Running CUDA C++ on a GPU needs nvcc on the PATH. Install the CUDA toolkit from "
            "https://developer.nvidia.com/cuda-downloads until this command works:\n  nvcc --version"
        )
    # clang lets kernels call any constexpr function, so nvcc is asked to as well.
    command = [nvcc, "-x", "cu", "--expt-relaxed-constexpr", *options, f"-arch={architecture}"]
    done = subprocess.run([*command, source, "-o", output], capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise GpuError(f"nvcc refused {source.name}:\n{(done.stdout + done.stderr).rstrip()}")


def compile_cubin(source: Path, options: Sequence[str], architecture: str) -> bytes:
    with cache.workshop() as scratch:
        run_nvcc(source, ["-cubin", *options], architecture, output := scratch / "kernels.cubin")
        return output.read_bytes()


def _portable(name: str) -> str:
    """A mangled name without the marks of privacy, such as `static`, which clang and nvcc spell differently."""
    while private := _PRIVATE_NAMESPACE.search(name):
        name = name[: private.start()] + name[private.end() + int(private[0]) :]
    return re.sub(r"^\d+", "", re.sub(r"^_Z|[LNE]", "", name))


@lru_cache  # Reading the symbols takes milliseconds, which would count in the time of every launch.
def symbol_in(cubin: bytes, name: str) -> str | None:
    """nvcc's name for what clang calls `name`."""
    table = ELFFile(io.BytesIO(cubin)).get_section_by_name(".symtab")
    assert isinstance(table, SymbolTableSection)
    names = {symbol.name for symbol in table.iter_symbols()}
    alike = [name] if name in names else [each for each in names if _portable(each) == _portable(name)]
    return alike[0] if len(alike) == 1 else None


def _driver() -> Any:
    from cuda.bindings import driver

    return driver


def _ask(function: str, *args: Any) -> list[Any]:
    status, *results = getattr(_driver(), function)(*args)
    if status:
        raise GpuError(f"The GPU's driver answered {function} with {status.name}.")
    return results


class GpuModule:
    """One file's kernels and variables. `options` are nvcc's."""

    def __init__(self, source: Path, options: Sequence[str] = ()) -> None:
        self._source = source
        self._cubin = compile_cubin(source, options, "native")

    @cached_property
    def _loaded(self) -> Any:
        return _ask("cuModuleLoadData", self._cubin)[0]

    def write(self, variable: str, contents: bytes) -> None:
        """nvcc drops a private variable that no kernel uses."""
        if symbol := symbol_in(self._cubin, variable):
            address, _ = _ask("cuModuleGetGlobal", self._loaded, symbol.encode())
            _ask("cuMemcpyHtoD", address, contents, len(contents))

    def launch(self, kernel: str, geometry: Geometry, parameters: Sequence[bytes], cooperative: bool = False) -> None:
        symbol = symbol_in(self._cubin, kernel)
        if symbol is None:
            raise GpuError(f"nvcc made no kernel {kernel} of {self._source.name}.")
        (function,) = _ask("cuModuleGetFunction", self._loaded, symbol.encode())
        most_bytes = _driver().CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
        _ask("cuFuncSetAttribute", function, most_bytes, geometry.shared_bytes)
        values = [ctypes.create_string_buffer(each) for each in parameters]
        addresses = (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values))
        launch = (function, *geometry.grid, *geometry.block, geometry.shared_bytes, 0, ctypes.addressof(addresses))
        if cooperative:
            _ask("cuLaunchCooperativeKernel", *launch)
        else:
            _ask("cuLaunchKernel", *launch, 0)


def parameter_bytes(parameter: Parameter, value: Any) -> bytes:
    packed = bytearray(parameter.type.size)
    for field, leaf in zip(parameter.fields, field_values(parameter, value), strict=True):
        if hasattr(leaf, "__cuda_array_interface__"):
            leaf = np.uint64(leaf.__cuda_array_interface__["data"][0])
        elif not isinstance(leaf, np.generic):
            raise ArgumentError(f"The argument {field.name} must be an array in the GPU's memory.")
        packed[field.offset : field.offset + leaf.nbytes] = leaf.tobytes()
    return bytes(packed)


def launcher(kernel: "CppKernel", module: GpuModule, geometry: Geometry) -> Callable[..., None]:
    """The kernel's variables get the values that they have in the simulator, unless they hold its pointers."""
    compiled, variables = kernel.lowered()
    for variable in variables:
        leaves = (leaf for _, leaf in types.leaves(types.unwrapped(variable.type)[0]))
        if not variable.is_fixed and not any(isinstance(leaf, types.PointerTo) for leaf in leaves):
            module.write(variable.symbol, variable.buffer.bytes[: variable.size].tobytes())

    def launch(*args: Any) -> None:
        parameters = [parameter_bytes(*pair) for pair in kernel.paired(args)]
        module.launch(kernel.function.symbol, geometry, parameters, compiled.cooperative)

    return launch
