"""The cases by which `simt crosscheck` holds these kernels against a GPU."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from simt.gpu.recording import Case
from simt.gpu.targets import Target
from simt.kernels import conv1d, max_with_index, min_with_index, sort_with_index
from simt.kernels.reduction import choose_kernel

FLOATS = ("float16", "float32", "float64")
SORT_LENGTHS = (1, 2, 3, 31, 32, 33, 64, 65, 1000, 2048, 2049, 4096, 10_000, 100_000)


def awkward(shape: tuple[int, ...], dtype: str) -> np.ndarray:
    """Many ties, and for floats a few of the values that comparisons get wrong."""
    rng = np.random.RandomState(sum(shape))  # Unlike default_rng, it gives the same numbers in every NumPy.
    a = rng.randint(-100, 100, shape, np.int32).astype(dtype)
    if dtype in FLOATS:
        specials = [np.nan, np.inf, -np.inf, -0.0, np.finfo(dtype).min, np.finfo(dtype).max]
        a.flat[rng.randint(0, a.size, 6, np.int32)] = specials
    return a


def reduce(function: Callable[..., Any], length: int, dtype: str, target: Target) -> Sequence[np.ndarray]:
    a = awkward((7, length, 3), dtype)
    if dtype in FLOATS:
        a[0] = [np.nan, np.inf, -np.inf]
    return function(a, axis=1, target=target)


def sort(shape: tuple[int, ...], dtype: str, descending: bool, target: Target) -> Sequence[np.ndarray]:
    return sort_with_index(awkward(shape, dtype), axis=1, descending=descending, target=target)


def convolve(length: int, tap_count: int, dtype: str, target: Target) -> Sequence[np.ndarray]:
    rng = np.random.RandomState(length)
    a, taps = ((rng.randint(-999, 999, size, np.int32) / 97).astype(dtype) for size in (length, tap_count))
    return [conv1d(a, taps, target=target)]


def reduction_cases() -> list[Case]:
    return [
        Case(
            f"{function.__name__} {choose_kernel(length)[0].__name__} {dtype}", partial(reduce, function, length, dtype)
        )
        for function in (max_with_index, min_with_index)
        for length in (4, 96, 384, 1100)
        for dtype in (*FLOATS, "int32")
    ]


def sort_cases() -> list[Case]:
    rows = [((3 if length < 5000 else 1, length), "float32") for length in SORT_LENGTHS]
    strided = [((2, length, 2), dtype) for length in (100, 2500) for dtype in ("float16", "float64", "int64")]
    return [
        Case(f"sort_with_index {shape[1]} {dtype} {order}", partial(sort, shape, dtype, order == "descending"))
        for shape, dtype in [*rows, *strided]
        for order in ("ascending", "descending")
    ]


def convolution_cases() -> list[Case]:
    return [
        Case(f"conv1d {length} by {tap_count} {dtype}", partial(convolve, length, tap_count, dtype), dtype in FLOATS)
        for length, tap_count in ((6, 3), (300, 5), (530, 300))
        for dtype in (*FLOATS, "int32")
    ]


def cases() -> list[Case]:
    return [*reduction_cases(), *sort_cases(), *convolution_cases()]
