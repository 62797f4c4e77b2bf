"""`simt trace`: runs a script as `simt run` does, and prints the steps of its launches or saves them as a page."""

import argparse
import contextlib
import io
import os
import re
import sys
from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from simt.cli import run as run_command
from simt.errors import SimtError
from simt.machine.schedules import Schedule
from simt.reports.findings import Outcome
from simt.runtime import hooks
from simt.runtime.kernel import Launch
from simt.tracing import Trace
from simt.tracing.attempts import attempt
from simt.tracing.run import MAX_STEPS, trace_on
from simt.tracing.text import steps_text
from simt.tracing.viewers import Viewer, check_destination

_LAUNCHES = 8
_OUTPUT_OPTIONS = ("-o", "--output")
_OTHER_OPTIONS = ("--kernel", "--launches", "--blocks", "--threads", "--max-steps")


def configure(parser: argparse.ArgumentParser) -> None:
    _add_own_options(parser)
    parser.set_defaults(launches=_LAUNCHES, max_steps=MAX_STEPS)
    run_command.configure(parser)


def _add_own_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", help="save a page (.html) or data (.json)")
    add("--kernel", metavar="NAME", help="trace only the launches of this kernel")
    add("--launches", type=count, metavar="N", help=f"trace the first N (default {_LAUNCHES})")
    add("--blocks", type=numbers, metavar="LIST", help="the blocks to record, such as 0,5,8-11")
    add("--threads", type=threads, metavar="A-B", help="the threads to print, such as 32-47")
    add("--max-steps", type=count, metavar="N", help=f"in each launch (default {MAX_STEPS})")


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def threads(text: str) -> range:
    first, _, last = text.partition("-")
    if not (chosen := range(int(first), int(last or first) + 1)):
        raise ValueError(text)
    return chosen


def numbers(text: str) -> list[range]:
    return list(map(threads, text.split(",")))


def execute(args: argparse.Namespace) -> int:
    script, *words = args.command[1:] if args.command[0] == "--" else args.command
    words = _take_options(script, words, args)
    output = args.output
    destination = None if output is None else check_destination(output).absolute()  # The script may change folder.

    session = Session(args, run_command.launcher_for(args, script).schedule, prints=destination is None)
    with hooks.intercept(session):
        status = run_command.run_file(args, script, words)
    if not session.runs:
        if destination and destination.exists():
            _say(f"Nothing was traced, so {output} is still that of an earlier run.")
        if status:
            return status
        others = f" It launched {', '.join(session.names)}." if session.names else ""
        raise SimtError(f"{script} launched no kernel{f' named {args.kernel}' if args.kernel else ''}.{others}")

    faults = [finding for run in session.runs for finding in run.findings]
    for finding in faults if not status else ():  # The script caught the fault, so nothing has reported it.
        _say(finding)
    for note in session.notes:
        _say(note)
    if destination:
        Viewer(session.runs, notes=session.notes).save(destination)
        _say(f"Wrote {output}: {', '.join(run.title for run in session.runs)}")
    return status or int(bool(faults or session.misses))


def _say(message: object) -> None:
    print(message, file=sys.stderr)


def _take_options(script: str, words: list[str], args: argparse.Namespace) -> list[str]:
    """Sets those of our options that follow the script, and returns its own arguments.

    Everything after `--` is the script's. So is an option that its text names, since many a script has a --blocks.
    """
    end = words.index("--") if "--" in words else len(words)
    text = Path(script).read_bytes() if os.access(script, os.R_OK) and Path(script).is_file() else b""
    ours, theirs, remaining = [], [], iter(words[:end])
    for word in remaining:
        name, equals, _ = word.partition("=")
        if name in _OTHER_OPTIONS and re.search(f"[\"']{name}[\"'=]".encode(), text):
            _say(f"simt: {name} goes to {script}, which names it. To give it to simt, put it before the script.")
        elif name in (*_OUTPUT_OPTIONS, *_OTHER_OPTIONS):
            if name in _OTHER_OPTIONS:
                _say(f"simt: taking {name} as an option of simt trace. To give it to {script}, put it after --.")
            ours += [word] if equals else [word, *islice(remaining, 1)]
            continue
        theirs.append(word)
    parser = argparse.ArgumentParser(prog="simt trace SCRIPT")
    _add_own_options(parser)
    parser.parse_args(ours, args)
    return theirs + words[end + 1 :]


class Session:
    """Traces a script's first launches, and its first faulty one wherever that comes. The rest just run."""

    def __init__(self, options: argparse.Namespace, schedule: Schedule | None, prints: bool) -> None:
        self.runs: list[Trace] = []
        self.names: dict[str, None] = {}
        self._options, self._schedule, self._prints = options, schedule, prints
        self._launches = 0
        self._stdout = sys.stdout  # During a launch, sys.stdout may be where the kernel's own lines wait.

    def __call__(self, launch: Launch, args: Sequence[Any]) -> Outcome:
        options, name = self._options, launch.kernel.name
        self.names[name] = None
        self._launches += 1
        if options.kernel in (None, name) and len(self.runs) < options.launches:
            run = self._keep(self._trace(launch, args))
            outcome, exception = Outcome(run.findings, run.advice), run.exception
        else:
            inputs = launch.snapshot(args)
            outcome, exception = attempt(launch, args, self._schedule, (), rules=hooks.rules)
            if (outcome.findings or exception) and not any(run.findings or run.error for run in self.runs):
                with contextlib.redirect_stdout(io.StringIO()):  # The kernel has printed once already.
                    run = self._trace(launch, inputs)
                self._keep(run)
        if exception:
            raise exception
        return outcome

    def _trace(self, launch: Launch, args: Sequence[Any]) -> Trace:
        """A script's grids differ, so each launch records those of the chosen blocks that it has."""
        total = launch.geometry.blocks
        parts = [range(part.start, min(part.stop, total)) for part in self._options.blocks or ()]
        blocks = chain(*parts) if any(parts) else None
        return trace_on(launch, args, self._schedule, blocks, self._options.max_steps, hooks.rules)

    def _keep(self, run: Trace) -> Trace:
        self.runs.append(run)
        if self._prints:
            chosen = self._options.threads or range(0)
            shown = range(chosen.start, min(chosen.stop, run.geometry.threads))
            parts = [steps_text(run, shown or None), *(f"advice: {each}" for each in run.advice), ""]
            print(*parts, sep="\n\n", end="", file=self._stdout, flush=True)
        return run

    @property
    def misses(self) -> list[str]:
        """A sentence for each option that asked for blocks or threads which no traced launch has."""
        blocks, size = (max(getattr(run.geometry, name) for run in self.runs) for name in ("blocks", "threads"))
        wanted = [
            ("block", self._options.blocks or (), blocks),
            ("thread", filter(None, [self._options.threads]), size),
        ]
        return [
            f"There is no {noun} {part.start}, which --{noun}s names: the last in any traced launch is {count - 1}."
            for noun, parts, count in wanted
            for part in parts
            if part.start >= count
        ]

    @property
    def notes(self) -> list[str]:
        if len(self.runs) == self._launches:
            return self.misses
        return [
            *self.misses,
            f"Traced {len(self.runs)} of the script's {self._launches:,} launches. The others ran and were checked. "
            "Choose with --kernel NAME and --launches N.",
        ]
