"""The machine's instructions. Operands are register numbers; a register holds one scalar for each lane."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import Any

import numpy as np

from simt.ir.opcodes import Operation
from simt.ir.tensors import Product, Routes
from simt.source import Span

Register = int
NOWHERE = -1  # The number of a buffer with no bytes, into which null, host and wild pointers point.
# An offset into shared memory has, from this bit up, 0 for the block's own, or else 1 plus a rank in its cluster.
RANK_BIT = 24


def named_rank(offset: Any) -> Any:
    """Those bits of an offset in bytes, which may have strayed a little below its array."""
    return offset + (1 << RANK_BIT - 1) >> RANK_BIT


@dataclass(eq=False, slots=True)
class Instruction:
    """Reads the registers `args` and writes the registers `results`."""

    span: Span
    results: tuple[Register, ...] = ()
    args: tuple[Register, ...] = ()
    free: bool = field(default=False, kw_only=True)  # The compiled kernel has no such work, so it is not counted.


# ---- values


@dataclass(eq=False, slots=True, kw_only=True)
class Compute(Instruction):
    operation: Operation


@dataclass(eq=False, slots=True, kw_only=True)
class MapRank(Compute):
    """Works out how to move a pointer into a neighbour's shared memory. Only a program that has one can reach that."""


@dataclass(eq=False, slots=True)
class Move(Instruction):
    """Copies all `args` to `results` at once, where paths join."""


@dataclass(eq=False, slots=True)
class NextTrip(Move):
    """Adds one to a count of a loop's trips. Like a move, it is no work of the user's."""


@dataclass(eq=False, slots=True)
class Select(Instruction):
    """`args[1]` where `args[0]` holds, else `args[2]`: a short branch without the divergence."""


@dataclass(eq=False, slots=True, kw_only=True)
class Unset(Instruction):
    """The value of a variable on a path that never assigned it."""

    variable: str


@dataclass(eq=False, slots=True)
class Freeze(Instruction):
    """The value of `args[0]`, taken to be defined whether it is or not."""


@dataclass(eq=False, slots=True, kw_only=True)
class Bind(Instruction):
    """Tells observers that the user's variable now has the value in `args`. It does nothing else.

    A pointer's value is a buffer's number, an offset, and the bytes in which that counts.
    """

    variable: str
    function: str  # The variable's own. A parameter is bound at the call, which is in another.


@dataclass(eq=False, slots=True, kw_only=True)
class Returned(Instruction):
    """numba makes `args` by a call, which sways what is fused. This is dropped before the program runs."""

    base: Register | None = None  # If the call raises this to a power, which it does in a loop.


@dataclass(eq=False, slots=True, kw_only=True)
class Reached(Bind):
    """Binds nothing. It tells observers that the lanes begin a statement, or leave the function of `first_line`."""

    variable: str = ""
    first_line: int
    leaves: bool = False


@dataclass(eq=False, slots=True, kw_only=True)
class Print(Instruction):
    template: str  # A %-format with one field for each argument.
    strings: tuple[int, ...] = ()  # The places of arguments that, with the next, are a pointer to a C string.
    is_strict: bool = False  # Printing an undefined value is a fault.


# ---- memory


@dataclass(eq=False, slots=True, kw_only=True)
class Indexed(Instruction):
    """Names one element of an array.

    `args` holds the buffer's number and the array's offset, then an index, an extent and a stride for each axis,
    then any operands. Offsets and strides count in `unit` bytes. Each index must lie within its extent, and the
    element within its buffer, at a multiple of `alignment` bytes.
    """

    array: str
    axes: int
    dtype: np.dtype
    unit: int
    alignment: int = 1
    wraps: bool = False  # A negative index counts from the end of its axis.
    computed: bool = True  # False if the user wrote every negative index as such, like a[-1].
    volatile: bool = False
    global_only: bool = False  # It has a cache hint, which shared and local memory do not take.
    asynchronous: bool = False  # One end of a copy. Its data moves at once, but may not be relied on until a wait.
    is_part: bool = False  # Of a larger thing, as a struct's member is, so `array` names no array of `dtype`.
    width: int | None = None  # The first of elements that a GPU moves at once has the bytes of all, the others 0.

    @property
    def swaps(self) -> bool:
        return False

    @property
    def address_args(self) -> tuple[Register, ...]:
        return self.args[: 2 + 3 * self.axes]

    @property
    def indices(self) -> tuple[Register, ...]:
        return self.args[2 : 2 + 3 * self.axes : 3]

    @property
    def operands(self) -> tuple[Register, ...]:
        return self.args[2 + 3 * self.axes :]

    @property
    def writes(self) -> bool:
        return isinstance(self, Store) or (isinstance(self, Atomic) and not self.is_load)


