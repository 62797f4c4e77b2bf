"""Stands in for `cupy`. NumPy does the array's work at once, in device memory; raw kernels go to the C++ front end."""

import operator
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cache, cached_property, partialmethod
from importlib.machinery import ModuleSpec
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from simt.cuda.cudadrv.devices import get_context
from simt.errors import ArgumentError
from simt.machine.memory import Buffer
from simt.python.host.device_array import DeviceNDArray, device_view
from simt.python.host.left_out import FailsByName, LeftOut, missing_from
from simt.runtime.arrays import DeviceArray
from simt.runtime.callers import at_callers_line
from simt.runtime.device import DEFAULT_STREAM, DEVICE, DevicePointer
from simt.runtime.mirrors import handed_over
from simt.runtime.poison import poison

_SPECIAL = ("bool", "int", "float", "complex", "index", "format", "repr", "str")
_TO_HOST = ("item", "tolist", "tobytes", *(f"__{name}__" for name in _SPECIAL))
_LEFT_OUT = ("ElementwiseKernel", "ReductionKernel", "fuse", "vectorize")


class ndarray(np.lib.mixins.NDArrayOperatorsMixin):
    """No subclass of NumPy's, since libraries tell the two apart: by class, or by its module's name."""

    __module__ = "cupy"

    def __init__(self, shape: Any, dtype: Any = float, order: str = "C") -> None:
        made = _uploaded(np.asarray(poison(shape, dtype), order="F" if order == "F" else "C"), written=False)
        self._cells: np.ndarray = made._cells
        self._buffer: Buffer = made._buffer

    def on_device(self) -> DeviceNDArray:
        cells = self._cells
        offset = cells.ctypes.data - self._buffer.bytes.ctypes.data if cells.size else 0
        return DeviceNDArray(cells.shape, cells.strides, cells.dtype, gpu_data=DevicePointer(self._buffer, offset))

    __cuda_array_interface__ = property(lambda self: self.on_device().__cuda_array_interface__)
    data = property(lambda self: SimpleNamespace(ptr=self.__cuda_array_interface__["data"][0]))
    device = property(lambda self: Device())

    def get(self, stream: Any = None, order: str = "C", out: Any = None, blocking: bool = True) -> np.ndarray:
        DEVICE.synchronize(DEFAULT_STREAM)
        if out is None:
            return self._cells.copy(order)  # type: ignore[arg-type]
        out[...] = self._cells
        return out

    def set(self, arr: np.ndarray, stream: Any = None) -> None:
        self[...] = arr

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(np.ndarray, name):
            return missing_from("cupy.ndarray")(name)
        if callable(value := getattr(self._cells, name)):
            return lambda *args, **keywords: _through(getattr(np.ndarray, name), self, *args, **keywords)
        return _wrapped(value, [self]) if isinstance(value, np.ndarray) else value

    def __array__(self, *args: Any, **keywords: Any) -> Any:
        with at_callers_line:
            raise ArgumentError("Implicit conversion to a NumPy array is not allowed. Use `.get()`.")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any) -> Any:
        if any(isinstance(each, np.ndarray) and each.ndim for each in inputs):
            with at_callers_line:
                raise ArgumentError(f"Unsupported type {np.ndarray} for CuPy's {ufunc.__name__}. Use cupy.asarray.")
        if any(hasattr(each, "__array_ufunc__") and not isinstance(each, ndarray | np.ndarray) for each in inputs):
            return NotImplemented
        with np.errstate(all="ignore"):
            return _through(getattr(ufunc, method), *inputs, **keywords)

    def __array_function__(self, function: Any, types: Any, args: Any, keywords: Any) -> Any:
        return _through(function, *args, **keywords)

    def _forward(self, function: Callable[..., Any], *args: Any) -> Any:
        return _through(function, self, *args)

    __getitem__, __setitem__ = partialmethod(_forward, operator.getitem), partialmethod(_forward, operator.setitem)
    __len__ = partialmethod(_forward, len)

    def __iter__(self) -> Iterator[Any]:
        return (self[number] for number in range(len(self)))

    def __reduce__(self) -> tuple[Any, ...]:
        return array, (self.get(order="K"),)


for _name in _TO_HOST:
    setattr(ndarray, _name, partialmethod(lambda self, name, *args: getattr(self.get(), name)(*args), _name))


