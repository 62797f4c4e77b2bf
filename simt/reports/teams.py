"""Words for the rules of tensor cores, asynchronous copies, gates, clusters and counters, which only CUDA C++ has."""

from collections.abc import Iterable

from simt.checks.races.neighbours import Absence
from simt.ir.instructions import Demand, Rule
from simt.machine.events import Place
from simt.reports.findings import Finding, Kind, Site
from simt.reports.naming import Scene, verb

_RULES = {
    Rule.TILE_ALIGNED: (
        Kind.MISALIGNED,
        "a tile starts at byte {value:,} of its allocation, which is no multiple of {wanted}",
        "Tensor cores move whole rows at once. From any other address a GPU stops the launch, or may move wrong cells.",
        "Choose the tile's first cell, and any padding of the rows above it, so that it is at a multiple of {wanted} "
        "bytes.",
    ),
    Rule.ROW_ALIGNED: (
        Kind.MISALIGNED,
        "a row of an 8 by 8 matrix starts {value} bytes past a multiple of 16",
        "ldmatrix and stmatrix move each row as 16 bytes, and a GPU stops the launch if those are not aligned.",
        "Make each row's address, and so any padding between rows, a multiple of 16 bytes.",
    ),
    Rule.LEADING_DIMENSION: (
        Kind.MISALIGNED,
        "a tile's leading dimension is {value:,}, which is no multiple of {wanted}",
        "The rows of a tile must lie a multiple of 16 bytes apart. Otherwise a GPU stops, or may move wrong cells.",
        "Pad each row to a multiple of {wanted} elements.",
    ),
    Rule.SAME_TILE: (
        Kind.WARP_SYNC,
        "the lanes of a warp give different tiles or leading dimensions to one matrix call",
        "The warp moves one tile together, so every lane must pass the same arguments.",
        "Work out the tile's place from the warp's number, such as threadIdx.x / 32, and not from the thread's.",
    ),
    Rule.COPY_SPACES: (
        Kind.OUT_OF_BOUNDS,
        "an asynchronous copy does not go from global memory to shared memory",
        "The instruction takes its target as an address in shared memory, and its source as one in global memory.",
        "Pass the shared target first and the global source second, or copy with plain loads and stores.",
    ),
    Rule.COPY_SIZE: (
        Kind.API,
        "an asynchronous copy has a size of {value:,} bytes that it cannot have",
        "It writes 4, 8 or 16 bytes, and reads no more than it writes.",
        "Copy in pieces of 4, 8 or 16 bytes, and fill at most a whole piece with zeros.",
    ),
    Rule.NAMED_BARRIER: (
        Kind.BARRIER,
        "there is no barrier number {value:,}",
        "A block has 16 barriers.",
        "Use a number from 1 to 15, and leave 0 to __syncthreads().",
    ),
    Rule.BARRIER_COUNT: (
        Kind.BARRIER,
        "a barrier is told to expect {value:,} arrivals",
        "A named barrier counts whole warps, and a barrier in shared memory takes from 1 to 1,048,575 arrivals.",
        "Give the number of threads that arrive; for a named barrier, a multiple of 32.",
    ),
    Rule.COUNTER_MEETS_BOUND: (
        Kind.DEADLOCK,
        "the kernel can never finish: a loop's counter has stepped over its bound, to {value:,}",
        "The loop ends only if the two are equal, and steps of this size never land there, even after wrapping round.",
        "Test the counter with < or >.",
    ),
    Rule.COUNTER_HAS_A_SIGN: (
        Kind.DEADLOCK,
        "the kernel can never finish: a loop waits for an unsigned counter to go below 0",
        "An unsigned number wraps round to its largest value, so it is always at least 0.",
        "Give the counter a signed type.",
    ),
}


def demand_finding(scene: Scene, place: Place) -> Finding:
    demand = place.instruction
    assert isinstance(demand, Demand)
    kind, *texts = _RULES[demand.rule]
    summary, why, fix = (text.format(value=place.mask, wanted=demand.wanted) for text in texts)
    doing = "goes round again" if kind is Kind.DEADLOCK else "makes the call"
    return Finding(kind, summary, (scene.site(place, doing),), why, fix, place.lanes.count)


def absence_findings(scene: Scene, absences: Iterable[Absence]) -> list[Finding]:
    """One for each line and each end of a block's life."""
    findings: dict[object, Finding] = {}
    for instruction, thread, time, block, has_exited, count in absences:
        name, span = instruction.array, instruction.span
        site = Site(span, f"{verb(instruction)} {name} of block {block}", scene.setup.geometry.thread(thread), time)
        when, where = ("have exited", "after the last") if has_exited else ("not have started", "before the first")
        finding = Finding(
            Kind.RACE,
            f"a thread uses {name} in the shared memory of a block that may {when}",
            (site,),
            "A block's shared memory exists only while the block runs, and nothing here makes sure that it does.",
            f"Have every thread of the cluster call cluster.sync() {where} use of a neighbour's memory.",
            0,
            name,
        )
        findings.setdefault((span.source, span.line, has_exited), finding).count += count
    return [*findings.values()]
