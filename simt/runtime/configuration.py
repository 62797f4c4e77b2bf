"""What goes in `kernel[grid, block, stream, shared_bytes]`, and what a GPU refuses there."""

from functools import lru_cache
from numbers import Integral
from typing import Any

import numpy as np

from simt import limits
from simt.errors import LaunchError
from simt.ir.geometry import Dim3, Geometry
from simt.runtime.device import DEFAULT_STREAM, Stream

_HINTS: dict[Any, str] = {
    float | np.floating: " Round it up with math.ceil, which gives an int.",
    np.integer: " numba-cuda refuses NumPy's integers here: wrap each in int().",
    list | np.ndarray: " numba-cuda takes only a tuple of Python's integers as the sequence.",
}


def geometry_of(grid: Any, block: Any, shared_bytes: Any = 0) -> Geometry:
    if not isinstance(shared_bytes, (int, Integral)) or shared_bytes < 0:
        raise LaunchError(f"The dynamic shared memory must be a whole number of bytes, not {shared_bytes!r}.")
    return _geometry(_dim3(grid, "grid"), _dim3(block, "block"), int(shared_bytes))


_geometry = lru_cache(maxsize=256)(Geometry)
plain_geometry = lru_cache(maxsize=256)(geometry_of)


def is_plain(sizes: Any) -> bool:
    """Whether it is one or two of Python's own integers. A float would pass for one in a cache."""
    return type(sizes) is int or (type(sizes) is tuple and len(sizes) == 2 and type(sizes[0]) is type(sizes[1]) is int)


def _dim3(sizes: Any, name: str) -> Dim3:
    if is_plain(sizes):
        return (sizes, 1, 1) if type(sizes) is int else (sizes[0], sizes[1], 1)
    listed = list(sizes) if isinstance(sizes, tuple) else [sizes]
    if not 1 <= len(listed) <= 3 or not all(isinstance(size, int) for size in listed):
        hint = next((hint for kind, hint in _HINTS.items() if any(isinstance(size, kind) for size in listed)), "")
        raise LaunchError(f"The {name} must be an integer or a sequence of 1, 2 or 3 integers, got {sizes!r}.{hint}")
    x, y, z = [*map(int, listed), 1, 1][:3]
    return x, y, z


def stream_of(stream: Any) -> Stream:
    """numba-cuda takes a stream, or 0 or None for the default one."""
    if isinstance(stream, Stream):
        return stream
    if stream is None or (isinstance(stream, (int, Integral)) and not stream):
        return DEFAULT_STREAM
    what = repr(stream) if isinstance(stream, Integral | type) else f"a {type(stream).__name__}"
    hint = f" For shared memory, write kernel[blocks, threads, 0, {stream}]." if isinstance(stream, Integral) else ""
    raise LaunchError(f"Expected a Stream object or 0 in the stream's place, got {what}.{hint}")


def refuse_as_a_gpu(geometry: Geometry, most_threads: int, most_dynamic_bytes: int) -> None:
    for name, sizes, most in (("grid", geometry.grid, limits.MAX_GRID), ("block", geometry.block, limits.MAX_BLOCK)):
        for axis, size, limit in zip("xyz", sizes, most, strict=True):
            if not 1 <= size <= limit:
                unit = "blocks" if name == "grid" else "threads"
                hint = ". If a division gave that, round it up" * (size == 0)
                raise LaunchError(
                    f"The {name} has {size:,} {unit} along {axis}; a GPU needs from 1 to {limit:,}{hint}."
                )
    if geometry.threads > most_threads:
        raise LaunchError(
            f"A block of {geometry.block} has {geometry.threads:,} threads; the limit is {most_threads:,}."
        )
    if geometry.shared_bytes > most_dynamic_bytes:
        raise LaunchError(
            f"The launch asks for {geometry.shared_bytes:,} bytes of dynamic shared memory; "
            f"a GPU allows {most_dynamic_bytes:,}."
        )


@lru_cache(maxsize=256)
def refuse_impossible(geometry: Geometry, most_threads: int) -> None:
    refuse_as_a_gpu(geometry, most_threads, limits.MAX_STATIC_SHARED_BYTES)
    if geometry.blocks * geometry.threads > limits.MAX_THREADS:
        raise LaunchError(
            f"The launch has {geometry.blocks * geometry.threads:,} threads; simt's limit is {limits.MAX_THREADS:,}."
        )
