"""Turns the machine's numbers into the user's terms: threads, arrays and indices."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from simt.ir.arrays import NamedArray, indices_at
from simt.ir.instructions import Atomic, Indexed, Instruction, Store
from simt.ir.program import Space
from simt.machine.events import Event, Setup
from simt.machine.memory import Buffer
from simt.reports.findings import Site
from simt.reports.language import Language


class Scene(NamedTuple):
    """A launch, and the language in which to speak of it."""

    setup: Setup
    language: Language

    def site(self, event: Event[Any], label: str) -> Site:
        """The first of the event's lanes, at its instruction."""
        return Site(event.instruction.span, label, self.setup.geometry.thread(int(event.threads[0])), event.time)

    def element(self, buffer: int, byte: int, instruction: Indexed) -> tuple[NamedArray, tuple[int, ...] | None]:
        """The array and index of a byte. Of arrays that overlap, the one that the instruction names comes first."""
        arrays = sorted((a for a in self.setup.arrays if a.buffer == buffer), key=lambda a: a.name != instruction.array)
        # The kernel came to it by a pointer from memory, or from malloc.
        if not arrays or (arrays[0].space is Space.GLOBAL and self.setup.buffers[buffer].has_map):
            memory, dtype = self.setup.buffers[buffer], instruction.dtype
            start = _start_of_block(memory, byte) if memory.has_map else 0
            layout = start, ((memory.extent - start) // dtype.itemsize,), (dtype.itemsize,), dtype
            arrays = [NamedArray(instruction.array, memory.space, buffer, *layout)]
            if instruction.is_part or " " in instruction.array:  # The second is a phrase, as "a pointer" is.
                return arrays[0], None
        for array in arrays:
            if found := indices_at(array, np.array(byte, np.int64)):
                return array, tuple(map(int, found[0]))
        return arrays[0], None


def _start_of_block(heap: Buffer, byte: int) -> int:
    """In the map, the bytes of a block have one state, whether it is in use or freed, and the byte before another."""
    states = heap.bytes[heap.extent :]
    return byte + 1 - int((states[byte::-1] != states[byte]).argmax())


def verb(instruction: Instruction) -> str:
    if isinstance(instruction, Indexed) and instruction.asynchronous:
        return "starts a copy to" if isinstance(instruction, Store) else "starts a copy from"
    if isinstance(instruction, Atomic):
        return "atomically reads" if instruction.is_load else "atomically updates"
    return "writes" if isinstance(instruction, Store) else "reads"


def ranges(numbers: Sequence[int], most: int = 6) -> str:
    """Sorted numbers in short, such as "0-3, 8"."""
    members = set(numbers)
    starts, ends = ([number for number in numbers if number + side not in members] for side in (-1, 1))
    runs = [f"{start}-{end}" if end > start else str(start) for start, end in zip(starts, ends, strict=True)]
    return ", ".join(runs[:most] + ["..."] * (len(runs) > most))


def threads_of(event: Event[Any]) -> str:
    """Such as "threads 0-15, 32 of block 3 (and 17 in other blocks)"."""
    blocks, threads = np.divmod(event.threads, event.lanes.width)
    threads = threads[blocks == blocks[0]]
    text = f"thread{'s' * (threads.size > 1)} {ranges(threads.tolist(), 4)} of block {blocks[0]}"
    elsewhere = event.lanes.count - threads.size
    return f"{text} (and {elsewhere:,} in other blocks)" if elsewhere else text
