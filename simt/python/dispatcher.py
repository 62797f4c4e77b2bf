"""`cuda.jit`, and the kernels that it makes."""

import functools
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any, NoReturn, Self

from simt.errors import ArgumentError, LaunchError, UnsupportedError
from simt.ir.geometry import Geometry, Thread
from simt.python.arguments import TypedArguments, type_of
from simt.python.frontend import signatures
from simt.python.frontend.compile import compile_kernel
from simt.python.frontend.frozen import Frozen
from simt.python.frontend.parsing import Definition
from simt.python.frontend.type_names import TypeName
from simt.python.frontend.values import NONE, Type, describe, same_type
from simt.python.host.errors import as_numba_raises
from simt.python.jit_options import refuse_bad_options, threads_allowed
from simt.python.language import NUMBA
from simt.python.overloads import Overload
from simt.runtime.callers import at_callers_line
from simt.runtime.digests import digest
from simt.runtime.kernel import Kernel
from simt.source import Source

_LEFT_OUT_METHODS = (
    "inspect_asm", "inspect_llvm", "inspect_lto_ptx", "inspect_sass", "inspect_sass_cfg", "inspect_types",
    "get_regs_per_thread", "get_local_mem_per_thread", "get_const_mem_size",
)  # fmt: skip


def jit(func_or_sig: Any = None, device: bool = False, **options: Any) -> Any:
    """Makes a kernel, or with `device=True` a function for kernels to call. It may be given signatures."""
    with at_callers_line, as_numba_raises:
        refuse_bad_options(options)
        if isinstance(func_or_sig, FunctionType) or hasattr(func_or_sig, "py_func"):
            return Dispatcher(func_or_sig, (), device, options)
    listed = func_or_sig if isinstance(func_or_sig, list) else [func_or_sig]
    return functools.partial(Dispatcher, listed=[] if func_or_sig is None else listed, device=device, options=options)


