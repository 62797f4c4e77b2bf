"""Calling a ufunc: choosing its kernel, laying its arguments out in rows, and where its result lives.

The rules are numba-cuda's, which are narrower than NumPy's.
"""

import warnings
from collections.abc import Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from simt.errors import ArgumentError
from simt.python.dispatcher import Dispatcher
from simt.python.host import streams
from simt.python.host.arrays import device_array
from simt.python.host.device_array import DeviceNDArray, device_view, to_device
from simt.python.host.layout import Shape
from simt.runtime.callers import at_callers_line


class Loop(NamedTuple):
    kernel: Dispatcher
    results: tuple[np.dtype, ...]


Loops = dict[tuple[np.dtype, ...], Loop]  # By the types of their inputs.


def _array(value: Any) -> Any:
    return np.asarray(value) if (view := device_view(value)) is None else view


def _is_on_device(array: Any) -> bool:
    return isinstance(array, DeviceNDArray)


def _laid_over(array: Any, shape: Shape, strides: Sequence[int]) -> Any:
    if _is_on_device(array):
        return DeviceNDArray(shape, strides, array.dtype, gpu_data=array.gpu_data)
    return as_strided(array, shape, strides)


def _spelled(loops: Sequence[Sequence[Any]]) -> str:
    return " or ".join(f"({', '.join(map(str, dtypes))})" for dtypes in loops) or "nothing, as it has no signature"


class UFunc:
    def __init__(self, name: str, loops: Loops) -> None:
        self.__name__, self.loops = name, loops

    def __call__(self, *args: Any, out: Any = None, stream: Any = 0) -> Any:
        with at_callers_line:
            dtypes = self._choose(args)
            arrays = [
                np.array([arg], dtype) if _is_number(arg) else _array(arg)
                for arg, dtype in zip(args, dtypes, strict=True)
            ]
            try:
                shape = np.broadcast_shapes(*(array.shape for array in arrays))
            except ValueError:
                raise ArgumentError(f"failed to broadcast {' and '.join(str(a.shape) for a in arrays)}.") from None
            rows = [_flat(_broadcast(array, shape), stream) for array in arrays]
            (kernel, (dtype,)), count = self.loops[dtypes], prod(shape)
            if (given := None if out is None else device_view(out)) is not None:
                result = _flat(given, stream)
            elif out is None or (out.shape, out.dtype) == ((count,), dtype):
                result = device_array(count, dtype, stream=stream)
            else:
                raise ArgumentError(f"If `out` is on the host, it must be {count:,} cells of {dtype} in one dimension.")
            kernel.forall(count, stream=stream)(*(to_device(row, stream) for row in rows), result)
            stays = given is not None or (out is None and any(map(_is_on_device, arrays)))
            return (result if stays else result.copy_to_host(out, stream)).reshape(shape)

    def _choose(self, args: Sequence[Any]) -> tuple[np.dtype, ...]:
        """An array must have a signature's very type. A number is converted, if no signature has its type."""
        given = tuple(_array(arg).dtype for arg in args)
        if given in self.loops:
            return given
        fitting = [
            dtypes
            for dtypes in self.loops
            if len(dtypes) == len(args)
            and all(_is_number(a) or g == d for a, g, d in zip(args, given, dtypes, strict=True))
        ]
        if len(fitting) > 1:
            raise ArgumentError(f"The call is ambiguous: it fits {_spelled(fitting)}. Give its numbers NumPy's types.")
        if not fitting:
            wanted = f"{self.__name__} takes {_spelled([*self.loops])}, not {_spelled([given])}"
            raise ArgumentError(f"No matching version: {wanted}. A GPU ufunc converts no array.")
        return fitting[0]

    def reduce(self, arg: Any, stream: Any = 0) -> Any:
        """Folds the second half onto the first until one item is left. A device array is overwritten on the way."""
        with at_callers_line:
            if arg.ndim != 1 or not arg.size:
                raise ArgumentError("Reduction on an empty array, or on one of several dimensions.")
            stream, odd_ones = stream or streams.stream(), []
            rest = to_device(arg, stream)
            while len(rest) > 1:
                half, is_odd = divmod(len(rest), 2)
                odd_ones += [rest[-1:]] * is_odd
                rest = self(rest[:half], rest[half : 2 * half], out=rest[:half], stream=stream)
            for item in reversed(odd_ones):
                self(rest, item, out=rest, stream=stream)
            return rest.copy_to_host(stream=stream)[0]


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | complex | np.number)


def _broadcast(array: Any, shape: Shape) -> Any:
    """numba-cuda compares the axes from the left, though it lines them up on the right."""
    if array.shape == shape:
        return array
    missing = len(shape) - array.ndim
    padded = [*zip([1] * missing + [*array.shape], [0] * missing + [*array.strides], strict=True)]
    kept = [axis < array.ndim and array.shape[axis] == extent for axis, extent in enumerate(shape)]
    strides = [stride * (keeps and extent > 1) for (extent, stride), keeps in zip(padded, kept, strict=True)]
    if any(extent > 1 and not keeps for (extent, _), keeps in zip(padded, kept, strict=True)):
        warnings.warn(
            f"numba-cuda does not broadcast {array.shape} to {shape} as NumPy does: it repeats the first cells. "
            f"simt gives the GPU's result. Reshape the array to {tuple(extent for extent, _ in padded)} first.",
            stacklevel=4,
        )
    return _laid_over(array, shape, strides)


