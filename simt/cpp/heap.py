"""The memory from which a kernel's `malloc` and `new` take.

It is one buffer, so that lanes with blocks of their own still access it together. A map says which of its bytes are
in use; blocks lie apart, and freed bytes rest for as long as there are others. All of its state is in the buffer, so
a copy of that is a heap too:

    the next free byte, the bytes left | a block's size, the block, a gap | ... | the map
"""

import numpy as np

from simt.machine.memory import FREED, IN_USE, Buffer
from simt.runtime.device import DEVICE

DEFAULT_BYTES = 8 << 20  # cudaLimitMallocHeapSize.
_LARGEST_LIMIT = 1 << 30
_HEADER = 16
_RESERVED = 3  # In the map: a live block's header.
_SPARE_BYTES = 24 << 20
_SMALLEST_GAP, _LARGEST_GAP = 48, 4096


def new_heap(limit: int) -> Buffer:
    limit = min(limit, _LARGEST_LIMIT)
    size = -(-2 * limit // _HEADER) * _HEADER + _SPARE_BYTES
    heap = DEVICE.adopt(np.zeros(2 * size, np.uint8))
    heap.extent, heap.has_map = size, True
    _words(heap)[:2] = _HEADER, limit
    return heap


def _words(heap: Buffer) -> np.ndarray:
    return heap.bytes.view(np.int64)


def allocate(heap: Buffer, sizes: list[int]) -> tuple[list[int], bool]:
    """Each block's offset, or 0 if there is no room; and whether the search began again from the heap's start."""
    words, states, starts, went_round = _words(heap), heap.bytes[heap.extent :], [], False
    for size in sizes:
        needed = _HEADER + size + min(max(size, _SMALLEST_GAP), _LARGEST_GAP)
        place, laps = int(words[0]), 0 if 0 <= size <= words[1] else 2
        while laps < 2:
            if place + needed > heap.extent:
                place, laps, went_round = _HEADER, laps + 1, True
            elif (taken := np.flatnonzero(states[place : place + needed] & IN_USE)).size:
                place += (int(taken[-1]) + _SMALLEST_GAP) // _HEADER * _HEADER
            else:
                break
        start = place + _HEADER
        starts.append(start if laps < 2 else 0)
        if laps < 2:
            words[0], words[1], words[place // 8] = place + needed + -needed % _HEADER, words[1] - size, size
            states[place : place + needed] = 0
            states[place:start], states[start : start + size] = _RESERVED, IN_USE
            heap.flags()[start // heap.grain : -(-(start + size) // heap.grain)] = True
    return starts, went_round


def release(heap: Buffer, starts: list[int]) -> tuple[list[int], bool]:
    """1 for each offset at which no live block starts. The offset 0 stands for a null pointer."""
    words, states, mistakes = _words(heap), heap.bytes[heap.extent :], []
    for start in starts:
        is_block = _HEADER < start < heap.extent and (states[start - _HEADER : start] == _RESERVED).all()
        mistakes.append(int(start != 0 and not is_block))
        if is_block:
            size = words[(start - _HEADER) // 8]
            words[1] += size
            states[start - _HEADER : start], states[start : start + size] = 0, FREED
    return mistakes, False
