"""Finds the chapters and puzzles. Their file names are the only list of them, and give their order."""

import ast
import difflib
import importlib.util
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar

from simt.course import stubs
from simt.course.cpp import code
from simt.course.cpp.wording import InCpp
from simt.course.puzzle import Chapter, Puzzle
from simt.errors import SimtError

PACKAGE = Path(__file__).parent
# A wheel carries puzzles/, solutions/ and notebooks/ inside this package; a checkout has them at its top.
MATERIAL = PACKAGE / "material" if (PACKAGE / "material").is_dir() else PACKAGE.parents[1]


def number_of(numbered: str) -> int:
    """3 for "ch3_cost" or "p3_guard"."""
    return int(re.findall(r"\d+", numbered)[0])


def place_of(number: str) -> list[int]:
    """A puzzle's number, such as "3.7", in a form that sorts."""
    return list(map(int, number.split(".")))


def name_of(numbered: str) -> str:
    return numbered.partition("_")[2]


def plain(name: str) -> str:
    """A name as a user may type it, in the form that file names use."""
    return re.sub(r"[-\s]+", "_", name.strip().casefold())


@dataclass(frozen=True, eq=False)
class Entry:
    """A puzzle's place in the course. `folder/stem.py` is its path among definitions, solutions and stubs alike."""

    folder: str
    stem: str
    is_cpp: ClassVar = False
    is_only_in_cpp: ClassVar = False
    to_fill_in: ClassVar = stubs.TO_FILL_IN

    def __eq__(self, other: object) -> bool:
        """It is the same puzzle in either language."""
        return isinstance(other, Entry) and (self.folder, self.stem) == (other.folder, other.stem)

    def __hash__(self) -> int:
        return hash((self.folder, self.stem))

    def __reduce__(self) -> tuple[type["Entry"], tuple[str, str]]:
        return type(self), (self.folder, self.stem)  # What is cached below holds lambdas, which do not pickle.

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

    @property
    def definition(self) -> Puzzle:
        return importlib.import_module(f"simt.course.chapters.{self.folder}.{self.stem}").PUZZLE

    @cached_property
    def puzzle(self) -> Puzzle:
        """The definition, in this language's words."""
        return self.definition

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
        return self.to_fill_in in self.stub

    @cached_property
    def kernel_name(self) -> str:
        """The kernel that the grader launches, unless the puzzle has a driver: the solution's last one."""
        host = self.puzzle.host
        return [name for name in stubs.function_names(self.solution) if not host or name != host.function][-1]

    @cached_property
    def all_stubs(self) -> list[str]:
        """Today's, and the one that an older copy of the course may hold."""
        earlier = self.puzzle.earlier_stub
        return [self.stub, stubs.make_stub(self.solution, earlier)] if earlier else [self.stub]

    def is_untouched(self, answer: str) -> bool:
        return any(stubs.is_untouched(answer, stub) for stub in self.all_stubs)

    def extents(self, kernel: str, args: Sequence[Any]) -> dict[str, int]:
        """What a kernel takes after `args`, since its arrays do not know their own."""
        return {}

    def host_extents(self, values: Mapping[str, Any]) -> dict[str, int]:
        """Likewise for a host function, after a case's arguments."""
        return {}

    def written_in(self, cpp: bool) -> "Entry":
        if found := next((entry for entry in entries(cpp) if entry == self), None):
            return found
        if not cpp:
            raise SimtError(f"{self.name} is in C++ only. `simt init --cpp` adds it to a copy, and `--cpp` selects it.")
        raise SimtError(f"{self.name} is in Python only. `simt list --cpp` names the puzzles that are in C++.")


class CppEntry(Entry):
    """The same puzzle, with the solution, the stub and the wording of CUDA C++."""

    is_cpp = True
    to_fill_in = code.TO_FILL_IN

    @property
    def path(self) -> Path:
        return Path(self.folder, f"{self.stem}.cu")

    @property
    def wording(self) -> InCpp:
        return _in_cpp(self.folder).PUZZLES[self.name]

    @cached_property
    def puzzle(self) -> Puzzle:
        return self.wording.puzzle(self.definition)

    @cached_property
    def marked(self) -> str:
        """The solution's file, which holds the stub too."""
        return self.solution_path.read_text(encoding="utf-8")

    @cached_property
    def solution(self) -> str:
        why = ast.get_docstring(ast.parse(self.written_in(cpp=False).solution)) or ""
        return f"{code.commented(self.wording.text(why))}\n{code.solution_in(self.marked)}"

    @cached_property
    def stub(self) -> str:
        return code.stub_in(self.marked)

    @cached_property
    def kernel_name(self) -> str:
        return list(self._parameters)[-1]

    @cached_property
    def _parameters(self) -> dict[str, list[str]]:
        return code.parameters_by_kernel(self.marked)

    def is_untouched(self, answer: str) -> bool:
        return code.is_untouched(answer, self.stub)

    def extents(self, kernel: str, args: Sequence[Any]) -> dict[str, int]:
        names = self._parameters[kernel]
        given = dict(zip(names, args, strict=False))
        return {name: self.wording.extent(name, given) for name in names[len(args) :]}

    def host_extents(self, values: Mapping[str, Any]) -> dict[str, int]:
        return {name: self.wording.extent(name, values) for name in self.wording.extents}


