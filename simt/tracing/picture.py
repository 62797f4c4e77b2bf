"""A still picture of a trace, for places where scripts do not run: the first warp across, steps down."""

import re
import textwrap
from html import escape
from itertools import chain, islice

from simt.limits import WARP_SIZE
from simt.tracing.table import ELSEWHERE, EXITED, RUNS, WAITS, Entry, Row, entries
from simt.tracing.traces import Trace

_MOST_STEPS = 32
_CODE_WIDTH, _CODE_LETTERS, _CELL, _ROW = 390, 36, 26, 17
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f]")
_STYLE = """text { font: 11px monospace; fill: #1b1f24; white-space: pre } .title { font-size: 14px; font-weight: bold }
.label { text-anchor: end; fill: #57606a } .value { text-anchor: middle; font-size: 9px } .fault { fill: #b3261e }
.runs { fill: #cfe3fb; stroke: #1f6fd0 } .waits { fill: #fff; stroke: #57606a }
.elsewhere { fill: none; stroke: #afb8c1; stroke-dasharray: 2 2 }"""


def picture(run: Trace) -> str:
    threads = range(min(run.geometry.threads, WARP_SIZE))
    every = entries(run, run.blocks[0], threads)
    shown = list(islice(every, _MOST_STEPS + 1))
    if len(shown) > _MOST_STEPS:
        shown = list(islice(filter(_moves_data, chain(shown, every)), _MOST_STEPS)) or shown[:_MOST_STEPS]
    width = max(760, _CODE_WIDTH + len(threads) * _CELL + 10)

    about = f"A still picture of {len(shown)} of {run.length}, in threads 0-{threads[-1]} of block "
    about += f"{run.blocks[0]}. To step through them all, run this cell or trust the notebook."
    notes = [("", note) for note in (about, *run.left_out)]
    notes += [("fault", f"{finding.kind}: {finding.summary}") for finding in run.findings]
    rows = [_text(8, run.title, "title")]
    rows += [_text(8, line, style) for style, note in notes for line in textwrap.wrap(note, width // 7)]
    rows.append(_text(_CODE_WIDTH - 6, "thread", "label") + "".join(_value(lane, str(lane)) for lane in threads))
    rows += map(_step, shown)
    body = "".join(f'<g transform="translate(0 {(number + 1) * _ROW})">{row}</g>' for number, row in enumerate(rows))
    height = (len(rows) + 1) * _ROW
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">'
        f'<style>{_STYLE}</style><rect width="100%" height="100%" fill="#fff"/>{body}</svg>'
    )


def _moves_data(entry: Entry) -> bool:
    return bool(entry.step.accesses or entry.step.waits)


def _step(entry: Entry) -> str:
    """The step's line, and the last thing that it did."""
    row = entry.rows[-1] if entry.rows else Row("", entry.states)
    code = entry.step.text if len(entry.step.text) <= _CODE_LETTERS else entry.step.text[: _CODE_LETTERS - 1] + "…"
    parts = [_text(8, f"{entry.step.line:>4} {code}"), _text(_CODE_WIDTH - 6, row.label[-14:], "label")]
    for lane, cell in enumerate(row.cells):
        if cell != EXITED:
            style = {ELSEWHERE: "elsewhere", WAITS: "waits"}.get(cell, "runs")
            parts.append(f'<rect class="{style}" x="{_CODE_WIDTH + lane * _CELL}" y="-11" width="24" height="14"/>')
            parts.append("" if cell in (RUNS, ELSEWHERE) else _value(lane, cell if len(cell) <= 5 else "…"))
    return "".join(parts)


def _value(lane: int, words: str) -> str:
    return _text(_CODE_WIDTH + lane * _CELL + 12, words, "value")


def _text(x: int, words: str, style: str = "") -> str:
    return f'<text x="{x}" class="{style}">{escape(_NOT_IN_XML.sub(" ", words))}</text>'
