"""A learner's code for one puzzle, and how it is run."""

import linecache
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simt.course import stubs
from simt.course.catalog import Entry
from simt.course.cells import SavedNotebook
from simt.errors import SimtError

# The `__name__` that an answer runs under. It keeps a main block, and a cell's own `course.check`, from running.
MODULE_NAME = "simt_answer"


@dataclass(frozen=True)
class Answer:
    """A Python file, or a puzzle's part of a notebook. `origin` is what messages call it."""

    entry: Entry
    origin: str
    text: str = ""
    folder: Path | None = None  # Where it is saved.
    unreadable: str | None = None  # Why there is no text.
    notebook: SavedNotebook | None = None  # If it is in one, then all of that is run, and not just the text.

    @classmethod
    def from_text(cls, entry: Entry, text: str, origin: str, folder: Path | None = None) -> "Answer":
        return cls(entry, origin, text, folder)

    @property
    def started(self) -> bool:
        """For a notebook, True may only mean that it has to be run to find out."""
        return self.notebook.worked_on if self.notebook else not self.entry.is_untouched(self.text)

    def load(self) -> dict[str, Any]:
        if self.unreadable:
            raise SimtError(self.unreadable)
        if self.entry.is_cpp:
            from simt.cpp.kernels_file import KernelsFile

            return dict(KernelsFile(f"{self.text}\n", name=self.origin)._kernels())
        namespace: dict[str, Any] = {"__name__": MODULE_NAME}
        name, text = self.origin, self.text
        # The compiler reads a kernel's source through linecache. With no time stamp, the entry is never stale.
        linecache.cache[name] = (len(text), None, [f"{line}\n" for line in text.split("\n")], name)
        try:
            exec(compile(text, name, "exec", dont_inherit=True), namespace)
        except (Exception, SystemExit) as error:
            raise SimtError(f"The code stopped before its kernel could be graded.\n{explain(error, {name})}") from error
        return namespace


def solution_of(entry: Entry) -> Answer:
    return Answer.from_text(entry, entry.solution, f"solutions/{entry.path.as_posix()}")


def note_on_given_code(entry: Entry, text: str) -> str:
    """A copy made before an upgrade may hold given code that no longer fits the puzzle's cases."""
    if entry.is_cpp:
        return ""
    names = [f"`{name}`" for name in stubs.altered(text, entry.stub) if name not in entry.puzzle.stub]
    if not names:
        return ""
    return (
        f"\n\nThis differs from the code that the puzzle gives: {', '.join(names)}. If you did not change it, your copy"
        "\nis from another version. Move the file out of the copy, and run `simt init` to get the new one."
    )


def explain(error: BaseException, files: set[str] | frozenset[str] = frozenset()) -> str:
    """An error as Python would print it, with only those frames that are in the learner's `files`."""
    if isinstance(error, SimtError):
        return str(error)
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in files]
    return "".join(traceback.format_list(frames[-3:]) + traceback.format_exception_only(error)).rstrip()
