"""What the functions of the device library become in the IR. Each module adds its own to one table."""

import re

from simt.cpp.intrinsics import llvm, mathematics, matrices, memory, packed, small_floats, teams, threads, warps  # noqa: F401
from simt.cpp.intrinsics.ptx import assembly as assembly
from simt.cpp.intrinsics.table import TABLE, Intrinsic


def find(name: str) -> Intrinsic | None:
    """LLVM ends the names of its own with their types, as in llvm.fabs.f32."""
    return TABLE.get(name) or TABLE.get(re.sub(r"(\.[ifp]\d+)+$", "", name))
