"""Finds the chapters and puzzles. Their file names are the only list of them, and give their order."""

import difflib
import importlib
import re
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from simt.course import stubs
from simt.course.puzzle import Chapter, Puzzle
from simt.errors import SimtError

PACKAGE = Path(__file__).parent
# A wheel carries puzzles/, solutions/ and notebooks/ inside this package; a checkout has them at its top.
MATERIAL = PACKAGE / "material" if (PACKAGE / "material").is_dir() else PACKAGE.parents[1]


def number_of(numbered: str) -> int:
    """3 for "ch3_cost" or "p3_guard"."""
    return int(re.findall(r"\d+", numbered)[0])


def name_of(numbered: str) -> str:
    return numbered.partition("_")[2]


def plain(name: str) -> str:
    """A name as a user may type it, in the form that file names use."""
    return re.sub(r"[-\s]+", "_", name.strip().casefold())


@dataclass(frozen=True)
class Entry:
    """A puzzle's place in the course. `folder/stem.py` is its path among definitions, solutions and stubs alike."""

    folder: str
    stem: str

    def __reduce__(self) -> tuple[type["Entry"], tuple[str, str]]:
        return Entry, (self.folder, self.stem)  # What is cached below holds lambdas, which do not pickle.

    @property
    def name(self) -> str:
        return name_of(self.stem)

    @property
    def chapter(self) -> str:
        return name_of(self.folder)

    @property
    def number(self) -> str:
        return f"{number_of(self.folder)}.{number_of(self.stem)}"

    @property
    def path(self) -> Path:
        return Path(self.folder, f"{self.stem}.py")

    @property
    def solution_path(self) -> Path:
        return MATERIAL / "solutions" / self.path

    @cached_property
    def puzzle(self) -> Puzzle:
        return importlib.import_module(f"simt.course.chapters.{self.folder}.{self.stem}").PUZZLE

    @cached_property
    def solution(self) -> str:
        return self.solution_path.read_text(encoding="utf-8")

    @cached_property
    def stub(self) -> str:
        """The code that a learner starts from."""
        return stubs.make_stub(self.solution, self.puzzle.stub)

    @property
    def starts_blank(self) -> bool:
        """False if the stub is a whole kernel, slow or faulty."""
        return stubs.TO_FILL_IN in self.stub

    @cached_property
    def kernel_name(self) -> str:
        """The kernel that the grader launches, unless the puzzle has a driver: the solution's last function."""
        return stubs.function_names(self.solution)[-1]


@cache
def entries() -> tuple[Entry, ...]:
    found = (Entry(path.parent.name, path.stem) for path in PACKAGE.glob("chapters/ch[0-9]*/p[0-9]*_*.py"))
    return tuple(sorted(found, key=lambda entry: (number_of(entry.folder), number_of(entry.stem))))


def folders() -> list[str]:
    return list(dict.fromkeys(entry.folder for entry in entries()))


def chapter(folder: str) -> Chapter:
    return importlib.import_module(f"simt.course.chapters.{folder}").CHAPTER


def heading_of(folder: str) -> str:
    return f"{number_of(folder)}. {chapter(folder).title}"


def lookup(name: str) -> Entry | None:
    """The puzzle that a user means by its name, its number or its file."""
    return _by_spelling().get(_spelling(name))


def _spelling(name: str) -> str:
    return plain(Path(name).name).removesuffix(".py")


@cache
def _by_spelling() -> dict[str, Entry]:
    return {spelling: entry for entry in entries() for spelling in (entry.name, entry.number, entry.stem)}


def find(name: str) -> Entry:
    if entry := lookup(name):
        return entry
    wanted = _spelling(name)
    names = [entry.name for entry in entries()]
    close = difflib.get_close_matches(wanted, names) or [known for known in names if wanted in known][:3]
    suggestion = f"Did you mean {' or '.join(close)}?" if close else "`simt list` names them all."
    raise SimtError(f"There is no puzzle called {name!r}. {suggestion}")


def select(name: str) -> list[Entry]:
    """One puzzle, or all of a chapter given as "ch3", "3" or "cost". A puzzle's name wins over a chapter's."""
    wanted = plain(name)
    in_chapter = [
        entry
        for entry in entries()
        if wanted in (entry.folder, entry.chapter) or wanted.removeprefix("ch") == str(number_of(entry.folder))
    ]
    return in_chapter if in_chapter and all(entry.name != wanted for entry in entries()) else [find(name)]
