"""`cuda.jit`, the kernels that it makes, and their launches."""

import functools
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import FunctionType
from typing import Any, NoReturn

from simt import limits
from simt.checks.findings import KernelFault
from simt.errors import ArgumentError, CompileError, LaunchError, UnsupportedError
from simt.frontend import signatures
from simt.frontend.compile import compile_kernel
from simt.frontend.parsing import Definition
from simt.frontend.values import NONE, Type, describe, same_type
from simt.machine.events import Observer
from simt.machine.geometry import Geometry
from simt.machine.schedules import Lockstep, Schedule
from simt.runtime import hooks
from simt.runtime.arguments import Arguments, type_of
from simt.runtime.callers import at_callers_line
from simt.runtime.configuration import geometry_of, refuse_impossible
from simt.runtime.launch import Outcome, execute
from simt.runtime.overloads import Overload

# Those that tune the code for a GPU are accepted, and passed on when the kernel runs on one.
_OPTIONS = {
    "debug", "launch_bounds", "link", "extensions", "inline", "forceinline", "opt", "lineinfo", "cache", "lto",
    "fastmath", "max_registers", "shared_memory_carveout", "boundscheck",
}  # fmt: skip
_LEFT_OUT_OPTIONS = ("link", "extensions", "boundscheck")
_LEFT_OUT_METHODS = (
    "inspect_asm", "inspect_llvm", "inspect_lto_ptx", "inspect_sass", "inspect_sass_cfg", "inspect_types",
    "get_regs_per_thread", "get_local_mem_per_thread", "get_const_mem_size",
)  # fmt: skip
_LAST_DEFAULT_STREAM = 2  # CUDA's handles for the default, legacy and per-thread streams are 0, 1 and 2.
_LOCKSTEP = Lockstep()


def jit(func_or_sig: Any = None, device: bool = False, **options: Any) -> Any:
    """Makes a kernel, or with `device=True` a function for kernels to call. It may be given signatures."""
    with at_callers_line:
        if unknown := options.keys() - _OPTIONS:
            raise ArgumentError(f"cuda.jit has no option {min(unknown)}.")
        if used := [name for name in _LEFT_OUT_OPTIONS if options.get(name)]:
            raise CompileError(f"simt does not support cuda.jit's {used[0]} option.")
        if isinstance(func_or_sig, FunctionType) or hasattr(func_or_sig, "py_func"):
            return Kernel(func_or_sig, (), device, options)
    listed = func_or_sig if isinstance(func_or_sig, list) else [func_or_sig]
    return functools.partial(Kernel, listed=[] if func_or_sig is None else listed, device=device, options=options)


