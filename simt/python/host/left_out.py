"""The parts of numba.cuda that simt does not have. They can be imported; using one fails with its name."""

from collections.abc import Callable
from typing import Any, NoReturn

from simt.errors import UnsupportedError
from simt.runtime.callers import at_callers_line

_NAMES_BY_REASON = {
    "simt interprets kernels and makes no PTX": (
        *("compile", "compile_all", "compile_ptx", "compile_for_current_device", "compile_ptx_for_current_device"),
        "nvvm",
    ),
    "simt runs only kernels written in Python, and links no CUDA C or binary code": (
        *("declare_device", "LinkableCode", "CUSource", "PTXSource", "Cubin", "Fatbin", "Archive", "Object", "LTOIR"),
    ),
    "simulated memory belongs to one process": ("open_ipc_array", "IpcHandle", "GetIpcHandleMixin"),
    "simt allocates all memory itself": (
        *("set_memory_manager", "BaseCUDAMemoryManager", "HostOnlyCUDAMemoryManager"),
        *("MemoryPointer", "MappedMemory", "PinnedMemory"),
    ),
    "the only 16-bit float in simt is float16": ("bfloat16", "bf16", "fp8"),
}


class LeftOut:
    def __init__(self, name: str, reason: str) -> None:
        self.__name__ = name
        self.reason = reason

    def __repr__(self) -> str:
        return self.__name__

    def __getattr__(self, attribute: str) -> "LeftOut":
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        return LeftOut(f"{self}.{attribute}", self.reason)

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        with at_callers_line:
            raise UnsupportedError(f"{self} is left out: {self.reason}.")

    __mro_entries__ = __call__  # Subclassing one is using it.


class MissingNameError(UnsupportedError, AttributeError):
    """`hasattr` takes it for a no."""


def missing_from(owner: str) -> Callable[[str], Any]:
    """The `__getattr__` of a module that stands in for another."""

    def refuse(name: str) -> NoReturn:
        message = f"{owner}, as simt serves it, has no attribute {name!r}"
        if name.startswith("_"):
            raise AttributeError(message)
        with at_callers_line:
            raise MissingNameError(f"{message}: it is left out, or misspelt.")

    return refuse


class FailsByName:
    def __getattr__(self, name: str) -> Any:
        return missing_from(type(self).__name__)(name)


LEFT_OUT = {name: LeftOut(f"cuda.{name}", reason) for reason, names in _NAMES_BY_REASON.items() for name in names}
