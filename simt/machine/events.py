"""What the machine tells its observers. Checks, costs and traces are all built from these events.

An event describes all the lanes that ran an instruction together. Observers may keep its arrays, which are
never changed afterwards, but not a Group, which is.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from simt.ir.instructions import Barrier, Collective, Fence, Indexed, Instruction
from simt.ir.operation import LaneValues
from simt.machine.lanes import Lanes

if TYPE_CHECKING:
    from simt.machine.access import Access
    from simt.machine.machine import Machine
    from simt.machine.registers import Group
    from simt.machine.taint import Origin
    from simt.machine.wave import Wave


class State(Enum):
    RUNNING = auto()
    AT_BARRIER = auto()
    AT_COLLECTIVE = auto()


class Place(NamedTuple):
    """Where some lanes stand. `mask` is the first one's, if they wait at a collective."""

    wave: "Wave"
    lanes: Lanes
    instruction: Instruction
    state: State
    mask: int | None = None


class Trouble(Enum):
    DIFFERENT_BARRIERS = auto()
    EXITED_BEFORE_GRID_SYNC = auto()
    CALLER_NOT_IN_MASK = auto()
    MASKS_DIFFER = auto()
    COLLECTIVE_NEVER_MET = auto()
    STATE_REPEATS = auto()


class Use(Enum):
    """What an undefined value decided."""

    BRANCH = auto()
    INDEX = auto()
    GLOBAL_STORE = auto()
    LANE = auto()


@dataclass
class BadIndex:
    """`index` and `shape` are the first lane's. They are None on the axes that an earlier step did not record."""

    instruction: Indexed
    index: tuple[int | None, ...]
    shape: tuple[int | None, ...]


class Observer:
    """Does nothing; override what you need. `wave.machine.time` orders the events of a launch."""

    # An observer that sets this gets `step`, on a program that keeps every branch and assignment of the source.
    watches_steps = False

    def begin(self, machine: "Machine") -> None: ...

    def end(self, machine: "Machine") -> None:
        """Called after a fault too."""

    def begin_wave(self, wave: "Wave") -> None: ...

    def end_wave(self, wave: "Wave") -> None: ...

    def progress(self, machine: "Machine") -> None:
        """Called now and then during a long launch."""

    def step(self, group: "Group", instruction: Instruction) -> None:
        """After an instruction, or before it if it ends a block: the lanes then branch, exit or start to wait."""

    def access(self, access: "Access") -> None:
        """A load, store or atomic, before its step. Lanes whose index was bad are left out."""

    def barrier(self, wave: "Wave", lanes: Lanes, instruction: Barrier, result: LaneValues | None) -> None:
        """These lanes pass a barrier. They are all that is alive of their blocks."""

    def warp_sync(self, wave: "Wave", lanes: Lanes, mask: LaneValues) -> None:
        """These lanes pass a syncwarp, perhaps at several places in the source."""

    def collective(
        self,
        wave: "Wave",
        lanes: Lanes,
        instruction: Collective,
        results: Sequence[LaneValues],
        source: LaneValues | None,
    ) -> None:
        """These lanes pass a collective. For a shuffle, `source` is the lane of its warp that each one read."""

    def fence(self, wave: "Wave", lanes: Lanes, instruction: Fence) -> None: ...

    def printed(self, text: str) -> None: ...

    def wrapped_index(self, wave: "Wave", lanes: Lanes, bad: BadIndex) -> None:
        """A negative index, which numba counts from the end."""

    def zero_divisor(self, wave: "Wave", lanes: Lanes, instruction: Instruction) -> None: ...

    def out_of_bounds(self, wave: "Wave", lanes: Lanes, bad: BadIndex) -> None: ...

    def undefined_use(self, wave: "Wave", lanes: Lanes, instruction: Instruction, use: Use, origin: "Origin") -> None:
        """`origin` is that of the first lane's value."""

    def trouble(self, trouble: Trouble, places: Sequence[Place]) -> None:
        """The lanes cannot go on, and the launch stops."""
