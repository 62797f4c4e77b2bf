"""A program's device code: its kernels and variables, by their mangled names."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from simt.cpp import toolchain, typos
from simt.cpp.kernel import CppKernel
from simt.cpp.lowering.spans import Spans
from simt.cpp.symbols import DeviceVariable, Function, Linker, plain_name
from simt.errors import CompileError

if TYPE_CHECKING:
    from simt.cpp.kernels_file import KernelsFile


class Module:
    """There is a text of LLVM IR for each translation unit. `sources` has the files that are not on the disk."""

    def __init__(self, ir_texts: Sequence[str], sources: Mapping[str, str] | None = None) -> None:
        self.linker = Linker(ir_texts)
        self.spans = Spans(sources or {}, toolchain.is_library)
        self.typos = list(dict.fromkeys(each for text in ir_texts for each in typos.noted_in(text)))
        self.file: KernelsFile | None = None  # If the module is one file's that was compiled from Python.
        self._kernels: dict[Function, CppKernel] = {}

    def kernel(self, name: str, unit: int | None = None) -> CppKernel:
        """`unit` is the number of the text, which tells static kernels of one name apart."""
        function = self.linker.named(name, unit)
        if not (isinstance(function, Function) and function.signature.is_kernel):
            raise CompileError(f"{plain_name(name)} is no __global__ function.")
        if function not in self._kernels:
            self._kernels[function] = CppKernel(self, function)
        return self._kernels[function]

    def variable(self, name: str, unit: int | None = None) -> DeviceVariable:
        variable = self.linker.named(name, unit)
        if not isinstance(variable, DeviceVariable):
            raise CompileError(f"{plain_name(name)} is no variable.")
        return variable
