"""Turns the machine's numbers into the user's terms: threads, arrays and indices."""

from collections.abc import Sequence

import numpy as np

from simt.checks.findings import Site, Thread
from simt.ir.instructions import Atomic, Indexed, Instruction, Store
from simt.machine.geometry import Geometry, coordinates
from simt.machine.lanes import Lanes
from simt.machine.machine import Machine
from simt.machine.memory import NamedArray
from simt.machine.wave import Wave


def thread_numbered(geometry: Geometry, number: int) -> Thread:
    block, thread = divmod(number, geometry.threads)
    return Thread(block, thread, coordinates(block, geometry.grid), coordinates(thread, geometry.block))


def site(wave: Wave, lanes: Lanes, instruction: Instruction, label: str) -> Site:
    """The first of the lanes, at the instruction, now."""
    geometry = wave.machine.geometry
    thread = thread_numbered(geometry, wave.first_block * geometry.threads + int(lanes.ids[0]))
    return Site(instruction.span, label, thread, wave.machine.time)


def element(
    machine: Machine, buffer: int, byte: int, instruction: Indexed
) -> tuple[NamedArray, tuple[int, ...] | None]:
    """The array and index of a byte. Of arrays that overlap, the one that the instruction names comes first."""
    arrays = sorted((a for a in machine.arrays if a.buffer == buffer), key=lambda a: a.name != instruction.array)
    indexed = ((array, array.index_of(byte)) for array in arrays)
    return next(((array, index) for array, index in indexed if index is not None), (arrays[0], None))


def subscripted(name: str, index: Sequence[int | None] | None) -> str:
    return f"{name}[{', '.join('...' if i is None else str(i) for i in index)}]" if index else name


def verb(instruction: Instruction) -> str:
    return {Store: "writes", Atomic: "atomically updates"}.get(type(instruction), "reads")


def threads_of(wave: Wave, lanes: Lanes) -> str:
    """Such as "threads 0-15, 32 of block 3 (and 17 more in other blocks)"."""
    block = lanes.first[0]
    threads = lanes.ids[lanes.ids // lanes.width == block] % lanes.width
    spans = np.split(threads, np.flatnonzero(np.diff(threads) > 1) + 1)
    listed = ", ".join(f"{span[0]}-{span[-1]}" if span.size > 1 else str(span[0]) for span in spans[:4])
    text = f"thread{'s' * (threads.size > 1)} {listed}{', ...' * (len(spans) > 4)} of block {wave.first_block + block}"
    elsewhere = lanes.count - threads.size
    return f"{text} (and {elsewhere:,} in other blocks)" if elsewhere else text
