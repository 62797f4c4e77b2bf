"""Finds a grid that stops short of the extent by which its kernel guards the global index."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from graphlib import TopologicalSorter
from math import prod
from operator import attrgetter
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from simt.ir import instructions as ir
from simt.ir.dataflow import depending_on, inputs_by_register, reaching
from simt.ir.geometry import Geometry
from simt.ir.opcodes import Op
from simt.ir.program import Program, Space
from simt.ir.values import LaneValues, uniform
from simt.machine.events import Setup

_EXTENTS = attrgetter("space", "shape")
_BORDER = 2  # A stencil's guard leaves out so many cells at most.
# With the index on the left, whether the limit itself is still inside.
_INCLUDES_LIMIT = {Op.LESS: False, Op.GREATER_EQUAL: False, Op.LESS_EQUAL: True, Op.GREATER: True}


class Shortfall(NamedTuple):
    guard: ir.Compute
    axis: int
    reach: int
    extent: int


class _Guard(NamedTuple):
    """Compares something that grows with blockIdx along an axis with a limit that is one for the whole launch."""

    instruction: ir.Compute
    axis: int
    position: ir.Register
    limit: ir.Register
    includes_limit: bool
    is_known: bool  # The index comes from coordinates and arguments alone.
    is_address: bool
    specials: dict[ir.Register, str]  # Those that the index comes from.


class _Guards:
    def __init__(self, program: Program) -> None:
        everything = list(program.instructions())
        writes = Counter(result for each in everything for result in each.results)
        self.sources = {
            result: each
            for each in everything
            if isinstance(each, ir.Compute | ir.Move)
            for result in each.results
            if writes[result] == 1
        }
        self.specials = {register: name for name, register in program.specials.items()}
        self.fixed, self.inputs = {*program.constants, *program.parameters}, inputs_by_register(everything)
        accesses = (each for each in everything if isinstance(each, ir.Indexed))
        self.addresses = reaching(self.inputs, (arg for each in accesses for arg in each.address_args))
        self.strided = {self.specials[each] for each in self.addresses if each in self.specials}
        self.by_block = depending_on(self.inputs, {each for each, name in self.specials.items() if "blockIdx" in name})
        self.all = [guard for each in everything if isinstance(each, ir.Compute) for guard in self._read(each)]
        self.telling = [guard for guard in self.all if guard.is_known and guard.is_address]
        compared = reaching(self.inputs, (side for guard in self.all for side in (guard.position, guard.limit)))
        self.arguments = compared.intersection(program.parameters)
        self._recipes: dict[ir.Register, list[ir.Register]] = {}  # What leads to each, in order.
        self.latest: tuple[object, list[Shortfall]] | None = None  # What a launch had of those, and the answer.

    def _read(self, each: ir.Compute) -> Iterator[_Guard]:
        if each.operation.op not in _INCLUDES_LIMIT or each.operation.params[0].kind not in "iu":
            return
        for side, (index, limit) in enumerate((each.args, each.args[::-1])):
            if index not in self.by_block or limit in self.by_block:
                continue
            if not reaching(self.inputs, [limit]) - self.sources.keys() <= self.fixed:
                continue
            roots = reaching(self.inputs, [index]) - self.sources.keys() - self.fixed
            names = {self.specials.get(root) for root in roots}
            plain = index
            while plain not in self.addresses and len(self.inputs.get(plain, ())) == 1:
                [plain] = self.inputs[plain]
            includes = _INCLUDES_LIMIT[each.operation.op] != bool(side)
            for axis, letter in enumerate("xyz"):
                if f"blockIdx.{letter}" in names and f"gridDim.{letter}" not in self.strided:
                    own = {root: self.specials[root] for root in roots if root in self.specials}
                    yield _Guard(each, axis, index, limit, includes, None not in names, plain in self.addresses, own)

    def value(self, register: ir.Register, known: dict[ir.Register, LaneValues]) -> int:
        """Adds to `known` all that it works out on the way."""
        if register not in self._recipes:
            needs = {each: self.inputs.get(each, ()) for each in reaching(self.inputs, [register])}
            self._recipes[register] = [each for each in TopologicalSorter(needs).static_order() if each in self.sources]
        for each in self._recipes[register]:
            source, args = self.sources[each], map(known.__getitem__, self.inputs[each])
            known[each] = source.operation.function(*args) if isinstance(source, ir.Compute) else next(args)
        return int(known[register])


_guards: WeakKeyDictionary[Program, _Guards] = WeakKeyDictionary()


def shortfalls(setup: Setup) -> Sequence[Shortfall]:
    """At most one for each axis. A kernel that strides by the grid, or takes several cells a thread, has none."""
    guards = _guards.get(setup.program) or _guards.setdefault(setup.program, _Guards(setup.program))
    grid, block = setup.geometry.grid, setup.geometry.block
    for guard in guards.telling:
        limit = setup.uniform.get(guard.limit)
        if limit is None or int(limit) + guard.includes_limit > grid[guard.axis] * block[guard.axis]:
            break
    else:
        return ()
    case = setup.geometry, [*map(_EXTENTS, setup.arrays)], [*map(setup.uniform.__getitem__, guards.arguments)]
    if (latest := guards.latest) is None or latest[0] != case:
        with np.errstate(all="ignore"):
            latest = guards.latest = case, [*_shortfalls(guards, setup)]
    return latest[1]


def _shortfalls(guards: _Guards, setup: Setup) -> Iterator[Shortfall]:
    geometry, found, known = setup.geometry, set(), setup.uniform.copy()

    def extent_of(guard: _Guard) -> int:
        return guards.value(guard.limit, known) + guard.includes_limit

    def index_at(guard: _Guard, block: int, thread: int) -> int:
        for register, name in guard.specials.items():
            known[register] = _special(geometry, name, block, thread)
        return guards.value(guard.position, known)

    for guard in guards.telling:
        reach, last = (
            geometry.grid[guard.axis] * geometry.block[guard.axis],
            (geometry.blocks - 1, geometry.threads - 1),
        )
        if guard.axis in found or (extent := extent_of(guard)) <= reach:
            continue
        if index_at(guard, 0, 0) or index_at(guard, *last) != reach - 1 or not _is_an_extent(extent, setup):
            continue
        others = (each for each in guards.all if each.axis == guard.axis and extent_of(each) == extent)
        if all(each.is_known and index_at(each, *last) < extent - 1 for each in others):
            found.add(guard.axis)
            yield Shortfall(guard.instruction, guard.axis, reach, extent)


@lru_cache(maxsize=1024)
def _special(geometry: Geometry, name: str, block: int, thread: int) -> LaneValues:
    return geometry.special(name, uniform(block), uniform(thread))


def _is_an_extent(limit: int, setup: Setup) -> bool:
    """Rows may be laid out by hand, so any factor of a flat array's length will do."""
    shapes = [array.shape for array in setup.arrays if array.space is Space.GLOBAL and all(array.shape)]
    near = any(0 <= extent - limit <= _BORDER for shape in shapes for extent in (*shape, prod(shape)))
    return near or any(len(shape) == 1 and shape[0] % limit == 0 for shape in shapes)
