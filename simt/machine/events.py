"""What the machine tells its observers. Checks, costs and traces are all built from these events.

An event is plain data about all the lanes that ran an instruction together. It is never changed once it is sent, so
observers may keep it. Only a Buffer, which is the memory itself, goes on changing.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from simt.ir import instructions as ir
from simt.ir.analysis import Analysis
from simt.ir.arrays import NamedArray
from simt.ir.geometry import Geometry
from simt.ir.program import Program
from simt.ir.values import LaneValues
from simt.machine.lanes import Lanes
from simt.machine.memory import Buffer

Cause = TypeVar("Cause", bound=ir.Instruction, covariant=True)


@dataclass(eq=False, slots=True)
class Setup:
    """A launch as it begins. `buffers` are the global and constant ones; shared and local ones are numbered on."""

    program: Program
    analysis: Analysis
    geometry: Geometry
    buffers: Sequence[Buffer]
    arrays: Sequence[NamedArray]
    uniform: dict[ir.Register, LaneValues]  # Constants, arguments, and the numbers of the kernel's own buffers.
    uses: Mapping[int, set[type[ir.Indexed]]]  # The kinds of access that may reach each array's buffer.


@dataclass(eq=False, slots=True)
class Batch:
    """Consecutive blocks that run together. An event's lanes are counted from the first of them."""

    first_block: int
    lanes: Lanes


class Progress(NamedTuple):
    blocks_done: int
    steps: int


@dataclass(eq=False, slots=True)
class Event(Generic[Cause]):
    batch: Batch
    lanes: Lanes
    instruction: Cause
    time: int  # Orders the events of a launch.

    @property
    def threads(self) -> np.ndarray:
        """The lanes' numbers in the grid."""
        return self.lanes.ids + self.batch.first_block * self.lanes.width


@dataclass(eq=False, slots=True)
class Step(Event[ir.Instruction]):
    """The values of the instruction's registers, and of those that are undefined in any lane, which lanes."""

    values: dict[ir.Register, LaneValues]
    undefined: dict[ir.Register, LaneValues]


@dataclass(eq=False, slots=True)
class Access(Event[ir.Indexed]):
    """`position` counts `unit` bytes from the start of the lane's row of buffer `number`, even to a neighbour's row."""

    buffer: Buffer
    number: int
    position: LaneValues
    unit: int
    run: range | None = None  # The positions, if each lane of a large launch has the one after its neighbour's.
    values: LaneValues | None = None  # Loaded or stored; for an atomic, the old ones if the kernel keeps them.


@dataclass(eq=False, slots=True)
class BarrierPassed(Event[ir.Barrier]):
    """The lanes are all that is alive of their blocks; of the whole batch, `alive` are."""

    alive: int
    vote: LaneValues | None


@dataclass(eq=False, slots=True)
class WarpSynced(Event[ir.Collective]):
    mask: LaneValues


@dataclass(eq=False, slots=True)
class Exchanged(Event[ir.Collective]):
    results: Sequence[LaneValues]
    source: LaneValues | None  # For a shuffle, the lane of its warp that each one read.


@dataclass(eq=False, slots=True)
class AtGate(Event[ir.Arrive | ir.Await]):
    """For each lane: a key for its gate in the batch, and the phase that it arrived in or has seen end."""

    keys: np.ndarray
    phases: np.ndarray


@dataclass(eq=False, slots=True)
class BadIndex(Event[ir.Indexed]):
    """`index` and `shape` are the first lane's. They are None on the axes that an earlier step did not record."""

    index: tuple[int | None, ...]
    shape: tuple[int | None, ...]


@dataclass(eq=False, slots=True)
class BadAddress(Event[ir.Indexed]):
    """`byte` is the first lane's, counted from the start of its row of the buffer."""

    buffer: Buffer
    number: int
    byte: int


class Use(Enum):
    """What an undefined value decided."""

    BRANCH = auto()
    INDEX = auto()
    GLOBAL_STORE = auto()
    LANE = auto()
    PRINT = auto()


class Origin(NamedTuple):
    """An Unset, a load of unwritten memory, a shuffle from an absent lane, or a Locate with a bad index.

    `detail` is the byte read, the absent lane, or the bad index, which is on `axis`, of `extent` elements.
    """

    instruction: ir.Instruction
    buffer: int | None = None
    axis: int = 0
    extent: int | None = None
    detail: int = 0


