"""A launch's bytes and operations, set against an H100's rates."""

from dataclasses import dataclass
from typing import Any

from simt.checks.roofline import card
from simt.errors import whole_number
from simt.limits import MULTIPROCESSORS

MEMORY, CACHE = "memory", "L2 cache"


@dataclass(frozen=True)
class Roofline:
    """`operations` are by unit. A sector is read or written once, but requested as often as a warp asks for it."""

    operations: dict[str, int]
    bytes_read: int
    bytes_written: int
    bytes_requested: int
    blocks: int

    @property
    def bytes(self) -> int:
        return self.bytes_read + self.bytes_written

    @property
    def unit(self) -> str:
        """The one that has the most to do, for its speed."""
        return max(self.operations, key=lambda unit: self.operations[unit] / card.peak(unit), default="float32")

    @property
    def intensity(self) -> float:
        """That unit's operations for each byte."""
        return self.operations.get(self.unit, 0) / max(1, self.bytes)

    @property
    def ridge(self) -> float:
        """The intensity at which the two roofs meet."""
        return card.peak(self.unit) / card.MEMORY_BYTES_A_SECOND

    @property
    def bound(self) -> str:
        """The lower roof, for a launch like this that fills the card and does not fit in its cache."""
        return MEMORY if self.intensity < self.ridge else self.unit

    @property
    def floors(self) -> dict[str, float]:
        """The least seconds that each part of the card needs.

        The cache may begin full of inputs and end full of results, so the memory is spared that much of each.
        """
        used = min(self.blocks, MULTIPROCESSORS)
        beyond_cache = sum(max(0, each - card.L2_BYTES) for each in (self.bytes_read, self.bytes_written))
        return {
            MEMORY: beyond_cache / card.MEMORY_BYTES_A_SECOND,
            CACHE: max(self.bytes_read, self.bytes_written) / (card.L2_BYTES_A_CLOCK * card.HERTZ * used),
            **{unit: count / card.peak(unit, used) for unit, count in self.operations.items()},
        }

    @property
    def seconds(self) -> float:
        """The card takes no less."""
        return max(self.floors.values())

    def scaled(self, times: int) -> "Roofline":
        """For so many times the blocks, if each new one does the same work on data of its own."""
        times = whole_number("times", times, 1)
        counts = self.bytes_read, self.bytes_written, self.bytes_requested, self.blocks
        operations = {unit: count * times for unit, count in self.operations.items()}
        return Roofline(operations, *(count * times for count in counts))

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {name: getattr(self, name) for name in ("intensity", "bound", "floors", "seconds")}

    def summary(self) -> dict[str, str]:
        counts = ", ".join(f"{count:,} {unit}" for unit, count in self.operations.items())
        return {
            "bytes": f"{self.bytes_read:,} read, {self.bytes_written:,} written; {self.bytes_requested:,} requested",
            "operations": counts or "none in floating point",
            "roofline": self._under_which_roof(),
            "time": self._least_time(),
        }

    def _under_which_roof(self) -> str:
        if not self.operations:
            return "at scale, bound by memory" if self.bytes else "nothing to bound"
        intensity = f"{rounded(self.intensity)} {self.unit} operations a byte"
        bound = "memory" if self.bound == MEMORY else "arithmetic"
        return f"at scale, bound by {bound}: {intensity}, and the roofs meet at {rounded(self.ridge)}"

    def _least_time(self) -> str:
        floors = self.floors
        slowest = max(floors, key=floors.__getitem__)
        if not floors[slowest]:
            return "only that of starting a launch"
        cause = {MEMORY: "the memory", CACHE: "the L2 cache"}.get(slowest, f"{slowest} arithmetic")
        if slowest != MEMORY and self.blocks < MULTIPROCESSORS:
            cause += f", with {self.blocks} of {MULTIPROCESSORS} multiprocessors at work"
        return f"at least {_duration(self.seconds)}, set by {cause}"

    def __str__(self) -> str:
        return listed(self.summary())

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def listed(summary: dict[str, str]) -> str:
    return "\n".join(["On an H100:", *(f"  {name:<12}{words}" for name, words in summary.items())])


def rounded(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.12g}"


def _duration(seconds: float) -> str:
    for name, size in (("s", 1), ("ms", 1e-3), ("us", 1e-6)):
        if seconds >= size:
            return f"{rounded(seconds / size)} {name}"
    return f"{rounded(seconds / 1e-9)} ns"
