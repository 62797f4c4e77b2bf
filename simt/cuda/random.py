"""numba.cuda.random: Blackman and Vigna's xoroshiro128+ generator, giving the same numbers as on a GPU.

Drawing is done by ordinary device functions. Seeding is done on the host: each thread's state is 2**64 steps past the
one before. A step is linear in the state's 128 bits, so such a jump is a 128 x 128 matrix over GF(2), and squaring
the matrix doubles the number of states made so far.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from simt import cuda
from simt.errors import ArgumentError
from simt.python.frontend.type_names import named
from simt.python.host.device_array import DeviceNDArray
from simt.python.host.left_out import missing_from

xoroshiro128p_dtype = np.dtype([("s0", np.uint64), ("s1", np.uint64)], align=True)
xoroshiro128p_type = named(xoroshiro128p_dtype)

# The polynomial in the step that equals 2**64 steps; bit k is the coefficient of k steps.
_JUMP_POLYNOMIAL = 0xD86B048B86AA9922_BEAC0467EBA5FACB
_UNIT = 2.0**-53

__getattr__ = missing_from("numba.cuda.random")


def _step(s0: Any, s1: Any) -> tuple[Any, Any]:
    """The next state, for one thread in a kernel or for arrays of states on the host."""
    mixed = s0 ^ s1
    rotated = (s0 << np.uint64(55)) | (s0 >> np.uint64(9))
    return rotated ^ mixed ^ (mixed << np.uint64(14)), (mixed << np.uint64(36)) | (mixed >> np.uint64(28))


_step_on_device = cuda.jit(device=True)(_step)


@cuda.jit(device=True)
def xoroshiro128p_next(states: Any, index: Any) -> Any:
    """64 random bits. Advances `states[index]`."""
    state = states[np.int64(index)]
    s0, s1 = state["s0"], state["s1"]
    state["s0"], state["s1"] = _step_on_device(s0, s1)
    return s0 + s1


@cuda.jit(device=True)
def uint64_to_unit_float64(x: Any) -> Any:
    return np.float64(np.uint64(x) >> np.uint64(11)) * _UNIT


@cuda.jit(device=True)
def uint64_to_unit_float32(x: Any) -> Any:
    return np.float32(uint64_to_unit_float64(x))


@cuda.jit(device=True)
def xoroshiro128p_uniform_float64(states: Any, index: Any) -> Any:
    return uint64_to_unit_float64(xoroshiro128p_next(states, index))


@cuda.jit(device=True)
def xoroshiro128p_uniform_float32(states: Any, index: Any) -> Any:
    return uint64_to_unit_float32(xoroshiro128p_next(states, index))


@cuda.jit(device=True)
def xoroshiro128p_normal_float32(states: Any, index: Any) -> Any:
    """The Box-Muller transform of two uniform draws."""
    radius = math.sqrt(np.float32(-2) * math.log(xoroshiro128p_uniform_float32(states, index)))
    return radius * math.cos(np.float32(2 * math.pi) * xoroshiro128p_uniform_float32(states, index))


@cuda.jit(device=True)
def xoroshiro128p_normal_float64(states: Any, index: Any) -> Any:
    """As in numba.cuda, the two draws are float32, and so is the logarithm."""
    radius = math.sqrt(-2.0 * math.log(xoroshiro128p_uniform_float32(states, index)))
    return radius * math.cos(2 * math.pi * xoroshiro128p_uniform_float32(states, index))


def create_xoroshiro128p_states(n: int, seed: int, subsequence_start: int = 0, stream: Any = 0) -> DeviceNDArray:
    """States for `n` independent generators."""
    states = cuda.device_array(n, xoroshiro128p_dtype, stream=stream)
    init_xoroshiro128p_states(states, seed, subsequence_start, stream)
    return states


def init_xoroshiro128p_states(states: DeviceNDArray, seed: int, subsequence_start: int = 0, stream: Any = 0) -> None:
    """Makes `states[i]` the seed's state after `subsequence_start + i` jumps."""
    if states.ndim != 1:
        raise ArgumentError(f"Random states are kept in a 1-D array, not in one of shape {states.shape}.")
    words = np.full((1, 2), _splitmix64(int(seed)), np.uint64)
    start = int(subsequence_start) % 2**64
    for bit, jump in zip(range(start.bit_length()), _doubling_jumps(), strict=False):
        if start >> bit & 1:
            words = _apply(jump, words)
    jumps = _doubling_jumps()
    while len(words) < states.size:
        words = np.concatenate([words, _apply(next(jumps), words[: states.size - len(words)])])
    states.copy_to_device(words[: states.size].view(xoroshiro128p_dtype).ravel(), stream)


def _splitmix64(seed: int) -> int:
    """Spreads a small seed over 64 bits."""
    bits = (seed + 0x9E3779B97F4A7C15) % 2**64
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ bits >> shift) * factor % 2**64
    return bits ^ bits >> 31


def _doubling_jumps() -> Iterator[np.ndarray]:
    """The matrices for 1, 2, 4 ... jumps. Row k is what becomes of the state that has only bit k set."""
    stepped = np.packbits(np.eye(128, dtype=np.uint8), axis=1, bitorder="little").view(np.uint64)
    matrix = np.zeros_like(stepped)
    for power in range(128):
        if _JUMP_POLYNOMIAL >> power & 1:
            matrix ^= stepped
        stepped = np.stack(_step(*stepped.T), axis=1)
    while True:
        yield matrix
        matrix = _apply(matrix, matrix)


def _apply(matrix: np.ndarray, words: np.ndarray) -> np.ndarray:
    """XORs together the rows that each state's bits select, a byte at a time."""
    tables = np.zeros((16, 1, 2), np.uint64)
    for bit in range(8):
        tables = np.concatenate([tables, tables ^ matrix[bit::8, None]], axis=1)
    result = np.zeros_like(words)
    for table, column in zip(tables, words.view(np.uint8).T, strict=True):
        result ^= table.take(column, axis=0)
    return result
