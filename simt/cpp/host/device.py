"""The calls that choose, describe and configure the one device."""

from simt.cpp import heap
from simt.cpp.host.context import Context, needs_no_device
from simt.cpp.host.errors import Code, Refusal
from simt.cpp.host.symbols import Symbols
from simt.limits import MEMORY_BYTES

_VERSION = 13000
_MAP_HOST, _DEVICE_FLAGS = 8, 0xFF
_FOUR_BYTE_BANKS = 1
_HEAP = 2
# An H100's: the stack, printf's buffer, malloc's heap, pending launches, the L2's fetch size and its persisting part.
_LIMITS = {0: 1024, 1: 8650752, _HEAP: heap.DEFAULT_BYTES, 4: 2048, 5: 64, 6: 0}


def require_device(number: int) -> None:
    if number:
        raise Refusal(f"there is no device {number}, since simt leaves out several GPUs", Code.InvalidDevice)


class Device:
    def __init__(self, context: Context, symbols: Symbols) -> None:
        self._context, self._put, self._symbols = context, context.put, symbols
        self._flags, self._cache_config, self._limits = 0, 0, dict(_LIMITS)

    @needs_no_device
    def cudaGetDeviceCount(self, result: int) -> None:
        self._put(result, "i", 1)

    @needs_no_device
    def cudaGetDevice(self, result: int, wanted: int = 0) -> None:
        self._put(result, "i", 0)

    cudaChooseDevice = cudaGetDevice

    @needs_no_device
    def cudaSetDevice(self, number: int) -> None:
        require_device(number)

    @needs_no_device
    def cudaGetDeviceProperties(self, memory_result: int, number: int) -> None:
        """The layer fills in the rest, from the headers' table of attributes."""
        require_device(number)
        self._put(memory_result, "Q", MEMORY_BYTES)

    @needs_no_device
    def cudaDeviceGetAttribute(self, result: int, value: int, number: int) -> None:
        require_device(number)
        if value < 0:
            raise Refusal("that is not a device attribute")
        self._put(result, "i", value)

    @needs_no_device
    def cudaRuntimeGetVersion(self, result: int) -> None:
        self._put(result, "i", _VERSION)

    cudaDriverGetVersion = cudaRuntimeGetVersion

    def cudaDeviceSynchronize(self) -> None:
        self._context.synchronize()

    cudaThreadSynchronize = cudaDeviceSynchronize

    def cudaSetDeviceFlags(self, flags: int) -> None:
        if flags > _DEVICE_FLAGS:
            raise Refusal(f"the device cannot have the flags {flags}")
        self._flags = flags

    def cudaGetDeviceFlags(self, result: int) -> None:
        self._put(result, "I", self._flags | _MAP_HOST)

    def _limit(self, which: int) -> int:
        if which not in self._limits:
            raise Refusal("the device has no such limit", Code.UnsupportedLimit)
        return self._limits[which]

    def cudaDeviceGetLimit(self, result: int, which: int) -> None:
        self._put(result, "Q", self._limit(which))

    def cudaDeviceSetLimit(self, which: int, value: int) -> None:
        self._limit(which)
        if which == _HEAP:
            self._symbols.limit_heap(value)
        self._limits[which] = value

    def cudaDeviceSetCacheConfig(self, config: int) -> None:
        self._cache_config = config

    def cudaDeviceGetCacheConfig(self, result: int) -> None:
        self._put(result, "i", self._cache_config)

    def cudaDeviceGetSharedMemConfig(self, result: int) -> None:
        self._put(result, "i", _FOUR_BYTE_BANKS)

    def cudaDeviceCanAccessPeer(self, result: int, number: int, peer: int) -> None:
        require_device(number or peer)
        self._put(result, "i", 0)

    def cudaDeviceEnablePeerAccess(self, peer: int) -> None:
        require_device(peer)
        raise Refusal("a device is not its own peer", Code.PeerAccessUnsupported)

    def cudaDeviceDisablePeerAccess(self, peer: int) -> None:
        require_device(peer)
        raise Refusal("a device is not its own peer", Code.PeerAccessNotEnabled)

    def cudaDeviceGetP2PAttribute(self) -> None:
        raise Refusal("it needs two devices, and simt leaves out several GPUs", Code.InvalidDevice)

    def cudaProfilerStart(self) -> None:
        """These tune a GPU's speed or its profiler, and change no result."""

    cudaProfilerStop = cudaDeviceSetSharedMemConfig = cudaCtxResetPersistingL2Cache = cudaProfilerStart
    cudaStreamSetAttribute = cudaMemPoolSetAttribute = cudaMemPoolTrimTo = cudaProfilerStart
