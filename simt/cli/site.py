"""`simt site [FOLDER] [--serve]`: builds the course as a static web site, and serves it for a try."""

import argparse
from pathlib import Path

from simt.site import builder, server

DEFAULT_FOLDER = "simt-site"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, default=DEFAULT_FOLDER, help="the default is ./%(default)s")
    parser.add_argument("--serve", action="store_true", help="then serve it to this computer")
    parser.add_argument("--port", type=int, default=8000, help="the port to serve on (default: %(default)s)")


def execute(args: argparse.Namespace) -> int:
    folder = args.folder.expanduser()
    print("Building the site. The first build fetches Pyodide and some wheels, about 20 MB.", flush=True)
    builder.build(folder)
    print(f"The site is in {folder}. Any static host can serve it, over HTTPS.")
    if args.serve:
        with server.server_of(folder, args.port) as serving:
            print(f"Open http://127.0.0.1:{serving.server_port}/ in a browser. Ctrl+C stops it.", flush=True)
            serving.serve_forever()
    return 0
