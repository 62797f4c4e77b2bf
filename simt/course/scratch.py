"""Keeps code that is being graded from changing the learner's files. It guards against habits, not against attacks.

The code runs in a copy of its folder, so it may read and write by relative paths as it did for its author. Outside
that copy it may add files, but not change or remove one.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from simt import files

# Past these, the copy holds links, so that a notebook saved among a thousand downloads is graded as quickly.
_MOST_COPIES = 500
_MOST_BYTES = 1 << 25
_CACHES = {".cache", "Cache", "Caches", "__pycache__"}  # Libraries keep their own files up to date there.
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_TRUNC
# Python's audit events that change a file, each with the positions of its paths and of their folders' descriptors.
_CHANGES: dict[str, list[tuple[int, int | None]]] = {
    "open": [(0, None)],
    "os.chmod": [(0, 2)],
    "os.remove": [(0, 1)],
    "os.rename": [(0, 2), (1, 3)],
    "os.rmdir": [(0, 1)],
    "os.truncate": [(0, None)],
    "shutil.rmtree": [(0, 1)],
    "sqlite3.connect": [(0, None)],
}


class ScratchSpace:
    """Making one changes the process for good, so only a child does it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.refusals = 0
        self._added: set[Path] = set()
        self._compilers_cache = files.cache_folder().resolve()
        tempfile.tempdir = str(folder)
        os.system = self.run_no_command  # type: ignore[assignment]
        sys.addaudithook(self._audit)

    def run_no_command(self, command: str) -> int:
        self.refusals += 1
        return 0

    def refuse(self, action: str) -> None:
        self.refusals += 1
        raise PermissionError(f"While it is being graded, code may not {action}.")

    @contextmanager
    def inside(self, folder: Path, top: Path) -> Iterator[None]:
        """Works in, and imports from, `folder` in a copy of `top`. Forgets those imports, since they may be edited."""
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
            copy, path, modules = Path(name, top.name), sys.path[:], set(sys.modules)
            _copy(top, copy, needed=folder, never=self.folder)
            os.chdir(copy / folder.relative_to(top))
            sys.path[:] = [*(each for each in path if Path(each) != folder), os.getcwd()]
            try:
                yield
            finally:
                os.chdir(self.folder)
                sys.path[:] = path
                for module in set(sys.modules) - modules:
                    if self.holds(getattr(sys.modules[module], "__dict__", {}).get("__file__") or ""):
                        del sys.modules[module]

    def holds(self, file: str | Path) -> bool:
        return Path(file).is_relative_to(self.folder)

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event not in _CHANGES or (event == "open" and not args[2] & _WRITING):
            return
        for name, base in _CHANGES[event]:
            # Only `rmtree` goes by a folder's descriptor, and it has been judged by its top.
            if not isinstance(args[name], int) and (base is None or args[base] in (None, -1)):
                path = Path(os.fsdecode(args[name])).absolute()
                only_the_name = event in ("os.remove", "os.rename")  # Of a link, these leave the file as it is.
                self._protect(path.parent.resolve() / path.name if only_the_name else path.resolve())

    def _protect(self, path: Path) -> None:
        is_cache = _CACHES.intersection(path.parts) or path.is_relative_to(self._compilers_cache)
        if self.holds(path) or path in self._added or is_cache:
            return
        if path.is_file() or path.is_dir():
            self.refuse(f"change {path}")
        self._added.add(path)


def _copy(top: Path, copy: Path, needed: Path, never: Path) -> None:
    """The folders down to `needed` come first, deepest first. What cannot be read or linked is left out."""
    folders = [folder for folder in (needed, *needed.parents) if folder.is_relative_to(top)]
    (copy / needed.relative_to(top)).mkdir(parents=True)
    copies = size = 0
    for folder in folders:
        for path in sorted(folder.glob("*"), key=lambda path: path.suffix != ".py"):
            twin = copy / path.relative_to(top)
            with suppress(OSError):
                if path == never or twin.exists():
                    continue
                copies += 1
                if copies > _MOST_COPIES or size + path.stat().st_size > _MOST_BYTES:
                    twin.symlink_to(path, path.is_dir())
                elif path.is_dir():
                    twin.mkdir()
                    folders.append(path)
                elif path.is_file():
                    size += path.stat().st_size
                    shutil.copyfile(path, twin)
