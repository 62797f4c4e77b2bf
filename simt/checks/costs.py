"""Counts what a launch would cost a GPU, for each source line. Warps run in lockstep here, as they mostly do there."""

from collections import defaultdict
from dataclasses import dataclass, field, fields
from html import escape
from typing import Any

import numpy as np

from simt.checks import traffic
from simt.checks.roofline import plot
from simt.checks.roofline.bounds import Roofline, listed
from simt.ir import instructions as ir
from simt.ir.exchanges import REDUCTIONS
from simt.ir.instructions import WarpCall
from simt.ir.opcodes import Op
from simt.ir.program import Space
from simt.ir.tensors import Product
from simt.ir.warps import Warps
from simt.limits import WARP_SIZE
from simt.machine.events import Access, BarrierPassed, Batch, Event, Exchanged, Observer, Setup, Step
from simt.residency import Occupancy

Line = tuple[str, int]  # A file and a line in it.
_FREE = (ir.Move, ir.Bind, ir.Unset, ir.Freeze, ir.Discard, ir.Demand, ir.Jump, ir.Exit)
_WIDE = (np.dtype(np.float64), np.dtype(np.complex128))
_COLLECTIVES = {
    **dict.fromkeys((WarpCall.SHUFFLE, WarpCall.SHUFFLE_UP, WarpCall.SHUFFLE_DOWN, WarpCall.SHUFFLE_XOR), "shuffles"),
    **dict.fromkeys(REDUCTIONS, "shuffles"),
    **dict.fromkeys((WarpCall.MATCH_ANY, WarpCall.MATCH_ALL), "matches"),
    WarpCall.SYNC: "syncwarps",
}


@dataclass
class Tally:
    """Requests, warp instructions and branches are counted once a warp, barriers once a block, the rest once a lane."""

    warp_instructions: int = 0
    lane_instructions: int = 0
    divergent_branches: int = 0
    global_loads: int = 0
    global_stores: int = 0
    global_requests: int = 0
    sectors: int = 0
    shared_loads: int = 0
    shared_stores: int = 0
    shared_requests: int = 0
    bank_conflicts: int = 0
    barriers: int = 0
    shuffles: int = 0
    votes: int = 0
    matches: int = 0
    syncwarps: int = 0
    fences: int = 0
    global_atomics: int = 0
    shared_atomics: int = 0
    atomic_collisions: int = 0
    float64_operations: int = 0
    tensor_operations: int = 0  # Multiplications and additions.

    @property
    def sectors_per_request(self) -> float:
        return self.sectors / max(1, self.global_requests)

    @property
    def active_lanes(self) -> float:
        """In the average warp instruction."""
        return self.lane_instructions / max(1, self.warp_instructions)

    def add(self, name: str, count: int) -> None:
        setattr(self, name, getattr(self, name) + count)


@dataclass
class Costs:
    threads: int = 0
    lines: dict[Line, Tally] = field(default_factory=lambda: defaultdict(Tally))
    source: dict[Line, str] = field(default_factory=dict)
    busiest: Tally = field(default_factory=Tally)  # The most that any one thread did, of what is counted by lane.
    roofline: Roofline | None = None  # A trace's costs have neither of these.
    occupancy: Occupancy | None = None

    @property
    def total(self) -> Tally:
        return Tally(*(sum(getattr(tally, each.name) for tally in self.lines.values()) for each in fields(Tally)))

    def to_json(self) -> dict[str, Any]:
        lines = [{"file": file, "line": line, **vars(tally)} for (file, line), tally in sorted(self.lines.items())]
        counts = {"threads": self.threads, "total": vars(self.total), "busiest": vars(self.busiest), "lines": lines}
        bounds = {"roofline": self.roofline, "occupancy": self.occupancy}
        return counts | {name: each.to_json() for name, each in bounds.items() if each}

    def _summary(self) -> dict[str, str]:
        return self.roofline.summary() | {"occupancy": str(self.occupancy)} if self.roofline else {}

    def _table(self) -> list[list[str]]:
        def row(tally: Tally) -> dict[str, float]:
            return {
                "loads/thread": tally.global_loads / self.threads,
                "stores/thread": tally.global_stores / self.threads,
                "sectors/request": tally.sectors_per_request,
                "bank conflicts": tally.bank_conflicts,
                "active lanes": tally.active_lanes,
                "divergences": tally.divergent_branches,
                "float64": tally.float64_operations,
                "tensor operations": tally.tensor_operations,
                "barriers": tally.barriers,
                "atomic collisions": tally.atomic_collisions,
            }

        columns = [name for name, value in row(self.total).items() if value]
        rows = [(f"{key[1]:>4} {self.source[key].strip()}", tally) for key, tally in sorted(self.lines.items())]
        return [
            [*columns, "line"],
            *(
                [*(f"{round(row(tally)[name], 2):,.12g}" if row(tally)[name] else "" for name in columns), label]
                for label, tally in [*rows, ("     whole launch", self.total)]
            ),
        ]

    def __str__(self) -> str:
        table = self._table()
        widths = [max(map(len, column)) for column in zip(*table, strict=True)][:-1]
        text = "\n".join("  ".join([*map(str.rjust, row, widths), row[-1]]) for row in table)
        return f"{text}\n\n{listed(self._summary())}" if self.roofline else text

    def _repr_html_(self) -> str:
        """A table, whose headings and source can wrap in a narrow notebook with the figures still in line."""
        headings, *rows = ([escape(cell.strip()) for cell in row] for row in self._table())
        left = 'style="text-align: left"'
        head = (
            "".join(f"<th>{name.replace('/', '/ ').replace(' ', '<br>')}</th>" for name in headings[:-1])
            + f"<th {left}>line</th>"
        )
        body = "".join(
            f"<tr>{''.join(f'<td>{figure}</td>' for figure in figures)}<td {left}><code>{line}</code></td></tr>"
            for *figures, line in rows
        )
        html = _html_table(head, body)
        if self.roofline:
            facts = self._summary().items()
            body = "".join(f"<tr><th {left}>{name}</th><td {left}>{escape(words)}</td></tr>" for name, words in facts)
            html += _html_table(f'<th {left} colspan="2">On an H100</th>', body)
            html += plot.image(self.roofline) if self.roofline.operations else ""
        return f"<div>{html}</div>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def _html_table(head: str, body: str) -> str:
    return f'<table style="table-layout: auto"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'


