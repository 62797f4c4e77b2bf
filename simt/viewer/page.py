"""Packs traces and the viewer's scripts into HTML that needs no network, server or kernel."""

import gzip
import json
import zlib
from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from html import escape
from importlib.resources import files
from os import PathLike
from pathlib import Path

from simt.errors import SimtError
from simt.files import Output, write
from simt.tracing.storage import Writer
from simt.tracing.traces import Trace
from simt.viewer.document import ViewerWriter
from simt.viewer.picture import picture

# They share one scope, in this order.
_SCRIPTS = (
    "dom", "words", "columns", "memory", "run", "flow", "overview", "listing", "arrays", "lanes", "stage",
    "story", "origin", "traffic", "findings", "controls", "viewer",
)  # fmt: skip
_STYLES = ("viewer", "overview", "listing", "stage")
_PAGE = Output("a page that simt saved", rb"<!doctype html>.* - simt</title>")
_DATA = Output("a trace that simt saved", rb'\{\s*"format": "simt-trace"')


@cache
def _program() -> tuple[str, str]:
    """The name of the viewer's element, and the script that defines it.

    The name depends on the code, so that outputs saved by different versions of simt can share a notebook.
    """
    static = files(__package__) / "static"
    code = "\n".join((static / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    style = json.dumps("".join((static / f"{name}.css").read_text("utf-8") for name in _STYLES))
    tag = f"simt-viewer-{zlib.crc32((code + style).encode()):08x}"
    define = f'customElements.define("{tag}", ViewerElement);'
    body = "\n".join(['"use strict";', f"const STYLE = {style};", code, define])
    return tag, f'if (!customElements.get("{tag}")) (() => {{\n{body}\n}})();'


def fragment(runs: Sequence[Trace], notes: Sequence[str] = ()) -> str:
    """HTML for a notebook cell. The user's text travels only in base64, and the picture shows until the script runs."""
    tag, script = _program()
    document = json.dumps(ViewerWriter().document(runs) | {"notes": notes}, separators=(",", ":"))
    data = b64encode(gzip.compress(document.encode(), compresslevel=4, mtime=0)).decode()
    still = runs[-1] if runs[-1].findings else runs[0]
    image = b64encode(picture(still).encode()).decode()
    return (
        f'<{tag} class="simt-viewer" data-trace="{data}">'
        f'<img alt="The steps of {escape(still.title)}" style="max-width:100%" src="data:image/svg+xml;base64,{image}">'
        f"</{tag}>\n<script>{script}</script>"
    )


def page(runs: Sequence[Trace], notes: Sequence[str] = ()) -> str:
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<title>{escape(runs[0].title)} - simt</title>\n<link rel="icon" href="data:,">\n'
        "<style>html { color-scheme: light dark } body { max-width: 1100px; margin: 8px auto }</style>\n"
        f"<body>\n{fragment(runs, notes)}\n"
        '<script>document.querySelector(".simt-viewer").autofocus = true</script>\n</body>\n</html>\n'
    )


def check_destination(path: str | PathLike[str]) -> Path:
    suffix = Path(path).suffix.lower()
    if suffix not in (".html", ".htm", ".json"):
        raise SimtError(f"A trace is saved as .html or .json, and {path} is neither.")
    return (_DATA if suffix == ".json" else _PAGE).check(path)


def save(runs: Sequence[Trace], path: str | PathLike[str], notes: Sequence[str] = ()) -> None:
    path = check_destination(path)
    is_json = path.suffix.lower() == ".json"
    text = json.dumps(Writer().document(runs) | {"notes": notes}) if is_json else page(runs, notes)
    write(path, text)
