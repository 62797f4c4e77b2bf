"""Carries the drop-in into multiprocessing's workers. Unless they are plainly forked, they inherit nothing."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing import spawn
from typing import Any


@contextmanager
def calling_in_workers(function: Callable[[], object]) -> Iterator[None]:
    """A worker unpickles its preparation data before it imports the main module; this adds a call to that data."""

    class Call:
        def __reduce__(self) -> tuple[Any, ...]:
            return function, ()

    def with_call(name: str) -> dict[str, Any]:
        # This also runs just before a fork server starts. What that preloads, such as the main module, would get the
        # real numba.cuda, so each worker imports for itself.
        if server := sys.modules.get("multiprocessing.forkserver"):
            server.set_forkserver_preload([])
        return {**(data := usual(name)), f"simt {len(data)}": Call()}

    usual, spawn.get_preparation_data = spawn.get_preparation_data, with_call
    try:
        yield
    finally:
        spawn.get_preparation_data = usual
