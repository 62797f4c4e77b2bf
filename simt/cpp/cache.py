"""Keeps what the compiler made, named by the contents of everything that went into it.

An entry appears by one rename and never changes, so runs at the same time cannot spoil each other's.
"""

import hashlib
import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from simt import files

_KEEP_SECONDS = 7 * 24 * 3600


def folder() -> Path:
    path = files.cache_folder()
    path.mkdir(parents=True, exist_ok=True)
    return path


def digest(*parts: object) -> str:
    whole = hashlib.sha256()
    for part in parts:
        whole.update(hashlib.sha256(part if isinstance(part, bytes) else ascii(part).encode()).digest())
    return whole.hexdigest()[:32]


@contextmanager
def workshop() -> Iterator[Path]:
    """A private folder from which a finished file can be renamed into the cache."""
    with tempfile.TemporaryDirectory(prefix="unfinished-", dir=folder()) as name:
        yield Path(name)


def has(path: Path) -> bool:
    """Whether the entry exists. If so, it counts as used today."""
    try:
        os.utime(path)
    except FileNotFoundError:
        return False
    return True


def trim() -> None:
    """Removes the programs, and their parts, that nothing has used for a week."""
    for path in folder().iterdir():
        with suppress(FileNotFoundError):  # Another run may be trimming too.
            is_ours = re.fullmatch(r"[0-9a-f]{32}\.(o|ll|exe|json)|unfinished-\w{8}", path.name)
            if is_ours and time.time() - path.stat().st_mtime > _KEEP_SECONDS:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
