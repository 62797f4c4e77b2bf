"""The oracle, with asynchronous copies, gates and clusters; and the race check held against it.

python -m tests.checks.team_oracle [COUNT [FIRST_SEED]]
"""

from collections import defaultdict

from simt.checks.races.check import RaceCheck
from simt.ir.instructions import Arrival, Gate
from simt.machine.schedules import Lagging, Lockstep, Random, Staggered, WarpByWarp
from simt.runtime.kernel import Launch
from tests.checks.agreement import main, small_limits
from tests.checks.oracle import Oracle
from tests.checks.teams import Teams


class TeamOracle(Oracle):
    """A copy's ends are events that follow what their thread did before. Only a wait puts them before anything."""

    def begin(self, setup):
        super().begin(setup)
        self.ranks, self.remote = setup.geometry.cluster_blocks, []
        self.loose, self.groups = defaultdict(int), defaultdict(lambda: [0])  # Each holds all copies so far.
        self.phases, self.came = defaultdict(lambda: [0, 0]), defaultdict(set)
        self.starts = [0] * self.blocks
        for thread in range(self.blocks * self.width):
            self.starts[thread // self.width] |= 1 << self._event("start", thread, 0, setup.program).number

    def _event(self, kind, thread, time, instruction):
        event = super()._event(kind, thread, time, instruction)
        if getattr(instruction, "asynchronous", False):
            self.met[thread], self.before[thread] = event.met, event.before
            self.loose[thread] |= 1 << event.number
            self.copies.add(event.number)
        return event

    def _place(self, access, event, byte):
        (number, block), byte = super()._place(access, event, byte)
        if block is None:
            return (number, block), byte
        away, byte = divmod(byte, access.buffer.size)
        if away:
            self.remote.append((event, block + away))
        return (number, block + away), byte

    def _learn(self, thread, met, before):
        self.met[thread] |= met
        self.before[thread] |= before

    def copy_group(self, event):
        for thread in event.threads.tolist():
            if event.values:
                done = self.groups[thread][max(0, len(self.groups[thread]) - 1 - int(*event.values.values()))]
                self._learn(thread, done, done)
            else:
                self.groups[thread].append(self.loose[thread])

    def _gates(self, event):
        for thread, key, phase in zip(event.threads.tolist(), event.keys.tolist(), event.phases.tolist(), strict=True):
            yield thread, (event.batch, key), phase

    def arrived(self, event):
        for thread, gate, phase in self._gates(event):
            copies = self.loose[thread] * (event.instruction.how is Arrival.COPIES)
            self.phases[gate, phase][0] |= self.met[thread] | copies
            self.phases[gate, phase][1] |= self.before[thread] | copies
            self.came[gate, phase].add(thread)

    def awaited(self, event):
        kind = event.instruction.gate
        team = {Gate.BLOCK: self.width, Gate.CLUSTER: self.width * self.ranks}.get(kind)
        for thread, gate, phase in self._gates(event):
            for each in [phase] if kind is Gate.NAMED else range(phase + 1):
                self._learn(thread, *self.phases[gate, each])
            first = team and thread // team * team
            for gone in set(range(first, first + team)) - self.came[gate, phase] if team else ():
                self._learn(thread, self.met[gone], self.before[gone])

    def absences(self):
        """For a neighbour that may not have started, and for one that may have exited: the accesses.

        These programs never poll, so a hand-off would only be luck, and does not count.
        """
        at_exit = [0] * self.blocks
        for thread, met in self.met.items():
            at_exit[thread // self.width] |= met
        return [
            {(event.thread, event.time) for event, block in self.remote if not event.met & self.starts[block]},
            {(event.thread, event.time) for event, block in self.remote if not at_exit[block] >> event.number & 1},
        ]


def compare(seed):
    """For each schedule, whether the program has a fault. Raises AssertionError where the two checks differ."""
    program = Teams(seed)
    launch, verdicts = Launch(program.kernel(), program.geometry), []
    lagging = Lagging(seed % program.geometry.blocks, range(program.width if seed % 4 else 1))
    for schedule in (Lockstep(), WarpByWarp(), WarpByWarp(reverse=True), Staggered(), lagging, Random(seed)):
        oracle, check, where = TeamOracle(), RaceCheck(), f"seed {seed}, {launch.geometry}, {schedule}"
        with small_limits(seed, program.width):
            findings = launch.run(program.arguments(), schedule, [oracle, check]).findings
        races, absences = oracle.races(), oracle.absences()
        assert {finding.kind for finding in findings} <= {"race"}, f"{where}: {findings}"
        for clash in check.races.values():
            pair = tuple((each.thread, each.time, each.instruction.span.line) for each in (clash.first, clash.second))
            assert not races[clash.buffer].isdisjoint([pair, pair[::-1]]), f"{where}: false alarm {pair}"
        missed = races.keys() - {clash.buffer for clash in check.races.values()}
        assert not missed, f"{where}: missed {[min(races[buffer]) for buffer in missed]}"
        for has_exited, expected in enumerate(absences):
            found = {(each.thread, each.time) for each in check.absences.values() if each.has_exited == has_exited}
            assert found <= expected and bool(found) == bool(expected), f"{where}: {found} of {expected}"
        assert bool(findings) == bool(races or any(absences)), where
        verdicts.append(bool(findings))
    return verdicts


if __name__ == "__main__":
    raise SystemExit(main(compare, __doc__, 5000))
