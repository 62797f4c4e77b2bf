"""`simt trace`: runs a script as `simt run` does, and prints the steps of its launches or saves them as a page."""

import argparse
import contextlib
import io
import sys
from collections.abc import Sequence
from itertools import chain
from typing import Any

from simt.cli import run as run_command
from simt.dropin.script import run_script
from simt.errors import SimtError
from simt.machine.schedules import Schedule
from simt.reports.findings import Outcome
from simt.runtime import hooks
from simt.runtime.kernel import Launch
from simt.runtime.snapshots import copied
from simt.tracing import Trace, trace
from simt.tracing.run import MAX_STEPS
from simt.tracing.text import steps_text
from simt.tracing.viewers import Viewer, check_destination

_LAUNCHES = 8


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", help="save a page (.html) or data (.json); it may also follow SCRIPT")
    add("--kernel", metavar="NAME", help="trace only the launches of this kernel")
    add("--launches", type=count, default=_LAUNCHES, metavar="N", help=f"trace the first N (default {_LAUNCHES})")
    add("--blocks", type=numbers, metavar="LIST", help="the blocks to record, such as 0,5,8-11")
    add("--threads", type=threads, metavar="A-B", help="the threads to print, such as 32-47")
    add("--max-steps", type=count, default=MAX_STEPS, metavar="N", help=f"in each launch (default {MAX_STEPS})")
    run_command.configure(parser)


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
    output, words = _take_output(words)
    output = output or args.output
    destination = None if output is None else check_destination(output).absolute()  # The script may change folder.

    session = Session(args, run_command.chosen_schedule(args), prints=destination is None)
    with hooks.intercept(session):
        status = run_script(script, words, as_module=args.as_module, json_faults=args.json)
    if not session.runs:
        if status:
            return status
        others = f" It launched {', '.join(session.names)}." if session.names else ""
        raise SimtError(f"{script} launched no kernel{f' named {args.kernel}' if args.kernel else ''}.{others}")

    faults = [finding for run in session.runs for finding in run.findings]
    for finding in faults if not status else ():  # The script caught the fault, so nothing has reported it.
        print(finding, file=sys.stderr)
    for note in session.notes:
        print(note, file=sys.stderr)
    if destination:
        Viewer(session.runs, notes=session.notes).save(destination)
        print(f"Wrote {output}: {', '.join(run.title for run in session.runs)}", file=sys.stderr)
    return status or int(bool(faults))


def _take_output(words: list[str]) -> tuple[str | None, list[str]]:
    """Parts an -o FILE from the script's own arguments. After `--`, everything is the script's."""
    end = words.index("--") if "--" in words else len(words)
    ours, theirs = words[:end], words[end + 1 :]
    at = next((at for at, word in enumerate(ours) if word in ("-o", "--output")), None)
    if at is None:
        return None, ours + theirs
    if at + 1 == len(ours):
        raise SimtError(f"{ours[at]} needs the name of a file, such as run.html.")
    return ours[at + 1], ours[:at] + ours[at + 2 :] + theirs


class Session:
    """Traces a script's first launches, and its first faulty one wherever that comes. The rest just run."""

    def __init__(self, options: argparse.Namespace, schedule: Schedule | None, prints: bool) -> None:
        self.runs: list[Trace] = []
        self.names: dict[str, None] = {}
        self._options, self._schedule, self._prints = options, schedule, prints
        self._launches = 0

    def __call__(self, launch: Launch, args: Sequence[Any]) -> Outcome:
        options, name = self._options, launch.kernel.name
        self.names[name] = None
        self._launches += 1
        if options.kernel in (None, name) and len(self.runs) < options.launches:
            run = self._keep(self._trace(launch, args))
            return Outcome(run.findings, run.advice)
        inputs = copied(args)
        outcome = launch.run(args, self._schedule)
        if outcome.findings and not any(run.findings for run in self.runs):
            with contextlib.redirect_stdout(io.StringIO()):  # The kernel has printed once already.
                run = self._trace(launch, inputs)
            self._keep(run)
        return outcome

    def _trace(self, launch: Launch, args: Sequence[Any]) -> Trace:
        """A script's grids differ, so each launch records those of the chosen blocks that it has."""
        total = launch.geometry.blocks
        parts = [range(part.start, min(part.stop, total)) for part in self._options.blocks or ()]
        blocks = chain(*parts) if any(parts) else None
        return trace(launch, *args, schedule=self._schedule, blocks=blocks, max_steps=self._options.max_steps)

    def _keep(self, run: Trace) -> Trace:
        self.runs.append(run)
        if self._prints:
            chosen = self._options.threads or range(0)
            shown = range(chosen.start, min(chosen.stop, run.geometry.threads))
            print(steps_text(run, shown or None), *(f"advice: {each}" for each in run.advice), "", sep="\n\n", end="")
        return run

    @property
    def notes(self) -> list[str]:
        if len(self.runs) == self._launches:
            return []
        return [
            f"Traced {len(self.runs)} of the script's {self._launches:,} launches. The others ran and were checked. "
            "Choose with --kernel NAME and --launches N."
        ]
