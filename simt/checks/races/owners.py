"""Finds, before a launch runs, the arrays in which each thread keeps to cells of its own, as with `a[cuda.grid(1)]`.

They cannot have a race, whatever the data and the branches, so nobody has to watch them.
"""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from simt.checks.races.check import may_conflict
from simt.ir.analysis import Analysis
from simt.ir.instructions import Compute, Indexed, Move, Register
from simt.ir.opcodes import Op
from simt.ir.program import Space
from simt.machine.plan import Plan

# A sum of products of coordinates, arguments, constants and counts of trips. Registers are named as "%3".
Sum = tuple[tuple[str, ...], ...]
_TRIPS = "trips"
_COORDINATES = [f"{name}.{letter}" for name in ("threadIdx", "blockIdx") for letter in "xyz"]
_LARGEST_OFFSET, _MOST_FACTORS, _MOST_THREADS = 1 << 27, 8, 1 << 30  # Together they keep an index from overflowing.


class _Claim(NamedTuple):
    """Threads that differ in one of these coordinates use different indices."""

    coordinates: set[str]
    width: int  # Of an element, in the units of the strides.
    axes: int
    registers: list[Register]  # Each axis's extent and stride, then the offsets that are added to the coordinates.


def private_buffers(plan: Plan, uniform: Mapping[Register, Any]) -> tuple[list[int], bool]:
    """Their numbers, and whether that leaves the race check anything to watch."""
    claims, has_others = _claims_in(plan)
    private = []
    for number, (_, width, axes, registers) in claims:
        if _lead_apart(width, axes, *map(uniform.__getitem__, registers)):
            private.append(number)
    return private, has_others or len(private) < len(claims)


@lru_cache(maxsize=256)
def _claims_in(plan: Plan) -> tuple[list[tuple[int, _Claim]], bool]:
    analysis, geometry = plan.analysis, plan.geometry
    has_order = analysis.has_fences or analysis.has_gates or analysis.has_copies
    if has_order or analysis.uses[None] or geometry.blocks * geometry.threads > _MOST_THREADS:
        return [], True
    sizes = zip(_COORDINATES, geometry.block + geometry.grid, strict=True)
    varying, numbers = {name for name, size in sizes if size > 1}, [*plan.numbers.values()]
    claims = {
        number: claim
        for register, claim in _claims(analysis).items()
        if numbers.count(number := plan.numbers.get(register, -1)) == 1 and varying <= claim.coordinates
    }
    local = {array.buffer for array in plan.own_arrays if array.space is Space.LOCAL}
    others = (kinds for number, kinds in plan.uses.items() if number not in claims and number not in local)
    return [*claims.items()], any(may_conflict(kinds, analysis.has_block_atomics) for kinds in others)


@lru_cache(maxsize=1024)
def _lead_apart(width: int, axes: int, *values: Any) -> bool:
    """Whether different indices lead to different bytes. They do not in a broadcast array, or if one wraps round."""
    numbers, reach = [*map(int, values)], width
    layout, offsets = numbers[: 2 * axes], numbers[2 * axes :]
    for stride, extent in sorted(zip(map(abs, layout[1::2]), layout[::2], strict=True)):
        if extent != 1 and (stride < reach or extent < 0):
            return False
        reach += (extent - 1) * stride
    return (axes > 0 or width == 1) and all(0 <= offset < _LARGEST_OFFSET for offset in offsets)


@lru_cache(maxsize=256)
def _claims(analysis: Analysis) -> dict[Register, _Claim]:
    """For the array parameters that are written, and that all accesses see with one fixed layout."""
    sums, claims = _sums(analysis), {}
    for array in analysis.program.array_parameters.keys() & analysis.written:
        accesses = [each for each, targets in analysis.targets.items() if array in targets]
        view, *others = {*map(_view, accesses)}
        if others or view.buffer != array or not analysis.fixed.issuperset(view.offset + view.layout):
            continue
        claim = claims[array] = _Claim(set(), view.width, accesses[0].axes, [*view.layout])
        # A pointer has no axes, and its offset is its index.
        for indices in zip(*(each.indices or each.args[1:2] for each in accesses), strict=True):
            index, *different = {sums.get(each, ()) for each in indices}
            offsets = [term for term in index if len(term) == 1 and term[0].startswith("%")]
            if not different and (told := _told_by([term for term in index if term not in offsets])):
                claim.coordinates.update(told)
                claim.registers.extend(int(name[1:]) for (name,) in offsets)
    return claims


