"""Where a thread is, and how threads meet: barriers, fences and warp collectives."""

import numpy as np

from simt.ir import instructions as ir
from simt.python import numerics
from simt.python.frontend.intrinsics.table import intrinsic
from simt.python.frontend.scope import Scope
from simt.python.frontend.symbols import GRID_GROUP
from simt.python.frontend.values import BOOL, FLOAT32, FLOAT64, INT32, INT64, UINT32, Scalar, Static, Value, make_tuple

_WORDS = (INT32, INT64, FLOAT32, FLOAT64)


@intrinsic("cuda.grid", True)
@intrinsic("cuda.gridsize", False)
def _grid(position: bool, s: Scope, ndim: Value) -> Value:
    b = s.b
    if not (isinstance(ndim, Scalar) and ndim.literal and ndim.type == INT64 and 1 <= ndim.constant <= 3):
        b.fail("The number of dimensions must be the constant 1, 2 or 3.")

    def along(axis: str) -> Scalar:
        blocks = b.special(f"{'blockIdx' if position else 'gridDim'}.{axis}")
        threads = b.op("mul", blocks, b.special(f"blockDim.{axis}"))
        return b.op("add", threads, b.special(f"threadIdx.{axis}")) if position else threads

    return along("x") if ndim.constant == 1 else make_tuple(*map(along, "xyz"[: ndim.constant]))


@intrinsic("cuda.syncthreads")
def _syncthreads(s: Scope) -> None:
    s.b.emit(ir.Barrier, ())


@intrinsic("cuda.syncthreads_count", "count")
@intrinsic("cuda.syncthreads_and", "and")
@intrinsic("cuda.syncthreads_or", "or")
def _voting_barrier(vote: str, s: Scope, predicate: Value) -> Value:
    if isinstance(predicate, Scalar) and predicate.type == BOOL:
        s.b.fail(f"cuda.syncthreads_{vote} wants an integer, not a bool. Wrap the condition in int().")
    flag = s.b.cast(s.b.integer(predicate, "The predicate"), INT32)
    return s.b.emit(ir.Barrier, (INT32,), flag, vote=vote)[0]


@intrinsic("cuda.cg.this_grid")
def _this_grid(s: Scope) -> Value:
    return Static(GRID_GROUP)


@intrinsic("cuda.cg.GridGroup.sync")
def _grid_sync(s: Scope) -> Value:
    s.b.emit(ir.Barrier, (), whole_grid=True)
    return s.b.constant(0, INT32)


@intrinsic("cuda.threadfence", True)
@intrinsic("cuda.threadfence_system", True)
@intrinsic("cuda.threadfence_block", False)
def _fence(device_wide: bool, s: Scope) -> None:
    s.b.emit(ir.Fence, (), device_wide=device_wide)


@intrinsic("cuda.nanosleep")
def _nanosleep(s: Scope, nanoseconds: Value, /) -> None:
    """A GPU may sleep for no time at all, and the simulator does."""
    s.b.implicit(nanoseconds, UINT32, "The time")


def _collective(s: Scope, name: str, results: tuple[np.dtype, ...], mask: Scalar, *operands: Scalar) -> list[Scalar]:
    return s.b.emit(ir.Collective, results, s.b.cast(s.b.cast(mask, UINT32), INT64), *operands, call=ir.WarpCall(name))


@intrinsic("cuda.syncwarp")
def _syncwarp(s: Scope, mask: Value | None = None, /) -> None:
    _collective(s, "syncwarp", (), s.b.constant(-1) if mask is None else s.b.implicit(mask, INT32, "The mask"))


def _word(s: Scope, name: str, value: Value, role: str) -> Scalar:
    word = s.b.integer(value, f"The {role}")
    if word.type.itemsize < 4:
        s.b.fail(f"The {role} of cuda.{name} must be at least 32 bits wide. Cast it first.")
    return word


def _shuffle(name: str, s: Scope, mask: Value, value: Value, operand: Value) -> Value:
    b, sent = s.b, s.b.scalar(value, "The shuffled value")
    if sent.type not in _WORDS:
        b.fail(f"cuda.{name} can move only int32, int64, float32 and float64, not {sent.type}. Cast the value first.")
    lanes, lane = _word(s, name, mask, "mask"), _word(s, name, operand, "lane")
    return _collective(s, name, (sent.type,), lanes, sent, b.cast(lane, INT64))[0]


@intrinsic("cuda.shfl_sync")
def _shuffle_from(s: Scope, mask: Value, value: Value, src_lane: Value) -> Value:
    return _shuffle("shfl_sync", s, mask, value, src_lane)


@intrinsic("cuda.shfl_up_sync", "shfl_up_sync")
@intrinsic("cuda.shfl_down_sync", "shfl_down_sync")
def _shuffle_by(name: str, s: Scope, mask: Value, value: Value, delta: Value) -> Value:
    return _shuffle(name, s, mask, value, delta)


@intrinsic("cuda.shfl_xor_sync")
def _shuffle_across(s: Scope, mask: Value, value: Value, lane_mask: Value) -> Value:
    return _shuffle("shfl_xor_sync", s, mask, value, lane_mask)


@intrinsic("cuda.all_sync", "all_sync", BOOL)
@intrinsic("cuda.any_sync", "any_sync", BOOL)
@intrinsic("cuda.eq_sync", "eq_sync", BOOL)
@intrinsic("cuda.ballot_sync", "ballot_sync", INT32)
def _vote(name: str, result: np.dtype, s: Scope, mask: Value, predicate: Value, /) -> Value:
    flag = s.b.scalar(predicate, "The predicate")
    if flag.type.kind not in "biu":
        s.b.fail(f"The predicate of cuda.{name} must be a bool or an integer, not {flag.type}.")
    return _collective(s, name, (result,), _word(s, name, mask, "mask"), s.b.truth(flag))[0]


@intrinsic("cuda.match_any_sync", "match_any_sync", (INT32,))
@intrinsic("cuda.match_all_sync", "match_all_sync", (INT32, BOOL))
def _match(name: str, results: tuple[np.dtype, ...], s: Scope, mask: Value, value: Value, /) -> Value:
    b, lanes, key = s.b, s.b.scalar(mask, "The mask"), s.b.scalar(value, "The matched value")
    chosen = numerics.best_overload((lanes.type, key.type), [(INT32, word) for word in _WORDS])
    if chosen is None:
        b.fail(f"cuda.{name} cannot take {lanes.type} and {key.type}.")
    found = _collective(s, name, results, b.cast(lanes, INT32), b.cast(key, chosen[1]))
    return found[0] if len(found) == 1 else make_tuple(*found)


@intrinsic("cuda.activemask")
def _active_mask(s: Scope) -> Value:
    return s.b.emit(ir.ActiveMask, (UINT32,))[0]


@intrinsic("cuda.lanemask_lt")
def _lanes_below(s: Scope) -> Value:
    b, one = s.b, s.b.constant(1)
    return b.cast(b.op("sub", b.op("lshift", one, b.special("laneid")), one), UINT32)


@intrinsic("cuda.selp")
def _select(s: Scope, predicate: Value, a: Value, b: Value, /) -> Value:
    """A selection rather than arithmetic, so that an undefined value which is not chosen is dropped."""
    flag, *options = (s.b.scalar(each, "An argument of cuda.selp") for each in (predicate, a, b))
    if numerics.resolve("cuda.selp", (flag.type, *(each.type for each in options))) is None:
        given = f"{flag.type}, {options[0].type} and {options[1].type}"
        s.b.fail(f"cuda.selp takes a bool and two values of one type, not {given}.")
    return s.b.select(s.b.truth(flag), *options)
