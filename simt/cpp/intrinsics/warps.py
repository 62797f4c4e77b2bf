"""Votes, shuffles, matches and reductions."""

from typing import Any

import numpy as np

from simt.cpp.intrinsics.table import intrinsic, typed
from simt.cpp.lowering.call import Call
from simt.ir import instructions as ir
from simt.ir.arithmetic.dtypes import BOOL, INT32, INT64, UINT32
from simt.ir.builder import Operand
from simt.ir.instructions import WarpCall
from simt.ir.opcodes import Op, routine
from simt.ir.values import LaneValues
from simt.limits import WARP_SIZE


def _collective(call: Call, kind: WarpCall, results: tuple[np.dtype, ...], *operands: Operand) -> list[Operand]:
    mask = call.b.convert(call.number(0, UINT32), INT64)
    return call.b.emit(ir.Collective, results, mask, *operands, call=kind)


@intrinsic("__simt_syncwarp")
def _sync(call: Call) -> None:
    _collective(call, WarpCall.SYNC, ())


@intrinsic("__simt_active_mask")
def _active_mask(call: Call) -> Any:
    return call.b.emit(ir.ActiveMask, (UINT32,))[0]


@intrinsic("__simt_vote_ballot", WarpCall.BALLOT, INT32)
@intrinsic("__simt_vote_all", WarpCall.ALL, BOOL)
@intrinsic("__simt_vote_any", WarpCall.ANY, BOOL)
@intrinsic("__simt_vote_same", WarpCall.EQUAL, BOOL)
def _vote(kind: WarpCall, result: np.dtype, call: Call) -> Any:
    holds = call.b.binary(Op.NOT_EQUAL, call.number(1, INT32), call.b.constant(0, INT32))
    return call.b.convert(_collective(call, kind, (result,), holds)[0], INT32)


@typed("__simt_match_any", WarpCall.MATCH_ANY, (INT32,))
@typed("__simt_match_all", WarpCall.MATCH_ALL, (INT32, BOOL))
def _match(kind: WarpCall, results: tuple[np.dtype, ...], dtype: np.dtype, call: Call) -> Any:
    return _collective(call, kind, results, call.number(1, dtype))[0]


@typed("__simt_reduce_add", WarpCall.REDUCE_ADD)
@typed("__simt_reduce_min", WarpCall.REDUCE_MIN)
@typed("__simt_reduce_max", WarpCall.REDUCE_MAX)
@typed("__simt_reduce_and", WarpCall.REDUCE_AND)
@typed("__simt_reduce_or", WarpCall.REDUCE_OR)
@typed("__simt_reduce_xor", WarpCall.REDUCE_XOR)
def _reduce(kind: WarpCall, dtype: np.dtype, call: Call) -> Any:
    return _collective(call, kind, (dtype,), call.number(1, dtype))[0]


def _within_segment(kind: WarpCall, lane: LaneValues, operand: LaneValues, width: LaneValues) -> LaneValues:
    """The operand that does over a whole warp what this one does over a segment. With 0, a lane reads itself."""
    operand, segment = operand & (WARP_SIZE - 1), (WARP_SIZE - width) & (WARP_SIZE - 1)
    first = lane & segment
    last = first | (WARP_SIZE - 1) & ~segment
    if kind is WarpCall.SHUFFLE:
        return first | operand & ~segment
    if kind is WarpCall.SHUFFLE_UP:
        return operand * (lane - operand >= first)
    return operand * ((lane + operand if kind is WarpCall.SHUFFLE_DOWN else lane ^ operand) <= last)


@typed("__simt_shuffle_index", WarpCall.SHUFFLE)
@typed("__simt_shuffle_up", WarpCall.SHUFFLE_UP)
@typed("__simt_shuffle_down", WarpCall.SHUFFLE_DOWN)
@typed("__simt_shuffle_xor", WarpCall.SHUFFLE_XOR)
def _shuffle(kind: WarpCall, dtype: np.dtype, call: Call) -> Any:
    b, operand, width = call.b, call.number(2, INT32), call.number(3, INT32)
    if width.constant != WARP_SIZE:
        narrowing = routine("shuffle width", (INT32,) * 3, INT32, lambda *args: _within_segment(kind, *args))
        operand = b.compute(narrowing, b.special("laneid"), operand, width)
    return _collective(call, kind, (dtype,), call.number(1, dtype), b.convert(operand, INT64))[0]
