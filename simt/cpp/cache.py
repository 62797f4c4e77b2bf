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
from simt.errors import SimtError

_DAY_SECONDS = 24 * 3600
_KEEP_SECONDS = 7 * _DAY_SECONDS


def folder() -> Path:
    path = files.cache_folder()
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SimtError(f"Cannot make the cache {path}: {error.strerror}. Set SIMT_CACHE to another folder.") from None
    return path


def digest(*parts: object) -> str:
    whole = hashlib.sha256()
    for part in parts:
        whole.update(hashlib.sha256(part if isinstance(part, bytes) else ascii(part).encode()).digest())
    return whole.hexdigest()[:32]


@contextmanager
def workshop() -> Iterator[Path]:
    """A private folder from which a finished file can be renamed into the cache."""
    _trim()
    with tempfile.TemporaryDirectory(prefix="unfinished-", dir=folder()) as name:
        yield Path(name)


def has(path: Path) -> bool:
    """Whether the entry exists. If so, it counts as used today."""
    try:
        os.utime(path)
    except FileNotFoundError:
        return False
    return True


def _age(path: Path) -> float:
    return time.time() - path.stat().st_mtime


def _trim() -> None:
    """Once a day, removes the programs, and their parts, that nothing has used for a week."""
    stamp = folder() / "trimmed"
    if stamp.exists() and _age(stamp) < _DAY_SECONDS:
        return
    files.write(stamp, "")
    for path in folder().iterdir():
        with suppress(FileNotFoundError):  # Another run may be trimming too.
            is_ours = re.fullmatch(r"[0-9a-f]{32}\.(o|ll|exe|json)|text-[0-9a-f]{32}|unfinished-\w{8}", path.name)
            if is_ours and _age(path) > _KEEP_SECONDS:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
