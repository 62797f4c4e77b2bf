"""Arrays and records in the simulated device's memory, with numba-cuda's methods and refusals."""

import copy
import ctypes
import operator
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any, Self

import numpy as np

from simt.errors import ArgumentError, UnsupportedError
from simt.python.host.copies import (
    converted,
    dense_core,
    download,
    either_side,
    require_compatible,
    require_no_gaps,
    require_no_objects,
    upload,
)
from simt.python.host.layout import (
    Shape,
    as_shape,
    contiguity,
    dense_strides,
    extent,
    reshaped,
    select,
    without_repeats,
)
from simt.python.host.streams import external_stream
from simt.runtime.arrays import DeviceArray, view_of
from simt.runtime.configuration import stream_of
from simt.runtime.device import DEVICE, DevicePointer
from simt.runtime.mirrors import Mirror, up_to_date


class DeviceNDArrayBase(DeviceArray):
    """What arrays and records have in common. Without `gpu_data`, it allocates memory that is not yet defined."""

    __cuda_memory__ = __cuda_ndarray__ = True

    def __init__(
        self, shape: Any, strides: Any, dtype: Any, stream: Any = 0, gpu_data: DevicePointer | None = None
    ) -> None:
        shape, dtype = as_shape(shape), np.dtype(dtype)
        strides = tuple(map(int, strides)) if type(strides) is tuple or np.iterable(strides) else (int(strides),)
        if len(strides) != len(shape):
            raise ArgumentError(f"The strides {strides} do not match the shape {shape}.")
        require_no_objects(dtype)
        first, end = extent(shape, strides, dtype.itemsize)
        self.stream, self.alloc_size = stream, end - first
        buffer, offset = gpu_data or (DEVICE.allocate(self.alloc_size), -first)
        super().__init__(buffer, offset, shape, strides, dtype)
        if gpu_data and self.size and not 0 <= self.offset + first <= self.offset + end <= self.buffer.size:
            raise ArgumentError(f"An array of shape {self.shape} does not fit in the memory given for it.")

    def __repr__(self) -> str:
        return f"<{type(self).__name__} shape={self.shape} dtype={self.dtype}>"

    def window(self) -> np.ndarray:
        """Another library may keep it, and use it with no launch or copy."""
        if isinstance(self.buffer, Mirror):
            self.buffer.unnoted_uses += 1
            up_to_date(self)
        return super().window()

    @property
    def gpu_data(self) -> DevicePointer:
        return DevicePointer(self.buffer, self.offset)

    @property
    def _numba_type_(self) -> Any:
        """What numba.typeof asks for."""
        from numba import typeof

        return typeof(self.window()[()] if isinstance(self, DeviceRecord) else self.window())

    @property
    def flags(self) -> dict[str, bool]:
        return contiguity(self.shape, self.strides, self.dtype.itemsize)

    @property
    def device_ctypes_pointer(self) -> ctypes.c_void_p:
        address = DEVICE.address_of(self.buffer) + self.offset
        return ctypes.c_void_p(address if self.size else 0)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return {
            "shape": self.shape,
            "strides": None if self.flags["C_CONTIGUOUS"] else self.strides,
            "data": (self.device_ctypes_pointer.value or 0, False),
            "typestr": self.dtype.str,
            "stream": int(self.stream) or None,
            "version": 3,
        }

    def bind(self, stream: Any = 0) -> Self:
        """The same memory, with another default stream."""
        clone = copy.copy(self)
        clone.stream = stream
        return clone

    def copy_to_host(self, ary: Any = None, stream: Any = 0) -> Any:
        if self.strides and min(self.strides) < 0:
            raise UnsupportedError(f"D->H copy not implemented for negative strides: {self.strides}")
        if ary is None:
            block = np.zeros(self.alloc_size, np.uint8)
            ary = np.ndarray(self.shape, self.dtype, block, 0, self.strides if self.size else None)
        elif not isinstance(ary, np.ndarray | np.void):
            raise ArgumentError(f"copy_to_host fills a NumPy array, not a {type(ary).__name__}.")
        else:
            require_compatible(self.window(), np.asarray(ary))
            require_no_gaps(np.asarray(ary))
        download(np.asarray(ary), self, stream or self.stream)
        return ary

    def copy_to_device(self, ary: Any, stream: Any = 0) -> None:
        """Copies a host or device array into this one."""
        source = device_view(ary)
        values = np.asarray(ary) if source is None else source.window()
        if values.size == 0:
            return
        is_alike = (values.shape, values.strides, values.dtype) == (self.shape, self.strides, self.dtype)
        if is_alike and source is None and values.flags.forc and values.dtype.names is None:  # So it has no padding.
            upload(self, values, stream or self.stream)
            return
        target, values = dense_core(self.window()), without_repeats(values)
        if source is None:
            values = np.asarray(values, order="C" if target.flags.c_contiguous else "F")
        require_compatible(target, dense_core(values))
        block = self._bytes()
        if source is None:
            upload(block, values.ravel("K").view(block.dtype), stream or self.stream)
        else:
            DEVICE.copy(block, source._bytes(), stream_of(stream or self.stream))

    def get_ipc_handle(self) -> None:
        raise UnsupportedError("simt leaves out get_ipc_handle: simulated memory belongs to one process.")

    def _view(self, shape: Shape, strides: Shape, skip: int = 0, dtype: Any = None, stream: Any = 0) -> "DeviceNDArray":
        """Of the same memory, so there is nothing to check."""
        view, dtype = DeviceNDArray.__new__(DeviceNDArray), self.dtype if dtype is None else dtype
        first, end = extent(shape, strides, dtype.itemsize)
        view.stream, view.alloc_size = stream or self.stream, end - first
        DeviceArray.__init__(view, self.buffer, self.offset + skip, shape, strides, dtype)
        return view

    def _bytes(self) -> DeviceArray:
        """The memory of a dense array as a flat run of opaque elements."""
        width = self.dtype.itemsize
        return DeviceArray(self.buffer, self.offset, (self.alloc_size // width,), (width,), _opaque(width))

    def _element(self) -> Any:
        """What indexing gives for a view with no axes: a record stays on the device, a number comes to the host."""
        if self.dtype.names is not None:
            return DeviceRecord(self.dtype, self.stream, self.gpu_data)
        download(cell := np.empty((), self.dtype), self, self.stream)
        return cell[()]

    def _assign(self, value: Any) -> None:
        """`self[...] = value`, broadcasting and converting."""
        source = device_view(value)
        values = np.asarray(value) if source is None else source.window()
        if values.ndim > self.ndim:
            raise ArgumentError(f"Can't assign {values.ndim}-D array to {self.ndim}-D self")
        for axis in range(1, values.ndim + 1):
            if (given := values.shape[-axis]) not in (1, room := self.shape[-axis]):
                raise ArgumentError(
                    f"Can't copy sequence with size {given} to array axis {self.ndim - axis} with dimension {room}"
                )
        stream, convert = stream_of(self.stream), partial(converted, dtype=self.dtype)
        DEVICE.copy(self, either_side(values) if source is None else source, stream, convert, blocks=not self.stream)


class DeviceRecord(DeviceNDArrayBase):
    """One element of a structured array."""

    def __init__(self, dtype: Any, stream: Any = 0, gpu_data: DevicePointer | None = None) -> None:
        super().__init__((), (), dtype, stream, gpu_data)

    def _field(self, name: str, stream: Any) -> "DeviceNDArray":
        fields: Any = self.dtype.fields
        dtype, skip = fields[name][:2]
        return self._view(dtype.shape, dense_strides(dtype.shape, dtype.base.itemsize), skip, dtype.base, stream)

    def getitem(self, item: str, stream: Any = 0) -> Any:
        field = self._field(item, stream)
        return field if field.ndim else field._element()

    def setitem(self, key: str, value: Any, stream: Any = 0) -> None:
        self._field(key, stream)._assign(value)

    __getitem__, __setitem__ = getitem, setitem


class DeviceNDArray(DeviceNDArrayBase):
    """An array in global memory."""

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        if copy is False:
            raise ArgumentError("`copy=False` is not supported: a device array reaches the host only as a copy.")
        return np.asarray(self.copy_to_host(), dtype)

    def is_c_contiguous(self) -> bool:
        return self.flags["C_CONTIGUOUS"]

    def is_f_contiguous(self) -> bool:
        return self.flags["F_CONTIGUOUS"]

    def getitem(self, item: Any, stream: Any = 0) -> Any:
        part = self._view(*select(self.shape, self.strides, item), stream=stream)
        return part if part.ndim else part._element()

    def setitem(self, key: Any, value: Any, stream: Any = 0) -> None:
        self._view(*select(self.shape, self.strides, key), stream=stream)._assign(value)

    __getitem__, __setitem__ = getitem, setitem

    def reshape(self, *newshape: Any, order: str = "C") -> "DeviceNDArray":
        """Lays a new shape over the same bytes. Unlike NumPy's, it never copies."""
        wanted = newshape[0] if len(newshape) == 1 and isinstance(newshape[0], tuple | list) else newshape
        if tuple(wanted) == self.shape:
            return self._view(self.shape, self.strides)
        shape = reshaped(self.size, wanted)
        if not any(self.flags.values()):
            raise UnsupportedError("Reshaping a device array that is not contiguous requires copying.")
        if order == "A":
            order = "F" if self.is_f_contiguous() else "C"
        return self._view(shape, dense_strides(shape, self.dtype.itemsize, order))

    def ravel(self, order: str = "C", stream: Any = 0) -> "DeviceNDArray":
        if order not in ("C", "F", "A"):
            raise ArgumentError(f"The order must be 'C', 'F' or 'A', not {order!r}.")
        if not ((order != "F" and self.is_c_contiguous()) or (order != "C" and self.is_f_contiguous())):
            raise UnsupportedError(f"ravel on non-contiguous array: it would need a copy to be in order {order!r}.")
        return self._view((self.size,), (self.dtype.itemsize,), stream=stream)

    def squeeze(self, axis: int | tuple[int, ...] | None = None, stream: Any = 0) -> "DeviceNDArray":
        squeezed = self.window().squeeze(axis)
        return self._view(squeezed.shape, squeezed.strides, stream=stream)

    def view(self, dtype: Any) -> "DeviceNDArray":
        """The same bytes read as another type."""
        require_no_objects(dtype := np.dtype(dtype))
        width = dtype.itemsize
        if width == self.dtype.itemsize:
            return self._view(self.shape, self.strides, dtype=dtype)
        if not (self.ndim and self.is_c_contiguous()):
            raise ArgumentError("To change to a dtype of a different size, the array must be C-contiguous")
        length, spare = divmod(self.shape[-1] * self.dtype.itemsize, width)
        if spare:
            raise ArgumentError(f"The last axis does not divide into elements of {width} bytes.")
        return self._view((*self.shape[:-1], length), (*self.strides[:-1], width), dtype=dtype)

    def transpose(self, axes: Sequence[int] | None = None) -> "DeviceNDArray":
        """A transposed copy of a matrix, where NumPy would give a view."""
        if axes and tuple(axes) == tuple(range(self.ndim)):
            return self
        if self.ndim != 2:
            raise UnsupportedError("transposing a non-2D DeviceNDArray isn't supported")
        if axes is not None and set(axes) != {0, 1}:
            raise ArgumentError(f"invalid axes list {axes!r}")
        shape = self.shape[::-1]
        result = DeviceNDArray(shape, dense_strides(shape, self.dtype.itemsize), self.dtype, self.stream)
        result._assign(self._view(shape, self.strides[::-1]))
        return result

    T = property(transpose)

    def split(self, section: int, stream: Any = 0) -> Iterator["DeviceNDArray"]:
        """Views of `section` elements each; the last may be shorter."""
        if self.strides != (self.dtype.itemsize,) or operator.index(section) < 1:
            raise ArgumentError("split needs a contiguous 1-D array and a section of at least one element.")
        for start in range(0, self.size, section):
            yield self.getitem(slice(start, start + section), stream)


@cache
def _opaque(width: int) -> np.dtype:
    return np.dtype((np.void, width))


def device_view(obj: Any) -> DeviceNDArray | DeviceRecord | None:
    """The device memory that `obj` stands for, or None if it is an ordinary host value."""
    if type(obj) is np.ndarray:
        return None
    if isinstance(view := view_of(obj), (DeviceNDArray, DeviceRecord)):  # Also mapped arrays, cuda.In and its kin.
        return view
    if view is not None:
        return DeviceNDArray(view.shape, view.strides, view.dtype, gpu_data=DevicePointer(view.buffer, view.offset))
    interface = getattr(obj, "__cuda_array_interface__", None)
    return None if interface is None else from_cuda_array_interface(interface)


def from_cuda_array_interface(desc: dict[str, Any], owner: Any = None, sync: bool = True) -> DeviceNDArray:
    """A view of simt's own memory. An address on a real GPU is refused."""
    if desc.get("mask") is not None:
        raise UnsupportedError("Masked arrays are not supported")
    shape, dtype = as_shape(desc["shape"]), np.dtype(desc["typestr"])
    strides = desc.get("strides") or dense_strides(shape, dtype.itemsize)
    pointer = DEVICE.find(desc["data"][0])
    if pointer is None and 0 not in shape:
        raise UnsupportedError("simt cannot reach an array that another library keeps on a GPU. Pass a NumPy copy.")
    stream: Any = 0 if desc.get("stream") is None else external_stream(desc["stream"])
    if stream and sync:
        stream.synchronize()
    return DeviceNDArray(shape, strides, dtype, stream, pointer)


def to_device(obj: Any, stream: Any = 0, copy: bool = True, to: Any = None) -> Any:
    """Copies an array or a record to the device. What lives there already is returned as it is."""
    if to is None:
        if (view := device_view(obj)) is not None:
            up_to_date(view)
            return view
        host = np.asarray(obj)
        dense_core(host)
        if isinstance(obj, np.void):
            to = DeviceRecord(host.dtype, stream)
        else:
            to = DeviceNDArray(host.shape, host.strides, host.dtype, stream)
    if copy:
        to.copy_to_device(obj, stream)
    return to
