"""A `__global__` function, as the runtime launches it."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from math import prod
from typing import TYPE_CHECKING, Any

from simt import limits
from simt.cpp.arguments import Binder, VariableArray
from simt.cpp.language import CPP
from simt.cpp.lowering.kernels import Offsets, Parameter, lower, parameters_of
from simt.cpp.nvcc import UNFUSED
from simt.cpp.symbols import DeviceVariable, Function
from simt.errors import ArgumentError, GpuError, LaunchError
from simt.ir.geometry import Geometry, Thread
from simt.ir.printer import listing
from simt.ir.program import Space
from simt.runtime.arguments import Arguments, integer
from simt.runtime.callers import at_callers_line
from simt.runtime.compiled import Compiled
from simt.runtime.device import DEFAULT_STREAM, Stream
from simt.runtime.kernel import Kernel, Launch
from simt.source import Source

if TYPE_CHECKING:
    from simt.cpp.module import Module


class CppKernel(Kernel):
    language = CPP

    def __init__(self, module: "Module", function: Function) -> None:
        self.module, self.function, self.name = module, function, function.name
        self.approximates = bool(module.file and module.file._approximates)
        bounds = function.unit.attribute(function.signature, "nvvm.maxntid").split(",")
        if all(each.isdecimal() for each in bounds):
            self.most_threads = min(prod(map(int, bounds)), limits.MAX_BLOCK_THREADS)
        self.cluster = function.unit.annotation(function.symbol)  # What __cluster_dims__ gives.
        self.most_cluster_blocks = limits.MAX_CLUSTER_BLOCKS
        self._lowered: dict[Offsets, tuple[Compiled, list[DeviceVariable]]] = {}

    @cached_property
    def signature(self) -> list[Parameter]:
        return parameters_of(self.function, self.module.spans)

    @property
    def parameters(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.signature)

    @cached_property
    def parameter_sizes(self) -> tuple[int, ...]:
        return tuple(each.type.size for each in self.signature)

    @property
    def source(self) -> Source:
        return self.module.spans.of_function(self.function).source

    @cached_property
    def static_shared_bytes(self) -> int:
        return self.lowered()[0].static_bytes[Space.SHARED]

    @property
    def local_bytes(self) -> int:
        return self.lowered()[0].static_bytes[Space.LOCAL]

    def in_clusters(self, geometry: Geometry, asked: tuple[int, ...] = ()) -> Geometry:
        """With the clusters that the launch asks for, or else those that the kernel is declared with."""
        declared = self.cluster and (*self.cluster, 1, 1)[:3]
        if declared == () and not asked:
            raise LaunchError(
                f"{self.name} is declared with __cluster_dims__(), so its launch must give a cluster size."
            )
        if declared and asked and declared != asked:
            raise LaunchError(f"The launch asks for clusters of {asked}, but {self.name} is declared with {declared}.")
        x, y, z = asked or declared or (1, 1, 1)
        if not 1 <= x * y * z <= self.most_cluster_blocks:
            raise LaunchError(f"A cluster has {x * y * z:,} blocks; a GPU needs from 1 to {self.most_cluster_blocks}.")
        if any(blocks % size for blocks, size in zip(geometry.grid, (x, y, z), strict=True)):
            raise LaunchError(f"A grid of {geometry.grid} is no whole number of clusters of {(x, y, z)}.")
        return geometry if geometry.cluster == (x, y, z) else replace(geometry, cluster=(x, y, z))

    def launched(self, geometry: Geometry, stream: Stream = DEFAULT_STREAM) -> Launch:
        with at_callers_line:
            return Launch(self, geometry if self.cluster is None else self.in_clusters(geometry), stream)

    def lowered(self, offsets: Offsets = Offsets.NONE) -> tuple[Compiled, list[DeviceVariable]]:
        """The program, and the variables whose buffers it takes after its own arguments."""
        if offsets not in self._lowered:
            program, variables = lower(self.function, self.module.spans, offsets)
            fuses = not self.function.unit.attribute(self.function.signature, UNFUSED)
            typos = tuple(self.module.spans.typos_in(program, self.module.typos))
            self._lowered[offsets] = Compiled(replace(program, fuses=fuses, typos=typos)), variables
        return self._lowered[offsets]

    def paired(self, args: Sequence[Any]) -> list[tuple[Parameter, Any]]:
        if len(args) != len(self.signature):
            count, names = len(self.signature), ", ".join(self.parameters)
            raise ArgumentError(f"{self.name}({names}) takes {count} argument{'s' * (count != 1)}, not {len(args)}.")
        return list(zip(self.signature, args, strict=True))

    def bind(self, args: Sequence[Any], geometry: Geometry) -> tuple[Compiled, Arguments]:
        binder = Binder()
        for parameter, value in self.paired(args):
            binder.add(parameter, value)
        offsets, arguments = binder.finish()
        compiled, variables = self.lowered(offsets)
        for variable in variables:
            arguments.scalars.append(integer(arguments.add_device_array(VariableArray(variable))))
        return compiled, arguments

    def exception(self, error: tuple[type[BaseException], tuple[Any, ...]], thread: Thread) -> BaseException:
        kind, (message,) = error
        return kind(f"In kernel {self.name}, {thread}: {message}")

    def fingerprint(self) -> str:
        compiled, variables = self.lowered()
        digest = hashlib.sha256(listing(compiled.program).encode())
        for variable in variables:
            digest.update(variable.initial[0].tobytes())
        return digest.hexdigest()

    def on_gpu(self, geometry: Geometry) -> Callable[..., None]:
        if self.module.file is None:
            raise GpuError(f"{self.name} is part of a whole program. Compile that with nvcc to run it on a GPU.")
        from simt.cpp import card

        return card.launcher(self, self.module.file._on_gpu(self), geometry)
