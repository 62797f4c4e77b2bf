"""A learner's code for one puzzle, and how it is run."""

import linecache
import traceback
from dataclasses import dataclass
from typing import Any, NamedTuple

from simt.course import stubs
from simt.course.catalog import Entry
from simt.errors import SimtError

# The `__name__` that an answer runs under. It keeps a main block, and a cell's own `course.check`, from running.
MODULE_NAME = "simt_answer"


class Piece(NamedTuple):
    """A file or a notebook cell. `name` is what messages call it."""

    name: str
    text: str


@dataclass(frozen=True)
class Answer:
    """The pieces to run, in order. The last is the puzzle's own; the others define what it uses."""

    entry: Entry
    origin: str
    pieces: tuple[Piece, ...] = ()
    folder: str | None = None  # Where its imports are looked for.
    unreadable: str | None = None  # Why there are no pieces.

    @classmethod
    def from_text(cls, entry: Entry, text: str, origin: str, folder: str | None = None) -> "Answer":
        return cls(entry, origin, (Piece(origin, text),), folder)

    @property
    def started(self) -> bool:
        return not any(stubs.is_untouched(piece.text, self.entry.stub) for piece in self.pieces[-1:])

    def load(self) -> dict[str, Any]:
        if self.unreadable:
            raise SimtError(self.unreadable)
        namespace: dict[str, Any] = {"__name__": MODULE_NAME}
        try:
            for name, text in self.pieces:
                # The compiler reads a kernel's source through linecache. With no time stamp, the entry is never stale.
                linecache.cache[name] = (len(text), None, [f"{line}\n" for line in text.split("\n")], name)
                exec(compile(text, name, "exec", dont_inherit=True), namespace)
        except (Exception, SystemExit) as error:
            details = explain(error, {piece.name for piece in self.pieces})
            raise SimtError(f"The code stopped before its kernel could be graded.\n{details}") from error
        return namespace


def solution_of(entry: Entry) -> Answer:
    return Answer.from_text(entry, entry.solution, f"solutions/{entry.path.as_posix()}")


def explain(error: BaseException, files: set[str] | frozenset[str] = frozenset()) -> str:
    """An error as Python would print it, with only those frames that are in the learner's `files`."""
    if isinstance(error, SimtError):
        return str(error)
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in files]
    return "".join(traceback.format_list(frames[-3:]) + traceback.format_exception_only(error)).rstrip()
