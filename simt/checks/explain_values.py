"""Words for bad indices and undefined values, and for advice."""

from simt.checks.findings import AdviceKind, Finding, Kind, Site
from simt.checks.naming import element, site, subscripted, verb
from simt.ir.instructions import Indexed, Instruction, Locate, Unset
from simt.ir.program import Space
from simt.machine.events import BadIndex, Use
from simt.machine.lanes import Lanes
from simt.machine.taint import Origin
from simt.machine.wave import Wave
from simt.source import Span

_USES = {
    Use.BRANCH: ("decides a branch", "branches on it"),
    Use.INDEX: ("is used as an index", "indexes with it"),
    Use.GLOBAL_STORE: ("reaches global memory", "stores it"),
    Use.LANE: ("chooses lanes", "uses it as a mask or lane"),
}
_LEFTOVERS = "It holds whatever was left there, which is often 0 in a test and something else later."
_UNWRITTEN_FIXES = {
    Space.SHARED: "Write every cell that is read (0 for padding), then call cuda.syncthreads(); or guard the read.",
    Space.LOCAL: "Write the cell before you read it; cuda.local.array does not start at zero.",
    Space.GLOBAL: "Fill the array first, as with cuda.to_device(np.zeros(...)); device_array does not clear it.",
}


def offending_axis(bad: BadIndex) -> tuple[int, int, int | None]:
    """Its number, the index on it, and its extent if that is known."""
    return next(
        (axis, index, extent)
        for axis, (index, extent) in enumerate(zip(bad.index, bad.shape, strict=True))
        if index is not None and (extent is None or not -extent <= index < extent)
    )


def out_of_bounds_finding(wave: Wave, lanes: Lanes, bad: BadIndex) -> Finding:
    instruction, name, (axis, index, extent) = bad.instruction, bad.instruction.array, offending_axis(bad)
    where = f"axis {axis} of {name}" if len(bad.index) > 1 else name
    size = "is shorter" if extent is None else f"has {extent:,} element{'s' * (extent != 1)}"
    action = "goes on to use" if isinstance(instruction, Locate) else verb(instruction)
    fix = f"Guard the access, so that it runs only if the index is at least 0 and less than {name}.shape[{axis}]."
    if any(each.size is None and each.name == name for each in wave.machine.executable.program.allocations):
        given = wave.machine.geometry.shared_bytes
        fix = f"Raise the launch's fourth number, which gives {name} its {given} bytes; or guard the index."
    return Finding(
        Kind.OUT_OF_BOUNDS,
        f"index {index:,} is outside {where}, which {size}",
        (site(wave, lanes, instruction, f"{action} {subscripted(name, bad.index)}"),),
        "A GPU does not check indices: the access lands in a neighbouring row or array, or crashes the launch.",
        fix,
        array=name,
        index=tuple(i for i in bad.index if i is not None),
    )


def undefined_finding(wave: Wave, lanes: Lanes, instruction: Instruction, use: Use, origin: Origin) -> Finding:
    source, name, index = origin.instruction, None, None
    if isinstance(source, Unset):
        what, label = (
            f"{source.variable}, which was never set,",
            f"{source.variable} is not set on every path from here",
        )
        why = "On this thread's path nothing assigned the variable, so it holds whatever its register held."
        fix = f"Give {source.variable} a value before line {source.span.line}."
    elif isinstance(source, Indexed):
        assert origin.buffer is not None
        array, index = element(wave.machine, origin.buffer, origin.detail, source)
        name, cell = array.name, subscripted(array.name, index)
        what, label = f"{cell}, which nothing wrote,", f"{cell} is read here before anything has written it"
        why, fix = _LEFTOVERS, _UNWRITTEN_FIXES[array.space]
    else:
        what = f"a value shuffled from lane {origin.detail}, which took no part,"
        label = f"lane {origin.detail} has exited, does not exist or is not in the mask"
        why = "A shuffle from a lane that is not taking part gives an undefined value."
        fix = "Keep the spare lanes alive with a neutral value, or use the result only if its lane took part."
    outcome, action = _USES[use]
    sites = (Site(source.span, label), site(wave, lanes, instruction, action))
    return Finding(Kind.UNINITIALIZED, f"{what} {outcome}", sites, why, fix, array=name, index=index)


def wrapped_index_advice(wave: Wave, lanes: Lanes, bad: BadIndex) -> Finding:
    name = bad.instruction.array
    return Finding(
        AdviceKind.WRAPPED_INDEX,
        f"a computed index of {name} is negative, so it counts from the end",
        (site(wave, lanes, bad.instruction, f"{verb(bad.instruction)} {subscripted(name, bad.index)}"),),
        "numba wraps a negative index as Python does, which hides a missing guard; in CUDA C it is out of bounds.",
        "Guard the access, or wrap on purpose with % and the length.",
        array=name,
        index=tuple(i for i in bad.index if i is not None),
    )


def zero_divisor_advice(wave: Wave, lanes: Lanes, instruction: Instruction) -> Finding:
    return Finding(
        AdviceKind.DIVISION_BY_ZERO,
        "an integer is divided by zero",
        (site(wave, lanes, instruction, "divides by 0"),),
        "A kernel raises no error for it: // and % give 0, and / gives infinity or NaN.",
        "Test the divisor first.",
    )


def skipped_barrier_advice(wave: Wave, lanes: Lanes, instruction: Instruction) -> Finding:
    exited = lanes.width - lanes.per_block()[lanes.first[0]]
    return Finding(
        AdviceKind.SKIPPED_BARRIER,
        "some threads exit without reaching a barrier",
        (site(wave, lanes, instruction, f"passes it without {exited} of its block's threads"),),
        "Recent GPUs do not wait for threads that have exited, but those threads also skip their share of the work.",
        "Guard the work with `if` instead of returning early, so that every thread reaches the barrier.",
    )


def float64_advice(span: Span) -> Finding:
    return Finding(
        AdviceKind.FLOAT64_LITERAL,
        "a Python number turns float32 arithmetic into float64",
        (Site(span, "this is float64"),),
        "Python's numbers are 64 bits wide, and most GPUs run float64 many times slower than float32.",
        "Wrap the number, here or where the variable starts: np.float32(0.5), total = np.float32(0).",
    )