def _counts_of(instruction: ir.Instruction) -> tuple[str, ...]:
    """Those that it adds to for each lane."""
    operation = instruction.operation if isinstance(instruction, ir.Compute) else None
    rides_along = isinstance(instruction, ir.Indexed) and instruction.width == 0
    if instruction.free or isinstance(instruction, _FREE) or rides_along or (operation and operation.op is Op.CONVERT):
        return ()
    if operation and operation.params[0] in _WIDE:
        return "lane_instructions", "float64_operations"
    return ("lane_instructions", "fences") if isinstance(instruction, ir.Fence) else ("lane_instructions",)


class CostCounter(Observer):
    watches_steps = True

    def __init__(self) -> None:
        self.costs = Costs()
        self._per_thread: dict[Batch, dict[str, np.ndarray]] = {}
        self._tallies: dict[ir.Instruction, Tally] = {}
        self._names: dict[ir.Instruction, tuple[str, ...]] = {}
        # What the same lanes do, one event after another, is counted for each of them only once they change.
        self._latest: Event[ir.Instruction] | None = None
        self._times: dict[tuple[ir.Instruction, str], int] = defaultdict(int)

    def begin(self, setup: Setup) -> None:
        self.costs.threads += setup.geometry.blocks * setup.geometry.threads

    def begin_batch(self, batch: Batch) -> None:
        count = batch.lanes.count
        self._per_thread[batch] = defaultdict(lambda: np.zeros(count, np.int64))

    def end_batch(self, batch: Batch) -> None:
        self._settle()
        busiest = self.costs.busiest
        for name, counts in self._per_thread.pop(batch).items():
            setattr(busiest, name, max(getattr(busiest, name), int(counts.max())))

    def end(self) -> None:
        for batch in list(self._per_thread):
            self.end_batch(batch)

    def _tally(self, instruction: ir.Instruction) -> Tally:
        if (tally := self._tallies.get(instruction)) is None:
            span = instruction.span
            self.costs.source.setdefault(key := (span.source.filename, span.line), span.line_text)
            tally = self._tallies[instruction] = self.costs.lines[key]
        return tally

    def _count_lanes(self, name: str, event: Event[ir.Instruction]) -> None:
        latest = self._latest
        if not (latest and latest.lanes is event.lanes and latest.batch is event.batch):
            self._settle()
            self._latest = event
        self._times[event.instruction, name] += 1

    def _settle(self) -> None:
        if not self._latest:
            return
        batch, lanes, totals = self._latest.batch, self._latest.lanes, defaultdict[str, int](int)
        warps = Warps.of(lanes)
        for (instruction, name), times in self._times.items():
            totals[name] += times
            (tally := self._tally(instruction)).add(name, times * lanes.count)
            if name == "lane_instructions":
                tally.warp_instructions += times * warps.count * (lanes.count // warps.lane.size)
        for name, times in totals.items():
            self._per_thread[batch][name][slice(None) if lanes.count == batch.lanes.count else lanes.ids] += times
        self._latest = None
        self._times.clear()

    def step(self, step: Step) -> None:
        instruction = step.instruction
        if (names := self._names.get(instruction)) is None:
            names = self._names[instruction] = _counts_of(instruction)
        if not names:
            return
        for name in names:
            self._count_lanes(name, step)
        if type(instruction) is ir.Branch and (condition := step.values[instruction.args[0]]).ndim:
            self._tally(instruction).divergent_branches += Warps.of(step.lanes).divided(condition, step.lanes.count)

    def access(self, access: Access) -> None:
        instruction, space = access.instruction, access.buffer.space
        if space not in (Space.GLOBAL, Space.SHARED) or instruction.width == 0:
            return
        kind = "loads" if not instruction.writes else "stores" if isinstance(instruction, ir.Store) else "atomics"
        self._count_lanes(f"{space}_{kind}", access)
        tally = self._tally(instruction)
        requests = traffic.Requests.of(access) if access.lanes.count > 1 else None  # One lane meets no other.
        if kind == "atomics":
            tally.atomic_collisions += requests.collisions() if requests else 0
        elif space is Space.GLOBAL:
            tally.global_requests += requests.count if requests else 1
            tally.sectors += requests.sectors() if requests else 1
        else:
            tally.shared_requests += requests.count if requests else 1
            tally.bank_conflicts += requests.bank_conflicts() if requests and not instruction.asynchronous else 0

    def barrier(self, event: BarrierPassed) -> None:
        self._tally(event.instruction).barriers += int(np.count_nonzero(event.lanes.per_block()))

    def collective(self, event: Exchanged) -> None:
        instruction = event.instruction
        if not (isinstance(instruction, ir.Matrix) or instruction.free):
            self._count_lanes(_COLLECTIVES.get(instruction.call, "votes"), event)
        elif isinstance(work := getattr(instruction, "work", None), Product):
            self._tally(instruction).tensor_operations += work.operations * event.lanes.count // WARP_SIZE
