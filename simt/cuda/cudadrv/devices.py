"""The one simulated device and its context. Queries are answered with an H100's figures (compute capability 9.0)."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

from simt import limits
from simt.errors import ArgumentError
from simt.python.host import streams

Function = TypeVar("Function", bound=Callable[..., Any])


class MemoryInfo(NamedTuple):
    free: int
    total: int


class Device:
    """The capitals are the driver's CU_DEVICE_ATTRIBUTE_ names."""

    id = 0
    name = "simt simulator"
    uuid = "GPU-00000000-0000-0000-0000-000000000000"
    compute_capability = COMPUTE_CAPABILITY = (9, 0)
    supports_float16 = True
    supports_bfloat16 = supports_fp8 = False  # An H100 has both, but code that asks must not be led to use them here.

    COMPUTE_CAPABILITY_MAJOR, COMPUTE_CAPABILITY_MINOR = compute_capability
    WARP_SIZE = limits.WARP_SIZE
    MULTIPROCESSOR_COUNT = limits.MULTIPROCESSORS
    MAX_THREADS_PER_BLOCK = limits.MAX_BLOCK_THREADS
    MAX_THREADS_PER_MULTIPROCESSOR = MAX_THREADS_PER_MULTI_PROCESSOR = limits.THREADS_PER_MULTIPROCESSOR
    MAX_BLOCKS_PER_MULTIPROCESSOR = limits.BLOCKS_PER_MULTIPROCESSOR
    MAX_BLOCK_DIM_X, MAX_BLOCK_DIM_Y, MAX_BLOCK_DIM_Z = limits.MAX_BLOCK
    MAX_GRID_DIM_X, MAX_GRID_DIM_Y, MAX_GRID_DIM_Z = limits.MAX_GRID
    MAX_SHARED_MEMORY_PER_BLOCK = limits.MAX_DYNAMIC_SHARED_BYTES
    MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = limits.MAX_STATIC_SHARED_BYTES
    MAX_SHARED_MEMORY_PER_MULTIPROCESSOR = limits.SHARED_BYTES_PER_MULTIPROCESSOR
    MAX_REGISTERS_PER_BLOCK = MAX_REGISTERS_PER_MULTIPROCESSOR = 64 << 10
    TOTAL_CONSTANT_MEMORY = 64 << 10
    L2_CACHE_SIZE = 50 << 20
    GLOBAL_MEMORY_BUS_WIDTH = 5120
    CLOCK_RATE, MEMORY_CLOCK_RATE = 1_980_000, 2_619_000  # kHz
    SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO = 2
    CAN_MAP_HOST_MEMORY = UNIFIED_ADDRESSING = MANAGED_MEMORY = CONCURRENT_MANAGED_ACCESS = 1
    COOPERATIVE_LAUNCH = CONCURRENT_KERNELS = 1
    KERNEL_EXEC_TIMEOUT = INTEGRATED = TCC_DRIVER = COMPUTE_MODE = 0
    PCI_DOMAIN_ID = PCI_BUS_ID = PCI_DEVICE_ID = 0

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


class Context:
    device = gpus.current
    synchronize = staticmethod(streams.synchronize)
    create_stream = staticmethod(streams.stream)
    create_event = staticmethod(streams.event)
    get_default_stream = staticmethod(streams.default_stream)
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
