"""Words for races. Clashes that one change to the source would mend are one bug, and so one finding."""

from collections.abc import Callable, Iterable

from simt.checks.races.check import Clash
from simt.reports.findings import AdviceKind, Finding, Kind, Site
from simt.reports.naming import Scene, verb
from simt.reports.race_lessons import Lesson, Teacher

_SAME_VALUE = Lesson(
    "Any order gives the same result, but with other data the values may differ, and that is a race.",
    "If it is not a flag that any thread may raise, check the index, or let one thread store it.",
)


def race_findings(scene: Scene, clashes: list[Clash], same_value_stores: list[Clash]) -> list[Finding]:
    findings, teacher = [], Teacher(scene, clashes, same_value_stores)
    for related in _bugs(clashes, lambda a, b: _share_lines(a, b) or teacher.share_a_barrier(a, b)):
        example, (why, fix) = teacher.lesson(related)
        name, index, sites = _describe(scene, example)
        summary = f"two threads use {scene.language.subscripted(name, index)}, and nothing decides which goes first"
        if example.first.instruction.asynchronous or example.second.instruction.asynchronous:
            summary = f"{scene.language.subscripted(name, index)} may be used while an asynchronous copy is using it"
        lines = {line for clash in related for _, line in _lines(clash)}
        findings.append(Finding(Kind.RACE, summary, sites, why, fix, sum(c.count for c in related), name, index, lines))
    return findings


def same_value_advice(scene: Scene, clashes: Iterable[Clash]) -> list[Finding]:
    advice, teacher = [], Teacher(scene, [], [])
    for related in _bugs(clashes, _share_lines):
        name, index, sites = _describe(scene, related[0])
        why, fix = teacher.twins(related[0]) or _SAME_VALUE
        advice.append(
            Finding(
                AdviceKind.SAME_VALUE_STORE,
                f"several threads store the same value in {scene.language.subscripted(name, index)}",
                sites,
                why,
                fix,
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


def _share_lines(a: Clash, b: Clash) -> bool:
    return _lines(a) == _lines(b) or (a.buffer == b.buffer and bool(_lines(a) & _lines(b)))


def _bugs(clashes: Iterable[Clash], related: Callable[[Clash, Clash], bool]) -> list[list[Clash]]:
    """Groups the clashes, each group with its earliest first."""
    bugs: list[list[Clash]] = []
    for clash in clashes:
        joined = [bug for bug in bugs if any(related(clash, other) for other in bug)]
        bugs = [bug for bug in bugs if bug not in joined] + [[clash, *(other for bug in joined for other in bug)]]
    return sorted(
        (sorted(bug, key=lambda clash: clash.second.time) for bug in bugs), key=lambda bug: bug[0].second.time
    )


def _describe(scene: Scene, clash: Clash) -> tuple[str, tuple[int, ...] | None, tuple[Site, ...]]:
    sites, cells = [], []
    for touch in (clash.first, clash.second):
        array, index = scene.element(clash.buffer, clash.byte, touch.instruction)
        cells.append((array.name, index))
        label = f"{verb(touch.instruction)} {scene.language.subscripted(array.name, index)}"
        if cells[-1] != cells[0]:
            label += ", the same memory"
        sites.append(Site(touch.instruction.span, label, scene.setup.geometry.thread(touch.thread), touch.time))
    return *cells[0], tuple(sites)
