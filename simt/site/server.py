"""Serves a site's files to this computer, as a static host would."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, ClassVar

from simt.errors import SimtError


class Files(SimpleHTTPRequestHandler):
    # Windows takes these from its registry, and a browser refuses a module of the wrong type.
    extensions_map: ClassVar = {".js": "text/javascript", ".mjs": "text/javascript", ".wasm": "application/wasm"}  # type: ignore[misc]

    def log_message(self, format: str, *args: Any) -> None:
        """A first visit asks for hundreds of files."""


def server_of(folder: Path, port: int) -> ThreadingHTTPServer:
    try:
        return ThreadingHTTPServer(("127.0.0.1", port), partial(Files, directory=str(folder)))
    except (OSError, OverflowError) as error:
        raise SimtError(f"Cannot serve on port {port} ({error}). Choose another with --port.") from error
