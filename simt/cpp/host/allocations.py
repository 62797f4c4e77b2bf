"""The calls that allocate, free and describe memory."""

from simt.cpp.host.context import Context
from simt.cpp.host.device import require_device
from simt.cpp.host.errors import Code, Refusal
from simt.cpp.host.guard import Guard
from simt.cpp.host.memory import Memory, Origin, Pointer
from simt.cpp.host.streams import Streams
from simt.limits import MEMORY_BYTES

_PITCH = 512
_DEFAULT_POOL = 0x100
_ATTACH_FLAGS = (1, 2)
_MOST_PINNING_FLAGS = 7
_NO_DEVICE = -2
_MANAGED = (Origin.MANAGED, Origin.MANAGED_VARIABLE)
_PINNED = (Origin.PINNED, Origin.REGISTERED)


class Allocations:
    def __init__(self, context: Context, memory: Memory, streams: Streams, guard: Guard) -> None:
        self._context, self._memory, self._streams, self._guard = context, memory, streams, guard

    def _allocate(self, result: int, origin: Origin, size: int, flags: int = 0) -> None:
        self._context.put(result, "Q", 0)  # What a failure leaves.
        self._context.put(result, "Q", self._memory.allocate(origin, size, flags))

    def _find(self, address: int, origins: tuple[Origin, ...], code: Code = Code.InvalidValue) -> Pointer:
        pointer = self._memory.find(address)
        if pointer and pointer.buffer.freed:
            raise Refusal("the memory was freed already", code)
        if not pointer or pointer.allocation.origin not in origins:
            found = pointer.allocation.origin if pointer else "ordinary host memory"
            raise Refusal(f"the pointer is to {found}, and this call takes {' or '.join(origins)}", code)
        return pointer

    def _start_of(self, address: int, origins: tuple[Origin, ...], code: Code = Code.InvalidValue) -> Pointer:
        pointer = self._find(address, origins, code)
        if pointer.offset:
            raise Refusal(f"the pointer is {pointer.offset:,} bytes past the start of its allocation")
        return pointer

    def _free_when_idle(self, pointer: Pointer) -> None:
        self._context.synchronize()
        self._guard.open(pointer.allocation)
        self._memory.free(pointer.buffer)

    def cudaMalloc(self, result: int, size: int) -> None:
        self._allocate(result, Origin.DEVICE, size)

    def cudaMallocAsync(self, result: int, size: int, stream: int) -> None:
        self._streams.find(stream)
        self._allocate(result, Origin.DEVICE, size)

    cudaMallocFromPoolAsync = cudaMallocAsync

    def cudaMallocPitch(self, result: int, pitch_result: int, width: int, height: int) -> None:
        pitch = -(-width // _PITCH) * _PITCH
        self._allocate(result, Origin.DEVICE, pitch * height)
        self._context.put(pitch_result, "Q", pitch)

    def cudaMalloc3D(self, result: int, width: int, height: int, depth: int) -> None:
        self.cudaMallocPitch(result, result + 8, width, height * depth)
        self._context.put(result + 16, "2Q", width, height)

    def cudaMallocManaged(self, result: int, size: int, flags: int) -> None:
        if flags not in _ATTACH_FLAGS:
            raise Refusal("the flags must be cudaMemAttachGlobal or cudaMemAttachHost")
        self._allocate(result, Origin.MANAGED, size)

    def cudaHostAlloc(self, result: int, size: int, flags: int = 0) -> None:
        if flags > _MOST_PINNING_FLAGS:
            raise Refusal(f"pinned memory cannot have the flags {flags}")
        self._allocate(result, Origin.PINNED, size, flags)

    cudaMallocHost = cudaHostAlloc

    def cudaFree(self, address: int) -> None:
        if address:
            self._free_when_idle(self._start_of(address, (Origin.DEVICE, Origin.MANAGED)))

    def cudaFreeHost(self, address: int) -> None:
        if address:
            self._free_when_idle(self._start_of(address, (Origin.PINNED,)))

    def cudaFreeAsync(self, address: int, stream: int) -> None:
        if address:
            self._memory.free(self._start_of(address, (Origin.DEVICE,)).buffer, self._streams.find(stream))

    def cudaHostRegister(self, address: int, size: int, flags: int) -> None:
        if not (address and size):
            raise Refusal("the pointer is null, or the size is 0")
        for other in self._memory.live.values():
            if other.address < address + size and address < other.address + other.size:
                code = Code.HostMemoryAlreadyRegistered if other.origin is Origin.REGISTERED else Code.InvalidValue
                raise Refusal(f"the range holds {other.origin} already", code)
        self._memory.mirror(Origin.REGISTERED, address, size, flags)

    def cudaHostUnregister(self, address: int) -> None:
        self._free_when_idle(self._start_of(address, (Origin.REGISTERED,), Code.HostMemoryNotRegistered))

    def cudaHostGetDevicePointer(self, result: int, address: int) -> None:
        self._find(address, _PINNED)
        self._context.put(result, "Q", address)

    def cudaHostGetFlags(self, result: int, address: int) -> None:
        self._context.put(result, "I", self._find(address, _PINNED).allocation.flags)

    def cudaPointerGetAttributes(self, result: int, address: int) -> None:
        pointer = self._memory.find(address)
        if not pointer or pointer.buffer.freed:
            self._context.put(result, "2i2Q", 0, _NO_DEVICE, 0, address)
        else:
            origin = pointer.allocation.origin
            kind = 1 if origin in _PINNED else 3 if origin in _MANAGED else 2
            self._context.put(result, "2i2Q", kind, 0, address, address * pointer.allocation.is_host_visible)

    def cudaMemGetInfo(self, free: int, total: int) -> None:
        for result, size in ((free, MEMORY_BYTES - self._memory.used), (total, MEMORY_BYTES)):
            if result:
                self._context.put(result, "Q", size)

    # Hints move nothing here, since the host and the device share the bytes.

    def cudaMemAdvise(self, address: int, size: int) -> None:
        pointer = self._find(address, _MANAGED)
        if pointer.offset + size > pointer.allocation.size:
            raise Refusal(f"{size:,} bytes run past the end of the allocation, which has {pointer.allocation.size:,}")

    def cudaMemPrefetchAsync(self, address: int, size: int, device: int, stream: int) -> None:
        self._streams.find(stream)
        require_device(device)
        self.cudaMemAdvise(address, size)

    def cudaStreamAttachMemAsync(self, stream: int, address: int, size: int) -> None:
        self.cudaMemPrefetchAsync(address, size, 0, stream)

    def cudaDeviceGetDefaultMemPool(self, result: int, device: int) -> None:
        require_device(device)
        self._context.put(result, "Q", _DEFAULT_POOL)

    cudaDeviceGetMemPool = cudaDeviceGetDefaultMemPool
