"""PTX that threads run together: barriers, shuffles and votes, and the tensor cores."""

import re

import numpy as np

from simt.cpp.intrinsics import matrices, teams
from simt.cpp.intrinsics.emitting import lane, packed, uncounted, unpacked
from simt.cpp.intrinsics.ptx.memory import SCOPES
from simt.cpp.intrinsics.ptx.statements import INTEGER_KINDS, Statement, instruction
from simt.cpp.lowering.values import Pointer
from simt.ir import instructions as ir
from simt.ir.arithmetic import integers
from simt.ir.arithmetic.dtypes import BOOL, INT32, INT64, UINT32, UINT64
from simt.ir.builder import Operand
from simt.ir.instructions import Arrival, WarpCall
from simt.ir.opcodes import Op
from simt.ir.tensors import CELLS, Product
from simt.ir.values import LaneValues
from simt.limits import WARP_SIZE

# For each kind of factor: the kinds of its sums, and its shapes.
_BYTES = ("s32",), ("m8n8k16", "m16n8k16", "m16n8k32")
_PRODUCTS = {
    "f16": (("f16", "f32"), ("m16n8k8", "m16n8k16")),
    "bf16": (("f32",), ("m16n8k8", "m16n8k16")),
    "tf32": (("f32",), ("m16n8k4", "m16n8k8")),
    "f64": (("f64",), ("m8n8k4", "m16n8k4", "m16n8k8", "m16n8k16")),
    "s8": _BYTES,
    "u8": _BYTES,
}

# ---- barriers. An arrival that is `relaxed` is taken to release as any other does.


@instruction("bar barrier")
def _barrier(s: Statement) -> None:
    s.take_all(["cta", "aligned"])
    action = s.need("sync", "arrive", "red")
    if action == "red":
        vote = {"popc": "count"}.get(word := s.need("popc", "and", "or"), word)
        if len(s.operands) != 3:
            s.call.fail(f"simt leaves out the PTX instruction {s.name} with a number of threads.")
        (result,) = s.b.emit(ir.Barrier, (INT32,), s.b.convert(s.read(2, BOOL), INT32), vote=vote)
        return s.write(s.b.convert(result, s.dtype(("u32", "pred"))))
    name, threads = s.read(0, UINT32), s.read(1, UINT32) if s.operands[1:] or action == "arrive" else None
    if name.constant == 0 and threads is None:
        s.b.emit(ir.Barrier, ())
    else:
        teams.meet_by_name(s.call, name, threads, waits=action == "sync")


@instruction("barrier.cluster")
def _cluster_barrier(s: Statement) -> None:
    s.take_all(["release", "relaxed", "acquire", "aligned"])
    (teams.arrive_in_cluster if s.need("arrive", "wait") == "arrive" else teams.wait_for_cluster)(s.call)


def _barrier_object(s: Statement, place: int) -> Pointer:
    s.take_all(["release", "relaxed", "acquire", "b64", *SCOPES])
    return s.pointer(place, s.take_space())


@instruction("mbarrier.init")
def _start(s: Statement) -> None:
    teams.start_barrier(s.call, _barrier_object(s, 0), s.read(1, UINT32))


@instruction("mbarrier.inval")
def _end(s: Statement) -> None:
    teams.end_barrier(s.call, _barrier_object(s, 0))


@instruction("mbarrier.arrive", Arrival.PLAIN)
@instruction("mbarrier.arrive_drop", Arrival.DROP)
def _arrive(how: Arrival, s: Statement) -> None:
    s.take("noComplete")
    count = s.read(2, UINT32) if s.operands[2:] else s.b.constant(1)
    s.write(teams.arrive_at(s.call, _barrier_object(s, 1), count, how))


@instruction("cp.async.mbarrier.arrive")
def _arrive_after_copies(s: Statement) -> None:
    teams.arrive_at(s.call, _barrier_object(s, 0), s.b.constant(bool(s.take("noinc"))), Arrival.COPIES)


@instruction("mbarrier.test_wait mbarrier.try_wait")
def _test(s: Statement) -> None:
    phase = s.read(2, UINT32 if s.take("parity") else UINT64)
    s.write(teams.wait_at(s.call, _barrier_object(s, 1), phase, may_give_up=not s.registers.is_a_loop))


# ---- warps. The last operand is the mask.


def _collective(s: Statement, call: WarpCall, results: tuple[np.dtype, ...], *operands: Operand) -> list[Operand]:
    mask = s.b.convert(s.read(max(0, len(s.operands) - 1), UINT32), INT64)
    return s.b.emit(ir.Collective, results, mask, *operands, call=call)


@instruction("bar.warp.sync")
def _sync(s: Statement) -> None:
    _collective(s, WarpCall.SYNC, ())


@instruction("activemask.b32")
def _active(s: Statement) -> None:
    s.write(*s.b.emit(ir.ActiveMask, (UINT32,)))


