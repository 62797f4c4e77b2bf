"""Packs a document and the viewer's scripts into HTML that needs no network, server or kernel."""

import gzip
import json
import zlib
from base64 import b64encode
from functools import cache
from html import escape
from importlib.resources import files
from typing import Any, NamedTuple

# They share one scope, in this order.
_SCRIPTS = (
    "dom", "sizes", "words", "columns", "memory", "run", "flow", "path", "overview", "trail", "listing", "windows",
    "arrays", "fragments", "lanes", "arrows", "stage", "story", "origin", "traffic", "header", "legend", "controls",
    "keyboard", "viewer", "element",
)  # fmt: skip
_STYLES = ("viewer", "overview", "listing", "stage")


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


class Content(NamedTuple):
    """What one viewer shows. The `picture`, an SVG, stands in for it wherever the script does not run."""

    title: str
    document: dict[str, Any]
    picture: str

    def fragment(self, attributes: str = "") -> str:
        """HTML for a notebook cell. The user's text travels only in base64."""
        tag, script = _program()
        document = json.dumps(self.document, separators=(",", ":"))
        data = b64encode(gzip.compress(document.encode(), compresslevel=4, mtime=0)).decode()
        image = f"data:image/svg+xml;base64,{b64encode(self.picture.encode()).decode()}"
        return (
            f'<{tag} class="simt-viewer" {attributes} data-trace="{data}">'
            f'<img alt="The steps of {escape(self.title)}" style="max-width:100%" src="{image}">'
            f"</{tag}>\n<script>{script}</script>"
        )

    def page(self) -> str:
        return (
            '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
            '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
            f'<title>{escape(self.title)} - simt</title>\n<link rel="icon" href="data:,">\n'
            "<style>html { color-scheme: light dark } body { max-width: 1400px; margin: 4px auto }</style>\n"
            f"<body>\n{self.fragment('autofocus')}\n</body>\n</html>\n"
        )