@dataclass(eq=False, slots=True, kw_only=True)
class Locate(Indexed):
    """The offset of a row or a record. A bad index is harmless here, and a fault once the result is used."""


@dataclass(eq=False, slots=True, kw_only=True)
class Load(Indexed):
    pass


@dataclass(eq=False, slots=True, kw_only=True)
class Store(Indexed):
    carries: bool = False  # It is part of a struct's copy, so an undefined value is no fault until it is used.


class Update(StrEnum):
    """What an atomic does to its cell. MAX and MIN leave a NaN that is there, and the other two replace it."""

    ADD = "add"
    SUB = "sub"
    AND = "and"
    OR = "or"
    XOR = "xor"
    MAX = "max"
    MIN = "min"
    NANMAX = "nanmax"
    NANMIN = "nanmin"
    EXCH = "exch"
    INC = "inc"
    DEC = "dec"
    CAS = "cas"
    ADD_BFLOAT16 = "add_bfloat16"  # On the bits, as uint16.


COMMUTING = {Update.ADD, Update.SUB, Update.AND, Update.OR, Update.XOR, Update.MIN, Update.MAX}  # On integers.


@dataclass(eq=False, slots=True, kw_only=True)
class Atomic(Indexed):
    """A read-modify-write. It `observes` other threads only if the kernel uses the old value."""

    update: Update
    observes: bool = True
    device_wide: bool = True  # If not, it is atomic only with respect to its own block.
    is_load: bool = False  # It stands for an atomic load, and its update changes nothing.

    @property
    def swaps(self) -> bool:
        """As taking a lock does. A compare-and-swap of a value for itself only reads."""
        return self.update is Update.EXCH or (self.update is Update.CAS and len(set(self.operands)) == 2)


@dataclass(eq=False, slots=True)
class AddressOf(Instruction):
    """Packs a buffer's number and an offset in bytes into an address: a pointer as memory or an integer holds it."""


@dataclass(eq=False, slots=True)
class Resolve(Instruction):
    """Unpacks an address. One that is near no allocation gives NOWHERE, and itself as the offset."""


@dataclass(eq=False, slots=True, kw_only=True)
class Discard(Instruction):
    """Makes the lanes' local array undefined again: copy number `args[1]`, of `size` bytes, in the buffer `args[0]`.

    Each level of a recursion has a copy.
    """

    size: int


@dataclass(eq=False, slots=True, kw_only=True)
class Fence(Instruction):
    device_wide: bool


@dataclass(eq=False, slots=True)
class ActiveMask(Instruction):
    pass


@dataclass(eq=False, slots=True, kw_only=True)
class Manage(Instruction):
    """Asks the allocator of the heap in the buffer `args[0]` for something, such as a block of `args[1]` bytes.

    `function(buffer, requests)` gives an integer for each lane, and says whether it began to reuse freed bytes.
    """

    function: Callable[[Any, list[int]], tuple[list[int], bool]]


@dataclass(eq=False, slots=True)
class Clock(Instruction):
    """A count that rises at every reading. It measures nothing."""


@dataclass(eq=False, slots=True, kw_only=True)
class InSpace(Instruction):
    """Whether the buffer `args[0]` is in this space."""

    space: str


class Rule(Enum):
    TILE_ALIGNED = auto()
    ROW_ALIGNED = auto()
    LEADING_DIMENSION = auto()
    SAME_TILE = auto()
    COPY_SPACES = auto()
    COPY_SIZE = auto()
    NAMED_BARRIER = auto()
    BARRIER_COUNT = auto()
    COUNTER_MEETS_BOUND = auto()
    COUNTER_HAS_A_SIGN = auto()


@dataclass(eq=False, slots=True, kw_only=True)
class Demand(Instruction):
    """Stops the launch unless `args[0]` holds. The report shows the number `args[1]`."""

    rule: Rule
    wanted: int = 0