class _View(NamedTuple):
    """An access without its indices."""

    buffer: Register
    offset: tuple[Register, ...]
    layout: tuple[Register, ...]
    unit: int
    width: int


def _view(access: Indexed) -> _View:
    args, width = access.address_args, -(-access.dtype.itemsize // access.unit)
    layout = tuple(register for axis in zip(args[3::3], args[4::3], strict=True) for register in axis)
    return _View(args[0], args[1:2] if layout else (), layout, access.unit, width)


def _told_by(terms: list[tuple[str, ...]]) -> list[str]:
    """The coordinates that can be worked out from the sum of these sorted terms."""
    for letter in "xyz":
        thread, block = f"threadIdx.{letter}", f"blockIdx.{letter}"
        in_grid = [(f"blockDim.{letter}", block), (thread,)]
        if terms in (in_grid, sorted([*in_grid, (f"blockDim.{letter}", f"gridDim.{letter}", _TRIPS)])):
            return [thread, block]
        if terms in ([(thread,)], [(block,)]):
            return [*terms[0]]
    return []


def _sums(analysis: Analysis) -> dict[Register, Sum]:
    """Of the integer registers that always hold one."""
    program = analysis.program
    instructions, types = [*program.instructions()], program.types
    writes = Counter(result for each in instructions for result in each.results)
    sums: dict[Register, Sum] = {register: ((name,),) for name, register in program.specials.items()}
    sums.update({each: ((f"%{each}",),) for each in analysis.fixed if types[each].kind in "iu"})
    sums.update(dict.fromkeys(_trip_counters(analysis, writes), ((_TRIPS,),)))
    for each in instructions:
        if type(each) is Move:
            pairs = zip(each.results, each.args, strict=True)
            sums.update({result: sums[arg] for result, arg in pairs if arg in sums and writes[result] == 1})
        elif isinstance(each, Compute) and writes[each.results[0]] == 1 and all(arg in sums for arg in each.args):
            dtype, terms = each.operation.result, _combined(each.operation.op, [sums[arg] for arg in each.args])
            bytes_needed = 8 if any(_TRIPS in term for term in terms) else 4
            if dtype.kind in "iu" and dtype.itemsize >= bytes_needed and 0 < sum(map(len, terms)) <= _MOST_FACTORS:
                sums[each.results[0]] = terms
    return sums


def _combined(op: Op, args: list[Sum]) -> Sum:
    """Empty if the result is no such sum."""
    if op in (Op.ADD, Op.CONVERT):
        return tuple(sorted(term for arg in args for term in arg))
    if op is Op.MULTIPLY and len(args[0]) == len(args[1]) == 1:
        return (tuple(sorted(args[0][0] + args[1][0])),)
    return ()


def _trip_counters(analysis: Analysis, writes: Counter[Register]) -> set[Register]:
    """The 64-bit registers that are only ever set to 0, or to one more than they were."""
    program = analysis.program
    before = {
        each.results[0]: each.args[0]
        for each in program.instructions()
        if isinstance(each, Compute) and each.operation.op is Op.ADD and program.constants.get(each.args[1]) == 1
        if writes[each.results[0]] == 1
    }
    counts = Counter(
        result
        for each in program.instructions()
        if type(each) is Move
        for result, arg in zip(each.results, each.args, strict=True)
        if before.get(arg) == result or program.constants.get(arg) == 0
    )
    return {each for each, count in counts.items() if count == writes[each] and program.types[each] == "int64"}
