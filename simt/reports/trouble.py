"""Words for lanes that cannot go on: barriers and masks that do not match, and loops that never end."""

from collections.abc import Sequence
from dataclasses import replace

from simt.ir.instructions import Matrix
from simt.machine.events import Place, Stall, Trouble
from simt.reports.findings import AdviceKind, Finding, Kind, Site
from simt.reports.naming import Scene, threads_of
from simt.reports.teams import demand_finding
from simt.reports.values import how_to_reach

_MOST_PLACES = 6

_LESSONS = {
    Trouble.DIFFERENT_BARRIERS: (
        Kind.BARRIER,
        "threads of one block wait at different barriers",
        "A barrier works only if every live thread of the block reaches that same call; otherwise a GPU may hang, "
        "or let threads through too early.",
        "Move the barrier out of the branch or loop that threads disagree on, and keep only the work inside.",
    ),
    Trouble.DIFFERENT_TRIPS: (
        Kind.BARRIER,
        "threads of one block reach a barrier on different trips of its loop",
        "Some threads skipped the barrier on an earlier trip. CUDA allows a barrier under a condition only if the "
        "whole block agrees on it; otherwise it orders the wrong trips, or a GPU hangs.",
        "Let every thread reach the barrier on every trip: put only the work under the condition.",
    ),
    Trouble.EXITED_BEFORE_GRID_SYNC: (
        Kind.BARRIER,
        "threads exited before a grid sync",
        "A grid sync waits for every block to signal, and a block whose first thread has exited never does.",
        "",  # It depends on how they got round it.,
    ),
    Trouble.CALLER_NOT_IN_MASK: (
        Kind.WARP_SYNC,
        "a lane calls a warp function with a mask that leaves it out",
        "The mask lists the lanes that take part, so each caller's own bit must be set.",
        "Pass a mask of all the lanes that make the call, or put the call under a condition that matches the mask.",
    ),
    Trouble.MASKS_DIFFER: (
        Kind.WARP_SYNC,
        "lanes make the same warp call with masks that do not match",
        "Every lane named in a mask must make the call with that same mask.",
        "Give the lanes that work together one mask, for example from {ballot} before they part.",
    ),
    Trouble.COLLECTIVE_NEVER_MET: (
        Kind.WARP_SYNC,
        "a warp function waits for lanes that never join it",
        "Every live lane named in the mask must call the same kind of warp function with the same mask.",
        "Move the call out of the branch, or name only the lanes that enter it: take {ballot} of the condition first.",
    ),
    Trouble.PART_OF_A_WARP: (
        Kind.WARP_SYNC,
        "only part of a warp makes a matrix call",
        "Each of the 32 lanes holds some of the matrix, so all must make the same call; otherwise a GPU may hang, or "
        "compute with whatever the others' registers hold.",
        "Give the block whole warps, and branch or return round the call only on what the whole warp agrees on.",
    ),
    Trouble.PHASE_NEVER_ENDS: (
        Kind.BARRIER,
        "threads wait at a barrier that never gets all the arrivals that it expects",
        "No thread can run on, so a GPU would hang.",
        "Check the count that the barrier was given, that every thread which it counts arrives once in each phase, on "
        "every path, and that the wait names the right phase.",
    ),
    Trouble.STATE_REPEATS: (
        Kind.DEADLOCK,
        "the kernel can never finish",
        "The loop has come back to a state that it was in before, and no other thread can change that.",
        "Make every trip bring what the loop's condition tests closer to ending it.",
    ),
}
_NEVER_SIGNALLED = (
    "Check that every lock is released and every flag is raised on every path, and that the thread that should do it "
    "is not itself waiting."
)
_TOO_MANY_BLOCKS = (
    "A GPU runs only so many blocks at once, and the rest have not started: if these wait for them, launch fewer "
    "blocks, or use two launches."
)


def kind_of_stall(stall: Stall) -> Kind:
    return _LESSONS[stall.trouble][0]


def stall_finding(scene: Scene, stall: Stall) -> Finding:
    trouble, places, started, _ = stall
    if trouble is Trouble.DEMAND_NOT_MET:
        return demand_finding(scene, places[0])
    if trouble is Trouble.COLLECTIVE_NEVER_MET and any(isinstance(place.instruction, Matrix) for place in places):
        trouble = Trouble.PART_OF_A_WARP
    kind, summary, why, fix = _LESSONS[trouble]
    if trouble is Trouble.STATE_REPEATS and scene.setup.analysis.polls:
        fix = _NEVER_SIGNALLED if started == scene.setup.geometry.blocks else f"{_NEVER_SIGNALLED} {_TOO_MANY_BLOCKS}"
    if trouble is Trouble.EXITED_BEFORE_GRID_SYNC:
        fix = how_to_reach(scene, places[0].instruction)
    count = sum(place.lanes.count for place in places) if trouble is Trouble.CALLER_NOT_IN_MASK else 1
    sites = place_sites(scene, places)
    if trouble is Trouble.DIFFERENT_TRIPS:
        labels = ("waiting here", "waiting here, on a later trip")
        sites = tuple(
            replace(scene.site(p, f"{threads_of(p)}: {label}"), many=True)
            for p, label in zip(places, labels, strict=True)
        )
    lines, fix = {place.instruction.span.line for place in places}, fix.format(ballot=scene.language.ballot)
    return Finding(kind, summary, sites, why, fix, count, more_lines=lines)


def later_block_advice(scene: Scene, place: Place) -> Finding:
    return Finding(
        AdviceKind.WAITS_FOR_LATER_BLOCK,
        "a block waits for a later block",
        place_sites(scene, [place]),
        "A GPU starts a block only when it has room. On a card that cannot hold both at once, this waits for ever.",
        f"Use {scene.language.grid_barrier} or two launches; or have each block take a ticket with an atomic when it "
        "starts, and wait only for lower tickets.",
    )


def place_sites(scene: Scene, places: Sequence[Place]) -> tuple[Site, ...]:
    """One site for each place in the source, and mask, at which lanes stand."""
    sites: dict[object, Site] = {}
    for place in places:
        doing = "waiting here" if place.waiting else "running here"
        mask = "" if place.mask is None else f" with mask 0x{place.mask:08X}"
        found = scene.site(place, f"{threads_of(place)}: {doing}{mask}")
        sites.setdefault((place.instruction, place.waiting, place.mask), replace(found, many=True))
    return tuple(sites.values())[:_MOST_PLACES]
