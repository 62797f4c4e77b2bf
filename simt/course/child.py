"""A process for a learner's code. It can be ended at any time, and never outlives the process that started it.

It is not one of multiprocessing's, which may have no children and warn of the locks that they held when ended.
"""

import contextlib
import faulthandler
import os
import pickle
import pkgutil
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import IO, Any

from simt.errors import SimtError

_PROGRAM = "import sys; sys.path[:] = sys.argv[1:]; from simt.course.child import main; main()"
_SECONDS_BETWEEN_LOOKS = 0.5


class Stopped(Exception):
    """The other process gave no answer. `seconds` is how long it was waited for, or None if it ended."""

    def __init__(self, seconds: float | None) -> None:
        ended = "ended the Python process that was grading it"
        super().__init__(ended if seconds is None else f"was still running after {seconds:g} seconds")
        self.seconds = seconds


class Pipe:
    """Messages to and from the other process. A thread reads them, since not every system can wait on a pipe."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self.ended = threading.Event()
        self._outgoing, self._messages = outgoing, queue.SimpleQueue[Any]()
        threading.Thread(target=self._read, args=(incoming,), daemon=True).start()

    def _read(self, incoming: IO[bytes]) -> None:
        with incoming, contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                self._messages.put(pickle.load(incoming))
        self.ended.set()
        self._messages.put(Stopped(None))

    def send(self, message: Any) -> None:
        with contextlib.suppress(OSError):  # The other has ended, which `receive` will tell.
            self._outgoing.write(pickle.dumps(message))
            self._outgoing.flush()

    def receive(self, seconds: float | None = None) -> Any:
        """The next message. One that is an error is raised."""
        try:
            message = self._messages.get(timeout=seconds)
        except queue.Empty:
            raise Stopped(seconds) from None
        if isinstance(message, Exception):
            raise message
        return message


class Child(Pipe):
    """Calls `job(pipe, scratch folder)` there, by its name in the form "module:function".

    The job's first message says that it is ready: starting up does not count against an answer's time.
    """

    def __init__(self, job: str, time_limit: float) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="simt-", ignore_cleanup_errors=True)
        self._process = subprocess.Popen(
            [sys.executable, "-B", "-c", _PROGRAM, *map(os.path.abspath, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # In a group of its own, it does not get the user's Ctrl-C.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert self._process.stdout and self._process.stdin
        super().__init__(self._process.stdout, self._process.stdin)
        self.send((job, Path(self._scratch.name).resolve(), time_limit))
        try:
            self.receive()
        except Stopped:
            self.close()
            raise SimtError("The process that grades answers could not start.") from None

    def close(self) -> None:
        _end(self._process.pid)
        self._process.wait()
        with contextlib.suppress(OSError):
            self._outgoing.close()
        self._scratch.cleanup()


def _end(child: int) -> None:
    """Where the system allows, with every process that it has started."""
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            os.kill(child, signal.SIGTERM)
        else:
            os.killpg(child, signal.SIGKILL)


def main() -> None:
    pipe = Pipe(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # What an answer prints must not end up among the messages, or inside a JSON report.
    os.environ.update(MPLBACKEND="agg", PYTHONBREAKPOINT="0")  # There is nobody to close a window, or to debug.
    sys.argv[:] = [""]
    with contextlib.suppress(Stopped):
        job, scratch, time_limit = pipe.receive()
        follower = threading.Thread(target=_follow_parent, args=(pipe, scratch, time_limit), daemon=True)
        follower.start()
        with contextlib.suppress(Stopped):
            pkgutil.resolve_name(job)(pipe, scratch)
        follower.join()  # Python's own way out would wait for the code's threads, and run its exit handlers.


def _follow_parent(pipe: Pipe, scratch: Path, time_limit: float) -> None:
    nowhere = os.open(os.devnull, os.O_WRONLY)
    while not pipe.ended.is_set():
        # One long operation, such as 9 ** 9 ** 9, starves this thread. faulthandler's timer needs no turn to run.
        faulthandler.dump_traceback_later(time_limit + 2 * _SECONDS_BETWEEN_LOOKS, exit=True, file=nowhere)
        pipe.ended.wait(_SECONDS_BETWEEN_LOOKS)
    shutil.rmtree(scratch, ignore_errors=True)
    _end(os.getpid())
