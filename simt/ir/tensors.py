"""What a whole warp computes together: products on the tensor cores, and which lane holds which cell of them.

The layouts and the rounding are an H100's, as recorded in tests/cpp/modern.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from math import prod

import numpy as np

from simt.ir.arithmetic import rounding
from simt.ir.arithmetic.dtypes import FLOAT16, FLOAT32, FLOAT64, INT32, INT64, UINT8, UINT16, UINT32
from simt.ir.arithmetic.fma import fma
from simt.ir.arithmetic.lanewise import patch
from simt.limits import WARP_SIZE

# How a register holds each kind of cell. A tf32 is a float whose last 13 bits are ignored.
CELLS = {"f16": FLOAT16, "bf16": UINT16, "tf32": FLOAT32, "f32": FLOAT32, "f64": FLOAT64}
CELLS |= {"s8": np.dtype(np.int8), "u8": UINT8, "s32": INT32}
_KEPT_BITS = 25  # Below the largest exponent among the terms of a sum.
_NO_EXPONENT = -1000
_LOWEST_EXPONENT = -133  # A sum whose terms are all smaller is aligned to this.
_WARPS_AT_ONCE = 64  # Their sums stay in the processor's cache.

Step = tuple[int, int]  # In rows and columns.
Operands = Sequence[np.ndarray]  # Each has a row for each warp and a column for each lane.


@dataclass(frozen=True)
class Layout:
    """A cell's place is the sum of a step for each bit that is set in its lane's number and in its own."""

    lane_steps: tuple[Step, ...]
    item_steps: tuple[Step, ...]

    @cached_property
    def lanes(self) -> np.ndarray:
        """The row and column of each lane's first item."""
        return _sums(self.lane_steps)

    @cached_property
    def items(self) -> np.ndarray:
        """How far each of a lane's items lies from its first."""
        return _sums(self.item_steps)

    @cached_property
    def shape(self) -> tuple[int, int]:
        rows, columns = (self.lanes[-1] + self.items[-1] + 1).tolist()
        return rows, columns

    @cached_property
    def cells(self) -> np.ndarray:
        """For each item and lane, its cell's number, row by row."""
        return ((self.items[:, None] + self.lanes) @ (self.shape[1], 1)).reshape(-1)

    @cached_property
    def holders(self) -> np.ndarray:
        """For each cell, its item times 32 plus its lane."""
        return self.cells.argsort().reshape(self.shape)

    def transposed(self) -> "Layout":
        return Layout(*(tuple((across, down) for down, across in each) for each in (self.lane_steps, self.item_steps)))

    def gathered(self, items: Operands) -> np.ndarray:
        """The matrices, with the warps along the last axis."""
        return np.stack([item.T for item in items]).reshape(self.cells.size, -1)[self.holders]

    def dealt(self, matrices: np.ndarray) -> list[np.ndarray]:
        items = matrices.reshape(self.cells.size, -1)[self.cells].reshape(len(self.items), WARP_SIZE, -1)
        return list(np.ascontiguousarray(items.transpose(0, 2, 1)))


def _sums(steps: tuple[Step, ...]) -> np.ndarray:
    bits = np.arange(1 << len(steps))[:, None] >> np.arange(len(steps)) & 1
    return bits @ np.array(steps, np.int64).reshape(-1, 2)


def _down(start: int, stop: int) -> tuple[Step, ...]:
    return tuple((1 << bit, 0) for bit in range(start.bit_length() - 1, stop.bit_length() - 1))


def _across(start: int, stop: int) -> tuple[Step, ...]:
    return tuple(step[::-1] for step in _down(start, stop))


