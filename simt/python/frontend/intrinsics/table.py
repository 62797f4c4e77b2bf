"""The table of intrinsics, by dotted name."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from simt.python.frontend.values import Value

# Takes the calling scope and then the call's arguments, as values.
Lowering = Callable[..., Value | None]


@dataclass
class Intrinsic:
    lower: Lowering

    @cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(partial(self.lower, None))


INTRINSICS: dict[str, Intrinsic] = {}
UFUNC_INTO = "any ufunc, given the array to fill"


def intrinsic(name: str, *fixed: Any) -> Callable[[Lowering], Lowering]:
    """Registers a lowering. One that serves several names takes what tells them apart first."""

    def register(lower: Lowering) -> Lowering:
        INTRINSICS[name] = Intrinsic(partial(lower, *fixed))
        return lower

    return register
