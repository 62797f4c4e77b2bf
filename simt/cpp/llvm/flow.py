"""Puts a function's blocks in the order in which lanes that parted meet again.

Each block comes after all that lead to it, but for the jumps that repeat a loop. A loop is an unbroken run of
blocks with one way in. Within those rules the order is the source's.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import count

from simt.cpp.llvm.syntax import Blocks, Instruction, Local, Typed
from simt.cpp.llvm.types import BIT, POINTER, WORD, Type


@dataclass(eq=False)
class Loop:
    """The blocks at the places `first` to `last` of the order."""

    first: int
    last: int
    assigned: set[str] = field(default_factory=set)  # The allocas that it stores to by name.
    own: set[str] = field(default_factory=set)  # Those that nothing outside it names.


class Flow:
    """Phis become variables, a function has one `ret` at most, and a loop with several ways in is given one."""

    def __init__(self, blocks: Blocks) -> None:
        self.blocks = blocks
        self.order: list[str] = []
        self.loops: dict[int, Loop] = {}  # By their first places.
        self._entry = next(iter(blocks))
        self._names = (f"made {number}" for number in count())
        self._position: dict[str, float] = {label: place for place, label in enumerate(blocks)}
        self._replace_phis()
        self._join_returns()
        self._sources: dict[str, set[str]] = defaultdict(set)
        reachable = self._reachable()
        for label in reachable:
            for target in self._targets(label):
                self._sources[target].add(label)
        self._arrange(reachable, self._entry)
        self.places = {label: place for place, label in enumerate(self.order)}
        self._find_variables()
        narrowed = (each for body in blocks.values() for each in body if each.opcode == "trunc" and each.type == BIT)
        self.truths = {each.operands[0].value for each in narrowed}  # The bytes that are used as bools.

    def leads_to(self, label: str) -> str:
        """The block itself, unless it is a mere jump with one way in."""
        first = self.blocks[label][0]
        return first.labels[0] if len(first.labels) == len(self._sources[label]) == 1 and not first.operands else label

    def _targets(self, label: str) -> list[str]:
        return self.blocks[label][-1].labels

    def _reachable(self) -> set[str]:
        found, waiting = {self._entry}, [self._entry]
        while waiting:
            fresh = set(self._targets(waiting.pop())) - found
            found |= fresh
            waiting += fresh
        return found

    # ---- rewriting

    def _variable(self, type_: Type) -> Typed:
        name = next(self._names)
        self.blocks[self._entry].insert(0, Instruction("alloca", POINTER, result=name, subject=type_))
        return Typed(POINTER, Local(name))

    def _block(self, position: float, *body: Instruction) -> str:
        label = next(self._names)
        self.blocks[label], self._position[label] = list(body), position
        return label

    def _replace_phis(self) -> None:
        for phi in [each for body in self.blocks.values() for each in body if each.opcode == "phi"]:
            variable = self._variable(phi.type)
            for value, label in zip(phi.operands, phi.labels, strict=True):
                self.blocks[label].insert(-1, Instruction("store", operands=[value, variable]))
            phi.opcode, phi.operands, phi.labels, phi.location = "load", [variable], [], ""

    def _join_returns(self) -> None:
        bodies = [body for body in self.blocks.values() if body[-1].opcode == "ret"]
        if len(bodies) < 2:
            return
        last = Instruction("ret")
        label = self._block(len(self.blocks), last)
        if bodies[0][-1].operands:
            type_, name = bodies[0][-1].operands[0].type, next(self._names)
            variable, last.operands = self._variable(type_), [Typed(type_, Local(name))]
            self.blocks[label].insert(0, Instruction("load", type_, [variable], name))
            for body in bodies:
                body.insert(-1, Instruction("store", operands=[*body[-1].operands, variable]))
        for body in bodies:
            body[-1] = Instruction("br", labels=[label], location=body[-1].location)

    def _one_way_in(self, members: set[str], entries: list[str], region: set[str]) -> None:
        """As after a goto into a loop. Each jump to an entry notes which it is, and a new block passes lanes on."""
        variable, name = self._variable(WORD), next(self._names)
        cases = [Typed(WORD, Local(name)), *(Typed(WORD, number) for number in range(1, len(entries)))]
        load, switch = (
            Instruction("load", WORD, [variable], name),
            Instruction("switch", operands=cases, labels=entries),
        )
        header = self._block(min(map(self._position.__getitem__, members)) - 0.25, load, switch)
        region.add(header)
        for number, entry in enumerate(entries):
            for source in sorted(self._sources[entry]):
                note = Instruction("store", operands=[Typed(WORD, number), variable])
                passage = self._block(self._position[source] + 0.125, note, Instruction("br", labels=[header]))
                self._targets(source)[:] = [passage if each == entry else each for each in self._targets(source)]
                self._sources[passage] = {source}
                self._sources[header].add(passage)
                region.add(passage)
            self._sources[entry] = {header}

    # ---- ordering

    def _arrange(self, region: set[str], head: str) -> None:
        """Appends the blocks of a function or of a loop. Jumps to its head, and out of it, do not count."""
        loops = self._loops_in(region, head)
        leader = {label: label for label in region} | {each: top for top, body in loops.items() for each in body}
        followers: dict[str, set[str]] = defaultdict(set)
        for label in region:
            followers[leader[label]].update(leader[each] for each in self._targets(label) if each in region)
        awaited: dict[str, int] = defaultdict(int)
        for label, targets in followers.items():
            targets -= {label, head}
            for target in targets:
                awaited[target] += 1
        ready = [(0.0, head)]
        while ready:
            _, label = heappop(ready)
            if label in loops:
                loop = self.loops[len(self.order)] = Loop(len(self.order), 0)
                self._arrange(loops[label], label)
                loop.last = len(self.order) - 1
            else:
                self.order.append(label)
            for target in followers[label]:
                awaited[target] -= 1
                if not awaited[target]:
                    heappush(ready, (self._position[target], target))

    def _loops_in(self, region: set[str], head: str) -> dict[str, set[str]]:
        """The outermost loops, by their headers."""
        loops = {}
        for members in list(self._cycles(region - {head})):
            entries = sorted(
                (each for each in members if self._sources[each] - members), key=self._position.__getitem__
            )
            if len(entries) > 1:
                self._one_way_in(members, entries, region)
                return self._loops_in(region, head)
            loops[entries[0]] = members
        taken: set[str] = set()
        for header in sorted(loops, key=self._position.__getitem__):
            if header in taken:
                del loops[header]
            else:
                loops[header] = self._with_exits(loops[header], region - taken - {head})
                taken |= loops[header]
        return loops

    def _with_exits(self, members: set[str], region: set[str]) -> set[str]:
        """What comes before a `break` is in no cycle, but it belongs where the user wrote it."""
        positions = [self._position[label] for label in members]
        low, high = min(positions), max(positions)
        between = {label for label in region - members if low < self._position[label] < high}
        while strays := {label for label in between if not self._sources[label] <= members | between}:
            between -= strays
        return members | between

    def _cycles(self, region: set[str]) -> Iterator[set[str]]:
        """The strongly connected components that have a cycle, by Kosaraju's two searches."""
        finished, seen = [], set()
        for start in sorted(region, key=self._position.__getitem__):
            path = [] if start in seen else [(start, iter(self._targets(start)))]
            seen.add(start)
            while path:
                target = next((each for each in path[-1][1] if each in region and each not in seen), None)
                if target is None:
                    finished.append(path.pop()[0])
                else:
                    seen.add(target)
                    path.append((target, iter(self._targets(target))))
        for start in reversed(finished):
            members, waiting = set(), [start]
            while waiting:
                if (label := waiting.pop()) in seen:
                    seen.remove(label)
                    members.add(label)
                    waiting += self._sources[label]
            if len(members) > 1 or (members and start in self._targets(start)):
                yield members

    def _find_variables(self) -> None:
        places: dict[str, list[int]] = {each.result: [] for each in self.blocks[self._entry] if each.opcode == "alloca"}
        stores: list[set[str]] = []
        for place, label in enumerate(self.order):
            stores.append(set())
            for instruction in self.blocks[label]:
                for number, (_, value) in enumerate(instruction.operands):
                    if isinstance(value, Local) and value in places:
                        places[value].append(place)
                        if instruction.opcode == "store" and number == 1:
                            stores[-1].add(value)
        for loop in self.loops.values():
            loop.assigned = set().union(*stores[loop.first : loop.last + 1])
            loop.own = {name for name, at in places.items() if at and loop.first <= at[0] and at[-1] <= loop.last}
