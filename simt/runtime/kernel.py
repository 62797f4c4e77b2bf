"""What a kernel offers, whatever its language, and `kernel[grid, block]`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from simt import limits
from simt.errors import ArgumentError, LaunchError
from simt.ir.geometry import Geometry, Thread
from simt.machine.events import Observer
from simt.machine.schedules import Lockstep, Schedule
from simt.reports.findings import KernelFault, Outcome
from simt.reports.language import Language
from simt.reports.rules import Rules
from simt.reports.verdict import outcome_of
from simt.runtime import hooks
from simt.runtime.arguments import Arguments
from simt.runtime.callers import at_callers_line
from simt.runtime.compiled import Compiled
from simt.runtime.configuration import geometry_of, is_plain, plain_geometry, refuse_impossible, stream_of
from simt.runtime.device import DEFAULT_STREAM, DEVICE, Stream
from simt.runtime.execution import Job
from simt.runtime.snapshots import Snapshot, copied
from simt.source import Source

_LOCKSTEP = Lockstep()


class Kernel(ABC):
    """Tracing, costs, the grader and the cross-check ask a kernel for nothing but this."""

    name: str
    language: Language
    most_threads = limits.MAX_BLOCK_THREADS
    most_dynamic_bytes: int | None = None  # If the program has set its own limit.
    approximates = False  # Whether its compiler is allowed fast, inexact arithmetic.

    @property
    @abstractmethod
    def parameters(self) -> tuple[str, ...]: ...

    @property
    @abstractmethod
    def source(self) -> Source: ...

    @abstractmethod
    def bind(self, args: Sequence[Any], geometry: Geometry) -> tuple[Compiled, Arguments]:
        """The program for these arguments, and the arguments as it takes them."""

    @abstractmethod
    def exception(self, error: tuple[type[BaseException], tuple[Any, ...]], thread: Thread) -> BaseException:
        """What the host raises after a thread has ended with this error."""

    @abstractmethod
    def fingerprint(self) -> str:
        """Changes with whatever the kernel computes, and is the same on every machine."""

    @abstractmethod
    def on_gpu(self, geometry: Geometry) -> Callable[..., None]:
        """Launches it on a real GPU, with arrays that have a `__cuda_array_interface__` there."""

    def afresh(self) -> Self:
        """The kernel as it would be compiled now, if what it was compiled from can change."""
        return self

    def __repr__(self) -> str:
        return f"<kernel {self.name}>"

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        with at_callers_line:
            raise LaunchError(
                f"Kernel launch configuration was not specified. Call it as {self.name}[blocks, threads](...)."
            )

    def __getitem__(self, configuration: Any) -> "Launch":
        if type(configuration) is tuple and len(configuration) == 2:
            grid, block = configuration
            if is_plain(grid) and is_plain(block):  # Nearly every launch.
                return self.launched(plain_geometry(grid, block))
        with at_callers_line:
            if not (isinstance(configuration, tuple) and 2 <= len(configuration) <= 4):
                raise LaunchError("A launch must specify at least the griddim and blockdim: kernel[blocks, threads].")
            return self.configure(*configuration)

    def configure(self, griddim: Any, blockdim: Any, stream: Any = 0, sharedmem: Any = 0) -> "Launch":
        with at_callers_line:
            return self.launched(geometry_of(griddim, blockdim, sharedmem), stream_of(stream))

    def launched(self, geometry: Geometry, stream: Stream = DEFAULT_STREAM) -> "Launch":
        """A kernel may add what its declaration says of a launch."""
        return Launch(self, geometry, stream)


@dataclass(unsafe_hash=True, slots=True)  # A frozen one takes three times as long to make.
class Launch:
    """`kernel[grid, block]`."""

    kernel: Kernel
    geometry: Geometry
    stream: Stream = DEFAULT_STREAM

    def __call__(self, *args: Any, **keywords: Any) -> None:
        """Runs with every check on, and raises KernelFault if one finds a fault."""
        with at_callers_line:
            if keywords:
                raise ArgumentError(f"A kernel takes its arguments by position, so {min(keywords)}= cannot be given.")
            outcome = hooks.run(self, args)
            if outcome.findings:
                raise KernelFault(self.kernel.name, outcome.findings, outcome.advice)

    def run(
        self,
        args: Sequence[Any],
        schedule: Schedule | None = None,
        observers: Sequence[Observer] = (),
        step_limit: int | None = None,
        quiet: bool = False,
        rules: Rules | None = None,
    ) -> Outcome:
        """Returns the findings instead of raising them. `quiet` drops what the kernel prints.

        Without `rules`, not even a comment lets a finding through.
        """
        kernel, geometry = self.kernel, self.geometry
        with at_callers_line:
            if not (schedule is None or isinstance(schedule, Schedule)):
                raise ArgumentError(
                    f"A schedule is simt.Lockstep(), simt.WarpByWarp() or simt.Random(seed), not {schedule!r}."
                )
            compiled, arguments = self._bound(args)
            stream: Stream | None = self.stream
            if isinstance(args, Snapshot):
                arguments.stand_in(args.stand_ins)
                stream = None
            job = Job(compiled, kernel.language, geometry, arguments, schedule or _LOCKSTEP, step_limit, quiet, rules)
            checker, outside = DEVICE.launch(job, observers, stream)
            if failure := checker.failure:
                assert failure.instruction.error
                error = kernel.exception(failure.instruction.error, geometry.thread(int(failure.threads[0])))
                error.add_note(failure.instruction.span.quote())
                raise error
            outcome = outcome_of(checker, kernel.language)
            if outside:
                outcome = Outcome(outside.findings + outcome.findings, outcome.advice + outside.advice)
            return rules.sift(kernel.name, outcome) if rules and any(outcome) else outcome

    def snapshot(self, args: Sequence[Any]) -> Snapshot:
        """Copies of the arguments, and of all other device memory that the kernel can reach."""
        with at_callers_line:
            return copied(args, self._bound(args)[1].resident)

    def _bound(self, args: Sequence[Any]) -> tuple[Compiled, Arguments]:
        refuse_impossible(self.geometry, self.kernel.most_threads)
        compiled, arguments = self.kernel.bind(args, self.geometry)
        if self.geometry.shared_bytes:
            compiled.refuse_too_much_shared(self.geometry, self.kernel.most_dynamic_bytes)
        if compiled.has_local_arrays:
            compiled.refuse_if_too_large(self.geometry)
        if compiled.uses_addresses:
            for buffer in arguments.resident:
                DEVICE.address_of(buffer)
            arguments.add_reachable(DEVICE.addressed())
        return compiled, arguments
