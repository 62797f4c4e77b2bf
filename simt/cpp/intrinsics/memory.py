"""Atomics, and questions about where a pointer leads."""

from typing import Any

import numpy as np

from simt.cpp.intrinsics.table import intrinsic, typed
from simt.cpp.lowering.call import Call
from simt.cpp.lowering.values import Pointer
from simt.ir.arithmetic.dtypes import BOOL, UINT16, UINT32
from simt.ir.instructions import InSpace, Update
from simt.ir.program import Space


@intrinsic("__simt_atomic_add_bf16", Update.ADD_BFLOAT16, True, UINT16)
def _update(update: Update, device_wide: bool, dtype: np.dtype, call: Call) -> Any:
    operands = [call.number(place, dtype) for place in range(1, len(call.args))]
    return call.atomic(update, call.argument(0, Pointer), *operands, device_wide=device_wide)


def _load(device_wide: bool, dtype: np.dtype, call: Call) -> Any:
    return call.atomic_load(call.argument(0, Pointer), dtype, device_wide)


for _prefix, _device_wide in (("__simt_atomic", True), ("__simt_block_atomic", False)):
    typed(f"{_prefix}_load", _device_wide)(_load)
    for _each in Update:
        typed(f"{_prefix}_{_each}", _each, _device_wide)(_update)


@intrinsic("__simt_is_global", Space.GLOBAL)
@intrinsic("__simt_is_shared", Space.SHARED)
@intrinsic("__simt_is_constant", Space.CONSTANT)
@intrinsic("__simt_is_local", Space.LOCAL)
def _is_in(space: Space, call: Call) -> Any:
    pointers = call.memory.pointers
    buffer = pointers.buffer(pointers.in_memory(call.argument(0, Pointer)))
    return call.b.convert(call.b.emit(InSpace, (BOOL,), buffer, space=space)[0], UINT32)
