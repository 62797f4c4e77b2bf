"""Makes large imports quicker."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_collecting() -> Iterator[None]:
    """What an import makes is there to stay, so the cycle collector would only go over it again and again."""
    if not gc.isenabled() or gc.get_freeze_count():  # The program has plans of its own for the collector.
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.unfreeze()  # The two put everything in the oldest generation.
        gc.enable()
