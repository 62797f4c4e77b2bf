"""What the functions of the device library become in the IR. Each module adds its own to one table."""

import re
from typing import Any

from simt.cpp.intrinsics import llvm, mathematics, memory, packed, small_floats, threads, warps  # noqa: F401
from simt.cpp.intrinsics.table import TABLE, Intrinsic
from simt.cpp.lowering.call import Call


def find(name: str) -> Intrinsic | None:
    """LLVM ends the names of its own with their types, as in llvm.fabs.f32."""
    return TABLE.get(name) or TABLE.get(re.sub(r"(\.[ifp]\d+)+$", "", name))


def assembly(call: Call, template: str, constraints: str) -> Any:
    """An empty statement only keeps a compiler from moving accesses, which never happens here."""
    if template.strip() or call.results:
        call.fail("simt cannot run inline PTX.")
