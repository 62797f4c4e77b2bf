"""How a kernel's language spells the things that reports speak of."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Wording(NamedTuple):
    summary: str
    why: str
    fix: str


@dataclass(frozen=True)
class Language:
    name: str  # As pygments knows it.
    barrier: str
    warp_barrier: str
    grid_barrier: str
    fence: str
    block_fence: str
    ballot: str
    atomic_add: str
    atomic_max: str
    atomic_exchange: str
    between_indices: str
    extent: str  # A format, with the fields `array` and `axis`.
    dynamic_bytes: str  # Where a launch gives the size of its dynamic shared memory.
    unset_fix: str  # A format, with the fields `variable` and `line`.
    unwritten_local_fix: str
    unwritten_global_fix: str
    zero_divisor_why: str
    widening: Wording  # For a literal that turns float32 arithmetic into float64.

    def subscripted(self, name: str, index: Sequence[int | None] | None) -> str:
        return f"{name}[{self.between_indices.join('...' if i is None else str(i) for i in index)}]" if index else name
