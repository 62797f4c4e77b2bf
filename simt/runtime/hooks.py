"""Lets a tool such as `simt run` or `simt trace` step in between a plain launch and the machine."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from simt.reports.findings import Outcome
    from simt.runtime.kernel import Launch

Interceptor = Callable[["Launch", Sequence[Any]], "Outcome"]
_interceptors: list[Interceptor] = []


@contextmanager
def intercept(interceptor: Interceptor) -> Iterator[None]:
    """Meanwhile every `kernel[grid, block](*args)`, in any thread, is run by the interceptor."""
    _interceptors.append(interceptor)
    try:
        yield
    finally:
        _interceptors.remove(interceptor)


def run(launch: "Launch", args: Sequence[Any]) -> "Outcome":
    return _interceptors[-1](launch, args) if _interceptors else launch.run(args)
