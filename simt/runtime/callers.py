"""Finds the user's line, and makes an error point at it, with none of simt's own frames in its traceback."""

import contextlib
import linecache
import os
import sys
from collections.abc import Iterator
from contextvars import ContextVar
from functools import lru_cache, partial
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np

from simt.checks.host import HostPlace
from simt.errors import SimtError
from simt.reports.findings import KernelFault
from simt.reports.host import CPP_HOST, PYTHON_HOST, HostSpelling
from simt.source import Source, Span, as_shown, lines_below_a_magic

# The user's line may reach simt through a `with` statement or a NumPy function.
_NOT_THE_USERS = (*(f"{folder}{os.sep}" for folder in (Path(__file__).parents[1], *np.__path__)), contextlib.__file__)


class _AtCallersLine:
    """Wraps whatever users call."""

    def __enter__(self) -> None: ...

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, SimtError) and not (error.span or isinstance(error, KernelFault)):
            error.span = callers_place()()
        # An error with a note is a kernel's own exception, or Ctrl-C. Anything else is a bug, and keeps its frames.
        if error and (isinstance(error, SimtError) or hasattr(error, "__notes__")):
            vars(error)["explains_itself"] = True
            error.__traceback__, error.__suppress_context__ = None, True


at_callers_line = _AtCallersLine()


_host: ContextVar[tuple[HostPlace | None, HostSpelling]] = ContextVar("host", default=(None, PYTHON_HOST))


@contextlib.contextmanager
def called_from(place: HostPlace, spelling: HostSpelling = CPP_HOST) -> Iterator[None]:
    """Says where the host stands, if that is not the innermost line of the user's Python."""
    token = _host.set((place, spelling))
    try:
        yield
    finally:
        _host.reset(token)


def host_place() -> HostPlace:
    return _host.get()[0] or callers_place()


def host_spelling() -> HostSpelling:
    return _host.get()[1]


@lru_cache(maxsize=1024)
def _is_not_the_users(file: object) -> bool:
    return str(file).startswith(_NOT_THE_USERS)


def callers_place() -> HostPlace:
    frame: Any = sys._getframe(1)
    # Asking a frame for its code runs the audit hooks, which is slow.
    while _is_not_the_users(frame.f_globals.get("__file__")) and (caller := frame.f_back):
        frame = caller
    return partial(whole_line, frame.f_code, frame.f_lineno)


def whole_line(code: CodeType, line: int) -> Span | None:
    filename, function = code.co_filename, code.co_name
    lines = linecache.getlines(filename) or lines_below_a_magic(code)
    text = "".join(lines[line - 1 : line]).rstrip()
    if not text or filename.startswith(_NOT_THE_USERS):
        return None
    name, skipped = as_shown(filename, lines)
    line += skipped
    return Span(Source(name, function, line, (text,)), line, len(text) - len(text.lstrip()), len(text))
