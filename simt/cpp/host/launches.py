"""Launches, a kernel's attributes, and occupancy."""

import re
from bisect import bisect_left
from contextlib import redirect_stdout
from enum import IntEnum
from functools import lru_cache
from math import prod

from simt import limits
from simt.cpp.errors import DeviceAssertion, DeviceTrap
from simt.cpp.host.context import Context
from simt.cpp.host.errors import Code, Failure, Misuse, Refusal
from simt.cpp.host.guard import Guard
from simt.cpp.host.memory import Memory, Pointer
from simt.cpp.host.streams import Streams
from simt.cpp.host.symbols import Symbols
from simt.cpp.kernel import CppKernel
from simt.cpp.lowering.printing import RawOutput
from simt.errors import LaunchError
from simt.ir.geometry import Geometry
from simt.reports.findings import KernelFault, Kind
from simt.runtime.configuration import geometry_of, plain_geometry, refuse_as_a_gpu
from simt.runtime.kernel import Launch

_ARCHITECTURE = 90
_REGISTERS = 32  # The most that leave occupancy to the other limits.
_ATTRIBUTE_BYTES = 72
_refuse_as_a_gpu = lru_cache(maxsize=256)(refuse_as_a_gpu)


class FunctionAttribute(IntEnum):
    MOST_DYNAMIC_BYTES = 8
    CARVEOUT = 9
    LARGE_CLUSTERS = 14


class LaunchAttribute(IntEnum):
    COOPERATIVE = 2
    CLUSTER = 4