class CppOnlyEntry(CppEntry):
    """A puzzle with no solution in Python. Its lesson is C++ as written, and its file starts with the explanation."""

    is_only_in_cpp = True

    @property
    def wording(self) -> InCpp:
        listed = getattr(_in_cpp(self.folder), "PUZZLES", {}).get(self.name, InCpp())
        return replace(listed, respells=False)

    @cached_property
    def marked(self) -> str:
        return code.explanation_and_rest(self.solution_path.read_text(encoding="utf-8"))[1]

    @cached_property
    def solution(self) -> str:
        return code.solution_in(self.solution_path.read_text(encoding="utf-8"))


def _in_cpp(folder: str) -> Any:
    """A chapter that is in C++ only may do without the module."""
    name = f"simt.course.chapters.{folder}.in_cpp"
    return importlib.util.find_spec(name) and importlib.import_module(name)


def notebooks(cpp: bool) -> Path:
    """Their folder, in the repository and in a learner's copy."""
    return Path("notebooks", "cpp") if cpp else Path("notebooks")


def defined_in(file: Path) -> Entry:
    """The puzzle of a definition's file: in Python, unless its only solution is in C++."""
    in_python, in_cpp = (kind(file.parent.name, file.stem) for kind in (Entry, CppOnlyEntry))
    return in_cpp if in_cpp.solution_path.exists() and not in_python.solution_path.exists() else in_python


@cache
def entries(cpp: bool | None = False) -> tuple[Entry, ...]:
    """A language's course is the puzzles that have a solution in it. None gives all, in Python where they can be."""
    if cpp is None:
        found = map(defined_in, PACKAGE.glob("chapters/ch[0-9]*/p[0-9]*_*.py"))
        return tuple(sorted(found, key=lambda entry: place_of(entry.number)))
    if not cpp:
        return tuple(entry for entry in entries(None) if not entry.is_cpp)
    twins = (entry if entry.is_cpp else CppEntry(entry.folder, entry.stem) for entry in entries(None))
    return tuple(twin for twin in twins if twin.solution_path.exists())


def folders(cpp: bool | None = False) -> list[str]:
    return list(dict.fromkeys(entry.folder for entry in entries(cpp)))


def chapter(folder: str, cpp: bool = False) -> Chapter:
    written = importlib.import_module(f"simt.course.chapters.{folder}").CHAPTER
    return _in_cpp(folder).CHAPTER.chapter(written) if cpp and folder in folders() else written


def heading_of(folder: str) -> str:
    return f"{number_of(folder)}. {chapter(folder).title}"


def lookup(name: str) -> Entry | None:
    """The puzzle that a user means by its name, its number or its file."""
    return _by_spelling().get(_spelling(name))


def _spelling(name: str) -> str:
    return plain(Path(name).name).removesuffix(".py").removesuffix(".cu")


@cache
def _by_spelling() -> dict[str, Entry]:
    return {spelling: entry for entry in entries(None) for spelling in (entry.name, entry.number, entry.stem)}


def find(name: str) -> Entry:
    if entry := lookup(name):
        return entry
    wanted = _spelling(name)
    names = [entry.name for entry in entries(None)]
    close = difflib.get_close_matches(wanted, names) or [known for known in names if wanted in known][:3]
    suggestion = f"Did you mean {' or '.join(close)}?" if close else "`simt list` names them all."
    raise SimtError(f"There is no puzzle called {name!r}. {suggestion}")


def select(name: str, cpp: bool | None = False) -> list[Entry]:
    """One puzzle, or all of a chapter given as "ch3", "3" or "cost". A puzzle's name wins over a chapter's."""
    wanted = plain(name)
    in_chapter = [
        entry
        for entry in entries(None)
        if wanted in (entry.folder, entry.chapter) or wanted.removeprefix("ch") == str(number_of(entry.folder))
    ]
    found = in_chapter if in_chapter and all(entry.name != wanted for entry in entries(None)) else [find(name)]
    return [entry for entry in entries(cpp) if entry in found] or [found[0].written_in(bool(cpp))]
