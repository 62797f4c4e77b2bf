"""From all that the checks gathered in a launch to its findings and advice."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from simt.checks.checker import Checker, Complaint, Topic
from simt.reports import addresses, values
from simt.reports.findings import AdviceKind, Finding, Kind, Outcome
from simt.reports.language import Language
from simt.reports.launches import launch_advice
from simt.reports.naming import Scene
from simt.reports.races import race_findings, same_value_advice
from simt.reports.teams import absence_findings
from simt.reports.trouble import later_block_advice, stall_finding

_EXPLANATIONS: dict[Topic, Callable[[Scene, Any], Finding]] = {
    Topic.BAD_INDEX: addresses.bad_index_finding,
    Topic.OUTSIDE_ALLOCATION: addresses.outside_allocation_finding,
    Topic.MISALIGNED: addresses.misaligned_finding,
    Topic.WRONG_SPACE: addresses.wrong_space_finding,
    Topic.SILENT_STOP: values.silent_stop_advice,
    Topic.UNDEFINED: values.undefined_finding,
    Topic.WAITS_FOR_LATER_BLOCK: later_block_advice,
    Topic.STALL: stall_finding,
    Topic.WRAPPED_INDEX: addresses.wrapped_index_advice,
    Topic.ZERO_DIVISOR: values.zero_divisor_advice,
    Topic.SKIPPED_BARRIER: values.skipped_barrier_advice,
}


def outcome_of(checker: Checker, language: Language) -> Outcome:
    check = checker.race_check
    has_news = check.races or check.same_value_stores or check.absences or checker.complaints or checker.hidden
    if not (has_news or checker.setup.program.widenings):
        return Outcome([], launch_advice(checker.setup))
    scene = Scene(checker.setup, language)
    races, same_values = checker.races() if check.races else {}, [*check.same_value_stores.values()]
    outcome = Outcome([], [])
    for complaint in checker.complaints:
        # A read that races with the write it wanted finds the cell unwritten. The race is the bug.
        racing = {clash.first.instruction for clash in races.get(complaint.excuse, ())}
        if not (complaint.origins and complaint.origins <= racing):
            finding = _explained(scene, complaint)
            (outcome.findings if isinstance(finding.kind, Kind) else outcome.advice).append(finding)
    for excuse, absences in checker.absences().items():
        outcome.findings.extend(replace(each, excuse=excuse) for each in absence_findings(scene, absences))
    for excuse, clashes in races.items():
        outcome.findings.extend(replace(each, excuse=excuse) for each in race_findings(scene, clashes, same_values))
        outcome.findings.sort(key=_place_in_report)
    if same_values:
        clashes = [clash for each in races.values() for clash in each]
        raced = {(clash.buffer, touch.instruction) for clash in clashes for touch in (clash.first, clash.second)}
        faulty = {site.span for finding in outcome.findings for site in finding.sites}
        harmless = [
            clash
            for clash in same_values
            if (clash.buffer, clash.second.instruction) not in raced and clash.second.instruction.span not in faulty
        ]
        outcome.advice.extend(same_value_advice(scene, harmless))
    outcome.advice.extend(values.float64_advice(scene, span) for span in checker.setup.program.widenings)
    outcome.advice.extend(launch_advice(checker.setup))
    if checker.hidden:
        rerun, order = checker.hidden
        outcome.findings.extend(_from_another_order(each, order) for each in outcome_of(rerun, language).findings)
    if any(finding.kind is Kind.DEADLOCK for finding in outcome.findings):  # Its own words cover the waiting.
        outcome.advice[:] = [each for each in outcome.advice if each.kind is not AdviceKind.WAITS_FOR_LATER_BLOCK]
    return outcome


def _from_another_order(finding: Finding, order: str) -> Finding:
    """Its times are not those of the run that the user sees."""
    why = f"{finding.why} This run's order hid it; it shows with {order}."
    return replace(finding, why=why, sites=tuple(replace(site, time=None) for site in finding.sites))


def _explained(scene: Scene, complaint: Complaint) -> Finding:
    finding = _EXPLANATIONS[complaint.topic](scene, complaint.event)
    finding.count = complaint.count or finding.count
    finding.more_lines |= complaint.lines
    finding.excuse = complaint.excuse
    return finding


def _place_in_report(finding: Finding) -> tuple[bool, int]:
    """In order of time, except that a barrier which went wrong comes before the races that it causes."""
    return finding.kind is not Kind.BARRIER, max(site.time or 0 for site in finding.sites)