# ---- arriving now, and waiting later


@dataclass(eq=False, slots=True)
class CopyGroup(Instruction):
    """Closes a group of the thread's asynchronous copies; or, with an argument, waits for all but so many groups."""


class Gate(StrEnum):
    """What `args[0]` of an Arrive or an Await names. `simt.ir.gates` has their rules."""

    OBJECT = "object"  # A barrier in shared memory, by its address.
    NAMED = "named"  # One of a block's 16, for a given number of threads.
    BLOCK = "block"  # The same, for all that have not exited.
    CLUSTER = "cluster"  # Likewise, in all the blocks of a cluster.


class Arrival(StrEnum):
    PLAIN = "plain"
    DROP = "drop"  # Later phases expect so many fewer.
    COPIES = "copies"  # Made for the thread by its asynchronous copies so far, once they are done.
    RESET = "reset"  # No arrival: the gate starts anew.


@dataclass(eq=False, slots=True, kw_only=True)
class Arrive(Instruction):
    """Counts `args[1]` of the `args[2]` arrivals that end a phase of the gate, and gives that phase's number."""

    gate: Gate
    how: Arrival = Arrival.PLAIN


# ---- the last instruction of a basic block


@dataclass(eq=False, slots=True, kw_only=True)
class Terminator(Instruction):
    """`targets` are basic blocks while a program is built, and their numbers once it is finished."""

    targets: list[Any] = field(default_factory=list)


@dataclass(eq=False, slots=True, kw_only=True)
class Jump(Terminator):
    """Loops are entered and repeated only by jumps. A loop is `counted` if its trips are fixed when it starts."""

    counted: bool = False


@dataclass(eq=False, slots=True, kw_only=True)
class Branch(Terminator):
    """To the first target where `args[0]` holds, else to the second."""


@dataclass(eq=False, slots=True, kw_only=True)
class Exit(Terminator):
    error: tuple[type[BaseException], tuple[Any, ...]] | None = None  # Why the thread failed, for the host.
    unheard: type[BaseException] | None = None  # The same, if the host is not told.


@dataclass(eq=False, slots=True, kw_only=True)
class Barrier(Terminator):
    """Waits for the block, or for the grid. `vote` is "count", "and" or "or" if it reduces a predicate.

    Its arguments are that predicate, if any, and then counts of trips, on which the threads of a block must agree.
    """

    whole_grid: bool = False
    vote: str | None = None

    @property
    def trips(self) -> tuple[Register, ...]:
        return self.args[bool(self.vote) :]


@dataclass(eq=False, slots=True, kw_only=True)
class Await(Terminator):
    """Waits for the end of the gate's phase `args[1]`. If it has a result, it may give up, and says if it did not."""

    gate: Gate


class WarpCall(StrEnum):
    """The values are CUDA's names, which traces show."""

    SYNC = "syncwarp"
    SHUFFLE = "shfl_sync"
    SHUFFLE_UP = "shfl_up_sync"
    SHUFFLE_DOWN = "shfl_down_sync"
    SHUFFLE_XOR = "shfl_xor_sync"
    BALLOT = "ballot_sync"
    ANY = "any_sync"
    ALL = "all_sync"
    EQUAL = "eq_sync"
    MATCH_ANY = "match_any_sync"
    MATCH_ALL = "match_all_sync"
    REDUCE_ADD = "reduce_add_sync"
    REDUCE_MIN = "reduce_min_sync"
    REDUCE_MAX = "reduce_max_sync"
    REDUCE_AND = "reduce_and_sync"
    REDUCE_OR = "reduce_or_sync"
    REDUCE_XOR = "reduce_xor_sync"
    MATRIX = "matrix"


@dataclass(eq=False, slots=True, kw_only=True)
class Collective(Terminator):
    """Waits for the lanes of the warp in the mask `args[0]`, then exchanges the other arguments among them."""

    call: WarpCall


@dataclass(eq=False, slots=True, kw_only=True)
class Matrix(Collective):
    """Needs all 32 lanes at this very instruction, and orders their accesses as a syncwarp does."""

    call: WarpCall = WarpCall.MATRIX
    name: str
    work: Product | Routes
