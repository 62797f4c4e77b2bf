"""What the functions of the device library become in the IR."""

from collections.abc import Callable
from typing import Any

from simt.cpp.lowering.call import Call

TABLE: dict[str, Callable[[Call], Any]] = {}


def find(name: str) -> Callable[[Call], Any] | None:
    return TABLE.get(name)


def assembly(call: Call, template: str, constraints: str) -> Any:
    call.fail("simt cannot run inline PTX.")
