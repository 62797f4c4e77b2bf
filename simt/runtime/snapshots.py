"""Copies of a launch's arguments, for a launch that must leave no mark."""

from collections.abc import Iterable, Sequence
from copy import copy
from typing import Any

import numpy as np

from simt.machine.memory import Buffer
from simt.runtime.arrays import view_of


class Snapshot(tuple[Any, ...]):
    """Arguments with the same contents, aliases and undefined cells as others."""

    stand_ins: dict[Buffer, Buffer]  # For each allocation of the program's, the copy that a launch is to use.


def copied(args: Sequence[Any], reachable: Iterable[Buffer] = ()) -> Snapshot:
    """`reachable` is device memory that the kernel comes to by itself. A Snapshot has that with it."""
    earlier = args.stand_ins if isinstance(args, Snapshot) else {}
    buffers: dict[Buffer, Buffer] = {}
    hosts: dict[int, Any] = {}

    def twin_of(buffer: Buffer) -> Buffer:
        if buffer not in buffers:
            buffers[buffer] = buffer.copy()
        return buffers[buffer]

    def clone(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple_like(value, list(map(clone, value)))
        if (view := view_of(value)) is not None:
            twin = copy(view)
            twin.buffer = twin_of(view.buffer)
            return twin
        if isinstance(value, np.ndarray | np.void):
            dense = hosts.setdefault(id(value), value.copy("K"))
            # An array with gaps is refused by the launch, and a copy would hide that.
            return dense if value.flags.forc or dense.strides == value.strides else value
        return value

    snapshot = Snapshot(map(clone, args))
    originals = {buffer: buffer for buffer in (*buffers, *reachable)} | earlier
    snapshot.stand_ins = {original: twin_of(latest) for original, latest in originals.items()}
    return snapshot


def tuple_like(original: tuple[Any, ...], items: list[Any]) -> tuple[Any, ...]:
    """A named tuple stays one."""
    return getattr(original, "_make", tuple)(items)
