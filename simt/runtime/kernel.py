"""`cuda.jit`, the kernels that it makes, and their launches."""

import functools
import linecache
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import FunctionType
from typing import Any

from simt import limits
from simt.checks.findings import KernelFault
from simt.errors import ArgumentError, CompileError, LaunchError, SimtError
from simt.frontend import signatures
from simt.frontend.compile import compile_kernel
from simt.frontend.parsing import Definition
from simt.frontend.values import NONE, Type, describe, same_type
from simt.machine.events import Observer
from simt.machine.geometry import Geometry
from simt.machine.schedules import Lockstep, Schedule
from simt.runtime import hooks
from simt.runtime.arguments import Arguments
from simt.runtime.configuration import geometry_of, refuse_impossible
from simt.runtime.launch import Compiled, Outcome, execute
from simt.source import Source, Span

# Those that tune the code for a GPU are accepted, and passed on when the kernel runs on one.
_OPTIONS = {
    *("debug", "launch_bounds", "link", "extensions", "inline", "forceinline", "opt", "lineinfo", "cache", "lto"),
    *("fastmath", "max_registers", "shared_memory_carveout", "boundscheck"),
}
_LEFT_OUT = ("link", "extensions", "boundscheck")
_PACKAGE = str(Path(__file__).parents[1])
_LOCKSTEP = Lockstep()


def jit(func_or_sig: Any = None, device: bool = False, **options: Any) -> Any:
    """Makes a kernel, or with `device=True` a function for kernels to call. It may be given signatures."""
    if unknown := options.keys() - _OPTIONS:
        raise ArgumentError(f"cuda.jit has no option {min(unknown)}.", _callers_line())
    if used := [name for name in _LEFT_OUT if options.get(name)]:
        raise CompileError(f"simt does not support cuda.jit's {used[0]} option.", _callers_line())
    if isinstance(func_or_sig, Kernel | FunctionType) or hasattr(func_or_sig, "py_func"):
        return Kernel(getattr(func_or_sig, "py_func", func_or_sig), (), device, options)
    listed = func_or_sig if isinstance(func_or_sig, list) else [] if func_or_sig is None else [func_or_sig]
    return lambda function: Kernel(function, listed, device, options)


