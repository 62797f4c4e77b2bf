"""Turns the bytes that a lane touched into a cell of an array that the user would recognise."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import gcd

import numpy as np

from simt.ir.arithmetic.dtypes import FLOAT16, INT64, UINT16
from simt.ir.arrays import indices_at
from simt.ir.instructions import NOWHERE, RANK_BIT, Atomic, Indexed, named_rank
from simt.ir.program import Space, c_strides
from simt.machine.events import Access, Setup, Step
from simt.machine.memory import Buffer
from simt.tracing.steps import Array, Effect
from simt.tracing.unseen import UnseenWrites

KEPT_WHOLE = 4096  # Of a larger array, only the cells near those that recorded lanes touch are kept.
_NEIGHBOURHOOD, _MOST_NEIGHBOURHOODS = 64, 1024


class Catalogue:
    """The launch's arrays. Each field of a record is one, and so is each view that carves up dynamic shared memory."""

    def __init__(self, setup: Setup) -> None:
        self._buffers = list(setup.buffers)
        self._before = [buffer.copy() for buffer in setup.buffers]
        self._declared = [part for named in setup.arrays for part in _by_field(Array(*named))]
        allocations = setup.program.allocations
        self._dynamic = {int(setup.uniform[each.register]) for each in allocations if each.size is None}
        self._named = {array.buffer: array for array in reversed(setup.arrays)}
        self._of_halves = {array.buffer for array in setup.arrays if array.dtype == FLOAT16} - self._dynamic
        self._views: dict[tuple[object, ...], Array] = {}

    def locate(self, step: Step, access: Access, bytes_: np.ndarray) -> tuple[Array, np.ndarray]:
        """The array that the instruction uses, and the cells at these bytes."""
        instruction, buffer = access.instruction, access.number
        declared = [each for each in self._declared if each.buffer == buffer and each.dtype == instruction.dtype]
        declared.sort(key=lambda array: array.name != instruction.array)
        if buffer in self._dynamic and (view := self._indexed_view(step, instruction, buffer)):
            declared.insert(0, view)
        for array in declared:
            if (cells := _cells_at(array, bytes_)) is not None:
                return array, cells
        memory, unit = access.buffer, access.unit
        length = (memory.size - instruction.dtype.itemsize) // unit + 1
        # The indices count from the start of the memory, so it cannot have the name of one block or member.
        name = instruction.array
        if memory.has_map or instruction.is_part:
            name = "the heap" if memory.has_map else f"({name.partition('.')[0]} as {instruction.dtype})"
        whole = Array(name, memory.space, buffer, 0, (length,), (unit,), instruction.dtype)
        return self._remembered(whole), bytes_ // unit

    def as_declared(self, access: Access) -> list[Access]:
        """Tensor cores take halves packed in integers. Such a load or store is shown as the halves that it moves."""
        instruction, values, size = access.instruction, access.values, access.instruction.dtype.itemsize
        is_packed = access.number in self._of_halves and instruction.dtype.kind in "iu" and access.unit % 2 == 0
        if not is_packed or values is None or isinstance(instruction, Atomic):
            return [access]
        widths = [size if instruction.width is None else instruction.width] + [0] * (size // 2 - 1)
        return [
            replace(
                access,
                instruction=replace(instruction, dtype=FLOAT16, width=width),
                position=access.position * (access.unit // 2) + part,
                unit=2,
                run=None,
                values=(values >> 16 * part).astype(UINT16).view(FLOAT16),
            )
            for part, width in enumerate(widths)
        ]

    def of_neighbour(self, array: Array, rank: int) -> Array:
        return self._views.setdefault((array, rank), replace(array, name=f"{array.name}@{rank}", rank=rank))

    def pointers(self, buffers: np.ndarray, bytes_: np.ndarray) -> np.ndarray:
        """Each as text, such as "&tile[1][0]"."""
        distinct, places = np.unique(np.stack([buffers, bytes_], axis=1), axis=0, return_inverse=True)
        return np.array([self._pointer(*each) for each in distinct.tolist()])[places.reshape(-1)]

    def _pointer(self, buffer: int, byte: int) -> str:
        if buffer == NOWHERE:
            return hex(byte % 2**64) if byte else "nullptr"
        if buffer not in self._named:
            return hex(self._before[buffer].address + byte)
        array = self._named[buffer]
        named = named_rank(byte) if array.space is Space.SHARED else 0
        rest, subscripts = byte - (named << RANK_BIT) - array.offset, f"@{named - 1}" * bool(named)
        for stride in array.strides:  # The first index may lie outside the array, as a pointer may.
            index, rest = divmod(rest, stride) if stride else (0, rest)
            subscripts += f"[{index}]"
        return f"&{array.name}{subscripts}" + f" + {rest} bytes" * bool(rest)

    def _indexed_view(self, step: Step, instruction: Indexed, buffer: int) -> Array | None:
        """The view that the instruction indexes, unless it differs from lane to lane."""
        args, unit = instruction.address_args, instruction.unit
        offset, shape, strides = (
            step.values[args[1]],
            [step.values[r] for r in args[3::3]],
            [step.values[r] for r in args[4::3]],
        )
        if not shape or any(part.ndim for part in (offset, *shape, *strides)):
            return None
        layout = int(offset) * unit, tuple(map(int, shape)), tuple(int(stride) * unit for stride in strides)
        return self._remembered(Array(instruction.array, Space.SHARED, buffer, *layout, instruction.dtype))

    def _remembered(self, view: Array) -> Array:
        return self._views.setdefault((view.buffer, view.dtype, view.offset, view.shape, view.strides), view)

    def finished(self, effects: Sequence[Effect], unseen: UnseenWrites | None, is_complete: bool) -> list[Array]:
        """The arrays to show, with what they held at the start, and what `unseen` blocks did to them."""
        touched: dict[Array, list[np.ndarray]] = {}
        for effect in effects:
            if effect.array is not None and effect.cells is not None:
                touched.setdefault(effect.array, []).append(effect.cells)
        fixed = [array for array in self._declared if array in touched or array.buffer not in self._dynamic]
        arrays = [*fixed, *(view for view in self._views.values() if view in touched)]
        for array in arrays:
            if array.buffer < len(self._before):
                array.kept = _kept_cells(array, touched.get(array, []))
                addresses = array.addresses(array.kept) if array.size else array.kept
                array.initial, array.undefined = _contents(self._before[array.buffer], array, addresses)
                if unseen:
                    unseen.describe(array, addresses)
                if array.unseen is not None and array.unseen.any() and is_complete:
                    array.final, array.final_undefined = _contents(self._buffers[array.buffer], array, addresses)
        return arrays


def _kept_cells(array: Array, touched: list[np.ndarray]) -> np.ndarray:
    """Both ends of a large array are kept too, since that is where a bad index is shown."""
    if array.size <= KEPT_WHOLE:
        return np.arange(array.size)
    near = np.unique(np.concatenate([[0], *touched]) // _NEIGHBOURHOOD)[:_MOST_NEIGHBOURHOODS]
    runs = np.union1d(near, np.array([array.size - _NEIGHBOURHOOD, array.size - 1]) // _NEIGHBOURHOOD)
    kept = (runs[:, None] * _NEIGHBOURHOOD + np.arange(_NEIGHBOURHOOD)).reshape(-1)
    return kept[kept < array.size]


def _contents(buffer: Buffer, array: Array, addresses: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """The values at these addresses, and which of them are undefined."""
    undefined = (
        None if buffer.undefined is None else buffer.undefined[addresses // buffer.grain % buffer.undefined.size]
    )
    return buffer.cells(array.dtype, 1)[addresses], undefined


def _by_field(array: Array) -> Iterator[Array]:
    """Arrays of plain numbers, each with at least one axis."""
    if not array.dtype.fields:
        array = _as_numbers(array)
        yield array if array.shape else replace(array, shape=(1,), strides=(array.dtype.itemsize,))
        return
    for name, (dtype, offset, *_) in array.dtype.fields.items():
        if dtype.base.kind in "biufcmMV":
            shape, strides = array.shape + dtype.shape, array.strides + c_strides(dtype.shape, dtype.base.itemsize)
            layout = array.offset + offset, shape, strides, dtype.base
            yield from _by_field(Array(f"{array.name}.{name}", array.space, array.buffer, *layout))


def _as_numbers(array: Array) -> Array:
    """Times are shown as their counts, and opaque cells, such as bfloat16 or `__int128`, as their words."""
    if array.dtype.kind in "biufc":
        return array
    size = array.dtype.itemsize
    word = INT64 if array.dtype.kind in "mM" else np.dtype(f"u{gcd(size, 8)}")
    if word.itemsize == size:
        return replace(array, dtype=word)
    shape, strides = (*array.shape, size // word.itemsize), (*array.strides, word.itemsize)
    return replace(array, dtype=word, shape=shape, strides=strides)


def _cells_at(array: Array, bytes_: np.ndarray) -> np.ndarray | None:
    """None unless every byte is the start of a cell."""
    found = indices_at(array, bytes_)
    if found is None or found[1].any():
        return None
    return sum((index * weight for index, weight in zip(found[0], c_strides(array.shape, 1), strict=True)), 0 * bytes_)
