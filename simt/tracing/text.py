"""A trace for the terminal: lanes across, steps down."""

import shutil
import textwrap

from simt.errors import ArgumentError
from simt.limits import WARP_SIZE
from simt.reports.naming import ranges
from simt.tracing.table import LEGEND, Entry, Row, entries
from simt.tracing.traces import Trace

_PIPE_WIDTH = 200  # Output that goes to a file has no terminal to fit.


def steps_text(run: Trace, threads: range | None = None, block: int | None = None, width: int | None = None) -> str:
    size, width = run.geometry.threads, width or shutil.get_terminal_size((_PIPE_WIDTH, 0)).columns
    block = run.blocks[0] if block is None else block
    if block not in run.blocks:
        raise ArgumentError(f"Block {block} was not recorded. This trace has {ranges(run.blocks)}.")
    shown = range(min(size, WARP_SIZE)) if threads is None else threads
    if not isinstance(shown, range):
        raise ArgumentError(f"threads must be a range, such as range(32, 48), not {shown!r}.")
    if not shown or shown.step < 0 or shown[0] < 0 or shown[-1] >= size:
        raise ArgumentError(f"A block of {run.title} has threads 0 to {size - 1}, so it cannot show {shown}.")

    table = list(entries(run, block, shown))
    heading = Row("thread", list(map(str, shown)))
    rows = [heading, *(row for entry in table for row in entry.rows)]
    margin = 2 + max(len(row.label) for row in rows)
    column = 1 + max(len(cell) for row in rows for cell in row.cells)
    fitting = max(1, (width - margin) // column)
    if threads is None and fitting < len(shown):
        shown = shown[: 1 << (fitting.bit_length() - 1)]

    def line(row: Row) -> str:
        return (row.label.rjust(margin) + "".join(cell.rjust(column) for cell in row.cells[: len(shown)])).rstrip()

    notes = run.left_out
    if len(shown) < size or len(run.blocks) > 1:
        notes.insert(0, f"Showing threads {ranges(list(shown))} of {size} in block {block}.")
    lines = [f"{run.title}: {run.length}, {run.schedule}"]
    lines += [*(textwrap.fill(note, width) for note in notes), LEGEND, "", line(heading)]
    for entry in table:
        lines += [_caption(run, entry, block, shown), *map(line, entry.rows or [Row("", entry.states)])]
    return "\n".join(lines)


def _caption(run: Trace, entry: Entry, block: int, shown: range) -> str:
    step, size = entry.step, run.geometry.threads
    active = (step.lanes[step.lanes // size == block] % size).tolist()
    where = "" if step.source is run.kernel else f" in {step.source.function}"
    who = f"   [threads {ranges(active)}]" if len(shown) < size and len(active) < size else ""
    marks = [
        f"   <-- {finding.kind}"
        for finding, steps in zip(run.findings, run.site_steps, strict=False)
        if step.number in steps
    ]
    return f"step {step.number}, line {step.line}{where}: {step.text}{who}{''.join(marks)}"
