"""A process for a learner's code. It can be ended at any time, and never outlives the process that started it."""

import faulthandler
import multiprocessing
import os
import pkgutil
import shutil
import signal
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any

from simt.errors import SimtError

_SECONDS_BETWEEN_LOOKS = 0.5


class Stopped(Exception):
    """The process gave no answer. `seconds` is how long it was waited for, or None if it ended."""

    def __init__(self, seconds: float | None) -> None:
        ended = "ended the Python process that was grading it"
        super().__init__(ended if seconds is None else f"was still running after {seconds:g} seconds")
        self.seconds = seconds


class Child:
    """Calls `job(pipe, scratch folder)` there, by its name in the form "module:function"."""

    def __init__(self, job: str, time_limit: float) -> None:
        context = multiprocessing.get_context("spawn")
        self._scratch = tempfile.TemporaryDirectory(prefix="simt-", ignore_cleanup_errors=True)
        self._pipe, far_end = context.Pipe()
        arguments = (job, far_end, Path(self._scratch.name).resolve(), time_limit)
        self._process = context.Process(target=_main, args=arguments, daemon=True)
        # Ctrl-C is for the parent. The child inherits the setting, so that it holds during start-up too.
        usual = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            self._process.start()
        finally:
            signal.signal(signal.SIGINT, usual)
        far_end.close()
        try:
            self._pipe.recv()  # Starting up does not count against an answer's time.
        except EOFError:
            raise SimtError("The process that grades answers could not start.") from None

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    def send(self, message: Any) -> None:
        self._pipe.send(message)

    def receive(self, seconds: float | None) -> Any:
        """The next message. An error that the job sends is raised here."""
        try:
            if not self._pipe.poll(seconds):
                raise Stopped(seconds)
            message = self._pipe.recv()
        except (EOFError, OSError):
            raise Stopped(None) from None
        if isinstance(message, SimtError):
            raise message
        return message

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()
        self._scratch.cleanup()


def _main(job: str, pipe: Any, scratch: Path, time_limit: float) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows does not hand the setting down.
    threading.Thread(target=_follow_parent, args=(scratch, time_limit), daemon=True).start()
    os.dup2(2, 1)  # What an answer prints must not end up inside a JSON report.
    sys.dont_write_bytecode = True
    run = pkgutil.resolve_name(job)
    try:
        pipe.send("ready")
        run(pipe, scratch)
    except (EOFError, ConnectionError):
        pass  # The parent has gone.
    threading.Event().wait()  # To be ended from outside, whatever threads and exit handlers the code has left.


def _follow_parent(scratch: Path, time_limit: float) -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    nowhere = os.open(os.devnull, os.O_WRONLY)
    while parent.is_alive():
        # One long operation, such as 9 ** 9 ** 9, starves this thread. faulthandler's timer needs no turn to run.
        faulthandler.dump_traceback_later(time_limit + 2 * _SECONDS_BETWEEN_LOOKS, exit=True, file=nowhere)
        parent.join(_SECONDS_BETWEEN_LOOKS)
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)
