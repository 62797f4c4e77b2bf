"""Words for bad indices and bad pointers."""

from simt.checks.checker import offending_axis
from simt.ir.dataflow import inputs_by_register, reaching
from simt.ir.instructions import NOWHERE, Locate, named_rank
from simt.ir.program import Space
from simt.machine.events import Access, BadAddress, BadIndex
from simt.machine.memory import FREED
from simt.reports.findings import AdviceKind, Finding, Kind
from simt.reports.naming import Scene, verb

_NEAR_NULL = 1 << 24  # A null pointer, plus an index.
_WRAPPED = range(2**32 - 2**16, 2**32)


def bad_index_finding(scene: Scene, bad: BadIndex) -> Finding:
    instruction, name, (axis, index, extent) = bad.instruction, bad.instruction.array, offending_axis(bad)
    where = f"axis {axis} of {name}" if len(bad.index) > 1 else name
    size = "is shorter" if extent is None else f"has {_elements(extent)}"
    action = "goes on to use" if isinstance(instruction, Locate) else verb(instruction)
    is_dynamic = any(each.size is None and each.name == name for each in scene.setup.program.allocations)
    usual = _more_bytes(scene, name) if is_dynamic else _guard(scene.language.extent.format(array=name, axis=axis))
    return Finding(
        Kind.OUT_OF_BOUNDS,
        f"index {index:,} is outside {where}, which {size}",
        (scene.site(bad, f"{action} {scene.language.subscripted(name, bad.index)}"),),
        "A GPU does not check indices: the access lands in a neighbouring row or array, or crashes the launch.",
        _mend_the_index(scene, bad, index) or usual,
        array=name,
        index=tuple(i for i in bad.index if i is not None),
    )