def _flat(array: Any, stream: Any) -> Any:
    if array.ndim == 1:
        return array
    if _is_on_device(array) and not array.is_c_contiguous():
        dense = device_array(array.shape, array.dtype, stream=stream)
        dense.setitem(slice(None), array, stream)
        array = dense
    return array.ravel()


class GeneralizedUFunc:
    """For each input and output it has the names of the last axes."""

    def __init__(self, name: str, loops: Loops, inputs: list[tuple[str, ...]], outputs: list[tuple[str, ...]]) -> None:
        self.__name__, self.loops, self.inputs, self.outputs = name, loops, inputs, outputs

    def __call__(self, *args: Any, out: Any = None, stream: Any = 0) -> Any:
        with at_callers_line:
            count, results = len(self.inputs), len(self.outputs)
            given = [*args[count:], *[out] * (out is not None)]
            if len(args) < count or len(given) not in (0, results):
                takes = f"{count} input{'s' * (count > 1)}, then all or none of its {results} outputs"
                raise ArgumentError(f"{self.__name__} takes {takes}. It got {len(args) + (out is not None)} arguments.")
            inputs, given = [*map(_array, args[:count])], [*map(_array, given)]
            is_for_host = not any(map(_is_on_device, (*inputs, *given)))
            outer, lengths = self._measure(inputs)
            shapes = [outer + tuple(lengths[axis] for axis in axes) for axes in self.outputs]
            if given and [array.shape for array in given] != shapes:
                raise ArgumentError(f"output shape mismatch: {self.__name__} gives {', '.join(map(str, shapes))}.")
            inputs = [to_device(array, stream) for array in self._converted(inputs)]
            kernel, dtypes = self.loops[tuple(array.dtype for array in inputs)]
            outputs = given
            if is_for_host or not given:
                outputs = [device_array(*each, stream=stream) for each in zip(shapes, dtypes, strict=True)]
            pairs = zip((*inputs, *outputs), (*self.inputs, *self.outputs), strict=True)
            kernel.forall(prod(outer), stream=stream)(*(_rows(array, len(axes), prod(outer)) for array, axes in pairs))
            if is_for_host:
                hosts = given or [None] * results
                outputs = [array.copy_to_host(host, stream) for array, host in zip(outputs, hosts, strict=True)]
            return outputs[0] if results == 1 else tuple(outputs)

    def _measure(self, inputs: Sequence[Any]) -> tuple[Shape, dict[str, int]]:
        """The shape that it loops over, and the length of each named axis."""
        lengths: dict[str, int] = {}
        outers = []
        for number, (array, axes) in enumerate(zip(inputs, self.inputs, strict=True), 1):
            if (split := array.ndim - len(axes)) < 0:
                raise ArgumentError(f"arg #{number}: insufficient inner dimension. It needs ({', '.join(axes)}).")
            outers.append(array.shape[:split])
            for axis, length in zip(axes, array.shape[split:], strict=True):
                if lengths.setdefault(axis, length) != length:
                    raise ArgumentError(f"arg #{number}: shape mismatch. {axis} is {lengths[axis]}, and here {length}.")
        outer = max(outers, key=prod)
        for number, own in enumerate(outers, 1):
            if own not in (outer, (), (1,)):
                raise ArgumentError(f"arg #{number}: outer dimension mismatch. {own} is neither {outer} nor one item.")
        if not prod(outer):
            raise ArgumentError(f"zero looping dimension: {self.__name__} has no item to work on.")
        return outer, lengths

    def _converted(self, inputs: Sequence[Any]) -> list[Any]:
        """Failing an exact match, numba-cuda takes the first signature whose types are no wider than the arrays'."""
        given = tuple(array.dtype for array in inputs)
        narrower = (dtypes for dtypes in self.loops if all(map(np.can_cast, dtypes, given)))
        dtypes = given if given in self.loops else next(narrower, None)
        pairs = [*zip(inputs, dtypes or (), strict=False)]
        if dtypes is None or any(_is_on_device(array) and array.dtype != dtype for array, dtype in pairs):
            wanted = f"{self.__name__} takes {_spelled([*self.loops])}, not {_spelled([given])}"
            raise ArgumentError(f"no matching signature: {wanted}.")
        return [array if array.dtype == dtype else array.astype(dtype) for array, dtype in pairs]


def _rows(array: Any, inner_ndim: int, count: int) -> Any:
    """With one axis in front, on which a single item is repeated."""
    split = array.ndim - inner_ndim
    if array.shape[:split] == (count,):
        return array
    if not split or (not inner_ndim and array.size == 1):
        return _laid_over(
            array, (count, *array.shape[split:]), (0 if count > 1 else array.nbytes, *array.strides[split:])
        )
    return array.reshape(count, *array.shape[split:])