class Kernel:
    """It is compiled for each set of argument types when first launched with them, or at once for a signature."""

    def __init__(self, function: Any, listed: Sequence[Any], device: bool, options: dict[str, Any]) -> None:
        with at_callers_line:
            function = getattr(function, "py_func", function)
            if not isinstance(function, FunctionType):
                raise ArgumentError(f"cuda.jit decorates a function, not {type(function).__name__}.")
            functools.update_wrapper(self, function)
            self.py_func, self.given_signatures, self.device, self.options = function, tuple(listed), device, options
            self.definition = Definition(function)
            self._compiled: dict[tuple[Type, ...], Overload] = {}
            self.declared = [signatures.parse(signature) for signature in listed]
            for declared in [] if device else self.declared:
                self._compile_declared(declared)

    def _compile_declared(self, declared: signatures.Declared) -> Overload:
        if declared.result is not None and not same_type(declared.result, NONE):
            raise ArgumentError("CUDA kernel must have void return type.")
        return self.compiled(declared.parameters)

    def __reduce__(self) -> Any:
        """It is pickled as a function is: by name."""
        function = self.py_func
        if function.__globals__.get(function.__qualname__) is self:
            return function.__qualname__
        return Kernel, (function, self.given_signatures, self.device, self.options)

    def __repr__(self) -> str:
        return f"<kernel {self.py_func.__name__}>"

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        name = self.py_func.__name__
        with at_callers_line:
            if self.device:
                raise LaunchError(f"{name} is a device function, so only a kernel can call it.")
            raise LaunchError(
                f"Kernel launch configuration was not specified. Call it as {name}[blocks, threads](...)."
            )

    def __getitem__(self, configuration: Any) -> "Launch":
        with at_callers_line:
            if not (isinstance(configuration, tuple) and 2 <= len(configuration) <= 4):
                raise LaunchError("A launch must specify at least the griddim and blockdim: kernel[blocks, threads].")
            return self.configure(*configuration)

    def configure(self, griddim: Any, blockdim: Any, stream: Any = 0, sharedmem: Any = 0) -> "Launch":
        """Launches finish before they return, so the stream makes no difference."""
        with at_callers_line:
            if isinstance(stream, int) and stream > _LAST_DEFAULT_STREAM:
                raise LaunchError(
                    f"The third item is the stream. For shared memory, write [blocks, threads, 0, {stream}]."
                )
            return Launch(self, geometry_of(griddim, blockdim, sharedmem))

    def forall(self, ntasks: int, tpb: int = 0, stream: Any = 0, sharedmem: int = 0) -> Callable[..., None]:
        """A launch with at least one thread for each task."""
        with at_callers_line:
            if ntasks < 0:
                raise LaunchError(f"Can't create ForAll with negative task count: {ntasks}")
            threads = tpb or self.most_threads
            return self[-(-ntasks // threads), threads, stream, sharedmem] if ntasks else lambda *args: None

    # ---- the rest of numba.cuda's dispatcher

    def specialize(self, *args: Any) -> "Kernel":
        """A kernel that takes only arguments like these."""
        with at_callers_line:
            signature = tuple(signatures.numba_type(type_of(arg)) for arg in args)
            return Kernel(self.py_func, [signature], self.device, self.options)

    @property
    def specialized(self) -> bool:
        return len(self.given_signatures) == 1

    def compile(self, sig: Any) -> Overload:
        with at_callers_line:
            return self._compile_declared(signatures.parse(sig))

    @property
    def overloads(self) -> dict[tuple[Any, ...], Overload]:
        """What has been compiled, by the numba types of its arguments."""
        found = {}
        for types, overload in self._compiled.items():
            declared = signatures.choose(self.declared, types)
            found[tuple(map(signatures.numba_type, declared.parameters if declared else types))] = overload
        return found

    @property
    def signatures(self) -> list[tuple[Any, ...]]:
        return list(self.overloads)

    def get_shared_mem_per_block(self, signature: Any = None) -> Any:
        return self._for_each_overload(signature, lambda overload: overload.shared_mem_per_block)

    def get_max_threads_per_block(self, signature: Any = None) -> Any:
        return self._for_each_overload(signature, lambda overload: self.most_threads)

    def _for_each_overload(self, signature: Any, query: Callable[[Overload], int]) -> Any:
        if signature is not None or self.specialized:
            return query(self.compile(self.given_signatures[0] if signature is None else signature))
        return {types: query(overload) for types, overload in self.overloads.items()}

    def _refuse(self, name: str, *args: Any, **keywords: Any) -> NoReturn:
        with at_callers_line:
            raise UnsupportedError(f"A kernel's {name} is left out: simt interprets kernels and makes no PTX.")

    # ---- compiling

    @property
    def most_threads(self) -> int:
        bounds = self.options.get("launch_bounds")
        return min(limits.MAX_BLOCK_THREADS, (bounds[0] if isinstance(bounds, tuple) else bounds) or sys.maxsize)

    def compiled(self, types: tuple[Type, ...]) -> Overload:
        if types not in self._compiled:
            self._refuse_wrong_count(len(types))
            declared = signatures.choose(self.declared, types)
            if declared is signatures.NO_MATCH:
                given, wanted = ", ".join(map(_spelled, types)), " or ".join(map(str, self.given_signatures))
                raise ArgumentError(f"No matching definition for argument type(s) {given}. The kernel takes {wanted}.")
            if declared:
                self._refuse_floats_for_integers(types, declared.parameters)
            debug = bool(self.options.get("debug"))
            self._compiled[types] = Overload(*compile_kernel(self.definition, types, type_of, declared, debug))
        return self._compiled[types]

    @functools.cached_property
    def parameters(self) -> tuple[str, ...]:
        return self.py_func.__code__.co_varnames[: self.py_func.__code__.co_argcount]

    def _refuse_wrong_count(self, count: int) -> None:
        wanted = len(self.parameters)
        if count != wanted and not (count > wanted and self.definition.node.args.vararg):
            takes = f"{wanted} argument{'s' * (wanted != 1)} ({', '.join(self.parameters)})"
            raise ArgumentError(f"{self.py_func.__name__} takes {takes}, but the launch gives {count}.")

    def _refuse_floats_for_integers(self, given: Sequence[Type], declared: Sequence[Type]) -> None:
        """A call between device functions converts them, but a launch does not."""
        for name, of, wanted in zip(self.parameters, given, declared, strict=False):
            if getattr(of, "kind", None) == "f" and getattr(wanted, "kind", None) in ("i", "u"):
                raise ArgumentError(f"The argument {name} is declared as {wanted}, so it cannot be a float.")


for _name in _LEFT_OUT_METHODS:
    setattr(Kernel, _name, functools.partialmethod(Kernel._refuse, _name))


def _spelled(of: Type) -> str:
    layout = {"C": "C-contiguous", "F": "Fortran-contiguous", "A": "strided"}.get(getattr(of, "layout", ""))
    return f"{describe(of)} ({layout})" if layout else describe(of)


@dataclass(frozen=True)
class Launch:
    """`kernel[grid, block]`."""

    kernel: Kernel
    geometry: Geometry

    def __call__(self, *args: Any, **keywords: Any) -> None:
        """Runs with every check on, and raises KernelFault if one finds a fault."""
        with at_callers_line:
            if keywords:
                raise ArgumentError(f"A kernel takes its arguments by position, so {min(keywords)}= cannot be given.")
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
        kernel = self.kernel
        with at_callers_line:
            if kernel.device:
                kernel()
            refuse_impossible(self.geometry, kernel.most_threads)
            arguments = Arguments(args, kernel.parameters)
            compiled = kernel.compiled(arguments.types)
            compiled.refuse_if_too_large(self.geometry)
            arguments.extend(compiled.captured)
            return execute(compiled, self.geometry, arguments, schedule or _LOCKSTEP, observers, step_limit, quiet)