@cache
def layouts(m: int, n: int, k: int, factor_bytes: int) -> tuple[Layout, Layout, Layout]:
    """Of A, B and the sums. Four lanes share a row of A or a column of B, and each has a register's worth in a run."""
    if m < n:  # The card swaps the factors.
        a, b, sums = (each.transposed() for each in layouts(n, m, k, factor_bytes))
        return b, a, sums
    run = max(1, 4 // factor_bytes)
    lanes, in_run, later_runs = (*_across(run, 4 * run), *_down(1, 8)), _across(1, run), _across(4 * run, k)
    return (
        Layout(lanes, (*in_run, *_down(8, min(m, 16)), *later_runs, *_down(16, m))),
        Layout(lanes, (*in_run, *later_runs, *_down(8, n))).transposed(),
        Layout((*_across(2, 8), *_down(1, 8)), (*_across(1, 2), *_down(8, m), *_across(8, n))),
    )


@dataclass(frozen=True)
class Routes:
    """Each result is one of the operands, as the listed lanes of the warp have it."""

    sources: tuple[tuple[int, tuple[int, ...]], ...] = ()

    def run(self, operands: Operands) -> list[np.ndarray]:
        return [operands[number].take(lanes, axis=1) for number, lanes in self.sources]

    depend = run


@dataclass(frozen=True)
class Product:
    """D = A B + C. The operands are each lane's items of A, of B and of C, and the results its items of D."""

    shape: tuple[int, int, int]  # m, n and k.
    kinds: tuple[str, str, str, str]  # Of A, B, C and D.
    terms_at_once: int  # So many products are added to the sum before it is rounded.
    saturates: bool = False

    @property
    def layouts(self) -> tuple[Layout, Layout, Layout]:
        return layouts(*self.shape, CELLS[self.kinds[0]].itemsize)

    @property
    def operations(self) -> int:
        """Multiplications and additions."""
        return 2 * prod(self.shape)

    def matrices(self, operands: Operands) -> list[np.ndarray]:
        items = iter(operands)
        return [layout.gathered([next(items) for _ in layout.items]) for layout in self.layouts]

    def depend(self, codes: Operands) -> list[np.ndarray]:
        """For each result, the greatest code among the operands that it is made from."""
        a, b, c = self.matrices(codes)
        return self.layouts[2].dealt(np.maximum(np.maximum(a.max(axis=1)[:, None], b.max(axis=0)), c))

    def run(self, operands: Operands) -> list[np.ndarray]:
        matrices, starts = self.matrices(operands), range(0, len(operands[0]), _WARPS_AT_ONCE)
        parts = [self._multiply(*(each[..., at : at + _WARPS_AT_ONCE] for each in matrices)) for at in starts]
        return self.layouts[2].dealt(np.concatenate(parts, axis=-1))

    def _multiply(self, a: np.ndarray, b: np.ndarray, c: np.ndarray) -> np.ndarray:
        if c.dtype == INT32:
            total = np.einsum("ikw,kjw->ijw", a.astype(INT32), b.astype(INT32)) + c.astype(INT64)
            return (total.clip(-(2**31), 2**31 - 1) if self.saturates else total).astype(INT32)
        if c.dtype == FLOAT64:
            for k in range(len(b)):
                c = fma(*np.broadcast_arrays(a[:, k, None], b[k], c))
            return c
        a, b, result = as_numbers(a, self.kinds[0]), as_numbers(b, self.kinds[1]), CELLS[self.kinds[3]]
        summed_in = FLOAT16 if c.dtype == result == FLOAT16 else FLOAT32
        for first in range(0, len(b), self.terms_at_once):
            part = slice(first, first + self.terms_at_once)
            c = _rounded(_aligned_sum(a[:, part], b[part], c.astype(summed_in)), summed_in)
        return c if c.dtype == result else patch(c.astype(FLOAT16), np.isnan(c), rounding.HALF_NAN)


def as_numbers(cells: np.ndarray, kind: str) -> np.ndarray:
    if kind == "tf32":
        return (cells.view(UINT32) & 0xFFFFE000).view(FLOAT32)
    return rounding.from_bfloat16(cells) if kind == "bf16" else cells


def _exponents(values: np.ndarray, wide: np.ndarray) -> np.ndarray:
    """A subnormal number has that of the smallest normal one."""
    exponents = np.maximum(np.frexp(wide)[1] - 1, np.finfo(values.dtype).minexp)
    return np.where(wide == 0, _NO_EXPONENT, exponents).astype(np.int16)


def _aligned_sum(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> np.ndarray:
    """Each exact product, and C, is cut off at one place, and then they are added exactly."""
    left, right, start = (each.astype(FLOAT64) for each in (a, b, c))
    of_a, of_b, highest = _exponents(a, left), _exponents(b, right), _exponents(c, start)
    for k in range(len(b)):
        np.maximum(highest, of_a[:, k, None] + of_b[k], out=highest)
    scale = np.ldexp(1.0, _KEPT_BITS - np.maximum(highest, _LOWEST_EXPONENT))
    total, term = np.trunc(start * scale), np.empty_like(scale)
    for k in range(len(b)):
        np.multiply(scale, right[k], out=term)
        term *= left[:, k, None]
        total += np.trunc(term, out=term)
    return total / scale


def _rounded(total: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """A half is the nearest. A float is cut off, though it does overflow. No zero is negative, and there is one NaN."""
    result = total.astype(dtype)
    bits = result.view(f"u{dtype.itemsize}")
    if dtype == FLOAT32:
        size = np.abs(total)
        bits -= (np.abs(result) > size) & (size < 2.0**128)
    bits[result == 0] = 0
    bits[np.isnan(result)] = np.iinfo(bits.dtype).max >> 1
    return result
