"""Carries the drop-in into multiprocessing's workers. CUDA programs spawn them, so they inherit nothing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing import spawn
from typing import Any


@contextmanager
def calling_in_workers(function: Callable[[], None]) -> Iterator[None]:
    """A worker unpickles its preparation data before it imports the main module; this adds a call to that data."""

    class Call:
        def __reduce__(self) -> tuple[Any, ...]:
            return function, ()

    usual = spawn.get_preparation_data
    spawn.get_preparation_data = lambda name: {**usual(name), "simt": Call()}
    try:
        yield
    finally:
        spawn.get_preparation_data = usual
