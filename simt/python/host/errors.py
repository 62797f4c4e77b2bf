"""The exceptions that programs for numba.cuda catch."""

import sys
from functools import cache
from typing import Any

from simt.errors import CompileError, SimtError

CUDA_ERROR_INVALID_VALUE, CUDA_ERROR_INVALID_HANDLE, CUDA_ERROR_NOT_READY = 1, 400, 600


class CudaSupportError(ImportError):
    """There is no GPU. Never raised here."""


class CudaDriverError(SimtError):
    pass


class CudaAPIError(CudaDriverError):
    def __init__(self, code: int, msg: str) -> None:
        super().__init__(msg)
        self.code = code
        self.msg = msg


class _AsNumbaRaises:
    """Makes a CompileError that passes through it numba's TypingError too, if the program has loaded numba."""

    def __enter__(self) -> None: ...

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if type(error) is CompileError and (numba_errors := sys.modules.get("numba.core.errors")):
            error.__class__ = _compile_error_and(numba_errors.TypingError)


as_numba_raises = _AsNumbaRaises()


@cache
def _compile_error_and(theirs: type) -> type:
    def reduce(error: CompileError) -> tuple[Any, ...]:
        return CompileError, (error.message, error.span)

    return type("CompileError", (CompileError, theirs), {"__reduce__": reduce, "__module__": CompileError.__module__})
