"""Copies and fills, and when each makes the host wait."""

from enum import IntEnum
from math import gcd
from typing import NamedTuple

import numpy as np

from simt.cpp.host.context import Context
from simt.cpp.host.device import require_device
from simt.cpp.host.errors import Code, Refusal
from simt.cpp.host.guard import Guard
from simt.cpp.host.memory import Memory, Pointer
from simt.cpp.host.streams import Streams
from simt.cpp.host.symbols import Symbols
from simt.runtime.arrays import DeviceArray
from simt.runtime.device import DEVICE


class Direction(IntEnum):
    HostToHost, HostToDevice, DeviceToHost, DeviceToDevice, Default = range(5)


class Box(NamedTuple):
    """One end of a copy. Its pitches are the bytes from a row to the next, and from a slice to the next."""

    address: int
    pitch: int = 0
    slice_pitch: int = 0


class Extent(NamedTuple):
    width: int
    height: int = 1
    depth: int = 1

    def reach(self, box: Box) -> int:
        return (self.depth - 1) * box.slice_pitch + (self.height - 1) * box.pitch + self.width


class Copies:
    """A `stream` of None means the call without Async in its name."""

    def __init__(self, context: Context, memory: Memory, streams: Streams, symbols: Symbols, guard: Guard) -> None:
        self._context, self._memory, self._streams = context, memory, streams
        self._symbols, self._guard = symbols, guard

    def _end(self, role: str, box: Box, extent: Extent, needs_device: bool) -> Pointer | None:
        """A GPU takes any memory that CUDA knows for the device's, and any at all for the host's."""
        pointer = self._memory.find(box.address)
        if not box.address:
            raise Refusal(f"the {role} is a null pointer")
        if pointer is None:
            if needs_device:
                raise Refusal(f"the {role} must be on the device, but it points to ordinary host memory")
            return None
        if pointer.buffer.freed:
            raise Refusal(f"the {role} was freed")
        if (reach := extent.reach(box)) > (room := pointer.allocation.size - pointer.offset):
            raise Refusal(f"it needs {reach:,} bytes of the {role}, which has {room:,}")
        return pointer

    def _copy(self, to: Box, source: Box, extent: Extent, kind: int, handle: int | None) -> None:
        stream, process = self._streams.find(handle or 0), self._context.process
        if kind > Direction.Default:
            raise Refusal(f"{kind} is not a cudaMemcpyKind", Code.InvalidMemcpyDirection)
        if 0 in extent:
            return
        target = self._end("destination", to, extent, kind in (Direction.HostToDevice, Direction.DeviceToDevice))
        origin = self._end("source", source, extent, kind in (Direction.DeviceToHost, Direction.DeviceToDevice))
        stays_on_device = all(end and not end.allocation.is_host_visible for end in (target, origin))
        waits = not target or (handle is None and not stays_on_device)
        if not self._context.errors.device_is_lost:
            # The widest cells keep the record of unwritten bytes coarse, and so quick.
            unit = gcd(16, extent.width, *to, *source)
            host = np.empty((*reversed(extent),) if not (target and origin) else 0, np.uint8)
            for index, rows in enumerate(() if origin else host):
                process.read_rows(source.address + index * source.slice_pitch, source.pitch, rows)
            ends = [(end, box) for end, box in ((target, to), (origin, source))]
            views = [_cells(end, box, extent, unit) if end else host.view(f"V{unit}") for end, box in ends]
            with self._guard.working_on([(end, extent.reach(box)) for end, box in ends if end]):
                DEVICE.copy(views[0], views[1], stream, name=self._context.call.name)
            for index, rows in enumerate(() if target else host):
                process.write_rows(to.address + index * to.slice_pitch, to.pitch, rows)
        if waits:
            self._context.synchronize(stream)

    def _fill(self, to: Box, value: int, extent: Extent, handle: int | None) -> None:
        stream = self._streams.find(handle or 0)
        if 0 in extent:
            return
        if to.pitch < extent.width and extent.height * extent.depth > 1:
            raise Refusal(f"the pitch, {to.pitch:,} bytes, is less than the width, {extent.width:,}")
        target, unit = self._end("destination", to, extent, True), gcd(16, extent.width, *to)
        assert target
        with self._guard.working_on([(target, extent.reach(to))]):
            cell = np.full(unit, value & 255, np.uint8).view(f"V{unit}")
            DEVICE.copy(_cells(target, to, extent, unit), cell, stream, name=self._context.call.name)
        if handle is None and target.allocation.is_host_visible:
            self._context.synchronize(stream)

    def cudaMemcpy(self, to: int, source: int, size: int, kind: int, stream: int | None = None) -> None:
        self._copy(Box(to), Box(source), Extent(size), kind, stream)

    def cudaMemcpyPeer(
        self, to: int, device: int, source: int, peer: int, size: int, stream: int | None = None
    ) -> None:
        require_device(device or peer)
        self.cudaMemcpy(to, source, size, Direction.DeviceToDevice, stream)

    def cudaMemcpy2D(
        self,
        to: int,
        to_pitch: int,
        source: int,
        pitch: int,
        width: int,
        height: int,
        kind: int,
        stream: int | None = None,
    ) -> None:
        _require_pitch(min(to_pitch, pitch), width, height)
        self._copy(Box(to, to_pitch), Box(source, pitch), Extent(width, height), kind, stream)

    def cudaMemcpy3D(self, parameters: int, stream: int | None = None) -> None:
        if not parameters:
            raise Refusal("the parameters are a null pointer")
        *fields, width, height, depth, kind = self._context.process.unpack(parameters, "19QI")
        boxes = []
        for _, x, y, z, address, pitch, _, rows in (fields[8:], fields[:8]):
            _require_pitch(pitch, width, height * depth)
            boxes.append(Box(address + x + (y + z * rows) * pitch, pitch, rows * pitch))
        self._copy(boxes[0], boxes[1], Extent(width, height, depth), kind, stream)

    def cudaMemcpyToSymbol(
        self, symbol: int, source: int, size: int, offset: int, kind: int, stream: int | None = None
    ) -> None:
        self.cudaMemcpy(self._in_symbol(symbol, size, offset, kind, Direction.HostToDevice), source, size, kind, stream)

    def cudaMemcpyFromSymbol(
        self, to: int, symbol: int, size: int, offset: int, kind: int, stream: int | None = None
    ) -> None:
        self.cudaMemcpy(to, self._in_symbol(symbol, size, offset, kind, Direction.DeviceToHost), size, kind, stream)

    def _in_symbol(self, symbol: int, size: int, offset: int, kind: int, usual: Direction) -> int:
        buffer = self._symbols.variable(symbol)
        if offset + size > buffer.size:
            raise Refusal(f"it needs {offset + size:,} bytes of the variable, which has {buffer.size:,}")
        if kind not in (usual, Direction.DeviceToDevice, Direction.Default):
            raise Refusal(f"the direction should be cudaMemcpy{usual.name}", Code.InvalidMemcpyDirection)
        return DEVICE.address_of(buffer) + offset

    def cudaMemset(self, to: int, value: int, size: int, stream: int | None = None) -> None:
        self._fill(Box(to), value, Extent(size), stream)

    def cudaMemset2D(self, to: int, pitch: int, value: int, width: int, height: int, stream: int | None = None) -> None:
        self._fill(Box(to, pitch), value, Extent(width, height), stream)

    def cudaMemset3D(
        self, to: int, pitch: int, rows: int, value: int, width: int, height: int, depth: int, stream: int | None = None
    ) -> None:
        self._fill(Box(to, pitch, rows * pitch), value, Extent(width, height, depth), stream)

    cudaMemcpyAsync, cudaMemcpy2DAsync, cudaMemcpy3DAsync = cudaMemcpy, cudaMemcpy2D, cudaMemcpy3D
    cudaMemcpyToSymbolAsync, cudaMemcpyFromSymbolAsync = cudaMemcpyToSymbol, cudaMemcpyFromSymbol
    cudaMemsetAsync, cudaMemset2DAsync, cudaMemset3DAsync = cudaMemset, cudaMemset2D, cudaMemset3D
    cudaMemcpyPeerAsync = cudaMemcpyPeer


def _require_pitch(pitch: int, width: int, rows: int) -> None:
    if pitch < width and rows:
        code = Code.InvalidPitchValue if rows > 1 else Code.InvalidValue
        raise Refusal(f"a pitch, {pitch:,} bytes, is less than the width, {width:,}", code)


def _cells(pointer: Pointer, box: Box, extent: Extent, unit: int) -> DeviceArray:
    shape, strides = (extent.depth, extent.height, extent.width // unit), (box.slice_pitch, box.pitch, unit)
    return DeviceArray(pointer.buffer, pointer.offset, shape, strides, np.dtype(f"V{unit}"))
