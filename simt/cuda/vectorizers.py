"""`vectorize` and `guvectorize` with `target="cuda"`: what numba's decorators ask of a target."""

import re
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

import numpy as np

from simt import cuda
from simt.cuda.ufuncs import GeneralizedUFunc, Loop, Loops, UFunc
from simt.errors import ArgumentError
from simt.ir.instructions import Bind
from simt.python.dispatcher import Dispatcher, jit
from simt.python.frontend import signatures
from simt.python.frontend.type_names import TypeName
from simt.python.frontend.values import NONE, ArrayType, Type, same_type
from simt.python.host.left_out import missing_from
from simt.runtime.callers import at_callers_line

__getattr__ = missing_from("numba.cuda.vectorizers")

_AXES = r"\((?:[^\W\d]\w*,?)*\)"
_LAYOUT = re.compile(rf"((?:{_AXES},?)+)->((?:{_AXES},?)+)")


class _Builder:
    def __init__(self, function: Any, cache: bool, options: dict[str, Any] | None) -> None:
        self.function: FunctionType = getattr(function, "py_func", function)
        self.loops: Loops = {}
        if refused := ["cache"] * bool(cache) + [name for name in options or () if name != "nopython"]:
            with at_callers_line:
                raise ArgumentError(f'A ufunc with target="cuda" takes no option {refused[0]}.')

    def disable_compile(self) -> None:
        """It has only the signatures that it is given, in any case."""

    def _names(self, count: int) -> list[str]:
        code = self.function.__code__
        return [*code.co_varnames[: code.co_argcount], *(f"argument_{n}" for n in range(count))][:count]

    def _kernel(self, signature: Any, parameters: Sequence[str], statement: str, **options: Any) -> FunctionType:
        """It has a thread for each item, and the function's own names, by which reports and rules know it."""
        name = self.function.__name__ if self.function.__name__.isidentifier() else "ufunc"
        text = (
            f"def {name}({', '.join(parameters)}):\n"
            f"    _i = _cuda.grid(1)\n"
            f"    if _i < {parameters[-1]}.shape[0]:\n"
            f"        {statement}\n"
        )
        namespace: dict[str, Any] = {"_cuda": cuda, "_core": jit(signature, device=True, **options)(self.function)}
        exec(compile(text, f"<ufunc {name}>", "exec"), namespace)
        return namespace[name]


class CUDAVectorize(_Builder):
    def __init__(self, func: Any, identity: Any = None, cache: bool = False, targetoptions: Any = None) -> None:
        super().__init__(func, cache, targetoptions)

    def add(self, signature: Any) -> None:
        with at_callers_line:
            types, result = signatures.parse(signature)
            inputs = [each for each in types if isinstance(each, np.dtype)]
            if len(inputs) < len(types) or not isinstance(result, np.dtype | None):
                raise ArgumentError(f"vectorize takes numbers and returns one, unlike {signature}. See guvectorize.")
            names = self._names(len(inputs))
            call = f"_core({', '.join(f'{name}[_i]' for name in names)})"
            # Compiling it now reports its mistakes where it is defined.
            probe = jit(self._kernel(signature, names, f"_result = {call}", inline="always"))
            program = probe.compiled(tuple(_rows_of(each, 1) for each in inputs)).program
            bound = [each for each in program.instructions() if isinstance(each, Bind) and each.variable == "_result"]
            if not bound:
                raise ArgumentError(f"vectorize needs a number from {self.function.__name__}, which returns none.")
            kernel = jit(self._kernel(signature, [*names, "_out"], f"_out[_i] = {call}", inline="always"))
            self.loops[(*inputs,)] = Loop(kernel, (program.types[bound[-1].args[0]] if result is None else result,))

    def build_ufunc(self) -> UFunc:
        return UFunc(self.function.__name__, self.loops)


class CUDAGUFuncVectorize(_Builder):
    def __init__(
        self, func: Any, sig: str, identity: Any = None, cache: bool = False, targetoptions: Any = None, **more: Any
    ) -> None:
        super().__init__(func, cache, (targetoptions or {}) | {name: None for name in more if more[name]})
        with at_callers_line:
            if not (sides := _LAYOUT.fullmatch("".join(sig.split()))):
                raise ArgumentError(f'{sig!r} is no layout of inputs and outputs, such as "(m,n),(n)->(m)".')
            self.inputs, self.outputs = (
                [tuple(re.findall(r"\w+", axes)) for axes in re.findall(_AXES, side)] for side in sides.groups()
            )
            if unknown := set().union(*self.outputs).difference(*self.inputs):
                raise ArgumentError(f"In {sig!r}, no input gives the length of the output's axis {min(unknown)}.")

    def add(self, signature: Any) -> None:
        with at_callers_line:
            (types, result), layout = signatures.parse(signature), [*self.inputs, *self.outputs]
            if result is not None and not same_type(result, NONE):
                raise ArgumentError(f"guvectorized functions cannot return values, as {signature} says.")
            if len(types) != len(layout):
                raise ArgumentError(f"The layout has {len(layout)} arrays, but {signature} has {len(types)}.")
            names = self._names(len(types))
            items = [_item(*each) for each in zip(names, types, layout, strict=True)]
            rows = [_rows_of(each, len(axes) + 1) for each, axes in zip(types, layout, strict=True)]
            function = self._kernel(signature, names, f"_core({', '.join(items)})")
            kernel = Dispatcher(function, [tuple(map(TypeName, rows))], False, {})
            dtypes, count = tuple(each.dtype for each in rows), len(self.inputs)
            self.loops[dtypes[:count]] = Loop(kernel, dtypes[count:])

    def build_ufunc(self) -> GeneralizedUFunc:
        return GeneralizedUFunc(self.function.__name__, self.loops, self.inputs, self.outputs)


def _rows_of(item: Type, ndim: int) -> ArrayType:
    if isinstance(item, ArrayType):
        return item._replace(ndim=ndim)
    assert isinstance(item, np.dtype)
    return ArrayType(item, ndim, "A", item.itemsize)


def _item(name: str, of: Type, axes: tuple[str, ...]) -> str:
    """With no axes it is a number, or an array of one if the signature says so."""
    if not (isinstance(of, ArrayType) or (isinstance(of, np.dtype) and not axes)):
        raise ArgumentError(f"The layout gives {name} the axes ({', '.join(axes)}), but its type is no array.")
    return f"{name}[_i : _i + 1]" if isinstance(of, ArrayType) and not axes else f"{name}[_i]"


def _decorator(make: Callable[[Any], Any], listed: Any) -> Callable[[Any], Any]:
    def decorate(function: Any) -> Any:
        builder = make(function)
        for signature in [listed] if isinstance(listed, str) else listed:
            builder.add(signature)
        return builder.build_ufunc()

    return decorate


def _own_options(options: dict[str, Any]) -> dict[str, Any]:
    with at_callers_line:
        if (target := options.pop("target", "cpu")) != "cuda":
            raise ArgumentError(f"numba.cuda's ufuncs have no target {target!r}. Give target='cuda'.")
    return {"identity": options.pop("identity", None), "cache": options.pop("cache", False), "targetoptions": options}


def vectorize(listed: Any, **options: Any) -> Callable[[Any], UFunc]:
    own = _own_options(options)
    return _decorator(lambda function: CUDAVectorize(function, **own), listed)


def guvectorize(listed: Any, layout: str, **options: Any) -> Callable[[Any], GeneralizedUFunc]:
    own = _own_options(options)
    return _decorator(lambda function: CUDAGUFuncVectorize(function, layout, **own), listed)
