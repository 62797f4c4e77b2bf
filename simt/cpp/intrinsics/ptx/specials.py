"""PTX's special registers."""

from collections.abc import Callable
from functools import partial
from itertools import product

from simt import limits
from simt.cpp.intrinsics.emitting import lane
from simt.cpp.intrinsics.threads import IN_PTX
from simt.cpp.lowering.call import Call
from simt.ir import instructions as ir
from simt.ir.arithmetic.dtypes import INT32, INT64
from simt.ir.builder import Operand
from simt.ir.opcodes import Op


def _special(name: str, call: Call) -> Operand:
    return call.b.special(name)


def _by_cluster(op: Op, name: str, axis: str, call: Call) -> Operand:
    return call.b.binary(op, call.b.special(f"{name}.{axis}"), call.b.special(f"clusterDim.{axis}"))


def _linear(place: str, sizes: str, call: Call) -> Operand:
    b, number = call.b, call.b.constant(0, INT32)
    for axis in "zyx":
        number = b.binary(Op.MULTIPLY, number, SPECIALS[f"%{sizes}.{axis}"](call))
        number = b.binary(Op.ADD, number, SPECIALS[f"%{place}.{axis}"](call))
    return number


def _cluster_blocks(call: Call) -> Operand:
    x, y, z = (call.b.special(f"clusterDim.{axis}") for axis in "xyz")
    return call.b.binary(Op.MULTIPLY, call.b.binary(Op.MULTIPLY, x, y), z)


def _lanes(start: int, offset: int, call: Call) -> Operand:
    return call.b.by(Op.ADD, call.b.binary(Op.SHIFT_LEFT, call.b.constant(start), lane(call)), offset)


def _clock(call: Call) -> Operand:
    return call.b.emit(ir.Clock, (INT64,))[0]


SPECIALS: dict[str, Callable[[Call], Operand]] = {
    "%laneid": partial(_special, "laneid"),
    "%lanemask_eq": partial(_lanes, 1, 0),
    "%lanemask_lt": partial(_lanes, 1, -1),
    "%lanemask_le": partial(_lanes, 2, -1),
    "%lanemask_ge": partial(_lanes, -1, 0),
    "%lanemask_gt": partial(_lanes, -2, 0),
    "WARP_SZ": lambda call: call.b.constant(limits.WARP_SIZE),
    # A GPU may put a warp and a block anywhere. These are one way to.
    "%warpid": lambda call: call.b.by(Op.DIVIDE, _linear("tid", "ntid", call), limits.WARP_SIZE),
    "%nwarpid": lambda call: call.b.constant(limits.THREADS_PER_MULTIPROCESSOR // limits.WARP_SIZE),
    "%smid": lambda call: call.b.by(Op.REMAINDER, _linear("ctaid", "nctaid", call), limits.MULTIPROCESSORS),
    "%nsmid": lambda call: call.b.constant(limits.MULTIPROCESSORS),
    "%dynamic_smem_size": lambda call: call.b.special("shared_bytes", INT64),
    "%cluster_ctarank": partial(_linear, "cluster_ctaid", "cluster_nctaid"),
    "%cluster_nctarank": _cluster_blocks,
    **dict.fromkeys(("%clock", "%clock64", "%globaltimer", "%globaltimer_lo"), _clock),
}
for (_name, _in_ptx), _axis in product([*IN_PTX.items(), ("clusterDim", "cluster_nctaid")], "xyz"):
    SPECIALS[f"%{_in_ptx}.{_axis}"] = partial(_special, f"{_name}.{_axis}")
for _axis in "xyz":
    SPECIALS[f"%cluster_ctaid.{_axis}"] = partial(_by_cluster, Op.REMAINDER, "blockIdx", _axis)
    SPECIALS[f"%clusterid.{_axis}"] = partial(_by_cluster, Op.DIVIDE, "blockIdx", _axis)
    SPECIALS[f"%nclusterid.{_axis}"] = partial(_by_cluster, Op.DIVIDE, "gridDim", _axis)
