"""Runs Python source that a test wrote, as if it were a file."""

import linecache


def execute(source, filename, names):
    """Returns `names`, with what the source defined. Tracebacks, simt and numba all find the text under `filename`."""
    linecache.cache[filename] = len(source), None, source.splitlines(keepends=True), filename
    exec(compile(source, filename, "exec"), names)
    return names