@dataclass(eq=False, slots=True)
class UndefinedUse(Event[ir.Instruction]):
    use: Use
    origin: Origin  # Of the first lane's value.


@dataclass(eq=False, slots=True)
class Place(Event[ir.Instruction]):
    """Where some lanes stand. `mask` is the first one's, if they wait at a collective; or what a Demand shows."""

    waiting: bool = True
    mask: int | None = None


class Trouble(Enum):
    DIFFERENT_BARRIERS = auto()
    EXITED_BEFORE_GRID_SYNC = auto()
    DIFFERENT_TRIPS = auto()
    CALLER_NOT_IN_MASK = auto()
    MASKS_DIFFER = auto()
    COLLECTIVE_NEVER_MET = auto()
    STATE_REPEATS = auto()
    PART_OF_A_WARP = auto()
    PHASE_NEVER_ENDS = auto()
    DEMAND_NOT_MET = auto()


class Stall(NamedTuple):
    trouble: Trouble
    places: Sequence[Place]
    blocks_started: int
    can_go_on: bool = False


class Observer:
    """Does nothing; override what you need."""

    # An observer that sets this gets `step`, on a program that keeps every branch and assignment of the source.
    watches_steps = False
    # One that sets this may get a loop's loads as one access, with no values, in which a lane comes once for each trip.
    merges_trips = False

    def begin(self, setup: Setup) -> None: ...

    def end(self) -> None:
        """Called after a fault too."""

    def begin_batch(self, batch: Batch) -> None: ...

    def end_batch(self, batch: Batch) -> None: ...

    def progress(self, progress: Progress) -> None:
        """Called now and then during a long launch."""

    def step(self, step: Step) -> None:
        """After an instruction, or before it if it is a terminator: the lanes then branch, exit or start to wait."""

    def watches(self, buffer: Buffer, number: int, atomics: bool) -> bool:
        """Whether it wants the atomics on this buffer, or its loads and stores. What nobody wants runs quicker."""
        return True

    def access(self, access: Access) -> None:
        """A load, store or atomic, before its step. Lanes whose index or address was bad are left out."""

    def barrier(self, event: BarrierPassed) -> None: ...

    def warp_sync(self, event: WarpSynced) -> None:
        """Once for all the lanes that meet at a syncwarp, though they may stand at several places in the source."""

    def collective(self, event: Exchanged) -> None: ...

    def arrived(self, event: AtGate) -> None: ...

    def awaited(self, event: AtGate) -> None: ...

    def copy_group(self, event: Step) -> None: ...

    def exited(self, event: Event[ir.Exit]) -> None:
        """Only in a program with gates."""

    def fence(self, event: Event[ir.Fence]) -> None: ...

    def begins_to_wait(self, event: Step) -> None:
        """At a loop that only asks the event's question. The values are those that the answer is held against."""

    def recycled(self, buffer: Buffer) -> None:
        """A heap hands out bytes again, so what was done to them before no longer counts."""

    def printed(self, text: str) -> None: ...

    def failed(self, event: Event[ir.Exit]) -> None:
        """These lanes end with an error, as at a failed assertion. The others go on."""

    def stopped(self, event: Event[ir.Exit]) -> None:
        """The same, where the language lets it pass without a word."""

    def wrapped_index(self, event: BadIndex) -> None: ...

    def zero_divisor(self, event: Event[ir.Compute]) -> None: ...

    def out_of_bounds(self, event: BadIndex) -> None: ...

    def outside_allocation(self, event: BadAddress) -> None: ...

    def misaligned(self, event: BadAddress) -> None: ...

    def undefined_use(self, event: UndefinedUse) -> None: ...

    def waits_for_later_block(self, place: Place) -> None:
        """These lanes cannot go on until a block that has not started does."""

    def stall(self, stall: Stall) -> None:
        """The launch stops, unless it can go on and an observer overlooks this."""

    def overlooks(self, origin: Origin | None = None) -> bool:
        """Whether the user knows of all the faults so far; or else, of all that this undefined value may cause."""
        return False
