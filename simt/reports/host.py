"""Words for what goes wrong between launches: races of streams and the host, and cells that come back unwritten."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simt.checks.host import Call, HostPlace, Stream
from simt.checks.streams.check import StreamRace, Use
from simt.ir.arrays import indices_at
from simt.reports.findings import AdviceKind, Finding, Kind, Site
from simt.reports.rules import Rules
from simt.source import Source, Span

_UNKNOWN_LINE = Span(Source("<host>", "the host's code", 0, ("(its source cannot be read)",)), 0, 0, 0)
_MOST_CELLS_NAMED = 6


class HostSpelling(NamedTuple):
    """The host's language need not be the kernel's."""

    record: str
    wait: str
    synchronize_stream: str
    synchronize_device: str
    cleared: str


PYTHON_HOST = HostSpelling(
    "done = cuda.event(); done.record(first)",
    "done.wait(second)",
    "stream.synchronize()",
    "cuda.synchronize()",
    "cuda.to_device(np.zeros(...))",
)
CPP_HOST = HostSpelling(
    "cudaEventRecord(done, first)",
    "cudaStreamWaitEvent(second, done)",
    "cudaStreamSynchronize(stream)",
    "cudaDeviceSynchronize()",
    "cudaMemset",
)


def stream_findings(
    races: Sequence[StreamRace], spelling: HostSpelling, rules: Rules | None, kernel: str = ""
) -> list[Finding]:
    """One for each earlier line that the latest call races with."""
    findings: dict[object, Finding] = {}
    for race in races:
        finding = _stream_finding(race, spelling)
        finding.excuse = rules.excuse_of(finding, kernel) if rules else ()
        findings.setdefault((str(finding.sites[0].span), finding.excuse), finding)
    return list(findings.values())


def _stream_finding(race: StreamRace, spelling: HostSpelling) -> Finding:
    uses = race.earlier, race.later
    first, second = (use.work.call for use in uses)
    assert first.stream
    cells = [_cell(use, race.byte) for use in uses]
    name, index = cells[1] or cells[0] or (None, None)
    memory = _spelled(cells[1] or cells[0], "the same memory")
    sites = tuple(
        _site(use.work.call.place, f"{_who(use.work.call)} {use.mode.value} {_spelled(cell, 'it')}")
        for use, cell in zip(uses, cells, strict=True)
    )
    wait = spelling.synchronize_device if first.stream.is_default else spelling.synchronize_stream
    if second.stream is None:
        summary = f"the host and unfinished work on {_named(first.stream)} both use {memory}"
        why = "The call only puts its work on the stream. The host goes on at once, while the GPU uses the memory."
        fix = f"Call {wait} before the host uses the memory, or wait for an event recorded after that work."
    else:
        summary = f"{_named(first.stream)} and {_named(second.stream)} use {memory}, and neither waits for the other"
        why = "Work on different streams may run in either order, or at the same time."
        if first.stream.is_default or second.stream.is_default:
            why += " A non-blocking stream and the default stream do not wait for each other."
        fix = (
            f"Put both on one stream, or make the second stream wait: `{spelling.record}` after the first call, "
            f"and `{spelling.wait}` before the second. {wait} between them also works, but stalls the host."
        )
    return Finding(Kind.RACE, summary, sites, why, fix, array=name, index=index)


def _cell(use: Use, byte: int) -> tuple[str, tuple[int, ...]] | None:
    for array in use.work.arrays:
        if array.buffer == use.number and (found := indices_at(array, np.array(byte, np.int64))):
            return array.name, tuple(map(int, found[0]))
    return None


def _spelled(cell: tuple[str, tuple[int, ...]] | None, otherwise: str) -> str:
    return f"{cell[0]}{list(cell[1]) or ''}" if cell else otherwise


def _named(stream: Stream) -> str:
    return "the default stream" if stream.is_default else f"stream {stream.handle}"


def _who(call: Call) -> str:
    return f"on {_named(call.stream)}, {call.what}" if call.stream else call.what


def _site(place: HostPlace, label: str) -> Site:
    return Site(place() or _UNKNOWN_LINE, label)


def unwritten_advice(place: HostPlace, unwritten: np.ndarray, unit: str, spelling: HostSpelling) -> Finding:
    """`unwritten` has a flag for each of the cells or bytes that a copy brings to the host."""
    count, first = int(np.count_nonzero(unwritten)), _index_of(int(unwritten.argmax()), unwritten.shape)
    fix = f"If the host uses them, write them in the kernel, as with an `else`, or start from {spelling.cleared}."
    if count == unwritten.size:
        fix = "Check that this is the kernel's output, that the launch took place, and that the kernel stores in it."
    return Finding(
        AdviceKind.UNWRITTEN,
        f"nothing wrote {count:,} of the {unwritten.size:,} {unit} that come back to the host",
        (_site(place, f"unwritten {unit}: {_listed(unwritten)}"),),
        "On a GPU they hold whatever was there before, often zeros. Here they are NaN, or bytes of 0xA5.",
        fix,
        index=first,
    )


def _listed(flags: np.ndarray) -> str:
    """Such as "[0, 3] to [0, 7], [2, 0]"."""
    flat, stop, runs = flags.tobytes() + b"\0", 0, list[str]()
    while len(runs) <= _MOST_CELLS_NAMED and (start := flat.find(1, stop)) >= 0:
        stop = flat.find(0, start)
        runs.append(" to ".join(str([*_index_of(end, flags.shape)]) for end in sorted({start, stop - 1})))
    return ", ".join(runs[:_MOST_CELLS_NAMED] + ["..."] * (len(runs) > _MOST_CELLS_NAMED))


def _index_of(place: int, shape: tuple[int, ...]) -> tuple[int, ...]:
    return (place,) if len(shape) == 1 else tuple(map(int, np.unravel_index(place, shape)))