def outside_allocation_finding(scene: Scene, bad: BadAddress) -> Finding:
    name, width, setup = bad.instruction.array, bad.instruction.dtype.itemsize, scene.setup
    index, label = None, f"{verb(bad.instruction)} through {name}"
    why = "A GPU stops the launch at an illegal address, and every later call fails."
    in_heap = bad.buffer.has_map and 0 <= bad.byte < bad.buffer.extent
    if bad.number == NOWHERE and abs(bad.byte) < _NEAR_NULL:
        summary, fix = f"{name} is a null pointer", "Allocate the memory and pass its address, or test the pointer."
    elif bad.number == NOWHERE:
        summary = f"{name} points to no device memory, so it is a host pointer or a wild one"
        fix = "Allocate memory on the device, copy the data there, and pass that pointer."
    elif bad.buffer.freed or (in_heap and bad.buffer.bytes[bad.buffer.extent + bad.byte] == FREED):
        summary, fix = f"{name} points to memory that was freed", "Free the memory only after its last use."
        why = "The memory may belong to another allocation by now, or to nobody."
    elif setup.analysis.maps and bad.buffer.space is Space.SHARED and named_rank(bad.byte) > 0:
        rank, blocks = named_rank(bad.byte) - 1, setup.geometry.cluster_blocks
        summary = f"{name} is mapped to rank {rank:,}, in a cluster of {blocks} block{'s' * (blocks > 1)}"
        fix = "Launch with a larger cluster, or keep the rank below the cluster's num_blocks()."
    elif bad.buffer.has_map:
        summary, fix = f"{name} leaves the memory that malloc or new gave", _guard("the number of elements allocated")
        why = "A GPU does not check pointers: the access lands in another thread's memory, or damages the heap."
    else:
        arrays = [array for array in setup.arrays if array.buffer == bad.number]
        structs = (each for each in arrays if each.dtype.names and f"{name}.".startswith(f"{each.name}."))
        whole, width = next(((each.name, each.dtype.itemsize) for each in structs), (name, width))
        index, length = (bad.byte // width,), bad.buffer.extent // width
        if all(each.offset == 0 and (each.space is Space.GLOBAL or len(each.shape) == 1) for each in arrays):
            where, label = whole, f"{verb(bad.instruction)} {scene.language.subscripted(whole, index)}"
        else:
            where = f"the array that {whole} points into"
        summary = f"index {index[0]:,} is outside {where}, which has {_elements(length)}"
        why = "A GPU does not check indices: the access lands in another array, or crashes the launch."
        fix = _mend_the_index(scene, bad, index[0]) or _mend_the_size(scene, bad)
        if bad.instruction.is_part and (whole, width) == (name, bad.instruction.dtype.itemsize):
            index, label = None, f"{verb(bad.instruction)} through {name}"
            summary = f"{name} would be at byte {bad.byte:,}, outside memory that has {bad.buffer.extent:,} bytes"
    sites, stops = (scene.site(bad, label),), bad.number == NOWHERE
    return Finding(Kind.OUT_OF_BOUNDS, summary, sites, why, fix, array=name, index=index, stops_a_gpu=stops)


def misaligned_finding(scene: Scene, bad: BadAddress) -> Finding:
    name, alignment = bad.instruction.array, bad.instruction.alignment
    return Finding(
        Kind.MISALIGNED,
        f"{name} is used at byte {bad.byte:,} of its allocation, which is no multiple of {alignment}",
        (scene.site(bad, f"{verb(bad.instruction)} {alignment} bytes at once"),),
        "A GPU stops the launch at an access whose address is no multiple of its size.",
        f"Start at a multiple of {alignment} bytes, and take any elements before that one at a time.",
        array=name,
        stops_a_gpu=True,
    )


def wrong_space_finding(scene: Scene, access: Access) -> Finding:
    name, space = access.instruction.array, access.buffer.space
    if access.instruction.global_only:
        what, why = "a cache hint", "Cache hints exist only for global memory"
        fix = "Index the array plainly."
    else:
        what, why = "an atomic", "Atomics exist only for global and shared memory"
        fix = "No other thread can see this array, so update it plainly; or use a shared one."
    summary, sites = f"{what} is used on {name}, which is in {space} memory", (scene.site(access, "does so here"),)
    why += ", so a GPU stops the launch."
    return Finding(Kind.OUT_OF_BOUNDS, summary, sites, why, fix, array=name, stops_a_gpu=True)


def wrapped_index_advice(scene: Scene, bad: BadIndex) -> Finding:
    name = bad.instruction.array
    return Finding(
        AdviceKind.WRAPPED_INDEX,
        f"a computed index of {name} is negative, so it counts from the end",
        (scene.site(bad, f"{verb(bad.instruction)} {scene.language.subscripted(name, bad.index)}"),),
        "numba wraps a negative index as Python does, which hides a missing guard; in CUDA C it is out of bounds.",
        "Guard the access, or wrap on purpose with % and the length.",
        array=name,
        index=tuple(i for i in bad.index if i is not None),
    )


def _mend_the_index(scene: Scene, bad: BadIndex | BadAddress, index: int) -> str | None:
    """Where a guard would only hide the mistake, or could not be written."""
    program, geometry, name = scene.setup.program, scene.setup.geometry, bad.instruction.array
    if index in _WRAPPED:
        return (
            "An unsigned number has gone below 0 and wrapped round, so `>= 0` cannot catch it. Keep the index in a "
            "signed integer, and guard that."
        )
    is_shared = any(each.name == name and each.space is Space.SHARED for each in program.allocations)
    sources = reaching(inputs_by_register(program.instructions()), bad.instruction.address_args)
    is_place_in_grid = index == bad.threads[0] >= geometry.threads and program.specials.get("blockIdx.x") in sources
    if is_shared and is_place_in_grid:
        return f"Each block has its own {name}, so index it by the place in the block, threadIdx.x, not in the grid."
    return None


def _mend_the_size(scene: Scene, bad: BadAddress) -> str:
    setup, name, size = scene.setup, bad.instruction.array, bad.buffer.extent
    if bad.number in {int(setup.uniform[each.register]) for each in setup.program.allocations if each.size is None}:
        return _more_bytes(scene, name)
    numbers = (each for each in setup.program.parameters if each not in setup.program.array_parameters)
    is_counted_in_bytes = any(setup.uniform.get(each) == size for each in numbers) and bad.byte >= 0
    guard = _guard("the number of elements")
    if is_counted_in_bytes and bad.buffer.space is Space.GLOBAL and bad.instruction.dtype.itemsize > 1:
        return f"{name} has {size:,} bytes: if you meant elements, multiply by sizeof. If not, {guard.lower()}"
    return guard


def _elements(count: int) -> str:
    return f"{count:,} element{'s' * (count != 1)}"


def _guard(limit: str) -> str:
    return f"Guard the access, so that it runs only if the index is at least 0 and less than {limit}."


def _more_bytes(scene: Scene, name: str) -> str:
    given = scene.setup.geometry.shared_bytes
    if not given:
        return f"Give {name} a size in bytes, as {scene.language.dynamic_bytes}."
    return f"Raise {scene.language.dynamic_bytes}, which gives {name} its {given} bytes; or guard the index."
