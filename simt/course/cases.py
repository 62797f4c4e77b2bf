"""One input to a puzzle: a launch shape, and the kernel's arguments with the part that each plays."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from simt.runtime.poison import poison

Shape = int | tuple[int, ...]


@dataclass(frozen=True)
class Output:
    """An array for the kernel to fill. It starts as poison, or as `start` in every cell."""

    shape: Shape
    dtype: DTypeLike = np.float32
    start: float | None = None

    @property
    def array(self) -> np.ndarray:
        return poison(self.shape, self.dtype) if self.start is None else np.full(self.shape, self.start, self.dtype)


@dataclass(frozen=True)
class InPlace:
    """An array that is both an input and an output."""

    array: np.ndarray


@dataclass(frozen=True)
class Scratch:
    """An array that the kernel may change and that is not compared: a lock, a counter, partial results."""

    array: np.ndarray


class Case:
    """A launch shape and the kernel's arguments, by name and in order. A bare array is an input and must not change."""

    def __init__(
        self, *, grid: Shape = 1, block: Shape = 1, shared_bytes: int = 0, label: str = "", **arguments: Any
    ) -> None:
        self.grid = grid
        self.block = block
        self.shared_bytes = shared_bytes
        self.label = label
        self.arguments = arguments

    def names(self, *roles: type) -> list[str]:
        return [name for name, argument in self.arguments.items() if isinstance(argument, roles)]

    @property
    def inputs(self) -> list[str]:
        return self.names(np.ndarray)

    @property
    def given(self) -> list[str]:
        """The arguments that the result depends on."""
        return [name for name in self.arguments if name not in self.names(Output, Scratch)]

    @property
    def outputs(self) -> list[str]:
        return self.names(Output, InPlace)

    @property
    def size(self) -> int:
        return sum(np.size(value) for value in self.fresh_values().values())

    def fresh_values(self) -> dict[str, Any]:
        """The arguments as a launch first sees them. Every call gives new copies."""
        wrapped = self.names(Output, InPlace, Scratch)
        values = {name: value.array if name in wrapped else value for name, value in self.arguments.items()}
        return {name: value.copy("A") if isinstance(value, np.ndarray) else value for name, value in values.items()}

    def facts(self) -> dict[str, Any]:
        """What a spec, a judge or a limit may ask for by naming it as a parameter."""
        return {**launch_facts(self.grid, self.block), **self.fresh_values()}


def launch_facts(grid: Shape, block: Shape) -> dict[str, Any]:
    blocks = int(np.prod(grid))
    return {"grid": grid, "block": block, "blocks": blocks, "threads": blocks * int(np.prod(block))}


def parameters(function: Callable[..., Any]) -> list[str]:
    return list(inspect.signature(function).parameters)


def call_by_name(function: Callable[..., Any], facts: Mapping[str, Any]) -> Any:
    """Calls `function` with those of `facts` that its parameters name."""
    return function(**{name: facts[name] for name in parameters(function) if name in facts})


def whole(
    rng: np.random.Generator, shape: Shape, low: int = -99, high: int = 99, dtype: DTypeLike = np.float32
) -> np.ndarray:
    """Whole numbers from `low` to `high` inclusive. Their sums are exact in any order; a narrow range gives ties."""
    return rng.integers(low, high, shape, endpoint=True).astype(dtype)


def halves(rng: np.random.Generator, shape: Shape, low: int = -99, high: int = 99) -> np.ndarray:
    """Multiples of 0.5. Their sums are exact too, but they do not survive a tile of integers."""
    return whole(rng, shape, 2 * low, 2 * high) / np.float32(2)


def fractions(rng: np.random.Generator, shape: Shape, low: int = -99, high: int = 99) -> np.ndarray:
    """Multiples of 1/256. Sums up to 65,536 are exact too, but they do not survive a float16 either."""
    return whole(rng, shape, 256 * low, 256 * high) / np.float32(256)


def ending_in_infinity(rng: np.random.Generator, shape: Shape) -> np.ndarray:
    """Positive cells, of which the last is inf. Padding with a copy of it times 0 gives NaN."""
    cells = halves(rng, shape, 1, 9)
    cells.flat[-1] = np.inf
    return cells


def lowest_rows(rng: np.random.Generator, length: int) -> np.ndarray:
    """Three rows that defeat any finite stand-in for -inf: the lowest float32, that among -inf, and -inf alone."""
    rows = np.full((3, length), -np.inf, np.float32)
    rows[0] = rows[1, rng.integers(length // 2, length)] = np.finfo(np.float32).min
    return rows


def peak_in_each(rng: np.random.Generator, length: int, step: int = 1) -> np.ndarray:
    """A row for each stretch of `step` columns, with its peak there. Whoever's share is left out, some row shows it."""
    starts = np.arange(0, length, step)
    rows = fractions(rng, (starts.size, length), -99, -50)
    columns = rng.integers(starts, np.minimum(starts + step, length))
    rows[np.arange(starts.size), columns] = fractions(rng, starts.size, -49, 49)
    return rows


def reals(
    rng: np.random.Generator, shape: Shape, low: float = -1.0, high: float = 1.0, dtype: DTypeLike = np.float32
) -> np.ndarray:
    return rng.uniform(low, high, shape).astype(dtype)