def _source(mode: str, lane: LaneValues, operand: LaneValues, limits: LaneValues) -> LaneValues:
    """-1 if it is out of range. `limits` has a mask of the lane's segment, and the lane at which to stop."""
    operand, segment = operand % WARP_SIZE, limits >> 8 & WARP_SIZE - 1
    bound = lane & segment | limits % WARP_SIZE & ~segment
    sources = {"up": lane - operand, "down": lane + operand, "bfly": lane ^ operand}
    source = sources.get(mode, lane & segment | operand & ~segment)
    return np.where(source >= bound if mode == "up" else source <= bound, source, -1)


@instruction("shfl.sync")
def _shuffle(s: Statement) -> None:
    b, mode, own = s.b, s.need("up", "down", "bfly", "idx"), lane(s.call)
    given = s.call.address(s.registers.scalar(s.operand(1), s.dtype(["b32"])))
    with uncounted(s.call):
        source = s.apply(INT64, lambda *args: _source(mode, *args), own, s.read(2, INT32), s.read(3, INT32))
        in_range = b.by(Op.GREATER_EQUAL, source, 0)
        source = b.choose(in_range, source, own)
    s.write(*_collective(s, WarpCall.SHUFFLE, (given.type,), given, source), in_range)


@instruction("vote.sync")
def _vote(s: Statement) -> None:
    calls = {"all": WarpCall.ALL, "any": WarpCall.ANY, "uni": WarpCall.EQUAL, "ballot": WarpCall.BALLOT}
    call = calls[s.need(*calls)]
    s.need("b32" if call is WarpCall.BALLOT else "pred")
    s.write(*_collective(s, call, (INT32 if call is WarpCall.BALLOT else BOOL,), s.read(1, BOOL)))


@instruction("match.any.sync", WarpCall.MATCH_ANY, (INT32,))
@instruction("match.all.sync", WarpCall.MATCH_ALL, (INT32, BOOL))
def _match(call: WarpCall, results: tuple[np.dtype, ...], s: Statement) -> None:
    s.write(*_collective(s, call, results, s.read(1, s.dtype(("b32", "b64")))))


@instruction("redux.sync")
def _reduce(s: Statement) -> None:
    call = WarpCall(f"reduce_{s.need('add', 'min', 'max', 'and', 'or', 'xor')}_sync")
    value = s.read(1, s.dtype(INTEGER_KINDS))
    s.write(*_collective(s, call, (value.type,), value))


@instruction("elect.sync")
def _elect(s: Statement) -> None:
    (present,) = _collective(s, WarpCall.BALLOT, (INT32,), s.b.constant(True, BOOL))
    leader = s.apply(INT64, lambda lanes: integers.find_first_set(lanes) - 1, present)
    s.write(leader, s.b.binary(Op.EQUAL, leader, lane(s.call)))


# ---- matrices


@instruction("mma.sync")
def _multiply(s: Statement) -> None:
    s.take_all(["aligned", "rn"])
    (d, a, b, c), major = (s.need(*CELLS) for _ in range(4)), [s.need("row", "col") for _ in "ab"]
    sums, shapes = _PRODUCTS.get(a) or s.refuse()
    if major != ["row", "col"] or _PRODUCTS.get(b) is not _PRODUCTS[a] or c != d or c not in sums:
        s.refuse()
    m, n, k = map(int, re.findall(r"\d+", s.need(*shapes)))
    product = Product((m, n, k), (a, b, c, d), k, c == "s32" and bool(s.take("satfinite")))
    word, items = UINT64 if c == "f64" else UINT32, []
    with uncounted(s.call):
        for place, (kind, layout) in enumerate(zip((a, b, c), product.layouts, strict=True), 1):
            words = s.read_vector(place, word, len(layout.items) * CELLS[kind].itemsize // word.itemsize)
            items += [item for each in words for item in unpacked(s.call, each, CELLS[kind])]
        results = matrices.multiply(s.call, "mma", product, items)
        if d == "f16":
            results = [packed(s.call, results[first : first + 2]) for first in range(0, len(results), 2)]
    s.write_vector(results)


def _matrices(s: Statement, place: int) -> tuple[Operand, int, bool]:
    for word in ("m8n8", "b16"):
        s.need(word)
    s.take_all(["sync", "aligned"])
    return s.shared_address(place, s.take_space()), int(s.need("x1", "x2", "x4")[1]), bool(s.take("trans"))


@instruction("ldmatrix")
def _load_matrices(s: Statement) -> None:
    with uncounted(s.call):
        s.write_vector(matrices.load_matrices(s.call, *_matrices(s, 1)))


@instruction("stmatrix")
def _store_matrices(s: Statement) -> None:
    with uncounted(s.call):
        address, count, is_turned = _matrices(s, 0)
        matrices.store_matrices(s.call, address, s.read_vector(1, UINT32, count), is_turned)


@instruction("movmatrix.sync.aligned.m8n8")
def _transpose(s: Statement) -> None:
    s.take_all(["trans", "b16"])
    with uncounted(s.call):
        s.write(matrices.transposed(s.call, s.read(1, UINT32)))
