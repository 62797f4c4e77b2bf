"""The learner's own copy of the course: making it, and finding it again."""

import json
from collections.abc import Iterator
from pathlib import Path

from simt import files
from simt.course import catalog, sources
from simt.errors import SimtError

FORMAT = 1
MARKER = "simt-course.json"
DEFAULT_FOLDER = "simt-course"
START_PAGE = Path("notebooks", "start.ipynb")

README = """\
# Your copy of the simt course

Work in `notebooks/` or in `puzzles/`. They hold the same puzzles, and an answer in either one counts.

| Command | What it does |
|---|---|
| `simt lab` | Opens the notebooks in JupyterLab, where you left off |
| `simt list` | Shows your progress |
| `simt check map` | Grades a puzzle; with no name, all of them |
| `simt watch` | Grades each file when you save it |
| `simt hint map` | Gives a hint |
| `pytest` | Grades every puzzle, as tests |

To start a file afresh, move or delete it and run `simt init .` here. That never changes a file that exists.
"""

TESTS = '''\
"""`pytest` grades the answers in this folder, and `pytest -k zip` grades one."""

from simt.course.testing import puzzle_test

test_puzzle = puzzle_test(__file__)
'''


def _own_files(cpp: bool) -> dict[str, str]:
    return {
        MARKER: json.dumps({"format": FORMAT} | ({"language": "cpp"} if cpp else {})) + "\n",
        "README.md": README,
        "test_puzzles.py": TESTS,
        "pytest.ini": "[pytest]\ntestpaths = test_puzzles.py\n",
    }


def _material(folder: Path, cpp: bool) -> Iterator[Path]:
    """The stubs and notebooks to copy. A puzzle that the learner has under an older number is not given twice."""
    present = {sources.puzzle_of(file): file for file in folder.glob(f"puzzles/*/*.{'cu' if cpp else 'py'}")}
    for entry in catalog.entries(cpp):
        if present.get(entry) in (None, folder / "puzzles" / entry.path):
            yield "puzzles" / entry.path
    yield from (catalog.notebooks(cpp) / f"{chapter}.ipynb" for chapter in catalog.folders(cpp))
    yield catalog.notebooks(cpp) / START_PAGE.name


def create(folder: Path, cpp: bool = False) -> tuple[list[Path], list[Path]]:
    """Adds the files that `folder` lacks. Returns those added, and those kept as they were."""
    if (folder / MARKER).exists():
        _check_format(folder)
    contents = {Path(name): text.encode() for name, text in _own_files(cpp).items()}
    contents |= {path: (catalog.MATERIAL / path).read_bytes() for path in _material(folder, cpp)}
    added = [path for path, content in contents.items() if files.write_new(folder / path, content)]
    return added, [path for path in contents if path not in added]


def is_in_cpp(folder: Path | None) -> bool:
    """Whether it is a copy that was first made in C++. Any copy may hold both languages."""
    if not (folder and (folder / MARKER).exists()):
        return False
    _check_format(folder)
    return json.loads((folder / MARKER).read_bytes()).get("language") == "cpp"


def lacks_cpp(folder: Path | None) -> bool:
    """Whether it is a copy in Python alone."""
    return bool(folder and not is_in_cpp(folder) and not (folder / catalog.notebooks(cpp=True)).exists())


def _check_format(folder: Path) -> None:
    marker = folder / MARKER
    try:
        version = json.loads(marker.read_bytes())["format"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SimtError(f"{marker} is damaged. Delete it and run `simt init` on that folder again.") from error
    if version != FORMAT:
        raise SimtError(f"{folder} is in format {version}, and this simt reads format {FORMAT}. Upgrade simt.")


def _owner(folder: Path) -> Path | None:
    """The outermost copy that looks for answers in this folder."""
    inner = [each for each in (folder, *folder.parents) if each.name in sources.ANSWER_FOLDERS]
    return next((each.parent for each in reversed(inner) if (each.parent / MARKER).exists()), None)


def enclosing(folder: Path) -> Path | None:
    """The copy that a folder is in."""
    return _owner(folder) or next((each for each in (folder, *folder.parents) if (each / MARKER).exists()), None)


def place_for(folder: Path) -> Path:
    """Where to make a copy that is asked for in `folder`: a new one must not hide the answers of one that exists."""
    if owner := _owner(folder.resolve()):
        return owner
    holds_one = (folder / DEFAULT_FOLDER / MARKER).exists() and not (folder / MARKER).exists()
    return folder / DEFAULT_FOLDER if holds_one else folder


def nearby() -> Path | None:
    """The copy that the current folder is in, or the one that `simt lab` made here."""
    folder = enclosing(Path.cwd()) or Path.cwd() / DEFAULT_FOLDER
    if not (folder / MARKER).exists():
        return None
    _check_format(folder)
    return folder


def current() -> Path:
    if folder := nearby():
        return folder
    raise SimtError("This folder is not in a copy of the course. Go to yours, or make one with `simt init FOLDER`.")
