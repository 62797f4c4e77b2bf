"""All the checks as one observer. It gathers the machine's complaints into findings, one for each bug."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

from simt.checks.explain_races import race_findings, same_value_advice
from simt.checks.explain_trouble import trouble_finding
from simt.checks.explain_values import (
    float64_advice,
    offending_axis,
    out_of_bounds_finding,
    skipped_barrier_advice,
    undefined_finding,
    wrapped_index_advice,
    zero_divisor_advice,
)
from simt.checks.findings import Finding, Kind
from simt.checks.races import RaceCheck
from simt.ir.instructions import Barrier, Instruction
from simt.ir.operation import LaneValues
from simt.machine.events import BadIndex, Place, Trouble, Use
from simt.machine.lanes import Lanes
from simt.machine.machine import Machine
from simt.machine.taint import Origin
from simt.machine.wave import Wave


class Checker(RaceCheck):
    """`findings` and `advice` are complete once the launch has ended."""

    def __init__(self) -> None:
        super().__init__()
        self.findings: list[Finding] = []
        self.advice: list[Finding] = []
        self._noted: dict[Hashable, Finding] = {}
        self._unwritten_reads: dict[Hashable, set[Instruction]] = defaultdict(set)

    def _note(self, key: Hashable, count: int, explain: Callable[[], Finding]) -> Finding:
        if key not in self._noted:
            finding = self._noted[key] = explain()
            finding.count = 0
            (self.findings if isinstance(finding.kind, Kind) else self.advice).append(finding)
        self._noted[key].count += count
        return self._noted[key]

    def end(self, machine: Machine) -> None:
        super().end(machine)
        if self.races:
            self._drop_reads_that_came_too_early()
            self.findings += race_findings(machine, [*self.races.values()], [*self.same_value_stores.values()])
            self.findings.sort(key=_place_in_report)
        if self.same_value_stores:
            raced = {
                (clash.buffer, touch.instruction)
                for clash in self.races.values()
                for touch in (clash.first, clash.second)
            }
            faulty = {site.span for finding in self.findings for site in finding.sites}
            harmless = [
                clash
                for clash in self.same_value_stores.values()
                if (clash.buffer, clash.second.instruction) not in raced and clash.second.instruction.span not in faulty
            ]
            self.advice += same_value_advice(machine, harmless)
        self.advice += map(float64_advice, machine.executable.program.widenings)

    def _drop_reads_that_came_too_early(self) -> None:
        """A read that races with the write it wanted finds the cell unwritten. The race is the bug."""
        racing = {clash.first.instruction for clash in self.races.values()}
        for key, reads in self._unwritten_reads.items():
            if reads <= racing:
                self.findings.remove(self._noted[key])

    def out_of_bounds(self, wave: Wave, lanes: Lanes, bad: BadIndex) -> None:
        # One missing guard sends threads past the same end of all the arrays of one length, and of all on its line.
        span, (_, index, extent) = bad.instruction.span, offending_axis(bad)
        keys = [(Kind.OUT_OF_BOUNDS, span.source, span.line), (Kind.OUT_OF_BOUNDS, extent, index < 0)]
        key = next((key for key in keys if key in self._noted), keys[0])
        finding = self._note(key, lanes.count, lambda: out_of_bounds_finding(wave, lanes, bad))
        finding.more_lines.add(span.line)
        for key in keys:
            self._noted.setdefault(key, finding)

    def undefined_use(self, wave: Wave, lanes: Lanes, instruction: Instruction, use: Use, origin: Origin) -> None:
        key = (Kind.UNINITIALIZED, origin.instruction.span.place if origin.buffer is None else origin.buffer)
        finding = self._note(key, lanes.count, lambda: undefined_finding(wave, lanes, instruction, use, origin))
        finding.more_lines |= {instruction.span.line, origin.instruction.span.line}
        self._unwritten_reads[key].add(origin.instruction)

    def trouble(self, trouble: Trouble, places: Sequence[Place]) -> None:
        self.findings.append(trouble_finding(trouble, places))

    def wrapped_index(self, wave: Wave, lanes: Lanes, bad: BadIndex) -> None:
        self._note(("wraps", bad.instruction.span.place), lanes.count, lambda: wrapped_index_advice(wave, lanes, bad))

    def zero_divisor(self, wave: Wave, lanes: Lanes, instruction: Instruction) -> None:
        self._note(
            ("divides", instruction.span.place), lanes.count, lambda: zero_divisor_advice(wave, lanes, instruction)
        )

    def barrier(self, wave: Wave, lanes: Lanes, instruction: Barrier, result: LaneValues | None) -> None:
        super().barrier(wave, lanes, instruction, result)
        if wave.alive < wave.whole.count:
            arrived = lanes.per_block()
            short = (arrived > 0) & (arrived < lanes.width)
            if short.any():
                waiting = lanes.where(short[lanes.block])[0]
                self._note("skips", int(short.sum()), lambda: skipped_barrier_advice(wave, waiting, instruction))


def _place_in_report(finding: Finding) -> tuple[bool, int]:
    """In order of time, except that a barrier which went wrong comes before the races that it causes."""
    return finding.kind is not Kind.BARRIER, max(site.time or 0 for site in finding.sites)
