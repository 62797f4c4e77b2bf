"""Makes an error point at the user's line, with none of simt's own frames in its traceback."""

import linecache
import os
import sys
from pathlib import Path
from typing import Any

from simt.errors import SimtError
from simt.reports.findings import KernelFault
from simt.source import Source, Span, shown_name

_PACKAGE = f"{Path(__file__).parents[1]}{os.sep}"


class _AtCallersLine:
    """Wraps whatever users call."""

    def __enter__(self) -> None: ...

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, SimtError) and not (error.span or isinstance(error, KernelFault)):
            error.span = _callers_line()
        # An error with a note is a kernel's own exception, or Ctrl-C. Anything else is a bug, and keeps its frames.
        if error and (isinstance(error, SimtError) or hasattr(error, "__notes__")):
            vars(error)["explains_itself"] = True
            error.__traceback__, error.__suppress_context__ = None, True


at_callers_line = _AtCallersLine()


def _callers_line() -> Span | None:
    frame: Any = sys._getframe()
    while frame and frame.f_code.co_filename.startswith(_PACKAGE):
        frame = frame.f_back
    text = linecache.getline(frame.f_code.co_filename, frame.f_lineno).rstrip() if frame else ""
    if not text:
        return None
    source = Source(shown_name(frame.f_code.co_filename), frame.f_code.co_name, frame.f_lineno, (text,))
    return Span(source, frame.f_lineno, len(text) - len(text.lstrip()), len(text))
