"""How many blocks an H100's multiprocessor holds at once, and which of its resources allows no more."""

from dataclasses import dataclass
from typing import Any

from simt import limits
from simt.errors import whole_number

_WARPS = limits.THREADS_PER_MULTIPROCESSOR // limits.WARP_SIZE


@dataclass(frozen=True)
class Occupancy:
    """`threads` and `shared_bytes` are a block's. `registers` are a thread's, or None if nobody has stated them."""

    threads: int
    shared_bytes: int = 0
    registers: int | None = None

    @property
    def _warps_in_block(self) -> int:
        return _grains(self.threads, limits.WARP_SIZE)

    @property
    def allowed(self) -> dict[str, int]:
        """The blocks for which each resource has room."""
        shared = _grains(self.shared_bytes + limits.SHARED_BYTES_RESERVED_PER_BLOCK, limits.SHARED_GRAIN)
        room = {
            "threads": _WARPS // self._warps_in_block,
            "blocks": limits.BLOCKS_PER_MULTIPROCESSOR,
            "shared memory": limits.SHARED_BYTES_PER_MULTIPROCESSOR // (shared * limits.SHARED_GRAIN),
        }
        if self.registers:
            # Each scheduler has its own part of the registers, and a warp cannot straddle two.
            taken = _grains(self.registers * limits.WARP_SIZE, limits.REGISTER_GRAIN) * limits.REGISTER_GRAIN
            warps = limits.REGISTERS_PER_MULTIPROCESSOR // limits.SCHEDULERS // taken * limits.SCHEDULERS
            room["registers"] = warps // self._warps_in_block
        return room

    @property
    def blocks(self) -> int:
        return min(self.allowed.values())

    @property
    def warps(self) -> int:
        return self.blocks * self._warps_in_block

    @property
    def fraction(self) -> float:
        return self.warps / _WARPS

    @property
    def limited_by(self) -> list[str]:
        return [resource for resource, blocks in self.allowed.items() if blocks == self.blocks]

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {name: getattr(self, name) for name in ("blocks", "warps", "fraction", "limited_by")}

    def __str__(self) -> str:
        resources = " and ".join(self.limited_by)
        if not self.blocks:
            return f"0%: a multiprocessor has too little room for one block, in {resources}, so a GPU refuses it"
        held = f"{self.blocks} block{'s' * (self.blocks > 1)}, or {self.warps} of {_WARPS} warps"
        unless = "" if self.registers else ", if registers allow"
        return f"{self.fraction:.0%}{unless}: {held}, on a multiprocessor; limited by {resources}"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def occupancy(threads: int, shared_bytes: int = 0, registers: int | None = None) -> Occupancy:
    """Of an H100, for blocks of so many threads and bytes of shared memory, with so many registers a thread."""
    return Occupancy(
        whole_number("threads", threads, 1, limits.MAX_BLOCK_THREADS),
        whole_number("shared_bytes", shared_bytes, 0, limits.MAX_STATIC_SHARED_BYTES),
        None if registers is None else whole_number("registers", registers, 1, limits.MAX_THREAD_REGISTERS),
    )


def _grains(amount: int, grain: int) -> int:
    return -(-amount // grain)
