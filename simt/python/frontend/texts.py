"""The text that a function was compiled from. numba reads bytecode; simt needs the source, which Python does not keep.

It is usually still in the file or the notebook cell. But the function may have come from `exec`, or its file may
have been edited since, so earlier texts are remembered, and one is trusted only if it compiles to the same code.
"""

import ast
import io
import linecache
import os
import sys
import time
from collections import deque
from functools import cache, lru_cache
from importlib.util import decode_source
from types import CodeType, FunctionType
from typing import Any

from simt.python.frontend import trees
from simt.source import cell_bodies

_STARTED = time.time()
_remembered: deque[tuple[str, str | bytes | list[str]]] = deque(maxlen=4096)  # Each with its file's name.
_functions_in = lru_cache(maxsize=64)(trees.functions_in)
# These compile trees too, but from text that can be found. IPython compiles its cells through codeop.
_HAVE_TEXT = ("simt.", "_pytest.", "IPython.", "codeop")


@cache
def start_remembering() -> None:
    """From now on keeps compiled text and trees that may define a kernel.

    Python cannot remove such a hook, so only a program that asks for numba.cuda's stand-in gets it. It raises nothing
    and changes nothing, and of files, which can be read again unless they are edited, it keeps those that name cuda.
    """

    def hook(event: str, args: tuple[Any, ...]) -> None:
        if event != "compile":
            return
        if isinstance(args[0], ast.AST) and not str(sys._getframe(1).f_globals.get("__name__")).startswith(_HAVE_TEXT):
            trees.remember(args[0])
        if not isinstance(args[0], str | bytes) or args[1] == "<unknown>":  # As in ast.parse.
            return
        text = args[0].decode("latin-1") if isinstance(args[0], bytes) else args[0]
        if ("def" in text or "lambda" in text) and ("cuda" in text or not os.path.isfile(args[1])):
            _remembered.append((args[1], args[0]))

    sys.addaudithook(hook)


class Text:
    """A function's file as it is now, to be read later."""

    def __init__(self, function: FunctionType) -> None:
        self._code = function.__code__
        filename = self._code.co_filename
        linecache.checkcache(filename)
        self._lines = linecache.getlines(filename, function.__globals__)
        modified = linecache.cache[filename][1] if self._lines else None  # type: ignore[misc]  # None for a cell.
        self._edited = modified is not None and modified > _STARTED
        _remembered.append((filename, self._lines))

    def find(self) -> tuple[str, list[str]]:
        """The name by which to show it, and its lines. There are none if the text is lost."""
        code = self._code
        # A tree may have been compiled under the name of the file that it was made from.
        if trees.has_seen(code) and not _defines(code, "".join(self._lines)) and (text := trees.text_of(code)):
            return f"<syntax tree of {code.co_name}>", ["\n"] * (code.co_firstlineno - 1) + _lines_of(text)
        return code.co_filename, self._written()

    def _written(self) -> list[str]:
        code = self._code
        # pytest compiles `assert` in its own way, so such code matches no text.
        if self._lines and (not self._edited or "@pytest_ar" in code.co_names):
            return self._lines
        command = sys.orig_argv[-len(sys.argv) :][:1] if sys.argv[:1] == ["-c"] else []
        earlier = [text for filename, text in list(_remembered) if filename == code.co_filename]
        for each in [self._lines, *reversed(earlier), *command, *(body.text for body in cell_bodies())]:
            text = decode_source(each) if isinstance(each, bytes) else "".join(each)
            if _defines(code, text):
                return _lines_of(text)
        return []


def _defines(code: CodeType, text: str) -> bool:
    return code.co_name.strip("<>") in text and trees.fingerprint(code) in _functions_in(text)


def _lines_of(text: str) -> list[str]:
    return io.StringIO(text, newline=None).readlines()
