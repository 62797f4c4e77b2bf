"""A learner's work as one zip file: the link that gives it, and how it is opened for grading."""

import base64
import io
import json
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from simt.course import sources, workspace
from simt.errors import SimtError

NAME = "simt-course.zip"
MOST_BYTES = 2**30  # Unpacked.
MOST_FILES = 10_000


class Link:
    """Shows as a link in a notebook. The file is inside the link, so it needs no server."""

    def __init__(self, copy: Path) -> None:
        self._copy, self._packed = copy, packed(copy)

    def __repr__(self) -> str:
        return f"Your work is in {self._copy}. In a notebook, this is a link to it."

    def _repr_html_(self) -> str:
        address = f"data:application/zip;base64,{base64.b64encode(self._packed).decode()}"
        link = f'<a download="{NAME}" href="{address}">Download {NAME}</a>'
        return f"{link}, with your work as saved on {time.strftime('%d %B at %H:%M')}. For later work, run this again."


def packed(copy: Path) -> bytes:
    result = io.BytesIO()
    with zipfile.ZipFile(result, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in (copy / workspace.MARKER, *sources.files_under(copy)):
            content, name = path.read_bytes(), path.relative_to(copy).as_posix()
            archive.writestr(name, _without_outputs(content) if f'download=\\"{NAME}'.encode() in content else content)
    return result.getvalue()


def _without_outputs(notebook: bytes) -> bytes:
    """A saved link holds the last download, and each would then hold all before it."""
    try:
        page = json.loads(notebook)
        for cell in page["cells"]:
            if any(NAME in str(output.get("data")) for output in cell.get("outputs", ())):
                cell["outputs"] = []
    except (ValueError, KeyError, TypeError, AttributeError):
        return notebook
    return json.dumps(page, indent=1).encode()


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """A scratch folder with the zip file's contents."""
    with tempfile.TemporaryDirectory() as scratch:
        try:
            with zipfile.ZipFile(path) as archive:
                members = archive.infolist()
                if len(members) > MOST_FILES or sum(member.file_size for member in members) > MOST_BYTES:
                    raise SimtError(f"{path} holds over {MOST_FILES:,} files or 1 GiB, so it is not a hand-in.")
                archive.extractall(scratch)
        except SimtError:
            raise
        except Exception as error:  # zipfile raises many kinds, and so does each of its decompressors.
            raise SimtError(f"{path} cannot be unpacked ({error}). Download it again.") from error
        yield Path(scratch)
