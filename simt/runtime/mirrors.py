"""Pinned, mapped and managed memory of a Python host, whose every use of it cannot be seen.

Work runs at once, but the host must not see a result before it has waited for it. So each side has its own bytes.
The host's changes are found by comparison and go to the device; the device's are shown as their work is waited for.
"""

from typing import Any
from weakref import WeakSet

import numpy as np
from numpy.lib.array_utils import byte_bounds

from simt.machine.memory import Buffer
from simt.runtime.arrays import DeviceArray

MIRRORS: WeakSet["Mirror"] = WeakSet()
_PIECE = 1 << 18  # A small change to a large array costs a copy of this many bytes.
_BYTES_A_FETCH = 1 << 20  # Comparing so many takes about as long as an access that has to fetch.
_LEAST_FETCHES, _LEAST_BYTES_A_THREAD = 4, 256


class Mirror(Buffer):
    """`bytes` are the device's, and `host` the host's."""

    def __init__(self, host: np.ndarray) -> None:
        super().__init__(host.copy())
        self.host, self.start = host, host.ctypes.data
        self.edits: list[np.ndarray] = []  # The bytes that the host was found to have changed under pending work.
        self.in_use: slice | None = None  # Holds all that pending work may use.
        self.unnoted_uses = 0  # While there are any, the device's side may change where the stream check does not know.
        self._agreed_bytes = bytearray(host.data)  # The host's, when they were last compared or shown.
        self._agreed = np.frombuffer(self._agreed_bytes, np.uint8)
        self._on_offer, self._fetches_left = slice(0, 0), 0
        MIRRORS.add(self)

    @property
    def __array_interface__(self) -> dict[str, Any]:
        """An array made from this keeps it alive."""
        return self.host.__array_interface__

    def copy(self, contents: bool = True) -> Buffer:
        self.absorb(slice(0, self.size * contents))
        return super().copy(contents)

    def join_sides(self) -> None:
        self.absorb(slice(0, self.size))
        self.show(slice(0, self.size), None, is_alone=False)
        self.bytes, self._views = self.host, {}

    def _is_unchanged(self, side: np.ndarray, part: slice) -> bool:
        """NumPy has no comparison that stops at the first difference and makes no array."""
        return self.bytes is self.host or self._agreed_bytes.startswith(side[part].data, part.start)

    def absorb(self, part: slice) -> None:
        for start in range(part.start, part.stop, _PIECE):
            if not self._is_unchanged(self.host, piece := slice(start, min(start + _PIECE, part.stop))):
                self._take_changes(piece)

    def _take_changes(self, part: slice) -> None:
        used = self._in_use_within(part)
        if used.start == used.stop and (not self.unnoted_uses or self._is_unchanged(self.bytes, part)):
            self._agreed[part] = self.host[part]
            self.bytes[part] = self._agreed[part]
            return
        now = self.host[part].copy()
        changed = now != self._agreed[part]
        np.copyto(self.bytes[part], now, where=changed)
        self._agreed[part] = now
        if (edits := np.flatnonzero(changed[used.start - part.start : used.stop - part.start])).size:
            self.edits.append(edits + used.start)

    def _in_use_within(self, part: slice) -> slice:
        held = self.in_use or slice(0, 0)
        start = max(part.start, held.start)
        return slice(start, max(start, min(part.stop, held.stop)))

    def lend(self, part: slice) -> None:
        """Before work that may use this part. It counts as unnoted until it has run to its end."""
        self.absorb(part)
        self.unnoted_uses += 1
        self.in_use = _around(self.in_use or part, part)

    def lend_on_demand(self, part: slice) -> None:
        """Likewise, but what is not in use yet is compared only as the machine comes to it."""
        self.absorb(self._in_use_within(part))
        self.unnoted_uses += 1
        self._on_offer = _around(self._on_offer, part) if self.fetch else part
        self._fetches_left, self.fetch = (self._on_offer.stop - self._on_offer.start) // _BYTES_A_FETCH, self._fetch

    def _fetch(self, start: int, stop: int) -> None:
        wanted = slice(start, stop)
        self._fetches_left -= 1
        if self._fetches_left <= 0:
            wanted, self.fetch = _around(wanted, self._on_offer), None
        held = self.in_use or slice(start, start)
        self.absorb(slice(wanted.start, held.start))
        self.absorb(slice(held.stop, wanted.stop))
        self.in_use = _around(held, wanted)

    def show(self, part: slice, hidden: np.ndarray | None, is_alone: bool) -> None:
        """Gives the host the device's changes, but for the hidden bytes.

        `is_alone` says that the part was just absorbed, and that no other thread can have written to it since.
        """
        if self._is_unchanged(self.bytes, part):
            return
        if hidden is None and is_alone:
            self.host[part] = self._agreed[part] = self.bytes[part]
            return
        changed = self.bytes[part] != self._agreed[part]
        if hidden is not None:
            changed &= ~hidden
        np.copyto(self.host[part], self.bytes[part], where=changed)  # Another thread may be writing the rest.
        np.copyto(self._agreed[part], self.bytes[part], where=True if hidden is None else changed)


def _around(one: slice, other: slice) -> slice:
    return slice(min(one.start, other.start), max(one.stop, other.stop))


def is_vast(part: slice, threads: int) -> bool:
    """Whether so many threads are likely to use only a little of it."""
    return part.stop - part.start >= max(_LEAST_FETCHES * _BYTES_A_FETCH, threads * _LEAST_BYTES_A_THREAD)


def mirrored(host: np.ndarray) -> DeviceArray | None:
    """The device's side of a host array, if it lies in a Mirror."""
    if not (MIRRORS and host.size):
        return None
    start = host.ctypes.data
    low, high = (start, start + host.nbytes) if host.flags.forc else byte_bounds(host)
    for mirror in MIRRORS:
        if mirror.start <= low and high <= mirror.start + mirror.size:
            return DeviceArray(mirror, start - mirror.start, host.shape, host.strides, host.dtype)
    return None


def part_of(array: DeviceArray) -> slice:
    """The stretch of its buffer in which an array lies."""
    if not array.size:
        return slice(0, 0)
    if array.strides == (array.dtype.itemsize,):
        return slice(array.offset, array.offset + array.nbytes)
    reaches = [(length - 1) * stride for length, stride in zip(array.shape, array.strides, strict=True)]
    low = array.offset + sum([reach for reach in reaches if reach < 0])
    return slice(low, low + sum(map(abs, reaches)) + array.dtype.itemsize)


def handed_over(array: DeviceArray) -> np.ndarray:
    """Its memory, for a library that will use it unseen. A Mirror has only one side from then on."""
    if isinstance(mirror := array.buffer, Mirror):
        mirror.join_sides()
    return array.window()


def up_to_date(array: DeviceArray) -> DeviceArray:
    """The array, once its device side has what the host wrote."""
    if isinstance(array.buffer, Mirror):
        array.buffer.absorb(part_of(array))
    return array
