"""Checks a launch's arguments against a C++ kernel's parameters, and turns them into the machine's."""

import numbers
from functools import lru_cache
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from simt.cpp.llvm import types
from simt.cpp.llvm.types import Array, Number, PointerTo, Struct, Type
from simt.cpp.lowering.kernels import Field, Offsets, Parameter
from simt.cpp.symbols import DeviceVariable
from simt.errors import ArgumentError
from simt.ir.instructions import NOWHERE
from simt.ir.program import Space, c_strides
from simt.runtime.arguments import Arguments, integer
from simt.runtime.arrays import DeviceArray, view_of
from simt.runtime.callers import at_callers_line
from simt.runtime.device import DEFAULT_STREAM, DEVICE

_BYTE = np.dtype(np.uint8)


class VariableArray(DeviceArray):
    """A `__device__`, `__constant__` or `__managed__` variable, as Python sees it. A kernel takes it as a pointer."""

    def __init__(self, variable: DeviceVariable) -> None:
        dtype, shape = _element(variable.type) if variable.size else (_BYTE, (0,))
        super().__init__(variable.buffer, 0, shape, c_strides(shape, dtype.itemsize), dtype)
        self.name = variable.name

    def copy_to_host(self) -> np.ndarray:
        with at_callers_line:
            DEVICE.copy(host := np.empty(self.shape, self.dtype), self)
            DEVICE.synchronize(DEFAULT_STREAM)
        return host

    def copy_to_device(self, values: ArrayLike) -> None:
        """One value fills all of it."""
        with at_callers_line:
            host = np.empty(self.shape, self.dtype)
            try:
                is_narrowed = self.dtype.kind in "biu" and np.asarray(values).dtype.kind in "fc"
                host[...] = np.asarray(values).astype(self.dtype, casting="safe") if is_narrowed else values
            except (TypeError, ValueError, OverflowError) as error:
                raise ArgumentError(f"{self.name} has the shape {self.shape} and type {self.dtype}: {error}") from None
            DEVICE.copy(self, host)

    def __repr__(self) -> str:
        return f"<device variable {self.name}: {self.window()}>"