def _over(cells: np.ndarray, buffer: Buffer) -> ndarray:
    made = ndarray.__new__(ndarray)
    made._cells, made._buffer = cells, buffer
    return made


def _uploaded(value: Any, written: bool = True) -> ndarray:
    cells = np.array(value, order="A")
    if cells.dtype.kind not in "biufcV":
        raise ArgumentError(f"Unsupported dtype {cells.dtype} for a CuPy array.")
    return _over(cells, DEVICE.adopt(cells, written=written))


def _plain(value: Any, arrays: list[ndarray]) -> Any:
    if isinstance(value, ndarray):
        arrays.append(value)
        return value._cells
    return type(value)(_plain(each, arrays) for each in value) if type(value) in (list, tuple) else value


def _wrapped(value: Any, arrays: Sequence[ndarray]) -> Any:
    if isinstance(value, list | tuple):
        return getattr(type(value), "_make", type(value))(_wrapped(each, arrays) for each in value)
    if isinstance(value, np.random.Generator | np.random.RandomState):
        return _module(f"cupy.random.{type(value).__name__}", value)
    if not isinstance(value, np.ndarray | np.generic):
        return value
    for each in arrays:
        if value is each._cells:
            return each
        if np.may_share_memory(value, each._buffer.bytes):
            return _over(np.asarray(value), each._buffer)
    return _uploaded(value)


def _through(function: Callable[..., Any], /, *args: Any, **keywords: Any) -> Any:
    """Which cells NumPy writes cannot be seen, so all of an allocation counts as defined once NumPy has had it."""
    arrays: list[ndarray] = []
    result = function(*_plain(args, arrays), **{name: _plain(value, arrays) for name, value in keywords.items()})
    if function not in (len, np.ndarray.reshape, np.ndarray.ravel, operator.getitem):
        for each in arrays:
            each._buffer.undefined = each._buffer.origins = None
    return _wrapped(result, arrays)


def array(obj: Any, dtype: Any = None, copy: bool | None = True, **options: Any) -> ndarray:
    if not isinstance(obj, ndarray) and (view := device_view(obj)) is not None:
        obj = _over(handed_over(view), view.buffer)
    options.pop("blocking", None)
    return _through(np.array, obj, dtype, copy=copy or None, **options)


def asnumpy(a: Any, stream: Any = None, order: Any = "C", **options: Any) -> np.ndarray:
    return array(a, copy=None).get(order=order, **options) if device_view(a) is not None else np.asarray(a, order=order)


class RawModule(FailsByName):
    def __init__(self, *, code: str, options: Sequence[str] = (), name_expressions: Any = None, **tuning: Any) -> None:
        self.code, self.options = code, tuple(options)

    def compile(self, log_stream: Any = None) -> Any:
        return _compiled(self.code, self.options)

    def get_function(self, name: str) -> "RawKernel":
        return RawKernel(self.code, name, self.options, module=self)

    def get_global(self, name: str) -> DeviceArray:
        return self.compile()[name]


@cache
def _compiled(code: str, options: tuple[str, ...]) -> Any:
    from simt.cpp.kernels_file import KernelsFile  # Arrays need none of the C++ front end.

    return KernelsFile(f"{code}\n", options)


class RawKernel(FailsByName):
    max_dynamic_shared_size_bytes = 48 << 10

    def __init__(self, code: str, name: str, options: Sequence[str] = (), backend: str = "", **tuning: Any) -> None:
        self.code, self.name, self.options = code, name, tuple(options)

    @cached_property
    def _kernel(self) -> Any:
        return _compiled(self.code, self.options)[self.name]

    def compile(self, log_stream: Any = None) -> None:
        _compiled(self.code, self.options)

    def __call__(self, grid: Any, block: Any, args: Sequence[Any], *, shared_mem: int = 0, stream: Any = None) -> None:
        with at_callers_line:
            kernel = self._kernel
            kernel.most_dynamic_bytes = self.max_dynamic_shared_size_bytes
            given = map(_parameter_bytes, kernel.signature, args)  # The driver does not look at any more.
            kernel[tuple(map(int, grid)), tuple(map(int, block)), 0, int(shared_mem)](*given)


