"""Keeps what the compiler made, named by the contents of everything that went into it.

An entry appears by one rename and never changes, so runs at the same time cannot spoil each other's.
"""

import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs


def folder() -> Path:
    path = Path(os.environ.get("SIMT_CACHE") or platformdirs.user_cache_dir("simt", appauthor=False)).absolute()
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


def store(path: Path, content: bytes) -> Path:
    with workshop() as scratch:
        (scratch / "new").write_bytes(content)
        path.parent.mkdir(exist_ok=True)
        (scratch / "new").replace(path)
    return path
