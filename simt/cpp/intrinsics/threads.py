"""Where a thread is, and how it waits for others."""

from itertools import product
from typing import Any

from simt.cpp.intrinsics.table import intrinsic
from simt.cpp.lowering.call import Call
from simt.ir import instructions as ir
from simt.ir.arithmetic.dtypes import INT32, INT64


@intrinsic("__simt_lane", "laneid")
@intrinsic("llvm.nvvm.read.ptx.sreg.laneid", "laneid")
def _special(name: str, call: Call) -> Any:
    return call.b.special(name)


IN_PTX = {"threadIdx": "tid", "blockDim": "ntid", "blockIdx": "ctaid", "gridDim": "nctaid"}
for _name, _axis in product(IN_PTX, "xyz"):
    intrinsic(f"__simt_{_name}_{_axis}", f"{_name}.{_axis}")(_special)
    intrinsic(f"llvm.nvvm.read.ptx.sreg.{IN_PTX[_name]}.{_axis}", f"{_name}.{_axis}")(_special)


@intrinsic("llvm.nvvm.barrier.cta.sync.aligned.all", False)
@intrinsic("__simt_barrier_grid", True)
def _barrier(whole_grid: bool, call: Call) -> None:
    call.b.emit(ir.Barrier, (), whole_grid=whole_grid)


@intrinsic("__simt_barrier_count", "count")
@intrinsic("__simt_barrier_and", "and")
@intrinsic("__simt_barrier_or", "or")
def _voting_barrier(vote: str, call: Call) -> Any:
    return call.b.emit(ir.Barrier, (INT32,), call.number(0, INT32), vote=vote)[0]


@intrinsic("__simt_fence_block", False)
@intrinsic("__simt_fence_device", True)
def _fence(device_wide: bool, call: Call) -> None:
    call.b.emit(ir.Fence, (), device_wide=device_wide)


@intrinsic("__simt_sleep")
def _sleep(call: Call) -> None:
    """A GPU may sleep for no time at all, and the simulator does."""


@intrinsic("__simt_clock")
def _clock(call: Call) -> Any:
    return call.b.emit(ir.Clock, (INT64,))[0]