class Binder:
    """An argument is a Python value of its parameter's type, or else the parameter's own bytes."""

    def __init__(self) -> None:
        self._arguments = Arguments()
        self._offsets: list[tuple[int, int, int]] = []  # For each pointer: its place, its offset and its unit.
        self._hosts: dict[int, int] = {}  # A host array that is given twice is one allocation.

    def add(self, parameter: Parameter, value: Any) -> None:
        if parameter.is_table:
            self._add_table(parameter, value)
            return
        for field, leaf in zip(parameter.fields, field_values(parameter, value), strict=True):
            if isinstance(field.type, PointerTo):
                number, offset = self._pointer(field, leaf)
                self._arguments.scalars.append(integer(number))
                self._offsets.append((len(self._arguments.scalars), offset, field.unit))
            else:
                self._arguments.scalars.append(leaf)

    def _add_table(self, parameter: Parameter, value: Any) -> None:
        memory = np.zeros(parameter.type.size, _BYTE)
        if isinstance(value, bytes) and len(value) == memory.size:
            memory[:] = np.frombuffer(value, _BYTE)
        else:
            for field, leaf in zip(parameter.fields, field_values(parameter, value), strict=True):
                memory[field.offset : field.offset + leaf.itemsize].view(leaf.dtype)[0] = leaf
        number = self._arguments.add_host_array(memory.view(_element(parameter.type)[0]).reshape(()))
        self._arguments.buffers[number].space = Space.CONSTANT
        self._arguments.scalars.append(integer(number))

    def finish(self) -> tuple[Offsets, Arguments]:
        if not any(offset for _, offset, _ in self._offsets):
            return Offsets.NONE, self._arguments
        aligned = all(offset % unit == 0 for _, offset, unit in self._offsets)
        for place, offset, unit in reversed(self._offsets):
            self._arguments.scalars.insert(place, integer(offset // unit if aligned else offset))
        return Offsets.ALIGNED if aligned else Offsets.ANY, self._arguments

    def _pointer(self, field: Field, value: Any) -> tuple[int, int]:
        """The buffer's number and the offset."""
        arguments = self._arguments
        if isinstance(value, np.uint64):
            return self._address(field, (int(value) + 2**63) % 2**64 - 2**63)
        if not isinstance(value, np.ndarray):
            view = view_of(value) or _refuse(field.name, field.type, "it takes an array in the simulator's memory")
            return arguments.add_device_array(view), view.offset
        if id(value) in self._hosts:
            arguments.arrays.append((self._hosts[id(value)], 0, value.shape, value.strides, value.dtype))
        else:
            self._hosts[id(value)] = arguments.add_host_array(np.asarray(value))
        return self._hosts[id(value)], 0

    def _address(self, field: Field, address: int) -> tuple[int, int]:
        assert isinstance(field.type, PointerTo)
        dtype, shape = _element(field.type.target())
        found = DEVICE.nearest(address) if address else None
        if found is None:
            self._arguments.arrays.append((NOWHERE, 0, (0,), (dtype.itemsize,), dtype))
            return NOWHERE, address
        buffer, offset = found
        row = c_strides((1, *shape), dtype.itemsize)
        start = offset if 0 <= offset <= buffer.size else offset % row[0]
        view = DeviceArray(buffer, start, (max(0, buffer.extent - start) // row[0], *shape), row, dtype)
        return self._arguments.add_device_array(view), offset


@lru_cache(maxsize=1024)
def _element_of(target: Type, identity: int) -> tuple[np.dtype, tuple[int, ...]]:
    element, shape = types.unwrapped(target)
    return types.numpy_type(element), shape


def _element(target: Type | None) -> tuple[np.dtype, tuple[int, ...]]:
    return _element_of(target, id(target)) if target and target.size else (_BYTE, ())


def field_values(parameter: Parameter, value: Any) -> list[Any]:
    """For each field a NumPy scalar of its type. A pointer is an address, or an array that has been checked."""
    name, type_, fields = parameter
    if isinstance(value, np.void) and isinstance(type_, Struct):
        if not _holds(type_, value.dtype):
            _refuse(
                name, type_, f"the record's fields do not lie as its own do. Its dtype is {types.numpy_type(type_)}"
            )
        value = value.tobytes()
    if not isinstance(value, bytes):
        if isinstance(type_, (Number, PointerTo)):
            return [_flattened(name, type_, value, 0)[0][1]]
        found = dict(_flattened(name, type_, value, 0))
        return [found[field.offset] for field in fields]
    if len(value) != type_.size:
        _refuse(name, type_, f"it takes {type_.size} bytes, not {len(value)}")
    return [_scalar(value, field.type.dtype, field.offset) for field in fields]


@lru_cache(maxsize=1024)
def _scalar(data: bytes, dtype: np.dtype, offset: int) -> Any:
    """The same bytes give the same scalar, so the machine can tell that it has seen it before."""
    return np.frombuffer(data, dtype, 1, offset)[0]


def _flattened(name: str, type_: Type, value: Any, offset: int) -> list[tuple[int, Any]]:
    if isinstance(type_, Number):
        return [(offset, _number(name, type_, value))]
    if isinstance(type_, PointerTo):
        return [(offset, np.uint64(0) if value is None else _checked_array(name, type_, value))]
    if isinstance(type_, Array):
        members = [(f"[{index}]", at, part) for index, (at, part) in enumerate(types.parts(type_))]
    else:
        members = [(f".{member}", at, part) for member, at, part in types.named_members(type_)]
    own = [at + offset for _, at, part in members for offset, _ in types.leaves(part)]
    if own != [at for at, _ in types.leaves(type_)]:
        _refuse(name, type_, "its fields share bytes. Pass its bytes")
    if not isinstance(value, tuple | (np.ndarray if isinstance(type_, Array) else tuple)) or len(value) != len(members):
        wanted = (
            f"of {len(members)} values" if isinstance(type_, Array) else f"({', '.join(m[1:] for m, _, _ in members)})"
        )
        _refuse(name, type_, f"it takes a tuple {wanted}")
    pairs = zip(members, value, strict=True)
    return [leaf for (step, at, part), item in pairs for leaf in _flattened(name + step, part, item, offset + at)]


def _number(name: str, type_: Number, value: Any) -> Any:
    dtype = type_.dtype
    if type(value) is int and 0 <= value < 2**31 and dtype.itemsize >= 4:  # The commonest case needs no test.
        return integer(value, dtype)
    if not isinstance(value, (numbers.Real if dtype.kind == "f" else numbers.Integral) | np.bool_):
        _refuse(name, type_, f"it cannot take {_described(value)}")
    if dtype.kind == "b" and value not in (0, 1):
        _refuse(name, type_, f"it cannot take {value}")
    try:
        with np.errstate(over="raise"):
            return dtype.type(value if dtype.kind == "f" else np.asarray(value).item())
    except (OverflowError, FloatingPointError):
        _refuse(name, type_, f"{value} does not fit in it")


def _checked_array(name: str, type_: PointerTo, value: Any) -> Any:
    array = value if isinstance(value, np.ndarray) else view_of(value)
    if array is None and hasattr(value, "__cuda_array_interface__"):  # It is on a real GPU.
        return value
    if array is None or isinstance(array, np.ma.MaskedArray):
        hint = " Convert it with np.array()" if isinstance(value, list | range) else " Pass an array, or None for null"
        _refuse(name, type_, f"it cannot take {_described(value)}.{hint}")
    target = type_.target()
    if array.dtype.hasobject or not array.dtype.isnative or (target and not _holds(target, array.dtype)):
        wanted = f". It takes {_element(target)[0]}" if target else ""
        _refuse(name, type_, f"it cannot take an array of {array.dtype}{wanted}")
    if not (array if isinstance(array, np.ndarray) else array.window()).flags.c_contiguous:
        _refuse(name, type_, "a pointer has no strides, and this array is not C-contiguous. Copy it with .copy()")
    return array


def _holds(target: Type, dtype: np.dtype) -> bool:
    """Whether an array's elements are the target's, or the numbers that it is made of, as floats make a float4."""
    if isinstance(target, Number) and target.dtype == dtype:
        return True
    element = types.unwrapped(target)[0]
    wanted = [(at, leaf.dtype) for at, leaf in types.leaves(element)]
    if dtype.itemsize == element.size and (dtype == types.numpy_type(element) or _leaves_of(dtype) == wanted):
        return True
    if element.name in ("char", "__nv_bfloat16") and dtype.itemsize == element.size:
        return dtype.kind in "iuSV"
    return {each for _, each in wanted} == {dtype} and len(wanted) * dtype.itemsize == element.size


def _leaves_of(dtype: np.dtype, start: int = 0) -> list[tuple[int, np.dtype]]:
    if dtype.fields:
        return sorted(leaf for part, at, *_ in dtype.fields.values() for leaf in _leaves_of(part, start + at))
    part = dtype.base if dtype.shape else np.dtype(f"f{dtype.itemsize // 2}") if dtype.kind == "c" else None
    if part is None or not part.itemsize:
        return [(start, dtype)]
    return [leaf for at in range(start, start + dtype.itemsize, part.itemsize) for leaf in _leaves_of(part, at)]


def _described(value: Any) -> str:
    if isinstance(value, np.ndarray) or view_of(value):
        return "an array"
    return f"the {type(value).__name__} {value}" if isinstance(value, numbers.Number) else f"a {type(value).__name__}"


def _refuse(name: str, type_: Type, why: str) -> NoReturn:
    raise ArgumentError(f"The argument {name} is declared {type_.name}: {why}.")
