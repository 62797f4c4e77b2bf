"""What a trace is made of. A lane is named by its thread's number in the grid: block * threads per block + thread."""

from dataclasses import dataclass, field
from enum import StrEnum
from math import prod
from typing import NamedTuple

import numpy as np

from simt.ir.program import Space
from simt.source import Source, Span


class Action(StrEnum):
    ASSIGN = "assign"
    LOAD = "load"
    STORE = "store"
    ATOMIC = "atomic"
    SHUFFLE = "shuffle"
    VOTE = "vote"  # Any other collective with a result.
    WAIT = "wait"
    RESUME = "resume"
    EXIT = "exit"


@dataclass(eq=False)
class Array:
    """An array, and what its `kept` cells held at the start. Offset and strides are in bytes of a buffer."""

    name: str
    space: Space
    buffer: int
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: np.dtype
    kept: np.ndarray | None = None  # None for shared and local memory, which start with nothing written.
    initial: np.ndarray | None = None
    undefined: np.ndarray | None = None
    # If some blocks were not recorded, for each kept cell: how often they wrote it, how many effects had been recorded
    # at the first and the last of those writes, and (if the recording is complete) what the launch left there.
    unseen: np.ndarray | None = None
    unseen_from: np.ndarray | None = None
    unseen_until: np.ndarray | None = None
    final: np.ndarray | None = None
    final_undefined: np.ndarray | None = None
    rank: int | None = None  # If it is a neighbour's shared array, that block's in the cluster.

    @property
    def size(self) -> int:
        return prod(self.shape)

    def addresses(self, cells: np.ndarray) -> np.ndarray:
        """The first byte of each cell. Cells are numbered as in `ndarray.flat`."""
        indices = np.unravel_index(cells, self.shape)
        return self.offset + np.dot(self.strides, indices)


class Fragment(NamedTuple):
    """One matrix of a product. `values` has a row for each item that a lane holds, and a column for each lane."""

    name: str
    holders: np.ndarray  # For each cell, its item times 32 plus its lane in the warp.
    values: np.ndarray


@dataclass(eq=False)
class Effect:
    """One thing that some lanes did. Each NumPy array here has an entry for each of `lanes`.

    `name` is that of the variable, the array or the warp function; for waiting it may also be "barrier".
    A pointer's `values` are texts, such as "&a[3]".
    An atomic's `values` are what the cells hold once all the lanes have had their turn.
    """

    action: Action
    name: str
    span: Span
    lanes: np.ndarray
    values: np.ndarray | None = None  # Assigned, loaded, stored or received; or offered, while lanes wait.
    undefined: np.ndarray | None = None  # Where the value means nothing. None if it is defined in every lane.
    inputs: np.ndarray | None = None  # What the value was made from, as places in `Trace.input_sets`.
    function: str | None = None  # The one that owns the variable.
    is_copy: bool = False  # The variable was only given a value that existed before this line.
    array: Array | None = None
    cells: np.ndarray | None = None
    width: int | None = None  # The first of cells that a GPU moves at once has the bytes of all, the others 0.
    found: np.ndarray | None = None  # What an atomic returned, if the kernel keeps it.
    senders: np.ndarray | None = None  # The lane that each one read in a shuffle.
    landed: np.ndarray | None = None  # For an asynchronous copy's store: the number of the effect that waited for it.
    fragments: tuple[Fragment, ...] = ()  # Of a product on the tensor cores: A, B and the result D.

    @property
    def indices(self) -> tuple[np.ndarray, ...]:
        """The cells of a memory access, as NumPy takes them: `host_array[effect.indices]`."""
        assert self.array is not None and self.cells is not None
        return np.unravel_index(self.cells, self.array.shape)


@dataclass(eq=False)
class Step:
    """A line of source, run by a group of lanes. Lanes that it frees from waiting have their effects here too."""

    number: int
    source: Source
    line: int
    lanes: np.ndarray
    effects: list[Effect] = field(default_factory=list)
    taken: np.ndarray | None = None  # For the line of an `if` or a loop, whether its test held in each lane.

    @property
    def text(self) -> str:
        return self.source.lines[self.line - self.source.first_line].strip()

    def _having(self, *actions: Action) -> list[Effect]:
        return [effect for effect in self.effects if effect.action in actions]

    @property
    def assignments(self) -> list[Effect]:
        return self._having(Action.ASSIGN)

    @property
    def accesses(self) -> list[Effect]:
        return self._having(Action.LOAD, Action.STORE, Action.ATOMIC)

    @property
    def shuffles(self) -> list[Effect]:
        return self._having(Action.SHUFFLE)

    @property
    def waits(self) -> list[Effect]:
        return self._having(Action.WAIT)

    def __repr__(self) -> str:
        return f"<step {self.number}, line {self.line}, {self.lanes.size} lanes: {self.text}>"
