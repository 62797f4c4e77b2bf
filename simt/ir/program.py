"""A compiled kernel: basic blocks, and what the registers and memory hold when it starts."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import chain
from math import prod
from typing import Any

import numpy as np

from simt.ir.instructions import Instruction, Register, Terminator
from simt.source import Span


class Space(StrEnum):
    GLOBAL = "global"
    SHARED = "shared"
    LOCAL = "local"
    CONSTANT = "constant"


@dataclass(eq=False)
class BasicBlock:
    body: list[Instruction] = field(default_factory=list)
    end: Terminator = None  # type: ignore[assignment]  # Set when the block is closed.

    def __iter__(self) -> Iterator[Instruction]:
        return iter([*self.body, self.end])


def numbered(blocks: list[BasicBlock]) -> list[BasicBlock]:
    """Replaces each target by its place in the list."""
    numbers = {block: number for number, block in enumerate(blocks)}
    for block in blocks:
        block.end.targets = [numbers[target] for target in block.end.targets]
    return blocks


def c_strides(shape: tuple[int, ...], itemsize: int) -> tuple[int, ...]:
    return tuple(itemsize * prod(shape[axis + 1 :]) for axis in range(len(shape)))


@dataclass(eq=False)
class Allocation:
    """Memory that the kernel itself declares. A shared one with no `size` is the launch's dynamic shared memory."""

    name: str
    space: Space
    size: int | None
    dtype: np.dtype
    shape: tuple[int, ...]
    register: Register
    span: Span
    contents: np.ndarray | None = None


@dataclass(eq=False)
class Program:
    """The code is in source order, so lanes that diverged meet again if the lowest basic block runs first.

    `verifier` has the rules that a program must keep.
    """

    name: str
    span: Span
    code: list[BasicBlock]
    types: list[np.dtype]
    constants: dict[Register, Any]
    specials: dict[str, Register]  # "threadIdx.x" and its kin.
    parameters: list[Register]  # The launch's arguments, flattened to scalars.
    array_parameters: dict[Register, str]  # Those that hold a buffer's number, with the user's names.
    allocations: list[Allocation]
    widenings: list[Span]  # Where a float literal turns float32 arithmetic into float64.
    fuses: bool = True  # Whether its compiler may fuse multiplies and adds.
    unit_strides: frozenset[Register] = frozenset()  # Parameters that are 1, unless their axis has one element or none.
    typos: tuple[tuple[Span, str], ...] = ()  # Code that is hardly ever meant, each with its name for the reports.

    def declared_bytes(self, space: Space) -> int:
        """Dynamic shared memory is not counted."""
        return sum(each.size or 0 for each in self.allocations if each.space is space)

    def new_register(self, dtype: np.dtype) -> Register:
        self.types.append(dtype)
        return len(self.types) - 1

    def new_constant(self, value: Any) -> Register:
        self.constants[register := self.new_register(value.dtype)] = value
        return register

    def instructions(self) -> Iterator[Instruction]:
        return chain.from_iterable(self.code)
