"""Where simt keeps its files, and how it writes one: whole or not at all, and never over a file of another kind."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import platformdirs

from simt.errors import SimtError

_HEAD_BYTES = 4096


class Output(NamedTuple):
    """A kind of file that goes where the user says. A slip of the hand may name their own work there instead."""

    name: str
    head: bytes  # A regular expression for how every such file begins, including those of earlier releases.

    def check(self, path: str | PathLike[str]) -> Path:
        """Refuses a place where this cannot go. Call it before long work, so that the user need not wait to hear."""
        path = Path(path).expanduser()
        with _explained(path):
            if path.is_dir():
                raise SimtError(f"Cannot write {path}: it is a folder.")
            if not path.parent.is_dir():
                raise SimtError(f"Cannot write {path}: there is no folder {path.parent}.")
            if path.is_file():
                with path.open("r+b") as file:  # Renaming over a read-only file would succeed, so this must fail.
                    head = file.read(_HEAD_BYTES)
                if head.strip() and not re.match(self.head, head, re.DOTALL):
                    raise SimtError(f"{path} is not {self.name}, so simt will not replace it. Give another name.")
        return path

    def write(self, path: str | PathLike[str], content: str | bytes) -> None:
        write(self.check(path), content)


def cache_folder() -> Path:
    """For what simt can make or fetch again. It may not exist yet."""
    return Path(os.environ.get("SIMT_CACHE") or platformdirs.user_cache_dir("simt", appauthor=False)).absolute()


def write(path: Path, content: str | bytes) -> None:
    """For a file whose name simt chose. Makes its folder if need be, and writes text as UTF-8."""
    data = content.encode() if isinstance(content, str) else content
    with _explained(path):
        if path.exists() and not path.is_file():  # A pipe or a device, such as /dev/stdout, must stay what it is.
            path.write_bytes(data)
            return
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".simt-{secrets.token_hex(8)}.tmp")
        try:
            with draft.open("xb") as file:
                file.write(data)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def write_new(path: Path, content: str | bytes) -> bool:
    """Leaves a file that exists as it is, and then returns False."""
    if os.path.lexists(path):
        return False
    write(path, content)
    return True


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SimtError(f"Cannot write {path}: {error.strerror}.") from error