class Launches:
    def __init__(self, context: Context, memory: Memory, streams: Streams, symbols: Symbols, guard: Guard) -> None:
        self._context, self._memory, self._streams = context, memory, streams
        self._symbols, self._guard = symbols, guard
        self._most_dynamic_bytes: dict[CppKernel, int] = {}
        self._carveouts: dict[CppKernel, int] = {}
        self._need_no_cooperation: set[CppKernel] = set()
        self.last_kernel = ""

    def _dynamic_limit(self, kernel: CppKernel) -> int:
        return self._most_dynamic_bytes.get(
            kernel, max(0, limits.MAX_DYNAMIC_SHARED_BYTES - kernel.static_shared_bytes)
        )

    def cudaLaunchKernel(
        self, stub: int, *words: int, cooperative: bool = False, cluster: tuple[int, ...] = ()
    ) -> None:
        self.last_kernel = "a function"
        (arguments, shared_bytes, handle), kernel = words[6:], self._symbols.kernel(stub)
        self.last_kernel = kernel.name
        geometry, stream = plain_geometry(words[:3], words[3:6], shared_bytes), self._streams.find(handle)
        kernel.most_dynamic_bytes = self._dynamic_limit(kernel)
        try:
            _refuse_as_a_gpu(geometry, kernel.most_threads, kernel.most_dynamic_bytes)
        except LaunchError as error:
            raise _refusal(error) from None
        geometry = _in_clusters(kernel, geometry, cluster)
        if cooperative and geometry.blocks > (most := _resident_blocks(kernel, geometry)):
            reason = f"its {geometry.blocks:,} blocks must all run at once, and only {most:,} fit"
            raise Refusal(reason, Code.CooperativeLaunchTooLarge)
        args = self._arguments(arguments, kernel)
        if not (cooperative or kernel in self._need_no_cooperation):
            if kernel.bind(args, geometry)[0].cooperative:
                raise Misuse(
                    f"{kernel.name} syncs its grid, but its launch is not cooperative",
                    "launches it in the ordinary way",
                    "Only a cooperative launch has all its blocks running at once, so a GPU stops the kernel at the "
                    "sync.",
                    "Launch it with cudaLaunchCooperativeKernel.",
                )
            self._need_no_cooperation.add(kernel)
        if not self._context.errors.device_is_lost:
            self._run(Launch(kernel, geometry, stream), args)

    launch = cudaLaunchKernel

    def cudaLaunchCooperativeKernel(self, stub: int, *words: int) -> None:
        self.cudaLaunchKernel(stub, *words, cooperative=True)

    def cudaLaunchKernelExC(self, configuration: int, stub: int, arguments: int) -> None:
        (*shapes, shared_bytes, stream), cooperative, cluster = self._configuration(configuration)
        self.cudaLaunchKernel(stub, *shapes, arguments, shared_bytes, stream, cooperative=cooperative, cluster=cluster)

    def _configuration(self, configuration: int) -> tuple[list[int], bool, tuple[int, ...]]:
        """The grid, the block, the shared bytes and the stream; whether it is cooperative; and its cluster, if any."""
        process, cooperative, cluster = self._context.process, False, tuple[int, ...]()
        *words, attributes, count = process.unpack(configuration, "6I3QI")
        for number in range(count):
            which, *values = process.unpack(attributes + number * _ATTRIBUTE_BYTES, "I4x3I")
            cooperative |= which == LaunchAttribute.COOPERATIVE and bool(values[0])
            if which == LaunchAttribute.CLUSTER and any(values):
                cluster = tuple(values)
        return words, cooperative, cluster

    def _arguments(self, pointers: int, kernel: CppKernel) -> list[bytes]:
        process, sizes = self._context.process, kernel.parameter_sizes
        if not sizes:
            return []
        if not pointers:
            raise Refusal("the array of arguments is a null pointer")
        return process.read_arguments(pointers, sizes)

    def _shared_with_host(self, launch: Launch, args: list[bytes]) -> list[tuple[Pointer, int]]:
        """The allocations that the kernel can reach and the host can see."""
        if not (visible := self._memory.host_visible):
            return []
        compiled, arguments = launch.kernel.bind(args, launch.geometry)
        reached = visible if compiled.uses_addresses else arguments.buffers
        return [(Pointer(visible[buffer], buffer, 0), buffer.size) for buffer in reached if buffer in visible]

    def _run(self, launch: Launch, args: list[bytes]) -> None:
        """What stops a kernel on a GPU leaves a sticky error, and the program goes on. Any other fault ends it."""
        context, printed = self._context, RawOutput()
        shared = self._shared_with_host(launch, args)
        try:
            with self._guard.working_on(shared), redirect_stdout(printed):
                launch(*args)
        except KernelFault as fault:
            if span := context.span():
                fault.add_note(f"\nCalled from {span}{span.calls}\n    {span.line_text.strip()}")
            if not (fatal := [finding for finding in fault.findings if finding.stops_a_gpu]):
                raise
            context.kernel_faults.append(fault)
            code = Code.MisalignedAddress if fatal[0].kind is Kind.MISALIGNED else Code.IllegalAddress
            self._fail(launch, Refusal(fatal[0].summary, code), is_reported=True)
        except (DeviceAssertion, DeviceTrap) as error:
            error.span = None  # Its note has the kernel's line.
            context.process.print("\n".join([str(error), *error.__notes__, ""]), descriptor=2)
            code, cause = (
                (Code.Assert, "an assert failed")
                if isinstance(error, DeviceAssertion)
                else (Code.LaunchFailure, "a thread trapped")
            )
            self._fail(launch, Refusal(f"{cause} in the kernel", code), is_reported=False)
        except LaunchError as error:
            error.span = context.span()
            raise
        finally:
            if text := printed.getvalue():
                context.printed.append(text)

    def _fail(self, launch: Launch, refusal: Refusal, is_reported: bool) -> None:
        failure = Failure(f"the launch of {launch.kernel.name}", refusal, self._context.span(), is_launch=True)
        self._context.errors.kernel_failed(failure, is_reported)

    def cudaFuncGetAttributes(self, result: int, stub: int) -> None:
        kernel = self._symbols.kernel(stub)
        sizes = kernel.static_shared_bytes, 0, kernel.local_bytes
        fixed = kernel.most_threads, _REGISTERS, _ARCHITECTURE, _ARCHITECTURE, 0
        self._context.put(result, "3Q7i", *sizes, *fixed, self._dynamic_limit(kernel), self._carveouts.get(kernel, -1))

    def cudaFuncSetAttribute(self, stub: int, attribute: int, value: int) -> None:
        kernel = self._symbols.kernel(stub)
        if attribute == FunctionAttribute.MOST_DYNAMIC_BYTES:
            if not 0 <= value <= (most := limits.MAX_STATIC_SHARED_BYTES - kernel.static_shared_bytes):
                raise Refusal(f"{kernel.name} can have at most {most:,} bytes of dynamic shared memory, not {value:,}")
            self._most_dynamic_bytes[kernel] = value
        elif attribute == FunctionAttribute.CARVEOUT:
            if not -1 <= value <= 100:
                raise Refusal(f"the carveout is a percentage, not {value:,}")
            self._carveouts[kernel] = value
        elif attribute == FunctionAttribute.LARGE_CLUSTERS:
            kernel.most_cluster_blocks = limits.MAX_NON_PORTABLE_CLUSTER_BLOCKS if value else limits.MAX_CLUSTER_BLOCKS

    def cudaFuncSetCacheConfig(self, stub: int) -> None:
        self._symbols.kernel(stub)

    cudaFuncSetSharedMemConfig = cudaFuncSetCacheConfig

    def _occupancy(self, kernel: CppKernel, threads: int, shared_bytes: int) -> int:
        if threads < 1:
            raise Refusal(f"a block cannot have {threads} threads")
        if threads > limits.MAX_BLOCK_THREADS or shared_bytes > self._dynamic_limit(kernel):
            return 0
        return _resident_blocks(kernel, geometry_of(1, threads, shared_bytes)) // limits.MULTIPROCESSORS

    def cudaOccupancyMaxActiveBlocksPerMultiprocessor(self, result: int, stub: int, threads: int, size: int) -> None:
        self._context.put(result, "i", self._occupancy(self._symbols.kernel(stub), threads, size))

    cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags = cudaOccupancyMaxActiveBlocksPerMultiprocessor

    def cudaOccupancyAvailableDynamicSMemPerBlock(self, result: int, stub: int, blocks: int, threads: int) -> None:
        kernel = self._symbols.kernel(stub)
        sizes = range(self._dynamic_limit(kernel) + 1)
        too_many = bisect_left(sizes, True, key=lambda size: self._occupancy(kernel, threads, size) < blocks)
        self._context.put(result, "Q", max(0, too_many - 1))

    def cudaOccupancyMaxPotentialClusterSize(self, result: int, stub: int, configuration: int) -> None:
        kernel = self._symbols.kernel(stub)
        self._context.put(result, "i", prod(kernel.cluster) if kernel.cluster else kernel.most_cluster_blocks)

    def cudaOccupancyMaxActiveClusters(self, result: int, stub: int, configuration: int) -> None:
        (words, _, cluster), kernel = self._configuration(configuration), self._symbols.kernel(stub)
        geometry = _in_clusters(kernel, geometry_of(tuple(words[:3]), tuple(words[3:6]), words[6]), cluster)
        self._context.put(result, "i", _resident_blocks(kernel, geometry) // geometry.cluster_blocks)


def _refusal(error: LaunchError, *code: Code) -> Refusal:
    return Refusal(re.sub(r"^(A|The)\b", lambda word: word[0].lower(), error.message).rstrip("."), *code)


def _in_clusters(kernel: CppKernel, geometry: Geometry, asked: tuple[int, ...]) -> Geometry:
    try:
        return kernel.in_clusters(geometry, asked)
    except LaunchError as error:
        raise _refusal(error, Code.InvalidClusterSize) from None


def _resident_blocks(kernel: CppKernel, geometry: Geometry) -> int:
    return geometry.resident_blocks(kernel.static_shared_bytes + geometry.shared_bytes)
