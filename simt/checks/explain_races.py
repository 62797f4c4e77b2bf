"""Words for races. Clashes on one array that share a line are one bug, and so one finding."""

from collections.abc import Iterable

from simt.checks.findings import AdviceKind, Finding, Kind, Site
from simt.checks.naming import element, subscripted, thread_numbered, verb
from simt.checks.races import Clash
from simt.ir.instructions import Atomic, Instruction, Load, Store
from simt.machine.machine import Machine


def race_findings(machine: Machine, clashes: Iterable[Clash]) -> list[Finding]:
    findings = []
    for related in _bugs(clashes):
        name, index, sites = _describe(machine, related[0])
        why, fix = _lesson(machine, related, sites)
        summary = f"two threads use {subscripted(name, index)}, and nothing decides which goes first"
        lines = {line for clash in related for _, line in _lines(clash)}
        findings.append(Finding(Kind.RACE, summary, sites, why, fix, sum(c.count for c in related), name, index, lines))
    return findings


def same_value_advice(machine: Machine, clashes: Iterable[Clash]) -> list[Finding]:
    advice = []
    for related in _bugs(clashes):
        name, index, sites = _describe(machine, related[0])
        advice.append(
            Finding(
                AdviceKind.SAME_VALUE_STORE,
                f"several threads store the same value in {subscripted(name, index)}",
                sites,
                "Any order gives the same result, but with other data the values may differ, and that is a race.",
                "If it is not a flag that any thread may raise, let one thread store it.",
                sum(clash.count for clash in related),
                name,
                index,
            )
        )
    return advice


def _lines(clash: Clash) -> set[tuple[str, int]]:
    return {
        (touch.instruction.span.source.filename, touch.instruction.span.line) for touch in (clash.first, clash.second)
    }


def _bugs(clashes: Iterable[Clash]) -> list[list[Clash]]:
    """Groups the clashes, each group with its earliest first. Arrays that race on the same lines go together too."""

    def related(a: Clash, b: Clash) -> bool:
        return _lines(a) == _lines(b) or (a.buffer == b.buffer and bool(_lines(a) & _lines(b)))

    bugs: list[list[Clash]] = []
    for clash in clashes:
        joined = [bug for bug in bugs if any(related(clash, other) for other in bug)]
        bugs = [bug for bug in bugs if bug not in joined] + [[clash, *(other for bug in joined for other in bug)]]
    return sorted(
        (sorted(bug, key=lambda clash: clash.second.time) for bug in bugs), key=lambda bug: bug[0].second.time
    )


def _describe(machine: Machine, clash: Clash) -> tuple[str, tuple[int, ...] | None, tuple[Site, ...]]:
    sites, cells = [], []
    for touch in (clash.first, clash.second):
        array, index = element(machine, clash.buffer, clash.byte, touch.instruction)
        cells.append((array.name, index))
        label = f"{verb(touch.instruction)} {subscripted(array.name, index)}"
        if cells[-1] != cells[0]:
            label += ", the same memory"
        sites.append(Site(touch.instruction.span, label, thread_numbered(machine.geometry, touch.thread), touch.time))
    return *cells[0], tuple(sites)


def _lesson(machine: Machine, related: list[Clash], sites: tuple[Site, ...]) -> tuple[str, str]:
    """Why it is wrong, and the likely fix."""
    a, b = related[0].first.instruction, related[0].second.instruction
    one, other = sites[0].thread, sites[1].thread
    assert one and other
    pairs = {(clash.first.instruction, clash.second.instruction) for clash in related}
    colliding = next((x for x, y in pairs if x is y and isinstance(x, Store)), None)
    if colliding and a.span.line == b.span.line == colliding.span.line:
        if any(isinstance(x, Load) for pair in pairs for x in pair):
            return (
                "Each thread reads the old value, changes it and writes it back, so one update can erase another.",
                "Make the update one step with an atomic, such as cuda.atomic.add, or give each thread its own cell.",
            )
        return (
            "The threads store different values, and the one that happens to come last wins.",
            "Give each thread its own cell (check the index), or let only one thread store.",
        )
    if one.block != other.block:
        why = "Blocks run in any order, and cuda.syncthreads() orders only the threads of one block."
        if Atomic in {type(each) for each in machine.executable.program.instructions()} - {type(a), type(b)}:
            return why, (
                "To hand data over, write it, call cuda.threadfence(), then signal with an atomic; the reader checks "
                "the signal with an atomic and calls cuda.threadfence() before it reads. Or use two launches."
            )
        return why, "Write to a separate array, or split the work into two launches, or use cuda.cg.this_grid().sync()."
    if one.warp == other.warp:
        why = "The lanes of a warp need not run in lockstep, so either access can come first."
    else:
        why = "Warps run at their own pace, so either access can come first."
    return why, _where_to_put_a_barrier(machine, a, b)


def _where_to_put_a_barrier(machine: Machine, a: Instruction, b: Instruction) -> str:
    first, second = a.span.line, b.span.line
    everyone = "where every thread of the block reaches it"
    if first == second and isinstance(a, Load) and isinstance(b, Store):
        return f"Split line {first}: read into a variable, call cuda.syncthreads() {everyone}, then write."
    if first >= second and _in_one_loop(machine, a, b):
        return f"Call cuda.syncthreads() after line {first}, before the loop comes back to line {second}, {everyone}."
    if first == second:
        return f"Split line {first}, and call cuda.syncthreads() between its two accesses, {everyone}."
    return f"Call cuda.syncthreads() between line {min(first, second)} and line {max(first, second)}, {everyone}."


def _in_one_loop(machine: Machine, a: Instruction, b: Instruction) -> bool:
    executable = machine.executable
    numbers = [number for number, block in enumerate(executable.program.blocks) if a in block.body or b in block.body]
    return any(loop.first <= numbers[0] and numbers[-1] <= loop.last for loop in executable.analysis.loops.values())