def _parameter_bytes(parameter: Any, value: Any) -> bytes:
    """CuPy never sees the parameters. It passes a Python number as 64 bits, and the kernel reads what it expects."""
    if value is None or isinstance(value, ndarray):
        value = 0 if value is None else value.data.ptr
    if not isinstance(value, int | float | complex | np.generic) and getattr(value, "shape", None) not in ((), (1,)):
        raise ArgumentError(f"The argument {parameter.name}: a raw kernel cannot take a {type(value).__name__}.")
    given, size, wanted = np.asarray(value), parameter.type.size, getattr(parameter.type, "dtype", None)
    kinds = {given.dtype.kind, wanted.kind if wanted is not None else "V"}
    is_misread = "f" in kinds and "V" not in kinds and given.dtype != wanted and any(given.tobytes())
    if given.nbytes < size or is_misread:
        raise ArgumentError(
            f"The argument {parameter.name} is declared {parameter.type.name}, but CuPy passes the bytes of a "
            f"{given.dtype}, which a GPU misreads. Give it the NumPy type of the parameter."
        )
    return given.tobytes()[:size]


class Device(nullcontext[Any], FailsByName):
    id, compute_capability = 0, "90"
    synchronize = staticmethod(DEVICE.synchronize)

    def __init__(self, device: Any = None) -> None:
        super().__init__(self)
        get_context(getattr(device, "id", device))

    def use(self) -> "Device":
        return self


class Stream(Device):
    """All are the default stream, since NumPy's share of the work belongs to none."""

    ptr = 0

    def __init__(self, *args: Any, **keywords: Any) -> None:
        super().__init__()


def _module(name: str, like: Any = None, **own: Any) -> ModuleType:
    """With the rest of a module of NumPy's, whose functions take and give CuPy's arrays."""

    def find(member: str) -> Any:
        if member[0] == "_" or not hasattr(like, member) or isinstance(value := getattr(like, member), ModuleType):
            return missing_from(name)(member)
        if (isinstance(value, type | np.ufunc) and value is not np.random.RandomState) or not callable(value):
            return value
        return lambda *args, **keywords: _through(value, *args, **keywords)

    module = ModuleType(name)
    vars(module).update(own, __getattr__=find, __spec__=ModuleSpec(name, None), __path__=[])
    return module


def _modules() -> list[ModuleType]:
    runtime = _module(
        "cupy.cuda.runtime", getDeviceCount=lambda: 1, getDevice=lambda: 0, deviceSynchronize=DEVICE.synchronize
    )
    Stream.null = Stream()  # type: ignore[attr-defined]
    streams = {"Stream": Stream, "ExternalStream": Stream, "get_current_stream": Stream}
    tricks = _module("cupy.lib.stride_tricks", np.lib.stride_tricks)
    parts = {
        "lib": _module("cupy.lib", stride_tricks=tricks),
        "cuda": _module("cupy.cuda", runtime=runtime, Device=Device, is_available=lambda: True, **streams),
        **{name: _module(f"cupy.{name}", getattr(np, name)) for name in ("fft", "linalg", "random", "testing")},
    }
    own: dict[str, Any] = {
        **{each.__name__: each for each in (ndarray, array, asnumpy, RawKernel, RawModule)},
        **{name: LeftOut(f"cupy.{name}", "simt's adapter runs only raw kernels") for name in _LEFT_OUT},
        "__version__": "13.0.0+simt",
        "asarray": lambda a, dtype=None, order=None, **options: array(a, dtype, None, order=order or "K"),
        "from_dlpack": lambda a: array(a, copy=None),
        "empty": ndarray,
        "float_": np.float64,
        "empty_like": lambda a, dtype=None, shape=None: ndarray(a.shape if shape is None else shape, dtype or a.dtype),
        "get_array_module": lambda *args: cupy if any(isinstance(arg, ndarray) for arg in args) else np,
        "is_available": lambda: True,
        "memoize": lambda for_each_device=False: cache,
        "get_default_memory_pool": lambda: SimpleNamespace(free_all_blocks=lambda: None),
    }
    cupy: ModuleType = _module("cupy", np, **parts, **own)
    return [cupy, runtime, tricks, *parts.values()]


@contextmanager
def adapting() -> Iterator[None]:
    ours = {module.__name__: module for module in _modules()}
    displaced = {name: sys.modules.pop(name) for name in ours if name in sys.modules}
    sys.modules.update(ours)
    try:
        yield
    finally:
        for name in ours:
            sys.modules.pop(name, None)
        sys.modules.update(displaced)
