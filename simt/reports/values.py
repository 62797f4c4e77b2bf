"""Words for undefined values, and for advice."""

import re

from simt.ir.instructions import Compute, Exit, Indexed, Instruction, Unset
from simt.ir.program import Space
from simt.machine.events import BarrierPassed, Event, UndefinedUse, Use
from simt.reports.findings import AdviceKind, Finding, Kind, Site
from simt.reports.flow import Flow
from simt.reports.naming import Scene
from simt.source import Span

_USES = {
    Use.BRANCH: ("decides a branch", "branches on it"),
    Use.INDEX: ("is used as an index", "indexes with it"),
    Use.GLOBAL_STORE: ("reaches global memory", "stores it"),
    Use.LANE: ("chooses lanes", "uses it as a mask or lane"),
    Use.PRINT: ("is printed", "prints it"),
}
_RETURN = re.compile(r"^(?:(?!#|//).)*\breturn\b")
_LEFTOVERS = "It holds whatever was left there, which is often 0 in a test and something else later."


def undefined_finding(scene: Scene, event: UndefinedUse) -> Finding:
    origin, language = event.origin, scene.language
    source, name, index = origin.instruction, None, None
    if isinstance(source, Unset):
        what, label = (
            f"{source.variable}, which was never set,",
            f"{source.variable} is not set on every path from here",
        )
        why = "On this thread's path nothing assigned the variable, so it holds whatever its register held."
        fix = language.unset_fix.format(variable=source.variable, line=source.span.line)
    elif isinstance(source, Indexed):
        assert origin.buffer is not None
        array, index = scene.element(origin.buffer, origin.detail, source)
        name, cell = array.name, language.subscripted(array.name, index)
        what, label = f"{cell}, which nothing wrote,", f"{cell} is read here before anything has written it"
        shared_fix = f"Write every cell that is read (0 for padding), then call {language.barrier}; or guard the read."
        fixes = {Space.SHARED: shared_fix, Space.LOCAL: language.unwritten_local_fix}
        why, fix = _LEFTOVERS, fixes.get(array.space, language.unwritten_global_fix)
    else:
        what = f"a value shuffled from lane {origin.detail}, which took no part,"
        label = f"lane {origin.detail} has exited, does not exist or is not in the mask"
        why = "A shuffle from a lane that is not taking part gives an undefined value."
        fix = "Keep the spare lanes alive with a neutral value, or use the result only if its lane took part."
    outcome, action = _USES[event.use]
    sites = (Site(source.span, label), scene.site(event, action))
    return Finding(Kind.UNINITIALIZED, f"{what} {outcome}", sites, why, fix, array=name, index=index)


def zero_divisor_advice(scene: Scene, event: Event[Compute]) -> Finding:
    return Finding(
        AdviceKind.DIVISION_BY_ZERO,
        "an integer is divided by zero",
        (scene.site(event, "divides by 0"),),
        scene.language.zero_divisor_why,
        "Test the divisor first.",
    )


def skipped_barrier_advice(scene: Scene, event: BarrierPassed) -> Finding:
    lanes = event.lanes
    exited = lanes.width - lanes.per_block()[lanes.first[0]]
    return Finding(
        AdviceKind.SKIPPED_BARRIER,
        "some threads exit without reaching a barrier",
        (scene.site(event, f"passes it without {exited} of its block's threads"),),
        "Recent GPUs do not wait for threads that have exited, but those threads also skip their share of the work.",
        how_to_reach(scene, event.instruction),
    )


def how_to_reach(scene: Scene, barrier: Instruction) -> str:
    """The fix for threads that end without coming to a barrier, by how they get round it."""
    flow = Flow(scene.setup.program)
    inside = flow.after(barrier) if barrier in flow.after(barrier) else set()
    ends = [each for each in flow.all(Exit) if flow.place[each] < flow.place[barrier] or each in inside]
    if failing := next((each for each in ends if each.unheard or each.error), None):
        return f"See that no thread stops on line {failing.span.line}, so that every thread reaches the barrier."
    source = scene.setup.program.span.source
    outermost = [barrier.span, *barrier.span.callers][-1]
    if any(map(_RETURN.search, source.lines[: outermost.line - source.first_line])):
        return "Guard the work with `if` instead of returning early, so that every thread reaches the barrier."
    return "Move the barrier out of the branch or loop that some threads leave out, and keep only the work inside."


def silent_stop_advice(scene: Scene, event: Event[Exit]) -> Finding:
    error = event.instruction.unheard
    assert error
    cause = "an assertion fails" if error is AssertionError else f"{error.__name__} is raised"
    return Finding(
        AdviceKind.SILENT_STOP,
        f"{cause}, and the thread stops without a word",
        (scene.site(event, "stops here"),),
        "Without debug=True the host hears of no exception, and the rest of the thread's work is left undone.",
        "Mend the cause. To have the launch raise the error, use @cuda.jit(debug=True, opt=False).",
    )


def float64_advice(scene: Scene, span: Span) -> Finding:
    summary, why, fix = scene.language.widening
    return Finding(AdviceKind.FLOAT64_LITERAL, summary, (Site(span, "this is float64"),), why, fix)
