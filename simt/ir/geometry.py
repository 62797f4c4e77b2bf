"""The shape of a launch, and the coordinates that its threads read."""

from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Any

import numpy as np

from simt import limits
from simt.ir.values import LaneValues, uniform
from simt.residency import Occupancy

Dim3 = tuple[int, int, int]


@dataclass(frozen=True)
class Thread:
    """One GPU thread, by its linear number in the grid and in its block, and by blockIdx and threadIdx."""

    block: int
    thread: int
    block_idx: tuple[int, ...]
    thread_idx: tuple[int, ...]

    @property
    def warp(self) -> int:
        return self.thread // limits.WARP_SIZE

    @property
    def lane(self) -> int:
        return self.thread % limits.WARP_SIZE

    def __str__(self) -> str:
        block, thread = (str(idx[0] if len(idx) == 1 else idx) for idx in (self.block_idx, self.thread_idx))
        return f"block {block}, thread {thread} (warp {self.warp}, lane {self.lane})"


@dataclass(frozen=True)
class Geometry:
    grid: Dim3
    block: Dim3
    shared_bytes: int = 0
    cluster: Dim3 = (1, 1, 1)  # Blocks are numbered cluster by cluster.

    @cached_property
    def blocks(self) -> int:
        return prod(self.grid)

    @cached_property
    def threads(self) -> int:
        """In one block."""
        return prod(self.block)

    @cached_property
    def cluster_blocks(self) -> int:
        return prod(self.cluster)

    def in_grid(self, block: Any) -> Any:
        """The linear blockIdx of the block with this number."""
        if self.cluster_blocks == self.cluster[0]:
            return block
        (cluster, rank), linear = divmod(block, self.cluster_blocks), 0
        for axis, size in enumerate(self.cluster):
            (cluster, outer), (rank, inner) = divmod(cluster, self.grid[axis] // size), divmod(rank, size)
            linear = linear + (outer * size + inner) * prod(self.grid[:axis])
        return linear

    def thread(self, number: int) -> Thread:
        """The one with this number in the grid."""
        block, thread = divmod(number, self.threads)
        return Thread(block, thread, coordinates(self.in_grid(block), self.grid), coordinates(thread, self.block))

    def resident_blocks(self, shared_bytes: int) -> int:
        """The most blocks that an H100 runs at once. One that uses many registers runs fewer."""
        return limits.MULTIPROCESSORS * max(1, Occupancy(self.threads, shared_bytes).blocks)

    def special(self, name: str, block: LaneValues, thread: LaneValues) -> LaneValues:
        """The value of a register such as "threadIdx.y", given the linear block and thread numbers."""
        if name == "laneid":
            return (thread % limits.WARP_SIZE).astype(np.int32)
        if name == "shared_bytes":
            return uniform(self.shared_bytes)
        register, axis = name[:-2], "xyz".index(name[-1])
        sizes, number = (self.block, thread) if register in ("threadIdx", "blockDim") else (self.grid, block)
        if register.endswith("Dim"):
            return uniform((self.cluster if register == "clusterDim" else sizes)[axis], np.int32)
        number = self.in_grid(number) if register == "blockIdx" else number
        if sizes[axis] == 1:
            return uniform(0, np.int32)
        if sizes[axis] != prod(sizes):
            number = number // prod(sizes[:axis]) % sizes[axis]
        return number.astype(np.int32)


def as_written(sizes: Dim3) -> int | tuple[int, ...]:
    """A grid or a block as a launch gives it, without the trailing axes that it does not use."""
    used = sizes[: len(coordinates(0, sizes))]
    return used if len(used) > 1 else used[0]


def coordinates(number: int, sizes: Dim3) -> tuple[int, ...]:
    """(x, y, z) of a linear number, without the trailing axes that the launch does not use."""
    x, y, z = number % sizes[0], number // sizes[0] % sizes[1], number // (sizes[0] * sizes[1])
    return (x, y, z) if sizes[2] > 1 else (x, y) if sizes[1] > 1 else (x,)
