"""CUDA C++: the toolchain, the headers, LLVM IR to ours, and the runtime API.

The package is also a function: `simt.cpp(text_or_path, options=())` compiles kernels to launch from Python.
"""

import os
import sys
from collections.abc import Sequence
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from simt.cpp.kernels_file import KernelsFile


class _Callable(ModuleType):
    def __call__(self, text_or_path: "str | os.PathLike[str]", options: Sequence[str] | str = ()) -> "KernelsFile":
        from simt.cpp.kernels_file import KernelsFile

        return KernelsFile(text_or_path, options)


sys.modules[__name__].__class__ = _Callable
