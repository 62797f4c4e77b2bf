"""The one simulated device and its context. Queries are answered with an H100's figures (compute capability 9.0)."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

from simt import limits
from simt.errors import ArgumentError
from simt.python.host import streams
from simt.python.host.errors import CUDA_ERROR_INVALID_VALUE, CudaAPIError
from simt.python.host.left_out import FailsByName, missing_from
from simt.runtime.callers import at_callers_line

__getattr__ = missing_from("numba.cuda.cudadrv.devices")
Function = TypeVar("Function", bound=Callable[..., Any])


class MemoryInfo(NamedTuple):
    free: int
    total: int


@cache
def attributes() -> dict[str, str]:
    rows = Path(__file__).with_name("attributes.txt").read_text().splitlines()
    return {name: value for _, name, value in (row.split() for row in rows if row[0] != "#")}


class Device(FailsByName):
    """It has each of the driver's CU_DEVICE_ATTRIBUTE_ names, less that prefix."""

    id = 0
    name = "simt simulator"
    uuid = "GPU-00000000-0000-0000-0000-000000000000"
    compute_capability = COMPUTE_CAPABILITY = (9, 0)
    MAX_THREADS_PER_MULTI_PROCESSOR = limits.THREADS_PER_MULTIPROCESSOR  # As numba's own numba.cuda spells it.
    supports_float16 = True
    supports_bfloat16 = supports_fp8 = False  # An H100 has both, but code that asks must not be led to use them here.

    def __getattr__(self, name: str) -> Any:
        if (value := attributes().get(name)) is None:
            return super().__getattr__(name)
        if value == "invalid":
            with at_callers_line:
                raise CudaAPIError(CUDA_ERROR_INVALID_VALUE, f"The driver of CUDA 13.0 has no attribute {name}.")
        return int(value)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *(name for name, value in attributes().items() if value != "invalid")]

    @property
    def _device(self) -> Self:
        """numba-cuda's list holds wrappers, and programs reach through them."""
        return self

    def get_device_identity(self) -> dict[str, int]:
        return {name: getattr(self, name.upper()) for name in ("pci_domain_id", "pci_bus_id", "pci_device_id")}

    def __repr__(self) -> str:
        return f"<CUDA device {self.id} '{self.name}'>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        """The only device stays selected."""

    def get_primary_context(self) -> "Context":
        return _context

    def reset(self) -> None:
        """No work outlasts its context. Python frees simulated memory, so there is nothing to release."""
        streams.synchronize()


class DeviceList(list[Device]):
    @property
    def current(self) -> Device:
        return self[0]

    @property
    def lst(self) -> list[Device]:
        return list(self)


gpus = DeviceList([Device()])


def defer_cleanup() -> AbstractContextManager[None]:
    """Freeing memory never stalls the simulator, so there is nothing to defer."""
    return nullcontext()


class Context(FailsByName):
    device = gpus.current
    synchronize = staticmethod(streams.synchronize)
    create_stream = staticmethod(streams.stream)
    create_event = staticmethod(streams.event)
    get_default_stream = staticmethod(streams.default_stream)
    get_legacy_default_stream = staticmethod(streams.legacy_default_stream)
    get_per_thread_default_stream = staticmethod(streams.per_thread_default_stream)
    create_external_stream = staticmethod(streams.external_stream)
    defer_cleanup = staticmethod(defer_cleanup)
    reset = staticmethod(device.reset)
    deallocations: ClassVar[list[object]] = []  # Programs clear it to free memory at once. Nothing ever waits here.

    def get_memory_info(self) -> MemoryInfo:
        """Allocations are not counted: all memory is reported as free."""
        return MemoryInfo(limits.MEMORY_BYTES, limits.MEMORY_BYTES)


_context = Context()


def get_context(devnum: int | None = None) -> Context:
    if devnum not in (None, 0):
        raise ArgumentError(f"There is no device {devnum}: simt simulates one GPU, device 0.")
    return _context


def select_device(device_id: int) -> Device:
    return get_context(device_id).device


def get_current_device() -> Device:
    return gpus.current


def list_devices() -> DeviceList:
    return gpus


def require_context(fn: Function) -> Function:
    return fn


reset = gpus.current.reset


def is_available() -> bool:
    return True


def is_supported_version() -> bool:
    return True


def is_float16_supported() -> bool:
    return Device.supports_float16


def is_bfloat16_supported() -> bool:
    return Device.supports_bfloat16


def is_fp8_supported() -> bool:
    return Device.supports_fp8


def cuda_error() -> None:
    """The error met while starting the driver, of which there is none."""


def detect() -> bool:
    device = gpus.current
    print(f"Found 1 CUDA devices\nid {device.id}    {device.name}    [SUPPORTED]")
    print("    Compute Capability: {}.{}".format(*device.compute_capability))
    return True


def profiling() -> AbstractContextManager[None]:
    """There is no profiler to switch on: simt.costs counts what a launch does."""
    return nullcontext()


def profile_start() -> None:
    """See `profiling`."""


def profile_stop() -> None:
    """See `profiling`."""