class Kernel:
    """It is compiled for each set of argument types when first launched with them, or at once for a signature."""

    def __init__(self, function: FunctionType, listed: Sequence[Any], device: bool, options: dict[str, Any]) -> None:
        if not isinstance(function, FunctionType):
            raise ArgumentError(f"cuda.jit decorates a function, not {type(function).__name__}.", _callers_line())
        functools.update_wrapper(self, function)
        self.py_func, self.signatures, self.device, self.options = function, tuple(listed), device, options
        self.definition = Definition(function)
        self._compiled: dict[tuple[Type, ...], Compiled] = {}
        with _at_callers_line:
            self.declared = [signatures.parse(signature) for signature in listed]
            for declared in [] if device else self.declared:
                if declared.result is not None and not same_type(declared.result, NONE):
                    raise ArgumentError("CUDA kernel must have void return type.")
                self.compiled(declared.parameters)

    def __repr__(self) -> str:
        return f"<kernel {self.py_func.__name__}>"

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        name = self.py_func.__name__
        if self.device:
            raise LaunchError(f"{name} is a device function, so only a kernel can call it.", _callers_line())
        message = f"Kernel launch configuration was not specified. Call it as {name}[blocks, threads](...)."
        raise LaunchError(message, _callers_line())

    def __getitem__(self, configuration: Any) -> "Launch":
        with _at_callers_line:
            if not (isinstance(configuration, tuple) and 2 <= len(configuration) <= 4):
                raise LaunchError("A launch must specify at least the griddim and blockdim: kernel[blocks, threads].")
            return self.configure(*configuration)

    def configure(self, griddim: Any, blockdim: Any, stream: Any = 0, sharedmem: Any = 0) -> "Launch":
        """Launches finish before they return, so the stream makes no difference."""
        return Launch(self, geometry_of(griddim, blockdim, sharedmem))

    def forall(self, ntasks: int, tpb: int = 0, stream: Any = 0, sharedmem: int = 0) -> Callable[..., None]:
        """A launch with at least one thread for each task."""
        if ntasks < 0:
            raise LaunchError(f"Can't create ForAll with negative task count: {ntasks}", _callers_line())
        threads = tpb or self.most_threads
        return self[-(-ntasks // threads), threads, stream, sharedmem] if ntasks else lambda *args: None

    @property
    def most_threads(self) -> int:
        bounds = self.options.get("launch_bounds")
        return min(limits.MAX_BLOCK_THREADS, (bounds[0] if isinstance(bounds, tuple) else bounds) or sys.maxsize)

    def compiled(self, types: tuple[Type, ...]) -> Compiled:
        if types not in self._compiled:
            self._refuse_wrong_count(len(types))
            declared = signatures.choose(self.declared, types)
            if declared is signatures.NO_MATCH:
                given, wanted = ", ".join(map(_spelled, types)), " or ".join(map(str, self.signatures))
                raise ArgumentError(f"No matching definition for argument type(s) {given}. The kernel takes {wanted}.")
            debug = bool(self.options.get("debug"))
            self._compiled[types] = Compiled(
                compile_kernel(self.definition, types, declared and declared.parameters, debug)
            )
        return self._compiled[types]

    @functools.cached_property
    def parameters(self) -> tuple[str, ...]:
        return self.py_func.__code__.co_varnames[: self.py_func.__code__.co_argcount]

    def _refuse_wrong_count(self, count: int) -> None:
        wanted = len(self.parameters)
        if count != wanted and not (count > wanted and self.definition.node.args.vararg):
            takes = f"{wanted} argument{'s' * (wanted != 1)} ({', '.join(self.parameters)})"
            raise ArgumentError(f"{self.py_func.__name__} takes {takes}, but the launch gives {count}.")


def _spelled(of: Type) -> str:
    layout = {"C": "C-contiguous", "F": "Fortran-contiguous", "A": "strided"}.get(getattr(of, "layout", ""))
    return f"{describe(of)} ({layout})" if layout else describe(of)


@dataclass(frozen=True)
class Launch:
    """`kernel[grid, block]`."""

    kernel: Kernel
    geometry: Geometry

    def __call__(self, *args: Any) -> None:
        """Runs with every check on, and raises KernelFault if one finds a fault."""
        __tracebackhide__ = True
        outcome = hooks.run(self, args)
        if outcome.findings:
            raise KernelFault(self.kernel.py_func.__name__, outcome.findings, outcome.advice)

    def run(
        self,
        args: Sequence[Any],
        schedule: Schedule | None = None,
        observers: Sequence[Observer] = (),
        step_limit: int | None = None,
        quiet: bool = False,
    ) -> Outcome:
        """Returns the findings instead of raising them. `quiet` drops what the kernel prints."""
        __tracebackhide__ = True
        kernel = self.kernel
        with _at_callers_line:
            if kernel.device:
                kernel()
            refuse_impossible(self.geometry, kernel.most_threads)
            arguments = Arguments(args, kernel.parameters)
            compiled = kernel.compiled(arguments.types)
            return execute(compiled, self.geometry, arguments, schedule or _LOCKSTEP, observers, step_limit, quiet)


class _AtCallersLine:
    """Gives an error the user's line if it has none, and drops simt's own frames from its traceback."""

    def __enter__(self) -> None: ...

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        __tracebackhide__ = True
        if isinstance(error, SimtError):
            error.span = error.span or _callers_line()
            raise error.with_traceback(None) from None


_at_callers_line = _AtCallersLine()


def _callers_line() -> Span | None:
    frame: Any = sys._getframe()
    while frame and frame.f_code.co_filename.startswith(_PACKAGE):
        frame = frame.f_back
    text = linecache.getline(frame.f_code.co_filename, frame.f_lineno).rstrip() if frame else ""
    if not text:
        return None
    source = Source(frame.f_code.co_filename, frame.f_code.co_name, frame.f_lineno, (text,))
    return Span(source, frame.f_lineno, len(text) - len(text.lstrip()), len(text))
