"""`pytest --simt-pages`: the viewer's page for a test that fails."""

import contextlib
import io
import re
import zlib
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from simt.errors import SimtError
from simt.machine.schedules import Schedule
from simt.reports.rules import Rules
from simt.runtime.kernel import Launch
from simt.runtime.snapshots import Snapshot
from simt.tracing.run import trace_on
from simt.tracing.viewers import Viewer

_LAUNCHES = 4
_LONGEST_NAME = 100


class Pages:
    """Keeps copies of what a test's latest launches were given, up to its first faulty one."""

    def __init__(self, folder: Path, schedule: Schedule | None, rules: Rules) -> None:
        if folder.exists() and not folder.is_dir():
            raise SimtError(f"--simt-pages takes a folder, and {folder} is a file.")
        self._folder, self._schedule, self._rules = folder, schedule, rules
        self._launches: deque[tuple[Launch, Snapshot]] = deque(maxlen=_LAUNCHES)
        self.has_faulty_launch = False

    def before(self, launch: Launch, args: Sequence[Any]) -> None:
        if not self.has_faulty_launch:
            self._launches.append((launch, launch.snapshot(args)))

    def forget(self) -> None:
        self._launches.clear()
        self.has_faulty_launch = False

    def save(self, test: str, failure: str) -> str:
        """Returns a sentence for the test's report, or nothing if it launched no kernel."""
        if not self._launches:
            return ""
        name = re.sub(r"[^\w.]+", "-", test).strip("-")[-_LONGEST_NAME:]
        path = self._folder / f"{name}-{zlib.crc32(test.encode(errors='replace')):08x}.html"
        try:
            with contextlib.redirect_stdout(io.StringIO()):  # The kernels have printed once already.
                runs = [trace_on(*each, self._schedule, rules=self._rules) for each in self._launches]
            self._folder.mkdir(parents=True, exist_ok=True)
            failure = "" if runs[-1].findings or runs[-1].error else failure
            Viewer(runs, launch=-1, notes=[f"The last launches of {test}."], failure=failure).save(path)
        except (SimtError, OSError) as error:
            return f"No page was saved: {error}"
        finally:
            self.forget()
        return f"Its last launches, step by step: {path}"