class Dispatcher(Kernel):
    """It is compiled for each set of argument types when first launched with them, or at once for a signature."""

    language = NUMBA

    def __init__(self, function: Any, listed: Sequence[Any], device: bool, options: dict[str, Any]) -> None:
        with at_callers_line, as_numba_raises:
            function = getattr(function, "py_func", function)
            if not isinstance(function, FunctionType):
                raise ArgumentError(f"cuda.jit decorates a function, not {type(function).__name__}.")
            functools.update_wrapper(self, function)
            self.py_func, self.given_signatures, self.device, self.options = function, tuple(listed), device, options
            self.name, self.approximates = function.__name__, bool(options.get("fastmath"))
            self.most_threads = threads_allowed(options)
            self.definition = Definition(function)
            self._compiled: dict[tuple[Type, ...], Overload] = {}
            self.declared = [signatures.parse(signature) for signature in listed]
            self.frozen = Frozen()
            if device and listed:
                self.frozen.take_all(function)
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
        return Dispatcher, (function, self.given_signatures, self.device, self.options)

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        with at_callers_line:
            self._refuse_device_function()
            super().__call__()

    def _refuse_device_function(self) -> None:
        if self.device:
            raise LaunchError(f"{self.name} is a device function, so only a kernel can call it.")

    # ---- what any kernel offers

    @functools.cached_property
    def parameters(self) -> tuple[str, ...]:
        return self.py_func.__code__.co_varnames[: self.py_func.__code__.co_argcount]

    @property
    def source(self) -> Source:
        return self.definition.source

    def bind(self, args: Sequence[Any], geometry: Geometry) -> tuple[Overload, TypedArguments]:
        self._refuse_device_function()
        arguments = TypedArguments(args, self.parameters)
        compiled = self._compiled.get(arguments.types) or self.compiled(arguments.types)
        if compiled.captured:
            arguments.extend(compiled.captured)
        arguments.reads_errors = bool(self.options.get("debug"))
        return compiled, arguments

    def exception(self, error: tuple[type[BaseException], tuple[Any, ...]], thread: Thread) -> BaseException:
        (kind, args), (tid, ctaid) = error, ([*idx, 0, 0][:3] for idx in (thread.thread_idx, thread.block_idx))
        where = f"tid={tid} ctaid={ctaid}"
        return kind(f"{where}: {args[0]}", *args[1:]) if args else kind(where)

    # The bridge is imported on use, since few programs need it.

    def fingerprint(self) -> str:
        from simt.python.bridge.fingerprint import describe

        return digest(describe(self))

    def on_gpu(self, geometry: Geometry) -> Callable[..., None]:
        from simt.python.bridge.rebinding import to_numba

        return to_numba(self)[geometry.grid, geometry.block, 0, geometry.shared_bytes]

    def afresh(self) -> Self:
        """A kernel keeps the globals of its first launch, and this copy has had none."""
        from simt.python.bridge.rebinding import Rebinder

        return Rebinder().kernel(self)

    # ---- the rest of numba.cuda's dispatcher

    def forall(self, ntasks: int, tpb: int = 0, stream: Any = 0, sharedmem: int = 0) -> Callable[..., None]:
        """A launch with at least one thread for each task."""
        with at_callers_line, as_numba_raises:
            if ntasks < 0:
                raise LaunchError(f"Can't create ForAll with negative task count: {ntasks}")
            threads = tpb or self.most_threads
            return self[-(-ntasks // threads), threads, stream, sharedmem] if ntasks else lambda *args: None

    def specialize(self, *args: Any) -> "Dispatcher":
        """A kernel that takes only arguments like these."""
        with at_callers_line, as_numba_raises:
            signature = tuple(TypeName(type_of(arg)) for arg in args)
            return Dispatcher(self.py_func, [signature], self.device, self.options)

    @property
    def specialized(self) -> bool:
        return len(self.given_signatures) == 1

    def compile(self, sig: Any) -> Overload:
        with at_callers_line, as_numba_raises:
            return self._compile_declared(signatures.parse(sig))

    @property
    def overloads(self) -> dict[tuple[Any, ...], Overload]:
        """What has been compiled, by the types of its arguments."""
        found = {}
        for types, overload in self._compiled.items():
            declared = signatures.choose(self.declared, types)
            found[tuple(map(TypeName, declared.parameters if declared else types))] = overload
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
        with at_callers_line, as_numba_raises:
            raise UnsupportedError(f"A kernel's {name} is left out: simt interprets kernels and makes no PTX.")

    # ---- compiling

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
            with as_numba_raises:
                frozen = self.frozen if declared else None
                self._compiled[types] = Overload(
                    *compile_kernel(self.definition, types, type_of, declared, debug, frozen)
                )
        return self._compiled[types]

    def _refuse_wrong_count(self, count: int) -> None:
        wanted = len(self.parameters)
        if count != wanted and not (count > wanted and self.definition.node.args.vararg):
            takes = f"{wanted} argument{'s' * (wanted != 1)} ({', '.join(self.parameters)})"
            raise ArgumentError(f"{self.name} takes {takes}, but the launch gives {count}.")

    def _refuse_floats_for_integers(self, given: Sequence[Type], declared: Sequence[Type]) -> None:
        """A call between device functions converts them, but a launch does not."""
        for name, of, wanted in zip(self.parameters, given, declared, strict=False):
            if getattr(of, "kind", None) == "f" and getattr(wanted, "kind", None) in ("i", "u"):
                raise ArgumentError(f"The argument {name} is declared as {wanted}, so it cannot be a float.")


for _name in _LEFT_OUT_METHODS:
    setattr(Dispatcher, _name, functools.partialmethod(Dispatcher._refuse, _name))


def _spelled(of: Type) -> str:
    layout = {"C": "C-contiguous", "F": "Fortran-contiguous", "A": "strided"}.get(getattr(of, "layout", ""))
    return f"{describe(of)} ({layout})" if layout else describe(of)
